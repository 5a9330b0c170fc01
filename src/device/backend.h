/* What a vendor provides: one table. Plain C and C++ alike, so that a plug-in can fill it.
 *
 * Device addresses are flat: any byte of an allocation can be named by a pointer. A runtime that
 * wants a buffer and an offset looks them up among its allocations.
 *
 * Every function may be called from any thread. A queue is used by one thread at a time, and runs
 * its work in order. */
#ifndef FV_DEVICE_BACKEND_H
#define FV_DEVICE_BACKEND_H

#include "device/device.h"
#include "device/plan.h"

/* Each back end casts these to types of its own. */
typedef struct Driver Driver; /* an open device */
typedef struct Queue Queue;
typedef struct Fence Fence;
typedef struct Kernel Kernel;
typedef struct Recording Recording;

enum { BUFFER_ALIGNMENT = 256, MAX_GROUP_SIZE = 512, MAX_GROUPS_Y = 65535 };

typedef struct Dispatch {
    const Kernel *kernel;
    int group_size;
    int groups_x, groups_y; /* at least 1 */
    const void *args;       /* free again once the call returns */
    size_t args_size;
    int buffer_count;
    void *buffers[MAX_LAUNCH_BUFFERS]; /* no two overlap; one that is not used may be NULL */
} Dispatch;

typedef enum CommandKind { COMMAND_LAUNCH, COMMAND_ZERO, COMMAND_READ_BACK } CommandKind;

typedef struct Command {
    CommandKind kind;
    Dispatch dispatch; /* to launch */
    void *device;      /* to zero or read */
    void *host;        /* pinned, to read into */
    size_t size;
} Command;

typedef struct Backend {
    const char *name;

    /* Sets the info's `gpu` and `name`. Returns FOVEA_END past the last device or if there is no
     * driver, and fails for a driver that is there but cannot be used. */
    FoveaStatus (*describe)(int index, FoveaDeviceInfo *info);
    /* Sets the same two. If it sets `driver`, `close` is called even after a failure. */
    FoveaStatus (*open)(Driver **driver, const DeviceParams *params, FoveaDeviceInfo *info,
                        FoveaError *error);
    void (*close)(Driver *driver);
    /* Optional: whether each buffer of a plan needs an allocation of its own. */
    bool (*keeps_buffers_apart)(const Driver *driver);

    /* Aligned to BUFFER_ALIGNMENT; host memory is pinned. */
    FoveaStatus (*alloc)(Driver *driver, FoveaMemory memory, size_t size, void **block,
                         FoveaError *error);
    void (*free)(Driver *driver, FoveaMemory memory, void *block);

    /* `module` indexes FV_MODULES, and is loaded on first use. One call at a time. */
    FoveaStatus (*find_kernel)(Driver *driver, int module, const char *name, const Kernel **kernel,
                               FoveaError *error);

    FoveaStatus (*create_queue)(Driver *driver, Queue **queue, FoveaError *error);
    void (*destroy_queue)(Driver *driver, Queue *queue);
    /* Both strides are `size` or more. Host rows need not be pinned. */
    FoveaStatus (*copy)(Driver *driver, Queue *queue, Rows to, Rows from, size_t size, int height,
                        FoveaError *error);
    FoveaStatus (*submit)(Driver *driver, Queue *queue, const Command *commands, int count,
                          FoveaError *error);
    /* Waits for everything in the queue. */
    FoveaStatus (*finish)(Driver *driver, Queue *queue, FoveaError *error);

    FoveaStatus (*create_fence)(Driver *driver, Fence **fence, FoveaError *error);
    void (*destroy_fence)(Driver *driver, Fence *fence);
    /* Moves the fence to the present end of a queue. */
    FoveaStatus (*signal)(Driver *driver, Queue *queue, Fence *fence, FoveaError *error);
    /* Holds back a queue's later work until the fence is reached; with no queue, the caller, who
     * should wake promptly. */
    FoveaStatus (*wait)(Driver *driver, Queue *queue, Fence *fence, FoveaError *error);

    /* Optional, all three or none: a cheaper way to submit the same commands again and again.
     * What they point to outlives the recording. */
    FoveaStatus (*record)(Driver *driver, const Command *commands, int count, Recording **recording,
                          FoveaError *error);
    FoveaStatus (*replay)(Driver *driver, Queue *queue, Recording *recording, FoveaError *error);
    void (*destroy_recording)(Driver *driver, Recording *recording);

    /* Optional: gives a plug-in's table, which serves every call but `describe` and `open`. */
    FoveaStatus (*delegate)(const struct Backend **backend, FoveaError *error);

    /* Optional: for a hardware decoder. With it, a Queue must be the vendor's own handle. */
    DeviceSharing (*sharing)(Driver *driver);
} Backend;

#endif
