/* Checks the logs' paths, loads the models, and opens the job that the flags describe. */
#include "setup.h"

#include <string.h>

#include "os/file.h"

/* `standard` is the stream that "-" stands for. */
static bool find_file(const char *path, FILE *standard, FileInfo *file)
{
    if (!path)
        return false;
    if (strcmp(path, "-") == 0)
        return fv_stdio_info(standard, file) == 0;
    return fv_path_info(path, file) == 0;
}

/* Whether the log at `output` would land on the regular file at `path`. */
static bool overwrites(const char *output, const char *path, FILE *standard)
{
    FileInfo a, b;
    return find_file(output, stdout, &a) && find_file(path, standard, &b) &&
           a.kind == FILE_REGULAR && same_file(&a, &b);
}

bool outputs_are_distinct(const Flags *flags, FoveaError *error)
{
    for (int i = 0; i < flags->output_count; i++) {
        const char *output = flags->outputs[i];
        bool is_input = overwrites(output, flags->reference.path, stdin);
        for (int e = 0; e < flags->encode_count; e++)
            is_input |= overwrites(output, flags->encodes[e].path, stdin);
        for (int b = 0; b < flags->baseline_count; b++)
            is_input |= overwrites(output, flags->baselines[b], stdin);
        const FoveaModelRequest *model;
        for (int m = 0; (model = fovea_request_model(flags->request, m)); m++)
            is_input |= overwrites(output, model->params->path, stdin);
        if (is_input)
            return fail(error, "%s: is also an input, which the log would overwrite", output);
        for (int earlier = 0; earlier < i; earlier++)
            if (strcmp(output, flags->outputs[earlier]) == 0 ||
                overwrites(output, flags->outputs[earlier], stdout))
                return fail(error, "%s: is given for two logs", output);
    }
    return true;
}

bool outputs_are_writable(const Flags *flags, FoveaError *error)
{
    for (int i = 0; i < flags->output_count; i++)
        if (fovea_report_check(flags->outputs[i], error) < 0)
            return false;
    return true;
}

static bool load_model(Scoring *scoring, const FoveaModelRequest *request, FoveaError *error)
{
    FoveaModel **model = &scoring->models[scoring->model_count];
    if (fovea_model_open(model, request->params, error) < 0)
        return false;
    scoring->model_count++;
    for (int i = 0; i < request->overload_count; i++) {
        const FoveaOverload *overload = &request->overloads[i];
        if (fovea_model_overload(*model, overload->metric, overload->key, overload->value) < 0)
            return fail(error, "%s: cannot set %s.%s", fovea_model_info(*model)->label,
                        overload->metric, overload->key);
    }
    return true;
}

static bool add_requests(const Scoring *scoring, FoveaContext *ctx, FoveaError *error)
{
    const Flags *flags = scoring->flags;
    FoveaStatus status = FOVEA_OK;
    for (int i = 0; i < scoring->model_count && status >= 0; i++)
        status = flags->no_prediction ? fovea_add_model_features(ctx, scoring->models[i])
                                      : fovea_add_model(ctx, scoring->models[i]);
    const FoveaMetricRequest *metric;
    for (int i = 0; status >= 0 && (metric = fovea_request_metric(flags->request, i)); i++)
        status = fovea_add_metric(ctx, metric->name, metric->options, (size_t)metric->option_count);
    return status >= 0 || fail(error, "%s", fovea_error(ctx));
}

bool scoring_open(Scoring *scoring, FoveaProgressCallback on_progress, void *opaque,
                  FoveaError *error)
{
    const Flags *flags = scoring->flags;
    if (!outputs_are_writable(flags, error))
        return false;
    const FoveaModelRequest *model;
    for (int i = 0; (model = fovea_request_model(flags->request, i)); i++)
        if (!load_model(scoring, model, error))
            return false;

    FoveaInput inputs[MAX_ENCODES];
    const FoveaInput *encodes[MAX_ENCODES];
    const int count = scoring->every_encode ? flags->encode_count : 1;
    for (int e = 0; e < count; e++) {
        inputs[e] = flags->distorted;
        if (scoring->every_encode)
            inputs[e].path = flags->encodes[e].path;
        encodes[e] = &inputs[e];
    }
    FoveaJobParams params = flags->job;
    params.reference = &flags->reference;
    params.encodes = encodes;
    params.encode_count = count;
    params.context = &flags->context;
    params.match_depth = fovea_request_matches_depth(flags->request);
    params.on_progress = on_progress;
    params.opaque = opaque;
    if (fovea_job_open(&scoring->job, &params, error) < 0)
        return false;
    scoring->ctx = fovea_job_context(scoring->job, 0);
    for (int e = 0; e < count; e++)
        if (!add_requests(scoring, fovea_job_context(scoring->job, e), error))
            return false;
    return true;
}

void scoring_close(Scoring *scoring)
{
    fovea_job_close(&scoring->job);
    while (scoring->model_count)
        fovea_model_close(&scoring->models[--scoring->model_count]);
}

FoveaReportParams scoring_report_params(const Scoring *scoring)
{
    const FoveaProgress *progress = fovea_job_progress(scoring->job);
    const FoveaFormat *format = fovea_job_format(scoring->job, 0);
    return (FoveaReportParams){
        .struct_size = sizeof(FoveaReportParams),
        .format = scoring->flags->format,
        .precision = scoring->flags->precision,
        .width = format->width,
        .height = format->height,
        .fps = progress->seconds > 0 ? (double)progress->frames / progress->seconds : 0,
    };
}
