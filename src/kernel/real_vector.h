/* The vector form of real.h, on the compiler's vector types, at the width of the tier being
 * compiled. */
#ifndef FV_KERNEL_REAL_VECTOR_H
#define FV_KERNEL_REAL_VECTOR_H

#ifdef __aarch64__
#include <arm_neon.h>
#define VEC_BYTES 16
#else
#include "kernel/x86_shuffle.h"
#endif

typedef float Real __attribute__((vector_size(VEC_BYTES)));
typedef int32_t Whole __attribute__((vector_size(VEC_BYTES)));

INLINE Real real_splat(float value)
{
    return value - (Real){0};
}

#ifdef __aarch64__

INLINE Real real_sqrt(Real x)
{
    return vsqrtq_f32(x);
}

INLINE Real real_max(Real a, Real b)
{
    return vmaxq_f32(a, b);
}

INLINE Real real_min(Real a, Real b)
{
    return vminq_f32(a, b);
}

INLINE Real real_if_above(Real x, float limit, Real then, Real otherwise)
{
    return vbslq_f32(vcgtq_f32(x, real_splat(limit)), then, otherwise);
}

INLINE Real real_if_below(Real x, float limit, Real then, Real otherwise)
{
    return vbslq_f32(vcltq_f32(x, real_splat(limit)), then, otherwise);
}

#else

INLINE Real real_sqrt(Real x)
{
    return V(sqrt_ps)(x);
}

INLINE Real real_max(Real a, Real b)
{
    return V(max_ps)(a, b);
}

INLINE Real real_min(Real a, Real b)
{
    return V(min_ps)(a, b);
}

INLINE Real real_if_above(Real x, float limit, Real then, Real otherwise)
{
#if VEC_BYTES == 64
    return _mm512_mask_mov_ps(otherwise, _mm512_cmp_ps_mask(x, real_splat(limit), _CMP_GT_OQ),
                              then);
#else
    return _mm256_blendv_ps(otherwise, then, _mm256_cmp_ps(x, real_splat(limit), _CMP_GT_OQ));
#endif
}

INLINE Real real_if_below(Real x, float limit, Real then, Real otherwise)
{
#if VEC_BYTES == 64
    return _mm512_mask_mov_ps(otherwise, _mm512_cmp_ps_mask(x, real_splat(limit), _CMP_LT_OQ),
                              then);
#else
    return _mm256_blendv_ps(otherwise, then, _mm256_cmp_ps(x, real_splat(limit), _CMP_LT_OQ));
#endif
}

#endif

INLINE Whole real_truncate(Real x)
{
    return __builtin_convertvector(x, Whole);
}

INLINE Real real_from_whole(Whole n)
{
    return __builtin_convertvector(n, Real);
}

INLINE Whole real_bits(Real x)
{
    return (Whole)x;
}

INLINE Real real_from_bits(Whole bits)
{
    return (Real)bits;
}

#endif
