/* Loads samples of any depth as levels: level_at() of math.h, for a Real of any width. */
#ifndef FV_OPS_FILTER_LEVELS_H
#define FV_OPS_FILTER_LEVELS_H

#include "kernel/real_lanes.h"
#include "ops/filter/filter.h"

/* REAL_LANES samples from column x of a row, less the middle value of their depth, but not yet
 * scaled. `size`, the bytes in a sample, is a constant. */
ALWAYS_INLINE Real load_centred(const void *row, int x, int depth, int size)
{
    if (size == sizeof(float))
        return real_load((const float *)row + x);
    return real_from_whole(whole_load_samples(row, x, size == 2) - (1 << (depth - 1)));
}

/* Scales such values to levels. The factor is a power of two, so it may equally be applied to a
 * weighted sum of them. */
ALWAYS_INLINE Real to_levels(Real centred, int depth, int size)
{
    if (size == 2)
        centred *= level_unit(depth);
    return centred;
}

ALWAYS_INLINE Real load_levels(const void *row, int x, int depth, int size)
{
    return to_levels(load_centred(row, x, depth, size), depth, size);
}

#endif
