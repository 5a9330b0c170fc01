/* The core's side of the SYCL back end: it loads the plug-in, whose table does the work. */
#include <string.h>

#include "device/sycl/plugin.h"
#include "device/sycl/scratch.h"
#include "util/plugin.h"

static FoveaStatus load(const SyclPlugin **plugin, FoveaError *error)
{
    FoveaError reason;
    *plugin = fv_plugin_symbol(SYCL_PLUGIN_FILE, "FOVEA_SYCL_PLUGIN", SYCL_PLUGIN_SYMBOL, &reason);
    if (!*plugin)
        return fv_fail(error, FOVEA_ERR_DEVICE, "sycl: %s", reason.message);
    if (strcmp((*plugin)->build, SYCL_BUILD) != 0)
        return fv_fail(error, FOVEA_ERR_DEVICE,
                       "sycl: the plug-in is from another build (\"%s\", not \"%s\")",
                       (*plugin)->build, SYCL_BUILD);
    return FOVEA_OK;
}

static FoveaStatus sycl_delegate(const Backend **backend, FoveaError *error)
{
    const SyclPlugin *plugin;
    TRY(load(&plugin, error));
    *backend = &plugin->backend;
    return FOVEA_OK;
}

static FoveaStatus sycl_describe(int index, FoveaDeviceInfo *info)
{
    const SyclPlugin *plugin;
    return load(&plugin, NULL) == FOVEA_OK ? plugin->backend.describe(index, info) : FOVEA_END;
}

static FoveaStatus sycl_open(Driver **driver, const DeviceParams *params, FoveaDeviceInfo *info,
                             FoveaError *error)
{
    const SyclPlugin *plugin;
    TRY(load(&plugin, error));
    TRY(plugin->backend.open(driver, params, info, error));
    fv_sycl_check_scratch(plugin, *driver, params, info->name);
    return FOVEA_OK;
}

const Backend fv_backend_sycl = {
    .name = "sycl",
    .describe = sycl_describe,
    .open = sycl_open,
    .delegate = sycl_delegate,
};
