#include "request.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool fail(FoveaError *error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(error->message, sizeof(error->message), format, args);
    va_end(args);
    return false;
}

/* Whether `colon` is that of a value such as C:/models; `end` ends the value so far. */
static bool is_drive_colon(const char *value, const char *end, const char *colon)
{
    return value && end - value == 1 && isalpha((unsigned char)*value) &&
           (colon[1] == '/' || colon[1] == '\\');
}

/* Cuts the next KEY or KEY=VALUE off a list that colons separate, in place. In an item, "\:" is a
 * colon, and only the first "=" counts. False at the end of the list. */
static bool next_item(char **list, char **key, char **value)
{
    char *in = *list + strspn(*list, ":"), *out = in;
    *key = in;
    *value = NULL;
    if (!*in)
        return false;
    for (; *in && (*in != ':' || is_drive_colon(*value, out, in)); in++) {
        if (in[0] == '\\' && in[1] == ':')
            in++;
        *out++ = *in;
        if (*in == '=' && !*value) {
            out[-1] = '\0';
            *value = out;
        }
    }
    *list = in + (*in != '\0');
    *out = '\0';
    return true;
}

static bool set_switch(bool *on, const char *key, const char *value, FoveaError *error)
{
    *on = !value || strcmp(value, "true") == 0;
    return *on || strcmp(value, "false") == 0 ||
           fail(error, "--model: %s is true or false, not '%s'", key, value);
}

static bool set_model_item(ModelRequest *model, char *key, const char *value, FoveaError *error)
{
    FoveaModelParams *params = &model->params;
    if (strcmp(key, "disable_clip") == 0)
        return set_switch(&params->disable_clip, key, value, error);
    if (strcmp(key, "enable_transform") == 0)
        return set_switch(&params->enable_transform, key, value, error);

    const char **text = strcmp(key, "version") == 0 ? &params->version
                        : strcmp(key, "path") == 0  ? &params->path
                        : strcmp(key, "name") == 0  ? &params->name
                                                    : NULL;
    char *dot = strchr(key, '.');
    if (!text && (!value || !dot || dot == key || !dot[1]))
        return fail(error,
                    "--model: '%s' is not one of version=, path=, name=, disable_clip, "
                    "enable_transform and METRIC.OPTION=",
                    key);
    if (!value || !*value)
        return fail(error, "--model: %s needs a value", key);
    if (text) {
        *text = value;
        return true;
    }
    if (model->overload_count == MAX_OPTIONS)
        return fail(error, "--model: more than %d overloads", MAX_OPTIONS);
    *dot = '\0';
    model->overloads[model->overload_count++] = (Overload){key, dot + 1, value};
    return true;
}

bool request_model(Request *request, const char *text, FoveaError *error)
{
    if (request->model_count == MAX_MODELS)
        return fail(error, "more than %d models", MAX_MODELS);
    ModelRequest *model = &request->models[request->model_count++];
    *model = (ModelRequest){.storage = strdup(text), .params = FOVEA_MODEL_PARAMS_INIT};
    if (!model->storage)
        return fail(error, "out of memory");
    for (char *list = model->storage, *key, *value; next_item(&list, &key, &value);)
        if (!set_model_item(model, key, value, error))
            return false;
    return model->params.version || model->params.path ||
           fail(error, "--model '%s' needs version= or path=", text);
}

bool request_metric(Request *request, const char *text, FoveaError *error)
{
    if (request->metric_count == MAX_METRICS)
        return fail(error, "more than %d features", MAX_METRICS);
    MetricRequest *metric = &request->metrics[request->metric_count++];
    *metric = (MetricRequest){.name = strdup(text)};
    if (!metric->name)
        return fail(error, "out of memory");
    char *list = metric->name + strcspn(metric->name, "=");
    if (list == metric->name)
        return fail(error, "--feature '%s' needs a metric's name", text);
    if (*list)
        *list++ = '\0';
    for (char *key, *value; next_item(&list, &key, &value);) {
        if (!*key || !value)
            return fail(error, "--feature %s: '%s' is not KEY=VALUE", metric->name, key);
        if (metric->option_count == MAX_OPTIONS)
            return fail(error, "--feature %s: more than %d options", metric->name, MAX_OPTIONS);
        metric->options[metric->option_count++] = (FoveaOption){key, value};
    }
    return true;
}

bool request_gate(Request *request, const char *text, FoveaError *error)
{
    if (request->gate_count == MAX_GATES)
        return fail(error, "more than %d gates", MAX_GATES);
    /* The last "=" and the last ".", because a score's name may hold either. */
    const char *equals = strrchr(text, '=');
    char *end = NULL;
    const double least = equals ? strtod(equals + 1, &end) : NAN;
    if (!isfinite(least) || !end || end == equals + 1 || *end || equals == text)
        return fail(error, "--fail-under takes NAME[.POOL]=NUMBER, not '%s'", text);
    char *name = strndup(text, (size_t)(equals - text));
    if (!name)
        return fail(error, "out of memory");
    FoveaGate *gate = &request->gates[request->gate_count++];
    *gate = (FoveaGate){name, FOVEA_POOL_MEAN, least};
    char *dot = strrchr(name, '.');
    for (FoveaPooling method = 0; dot && fovea_pooling_name(method); method++) {
        if (strcmp(dot + 1, fovea_pooling_name(method)) == 0) {
            gate->pooling = method;
            *dot = '\0';
        }
    }
    return true;
}

#define AOM_MODELS {"version=vmaf_v0.6.1:name=vmaf", "version=vmaf_v0.6.1neg:name=vmaf_neg"}
#define DECIBELS "enable_db=true:clip_db=true"
#define AOM_METRICS(ssim_options)                                                                  \
    "psnr=reduced_hbd_peak=true:enable_apsnr=true:min_sse=0.5", "ciede",                           \
        "float_ssim=" ssim_options, "float_ms_ssim=" DECIBELS, "psnr_hvs"

/* The common test conditions of the Alliance for Open Media and of Netflix. */
static const struct Preset {
    const char *family, *version;
    const char *models[2];
    const char *metrics[6];
    bool match_depth;
} presets[] = {
    // NOLINTBEGIN(bugprone-suspicious-missing-comma)
    {"aom_ctc", "v1.0", AOM_MODELS, {AOM_METRICS(DECIBELS)}},
    {"aom_ctc", "v2.0", AOM_MODELS, {AOM_METRICS(DECIBELS)}},
    {"aom_ctc", "v3.0", AOM_MODELS, {AOM_METRICS(DECIBELS), "cambi"}},
    {"aom_ctc", "v4.0", AOM_MODELS, {AOM_METRICS(DECIBELS), "cambi"}},
    {"aom_ctc", "v5.0", AOM_MODELS, {AOM_METRICS(DECIBELS), "cambi"}},
    {"aom_ctc", "v6.0", AOM_MODELS, {AOM_METRICS(DECIBELS), "cambi"}, true},
    {"aom_ctc", "v7.0", AOM_MODELS, {AOM_METRICS("scale=1:" DECIBELS), "cambi"}, true},
    {"nflx_ctc",
     "v1.0",
     {"version=vmaf_4k_v0.6.1:name=vmaf", "version=vmaf_4k_v0.6.1neg:name=vmaf_neg"},
     {"psnr=enable_chroma=true:enable_apsnr=true", "float_ssim=" DECIBELS, "cambi"}},
    // NOLINTEND(bugprone-suspicious-missing-comma)
};

static bool add_preset(Request *request, const struct Preset *preset, FoveaError *error)
{
    request->match_depth |= preset->match_depth;
    for (int i = 0; i < COUNT(preset->models); i++)
        if (!request_model(request, preset->models[i], error))
            return false;
    for (int i = 0; i < COUNT(preset->metrics) && preset->metrics[i]; i++)
        if (!request_metric(request, preset->metrics[i], error))
            return false;
    return true;
}

bool request_preset(Request *request, const char *family, const char *version, FoveaError *error)
{
    char known[128] = "";
    for (int i = 0; i < COUNT(presets); i++) {
        if (strcmp(presets[i].family, family) != 0)
            continue;
        if (strcmp(presets[i].version, version) == 0)
            return add_preset(request, &presets[i], error);
        const size_t used = strlen(known);
        snprintf(known + used, sizeof(known) - used, " %s", presets[i].version);
    }
    return fail(error, "--%s has no version '%s'; it has%s", family, version, known);
}

void request_free(Request *request)
{
    while (request->model_count)
        free(request->models[--request->model_count].storage);
    while (request->gate_count)
        free((char *)request->gates[--request->gate_count].score);
    while (request->metric_count)
        free(request->metrics[--request->metric_count].name);
}
