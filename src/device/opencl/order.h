/* An order: one piece of work for a queue, in OpenCL's terms, complete enough to be enqueued later
 * and on another thread. */
#ifndef FV_DEVICE_OPENCL_ORDER_H
#define FV_DEVICE_OPENCL_ORDER_H

#include "device/opencl/api.h"

/* A byte of device memory. */
typedef struct Location {
    ClBuffer buffer;
    size_t offset;
} Location;

typedef struct CopySide {
    Location device; /* without a buffer, the side is on the host */
    void *host;
    size_t stride;
} CopySide;

typedef struct CopyOrder {
    CopySide to, from;
    size_t size, height;
} CopyOrder;

typedef struct ZeroOrder {
    Location start;
    size_t size;
} ZeroOrder;

typedef struct LaunchOrder {
    ClKernel kernel;
    size_t group[2], grid[2]; /* in work-items */
    Location buffers[MAX_LAUNCH_BUFFERS];
    size_t args_size;
    uint8_t args[MAX_ARGS_SIZE];
} LaunchOrder;

/* The back end's Fence. The submitter guards its members. */
typedef struct Marker {
    ClEvent event;   /* of the last signal that has been enqueued, or NULL */
    uint64_t orders; /* how many had been posted with the last signal */
} Marker;

typedef enum OrderKind { ORDER_COPY, ORDER_ZERO, ORDER_LAUNCH, ORDER_SIGNAL, ORDER_WAIT } OrderKind;

typedef struct Order {
    OrderKind kind;
    ClQueue queue;
    union {
        CopyOrder copy;
        ZeroOrder zero;
        LaunchOrder launch;
        Marker *marker; /* to signal or to wait for */
    };
} Order;

/* Enqueues the order, without waiting for the device. A signal sets `event`, for its marker. One
 * call at a time, because a kernel holds a launch's arguments until it is enqueued. */
FoveaStatus fv_order_enqueue(const OpenclApi *api, const Order *order, ClEvent *event,
                             FoveaError *error);

#endif
