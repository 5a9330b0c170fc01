/* For host code over real.h: moving values between the lanes of Reals. */
#ifndef FV_KERNEL_REAL_LANES_H
#define FV_KERNEL_REAL_LANES_H

#include "kernel/real_rows.h"

/* real_look_up() may read this many floats from its first index on. */
enum { REAL_LOOK_UP_SPAN = 4 * REAL_LANES };

/* An optimisation barrier: the compiler must have *x in a register at this point, and can neither
 * postpone nor merge the arithmetic that made it. */
ALWAYS_INLINE void real_barrier(Real *x)
{
#ifndef REAL_VECTORS
    (void)x;
#elif VEC_BYTES == 16
    __asm__ volatile("" : "+w"(*x));
#else
    __asm__ volatile("" : "+v"(*x));
#endif
}

/* Lane i of the result is lane lanes[i] of x. It is unspecified if x has no such lane. */
ALWAYS_INLINE Real real_pick(Real x, Whole lanes)
{
#ifndef REAL_VECTORS
    (void)lanes;
    return x;
#elif VEC_BYTES == 16
    const Whole bytes = (lanes & 3) * 0x04040404 + 0x03020100;
    return (Real)vqtbl1q_u8((uint8x16_t)x, (uint8x16_t)bytes);
#elif VEC_BYTES == 32
    return _mm256_permutevar8x32_ps(x, (Vec)lanes);
#else
    return _mm512_permutexvar_ps((Vec)lanes, x);
#endif
}

/* Whether any lane is not zero. */
ALWAYS_INLINE bool whole_any(Whole n)
{
#ifndef REAL_VECTORS
    return n != 0;
#elif VEC_BYTES == 16
    return vmaxvq_u32((uint32x4_t)n) != 0;
#else
    return v_any((Vec)n);
#endif
}

/* table[index] for each lane. */
ALWAYS_INLINE Real real_gather(const float *table, Whole index)
{
#ifndef REAL_VECTORS
    return table[index];
#elif VEC_BYTES == 16
    return (Real){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
#else
    return v_gather(table, (Vec)index);
#endif
}

/* line[index[i]] for each lane i. If all indices lie within REAL_LOOK_UP_SPAN of the first, x86
 * loads that span and permutes it, which is several times faster than a gather. */
ALWAYS_INLINE Real real_look_up(const float *line, const int32_t *index)
{
#ifndef REAL_VECTORS
    return line[*index];
#elif VEC_BYTES == 16
    return (Real){line[index[0]], line[index[1]], line[index[2]], line[index[3]]};
#else
    const float *span = line + index[0];
    const Whole at = whole_load(index) - index[0];
    if (v_any((Vec)(at & -REAL_LOOK_UP_SPAN)))
        return v_gather(span, (Vec)at);
#if VEC_BYTES == 32
    Real from[4];
    UNROLL
    for (int i = 0; i < 4; i++)
        from[i] = real_pick(real_load(span + i * REAL_LANES), at);
    const Real odd = (Real)(at << 28), high = (Real)(at << 27);
    return V(blendv_ps)(V(blendv_ps)(from[0], from[1], odd), V(blendv_ps)(from[2], from[3], odd),
                        high);
#else
    const Real low = V(permutex2var_ps)(real_load(span), (Vec)at, real_load(span + 16));
    const Real high = V(permutex2var_ps)(real_load(span + 32), (Vec)at, real_load(span + 48));
    return V(mask_blend_ps)(V(test_epi32_mask)((Vec)at, v_set32(32)), low, high);
#endif
#endif
}

/* Stores 2 * REAL_LANES floats: a lane of `even`, then one of `odd`, and so on. */
ALWAYS_INLINE void real_store_interleaved(float *to, Real even, Real odd)
{
#ifndef REAL_VECTORS
    const Real first = even, second = odd;
#elif VEC_BYTES == 16
    const Real first = vzip1q_f32(even, odd), second = vzip2q_f32(even, odd);
#else
    const Real a = (Real)v_before_unpacking((Vec)even), b = (Real)v_before_unpacking((Vec)odd);
    const Real first = V(unpacklo_ps)(a, b), second = V(unpackhi_ps)(a, b);
#endif
    real_store(to, first);
    real_store(to + REAL_LANES, second);
}

/* Transposes REAL_LANES by REAL_LANES floats. Each lane then holds one row, so a row can be summed
 * in order without adding across lanes. */
ALWAYS_INLINE void real_transpose(Real v[REAL_LANES])
{
#ifndef REAL_VECTORS
    (void)v;
#elif VEC_BYTES == 16
    const Real a = vzip1q_f32(v[0], v[2]), b = vzip1q_f32(v[1], v[3]);
    const Real c = vzip2q_f32(v[0], v[2]), d = vzip2q_f32(v[1], v[3]);
    v[0] = vzip1q_f32(a, b);
    v[1] = vzip2q_f32(a, b);
    v[2] = vzip1q_f32(c, d);
    v[3] = vzip2q_f32(c, d);
#else
    Real t[REAL_LANES];
    UNROLL
    for (int i = 0; i < REAL_LANES; i += 4) {
        const Real a = V(unpacklo_ps)(v[i], v[i + 1]), b = V(unpacklo_ps)(v[i + 2], v[i + 3]);
        const Real c = V(unpackhi_ps)(v[i], v[i + 1]), d = V(unpackhi_ps)(v[i + 2], v[i + 3]);
        t[i] = V(shuffle_ps)(a, b, 0x44);
        t[i + 1] = V(shuffle_ps)(a, b, 0xee);
        t[i + 2] = V(shuffle_ps)(c, d, 0x44);
        t[i + 3] = V(shuffle_ps)(c, d, 0xee);
    }
    UNROLL
    for (int i = 0; i < 4; i++) {
#if VEC_BYTES == 64
        const Real a = _mm512_shuffle_f32x4(t[i], t[i + 4], 0x88);
        const Real b = _mm512_shuffle_f32x4(t[i + 8], t[i + 12], 0x88);
        const Real c = _mm512_shuffle_f32x4(t[i], t[i + 4], 0xdd);
        const Real d = _mm512_shuffle_f32x4(t[i + 8], t[i + 12], 0xdd);
        v[i] = _mm512_shuffle_f32x4(a, b, 0x88);
        v[i + 4] = _mm512_shuffle_f32x4(c, d, 0x88);
        v[i + 8] = _mm512_shuffle_f32x4(a, b, 0xdd);
        v[i + 12] = _mm512_shuffle_f32x4(c, d, 0xdd);
#else
        v[i] = _mm256_permute2f128_ps(t[i], t[i + 4], 0x20);
        v[i + 4] = _mm256_permute2f128_ps(t[i], t[i + 4], 0x31);
#endif
    }
#endif
}

#endif
