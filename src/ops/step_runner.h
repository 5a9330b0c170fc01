/* Runs an operation on a single plane and waits for the result, on the CPU or on a device, wherever
 * the plane lies. It keeps the steps that it has opened, so a repeated request needs no set-up. */
#ifndef FV_OPS_STEP_RUNNER_H
#define FV_OPS_STEP_RUNNER_H

#include "device/queue.h"
#include "ops/operation.h"
#include "picture/buffer_pool.h"

enum { KEPT_STEPS = 32 };

typedef struct OpenStep {
    Step step;
    PoolBuffer *device_table; /* once the step has run on the device */
} OpenStep;

/* Starts zeroed, apart from the first three fields. One thread at a time may use it. */
typedef struct StepRunner {
    BufferPool *pools[2]; /* by FoveaMemory, for outputs; the device's may be NULL */
    BufferPool *scratch_pool;
    unsigned cpu_flags;

    OpenStep *steps;
    int step_count, oldest;
    Queue *queue;
} StepRunner;

/* Applies a request to a plane, and waits. The output lies in the same kind of memory as the input,
 * in a buffer that the caller releases even after a failure. */
FoveaStatus fv_run_step(StepRunner *runner, const StepRequest *request, Rows input, Rows *output,
                        PoolBuffer **buffer, FoveaError *error);
/* Copies `height` rows of `size` bytes from the device to the host, and waits. */
FoveaStatus fv_download_rows(StepRunner *runner, Rows to, Rows from, size_t size, int height,
                             FoveaError *error);
void fv_step_runner_close(StepRunner *runner);

#endif
