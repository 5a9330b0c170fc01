/* Launches and copies outside a plan, each of which waits for its own work. */
#include "device/queue.h"

#include "device/internal.h"

FoveaStatus fv_queue_create(Device *device, Queue **queue, FoveaError *error)
{
    return device->backend->create_queue(device->driver, queue, error);
}

void fv_queue_destroy(Device *device, Queue *queue)
{
    device->backend->destroy_queue(device->driver, queue);
}

FoveaStatus fv_queue_finish(Device *device, Queue *queue, FoveaStatus status, FoveaError *error)
{
    if (status >= 0)
        return device->backend->finish(device->driver, queue, error);
    device->backend->finish(device->driver, queue, NULL);
    return status;
}

FoveaStatus fv_queue_launch(Device *device, Queue *queue, const char *module, const Launch *launch,
                            void *const *buffers, FoveaError *error)
{
    Dispatch dispatch = {NULL,         launch->group_size, launch->groups_x, launch->groups_y,
                         launch->args, launch->args_size};
    TRY(fv_device_kernel(device, module, launch->kernel, &dispatch.kernel, error));
    for (; buffers[dispatch.buffer_count]; dispatch.buffer_count++)
        dispatch.buffers[dispatch.buffer_count] = buffers[dispatch.buffer_count];
    const Command command = {COMMAND_LAUNCH, dispatch};
    const FoveaStatus status = device->backend->submit(device->driver, queue, &command, 1, error);
    return fv_queue_finish(device, queue, status, error);
}

FoveaStatus fv_queue_copy(Device *device, Queue *queue, Rows to, Rows from, size_t size, int height,
                          FoveaError *error)
{
    const FoveaStatus status =
        device->backend->copy(device->driver, queue, to, from, size, height, error);
    return fv_queue_finish(device, queue, status, error);
}
