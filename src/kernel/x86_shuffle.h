/* Moving values between lanes, for every x86 tier. */
#ifndef FV_KERNEL_X86_SHUFFLE_H
#define FV_KERNEL_X86_SHUFFLE_H

#include "kernel/x86.h"

/* 0, 1, 2 and so on, in 32-bit lanes. */
ALWAYS_INLINE Vec v_lane_numbers(void)
{
#if VEC_BYTES == 64
    return _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
#else
    return _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
#endif
}

ALWAYS_INLINE Vec v_repeat128(__m128i v)
{
#if VEC_BYTES == 64
    return _mm512_broadcast_i32x4(v);
#else
    return _mm256_broadcastsi128_si256(v);
#endif
}

/* Widens the first or the second half of the unsigned 16-bit lanes to 32 bits. `half` is a
 * constant. */
ALWAYS_INLINE Vec v_widen16(Vec v, int half)
{
    return V(cvtepu16_epi32)(v_half(v, half));
}

ALWAYS_INLINE VecF v_gather(const float *table, Vec indices)
{
#if VEC_BYTES == 64
    return _mm512_i32gather_ps(indices, table, sizeof(*table));
#else
    return _mm256_i32gather_ps(table, indices, sizeof(*table));
#endif
}

/* The even 16-bit lanes of one vector and the odd ones of another; likewise for 32 bits. */
ALWAYS_INLINE Vec v_weave16(Vec even, Vec odd)
{
#if VEC_BYTES == 64
    return _mm512_mask_blend_epi16(0xaaaaaaaa, even, odd);
#else
    return _mm256_blend_epi16(even, odd, 0xaa);
#endif
}

ALWAYS_INLINE Vec v_weave32(Vec even, Vec odd)
{
#if VEC_BYTES == 64
    return _mm512_mask_blend_epi32(0xaaaa, even, odd);
#else
    return _mm256_blend_epi32(even, odd, 0xaa);
#endif
}

/* Copies each odd 32-bit lane into the even lane before it, where mul_epi32 and mul_epu32 read. */
ALWAYS_INLINE Vec v_odd32(Vec v)
{
    return V(shuffle_epi32)(v, 0xf5);
}

/* The high halves of the 64-bit results for the even and the odd lanes. */
ALWAYS_INLINE Vec v_high_halves(Vec even, Vec odd)
{
#if VEC_BYTES == 64
    return _mm512_mask_shuffle_epi32(odd, 0x5555, even, 0xf5);
#else
    return v_weave32(v_odd32(even), odd);
#endif
}

/* The pack instructions work within each 128 bits. This puts their result back in order. */
ALWAYS_INLINE Vec v_after_packing(Vec v)
{
#if VEC_BYTES == 64
    return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), v);
#else
    return _mm256_permute4x64_epi64(v, 0xd8);
#endif
}

/* Reorders v so that unpacklo and unpackhi, which work within each 128 bits, give its first and its
 * second half in order. */
ALWAYS_INLINE Vec v_before_unpacking(Vec v)
{
#if VEC_BYTES == 64
    return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 4, 1, 5, 2, 6, 3, 7), v);
#else
    return _mm256_permute4x64_epi64(v, 0xd8);
#endif
}

/* The high 16 bits of each 32-bit lane of a, then of b. */
ALWAYS_INLINE Vec v_pack_high_words(Vec a, Vec b)
{
#if VEC_BYTES == 64
    const Vec odd_words =
        _mm512_add_epi32(_mm512_mullo_epi32(v_lane_numbers(), v_pair(4, 4)), v_pair(1, 3));
    return _mm512_permutex2var_epi16(a, odd_words, b);
#else
    return v_after_packing(_mm256_packs_epi32(_mm256_srai_epi32(a, 16), _mm256_srai_epi32(b, 16)));
#endif
}

/* The even lanes of a, then those of b. */
ALWAYS_INLINE Vec v_even16(Vec a, Vec b)
{
#if VEC_BYTES == 64
    const Vec even =
        _mm512_set_epi16(62, 60, 58, 56, 54, 52, 50, 48, 46, 44, 42, 40, 38, 36, 34, 32, 30, 28, 26,
                         24, 22, 20, 18, 16, 14, 12, 10, 8, 6, 4, 2, 0);
    return _mm512_permutex2var_epi16(a, even, b);
#else
    const Vec even = v_set32(0xffff);
    return v_after_packing(_mm256_packus_epi32(even & a, even & b));
#endif
}

/* In each 128-bit lane, the low words of the 32-bit lanes, then the high ones. */
ALWAYS_INLINE Vec v_group_words(Vec v)
{
    const __m128i order = _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
    return V(shuffle_epi8)(v, v_repeat128(order));
}

#endif
