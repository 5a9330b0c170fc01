#include "outcome.h"

#include <stdio.h>
#include <string.h>

/* Returns the index of the metric's output that `name` is, with any suffix, or -1. */
static int find_output(const char *metric, const char *name, FoveaOutputInfo *output)
{
    *output = (FoveaOutputInfo){.struct_size = sizeof(*output)};
    for (int i = 0; fovea_output_info(metric, i, output) == FOVEA_OK; i++) {
        const size_t length = strlen(output->name);
        if (strncmp(name, output->name, length) == 0 && (!name[length] || name[length] == '_'))
            return i;
    }
    return -1;
}

bool is_output_of(const char *metric, const char *column)
{
    FoveaOutputInfo output;
    return find_output(metric, column, &output) >= 0;
}

static bool add_main_score(Outcome *outcome, const char *name)
{
    int *count = &outcome->report.main_score_count;
    for (int i = 0; i < *count; i++)
        if (strcmp(outcome->main_scores[i], name) == 0)
            return false;
    outcome->main_scores[(*count)++] = name;
    return true;
}

static bool add_first_output(Outcome *outcome, const FoveaScores *scores, const char *metric,
                             bool any_suffix)
{
    for (int c = 0; c < fovea_scores_columns(scores); c++) {
        const char *name = fovea_scores_name(scores, c);
        FoveaOutputInfo output;
        if (find_output(metric, name, &output) >= 0 &&
            (any_suffix || strcmp(name, output.name) == 0) && add_main_score(outcome, name))
            return true;
    }
    return false;
}

/* Each model's score, and the first output of each metric that was asked for by name. */
static void choose_main_scores(Outcome *outcome)
{
    const Scoring *scoring = outcome->scoring;
    const Request *request = &scoring->flags->request;
    const FoveaScores *scores = fovea_scores(scoring->ctx);
    for (int i = 0; i < scoring->model_count && !scoring->flags->no_prediction; i++)
        add_main_score(outcome, fovea_model_output_name(scoring->models[i], 0));
    for (int m = 0; m < request->metric_count; m++) {
        /* A model may run the same metric with options of its own, and its columns come first. */
        const MetricRequest *metric = &request->metrics[m];
        if (metric->option_count || !add_first_output(outcome, scores, metric->name, false))
            add_first_output(outcome, scores, metric->name, true);
    }
    if (!outcome->report.main_score_count && fovea_scores_columns(scores))
        add_main_score(outcome, fovea_scores_name(scores, 0));
}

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
        };
        outcome->run_list[e] = &outcome->runs[e];
        any |= fovea_scores_frames(fovea_scores(ctx)) > 0;
    }
    outcome->scoring = scoring;
    FoveaReportParams *report = &outcome->report;
    *report = scoring_report_params(scoring);
    report->incomplete = incomplete;
    report->runs = outcome->run_list;
    report->run_count = flags->encode_count;
    report->main_scores = outcome->main_scores;
    report->gates = flags->request.gates;
    report->gate_count = flags->request.gate_count;
    choose_main_scores(outcome);
    return any;
}

/* Aggregates enter the table only at the end, so the catalog has to vouch for them. */
static bool is_aggregate(const Request *request, const char *name)
{
    FoveaOutputInfo output;
    for (int m = 0; m < request->metric_count; m++)
        if (find_output(request->metrics[m].name, name, &output) >= 0 && output.aggregate)
            return true;
    return false;
}

bool gates_name_scores(const Scoring *scoring, FoveaError *error)
{
    const Request *request = &scoring->flags->request;
    const FoveaScores *scores = fovea_scores(scoring->ctx);
    for (int i = 0; i < request->gate_count; i++) {
        const FoveaGate *gate = &request->gates[i];
        if (fovea_scores_find(scores, gate->score) >= 0 ||
            (gate->pooling == FOVEA_POOL_MEAN && is_aggregate(request, gate->score)))
            continue;
        char known[768] = "";
        for (int c = 0; c < fovea_scores_columns(scores); c++) {
            const size_t used = strlen(known);
            snprintf(known + used, sizeof(known) - used, " %s", fovea_scores_name(scores, c));
        }
        return fail(error,
                    "--fail-under: there is no score '%s' to pool by mean, harmonic_mean, min, "
                    "max, p1, p5, median or stddev; this run has%s",
                    gate->score, known);
    }
    return true;
}
