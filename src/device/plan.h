/* A plan: the buffers and kernel launches that score one frame, free of any vendor.
 *
 * Metrics write it once, when the format is known, and a runner replays it for every frame.
 * Launches run in order, each seeing what the earlier ones wrote. */
#ifndef FV_DEVICE_PLAN_H
#define FV_DEVICE_PLAN_H

#include "fovea/picture.h"

enum {
    MAX_HISTORY = 2,           /* earlier frames of which a metric may read the samples */
    MAX_PREPARED_HISTORY = 64, /* ...or the output of an operation */
    MAX_LAUNCH_BUFFERS = 8,
    MAX_ARGS_SIZE = 1024,
    PLANE_ALIGNMENT = 16, /* of every row of an input plane, in bytes */
};

typedef enum Side { SIDE_REF, SIDE_DIS } Side;

/* Names a buffer of a plan. A kernel gets a pointer to its start, aligned to 256 bytes. */
typedef struct Buffer {
    int id; /* from 1 */
} Buffer;

/* For a parameter that the kernel does not use in this launch. It gets NULL. */
#define NO_BUFFER ((Buffer){0})

typedef struct Launch {
    const char *kernel; /* its name in the module's KERNELS list */
    int group_size;     /* must be the one in that list */
    int groups_x, groups_y;
    const void *args; /* copied */
    size_t args_size;
    /* None may be named twice, even for reading: Metal forbids arguments that overlap. */
    Buffer buffers[MAX_LAUNCH_BUFFERS];
    bool timed; /* its arguments start with a Timeline (device/timeline.h) */
} Launch;

typedef struct Plan Plan;

/* These cannot fail: a plan remembers that it ran out of memory, and its runner reports that. */

/* An input plane of the frame `age` frames before the current one: planar, within its depth, with
 * fv_plan_pitch() bytes per row. The padding of a row may be read, and holds anything. */
Buffer fv_plan_plane(Plan *plan, Side side, int plane, int age);
int fv_plan_pitch(const Plan *plan, int plane);

/* A step's output for the current frame and the `history` before it, as one buffer. A `timed`
 * launch finds them in it with device/timeline.h; with no history, it is just the output. */
Buffer fv_plan_whole_history(Plan *plan, Buffer output, int history);

/* Working memory for one frame. It starts with any contents, or zeroed. Scratch holds its contents
 * only from the first launch that names it to the last; other buffers have its place otherwise. */
Buffer fv_plan_scratch(Plan *plan, size_t size);
Buffer fv_plan_zeroed(Plan *plan, size_t size);
/* A read-only copy of a host table, uploaded once. */
Buffer fv_plan_table(Plan *plan, const void *data, size_t size);

/* An empty grid launches nothing. */
void fv_plan_launch(Plan *plan, const Launch *launch);

/* For operations; metrics call fv_plan_step(). */

/* The output of the step `name` for one side, or no buffer if the plan lacks it so far. */
Buffer fv_plan_find_prepared(Plan *plan, const char *name, Side side);
/* Adds such an output, and the launch that writes it. */
Buffer fv_plan_prepared(Plan *plan, const char *name, Side side, size_t size);
void fv_plan_launch_preparing(Plan *plan, const char *module, const Launch *launch, Buffer output);
/* An input plane or a step's output, as it was `age` frames before the current one. */
Buffer fv_plan_earlier(Plan *plan, Buffer buffer, int age);

/* The rest is for the engine. */

Plan *fv_plan_create(const FoveaFormat *format);
void fv_plan_destroy(Plan **plan);
/* Starts a metric's part: later launches take their kernels from `module`. Returns a zeroed buffer
 * that is read back after each frame. With `every_frame`, it also runs for skipped frames. */
Buffer fv_plan_begin(Plan *plan, const char *module, size_t totals_size, bool every_frame);
/* A frame may have a second pair of pictures, converted from the first. This chooses the pair that
 * the plan's next parts read. */
void fv_plan_read_converted(Plan *plan, bool converted);

/* The device memory that one frame in flight takes, at most. */
size_t fv_plan_frame_size(const Plan *plan);
/* Whether any launch reads that side's picture. */
bool fv_plan_reads(const Plan *plan, Side side);

#endif
