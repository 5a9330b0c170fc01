/* Turns an order into OpenCL's calls. */
#include "device/opencl/order.h"

#include "util/common.h"

/* The parameters of the entry point in module.cl.in. */
enum { PARAMETER_ARGS, PARAMETER_OFFSETS, PARAMETER_FIRST_BUFFER };

static ClResult copy_rectangle(const OpenclApi *api, ClQueue queue, const CopyOrder *copy)
{
    const CopySide *to = &copy->to, *from = &copy->from;
    const size_t to_origin[3] = {to->device.offset}, from_origin[3] = {from->device.offset};
    const size_t extent[3] = {copy->size, copy->height, 1};
    if (from->host)
        return api->clEnqueueWriteBufferRect(queue, to->device.buffer, false, to_origin,
                                             from_origin, extent, to->stride, 0, from->stride, 0,
                                             from->host, 0, NULL, NULL);
    if (to->host)
        return api->clEnqueueReadBufferRect(queue, from->device.buffer, false, from_origin,
                                            to_origin, extent, from->stride, 0, to->stride, 0,
                                            to->host, 0, NULL, NULL);
    return api->clEnqueueCopyBufferRect(queue, from->device.buffer, to->device.buffer, from_origin,
                                        to_origin, extent, from->stride, 0, to->stride, 0, 0, NULL,
                                        NULL);
}

/* Copies `size` bytes that start `row` rows into each side. */
static ClResult copy_bytes(const OpenclApi *api, ClQueue queue, CopyOrder copy, size_t row,
                           size_t size)
{
    CopySide *to = &copy.to, *from = &copy.from;
    const size_t to_skip = row * to->stride, from_skip = row * from->stride;
    to->device.offset += to_skip;
    from->device.offset += from_skip;
    if (from->host)
        return api->clEnqueueWriteBuffer(queue, to->device.buffer, false, to->device.offset, size,
                                         (const char *)from->host + from_skip, 0, NULL, NULL);
    if (to->host)
        return api->clEnqueueReadBuffer(queue, from->device.buffer, false, from->device.offset,
                                        size, (char *)to->host + to_skip, 0, NULL, NULL);
    copy.size = to->stride = from->stride = size;
    copy.height = 1;
    return copy_rectangle(api, queue, &copy);
}

static ClResult enqueue_copy(const OpenclApi *api, ClQueue queue, const CopyOrder *copy)
{
    assert(copy->to.device.buffer || copy->from.device.buffer);
    if (copy->height == 1 || (copy->to.stride == copy->size && copy->from.stride == copy->size))
        return copy_bytes(api, queue, *copy, 0, copy->size * copy->height);

    /* NVIDIA's driver wants room for a whole stride in a rectangle's last row, where a buffer may
     * end sooner. So that row goes by itself. */
    CopyOrder upper = *copy;
    upper.height--;
    const ClResult result = copy_rectangle(api, queue, &upper);
    return result == OCL_SUCCESS ? copy_bytes(api, queue, *copy, upper.height, copy->size) : result;
}

static ClResult enqueue_zero(const OpenclApi *api, ClQueue queue, const ZeroOrder *zero)
{
    static const uint32_t pattern = 0;
    /* A driver may write one pattern for each work-item, so words are quicker than bytes. */
    const size_t pattern_size =
        (zero->start.offset | zero->size) % sizeof(pattern) ? 1 : sizeof(pattern);
    return api->clEnqueueFillBuffer(queue, zero->start.buffer, &pattern, pattern_size,
                                    zero->start.offset, zero->size, 0, NULL, NULL);
}

static ClResult enqueue_launch(const OpenclApi *api, ClQueue queue, const LaunchOrder *launch)
{
    uint64_t offsets[MAX_LAUNCH_BUFFERS];
    ClResult result =
        api->clSetKernelArg(launch->kernel, PARAMETER_ARGS, launch->args_size, launch->args);
    for (int i = 0; i < MAX_LAUNCH_BUFFERS && result == OCL_SUCCESS; i++) {
        offsets[i] = launch->buffers[i].offset;
        result = api->clSetKernelArg(launch->kernel, PARAMETER_FIRST_BUFFER + i, sizeof(ClBuffer),
                                     (const void *)&launch->buffers[i].buffer);
    }
    if (result == OCL_SUCCESS)
        result = api->clSetKernelArg(launch->kernel, PARAMETER_OFFSETS, sizeof(offsets), offsets);
    if (result != OCL_SUCCESS)
        return result;
    return api->clEnqueueNDRangeKernel(queue, launch->kernel, 2, NULL, launch->grid, launch->group,
                                       0, NULL, NULL);
}

/* Work need not start before its queue is flushed, and another queue's wait does not flush it. */
static ClResult enqueue_signal(const OpenclApi *api, ClQueue queue, ClEvent *event)
{
    const ClResult result = api->clEnqueueMarkerWithWaitList(queue, 0, NULL, event);
    return result == OCL_SUCCESS ? api->clFlush(queue) : result;
}

static ClResult enqueue_wait(const OpenclApi *api, ClQueue queue, const Marker *marker)
{
    if (!marker->event)
        return OCL_SUCCESS;
    return api->clEnqueueBarrierWithWaitList(queue, 1, &marker->event, NULL);
}

FoveaStatus fv_order_enqueue(const OpenclApi *api, const Order *order, ClEvent *event,
                             FoveaError *error)
{
    ClQueue queue = order->queue;
    switch (order->kind) {
    case ORDER_COPY:
        return fv_opencl_check(enqueue_copy(api, queue, &order->copy), "copy", error);
    case ORDER_ZERO:
        return fv_opencl_check(enqueue_zero(api, queue, &order->zero), "zero memory", error);
    case ORDER_LAUNCH:
        return fv_opencl_check(enqueue_launch(api, queue, &order->launch), "launch a kernel",
                               error);
    case ORDER_SIGNAL:
        return fv_opencl_check(enqueue_signal(api, queue, event), "set a fence", error);
    default:
        return fv_opencl_check(enqueue_wait(api, queue, order->marker), "order two queues", error);
    }
}
