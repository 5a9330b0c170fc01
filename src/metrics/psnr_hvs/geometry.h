/* How PSNR-HVS's kernels divide a frame. A group takes one run of HVS_RUN blocks. An item
 * transforms one column of a block, and then one row. Buffers hold the three planes one after the
 * other. */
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

/* A run's coefficient errors and masks, from which its terms can be computed again. */
typedef struct HvsErrors {
    uint32_t pairs[HVS_GROUP][HVS_SIDE / 2]; /* 16 bits each; zero for blocks outside the plane */
    float mask[HVS_RUN];
} HvsErrors;

/* How many steps a run adds to the sum (see math.h), for two guesses at the sum's base. The true
 * base depends on all earlier runs, and is not yet known. */
typedef struct HvsGuess {
    uint32_t base; /* the higher guess, as bits; 0 if all terms are 0 */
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
