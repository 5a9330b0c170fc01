/* CAMBI's row functions for NEON, in 16-bit lanes. A flat area has few distinct levels, so counting
 * handles a run of equal pixels at once, and scoring handles one distinct level of a vector at a
 * time. */
#include "kernel/neon.h"
#include "metrics/cambi/cambi.h"

ALWAYS_INLINE void to_10_bits(uint16_t *luma, const void *samples, int width, int depth, bool wide)
{
    const int16x8_t shift = vdupq_n_s16((int16_t)(10 - depth));
    int x = 0;
    for (; x + LANES16 <= width; x += LANES16)
        vst1q_u16(luma + x, wide ? vrshlq_u16(v_load_samples(samples, x, true), shift)
                                 : vshll_n_u8(vld1_u8((const uint8_t *)samples + x), 2));
    for (; x < width; x++)
        luma[x] = (uint16_t)cambi_to_10_bits(sample_at(samples, x, wide), depth);
}

static void to_10_bits_8bit(uint16_t *luma, const void *samples, int width, int depth)
{
    to_10_bits(luma, samples, width, depth, false);
}

static void to_10_bits_16bit(uint16_t *luma, const void *samples, int width, int depth)
{
    to_10_bits(luma, samples, width, depth, true);
}

static void undither(uint16_t *luma, const uint16_t *row, const uint16_t *below, int width)
{
    for (int x = 0; x < width; x += LANES16) {
        const uint16x8_t left = vld1q_u16(row + x) + vld1q_u16(below + x);
        vst1q_u16(luma + x, (left + vld1q_u16(row + x + 1) + vld1q_u16(below + x + 1)) >> 2);
    }
}

static void count_equal(uint16_t *sums, uint16_t *history, const uint16_t *row,
                        const uint16_t *below, int width)
{
    const uint16x8_t newest = vdupq_n_u16(1 << (16 - CAMBI_MASK_SIDE));
    for (int x = 0; x < width; x += LANES16) {
        const uint16x8_t v = vld1q_u16(row + x), old = vld1q_u16(history + x);
        const uint16x8_t equal =
            vceqq_u16(v, vld1q_u16(row + x + 1)) & vceqq_u16(v, vld1q_u16(below + x));
        vst1q_u16(sums + x, vld1q_u16(sums + x) - equal - (old >> 15));
        vst1q_u16(history + x, vbslq_u16(newest, equal, old + old));
    }
}

static void mark_flat(uint16_t *codes, const uint16_t *luma, const uint16_t *sums, int width,
                      int threshold)
{
    for (int x = 0; x < width; x += LANES16) {
        uint16x8_t margin = vdupq_n_u16((uint16_t)threshold);
        UNROLL
        for (int i = -CAMBI_MASK_RADIUS; i <= CAMBI_MASK_RADIUS; i++)
            margin -= vld1q_u16(sums + x + i);
        vst1q_u16(codes + x, vbslq_u16(vdupq_n_u16(CAMBI_FLAT), margin, vld1q_u16(luma + x)));
    }
}

static void halve(uint16_t *to, const uint16_t *from, int width)
{
    for (int x = 0; x < width; x += LANES16)
        vst1q_u16(to + x, vuzp1q_u16(vld1q_u16(from + 2 * x), vld1q_u16(from + 2 * x + LANES16)));
}

static void mode(uint16_t *codes, const uint16_t *before, const uint16_t *middle,
                 const uint16_t *after, int width)
{
    const uint16x8_t luma = vdupq_n_u16(CAMBI_LUMA);
    for (int x = 0; x < width; x += LANES16) {
        const uint16x8_t code = vld1q_u16(middle + x), b = code & luma;
        const uint16x8_t a = vld1q_u16(before + x) & luma, c = vld1q_u16(after + x) & luma;
        const uint16x8_t high = vmaxq_u16(a, c), lowest = vminq_u16(vminq_u16(a, c), b);
        const uint16x8_t winner = vbslq_u16(vceqq_u16(high, b) | vceqq_u16(a, c), high, lowest);
        vst1q_u16(codes + x, vbslq_u16(luma, winner, code));
    }
}

/* cambi_within() for each lane. The comparison is signed, which is safe for the small values of
 * levels. */
ALWAYS_INLINE uint16x8_t within(uint16x8_t v, CambiRange range)
{
    return vcgeq_s16((int16x8_t)v, vdupq_n_s16((int16_t)range.low)) &
           vcleq_s16((int16x8_t)v, vdupq_n_s16((int16_t)range.high));
}

static CambiRange to_levels(uint16_t *levels, const uint16_t *codes, int width, CambiRange counted)
{
    /* Subtracting 1 wraps CAMBI_UNCOUNTED to the largest value, which keeps it out of the minimum.
     */
    uint16x8_t low = vdupq_n_u16(UINT16_MAX), high = {0};
    for (int x = 0; x < width; x += LANES16) {
        const uint16x8_t shifted = vld1q_u16(codes + x) - (CAMBI_FLAT - CAMBI_MAX_STEPS);
        const uint16x8_t level = shifted & within(shifted, counted);
        vst1q_u16(levels + x, level);
        low = vminq_u16(low, level - 1);
        high = vmaxq_u16(high, level);
    }
    return (CambiRange){vminvq_u16(low) + 1, vmaxvq_u16(high)};
}

/* A bit for each pixel of a block that is equal in `a` and `b` or, if `b` is NULL, uncounted. */
ALWAYS_INLINE uint32_t equal_pixels(const uint16_t *a, const uint16_t *b)
{
    STATIC_ASSERT(CAMBI_BLOCK == 4 * LANES16 && CAMBI_UNCOUNTED == 0, "a block is four vectors");
    const uint8x16_t bits = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    uint8x16_t equal[4];
    UNROLL
    for (int i = 0; i < 4; i++) {
        const uint16x8_t v = vld1q_u16(a + i * LANES16);
        equal[i] = (uint8x16_t)(b ? vceqq_u16(v, vld1q_u16(b + i * LANES16)) : vceqzq_u16(v));
    }
    uint8x16_t sum =
        vpaddq_u8(vuzp1q_u8(equal[0], equal[1]) & bits, vuzp1q_u8(equal[2], equal[3]) & bits);
    sum = vpaddq_u8(sum, sum);
    return vgetq_lane_u32((uint32x4_t)vpaddq_u8(sum, sum), 0);
}

/* Adds the `changed` pixels of one block to the counts, or removes them, one run of equal levels at
 * a time. Across the columns, a run changes the counts by a trapezoid, which is the difference of
 * two shifted copies of `ramp`. */
ALWAYS_INLINE void count_runs(const CambiCounts *counts, const uint16_t *levels, int x,
                              uint32_t changed, bool entering)
{
    const uint16_t *block = levels + x, *ramp = counts->ramp + CAMBI_BLOCK;
    const uint32_t pixels = changed & ~equal_pixels(block, NULL);
    const uint32_t joined = pixels & pixels << 1 & equal_pixels(block, block - 1);

    for (uint32_t firsts = pixels & ~joined, lasts = pixels & ~(joined >> 1); firsts;
         firsts &= firsts - 1, lasts &= lasts - 1) {
        const int first = __builtin_ctz(firsts), end = __builtin_ctz(lasts) + 1;
        uint16_t *at = counts->at + block[first] * counts->pitch + x - counts->radius;
        for (ptrdiff_t i = first & -LANES16; i < end + 2 * counts->radius; i += LANES16) {
            const uint16x8_t run = vld1q_u16(ramp - end + i) - vld1q_u16(ramp - first + i);
            vst1q_u16(at + i, entering ? vld1q_u16(at + i) + run : vld1q_u16(at + i) - run);
        }
    }
}

static void slide(const CambiCounts *shared, const uint16_t *entering, const uint16_t *leaving,
                  int width)
{
    const CambiCounts counts = *shared;
    /* Starting here aligns the counts, so that a store can be forwarded to the next run's load. */
    for (int x = -(-counts.radius & (LANES16 - 1)); x < width; x += CAMBI_BLOCK) {
        const uint32_t changed = ~equal_pixels(entering + x, leaving + x);
        if (changed) {
            count_runs(&counts, entering, x, changed, true);
            count_runs(&counts, leaving, x, changed, false);
        }
    }
}

/* For each pixel of a vector, the count of its level and the larger at each step of a batch. */
typedef struct Around {
    uint16x8_t same, other[CAMBI_BATCH];
} Around;

/* `pixels` has a byte for each lane, which is not 0 if that pixel is to be scored. */
ALWAYS_INLINE Around gather_counts(const CambiCounts *counts, const uint16_t *levels, int x,
                                   uint64_t pixels, int steps_done)
{
    Around around = {0};
    while (pixels) {
        const uint16_t level = levels[x + __builtin_ctzll(pixels) / 8];
        const uint16x8_t lanes = vceqq_u16(vld1q_u16(levels + x), vdupq_n_u16(level));
        const uint16_t *same = counts->at + level * counts->pitch + x;
        around.same = vbslq_u16(lanes, vld1q_u16(same), around.same);
        UNROLL
        for (int i = 0; i < CAMBI_BATCH; i++) {
            const ptrdiff_t step = (steps_done + 1 + i) * counts->pitch;
            const uint16x8_t larger = vmaxq_u16(vld1q_u16(same - step), vld1q_u16(same + step));
            around.other[i] = vbslq_u16(lanes, larger, around.other[i]);
        }
        pixels &= ~v_lane_bytes(lanes);
    }
    return around;
}

ALWAYS_INLINE bool any(uint16x8_t v)
{
    return vget_lane_u64((uint64x1_t)vqmovn_u16(v), 0) != 0;
}

/* cambi_contrast() for one half of the lanes. */
ALWAYS_INLINE float32x4_t contrast(float weight, uint16x8_t same, uint16x8_t other,
                                   const float *reciprocals, int half)
{
    const uint64_t sums = ((uint64x2_t)(same + other))[half];
    const float32x4_t reciprocal = {reciprocals[sums & 0xffff], reciprocals[sums >> 16 & 0xffff],
                                    reciprocals[sums >> 32 & 0xffff], reciprocals[sums >> 48]};
    return weight * vcvtq_f32_u32(v_widen(same, half)) * vcvtq_f32_u32(v_widen(other, half)) *
           reciprocal;
}

/* Raises `largest` to the contrasts of a batch of steps. Returns false if there are none. */
ALWAYS_INLINE bool score_batch(float32x4_t largest[2], uint16x8_t levels, Around around,
                               const CambiStep *steps, const float *reciprocals)
{
    bool found = false;
    if (!any(around.other[0] | around.other[1] | around.other[2] | around.other[3]))
        return false;
    UNROLL
    for (int i = 0; i < CAMBI_BATCH; i++) {
        const uint16x8_t other = around.other[i] & within(levels, steps[i].visible);
        if (!any(other))
            continue;
        UNROLL
        for (int half = 0; half < 2; half++)
            largest[half] = vmaxq_f32(
                largest[half], contrast(steps[i].weight, around.same, other, reciprocals, half));
        found = true;
    }
    return found;
}

static int contrasts(float *to, const uint16_t *levels, int width, const CambiCounts *shared,
                     const CambiState *state, bool dense)
{
    const CambiCounts counts = *shared;
    int count = 0;
    for (int x = 0; x < width; x += LANES16) {
        const uint16x8_t v = vld1q_u16(levels + x);
        const uint64_t pixels = v_lane_bytes(vtstq_u16(v, v));
        float32x4_t largest[2] = {0};
        bool keep = dense;
        for (int done = 0; pixels && done < state->step_count; done += CAMBI_BATCH)
            keep |= score_batch(largest, v, gather_counts(&counts, levels, x, pixels, done),
                                state->steps + done, state->reciprocals);
        if (keep) {
            vst1q_f32(to + count, largest[0]);
            vst1q_f32(to + count + LANES32, largest[1]);
            count += LANES16;
        }
    }
    return count;
}

static size_t sum_from(CambiSum *sum, const float *list, size_t count, float least)
{
    uint64x2_t wholes = {0}, fractions = {0};
    int64x2_t added = {0};
    for (size_t i = 0; i < count; i += LANES32) {
        const float32x4_t all = vld1q_f32(list + i);
        const uint32x4_t lanes = vcgeq_f32(all, vdupq_n_f32(least));
        const float32x4_t v = (float32x4_t)((uint32x4_t)all & lanes);
        wholes = vpadalq_u32(wholes, vcvtq_u32_f32(v));
        fractions = vpadalq_u32(fractions, vcvtq_n_u32_f32(v - vrndq_f32(v), CAMBI_FRACTION_BITS));
        added = vpadalq_s32(added, (int32x4_t)lanes);
    }
    sum->whole += vaddvq_u64(wholes);
    sum->fraction += vaddvq_u64(fractions);
    return (size_t)-vaddvq_s64(added);
}

void TIERED(fv_cambi_init)(CambiDsp *dsp, int depth)
{
    *dsp = (CambiDsp){
        .to_10_bits = depth > 8 ? to_10_bits_16bit : to_10_bits_8bit,
        .undither = undither,
        .count_equal = count_equal,
        .mark_flat = mark_flat,
        .halve = halve,
        .mode = mode,
        .to_levels = to_levels,
        .slide = slide,
        .contrasts = contrasts,
        .sum_from = sum_from,
    };
}
