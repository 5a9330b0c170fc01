/* The sizes of SpEED's planes, and how its kernels share them out. */
#ifndef FV_METRICS_SPEED_GEOMETRY_H
#define FV_METRICS_SPEED_GEOMETRY_H

#include "ops/filter/math.h"

enum {
    SPEED_REDUCTION = 16,
    SPEED_BLOCK = 5,
    SPEED_GROUP = 256,
};

STATIC_ASSERT((int)MAX_FILTER_TAPS <= (int)SPEED_GROUP, "a group holds a patch's columns");

/* The sizes of one plane after the reduction, and after the band-pass, which crops it to whole
 * blocks. */
typedef struct SpeedSizes {
    int reduced_width, reduced_height, width, height;
} SpeedSizes;

typedef struct SpeedArgs {
    Shape source;
    ResamplerShape resampler;
    SpeedSizes sizes;
    int taps;           /* of this kernel's filter */
    int temporal;       /* if set, inputs 0 - 1 and 2 - 3 are reduced, not all four */
    int last_is_second; /* the fourth input is the second again, and so is not passed */
} SpeedArgs;

/* In the reduction, an item sums one column of the patch behind a reduced sample. */
INLINE int speed_patches_per_group(int taps)
{
    return SPEED_GROUP / taps;
}

#endif
