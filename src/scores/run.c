/* Gives a run's facts in one way, wherever the run keeps them. */
#include "scores/run.h"

#include <math.h>
#include <string.h>

#include "fovea/request.h"

bool fv_runs_are_valid(const FoveaRun *const *runs, int count)
{
    for (int e = 0; runs && e < count; e++)
        if (!runs[e] || !RUN_HAS(runs[e], ladder) || !runs[e]->scores)
            return false;
    return runs && count > 0;
}

bool fv_run_pair(const FoveaRun *run, int64_t frame, FoveaPair *pair)
{
    *pair = (FoveaPair){sizeof(*pair), NAN, frame, frame};
    if (run->job)
        return fovea_job_pair(run->job, run->encode, frame, pair) == FOVEA_OK;
    const int64_t row = frame / fovea_scores_subsample(run->scores);
    if (!RUN_HAS(run, pair_count) || !run->pairs || row >= run->pair_count)
        return false;
    const char *given = (const char *)run->pairs + (size_t)row * run->pairs->struct_size;
    return fv_copy_struct(pair, given, sizeof(size_t));
}

typedef FoveaStatus (*GetMessage)(const FoveaContext *ctx, int index, FoveaWarning *message);

/* The context's messages come first, and then those of `list`. */
static bool get_message(const FoveaContext *ctx, GetMessage get, const FoveaWarning *list,
                        int count, int index, FoveaWarning *message)
{
    if (ctx && get(ctx, index, message) == FOVEA_OK)
        return true;
    for (int i = 0; ctx && get(ctx, i, message) == FOVEA_OK; i++)
        index--;
    if (!list || index >= count)
        return false;
    *message = list[index];
    return true;
}

bool fv_run_warning(const FoveaRun *run, int index, FoveaWarning *warning)
{
    return get_message(run->context, fovea_warning, run->warnings, run->warning_count, index,
                       warning);
}

bool fv_run_note(const FoveaRun *run, int index, FoveaWarning *note)
{
    if (!RUN_HAS(run, note_count))
        return get_message(run->context, fovea_get_note, NULL, 0, index, note);
    return get_message(run->context, fovea_get_note, run->notes, run->note_count, index, note);
}

bool fv_run_placement(const FoveaRun *run, int index, FoveaPlacement *placement)
{
    *placement = (FoveaPlacement){sizeof(*placement)};
    for (int i = 0; run->context && fovea_placement(run->context, i, placement) == FOVEA_OK; i++)
        if (index-- == 0)
            return true;
    if (!RUN_HAS(run, placement_count) || index >= run->placement_count)
        return false;
    const FoveaPlacement *given = run->placements[index];
    *placement = (FoveaPlacement){sizeof(*placement), given->metric, given->suffix, given->backend,
                                  given->device};
    if (given->struct_size > offsetof(FoveaPlacement, options))
        placement->options = given->options;
    return true;
}

bool fv_run_model(const FoveaRun *run, int index, FoveaModelRecord *model)
{
    if (index < run->model_count) {
        const FoveaModel *open = run->models[index];
        const FoveaModelInfo *info = fovea_model_info(open);
        *model = (FoveaModelRecord){
            fovea_model_output_name(open, 0), info->label, info->source, info->path, info->sha256,
            fovea_model_settings(open)};
        return true;
    }
    index -= run->model_count;
    if (!RUN_HAS(run, model_record_count) || index >= run->model_record_count)
        return false;
    *model = run->model_records[index];
    return true;
}

const FoveaCoverage *fv_run_coverage(const FoveaRun *run)
{
    if (run->job)
        return fovea_job_coverage(run->job, run->encode);
    return RUN_HAS(run, coverage) ? run->coverage : NULL;
}

const FoveaFormat *fv_run_format(const FoveaRun *run)
{
    if (run->job)
        return fovea_job_format(run->job, run->encode);
    return RUN_HAS(run, format) ? run->format : NULL;
}

const char *fv_run_incomplete(const FoveaRun *run)
{
    return RUN_HAS(run, incomplete) ? run->incomplete : NULL;
}

FoveaInputInfo fv_run_input(const FoveaRun *run, const FoveaInputInfo *input)
{
    /* In the first release, the run ended before `notes` and the input after `pairing`. */
    if (RUN_HAS(run, notes))
        return *input;
    FoveaInputInfo copy = {0};
    memcpy(&copy, input, offsetof(FoveaInputInfo, pairing) + sizeof(input->pairing));
    return copy;
}

const char *fv_find_step(const FoveaInputInfo *input, const char *name)
{
    for (int i = 0; i < input->step_count; i++)
        if (strcmp(input->steps[i].name, name) == 0)
            return input->steps[i].detail;
    return NULL;
}

/* The detail of a change of size is "WxH to WxH, SCALER". */
const char *fv_run_scaler(const FoveaRun *run)
{
    const char *detail = run->distorted ? fv_find_step(run->distorted, "size") : NULL;
    if (!detail && run->reference)
        detail = fv_find_step(run->reference, "size");
    const char *space = detail ? strrchr(detail, ' ') : NULL;
    return space ? space + 1 : NULL;
}

bool fv_have_same_steps(const FoveaInputInfo *a, const FoveaInputInfo *b)
{
    if (!a || !b || a->step_count != b->step_count)
        return false;
    for (int i = 0; i < a->step_count; i++)
        if (strcmp(a->steps[i].detail, b->steps[i].detail) != 0)
            return false;
    return true;
}

int64_t fv_run_covered_frames(const FoveaRun *run)
{
    const FoveaCoverage *coverage = fv_run_coverage(run);
    return coverage ? coverage->covered_frames : fovea_scores_frames(run->scores);
}

const char *fv_run_path(const FoveaRun *run)
{
    return run->distorted && run->distorted->path ? run->distorted->path : "";
}

double fv_run_bitrate(const FoveaRun *run)
{
    if (RUN_HAS(run, bitrate) && run->bitrate > 0)
        return run->bitrate;
    return run->distorted ? run->distorted->bitrate : 0;
}

double fv_run_bits_per_pixel(const FoveaRun *run)
{
    if (!run->reference || run->reference->frames != 1)
        return 0;
    const FoveaFormat *format = &run->reference->format;
    return fv_run_bitrate(run) / ((double)format->width * format->height);
}

FoveaStatus fv_pool_all(const FoveaScores *scores, const char *name, FoveaPooling method,
                        double *value)
{
    const int column = fovea_scores_find(scores, name);
    TRY(column);
    return fovea_scores_pool(scores, column, method, 0, fovea_scores_frames(scores) - 1, value);
}

bool fv_find_aggregate(const FoveaScores *scores, const char *name, double *value)
{
    const char *aggregate;
    for (int i = 0; (aggregate = fovea_scores_aggregate(scores, i, value)); i++)
        if (strcmp(aggregate, name) == 0)
            return true;
    return false;
}

FoveaStatus fv_score_value(const FoveaScores *scores, const char *name, FoveaPooling method,
                           double *value)
{
    /* The minimum and maximum pass over a NAN, but the mean does not. */
    FoveaStatus status = fv_pool_all(scores, name, FOVEA_POOL_MEAN, value);
    if (status == FOVEA_OK && !isnan(*value) && method != FOVEA_POOL_MEAN)
        status = fv_pool_all(scores, name, method, value);
    if (status == FOVEA_ERR_NOT_FOUND && fv_find_aggregate(scores, name, value))
        return FOVEA_OK;
    if (status != FOVEA_OK)
        *value = NAN;
    return status == FOVEA_ERR_MEMORY ? status : FOVEA_OK;
}

int fv_direction(const FoveaScores *scores, const char *name)
{
    FoveaColumnInfo info = FOVEA_COLUMN_INFO_INIT;
    if (fovea_scores_column_info(scores, fovea_scores_find(scores, name), &info) == FOVEA_OK)
        return info.direction;
    return fovea_score_direction(name);
}
