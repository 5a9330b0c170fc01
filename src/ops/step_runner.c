/* Runs steps on the CPU or a device, and caches the open ones. */
#include "ops/step_runner.h"

static void close_step(OpenStep *open)
{
    fv_step_close(&open->step);
    fv_buffer_release(&open->device_table);
}

static bool same_request(const StepRequest *a, const StepRequest *b)
{
    return a->operation == b->operation && memcmp(&a->format, &b->format, sizeof(a->format)) == 0 &&
           memcmp(&a->colour, &b->colour, sizeof(a->colour)) == 0 &&
           memcmp(a->params, b->params, sizeof(a->params)) == 0;
}

/* Returns a free place for a step. The oldest is evicted from a full cache, since a stream whose
 * size keeps changing would otherwise collect steps without end. */
static OpenStep *make_room(StepRunner *runner)
{
    if (runner->step_count == KEPT_STEPS) {
        OpenStep *oldest = &runner->steps[runner->oldest];
        runner->oldest = (runner->oldest + 1) % KEPT_STEPS;
        close_step(oldest);
        return oldest;
    }
    if (!fv_grow(&runner->steps, runner->step_count, sizeof(OpenStep)))
        return NULL;
    runner->steps[runner->step_count] = (OpenStep){0};
    return &runner->steps[runner->step_count++];
}

static FoveaStatus find_step(StepRunner *runner, const StepRequest *request, OpenStep **found,
                             FoveaError *error)
{
    for (int i = 0; i < runner->step_count; i++) {
        *found = &runner->steps[i];
        if (same_request(&(*found)->step.request, request))
            return FOVEA_OK;
    }
    if (!(*found = make_room(runner)))
        return fv_no_memory(error);
    const FoveaStatus status = fv_step_open(&(*found)->step, request, runner->cpu_flags, error);
    if (status < 0)
        close_step(*found);
    return status;
}

static FoveaStatus run_on_cpu(const StepRunner *runner, const Step *step, Rows input, void *output,
                              FoveaError *error)
{
    PoolBuffer *scratch;
    TRY(fv_pool_take(runner->scratch_pool, step->scratch_size, &scratch, error));
    const Image image = {{{input.data, input.stride}}};
    step->request.operation->run(step, &image, output, scratch->data);
    fv_buffer_release(&scratch);
    return FOVEA_OK;
}

static Device *device_of(const StepRunner *runner)
{
    return runner->pools[FOVEA_MEMORY_DEVICE]->device;
}

static FoveaStatus open_queue(StepRunner *runner, FoveaError *error)
{
    return runner->queue ? FOVEA_OK : fv_queue_create(device_of(runner), &runner->queue, error);
}

static FoveaStatus upload_table(const StepRunner *runner, OpenStep *open, FoveaError *error)
{
    const Step *step = &open->step;
    if (!step->table || open->device_table)
        return FOVEA_OK;
    TRY(fv_pool_take(runner->pools[FOVEA_MEMORY_DEVICE], step->table_size, &open->device_table,
                     error));
    const FoveaStatus status =
        fv_device_copy(device_of(runner), (Rows){FOVEA_MEMORY_DEVICE, open->device_table->data},
                       (Rows){FOVEA_MEMORY_HOST, step->table}, step->table_size, 1, error);
    if (status < 0)
        fv_buffer_release(&open->device_table);
    return status;
}

static FoveaStatus run_on_device(StepRunner *runner, OpenStep *open, Rows input, void *output,
                                 FoveaError *error)
{
    TRY(open_queue(runner, error));
    TRY(upload_table(runner, open, error));
    const Operation *operation = open->step.request.operation;
    StepLaunch described;
    operation->launch(&open->step, (int[3]){(int)input.stride}, &described);
    void *const buffers[] = {input.data, output,
                             open->device_table ? open->device_table->data : NULL, NULL};
    const Launch launch = fv_step_launch(&described);
    return fv_queue_launch(device_of(runner), runner->queue, operation->module, &launch, buffers,
                           error);
}

FoveaStatus fv_run_step(StepRunner *runner, const StepRequest *request, Rows input, Rows *output,
                        PoolBuffer **buffer, FoveaError *error)
{
    OpenStep *open;
    *buffer = NULL;
    TRY(find_step(runner, request, &open, error));
    assert(open->step.planes == 1);
    TRY(fv_pool_take(runner->pools[input.memory], step_output_size(&open->step), buffer, error));
    *output = (Rows){input.memory, (*buffer)->data, (ptrdiff_t)open->step.pitch};
    if (input.memory == FOVEA_MEMORY_HOST)
        return run_on_cpu(runner, &open->step, input, output->data, error);
    return run_on_device(runner, open, input, output->data, error);
}

FoveaStatus fv_download_rows(StepRunner *runner, Rows to, Rows from, size_t size, int height,
                             FoveaError *error)
{
    TRY(open_queue(runner, error));
    return fv_queue_copy(device_of(runner), runner->queue, to, from, size, height, error);
}

void fv_step_runner_close(StepRunner *runner)
{
    for (int i = 0; i < runner->step_count; i++)
        close_step(&runner->steps[i]);
    free(runner->steps);
    if (runner->queue)
        fv_queue_destroy(device_of(runner), runner->queue);
    *runner =
        (StepRunner){{runner->pools[0], runner->pools[1]}, runner->scratch_pool, runner->cpu_flags};
}
