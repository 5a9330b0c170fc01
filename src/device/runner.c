#include "device/runner.h"

#include <string.h>

#include "device/internal.h"
#include "device/timeline.h"

typedef struct Slot {
    Loader loaders[2]; /* of the pictures, and of their conversions */
    Queue *queue;
    Fence *loaded, *done;
    uint8_t *block;           /* holds the slot's buffers, unless they are kept apart */
    void **buffers;           /* by index in the plan; NULL for those that are not the slot's */
    Command *commands;        /* room to list one frame's */
    void **args;              /* by launch: its own copy, if the launch is timed */
    Recording *recordings[2]; /* for a scored and a skipped frame */
} Slot;

struct Runner {
    Device *device;
    const Plan *plan;
    bool apart;             /* every buffer is an allocation of its own */
    const Kernel **kernels; /* by launch */
    void **shared;          /* by buffer: the memory that belongs to no slot */
    size_t *offsets;        /* by buffer, in a slot's block and in its totals */
    size_t totals_size, zeroed_size, planes_size, block_size; /* leading parts of a block */
    uint8_t *totals; /* pinned; `totals_size` bytes for each slot */
    int opening;     /* frames that may stand in for those before the start */
    int slot_count;
    Slot slots[];
};

static int slot_index(const Runner *runner, int64_t frame)
{
    assert(frame >= 0);
    return (int)(frame % runner->slot_count);
}

static uint8_t *host_totals(const Runner *runner, int64_t frame)
{
    return runner->totals + slot_index(runner, frame) * runner->totals_size;
}

/* Places the buffers of one kind from `offset` on, and returns where they end. */
static size_t place(Runner *runner, BufferKind kind, size_t offset)
{
    const Plan *plan = runner->plan;
    for (int i = 0; i < plan->buffer_count; i++) {
        if (plan->buffers[i].kind == kind && !plan->buffers[i].joined) {
            runner->offsets[i] = offset;
            offset += align_up(plan->buffers[i].size, BUFFER_ALIGNMENT);
        }
    }
    return offset;
}

/* Lists a zeroing of all that starts zeroed, or a reading of all totals. */
static Command *list_transfers(const Runner *runner, int64_t frame, CommandKind kind, Command *next)
{
    const Slot *slot = &runner->slots[slot_index(runner, frame)];
    const bool zero = kind == COMMAND_ZERO;
    uint8_t *host = host_totals(runner, frame);
    if (!runner->apart) {
        const size_t size = zero ? runner->zeroed_size : runner->totals_size;
        *next++ = (Command){kind, .device = slot->block, .host = host, .size = size};
        return next;
    }
    for (int i = 0; i < runner->plan->buffer_count; i++) {
        const PlanBuffer *buffer = &runner->plan->buffers[i];
        if (buffer->kind == BUFFER_TOTALS || (zero && buffer->kind == BUFFER_ZEROED))
            *next++ = (Command){kind, .device = slot->buffers[i], .size = buffer->size,
                                .host = zero ? NULL : host + runner->offsets[i]};
    }
    return next;
}

static void *address_of(const Runner *runner, int64_t frame, Buffer buffer)
{
    if (!buffer.id)
        return NULL;
    const PlanBuffer *entry = &runner->plan->buffers[buffer.id - 1];
    if (entry->kind == BUFFER_TABLE || (entry->kind == BUFFER_HISTORY && frame < entry->age))
        return runner->shared[buffer.id - 1];
    if (entry->kind == BUFFER_JOINED)
        return runner->shared[entry->plane.id - 1];
    if (entry->kind == BUFFER_HISTORY)
        buffer = entry->plane;
    return runner->slots[slot_index(runner, frame - entry->age)].buffers[buffer.id - 1];
}

/* Once the history is full, it is the same for all of a slot's frames. */
static Timeline timeline_of(const Runner *runner, int64_t frame)
{
    const int history = runner->plan->history;
    if (frame > history)
        frame = history + (frame - history) % runner->slot_count;
    return (Timeline){(int)frame, runner->opening ? runner->opening : history + 1,
                      runner->slot_count};
}

static Command launch_command(const Runner *runner, int64_t frame, int index)
{
    const Launch *launch = &runner->plan->launches[index].launch;
    Dispatch dispatch = {runner->kernels[index], launch->group_size, launch->groups_x,
                         launch->groups_y,       launch->args,       launch->args_size};
    if (launch->timed) {
        Timeline *args = runner->slots[slot_index(runner, frame)].args[index];
        *args = timeline_of(runner, frame);
        dispatch.args = args;
    }
    for (int b = 0; b < MAX_LAUNCH_BUFFERS; b++) {
        dispatch.buffers[b] = address_of(runner, frame, launch->buffers[b]);
        if (dispatch.buffers[b])
            dispatch.buffer_count = b + 1;
    }
    return (Command){COMMAND_LAUNCH, dispatch};
}

/* Zeroing comes last, for the slot's next frame, whose loading already writes to the totals. */
static int list_commands(const Runner *runner, int64_t frame, bool skipped, Command *commands)
{
    const Plan *plan = runner->plan;
    Command *next = commands;
    for (int i = 0; i < plan->launch_count; i++)
        if (!runs_at_load(plan, &plan->launches[i]) && (!skipped || plan->launches[i].every_frame))
            *next++ = launch_command(runner, frame, i);
    next = list_transfers(runner, frame, COMMAND_READ_BACK, next);
    next = list_transfers(runner, frame, COMMAND_ZERO, next);
    return (int)(next - commands);
}

/* The slot whose scratch memory this one uses. A long history needs many more slots than there are
 * frames in flight, so they are cut into runs of at least that many, which all use the first's. */
static int scratch_owner(const Runner *runner, int index)
{
    const int slots = runner->slot_count;
    const int runs = runner->plan->joins_planes ? slots / (slots - runner->plan->history) : 1;
    return index - ceil_div(index * runs / slots * slots, runs);
}

static bool owns_buffer(const Runner *runner, int index, const PlanBuffer *buffer)
{
    if (buffer->kind == BUFFER_SCRATCH)
        return scratch_owner(runner, index) == index;
    return buffer->kind < BUFFER_SCRATCH && !buffer->joined;
}

static FoveaStatus allocate_buffers(Runner *runner, int index, FoveaError *error)
{
    const Plan *plan = runner->plan;
    Slot *slot = &runner->slots[index];
    const Slot *owner = &runner->slots[scratch_owner(runner, index)];
    if (!runner->apart)
        TRY(fv_device_alloc(runner->device, FOVEA_MEMORY_DEVICE,
                            owner == slot ? runner->block_size : runner->planes_size,
                            (void **)&slot->block, error));
    for (int i = 0; i < plan->buffer_count; i++) {
        const PlanBuffer *buffer = &plan->buffers[i];
        if (buffer->joined)
            slot->buffers[i] = (uint8_t *)runner->shared[i] + index * history_stride(buffer->size);
        else if (!owns_buffer(runner, index, buffer))
            slot->buffers[i] = owner->buffers[i];
        else if (runner->apart)
            TRY(fv_device_alloc(runner->device, FOVEA_MEMORY_DEVICE, buffer->size,
                                &slot->buffers[i], error));
        else
            slot->buffers[i] = slot->block + runner->offsets[i];
    }
    return FOVEA_OK;
}

static FoveaStatus copy_timed_args(const Plan *plan, Slot *slot, FoveaError *error)
{
    if (!(slot->args = (void **)calloc(plan->launch_count + 1, sizeof(void *))))
        return fv_no_memory(error);
    for (int i = 0; i < plan->launch_count; i++) {
        const Launch *launch = &plan->launches[i].launch;
        if (!launch->timed)
            continue;
        assert(launch->args_size >= sizeof(Timeline));
        if (!(slot->args[i] = malloc(launch->args_size)))
            return fv_no_memory(error);
        memcpy(slot->args[i], launch->args, launch->args_size);
    }
    return FOVEA_OK;
}

static FoveaStatus create_slot(Runner *runner, int index, const Kernel *ingest, FoveaError *error)
{
    const Plan *plan = runner->plan;
    const Backend *backend = runner->device->backend;
    Driver *driver = runner->device->driver;
    Slot *slot = &runner->slots[index];

    slot->buffers = (void **)calloc(plan->buffer_count, sizeof(void *));
    slot->commands = calloc(plan->launch_count + 2 * plan->buffer_count, sizeof(Command));
    if (!slot->buffers || !slot->commands)
        return fv_no_memory(error);
    TRY(copy_timed_args(plan, slot, error));
    TRY(allocate_buffers(runner, index, error));
    TRY(backend->create_queue(driver, &slot->queue, error));
    TRY(backend->create_fence(driver, &slot->loaded, error));
    TRY(backend->create_fence(driver, &slot->done, error));

    for (int converted = 0; converted < 2; converted++) {
        Loader *loader = &slot->loaders[converted];
        *loader = (Loader){runner->device, plan, ingest, slot->queue,
                           .excess = address_of(runner, index, plan->excess)};
        for (int side = 0; side < 2; side++)
            for (int p = 0; p < 3; p++)
                loader->planes[side][p] =
                    address_of(runner, index, plan->planes[converted][side][p]);
    }

    const Command *end = list_transfers(runner, index, COMMAND_ZERO, slot->commands);
    return backend->submit(driver, slot->queue, slot->commands, (int)(end - slot->commands), error);
}

static FoveaStatus create_shared_buffers(Runner *runner, FoveaError *error)
{
    for (int i = 0; i < runner->plan->buffer_count; i++) {
        const PlanBuffer *buffer = &runner->plan->buffers[i];
        if (!buffer->joined && buffer->kind != BUFFER_TABLE && buffer->kind != BUFFER_HISTORY)
            continue;
        const size_t size =
            buffer->joined ? runner->slot_count * history_stride(buffer->size) : buffer->size;
        TRY(fv_device_alloc(runner->device, FOVEA_MEMORY_DEVICE, size, &runner->shared[i], error));
        if (buffer->kind == BUFFER_TABLE)
            TRY(fv_device_copy(runner->device, (Rows){FOVEA_MEMORY_DEVICE, runner->shared[i]},
                               (Rows){FOVEA_MEMORY_HOST, buffer->table}, size, 1, error));
    }
    return FOVEA_OK;
}

static FoveaStatus prepare(Runner *runner, FoveaError *error)
{
    const Plan *plan = runner->plan;
    Device *device = runner->device;
    runner->kernels = (const Kernel **)calloc(plan->launch_count + 1, sizeof(Kernel *));
    runner->shared = (void **)calloc(plan->buffer_count, sizeof(void *));
    runner->offsets = calloc(plan->buffer_count, sizeof(size_t));
    if (!runner->kernels || !runner->shared || !runner->offsets)
        return fv_no_memory(error);

    const Kernel *ingest;
    TRY(fv_device_kernel(device, "device", "ingest", &ingest, error));
    for (int i = 0; i < plan->launch_count; i++)
        TRY(fv_device_kernel(device, plan->launches[i].module, plan->launches[i].launch.kernel,
                             &runner->kernels[i], error));
    TRY(create_shared_buffers(runner, error));

    runner->totals_size = place(runner, BUFFER_TOTALS, 0);
    runner->zeroed_size = place(runner, BUFFER_ZEROED, runner->totals_size);
    runner->planes_size = place(runner, BUFFER_PLANE, runner->zeroed_size);
    runner->block_size = fv_place_scratch(plan, runner->planes_size, runner->offsets);
    TRY(fv_device_alloc(device, FOVEA_MEMORY_HOST, runner->slot_count * runner->totals_size,
                        (void **)&runner->totals, error));
    for (int i = 0; i < runner->slot_count; i++)
        TRY(create_slot(runner, i, ingest, error));
    return FOVEA_OK;
}

FoveaStatus fv_runner_create(Runner **handle, Device *device, const Plan *plan, int slots,
                             FoveaError *error)
{
    *handle = NULL;
    if (plan->status < 0)
        return fv_fail(error, plan->status, "%s", plan->fault);
    if (slots <= plan->history)
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "%d slots cannot hold %d earlier frames", slots,
                       plan->history);

    Runner *runner = calloc(1, sizeof(*runner) + slots * sizeof(Slot));
    if (!runner)
        return fv_no_memory(error);
    const Backend *backend = device->backend;
    runner->device = device;
    runner->plan = plan;
    runner->apart = backend->keeps_buffers_apart && backend->keeps_buffers_apart(device->driver);
    runner->slot_count = slots;
    const FoveaStatus status = prepare(runner, error);
    if (status < 0)
        fv_runner_destroy(&runner);
    *handle = runner;
    return status;
}

static void destroy_slot(Runner *runner, int index)
{
    Slot *slot = &runner->slots[index];
    Device *device = runner->device;
    const Backend *backend = device->backend;
    for (int i = 0; i < COUNT(slot->recordings); i++)
        if (slot->recordings[i])
            backend->destroy_recording(device->driver, slot->recordings[i]);
    if (slot->loaded)
        backend->destroy_fence(device->driver, slot->loaded);
    if (slot->done)
        backend->destroy_fence(device->driver, slot->done);
    if (slot->queue)
        backend->destroy_queue(device->driver, slot->queue);
    for (int i = 0; i < COUNT(slot->loaders); i++)
        fv_loader_release(&slot->loaders[i]);
    for (int i = 0; runner->apart && slot->buffers && i < runner->plan->buffer_count; i++)
        if (owns_buffer(runner, index, &runner->plan->buffers[i]))
            fv_device_free(device, FOVEA_MEMORY_DEVICE, slot->buffers[i]);
    for (int i = 0; slot->args && i < runner->plan->launch_count; i++)
        free(slot->args[i]);
    free((void *)slot->args);
    fv_device_free(device, FOVEA_MEMORY_DEVICE, slot->block);
    free((void *)slot->buffers);
    free(slot->commands);
}

void fv_runner_destroy(Runner **handle)
{
    Runner *runner = *handle;
    if (!runner)
        return;
    Device *device = runner->device;
    /* Slots read each other's planes, so all must be idle before any is freed. */
    for (int i = 0; i < runner->slot_count; i++)
        if (runner->slots[i].queue)
            device->backend->finish(device->driver, runner->slots[i].queue, NULL);
    for (int i = 0; i < runner->slot_count; i++)
        destroy_slot(runner, i);
    for (int i = 0; runner->shared && i < runner->plan->buffer_count; i++)
        fv_device_free(device, FOVEA_MEMORY_DEVICE, runner->shared[i]);
    fv_device_free(device, FOVEA_MEMORY_HOST, runner->totals);
    free((void *)runner->kernels);
    free((void *)runner->shared);
    free(runner->offsets);
    free(runner);
    *handle = NULL;
}

/* The first frame stands in for those before the clip's start. Each gets a copy of its own, since
 * a launch may not be given one buffer twice. */
static FoveaStatus copy_first_frame(const Runner *runner, FoveaError *error)
{
    const Device *device = runner->device;
    for (int i = 0; i < runner->plan->buffer_count; i++) {
        const PlanBuffer *buffer = &runner->plan->buffers[i];
        if (buffer->kind != BUFFER_HISTORY)
            continue;
        const ptrdiff_t size = (ptrdiff_t)buffer->size;
        const Rows from = {FOVEA_MEMORY_DEVICE, address_of(runner, 0, buffer->plane), size};
        const Rows to = {FOVEA_MEMORY_DEVICE, runner->shared[i], size};
        TRY(device->backend->copy(device->driver, runner->slots[0].queue, to, from, size, 1,
                                  error));
    }
    return FOVEA_OK;
}

/* Fills the buffers that later frames read too. */
static FoveaStatus submit_load(Runner *runner, Slot *slot, int64_t frame, const FoveaPicture *ref,
                               const FoveaPicture *dis, FoveaError *error)
{
    const Plan *plan = runner->plan;
    const Device *device = runner->device;
    TRY(fv_load_pictures(&slot->loaders[0], ref, dis, error));
    if (!plan->history)
        return FOVEA_OK;

    int count = 0;
    for (int i = 0; i < plan->launch_count; i++)
        if (runs_at_load(plan, &plan->launches[i]))
            slot->commands[count++] = launch_command(runner, frame, i);
    if (count)
        TRY(device->backend->submit(device->driver, slot->queue, slot->commands, count, error));
    if (frame == 0)
        TRY(copy_first_frame(runner, error));
    return device->backend->signal(device->driver, slot->queue, slot->loaded, error);
}

FoveaStatus fv_runner_load(Runner *runner, int64_t frame, const FoveaPicture *ref,
                           const FoveaPicture *dis, FoveaError *error)
{
    const Device *device = runner->device;
    Slot *slot = &runner->slots[slot_index(runner, frame)];
    const FoveaStatus status = submit_load(runner, slot, frame, ref, dis, error);
    /* No wait follows a failure, so the pictures must be free at once. */
    if (status < 0)
        device->backend->finish(device->driver, slot->queue, NULL);
    return status;
}

void fv_plan_read_converted(Plan *plan, bool converted)
{
    plan->converted = converted;
}

FoveaStatus fv_runner_load_converted(Runner *runner, int64_t frame, const FoveaPicture pair[2],
                                     FoveaError *error)
{
    Slot *slot = &runner->slots[slot_index(runner, frame)];
    const FoveaStatus status =
        fv_load_pictures(&slot->loaders[1], &pair[SIDE_REF], &pair[SIDE_DIS], error);
    return status < 0 ? fv_queue_finish(runner->device, slot->queue, status, error) : status;
}

void fv_runner_open_with(Runner *runner, int frames)
{
    assert(frames <= runner->slot_count);
    runner->opening = frames;
}

static FoveaStatus submit_frame(Runner *runner, Slot *slot, int64_t frame, bool skipped,
                                FoveaError *error)
{
    const Backend *backend = runner->device->backend;
    Driver *driver = runner->device->driver;
    for (int age = 1; age <= runner->plan->history && age <= frame; age++)
        TRY(backend->wait(driver, slot->queue,
                          runner->slots[slot_index(runner, frame - age)].loaded, error));
    const int mirrored = imin(runner->opening - 1, runner->plan->history);
    for (int64_t later = frame + 1; later <= mirrored; later++)
        TRY(backend->wait(driver, slot->queue, runner->slots[later].loaded, error));

    /* Once the history is full, a slot's frames all have the same addresses. */
    const bool repeats = backend->record && frame >= runner->plan->history;
    Recording **recording = &slot->recordings[skipped];
    if (!repeats) {
        const int count = list_commands(runner, frame, skipped, slot->commands);
        TRY(backend->submit(driver, slot->queue, slot->commands, count, error));
    } else {
        if (!*recording) {
            const int count = list_commands(runner, frame, skipped, slot->commands);
            TRY(backend->record(driver, slot->commands, count, recording, error));
        }
        TRY(backend->replay(driver, slot->queue, *recording, error));
    }
    return backend->signal(driver, slot->queue, slot->done, error);
}

FoveaStatus fv_runner_launch(Runner *runner, int64_t frame, bool skipped, FoveaError *error)
{
    const Device *device = runner->device;
    Slot *slot = &runner->slots[slot_index(runner, frame)];
    const FoveaStatus status = submit_frame(runner, slot, frame, skipped, error);
    if (status < 0)
        device->backend->finish(device->driver, slot->queue, NULL);
    return status;
}

FoveaStatus fv_runner_wait(Runner *runner, int64_t frame, bool *clamped, FoveaError *error)
{
    const Device *device = runner->device;
    const Slot *slot = &runner->slots[slot_index(runner, frame)];
    TRY(device->backend->wait(device->driver, NULL, slot->done, error));
    *clamped = *(const uint32_t *)fv_runner_totals(runner, frame, runner->plan->excess) != 0;
    return FOVEA_OK;
}

const void *fv_runner_totals(const Runner *runner, int64_t frame, Buffer totals)
{
    return host_totals(runner, frame) + runner->offsets[totals.id - 1];
}
