/* The SYCL back end's own kernels. */
#include "device/intel/kernels.h"
#include "device/sycl/copy.h"

DEVICE void copy_rows(Work w, CopyArgs args, LOCAL NoLocal *, GLOBAL uint8_t *to,
                      GLOBAL const uint8_t *from)
{
    UNROLL
    for (int i = 0; i < COPY_SPAN; i += COPY_GROUP) {
        const uint32_t x = w.group_x * COPY_SPAN + i + w.item;
        if (x < args.size)
            to[(uint64_t)w.group_y * args.to_stride + x] =
                from[(uint64_t)w.group_y * args.from_stride + x];
    }
}

#define KERNELS(K) K(copy_rows, CopyArgs, NoLocal, COPY_GROUP, 2) SCRATCH_KERNELS(K)
