/* The error of one pixel, as a colour difference in ICtCp and as a squared difference in PU21. */
#ifndef FV_METRICS_HDR_MATH_H
#define FV_METRICS_HDR_MATH_H

#include "metrics/hdr/geometry.h"
#include "ops/colour/math.h"

/* An error, which is below 2^21, as two integers that can be added up in any order. */
typedef struct FixedError {
    Whole coarse, fine;
} FixedError;

enum { COARSE_PER_ONE = 1 << 10, FINE_PER_COARSE = 1 << 16 };

INLINE FixedError hdr_fix(Real error)
{
    const Real scaled = error * (float)COARSE_PER_ONE;
    FixedError fixed;
    fixed.coarse = real_truncate(scaled);
    fixed.fine = real_truncate((scaled - real_from_whole(fixed.coarse)) * (float)FINE_PER_COARSE);
    return fixed;
}

INLINE Real hdr_fourth_root(Real x)
{
    return real_sqrt(real_sqrt(x));
}

/* The PQ signal of a light from 0 to 1. This minimax fit is within 5e-7 with its rounding, which is
 * closer than the formula itself is in single precision. */
INLINE Real itp_encode(Real light)
{
    const Rational fit = {
        {8.26092787e-07f, 0.00684758276f, 6.28300571f, 2210.42407f, 170619.797f, 487460.125f,
         185603.422f},
        {1.0f, 124.019829f, 4864.5874f, 67368.1406f, 293881.75f, 379548.469f, 100112.195f},
    };
    return colour_rational(&fit, hdr_fourth_root(light));
}

/* Delta E ITP, from the PQ-encoded L', M' and S' of both pictures. */
INLINE Real itp_difference(Rgb ref, Rgb dis)
{
    const Real l = ref.r - dis.r, m = ref.g - dis.g, s = ref.b - dis.b;
    const Real i = (l + m) * 0.5f;
    const Real t = l * (6610.0f / 8192) - m * (13613.0f / 8192) + s * (7003.0f / 8192);
    const Real p = l * (17933.0f / 4096) - m * (17390.0f / 4096) - s * (543.0f / 4096);
    return real_sqrt(i * i + t * t + p * p) * 720.0f;
}

INLINE Real pu21_encode(PRIVATE const Pu21Curve *curve, Real x)
{
    if (curve->of_light)
        x = hdr_fourth_root(x);
    return colour_rational(&curve->rational, real_max(x, real_splat(curve->lowest)));
}

INLINE Real pu21_difference(Rgb ref, Rgb dis)
{
    const Real r = ref.r - dis.r, g = ref.g - dis.g, b = ref.b - dis.b;
    return r * r + g * g + b * b;
}

/* In the next three, `itp` is a constant that chooses between the two metrics. */

INLINE bool hdr_needs_light(PRIVATE const HdrArgs *args, bool itp)
{
    return itp || args->pu21.of_light;
}

INLINE Rgb hdr_encode(PRIVATE const HdrArgs *args, Rgb c, bool itp)
{
    Rgb encoded;
    encoded.r = itp ? itp_encode(c.r) : pu21_encode(&args->pu21, c.r);
    encoded.g = itp ? itp_encode(c.g) : pu21_encode(&args->pu21, c.g);
    encoded.b = itp ? itp_encode(c.b) : pu21_encode(&args->pu21, c.b);
    return encoded;
}

INLINE FixedError hdr_error(Rgb ref, Rgb dis, bool itp)
{
    return hdr_fix(itp ? itp_difference(ref, dis) : pu21_difference(ref, dis));
}

#endif
