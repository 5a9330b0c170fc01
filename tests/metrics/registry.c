/* The tests that every metric gets by being in the registry. For each of them and each metric,
 * there is one cmocka test, named TEST:METRIC. `--time METRIC` times its vector functions. */
#include <stdio.h>
#include <string.h>

#include "harness.h"
#include "kernel/dialect.h"
#include "tiers.h"
#include "util/text.h"

static TestOptions parse_test_options(const Metric *metric)
{
    TestOptions sets;
    FoveaError error;
    if (fv_test_options_parse(&sets, metric, &error) != FOVEA_OK)
        fail_because("%s", error.message);
    return sets;
}

/* For runs that repeat a sweep under the sanitizers or qemu, on a mock runtime, or at another width
 * of sub-group. */
static bool is_brief_run(void)
{
    return getenv("FOVEA_TEST_BRIEF") != NULL;
}

static void simd_equals_scalar(void **state)
{
    static const int depths[] = {8, 10, 8, 16, 10, 12, 8, 9, 14, 15, 11};
    const Metric *metric = *state;
    if (!fv_cpu_flags(0))
        skip_because("this processor has no instruction set that Fovea uses");

    TestOptions sets = parse_test_options(metric);
    int cases = imax(6 * sets.count, 44) * (is_full_run() ? 8 : 1);
    if (is_brief_run())
        cases = imax(sets.count, COUNT(depths));
    uint64_t seed = 1;
    int swapped = 0;
    for (int n = 0; n < cases; n++) {
        /* Widths from the smallest up, for every length of a vector loop's tail. */
        const int spare = imax(metric->test_width - metric->min_side, 0);
        const FoveaFormat format = {
            metric->min_side + (n % 4 ? spare : 0) + (int)(next_random(&seed) % 70),
            metric->test_height + (int)(next_random(&seed) % 9), depths[n % COUNT(depths)],
            n % 5 ? FOVEA_LAYOUT_420 : (FoveaLayout)(n / 5 % 4)};
        const Pattern pattern = (Pattern)(next_random(&seed) % (n % 4 ? 3 : PATTERN_COUNT));
        Trial trial;
        FoveaError error;
        const FoveaStatus status = fv_open_test_case(&sets, n, format, pattern, &trial, &error);
        if (status == FOVEA_END)
            continue;
        char label[64];
        fv_format(label, sizeof(label), "case %d, pattern %d", n, pattern);
        if (status != FOVEA_OK)
            fail_because("plain C, %s: %s", label, error.message);
        swapped += compare_tiers(&trial, label);
        fv_trial_close(&trial);
    }
    fv_test_options_free(&sets);
    if (!swapped)
        skip_because("the metric has no vector code for this processor");
}

/* The encodes differ in kind, and come in every number up to the most. */
static void encodes_together_equal_alone(void **state)
{
    const Metric *metric = *state;
    TestOptions sets = parse_test_options(metric);
    for (int n = 0; n < 2 * MAX_SHARED_ENCODES; n++) {
        const FoveaFormat format = {metric->test_width + 5 * n, metric->test_height + n,
                                    n % 3 ? 8 : 10, FOVEA_LAYOUT_420};
        Trial trial;
        FoveaError error;
        if (fv_open_test_case(&sets, n, format, (Pattern)(n % 5 / 2), &trial, &error) != FOVEA_OK)
            fail_because("case %d: %s", n, error.message);
        compare_shared_encodes(&trial, 1 + n % MAX_SHARED_ENCODES);
        fv_trial_close(&trial);
    }
    fv_test_options_free(&sets);
}

static void device_equals_scalar(void **state)
{
    const bool brief = is_brief_run();
    Sweep sweep = {.rounds = brief ? 0 : is_full_run() ? 3 : 1};
    FoveaError error;
    if (fv_device_open(&sweep.device, &(DeviceParams){device_under_test()}, &error) != FOVEA_OK ||
        fv_sweep(&sweep, *state, &error) != FOVEA_OK)
        fail_because("%s", error.message);
    /* Of 110 sizes a round, psnr_hvs refuses the most: a quarter, for depth or small chroma. */
    assert_true(sweep.cases >= (brief ? 8 : 75 * sweep.rounds));
    fv_device_close(&sweep.device);
}

static FoveaContext *score_samples(const Metric *metric, const char *backend, int threads,
                                   Pattern pattern)
{
    FoveaContext *ctx = open_context(backend, threads);
    for (const char *const *sample = metric->test_options; *sample; sample++)
        assert_ok(ctx, add_metric(ctx, metric->name, *sample));
    const FoveaFormat format = {metric->test_width, metric->test_height, pattern % 2 ? 10 : 8};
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
    const FoveaFormat format = {metric->test_width, metric->test_height, 8};
    TestOptions sets = parse_test_options(metric);
    FoveaContext *together = score_samples(metric, "cpu", 1, PATTERN_SCENE);
    char suffixes[MAX_TEST_OPTIONS][256];

    for (int i = 0; i < sets.count; i++) {
        bool repeated = false;
        fv_options_suffix(metric->options, sets.options[i], suffixes[i], sizeof(suffixes[i]));
        for (int earlier = 0; earlier < i; earlier++)
            repeated |= strcmp(suffixes[earlier], suffixes[i]) == 0;
        if (repeated)
            continue;

        FoveaContext *alone = open_context("cpu", 1);
        assert_ok(alone, add_metric(alone, metric->name, metric->test_options[i]));
        assert_ok(alone, score_pattern(alone, format, PATTERN_SCENE, 5));
        for (int column = 0; column < fovea_scores_columns(fovea_scores(alone)); column++) {
            const char *name = fovea_scores_name(fovea_scores(alone), column);
            for (int frame = 0; frame < 5 && (!i || strstr(name, suffixes[i])); frame++)
                assert_same_double(score_of(together, name, frame), score_of(alone, name, frame));
        }
        fovea_close(&alone);
    }
    fovea_close(&together);
    fv_test_options_free(&sets);
}

static void small_pictures_are_refused_with_the_minimum(void **state)
{
    const Metric *metric = *state;
    char minimum[32];
    fv_format(minimum, sizeof(minimum), "%dx%d", metric->min_side, metric->min_side);
    for (int axis = 0; axis < 2; axis++) {
        FoveaContext *ctx = open_context("cpu", 1);
        FoveaFormat format = {metric->test_width, metric->test_height, 8};
        *(axis ? &format.height : &format.width) = metric->min_side - 1;
        assert_ok(ctx, fovea_add_metric(ctx, metric->name, NULL, 0));
        assert_int_equal(fovea_configure(ctx, &format), FOVEA_ERR_UNSUPPORTED);
        assert_non_null(strstr(fovea_error(ctx), metric->min_side > 1 ? minimum : "outside"));
        fovea_close(&ctx);
    }
}

/* The catalogue and the refusal of an unknown value both name every choice. */
static void check_choices(const Metric *metric, const Option *option)
{
    FoveaOptionInfo info = {sizeof(info)};
    FoveaError error;
    void *values = fv_options_create(metric);
    assert_int_equal(fovea_option_info(metric->name, (int)(option - metric->options), &info),
                     FOVEA_OK);
    assert_int_equal(fv_option_parse(option, values, "?", &error), FOVEA_ERR_ARGUMENT);
    fv_options_destroy(metric, values);
    for (const char *const *choice = option->choices; *choice; choice++) {
        assert_non_null(strstr(info.values, *choice));
        assert_non_null(strstr(error.message, *choice));
    }
}

static void tables_are_well_formed(void **state)
{
    const Metric *metric = *state;
    assert_non_null(metric->help);
    for (const Option *option = metric->options; option && option->name; option++) {
        assert_non_null(option->help);
        if (option->choices)
            check_choices(metric, option);
        if (option[1].name && strcmp(option->name, option[1].name) >= 0)
            fail_because("%s is out of order, which changes output names", option[1].name);
    }
    for (const Output *output = metric->outputs; output->name; output++)
        assert_non_null(output->help);
    for (const MapInfo *map = metric->maps; map && map->name; map++)
        assert_true(map->help && map->unit && map->peak > 0);
    assert_true(!metric->flush || metric->memory_size);
}

TEST(vector_functions_have_names)
{
    const Pass pass = {.format = {.depth = 10}};
    const Metric *vif = fv_metric_find("vif");
    assert_string_equal(function_name(&pass, vif, fv_cpu_flags(0), 0), "band_0_16bit");
    assert_string_equal(function_name(&pass, vif, fv_cpu_flags(0), 2), "band_2");
}

static int time_metric(const char *name)
{
    const Metric *metric = fv_metric_find(name);
    if (!metric || !metric->measure) {
        fprintf(stderr, "%s is no metric that measures pictures; try vif\n", name);
        return 1;
    }
    TestOptions sets = parse_test_options(metric);
    time_tiers(&sets);
    fv_test_options_free(&sets);
    return 0;
}

int main(int argc, char **argv)
{
    tiers_program = argv[0];
    if (argc == 3 && strcmp(argv[1], "--time") == 0)
        return time_metric(argv[2]);

    static const struct {
        const char *name;
        CMUnitTestFunction function;
        bool needs_pixels;
    } kinds[] = {
        {"simd_equals_scalar", simd_equals_scalar, true},
        {"encodes_together_equal_alone", encodes_together_equal_alone, true},
        {"device_equals_scalar", device_equals_scalar, true},
        {"scores_are_the_same_everywhere", scores_are_the_same_everywhere},
        {"sharing_changes_no_score", sharing_changes_no_score},
        {"small_pictures_are_refused", small_pictures_are_refused_with_the_minimum},
        {"tables_are_well_formed", tables_are_well_formed},
    };
    static struct CMUnitTest tests[512] = {cmocka_unit_test(vector_functions_have_names)};
    static char names[COUNT(tests)][96];
    int count = 1;

    for (const Metric *const *metric = fv_metrics; *metric; metric++) {
        for (int kind = 0; kind < COUNT(kinds) && count < COUNT(tests); kind++) {
            if (kinds[kind].needs_pixels && !(*metric)->measure)
                continue;
            if (kinds[kind].function == encodes_together_equal_alone && !(*metric)->measure_encodes)
                continue;
            fv_format(names[count], sizeof(*names), "%s:%s", kinds[kind].name, (*metric)->name);
            tests[count] = (struct CMUnitTest){names[count], kinds[kind].function,
                                               .initial_state = (void *)*metric};
            count++;
        }
    }
    return run_tests_named(argc, argv, tests, count);
}
