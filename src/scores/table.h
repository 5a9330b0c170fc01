/* What the log reader and writer need of a score table, beyond the public API. */
#ifndef FV_SCORES_TABLE_H
#define FV_SCORES_TABLE_H

#include "fovea/scores.h"

enum { POOLING_METHODS = FOVEA_POOL_P99 + 1 };

/* The lowest frame that holds a score, or 0. A caller may have sent only a part of a clip. */
int64_t fv_scores_first_frame(const FoveaScores *scores);

/* A log tells these only after its rows. No other thread may know the table yet. */
void fv_scores_set_shape(FoveaScores *scores, unsigned subsample, int64_t frames);

/* A log pools before it rounds, so its pooled values are better than any that its rows give. A
 * pinned value stands for the whole column, until one of its cells is set. */
void fv_scores_pin(FoveaScores *scores, int column, FoveaPooling method, double value);
bool fv_scores_get_pinned(const FoveaScores *scores, int column, FoveaPooling method,
                          double *value);
/* Whether the table came from a log that has only six decimals. */
bool fv_scores_are_rounded(const FoveaScores *scores);

#endif
