/* Finds where an encode is worst: single frames, and a whole second. */
#include <math.h>

#include "scores/run.h"

/* Times are good to a millisecond, so a frame this near a second's end belongs to the next. */
static const double SECOND = 0.998;
/* Replaces infinity, so that running sums stay finite. NAN becomes twice as bad as that. */
static const double EXTREME = 1e6;

/* One column of a table, with the direction by which it ranks frames. */
typedef struct RankedColumn {
    const FoveaScores *scores;
    int column, direction;
    int64_t step, frames;
} RankedColumn;

static RankedColumn find_ranked_column(const FoveaScores *scores, const char *name)
{
    return (RankedColumn){scores, fovea_scores_find(scores, name), fv_direction(scores, name),
                          fovea_scores_subsample(scores), fovea_scores_frames(scores)};
}

/* Gives a frame's score as a finite number that is lower the worse the frame is. */
static bool get_quality(const RankedColumn *ranked, int64_t frame, double *value)
{
    if (fovea_scores_get(ranked->scores, ranked->column, frame, value) != FOVEA_OK)
        return false;
    *value *= ranked->direction;
    if (isnan(*value))
        *value = -2 * EXTREME;
    else if (isinf(*value))
        *value = copysign(EXTREME, *value);
    return true;
}

static bool is_near(int64_t frame, const int64_t *others, int count, int64_t spacing)
{
    for (int i = 0; i < count; i++)
        if (others[i] == frame || llabs(others[i] - frame) < spacing)
            return true;
    return false;
}

int fovea_worst_frames(const FoveaScores *scores, const char *name, int64_t spacing,
                       int64_t *frames, int count)
{
    const RankedColumn ranked = find_ranked_column(scores, name);
    if (ranked.column < 0)
        return ranked.column;
    int found = 0;
    for (; found < count && ranked.direction; found++) {
        double worst = INFINITY, value;
        for (int64_t frame = 0; frame < ranked.frames; frame += ranked.step) {
            if (get_quality(&ranked, frame, &value) && value < worst &&
                !is_near(frame, frames, found, spacing)) {
                worst = value;
                frames[found] = frame;
            }
        }
        if (worst == INFINITY)
            break;
    }
    return found;
}

static double time_of(const FoveaRun *run, int64_t frame)
{
    FoveaPair pair;
    fv_run_pair(run, frame, &pair);
    return pair.time;
}

FoveaStatus fovea_worst_second(const FoveaRun *run, const char *name, FoveaSpan *span)
{
    if (!fv_runs_are_valid(&run, 1))
        return FOVEA_ERR_ARGUMENT;
    const RankedColumn ranked = find_ranked_column(run->scores, name);
    TRY(ranked.column);
    if (!ranked.direction || !ranked.frames || isnan(time_of(run, 0)))
        return FOVEA_END;
    /* The window holds the rows from `first` up to `end`. It stops at the clip's end, rather than
     * shrink there. */
    double sum = 0, worst = INFINITY, value;
    *span = (FoveaSpan){0};
    for (int64_t first = 0, end = 0; end < ranked.frames; first += ranked.step) {
        const double start = time_of(run, first);
        for (; end < ranked.frames && (end == first || time_of(run, end) < start + SECOND);
             end += ranked.step) {
            if (!get_quality(&ranked, end, &value))
                return FOVEA_END;
            sum += value;
        }
        const int64_t rows = (end - first) / ranked.step;
        if (sum / (double)rows < worst) {
            worst = sum / (double)rows;
            *span = (FoveaSpan){first, end - ranked.step, start};
        }
        get_quality(&ranked, first, &value);
        sum -= value;
    }
    return fovea_scores_pool(run->scores, ranked.column, FOVEA_POOL_MEAN, span->first, span->last,
                             &span->mean);
}
