/* A feed's ring of slots, and the scheduler's tasks that fill them. */
#include "job/feed.h"

#include "pairing/check.h"

enum { DECODED_AHEAD = 3 }; /* more frames to hold, since some take far longer to decode */

/* Frames are located one at a time, in order, which for a compressed input means decoding them.
 * Loading may then overlap with that, and with other loads. */
typedef enum TaskKind { TASK_LOCATE, TASK_LOAD } TaskKind;
typedef enum SlotState { SLOT_FREE, SLOT_BUSY, SLOT_LOCATED, SLOT_READY } SlotState;

typedef struct Slot {
    SlotState state;
    FrameLocation location;
    Conformer conformer;
    Frame *frame;
    FoveaStatus status;
    FoveaError error;
} Slot;

/* The scheduler's lock guards it, but a busy slot is its task's. */
struct Feed {
    TaskSource source;
    FeedParams params;
    Scheduler *own_scheduler;
    Lanes *lanes; /* or NULL; set while the first frame is located */
    Condition filled;
    int64_t located, taken; /* counts of frames; the first includes one that is being located */
    int loading;
    bool locating, ended;
    int slot_count; /* frame n goes to slot n % slot_count */
    Slot slots[];
};

static bool find_task(const TaskSource *source, Task *task)
{
    const Feed *feed = (const Feed *)source;
    const bool parallel = feed->params.conformer.reader->parallel;
    int64_t unloaded = feed->taken;
    while (unloaded < feed->located &&
           feed->slots[unloaded % feed->slot_count].state != SLOT_LOCATED)
        unloaded++;

    if (unloaded < feed->located && feed->loading < imax(feed->params.threads, 1)) {
        *task = (Task){PRIORITY_READ, TASK_LOAD, unloaded};
        return true;
    }
    if (feed->locating || feed->ended || feed->located - feed->taken == feed->slot_count ||
        (feed->loading && !parallel))
        return false;
    if (source->threaded && feed->lanes && !fv_lanes_ready(feed->lanes))
        return false;
    *task = (Task){PRIORITY_READ, TASK_LOCATE, feed->located};
    return true;
}

static void start_task(TaskSource *source, const Task *task)
{
    Feed *feed = (Feed *)source;
    feed->slots[task->frame % feed->slot_count].state = SLOT_BUSY;
    if (task->kind == TASK_LOAD) {
        feed->loading++;
    } else {
        feed->locating = true;
        feed->located++;
    }
}

static FoveaStatus load(const Feed *feed, Slot *slot, int64_t number, FoveaError *error)
{
    TRY(fv_load_frame(&slot->conformer, &slot->location, &slot->frame, error));
    const Thumbs thumbs = feed->params.thumbs;
    if (thumbs == THUMBS_NONE || (thumbs == THUMBS_SPARSE && !is_checked(number)))
        return FOVEA_OK;
    return fv_make_thumbnails(&slot->conformer, slot->frame, thumbs == THUMBS_SPARSE, error);
}

static FoveaStatus run_task(TaskSource *source, const Task *task, Scratch *scratch,
                            FoveaError *error)
{
    (void)scratch;
    Feed *feed = (Feed *)source;
    Slot *slot = &feed->slots[task->frame % feed->slot_count];
    if (task->kind == TASK_LOAD)
        return load(feed, slot, task->frame, error);
    if (task->frame >= feed->params.limit)
        return FOVEA_END;
    Reader *reader = slot->conformer.reader;
    const FoveaStatus status = fv_reader_locate(reader, &slot->location, error);
    if (status == FOVEA_OK && task->frame == 0)
        feed->lanes = fv_lanes_open(reader, &feed->params.lanes, source);
    return status;
}

static void finish_task(TaskSource *source, const Task *task, FoveaStatus status,
                        const FoveaError *error)
{
    Feed *feed = (Feed *)source;
    Slot *slot = &feed->slots[task->frame % feed->slot_count];
    if (task->kind == TASK_LOAD)
        feed->loading--;
    else
        feed->locating = false;
    if (task->kind == TASK_LOCATE && status == FOVEA_OK) {
        slot->state = SLOT_LOCATED;
        return;
    }

    slot->state = SLOT_READY;
    slot->status = status;
    if (status < 0)
        slot->error = *error;
    feed->ended |= status != FOVEA_OK;
    if (task->frame == feed->taken)
        condition_signal(&feed->filled);
}

static const TaskSourceClass feed_class = {find_task, start_task, run_task, finish_task};

FoveaStatus fv_feed_open(Feed **result, const FeedParams *params, FoveaError *error)
{
    assert(params->threads <= FEED_MAX_THREADS);
    int slots = 1;
    if (params->threads)
        slots += params->threads + (params->conformer.reader->plugin ? DECODED_AHEAD : 0);
    Feed *feed = *result = calloc(1, sizeof(Feed) + slots * sizeof(Slot));
    if (!feed)
        return fv_no_memory(error);
    *feed = (Feed){{&feed_class, params->scheduler, params->threads > 0},
                   *params,
                   .filled = CONDITION_INIT,
                   .slot_count = slots};
    for (int i = 0; i < slots; i++)
        feed->slots[i].conformer = params->conformer;

    if (!params->scheduler) {
        if (!(feed->source.scheduler = feed->own_scheduler = fv_scheduler_create()))
            return fv_no_memory(error);
        TRY(fv_scheduler_grow(feed->own_scheduler, 1, error));
    }
    fv_source_lock(&feed->source);
    fv_source_wake(&feed->source);
    fv_source_unlock(&feed->source);
    return FOVEA_OK;
}

FoveaStatus fv_feed_take(Feed *feed, Frame **frame, FoveaError *error)
{
    fv_source_lock(&feed->source);
    Slot *slot = &feed->slots[feed->taken % feed->slot_count];
    while (slot->state != SLOT_READY) {
        if (feed->source.threaded)
            fv_source_wait(&feed->source, &feed->filled);
        else
            fv_source_help(&feed->source, true);
    }
    const FoveaStatus status = slot->status;
    if (status == FOVEA_OK) {
        *frame = slot->frame;
        slot->frame = NULL;
    } else if (status < 0 && error) {
        *error = slot->error;
    }
    slot->state = SLOT_FREE;
    feed->taken++;
    fv_source_wake(&feed->source);
    fv_source_unlock(&feed->source);
    return status;
}

void fv_feed_close(Feed **pointer)
{
    Feed *feed = *pointer;
    if (!feed)
        return;
    if (feed->source.scheduler)
        fv_source_close(&feed->source);
    fv_lanes_close(&feed->lanes);
    fv_scheduler_destroy(&feed->own_scheduler);
    for (Slot *slot = feed->slots; slot < feed->slots + feed->slot_count; slot++) {
        if (slot->state == SLOT_LOCATED)
            fovea_picture_release(&slot->location.decoded.picture);
        fv_frame_release(slot->frame);
        fv_conformer_close(&slot->conformer);
    }
    condition_destroy(&feed->filled);
    free(feed);
    *pointer = NULL;
}
