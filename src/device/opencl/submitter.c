/* The submitter's thread, and its ring of orders. */
#include "device/opencl/submitter.h"

#include "os/thread.h"
#include "util/common.h"

enum { RING_SIZE = 256 };

#define NOBODY_WAITS UINT64_MAX

struct Submitter {
    const OpenclApi *api;
    Thread thread;
    Mutex lock; /* for all below, and for every Marker */
    Condition has_orders, has_progressed;
    uint64_t posted, enqueued; /* counts of orders */
    uint64_t awaited;          /* the least `enqueued` that a thread waits for */
    bool stopping, failed;
    FoveaError failure;
    Order ring[RING_SIZE];
};

/* The caller holds the lock, which is given up during the driver's calls. */
static void enqueue_next(Submitter *submitter)
{
    const Order *order = &submitter->ring[submitter->enqueued % RING_SIZE];
    ClEvent event = NULL;
    FoveaError error;
    const bool dropped = submitter->failed;
    mutex_unlock(&submitter->lock);
    FoveaStatus status = FOVEA_OK;
    if (!dropped)
        status = fv_order_enqueue(submitter->api, order, &event, &error);
    /* Whoever waits for a fence and learns of a failure will free the memory that the queue uses.
     */
    if (dropped || status < 0)
        submitter->api->clFinish(order->queue);
    mutex_lock(&submitter->lock);

    if (event) {
        if (order->marker->event)
            submitter->api->clReleaseEvent(order->marker->event);
        order->marker->event = event;
    }
    if (status < 0) {
        submitter->failed = true;
        submitter->failure = error;
    }
}

static void *run(void *argument)
{
    Submitter *submitter = argument;
    mutex_lock(&submitter->lock);
    while (submitter->enqueued < submitter->posted || !submitter->stopping) {
        if (submitter->enqueued == submitter->posted) {
            condition_wait(&submitter->has_orders, &submitter->lock);
            continue;
        }
        enqueue_next(submitter);
        if (++submitter->enqueued >= submitter->awaited) {
            submitter->awaited = NOBODY_WAITS;
            condition_broadcast(&submitter->has_progressed);
        }
    }
    mutex_unlock(&submitter->lock);
    return NULL;
}

static void destroy(Submitter *submitter)
{
    condition_destroy(&submitter->has_orders);
    condition_destroy(&submitter->has_progressed);
    mutex_destroy(&submitter->lock);
    free(submitter);
}

FoveaStatus fv_submitter_start(Submitter **handle, const OpenclApi *api, FoveaError *error)
{
    Submitter *submitter = calloc(1, sizeof(*submitter));
    if (!submitter)
        return fv_no_memory(error);
    submitter->api = api;
    submitter->lock = (Mutex)MUTEX_INIT;
    submitter->has_orders = (Condition)CONDITION_INIT;
    submitter->has_progressed = (Condition)CONDITION_INIT;
    submitter->awaited = NOBODY_WAITS;
    if (!fv_thread_start(&submitter->thread, run, submitter)) {
        destroy(submitter);
        return fv_fail(error, FOVEA_ERR_DEVICE, "opencl: cannot start a thread");
    }
    *handle = submitter;
    return FOVEA_OK;
}

void fv_submitter_stop(Submitter *submitter)
{
    if (!submitter)
        return;
    mutex_lock(&submitter->lock);
    submitter->stopping = true;
    condition_signal(&submitter->has_orders);
    mutex_unlock(&submitter->lock);
    fv_thread_join(&submitter->thread);
    destroy(submitter);
}

/* Waits until `count` orders have been enqueued. The caller holds the lock. */
static void await_orders(Submitter *submitter, uint64_t count)
{
    while (submitter->enqueued < count) {
        if (count < submitter->awaited)
            submitter->awaited = count;
        condition_wait(&submitter->has_progressed, &submitter->lock);
    }
}

static FoveaStatus unlock_and_report(Submitter *submitter, FoveaError *error)
{
    const bool failed = submitter->failed;
    if (failed)
        fv_set_error(error, "%s", submitter->failure.message);
    mutex_unlock(&submitter->lock);
    return failed ? FOVEA_ERR_DEVICE : FOVEA_OK;
}

FoveaStatus fv_submitter_post(Submitter *submitter, const Order *order, FoveaError *error)
{
    mutex_lock(&submitter->lock);
    while (submitter->posted - submitter->enqueued == RING_SIZE)
        await_orders(submitter, submitter->enqueued + RING_SIZE / 2);
    submitter->ring[submitter->posted++ % RING_SIZE] = *order;
    if (order->kind == ORDER_SIGNAL)
        order->marker->orders = submitter->posted;
    condition_signal(&submitter->has_orders);
    return unlock_and_report(submitter, error);
}

FoveaStatus fv_submitter_drain(Submitter *submitter, FoveaError *error)
{
    mutex_lock(&submitter->lock);
    await_orders(submitter, submitter->posted);
    return unlock_and_report(submitter, error);
}

FoveaStatus fv_submitter_event(Submitter *submitter, const Marker *marker, ClEvent *event,
                               FoveaError *error)
{
    mutex_lock(&submitter->lock);
    await_orders(submitter, marker->orders);
    *event = submitter->failed ? NULL : marker->event;
    if (*event)
        submitter->api->clRetainEvent(*event);
    return unlock_and_report(submitter, error);
}
