/* How VIF's vertical pass hands its rows to the horizontal one, for AVX2 and AVX-512. */
#ifndef FV_METRICS_VIF_X86_TERM_H
#define FV_METRICS_VIF_X86_TERM_H

#include "kernel/x86_choose.h"
#include "kernel/x86_shuffle.h"
#include "metrics/vif/vif.h"

/* With AddressSanitizer, gcc takes minutes over the inlined and unrolled code, so both are turned
 * off. */
#ifdef __SANITIZE_ADDRESS__
#undef ALWAYS_INLINE
#define ALWAYS_INLINE static inline
#undef UNROLL
#define UNROLL
#endif

/* One row of two neighbouring blocks, which a window spans. */
typedef struct Term {
    _Alignas(CACHE_LINE) Vec left;
    Vec right;
} Term;

/* Moves on by a block. */
ALWAYS_INLINE void push_term(Term *term, Vec v)
{
    term->left = term->right;
    term->right = v;
}

/* A vector of a term from its n-th 32-bit lane on, for n <= 8. An unaligned load leaves the vector
 * units free for the multiplications. With VNNI, every other one is a shuffle instead, which is as
 * fast on Intel's cores and halves the loads that span two cache lines. */
ALWAYS_INLINE Vec slide(const Term *term, int n)
{
#ifdef __AVX512VNNI__
    /* clang-format off */
    switch (n) {
    case 2: return _mm512_alignr_epi32(term->right, term->left, 2);
    case 4: return _mm512_alignr_epi32(term->right, term->left, 4);
    case 6: return _mm512_alignr_epi32(term->right, term->left, 6);
    case 8: return _mm512_alignr_epi32(term->right, term->left, 8);
    default: break;
    }
    /* clang-format on */
#endif
    return v_in_register(v_load((const int32_t *)term + n));
}

/* The vertical pass sums in 32-bit lanes, so it takes a block's columns in two sets. With AVX-512,
 * those are the even and the odd columns. With AVX2, they are the first and the last four of each
 * 128 bits. Either way, pairing rows and returning to the columns' order take the fewest steps. */
#if VEC_BYTES == 64

/* In each 32-bit lane, the low words of a and b, or their high words. */
ALWAYS_INLINE Vec pair_words(Vec a, Vec b, bool high)
{
    const Vec swap =
        v_repeat128(_mm_setr_epi8(2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13));
    if (high)
        return _mm512_mask_shuffle_epi8(b, 0x3333333333333333, a, swap);
    return _mm512_mask_shuffle_epi8(a, 0xcccccccccccccccc, b, swap);
}

#endif

/* One set of the columns of two rows. */
ALWAYS_INLINE Vec pair_rows(Vec upper, Vec lower, int set)
{
#if VEC_BYTES == 64
    return pair_words(upper, lower, set);
#else
    return set ? V(unpackhi_epi16)(upper, lower) : V(unpacklo_epi16)(upper, lower);
#endif
}

/* The low or the high words of both sets, in the columns' order. */
ALWAYS_INLINE Vec words_of_sets(Vec first, Vec second, bool high)
{
#if VEC_BYTES == 64
    return pair_words(first, second, high);
#else
    const Vec a = v_group_words(first), b = v_group_words(second);
    return high ? V(unpackhi_epi64)(a, b) : V(unpacklo_epi64)(a, b);
#endif
}

/* Both sets, shifted down by `bits` into signed words, in the columns' order. */
ALWAYS_INLINE Vec narrow_sets(Vec first, Vec second, int bits)
{
    const Vec shift = v_set32(bits);
#if VEC_BYTES == 64
    if (__builtin_constant_p(bits) && bits == 16)
        return pair_words(first, second, true);
    return pair_words(V(srav_epi32)(first, shift), V(srav_epi32)(second, shift), false);
#else
    return V(packs_epi32)(V(srav_epi32)(first, shift), V(srav_epi32)(second, shift));
#endif
}

#endif
