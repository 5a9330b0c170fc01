/* Opening a job: its inputs, how they are paired, and a context for each encode. */
#include "job/job.h"

#include <math.h>

#include "engine/engine.h"
#include "util/text.h"

enum { MAX_ENCODES = 1024 };

static FoveaStatus get_input(const FoveaJobParams *params, int index, FoveaInput *input,
                             FoveaError *error)
{
    const FoveaInput *given = index ? params->encodes[index - 1] : params->reference;
    *input = (FoveaInput)FOVEA_INPUT_INIT;
    if (!given || !fv_copy_struct(input, given, offsetof(FoveaInput, raw_format)) || !input->path ||
        input->skip < 0)
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "an input needs its struct_size, a path, and a skip of 0 or more");
    return FOVEA_OK;
}

FoveaStatus fv_reject_on_failure(FoveaJob *job, Encode *encode, FoveaStatus status,
                                 FoveaError *error)
{
    if (status >= 0)
        return FOVEA_OK;
    if (status == FOVEA_ERR_MEMORY)
        return fv_fail(error, status, "%s", encode->error.message);
    encode->status = status;
    encode->rejected = encode->ended = true;
    fv_stream_abandon(&encode->input.reader.stream);
    for (int e = 0; e < job->encode_count; e++)
        if (!job->encodes[e].rejected)
            return FOVEA_OK;
    return fovea_job_status(job, 0, error);
}

static FoveaStatus open_stream(FoveaJob *job, const FoveaJobParams *params, int index,
                               FoveaError *error)
{
    FoveaInput input;
    TRY(get_input(params, index, &input, error));
    Stream *stream = &job->inputs[index]->reader.stream;
    if (index == 0)
        return fv_stream_open_in(&job->pipes, stream, input.path, &job->stop, error);

    Encode *encode = &job->encodes[index - 1];
    const FoveaStatus status =
        fv_stream_open_in(&job->pipes, stream, input.path, &job->stop, &encode->error);
    for (int earlier = 0; earlier < index; earlier++)
        if (fv_stream_same_pipe(stream, &job->inputs[earlier]->reader.stream))
            return fv_fail(error, FOVEA_ERR_ARGUMENT, "%s: one pipe cannot be two inputs",
                           stream->name);
    return fv_reject_on_failure(job, encode, status, error);
}

static FoveaStatus open_reader(FoveaJob *job, const FoveaJobParams *params, int index,
                               FoveaError *error)
{
    FoveaInput input;
    TRY(get_input(params, index, &input, error));
    Reader *reader = &job->inputs[index]->reader;
    reader->decoder_threads = fv_decoder_threads(job, index);
    return fv_reader_open(reader, &input, error);
}

/* Logs list an encode even if nothing could be learnt of it. */
static void describe_unreadable(const FoveaJob *job, Reader *reader)
{
    const FoveaFormat *format = &job->reference.input.reader.info.format;
    reader->info = (FoveaInputInfo){
        .path = reader->stream.path,
        .container = "unknown",
        .format = {.depth = format->depth, .layout = format->layout},
        .codec = "unknown",
    };
}

static FoveaStatus open_inputs(FoveaJob *job, const FoveaJobParams *params, FoveaError *error)
{
    /* A program that feeds several named pipes writes to none until all are open. */
    for (int i = 0; i < job->input_count; i++)
        TRY(open_stream(job, params, i, error));
    TRY(open_reader(job, params, 0, error));
    for (int e = 0; e < job->encode_count; e++) {
        Encode *encode = &job->encodes[e];
        if (!encode->rejected)
            TRY(fv_reject_on_failure(job, encode, open_reader(job, params, e + 1, &encode->error),
                                     error));
        if (encode->rejected)
            describe_unreadable(job, &encode->input.reader);
    }
    return FOVEA_OK;
}

/* 0 if nothing is known. */
static int64_t expected_pairs(const FoveaJob *job, const Encode *encode)
{
    int64_t pairs = job->frame_limit;
    const Reader *readers[] = {&job->reference.input.reader, &encode->input.reader};
    for (int i = 0; i < COUNT(readers); i++) {
        const int64_t left = readers[i]->info.frames - readers[i]->first - encode->unscored_pairs;
        if (readers[i]->info.frames && left < pairs)
            pairs = left;
    }
    if (job->start > 0 || isfinite(job->end)) {
        const Reader *reference = readers[0];
        const double end = fmin(job->end, reference->info.duration);
        pairs = (int64_t)fmin((double)job->frame_limit,
                              fmax(end - job->start, 0) * frame_rate(reference));
    }
    return pairs == INT64_MAX || pairs < 0 ? 0 : pairs;
}

static FoveaStatus set_cambi_default(FoveaContext *ctx, const char *key, int value)
{
    char text[16];
    fv_format(text, sizeof(text), "%d", value);
    TRY(fovea_set_model_default(ctx, "cambi", key, text));
    return fovea_set_metric_default(ctx, "cambi", key, text);
}

/* CAMBI looks for banding at the size and depth at which the encode was made. It takes no size
 * below 216 on both sides, nor one above the picture's. */
static FoveaStatus set_cambi_defaults(const Encode *encode)
{
    const FoveaFormat *scored = &encode->recipe.format;
    const Traits *traits = &encode->input.reader.traits;
    const FoveaFormat canvas = scaled_format(&encode->recipe);
    const FoveaCrop part = encode->framing.crops[FOVEA_SIDE_DISTORTED];
    const int width = part.width * scored->width / canvas.width;
    const int height = part.height * scored->height / canvas.height;
    if (traits->format.depth < scored->depth)
        TRY(set_cambi_default(encode->ctx, "enc_bitdepth", traits->format.depth));
    if (width > scored->width || height > scored->height ||
        (width == scored->width && height == scored->height) || width < 180 || height < 150 ||
        (width < 216 && height < 216) || width > 7680 || height > 7680)
        return FOVEA_OK;
    TRY(set_cambi_default(encode->ctx, "enc_width", width));
    return set_cambi_default(encode->ctx, "enc_height", height);
}

static FoveaStatus open_contexts(FoveaJob *job, FoveaParams params, FoveaError *error)
{
    const int64_t promised = params.expected_frames;
    for (int e = 0; e < job->encode_count; e++) {
        Encode *encode = &job->encodes[e];
        params.expected_frames = promised ? promised : expected_pairs(job, encode);
        if (!encode->rejected && params.expected_frames > job->progress.expected_frames)
            job->progress.expected_frames = params.expected_frames;
        params.device = encode->device;
        if (job->decoder == FOVEA_DECODER_HARDWARE) /* however short the job */
            params.expected_frames = 0;
        params.sibling = job->encodes[0].ctx;
        TRY(fovea_open(&encode->ctx, &params, error));
        if (!job->as_is && !encode->rejected && set_cambi_defaults(encode) < 0)
            return fv_no_memory(error);
    }
    return FOVEA_OK;
}

static FoveaStatus allocate_inputs(FoveaJob *job, int encode_count, FoveaError *error)
{
    job->encodes = calloc((size_t)encode_count, sizeof(Encode));
    job->inputs = calloc((size_t)encode_count + 1, sizeof(Input *));
    if (!job->encodes || !job->inputs)
        return fv_no_memory(error);
    job->encode_count = encode_count;
    job->input_count = encode_count + 1;
    job->inputs[0] = &job->reference.input;
    for (int e = 0; e < encode_count; e++)
        job->inputs[e + 1] = &job->encodes[e].input;
    return FOVEA_OK;
}

/* The engine comes first, since planning already reads frames into its buffers. */
static FoveaStatus join_engine(FoveaJob *job, FoveaParams *context, FoveaError *error)
{
    job->engine = context->engine ? fv_engine_retain(context->engine) : fv_engine_create(0);
    if (!job->engine)
        return fv_no_memory(error);
    context->engine = job->engine;
    job->threads = fv_thread_count(job->engine, imax(context->threads, 0));
    for (int i = 0; i < job->input_count; i++)
        job->inputs[i]->steps =
            (StepRunner){{&job->engine->pool}, &job->engine->pool, fv_allowed_cpu_flags(context)};
    return FOVEA_OK;
}

static FoveaStatus set_time_range(FoveaJob *job, const FoveaJobParams *params, FoveaError *error)
{
    const double rounding = 0.0006; /* of times that are stored in milliseconds */
    if (!(params->start >= 0 && params->start < 1e9 && params->duration >= 0))
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "a job's start or duration is invalid");
    if ((params->start || params->duration) && !frame_rate(&job->reference.input.reader))
        return fv_fail(error, FOVEA_ERR_DATA,
                       "%s: has no times for a start or a duration; count frames instead, with "
                       "--frame_skip_ref, --frame_skip_dist and --frame_cnt",
                       reference_name(job));
    job->start = params->start - rounding;
    job->end = params->duration ? job->start + params->duration : INFINITY;
    job->first_pair = params->first_pair;
    job->range_is_checked = params->range_is_checked;
    return FOVEA_OK;
}

static FoveaStatus set_hardware(FoveaJob *job, const FoveaJobParams *params,
                                const FoveaParams *context, FoveaError *error)
{
    if ((unsigned)params->decoder > FOVEA_DECODER_HARDWARE || params->decode_memory < 0 ||
        (unsigned)params->lanes > FOVEA_MAX_LANES || params->device_count < FOVEA_ALL_DEVICES ||
        (params->device_count > 0 && !params->devices))
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "a job's decoder, lanes, decode_memory or devices are invalid");
    job->decoder = params->decoder;
    job->lanes = params->lanes;
    job->decode_memory = params->decode_memory;
    fv_deal_devices(job, params, context);
    return FOVEA_OK;
}

static FoveaStatus set_up(FoveaJob *job, const FoveaJobParams *params, FoveaError *error)
{
    TRY(allocate_inputs(job, params->encode_count, error));
    FoveaParams context = FOVEA_PARAMS_INIT;
    if (params->context && !fv_copy_struct(&context, params->context, sizeof(size_t)))
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "FoveaParams needs its struct_size");
    if ((unsigned)params->align > FOVEA_ALIGN_CONTENT ||
        (unsigned)params->missing > FOVEA_MISSING_HOLD || params->first_pair < 0 ||
        params->first_pair > INT64_MAX / 4 || (unsigned)params->width > FOVEA_MAX_SIDE ||
        (unsigned)params->height > FOVEA_MAX_SIDE || !params->width != !params->height)
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "a job's align, missing, first_pair or size is invalid");
    TRY(join_engine(job, &context, error));
    TRY(set_hardware(job, params, &context, error));
    job->frame_limit = params->frame_limit ? params->frame_limit : INT64_MAX;
    job->missing = params->missing;
    job->as_is = params->as_is;
    job->on_progress = params->on_progress;
    job->opaque = params->opaque;
    atomic_init(&job->stop, false);
    TRY(open_inputs(job, params, error));
    TRY(set_time_range(job, params, error));
    TRY(fv_plan_conforming(job, params, error));
    TRY(fv_plan_pairing(job, params, error));
    return open_contexts(job, context, error);
}

FoveaStatus fovea_job_open(FoveaJob **job, const FoveaJobParams *given, FoveaError *error)
{
    *job = NULL;
    FoveaJobParams params = FOVEA_JOB_PARAMS_INIT;
    if (!given || !fv_copy_struct(&params, given, offsetof(FoveaJobParams, context)) ||
        !params.encodes || params.encode_count < 1 || params.encode_count > MAX_ENCODES ||
        params.frame_limit < 0)
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "a job needs its struct_size, 1 to %d encodes, and a limit of 0 or more",
                       MAX_ENCODES);
    if (!(*job = calloc(1, sizeof(FoveaJob))))
        return fv_no_memory(error);
    const FoveaStatus status = set_up(*job, &params, error);
    if (status < 0)
        fovea_job_close(job);
    return status;
}

void fovea_job_close(FoveaJob **job)
{
    if (!job || !*job)
        return;
    for (int e = 0; e < (*job)->encode_count; e++) {
        fovea_close(&(*job)->encodes[e].ctx);
        free((*job)->encodes[e].notices.check);
        fv_history_free(&(*job)->encodes[e].history);
        fv_coverage_free(&(*job)->encodes[e].coverage);
    }
    for (int i = 0; i < (*job)->input_count; i++)
        fv_reader_close(&(*job)->inputs[i]->reader);
    fovea_engine_close(&(*job)->engine);
    fv_pipes_close(&(*job)->pipes);
    free((*job)->inputs);
    free((*job)->encodes);
    free(*job);
    *job = NULL;
}

static bool has_encode(const FoveaJob *job, int encode)
{
    return encode >= 0 && encode < job->encode_count;
}

FoveaContext *fovea_job_context(FoveaJob *job, int encode)
{
    return has_encode(job, encode) ? job->encodes[encode].ctx : NULL;
}

const FoveaInputInfo *fovea_job_reference(const FoveaJob *job, int encode)
{
    return has_encode(job, encode) ? &job->encodes[encode].reference_info : NULL;
}

const FoveaInputInfo *fovea_job_encode(const FoveaJob *job, int encode)
{
    return has_encode(job, encode) ? &job->encodes[encode].input.reader.info : NULL;
}

FoveaStatus fovea_job_pair(const FoveaJob *job, int encode, int64_t frame, FoveaPair *pair)
{
    Stamp sides[2];
    if (!has_encode(job, encode))
        return FOVEA_ERR_ARGUMENT;
    if (!fv_history_find(&job->encodes[encode].history, frame, sides))
        return FOVEA_END;
    const FoveaPair found = {sizeof(found), sides[0].time, sides[0].index, sides[1].index};
    return fv_copy_struct(pair, &found, sizeof(size_t)) ? FOVEA_OK : FOVEA_ERR_ARGUMENT;
}

const FoveaCoverage *fovea_job_coverage(const FoveaJob *job, int encode)
{
    return has_encode(job, encode) ? &job->encodes[encode].coverage : NULL;
}

FoveaStatus fovea_job_status(const FoveaJob *job, int encode, FoveaError *error)
{
    if (!has_encode(job, encode))
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "the job has no encode %d", encode);
    if (job->encodes[encode].status < 0 && error)
        *error = job->encodes[encode].error;
    return job->encodes[encode].status;
}

const char *fovea_scaler_name(int index)
{
    static const char *const names[] = {"bicubic", "bilinear", "lanczos", "spline",
                                        "area",    "gauss",    "neighbor"};
    return index >= 0 && index < COUNT(names) ? names[index] : NULL;
}

const FoveaFormat *fovea_job_format(const FoveaJob *job, int encode)
{
    return has_encode(job, encode) ? &job->encodes[encode].recipe.format : NULL;
}

const FoveaProgress *fovea_job_progress(const FoveaJob *job)
{
    return &job->progress;
}

void fovea_job_cancel(FoveaJob *job)
{
    atomic_store(&job->stop, true);
}
