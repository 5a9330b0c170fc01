/* Compiles only if our declarations of the HIP runtime agree with the ROCm headers on the path. */
#define __HIP_PLATFORM_AMD__ /* NOLINT(bugprone-reserved-identifier) */
#include <hip/hip_runtime_api.h>

#include "device/hip/api.h"

#define SAME(ours, theirs) _Static_assert((size_t)(ours) == (size_t)(theirs), #ours);
#define SAME_TYPE(Result, name, ...)                                                               \
    _Static_assert(__builtin_types_compatible_p(Result(__VA_ARGS__), __typeof__(name)), #name);

HIP_FUNCTIONS(SAME_TYPE)

SAME(HIP_OK, hipSuccess)
SAME(HIP_NO_DEVICE, hipErrorNoDevice)
SAME(HIP_STREAM_NON_BLOCKING, hipStreamNonBlocking)
SAME(HIP_EVENT_NO_TIMING, hipEventDisableTiming)
SAME(HIP_COPY_TO_DEVICE, hipMemcpyHostToDevice)
SAME(HIP_COPY_FROM_DEVICE, hipMemcpyDeviceToHost)
SAME(HIP_COPY_TO_DEVICE + HIP_COPY_FROM_DEVICE, hipMemcpyDeviceToDevice)
SAME(0, hipHostMallocDefault)

#ifdef hipGetDeviceProperties
SAME_TYPE(HipResult, hipGetDevicePropertiesR0600, hipDeviceProp_t *, int)
SAME(offsetof(HipProperties, rocm6.arch), offsetof(hipDeviceProp_t, gcnArchName))
#else
SAME_TYPE(HipResult, hipGetDeviceProperties, hipDeviceProp_t *, int)
SAME(offsetof(HipProperties, rocm5.arch), offsetof(hipDeviceProp_t, gcnArchName))
#endif
SAME(offsetof(HipProperties, name), offsetof(hipDeviceProp_t, name))
_Static_assert(sizeof(HipProperties) >= sizeof(hipDeviceProp_t), "the properties must fit");
