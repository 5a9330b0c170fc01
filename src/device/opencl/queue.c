/* Queues and fences, and the work that goes into them, as orders for the submitter. A queue is an
 * in-order command queue, and a fence is the event of a marker. */
#include <string.h>

#include "device/opencl/opencl.h"

/* Mesa's rusticl 26.2 gave wrong results and a corrupt heap when several queues ran at once on
 * llvmpipe. So on a platform that is not the vendor's own, the first queue serves as all. */
FoveaStatus fv_opencl_create_queue(Driver *driver, Queue **queue, FoveaError *error)
{
    const Opencl *cl = (const Opencl *)driver;
    if (cl->device.third_party && cl->own_queue) {
        *queue = (Queue *)cl->own_queue;
        return FOVEA_OK;
    }
    ClResult result;
    *queue = (Queue *)cl->api.clCreateCommandQueue(cl->context, cl->device.id, 0, &result);
    return fv_opencl_check(result, "create a queue", error);
}

void fv_opencl_destroy_queue(Driver *driver, Queue *queue)
{
    const Opencl *cl = (const Opencl *)driver;
    fv_opencl_finish(driver, queue, NULL);
    if ((ClQueue)queue != cl->own_queue) /* that lasts until the device is closed */
        cl->api.clReleaseCommandQueue((ClQueue)queue);
}

/* It waits even after a failure, since earlier work may still use the caller's memory. */
FoveaStatus fv_opencl_finish(Driver *driver, Queue *queue, FoveaError *error)
{
    const Opencl *cl = (const Opencl *)driver;
    const FoveaStatus status = fv_submitter_drain(cl->submitter, error);
    const ClResult result = cl->api.clFinish((ClQueue)queue);
    return status < 0 ? status : fv_opencl_check(result, "finish work", error);
}

static FoveaStatus describe_side(Opencl *cl, Rows rows, CopySide *side, FoveaError *error)
{
    side->stride = (size_t)rows.stride;
    if (rows.memory == FOVEA_MEMORY_DEVICE)
        return fv_opencl_locate(cl, rows.data, &side->device, error);
    side->host = rows.data;
    return FOVEA_OK;
}

FoveaStatus fv_opencl_copy(Driver *driver, Queue *queue, Rows to, Rows from, size_t size,
                           int height, FoveaError *error)
{
    Opencl *cl = (Opencl *)driver;
    Order order = {ORDER_COPY, (ClQueue)queue, .copy = {.size = size, .height = (size_t)height}};
    TRY(describe_side(cl, to, &order.copy.to, error));
    TRY(describe_side(cl, from, &order.copy.from, error));
    return fv_submitter_post(cl->submitter, &order, error);
}

static FoveaStatus post_launch(Opencl *cl, Queue *queue, const Dispatch *dispatch,
                               FoveaError *error)
{
    const size_t group_size = (size_t)dispatch->group_size;
    Order order = {
        ORDER_LAUNCH,
        (ClQueue)queue,
        .launch =
            {
                .kernel = ((const EntryPoint *)dispatch->kernel)->kernel,
                .group = {group_size, 1},
                .grid = {group_size * dispatch->groups_x, (size_t)dispatch->groups_y},
                .args_size = dispatch->args_size,
            },
    };
    assert(dispatch->args_size <= sizeof(order.launch.args));
    memcpy(order.launch.args, dispatch->args, dispatch->args_size);
    for (int i = 0; i < dispatch->buffer_count; i++)
        TRY(fv_opencl_locate(cl, dispatch->buffers[i], &order.launch.buffers[i], error));
    return fv_submitter_post(cl->submitter, &order, error);
}

static FoveaStatus post_zero(Opencl *cl, Queue *queue, const Command *command, FoveaError *error)
{
    Order order = {ORDER_ZERO, (ClQueue)queue, .zero = {.size = command->size}};
    TRY(fv_opencl_locate(cl, command->device, &order.zero.start, error));
    return fv_submitter_post(cl->submitter, &order, error);
}

FoveaStatus fv_opencl_submit(Driver *driver, Queue *queue, const Command *commands, int count,
                             FoveaError *error)
{
    Opencl *cl = (Opencl *)driver;
    for (const Command *command = commands; command < commands + count; command++) {
        if (command->kind == COMMAND_LAUNCH)
            TRY(post_launch(cl, queue, &command->dispatch, error));
        else if (command->kind == COMMAND_ZERO)
            TRY(post_zero(cl, queue, command, error));
        else
            TRY(fv_opencl_copy(driver, queue, (Rows){FOVEA_MEMORY_HOST, command->host},
                               (Rows){FOVEA_MEMORY_DEVICE, command->device}, command->size, 1,
                               error));
    }
    return FOVEA_OK;
}

FoveaStatus fv_opencl_create_fence(Driver *driver, Fence **fence, FoveaError *error)
{
    (void)driver;
    Marker *marker = calloc(1, sizeof(*marker));
    *fence = (Fence *)marker;
    return marker ? FOVEA_OK : fv_no_memory(error);
}

void fv_opencl_destroy_fence(Driver *driver, Fence *fence)
{
    const Opencl *cl = (const Opencl *)driver;
    Marker *marker = (Marker *)fence;
    fv_submitter_drain(cl->submitter, NULL);
    if (marker->event)
        cl->api.clReleaseEvent(marker->event);
    free(marker);
}

FoveaStatus fv_opencl_signal(Driver *driver, Queue *queue, Fence *fence, FoveaError *error)
{
    const Order order = {ORDER_SIGNAL, (ClQueue)queue, .marker = (Marker *)fence};
    return fv_submitter_post(((const Opencl *)driver)->submitter, &order, error);
}

static FoveaStatus wait_on_host(const Opencl *cl, const Marker *marker, FoveaError *error)
{
    ClEvent event;
    TRY(fv_submitter_event(cl->submitter, marker, &event, error));
    if (!event)
        return FOVEA_OK;
    const ClResult result = cl->api.clWaitForEvents(1, &event);
    cl->api.clReleaseEvent(event);
    return fv_opencl_check(result, "finish a frame", error);
}

FoveaStatus fv_opencl_wait(Driver *driver, Queue *queue, Fence *fence, FoveaError *error)
{
    const Opencl *cl = (const Opencl *)driver;
    if (!queue)
        return wait_on_host(cl, (const Marker *)fence, error);
    const Order order = {ORDER_WAIT, (ClQueue)queue, .marker = (Marker *)fence};
    return fv_submitter_post(cl->submitter, &order, error);
}
