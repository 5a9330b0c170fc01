/* Runs the scratch probes on a SYCL device, and says which metrics a defect puts at risk. */
#include "device/sycl/scratch.h"

#include <stdlib.h>
#include <string.h>

#include "device/intel/scratch.h"
#include "os/environment.h"

static FoveaStatus find_defects(const Backend *backend, Driver *driver, unsigned *defects,
                                FoveaError *error)
{
    return fv_find_scratch_defects(backend, driver, SYCL_MODULE_OWN, defects, error);
}

/* What the audit knows. It vouches only for the shapes that kernels state. */
static const char *name_affected_metrics(bool cramped)
{
    const char *forced = fv_getenv("FOVEA_SYCL_SUBGROUP_SIZE");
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
    const char *wanted = fv_getenv("FOVEA_SYCL_SCRATCH_SELFTEST");
    if (wanted && strcmp(wanted, "0") == 0)
        return;

    unsigned defects = 0;
    FoveaError error;
    if (plugin->probe_once(&plugin->backend, driver, find_defects, &defects, &error) < 0)
        fv_warn_of_untested_scratch(params, device_name, error.message);
    else if (defects)
        fv_warn_of_scratch_defects(params, device_name, defects,
                                   name_affected_metrics(plugin->has_few_registers(driver)));
}
