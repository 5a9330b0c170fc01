/* The devices of all OpenCL platforms, as one list. */
#ifndef FV_DEVICE_OPENCL_HARDWARE_H
#define FV_DEVICE_OPENCL_HARDWARE_H

#include "device/opencl/api.h"

enum { OPENCL_TEXT_SIZE = 128, PCI_VENDOR_INTEL = 0x8086 };

typedef struct OpenclDevice {
    ClPlatform platform;
    ClDevice id;
    uint32_t vendor; /* its PCI number */
    bool gpu;
    bool third_party; /* its platform is not the vendor's own */
    char name[OPENCL_TEXT_SIZE];
} OpenclDevice;

/* GPUs come first, discrete ones before integrated ones, and a GPU that several platforms offer
 * stands once. */
FoveaStatus fv_opencl_find_device(const OpenclApi *api, int index, OpenclDevice *device,
                                  FoveaError *error);

/* A text that the driver gives about the device, for free(); NULL if the query fails. */
char *fv_opencl_device_text(const OpenclApi *api, ClDevice device, uint32_t query);
/* A 32-bit number likewise; 0 if the query fails. */
uint32_t fv_opencl_device_number(const OpenclApi *api, ClDevice device, uint32_t query);

#endif
