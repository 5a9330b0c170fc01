/* An operation as the input of metrics: it runs once for each picture, and each metric sees the
 * right frame's output. */
#include "engine/context.h"
#include "harness.h"
#include "ops/colour/colour.h"
#include "picture/picture.h"

enum { FRAMES = 9, WIDTH = 32, HEIGHT = 6, FLOATS = 3 * WIDTH * HEIGHT };

static const FoveaFormat format = {WIDTH, HEIGHT, 10};

static Operation counted;
static void (*plain_run)(const Step *step, const Image *input, void *output, void *scratch);
static atomic_int runs;

static void run_and_count(const Step *step, const Image *input, void *output, void *scratch)
{
    runs++;
    plain_run(step, input, output, scratch);
}

static Step open_colour(FoveaFormat of)
{
    ColourRecipe recipe;
    ColourText text;
    Step step;
    assert_int_equal(fv_colour_recipe(&recipe, &text, &(ColourSpace){.range = FOVEA_RANGE_FULL},
                                      (FoveaColour[2]){0}, &(ColourRules){0}, NULL),
                     FOVEA_OK);
    StepRequest request = fv_colour_step(&recipe);
    request.format = of;
    assert_int_equal(fv_step_open(&step, &request, 0, NULL), FOVEA_OK);
    return step;
}

/* A probe reads one side's prepared planes, of a frame `age` frames ago. To have a kernel for that,
 * it converts their first bytes once more, as a grey picture. */
typedef struct Probe {
    Side side;
    int age;
} Probe;

static Step convert, reread;

static FoveaStatus init_probe(Pass *pass, Probe probe)
{
    *(Probe *)pass->state = probe;
    pass->input = convert.request;
    pass->input.operation = &counted;
    pass->history = probe.age;
    pass->totals_size = step_output_size(&reread);
    return FOVEA_OK;
}

static FoveaStatus init_present(Pass *pass, FoveaError *error)
{
    (void)error;
    return init_probe(pass, (Probe){SIDE_DIS, 0});
}

static FoveaStatus init_past(Pass *pass, FoveaError *error)
{
    (void)error;
    return init_probe(pass, (Probe){SIDE_REF, 4});
}

static void measure(const Pass *pass, const Frames *frames, void *scratch, void *totals)
{
    const Probe *probe = pass->state;
    plain_run(&reread, &(Image){{{frames->prepared[probe->side][probe->age], WIDTH}}}, totals,
              scratch);
}

static void plan_probe(const Pass *pass, Plan *plan, Buffer totals)
{
    const Probe *probe = pass->state;
    StepLaunch described;
    counted.launch(&reread, (int[3]){WIDTH}, &described);
    fv_plan_launch(plan, &(Launch){described.kernel, described.group_size, described.groups_x,
                                   described.groups_y, described.args, described.args_size,
                                   .buffers = {fv_plan_step(plan, &pass->steps[probe->side],
                                                            probe->side, probe->age),
                                               totals}});
}

static double sum_of(const float *values)
{
    double sum = 0;
    for (int i = 0; i < FLOATS; i++)
        sum += values[i];
    return sum;
}

static FoveaStatus finish(const Pass *pass, void *memory, int64_t frame, const void *totals,
                          Sink *sink)
{
    (void)pass, (void)memory;
    sink->emit(sink, 0, 0, frame, sum_of(totals));
    return FOVEA_OK;
}

static FoveaReach reach(const void *options, FoveaRatio rate)
{
    (void)options, (void)rate;
    return (FoveaReach){.before = 4};
}

static bool reads_chroma(const void *options)
{
    (void)options;
    return true;
}

#define PROBE(called)                                                                              \
    {#called,                                                                                      \
     .outputs = (const Output[]){{#called}, {0}},                                                  \
     .state_size = sizeof(Probe),                                                                  \
     .min_side = 1,                                                                                \
     .reads_chroma = reads_chroma,                                                                 \
     .reach = reach,                                                                               \
     .init = init_##called,                                                                        \
     .measure = measure,                                                                           \
     .module = "colour",                                                                           \
     .plan = plan_probe,                                                                           \
     .finish = finish,                                                                             \
     .test_width = WIDTH,                                                                          \
     .test_height = HEIGHT}

static const Metric probes[] = {PROBE(present), PROBE(past)};

static FoveaPicture draw(Side side, int frame)
{
    FoveaPicture picture;
    assert_int_equal(fv_pattern_picture(&picture, &format, PATTERN_SCENE, side, frame, 0),
                     FOVEA_OK);
    picture.id = (uint64_t)frame + 1;
    return picture;
}

static double expected_score(Side side, int frame)
{
    float prepared[FLOATS], totals[FLOATS];
    FoveaPicture picture = draw(side, frame);
    const Image image = fv_picture_image(&picture);
    plain_run(&convert, &image, prepared, NULL);
    plain_run(&reread, &(Image){{{(const uint8_t *)prepared, WIDTH}}}, totals, NULL);
    fovea_picture_release(&picture);
    return sum_of(totals);
}

/* The probes take the places of two metrics without options. */
static FoveaContext *open_probes(FoveaParams params, int count)
{
    static const char *const hosts[] = {"ciede", "float_moment"};
    FoveaContext *ctx;
    assert_int_equal(fovea_open(&ctx, &params, NULL), FOVEA_OK);
    for (int i = 0; i < count; i++) {
        assert_ok(ctx, add_metric(ctx, hosts[i], ""));
        ctx->instances[i].metric = &probes[i];
    }
    assert_ok(ctx, fovea_configure(ctx, &format));
    return ctx;
}

/* Scores with two siblings, and returns how often the operation ran on the CPU. */
static int score_siblings(const char *backend, int threads, int subsample, int probe_count)
{
    convert = open_colour(format);
    reread = open_colour((FoveaFormat){WIDTH, HEIGHT, 8, FOVEA_LAYOUT_400});
    counted = *convert.request.operation;
    plain_run = counted.run;
    counted.run = run_and_count;

    FoveaParams params = {sizeof(params), backend, .threads = threads, .subsample = subsample};
    FoveaContext *siblings[2];
    params.sibling = siblings[0] = open_probes(params, probe_count);
    siblings[1] = open_probes(params, probe_count);
    runs = 0;
    for (int n = 0; n < 2 * FRAMES; n++) {
        /* With threads they take turns. Without, the first has ended before the second begins. */
        const int i = threads > 1 ? n % 2 : n / FRAMES, frame = threads > 1 ? n / 2 : n % FRAMES;
        const FoveaPicture ref = draw(SIDE_REF, frame), dis = draw(SIDE_DIS, 2 * frame + i);
        assert_ok(siblings[i], fovea_send(siblings[i], &ref, &dis));
        if (frame == FRAMES - 1)
            assert_ok(siblings[i], fovea_flush(siblings[i]));
    }

    for (int i = 0; i < 2; i++) {
        for (int frame = 0; frame < FRAMES; frame += subsample) {
            assert_same_double(score_of(siblings[i], "present", frame),
                               expected_score(SIDE_DIS, 2 * frame + i));
            if (probe_count == 2)
                assert_same_double(score_of(siblings[i], "past", frame),
                                   expected_score(SIDE_REF, imax(frame - 4, 0)));
        }
        fovea_close(&siblings[i]);
    }
    fv_step_close(&convert);
    fv_step_close(&reread);
    return runs;
}

TEST(two_metrics_share_each_picture_and_siblings_share_the_reference)
{
    assert_int_equal(score_siblings("cpu", 1, 1, 2), 3 * FRAMES);
    assert_int_equal(score_siblings("cpu", 4, 1, 2), 3 * FRAMES);
}

TEST(skipped_frames_are_prepared_only_for_a_history)
{
    assert_int_equal(score_siblings("cpu", 1, 3, 1), 3 * FRAMES / 3);
    assert_int_equal(score_siblings("cpu", 4, 3, 2), 3 * FRAMES);
}

TEST(a_device_prepares_its_own_pictures)
{
    for (int n = 0; n < 4; n++)
        assert_int_equal(score_siblings(device_under_test(), 1 + n, n % 2 ? 3 : 1, 1 + n / 2), 0);
}

TEST_MAIN(cmocka_unit_test(two_metrics_share_each_picture_and_siblings_share_the_reference),
          cmocka_unit_test(skipped_frames_are_prepared_only_for_a_history),
          cmocka_unit_test(a_device_prepares_its_own_pictures))
