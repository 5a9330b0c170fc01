/* Runs the scratch probes on a device, and words the warning about one that fails them. */
#include "device/intel/scratch.h"

#include "device/intel/probes.h"
#include "util/common.h"

enum { DEFECT_PRIVATE = 1, DEFECT_SPILL = 2, SEED = 0x2545f491 };

static const struct {
    unsigned defect;
    const char *kernel;
} probes[] = {{DEFECT_PRIVATE, "probe_private_array"}, {DEFECT_SPILL, "probe_spill"}};

typedef struct ProbeRun {
    const Backend *backend;
    Driver *driver;
    int module;
    Queue *queue;
    void *remote;
    uint32_t *results; /* pinned */
} ProbeRun;

static FoveaStatus run_probes(ProbeRun *run, unsigned *defects, FoveaError *error)
{
    const Backend *backend = run->backend;
    const size_t size = SCRATCH_ITEMS * sizeof(uint32_t);
    const ScratchArgs args = {SEED, SCRATCH_ROUNDS};
    TRY(backend->create_queue(run->driver, &run->queue, error));
    TRY(backend->alloc(run->driver, FOVEA_MEMORY_DEVICE, size, &run->remote, error));
    TRY(backend->alloc(run->driver, FOVEA_MEMORY_HOST, size, (void **)&run->results, error));

    for (int i = 0; i < COUNT(probes); i++) {
        const Kernel *kernel;
        TRY(backend->find_kernel(run->driver, run->module, probes[i].kernel, &kernel, error));
        const Command commands[] = {
            {COMMAND_ZERO, .device = run->remote, .size = size},
            {COMMAND_LAUNCH,
             {kernel, SCRATCH_GROUP, SCRATCH_GROUPS, 1, &args, sizeof(args), 1, {run->remote}}},
            {COMMAND_READ_BACK, .device = run->remote, .host = run->results, .size = size},
        };
        TRY(backend->submit(run->driver, run->queue, commands, COUNT(commands), error));
        TRY(backend->finish(run->driver, run->queue, error));

        for (uint32_t item = 0; item < SCRATCH_ITEMS; item++) {
            const uint32_t expected = probes[i].defect == DEFECT_PRIVATE
                                          ? walk_private_array(args, item)
                                          : stir_live_values(args, item);
            if (run->results[item] != expected)
                *defects |= probes[i].defect;
        }
    }
    return FOVEA_OK;
}

FoveaStatus fv_find_scratch_defects(const Backend *backend, Driver *driver, int module,
                                    unsigned *defects, FoveaError *error)
{
    ProbeRun run = {backend, driver, module};
    const FoveaStatus status = run_probes(&run, defects, error);
    if (run.queue)
        backend->destroy_queue(driver, run.queue);
    if (run.remote)
        backend->free(driver, FOVEA_MEMORY_DEVICE, run.remote);
    if (run.results)
        backend->free(driver, FOVEA_MEMORY_HOST, run.results);
    return status;
}

static const char *name_defects(unsigned defects)
{
    if (defects == (DEFECT_PRIVATE | DEFECT_SPILL))
        return "private arrays and spilled registers";
    return defects == DEFECT_PRIVATE ? "private arrays" : "spilled registers";
}

static void warn(const DeviceParams *params, const char *message)
{
    if (params->on_warning)
        params->on_warning(params->opaque, &(FoveaWarning){"scratch-defect", message});
}

void fv_warn_of_scratch_defects(const DeviceParams *params, const char *device_name,
                                unsigned defects, const char *consequence)
{
    FoveaError text;
    fv_set_error(&text, "the driver of %s returns wrong values from scratch memory (%s); %s",
                 device_name, name_defects(defects), consequence);
    warn(params, text.message);
}

void fv_warn_of_untested_scratch(const DeviceParams *params, const char *device_name,
                                 const char *reason)
{
    FoveaError text;
    fv_set_error(&text, "scratch memory on %s could not be tested: %s", device_name, reason);
    warn(params, text.message);
}
