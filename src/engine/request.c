/* Turns requests for metrics and models into instances, merging those that mean the same. */
#include <string.h>

#include "engine/context.h"
#include "fovea/request.h"
#include "model/model.h"
#include "util/text.h"

static FoveaStatus check_setup(FoveaContext *ctx, const void *argument)
{
    if (ctx->phase != PHASE_SETUP)
        return fv_fail(&ctx->error, FOVEA_ERR_STATE, "nothing can be added once the format is set");
    if (!argument)
        return fv_fail(&ctx->error, FOVEA_ERR_ARGUMENT, "the metric or model is NULL");
    return FOVEA_OK;
}

static FoveaStatus set_option(FoveaContext *ctx, Instance *request, const FoveaOption *given)
{
    const Metric *metric = request->metric;
    if (!given->key || !given->value)
        return fv_fail(&ctx->error, FOVEA_ERR_ARGUMENT, "an option lacks its key or its value");
    const Option *option = fv_option_find(metric->options, given->key);
    if (option)
        return fv_option_parse(option, request->options, given->value, &ctx->error);
    FoveaNearest nearest = {given->key};
    for (option = metric->options; option && option->name; option++)
        fovea_consider_name(&nearest, option->name);
    char hint[96] = "";
    if (nearest.name)
        fv_format(hint, sizeof(hint), " (did you mean %s?)", nearest.name);
    fv_warn(&ctx->warnings, "unknown-option", "%s has no option \"%.80s\"%s; it is ignored",
            metric->name, given->key, hint);
    return FOVEA_OK;
}

static bool is_given(const Metric *metric, const char *key, const FoveaOption *given, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fv_option_find(metric->options, given[i].key) == fv_option_find(metric->options, key))
            return true;
    return false;
}

/* Sets those of the context's defaults that are not among the `given` options. */
static FoveaStatus set_defaults(FoveaContext *ctx, Instance *request, bool for_model,
                                const FoveaOption *given, size_t count)
{
    for (int i = 0; i < ctx->default_count; i++) {
        const OptionDefault *item = &ctx->defaults[i];
        if (item->for_models == for_model && strcmp(item->metric, request->metric->name) == 0 &&
            !is_given(request->metric, item->key, given, count))
            TRY(set_option(ctx, request, &(FoveaOption){item->key, item->value}));
    }
    return FOVEA_OK;
}

/* The options that are set so far show in the names of the outputs, and in logs. */
static void name_outputs(Instance *request)
{
    fv_options_suffix(request->metric->options, request->options, request->suffix,
                      sizeof(request->suffix));
    fv_options_describe(request->metric->options, request->options, request->given_options,
                        sizeof(request->given_options));
}

/* Returns the index of the instance that serves a request. A new one takes over the options. If two
 * requests differ but would have the same output names, the first gets the columns; a model that
 * made the second is fed from the hidden table. */
static int adopt(FoveaContext *ctx, Instance *request, bool for_model)
{
    const Metric *metric = request->metric;
    for (int i = 0; i < ctx->instance_count; i++) {
        Instance *known = &ctx->instances[i];
        if (known->metric != metric || strcmp(known->suffix, request->suffix) != 0)
            continue;
        const Option *clash =
            fv_options_conflict(metric->options, known->options, request->options);
        if (!clash) {
            fv_options_merge(metric->options, known->options, request->options);
            known->needs_device |= request->needs_device;
            return i;
        }
        fv_warn(&ctx->warnings, "duplicate-metric",
                "%s is asked for twice under the same output names, with different values of %s; "
                "the log has the scores of the first request",
                metric->name, clash->name);
        if (!for_model)
            return i;
        request->hidden = true;
    }

    if (ctx->instance_count == MAX_INSTANCES)
        return fv_fail(&ctx->error, FOVEA_ERR_UNSUPPORTED, "more than %d metrics", MAX_INSTANCES);
    if (!fv_grow(&ctx->instances, ctx->instance_count, sizeof(Instance)))
        return fv_no_memory(&ctx->error);
    ctx->instances[ctx->instance_count] = *request;
    request->options = NULL;
    return ctx->instance_count++;
}

/* Checks and adopts a request, unless setting its options failed with `status`, and frees it. */
static int submit(FoveaContext *ctx, Instance *request, FoveaStatus status, bool for_model)
{
    const Metric *metric = request->metric;
    if (status >= 0 && metric->check)
        status = metric->check(request->options, &ctx->error);
    if (status < 0)
        fv_set_error(&ctx->error, "%s: %s", metric->name, ctx->error.message);
    const int result = status < 0 ? status : adopt(ctx, request, for_model);
    fv_options_destroy(metric, request->options);
    return result;
}

/* Finds the metric of a name such as "vif" or "vif_cuda", and the back end in it, if any. */
static const Metric *resolve(const char *name, const char **backend)
{
    const Metric *metric = fv_metric_find(name);
    const char *tail = strrchr(name, '_');
    *backend = NULL;
    if (metric || !tail || !fv_is_device_backend(tail + 1))
        return metric;
    char stem[MAX_NAME];
    fv_format(stem, sizeof(stem), "%.*s", (int)(tail - name), name);
    *backend = tail + 1;
    return fv_metric_find(stem);
}

static FoveaStatus unknown_metric(const char *name, FoveaError *error)
{
    FoveaNearest nearest = {name};
    FoveaMetricInfo metric = {sizeof(metric)};
    for (int m = 0; fovea_metric_info(m, &metric) == FOVEA_OK; m++) {
        fovea_consider_name(&nearest, metric.name);
        fovea_consider_name(&nearest, metric.short_name);
    }
    FoveaColumnInfo score = FOVEA_COLUMN_INFO_INIT;
    fovea_score_info(name, &score);
    if (score.metric && strcmp(score.output, name) == 0)
        nearest.name = score.metric;
    if (!nearest.name)
        return fv_fail(error, FOVEA_ERR_NOT_FOUND, "there is no metric \"%.80s\"", name);
    return fv_fail(error, FOVEA_ERR_NOT_FOUND, "there is no metric \"%.80s\"; did you mean %s?",
                   name, nearest.name);
}

FoveaStatus fovea_add_metric(FoveaContext *ctx, const char *name, const FoveaOption *options,
                             size_t option_count)
{
    TRY(check_setup(ctx, name));
    const char *backend;
    const Metric *metric = resolve(name, &backend);
    if (!metric)
        return unknown_metric(name, &ctx->error);
    if (backend && strcmp(ctx->backend, "auto") != 0 && strcmp(ctx->backend, backend) != 0)
        return fv_fail(&ctx->error, FOVEA_ERR_ARGUMENT, "%s cannot run on the back end %s", name,
                       ctx->backend);

    Instance request = {metric, fv_options_create(metric), .needs_device = backend != NULL};
    FoveaStatus status = request.options ? FOVEA_OK : fv_no_memory(&ctx->error);
    for (size_t i = 0; i < option_count && status >= 0; i++)
        status = set_option(ctx, &request, &options[i]);
    if (status >= 0) {
        name_outputs(&request);
        status = set_defaults(ctx, &request, false, options, option_count);
    }
    const int instance = submit(ctx, &request, status, false);
    TRY(instance);
    if (!ctx->instances[instance].request)
        ctx->instances[instance].request = ++ctx->request_count;
    if (backend)
        fv_format(ctx->backend, sizeof(ctx->backend), "%s", backend);
    return FOVEA_OK;
}

static FoveaStatus add_default(FoveaContext *ctx, bool for_models, const char *metric,
                               const char *key, const char *value)
{
    TRY(check_setup(ctx, metric));
    OptionDefault item = {.for_models = for_models};
    if (!key || !value || ctx->default_count == COUNT(ctx->defaults) ||
        fv_format(item.metric, sizeof(item.metric), "%s", metric) >= COUNT(item.metric) ||
        fv_format(item.key, sizeof(item.key), "%s", key) >= COUNT(item.key) ||
        fv_format(item.value, sizeof(item.value), "%s", value) >= COUNT(item.value))
        return fv_fail(&ctx->error, FOVEA_ERR_ARGUMENT,
                       "a context takes %d defaults, each with a short key and value",
                       COUNT(ctx->defaults));
    ctx->defaults[ctx->default_count++] = item;
    return FOVEA_OK;
}

FoveaStatus fovea_set_model_default(FoveaContext *ctx, const char *metric, const char *key,
                                    const char *value)
{
    return add_default(ctx, true, metric, key, value);
}

FoveaStatus fovea_set_metric_default(FoveaContext *ctx, const char *metric, const char *key,
                                     const char *value)
{
    return add_default(ctx, false, metric, key, value);
}

int fovea_model_count(const FoveaContext *ctx)
{
    return ctx->predictor_count;
}

static FoveaStatus add_feature(FoveaContext *ctx, const FoveaModel *model, int feature,
                               Predictor *predictor)
{
    const char *name = fovea_model_feature_name(model, feature);
    const Metric *metric = fv_metric_providing(name, &predictor->inputs[feature].output);
    if (!metric)
        return fv_fail(&ctx->error, FOVEA_ERR_NOT_FOUND, "no metric provides \"%.200s\"", name);

    Instance request = {metric, fv_options_create(metric)};
    FoveaStatus status = request.options ? FOVEA_OK : fv_no_memory(&ctx->error);
    if (status >= 0)
        status = set_defaults(ctx, &request, true, NULL, 0);
    FoveaOption option;
    for (int i = 0;
         status >= 0 && fv_model_feature_option(model, feature, metric->name, i, &option); i++)
        status = set_option(ctx, &request, &option);
    if (status >= 0)
        name_outputs(&request);
    TRY(predictor->inputs[feature].instance = submit(ctx, &request, status, true));
    return FOVEA_OK;
}

static FoveaStatus add_features(FoveaContext *ctx, const FoveaModel *model, Predictor *predictor)
{
    const int count_before = ctx->instance_count;
    for (int feature = 0; feature < fovea_model_features(model); feature++) {
        const FoveaStatus status = add_feature(ctx, model, feature, predictor);
        if (status >= 0)
            continue;
        while (ctx->instance_count > count_before) {
            const Instance *last = &ctx->instances[--ctx->instance_count];
            fv_options_destroy(last->metric, last->options);
        }
        return fv_fail(&ctx->error, status, "model %s: %s", fovea_model_info(model)->label,
                       ctx->error.message);
    }
    const FoveaWarning *notice = fv_model_notice(model);
    if (notice)
        fovea_warn(ctx, notice->code, notice->message);
    return FOVEA_OK;
}

FoveaStatus fovea_add_model_features(FoveaContext *ctx, const FoveaModel *model)
{
    TRY(check_setup(ctx, model));
    Predictor unused;
    return add_features(ctx, model, &unused);
}

FoveaStatus fovea_add_model(FoveaContext *ctx, FoveaModel *model)
{
    TRY(check_setup(ctx, model));
    const char *name = fovea_model_output_name(model, 0);
    for (int i = 0; i < ctx->predictor_count; i++)
        if (strcmp(name, fovea_model_output_name(ctx->predictors[i].model, 0)) == 0)
            return fv_fail(&ctx->error, FOVEA_ERR_ARGUMENT,
                           "two models are named \"%.200s\"; give each its own name", name);

    if (!fv_grow(&ctx->predictors, ctx->predictor_count, sizeof(Predictor)))
        return fv_no_memory(&ctx->error);
    Predictor predictor = {0};
    TRY(add_features(ctx, model, &predictor));
    predictor.model = fovea_model_retain(model);
    ctx->predictors[ctx->predictor_count++] = predictor;
    return FOVEA_OK;
}

bool fovea_needs_chroma(const FoveaContext *ctx)
{
    for (int i = 0; i < ctx->instance_count; i++) {
        const Instance *instance = &ctx->instances[i];
        if (instance->metric->reads_chroma && instance->metric->reads_chroma(instance->options))
            return true;
    }
    return false;
}
