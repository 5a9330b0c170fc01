#include "engine/batch.h"

#include "engine/pipeline.h"
#include "engine/ring.h"
#include "picture/picture.h"

typedef struct Member {
    FoveaContext *ctx;
    int64_t frame;
} Member;

/* Its members have the same meters to share, in the same order. Each of those is one task. */
typedef struct Batch {
    struct Batch *next;
    PoolBuffer *self;
    uint64_t kind, reference_id;
    Member members[MAX_SHARED_ENCODES];
    int count;
    int started, finished; /* tasks */
} Batch;

struct Batcher {
    TaskSource source;
    BufferPool *pool;
    Batch *gathering;     /* this round's, which only the job's thread touches */
    Batch *first, **last; /* the rest, under the scheduler's lock */
};

static Ring *ring_of(Member member)
{
    return fv_pipeline_ring(member.ctx->pipeline);
}

/* The nth of the meters that the context can share, or NULL. */
static const Meter *shared_meter(const FoveaContext *ctx, int n)
{
    for (const Meter *meter = ctx->meters; meter->metric; meter++)
        if (is_batched(meter) && n-- == 0)
            return meter;
    return NULL;
}

static bool find_task(const TaskSource *source, Task *task)
{
    for (const Batch *batch = ((const Batcher *)source)->first; batch; batch = batch->next) {
        if (shared_meter(batch->members[0].ctx, batch->started)) {
            *task = (Task){PRIORITY_SCORE, batch->started, .detail = batch};
            return true;
        }
    }
    return false;
}

static void start_task(TaskSource *source, const Task *task)
{
    (void)source;
    ((Batch *)task->detail)->started++;
}

/* A member that is left out here, for any reason, is measured by its own context later. */
static FoveaStatus run_task(TaskSource *source, const Task *task, Scratch *scratch,
                            FoveaError *error)
{
    const Batch *batch = task->detail;
    const Member leader = batch->members[0];
    const Meter *meter = shared_meter(leader.ctx, task->kind);
    const FoveaPicture *reference = &ring_frame(ring_of(leader), leader.frame)->sent[SIDE_REF];
    const int planes = leader.ctx->planes;
    void *memory = fv_scratch_reserve(scratch, meter->pass.scratch_size);
    if (!memory || fv_picture_exceeds_depth(reference, planes))
        return FOVEA_OK;

    Frames frames[MAX_SHARED_ENCODES];
    void *totals[MAX_SHARED_ENCODES];
    int count = 0;
    for (const Member *member = batch->members; member < batch->members + batch->count; member++) {
        RingFrame *frame = ring_frame(ring_of(*member), member->frame);
        PoolBuffer **own =
            &frame->totals[shared_meter(member->ctx, task->kind) - member->ctx->meters];
        if (fv_picture_exceeds_depth(&frame->sent[SIDE_DIS], planes) ||
            fv_pool_take(((Batcher *)source)->pool, meter->pass.totals_size, own, error) < 0)
            continue;
        frames[count] = (Frames){.index = member->frame};
        frames[count].ref[0] = fv_picture_image(reference);
        frames[count].dis[0] = fv_picture_image(&frame->sent[SIDE_DIS]);
        totals[count++] = memset((*own)->data, 0, meter->pass.totals_size);
    }
    if (count)
        meter->metric->measure_encodes(&meter->pass, frames, count, memory, totals);
    return FOVEA_OK;
}

/* Needs the lock. */
static void dissolve(Batch *batch)
{
    for (int i = 0; i < batch->count; i++)
        fv_pipeline_let_go(batch->members[i].ctx->pipeline, batch->members[i].frame);
    PoolBuffer *self = batch->self;
    fv_buffer_release(&self);
}

static void finish_task(TaskSource *source, const Task *task, FoveaStatus status,
                        const FoveaError *error)
{
    (void)status;
    (void)error;
    Batcher *batcher = (Batcher *)source;
    Batch *batch = (Batch *)task->detail;
    if (shared_meter(batch->members[0].ctx, ++batch->finished))
        return;
    Batch **link = &batcher->first;
    while (*link != batch)
        link = &(*link)->next;
    *link = batch->next;
    if (!*link)
        batcher->last = link;
    dissolve(batch);
}

static const TaskSourceClass batcher_class = {find_task, start_task, run_task, finish_task};

Batcher *fv_batcher_create(const FoveaContext *ctx)
{
    Batcher *batcher = malloc(sizeof(*batcher));
    if (batcher)
        *batcher = (Batcher){{&batcher_class, ctx->engine->scheduler, ctx->params.threads > 1},
                             &ctx->engine->pool,
                             .last = &batcher->first};
    return batcher;
}

void fv_batcher_destroy(Batcher **handle)
{
    Batcher *batcher = *handle;
    if (!batcher)
        return;
    assert(!batcher->gathering);
    fv_source_close(&batcher->source);
    fv_source_lock(&batcher->source);
    while (batcher->first) {
        Batch *batch = batcher->first;
        batcher->first = batch->next;
        dissolve(batch);
    }
    fv_source_wake(&batcher->source);
    fv_source_unlock(&batcher->source);
    free(batcher);
    *handle = NULL;
}

static bool is_read_in_place(const FoveaPicture *picture)
{
    return picture->memory == FOVEA_MEMORY_HOST && picture->packing == FOVEA_PACKING_PLANAR;
}

static Batch *batch_with_room(Batcher *batcher, uint64_t kind, uint64_t reference_id)
{
    for (Batch *batch = batcher->gathering; batch; batch = batch->next)
        if (batch->kind == kind && batch->reference_id == reference_id &&
            batch->count < MAX_SHARED_ENCODES)
            return batch;
    PoolBuffer *buffer;
    if (fv_pool_take(batcher->pool, sizeof(Batch), &buffer, NULL) < 0)
        return NULL;
    Batch *batch = buffer->data;
    *batch = (Batch){batcher->gathering, buffer, kind, reference_id};
    batcher->gathering = batch;
    return batch;
}

void fv_batcher_announce(Batcher *batcher, FoveaContext *ctx, const FoveaPicture *reference,
                         const FoveaPicture *distorted)
{
    const Member member = {ctx, fv_pipeline_sent(ctx->pipeline)};
    const uint64_t kind = ring_of(member)->batch_kind;
    const bool skipped = fv_following_number(&ctx->numbering) % ctx->params.subsample != 0;
    if (!kind || !reference->id || skipped || !is_read_in_place(reference) ||
        !is_read_in_place(distorted))
        return;
    Batch *batch = batch_with_room(batcher, kind, reference->id);
    if (batch) {
        batch->members[batch->count++] = member;
        fv_pipeline_hold_next(ctx->pipeline);
    }
}

/* A pair that was announced may then have been refused. */
static void drop_unsent(Batch *batch)
{
    int count = 0;
    for (int i = 0; i < batch->count; i++)
        if (batch->members[i].frame < fv_pipeline_sent(batch->members[i].ctx->pipeline))
            batch->members[count++] = batch->members[i];
    batch->count = count;
}

void fv_batcher_end_round(Batcher *batcher)
{
    fv_source_lock(&batcher->source);
    while (batcher->gathering) {
        Batch *batch = batcher->gathering;
        batcher->gathering = batch->next;
        drop_unsent(batch);
        if (batch->count < 2) {
            dissolve(batch);
            continue;
        }
        batch->next = NULL;
        *batcher->last = batch;
        batcher->last = &batch->next;
    }
    fv_source_wake(&batcher->source);
    while (!batcher->source.threaded && fv_source_help(&batcher->source, false))
        continue;
    fv_source_unlock(&batcher->source);
}
