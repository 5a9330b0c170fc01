/* What the vendor-free files of the device layer share. */
#ifndef FV_DEVICE_INTERNAL_H
#define FV_DEVICE_INTERNAL_H

#include "device/backend.h"
#include "os/thread.h"
#include "util/common.h"
#include "util/plane.h"

struct Device {
    const Backend *backend;
    Driver *driver;
    FoveaDeviceInfo info;
    bool flushes_denormals; /* as the probe found */
    Mutex lock;             /* for `queue`, and for finding kernels */
    Queue *queue;
};

FoveaStatus fv_device_kernel(Device *device, const char *module, const char *name,
                             const Kernel **kernel, FoveaError *error);
/* Waits for a queue even if `status` is a failure, since the caller's memory may still be in use.
 * Returns the first failure. */
FoveaStatus fv_queue_finish(Device *device, Queue *queue, FoveaStatus status, FoveaError *error);
/* Runs one command, and waits. */
FoveaStatus fv_device_run(Device *device, const Command *command, FoveaError *error);
/* Checks the dialect's arithmetic against the host's, and sets `flushes_denormals`. */
FoveaStatus fv_device_probe(Device *device, FoveaError *error);

/* In the order in which a slot holds them, so that one command zeroes the first two kinds. */
typedef enum BufferKind {
    BUFFER_TOTALS,
    BUFFER_ZEROED,
    BUFFER_PLANE, /* lasts until the slot is loaded again, so later frames may read it */
    BUFFER_SCRATCH,
    BUFFER_TABLE,   /* one for all slots */
    BUFFER_HISTORY, /* an earlier frame's plane */
    BUFFER_JOINED,  /* all slots' planes */
} BufferKind;

typedef struct PlanBuffer {
    BufferKind kind;
    size_t size;
    void *table;
    Buffer plane; /* of a history or a joined buffer: the same plane at age 0 */
    int age;
    bool joined; /* of a plane: those of all slots follow each other in one allocation */
    char *step;  /* of a step's output: the step's description */
    Side side;
} PlanBuffer;

typedef struct PlanLaunch {
    Launch launch; /* owns its `args` */
    const char *module;
    bool every_frame;
    Buffer output; /* of a step */
} PlanLaunch;

struct Plan {
    FoveaFormat format;
    PlanBuffer *buffers; /* indexed by id - 1 */
    PlanLaunch *launches;
    int buffer_count, launch_count;
    Buffer planes[2][2][3]; /* by whether they are converted, by side and by plane */
    int history;            /* the oldest age that is read */
    bool joins_planes;
    Buffer excess; /* a uint32_t, set when loading clamps a sample */

    const char *module; /* of the part being written */
    bool every_frame, converted;

    FoveaStatus status; /* the first thing that went wrong */
    const char *fault;
};

/* Later frames read this launch's output, so it runs as part of loading. */
static inline bool runs_at_load(const Plan *plan, const PlanLaunch *launch)
{
    return launch->output.id && plan->buffers[launch->output.id - 1].kind == BUFFER_PLANE;
}

/* Sets the offsets of a plan's scratch buffers, from `start` on, and returns where they end. Two
 * overlap only if the last launch that names one comes before the first that names the other. */
size_t fv_place_scratch(const Plan *plan, size_t start, size_t *offsets);

/* Whole planes: subsampled chroma rounds up. */
static inline int stored_width(const FoveaFormat *format, int plane)
{
    const int shift = plane ? chroma_shift_x(format) : 0;
    return (format->width + shift) >> shift;
}

static inline int stored_height(const FoveaFormat *format, int plane)
{
    const int shift = plane ? chroma_shift_y(format) : 0;
    return (format->height + shift) >> shift;
}

/* Brings pictures into the input planes of one slot. */
typedef struct Loader {
    Device *device;
    const Plan *plan;
    const Kernel *ingest;
    Queue *queue;
    void *planes[2][3];  /* NULL where the plan reads none */
    void *staging[2][3]; /* for host planes that cannot be converted in place; made on demand */
    void *excess;
} Loader;

FoveaStatus fv_load_pictures(Loader *loader, const FoveaPicture *ref, const FoveaPicture *dis,
                             FoveaError *error);
void fv_loader_release(Loader *loader);

#endif
