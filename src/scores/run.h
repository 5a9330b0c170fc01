/* Reads the facts of a FoveaRun. They come either from its context and job or from its own members,
 * and a run that an older program made has fewer members. */
#ifndef FV_SCORES_RUN_H
#define FV_SCORES_RUN_H

#include "fovea/report.h"
#include "util/common.h"

#define RUN_HAS(run, member) ((run)->struct_size > offsetof(FoveaRun, member))

bool fv_runs_are_valid(const FoveaRun *const *runs, int count);

/* False, with no time and the row's own number for both frames, if the run does not know. */
bool fv_run_pair(const FoveaRun *run, int64_t frame, FoveaPair *pair);
/* These four return false past the last entry. */
bool fv_run_warning(const FoveaRun *run, int index, FoveaWarning *warning);
bool fv_run_note(const FoveaRun *run, int index, FoveaWarning *note);
bool fv_run_placement(const FoveaRun *run, int index, FoveaPlacement *placement);
bool fv_run_model(const FoveaRun *run, int index, FoveaModelRecord *model);

/* These three return NULL if the run does not know. */
const FoveaCoverage *fv_run_coverage(const FoveaRun *run);
const FoveaFormat *fv_run_format(const FoveaRun *run);
const char *fv_run_incomplete(const FoveaRun *run);

/* Copies the run's `reference` or `distorted`. Members that an older program lacks are zero. */
FoveaInputInfo fv_run_input(const FoveaRun *run, const FoveaInputInfo *input);
/* Whether two inputs, which may be NULL, were conformed alike. */
bool fv_have_same_steps(const FoveaInputInfo *a, const FoveaInputInfo *b);
/* The step's detail, or NULL if the input was not conformed in this way. */
const char *fv_find_step(const FoveaInputInfo *input, const char *name);
/* The name of the scaler, or NULL if neither input was scaled. */
const char *fv_run_scaler(const FoveaRun *run);
/* By the coverage, or else by the length of the table. */
int64_t fv_run_covered_frames(const FoveaRun *run);
/* The encode's path, or "". */
const char *fv_run_path(const FoveaRun *run);
/* In bits per second, a still counting as one second; 0 if unknown. */
double fv_run_bitrate(const FoveaRun *run);
/* A still's coded size over the reference's pixels; 0 for a video. */
double fv_run_bits_per_pixel(const FoveaRun *run);

/* Pools a score over the whole table. FOVEA_ERR_NOT_FOUND if there is no such column. */
FoveaStatus fv_pool_all(const FoveaScores *scores, const char *name, FoveaPooling method,
                        double *value);
/* Stores the value of the aggregate `name`; false if the table has none of that name. */
bool fv_find_aggregate(const FoveaScores *scores, const char *name, double *value);
/* The value that is judged: a pooled score or an aggregate. It is NAN if there is neither, or if
 * any frame's is NAN or missing. Only a lack of memory is a failure. */
FoveaStatus fv_score_value(const FoveaScores *scores, const char *name, FoveaPooling method,
                           double *value);
/* A score's direction: that of the table's column, or else what fovea_score_direction() says. */
int fv_direction(const FoveaScores *scores, const char *name);

/* The direction of a pooled value. A smaller spread is better, whichever way the score goes. */
static inline int fv_pooled_direction(int direction, FoveaPooling pooling)
{
    return direction && pooling == FOVEA_POOL_STDDEV ? -1 : direction;
}

#endif
