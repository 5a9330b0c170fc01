/* Decoupling and contrast sensitivity for AVX2 and AVX-512. See math.h for what each step means. */
#ifndef FV_METRICS_ADM_X86_DECOUPLE_H
#define FV_METRICS_ADM_X86_DECOUPLE_H

#include "metrics/adm/x86_steps.h"

/* Floats decide alignment unless the two sides are this close, in units in the last place. The
 * sides accumulate 3 roundings at scale 0, and 23 at the deeper scales, where the dot products are
 * inexact too. */
enum { CLOSE_FIRST = 4, CLOSE_DEEP = 32 };

/* By how many units in the last place the vectors miss being aligned; negative if they are aligned.
 * Raising `dot` to 0.5 makes a zero vector, whose bound is 0, aligned by a wide margin. It changes
 * no other result, as every other bound exceeds 0.25. */
ALWAYS_INLINE Vec misalignment(VecF dot, VecF ref, VecF dis)
{
    dot = V(max_ps)(dot, V(set1_ps)(0.5f));
    const VecF bound = V(mul_ps)(V(mul_ps)(ref, V(set1_ps)(ALIGNED_COS2 / 16777216.0f)), dis);
    return V(sub_epi32)(v_bits(bound), v_bits(V(mul_ps)(dot, dot)));
}

ALWAYS_INLINE Vec misalignment_of_pairs(Vec ref, Vec dis)
{
    return misalignment(V(cvtepi32_ps)(V(madd_epi16)(ref, dis)),
                        V(cvtepi32_ps)(V(madd_epi16)(ref, ref)),
                        V(cvtepi32_ps)(V(madd_epi16)(dis, dis)));
}

/* Redoes near ties exactly. `bytes` has a bit for each byte of the vector at x whose lane is one.
 * Lanes past the row's end are ignored. */
NOINLINE void align_closely(const Decoupled *row, int x, int count, uint64_t bytes, bool deep)
{
    for (; bytes; bytes &= bytes - 1) {
        const int at = x + (int)_tzcnt_u64(bytes) / (deep ? 4 : 2);
        if (at < count)
            align_position(row, at, deep);
    }
}

static void align_first(const Decoupled *row, int count)
{
    const Decoupled r = *row;
    for (int x = 0; x < count; x += LANES16) {
        const Vec ref_h = v_load16(r.ref.band[BAND_H], x), ref_v = v_load16(r.ref.band[BAND_V], x);
        const Vec dis_h = v_load16(r.dis.band[BAND_H], x), dis_v = v_load16(r.dis.band[BAND_V], x);
        const Vec miss = V(packs_epi32)(
            misalignment_of_pairs(V(unpacklo_epi16)(ref_h, ref_v), V(unpacklo_epi16)(dis_h, dis_v)),
            misalignment_of_pairs(V(unpackhi_epi16)(ref_h, ref_v),
                                  V(unpackhi_epi16)(dis_h, dis_v)));
        v_store16(r.aligned, x, V(srai_epi16)(miss, 15));
        const Vec close = V(subs_epu16)(v_set16(CLOSE_FIRST + 1), V(abs_epi16)(miss));
        if (UNLIKELY(v_any(close)))
            align_closely(row, x, count, v_nonzero_bytes(close), false);
    }
}

ALWAYS_INLINE VecF dot_product(VecF a, VecF b, VecF c, VecF d)
{
    return V(add_ps)(V(mul_ps)(a, b), V(mul_ps)(c, d));
}

static void align_deep(const Decoupled *row, int count)
{
    const Decoupled r = *row;
    for (int x = 0; x < count; x += LANES32) {
        const VecF ref_h = V(cvtepi32_ps)(v_load32(r.ref.band[BAND_H], x));
        const VecF ref_v = V(cvtepi32_ps)(v_load32(r.ref.band[BAND_V], x));
        const VecF dis_h = V(cvtepi32_ps)(v_load32(r.dis.band[BAND_H], x));
        const VecF dis_v = V(cvtepi32_ps)(v_load32(r.dis.band[BAND_V], x));
        const Vec miss = misalignment(dot_product(ref_h, dis_h, ref_v, dis_v),
                                      dot_product(ref_h, ref_h, ref_v, ref_v),
                                      dot_product(dis_h, dis_h, dis_v, dis_v));
        v_store32(r.aligned, x, V(srai_epi32)(miss, 31));
        const Vec limit = v_set32(CLOSE_DEEP + 1), size = V(abs_epi32)(miss);
        if (UNLIKELY(v_any_greater32(limit, size)))
            align_closely(row, x, count,
                          v_nonzero_bytes(V(sub_epi32)(limit, V(min_epi32)(limit, size))), true);
    }
}

/* clamp(dis / ref, 0, 1) in Q15, where the reference is above the median's limit. */
ALWAYS_INLINE Vec restored_ratio(Vec ref, Vec dis)
{
    const Vec size = V(abs_epi32)(ref), dropped = excess_bits(size);
    const Vec doubled = V(srlv_epi32)(V(add_epi32)(size, size), dropped);
    const Vec divisor = V(srli_epi32)(V(add_epi32)(doubled, v_set32(1)), 1);

    /* Scaling both factors up leaves twice the ratio in the high half of their product. */
    Vec along = V(max_epi32)(v_with_sign32(dis, ref), v_zero());
    along = V(min_epi32)(along, V(add_epi32)(size, V(srli_epi32)(size, 4)));
    along = V(sllv_epi32)(along, V(sub_epi32)(v_set32(16), dropped));
    const Vec inverse = V(slli_epi32)(reciprocal(divisor), 2);
    const Vec twice =
        v_high_halves(V(mul_epu32)(inverse, along), V(mul_epu32)(v_odd32(inverse), v_odd32(along)));
    return V(min_epi32)(V(srli_epi32)(V(add_epi32)(twice, v_set32(1)), 1), v_set32(32768));
}

ALWAYS_INLINE Vec apply_ratio(Vec ratio, Vec ref, Vec dis)
{
    const Vec low = V(mullo_epi32)(ratio, V_SI(and)(ref, v_set32(32767)));
    const Vec scaled = V(add_epi32)(V(mullo_epi32)(ratio, V(srai_epi32)(ref, 15)),
                                    V(srli_epi32)(V(add_epi32)(low, v_set32(16384)), 15));

    const Vec large = V(srai_epi32)(V(sub_epi32)(v_set32(MEDIAN_LIMIT), V(abs_epi32)(ref)), 31);
    const Vec median =
        V(min_epi32)(V(max_epi32)(dis, V(min_epi32)(ref, v_zero())), V(max_epi32)(ref, v_zero()));
    return v_select_bits(large, scaled, median);
}

ALWAYS_INLINE Vec restore32(Vec ref, Vec dis)
{
    return apply_ratio(restored_ratio(ref, dis), ref, dis);
}

ALWAYS_INLINE Vec widen_signed(Vec v, int half)
{
    return V(srai_epi32)(half ? V(unpackhi_epi16)(v, v) : V(unpacklo_epi16)(v, v), 16);
}

static void restore_first(const Decoupled *row, int count)
{
    for (int band = 0; band < ADM_BANDS; band++) {
        const void *refs = row->ref.band[band], *diss = row->dis.band[band];
        void *restored = row->restored.band[band];
        Vec largest = v_zero();
        for (int x = 0; x < count; x += LANES16) {
            const Vec ref = v_load16(refs, x), floor = V(min_epi16)(ref, v_zero());
            v_store16(
                restored, x,
                V(min_epi16)(V(max_epi16)(v_load16(diss, x), floor), V(max_epi16)(ref, v_zero())));
            const Vec size = V(abs_epi16)(ref);
            largest =
                V(max_epu16)(largest, count - x < LANES16 ? v_keep_first16(size, count - x) : size);
        }
        /* The median is wrong only above MEDIAN_LIMIT, which takes nearly full-range contrast. */
        if (LIKELY(!v_any(V(subs_epu16)(largest, v_set16(MEDIAN_LIMIT)))))
            continue;
        for (int x = 0; x < count; x += LANES16) {
            const Vec ref = v_load16(refs, x), dis = v_load16(diss, x);
            v_store16(restored, x,
                      V(packs_epi32)(restore32(widen_signed(ref, 0), widen_signed(dis, 0)),
                                     restore32(widen_signed(ref, 1), widen_signed(dis, 1))));
        }
    }
}

static void restore_deep(const Decoupled *row, int count)
{
    for (int band = 0; band < ADM_BANDS; band++) {
        const void *ref = row->ref.band[band], *dis = row->dis.band[band];
        void *restored = row->restored.band[band];
        /* Two loops are faster than one, whose chain of dependent steps would be too long for the
         * processor to overlap iterations. */
        for (int x = 0; x < count; x += LANES32)
            v_store32(restored, x, restored_ratio(v_load32(ref, x), v_load32(dis, x)));
        for (int x = 0; x < count; x += LANES32)
            v_store32(restored, x,
                      apply_ratio(v_load32(restored, x), v_load32(ref, x), v_load32(dis, x)));
    }
}

typedef struct Gain {
    Vec whole, ceiling;
    double exact;
} Gain;

ALWAYS_INLINE Gain prepare_gain(AdmGain gain, GainKind kind, bool deep)
{
    if (kind == GAIN_FRACTION)
        return (Gain){.exact = gain.high * 0x1p-20 + gain.low * 0x1p-52};
    return deep ? (Gain){v_set32(gain.whole), v_set32(gain.ceiling)}
                : (Gain){v_set16((int)gain.whole), v_set16((int)(gain.ceiling >> 16))};
}

ALWAYS_INLINE Vec enhance16(Vec restored, Vec dis, Gain gain, GainKind kind)
{
    Vec size = V(abs_epi16)(restored);
    if (kind == GAIN_WHOLE)
        size = V(mullo_epi16)(V(min_epi16)(size, gain.ceiling), gain.whole);
    else
        size = V(packs_epi32)(scale32(widen_signed(size, 0), gain.exact),
                              scale32(widen_signed(size, 1), gain.exact));
    return v_with_sign16(V(min_epi16)(size, V(abs_epi16)(dis)), dis);
}

ALWAYS_INLINE Vec enhance32(Vec restored, Vec dis, Gain gain, GainKind kind)
{
    Vec size = V(abs_epi32)(restored);
    if (kind == GAIN_WHOLE)
        size = V(mullo_epi32)(V(min_epi32)(size, gain.ceiling), gain.whole);
    else if (kind == GAIN_FRACTION)
        size = scale32(size, gain.exact);
    return v_with_sign32(V(min_epi32)(size, V(abs_epi32)(dis)), dis);
}

/* An unsigned 16-bit weight, for signed multiplications. Where the weight does not fit `factor`,
 * `carry` is all ones, and the value itself is added to the product. */
typedef struct Weight16 {
    Vec factor, carry;
} Weight16;

ALWAYS_INLINE Weight16 prepare_weight(uint32_t weight, int band)
{
    if (band == BAND_D)
        return (Weight16){v_set16(-(int)weight), v_set16(-(weight > 32768))};
    return (Weight16){v_set16((int)weight & 32767), v_set16(-(weight >= 32768))};
}

ALWAYS_INLINE Vec masker16(Vec value, Weight16 weight, int band)
{
    const Vec carried = V_SI(and)(value, weight.carry);
    if (band != BAND_D)
        return V(abs_epi16)(V(add_epi16)(carried, V(mulhrs_epi16)(value, weight.factor)));
    /* adm_masker() rounds the product up. That equals rounding the negated product down, which
     * mulhi does. */
    const Vec ceiling = V(sub_epi16)(carried, V(mulhi_epi16)(value, weight.factor));
    return V(abs_epi16)(V(srai_epi16)(ceiling, 1));
}

ALWAYS_INLINE Vec unpack16(Vec a, Vec b, int half)
{
    return half ? V(unpackhi_epi16)(a, b) : V(unpacklo_epi16)(a, b);
}

/* A masker's share is the masker itself for a neighbour and twice that for the centre, plus these
 * fractions of it in Q15. */
enum { NEIGHBOUR_FRACTION = NEIGHBOUR_Q12 % 4096 * 8, CENTRE_FRACTION = CENTRE_Q12 % 4096 * 8 };

ALWAYS_INLINE void store_shares16(const PartRow *part, int x, const Vec maskers[ADM_BANDS])
{
    Vec neighbour[ADM_BANDS], centre[ADM_BANDS];
    UNROLL
    for (int band = 0; band < ADM_BANDS; band++) {
        const Vec c = v_before_unpacking(maskers[band]);
        neighbour[band] = V(add_epi16)(c, V(mulhrs_epi16)(c, v_set16(NEIGHBOUR_FRACTION)));
        centre[band] =
            V(add_epi16)(V(add_epi16)(c, c), V(mulhrs_epi16)(c, v_set16(CENTRE_FRACTION)));
    }
    UNROLL
    for (int half = 0; half < 2; half++) {
        const Vec diagonal = unpack16(neighbour[BAND_D], centre[BAND_D], half);
        const Vec around =
            v_madd(V(madd_epi16)(diagonal, v_pair(1, 0)),
                   unpack16(neighbour[BAND_H], neighbour[BAND_V], half), v_pair(1, 1));
        const Vec here = v_madd(V(srai_epi32)(diagonal, 16),
                                unpack16(centre[BAND_H], centre[BAND_V], half), v_pair(1, 1));
        v_store32(part->neighbour, x + half * LANES32, around);
        v_store32(part->centre, x + half * LANES32, V(sub_epi32)(here, around));
    }
}

/* Up to this total of the three maskers, nothing wraps and their shares add up in 16 bits. */
enum { SMALL_MASKERS = 15359 };

ALWAYS_INLINE Vec add_bands(const Vec v[ADM_BANDS])
{
    return V(adds_epu16)(v[0], V(adds_epu16)(v[1], v[2]));
}

ALWAYS_INLINE void store_small_shares16(const PartRow *part, int x, const Vec maskers[ADM_BANDS])
{
    Vec neighbour[ADM_BANDS], centre[ADM_BANDS];
    UNROLL
    for (int band = 0; band < ADM_BANDS; band++) {
        neighbour[band] = V(mulhrs_epi16)(maskers[band], v_set16(NEIGHBOUR_FRACTION));
        centre[band] = V(mulhrs_epi16)(maskers[band], v_set16(CENTRE_FRACTION));
    }
    const Vec total = add_bands(maskers), fraction = add_bands(neighbour);
    const Vec around = v_before_unpacking(V(add_epi16)(total, fraction));
    const Vec extra =
        v_before_unpacking(V(sub_epi16)(V(add_epi16)(total, add_bands(centre)), fraction));
    UNROLL
    for (int half = 0; half < 2; half++) {
        v_store32(part->neighbour, x + half * LANES32, unpack16(around, v_zero(), half));
        v_store32(part->centre, x + half * LANES32, unpack16(extra, v_zero(), half));
    }
}

ALWAYS_INLINE void weigh16(const AdmVariant *variant, const Decoupled *row, int count,
                           const PartRow parts[ADM_PARTS], GainKind kind)
{
    const Decoupled r = *row;
    const PartRow out[ADM_PARTS] = {parts[0], parts[1]};
    const Gain gain = prepare_gain(variant->gain, kind, false);
    const Weight16 straight = prepare_weight(variant->weight[BAND_H], BAND_H);
    const Weight16 diagonal = prepare_weight(variant->weight[BAND_D], BAND_D);

    for (int x = 0; x < count; x += LANES16) {
        Vec maskers[ADM_PARTS][ADM_BANDS];
        UNROLL
        for (int band = 0; band < ADM_BANDS; band++) {
            const Vec dis = v_load16(r.dis.band[band], x);
            Vec restored = v_load16(r.restored.band[band], x);
            if (kind != GAIN_ONE)
                restored = v_select_bits(v_load16(r.aligned, x),
                                         enhance16(restored, dis, gain, kind), restored);
            UNROLL
            for (int part = 0; part < ADM_PARTS; part++) {
                const Vec value = part == PART_RESTORED ? restored : V(sub_epi16)(dis, restored);
                v_store16(out[part].signal.band[band], x, V(abs_epi16)(value));
                maskers[part][band] = masker16(value, band == BAND_D ? diagonal : straight, band);
            }
        }
        const Vec largest = V(max_epu16)(add_bands(maskers[0]), add_bands(maskers[1]));
        const bool small = !v_any(V(subs_epu16)(largest, v_set16(SMALL_MASKERS)));
        UNROLL
        for (int part = 0; part < ADM_PARTS; part++) {
            if (LIKELY(small))
                store_small_shares16(&out[part], x, maskers[part]);
            else
                store_shares16(&out[part], x, maskers[part]);
        }
    }
}

static void weigh_first(const AdmVariant *variant, const Decoupled *row, int count,
                        const PartRow parts[ADM_PARTS])
{
    if (variant->weight[BAND_H] > MAX_VECTOR_WEIGHT)
        fv_adm_weigh_first(variant, row, count, parts);
    else if (variant->gain.whole == 1)
        weigh16(variant, row, count, parts, GAIN_ONE);
    else if (variant->gain.whole)
        weigh16(variant, row, count, parts, GAIN_WHOLE);
    else
        weigh16(variant, row, count, parts, GAIN_FRACTION);
}

ALWAYS_INLINE Vec masker32(Vec value, Vec weight)
{
    const Vec even = V(add_epi64)(V(mul_epi32)(value, weight), v_set64(1 << 27));
    const Vec odd = V(add_epi64)(V(mul_epi32)(v_odd32(value), weight), v_set64(1 << 27));
    return V(abs_epi32)(v_weave32(V(srli_epi64)(even, 28), V(slli_epi64)(odd, 4)));
}

/* The sum of the three bands' adm_mask_share(). Each share is the high half of a 64-bit product, so
 * they are added as 32-bit lanes, to keep the low halves from carrying into them. */
ALWAYS_INLINE Vec shares32(const Vec maskers[ADM_BANDS], uint32_t factor)
{
    Vec sum[2] = {v_zero(), v_zero()};
    UNROLL
    for (int i = 0; i < 2 * ADM_BANDS; i++) {
        const Vec masker = i & 1 ? v_odd32(maskers[i / 2]) : maskers[i / 2];
        const Vec product = V(mul_epu32)(masker, v_set32(factor));
        sum[i & 1] = V(add_epi32)(sum[i & 1], V(sub_epi64)(product, v_set64(1u << 31)));
    }
    return v_high_halves(sum[0], sum[1]);
}

ALWAYS_INLINE void weigh32(const AdmVariant *variant, const Decoupled *row, int count,
                           const PartRow parts[ADM_PARTS], GainKind kind)
{
    const Decoupled r = *row;
    const PartRow out[ADM_PARTS] = {parts[0], parts[1]};
    const Gain gain = prepare_gain(variant->gain, kind, true);
    const Vec straight = v_set32(variant->weight[BAND_H]),
              diagonal = v_set32(variant->weight[BAND_D]);

    for (int x = 0; x < count; x += LANES32) {
        const Vec aligned = v_load32(r.aligned, x);
        Vec maskers[ADM_PARTS][ADM_BANDS];
        UNROLL
        for (int band = 0; band < ADM_BANDS; band++) {
            const Vec dis = v_load32(r.dis.band[band], x),
                      weight = band == BAND_D ? diagonal : straight;
            Vec restored = v_load32(r.restored.band[band], x);
            restored = v_select_bits(aligned, enhance32(restored, dis, gain, kind), restored);
            maskers[PART_RESTORED][band] = masker32(restored, weight);
            maskers[PART_ADDITIVE][band] = masker32(V(sub_epi32)(dis, restored), weight);
        }
        UNROLL
        for (int part = 0; part < ADM_PARTS; part++) {
            UNROLL
            for (int band = 0; band < ADM_BANDS; band++)
                v_store32(out[part].signal.band[band], x, maskers[part][band]);
            const Vec around = shares32(maskers[part], NEIGHBOUR_Q32);
            v_store32(out[part].neighbour, x, around);
            v_store32(out[part].centre, x,
                      V(sub_epi32)(shares32(maskers[part], CENTRE_Q32), around));
        }
    }
}

static void weigh_deep(const AdmVariant *variant, const Decoupled *row, int count,
                       const PartRow parts[ADM_PARTS])
{
    if ((variant->weight[BAND_H] | variant->weight[BAND_D]) > INT32_MAX)
        fv_adm_weigh_deep(variant, row, count, parts);
    else if (variant->gain.whole == 1)
        weigh32(variant, row, count, parts, GAIN_ONE);
    else if (variant->gain.whole)
        weigh32(variant, row, count, parts, GAIN_WHOLE);
    else
        weigh32(variant, row, count, parts, GAIN_FRACTION);
}

#endif
