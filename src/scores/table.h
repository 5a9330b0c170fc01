/* What the log reader and writer need of a score table, beyond the public API. */
#ifndef FV_SCORES_TABLE_H
#define FV_SCORES_TABLE_H

#include "fovea/scores.h"

enum { POOLING_METHODS = FOVEA_POOL_P99 + 1 };

/* The frame from which a log pools. It is 0, unless a caller of fovea_send_at() sent only later
 * ones: a table that merely lacks its first frames has no pooled scores. */
int64_t fv_scores_start(const FoveaScores *scores);
void fv_scores_set_start(FoveaScores *scores, int64_t frame);

/* Sets the subsampling and the length, which a log states only after its rows. No other thread may
 * know the table yet. */
void fv_scores_set_shape(FoveaScores *scores, unsigned subsample, int64_t frames);

/* A log's pooled values were computed before rounding, so they are more exact than any that its
 * rounded rows give. One that is set here is the answer for the whole column, until one of the
 * column's cells is set. */
void fv_scores_set_logged_pool(FoveaScores *scores, int column, FoveaPooling method, double value);
bool fv_scores_get_logged_pool(const FoveaScores *scores, int column, FoveaPooling method,
                               double *value);
/* Whether the table came from a log that has only six decimals. */
bool fv_scores_are_rounded(const FoveaScores *scores);

#endif
