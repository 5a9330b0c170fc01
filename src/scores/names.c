/* The names that criteria give to scores: what they stand for, and what a wrong one meant. */
#include <string.h>

#include "scores/criteria.h"
#include "scores/run.h"
#include "util/text.h"

/* The catalog's own string for the metric that has this name or short name, or NULL. */
static const char *find_metric(const char *name)
{
    FoveaMetricInfo metric = {sizeof(metric)};
    for (int m = 0; fovea_metric_info(m, &metric) == FOVEA_OK; m++)
        if (strcmp(metric.name, name) == 0 ||
            (metric.short_name && strcmp(metric.short_name, name) == 0))
            return metric.name;
    return NULL;
}

const char *fv_resolve_score(const FoveaScores *scores, const char *name)
{
    const char *metric = fovea_scores_find(scores, name) < 0 ? find_metric(name) : NULL;
    FoveaColumnInfo info = FOVEA_COLUMN_INFO_INIT;
    for (int c = 0; metric && fovea_scores_column_info(scores, c, &info) == FOVEA_OK; c++)
        if (info.main_place && info.metric == metric)
            return fovea_scores_name(scores, c);
    return name;
}

/* The aggregate that pools an output as its metric defines, or NULL if the mean does. */
static const char *own_aggregate(const char *output)
{
    static const struct {
        const char *output, *aggregate;
    } table[] = {
        {"cvvdp", "cvvdp_jod"},
        {"xpsnr_y", "xpsnr_avg_y"},
        {"xpsnr_cb", "xpsnr_avg_cb"},
        {"xpsnr_cr", "xpsnr_avg_cr"},
    };
    for (int i = 0; output && i < COUNT(table); i++)
        if (strcmp(table[i].output, output) == 0)
            return table[i].aggregate;
    return NULL;
}

const char *fv_clip_score(const FoveaScores *scores, const char *score)
{
    const int column = fovea_scores_find(scores, score);
    FoveaColumnInfo info = FOVEA_COLUMN_INFO_INIT;
    fovea_scores_column_info(scores, column, &info);
    const char *aggregate = own_aggregate(info.output);
    if (!aggregate)
        return score;
    /* Options give the column and the aggregate the same suffix. */
    const char *suffix = fovea_scores_name(scores, column), *name;
    suffix += strnlen(suffix, strlen(info.output));
    const size_t length = strlen(aggregate);
    double value;
    for (int i = 0; (name = fovea_scores_aggregate(scores, i, &value)); i++)
        if (strncmp(name, aggregate, length) == 0 && strcmp(name + length, suffix) == 0)
            return name;
    /* The table lacks it, so a gate on it fails. The mean would be too lenient. */
    return aggregate;
}

const char *fv_gate_score(const FoveaScores *scores, const Gate *gate)
{
    const char *score = fv_resolve_score(scores, gate->score);
    return gate->pooling_named ? score : fv_clip_score(scores, score);
}

static bool has_request_for(const FoveaRequest *request, const char *name, const char *metric)
{
    const FoveaModelRequest *model;
    for (int i = 0; (model = fovea_request_model(request, i)); i++)
        if (model->params->name && strcmp(model->params->name, name) == 0)
            return true;
    const FoveaMetricRequest *asked;
    for (int i = 0; (asked = fovea_request_metric(request, i)); i++)
        if (find_metric(asked->name) == metric)
            return true;
    return false;
}

FoveaStatus fovea_criteria_request_metrics(const FoveaCriteria *criteria, FoveaRequest *request,
                                           FoveaError *error)
{
    const Gate *gate;
    for (GateKind kind = 0; kind < GATE_KINDS; kind++) {
        for (int i = 0; (gate = fv_gate(criteria, kind, i)); i++) {
            const char *metric = gate->score ? find_metric(gate->score) : NULL;
            if (metric && !has_request_for(request, gate->score, metric))
                TRY(fovea_request_add_metric(request, metric, error));
        }
    }
    return FOVEA_OK;
}

/* Aggregates enter the table only at the end, so it is enough that their metric runs. */
static bool may_be_aggregate(const FoveaScores *scores, const char *name)
{
    FoveaColumnInfo score = FOVEA_COLUMN_INFO_INIT, column = FOVEA_COLUMN_INFO_INIT;
    if (fovea_score_info(name, &score) != FOVEA_OK || !score.aggregate)
        return false;
    for (int c = 0; fovea_scores_column_info(scores, c, &column) == FOVEA_OK; c++)
        if (column.metric && strcmp(column.metric, score.metric) == 0)
            return true;
    return false;
}

/* Says what was probably meant: a pooling method, a score, or a metric that has to be added. */
static void write_hint(const FoveaScores *scores, const char *name, char *hint, size_t size)
{
    const char *dot = strrchr(name, '.');
    char stem[256];
    fv_format(stem, sizeof(stem), "%.*s", dot ? (int)(dot - name) : 0, name);
    FoveaNearest nearest = {name};
    FoveaColumnInfo info = FOVEA_COLUMN_INFO_INIT;
    fovea_score_info(name, &info);
    if (dot && fovea_scores_find(scores, fv_resolve_score(scores, stem)) >= 0) {
        nearest.given = dot + 1;
        for (FoveaPooling method = 0; fovea_pooling_name(method); method++)
            fovea_consider_name(&nearest, fovea_pooling_name(method));
        if (nearest.name)
            fv_format(hint, size, " (did you mean %s.%s?)", stem, nearest.name);
        return;
    }
    for (int c = 0; c < fovea_scores_columns(scores); c++)
        fovea_consider_name(&nearest, fovea_scores_name(scores, c));
    if (info.metric && strcmp(info.output, name) == 0)
        fv_format(hint, size, " (it comes from --feature %s; see --list %s)", info.metric,
                  info.metric);
    else if (nearest.name)
        fv_format(hint, size, " (did you mean %s?)", nearest.name);
}

FoveaStatus fv_check_name(const Gate *gate, const char *flag, const FoveaScores *scores,
                          FoveaError *error)
{
    const char *name = fv_resolve_score(scores, gate->score);
    if (fovea_scores_find(scores, name) >= 0 ||
        (gate->pooling == FOVEA_POOL_MEAN && may_be_aggregate(scores, name)))
        return FOVEA_OK;
    char hint[320] = "", methods[128] = "", known[640] = "";
    write_hint(scores, name, hint, sizeof(hint));
    for (FoveaPooling method = 0; fovea_pooling_name(method); method++)
        fv_append(methods, sizeof(methods), " %s", fovea_pooling_name(method));
    for (int c = 0; c < fovea_scores_columns(scores); c++)
        fv_append(known, sizeof(known), " %s", fovea_scores_name(scores, c));
    return fv_fail(error, FOVEA_ERR_NOT_FOUND,
                   "%s: there is no score '%s'%s; the pooling methods are%s, and this run has%s",
                   flag, name, hint, methods, known);
}

FoveaStatus fovea_criteria_check_names(const FoveaCriteria *criteria, const FoveaScores *scores,
                                       FoveaError *error)
{
    const Gate *gate;
    for (GateKind kind = 0; kind < GATE_KINDS; kind++) {
        for (int i = 0; (gate = fv_gate(criteria, kind, i)); i++) {
            const char *flag = kind == TARGETS ? "--bitrate-at" : fv_check_flag(gate->check);
            if (gate->score)
                TRY(fv_check_name(gate, flag, scores, error));
        }
    }
    return FOVEA_OK;
}
