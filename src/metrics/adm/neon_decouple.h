/* Decoupling and contrast sensitivity for NEON. See math.h for what each step means. */
#ifndef FV_METRICS_ADM_NEON_DECOUPLE_H
#define FV_METRICS_ADM_NEON_DECOUPLE_H

#include "kernel/neon.h"
#include "metrics/adm/adm.h"

ALWAYS_INLINE int16x8_t load16(const void *row, int x)
{
    return vld1q_s16((const int16_t *)row + x);
}

ALWAYS_INLINE int32x4_t load32(const void *row, int x)
{
    return vld1q_s32((const int32_t *)row + x);
}

/* The dot products of LANES32 (H, V) vectors from x. At the deeper scales they are inexact. */
ALWAYS_INLINE float32x4_t dot_product(const BandRows *a, const BandRows *b, int x, bool deep)
{
    const void *ah = a->band[BAND_H], *av = a->band[BAND_V];
    const void *bh = b->band[BAND_H], *bv = b->band[BAND_V];
    if (deep)
        return vfmaq_f32(vcvtq_f32_s32(load32(ah, x)) * vcvtq_f32_s32(load32(bh, x)),
                         vcvtq_f32_s32(load32(av, x)), vcvtq_f32_s32(load32(bv, x)));
    const int32x4_t across =
        vmull_s16(vld1_s16((const int16_t *)ah + x), vld1_s16((const int16_t *)bh + x));
    return vcvtq_f32_s32(
        vmlal_s16(across, vld1_s16((const int16_t *)av + x), vld1_s16((const int16_t *)bv + x)));
}

NOINLINE void align_exactly(const Decoupled *row, int x, int end, bool deep)
{
    for (; x < end; x++)
        align_position(row, x, deep);
}

/* adm_aligned() for a row. Floats decide, unless the two sides are within the error of 8 roundings,
 * or of 32 at the deeper scales, where the dot products are inexact too. Such vectors are done
 * again exactly. */
ALWAYS_INLINE void align(const Decoupled *row, int count, bool deep)
{
    const Decoupled r = *row;
    for (int x = 0; x < count; x += LANES16) {
        uint32x4_t aligned[2], close[2];
        UNROLL
        for (int i = 0; i < 2; i++) {
            const int at = x + i * LANES32;
            const float32x4_t dot = dot_product(&r.ref, &r.dis, at, deep);
            const float32x4_t square = dot * vabsq_f32(dot);
            const float32x4_t bound = ALIGNED_COS2 / 16777216.0f *
                                      dot_product(&r.ref, &r.ref, at, deep) *
                                      dot_product(&r.dis, &r.dis, at, deep);
            aligned[i] = vcgeq_f32(square, bound);
            close[i] = vcltq_f32(vabdq_f32(square, bound), square * (deep ? 0x1p-19f : 0x1p-21f));
            if (deep)
                vst1q_u32((uint32_t *)r.aligned + at, aligned[i]);
        }
        if (!deep)
            vst1q_u16((uint16_t *)r.aligned + x, v_lower_words(aligned[0], aligned[1]));
        if (UNLIKELY(v_lane_bytes(v_lower_words(close[0], close[1]))))
            align_exactly(row, x, imin(x + LANES16, count), deep);
    }
}

static void align_first(const Decoupled *row, int count)
{
    align(row, count, false);
}

static void align_deep(const Decoupled *row, int count)
{
    align(row, count, true);
}

static void restore_first(const Decoupled *row, int count)
{
    const int16x8_t zero = {0};
    for (int band = 0; band < ADM_BANDS; band++) {
        const int16_t *refs = row->ref.band[band], *diss = row->dis.band[band];
        int16_t *restored = row->restored.band[band];
        for (int x = 0; x < count; x += LANES16) {
            const int16x8_t ref = load16(refs, x), dis = load16(diss, x);
            vst1q_s16(restored + x,
                      vminq_s16(vmaxq_s16(dis, vminq_s16(ref, zero)), vmaxq_s16(ref, zero)));
            /* The median is wrong only above MEDIAN_LIMIT, which takes nearly full-range
             * contrast. */
            if (UNLIKELY(v_lane_bytes(vcgtq_s16(vabsq_s16(ref), vdupq_n_s16(MEDIAN_LIMIT)))))
                for (int i = x; i < imin(x + LANES16, count); i++)
                    restored[i] = (int16_t)adm_restore(refs[i], diss[i]);
        }
    }
}

/* adm_reciprocal(). The rounded quotient is at most one too large. */
ALWAYS_INLINE uint32x4_t reciprocal(uint32x4_t m)
{
    const uint32x4_t guess = vcvtq_u32_f32(0x1p30f / vcvtq_f32_u32(m));
    return guess + vcgtq_u32(guess * m, vdupq_n_u32(1 << 30));
}

ALWAYS_INLINE int32x4_t restore32(int32x4_t ref, int32x4_t dis)
{
    const int32x4_t zero = {0}, size = vabsq_s32(ref), zeros = vclzq_s32(size);
    const uint32x4_t inverse = reciprocal(vrshlq_u32((uint32x4_t)size, zeros - 17));

    /* Scaling both factors up leaves twice the ratio in the high half of their product. */
    const int32x4_t along = vmaxq_s32(vbslq_s32(vcltzq_s32(ref), vnegq_s32(dis), dis), zero);
    const uint32x4_t a =
        vshlq_u32((uint32x4_t)vminq_s32(along, vsraq_n_s32(size, size, 4)), zeros - 1);
    const uint32x4_t b = vshlq_n_u32(inverse, 2);
    const uint32x4_t twice = vuzp2q_u32((uint32x4_t)vmull_u32(vget_low_u32(a), vget_low_u32(b)),
                                        (uint32x4_t)vmull_high_u32(a, b));
    const uint32x4_t ratio = vminq_u32(vrshrq_n_u32(twice, 1), vdupq_n_u32(32768));

    /* A ratio of 1 does not fit Q31, but -1 does, so both factors are negated. */
    const int32x4_t scaled = vqrdmulhq_s32(vnegq_s32(ref), (int32x4_t)vshlq_n_u32(-ratio, 16));
    const int32x4_t median = vminq_s32(vmaxq_s32(dis, vminq_s32(ref, zero)), vmaxq_s32(ref, zero));
    return vbslq_s32(vcgtq_s32(size, vdupq_n_s32(MEDIAN_LIMIT)), scaled, median);
}

static void restore_deep(const Decoupled *row, int count)
{
    const Decoupled r = *row;
    for (int x = 0; x < count; x += LANES32) {
        int32x4_t restored[ADM_BANDS];
        UNROLL
        for (int band = 0; band < ADM_BANDS; band++)
            restored[band] = restore32(load32(r.ref.band[band], x), load32(r.dis.band[band], x));
        UNROLL
        for (int band = 0; band < ADM_BANDS; band++)
            vst1q_s32((int32_t *)r.restored.band[band] + x, restored[band]);
    }
}

ALWAYS_INLINE uint32x4_t amplify(uint32x4_t size, AdmGain gain, GainKind kind)
{
    if (kind == GAIN_FRACTION)
        return v_scale_f64(size, gain.high * 0x1p-20 + gain.low * 0x1p-52);
    return kind == GAIN_ONE ? size : vminq_u32(size, vdupq_n_u32(gain.ceiling)) * gain.whole;
}

ALWAYS_INLINE int16x8_t enhance16(int16x8_t restored, int16x8_t dis, AdmGain gain, GainKind kind)
{
    uint16x8_t size = (uint16x8_t)vabsq_s16(restored);
    if (kind == GAIN_WHOLE)
        size = vminq_u16(size, vdupq_n_u16(gain.ceiling >> 16)) * (uint16_t)gain.whole;
    else
        size = vqmovn_high_u32(vqmovn_u32(amplify(v_widen(size, 0), gain, kind)),
                               amplify(v_widen(size, 1), gain, kind));
    const int16x8_t most = (int16x8_t)vminq_u16(size, vdupq_n_u16(INT16_MAX));
    return vmaxq_s16(vminq_s16(dis, most), vnegq_s16(most));
}

ALWAYS_INLINE int32x4_t enhance32(int32x4_t restored, int32x4_t dis, AdmGain gain, GainKind kind)
{
    uint32x4_t size = amplify((uint32x4_t)vabsq_s32(restored), gain, kind);
    if (kind == GAIN_FRACTION)
        size = vminq_u32(size, vdupq_n_u32(INT32_MAX));
    return vmaxq_s32(vminq_s32(dis, (int32x4_t)size), vnegq_s32((int32x4_t)size));
}

/* adm_masker() at scale 0. The multiplication takes a signed factor, which cannot hold the weight's
 * top bit; that bit is applied by adding the value itself. */
ALWAYS_INLINE int16x8_t masker16(int16x8_t value, uint32_t weight, int band)
{
    const uint16x8_t carried = (uint16x8_t)value & vdupq_n_u16((uint16_t)(0 - (weight >> 15)));
    if (band != BAND_D)
        return vabsq_s16(
            (int16x8_t)(carried + (uint16x8_t)vqrdmulhq_n_s16(value, (int16_t)(weight & 32767))));
    const int32x4_t bias = vdupq_n_s32(65535);
    const uint16x8_t high =
        v_upper_words((uint32x4_t)vmlal_n_s16(bias, vget_low_s16(value), (int16_t)weight),
                      (uint32x4_t)vmlal_high_n_s16(bias, value, (int16_t)weight));
    return vabsq_s16(vshrq_n_s16((int16x8_t)(high + carried), 1));
}

/* The three bands' shares, each of which wraps in 16 bits. `factor` is in Q12. */
ALWAYS_INLINE int32x4x2_t shares16(const int16x8_t maskers[ADM_BANDS], int factor)
{
    int16x8_t share[ADM_BANDS];
    UNROLL
    for (int band = 0; band < ADM_BANDS; band++) {
        const int16x8_t fraction = vqrdmulhq_n_s16(maskers[band], (int16_t)(factor % 4096 * 8));
        share[band] = (int16x8_t)((uint16x8_t)maskers[band] * (uint16_t)(factor / 4096) +
                                  (uint16x8_t)fraction);
    }
    return (int32x4x2_t){{
        vaddw_s16(vaddl_s16(vget_low_s16(share[0]), vget_low_s16(share[1])),
                  vget_low_s16(share[2])),
        vaddw_high_s16(vaddl_high_s16(share[0], share[1]), share[2]),
    }};
}

ALWAYS_INLINE void store_shares(const PartRow *part, int x, int32x4_t around, int32x4_t here)
{
    vst1q_u32(part->neighbour + x, (uint32x4_t)around);
    vst1q_u32(part->centre + x, (uint32x4_t)here - (uint32x4_t)around);
}

ALWAYS_INLINE void weigh16(AdmVariant variant, Decoupled row, int count,
                           const PartRow parts[ADM_PARTS], GainKind kind)
{
    const PartRow out[ADM_PARTS] = {parts[0], parts[1]};
    for (int x = 0; x < count; x += LANES16) {
        int16x8_t values[ADM_PARTS][ADM_BANDS];
        UNROLL
        for (int band = 0; band < ADM_BANDS; band++) {
            const int16x8_t dis = load16(row.dis.band[band], x);
            int16x8_t restored = load16(row.restored.band[band], x);
            if (kind != GAIN_ONE)
                restored = vbslq_s16((uint16x8_t)load16(row.aligned, x),
                                     enhance16(restored, dis, variant.gain, kind), restored);
            values[PART_RESTORED][band] = restored;
            values[PART_ADDITIVE][band] = (int16x8_t)((uint16x8_t)dis - (uint16x8_t)restored);
        }
        UNROLL
        for (int part = 0; part < ADM_PARTS; part++) {
            int16x8_t maskers[ADM_BANDS];
            UNROLL
            for (int band = 0; band < ADM_BANDS; band++) {
                vst1q_s16((int16_t *)out[part].signal.band[band] + x,
                          vabsq_s16(values[part][band]));
                maskers[band] = masker16(values[part][band], variant.weight[band], band);
            }
            const int32x4x2_t around = shares16(maskers, NEIGHBOUR_Q12);
            const int32x4x2_t here = shares16(maskers, CENTRE_Q12);
            store_shares(&out[part], x, around.val[0], here.val[0]);
            store_shares(&out[part], x + LANES32, around.val[1], here.val[1]);
        }
    }
}

static void weigh_first(const AdmVariant *variant, const Decoupled *row, int count,
                        const PartRow parts[ADM_PARTS])
{
    if (variant->weight[BAND_H] > MAX_VECTOR_WEIGHT)
        fv_adm_weigh_first(variant, row, count, parts);
    else if (variant->gain.whole == 1)
        weigh16(*variant, *row, count, parts, GAIN_ONE);
    else if (variant->gain.whole)
        weigh16(*variant, *row, count, parts, GAIN_WHOLE);
    else
        weigh16(*variant, *row, count, parts, GAIN_FRACTION);
}

ALWAYS_INLINE int32x4_t masker32(int32x4_t value, int32_t weight)
{
    return vabsq_s32(vrshrn_high_n_s64(vrshrn_n_s64(vmull_n_s32(vget_low_s32(value), weight), 28),
                                       vmull_high_n_s32(value, weight), 28));
}

/* The sum of the three bands' adm_mask_share(), each of which is the rounded product less 1. Both
 * factors are negated, so that a masker of 2^31 fits a signed lane. */
ALWAYS_INLINE int32x4_t shares32(const int32x4_t maskers[ADM_BANDS], int32_t factor)
{
    int32x4_t sum = vdupq_n_s32(-ADM_BANDS);
    UNROLL
    for (int band = 0; band < ADM_BANDS; band++)
        sum =
            vrsraq_n_s32(sum, vqdmulhq_n_s32((int32x4_t)(-(uint32x4_t)maskers[band]), -factor), 1);
    return sum;
}

ALWAYS_INLINE void weigh32(AdmVariant variant, Decoupled row, int count,
                           const PartRow parts[ADM_PARTS], GainKind kind)
{
    const PartRow out[ADM_PARTS] = {parts[0], parts[1]};
    for (int x = 0; x < count; x += LANES32) {
        const uint32x4_t aligned = (uint32x4_t)load32(row.aligned, x);
        int32x4_t maskers[ADM_PARTS][ADM_BANDS];
        UNROLL
        for (int band = 0; band < ADM_BANDS; band++) {
            const int32_t weight = (int32_t)variant.weight[band];
            const int32x4_t dis = load32(row.dis.band[band], x);
            int32x4_t restored = load32(row.restored.band[band], x);
            restored = vbslq_s32(aligned, enhance32(restored, dis, variant.gain, kind), restored);
            maskers[PART_RESTORED][band] = masker32(restored, weight);
            maskers[PART_ADDITIVE][band] =
                masker32((int32x4_t)((uint32x4_t)dis - (uint32x4_t)restored), weight);
        }
        UNROLL
        for (int part = 0; part < ADM_PARTS; part++) {
            UNROLL
            for (int band = 0; band < ADM_BANDS; band++)
                vst1q_s32((int32_t *)out[part].signal.band[band] + x, maskers[part][band]);
            store_shares(&out[part], x, shares32(maskers[part], NEIGHBOUR_Q32),
                         shares32(maskers[part], CENTRE_Q32));
        }
    }
}

static void weigh_deep(const AdmVariant *variant, const Decoupled *row, int count,
                       const PartRow parts[ADM_PARTS])
{
    if ((variant->weight[BAND_H] | variant->weight[BAND_D]) > INT32_MAX)
        fv_adm_weigh_deep(variant, row, count, parts);
    else if (variant->gain.whole == 1)
        weigh32(*variant, *row, count, parts, GAIN_ONE);
    else if (variant->gain.whole)
        weigh32(*variant, *row, count, parts, GAIN_WHOLE);
    else
        weigh32(*variant, *row, count, parts, GAIN_FRACTION);
}

#endif
