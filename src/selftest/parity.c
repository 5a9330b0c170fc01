/* Measures a generated frame on the CPU, and compares another tier's or a device's totals with
 * that. */
#include "selftest/parity.h"

#include <string.h>

#include "device/runner.h"
#include "kernel/dialect.h"
#include "picture/picture.h"

/* Returns a step's new output, or NULL if memory runs out. */
static void *run_step(const Step *step, const FoveaPicture *picture, int filler)
{
    void *scratch = alloc_aligned(step->scratch_size);
    void *output = scratch ? alloc_aligned(step_output_size(step)) : NULL;
    if (output) {
        const Image image = fv_picture_image(picture);
        memset(scratch, filler, step->scratch_size);
        memset(output, filler, step_output_size(step));
        step->request.operation->run(step, &image, output, scratch);
    }
    fv_aligned_free(scratch);
    return output;
}

/* False if memory runs out. The prepared planes must be freed either way. */
static bool gather_frames(const Trial *trial, const Pass *pass, int filler, Frames *frames)
{
    for (int age = 0; age <= pass->history; age++) {
        const FoveaPicture *pair = trial->pictures[age];
        if (!pass->input.operation || age == 0) {
            frames->ref[age] = fv_picture_image(&pair[SIDE_REF]);
            frames->dis[age] = fv_picture_image(&pair[SIDE_DIS]);
        }
        for (Side side = SIDE_REF; side <= SIDE_DIS; side++)
            if (pass->steps[side].state &&
                !(frames->prepared[side][age] = run_step(&pass->steps[side], &pair[side], filler)))
                return false;
    }
    return true;
}

/* Returns new totals, or NULL if memory runs out. */
static void *measure(const Trial *trial, const Pass *pass, int scratch_filler)
{
    Frames frames = {.index = pass->history};
    const bool gathered = gather_frames(trial, pass, scratch_filler, &frames);
    void *scratch = gathered ? alloc_aligned(pass->scratch_size) : NULL;
    void *totals = scratch ? alloc_aligned(pass->totals_size) : NULL;
    if (totals) {
        memset(scratch, scratch_filler, pass->scratch_size);
        memset(totals, 0, pass->totals_size);
        trial->metric->measure(pass, &frames, scratch, totals);
    }
    fv_aligned_free(scratch);
    for (int age = 0; age <= pass->history; age++)
        for (Side side = SIDE_REF; side <= SIDE_DIS; side++)
            fv_aligned_free((void *)frames.prepared[side][age]);
    return totals;
}

FoveaStatus fv_trial_open(Trial *trial, const Metric *metric, const Pass *request, Pattern pattern,
                          unsigned cpu_flags, FoveaError *error)
{
    *trial = (Trial){metric, fv_pass_request(request)};
    TRY(fv_pass_open(metric, &trial->pass, cpu_flags, error));

    const int newest = imax(MAX_HISTORY, trial->pass.history);
    /* No two pictures have the same stride. */
    for (int age = 0; age <= trial->pass.history; age++)
        for (Side side = SIDE_REF; side <= SIDE_DIS; side++)
            if (fv_pattern_picture(&trial->pictures[age][side], &request->format, pattern, side,
                                   newest - age, 7 * age + 3 * (int)side) < 0)
                return fv_no_memory(error);
    trial->expected = measure(trial, &trial->pass, 0x5a);
    return trial->expected ? FOVEA_OK : fv_no_memory(error);
}

void fv_trial_close(Trial *trial)
{
    for (int age = 0; age <= MAX_PREPARED_HISTORY; age++)
        for (Side side = SIDE_REF; side <= SIDE_DIS; side++)
            fovea_picture_release(&trial->pictures[age][side]);
    fv_pass_close(trial->metric, &trial->pass);
    fv_aligned_free(trial->expected);
    trial->expected = NULL;
}

static FoveaStatus compare(const Trial *trial, const uint8_t *totals, FoveaError *error)
{
    const FoveaFormat *format = &trial->pass.format;
    for (size_t i = 0; i < trial->pass.totals_size; i++)
        if (totals[i] != ((const uint8_t *)trial->expected)[i])
            return fv_fail(error, FOVEA_ERR_DEVICE,
                           "%s gives wrong totals at %dx%d and %d bits, from byte %zu of %zu",
                           trial->metric->name, format->width, format->height, format->depth, i,
                           trial->pass.totals_size);
    return FOVEA_OK;
}

FoveaStatus fv_trial_on_cpu(const Trial *trial, const Pass *pass, FoveaError *error)
{
    void *totals = measure(trial, pass, 0xc3);
    const FoveaStatus status = totals ? compare(trial, totals, error) : fv_no_memory(error);
    fv_aligned_free(totals);
    return status;
}

FoveaStatus fv_trial_on_tier(const Trial *trial, unsigned cpu_flags, FoveaError *error)
{
    Pass pass = fv_pass_request(&trial->pass);
    FoveaStatus status = fv_pass_open(trial->metric, &pass, cpu_flags, error);
    if (status >= 0)
        status = fv_trial_on_cpu(trial, &pass, error);
    fv_pass_close(trial->metric, &pass);
    return status;
}

static FoveaStatus run(const Trial *trial, Runner *runner, Buffer totals, FoveaError *error)
{
    const int last = trial->pass.history;
    bool clamped;
    for (int frame = 0; frame <= last; frame++) {
        const FoveaPicture *pair = trial->pictures[last - frame];
        TRY(fv_runner_load(runner, frame, &pair[SIDE_REF], &pair[SIDE_DIS], error));
    }
    TRY(fv_runner_launch(runner, last, false, error));
    TRY(fv_runner_wait(runner, last, &clamped, error));
    return compare(trial, fv_runner_totals(runner, last, totals), error);
}

FoveaStatus fv_trial_on_device(const Trial *trial, Device *device, FoveaError *error)
{
    const Metric *metric = trial->metric;
    Plan *plan = fv_plan_create(&trial->pass.format);
    if (!plan)
        return fv_no_memory(error);
    const Buffer totals = fv_plan_begin(plan, metric->module, trial->pass.totals_size, true);
    metric->plan(&trial->pass, plan, totals);

    Runner *runner = NULL;
    FoveaStatus status = fv_runner_create(&runner, device, plan, trial->pass.history + 1, error);
    if (status >= 0) {
        status = run(trial, runner, totals, error);
        fv_runner_destroy(&runner);
    }
    fv_plan_destroy(&plan);
    return status;
}

FoveaStatus fv_self_test(Device *device, const Metric *metric, const Pass *pass, unsigned cpu_flags,
                         FoveaError *error)
{
    Pass small = fv_pass_request(pass);
    small.format.width = metric->test_width;
    small.format.height = metric->test_height;

    Trial trial;
    FoveaStatus status = fv_trial_open(&trial, metric, &small, PATTERN_SCENE, cpu_flags, error);
    if (status < 0 && status != FOVEA_ERR_MEMORY) {
        /* These options need a larger picture, and the real size is known to work. */
        fv_trial_close(&trial);
        status = fv_trial_open(&trial, metric, pass, PATTERN_SCENE, cpu_flags, error);
    }
    if (status >= 0)
        status = fv_trial_on_device(&trial, device, error);
    fv_trial_close(&trial);
    return status;
}
