/* Logarithms, powers and roots of a Real. Those of C libraries and GPUs differ in their last bits,
 * so these are built from operations that round alike everywhere. tests/metrics/real_math.c checks
 * the error of each. */
#ifndef FV_KERNEL_REAL_MATH_H
#define FV_KERNEL_REAL_MATH_H

#include "kernel/real.h"

/* log2(x) for a normal x > 0: the exponent, plus a series in the significand, which is first
 * brought between 0.707 and 1.414. */
INLINE Real real_log2(Real x)
{
    const int root_half = 0x3f3504f3, one = 0x3f800000;
    const Whole shifted = real_bits(x) + (one - root_half);
    const Real exponent = real_from_whole((shifted >> 23) - 127);
    const Real significand = real_from_bits((shifted & 0x7fffff) + root_half);
    const Real s = (significand - 1.0f) / (significand + 1.0f), s2 = s * s;
    return exponent +
           s * (2.88539008f + s2 * (0.961796694f +
                                    s2 * (0.577078016f + s2 * (0.412198583f + s2 * 0.320598898f))));
}

/* 2^x for |x| < 126. Adding 1.5 * 2^23 rounds x to an integer, which lands in the float's low
 * bits. */
INLINE Real real_exp2(Real x)
{
    const Real whole = x + 12582912.0f, f = (x - (whole - 12582912.0f)) * 0.693147181f;
    const Real tail = 1.0f / 24 + f * (1.0f / 120 + f * (1.0f / 720 + f * (1.0f / 5040)));
    return (1.0f + f * (1.0f + f * (0.5f + f * (1.0f / 6 + f * tail)))) *
           real_from_bits(((real_bits(whole) + 127) & 0xff) << 23);
}

/* x^power for x >= 0; a denormal x counts as 0. It squares x^(power / 2), so that a result out of
 * range underflows or overflows as usual, which real_exp2() would not do. */
INLINE Real real_pow(Real x, float power)
{
    const Real exponent = real_log2(x) * (0.5f * power);
    const Real root = real_exp2(real_min(real_max(exponent, real_splat(-100)), real_splat(100)));
    return real_if_above(x, 1.17549435e-38f, root * root, real_splat(0));
}

/* x^(-1/n) within 3.5%, since a float's bits are nearly linear in its logarithm. */
INLINE Real real_guess_inverse_root(Real x, float bias, float one_over_n)
{
    return real_from_bits(real_truncate(bias - real_from_whole(real_bits(x)) * one_over_n));
}

/* x^2.4 for 1e-12 < x < 1e12, much faster than real_pow(). x^2.4 = (x r)^3 (1 - e)^(-3/5), where r
 * estimates x^(-1/5) and e = 1 - x r^5 is within 0.157. */
INLINE Real real_pow_2_4(Real x)
{
    const Real r = real_guess_inverse_root(x, 1277900416.0f, 0.2f);
    const Real xr = x * r, r2 = r * r;
    const Real e = 1.0f - xr * (r2 * r2), e2 = e * e, guess = xr * xr * xr;
    const Real series =
        (0.600000458f + e * 0.480001488f) +
        e2 * ((0.415843572f + e * 0.374092641f) + e2 * (0.357489431f + e * 0.339177667f));
    return guess + guess * e * series;
}

/* The cube root of a normal x > 0. x^(1/3) = x r^2 (1 - e)^(-2/3), where r estimates x^(-1/3) and e
 * = 1 - x r^3 is within 0.103. */
INLINE Real real_cbrt(Real x)
{
    const Real r = real_guess_inverse_root(x, 1419900544.0f, 1.0f / 3);
    const Real guess = x * r * r, e = 1.0f - guess * r, e2 = e * e;
    const Real series = (0.666666685f + e * 0.555535888f) +
                        e2 * ((0.493801268f + e * 0.458639543f) + e2 * 0.428713392f);
    return guess + guess * e * series;
}

#endif
