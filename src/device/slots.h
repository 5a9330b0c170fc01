/* A runner's insides. A slot holds the memory and the queue of one frame in flight. */
#ifndef FV_DEVICE_SLOTS_H
#define FV_DEVICE_SLOTS_H

#include "device/internal.h"
#include "device/runner.h"

typedef struct Slot {
    Loader loaders[2]; /* of the pictures, and of their conversions */
    Queue *queue;
    Fence *loaded, *done;
    uint8_t *block;           /* holds the slot's buffers, unless they are kept apart */
    void **buffers;           /* by index in the plan; NULL for those that are not the slot's */
    Command *commands;        /* room to list one frame's */
    void **args;              /* by launch: its own copy, if the launch is timed */
    Recording *recordings[2]; /* for a scored and a skipped frame */
} Slot;

struct Runner {
    Device *device;
    const Plan *plan;
    bool apart;             /* every buffer is an allocation of its own */
    const Kernel **kernels; /* by launch */
    void **shared;          /* by buffer: the memory that belongs to no slot */
    size_t *offsets;        /* by buffer, in a slot's block and in its totals */
    size_t totals_size, zeroed_size, planes_size, block_size; /* leading parts of a block */
    uint8_t *totals; /* pinned; `totals_size` bytes for each slot */
    int opening;     /* from fv_runner_open_with(), or 0 */
    int slot_count;
    Slot slots[];
};

static inline int slot_index(const Runner *runner, int64_t frame)
{
    assert(frame >= 0);
    return (int)(frame % runner->slot_count);
}

/* Where a buffer of the plan is for a frame; NULL for NO_BUFFER. */
void *fv_address_of(const Runner *runner, int64_t frame, Buffer buffer);
/* Lists, from `next` on, the commands that zero all that starts zeroed, or those that read all
 * totals back. Returns their end. */
Command *fv_list_transfers(const Runner *runner, int64_t frame, CommandKind kind, Command *next);

#endif
