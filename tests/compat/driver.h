/* The part of NVIDIA's driver interface that cuda_replay.c calls and
 * tests/device/mock/cuda_contexts.c imitates. */
#ifndef FV_TESTS_COMPAT_DRIVER_H
#define FV_TESTS_COMPAT_DRIVER_H

#include <stddef.h>

enum { MEMORY_HOST = 1, MEMORY_DEVICE = 2 };

typedef struct Place {
    size_t x, y;
    int memory;
    void *host, *device, *array;
    size_t pitch;
} Place;

/* CUDA_MEMCPY2D */
typedef struct Copy {
    Place from, to;
    size_t row_size, rows;
} Copy;

int cuInit(unsigned flags);
int cuDeviceGet(int *device, int index);
int cuDevicePrimaryCtxRetain(void **context, int device);
int cuDevicePrimaryCtxRelease_v2(int device);
int cuCtxCreate_v2(void **context, unsigned flags, int device);
int cuCtxDestroy_v2(void *context);
int cuCtxGetCurrent(void **context);
int cuCtxPushCurrent_v2(void *context);
int cuCtxPopCurrent_v2(void **context);
int cuMemAlloc_v2(void **block, size_t size);
int cuMemFree_v2(void *block);
int cuMemcpy2D_v2(const Copy *copy);
int cuStreamSynchronize(void *stream);

#endif
