/* Common names for AVX2 and AVX-512 intrinsics, so that one template serves every x86 tier. The
 * vector width is that of the tier being compiled. x86_choose.h adds comparisons and masks, and
 * x86_shuffle.h moves values between lanes. A number in a name, as in v_set16(), is the lane size
 * in bits. */
#ifndef FV_KERNEL_X86_H
#define FV_KERNEL_X86_H

#include <immintrin.h>
#include <string.h>

#include "util/common.h"

/* V(madd_epi16) is _mm256_madd_epi16 or _mm512_madd_epi16. V_SI(and) is for intrinsics whose names
 * also end in the width, such as _mm256_and_si256. */
#ifdef __AVX512F__
#define VEC_BYTES 64
#define V(name) _mm512_##name
#define V_SI(name) _mm512_##name##_si512
typedef __m512i Vec;
typedef __m512 VecF;
typedef __m512d VecD;
typedef __m256i HalfVec;
#else
#define VEC_BYTES 32
#define V(name) _mm256_##name
#define V_SI(name) _mm256_##name##_si256
typedef __m256i Vec;
typedef __m256 VecF;
typedef __m256d VecD;
typedef __m128i HalfVec;
#endif

enum { LANES16 = VEC_BYTES / 2, LANES32 = VEC_BYTES / 4, LANES64 = VEC_BYTES / 8 };

ALWAYS_INLINE Vec v_load(const void *from)
{
    return V_SI(loadu)((const Vec *)from);
}

ALWAYS_INLINE void v_store(void *to, Vec v)
{
    V_SI(storeu)((Vec *)to, v);
}

ALWAYS_INLINE Vec v_set16(int value)
{
    return V(set1_epi16)((int16_t)value);
}

ALWAYS_INLINE Vec v_set32(uint32_t value)
{
    return V(set1_epi32)((int32_t)value);
}

ALWAYS_INLINE Vec v_set64(uint64_t value)
{
#if VEC_BYTES == 64
    return _mm512_set1_epi64((int64_t)value);
#else
    return _mm256_set1_epi64x((int64_t)value);
#endif
}

ALWAYS_INLINE Vec v_zero(void)
{
    return V_SI(setzero)();
}

ALWAYS_INLINE Vec v_load16(const void *row, int x)
{
    return v_load((const int16_t *)row + x);
}

ALWAYS_INLINE Vec v_load32(const void *row, int x)
{
    return v_load((const int32_t *)row + x);
}

ALWAYS_INLINE void v_store16(void *row, int x, Vec v)
{
    v_store((int16_t *)row + x, v);
}

ALWAYS_INLINE void v_store32(void *row, int x, Vec v)
{
    v_store((int32_t *)row + x, v);
}

ALWAYS_INLINE Vec v_bits(VecF v)
{
    return (Vec)v;
}

/* Stops the compiler from loading a value once for each use. */
ALWAYS_INLINE Vec v_in_register(Vec v)
{
    __asm__("" : "+v"(v));
    return v;
}

/* Broadcasts a constant and keeps it in a register for the loop that follows. gcc would rebuild an
 * ordinary integer constant in every iteration, by way of a general register. Passing it as a float
 * also makes gcc broadcast it straight from memory. */
ALWAYS_INLINE Vec v_hoisted(uint32_t value)
{
    const union {
        uint32_t bits;
        float real;
    } lane = {value};
    VecF v = V(set1_ps)(lane.real);
    __asm__ volatile("" : "+v"(v));
    return (Vec)v;
}

ALWAYS_INLINE HalfVec v_load_half(const void *from)
{
#if VEC_BYTES == 64
    return _mm256_loadu_si256((const HalfVec *)from);
#else
    return _mm_loadu_si128((const HalfVec *)from);
#endif
}

/* The first or the second half of the lanes. `half` is a constant. */
ALWAYS_INLINE HalfVec v_half(Vec v, int half)
{
#if VEC_BYTES == 64
    return half ? _mm512_extracti64x4_epi64(v, 1) : _mm512_castsi512_si256(v);
#else
    return half ? _mm256_extracti128_si256(v, 1) : _mm256_castsi256_si128(v);
#endif
}

ALWAYS_INLINE Vec v_join(HalfVec first, HalfVec second)
{
#if VEC_BYTES == 64
    return _mm512_inserti64x4(_mm512_castsi256_si512(first), second, 1);
#else
    return _mm256_set_m128i(second, first);
#endif
}

ALWAYS_INLINE void v_store_half(void *to, HalfVec v)
{
    memcpy(to, &v, sizeof(v));
}

/* LANES16 samples from column x of a row, in 16-bit lanes. `wide` is a constant. */
ALWAYS_INLINE Vec v_load_samples(const void *row, int x, bool wide)
{
    return wide ? v_load((const uint16_t *)row + x)
                : V(cvtepu8_epi16)(v_load_half((const uint8_t *)row + x));
}

/* Two 16-bit constants in every 32-bit lane, for v_madd(). */
ALWAYS_INLINE Vec v_pair(int low, int high)
{
    return V(set1_epi32)((int)((uint32_t)high << 16 | (uint16_t)low));
}

/* sum + the products of the signed 16-bit pairs of a and b, modulo 2^32. */
ALWAYS_INLINE Vec v_madd(Vec sum, Vec a, Vec b)
{
#ifdef __AVX512VNNI__
    return _mm512_dpwssd_epi32(sum, a, b);
#else
    return V(add_epi32)(sum, V(madd_epi16)(a, b));
#endif
}

ALWAYS_INLINE bool v_any(Vec v)
{
#if VEC_BYTES == 64
    return _mm512_test_epi32_mask(v, v) != 0;
#else
    return !_mm256_testz_si256(v, v);
#endif
}

/* Adds the unsigned 32-bit lanes of v to the 64-bit lanes of sum, two to each. */
ALWAYS_INLINE Vec v_add_widening(Vec sum, Vec v)
{
    const Vec odd = V(srli_epi64)(v, 32), even = V(srli_epi64)(V(slli_epi64)(v, 32), 32);
    return V(add_epi64)(sum, V(add_epi64)(even, odd));
}

ALWAYS_INLINE uint64_t v_sum64(Vec v)
{
    uint64_t lanes[LANES64], sum = 0;
    v_store(lanes, v);
    for (int i = 0; i < LANES64; i++)
        sum += lanes[i];
    return sum;
}

#endif
