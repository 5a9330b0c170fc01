/* For CUDA and HIP alike: the entry points of the module whose kernels.h is MODULE_HEADER. */
#ifdef __HIP__
#include "device/hip/dialect.h"
#else
#include "device/cuda/dialect.h"
#endif

#include MODULE_HEADER

#include "device/entry.h"

/* Becomes whichever pointer a kernel takes. */
struct AnyPointer {
    void *address;
    template <typename T> __device__ operator T *() const
    {
        return static_cast<T *>(address);
    }
};

#define PARAMETER(index) void *buffer##index
#define ARGUMENT(index) (AnyPointer{buffer##index})
#define ENTRY(name, Args, Local, group_size, buffer_count)                                         \
    extern "C" __global__ void __launch_bounds__(group_size)                                       \
        fv_##name(const Args args, EACH_BUFFER(buffer_count, PARAMETER))                           \
    {                                                                                              \
        __shared__ __align__(16) Local local;                                                      \
        const Work w = this_work();                                                                \
        name(w, args, &local, EACH_BUFFER(buffer_count, ARGUMENT));                                \
    }

KERNELS(CHECK_KERNEL)
KERNELS(ENTRY)
