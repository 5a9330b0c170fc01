/* Opens the files of a logged run again, for the page's stills. */
#include <math.h>

#include "fovea/log.h"
#include "os/file.h"
#include "report/stills.h"

/* A log's filter is never run, since filters can read and write files. */
static FoveaStatus describe_input(const FoveaInputInfo *logged, FoveaInput *input,
                                  FoveaError *error)
{
    FileInfo file;
    const char *path = logged->path ? logged->path : "";
    if (strcmp(path, "-") == 0 || fv_path_info(path, &file) != 0 || file.kind != FILE_REGULAR)
        return fv_fail(error, FOVEA_ERR_IO, "%s: there is no such file here", path);
    if (file.size != logged->bytes)
        return fv_fail(error, FOVEA_ERR_DATA, "%s: has changed since it was scored", path);
    if (fv_find_step(logged, "filter") ||
        (logged->container && strcmp(logged->container, "raw") == 0))
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED,
                       "%s: a report from logs reads no raw or filtered input again", path);
    *input = (FoveaInput){sizeof(*input), path, .conceal = true};
    input->no_film_grain = logged->film_grain && strcmp(logged->film_grain, "left out") == 0;
    int *const numbers[] = {&input->crop.width, &input->crop.height, &input->crop.x,
                            &input->crop.y};
    const char *crop = fv_find_step(logged, "crop");
    for (int i = 0; crop && i < COUNT(numbers); i++) {
        char *end;
        *numbers[i] = (uint16_t)strtol(crop, &end, 10);
        crop = end + (*end == ':');
    }
    return FOVEA_OK;
}

/* Whether the reopened input is converted as the log says. Where RGB was scored directly, a still
 * needs one more step, to YUV, which comes first. */
static bool repeats_steps(const FoveaInputInfo *logged, FoveaInputInfo now)
{
    if (fv_find_step(&now, "rgb") && !fv_find_step(logged, "rgb")) {
        now.steps++;
        now.step_count--;
    }
    return fv_have_same_steps(logged, &now);
}

FoveaStatus fv_reopen_run(const FoveaRun *run, FoveaJob **job, FoveaError *error)
{
    const FoveaFormat *format = fv_run_format(run);
    if (!run->reference || !run->distorted || !format)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED, "the log does not name its files");
    FoveaInput reference, encode;
    TRY(describe_input(run->reference, &reference, error));
    TRY(describe_input(run->distorted, &encode, error));
    const bool bars = fv_find_step(run->distorted, "bars") != NULL;
    const FoveaJobParams params = {
        sizeof(params),
        &reference,
        (const FoveaInput *[]){&encode},
        1,
        &(FoveaParams){sizeof(FoveaParams), .backend = "cpu", .threads = 1},
        .align = FOVEA_ALIGN_INDEX,
        .scaler = fv_run_scaler(run),
        .width = format->width,
        .height = format->height,
        .stretch = !bars,
    };
    TRY(fovea_job_open(job, &params, error));
    if (!repeats_steps(run->reference, *fovea_job_reference(*job, 0)) ||
        !repeats_steps(run->distorted, *fovea_job_encode(*job, 0)))
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED, "%s: cannot be converted again as it was",
                       encode.path);
    return FOVEA_OK;
}

/* Where a row's pictures are, by FoveaSide. */
static FoveaStatus locate(const FoveaRun *run, int64_t row, int64_t frames[2], double times[2],
                          FoveaError *error)
{
    FoveaPair pair;
    if (!fv_run_pair(run, row, &pair))
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED, "the log does not say which frames it paired");
    /* The log has only the reference's times, which are the encode's while both are in step. */
    const char *pairing = run->distorted->pairing;
    const bool in_step =
        pairing && strcmp(pairing, "time") == 0 && pair.distorted_frame == pair.reference_frame;
    frames[FOVEA_SIDE_REFERENCE] = pair.reference_frame;
    frames[FOVEA_SIDE_DISTORTED] = pair.distorted_frame;
    times[FOVEA_SIDE_REFERENCE] = pair.time;
    times[FOVEA_SIDE_DISTORTED] = in_step ? pair.time : NAN;
    return FOVEA_OK;
}

FoveaStatus fv_reread_still(const FoveaRun *run, FoveaJob *job, int64_t frame, FoveaSide side,
                            uint8_t *rgb, ptrdiff_t stride, FoveaError *error)
{
    int64_t frames[2];
    double times[2];
    TRY(locate(run, frame, frames, times, error));
    return fovea_job_input_still(job, 0, side, frames[side], times[side], rgb, stride, error);
}

/* An older log shows options only as a suffix of the scores' names. */
static bool has_options(const FoveaPlacement *placed)
{
    return (placed->suffix && *placed->suffix) || (placed->options && *placed->options);
}

FoveaStatus fv_reread_map(const FoveaRun *run, FoveaJob *job, int64_t frame,
                          const FoveaMapInfo *map, float *values, FoveaError *error)
{
    FoveaPlacement placed;
    for (int i = 0; fv_run_placement(run, i, &placed); i++)
        if (strcmp(placed.metric, map->metric) == 0 && has_options(&placed))
            return fv_fail(error, FOVEA_ERR_UNSUPPORTED,
                           "the metric of the map %s had options, so only a live run can make it",
                           map->name);
    int64_t frames[2];
    double times[2];
    TRY(locate(run, frame, frames, times, error));
    return fovea_job_input_map(job, 0, frames, times, map->name, values, error);
}
