/* Decides where each meter runs, once the format is known: chooses a device, has it pass a
 * self-test, and leaves on the CPU the meters that it cannot run. */
#include <string.h>

#include "engine/context.h"
#include "util/text.h"

/* Rough figures that only decide whether "auto" starts a GPU: the seconds that starting takes, and
 * those that a core spends on one pixel for one meter. */
#define DEVICE_START_SECONDS 0.5
#define PIXEL_SECONDS 1.5e-9

/* Kernels index with 32 bits, and a buffer may hold several values for each pixel. */
enum { MAX_DEVICE_PIXELS = 16384 * 16384 };

/* Whether a meter can run on the device, or on any while none is open. If not, `why` says why. */
static bool fits_device(const FoveaContext *ctx, const Meter *meter, FoveaError *why)
{
    const FoveaFormat *format = &meter->pass.format;
    const int least = fv_device_min_side(meter->metric);
    if (!least)
        return fv_fail(why, false, "it has no kernels");
    if (format->width < least || format->height < least)
        return fv_fail(why, false, "its kernels need at least %dx%d pixels, not %dx%d", least,
                       least, format->width, format->height);
    if (format->width * format->height > MAX_DEVICE_PIXELS)
        return fv_fail(why, false, "its kernels take at most %d pixels", MAX_DEVICE_PIXELS);
    if (meter->pass.needs_denormals && ctx->device &&
        fv_device_flushes_denormals(ctx->device->device))
        return fv_fail(why, false, "its options need denormal floats, which the device lacks");
    return true;
}

static FoveaStatus check_direct_requests(FoveaContext *ctx)
{
    FoveaError reason;
    for (int i = 0; i < ctx->instance_count; i++) {
        const Meter *meter = &ctx->meters[ctx->instances[i].meter];
        if (ctx->instances[i].needs_device && !fits_device(ctx, meter, &reason))
            return fv_fail(&ctx->error, FOVEA_ERR_UNSUPPORTED, "%s_%s cannot run: %s",
                           meter->metric->name, ctx->backend, reason.message);
    }
    return FOVEA_OK;
}

static void pass_on_warning(void *ctx, const FoveaWarning *warning)
{
    fovea_warn(ctx, warning->code, warning->message);
}

static FoveaStatus open_device(FoveaContext *ctx, const char *backend, int index)
{
    const DeviceParams params = {backend, index, ctx->params.device_context, pass_on_warning, ctx};
    TRY(fv_engine_use_device(ctx->engine, &params, &ctx->device, &ctx->error));

    for (int i = 0; i < ctx->meter_count; i++) {
        const Meter *meter = &ctx->meters[i];
        if (!fits_device(ctx, meter, NULL))
            continue;
        const FoveaStatus status = fv_engine_prove(ctx->engine, ctx->device, meter->metric,
                                                   &meter->pass, ctx->cpu_flags, &ctx->error);
        if (status < 0) {
            fv_set_error(&ctx->error, "%s device %d (%s) failed its self-test: %s", backend, index,
                         fv_device_name(ctx->device->device), ctx->error.message);
            fv_engine_leave_device(ctx->engine, &ctx->device, true);
            return status;
        }
    }
    return FOVEA_OK;
}

static bool is_worth_a_device(FoveaContext *ctx, bool pictures_on_device)
{
    int meters = 0;
    for (int i = 0; i < ctx->meter_count; i++)
        meters += fits_device(ctx, &ctx->meters[i], NULL);
    if (!meters) {
        fv_trace(&ctx->warnings, "device",
                 "auto stays on the CPU: no metric has kernels for this size");
        return false;
    }
    if (ctx->params.device_context || pictures_on_device || fv_engine_has_device(ctx->engine)) {
        fv_trace(&ctx->warnings, "device", "auto looks for a GPU: one is in use already");
        return true;
    }
    if (ctx->params.expected_frames <= 0) {
        fv_trace(&ctx->warnings, "device", "auto looks for a GPU: the clip's length is not known");
        return true;
    }
    const double pixels = (double)ctx->params.expected_frames / ctx->params.subsample *
                          ctx->format.width * ctx->format.height * fv_memo_members(ctx->memo);
    const double seconds = pixels * meters * PIXEL_SECONDS / ctx->params.threads;
    const bool worth = seconds > DEVICE_START_SECONDS;
    fv_trace(&ctx->warnings, "device",
             "auto %s: the CPU should need about %.2g s, and a GPU takes about %.2g s to start",
             worth ? "looks for a GPU" : "stays on the CPU", seconds, DEVICE_START_SECONDS);
    return worth;
}

static void warn_device_failed(FoveaContext *ctx)
{
    fv_warn(&ctx->warnings, "device-failed", "%s; it is not used", ctx->error.message);
}

/* Tries a back end's GPUs in turn, or only the one that the caller has chosen. */
static void open_first_gpu(FoveaContext *ctx, const char *backend, bool only_chosen)
{
    for (int index = ctx->params.device;; index++) {
        FoveaDeviceInfo info = {sizeof(info)};
        const FoveaStatus listed = fv_backend_device(backend, index, &info);
        /* A driver that does not start is tried too, so that the user learns why a GPU is idle. */
        const bool may_be_gpu = listed < 0 || (listed == FOVEA_OK && info.gpu);
        if (!may_be_gpu)
            fv_trace(&ctx->warnings, "device", "%s offers no GPU %d", backend, index);
        else if (open_device(ctx, backend, index) < 0)
            warn_device_failed(ctx);
        if (ctx->device || listed != FOVEA_OK || only_chosen)
            return;
    }
}

static void open_best_device(FoveaContext *ctx, bool pictures_on_device)
{
    /* The caller's context and pictures belong to one device. */
    const bool only_chosen =
        ctx->params.device != 0 || ctx->params.device_context || pictures_on_device;
    const char *backend;
    for (int i = 0; !ctx->device && (backend = fv_backend_name(i)); i++) {
        if (fv_has_word(ctx->forbidden_backends, backend))
            fv_trace(&ctx->warnings, "device", "%s is forbidden", backend);
        else
            open_first_gpu(ctx, backend, only_chosen);
    }
    if (ctx->device)
        fv_trace(&ctx->warnings, "device", "auto chose %s (%s), the first to pass its self-test",
                 ctx->device->backend, fv_device_name(ctx->device->device));
    else
        fv_trace(&ctx->warnings, "device", "auto stays on the CPU: no GPU can be used");
}

static FoveaStatus plan_meters(FoveaContext *ctx)
{
    for (int i = 0; i < ctx->meter_count; i++) {
        Meter *meter = &ctx->meters[i];
        const Metric *metric = meter->metric;
        FoveaError reason;
        if (!fits_device(ctx, meter, &reason)) {
            if (metric->measure)
                fv_warn(&ctx->warnings, "cpu-fallback", "%s runs on the CPU, not on %s: %s",
                        metric->name, ctx->device->backend, reason.message);
            continue;
        }
        if (!ctx->plan && !(ctx->plan = fv_plan_create(&ctx->format)))
            return fv_no_memory(&ctx->error);
        meter->on_device = true;
        fv_plan_read_converted(ctx->plan, reads_conversion(ctx, metric));
        meter->device_totals =
            fv_plan_begin(ctx->plan, metric->module, meter->pass.totals_size, metric->every_frame);
        metric->plan(&meter->pass, ctx->plan, meter->device_totals);
    }
    return FOVEA_OK;
}

FoveaStatus fv_place_meters(FoveaContext *ctx, bool pictures_on_device)
{
    TRY(check_direct_requests(ctx));
    if (fv_is_device_backend(ctx->backend))
        TRY(open_device(ctx, ctx->backend, ctx->params.device));
    else if (strcmp(ctx->backend, "auto") == 0 && is_worth_a_device(ctx, pictures_on_device))
        open_best_device(ctx, pictures_on_device);
    TRY(check_direct_requests(ctx));
    return ctx->device ? plan_meters(ctx) : FOVEA_OK;
}

void fv_leave_device(FoveaContext *ctx)
{
    fv_set_error(&ctx->error, "%s device %d (%s) cannot take pictures of %dx%d: %s",
                 ctx->device->backend, ctx->device->index, fv_device_name(ctx->device->device),
                 ctx->format.width, ctx->format.height, ctx->error.message);
    warn_device_failed(ctx);
    for (int i = 0; i < ctx->meter_count; i++)
        ctx->meters[i].on_device = false;
    fv_plan_destroy(&ctx->plan);
    fv_engine_leave_device(ctx->engine, &ctx->device, false);
}

FoveaStatus fovea_placement(const FoveaContext *ctx, int index, FoveaPlacement *placement)
{
    if (!ctx->pipeline || index < 0 || index >= ctx->instance_count)
        return FOVEA_END;
    const Instance *instance = &ctx->instances[index];
    FoveaPlacement found = {sizeof(found), instance->metric->name, instance->suffix,
                            .options = instance->given_options};
    if (ctx->meters[instance->meter].on_device) {
        found.backend = ctx->device->backend;
        found.device = fv_device_name(ctx->device->device);
    } else {
        found.backend = ctx->cpu_flags ? "cpu" : "scalar";
        found.device = fv_cpu_name(ctx->cpu_flags);
    }
    return fv_copy_struct(placement, &found, 0) ? FOVEA_OK : FOVEA_ERR_ARGUMENT;
}
