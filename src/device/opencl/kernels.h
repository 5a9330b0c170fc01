/* The OpenCL back end's own kernels, which test a driver. */
#include "device/intel/kernels.h"
#include "device/opencl/probes.h"

/* Several metrics have this shape: in a loop, a barrier under a condition that is the same for all
 * items, and then a branch that only some items take. PoCL 3.1 loses what the branch does.
 *
 * The loop's bound and condition are read from memory in each round. With arguments in their place,
 * that driver's code never ends. */
DEVICE void probe_barriers(Work w, BarrierArgs args, LOCAL NoLocal *unused,
                           GLOBAL const int *rounds, GLOBAL int *marks)
{
    (void)unused;
    for (int round = 0; round < rounds[0]; round++) {
        if (rounds[round]) {
            barrier(w);
            if (w.item < BARRIER_WRITERS)
                marks[w.item] = args.mark;
        }
    }
}

#define KERNELS(K) K(probe_barriers, BarrierArgs, NoLocal, BARRIER_GROUP, 2) SCRATCH_KERNELS(K)
