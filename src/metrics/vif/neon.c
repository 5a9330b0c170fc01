/* VIF for NEON. A band is processed in blocks of columns, so that the work stays in the first-level
 * cache. */
#include "metrics/vif/neon_filter.h"

/* vif_log2(), modulo 2^16. */
ALWAYS_INLINE uint16x8_t logarithm(const uint16_t *table, U32x8 v)
{
    const uint32x4_t zeros[2] = {vclzq_u32(v.half[0]), vclzq_u32(v.half[1])};
    const uint16x8_t leading = v_upper_words(vshlq_u32(v.half[0], (int32x4_t)zeros[0]),
                                             vshlq_u32(v.half[1], (int32x4_t)zeros[1]));
    const uint16x8_t index = vandq_u16(vshrq_n_u16(leading, 3), vdupq_n_u16(VIF_LOG_ENTRIES - 1));
    const uint16x8_t entry = {table[index[0]], table[index[1]], table[index[2]], table[index[3]],
                              table[index[4]], table[index[5]], table[index[6]], table[index[7]]};
    const uint16x8_t whole =
        vmlsq_n_u16(vdupq_n_u16(31 * VIF_LOG_ONE), v_lower_words(zeros[0], zeros[1]), VIF_LOG_ONE);
    return vsraq_n_u16(whole, vaddq_u16(entry, vandq_u16(leading, vdupq_n_u16(7))), 3);
}

/* vif_channel_f64(), with the eye's noise added. */
ALWAYS_INLINE void split_channel(uint32x4_t ref, uint32x4_t dis, uint32x4_t both,
                                 uint32x4_t *signal, uint32x4_t *noise)
{
    float64x2_t signals[2], noises[2];
    UNROLL
    for (int i = 0; i < 2; i++) {
        const float64x2_t variance = v_to_f64(ref, i), covariance = v_to_f64(both, i);
        const float64x2_t gain = covariance / (variance + VIF_EPSILON);
        signals[i] = gain * gain * variance;
        noises[i] = v_to_f64(dis, i) - gain * covariance;
    }
    *signal = v_from_f64(signals[0], signals[1]);
    *noise = v_from_f64(noises[0], noises[1]) + VIF_NOISE;
}

/* No input is negative. A pixel with no reference variance and no covariance adds nothing. */
ALWAYS_INLINE void add_information(const VifState *state, U32x8 ref, U32x8 dis, U32x8 covariance,
                                   VifSums *sums)
{
    const uint16_t *table = state->log.steps;
    U32x8 signal, noise, total;
    UNROLL
    for (int i = 0; i < 2; i++) {
        split_channel(ref.half[i], dis.half[i], covariance.half[i], &signal.half[i],
                      &noise.half[i]);
        total.half[i] = ref.half[i] + VIF_NOISE;
    }
    sums->reference +=
        vaddlvq_u16(vsubq_u16(logarithm(table, total), vdupq_n_u16(VIF_NOISE_BITS * VIF_LOG_ONE)));

    const uint16x8_t noise_log = logarithm(table, noise);
    for (int variant = 0; variant < state->limits; variant++) {
        const double limit = state->squared_limit[variant];
        UNROLL
        for (int i = 0; i < 2; i++) {
            const uint32x4_t most = limit == 1 ? ref.half[i] : v_scale_f64(ref.half[i], limit);
            total.half[i] = noise.half[i] + vminq_u32(signal.half[i], most);
        }
        sums->distorted[variant] += vaddlvq_u16(vsubq_u16(logarithm(table, total), noise_log));
    }
}

/* vif_central_moment(), or 0 if that is negative. `low` is the row of the product's low 16 bits,
 * and the row of its high bits follows. */
ALWAYS_INLINE U32x8 central_moment(const uint16_t *low, U32x8 mean_a, U32x8 mean_b, Taps taps,
                                   int scale)
{
    const U32x8 rest = filter_across(low, taps, scale);
    U32x8 moment = filter_across(low + PITCH, taps, scale);
    UNROLL
    for (int i = 0; i < 2; i++) {
        const uint32x4_t a = mean_a.half[i], b = mean_b.half[i];
        const uint32x4_t product =
            vrshrn_high_n_u64(vrshrn_n_u64(vmull_u32(vget_low_u32(a), vget_low_u32(b)), 32),
                              vmull_high_u32(a, b), 32);
        const uint32x4_t central = vrsraq_n_u32(moment.half[i], rest.half[i], 16) - product;
        moment.half[i] = (uint32x4_t)vmaxq_s32((int32x4_t)central, vdupq_n_s32(0));
    }
    return moment;
}

/* Adds the first `count` pixels of row y of the block. */
ALWAYS_INLINE void score_row(const VifState *state, const Scratch *s, int y, int count,
                             VifSums *sums, int scale)
{
    const Taps taps = load_taps(scale);
    uint64x2_t flat = {0};
    for (int x = 0; x < count; x += LANES16) {
        const uint16_t *at = &s->term[y][0][MARGIN + x];
        const U32x8 ref_mean = filter_across(at + REF * PITCH, taps, scale);
        const U32x8 dis_mean = filter_across(at + DIS * PITCH, taps, scale);
        U32x8 ref = central_moment(at + REF_REF * PITCH, ref_mean, ref_mean, taps, scale);
        const U32x8 dis = central_moment(at + DIS_DIS * PITCH, dis_mean, dis_mean, taps, scale);

        U32x8 textured;
        UNROLL
        for (int i = 0; i < 2; i++) {
            const uint32x4_t inside = v_first32(count - x - i * LANES32);
            textured.half[i] = vcgeq_u32(ref.half[i], vdupq_n_u32(VIF_NOISE)) & inside;
            flat = vpadalq_u32(flat, dis.half[i] & (inside ^ textured.half[i]));
        }
        const uint32_t textured_pixels = -vaddvq_u32(textured.half[0] + textured.half[1]);
        if (!textured_pixels)
            continue;

        U32x8 covariance = central_moment(at + REF_DIS * PITCH, ref_mean, dis_mean, taps, scale);
        UNROLL
        for (int i = 0; i < 2; i++) {
            ref.half[i] &= textured.half[i];
            covariance.half[i] &= vtstq_u32(textured.half[i], dis.half[i]);
        }
        sums->textured += textured_pixels;
        add_information(state, ref, dis, covariance, sums);
    }
    sums->flat_variance += vaddvq_u64(flat);
}

/* Writes `count` of the next scale's columns from x. */
ALWAYS_INLINE void halve_block(const Scratch *s, const VifBand *band, int x, int count, int window)
{
    const Taps taps = load_taps(window);
    for (int y = 0; y < band->rows / 2; y++) {
        uint16_t *ref = band->half_ref[y] + x, *dis = band->half_dis[y] + x;
        for (int i = 0; i < count; i += LANES16) {
            vst1q_u16(ref + i, halve(&s->halved[y][REF][MARGIN + 2 * i], taps, window));
            vst1q_u16(dis + i, halve(&s->halved[y][DIS][MARGIN + 2 * i], taps, window));
        }
    }
}

/* Moves the last columns of a block to its start, where the next block needs them as its margin. */
ALWAYS_INLINE void carry_margins(uint16_t (*rows)[PITCH], int count)
{
    for (int i = 0; i < count; i++)
        memcpy(rows[i], rows[i] + BLOCK, sizeof(uint16_t[2 * MARGIN]));
}

ALWAYS_INLINE void measure_blocks(const VifState *state, const VifBand *band, Scratch *s,
                                  VifSums *sums, int scale, Digits digits)
{
    for (int x = 0; x < band->width; x += BLOCK) {
        const int count = imin(BLOCK, band->width - x);
        for (int at = x ? 2 * MARGIN : 0; at < MARGIN + count + VIF_RADIUS(scale); at += LANES16)
            filter_strip(s, band, x - MARGIN + at, at, scale, digits);

        for (int y = 0; band->scored && y < band->rows; y++) {
            score_row(state, s, y, count, sums, scale);
            carry_margins(s->term[y], TERMS);
        }
        if (scale + 1 < VIF_SCALES) {
            halve_block(s, band, x / 2, count / 2, scale + 1);
            for (int y = 0; y < band->rows / 2; y++)
                carry_margins(s->halved[y], 2);
        }
    }
}

ALWAYS_INLINE void measure_band(const VifState *state, const VifBand *band, void *scratch,
                                VifSums *sums, int scale, bool wide)
{
    if (!wide)
        measure_blocks(state, band, scratch, sums, scale, CENTRED);
    else if (scale == 0 && band->depth < 16)
        measure_blocks(state, band, scratch, sums, scale, DIGITS_15);
    else
        measure_blocks(state, band, scratch, sums, scale, DIGITS_16);
}

#include "metrics/vif/instances.h"
