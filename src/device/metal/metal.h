/* What the two halves of the Metal back end share. */
#ifndef FV_DEVICE_METAL_METAL_H
#define FV_DEVICE_METAL_METAL_H

#include "config.h"
#include "device/metal/api.h"
#include "os/thread.h"

/* A buffer that the CPU and the GPU share. Its address on the host serves as that on the device. */
typedef struct Allocation {
    Id buffer;
    uintptr_t start;
    size_t size;
} Allocation;

typedef struct Pipeline {
    struct Pipeline *next;
    int module;
    Id state;
    size_t max_group_size;
    char name[];
} Pipeline;

#define METAL_SLOT(name) METAL_MODULE_##name,
enum { FV_MODULES(METAL_SLOT) METAL_MODULES };

typedef struct Metal {
    MetalApi api;
    Id device, queue;
    Id libraries[METAL_MODULES];
    Pipeline *pipelines;

    Mutex lock; /* for the allocations */
    Allocation *allocations;
    int allocation_count;
} Metal;

/* Finds the buffer that holds an address. NULL gives no buffer. */
FoveaStatus fv_metal_locate(Metal *metal, const void *address, Id *buffer, size_t *offset,
                            FoveaError *error);

/* The members of the Backend that queue.c defines. */
FoveaStatus fv_metal_create_queue(Driver *driver, Queue **queue, FoveaError *error);
void fv_metal_destroy_queue(Driver *driver, Queue *queue);
FoveaStatus fv_metal_copy(Driver *driver, Queue *queue, Rows to, Rows from, size_t size, int height,
                          FoveaError *error);
FoveaStatus fv_metal_submit(Driver *driver, Queue *queue, const Command *commands, int count,
                            FoveaError *error);
FoveaStatus fv_metal_finish(Driver *driver, Queue *queue, FoveaError *error);
FoveaStatus fv_metal_create_fence(Driver *driver, Fence **fence, FoveaError *error);
void fv_metal_destroy_fence(Driver *driver, Fence *fence);
FoveaStatus fv_metal_signal(Driver *driver, Queue *queue, Fence *fence, FoveaError *error);
FoveaStatus fv_metal_wait(Driver *driver, Queue *queue, Fence *fence, FoveaError *error);

#endif
