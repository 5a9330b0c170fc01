/* Pooling: one number for a range of frames. Sums run in frame order, as libvmaf's do. */
#include <math.h>

#include "scores/table.h"
#include "util/common.h"

const char *fovea_pooling_name(FoveaPooling method)
{
    static const char *const names[] = {
        "min", "max", "mean", "harmonic_mean", "p1", "p5", "median", "stddev", "p95", "p99",
    };
    return (unsigned)method < COUNT(names) ? names[method] : NULL;
}

static double extreme(const double *values, size_t count, bool largest)
{
    double best = values[0];
    for (size_t i = 1; i < count; i++)
        if (largest ? values[i] > best : values[i] < best)
            best = values[i];
    return best;
}

static double mean(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

static double harmonic_mean(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += 1 / (values[i] + 1);
    return (double)count / sum - 1;
}

static double stddev(const double *values, size_t count)
{
    const double centre = mean(values, count);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (values[i] - centre) * (values[i] - centre);
    return sqrt(sum / (double)count);
}

/* Hoare's selection: puts the value of this rank in place, with none larger before it. */
static void select_rank(double *values, ptrdiff_t count, ptrdiff_t rank)
{
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        const double pivot = values[low + (high - low) / 2];
        ptrdiff_t i = low, j = high;
        while (i <= j) {
            while (values[i] < pivot)
                i++;
            while (values[j] > pivot)
                j--;
            if (i <= j) {
                const double swapped = values[i];
                values[i++] = values[j];
                values[j--] = swapped;
            }
        }
        if (j < rank)
            low = i;
        if (rank < i)
            high = j;
    }
}

static double percentile(double *values, size_t count, double percent)
{
    for (size_t i = 0; i < count; i++)
        if (isnan(values[i]))
            return NAN;
    const double position = percent * (double)(count - 1) / 100;
    const size_t rank = (size_t)position;
    select_rank(values, (ptrdiff_t)count, (ptrdiff_t)rank);
    const double below = values[rank], fraction = position - (double)rank;
    if (fraction == 0)
        return below;
    const double above = extreme(values + rank + 1, count - rank - 1, false);
    return below == above ? below : below * (1 - fraction) + above * fraction;
}

static double pool(double *values, size_t count, FoveaPooling method)
{
    switch (method) {
    case FOVEA_POOL_MIN:
    case FOVEA_POOL_MAX:
        return extreme(values, count, method == FOVEA_POOL_MAX);
    case FOVEA_POOL_MEAN:
        return mean(values, count);
    case FOVEA_POOL_HARMONIC_MEAN:
        return harmonic_mean(values, count);
    case FOVEA_POOL_P1:
        return percentile(values, count, 1);
    case FOVEA_POOL_P5:
        return percentile(values, count, 5);
    case FOVEA_POOL_MEDIAN:
        return percentile(values, count, 50);
    case FOVEA_POOL_P95:
        return percentile(values, count, 95);
    case FOVEA_POOL_P99:
        return percentile(values, count, 99);
    case FOVEA_POOL_STDDEV:
        return stddev(values, count);
    }
    return NAN;
}

bool fv_scores_are_rounded(const FoveaScores *scores)
{
    double unused;
    for (int c = 0; c < fovea_scores_columns(scores); c++)
        if (fv_scores_get_logged_pool(scores, c, FOVEA_POOL_MEAN, &unused))
            return true;
    return false;
}

FoveaStatus fovea_scores_pool(const FoveaScores *scores, int column, FoveaPooling method,
                              int64_t first, int64_t last, double *value)
{
    if (!fovea_pooling_name(method) || first < 0 || last < first)
        return FOVEA_ERR_ARGUMENT;
    if (first == 0 && last == fovea_scores_frames(scores) - 1 &&
        fv_scores_get_logged_pool(scores, column, method, value))
        return FOVEA_OK;
    const int64_t step = fovea_scores_subsample(scores);
    const int64_t first_step = first / step + (first % step != 0), last_step = last / step;
    if (last_step < first_step)
        return FOVEA_ERR_ARGUMENT;

    /* The last frame first, so that a range beyond the clip allocates nothing. */
    double unused;
    FoveaStatus status = fovea_scores_get(scores, column, last_step * step, &unused);
    if (status != FOVEA_OK)
        return status;

    const size_t count = (size_t)(last_step - first_step) + 1;
    double *values = calloc(count, sizeof(*values));
    if (!values)
        return FOVEA_ERR_MEMORY;
    for (size_t i = 0; i < count && status == FOVEA_OK; i++)
        status = fovea_scores_get(scores, column, (first_step + (int64_t)i) * step, &values[i]);
    if (status == FOVEA_OK)
        *value = pool(values, count, method);
    free(values);
    return status;
}
