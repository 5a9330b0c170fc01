/* The SYCL back end's own kernels. */
#include "device/sycl/copy.h"
#include "device/sycl/scratch_probes.h"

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

DEVICE void probe_private_array(Work w, ScratchArgs args, LOCAL NoLocal *, GLOBAL uint32_t *results)
{
    const uint32_t item = w.group_x * SCRATCH_GROUP + w.item;
    results[item] = walk_private_array(args, item);
}

DEVICE void probe_spill(Work w, ScratchArgs args, LOCAL NoLocal *, GLOBAL uint32_t *results)
{
    const uint32_t item = w.group_x * SCRATCH_GROUP + w.item;
    results[item] = stir_live_values(args, item);
}

#define KERNELS(K)                                                                                 \
    K(copy_rows, CopyArgs, NoLocal, COPY_GROUP, 2)                                                 \
    K(probe_private_array, ScratchArgs, NoLocal, SCRATCH_GROUP, 1)                                 \
    K(probe_spill, ScratchArgs, NoLocal, SCRATCH_GROUP, 1)

#define KERNEL_SHAPES(S) S(probe_spill, 32, 128)
#define KERNEL_SHAPES_ARE_FIXED
