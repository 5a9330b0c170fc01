/* What happens to a frame, step by step. The pipeline decides when, and on which thread.
 *
 *   load -+-> measure (each meter on the CPU) ---------------------+-> retire
 *         +-> launch -> collect -> finish (each meter on the device) -+ */
#ifndef FV_ENGINE_STEPS_H
#define FV_ENGINE_STEPS_H

#include "engine/context.h"

typedef struct Frame {
    FoveaPicture sent[2];   /* by Side */
    FoveaPicture copies[2]; /* from the pool, if the CPU cannot read what was sent */
    Image images[2];
    uint8_t *totals; /* of the meters on the CPU */
} Frame;

/* The frames in flight, and behind them those that temporal metrics still read. */
typedef struct Ring {
    FoveaContext *ctx;
    Runner *runner; /* or NULL */
    Frame *frames;
    int size;
    int depth;   /* frames in flight, at most */
    int history; /* of all meters */
    int hold[2]; /* by Side: the history of the meters on the CPU */
    bool uses_cpu;
    size_t totals_size, scratch_size;
} Ring;

FoveaStatus fv_ring_init(Ring *ring, FoveaContext *ctx);
/* Releases the pictures that are left. */
void fv_ring_release(Ring *ring);
/* Does that too, once the device is done with them. */
void fv_ring_free(Ring *ring);

static inline Frame *ring_frame(const Ring *ring, int64_t index)
{
    return &ring->frames[index % ring->size];
}

static inline bool meter_sees(const FoveaContext *ctx, const Meter *meter, int64_t frame)
{
    return meter->metric->every_frame || !is_skipped(ctx, frame);
}

FoveaStatus fv_step_load(Ring *ring, int64_t index, FoveaError *error);
FoveaStatus fv_step_launch(Ring *ring, int64_t index, FoveaError *error);
FoveaStatus fv_step_collect(Ring *ring, int64_t index, FoveaError *error);
/* Measures, if the meter is on the CPU, and finishes, if that may happen out of order. */
FoveaStatus fv_step_meter(Ring *ring, int64_t index, const Meter *meter, void *scratch,
                          FoveaError *error);
/* Frames retire in order, one at a time. */
FoveaStatus fv_step_retire(Ring *ring, int64_t index, FoveaError *error);

#endif
