/* A context's life: what it measures, the pictures that it reads and the log that it writes. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <fovea/report.h>

#include "layer.h"
#include "os/clock.h"

const char *vmaf_version(void)
{
    return LAYER_VERSION;
}

int fv_vmaf_open_engine(VmafContext *vmaf, const char *backend, void *device_context)
{
    const VmafConfiguration *config = &vmaf->config;
    const unsigned threads = config->n_threads ? config->n_threads : 1;
    const FoveaParams params = {
        .struct_size = sizeof(params),
        .backend = backend,
        .device_context = device_context,
        .threads = threads > INT_MAX ? INT_MAX : (int)threads,
        .subsample = config->n_subsample,
        .cpu_mask = (unsigned)config->cpumask,
        .on_warning = fv_vmaf_log_warning,
        .opaque = vmaf,
    };
    FoveaContext *engine;
    FoveaError error;
    const FoveaStatus status = fovea_open(&engine, &params, &error);
    if (status < 0)
        return fv_vmaf_fail(vmaf, status, "%s", error.message);
    fovea_close(&vmaf->engine);
    vmaf->engine = engine;
    return 0;
}

int vmaf_init(VmafContext **context, VmafConfiguration cfg)
{
    if (!context)
        return -EINVAL;
    VmafContext *vmaf = *context = calloc(1, sizeof(*vmaf));
    if (!vmaf)
        return -ENOMEM;
    vmaf->config = cfg;
    atomic_init(&vmaf->holders, 1);
    fv_vmaf_set_log_level(cfg.log_level);
    fv_vmaf_pool_join(fv_vmaf_common_pool());

    const int error = fv_vmaf_open_engine(vmaf, "cpu", NULL);
    if (error) {
        vmaf_close(vmaf);
        *context = NULL;
    }
    return error;
}

void fv_vmaf_let_go(VmafContext *vmaf)
{
    if (atomic_fetch_sub(&vmaf->holders, 1) > 1)
        return;
    fv_vmaf_gpu_return_pictures(vmaf->gpu);
    fovea_close(&vmaf->engine);
    fv_vmaf_gpu_close(vmaf->gpu);
    if (vmaf->pool)
        fv_vmaf_pool_leave(vmaf->pool);
    fv_vmaf_pool_leave(fv_vmaf_common_pool());
    while (vmaf->model_count)
        fovea_model_close(&vmaf->models[--vmaf->model_count]);
    free(vmaf->models);
    free(vmaf);
}

int vmaf_close(VmafContext *vmaf)
{
    if (!vmaf)
        return -EINVAL;
    fv_vmaf_let_go(vmaf);
    return 0;
}

static int registered(VmafContext *vmaf, FoveaStatus status)
{
    vmaf->has_features |= status == FOVEA_OK;
    return fv_vmaf_check(vmaf, status);
}

/* Scores are stored by name, so the second of two models with one name gets the first one's. */
static int remember_model(VmafContext *vmaf, FoveaModel *model)
{
    const char *name = fovea_model_output_name(model, 0);
    for (int i = 0; i < vmaf->model_count; i++) {
        if (strcmp(name, fovea_model_output_name(vmaf->models[i], 0)) != 0)
            continue;
        FoveaError text;
        snprintf(text.message, sizeof(text.message),
                 "two models are named \"%.200s\", and both get the scores of the one that is "
                 "scored first; give each its own name",
                 name);
        if (vmaf->models[i] != model)
            fovea_warn(vmaf->engine, "duplicate-model", text.message);
        return 0;
    }
    FoveaModel **models = realloc(vmaf->models, (vmaf->model_count + 1) * sizeof(FoveaModel *));
    if (!models)
        return -ENOMEM;
    vmaf->models = models;
    models[vmaf->model_count++] = fovea_model_retain(model);
    return 0;
}

int vmaf_use_features_from_model(VmafContext *vmaf, VmafModel *model)
{
    if (!vmaf || !model)
        return -EINVAL;
    const int error = registered(vmaf, fovea_add_model_features(vmaf->engine, model->model));
    return error ? error : remember_model(vmaf, model->model);
}

int vmaf_use_features_from_model_collection(VmafContext *vmaf, VmafModelCollection *collection)
{
    if (!vmaf || !collection)
        return -EINVAL;
    return registered(vmaf, fovea_add_model_features(vmaf->engine, collection->model));
}

int vmaf_use_feature(VmafContext *vmaf, const char *name, VmafFeatureDictionary *dict)
{
    if (!vmaf || !name)
        return -EINVAL;
    fv_vmaf_spell_booleans(dict, name);
    const int error =
        registered(vmaf, fovea_add_metric(vmaf->engine, name, dict ? dict->options : NULL,
                                          dict ? dict->count : 0));
    return error ? error : vmaf_feature_dictionary_free(&dict);
}

static int flush(VmafContext *vmaf)
{
    if (!vmaf->frames && vmaf->has_features && !vmaf->config.n_threads)
        return fv_vmaf_fail(vmaf, FOVEA_ERR_STATE, "no picture has been read");
    return fv_vmaf_check(vmaf, fovea_flush(vmaf->engine));
}

static bool is_usable(const VmafContext *vmaf, const VmafPicture *pic, FoveaPicture *view)
{
    return pic && fv_vmaf_view(pic, view) && (!pic->ref->lender || pic->ref->lender == vmaf);
}

static int send(VmafContext *vmaf, VmafPicture *ref, VmafPicture *dist, unsigned index)
{
    FoveaPicture views[2];
    if (!is_usable(vmaf, ref, &views[0]) || !is_usable(vmaf, dist, &views[1]) ||
        ref->ref == dist->ref)
        return fv_vmaf_fail(vmaf, FOVEA_ERR_ARGUMENT,
                            "a pair is two pictures from vmaf_picture_alloc() or this context");

    int error = 0;
    if (views[0].memory == FOVEA_MEMORY_DEVICE || views[1].memory == FOVEA_MEMORY_DEVICE)
        error = fv_vmaf_gpu_wait(vmaf);
    /* Once sent, a block may be back in its pool, or in other hands, at any moment. */
    const VmafRef refs[2] = {*ref->ref, *dist->ref};
    if (!error)
        error = fv_vmaf_check(vmaf, fovea_send_at(vmaf->engine, index, &views[0], &views[1]));
    if (error)
        return error;
    fv_vmaf_hand_over(ref, &refs[0]);
    fv_vmaf_hand_over(dist, &refs[1]);
    vmaf->format = views[0].format;
    vmaf->frames++;
    return 0;
}

int vmaf_read_pictures(VmafContext *vmaf, VmafPicture *ref, VmafPicture *dist, unsigned index)
{
    if (!vmaf)
        return -EINVAL;
    if (!vmaf->frames)
        vmaf->started = fv_clock_seconds();
    const int error = ref || dist ? send(vmaf, ref, dist, index) : flush(vmaf);
    if (!error)
        vmaf->seconds = fv_clock_seconds() - vmaf->started;
    return error;
}

int vmaf_write_output(VmafContext *vmaf, const char *path, enum VmafOutputFormat fmt)
{
    static const FoveaReportFormat formats[] = {
        [VMAF_OUTPUT_FORMAT_XML] = FOVEA_REPORT_XML,
        [VMAF_OUTPUT_FORMAT_JSON] = FOVEA_REPORT_JSON,
        [VMAF_OUTPUT_FORMAT_CSV] = FOVEA_REPORT_CSV,
        [VMAF_OUTPUT_FORMAT_SUB] = FOVEA_REPORT_SUB,
    };
    if (!vmaf || !path || fmt < VMAF_OUTPUT_FORMAT_XML || fmt > VMAF_OUTPUT_FORMAT_SUB)
        return -EINVAL;
    const FoveaReportParams params = {
        .struct_size = sizeof(params),
        .format = formats[fmt],
        .version = vmaf_version(),
        .width = vmaf->format.width,
        .height = vmaf->format.height,
        .fps = vmaf->seconds > 0 ? vmaf->frames / vmaf->seconds : 0,
    };
    FoveaError error;
    const FoveaStatus status = fovea_report_save(fovea_scores(vmaf->engine), &params, path, &error);
    return status < 0 ? fv_vmaf_fail(vmaf, status, "%s", error.message) : 0;
}
