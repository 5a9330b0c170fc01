/* Schedules decoding in lanes: when the next segment is cut, which lane decodes it, and how many
 * decoded frames may wait. Cutting and decoding themselves are the plug-in's. */
#include "job/lanes.h"

#include "device/queue.h"
#include "kernel/dialect.h"
#include "os/clock.h"
#include "picture/picture.h"

enum {
    MAX_SEGMENTS = 2 * MAX_LANES,
    MOST_CUT_BYTES = 256 << 20, /* of packets that wait for a lane */
    HEAD_FRAMES = 8,            /* that the first segment may hold even when memory is used up */
    KEY_FRAME_COST = 3,         /* in ordinary frames, roughly */
    LONGEST_SOFTWARE_GOP = 1000,
    LONGEST_HARDWARE_GOP = 20000,
};

/* A first guess at a core's speed, which only decides whether it can help the hardware. */
#define SOFTWARE_BYTES_PER_SECOND 4e6
#define SOFTWARE_PIXELS_PER_SECOND 3e8

typedef enum TaskKind { TASK_CUT, TASK_DECODE } TaskKind;

typedef struct LaneSlot {
    bool hardware, in_use;
    Lane *lane;   /* once it has been used */
    Queue *queue; /* if frames wait on a device */
} LaneSlot;

/* A segment, and the state of its decoding. */
typedef struct SegmentWork {
    Segment *segment;
    SegmentInfo info;
    int64_t position; /* of its first frame, among those that the lanes give */
    FoveaPicture *pictures;
    int decoded, taken;
    LaneSlot *slot; /* while it is being decoded */
    double started; /* when it got that slot */
    bool busy, failed, by_hardware;
} SegmentWork;

/* The scheduler's lock guards all this, except that a busy segment's task owns its lane and its
 * next picture. */
struct Lanes {
    TaskSource source;
    FrameSupply supply;
    Reader *reader;
    Decoder *decoder;
    LanesParams params;
    TaskSource *consumer;
    double started;

    LaneSlot slots[MAX_LANES];
    int slot_count;
    bool hardware_works; /* until it fails on a segment's first frame */
    double caution;      /* multiplies the time that a core is expected to need */

    SegmentWork ring[MAX_SEGMENTS];
    int64_t head, end;
    bool cutting, cutting_ended, closed;
    int64_t frames_cut, frames_taken, waiting_bytes;
    int held;
};

static SegmentWork *work_at(const Lanes *lanes, int64_t index)
{
    return (SegmentWork *)&lanes->ring[index % MAX_SEGMENTS];
}

static bool awaits_lane(const SegmentWork *work)
{
    return !work->slot && !work->failed && work->decoded < work->info.frames;
}

static const LaneSlot *free_slot(const Lanes *lanes, bool hardware)
{
    for (const LaneSlot *slot = lanes->slots; slot < lanes->slots + lanes->slot_count; slot++)
        if (!slot->in_use && slot->hardware == hardware)
            return slot;
    return NULL;
}

/* When a frame will be needed, at the pace so far. At least one frame must have been taken. */
static double seconds_until_due(const Lanes *lanes, int64_t position)
{
    const double seconds_so_far = fv_clock_seconds() - lanes->started;
    return (double)(position - lanes->frames_taken) * seconds_so_far / (double)lanes->frames_taken;
}

/* A core is many times slower than a hardware decoder, so it takes only a segment that it can
 * finish before the segment is due. */
static bool core_would_be_in_time(const Lanes *lanes, const SegmentWork *work)
{
    const FoveaFormat *format = &lanes->reader->traits.format;
    const double pixels = (double)work->info.frames * format->width * format->height;
    const double needed =
        (double)work->info.bytes / SOFTWARE_BYTES_PER_SECOND + pixels / SOFTWARE_PIXELS_PER_SECOND;
    return lanes->frames_taken > 4 * work->info.frames &&
           needed * lanes->caution < seconds_until_due(lanes, work->position);
}

static const LaneSlot *slot_for(const Lanes *lanes, const SegmentWork *work)
{
    if (work->slot)
        return work->slot;
    if (!lanes->hardware_works)
        return free_slot(lanes, false);
    const LaneSlot *slot = free_slot(lanes, true);
    if (!slot && lanes->params.cores_help && core_would_be_in_time(lanes, work))
        return free_slot(lanes, false);
    return slot;
}

static bool wants_cutting(const Lanes *lanes)
{
    if (lanes->cutting || lanes->cutting_ended || lanes->end - lanes->head == MAX_SEGMENTS)
        return false;
    if (lanes->head == lanes->end || !awaits_lane(work_at(lanes, lanes->end - 1)))
        return true;
    /* Beside hardware, cores need segments that lie far ahead. */
    return lanes->hardware_works && lanes->params.cores_help &&
           lanes->waiting_bytes < MOST_CUT_BYTES &&
           lanes->frames_cut - lanes->frames_taken < 4 * (int64_t)lanes->params.most_held;
}

static bool find_task(const TaskSource *source, Task *task)
{
    const Lanes *lanes = (const Lanes *)source;
    const bool has_room = lanes->held < lanes->params.most_held;
    const bool cuts = wants_cutting(lanes);
    for (int64_t index = lanes->head; index < lanes->end; index++) {
        const SegmentWork *work = work_at(lanes, index);
        const bool first = index == lanes->head;
        if (work->failed)
            return false;
        if (!first && cuts)
            break;
        if (work->busy || work->decoded == work->info.frames ||
            !(has_room || (first && work->decoded - work->taken < HEAD_FRAMES)))
            continue;
        const LaneSlot *slot = slot_for(lanes, work);
        if (slot) {
            *task = (Task){first ? PRIORITY_READ : PRIORITY_AHEAD, TASK_DECODE, index, slot};
            return true;
        }
    }
    *task = (Task){PRIORITY_READ, TASK_CUT, lanes->end};
    return cuts;
}

static void start_task(TaskSource *source, const Task *task)
{
    Lanes *lanes = (Lanes *)source;
    if (task->kind == TASK_CUT) {
        lanes->cutting = true;
        return;
    }
    SegmentWork *work = work_at(lanes, task->frame);
    if (!work->slot) {
        lanes->waiting_bytes -= work->info.bytes;
        work->started = fv_clock_seconds();
    }
    work->slot = (LaneSlot *)task->detail;
    work->slot->in_use = true;
    work->by_hardware = work->slot->hardware;
    work->busy = true;
    lanes->held++;
}

static FoveaStatus cut(Lanes *lanes, SegmentWork *work)
{
    const Plugin *plugin = lanes->reader->plugin;
    const int longest = lanes->params.hardware ? LONGEST_HARDWARE_GOP : LONGEST_SOFTWARE_GOP;
    *work = (SegmentWork){0};
    if (!(work->segment = plugin->cut(lanes->decoder, longest, &work->info)))
        return FOVEA_END;
    if (!(work->pictures = calloc(work->info.frames, sizeof(FoveaPicture)))) {
        plugin->free_segment(&work->segment);
        return FOVEA_END;
    }
    return FOVEA_OK;
}

static void add_work(Lanes *lanes)
{
    SegmentWork *work = work_at(lanes, lanes->end++);
    work->position = lanes->frames_cut;
    lanes->frames_cut += work->info.frames;
    lanes->waiting_bytes += work->info.bytes;
}

static FoveaStatus open_lane(const Lanes *lanes, LaneSlot *slot, FoveaError *error)
{
    const BufferPool *pool = lanes->params.pool;
    if (pool->memory == FOVEA_MEMORY_DEVICE)
        TRY(fv_queue_create(pool->device, &slot->queue, error));
    HardwareDevice device = lanes->params.device;
    device.queue = slot->queue;
    const bool emulated = slot->queue && !device.context;
    return lanes->reader->plugin->open_lane(
        lanes->decoder, slot->hardware || emulated ? &device : NULL, &slot->lane, error);
}

/* A decoder's own picture has planes that nobody reads, and hardware has few of them to spare. */
static FoveaStatus keep(const Lanes *lanes, const LaneSlot *slot, const FoveaPicture *decoded,
                        FoveaPicture *kept, FoveaError *error)
{
    const LanesParams *params = &lanes->params;
    TRY(fv_pool_picture(params->pool, &decoded->format, decoded->packing, params->planes, kept,
                        error));
    for (int plane = 0; plane < params->planes && fv_picture_row_size(kept, plane); plane++) {
        const Rows to = {kept->memory, kept->data[plane], kept->stride[plane]};
        const Rows from = {decoded->memory, decoded->data[plane], decoded->stride[plane]};
        const size_t size = fv_picture_row_size(kept, plane);
        const int height = fovea_plane_height(&kept->format, plane);
        if (slot->queue)
            TRY(fv_queue_copy(params->pool->device, slot->queue, to, from, size, height, error));
        else
            for (int y = 0; y < height; y++)
                memcpy((char *)to.data + y * to.stride, (char *)from.data + y * from.stride, size);
    }
    return FOVEA_OK;
}

static FoveaStatus run_task(TaskSource *source, const Task *task, Scratch *scratch,
                            FoveaError *error)
{
    (void)scratch;
    Lanes *lanes = (Lanes *)source;
    SegmentWork *work = work_at(lanes, task->frame);
    if (task->kind == TASK_CUT)
        return cut(lanes, work);

    LaneSlot *slot = work->slot;
    if (!slot->lane)
        TRY(open_lane(lanes, slot, error));
    FoveaPicture decoded;
    if (!lanes->reader->plugin->decode_in_lane(slot->lane, work->segment, &decoded))
        return FOVEA_ERR_DATA;
    const FoveaStatus status = keep(lanes, slot, &decoded, &work->pictures[work->decoded], error);
    fovea_picture_release(&decoded);
    return status;
}

/* How many software lanes could be busy at once, with segments like this one. On average they are
 * half way through theirs. */
static int64_t possible_lanes(const LanesParams *params, const SegmentWork *work)
{
    int64_t frames = 2 * (int64_t)params->most_held;
    if (params->expected_frames && params->expected_frames < frames)
        frames = params->expected_frames;
    return frames / (work->info.frames + 1) + 1;
}

static bool software_is_useful(const LanesParams *params, const SegmentWork *work)
{
    return params->software && params->software >= params->least_useful &&
           possible_lanes(params, work) >= params->least_useful;
}

/* Lets another lane start the segment again. The lane that had it is never used again, since its
 * decoder stands in mid-segment. */
static void give_back(Lanes *lanes, SegmentWork *work)
{
    for (int i = 0; i <= work->decoded; i++)
        fovea_picture_release(&work->pictures[i]);
    lanes->held -= work->decoded;
    lanes->waiting_bytes += work->info.bytes;
    work->decoded = 0;
    work->slot = NULL;
}

static bool core_is_late(const Lanes *lanes, const SegmentWork *work)
{
    const double per_frame =
        (fv_clock_seconds() - work->started) / (work->decoded - 1 + KEY_FRAME_COST);
    return per_frame * (work->info.frames - work->decoded) >
           seconds_until_due(lanes, work->position + work->info.frames);
}

/* Whether a hardware lane is sure to be free for this segment before its turn. */
static bool hardware_will_come_by(const Lanes *lanes, int64_t index)
{
    for (int64_t earlier = lanes->head; earlier < index; earlier++) {
        const LaneSlot *slot = work_at(lanes, earlier)->slot;
        if (slot && slot->hardware)
            return true;
    }
    return index > lanes->head && free_slot(lanes, true);
}

/* The failed lane is never used again, since its state is unknown. A card that cannot decode the
 * stream says so at once, and software lanes may then take its segments. */
static void handle_failure(Lanes *lanes, SegmentWork *work)
{
    lanes->held--;
    if (work->by_hardware && !work->decoded && software_is_useful(&lanes->params, work)) {
        lanes->hardware_works = false;
        give_back(lanes, work);
    } else {
        work->failed = true;
    }
}

static void finish_task(TaskSource *source, const Task *task, FoveaStatus status,
                        const FoveaError *error)
{
    (void)error;
    Lanes *lanes = (Lanes *)source;
    SegmentWork *work = work_at(lanes, task->frame);
    if (task->kind == TASK_CUT) {
        lanes->cutting = false;
        lanes->cutting_ended = status != FOVEA_OK;
        if (status == FOVEA_OK)
            add_work(lanes);
    } else {
        work->busy = false;
        if (status < 0) {
            handle_failure(lanes, work);
        } else if (++work->decoded == work->info.frames) {
            work->slot->in_use = false;
            work->slot = NULL;
        } else if (lanes->hardware_works && !work->by_hardware && core_is_late(lanes, work) &&
                   hardware_will_come_by(lanes, task->frame)) {
            lanes->caution *= 2;
            give_back(lanes, work);
        }
    }
    fv_source_update(lanes->consumer);
}

static const TaskSourceClass lanes_class = {find_task, start_task, run_task, finish_task};

/* A later segment may have taken the last lane that works. Then nothing can decode the first. */
static bool head_is_stuck(const Lanes *lanes)
{
    const SegmentWork *work = work_at(lanes, lanes->head);
    return work->failed || (awaits_lane(work) && !slot_for(lanes, work));
}

bool fv_lanes_ready(const Lanes *lanes)
{
    if (lanes->closed)
        return true;
    if (lanes->head == lanes->end)
        return lanes->cutting_ended;
    const SegmentWork *work = work_at(lanes, lanes->head);
    return work->taken < work->decoded || head_is_stuck(lanes);
}

static void free_work(const Lanes *lanes, SegmentWork *work)
{
    for (int i = work->taken; i < work->info.frames; i++)
        fovea_picture_release(&work->pictures[i]);
    free(work->pictures);
    lanes->reader->plugin->free_segment(&work->segment);
}

/* Waits for the tasks, and frees all that they worked on. */
static void stop(Lanes *lanes)
{
    fv_source_close(&lanes->source);
    fv_source_lock(&lanes->source);
    lanes->closed = true;
    fv_source_unlock(&lanes->source);
    for (; lanes->head < lanes->end; lanes->head++)
        free_work(lanes, work_at(lanes, lanes->head));
    for (LaneSlot *slot = lanes->slots; slot < lanes->slots + lanes->slot_count; slot++) {
        lanes->reader->plugin->close_lane(&slot->lane);
        if (slot->queue)
            fv_queue_destroy(lanes->params.pool->device, slot->queue);
    }
    lanes->slot_count = 0;
    lanes->reader->supply = NULL;
}

static bool supply_frame(FrameSupply *supply, Decoded *decoded)
{
    Lanes *lanes = (Lanes *)((char *)supply - offsetof(Lanes, supply));
    fv_source_lock(&lanes->source);
    while (!lanes->source.threaded && !fv_lanes_ready(lanes))
        fv_source_help(&lanes->source, true);
    SegmentWork *first = work_at(lanes, lanes->head);
    if (lanes->head == lanes->end || first->taken == first->decoded) {
        fv_source_unlock(&lanes->source);
        stop(lanes);
        return false;
    }
    const FoveaPicture picture = first->pictures[first->taken++];
    SegmentWork work = *first;
    lanes->head += work.taken == work.info.frames;
    lanes->held--;
    lanes->frames_taken++;
    fv_source_wake(&lanes->source);
    fv_source_unlock(&lanes->source);

    lanes->reader->plugin->accept(lanes->decoder, work.segment, decoded);
    decoded->picture = picture;
    decoded->by_hardware = work.by_hardware;
    if (work.taken == work.info.frames)
        free_work(lanes, &work);
    return true;
}

Lanes *fv_lanes_open(Reader *reader, const LanesParams *params, TaskSource *consumer)
{
    Decoder *decoder = fv_reader_decoder(reader);
    const int longest = params->hardware ? LONGEST_HARDWARE_GOP : LONGEST_SOFTWARE_GOP;
    if ((!params->software && !params->hardware) ||
        !reader->plugin->start_cutting(decoder, longest))
        return NULL;
    Lanes *lanes = calloc(1, sizeof(*lanes));
    if (!lanes)
        return NULL;
    lanes->source = (TaskSource){&lanes_class, consumer->scheduler, consumer->threaded};
    lanes->supply = (FrameSupply){supply_frame};
    lanes->reader = reader;
    lanes->decoder = decoder;
    lanes->params = *params;
    lanes->consumer = consumer;
    lanes->started = fv_clock_seconds();
    lanes->hardware_works = params->hardware > 0;
    lanes->caution = 1;
    lanes->slot_count = imin(params->hardware + params->software, MAX_LANES);
    for (int i = 0; i < params->hardware; i++)
        lanes->slots[i].hardware = true;

    if (cut(lanes, lanes->ring) == FOVEA_OK)
        add_work(lanes);
    if (!lanes->end || (!params->hardware && !software_is_useful(params, lanes->ring))) {
        fv_lanes_close(&lanes);
        return NULL;
    }
    reader->supply = &lanes->supply;
    fv_source_lock(&lanes->source);
    fv_source_wake(&lanes->source);
    fv_source_unlock(&lanes->source);
    return lanes;
}

void fv_lanes_close(Lanes **lanes)
{
    if (!*lanes)
        return;
    stop(*lanes);
    free(*lanes);
    *lanes = NULL;
}
