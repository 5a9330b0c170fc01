/* The submitter: one thread that enqueues all of a device's orders, in the order of their posting.
 *
 * OpenCL has nothing like a recorded graph, so a frame takes some twenty calls. Under NVIDIA's
 * driver, threads that share those calls are much slower together than one thread alone, even if
 * they take turns.
 *
 * Once an order has failed, the later ones are dropped, and every function here reports it. */
#ifndef FV_DEVICE_OPENCL_SUBMITTER_H
#define FV_DEVICE_OPENCL_SUBMITTER_H

#include "device/opencl/order.h"

typedef struct Submitter Submitter;

FoveaStatus fv_submitter_start(Submitter **submitter, const OpenclApi *api, FoveaError *error);
/* `submitter` may be NULL. */
void fv_submitter_stop(Submitter *submitter);

/* Copies the order. What it points to must last until it has been enqueued. */
FoveaStatus fv_submitter_post(Submitter *submitter, const Order *order, FoveaError *error);
/* Waits until all that was posted has been enqueued. */
FoveaStatus fv_submitter_drain(Submitter *submitter, FoveaError *error);
/* Waits until the marker's last signal has been enqueued, and gives its event, for
 * clReleaseEvent(). It is NULL if there has been no signal. */
FoveaStatus fv_submitter_event(Submitter *submitter, const Marker *marker, ClEvent *event,
                               FoveaError *error);

#endif
