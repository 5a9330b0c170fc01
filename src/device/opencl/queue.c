/* Queues, fences and the work that goes into them. A queue is an in-order command queue, and a
 * fence is the event of a marker. Nothing here waits for the device unless it is asked to.
 *
 * One thread at a time enqueues work, a whole list of commands in one turn. A kernel holds a
 * launch's arguments until it is enqueued, so launches must take turns anyway. And NVIDIA's driver
 * has one lock for all queues: threads that contend for it at every call are three times slower
 * together than one alone. */
#include "device/opencl/opencl.h"

typedef struct Marker {
    ClEvent event; /* NULL until the first signal */
} Marker;

FoveaStatus fv_opencl_create_queue(Driver *driver, Queue **queue, FoveaError *error)
{
    const Opencl *cl = (const Opencl *)driver;
    ClResult result;
    *queue = (Queue *)cl->api.clCreateCommandQueue(cl->context, cl->device.id, 0, &result);
    return fv_opencl_check(result, "create a queue", error);
}

void fv_opencl_destroy_queue(Driver *driver, Queue *queue)
{
    fv_opencl_finish(driver, queue, NULL);
    ((const Opencl *)driver)->api.clReleaseCommandQueue((ClQueue)queue);
}

FoveaStatus fv_opencl_finish(Driver *driver, Queue *queue, FoveaError *error)
{
    const Opencl *cl = (const Opencl *)driver;
    return fv_opencl_check(cl->api.clFinish((ClQueue)queue), "finish work", error);
}

/* One side of a copy. */
typedef struct CopySide {
    ClBuffer buffer; /* NULL for the host */
    void *host;
    size_t offset, stride;
    size_t origin[3]; /* the offset, as OpenCL wants it for a rectangle */
} CopySide;

static FoveaStatus describe_side(Opencl *cl, Rows rows, CopySide *side, FoveaError *error)
{
    *side = (CopySide){.host = rows.data, .stride = (size_t)rows.stride};
    if (rows.memory == FOVEA_MEMORY_HOST)
        return FOVEA_OK;
    Location location;
    TRY(fv_opencl_locate(cl, rows.data, &location, error));
    side->buffer = location.buffer;
    side->offset = location.offset;
    side->origin[0] = location.offset;
    return FOVEA_OK;
}

static ClResult copy_rectangle(const OpenclApi *api, ClQueue queue, const CopySide *to,
                               const CopySide *from, size_t size, size_t height)
{
    const size_t extent[3] = {size, height, 1};
    if (!from->buffer)
        return api->clEnqueueWriteBufferRect(queue, to->buffer, false, to->origin, from->origin,
                                             extent, to->stride, 0, from->stride, 0, from->host, 0,
                                             NULL, NULL);
    if (!to->buffer)
        return api->clEnqueueReadBufferRect(queue, from->buffer, false, from->origin, to->origin,
                                            extent, from->stride, 0, to->stride, 0, to->host, 0,
                                            NULL, NULL);
    return api->clEnqueueCopyBufferRect(queue, from->buffer, to->buffer, from->origin, to->origin,
                                        extent, from->stride, 0, to->stride, 0, 0, NULL, NULL);
}

static FoveaStatus copy(Opencl *cl, ClQueue queue, Rows to_rows, Rows from_rows, size_t size,
                        int height, FoveaError *error)
{
    CopySide to, from;
    TRY(describe_side(cl, to_rows, &to, error));
    TRY(describe_side(cl, from_rows, &from, error));
    assert(to.buffer || from.buffer);

    const bool contiguous = height == 1 || (to.stride == size && from.stride == size);
    ClResult result;
    if (contiguous && !from.buffer)
        result = cl->api.clEnqueueWriteBuffer(queue, to.buffer, false, to.offset, size * height,
                                              from.host, 0, NULL, NULL);
    else if (contiguous && !to.buffer)
        result = cl->api.clEnqueueReadBuffer(queue, from.buffer, false, from.offset, size * height,
                                             to.host, 0, NULL, NULL);
    else
        result = copy_rectangle(&cl->api, queue, &to, &from, size, height);
    return fv_opencl_check(result, "copy", error);
}

FoveaStatus fv_opencl_copy(Driver *driver, Queue *queue, Rows to, Rows from, size_t size,
                           int height, FoveaError *error)
{
    Opencl *cl = (Opencl *)driver;
    mutex_lock(&cl->enqueue_lock);
    const FoveaStatus status = copy(cl, (ClQueue)queue, to, from, size, height, error);
    mutex_unlock(&cl->enqueue_lock);
    return status;
}

static ClResult enqueue_kernel(const OpenclApi *api, ClQueue queue, ClKernel kernel,
                               const Dispatch *dispatch, const Location *buffers)
{
    uint64_t offsets[MAX_LAUNCH_BUFFERS];
    ClResult result =
        api->clSetKernelArg(kernel, PARAMETER_ARGS, dispatch->args_size, dispatch->args);
    for (int i = 0; i < MAX_LAUNCH_BUFFERS && result == OCL_SUCCESS; i++) {
        offsets[i] = buffers[i].offset;
        result = api->clSetKernelArg(kernel, PARAMETER_FIRST_BUFFER + i, sizeof(ClBuffer),
                                     (const void *)&buffers[i].buffer);
    }
    if (result == OCL_SUCCESS)
        result = api->clSetKernelArg(kernel, PARAMETER_OFFSETS, sizeof(offsets), offsets);
    if (result != OCL_SUCCESS)
        return result;
    const size_t group[2] = {dispatch->group_size, 1};
    const size_t grid[2] = {group[0] * dispatch->groups_x, dispatch->groups_y};
    return api->clEnqueueNDRangeKernel(queue, kernel, 2, NULL, grid, group, 0, NULL, NULL);
}

static FoveaStatus launch(Opencl *cl, ClQueue queue, const Dispatch *dispatch, FoveaError *error)
{
    Location buffers[MAX_LAUNCH_BUFFERS] = {{0}};
    for (int i = 0; i < dispatch->buffer_count; i++)
        TRY(fv_opencl_locate(cl, dispatch->buffers[i], &buffers[i], error));
    ClKernel kernel = ((const EntryPoint *)dispatch->kernel)->kernel;
    return fv_opencl_check(enqueue_kernel(&cl->api, queue, kernel, dispatch, buffers),
                           "launch a kernel", error);
}

static FoveaStatus zero(Opencl *cl, ClQueue queue, void *address, size_t size, FoveaError *error)
{
    static const uint32_t pattern = 0;
    Location at;
    TRY(fv_opencl_locate(cl, address, &at, error));
    /* A driver may write one pattern for each work-item, so words are quicker than bytes. */
    const size_t pattern_size = (at.offset | size) % sizeof(pattern) ? 1 : sizeof(pattern);
    return fv_opencl_check(cl->api.clEnqueueFillBuffer(queue, at.buffer, &pattern, pattern_size,
                                                       at.offset, size, 0, NULL, NULL),
                           "zero memory", error);
}

static FoveaStatus enqueue(Opencl *cl, ClQueue queue, const Command *command, FoveaError *error)
{
    if (command->kind == COMMAND_LAUNCH)
        return launch(cl, queue, &command->dispatch, error);
    if (command->kind == COMMAND_ZERO)
        return zero(cl, queue, command->device, command->size, error);
    return copy(cl, queue, (Rows){FOVEA_MEMORY_HOST, command->host},
                (Rows){FOVEA_MEMORY_DEVICE, command->device}, command->size, 1, error);
}

FoveaStatus fv_opencl_submit(Driver *driver, Queue *queue, const Command *commands, int count,
                             FoveaError *error)
{
    Opencl *cl = (Opencl *)driver;
    FoveaStatus status = FOVEA_OK;
    mutex_lock(&cl->enqueue_lock);
    for (int i = 0; i < count && status == FOVEA_OK; i++)
        status = enqueue(cl, (ClQueue)queue, &commands[i], error);
    mutex_unlock(&cl->enqueue_lock);
    return status;
}

FoveaStatus fv_opencl_create_fence(Driver *driver, Fence **fence, FoveaError *error)
{
    (void)driver;
    *fence = calloc(1, sizeof(Marker));
    return *fence ? FOVEA_OK : fv_no_memory(error);
}

/* Another thread may be waiting for the old event, and then holds a reference of its own. */
static void replace_event(Opencl *cl, Marker *marker, ClEvent event)
{
    mutex_lock(&cl->lock);
    ClEvent old = marker->event;
    marker->event = event;
    mutex_unlock(&cl->lock);
    if (old)
        cl->api.clReleaseEvent(old);
}

void fv_opencl_destroy_fence(Driver *driver, Fence *fence)
{
    replace_event((Opencl *)driver, (Marker *)fence, NULL);
    free(fence);
}

FoveaStatus fv_opencl_signal(Driver *driver, Queue *queue, Fence *fence, FoveaError *error)
{
    Opencl *cl = (Opencl *)driver;
    ClEvent event;
    mutex_lock(&cl->enqueue_lock);
    ClResult result = cl->api.clEnqueueMarkerWithWaitList((ClQueue)queue, 0, NULL, &event);
    if (result == OCL_SUCCESS) {
        replace_event(cl, (Marker *)fence, event);
        /* Work need not start before its queue is flushed, which another queue's wait does not do.
         */
        result = cl->api.clFlush((ClQueue)queue);
    }
    mutex_unlock(&cl->enqueue_lock);
    return fv_opencl_check(result, "set a fence", error);
}

static ClResult hold_back(Opencl *cl, ClQueue queue, ClEvent event)
{
    mutex_lock(&cl->enqueue_lock);
    const ClResult result = cl->api.clEnqueueBarrierWithWaitList(queue, 1, &event, NULL);
    mutex_unlock(&cl->enqueue_lock);
    return result;
}

FoveaStatus fv_opencl_wait(Driver *driver, Queue *queue, Fence *fence, FoveaError *error)
{
    Opencl *cl = (Opencl *)driver;
    mutex_lock(&cl->lock);
    ClEvent event = ((const Marker *)fence)->event;
    if (event)
        cl->api.clRetainEvent(event);
    mutex_unlock(&cl->lock);
    if (!event)
        return FOVEA_OK;

    const ClResult result =
        queue ? hold_back(cl, (ClQueue)queue, event) : cl->api.clWaitForEvents(1, &event);
    cl->api.clReleaseEvent(event);
    return fv_opencl_check(result, queue ? "order two queues" : "finish a frame", error);
}
