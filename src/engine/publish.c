/* From totals to the score table: names, finishing and prediction. */
#include <limits.h>
#include <string.h>

#include "engine/context.h"
#include "engine/map_files.h"
#include "model/model.h"
#include "scores/notes.h"
#include "util/text.h"

static const char *output_name(const Instance *instance, const Output *output,
                               char name[static MAX_NAME])
{
    fv_format(name, MAX_NAME, "%s%s", output->name, output->plain ? "" : instance->suffix);
    return name;
}

static int count_outputs(const Metric *metric)
{
    int count = 0;
    while (metric->outputs[count].name)
        count++;
    return count;
}

/* Whether an instance or a model already writes to a column of the public table. */
static bool is_taken(const FoveaContext *ctx, int column)
{
    for (const Instance *i = ctx->instances; i < ctx->instances + ctx->instance_count; i++)
        for (int output = 0; i->columns && output < count_outputs(i->metric); output++)
            if (!i->hidden && i->columns[output] == column)
                return true;
    for (const Predictor *p = ctx->predictors; p < ctx->predictors + ctx->predictor_count; p++)
        for (int output = 0; p->columns && output < fovea_model_outputs(p->model); output++)
            if (p->columns[output] == column)
                return true;
    return false;
}

static int *create_column_list(int count)
{
    int *columns = calloc(count + 1, sizeof(*columns));
    for (int i = 0; columns && i < count; i++)
        columns[i] = NO_COLUMN;
    return columns;
}

static FoveaStatus create_metric_columns(FoveaContext *ctx, Instance *instance, bool late)
{
    const Metric *metric = instance->metric;
    instance->table = instance->hidden ? ctx->hidden_scores : ctx->scores;
    if (!instance->columns && !(instance->columns = create_column_list(count_outputs(metric))))
        return fv_no_memory(&ctx->error);

    for (int i = 0; metric->outputs[i].name; i++) {
        const Output *output = &metric->outputs[i];
        if (output->late != late ||
            !fv_options_all_set(metric->options, instance->options, output->needs) ||
            (output->chroma && !has_scored_chroma(&ctx->format)) ||
            (output->stored_chroma && ctx->format.layout == FOVEA_LAYOUT_400))
            continue;
        if (output->aggregate) {
            instance->columns[i] = AGGREGATE_COLUMN;
            continue;
        }
        char name[MAX_NAME];
        if (instance->hidden)
            fv_format(name, sizeof(name), "%d.%d", (int)(instance - ctx->instances), i);
        else
            output_name(instance, output, name);
        const bool plain = strcmp(name, output->name) == 0;
        const int column =
            fovea_scores_add_column(instance->table, name, plain ? output->long_name : NULL);
        if (column < 0)
            return fv_no_memory(&ctx->error);
        /* An output that never takes a suffix belongs to the first instance that has it. */
        if (instance->hidden || !is_taken(ctx, column))
            instance->columns[i] = column;
        else if (output->exclusive)
            return fv_fail(&ctx->error, FOVEA_ERR_ARGUMENT,
                           "%s: two requests with different options both write %s; keep %s in one",
                           metric->name, name, output->needs ? output->needs : "it");
    }
    return FOVEA_OK;
}

static FoveaStatus create_model_columns(FoveaContext *ctx, Predictor *predictor)
{
    const FoveaModel *model = predictor->model;
    for (int i = 0; i < fovea_model_features(model); i++)
        if (ctx->instances[predictor->inputs[i].instance].columns[predictor->inputs[i].output] < 0)
            return fv_fail(&ctx->error, FOVEA_ERR_UNSUPPORTED,
                           "model %s needs %s, which this format and these options do not give",
                           fovea_model_info(model)->label, fovea_model_feature_name(model, i));

    const int count = fovea_model_outputs(model);
    if (!(predictor->columns = create_column_list(count)) ||
        !(predictor->outputs = calloc(count, sizeof(double))))
        return fv_no_memory(&ctx->error);
    for (int i = 0; i < count; i++) {
        const char *name = fovea_model_output_name(model, i);
        const int column = fovea_scores_add_column(ctx->scores, name, NULL);
        if (column < 0)
            return fv_no_memory(&ctx->error);
        if (is_taken(ctx, column))
            return fv_fail(&ctx->error, FOVEA_ERR_ARGUMENT,
                           "model %s: the name \"%.200s\" is taken by another score",
                           fovea_model_info(model)->label, name);
        predictor->columns[i] = column;
    }
    return FOVEA_OK;
}

/* A model's score is a main score. A collection's members are not shown, but its statistics are. */
static void describe_model_columns(FoveaContext *ctx, int index)
{
    enum { STATISTICS = 4 };
    const Predictor *predictor = &ctx->predictors[index];
    const int count = fovea_model_outputs(predictor->model);
    for (int i = 0; i < count; i++) {
        const FoveaColumnInfo info = {sizeof(info), .direction = 1,
                                      .main_place = i == 0 ? index + 1 : 0,
                                      .requested = i == 0 || i >= count - STATISTICS};
        fovea_scores_describe(ctx->scores, predictor->columns[i], &info);
    }
}

/* The first column of a metric that was asked for by name is a main score, after the models'. */
static void describe_metric_columns(FoveaContext *ctx, const Instance *instance)
{
    int first = INT_MAX;
    for (int i = 0; instance->metric->outputs[i].name; i++)
        if (instance->columns[i] >= 0 && instance->columns[i] < first)
            first = instance->columns[i];

    const char *metric = instance->metric->name;
    FoveaOutputInfo output = {sizeof(output)};
    for (int i = 0; fovea_output_info(metric, i, &output) == FOVEA_OK; i++) {
        FoveaColumnInfo info = {sizeof(info), metric, output.name, output.direction,
                                .requested = instance->request > 0};
        if (info.requested && instance->columns[i] == first)
            info.main_place = ctx->predictor_count + instance->request;
        if (instance->columns[i] >= 0)
            fovea_scores_describe(instance->table, instance->columns[i], &info);
    }
}

FoveaStatus fv_create_columns(FoveaContext *ctx)
{
    for (int late = 0; late < 2; late++)
        for (int i = 0; i < ctx->instance_count; i++)
            TRY(create_metric_columns(ctx, &ctx->instances[i], late));
    for (int i = 0; i < ctx->instance_count; i++)
        describe_metric_columns(ctx, &ctx->instances[i]);
    for (int i = 0; i < ctx->predictor_count; i++) {
        TRY(create_model_columns(ctx, &ctx->predictors[i]));
        describe_model_columns(ctx, i);
    }
    return FOVEA_OK;
}

typedef struct TableSink {
    Sink sink;
    FoveaContext *ctx;
    const Meter *meter;
    FoveaStatus status;
} TableSink;

static void emit(Sink *sink, int variant, int output, int64_t frame, double value)
{
    TableSink *to = (TableSink *)sink;
    const Instance *instance = to->meter->instances[variant];
    const int column = instance->columns[output];
    FoveaStatus status = FOVEA_OK;
    char name[MAX_NAME];

    if (column == AGGREGATE_COLUMN)
        status = fovea_scores_set_aggregate(
            instance->table, output_name(instance, &instance->metric->outputs[output], name),
            value);
    else if (column != NO_COLUMN)
        status = fovea_scores_set(instance->table, column,
                                  fv_frame_number(&to->ctx->numbering, frame), value);
    if (status < 0)
        to->status = fv_fail(sink->error, status, "there is no room for more scores");
}

static void store_map(Sink *sink, int variant, int64_t frame, const Map *map)
{
    (void)variant;
    TableSink *to = (TableSink *)sink;
    const char *folder = to->meter->pass.map_folder;
    if (folder && to->status >= 0)
        to->status = fv_write_map_file(folder, map, fv_frame_number(&to->ctx->numbering, frame),
                                       frame == 0, sink->error);
}

static void warn(Sink *sink, const char *code, const char *message)
{
    fovea_warn(((TableSink *)sink)->ctx, code, message);
}

/* The outcome of a metric's call that returned `status`. */
static FoveaStatus outcome(const TableSink *to, FoveaStatus status)
{
    if (status >= 0)
        return to->status;
    return fv_fail(to->sink.error, status, "%s: %s", to->meter->metric->name,
                   to->sink.error->message);
}

FoveaStatus fv_finish_meter(FoveaContext *ctx, const Meter *meter, int64_t frame,
                            const void *totals, FoveaError *error)
{
    if (!meter->metric->finish)
        return FOVEA_OK;
    TableSink to = {{emit, warn, error, store_map}, ctx, meter};
    return outcome(&to,
                   meter->metric->finish(&meter->pass, meter->memory, frame, totals, &to.sink));
}

/* Only the meters that finish in order can be late. */
static bool is_complete(const FoveaContext *ctx, int64_t frame)
{
    double unused;
    for (const Instance *i = ctx->instances; i < ctx->instances + ctx->instance_count; i++)
        for (int output = 0; i->metric->memory_size && i->metric->outputs[output].name; output++)
            if (i->columns[output] >= 0 &&
                fovea_scores_get(i->table, i->columns[output], frame, &unused) != FOVEA_OK)
                return false;
    return true;
}

static int find_feature(const FoveaScores *scores, const FoveaModel *model, int feature)
{
    int output;
    const Metric *metric = fv_metric_providing(fovea_model_feature_name(model, feature), &output);
    if (!metric)
        return FOVEA_ERR_NOT_FOUND;
    Instance instance = {metric, fv_options_create(metric)};
    if (!instance.options)
        return FOVEA_ERR_MEMORY;

    FoveaStatus status = FOVEA_OK;
    FoveaOption given;
    for (int i = 0; status >= 0 && fv_model_feature_option(model, feature, metric->name, i, &given);
         i++) {
        const Option *option = fv_option_find(metric->options, given.key);
        if (option)
            status = fv_option_parse(option, instance.options, given.value, NULL);
    }
    fv_options_suffix(metric->options, instance.options, instance.suffix, sizeof(instance.suffix));
    fv_options_destroy(metric, instance.options);
    TRY(status);
    char name[MAX_NAME];
    return fovea_scores_find(scores, output_name(&instance, &metric->outputs[output], name));
}

FoveaStatus fovea_find_features(FoveaContext *ctx, const FoveaModel *model, int *columns)
{
    for (int i = 0; i < fovea_model_features(model); i++)
        TRY(columns[i] = find_feature(ctx->scores, model, i));
    return FOVEA_OK;
}

void fovea_predict(FoveaContext *ctx, const FoveaModel *model, const double *features,
                   double *outputs)
{
    const FoveaWarning *notices[] = {fv_model_notice(model),
                                     fv_model_range_notice(model, features)};
    for (int i = 0; i < COUNT(notices); i++)
        if (notices[i])
            fovea_warn(ctx, notices[i]->code, notices[i]->message);
    fovea_model_predict(model, features, outputs);
}

static FoveaStatus predict(FoveaContext *ctx, const Predictor *predictor, int64_t frame,
                           FoveaError *error)
{
    const FoveaModel *model = predictor->model;
    double features[FOVEA_MAX_FEATURES];
    for (int i = 0; i < fovea_model_features(model); i++) {
        const Instance *instance = &ctx->instances[predictor->inputs[i].instance];
        const int column = instance->columns[predictor->inputs[i].output];
        if (fovea_scores_get(instance->table, column, frame, &features[i]) != FOVEA_OK)
            return fv_fail(error, FOVEA_ERR_DATA, "frame %lld has no %s", (long long)frame,
                           fovea_model_feature_name(model, i));
    }

    fovea_predict(ctx, model, features, predictor->outputs);
    for (int i = 0; i < fovea_model_outputs(model); i++)
        if (fovea_scores_set(ctx->scores, predictor->columns[i], frame, predictor->outputs[i]) < 0)
            return fv_no_memory(error);
    return FOVEA_OK;
}

static FoveaStatus publish(FoveaContext *ctx, int64_t finished, bool ended, FoveaError *error)
{
    for (int64_t frame = ctx->final_frames; frame < finished; ctx->final_frames = ++frame) {
        if (is_skipped(ctx, frame))
            continue;
        const int64_t number = fv_frame_number(&ctx->numbering, frame);
        if (!ended && !is_complete(ctx, number))
            break;
        for (int i = 0; i < ctx->predictor_count; i++)
            TRY(predict(ctx, &ctx->predictors[i], number, error));
    }
    return FOVEA_OK;
}

FoveaStatus fv_publish(FoveaContext *ctx, int64_t finished, FoveaError *error)
{
    return publish(ctx, finished, false, error);
}

FoveaStatus fv_publish_rest(FoveaContext *ctx, int64_t frames, FoveaError *error)
{
    for (const Meter *meter = ctx->meters; frames && meter->metric; meter++) {
        TableSink to = {{emit, warn, error, store_map}, ctx, meter};
        if (meter->metric->flush)
            TRY(outcome(&to, meter->metric->flush(&meter->pass, meter->memory, frames, &to.sink)));
    }
    TRY(publish(ctx, frames, true, error));
    const int64_t first = frames ? fv_frame_number(&ctx->numbering, 0) : 0;
    if (fv_summarise(ctx->scores, &ctx->format, first, frames) < 0)
        return fv_no_memory(error);
    return fv_note_scores(ctx) < 0 ? fv_no_memory(error) : FOVEA_OK;
}
