/* Fixes the format: groups instances into meters and starts the pipeline. */
#include <string.h>

#include "engine/colour.h"
#include "engine/context.h"
#include "engine/map_files.h"
#include "engine/pipeline.h"
#include "kernel/dialect.h"
#include "picture/picture.h"
#include "util/format.h"
#include "util/text.h"

static void join_meter(FoveaContext *ctx, Instance *instance)
{
    const Metric *metric = instance->metric;
    Meter *meter = ctx->meters;
    while (meter->metric &&
           !(meter->metric == metric && fv_pass_accepts(metric, &meter->pass, instance->options)))
        meter++;
    if (!meter->metric) {
        *meter = (Meter){metric, {ctx->format}};
        if (metric->reads_colour)
            memcpy(meter->pass.colour, ctx->colour, sizeof(ctx->colour));
        if (metric->reads_frame_rate)
            meter->pass.frame_rate = ctx->frame_rate;
        ctx->meter_count++;
    }
    instance->meter = (int)(meter - ctx->meters);
    meter->instances[meter->pass.variants] = instance;
    meter->pass.options[meter->pass.variants++] = instance->options;
}

static FoveaStatus open_meters(FoveaContext *ctx)
{
    if (!(ctx->meters = calloc(ctx->instance_count + 1, sizeof(Meter))))
        return fv_no_memory(&ctx->error);
    for (int i = 0; i < ctx->instance_count; i++)
        join_meter(ctx, &ctx->instances[i]);

    for (Meter *meter = ctx->meters; meter->metric; meter++) {
        const size_t memory_size = meter->metric->memory_size;
        TRY(fv_pass_open(meter->metric, &meter->pass, ctx->cpu_flags, &ctx->error));
        if (memory_size && !(meter->memory = calloc(1, memory_size)))
            return fv_no_memory(&ctx->error);
        if (meter->pass.map_folder)
            TRY(fv_create_map_folder(meter->pass.map_folder, &ctx->error));
    }
    return FOVEA_OK;
}

void fv_unconfigure(FoveaContext *ctx)
{
    fv_pipeline_destroy(ctx);
    fv_plan_destroy(&ctx->plan);
    fv_engine_leave_device(ctx->engine, &ctx->device, false);
    for (int i = 0; i < ctx->meter_count; i++) {
        fv_pass_close(ctx->meters[i].metric, &ctx->meters[i].pass);
        free(ctx->meters[i].memory);
    }
    free(ctx->meters);
    ctx->meters = NULL;
    ctx->meter_count = 0;
}

int fv_planes_read(const FoveaContext *ctx, const FoveaPicture *picture)
{
    const bool wanted = fovea_needs_chroma(ctx) || is_rgb(picture);
    return wanted && picture->format.layout != FOVEA_LAYOUT_400 ? 3 : 1;
}

FoveaReach fovea_reach(const FoveaContext *ctx, FoveaRatio frame_rate)
{
    FoveaReach widest = {0};
    for (int i = 0; i < ctx->instance_count; i++) {
        const Instance *instance = &ctx->instances[i];
        if (!instance->metric->reach)
            continue;
        const FoveaReach reach = instance->metric->reach(instance->options, frame_rate);
        widest.before = imax(widest.before, reach.before);
        widest.after = imax(widest.after, reach.after);
    }
    return widest;
}

static bool has_device_picture(const FoveaPicture pair[2])
{
    return pair[SIDE_REF].memory == FOVEA_MEMORY_DEVICE ||
           pair[SIDE_DIS].memory == FOVEA_MEMORY_DEVICE;
}

FoveaStatus fv_check_memory(FoveaContext *ctx, const FoveaPicture pair[2])
{
    if (!ctx->device && has_device_picture(pair))
        return fv_fail(&ctx->error, FOVEA_ERR_ARGUMENT,
                       "a picture is on a device, but scoring runs on the CPU");
    return FOVEA_OK;
}

/* An untagged picture is taken to be like the first. */
static bool colour_contradicts(const FoveaColour *colour, const FoveaColour *configured)
{
    return memcmp(colour, &(FoveaColour){0}, sizeof(*colour)) != 0 &&
           memcmp(colour, configured, sizeof(*colour)) != 0;
}

static bool rate_contradicts(FoveaRatio rate, FoveaRatio configured)
{
    return rate.num && (!configured.num ||
                        (int64_t)rate.num * configured.den != (int64_t)configured.num * rate.den);
}

FoveaStatus fv_check_tags(FoveaContext *ctx, const FoveaPicture pair[2])
{
    for (const Meter *meter = ctx->meters; meter->metric; meter++) {
        const Metric *metric = meter->metric;
        const char *tag = NULL;
        for (Side side = SIDE_REF; side <= SIDE_DIS; side++)
            if ((metric->reads_colour || reads_conversion(ctx, metric) || is_rgb(&pair[side])) &&
                colour_contradicts(&pair[side].colour, &ctx->colour[side]))
                tag = "colour";
        if (metric->reads_frame_rate &&
            rate_contradicts(pair[SIDE_REF].frame_rate, ctx->frame_rate))
            tag = "frame rate";
        if (tag)
            return fv_fail(&ctx->error, FOVEA_ERR_DATA,
                           "%s was set up for another %s than this picture has; give the clip's "
                           "with the first pair, or to fovea_configure_like()",
                           metric->name, tag);
    }
    return FOVEA_OK;
}

/* All of configuring that can be undone. */
static FoveaStatus choose_meters(FoveaContext *ctx, const FoveaPicture pair[2])
{
    TRY(fv_check_rgb(pair, &ctx->error));
    ctx->format = pair[SIDE_REF].format;
    ctx->colour[SIDE_REF] = pair[SIDE_REF].colour;
    ctx->colour[SIDE_DIS] = pair[SIDE_DIS].colour;
    ctx->frame_rate = pair[SIDE_REF].frame_rate;
    ctx->planes = fv_planes_read(ctx, &pair[SIDE_REF]);
    TRY(open_meters(ctx));
    TRY(fv_place_meters(ctx, has_device_picture(pair)));
    return fv_check_memory(ctx, pair);
}

static FoveaStatus start_pipeline(FoveaContext *ctx)
{
    TRY(fv_create_columns(ctx));
    const FoveaStatus status = fv_pipeline_create(ctx);
    /* The self-test's picture is small, so only now does a lack of memory show. */
    if (status != FOVEA_ERR_DEVICE || strcmp(ctx->backend, "auto") != 0)
        return status;
    fv_pipeline_destroy(ctx);
    fv_leave_device(ctx);
    return fv_pipeline_create(ctx);
}

FoveaStatus fv_configure(FoveaContext *ctx, const FoveaPicture pair[2])
{
    const FoveaRatio rate = pair[SIDE_REF].frame_rate;
    if (rate.num < 0 || (rate.num && rate.den <= 0))
        return fv_fail(&ctx->error, FOVEA_ERR_ARGUMENT, "the frame rate %d/%d is not positive",
                       rate.num, rate.den);
    const FoveaStatus status = choose_meters(ctx, pair);
    if (status < 0)
        fv_unconfigure(ctx);
    /* After a refusal, the caller may try other pictures. */
    if (status == FOVEA_ERR_ARGUMENT || status == FOVEA_ERR_UNSUPPORTED)
        return status;
    TRY(fv_keep_failure(ctx, status));
    ctx->phase = PHASE_RUNNING;
    fv_note_conditions(ctx);
    return fv_keep_failure(ctx, start_pipeline(ctx));
}

FoveaStatus fovea_configure_like(FoveaContext *ctx, const FoveaPicture *reference,
                                 const FoveaPicture *distorted)
{
    if (ctx->phase == PHASE_FAILED)
        return ctx->failure;
    if (ctx->phase != PHASE_SETUP)
        return fv_fail(&ctx->error, FOVEA_ERR_STATE, "the format is already set");
    FoveaPicture pair[2];
    TRY(fv_picture_import(&pair[SIDE_REF], reference, NULL, 0, "reference", &ctx->error));
    TRY(fv_picture_import(&pair[SIDE_DIS], distorted, &pair[SIDE_REF].format, 0, "distorted",
                          &ctx->error));
    return fv_configure(ctx, pair);
}

FoveaStatus fovea_configure(FoveaContext *ctx, const FoveaFormat *format)
{
    if (!format)
        return fv_fail(&ctx->error, FOVEA_ERR_ARGUMENT, "the format is NULL");
    const FoveaPicture untagged = {sizeof(untagged), *format};
    return fovea_configure_like(ctx, &untagged, &untagged);
}
