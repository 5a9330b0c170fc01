/* The check of device/intel/scratch.h, for a SYCL device. */
#ifndef FV_DEVICE_SYCL_SCRATCH_H
#define FV_DEVICE_SYCL_SCRATCH_H

#include "device/sycl/plugin.h"

/* Warns if the device has a scratch defect. It never refuses the device. */
void fv_sycl_check_scratch(const SyclPlugin *plugin, Driver *driver, const DeviceParams *params,
                           const char *device_name);

#endif
