/* Single-precision arithmetic that is written once, for scalar code, vector code and kernels.
 *
 * A Real is one float in plain C and in kernels. In the vector tiers, for which the build defines
 * REAL_VECTORS, it is a vector of floats. A Whole holds as many int32_t as a Real holds floats. The
 * operators + - * / work on both forms, also with a plain float on one side, and every lane rounds
 * as a float would. */
#ifndef FV_KERNEL_REAL_H
#define FV_KERNEL_REAL_H

#include "kernel/dialect.h"

#ifdef REAL_VECTORS
#include "kernel/real_vector.h"
#else

typedef float Real;
typedef int32_t Whole; /* one integer for each float */

INLINE Real real_splat(float value)
{
    return value;
}

INLINE Real real_sqrt(Real x)
{
    return f32_sqrt(x);
}

INLINE Real real_max(Real a, Real b)
{
    return a > b ? a : b;
}

INLINE Real real_min(Real a, Real b)
{
    return a < b ? a : b;
}

INLINE Real real_if_above(Real x, float limit, Real then, Real otherwise)
{
    return x > limit ? then : otherwise;
}

INLINE Real real_if_below(Real x, float limit, Real then, Real otherwise)
{
    return x < limit ? then : otherwise;
}

INLINE Whole real_truncate(Real x)
{
    return (Whole)x;
}

INLINE Real real_from_whole(Whole n)
{
    return (Real)n;
}

INLINE Whole real_bits(Real x)
{
    return (Whole)float_bits(x);
}

INLINE Real real_from_bits(Whole bits)
{
    return bits_float((uint32_t)bits);
}

#endif

INLINE Real real_abs(Real x)
{
    return real_from_bits(real_bits(x) & 0x7fffffff);
}

#endif
