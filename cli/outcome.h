/* A job's results, gathered for the logs, the summary and the gates. Nothing here prints. */
#ifndef CLI_OUTCOME_H
#define CLI_OUTCOME_H

#include "setup.h"

/* It points into itself and into the scoring, and owns nothing. */
typedef struct Outcome {
    FoveaReportParams report;
    FoveaRun runs[MAX_ENCODES];
    const FoveaRun *run_list[MAX_ENCODES];
    FoveaError failures[MAX_ENCODES];
} Outcome;

/* `incomplete` says why scoring stopped early, or is NULL. False if no frame has a score. */
bool outcome_gather(Outcome *outcome, const Scoring *scoring, const char *incomplete);

#endif
