/* Device memory and pinned host memory.
 *
 * The device layer wants flat addresses, and an OpenCL buffer has none. So an address is made up of
 * three fields: a tag that no real pointer has, the index of the allocation, and an offset in it.
 */
#include "device/opencl/opencl.h"

enum { OFFSET_BITS = 40, INDEX_BITS = 20, ADDRESS_TAG = 4 };

_Static_assert(sizeof(void *) == 8, "an address needs 64 bits");

static void *address_of(int index)
{
    const uintptr_t tagged = (uintptr_t)ADDRESS_TAG << INDEX_BITS | (uintptr_t)index;
    return (void *)(tagged << OFFSET_BITS); /* NOLINT(performance-no-int-to-ptr) */
}

/* Takes the place of a freed allocation, if there is one. Gives device memory its address. */
static bool remember(Opencl *cl, Allocation *allocation)
{
    mutex_lock(&cl->lock);
    int i = 0;
    while (i < cl->allocation_count && cl->allocations[i].buffer)
        i++;
    if (i == cl->allocation_count && i < 1 << INDEX_BITS &&
        fv_grow((void *)&cl->allocations, i, sizeof(*allocation)))
        cl->allocation_count++;
    const bool has_room = i < cl->allocation_count;
    if (has_room) {
        if (!allocation->mapping)
            allocation->block = address_of(i);
        cl->allocations[i] = *allocation;
    }
    mutex_unlock(&cl->lock);
    return has_room;
}

static Allocation forget(Opencl *cl, const void *block)
{
    mutex_lock(&cl->lock);
    int i = 0;
    while (i < cl->allocation_count && cl->allocations[i].block != block)
        i++;
    assert(i < cl->allocation_count);
    const Allocation allocation = cl->allocations[i];
    cl->allocations[i] = (Allocation){0};
    mutex_unlock(&cl->lock);
    return allocation;
}

FoveaStatus fv_opencl_locate(Opencl *cl, const void *address, Location *location, FoveaError *error)
{
    const uintptr_t index = ((uintptr_t)address - (uintptr_t)address_of(0)) >> OFFSET_BITS;
    *location = (Location){NULL, (uintptr_t)address % ((uintptr_t)1 << OFFSET_BITS)};
    mutex_lock(&cl->lock);
    if (index < (uintptr_t)cl->allocation_count)
        location->buffer = cl->allocations[index].buffer;
    mutex_unlock(&cl->lock);
    if (address && !location->buffer)
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "opencl: a picture in device memory must come from this context");
    return FOVEA_OK;
}

static FoveaStatus create_on_device(Opencl *cl, size_t size, Allocation *allocation,
                                    FoveaError *error)
{
    ClResult result;
    allocation->buffer =
        cl->api.clCreateBuffer(cl->context, OCL_MEM_READ_WRITE, size, NULL, &result);
    /* A driver allocates on first use. Using the buffer now makes a lack of memory show here, where
     * "auto" can still turn to the CPU. */
    static const uint8_t zero = 0;
    if (result == OCL_SUCCESS)
        result = cl->api.clEnqueueFillBuffer(cl->own_queue, allocation->buffer, &zero, 1, 0, 1, 0,
                                             NULL, NULL);
    if (result == OCL_SUCCESS)
        result = cl->api.clFinish(cl->own_queue);
    return fv_opencl_check(result, "allocate device memory", error);
}

/* OpenCL has no call that pins memory. Drivers pin the mapping of a buffer that they allocate on
 * the host, and copy straight from it when it is given as a command's host pointer. */
static FoveaStatus create_on_host(Opencl *cl, size_t size, Allocation *allocation,
                                  FoveaError *error)
{
    const size_t length = size + BUFFER_ALIGNMENT; /* a mapping may be aligned to less */
    ClResult result;
    allocation->buffer = cl->api.clCreateBuffer(
        cl->context, OCL_MEM_READ_WRITE | OCL_MEM_ALLOC_HOST_PTR, length, NULL, &result);
    TRY(fv_opencl_check(result, "pin host memory", error));
    uint8_t *start =
        cl->api.clEnqueueMapBuffer(cl->own_queue, allocation->buffer, true,
                                   OCL_MAP_READ | OCL_MAP_WRITE, 0, length, 0, NULL, NULL, &result);
    TRY(fv_opencl_check(result, "map host memory", error));
    allocation->mapping = start;
    allocation->block = start + -(uintptr_t)start % BUFFER_ALIGNMENT;
    return FOVEA_OK;
}

static void release(Opencl *cl, Allocation allocation)
{
    if (allocation.mapping) {
        cl->api.clEnqueueUnmapMemObject(cl->own_queue, allocation.buffer, allocation.mapping, 0,
                                        NULL, NULL);
        cl->api.clFinish(cl->own_queue);
    }
    if (allocation.buffer)
        cl->api.clReleaseMemObject(allocation.buffer);
}

FoveaStatus fv_opencl_alloc(Driver *driver, FoveaMemory memory, size_t size, void **block,
                            FoveaError *error)
{
    Opencl *cl = (Opencl *)driver;
    Allocation allocation = {0};
    FoveaStatus status = memory == FOVEA_MEMORY_HOST
                             ? create_on_host(cl, size, &allocation, error)
                             : create_on_device(cl, size, &allocation, error);
    if (status == FOVEA_OK && !remember(cl, &allocation))
        status = fv_no_memory(error);
    if (status == FOVEA_OK)
        *block = allocation.block;
    else
        release(cl, allocation);
    return status;
}

void fv_opencl_free(Driver *driver, FoveaMemory memory, void *block)
{
    (void)memory;
    Opencl *cl = (Opencl *)driver;
    fv_submitter_drain(cl->submitter, NULL); /* a waiting order may name the buffer */
    release(cl, forget(cl, block));
}
