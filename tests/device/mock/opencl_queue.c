/* The mock OpenCL loader's queues, events and buffers. */
#include <string.h>

#include "device/intel/probes.h"
#include "device/opencl/probes.h"
#include "opencl.h"

/* NOLINTBEGIN(misc-unused-parameters): the standard dictates them */

typedef struct MockQueue {
    Stream work;
    uint64_t flushed; /* steps */
    struct MockQueue *next;
} MockQueue;

typedef struct MockEvent {
    MockQueue *queue;
    uint64_t steps;
    int references;
} MockEvent;

typedef struct MockBuffer {
    char *memory;
    size_t size;
    bool mapped;
} MockBuffer;

static MockQueue *queues;

/* The last parameters of a command. */
#define EVENTS uint32_t wait_count, const ClEvent *waits, ClEvent *event
#define RECTANGLE                                                                                  \
    const size_t *origin1, const size_t *origin2, const size_t *extent, size_t stride1,            \
        size_t slice1, size_t stride2, size_t slice2

static Stream *work_of(ClQueue queue)
{
    REQUIRE(IS(queue, QUEUE));
    return &((MockQueue *)queue)->work;
}

/* A real driver keeps a released object for as long as work needs it. */
static void run_all_queues(void)
{
    for (MockQueue *queue = queues; queue; queue = queue->next)
        mock_run(&queue->work, queue->work.added);
}

ClQueue clCreateCommandQueue(ClContext context, ClDevice id, uint64_t properties, ClResult *result)
{
    CREATES(result);
    REQUIRE(IS(context, CONTEXT) && !properties);
    MockQueue *queue = mock_new(sizeof(*queue), QUEUE);
    queue->next = queues;
    queues = queue;
    return (ClQueue)queue;
}

ClResult clReleaseCommandQueue(ClQueue queue)
{
    LOCKED;
    REQUIRE(IS(queue, QUEUE));
    run_all_queues();
    MockQueue **link = &queues;
    while (*link != (MockQueue *)queue)
        link = &(*link)->next;
    *link = (*link)->next;
    mock_delete(queue, QUEUE);
    return OCL_SUCCESS;
}

ClResult clFlush(ClQueue queue)
{
    FALLIBLE(OCL_OUT_OF_RESOURCES);
    ((MockQueue *)queue)->flushed = work_of(queue)->added;
    return OCL_SUCCESS;
}

ClResult clFinish(ClQueue queue)
{
    LOCKED;
    mock_run(work_of(queue), work_of(queue)->added);
    return mock_fails() ? OCL_OUT_OF_RESOURCES : OCL_SUCCESS;
}

ClResult clEnqueueMarkerWithWaitList(ClQueue queue, EVENTS)
{
    FALLIBLE(OCL_OUT_OF_RESOURCES);
    MockEvent *marker = mock_new(sizeof(*marker), EVENT);
    *marker = (MockEvent){(MockQueue *)queue, work_of(queue)->added, 1};
    *event = (ClEvent)marker;
    return OCL_SUCCESS;
}

static MockEvent *flushed_event(uint32_t count, const ClEvent *events)
{
    REQUIRE(count == 1 && IS(*events, EVENT));
    MockEvent *event = (MockEvent *)*events;
    REQUIRE(IS(event->queue, QUEUE) && event->queue->flushed >= event->steps);
    return event;
}

ClResult clEnqueueBarrierWithWaitList(ClQueue queue, EVENTS)
{
    FALLIBLE(OCL_OUT_OF_RESOURCES);
    MockEvent *awaited = flushed_event(wait_count, waits);
    mock_await(work_of(queue), &awaited->queue->work, awaited->steps);
    return OCL_SUCCESS;
}

ClResult clWaitForEvents(uint32_t count, const ClEvent *events)
{
    LOCKED;
    MockEvent *awaited = flushed_event(count, events);
    mock_run(&awaited->queue->work, awaited->steps);
    return mock_fails() ? OCL_OUT_OF_RESOURCES : OCL_SUCCESS;
}

ClResult clRetainEvent(ClEvent event)
{
    LOCKED;
    REQUIRE(IS(event, EVENT));
    ((MockEvent *)event)->references++;
    return OCL_SUCCESS;
}

ClResult clReleaseEvent(ClEvent event)
{
    LOCKED;
    REQUIRE(IS(event, EVENT));
    if (--((MockEvent *)event)->references == 0)
        mock_delete(event, EVENT);
    return OCL_SUCCESS;
}

ClBuffer clCreateBuffer(ClContext context, uint64_t flags, size_t size, void *host,
                        ClResult *result)
{
    CREATES(result);
    REQUIRE(IS(context, CONTEXT) && !host);
    MockBuffer *buffer = mock_new(sizeof(*buffer), BUFFER);
    *buffer = (MockBuffer){mock_alloc(size, MEMORY), size};
    return (ClBuffer)buffer;
}

/* The start of a range that a command may use. */
static char *range_of(ClBuffer handle, size_t offset, size_t size)
{
    const MockBuffer *buffer = (const MockBuffer *)handle;
    REQUIRE(IS(buffer, BUFFER) && !buffer->mapped && size > 0 && offset + size <= buffer->size);
    return buffer->memory + offset;
}

ClResult clReleaseMemObject(ClBuffer buffer)
{
    LOCKED;
    run_all_queues();
    mock_delete(range_of(buffer, 0, 1), MEMORY);
    mock_delete(buffer, BUFFER);
    return OCL_SUCCESS;
}

void *clEnqueueMapBuffer(ClQueue queue, ClBuffer buffer, uint32_t blocks, uint64_t flags,
                         size_t offset, size_t size, EVENTS, ClResult *result)
{
    CREATES(result);
    REQUIRE(IS(queue, QUEUE) && blocks);
    char *mapping = range_of(buffer, offset, size);
    ((MockBuffer *)buffer)->mapped = true;
    return mapping;
}

ClResult clEnqueueUnmapMemObject(ClQueue queue, ClBuffer handle, void *mapping, EVENTS)
{
    LOCKED;
    MockBuffer *buffer = (MockBuffer *)handle;
    REQUIRE(IS(queue, QUEUE) && IS(buffer, BUFFER) && buffer->mapped && mapping == buffer->memory);
    buffer->mapped = false;
    return OCL_SUCCESS;
}

static Rows flat(const void *data)
{
    return (Rows){.data = (void *)data};
}

ClResult clEnqueueReadBuffer(ClQueue queue, ClBuffer from, uint32_t blocks, size_t offset,
                             size_t size, void *to, EVENTS)
{
    FALLIBLE(OCL_OUT_OF_RESOURCES);
    mock_copy(work_of(queue), flat(to), flat(range_of(from, offset, size)), size, 1);
    return OCL_SUCCESS;
}

ClResult clEnqueueWriteBuffer(ClQueue queue, ClBuffer to, uint32_t blocks, size_t offset,
                              size_t size, const void *from, EVENTS)
{
    FALLIBLE(OCL_OUT_OF_RESOURCES);
    mock_copy(work_of(queue), flat(range_of(to, offset, size)), flat(from), size, 1);
    return OCL_SUCCESS;
}

ClResult clEnqueueFillBuffer(ClQueue queue, ClBuffer to, const void *pattern, size_t pattern_size,
                             size_t offset, size_t size, EVENTS)
{
    FALLIBLE(OCL_OUT_OF_RESOURCES);
    REQUIRE(offset % pattern_size == 0 && size % pattern_size == 0);
    REQUIRE(pattern_size <= 4 && memcmp(pattern, "\0\0\0", pattern_size) == 0);
    mock_copy(work_of(queue), flat(range_of(to, offset, size)), flat(NULL), size, 1);
    return OCL_SUCCESS;
}

/* One side of a rectangular copy: in `buffer`, or else at `host`. */
static Rows rectangle(ClBuffer buffer, const void *host, const size_t *origin, const size_t *extent,
                      size_t stride)
{
    REQUIRE(stride >= extent[0] && extent[2] == 1 && origin[2] == 0);
    const size_t offset = origin[0] + origin[1] * stride;
    const size_t size = extent[1] * stride; /* with all of the last row, as NVIDIA demands */
    return (Rows){.data = buffer ? range_of(buffer, offset, size) : (char *)host + offset,
                  .stride = (ptrdiff_t)stride};
}

ClResult clEnqueueReadBufferRect(ClQueue queue, ClBuffer from, uint32_t blocks, RECTANGLE, void *to,
                                 EVENTS)
{
    FALLIBLE(OCL_OUT_OF_RESOURCES);
    mock_copy(work_of(queue), rectangle(NULL, to, origin2, extent, stride2),
              rectangle(from, NULL, origin1, extent, stride1), extent[0], extent[1]);
    return OCL_SUCCESS;
}

ClResult clEnqueueWriteBufferRect(ClQueue queue, ClBuffer to, uint32_t blocks, RECTANGLE,
                                  const void *from, EVENTS)
{
    FALLIBLE(OCL_OUT_OF_RESOURCES);
    mock_copy(work_of(queue), rectangle(to, NULL, origin1, extent, stride1),
              rectangle(NULL, from, origin2, extent, stride2), extent[0], extent[1]);
    return OCL_SUCCESS;
}

ClResult clEnqueueCopyBufferRect(ClQueue queue, ClBuffer from, ClBuffer to, RECTANGLE, EVENTS)
{
    FALLIBLE(OCL_OUT_OF_RESOURCES);
    mock_copy(work_of(queue), rectangle(to, NULL, origin2, extent, stride2),
              rectangle(from, NULL, origin1, extent, stride1), extent[0], extent[1]);
    return OCL_SUCCESS;
}

/* The parameters are those of module.cl.in. */
ClResult clSetKernelArg(ClKernel handle, uint32_t index, size_t size, const void *value)
{
    LOCKED;
    MockKernel *kernel = (MockKernel *)handle;
    REQUIRE(IS(kernel, KERNEL) && index < 2 + MAX_LAUNCH_BUFFERS);
    if (index == 0) {
        REQUIRE(size <= sizeof(kernel->args));
        memcpy(kernel->args, value, size);
        kernel->args_size = size;
        return mock_fails() ? OCL_OUT_OF_HOST_MEMORY : OCL_SUCCESS;
    }
    REQUIRE(size == (index == 1 ? sizeof(kernel->offsets) : sizeof(ClBuffer)));
    memcpy(index == 1 ? (void *)kernel->offsets : (void *)&kernel->buffers[index - 2], value, size);
    return OCL_SUCCESS;
}

static void run_barrier_probe(const MockKernel *kernel, int *marks)
{
    run_all_queues();
    for (int item = 0; item < BARRIER_WRITERS && !mock_is("faulty-barriers"); item++)
        marks[item] = ((const BarrierArgs *)kernel->args)->mark;
}

static void run_scratch_probe(const MockKernel *kernel, uint32_t *results)
{
    const ScratchArgs args = *(const ScratchArgs *)kernel->args;
    const bool spills = strcmp(kernel->name, "probe_spill") == 0;
    run_all_queues();
    for (uint32_t item = 0; item < SCRATCH_ITEMS; item++)
        results[item] = spills ? stir_live_values(args, item) : walk_private_array(args, item);
    if (spills && mock_is("faulty-scratch"))
        results[SCRATCH_ITEMS - 1]++;
}

ClResult clEnqueueNDRangeKernel(ClQueue queue, ClKernel handle, uint32_t dimensions,
                                const size_t *start, const size_t *grid, const size_t *group,
                                EVENTS)
{
    FALLIBLE(OCL_OUT_OF_RESOURCES);
    const MockKernel *kernel = (const MockKernel *)handle;
    REQUIRE(IS(kernel, KERNEL) && dimensions == 2 && !start);
    REQUIRE(grid[0] % group[0] == 0 && group[1] == 1);
    Dispatch dispatch = {(const Kernel *)kernel->code,
                         (int)group[0],
                         (int)(grid[0] / group[0]),
                         (int)grid[1],
                         kernel->args,
                         kernel->args_size};
    for (int i = 0; i < MAX_LAUNCH_BUFFERS; i++) {
        if (kernel->buffers[i]) {
            dispatch.buffers[i] = range_of(kernel->buffers[i], kernel->offsets[i], 1);
            dispatch.buffer_count = i + 1;
        }
    }
    if (strcmp(kernel->name, "probe_barriers") == 0)
        run_barrier_probe(kernel, dispatch.buffers[1]);
    else if (!kernel->code)
        run_scratch_probe(kernel, dispatch.buffers[0]);
    else if (!mock_is("miscompiles") || strcmp(kernel->name, "probe") == 0)
        mock_launch(work_of(queue), &dispatch, (Hardware){32});
    return OCL_SUCCESS;
}

/* NOLINTEND(misc-unused-parameters) */
