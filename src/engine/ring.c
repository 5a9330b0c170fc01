/* Sizes the ring, and does the work of each step but loading, which is in load.c. */
#include "engine/ring.h"

#include <assert.h>
#include <string.h>

#include "device/timeline.h"
#include "engine/colour.h"
#include "util/format.h"
#include "util/text.h"

/* Enough frames for a GPU to overlap copies and the small launches of one with the rest. */
enum { DEVICE_DEPTH = 12, LEAST_DEPTH = 3 };
/* Beyond this many bytes in flight, on the host or the device, threads wait instead. */
#define PICTURE_BUDGET (INT64_C(4) << 30)

/* What one frame in flight needs on the host or on the device, whichever is more. */
static int64_t bytes_in_frame(const Ring *ring)
{
    const FoveaFormat *format = &ring->ctx->format;
    int64_t bytes = 0;
    for (int plane = 0; plane < ring->ctx->planes; plane++)
        bytes += (int64_t)fovea_plane_width(format, plane) * fovea_plane_height(format, plane) *
                 sample_size(format) * ring->pictures;
    for (int i = 0; i < ring->preparation_count; i++)
        bytes += (int64_t)step_output_size(ring->preparations[i].step);
    if (ring->ctx->plan && (int64_t)fv_plan_frame_size(ring->ctx->plan) > bytes)
        return (int64_t)fv_plan_frame_size(ring->ctx->plan);
    return bytes;
}

/* How many frames may be in flight: enough to keep the threads or the device busy. Siblings run
 * side by side, so each needs only its share of that number. */
static int choose_depth(const Ring *ring)
{
    const FoveaContext *ctx = ring->ctx;
    const int threads = ctx->params.threads, siblings = fv_memo_members(ctx->memo);
    int depth = 1;
    const int side_by_side = ring->batch_kind ? ceil_div(siblings, MAX_SHARED_ENCODES) : siblings;
    if (ring->uses_cpu && threads > 1)
        depth = ceil_div(threads, side_by_side) + 1;
    if (ctx->plan)
        depth = imax(depth, imax(ceil_div(DEVICE_DEPTH, siblings), 2));

    const int64_t bytes = bytes_in_frame(ring);
    assert(bytes > 0);
    const int64_t affordable = PICTURE_BUDGET / siblings / bytes;
    if (depth > affordable)
        depth = imin(depth, imax(LEAST_DEPTH, (int)affordable));
    return depth;
}

/* Returns the index of the preparation that serves a meter's side, or a failure. */
static int add_preparation(Ring *ring, const Meter *meter, Side side)
{
    const Step *step = &meter->pass.steps[side];
    const StepText description = fv_describe_step(&step->request);
    const int picture = picture_for(ring->ctx, meter->metric, side);
    int index = 0;
    for (; index < ring->preparation_count; index++) {
        const Preparation *known = &ring->preparations[index];
        if (known->picture == picture &&
            strcmp(fv_describe_step(&known->step->request).text, description.text) == 0)
            break;
    }
    if (index == ring->preparation_count) {
        if (!fv_grow(&ring->preparations, index, sizeof(Preparation)))
            return fv_no_memory(&ring->ctx->error);
        Preparation added = {step, picture};
        if (side == SIDE_REF &&
            !(added.memo_kind = fv_memo_subscribe(ring->ctx->memo, description.text, false)))
            return fv_no_memory(&ring->ctx->error);
        ring->preparations[ring->preparation_count++] = added;
    }
    Preparation *preparation = &ring->preparations[index];
    preparation->history = imax(preparation->history, meter->pass.history);
    preparation->every_frame |= meter->metric->every_frame;
    return index;
}

static FoveaStatus add_cpu_meter(Ring *ring, Meter *meter)
{
    const Metric *metric = meter->metric;
    const Pass *pass = &meter->pass;
    ring->uses_cpu = true;
    const Side last_side = metric->reference_only ? SIDE_REF : SIDE_DIS;
    for (Side side = SIDE_REF; side <= last_side; side++) {
        if (pass->input.operation)
            TRY(meter->preparations[side] = add_preparation(ring, meter, side));
        else
            ring->hold[side] = imax(ring->hold[side], pass->history);
    }
    if (!metric->reference_only || pass->input.operation || pass->history >= MEMO_PICTURES)
        return FOVEA_OK;
    meter->memo_kind =
        fv_memo_subscribe(ring->ctx->memo, fv_describe_pass(metric, pass).text, true);
    return meter->memo_kind ? FOVEA_OK : fv_no_memory(&ring->ctx->error);
}

/* Contexts may be measured together if they have the same list of batched meters. Each description
 * includes the kind of the one before, so the last kind stands for the whole list. */
static FoveaStatus subscribe_to_batches(Ring *ring)
{
    FoveaContext *ctx = ring->ctx;
    uint64_t kind = 0;
    for (const Meter *meter = ctx->meters; meter->metric && ring->pictures == 2; meter++) {
        if (!is_batched(meter))
            continue;
        PassText description = fv_describe_pass(meter->metric, &meter->pass);
        fv_append(description.text, sizeof(description.text), " of %d planes, after kind %d",
                  ctx->planes, (int)kind);
        if (!(kind = fv_memo_subscribe(ctx->memo, description.text, true)))
            return fv_no_memory(&ctx->error);
    }
    ring->batch_kind = kind;
    return FOVEA_OK;
}

static FoveaStatus create_runner(Ring *ring)
{
    FoveaContext *ctx = ring->ctx;
    TRY(fv_runner_create(&ring->runner, ctx->device->device, ctx->plan, ring->size, &ctx->error));
    fv_runner_open_with(ring->runner, ring->opening);
    if (!fv_plan_reads(ctx->plan, SIDE_REF))
        return FOVEA_OK;
    char description[128];
    fv_format(description, sizeof(description), "%d planes of %s on %p", ctx->planes,
              fv_describe_format(&ctx->format).text, (void *)ctx->device);
    ring->upload_kind = fv_memo_subscribe(ctx->memo, description, false);
    return ring->upload_kind ? FOVEA_OK : fv_no_memory(&ctx->error);
}

FoveaStatus fv_ring_init(Ring *ring, FoveaContext *ctx)
{
    *ring = (Ring){ctx, .pictures = fv_needs_conversion(ctx) ? FRAME_PICTURES : 2};
    for (Meter *meter = ctx->meters; meter->metric; meter++) {
        ring->history = imax(ring->history, meter->pass.history);
        if (!meter->on_device && meter->metric->measure)
            TRY(add_cpu_meter(ring, meter));
    }
    for (const Meter *meter = ctx->meters; meter->metric; meter++)
        if (meter->pass.mirrors_start)
            ring->opening = ring->history + 1;

    TRY(subscribe_to_batches(ring));
    ring->depth = choose_depth(ring);
    if (!(ring->frames = calloc(ring->depth + ring->history, sizeof(RingFrame))))
        return fv_no_memory(&ctx->error);
    while (ring->size < ring->depth + ring->history) {
        RingFrame *frame = &ring->frames[ring->size];
        const int buffers = ring->preparation_count + ctx->meter_count;
        if (!(frame->prepared = (PoolBuffer **)calloc(buffers + 1, sizeof(PoolBuffer *))))
            return fv_no_memory(&ctx->error);
        frame->totals = frame->prepared + ring->preparation_count;
        ring->size++;
    }
    return ctx->plan ? create_runner(ring) : FOVEA_OK;
}

void fv_ring_shorten_opening(Ring *ring, int frames)
{
    ring->opening = frames;
    if (ring->runner)
        fv_runner_open_with(ring->runner, frames);
}

static void release_side(RingFrame *frame, Side side)
{
    for (int i = side; i < FRAME_PICTURES; i += FIRST_CONVERTED) {
        fovea_picture_release(&frame->sent[i]);
        fovea_picture_release(&frame->copies[i]);
    }
}

static void release_totals(const Ring *ring, RingFrame *frame)
{
    for (int i = 0; i < ring->ctx->meter_count; i++)
        fv_buffer_release(&frame->totals[i]);
}

static void unsubscribe(const Ring *ring, uint64_t *kind)
{
    fv_memo_unsubscribe(ring->ctx->memo, *kind);
    *kind = 0;
}

void fv_ring_release(Ring *ring)
{
    for (RingFrame *frame = ring->frames; frame < ring->frames + ring->size; frame++) {
        release_side(frame, SIDE_REF);
        release_side(frame, SIDE_DIS);
        fovea_picture_release(&frame->upload);
        for (int i = 0; i < ring->preparation_count; i++)
            fv_buffer_release(&frame->prepared[i]);
        release_totals(ring, frame);
    }
    unsubscribe(ring, &ring->upload_kind);
    for (int i = 0; i < ring->preparation_count; i++)
        unsubscribe(ring, &ring->preparations[i].memo_kind);
    for (Meter *meter = ring->ctx->meters; meter->metric; meter++)
        unsubscribe(ring, &meter->memo_kind);
}

void fv_ring_free(Ring *ring)
{
    fv_runner_destroy(&ring->runner);
    fv_ring_release(ring);
    for (int i = 0; i < ring->size; i++)
        free((void *)ring->frames[i].prepared);
    free(ring->frames);
    free(ring->preparations);
}

void fv_warn_clamped(FoveaContext *ctx)
{
    fv_warn(&ctx->warnings, "clamped", "some samples do not fit in %d bits, and were clamped",
            ctx->format.depth);
}

FoveaStatus fv_ring_launch(Ring *ring, int64_t index, FoveaError *error)
{
    return fv_runner_launch(ring->runner, index, is_skipped(ring->ctx, index), error);
}

FoveaStatus fv_ring_collect(Ring *ring, int64_t index, FoveaError *error)
{
    bool clamped = false;
    TRY(fv_runner_wait(ring->runner, index, &clamped, error));
    if (clamped)
        fv_warn_clamped(ring->ctx);
    return FOVEA_OK;
}

static const void *totals_of(const Ring *ring, int64_t index, const Meter *meter)
{
    if (meter->on_device)
        return fv_runner_totals(ring->runner, index, meter->device_totals);
    const PoolBuffer *totals = ring_frame(ring, index)->totals[meter - ring->ctx->meters];
    return totals ? totals->data : NULL;
}

static const RingFrame *earlier_frame(const Ring *ring, const Meter *meter, int64_t index, int age)
{
    if (age <= index)
        return ring_frame(ring, index - age);
    return ring_frame(
        ring, frame_before_start(age - (int)index, ring->opening, meter->pass.mirrors_start));
}

typedef struct Measurement {
    const Ring *ring;
    int64_t index;
    const Meter *meter;
    Scratch *scratch;
} Measurement;

static void gather_frames(const Measurement *measurement, Frames *frames)
{
    const Meter *meter = measurement->meter;
    const FoveaContext *ctx = measurement->ring->ctx;
    const bool prepared = meter->pass.input.operation != NULL;
    for (int age = 0; age <= meter->pass.history; age++) {
        const RingFrame *frame = earlier_frame(measurement->ring, meter, measurement->index, age);
        if (!prepared || age == 0) {
            frames->ref[age] = frame->images[picture_for(ctx, meter->metric, SIDE_REF)];
            frames->dis[age] = frame->images[picture_for(ctx, meter->metric, SIDE_DIS)];
        }
        for (Side side = SIDE_REF; side <= SIDE_DIS; side++)
            if (meter->pass.steps[side].state)
                frames->prepared[side][age] = frame->prepared[meter->preparations[side]]->data;
    }
}

static FoveaStatus measure(const void *request, PoolBuffer **totals, FoveaError *error)
{
    const Measurement *measurement = request;
    const Pass *pass = &measurement->meter->pass;
    void *scratch = fv_scratch_reserve(measurement->scratch, pass->scratch_size);
    if (!scratch)
        return fv_no_memory(error);
    TRY(fv_pool_take(&measurement->ring->ctx->engine->pool, pass->totals_size, totals, error));
    memset((*totals)->data, 0, pass->totals_size);

    Frames frames = {.index = measurement->index};
    gather_frames(measurement, &frames);
    measurement->meter->metric->measure(pass, &frames, scratch, (*totals)->data);
    return FOVEA_OK;
}

/* Its kind is 0 if the totals cannot be shared. */
static MemoKey totals_key(const Ring *ring, int64_t index, const Meter *meter)
{
    const int reference = picture_for(ring->ctx, meter->metric, SIDE_REF);
    MemoKey key = {meter->memo_kind};
    for (int age = 0; key.kind && age <= meter->pass.history; age++) {
        key.pictures[age] = earlier_frame(ring, meter, index, age)->sent[reference].id;
        if (!key.pictures[age])
            key.kind = 0;
    }
    return key;
}

FoveaStatus fv_ring_meter(Ring *ring, int64_t index, const Meter *meter, Scratch *scratch,
                          FoveaError *error)
{
    FoveaContext *ctx = ring->ctx;
    const Metric *metric = meter->metric;
    PoolBuffer **totals = &ring_frame(ring, index)->totals[meter - ctx->meters];
    if (!meter->on_device && metric->measure && !*totals) { /* unless a batch has made them */
        const MemoKey key = totals_key(ring, index, meter);
        TRY(fv_memo_get(ctx->memo, &key, measure, &(Measurement){ring, index, meter, scratch},
                        totals, error));
    }
    if (finishes_in_order(meter))
        return FOVEA_OK;
    return fv_finish_meter(ctx, meter, index, totals_of(ring, index, meter), error);
}

/* Releases what no frame after `index` reads. */
static void release_inputs(const Ring *ring, int64_t index)
{
    fovea_picture_release(&ring_frame(ring, index)->upload);
    for (Side side = SIDE_REF; side <= SIDE_DIS; side++)
        if (index >= ring->hold[side])
            release_side(ring_frame(ring, index - ring->hold[side]), side);
    for (int i = 0; i < ring->preparation_count; i++) {
        const int history = ring->preparations[i].history;
        if (index >= history)
            fv_buffer_release(&ring_frame(ring, index - history)->prepared[i]);
    }
}

FoveaStatus fv_ring_retire(Ring *ring, int64_t index, FoveaError *error)
{
    FoveaContext *ctx = ring->ctx;
    release_inputs(ring, index);
    for (const Meter *meter = ctx->meters; meter->metric; meter++)
        if (finishes_in_order(meter) && meter_sees(ctx, meter, index))
            TRY(fv_finish_meter(ctx, meter, index, totals_of(ring, index, meter), error));
    release_totals(ring, ring_frame(ring, index));
    return fv_publish(ctx, index + 1, error);
}
