/* Turns a plan into the commands of each frame, and submits them. */
#include "device/slots.h"
#include "device/timeline.h"

static uint8_t *host_totals(const Runner *runner, int64_t frame)
{
    return runner->totals + slot_index(runner, frame) * runner->totals_size;
}

Command *fv_list_transfers(const Runner *runner, int64_t frame, CommandKind kind, Command *next)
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

void *fv_address_of(const Runner *runner, int64_t frame, Buffer buffer)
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

/* Once the history is full, all frames of a slot get the same timeline, so that one recording
 * serves them all. */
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
        dispatch.buffers[b] = fv_address_of(runner, frame, launch->buffers[b]);
        if (dispatch.buffers[b])
            dispatch.buffer_count = b + 1;
    }
    return (Command){COMMAND_LAUNCH, dispatch};
}

/* Lists a frame's commands. The zeroing comes last and is for the slot's next frame, because
 * loading that frame already writes to the totals. */
static int list_commands(const Runner *runner, int64_t frame, bool skipped, Command *commands)
{
    const Plan *plan = runner->plan;
    Command *next = commands;
    for (int i = 0; i < plan->launch_count; i++)
        if (!runs_at_load(plan, &plan->launches[i]) && (!skipped || plan->launches[i].every_frame))
            *next++ = launch_command(runner, frame, i);
    next = fv_list_transfers(runner, frame, COMMAND_READ_BACK, next);
    next = fv_list_transfers(runner, frame, COMMAND_ZERO, next);
    return (int)(next - commands);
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
        const Rows from = {FOVEA_MEMORY_DEVICE, fv_address_of(runner, 0, buffer->plane), size};
        const Rows to = {FOVEA_MEMORY_DEVICE, runner->shared[i], size};
        TRY(device->backend->copy(device->driver, runner->slots[0].queue, to, from, size, 1,
                                  error));
    }
    return FOVEA_OK;
}

/* Loads the pictures, and runs the launches whose output later frames read too. */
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

/* The caller does not wait after a failure, so the device must be done with its pictures. */
static FoveaStatus drain_on_failure(const Runner *runner, const Slot *slot, FoveaStatus status)
{
    return status < 0 ? fv_queue_finish(runner->device, slot->queue, status, NULL) : status;
}

FoveaStatus fv_runner_load(Runner *runner, int64_t frame, const FoveaPicture *ref,
                           const FoveaPicture *dis, FoveaError *error)
{
    Slot *slot = &runner->slots[slot_index(runner, frame)];
    return drain_on_failure(runner, slot, submit_load(runner, slot, frame, ref, dis, error));
}

FoveaStatus fv_runner_load_converted(Runner *runner, int64_t frame, const FoveaPicture pair[2],
                                     FoveaError *error)
{
    Slot *slot = &runner->slots[slot_index(runner, frame)];
    const FoveaStatus status =
        fv_load_pictures(&slot->loaders[1], &pair[SIDE_REF], &pair[SIDE_DIS], error);
    return drain_on_failure(runner, slot, status);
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
    if (backend->record && frame >= runner->plan->history) {
        Recording **recording = &slot->recordings[skipped];
        if (!*recording) {
            const int count = list_commands(runner, frame, skipped, slot->commands);
            TRY(backend->record(driver, slot->commands, count, recording, error));
        }
        TRY(backend->replay(driver, slot->queue, *recording, error));
    } else {
        const int count = list_commands(runner, frame, skipped, slot->commands);
        TRY(backend->submit(driver, slot->queue, slot->commands, count, error));
    }
    return backend->signal(driver, slot->queue, slot->done, error);
}

FoveaStatus fv_runner_launch(Runner *runner, int64_t frame, bool skipped, FoveaError *error)
{
    Slot *slot = &runner->slots[slot_index(runner, frame)];
    return drain_on_failure(runner, slot, submit_frame(runner, slot, frame, skipped, error));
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
