/* Reading, importing and pooling scores. The engine only measures: as in libvmaf, a model is
 * predicted when its score is asked for. */
#include <stdlib.h>
#include <string.h>

#include "layer.h"

enum { STATISTICS = 4 }; /* a collection's last outputs */

/* The name that logs give to a feature with this long name, or NULL. */
static const char *log_alias(const char *name)
{
    FoveaMetricInfo metric = {sizeof(metric)};
    FoveaOutputInfo output = {sizeof(output)};
    for (int m = 0; fovea_metric_info(m, &metric) == FOVEA_OK; m++)
        for (int o = 0; fovea_output_info(metric.name, o, &output) == FOVEA_OK; o++)
            if (output.long_name && strcmp(output.long_name, name) == 0)
                return output.name;
    return NULL;
}

static bool is_stored(const FoveaScores *scores, int column, int64_t frame)
{
    double unused;
    return fovea_scores_get(scores, column, frame, &unused) == FOVEA_OK;
}

int vmaf_import_feature_score(VmafContext *vmaf, const char *name, double value, unsigned index)
{
    if (!vmaf || !name)
        return -EINVAL;
    FoveaScores *scores = fovea_scores(vmaf->engine);
    int column = fovea_scores_find(scores, name);
    if (column < 0) {
        const char *alias = log_alias(name);
        column = fovea_scores_add_column(scores, alias ? alias : name, alias ? name : NULL);
    }
    if (column < 0)
        return error_code((FoveaStatus)column);
    if (is_stored(scores, column, index))
        return fv_vmaf_fail(vmaf, FOVEA_ERR_STATE, "%s already has a score at index %u", name,
                            index);
    return error_code(fovea_scores_set(scores, column, index, value));
}

int vmaf_feature_score_at_index(VmafContext *vmaf, const char *name, double *score, unsigned index)
{
    if (!vmaf || !name || !score)
        return -EINVAL;
    const FoveaScores *scores = fovea_scores(vmaf->engine);
    return error_code(fovea_scores_get(scores, fovea_scores_find(scores, name), index, score));
}

static bool is_method(enum VmafPoolingMethod method)
{
    return method > VMAF_POOL_METHOD_UNKNOWN && method < VMAF_POOL_METHOD_NB;
}

int vmaf_feature_score_pooled(VmafContext *vmaf, const char *name, enum VmafPoolingMethod method,
                              double *score, unsigned low, unsigned high)
{
    static const FoveaPooling methods[] = {
        [VMAF_POOL_METHOD_MIN] = FOVEA_POOL_MIN,
        [VMAF_POOL_METHOD_MAX] = FOVEA_POOL_MAX,
        [VMAF_POOL_METHOD_MEAN] = FOVEA_POOL_MEAN,
        [VMAF_POOL_METHOD_HARMONIC_MEAN] = FOVEA_POOL_HARMONIC_MEAN,
    };
    if (!vmaf || !name || !score || !is_method(method) || low > high)
        return -EINVAL;
    const FoveaScores *scores = fovea_scores(vmaf->engine);
    return error_code(fovea_scores_pool(scores, fovea_scores_find(scores, name), methods[method],
                                        low, high, score));
}

/* Some outputs of a model, and what predicting them takes. */
typedef struct Prediction {
    VmafContext *vmaf;
    const FoveaModel *model;
    int first, last;
    int inputs[FOVEA_MAX_FEATURES]; /* columns */
    double *outputs;                /* NULL until the inputs are found */
} Prediction;

static Prediction of_model(VmafContext *vmaf, const VmafModel *model)
{
    return (Prediction){vmaf, model->model, 0, 0};
}

static Prediction of_collection(VmafContext *vmaf, const VmafModelCollection *collection)
{
    return (Prediction){vmaf, collection->model, 1, fovea_model_outputs(collection->model) - 1};
}

/* FOVEA_AGAIN, without a message, if the features are not there yet: callers poll for scores. */
static FoveaStatus predict_frame(Prediction *p, int64_t frame)
{
    FoveaContext *engine = p->vmaf->engine;
    FoveaScores *scores = fovea_scores(engine);
    if (is_stored(scores, fovea_scores_find(scores, fovea_model_output_name(p->model, p->last)),
                  frame))
        return FOVEA_OK;

    FoveaStatus status = FOVEA_OK;
    if (!p->outputs) {
        if ((status = fovea_find_features(engine, p->model, p->inputs)) != FOVEA_OK)
            return status;
        if (!(p->outputs = calloc(fovea_model_outputs(p->model), sizeof(double))))
            return FOVEA_ERR_MEMORY;
    }
    double features[FOVEA_MAX_FEATURES];
    for (int i = 0; i < fovea_model_features(p->model); i++)
        if ((status = fovea_scores_get(scores, p->inputs[i], frame, &features[i])) != FOVEA_OK)
            return status;

    fovea_predict(engine, p->model, features, p->outputs);
    for (int i = p->first; i <= p->last && status == FOVEA_OK; i++) {
        const int column =
            fovea_scores_add_column(scores, fovea_model_output_name(p->model, i), NULL);
        status = column < 0 ? (FoveaStatus)column
                            : fovea_scores_set(scores, column, frame, p->outputs[i]);
    }
    return status;
}

/* Predicts the multiples of `step` from `low` to `high`. Frames that were never read are passed
 * over, so that the log of a part of a clip has the model's scores. Looking them up fails later. */
static int predict(Prediction prediction, int64_t low, int64_t high, int64_t step)
{
    const int64_t frames = fovea_scores_frames(fovea_scores(prediction.vmaf->engine));
    FoveaStatus status = FOVEA_OK;
    for (int64_t frame = (low + step - 1) / step * step;
         frame <= high && frame < frames && status >= 0; frame += step)
        status = predict_frame(&prediction, frame);
    free(prediction.outputs);
    return status < 0 ? error_code(status) : 0;
}

static unsigned subsample(VmafContext *vmaf)
{
    return fovea_scores_subsample(fovea_scores(vmaf->engine));
}

int vmaf_score_at_index(VmafContext *vmaf, VmafModel *model, double *score, unsigned index)
{
    if (!vmaf || !model || !score)
        return -EINVAL;
    const char *name = fovea_model_output_name(model->model, 0);
    const int error = predict(of_model(vmaf, model), index, index, 1);
    return error ? error : vmaf_feature_score_at_index(vmaf, name, score, index);
}

int vmaf_score_pooled(VmafContext *vmaf, VmafModel *model, enum VmafPoolingMethod method,
                      double *score, unsigned low, unsigned high)
{
    if (!vmaf || !model || !score || !is_method(method))
        return -EINVAL;
    const char *name = fovea_model_output_name(model->model, 0);
    const int error = predict(of_model(vmaf, model), low, high, subsample(vmaf));
    return error ? error : vmaf_feature_score_pooled(vmaf, name, method, score, low, high);
}

/* Returns where statistic `index` goes, and stores its name. */
static double *statistic(const VmafModelCollection *collection, VmafModelCollectionScore *score,
                         int index, const char **name)
{
    double *const fields[STATISTICS] = {&score->bootstrap.bagging_score, &score->bootstrap.stddev,
                                        &score->bootstrap.ci.p95.lo, &score->bootstrap.ci.p95.hi};
    const FoveaModel *model = collection->model;
    *name = fovea_model_output_name(model, fovea_model_outputs(model) - STATISTICS + index);
    score->type = VMAF_MODEL_COLLECTION_SCORE_BOOTSTRAP;
    return fields[index];
}

int vmaf_score_at_index_model_collection(VmafContext *vmaf, VmafModelCollection *collection,
                                         VmafModelCollectionScore *score, unsigned index)
{
    if (!vmaf || !collection || !score)
        return -EINVAL;
    int error = predict(of_collection(vmaf, collection), index, index, 1);
    for (int i = 0; i < STATISTICS && !error; i++) {
        const char *name;
        double *value = statistic(collection, score, i, &name);
        error = vmaf_feature_score_at_index(vmaf, name, value, index);
    }
    return error;
}

int vmaf_score_pooled_model_collection(VmafContext *vmaf, VmafModelCollection *collection,
                                       enum VmafPoolingMethod method,
                                       VmafModelCollectionScore *score, unsigned low, unsigned high)
{
    if (!vmaf || !collection || !score || !is_method(method))
        return -EINVAL;
    int error = predict(of_collection(vmaf, collection), low, high, subsample(vmaf));
    for (int i = 0; i < STATISTICS && !error; i++) {
        const char *name;
        double *value = statistic(collection, score, i, &name);
        error = vmaf_feature_score_pooled(vmaf, name, method, value, low, high);
    }
    return error;
}
