/* symmetric.h on rows of floats, for host code. */
#ifndef FV_OPS_FILTER_SYMMETRIC_ROWS_H
#define FV_OPS_FILTER_SYMMETRIC_ROWS_H

#include "kernel/real_rows.h"
#include "ops/filter/symmetric.h"

/* Loads the `window` of filter_symmetric() for REAL_LANES outputs along a row, the first at
 * `centre`. */
ALWAYS_INLINE void load_window(Real *window, const float *centre, int radius)
{
    UNROLL
    for (int i = 0; i <= radius; i++) {
        window[radius - i] = real_load(centre - i);
        window[radius + i] = real_load(centre + i);
    }
}

ALWAYS_INLINE Real halve_reals(const float *upper, const float *lower)
{
    /* The rows are added first, as in mean_of_four(), which halves the shuffles. */
    const Real a = real_load(upper) + real_load(lower);
    const Real b = real_load(upper + REAL_LANES) + real_load(lower + REAL_LANES);
    return (real_alternate(a, b, false) + real_alternate(a, b, true)) * 0.25f;
}

/* The 2x2 means of two rows of `width` floats; an odd last column counts twice. The output is
 * written up to the end of its last vector. */
ALWAYS_INLINE void halve_row(float *to, const float *upper, const float *lower, int width)
{
    int x = 0;
    for (; x + 2 * REAL_LANES <= width; x += 2 * REAL_LANES)
        real_store(to + x / 2, halve_reals(upper + x, lower + x));
    if (x == width)
        return;

    float rest[2][2 * REAL_LANES];
    for (int i = 0; i < 2 * REAL_LANES; i++) {
        rest[0][i] = upper[imin(x + i, width - 1)];
        rest[1][i] = lower[imin(x + i, width - 1)];
    }
    real_store(to + x / 2, halve_reals(rest[0], rest[1]));
}

#endif
