/* The context's life, and the calls that feed and read it. */
#include "engine/context.h"

#include <assert.h>
#include <string.h>

#include "engine/colour.h"
#include "engine/pipeline.h"
#include "picture/picture.h"
#include "scores/table.h"
#include "util/text.h"

static FoveaStatus read_params(FoveaParams *params, const FoveaParams *given, FoveaError *error)
{
    *params = (FoveaParams)FOVEA_PARAMS_INIT;
    if (given && !fv_copy_struct(params, given, 0))
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "the parameters must start from FOVEA_PARAMS_INIT");
    if (!params->backend)
        params->backend = "auto";
    if (!fv_has_word("auto cpu scalar", params->backend) && !fv_is_device_backend(params->backend))
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "there is no back end \"%.80s\"",
                       params->backend);
    if (params->threads < 0 || params->device < 0)
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "the thread count or device index is negative");

    const FoveaContext *sibling = params->sibling;
    if (sibling && params->engine && params->engine != sibling->engine)
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "siblings cannot have different engines");

    if (sibling)
        params->engine = sibling->engine;
    params->threads = fv_thread_count(params->engine, params->threads);
    if (!params->subsample)
        params->subsample = 1;
    return FOVEA_OK;
}

FoveaStatus fovea_open(FoveaContext **context, const FoveaParams *given, FoveaError *error)
{
    FoveaParams params;
    *context = NULL;
    TRY(read_params(&params, given, error));
    FoveaContext *ctx = calloc(1, sizeof(*ctx));
    if (!ctx)
        return fv_no_memory(error);

    fv_format(ctx->backend, sizeof(ctx->backend), "%s", params.backend);
    if (params.forbidden_backends)
        fv_format(ctx->forbidden_backends, sizeof(ctx->forbidden_backends), "%s",
                  params.forbidden_backends);
    ctx->cpu_flags = fv_allowed_cpu_flags(&params);
    params.backend = params.forbidden_backends = NULL;
    ctx->params = params;
    fv_warnings_init(&ctx->warnings, params.on_warning, params.opaque);

    ctx->engine = params.engine ? fv_engine_retain(params.engine) : fv_engine_create(0);
    ctx->memo = params.sibling ? fv_memo_join(params.sibling->memo) : fv_memo_create();
    if (!ctx->engine || !ctx->memo || !(ctx->scores = fovea_scores_create(params.subsample)) ||
        !(ctx->hidden_scores = fovea_scores_create(params.subsample))) {
        fovea_close(&ctx);
        return fv_no_memory(error);
    }
    *context = ctx;
    return FOVEA_OK;
}

void fovea_close(FoveaContext **context)
{
    FoveaContext *ctx = context ? *context : NULL;
    if (!ctx)
        return;
    fv_unconfigure(ctx);
    for (int i = 0; i < ctx->instance_count; i++) {
        fv_options_destroy(ctx->instances[i].metric, ctx->instances[i].options);
        free(ctx->instances[i].columns);
    }
    for (int i = 0; i < ctx->predictor_count; i++) {
        fovea_model_close(&ctx->predictors[i].model);
        free(ctx->predictors[i].columns);
        free(ctx->predictors[i].outputs);
    }
    free(ctx->instances);
    free(ctx->predictors);
    fv_numbering_free(&ctx->numbering);
    fovea_scores_destroy(&ctx->scores);
    fovea_scores_destroy(&ctx->hidden_scores);
    /* The engine's next clip may have another format. */
    if (fv_memo_leave(ctx->memo) && ctx->engine)
        fv_engine_trim(ctx->engine);
    fovea_engine_close(&ctx->engine);
    fv_warnings_free(&ctx->warnings);
    free(ctx);
    *context = NULL;
}

const char *fovea_error(const FoveaContext *ctx)
{
    return ctx->error.message;
}

FoveaStatus fv_keep_failure(FoveaContext *ctx, FoveaStatus status)
{
    if (status < 0) {
        ctx->phase = PHASE_FAILED;
        ctx->failure = status;
    }
    return status;
}

static FoveaStatus check_open(FoveaContext *ctx)
{
    if (ctx->phase == PHASE_FLUSHED)
        return fv_fail(&ctx->error, FOVEA_ERR_STATE, "the clip has already ended");
    return ctx->phase == PHASE_FAILED ? ctx->failure : FOVEA_OK;
}

FoveaStatus fovea_picture_get(FoveaContext *ctx, FoveaMemory memory, FoveaPicture *picture)
{
    /* Any thread may be here, so the context's error text is left alone. */
    if (!ctx->pipeline)
        return FOVEA_ERR_STATE;
    if (picture->struct_size < LEAST_PICTURE_SIZE)
        return FOVEA_ERR_ARGUMENT;
    BufferPool *pool = fv_host_pool(ctx);
    if (memory == FOVEA_MEMORY_DEVICE && ctx->device)
        pool = &ctx->device->pools[FOVEA_MEMORY_DEVICE];
    if (pool->memory != memory)
        return FOVEA_ERR_ARGUMENT;
    FoveaPicture made;
    TRY(fv_pool_picture(pool, &ctx->format, FOVEA_PACKING_PLANAR, ctx->planes, &made, NULL));
    fv_copy_struct(picture, &made, 0);
    return FOVEA_OK;
}

FoveaStatus fovea_picture_upload(FoveaContext *ctx, const FoveaPicture *device,
                                 const FoveaPicture *host)
{
    if (!ctx->device)
        return fv_fail(&ctx->error, FOVEA_ERR_STATE, "no device is in use");
    FoveaPicture to, from;
    TRY(fv_picture_import(&to, device, &ctx->format, ctx->planes, "device", &ctx->error));
    TRY(fv_picture_import(&from, host, &ctx->format, ctx->planes, "host", &ctx->error));
    if (to.memory != FOVEA_MEMORY_DEVICE || from.memory != FOVEA_MEMORY_HOST ||
        to.packing != from.packing)
        return fv_fail(&ctx->error, FOVEA_ERR_ARGUMENT,
                       "an upload goes from the host to the device, in one packing");
    return fv_picture_transfer(ctx->device->device, &to, &from, ctx->planes, &ctx->error);
}

/* Copies and checks the caller's structs. The first pair has any format. */
static FoveaStatus import_pair(FoveaContext *ctx, const FoveaPicture *reference,
                               const FoveaPicture *distorted, FoveaPicture pair[2])
{
    FoveaFormat format = ctx->format;
    int planes = ctx->planes;
    if (ctx->phase == PHASE_SETUP) {
        TRY(fv_picture_import(&pair[SIDE_REF], reference, NULL, 0, "reference", &ctx->error));
        format = pair[SIDE_REF].format;
        planes = fv_planes_read(ctx, &pair[SIDE_REF]);
    }
    TRY(fv_picture_import(&pair[SIDE_REF], reference, &format, planes, "reference", &ctx->error));
    return fv_picture_import(&pair[SIDE_DIS], distorted, &format, planes, "distorted", &ctx->error);
}

/* The first metric whose scores depend on neighbouring frames, or NULL. */
static const Metric *temporal_metric(const FoveaContext *ctx)
{
    for (int i = 0; i < ctx->instance_count; i++)
        if (ctx->instances[i].metric->reach)
            return ctx->instances[i].metric;
    return NULL;
}

static FoveaStatus check_number(FoveaContext *ctx, int64_t number)
{
    if (number < 0 || number > UINT32_MAX)
        return fv_fail(&ctx->error, FOVEA_ERR_ARGUMENT, "frame numbers go from 0 to %u",
                       UINT32_MAX);
    const int64_t following = fv_following_number(&ctx->numbering);
    if (!ctx->numbering.count || number == following)
        return FOVEA_OK;
    const Metric *metric = temporal_metric(ctx);
    if (metric)
        return fv_fail(&ctx->error, FOVEA_ERR_ARGUMENT,
                       "%s compares neighbouring frames, so the next must be %lld, not %lld; send "
                       "frames in order, or use a new context after a jump",
                       metric->name, (long long)following, (long long)number);
    return FOVEA_OK;
}

static void drop_repeated_frame(FoveaContext *ctx, FoveaPicture pictures[FRAME_PICTURES])
{
    fovea_warn(ctx, "repeated-frame", "a frame was sent twice, and keeps its first scores");
    for (int i = 0; i < FRAME_PICTURES; i++)
        fovea_picture_release(&pictures[i]);
}

static void count_frame(FoveaContext *ctx, int64_t number)
{
    if (!ctx->numbering.count || number < fv_scores_start(ctx->scores))
        fv_scores_set_start(ctx->scores, number);
    fv_numbering_advance(&ctx->numbering);
}

/* `converted` is a pair, or NULL. */
static FoveaStatus send(FoveaContext *ctx, int64_t number, const FoveaPicture *reference,
                        const FoveaPicture *distorted, const FoveaPicture *converted, bool wait)
{
    FoveaPicture pictures[FRAME_PICTURES] = {0};
    TRY(check_open(ctx));
    const bool repeated = fv_number_is_taken(&ctx->numbering, number);
    if (!repeated)
        TRY(check_number(ctx, number));
    TRY(import_pair(ctx, reference, distorted, pictures));
    if (converted)
        TRY(import_pair(ctx, &converted[SIDE_REF], &converted[SIDE_DIS],
                        pictures + FIRST_CONVERTED));
    if (ctx->phase == PHASE_SETUP)
        TRY(fv_configure(ctx, pictures));
    TRY(fv_check_tags(ctx, pictures));
    TRY(fv_check_memory(ctx, pictures));
    if (repeated) {
        drop_repeated_frame(ctx, pictures);
        return FOVEA_OK;
    }
    if (fv_number_next_frame(&ctx->numbering, number) < 0)
        return fv_keep_failure(ctx, fv_no_memory(&ctx->error));
    const FoveaStatus status = fv_pipeline_send(ctx->pipeline, pictures, wait);
    if (status == FOVEA_OK)
        count_frame(ctx, number);
    return fv_keep_failure(ctx, status);
}

FoveaStatus fovea_send_at(FoveaContext *ctx, int64_t frame, const FoveaPicture *reference,
                          const FoveaPicture *distorted)
{
    return send(ctx, frame, reference, distorted, NULL, true);
}

FoveaStatus fovea_send(FoveaContext *ctx, const FoveaPicture *reference,
                       const FoveaPicture *distorted)
{
    return fovea_send_at(ctx, fv_following_number(&ctx->numbering), reference, distorted);
}

FoveaStatus fovea_try_send(FoveaContext *ctx, const FoveaPicture *reference,
                           const FoveaPicture *distorted)
{
    return send(ctx, fv_following_number(&ctx->numbering), reference, distorted, NULL, false);
}

FoveaStatus fv_send_converted(FoveaContext *ctx, const FoveaPicture pictures[FRAME_PICTURES])
{
    assert(fv_needs_conversion(ctx));
    return send(ctx, fv_following_number(&ctx->numbering), &pictures[SIDE_REF], &pictures[SIDE_DIS],
                pictures + FIRST_CONVERTED, true);
}

FoveaStatus fovea_wait(FoveaContext *ctx)
{
    int64_t frames;
    if (ctx->phase != PHASE_RUNNING)
        return ctx->failure;
    return fv_keep_failure(ctx, fv_pipeline_drain(ctx->pipeline, &frames));
}

FoveaStatus fovea_flush(FoveaContext *ctx)
{
    TRY(check_open(ctx));
    if (ctx->phase == PHASE_RUNNING) {
        int64_t frames;
        fv_pipeline_end(ctx->pipeline);
        TRY(fv_keep_failure(ctx, fv_pipeline_drain(ctx->pipeline, &frames)));
        TRY(fv_keep_failure(ctx, fv_publish_rest(ctx, frames, &ctx->error)));
        fv_pipeline_release_held(ctx->pipeline);
    }
    ctx->phase = PHASE_FLUSHED;
    return FOVEA_OK;
}

FoveaStatus fovea_receive(FoveaContext *ctx, int64_t *frame)
{
    while (ctx->received_frames < ctx->final_frames) {
        const int64_t position = ctx->received_frames++;
        if (!is_skipped(ctx, position)) {
            *frame = fv_frame_number(&ctx->numbering, position);
            return FOVEA_OK;
        }
    }
    if (ctx->phase == PHASE_RUNNING)
        TRY(fv_keep_failure(ctx, fv_pipeline_status(ctx->pipeline)));
    TRY(ctx->failure);
    return ctx->phase == PHASE_FLUSHED ? FOVEA_END : FOVEA_AGAIN;
}

FoveaScores *fovea_scores(FoveaContext *ctx)
{
    return ctx->scores;
}

FoveaStatus fovea_warning(const FoveaContext *ctx, int index, FoveaWarning *warning)
{
    return fv_warnings_get(&ctx->warnings, index, warning);
}

void fovea_warn(FoveaContext *ctx, const char *code, const char *message)
{
    fv_warn(&ctx->warnings, code, "%s", message);
}
