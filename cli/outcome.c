/* Describes each encode of a finished job as a FoveaRun. */
#include "outcome.h"

bool outcome_gather(Outcome *outcome, const Scoring *scoring, const char *incomplete)
{
    const Flags *flags = scoring->flags;
    bool any = false;
    for (int e = 0; e < flags->encode_count; e++) {
        FoveaContext *ctx = fovea_job_context(scoring->job, e);
        outcome->runs[e] = (FoveaRun){
            .struct_size = sizeof(FoveaRun),
            .context = ctx,
            .reference = fovea_job_reference(scoring->job, e),
            .distorted = fovea_job_encode(scoring->job, e),
            .models = scoring->models,
            .model_count = scoring->model_count,
            .job = scoring->job,
            .encode = e,
            .scores = fovea_scores(ctx),
            .ladder = flags->encodes[e].ladder,
            .bitrate = flags->encodes[e].bitrate,
        };
        if (fovea_job_status(scoring->job, e, &outcome->failures[e]) < 0)
            outcome->runs[e].incomplete = outcome->failures[e].message;
        outcome->run_list[e] = &outcome->runs[e];
        any |= fovea_scores_frames(fovea_scores(ctx)) > 0;
    }
    FoveaReportParams *report = &outcome->report;
    *report = scoring_report_params(scoring);
    report->incomplete = incomplete;
    report->runs = outcome->run_list;
    report->run_count = flags->encode_count;
    return any;
}
