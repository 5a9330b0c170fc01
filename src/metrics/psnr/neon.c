/* The row sums of PSNR and the moments, for NEON. At 8 bits, a whole row's sums fit 32-bit
 * lanes. */
#include "kernel/neon.h"
#include "metrics/psnr/psnr.h"

ALWAYS_INLINE void add_squares_8bit(uint32x4_t sum[2], uint8x16_t v)
{
    sum[0] = vpadalq_u16(sum[0], vmull_u8(vget_low_u8(v), vget_low_u8(v)));
    sum[1] = vpadalq_u16(sum[1], vmull_high_u8(v, v));
}

ALWAYS_INLINE void add_squares_16bit(uint64x2_t sum[2], uint16x8_t v)
{
    sum[0] = vpadalq_u32(sum[0], vmull_u16(vget_low_u16(v), vget_low_u16(v)));
    sum[1] = vpadalq_u32(sum[1], vmull_high_u16(v, v));
}

static uint64_t squared_error_8bit(const uint8_t *ref, const uint8_t *dis, int width)
{
    const int end = width & -LANES8;
    uint32x4_t sum[2] = {0};
    for (int x = 0; x < end; x += LANES8)
        add_squares_8bit(sum, vabdq_u8(vld1q_u8(ref + x), vld1q_u8(dis + x)));
    return vaddlvq_u32(sum[0]) + vaddlvq_u32(sum[1]) +
           squared_error_from(end, ref, dis, width, false);
}

static uint64_t squared_error_16bit(const uint16_t *ref, const uint16_t *dis, int width)
{
    const int end = width & -LANES16;
    uint64x2_t sum[2] = {0};
    for (int x = 0; x < end; x += LANES16)
        add_squares_16bit(sum, vabdq_u16(vld1q_u16(ref + x), vld1q_u16(dis + x)));
    return vaddvq_u64(vaddq_u64(sum[0], sum[1])) + squared_error_from(end, ref, dis, width, true);
}

static uint64_t squared_error(const void *ref, const void *dis, int width, int depth)
{
    return depth > 8 ? squared_error_16bit(ref, dis, width) : squared_error_8bit(ref, dis, width);
}

static Moments moments_8bit(const uint8_t *row, int width)
{
    const int end = width & -LANES8;
    uint32x4_t first = {0}, second[2] = {0};
    for (int x = 0; x < end; x += LANES8) {
        const uint8x16_t v = vld1q_u8(row + x);
        first = vpadalq_u16(first, vpaddlq_u8(v));
        add_squares_8bit(second, v);
    }
    Moments sums = moments_from(end, row, width, false);
    sums.first += vaddlvq_u32(first);
    sums.second += vaddlvq_u32(second[0]) + vaddlvq_u32(second[1]);
    return sums;
}

static Moments moments_16bit(const uint16_t *row, int width)
{
    const int end = width & -LANES16;
    uint32x4_t first = {0};
    uint64x2_t second[2] = {0};
    for (int x = 0; x < end; x += LANES16) {
        const uint16x8_t v = vld1q_u16(row + x);
        first = vpadalq_u16(first, v);
        add_squares_16bit(second, v);
    }
    Moments sums = moments_from(end, row, width, true);
    sums.first += vaddlvq_u32(first);
    sums.second += vaddvq_u64(vaddq_u64(second[0], second[1]));
    return sums;
}

static Moments moments(const void *row, int width, int depth)
{
    return depth > 8 ? moments_16bit(row, width) : moments_8bit(row, width);
}

void TIERED(fv_psnr_init)(PsnrDsp *dsp)
{
    *dsp = (PsnrDsp){squared_error, moments};
}
