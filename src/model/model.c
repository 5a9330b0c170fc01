/* Opens and closes models, names their outputs, and keeps their overloads. */
#include <string.h>

#include "fovea/request.h"
#include "model/internal.h"
#include "util/text.h"

static void free_option(ModelOption *option)
{
    free(option->metric);
    free(option->key);
    free(option->value);
}

static void free_options(OptionList *list)
{
    for (int i = 0; i < list->count; i++)
        free_option(&list->item[i]);
    free(list->item);
}

bool fv_option_list_add(OptionList *list, const char *metric, const char *key, const char *value)
{
    ModelOption option = {metric ? strdup(metric) : NULL, strdup(key), strdup(value)};
    if ((metric && !option.metric) || !option.key || !option.value ||
        !fv_grow((void *)&list->item, list->count, sizeof(option))) {
        free_option(&option);
        return false;
    }
    list->item[list->count++] = option;
    return true;
}

static FoveaStatus name_outputs(FoveaModel *model, const char *name, FoveaError *error)
{
    static const char *const statistic[STATISTICS] = {[STAT_BAGGING] = "bagging",
                                                      [STAT_STDDEV] = "stddev",
                                                      [STAT_CI_LOW] = "ci_p95_lo",
                                                      [STAT_CI_HIGH] = "ci_p95_hi"};
    const int count = model->members > 1 ? model->members + STATISTICS : 1;
    if (!(model->output_name = (char **)calloc(count, sizeof(*model->output_name))))
        return fv_no_memory(error);
    model->outputs = count;

    const size_t size = strlen(name) + sizeof("_ci_p95_lo");
    for (int i = 0; i < count; i++) {
        char *text = model->output_name[i] = malloc(size);
        if (!text)
            return fv_no_memory(error);
        if (i == 0)
            fv_format(text, size, "%s", name);
        else if (i < model->members)
            fv_format(text, size, "%s_%04d", name, i);
        else
            fv_format(text, size, "%s_%s", name, statistic[i - model->members]);
    }
    return FOVEA_OK;
}

static const char *label_of(const FoveaModelParams *params)
{
    if (params->version)
        return params->version;
    return params->path ? params->path : "(memory)";
}

static void add_setting(FoveaModel *model, const char *item)
{
    fv_append(model->settings, sizeof(model->settings), "%s%s", *model->settings ? ":" : "", item);
}

const char *fovea_model_settings(const FoveaModel *model)
{
    return model->settings;
}

static FoveaStatus load(FoveaModel *model, ModelText *text, const FoveaModelParams *params,
                        FoveaError *error)
{
    TRY(fv_model_find(text, params, error));
    TRY(fv_model_parse(model, text, error));
    TRY(name_outputs(model, params->name ? params->name : "vmaf", error));
    for (int i = 0; i < model->members; i++) {
        /* A member with no transform in its file has the identity. */
        model->member[i].transform.active |= params->enable_transform;
        model->member[i].clip &= !params->disable_clip;
    }

    if (params->enable_transform)
        add_setting(model, "enable_transform");
    if (params->disable_clip)
        add_setting(model, "disable_clip");

    if (!(model->label = strdup(label_of(params))))
        return fv_no_memory(error);
    model->path = text->path;
    text->path = NULL;
    fv_sha256_hex(model->sha256, text->data, text->size);
    model->info = (FoveaModelInfo){model->label, text->source, model->path, model->sha256};
    return FOVEA_OK;
}

FoveaStatus fovea_model_open(FoveaModel **model, const FoveaModelParams *params, FoveaError *error)
{
    FoveaModelParams known = FOVEA_MODEL_PARAMS_INIT;
    if (model)
        *model = NULL;
    if (!model || !params ||
        !fv_copy_struct(&known, params, offsetof(FoveaModelParams, enable_transform)))
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "fovea_model_open needs a place for the model, and parameters that start "
                       "from FOVEA_MODEL_PARAMS_INIT");
    if (!known.version && !known.path && !known.text)
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "a model needs a version, a path or text");

    if (!(*model = calloc(1, sizeof(**model))))
        return fv_no_memory(error);
    atomic_init(&(*model)->references, 1);

    ModelText text = {0};
    const FoveaStatus status = load(*model, &text, &known, error);
    if (status < 0) {
        if (error)
            fv_set_error(error, "model '%.400s': %s", text.path ? text.path : label_of(&known),
                         error->message);
        fovea_model_close(model);
    }
    free(text.buffer);
    free(text.path);
    return status;
}

FoveaModel *fovea_model_retain(FoveaModel *model)
{
    if (model)
        atomic_fetch_add(&model->references, 1);
    return model;
}

void fovea_model_close(FoveaModel **model)
{
    if (!model || !*model)
        return;
    FoveaModel *self = *model;
    *model = NULL;
    if (atomic_fetch_sub(&self->references, 1) > 1)
        return;

    for (int i = 0; i < self->features; i++) {
        free(self->feature_name[i]);
        free_options(&self->feature_options[i]);
    }
    for (int i = 0; i < self->members; i++)
        free(self->member[i].svm.rows);
    for (int i = 0; i < self->outputs; i++)
        free(self->output_name[i]);
    free_options(&self->overloads);
    free(self->member);
    free((void *)self->output_name);
    free(self->stand_in);
    free(self->label);
    free(self->path);
    free(self);
}

FoveaStatus fovea_model_overload(FoveaModel *model, const char *metric, const char *key,
                                 const char *value)
{
    if (!model || !metric || !key || !value)
        return FOVEA_ERR_ARGUMENT;
    add_setting(model, metric);
    fv_append(model->settings, sizeof(model->settings), ".%s=%s", key, value);
    OptionList *list = &model->overloads;
    for (int i = 0; i < list->count; i++) {
        ModelOption *option = &list->item[i];
        if (strcmp(option->metric, metric) != 0 || strcmp(option->key, key) != 0)
            continue;
        char *copy = strdup(value);
        if (!copy)
            return FOVEA_ERR_MEMORY;
        free(option->value);
        option->value = copy;
        return FOVEA_OK;
    }
    if (list->count == MAX_OVERLOADS)
        return FOVEA_ERR_UNSUPPORTED;
    return fv_option_list_add(list, metric, key, value) ? FOVEA_OK : FOVEA_ERR_MEMORY;
}

bool fv_model_feature_option(const FoveaModel *model, int feature, const char *metric, int index,
                             FoveaOption *option)
{
    const OptionList *const lists[] = {&model->feature_options[feature], &model->overloads};
    for (int list = 0; list < COUNT(lists); list++) {
        for (int i = 0; i < lists[list]->count; i++) {
            const ModelOption *item = &lists[list]->item[i];
            if ((!item->metric || strcmp(item->metric, metric) == 0) && index-- == 0) {
                *option = (FoveaOption){item->key, item->value};
                return true;
            }
        }
    }
    return false;
}

int fovea_model_features(const FoveaModel *model)
{
    return model ? model->features : 0;
}

const char *fovea_model_feature_name(const FoveaModel *model, int feature)
{
    return feature >= 0 && feature < fovea_model_features(model) ? model->feature_name[feature]
                                                                 : NULL;
}

int fovea_model_outputs(const FoveaModel *model)
{
    return model ? model->outputs : 0;
}

const char *fovea_model_output_name(const FoveaModel *model, int output)
{
    return output >= 0 && output < fovea_model_outputs(model) ? model->output_name[output] : NULL;
}

const FoveaModelInfo *fovea_model_info(const FoveaModel *model)
{
    return model ? &model->info : NULL;
}

const FoveaWarning *fv_model_notice(const FoveaModel *model)
{
    return model->stand_in ? &model->stand_in->notice : NULL;
}

const FoveaWarning *fv_model_range_notice(const FoveaModel *model, const double *features)
{
    const StandIn *stand_in = model->stand_in;
    for (int i = 0; stand_in && i < model->features; i++) {
        if (features[i] < stand_in->low[i] || features[i] > stand_in->high[i])
            return &stand_in->range_notice;
    }
    return NULL;
}
