/* Works out the aggregates that follow from per-frame scores, for contexts and merged tables. */
#include <math.h>

#include "engine/context.h"

/* False if a frame lacks its score. */
static bool read_column(const FoveaScores *scores, int column, int64_t first, int64_t step,
                        double *values, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (fovea_scores_get(scores, column, first + i * step, &values[i]) != FOVEA_OK)
            return false;
    return true;
}

static FoveaStatus store_aggregates(FoveaScores *scores, const Metric *metric,
                                    const ClipScores *clip)
{
    double aggregates[MAX_CLIP_OUTPUTS];
    for (int i = 0; i < MAX_CLIP_OUTPUTS; i++)
        aggregates[i] = NAN;
    metric->summarise(clip, aggregates);
    for (int i = 0; metric->outputs[i].name; i++)
        if (!isnan(aggregates[i]))
            TRY(fovea_scores_set_aggregate(scores, metric->outputs[i].name, aggregates[i]));
    return FOVEA_OK;
}

static FoveaStatus summarise(FoveaScores *scores, const Metric *metric, int64_t first,
                             ClipScores clip)
{
    const int64_t step = metric->every_frame ? 1 : fovea_scores_subsample(scores);
    const int64_t first_seen = (first + step - 1) / step * step;
    clip.count = (first + clip.frames - first_seen + step - 1) / step;
    if (!clip.count)
        return FOVEA_OK;
    double *values[MAX_CLIP_OUTPUTS] = {0};
    FoveaStatus status = FOVEA_OK;
    bool whole = true;
    for (int i = 0; whole && metric->outputs[i].name; i++) {
        assert(i < MAX_CLIP_OUTPUTS);
        const int column = fovea_scores_find(scores, metric->outputs[i].name);
        if (column < 0)
            continue;
        clip.scores[i] = values[i] = calloc(clip.count, sizeof(double));
        if (!values[i])
            status = FOVEA_ERR_MEMORY;
        whole = values[i] && read_column(scores, column, first_seen, step, values[i], clip.count);
    }
    if (whole && values[0])
        status = store_aggregates(scores, metric, &clip);
    for (int i = 0; i < MAX_CLIP_OUTPUTS; i++)
        free(values[i]);
    return status;
}

FoveaStatus fv_summarise(FoveaScores *scores, const FoveaFormat *format, int64_t first,
                         int64_t frames)
{
    for (const Metric *const *metric = fv_metrics; frames && *metric; metric++)
        if ((*metric)->summarise)
            TRY(summarise(scores, *metric, first, (ClipScores){*format, frames}));
    return FOVEA_OK;
}

FoveaStatus fovea_scores_summarise(FoveaScores *scores, const FoveaFormat *format, int64_t frames)
{
    if (!scores || !format || frames < 0)
        return FOVEA_ERR_ARGUMENT;
    return fv_summarise(scores, format, 0, frames);
}
