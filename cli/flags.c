#include "flags.h"

#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "value.h"

/* GPUs first. */
static const char *const backends[] = {"cuda", "sycl", "hip",    "metal",
                                       "auto", "cpu",  "scalar", "emu"};
enum { GPU_COUNT = 4 };

/* Flags without a letter. Those in a family add an index to its first code. */
enum {
    FLAG_AOM_CTC = 256,
    FLAG_ALIGN,
    FLAG_BACKEND,
    FLAG_CPUMASK,
    FLAG_CROP,
    FLAG_DEVICE,
    FLAG_FAIL_UNDER,
    FLAG_FEATURE,
    FLAG_FRAME_COUNT,
    FLAG_GPUMASK,
    FLAG_HELP,
    FLAG_LADDER,
    FLAG_LIST,
    FLAG_SELF_TEST,
    FLAG_NFLX_CTC,
    FLAG_NO_EFFECT,
    FLAG_PRECISION,
    FLAG_SCALER,
    FLAG_SIZE,
    FLAG_SKIP_DISTORTED,
    FLAG_SKIP_REFERENCE,
    FLAG_STRICT,
    FLAG_SUBSAMPLE,
    FLAG_THREADS,
    FAMILY_SIZE = 16,
    FLAG_FORMAT = 512,
    FLAG_NO_GPU = FLAG_FORMAT + FAMILY_SIZE,
    FLAG_GPU_DEVICE = FLAG_NO_GPU + FAMILY_SIZE,
};

/* "-" hands over stray words in their place; ":" tells a missing value from an unknown flag. */
static const char letters[] = "-:r:d:w:h:p:b:m:o:c:nqv";

static const struct option long_flags[] = {
    {"reference", required_argument, NULL, 'r'},
    {"distorted", required_argument, NULL, 'd'},
    {"ladder", required_argument, NULL, FLAG_LADDER},
    {"width", required_argument, NULL, 'w'},
    {"height", required_argument, NULL, 'h'},
    {"pixel_format", required_argument, NULL, 'p'},
    {"bitdepth", required_argument, NULL, 'b'},
    {"frame_cnt", required_argument, NULL, FLAG_FRAME_COUNT},
    {"frame_skip_ref", required_argument, NULL, FLAG_SKIP_REFERENCE},
    {"frame_skip_dist", required_argument, NULL, FLAG_SKIP_DISTORTED},
    {"subsample", required_argument, NULL, FLAG_SUBSAMPLE},
    {"align", required_argument, NULL, FLAG_ALIGN},
    {"scaler", required_argument, NULL, FLAG_SCALER},
    {"size", required_argument, NULL, FLAG_SIZE},
    {"crop", required_argument, NULL, FLAG_CROP},
    {"model", required_argument, NULL, 'm'},
    {"feature", required_argument, NULL, FLAG_FEATURE},
    {"no_prediction", no_argument, NULL, 'n'},
    {"aom_ctc", required_argument, NULL, FLAG_AOM_CTC},
    {"nflx_ctc", required_argument, NULL, FLAG_NFLX_CTC},
    {"output", required_argument, NULL, 'o'},
    {"xml", no_argument, NULL, FLAG_FORMAT + FOVEA_REPORT_XML},
    {"json", no_argument, NULL, FLAG_FORMAT + FOVEA_REPORT_JSON},
    {"csv", no_argument, NULL, FLAG_FORMAT + FOVEA_REPORT_CSV},
    {"sub", no_argument, NULL, FLAG_FORMAT + FOVEA_REPORT_SUB},
    {"html", no_argument, NULL, FLAG_FORMAT + FOVEA_REPORT_HTML},
    {"precision", required_argument, NULL, FLAG_PRECISION},
    {"quiet", no_argument, NULL, 'q'},
    {"strict", no_argument, NULL, FLAG_STRICT},
    {"fail-under", required_argument, NULL, FLAG_FAIL_UNDER},
    {"threads", required_argument, NULL, FLAG_THREADS},
    {"backend", required_argument, NULL, FLAG_BACKEND},
    {"device", required_argument, NULL, FLAG_DEVICE},
    {"cpumask", required_argument, NULL, FLAG_CPUMASK},
    {"gpumask", required_argument, NULL, FLAG_GPUMASK},
    {"no_cuda", no_argument, NULL, FLAG_NO_GPU + 0},
    {"no_sycl", no_argument, NULL, FLAG_NO_GPU + 1},
    {"no_hip", no_argument, NULL, FLAG_NO_GPU + 2},
    {"no_metal", no_argument, NULL, FLAG_NO_GPU + 3},
    {"no_vulkan", no_argument, NULL, FLAG_NO_EFFECT},
    {"cuda_device", required_argument, NULL, FLAG_GPU_DEVICE + 0},
    {"sycl_device", required_argument, NULL, FLAG_GPU_DEVICE + 1},
    {"hip_device", required_argument, NULL, FLAG_GPU_DEVICE + 2},
    {"metal_device", required_argument, NULL, FLAG_GPU_DEVICE + 3},
    {"help", no_argument, NULL, FLAG_HELP},
    {"list", optional_argument, NULL, FLAG_LIST},
    {"self-test", no_argument, NULL, FLAG_SELF_TEST},
    {"version", no_argument, NULL, 'v'},
    {0},
};

/* What is said, but can be settled only once all flags are known. */
typedef struct Parser {
    Flags *flags;
    FoveaError *error;
    int code; /* of the current flag */
    Value value;
    const char *ladder; /* the last one named */
    bool ladder_empty;
    FoveaFormat raw;
    bool layout_given, gpus_masked;
    bool forbidden[GPU_COUNT];
    int device_gpu; /* the back end of the last --BACKEND_device, or -1 */
} Parser;

static const char *flag_name(int code)
{
    for (const struct option *flag = long_flags; flag->name; flag++)
        if (flag->val == code)
            return flag->name;
    return NULL;
}

static bool apply_family(Parser *parser)
{
    const int index = parser->code % FAMILY_SIZE;
    switch (parser->code - index) {
    case FLAG_FORMAT:
        parser->flags->format = (FoveaReportFormat)index;
        parser->flags->format_given = true;
        return true;
    case FLAG_NO_GPU:
        parser->forbidden[index] = true;
        return true;
    default:
        parser->device_gpu = index;
        return get_int(&parser->value, 0, INT_MAX, &parser->flags->context.device);
    }
}

static bool add_encode(Parser *parser)
{
    Flags *flags = parser->flags;
    if (flags->encode_count == MAX_ENCODES)
        return fail(parser->error, "more than %d encodes", MAX_ENCODES);
    flags->encodes[flags->encode_count++] = (Encode){parser->value.text, parser->ladder};
    flags->distorted.path = parser->value.text;
    parser->ladder_empty = false;
    return true;
}

static bool end_ladder(const Parser *parser)
{
    return !parser->ladder_empty ||
           fail(parser->error, "--ladder %s needs a -d after it", parser->ladder);
}

static bool start_ladder(Parser *parser)
{
    if (!end_ladder(parser))
        return false;
    parser->ladder = parser->value.text;
    parser->ladder_empty = true;
    return *parser->value.text || bad_value(&parser->value, "a name");
}

static bool apply(Parser *parser)
{
    Flags *flags = parser->flags;
    const Value *value = &parser->value;
    const char *text = value->text;
    uint32_t mask;
    switch (parser->code) {
    case 1:
        if (flags->action == ACTION_LIST && !flags->list_topic)
            flags->list_topic = text;
        else if (!flags->stray_word)
            flags->stray_word = text;
        return true;
    case 'r':
        flags->reference.path = text;
        return true;
    case 'd':
        return add_encode(parser);
    case FLAG_LADDER:
        return start_ladder(parser);
    case FLAG_FAIL_UNDER:
        return request_gate(&flags->request, text, parser->error);
    case 'w':
        return get_int(value, 1, FOVEA_MAX_SIDE, &parser->raw.width);
    case 'h':
        return get_int(value, 1, FOVEA_MAX_SIDE, &parser->raw.height);
    case 'p':
        parser->layout_given = true;
        return get_layout(value, &parser->raw.layout);
    case 'b':
        return get_int(value, 8, 16, &parser->raw.depth);
    case FLAG_FRAME_COUNT:
        return get_count(value, &flags->frame_limit);
    case FLAG_SKIP_REFERENCE:
        return get_count(value, &flags->reference.skip);
    case FLAG_SKIP_DISTORTED:
        return get_count(value, &flags->distorted.skip);
    case FLAG_SUBSAMPLE:
        return get_unsigned(value, &flags->context.subsample);
    case FLAG_ALIGN:
        return get_align(value, &flags->job);
    case FLAG_SCALER:
        return get_scaler(value, &flags->job);
    case FLAG_SIZE:
        return get_size(value, &flags->job);
    case FLAG_CROP:
        return get_crop(value, &flags->job);
    case 'm':
        return request_model(&flags->request, text, parser->error);
    case FLAG_FEATURE:
        return request_metric(&flags->request, text, parser->error);
    case FLAG_AOM_CTC:
    case FLAG_NFLX_CTC:
        return request_preset(&flags->request, value->flag, text, parser->error);
    case 'n':
        flags->no_prediction = true;
        return true;
    case 'o':
        if (flags->output_count == MAX_OUTPUTS)
            return fail(parser->error, "more than %d logs", MAX_OUTPUTS);
        flags->outputs[flags->output_count++] = text;
        return true;
    case FLAG_PRECISION:
        return get_precision(value, &flags->precision);
    case 'q':
        flags->quiet = true;
        return true;
    case FLAG_STRICT:
        flags->strict = true;
        return true;
    case FLAG_THREADS:
        if (!get_int(value, 0, MAX_THREADS, &flags->context.threads))
            return false;
        if (!flags->context.threads) /* libvmaf's word for the calling thread alone */
            flags->context.threads = 1;
        return true;
    case FLAG_BACKEND:
        flags->context.backend = text;
        return find_word(backends, COUNT(backends), text) >= 0 ||
               bad_value(value, "auto, cpu, scalar, cuda, sycl, hip, metal or emu");
    case FLAG_DEVICE:
        return get_int(value, 0, INT_MAX, &flags->context.device);
    case FLAG_CPUMASK:
        return get_unsigned(value, &flags->context.cpu_mask);
    case FLAG_GPUMASK:
        if (!get_unsigned(value, &mask))
            return false;
        parser->gpus_masked = mask != 0;
        return true;
    case FLAG_HELP:
        flags->action = ACTION_HELP;
        return true;
    case FLAG_SELF_TEST:
        flags->action = ACTION_SELF_TEST;
        return true;
    case FLAG_LIST:
        flags->action = ACTION_LIST;
        flags->list_topic = text;
        return true;
    case 'v':
        flags->action = ACTION_VERSION;
        return true;
    case 'c':
    case FLAG_NO_EFFECT:
        return true;
    default:
        return apply_family(parser);
    }
}

static bool settle_backend(const Parser *parser)
{
    Flags *flags = parser->flags;
    const char **backend = &flags->context.backend;
    if (parser->device_gpu >= 0) {
        const char *gpu = backends[parser->device_gpu];
        if (strcmp(*backend, "auto") != 0 && strcmp(*backend, gpu) != 0)
            return fail(parser->error, "--%s_device contradicts --backend %s", gpu, *backend);
        *backend = gpu;
    }
    char *list = flags->forbidden_backends;
    flags->context.forbidden_backends = list;
    for (int i = 0; i < GPU_COUNT; i++) {
        if (!parser->forbidden[i] && !parser->gpus_masked)
            continue;
        if (strcmp(*backend, backends[i]) == 0)
            return fail(parser->error, "%s is asked for, but forbidden by --no_%s or --gpumask",
                        *backend, *backend);
        const size_t used = strlen(list);
        snprintf(list + used, sizeof(flags->forbidden_backends) - used, "%s%s", used ? " " : "",
                 backends[i]);
    }
    return true;
}

static bool settle(const Parser *parser)
{
    Flags *flags = parser->flags;
    if (!flags->reference.path || !flags->distorted.path)
        return fail(parser->error, "both inputs are needed: -r REFERENCE -d DISTORTED");
    int piped = strcmp(flags->reference.path, "-") == 0;
    for (int i = 0; i < flags->encode_count; i++)
        piped += strcmp(flags->encodes[i].path, "-") == 0;
    if (piped > 1)
        return fail(parser->error, "only one input can come from standard input");

    const FoveaFormat *raw = &parser->raw;
    const int raw_flags = !!raw->width + !!raw->height + !!raw->depth + parser->layout_given;
    if (raw_flags && raw_flags < 4)
        return fail(parser->error,
                    "raw input needs all of --width, --height, --pixel_format and --bitdepth");
    flags->reference.raw_format = flags->distorted.raw_format = *raw;

    Request *request = &flags->request;
    if (!request->model_count && !flags->no_prediction &&
        !request_model(request, "version=vmaf_v0.6.1", parser->error))
        return false;
    if (!request->model_count && !request->metric_count)
        return fail(parser->error, "--no_prediction leaves nothing to score; add a --feature");
    return end_ladder(parser) && settle_backend(parser);
}

/* `word` holds the flag that getopt_long() refused. */
static bool refuse(int code, const char *word, FoveaError *error)
{
    const char *name = flag_name(optopt);
    if (code == ':')
        return fail(error, "%s needs a value", word);
    if (strncmp(word, "--", 2) != 0)
        return fail(error, "unknown flag -%c in '%s'", optopt, word);
    if (name)
        return fail(error, "--%s takes no value", name);
    return fail(error, "unknown or ambiguous flag '%s'", word);
}

bool flags_parse(Flags *flags, int argc, char **argv, FoveaError *error)
{
    memset(flags, 0, sizeof(*flags));
    flags->reference = flags->distorted = (FoveaInput)FOVEA_INPUT_INIT;
    flags->context = (FoveaParams){.struct_size = sizeof(FoveaParams), .backend = "auto"};
    Parser parser = {flags, error, .device_gpu = -1};

    optind = 0; /* starts getopt_long() afresh */
    for (int word = 1; (parser.code = getopt_long(argc, argv, letters, long_flags, NULL)) != -1;
         word = optind) {
        if (parser.code == '?' || parser.code == ':')
            return refuse(parser.code, argv[word], error);
        parser.value = (Value){flag_name(parser.code), optarg, error};
        if (!apply(&parser))
            return false;
    }
    if (optind < argc && !flags->stray_word)
        flags->stray_word = argv[optind];
    if (flags->action == ACTION_SELF_TEST)
        return settle_backend(&parser);
    return flags->action != ACTION_SCORE || settle(&parser);
}

void flags_free(Flags *flags)
{
    request_free(&flags->request);
}
