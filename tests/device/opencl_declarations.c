/* Compiles only if our declarations of OpenCL agree with the Khronos headers on the path. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_ext.h>

#include "device/opencl/api.h"

#define SAME_TYPE(Result, name, ...)                                                               \
    _Static_assert(__builtin_types_compatible_p(Result(__VA_ARGS__), __typeof__(name)), #name);
OPENCL_FUNCTIONS(SAME_TYPE)

#define SAME_VALUE(name, value) _Static_assert((value) == CL_##name, #name);
OPENCL_CONSTANTS(SAME_VALUE)

_Static_assert(sizeof(cl_device_pci_bus_info_khr) == 4 * sizeof(uint32_t), "a PCI address");
