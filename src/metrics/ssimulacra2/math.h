/* SSIMULACRA 2's arithmetic for one pixel, shared by host code and kernels.
 *
 * With a the reference and b the distorted picture, all of it works on a + b and a - b. That takes
 * four blurs instead of five, and loses no digits where the pictures are nearly equal. */
#ifndef FV_METRICS_SSIMULACRA2_MATH_H
#define FV_METRICS_SSIMULACRA2_MATH_H

#include "kernel/real_math.h"
#include "metrics/ssimulacra2/geometry.h"
#include "ops/filter/symmetric.h"

#define CONE_BIAS 0.00379307326f

INLINE Real ssimulacra_cone(PRIVATE const Real *rgb, float red, float green, float blue)
{
    return (red * rgb[0] + green * rgb[1]) + (blue * rgb[2] + CONE_BIAS);
}

INLINE Real ssimulacra_root(Real cone)
{
    return real_cbrt(real_max(cone, real_splat(1e-30f)));
}

/* Converts linear RGB, with white at 1, to XYB. Each channel is shifted to lie between about 0 and
 * 1.
 *
 * X and Y are the difference and the mean of the cube roots of the L and M cones. If no light is
 * negative, those cones are c (1 + u) and c (1 - u) with |u| below 0.133. Then one cube root, of c,
 * and three terms of a series in u are as accurate as a float. Colours from a wider gamut can be
 * negative, and take both roots. */
INLINE void ssimulacra_to_xyb(PRIVATE const Real *rgb, bool may_be_negative, bool needs_blue,
                              PRIVATE Real *xyb)
{
    Real mean, difference;
    if (may_be_negative) {
        const Real l = ssimulacra_root(ssimulacra_cone(rgb, 0.30f, 0.622f, 0.078f));
        const Real m = ssimulacra_root(ssimulacra_cone(rgb, 0.23f, 0.692f, 0.078f));
        mean = (l + m) * 0.5f;
        difference = l - m;
    } else {
        const Real c = ssimulacra_cone(rgb, 0.265f, 0.657f, 0.078f), root = real_cbrt(c);
        const Real u = 0.035f * (rgb[0] - rgb[1]) / c, u2 = u * u;
        mean = root * (1.0f - u2 * (1.0f / 9 + u2 * (10.0f / 243)));
        difference = root * (u * (2.0f / 3 + u2 * (10.0f / 81 + u2 * (44.0f / 729))));
    }

    const float root_of_bias = 0.155954201f;
    xyb[CHANNEL_X] = 7.0f * difference + 0.42f;
    xyb[CHANNEL_Y] = mean + (0.01f - root_of_bias);
    xyb[CHANNEL_B] = real_splat(0);
    if (needs_blue) {
        const Real s = ssimulacra_cone(rgb, 0.243422689f, 0.204767444f, 0.551809867f);
        xyb[CHANNEL_B] = ssimulacra_root(s) - mean + 0.55f;
    }
}

/* libjxl blurs with a recursive filter. These taps are its impulse response, which gives the same
 * blur without its rounding noise. */
INLINE Real ssimulacra_blur(PRIVATE const Real *window)
{
    const float taps[] = {0.264621105f, 0.212928592f, 0.109335373f, 0.0360111147f, 0.00941436781f};
    return filter_symmetric(window, taps, SSIMULACRA_RADIUS);
}

/* Drops what is negative, or so small that its fourth power would be denormal. */
INLINE Real ssimulacra_positive(Real error)
{
    return real_if_above(error, 1e-9f, error, real_splat(0));
}

/* A pixel's three errors, from its sum and difference and the four blurred planes. */
INLINE void ssimulacra_errors(Real sum, Real difference, PRIVATE const Real *blurred,
                              PRIVATE Real *errors)
{
    const Real mean_sum = blurred[BLURRED_SUM], mean_difference = blurred[BLURRED_DIFFERENCE];
    const Real shift = mean_difference * mean_difference;
    const Real sum_variance = blurred[BLURRED_SUM_SQUARE] - mean_sum * mean_sum;
    const Real difference_variance = blurred[BLURRED_DIFFERENCE_SQUARE] - shift;
    const Real variances = (sum_variance + difference_variance) * 0.5f + 0.0009f;
    errors[ERROR_STRUCTURE] =
        ssimulacra_positive(shift + (1.0f - shift) * difference_variance / variances);

    /* Twice each picture's distance from its own blur. */
    const Real sum_detail = sum - mean_sum, difference_detail = difference - mean_difference;
    const Real ref_edge = real_abs(sum_detail + difference_detail);
    const Real dis_edge = real_abs(sum_detail - difference_detail);
    const Real gain = (dis_edge - ref_edge) / (2.0f + ref_edge);
    errors[ERROR_RINGING] = ssimulacra_positive(gain);
    errors[ERROR_LOSS] = ssimulacra_positive(-gain);
}

INLINE void ssimulacra_accumulate(PRIVATE const Real *errors, PRIVATE Real *sums)
{
    UNROLL
    for (int i = 0; i < ERROR_KINDS; i++) {
        const Real square = errors[i] * errors[i];
        sums[i] += errors[i];
        sums[ERROR_KINDS + i] += square * square;
    }
}

/* What a layer would add to the weighted total if all of its pixels were like this one. */
INLINE Real ssimulacra_weigh(PRIVATE const Real *errors, GLOBAL const SsimulacraLayer *layer)
{
    return errors[0] * layer->map_weights[0] + errors[1] * layer->map_weights[1] +
           errors[2] * layer->map_weights[2];
}

#endif
