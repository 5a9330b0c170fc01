/* Chooses the cases of the parity sweep, and runs it for fovea_self_test(). */
#include "selftest/sweep.h"

#include <string.h>

#include "fovea/fovea.h"
#include "kernel/dialect.h"

enum { SIDES = 55, BRIEF_STEP = 13 };

FoveaStatus fv_test_options_parse(TestOptions *sets, const Metric *metric, FoveaError *error)
{
    *sets = (TestOptions){metric};
    for (const char *const *text = metric->test_options; *text && sets->count < MAX_TEST_OPTIONS;
         text++)
        TRY(fv_options_from_text(metric, *text, &sets->options[sets->count++], error));
    if (!sets->count || metric->test_options[sets->count])
        return fv_fail(error, FOVEA_ERR_STATE, "%s needs 1 to %d sets of test options",
                       metric->name, MAX_TEST_OPTIONS);
    return FOVEA_OK;
}

void fv_test_options_free(TestOptions *sets)
{
    while (sets->count)
        fv_options_destroy(sets->metric, sets->options[--sets->count]);
}

/* Sets the colour tags and the frame rate of case n. Over the cases, every curve, matrix, range,
 * siting and set of primaries occurs, as do short and long temporal filters. The periods 13 and 17
 * are coprime to those in compare(). */
static void choose_tags(const Metric *metric, int n, Pass *request)
{
    static const FoveaColour colours[13] = {
        [1] = {.transfer = 16},
        [2] = {1, 13, 5, FOVEA_RANGE_FULL, FOVEA_SITING_CENTRE},
        [4] = {.transfer = 18},
        [5] = {9, 1, 9, FOVEA_RANGE_LIMITED, FOVEA_SITING_TOP_LEFT},
        [7] = {12, 16, 1, FOVEA_RANGE_FULL, FOVEA_SITING_TOP_LEFT},
        [8] = {.range = FOVEA_RANGE_FULL},
        [10] = {1, 18, 6, FOVEA_RANGE_LIMITED, FOVEA_SITING_CENTRE},
        [11] = {.siting = FOVEA_SITING_CENTRE},
    };
    static const FoveaRatio rates[] = {{24, 1}, {30000, 1001}, {8, 1}, {50, 1}};
    FoveaColour colour = colours[n % COUNT(colours)];
    if (request->format.layout == FOVEA_LAYOUT_444 && n % 2 == 0)
        colour.matrix = FOVEA_MATRIX_RGB;
    if (metric->reads_colour)
        request->colour[SIDE_REF] = request->colour[SIDE_DIS] = colour;
    if (metric->reads_frame_rate)
        request->frame_rate = rates[n % 17 % COUNT(rates)];
}

FoveaStatus fv_open_test_case(const TestOptions *sets, int n, FoveaFormat format, Pattern pattern,
                              Trial *trial, FoveaError *error)
{
    Pass request = {format, 1, {sets->options[n % sets->count]}};
    choose_tags(sets->metric, n, &request);
    const int turn = n / sets->count;
    request.wants_maps = sets->metric->maps && (n % sets->count + turn + turn / 2) % 2;
    for (int i = 1; turn % 2 && i < sets->count; i++) {
        const void *other = sets->options[(n + i) % sets->count];
        if (fv_pass_accepts(sets->metric, &request, other))
            request.options[request.variants++] = other;
    }
    const FoveaStatus status = fv_trial_open(trial, sets->metric, &request, pattern, 0, error);
    if (status < 0)
        fv_trial_close(trial);
    return status == FOVEA_ERR_UNSUPPORTED || status == FOVEA_ERR_ARGUMENT ? FOVEA_END : status;
}

/* Compares case n, or the next that takes this size; FOVEA_END if none does. The periods of the
 * depth, the layout and the picture are coprime, so every combination comes up. */
static FoveaStatus compare(Sweep *sweep, const TestOptions *sets, int n, int width, int height,
                           FoveaError *error)
{
    static const int depths[] = {8, 10, 16, 8, 12, 8, 10};
    const Pattern pattern = (Pattern)(n % 11 < 9 ? n % 11 % 3 : n / 11 % PATTERN_COUNT);
    const int layouts = sets->metric->reads_colour ? 4 : 3; /* the fourth is 4:0:0 */
    const FoveaFormat format = {width, height, depths[n % COUNT(depths)],
                                n % 5 ? FOVEA_LAYOUT_420 : (FoveaLayout)(n / 5 % layouts)};
    Trial trial;
    FoveaStatus status = FOVEA_END;
    const bool flushes = sweep->device && fv_device_flushes_denormals(sweep->device);
    for (int i = 0; i < 2 * sets->count && status == FOVEA_END; i++) {
        status = fv_open_test_case(sets, n + i, format, pattern, &trial, error);
        if (status == FOVEA_OK && flushes && trial.pass.needs_denormals) {
            fv_trial_close(&trial);
            status = FOVEA_END;
        }
    }
    if (status != FOVEA_OK)
        return status;

    status = sweep->device ? fv_trial_on_device(&trial, sweep->device, error)
                           : fv_trial_on_tier(&trial, sweep->cpu_flags, error);
    fv_trial_close(&trial);
    sweep->cases++;
    return status < 0 ? fv_fail(error, status, "case %d: %s", n, error->message) : FOVEA_OK;
}

static FoveaStatus compare_sizes(Sweep *sweep, const TestOptions *sets, FoveaError *error)
{
    const Metric *metric = sets->metric;
    const int least = sweep->device ? fv_device_min_side(metric) : metric->min_side;
    const int width = metric->test_width, height = metric->test_height;
    int n = 0;
    for (; n < 2 * sets->count; n++)
        TRY(compare(sweep, sets, n, width, height, error));
    TRY(compare(sweep, sets, 0, imax(256, width), imax(144, height), error));

    /* Each axis in turn from the smallest size, where tiles, halos and borders meet. */
    for (int round = 0; round < imax(sweep->rounds, 1); round++) {
        for (int side = least; side < least + SIDES; side += sweep->rounds ? 1 : BRIEF_STEP) {
            TRY(compare(sweep, sets, n++, side, height, error));
            TRY(compare(sweep, sets, n++, width, side, error));
        }
    }
    if (!sweep->rounds)
        return FOVEA_OK;

    /* Sizes that give ADM bands of 14 and of 15 samples at each of its four scales, which is where
     * it starts to leave out a border. */
    for (int below = 2 * 14; below <= 16 * 14; below *= 2)
        for (int turn = 0; turn < 2 && below >= least; turn++)
            TRY(compare(sweep, sets, n++, below + turn, below + !turn, error));
    TRY(compare(sweep, sets, sets->count, 960, 540, error));
    return FOVEA_OK;
}

FoveaStatus fv_sweep(Sweep *sweep, const Metric *metric, FoveaError *error)
{
    TestOptions sets;
    FoveaStatus status = fv_test_options_parse(&sets, metric, error);
    if (status >= 0)
        status = compare_sizes(sweep, &sets, error);
    fv_test_options_free(&sets);
    return status;
}

FoveaStatus fovea_self_test(const FoveaParams *given, FoveaSelfTestCallback report,
                            FoveaError *error)
{
    FoveaParams params = FOVEA_PARAMS_INIT;
    if (!given || !fv_copy_struct(&params, given, 0) || !params.backend || !report)
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "a self-test needs a back end and a callback");

    Sweep sweep = {.cpu_flags = fv_cpu_flags(params.cpu_mask), .rounds = 1};
    if (fv_is_device_backend(params.backend)) {
        const DeviceParams device = {params.backend, params.device, params.device_context,
                                     params.on_warning, params.opaque};
        TRY(fv_device_open(&sweep.device, &device, error));
    } else if (strcmp(params.backend, "cpu") != 0) {
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "there is no self-test for \"%.80s\"",
                       params.backend);
    }

    int failures = 0;
    for (const Metric *const *metric = fv_metrics; *metric; metric++) {
        if (!(*metric)->measure || (sweep.device && !(*metric)->plan))
            continue;
        FoveaError cause;
        sweep.cases = 0;
        const bool failed = fv_sweep(&sweep, *metric, &cause) < 0;
        const FoveaSelfTestResult result = {
            sweep.device ? fv_device_name(sweep.device) : fv_cpu_name(sweep.cpu_flags),
            (*metric)->name, sweep.cases, failed ? cause.message : NULL};
        report(params.opaque, &result);
        failures += failed;
    }
    if (sweep.device)
        fv_device_close(&sweep.device);
    return failures ? fv_fail(error, FOVEA_ERR_DEVICE, "%d metrics failed", failures) : FOVEA_OK;
}
