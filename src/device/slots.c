/* Creates and destroys a runner: lays a plan's buffers out, and allocates them for each slot. */
#include "device/slots.h"

#include <string.h>

#include "device/timeline.h"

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

/* The slot whose scratch memory this one uses. A long history needs many more slots than there are
 * frames in flight. The slots are then cut into runs that are each at least as long as the number
 * in flight, and the Nth slot of every run shares the memory of the first run's Nth. */
static int scratch_owner(const Runner *runner, int index)
{
    const int slots = runner->slot_count;
    const int runs = runner->plan->joins_planes ? slots / (slots - runner->plan->history) : 1;
    const int run = index * runs / slots;
    return index - ceil_div(run * slots, runs);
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
                           .excess = fv_address_of(runner, index, plan->excess)};
        for (int side = 0; side < 2; side++)
            for (int p = 0; p < 3; p++)
                loader->planes[side][p] =
                    fv_address_of(runner, index, plan->planes[converted][side][p]);
    }

    const Command *end = fv_list_transfers(runner, index, COMMAND_ZERO, slot->commands);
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
