/* The engine owns what contexts and jobs share: threads, devices and buffers. Thread-safe. */
#ifndef FV_ENGINE_ENGINE_H
#define FV_ENGINE_ENGINE_H

#include "engine/scheduler.h"
#include "engine/warnings.h"
#include "fovea/fovea.h"
#include "metrics/pass.h"
#include "picture/buffer_pool.h"

enum { MAX_THREADS = 256 };

/* A device that stays open as long as the engine does. */
typedef struct SharedDevice {
    struct SharedDevice *next;
    char backend[16];
    int index;
    void *context;
    Device *device;
    BufferPool pools[2]; /* by FoveaMemory */
    Warnings warnings;   /* from opening it; each context that uses it gets them */

    /* Under the engine's lock. */
    int users;
    char **proven; /* descriptions of the passes whose self-test it has passed */
    size_t proven_count;
} SharedDevice;

struct FoveaEngine {
    atomic_int holders;
    int threads; /* 0 in a private engine, where each context asks for its own number */
    Scheduler *scheduler;
    BufferPool pool; /* of ordinary memory */
    Mutex lock;
    SharedDevice *devices;
};

/* The threads that work for a context: its engine's, or else as many as it asks for, where 0 is one
 * per core. `engine` may be NULL. */
int fv_thread_count(const FoveaEngine *engine, int asked);
/* The instruction sets that a context with these parameters uses. */
unsigned fv_allowed_cpu_flags(const FoveaParams *params);

/* NULL if memory runs out. fovea_engine_close() drops a hold. */
FoveaEngine *fv_engine_create(int threads);
FoveaEngine *fv_engine_retain(FoveaEngine *engine);
/* Frees the buffers that nobody holds. */
void fv_engine_trim(FoveaEngine *engine);

/* Whether any device is open, and so costs no time to start. */
bool fv_engine_has_device(FoveaEngine *engine);
/* Opens a device unless it is open already, and counts one more user. */
FoveaStatus fv_engine_use_device(FoveaEngine *engine, const DeviceParams *params,
                                 SharedDevice **device, FoveaError *error);
/* Counts one user less and clears the pointer. The last user of a `faulty` device closes it. */
void fv_engine_leave_device(FoveaEngine *engine, SharedDevice **device, bool faulty);
/* Checks that the device measures a pass as the CPU does, unless that has been shown before. */
FoveaStatus fv_engine_prove(FoveaEngine *engine, SharedDevice *device, const Metric *metric,
                            const Pass *pass, unsigned cpu_flags, FoveaError *error);

#endif
