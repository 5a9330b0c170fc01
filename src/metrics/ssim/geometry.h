/* How SSIM's kernels cut up a level. A group first filters one column per item, then along rows. */
#ifndef FV_METRICS_SSIM_GEOMETRY_H
#define FV_METRICS_SSIM_GEOMETRY_H

#include "metrics/ssim/math.h"

enum {
    SSIM_GROUP = 128,
    SSIM_TILE_HEIGHT = 8,
    SSIM_QUAD_READS = 16, /* the columns that four adjacent windows read, in whole vectors */
    SSIM_TILE_QUADS = (SSIM_GROUP - SSIM_QUAD_READS) / 4 + 1,
    SSIM_TILE_WIDTH = 4 * SSIM_TILE_QUADS,                    /* in windows */
    SSIM_HALVED_WIDTH = SSIM_GROUP / 2 - SSIM_LOWPASS_RADIUS, /* in samples of the next level */
};

STATIC_ASSERT(4 + SSIM_RIM <= SSIM_QUAD_READS, "a quad reads all of its windows");
STATIC_ASSERT(2 * (SSIM_HALVED_WIDTH - 1) + SSIM_LOWPASS_TAPS <= SSIM_GROUP, "a tile has its halo");

/* A pair of planes that a kernel reads. */
typedef struct SsimSource {
    int width, height, pitch;
    int bytes;  /* of a sample: 1 or 2 in a picture, 4 in a level of floats */
    float unit; /* scales a picture's samples */
} SsimSource;

typedef struct SsimScoreArgs {
    SsimSource from;
    int level, wanted;
} SsimScoreArgs;

typedef struct SsimShrinkArgs {
    SsimSource from;
    int width, height, factor; /* the result's rows have no padding */
} SsimShrinkArgs;

#endif
