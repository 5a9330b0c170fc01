/* Helpers that all NEON code shares. They use only ARMv8.0 instructions. */
#ifndef FV_KERNEL_NEON_H
#define FV_KERNEL_NEON_H

#include <arm_neon.h>

#include "util/common.h"

enum { LANES8 = 16, LANES16 = 8, LANES32 = 4 };

/* LANES16 samples from column x of a row, in 16-bit lanes. `wide` is a constant. */
ALWAYS_INLINE uint16x8_t v_load_samples(const void *row, int x, bool wide)
{
    return wide ? vld1q_u16((const uint16_t *)row + x)
                : vmovl_u8(vld1_u8((const uint8_t *)row + x));
}

/* One byte for each lane of a comparison's result. */
ALWAYS_INLINE uint64_t v_lane_bytes(uint16x8_t mask)
{
    return vget_lane_u64(vreinterpret_u64_u8(vmovn_u16(mask)), 0);
}

/* Masks of the first `count` lanes, for any count from 0 to 65535. */
ALWAYS_INLINE uint16x8_t v_first16(int count)
{
    return vcltq_u16((uint16x8_t){0, 1, 2, 3, 4, 5, 6, 7}, vdupq_n_u16((uint16_t)count));
}

ALWAYS_INLINE uint32x4_t v_first32(int count)
{
    return vcltq_s32((int32x4_t){0, 1, 2, 3}, vdupq_n_s32(count));
}

/* The lower 16 bits of each lane of a and then of b; v_upper_words() takes the upper 16. */
ALWAYS_INLINE uint16x8_t v_lower_words(uint32x4_t a, uint32x4_t b)
{
    return vuzp1q_u16(vreinterpretq_u16_u32(a), vreinterpretq_u16_u32(b));
}

ALWAYS_INLINE uint16x8_t v_upper_words(uint32x4_t a, uint32x4_t b)
{
    return vuzp2q_u16(vreinterpretq_u16_u32(a), vreinterpretq_u16_u32(b));
}

/* The first or the second half of the lanes, widened. `half` is a constant. */
ALWAYS_INLINE uint32x4_t v_widen(uint16x8_t v, int half)
{
    return half ? vmovl_high_u16(v) : vmovl_u16(vget_low_u16(v));
}

ALWAYS_INLINE float64x2_t v_to_f64(uint32x4_t v, int half)
{
    return vcvtq_f64_u64(half ? vmovl_high_u32(v) : vmovl_u32(vget_low_u32(v)));
}

/* Truncates, and saturates at 0 and UINT32_MAX. */
ALWAYS_INLINE uint32x4_t v_from_f64(float64x2_t first, float64x2_t second)
{
    return vqmovn_high_u64(vqmovn_u64(vcvtq_u64_f64(first)), vcvtq_u64_f64(second));
}

/* v * factor in double precision, then truncated and saturated. */
ALWAYS_INLINE uint32x4_t v_scale_f64(uint32x4_t v, double factor)
{
    return v_from_f64(vmulq_n_f64(v_to_f64(v, 0), factor), vmulq_n_f64(v_to_f64(v, 1), factor));
}

#endif
