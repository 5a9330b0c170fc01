/* What the SYCL plug-in offers to the core and to the audit. No exception leaves these calls. */
#ifndef FV_DEVICE_SYCL_PLUGIN_H
#define FV_DEVICE_SYCL_PLUGIN_H

#include "config.h"
#include "device/backend.h"

#define SYCL_PLUGIN_FILE "libfovea-sycl.so"
#define SYCL_PLUGIN_SYMBOL "fv_sycl_plugin"

/* Kernels and their launch plans must come from the same sources. */
#define SYCL_BUILD_WORD(name) " " #name
#define SYCL_BUILD FV_VERSION FV_MODULES(SYCL_BUILD_WORD)

/* The back end's own modules follow those of FV_MODULES. */
#define SYCL_MODULE_INDEX(name) SYCL_MODULE_##name,
enum { FV_MODULES(SYCL_MODULE_INDEX) SYCL_MODULE_OWN };

/* Sets a bit of `defects` for each that the device has. */
typedef FoveaStatus (*SyclProbe)(const Backend *backend, Driver *driver, unsigned *defects,
                                 FoveaError *error);

typedef struct SyclPlugin {
    const char *build; /* SYCL_BUILD */
    Backend backend;
    /* Calls `probe` until it has succeeded once for this device in this process; from then on,
     * gives its answer. */
    FoveaStatus (*probe_once)(const Backend *backend, Driver *driver, SyclProbe probe,
                              unsigned *defects, FoveaError *error);
    /* Whether the device is a GPU without the large register file, on which kernels may spill. */
    bool (*has_few_registers)(const Driver *driver);
} SyclPlugin;

typedef void (*SyclScratchCallback)(const char *module, const char *kernel, int subgroup_size,
                                    size_t private_bytes, size_t spill_bytes);

/* Has an Intel GPU's driver compile every kernel, and reports the scratch memory of each. */
FOVEA_API FoveaStatus fv_sycl_list_scratch(int device, SyclScratchCallback callback,
                                           FoveaError *error);

#endif
