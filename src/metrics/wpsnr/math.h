/* The weighted squared error of one sample. */
#ifndef FV_METRICS_WPSNR_MATH_H
#define FV_METRICS_WPSNR_MATH_H

#include "kernel/real_math.h"
#include "metrics/wpsnr/geometry.h"

/* The weight of an error: 1/2 up to a 10-bit luma of 300, then doubling every 200 levels, up to
 * 4. */
INLINE Real wpsnr_weight(Whole luma, int depth)
{
    const Whole level = (luma << 2) >> (depth - 8);
    const Real octaves = real_from_whole(level - 500) * 0.005f;
    return real_exp2(real_min(real_max(octaves, real_splat(-1)), real_splat(2)));
}

typedef struct WpsnrTerm {
    Whole high, low;
} WpsnrTerm;

INLINE WpsnrTerm wpsnr_term(Real weight, Whole ref, Whole dis)
{
    const Real error = real_from_whole(ref - dis);
    const Real scaled =
        error * error * weight * (1.0f / (1 << (WPSNR_LOW_BITS - WPSNR_FRACTION_BITS)));
    WpsnrTerm term;
    term.high = real_truncate(scaled);
    term.low = real_truncate((scaled - real_from_whole(term.high)) * (float)(1 << WPSNR_LOW_BITS));
    return term;
}

#endif
