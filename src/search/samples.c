/* Which parts of a long source are tried, and what their scores say about the whole. */
#include <math.h>

#include "scores/run.h"
#include "search/search.h"

enum { LEAST_SAMPLES = 8, MOST_SAMPLES = 24, SECONDS_PER_SAMPLE = 240 };

/* Whether flags pick a part of the source. Their frames and times mean nothing in a sample. */
static bool scores_a_part(const FoveaSearch *search)
{
    const FoveaJobParams *job = &search->job;
    return job->start || job->duration || job->frame_limit || job->first_pair ||
           search->source.skip || search->encode.skip;
}

void fv_choose_samples(FoveaSearch *search)
{
    const FoveaSearchParams *params = &search->params;
    int count = params->samples;
    double largest_share = 1;
    if (!count) {
        count = (int)fmin(fmax(search->duration / SECONDS_PER_SAMPLE, LEAST_SAMPLES), MOST_SAMPLES);
        largest_share = 1. / 3;
    }
    if (count > 0 && count * params->sample_seconds < largest_share * search->duration &&
        !scores_a_part(search))
        search->sample_count = count;
}

/* The source is divided into equal stretches, and each sample is the middle of one. */
double fv_sample_start(const FoveaSearch *search, int sample)
{
    const double stretch = search->duration / search->sample_count;
    return (sample + 0.5) * stretch - search->params.sample_seconds / 2;
}

/* Pools the frames of all samples but one, which may be -1. Aggregates are averaged. */
static FoveaStatus pool_samples(const FoveaSearch *search, int target, int left_out, double *value)
{
    FoveaScores *table = fovea_scores_create(1);
    if (!table)
        return FOVEA_ERR_MEMORY;
    const Target *wanted = &search->targets[target];
    const int column = fovea_scores_add_column(table, wanted->score, NULL);
    FoveaStatus status = column < 0 ? FOVEA_ERR_MEMORY : FOVEA_OK;
    int64_t frame = 0;
    for (int s = 0; s < search->sample_count; s++) {
        const ScoredPart *part = &search->parts[s];
        const double *rows = part->rows[target];
        for (int64_t i = 0; s != left_out && i < part->row_count && status >= 0; i++)
            status =
                fovea_scores_set(table, column, frame++, rows ? rows[i] : part->values[target]);
    }
    if (status >= 0)
        status = fv_score_value(table, wanted->score, wanted->pooling, value);
    fovea_scores_destroy(&table);
    return status;
}

/* The 97.5% point of Student's t. Beyond the table, the series is within 0.01. */
static double student_t(int freedom)
{
    static const double table[] = {NAN, 12.706, 4.303, 3.182, 2.776, 2.571};
    return freedom < COUNT(table) ? table[freedom] : 1.96 + 2.4 / freedom + 3. / freedom / freedom;
}

/* Frames of one sample are much alike, so the jackknife leaves out a whole sample at a time. */
FoveaStatus fv_estimate(const FoveaSearch *search, int target, FoveaTrialScore *score)
{
    const int count = search->sample_count;
    const FoveaPooling pooling = search->targets[target].pooling;
    TRY(pool_samples(search, target, -1, &score->value));
    score->uncertainty = NAN;
    if (count == 1 || pooling == FOVEA_POOL_MIN || pooling == FOVEA_POOL_MAX)
        return FOVEA_OK;
    double without[FOVEA_MAX_SAMPLES], mean = 0, squares = 0;
    for (int s = 0; s < count; s++) {
        TRY(pool_samples(search, target, s, &without[s]));
        mean += without[s] / count;
    }
    for (int s = 0; s < count; s++)
        squares += (without[s] - mean) * (without[s] - mean);
    const double unseen = 1 - count * search->params.sample_seconds / search->duration;
    score->uncertainty = student_t(count - 1) * sqrt(unseen * squares * (count - 1) / count);
    return FOVEA_OK;
}
