/* Turns flags into a job that is ready to run, for fovea and for the vmaf command. Nothing here
 * prints. */
#ifndef CLI_SETUP_H
#define CLI_SETUP_H

#include "flags.h"

/* Starts zeroed, apart from the first two. */
typedef struct Scoring {
    const Flags *flags;
    bool every_encode; /* otherwise only the last -d counts, as in libvmaf */
    FoveaModel *models[FOVEA_MAX_REQUESTS];
    int model_count;
    FoveaJob *job;
    FoveaContext *ctx; /* the job's first */
} Scoring;

/* False if a log would replace an input, a model or another log. */
bool outputs_are_distinct(const Flags *flags, FoveaError *error);

/* False if a log cannot be written. It leaves nothing behind. */
bool outputs_are_writable(const Flags *flags, FoveaError *error);

/* Checks the logs' paths, loads the models and opens the inputs. It needs scoring_close() even if
 * it fails. */
bool scoring_open(Scoring *scoring, FoveaProgressCallback on_progress, void *opaque,
                  FoveaError *error);
void scoring_close(Scoring *scoring);

/* A log's parameters after the run, without `run` and `incomplete`. */
FoveaReportParams scoring_report_params(const Scoring *scoring);

#endif
