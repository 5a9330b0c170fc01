/* Detects drivers that return wrong values from scratch memory, as Intel's xe does on Arc. */
#ifndef FV_DEVICE_SYCL_SCRATCH_H
#define FV_DEVICE_SYCL_SCRATCH_H

#include "device/sycl/plugin.h"

/* Warns if the device has such a defect. It never refuses the device. */
void fv_sycl_check_scratch(const SyclPlugin *plugin, Driver *driver, const DeviceParams *params,
                           const char *device_name);

#endif
