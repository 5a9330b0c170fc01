/* What the files of the OpenCL back end share. */
#ifndef FV_DEVICE_OPENCL_OPENCL_H
#define FV_DEVICE_OPENCL_OPENCL_H

#include "config.h"
#include "device/opencl/hardware.h"
#include "device/opencl/submitter.h"
#include "os/thread.h"
#include "util/common.h"

/* The back end's own module follows those of FV_MODULES. */
#define OPENCL_MODULE_INDEX(name) OPENCL_MODULE_##name,
enum { FV_MODULES(OPENCL_MODULE_INDEX) OPENCL_MODULE_OWN };

typedef struct Allocation {
    ClBuffer buffer; /* NULL in a free entry */
    void *mapping;   /* of pinned host memory, else NULL */
    void *block;     /* the address that the caller got */
} Allocation;

/* A compiled kernel; the back end's Kernel. */
typedef struct EntryPoint {
    struct EntryPoint *next;
    ClKernel kernel;
    int module;
    char name[];
} EntryPoint;

/* An open device; the back end's Driver. */
typedef struct Opencl {
    OpenclApi api;
    OpenclDevice device;
    ClContext context;
    Submitter *submitter;
    ClQueue own_queue; /* for allocating, freeing and probing */
    Mutex lock;        /* for the allocations */
    Allocation *allocations;
    int allocation_count;
    EntryPoint *entry_points;
    char options[256];      /* for the compiler */
    uint64_t compiler_hash; /* of the device's name and its driver's versions */
    bool scratch_is_faulty;
} Opencl;

extern const Backend fv_backend_opencl;

/* memory.c */

FoveaStatus fv_opencl_alloc(Driver *driver, FoveaMemory memory, size_t size, void **block,
                            FoveaError *error);
void fv_opencl_free(Driver *driver, FoveaMemory memory, void *block);
/* NULL is in no buffer. */
FoveaStatus fv_opencl_locate(Opencl *cl, const void *address, Location *location,
                             FoveaError *error);

/* probes.c */

/* Refuses a driver that mishandles barriers. Warns of faulty scratch memory, and notes it. */
FoveaStatus fv_opencl_probe_driver(Opencl *cl, const DeviceParams *params, FoveaError *error);

/* program.c */

/* Sets `options` and `compiler_hash`. */
FoveaStatus fv_opencl_prepare_compiler(Opencl *cl, FoveaError *error);
FoveaStatus fv_opencl_find_kernel(Driver *driver, int module, const char *name,
                                  const Kernel **kernel, FoveaError *error);
void fv_opencl_release_kernels(Opencl *cl);

/* queue.c */

FoveaStatus fv_opencl_create_queue(Driver *driver, Queue **queue, FoveaError *error);
void fv_opencl_destroy_queue(Driver *driver, Queue *queue);
FoveaStatus fv_opencl_copy(Driver *driver, Queue *queue, Rows to, Rows from, size_t size,
                           int height, FoveaError *error);
FoveaStatus fv_opencl_submit(Driver *driver, Queue *queue, const Command *commands, int count,
                             FoveaError *error);
FoveaStatus fv_opencl_finish(Driver *driver, Queue *queue, FoveaError *error);
FoveaStatus fv_opencl_create_fence(Driver *driver, Fence **fence, FoveaError *error);
void fv_opencl_destroy_fence(Driver *driver, Fence *fence);
FoveaStatus fv_opencl_signal(Driver *driver, Queue *queue, Fence *fence, FoveaError *error);
FoveaStatus fv_opencl_wait(Driver *driver, Queue *queue, Fence *fence, FoveaError *error);

#endif
