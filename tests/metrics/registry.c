/* The tests that every metric gets by being in the registry. For each of them and each metric,
 * there is one cmocka test, named TEST:METRIC. */
#include <string.h>

#include "device/dialect.h"
#include "engine/parity.h"
#include "harness.h"
#include "util/text.h"

enum { SWEEP_LENGTH = 54, MAX_SAMPLES = 32 };
typedef void (*Function)(void);

/* A metric's samples, parsed. */
typedef struct Samples {
    const Metric *metric;
    void *options[MAX_SAMPLES];
    int count;
} Samples;

static Samples parse_samples(const Metric *metric)
{
    Samples samples = {metric};
    FoveaError error;
    for (const char *const *text = metric->samples; *text; text++) {
        assert_in_range(samples.count, 0, MAX_SAMPLES - 1);
        if (fv_options_from_sample(metric, *text, &samples.options[samples.count++], &error) < 0)
            fail_because("%s", error.message);
    }
    if (!samples.count)
        fail_because("%s has no samples", metric->name);
    return samples;
}

static void free_samples(const Samples *samples)
{
    for (int i = 0; i < samples->count; i++)
        fv_options_destroy(samples->metric, samples->options[i]);
}

/* Case n is sample n alone; after the last come the samples again, each with all that can join. */
static Pass request_for(const Samples *samples, int n, FoveaFormat format)
{
    Pass pass = {format, 1, {samples->options[n % samples->count]}};
    for (int i = 1; n / samples->count % 2 && i < samples->count; i++) {
        const void *other = samples->options[(n + i) % samples->count];
        if (fv_pass_accepts(samples->metric, &pass, other))
            pass.options[pass.variants++] = other;
    }
    return pass;
}

/* False if the metric refuses this format with these options, which it may do for any but its
 * sample size in 4:2:0. */
static bool open_trial(Trial *trial, const Metric *metric, const Pass *request, Pattern pattern)
{
    FoveaError error;
    const FoveaStatus status = fv_trial_open(trial, metric, request, pattern, 0, &error);
    if (status == FOVEA_OK)
        return true;
    fv_trial_close(trial);
    if (status != FOVEA_ERR_UNSUPPORTED && status != FOVEA_ERR_ARGUMENT)
        fail_because("%s", error.message);
    return false;
}

static void check(FoveaStatus status, const char *where, int n, Pattern pattern,
                  const FoveaError *error)
{
    if (status != FOVEA_OK)
        fail_because("%s, case %d, pattern %d: %s", where, n, pattern, error->message);
}

/* Swaps the functions of one instruction set into the scalar table one at a time, then all. */
static int compare_functions(const Trial *trial, unsigned flags, unsigned lower_flags, int n,
                             Pattern pattern)
{
    const Metric *metric = trial->metric;
    const int count = (int)(metric->dsp_size / sizeof(Function));
    Function fast[64] = {0}, lower[64] = {0}, mixed[64];
    assert_in_range(count, 0, COUNT(fast));
    metric->init_dsp((void *)fast, &trial->pass.format, flags);
    metric->init_dsp((void *)lower, &trial->pass.format, lower_flags);

    Pass pass = trial->pass;
    FoveaError error;
    char where[64];
    int swapped = 0;
    pass.dsp = (void *)mixed;
    for (int i = 0; i < count; i++) {
        if (fast[i] == lower[i])
            continue;
        memcpy((void *)mixed, trial->pass.dsp, metric->dsp_size);
        mixed[i] = fast[i];
        fv_format(where, sizeof(where), "%s function %d", fv_cpu_name(flags), i);
        check(fv_trial_on_cpu(trial, &pass, &error), where, n, pattern, &error);
        swapped++;
    }
    pass.dsp = (void *)fast;
    if (swapped > 1)
        check(fv_trial_on_cpu(trial, &pass, &error), fv_cpu_name(flags), n, pattern, &error);
    return swapped;
}

static int compare_instruction_sets(const Trial *trial, int n, Pattern pattern)
{
    int swapped = 0;
    unsigned flags = 0;
    for (unsigned set = 1; set <= fv_cpu_flags(0); set <<= 1) {
        if (fv_cpu_flags(0) & set) {
            swapped += compare_functions(trial, flags | set, flags, n, pattern);
            flags |= set;
        }
    }
    return swapped;
}

static void simd_equals_scalar(void **state)
{
    static const int depths[] = {8, 10, 8, 16, 10, 12, 8, 9, 14, 15, 11};
    const Metric *metric = *state;
    if (!fv_cpu_flags(0))
        skip_because("this processor has no instruction set that Fovea uses");

    const Samples samples = parse_samples(metric);
    const int cases = imax(6 * samples.count, 44) * (is_full_run() ? 8 : 1);
    uint64_t seed = 1;
    int swapped = 0;
    for (int n = 0; n < cases; n++) {
        /* Widths from the smallest up, for every length of a vector loop's tail. */
        const int spare = imax(metric->sample_width - metric->min_side, 0);
        const FoveaFormat format = {
            metric->min_side + (n % 4 ? spare : 0) + (int)(next_random(&seed) % 70),
            metric->sample_height + (int)(next_random(&seed) % 9), depths[n % COUNT(depths)],
            n % 5 ? FOVEA_LAYOUT_420 : (FoveaLayout)(n / 5 % 4)};
        const Pattern pattern = (Pattern)(next_random(&seed) % (n % 4 ? 3 : PATTERN_COUNT));
        const Pass request = request_for(&samples, n, format);
        Trial trial;
        if (open_trial(&trial, metric, &request, pattern)) {
            swapped += compare_instruction_sets(&trial, n, pattern);
            fv_trial_close(&trial);
        }
    }
    free_samples(&samples);
    if (!swapped)
        skip_because("the metric has no vector code for this processor");
}

static Device *open_device(void)
{
    const DeviceParams params = {device_under_test()};
    Device *device;
    FoveaError error;
    if (fv_device_open(&device, &params, &error) != FOVEA_OK)
        fail_because("%s", error.message);
    return device;
}

/* Tries case n, or the next that takes this size. False if none does. */
static bool compare_device(Device *device, const Samples *samples, int n, int width, int height)
{
    static const int depths[] = {8, 10, 16, 8, 12, 8, 10};
    const Pattern pattern = (Pattern)(n % 11 < 9 ? n % 11 % 3 : n / 11 % PATTERN_COUNT);
    const FoveaFormat format = {width, height, depths[n % COUNT(depths)],
                                n % 5 ? FOVEA_LAYOUT_420 : (FoveaLayout)(n / 5 % 3)};
    for (int i = 0; i < 2 * samples->count; i++) {
        const Pass request = request_for(samples, n + i, format);
        Trial trial;
        FoveaError error;
        if (open_trial(&trial, samples->metric, &request, pattern)) {
            check(fv_trial_on_device(&trial, device, &error), "device", n + i, pattern, &error);
            fv_trial_close(&trial);
            return true;
        }
    }
    return false;
}

static void device_equals_scalar(void **state)
{
    const Metric *metric = *state;
    const int least = fv_device_min_side(metric);
    const int width = metric->sample_width, height = metric->sample_height;
    const Samples samples = parse_samples(metric);
    Device *device = open_device();

    /* For runs that repeat the sweep with a mock runtime or another width of sub-group. */
    const bool brief = getenv("FOVEA_TEST_BRIEF");
    const int step = brief ? 13 : 1;

    int n = 0, accepted = 0;
    for (; n < 2 * samples.count; n++)
        assert_true(compare_device(device, &samples, n, width, height));
    for (int round = 0; round < (is_full_run() ? 4 : 1); round++) {
        for (int side = least; side <= least + SWEEP_LENGTH; side += step) {
            accepted += compare_device(device, &samples, n++, side, height);
            accepted += compare_device(device, &samples, n++, width, side);
        }
    }
    assert_true(accepted > SWEEP_LENGTH / step);

    /* Bands of 14 and 15 at each of four scales, where a border starts to be cropped. */
    for (int scale = 1; scale <= 4 && !brief; scale++) {
        const int below = 14 << scale, above = below + 1;
        if (below >= least) {
            compare_device(device, &samples, n++, below, above);
            compare_device(device, &samples, n++, above, below);
        }
    }
    assert_true(compare_device(device, &samples, 0, imax(256, width), imax(144, height)));
    assert_true(brief || compare_device(device, &samples, samples.count, 960, 540));
    fv_device_close(&device);
    free_samples(&samples);
}

static FoveaContext *score_samples(const Metric *metric, const char *backend, int threads,
                                   Pattern pattern)
{
    FoveaContext *ctx = open_context(backend, threads);
    for (const char *const *sample = metric->samples; *sample; sample++)
        assert_ok(ctx, add_metric(ctx, metric->name, *sample));
    const FoveaFormat format = {metric->sample_width, metric->sample_height, pattern % 2 ? 10 : 8};
    assert_ok(ctx, score_pattern(ctx, format, pattern, pattern == PATTERN_SCENE ? 5 : 3));
    return ctx;
}

/* Also shows that flat, black, white, inverted and identical pictures give every score. */
static void scores_are_the_same_everywhere(void **state)
{
    for (Pattern pattern = 0; pattern < PATTERN_COUNT; pattern++) {
        FoveaContext *scalar = score_samples(*state, "scalar", 1, pattern);
        FoveaContext *other = score_samples(*state, "cpu", 7, pattern);
        assert_same_scores(scalar, other);
        fovea_close(&other);
        other = score_samples(*state, device_under_test(), 1 + (int)pattern % 3, pattern);
        assert_same_scores(scalar, other);
        assert_int_equal(count_warnings(other, "cpu-fallback"), 0);
        fovea_close(&other);
        fovea_close(&scalar);
    }
}

/* A sample that keeps its own names must score the same beside the others as alone. */
static void sharing_changes_no_score(void **state)
{
    const Metric *metric = *state;
    const FoveaFormat format = {metric->sample_width, metric->sample_height, 8};
    const Samples samples = parse_samples(metric);
    FoveaContext *together = score_samples(metric, "cpu", 1, PATTERN_SCENE);
    char suffixes[MAX_SAMPLES][256];

    for (int i = 0; i < samples.count; i++) {
        bool repeated = false;
        fv_options_suffix(metric->options, samples.options[i], suffixes[i], sizeof(suffixes[i]));
        for (int earlier = 0; earlier < i; earlier++)
            repeated |= strcmp(suffixes[earlier], suffixes[i]) == 0;
        if (repeated)
            continue;

        FoveaContext *alone = open_context("cpu", 1);
        assert_ok(alone, add_metric(alone, metric->name, metric->samples[i]));
        assert_ok(alone, score_pattern(alone, format, PATTERN_SCENE, 5));
        for (int column = 0; column < fovea_scores_columns(fovea_scores(alone)); column++) {
            const char *name = fovea_scores_name(fovea_scores(alone), column);
            for (int frame = 0; frame < 5 && (!i || strstr(name, suffixes[i])); frame++)
                assert_same_double(score_of(together, name, frame), score_of(alone, name, frame));
        }
        fovea_close(&alone);
    }
    fovea_close(&together);
    free_samples(&samples);
}

static void small_pictures_are_refused_with_the_minimum(void **state)
{
    const Metric *metric = *state;
    char minimum[32];
    fv_format(minimum, sizeof(minimum), "%dx%d", metric->min_side, metric->min_side);
    for (int axis = 0; axis < 2; axis++) {
        FoveaContext *ctx = open_context("cpu", 1);
        FoveaFormat format = {metric->sample_width, metric->sample_height, 8};
        *(axis ? &format.height : &format.width) = metric->min_side - 1;
        assert_ok(ctx, fovea_add_metric(ctx, metric->name, NULL, 0));
        assert_int_equal(fovea_configure(ctx, &format), FOVEA_ERR_UNSUPPORTED);
        assert_non_null(strstr(fovea_error(ctx), metric->min_side > 1 ? minimum : "outside"));
        fovea_close(&ctx);
    }
}

static void tables_are_well_formed(void **state)
{
    const Metric *metric = *state;
    assert_non_null(metric->help);
    for (const Option *option = metric->options; option && option->name; option++) {
        assert_non_null(option->help);
        if (option[1].name && strcmp(option->name, option[1].name) >= 0)
            fail_because("%s is out of order, which changes output names", option[1].name);
    }
    for (const Output *output = metric->outputs; output->name; output++)
        assert_non_null(output->help);
    assert_true(!metric->flush || metric->memory_size);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        CMUnitTestFunction function;
        bool needs_pixels;
    } kinds[] = {
        {"simd_equals_scalar", simd_equals_scalar, true},
        {"device_equals_scalar", device_equals_scalar, true},
        {"scores_are_the_same_everywhere", scores_are_the_same_everywhere},
        {"sharing_changes_no_score", sharing_changes_no_score},
        {"small_pictures_are_refused", small_pictures_are_refused_with_the_minimum},
        {"tables_are_well_formed", tables_are_well_formed},
    };
    static struct CMUnitTest tests[512];
    static char names[COUNT(tests)][96];
    int count = 0;

    for (const Metric *const *metric = fv_metrics; *metric; metric++) {
        for (int kind = 0; kind < COUNT(kinds) && count < COUNT(tests); kind++) {
            if (kinds[kind].needs_pixels && !(*metric)->measure)
                continue;
            fv_format(names[count], sizeof(*names), "%s:%s", kinds[kind].name, (*metric)->name);
            tests[count] = (struct CMUnitTest){names[count], kinds[kind].function,
                                               .initial_state = (void *)*metric};
            count++;
        }
    }
    return run_tests_named(argc, argv, tests, count);
}
