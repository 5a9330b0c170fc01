/* The blur and the halving of SSIMULACRA 2 and Butteraugli, for host code and kernels. */
#ifndef FV_OPS_FILTER_SYMMETRIC_H
#define FV_OPS_FILTER_SYMMETRIC_H

#include "kernel/real.h"

/* Filters the 2 * radius + 1 values of `window`. The taps run from the centre outwards, and the
 * radius is a constant. Even and odd taps go into separate sums, which halves the chain of
 * dependent additions. */
INLINE Real filter_symmetric(PRIVATE const Real *window, PRIVATE const float *taps, int radius)
{
    Real even = window[radius] * taps[0];
    Real odd = (window[radius - 1] + window[radius + 1]) * taps[1];
    UNROLL
    for (int i = 2; i <= radius; i++) {
        const Real term = (window[radius - i] + window[radius + i]) * taps[i];
        if (i % 2)
            odd += term;
        else
            even += term;
    }
    return even + odd;
}

INLINE Real mean_of_four(Real upper_left, Real upper_right, Real lower_left, Real lower_right)
{
    return ((upper_left + lower_left) + (upper_right + lower_right)) * 0.25f;
}

#endif
