/* The operations that VIF spells differently in AVX2 and AVX-512. */
#ifndef FV_METRICS_VIF_X86_VECTOR_H
#define FV_METRICS_VIF_X86_VECTOR_H

#include "metrics/vif/vif.h"
#include "util/x86.h"

/* Specialised and unrolled, this code takes gcc minutes to instrument. */
#ifdef __SANITIZE_ADDRESS__
#undef ALWAYS_INLINE
#define ALWAYS_INLINE static inline
#undef UNROLL
#define UNROLL
#endif

ALWAYS_INLINE Vec v_set32(uint32_t value)
{
    return V(set1_epi32)((int)value);
}

/* Stops the compiler from loading a value once for each use. */
ALWAYS_INLINE Vec in_register(Vec v)
{
    __asm__("" : "+v"(v));
    return v;
}

/* A constant for the loop that follows. gcc would build a plain one again on every turn. */
ALWAYS_INLINE Vec hoisted(uint32_t value)
{
    Vec v = v_set32(value);
    __asm__ volatile("" : "+v"(v));
    return v;
}

/* 32-bit lanes n and up of the concatenation of two vectors, for n <= 8. */
ALWAYS_INLINE Vec slide(Vec left, Vec right, int n)
{
    /* clang-format off */
#if VEC_BYTES == 64
    switch (n) {
    case 0: return left;
    case 1: return _mm512_alignr_epi32(right, left, 1);
    case 2: return _mm512_alignr_epi32(right, left, 2);
    case 3: return _mm512_alignr_epi32(right, left, 3);
    case 4: return _mm512_alignr_epi32(right, left, 4);
    case 5: return _mm512_alignr_epi32(right, left, 5);
    case 6: return _mm512_alignr_epi32(right, left, 6);
    case 7: return _mm512_alignr_epi32(right, left, 7);
    default: return _mm512_alignr_epi32(right, left, 8);
    }
#else
    const Vec middle = _mm256_permute2x128_si256(left, right, 0x21);
    switch (n) {
    case 0: return left;
    case 1: return _mm256_alignr_epi8(middle, left, 4);
    case 2: return _mm256_alignr_epi8(middle, left, 8);
    case 3: return _mm256_alignr_epi8(middle, left, 12);
    case 4: return middle;
    case 5: return _mm256_alignr_epi8(right, middle, 4);
    case 6: return _mm256_alignr_epi8(right, middle, 8);
    case 7: return _mm256_alignr_epi8(right, middle, 12);
    default: return right;
    }
#endif
    /* clang-format on */
}

#if VEC_BYTES == 64

typedef __mmask16 Mask;

ALWAYS_INLINE Mask greater(Vec a, Vec b)
{
    return _mm512_cmpgt_epi32_mask(a, b);
}

ALWAYS_INLINE Vec keep(Mask mask, Vec v)
{
    return _mm512_maskz_mov_epi32(mask, v);
}

ALWAYS_INLINE int mask_count(Mask mask)
{
    return popcount32(mask);
}

ALWAYS_INLINE Vec v_lane_numbers(void)
{
    return _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
}

ALWAYS_INLINE Vec v_repeat128(__m128i v)
{
    return _mm512_broadcast_i32x4(v);
}

/* For sums whose last place is 1. */
ALWAYS_INLINE VecD add_rounding_down(VecD v, VecD whole)
{
    return _mm512_add_round_pd(v, whole, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
}

#else

typedef Vec Mask;

ALWAYS_INLINE Mask greater(Vec a, Vec b)
{
    return _mm256_cmpgt_epi32(a, b);
}

ALWAYS_INLINE Vec keep(Mask mask, Vec v)
{
    return _mm256_and_si256(mask, v);
}

ALWAYS_INLINE int mask_count(Mask mask)
{
    return popcount32(_mm256_movemask_ps(_mm256_castsi256_ps(mask)));
}

ALWAYS_INLINE Vec v_lane_numbers(void)
{
    return _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
}

ALWAYS_INLINE Vec v_repeat128(__m128i v)
{
    return _mm256_broadcastsi128_si256(v);
}

/* For sums whose last place is 1. */
ALWAYS_INLINE VecD add_rounding_down(VecD v, VecD whole)
{
    return _mm256_add_pd(_mm256_floor_pd(v), whole);
}

#endif

#endif
