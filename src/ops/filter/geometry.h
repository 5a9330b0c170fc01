/* How the filter kernels divide a plane into tiles. A tile holds FILTER_ROWS rows of vertical sums,
 * one column for each item, including the extra columns (the halo) that the horizontal pass
 * reads. */
#ifndef FV_OPS_FILTER_GEOMETRY_H
#define FV_OPS_FILTER_GEOMETRY_H

#include "ops/filter/math.h"

enum {
    FILTER_GROUP = 256,
    FILTER_ROWS = 4,
    FILTER_PITCH = FILTER_GROUP + 1, /* puts the samples of a column in different banks */
};

STATIC_ASSERT(MAX_FILTER_TAPS < FILTER_GROUP / 2, "a tile is more than its halo");

typedef struct BlurArgs {
    Shape from;
    int taps, step;
} BlurArgs;

typedef struct ResampleArgs {
    Shape from;
    ResamplerShape resampler;
} ResampleArgs;

/* The columns that one tile filters. */
INLINE int filter_span(int taps)
{
    return (FILTER_GROUP - taps + 1) / FILTER_ROWS * FILTER_ROWS;
}

#endif
