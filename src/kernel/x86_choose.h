/* Comparing lanes and choosing among them, for every x86 tier. */
#ifndef FV_KERNEL_X86_CHOOSE_H
#define FV_KERNEL_X86_CHOOSE_H

#include "kernel/dialect.h"
#include "kernel/x86.h"

/* The result of a comparison, for 16-bit or 32-bit lanes. AVX-512 keeps it in a mask register and
 * AVX2 in a vector. The operators & | ^ work on both. */
#if VEC_BYTES == 64
typedef __mmask32 Mask16;
typedef __mmask16 Mask32;
#else
typedef Vec Mask16;
typedef Vec Mask32;
#endif

ALWAYS_INLINE Mask16 v_equal16(Vec a, Vec b)
{
#if VEC_BYTES == 64
    return _mm512_cmpeq_epi16_mask(a, b);
#else
    return _mm256_cmpeq_epi16(a, b);
#endif
}

ALWAYS_INLINE Mask16 v_greater16(Vec a, Vec b)
{
#if VEC_BYTES == 64
    return _mm512_cmpgt_epi16_mask(a, b);
#else
    return _mm256_cmpgt_epi16(a, b);
#endif
}

ALWAYS_INLINE Mask32 v_greater32(Vec a, Vec b)
{
#if VEC_BYTES == 64
    return _mm512_cmpgt_epi32_mask(a, b);
#else
    return _mm256_cmpgt_epi32(a, b);
#endif
}

ALWAYS_INLINE Mask32 v_at_least_f32(VecF a, VecF b)
{
#if VEC_BYTES == 64
    return _mm512_cmp_ps_mask(a, b, _CMP_GE_OQ);
#else
    return (Vec)_mm256_cmp_ps(a, b, _CMP_GE_OQ);
#endif
}

/* A bit for each lane. */
ALWAYS_INLINE uint32_t v_mask_bits16(Mask16 mask)
{
#if VEC_BYTES == 64
    return mask;
#else
    return _mm_movemask_epi8(_mm_packs_epi16(v_half(mask, 0), v_half(mask, 1)));
#endif
}

ALWAYS_INLINE int v_mask_count32(Mask32 mask)
{
#if VEC_BYTES == 64
    return popcount32(mask);
#else
    return popcount32(_mm256_movemask_ps((VecF)mask));
#endif
}

/* Zeroes the lanes that are not in the mask. */
ALWAYS_INLINE Vec v_keep16(Mask16 mask, Vec v)
{
#if VEC_BYTES == 64
    return _mm512_maskz_mov_epi16(mask, v);
#else
    return _mm256_and_si256(mask, v);
#endif
}

ALWAYS_INLINE Vec v_keep32(Mask32 mask, Vec v)
{
#if VEC_BYTES == 64
    return _mm512_maskz_mov_epi32(mask, v);
#else
    return _mm256_and_si256(mask, v);
#endif
}

ALWAYS_INLINE Vec v_choose16(Mask16 mask, Vec chosen, Vec otherwise)
{
#if VEC_BYTES == 64
    return _mm512_mask_mov_epi16(otherwise, mask, chosen);
#else
    return _mm256_blendv_epi8(otherwise, chosen, mask);
#endif
}

/* Zeroes all but the first `words` 16-bit lanes. */
ALWAYS_INLINE Vec v_keep_first16(Vec v, int words)
{
#if VEC_BYTES == 64
    return _mm512_maskz_mov_epi16(_bzhi_u32(~0u, words), v);
#else
    const Vec index = _mm256_setr_epi16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    return _mm256_and_si256(v, _mm256_cmpgt_epi16(v_set16(words), index));
#endif
}

/* The bits of `set` where `mask` has ones, elsewhere those of `clear`. */
ALWAYS_INLINE Vec v_select_bits(Vec mask, Vec set, Vec clear)
{
#if VEC_BYTES == 64
    return _mm512_ternarylogic_epi32(mask, set, clear, 0xca);
#else
    return _mm256_or_si256(_mm256_and_si256(mask, set), _mm256_andnot_si256(mask, clear));
#endif
}

/* Negates v where `sign` is negative. Where `sign` is zero, AVX2 gives 0 and AVX-512 gives v. */
ALWAYS_INLINE Vec v_with_sign16(Vec v, Vec sign)
{
#if VEC_BYTES == 64
    return _mm512_mask_sub_epi16(v, _mm512_movepi16_mask(sign), v_zero(), v);
#else
    return _mm256_sign_epi16(v, sign);
#endif
}

ALWAYS_INLINE Vec v_with_sign32(Vec v, Vec sign)
{
#if VEC_BYTES == 64
    return _mm512_mask_sub_epi32(v, _mm512_movepi32_mask(sign), v_zero(), v);
#else
    return _mm256_sign_epi32(v, sign);
#endif
}

ALWAYS_INLINE bool v_any_greater32(Vec a, Vec b)
{
#if VEC_BYTES == 64
    return _mm512_cmpgt_epi32_mask(a, b) != 0;
#else
    return _mm256_movemask_epi8(_mm256_cmpgt_epi32(a, b)) != 0;
#endif
}

/* A bit for each byte that is not zero. */
ALWAYS_INLINE uint64_t v_nonzero_bytes(Vec v)
{
#if VEC_BYTES == 64
    return _mm512_test_epi8_mask(v, v);
#else
    return ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(v, v_zero()));
#endif
}

/* The smallest of the unsigned 16-bit lanes. */
ALWAYS_INLINE int v_lowest16(Vec v)
{
#if VEC_BYTES == 64
    const __m256i sixteen = _mm256_min_epu16(v_half(v, 0), v_half(v, 1));
#else
    const __m256i sixteen = v;
#endif
    const __m128i eight =
        _mm_min_epu16(_mm256_castsi256_si128(sixteen), _mm256_extracti128_si256(sixteen, 1));
    return _mm_extract_epi16(_mm_minpos_epu16(eight), 0);
}

#endif
