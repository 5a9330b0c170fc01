/* The scratch probes, as kernels. */
#include "device/intel/probes.h"

DEVICE void probe_private_array(Work w, ScratchArgs args, LOCAL NoLocal *unused,
                                GLOBAL uint32_t *results)
{
    (void)unused;
    const uint32_t item = w.group_x * SCRATCH_GROUP + w.item;
    results[item] = walk_private_array(args, item);
}

DEVICE void probe_spill(Work w, ScratchArgs args, LOCAL NoLocal *unused, GLOBAL uint32_t *results)
{
    (void)unused;
    const uint32_t item = w.group_x * SCRATCH_GROUP + w.item;
    results[item] = stir_live_values(args, item);
}

/* A back end adds these to the KERNELS of its own module. */
#define SCRATCH_KERNELS(K)                                                                         \
    K(probe_private_array, ScratchArgs, NoLocal, SCRATCH_GROUP, 1)                                 \
    K(probe_spill, ScratchArgs, NoLocal, SCRATCH_GROUP, 1)

#define KERNEL_SHAPES(S) S(probe_spill, 32, 128)
#define KERNEL_SHAPES_ARE_FIXED
