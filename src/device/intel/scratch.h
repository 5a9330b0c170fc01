/* Detects drivers that return wrong values from scratch memory (private arrays and spilled
 * registers), as Intel's xe does on Arc. The SYCL and OpenCL back ends both run on that driver. */
#ifndef FV_DEVICE_INTEL_SCRATCH_H
#define FV_DEVICE_INTEL_SCRATCH_H

#include "device/backend.h"

/* Runs the kernels of intel/kernels.h, which the back end has in `module`. Sets a bit of `defects`
 * for each kind of scratch memory that gives wrong values. */
FoveaStatus fv_find_scratch_defects(const Backend *backend, Driver *driver, int module,
                                    unsigned *defects, FoveaError *error);

/* `consequence` tells the user what the defects mean for the scores. */
void fv_warn_of_scratch_defects(const DeviceParams *params, const char *device_name,
                                unsigned defects, const char *consequence);
void fv_warn_of_untested_scratch(const DeviceParams *params, const char *device_name,
                                 const char *reason);

#endif
