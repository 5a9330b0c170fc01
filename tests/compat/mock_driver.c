/* A libcuda.so.1 for the emulator, whose device memory is the host's. It is as lazy as the real one
 * may be: a copy within the device happens only once somebody waits for the default stream. */
#include <stdlib.h>
#include <string.h>

#include "driver.h"

enum { INVALID = 1, NO_CONTEXT = 201, DEPTH = 8 };

static int contexts[2], depth, pending_count;
static void *stack[DEPTH];
static Copy pending[DEPTH];

int cuInit(unsigned flags)
{
    return flags ? INVALID : 0;
}

int cuDeviceGet(int *device, int index)
{
    *device = 0;
    return index ? INVALID : 0;
}

int cuDevicePrimaryCtxRetain(void **context, int device)
{
    *context = &contexts[0];
    return device ? INVALID : 0;
}

int cuDevicePrimaryCtxRelease_v2(int device)
{
    return device ? INVALID : 0;
}

int cuCtxCreate_v2(void **context, unsigned flags, int device)
{
    *context = &contexts[1];
    return flags || device ? INVALID : cuCtxPushCurrent_v2(*context);
}

int cuCtxDestroy_v2(void *context)
{
    return context == &contexts[1] ? 0 : INVALID;
}

int cuCtxGetCurrent(void **context)
{
    *context = depth ? stack[depth - 1] : NULL;
    return 0;
}

int cuCtxPushCurrent_v2(void *context)
{
    if (!context || depth == DEPTH)
        return INVALID;
    stack[depth++] = context;
    return 0;
}

int cuCtxPopCurrent_v2(void **context)
{
    if (!depth)
        return NO_CONTEXT;
    *context = stack[--depth];
    return 0;
}

int cuMemAlloc_v2(void **block, size_t size)
{
    return (*block = malloc(size)) ? 0 : INVALID;
}

int cuMemFree_v2(void *block)
{
    free(block);
    return 0;
}

static char *row(const Place *place, size_t y)
{
    return (char *)(place->memory == MEMORY_HOST ? place->host : place->device) + y * place->pitch;
}

int cuStreamSynchronize(void *stream)
{
    if (!depth || stream)
        return NO_CONTEXT;
    for (const Copy *copy = pending; copy < pending + pending_count; copy++)
        for (size_t y = 0; y < copy->rows; y++)
            memcpy(row(&copy->to, y), row(&copy->from, y), copy->row_size);
    pending_count = 0;
    return 0;
}

int cuMemcpy2D_v2(const Copy *copy)
{
    if (!depth || pending_count == DEPTH)
        return NO_CONTEXT;
    pending[pending_count++] = *copy;
    return copy->from.memory == MEMORY_HOST ? cuStreamSynchronize(NULL) : 0;
}
