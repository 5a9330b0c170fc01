/* Judging one encode: where it is worst, and whether it is good enough. */
#include <math.h>

#include "fovea/catalog.h"
#include "report/report.h"

/* Times are good to a millisecond, so a frame this near a second's end belongs to the next. */
static const double SECOND = 0.998;
/* Stands in for infinities, and twice over for NAN, so that running sums stay finite. */
static const double EXTREME = 1e6;

/* Whether a column is that output, with or without the suffix of its options. */
static bool is_output(const char *column, const char *output)
{
    const size_t length = output ? strlen(output) : 0;
    return length && strncmp(column, output, length) == 0 &&
           (!column[length] || column[length] == '_');
}

int fovea_score_direction(const char *name)
{
    FoveaMetricInfo metric = {sizeof(metric)};
    FoveaOutputInfo output = {sizeof(output)};
    for (int m = 0; fovea_metric_info(m, &metric) == FOVEA_OK; m++)
        for (int i = 0; fovea_output_info(metric.name, i, &output) == FOVEA_OK; i++)
            if (is_output(name, output.name) || is_output(name, output.long_name))
                return output.direction;
    return 1; /* a model's score */
}

/* One score of a table, turned so that lower is worse. */
typedef struct Merit {
    const FoveaScores *scores;
    int column, direction;
    int64_t step, frames;
} Merit;

static Merit find_merit(const FoveaScores *scores, const char *name)
{
    return (Merit){scores, fovea_scores_find(scores, name), fovea_score_direction(name),
                   fovea_scores_subsample(scores), fovea_scores_frames(scores)};
}

static bool get_merit(const Merit *merit, int64_t frame, double *value)
{
    if (fovea_scores_get(merit->scores, merit->column, frame, value) != FOVEA_OK)
        return false;
    *value *= merit->direction;
    if (!isfinite(*value))
        *value = isnan(*value) ? -2 * EXTREME : copysign(EXTREME, *value);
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
    const Merit merit = find_merit(scores, name);
    if (merit.column < 0)
        return merit.column;
    int found = 0;
    for (; found < count && merit.direction; found++) {
        double worst = INFINITY, value;
        for (int64_t frame = 0; frame < merit.frames; frame += merit.step) {
            if (get_merit(&merit, frame, &value) && value < worst &&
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
    if (!runs_are_valid(&run, 1))
        return FOVEA_ERR_ARGUMENT;
    const Merit merit = find_merit(run->scores, name);
    TRY(merit.column);
    if (!merit.direction || !merit.frames || isnan(time_of(run, 0)))
        return FOVEA_END;
    /* The window holds the rows from `first` up to `end`. It stops at the clip's end, rather than
     * shrink there. */
    double sum = 0, worst = INFINITY, value;
    *span = (FoveaSpan){0};
    for (int64_t first = 0, end = 0; end < merit.frames; first += merit.step) {
        const double start = time_of(run, first);
        for (; end < merit.frames && (end == first || time_of(run, end) < start + SECOND);
             end += merit.step) {
            if (!get_merit(&merit, end, &value))
                return FOVEA_END;
            sum += value;
        }
        const int64_t rows = (end - first) / merit.step;
        if (sum / (double)rows < worst) {
            worst = sum / (double)rows;
            *span = (FoveaSpan){first, end - merit.step, start};
        }
        get_merit(&merit, first, &value);
        sum -= value;
    }
    return fovea_scores_pool(run->scores, merit.column, FOVEA_POOL_MEAN, span->first, span->last,
                             &span->mean);
}

static double gate_value(const FoveaScores *scores, const FoveaGate *gate)
{
    const int column = fovea_scores_find(scores, gate->score);
    double value;
    if (column < 0) {
        const char *name;
        for (int i = 0; (name = fovea_scores_aggregate(scores, i, &value)); i++)
            if (strcmp(name, gate->score) == 0)
                return value;
        return NAN;
    }
    /* The minimum and maximum pass over a NAN, but the mean does not. */
    const int64_t last = fovea_scores_frames(scores) - 1;
    if (fovea_scores_pool(scores, column, FOVEA_POOL_MEAN, 0, last, &value) != FOVEA_OK ||
        isnan(value) ||
        fovea_scores_pool(scores, column, gate->pooling, 0, last, &value) != FOVEA_OK)
        return NAN;
    return value;
}

bool fovea_gate_passes(const FoveaScores *scores, const FoveaGate *gate, double *value)
{
    *value = gate_value(scores, gate);
    return *value >= gate->least;
}
