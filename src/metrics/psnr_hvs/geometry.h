/* How PSNR-HVS's kernels cut up a frame. A group takes one run, and an item one column, then one
 * row, of a block. Buffers hold the three planes' runs, or rows of runs, one after the other. */
#ifndef FV_METRICS_PSNR_HVS_GEOMETRY_H
#define FV_METRICS_PSNR_HVS_GEOMETRY_H

#include "metrics/psnr_hvs/math.h"

enum { HVS_GROUP = HVS_RUN * HVS_SIDE, HVS_CHAIN_GROUP = 64 };

typedef struct HvsPlane {
    int blocks_across, runs_across, rows; /* of blocks */
    int first_run, first_row;
} HvsPlane;

typedef struct HvsArgs {
    HvsPlane luma, chroma;  /* Cr follows Cb */
    int plane, pitch, wide; /* for hvs_compare() alone */
} HvsArgs;

/* What is left of a run after its transforms. */
typedef struct HvsErrors {
    uint32_t pairs[HVS_GROUP][HVS_SIDE / 2]; /* 16 bits each; zero for blocks outside the plane */
    float mask[HVS_RUN];
} HvsErrors;

/* A run's steps for two guesses at the sum's base, which depends on all the runs before. */
typedef struct HvsGuess {
    uint32_t base; /* the higher, as bits; 0 if all of the run's terms are 0 */
    uint32_t steps, steps_at_half;
} HvsGuess;

INLINE HvsPlane hvs_plane(HvsArgs args, int plane)
{
    HvsPlane p = args.luma;
    if (plane > 0) {
        p = args.chroma;
        p.first_run += (plane - 1) * p.rows * p.runs_across;
        p.first_row += (plane - 1) * p.rows;
    }
    return p;
}

#endif
