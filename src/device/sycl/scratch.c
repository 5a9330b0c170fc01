#include "device/sycl/scratch.h"

#include <string.h>

#include "device/sycl/scratch_probes.h"
#include "util/text.h"

enum { DEFECT_PRIVATE = 1, DEFECT_SPILL = 2, SEED = 0x2545f491 };

static const struct {
    unsigned defect;
    const char *kernel;
} probes[] = {{DEFECT_PRIVATE, "probe_private_array"}, {DEFECT_SPILL, "probe_spill"}};

typedef struct Bench {
    const Backend *backend;
    Driver *driver;
    Queue *queue;
    void *remote;
    uint32_t *results; /* pinned */
} Bench;

static FoveaStatus run_probes(Bench *bench, unsigned *defects, FoveaError *error)
{
    const Backend *backend = bench->backend;
    const size_t size = SCRATCH_ITEMS * sizeof(uint32_t);
    const ScratchArgs args = {SEED, SCRATCH_ROUNDS};
    TRY(backend->create_queue(bench->driver, &bench->queue, error));
    TRY(backend->alloc(bench->driver, FOVEA_MEMORY_DEVICE, size, &bench->remote, error));
    TRY(backend->alloc(bench->driver, FOVEA_MEMORY_HOST, size, (void **)&bench->results, error));

    for (int i = 0; i < COUNT(probes); i++) {
        const Kernel *kernel;
        TRY(backend->find_kernel(bench->driver, SYCL_MODULE_OWN, probes[i].kernel, &kernel, error));
        const Command commands[] = {
            {COMMAND_ZERO, .device = bench->remote, .size = size},
            {COMMAND_LAUNCH,
             {kernel, SCRATCH_GROUP, SCRATCH_GROUPS, 1, &args, sizeof(args), 1, {bench->remote}}},
            {COMMAND_READ_BACK, .device = bench->remote, .host = bench->results, .size = size},
        };
        TRY(backend->submit(bench->driver, bench->queue, commands, COUNT(commands), error));
        TRY(backend->finish(bench->driver, bench->queue, error));

        for (uint32_t item = 0; item < SCRATCH_ITEMS; item++) {
            const uint32_t expected = probes[i].defect == DEFECT_PRIVATE
                                          ? walk_private_array(args, item)
                                          : stir_live_values(args, item);
            if (bench->results[item] != expected)
                *defects |= probes[i].defect;
        }
    }
    return FOVEA_OK;
}

static FoveaStatus find_defects(const Backend *backend, Driver *driver, unsigned *defects,
                                FoveaError *error)
{
    Bench bench = {backend, driver};
    const FoveaStatus status = run_probes(&bench, defects, error);
    if (bench.queue)
        backend->destroy_queue(driver, bench.queue);
    if (bench.remote)
        backend->free(driver, FOVEA_MEMORY_DEVICE, bench.remote);
    if (bench.results)
        backend->free(driver, FOVEA_MEMORY_HOST, bench.results);
    return status;
}

static const char *name_defects(unsigned defects)
{
    if (defects == (DEFECT_PRIVATE | DEFECT_SPILL))
        return "private arrays and spilled registers";
    return defects == DEFECT_PRIVATE ? "private arrays" : "spilled registers";
}

/* What the audit knows. It vouches only for the shapes that kernels state. */
static const char *name_affected_metrics(bool cramped)
{
    const char *forced = getenv("FOVEA_SYCL_SUBGROUP_SIZE");
    if (forced && *forced)
        return "with FOVEA_SYCL_SUBGROUP_SIZE set, any metric may use it and be wrong";
    if (cramped)
        return "this GPU lacks the large register file, so any metric may use it and be wrong";
    if (sizeof(SYCL_RATCHET_MODULES) > 1)
        return "these metrics use it and may be wrong: " SYCL_RATCHET_MODULES;
    return "no metric is known to use it";
}

void fv_sycl_check_scratch(const SyclPlugin *plugin, Driver *driver, const DeviceParams *params,
                           const char *device_name)
{
    const char *wanted = getenv("FOVEA_SYCL_SCRATCH_SELFTEST");
    if (wanted && strcmp(wanted, "0") == 0)
        return;

    unsigned defects = 0;
    FoveaError error;
    char message[sizeof(error.message) + 512];
    if (plugin->probe_once(&plugin->backend, driver, find_defects, &defects, &error) < 0) {
        fv_format(message, sizeof(message), "scratch memory on %s could not be tested: %s",
                  device_name, error.message);
    } else if (defects) {
        fv_format(message, sizeof(message),
                  "the driver of %s returns wrong values from scratch memory (%s); %s", device_name,
                  name_defects(defects), name_affected_metrics(plugin->is_cramped(driver)));
    } else {
        return;
    }
    if (params->on_warning)
        params->on_warning(params->opaque, &(FoveaWarning){"scratch-defect", message});
}
