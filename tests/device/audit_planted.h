/* A module with one sound kernel, and one for each fault that the audit must catch. */
#include "device/intel/probes.h"

DEVICE void sound(Work w, ScratchArgs args, LOCAL NoLocal *unused, GLOBAL uint32_t *results)
{
    (void)unused;
    results[w.item] = scramble(args.seed + w.item);
}

DEVICE void private_array(Work w, ScratchArgs args, LOCAL NoLocal *unused, GLOBAL uint32_t *results)
{
    (void)unused;
    results[w.item] = walk_private_array(args, w.item);
}

DEVICE void spill(Work w, ScratchArgs args, LOCAL NoLocal *unused, GLOBAL uint32_t *results)
{
    (void)unused;
    results[w.item] = stir_live_values(args, w.item);
}

DEVICE void fp64(Work w, ScratchArgs args, LOCAL NoLocal *unused, GLOBAL float *results)
{
    (void)unused;
    results[w.item] = (float)(results[w.item] * 0.1 + args.seed);
}

#define KERNELS(K)                                                                                 \
    K(sound, ScratchArgs, NoLocal, SCRATCH_GROUP, 1)                                               \
    K(private_array, ScratchArgs, NoLocal, SCRATCH_GROUP, 1)                                       \
    K(spill, ScratchArgs, NoLocal, SCRATCH_GROUP, 1)                                               \
    K(fp64, ScratchArgs, NoLocal, SCRATCH_GROUP, 1)

#define KERNEL_SHAPES(S) S(spill, 32, 128)
#define KERNEL_SHAPES_ARE_FIXED
