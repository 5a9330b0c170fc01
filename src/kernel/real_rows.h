/* For host code over real.h: moving Reals between rows, and adding them up. */
#ifndef FV_KERNEL_REAL_ROWS_H
#define FV_KERNEL_REAL_ROWS_H

#include "kernel/real.h"
#include "util/common.h"
#include "util/plane.h"

enum { REAL_LANES = (int)sizeof(Real) / 4, MAX_REAL_LANES = 16 };

ALWAYS_INLINE Real real_load(const float *from)
{
    Real x;
    memcpy(&x, from, sizeof(x));
    return x;
}

ALWAYS_INLINE void real_store(float *to, Real x)
{
    memcpy(to, &x, sizeof(x));
}

ALWAYS_INLINE Whole whole_load(const int32_t *from)
{
    Whole n;
    memcpy(&n, from, sizeof(n));
    return n;
}

/* Zeroes all but the first `count` lanes. */
ALWAYS_INLINE Whole whole_keep_first(Whole n, int count)
{
    assert(count > 0 && count <= REAL_LANES);
    static const int32_t masks[2 * MAX_REAL_LANES] = {-1, -1, -1, -1, -1, -1, -1, -1,
                                                      -1, -1, -1, -1, -1, -1, -1, -1};
    return n & whole_load(masks + MAX_REAL_LANES - count);
}

/* The even lanes of a and then of b or, with `odd`, their odd lanes. `odd` is a constant. */
ALWAYS_INLINE Real real_alternate(Real a, Real b, bool odd)
{
#ifndef REAL_VECTORS
    return odd ? b : a;
#elif VEC_BYTES == 16
    return odd ? vuzp2q_f32(a, b) : vuzp1q_f32(a, b);
#elif VEC_BYTES == 32
    const Real halves = odd ? _mm256_shuffle_ps(a, b, 0xdd) : _mm256_shuffle_ps(a, b, 0x88);
    return (Real)_mm256_permute4x64_pd((VecD)halves, 0xd8);
#else
    const Whole evens = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
    return _mm512_permutex2var_ps(a, (Vec)(evens + (int)odd), b);
#endif
}

/* The even or the odd ones of the 2 * REAL_LANES floats at `from`. */
ALWAYS_INLINE Real real_load_alternate(const float *from, bool odd)
{
    return real_alternate(real_load(from), real_load(from + REAL_LANES), odd);
}

/* REAL_LANES samples from column x of a row. `wide` is a constant. */
ALWAYS_INLINE Whole whole_load_samples(const void *row, int x, bool wide)
{
#ifndef REAL_VECTORS
    return sample_at(row, x, wide);
#else
    const uint8_t *from = (const uint8_t *)row + (x << wide);
#if VEC_BYTES == 16
    if (wide)
        return (Whole)vmovl_u16(vld1_u16((const uint16_t *)from));
    uint32_t bytes;
    memcpy(&bytes, from, sizeof(bytes));
    return (Whole)vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(bytes))));
#else
    const __m128i *bytes = (const __m128i *)from;
    return (Whole)(wide ? V(cvtepu16_epi32)(v_load_half(from))
                        : V(cvtepu8_epi32)(VEC_BYTES == 64 ? _mm_loadu_si128(bytes)
                                                           : _mm_loadl_epi64(bytes)));
#endif
#endif
}

/* REAL_LANES / 2 samples from column x, each repeated in two lanes. `wide` is a constant. */
ALWAYS_INLINE Whole whole_load_samples_twice(const void *row, int x, bool wide)
{
#ifndef REAL_VECTORS
    return sample_at(row, x, wide);
#elif VEC_BYTES == 16
    const int first = sample_at(row, x, wide), second = sample_at(row, x + 1, wide);
    return (Whole){first, first, second, second};
#else
    const uint8_t *from = (const uint8_t *)row + (x << wide);
    const int bytes = LANES64 << wide;
    const __m128i samples = bytes == 16  ? _mm_loadu_si128((const __m128i *)from)
                            : bytes == 8 ? _mm_loadu_si64(from)
                                         : _mm_loadu_si32(from);
    const Vec spread = wide ? V(cvtepu16_epi64)(samples) : V(cvtepu8_epi64)(samples);
    return (Whole)V(shuffle_epi32)(spread, _MM_PERM_CCAA);
#endif
}

/* to[x] = row[x] * unit, for `count` samples. `wide` is a constant. */
ALWAYS_INLINE void real_convert_row(float *to, const void *row, int count, float unit, bool wide)
{
    int x = 0;
    for (; x + REAL_LANES <= count; x += REAL_LANES)
        real_store(to + x, real_from_whole(whole_load_samples(row, x, wide)) * unit);
    for (; x < count; x++)
        to[x] = (float)sample_at(row, x, wide) * unit;
}

enum { TALLY_CAPACITY = 32768 };

/* An exact sum of up to TALLY_CAPACITY Wholes. Their low and high 16 bits are added apart, so that
 * no lane overflows. It starts zeroed. */
typedef struct Tally {
    Whole low, high;
} Tally;

ALWAYS_INLINE void tally_add(Tally *tally, Whole n)
{
    tally->low += n & 0xffff;
    tally->high += n >> 16;
}

ALWAYS_INLINE int64_t tally_total(Tally tally)
{
    int32_t low[REAL_LANES], high[REAL_LANES];
    memcpy(low, &tally.low, sizeof(low));
    memcpy(high, &tally.high, sizeof(high));
    int64_t total = 0;
    for (int i = 0; i < REAL_LANES; i++)
        total += (int64_t)high[i] * 65536 + low[i];
    return total;
}

#endif
