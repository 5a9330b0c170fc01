/* The wavelet transform for NEON. Loads that deinterleave give the row pass its taps. */
#ifndef FV_METRICS_ADM_NEON_WAVELET_H
#define FV_METRICS_ADM_NEON_WAVELET_H

#include "kernel/neon.h"
#include "metrics/adm/adm.h"

ALWAYS_INLINE int32x4x2_t filter16(const int16x8_t in[ADM_TAPS], bool high)
{
    const int16_t first = (int16_t)adm_tap(0, high);
    int32x4x2_t sum = {{vmull_n_s16(vget_low_s16(in[0]), first), vmull_high_n_s16(in[0], first)}};
    UNROLL
    for (int i = 1; i < ADM_TAPS; i++) {
        const int16_t tap = (int16_t)adm_tap(i, high);
        sum.val[0] = vmlal_n_s16(sum.val[0], vget_low_s16(in[i]), tap);
        sum.val[1] = vmlal_high_n_s16(sum.val[1], in[i], tap);
    }
    return sum;
}

/* `shift` is a constant, 15 or 16. */
ALWAYS_INLINE int32x4_t filter32(const int32x4_t in[ADM_TAPS], bool high, int shift)
{
    int64x2_t a = vmull_n_s32(vget_low_s32(in[0]), adm_tap(0, high));
    int64x2_t b = vmull_high_n_s32(in[0], adm_tap(0, high));
    UNROLL
    for (int i = 1; i < ADM_TAPS; i++) {
        a = vmlal_n_s32(a, vget_low_s32(in[i]), adm_tap(i, high));
        b = vmlal_high_n_s32(b, in[i], adm_tap(i, high));
    }
    return shift == 16 ? vrshrn_high_n_s64(vrshrn_n_s64(a, 16), b, 16)
                       : vrshrn_high_n_s64(vrshrn_n_s64(a, 15), b, 15);
}

/* The column pass's low and high results. Both rows start under the first needed tap. */
typedef struct Columns {
    void *row[2];
    int origin;
    Span inputs;
} Columns;

ALWAYS_INLINE Columns place_columns(AdmAxis axis, void *temp, bool deep)
{
    const int pitch = 2 * span_length(axis.needed) + 2 + 2 * LANES16;
    return (Columns){{temp, coefficient_address(temp, pitch, deep)},
                     2 * axis.needed.first - 1,
                     adm_inputs(axis)};
}

ALWAYS_INLINE void mirror_column(const Columns *columns, int x, int input, bool deep)
{
    const int from = adm_mirror(x, input) - columns->origin;
    for (int high = 0; high < 2; high++)
        set_coefficient(columns->row[high], x - columns->origin,
                        coefficient_at(columns->row[high], from, deep), deep);
}

/* The horizontal pass: filters the inputs at `from` into one vector of `low` and, unless it is
 * NULL, one of `high`. */
ALWAYS_INLINE void split_row(const void *from, void *low, void *high, int shift, bool deep)
{
    if (deep) {
        const int32x4x2_t front = vld2q_s32(from), back = vld2q_s32((const int32_t *)from + 2);
        const int32x4_t in[ADM_TAPS] = {front.val[0], front.val[1], back.val[0], back.val[1]};
        vst1q_s32(low, filter32(in, false, shift));
        if (high)
            vst1q_s32(high, filter32(in, true, shift));
        return;
    }
    const int16x8x2_t front = vld2q_s16(from), back = vld2q_s16((const int16_t *)from + 2);
    const int16x8_t in[ADM_TAPS] = {front.val[0], front.val[1], back.val[0], back.val[1]};
    int32x4x2_t sum = filter16(in, false);
    vst1q_s16(low, vrshrn_high_n_s32(vrshrn_n_s32(sum.val[0], 16), sum.val[1], 16));
    if (high) {
        sum = filter16(in, true);
        vst1q_s16(high, vrshrn_high_n_s32(vrshrn_n_s32(sum.val[0], 16), sum.val[1], 16));
    }
}

ALWAYS_INLINE void filter_rows(const Columns *columns, AdmAxis axis, void *approximation,
                               const BandRows *detail, int shift, bool deep)
{
    if (columns->origin < 0)
        mirror_column(columns, -1, axis.input, deep);
    for (int x = columns->inputs.end; x <= 2 * axis.needed.end; x++)
        mirror_column(columns, x, axis.input, deep);

    const BandRows out = detail ? *detail : (BandRows){0};
    for (int x = axis.needed.first; x < axis.needed.end; x += deep ? LANES32 : LANES16) {
        const int i = 2 * (x - axis.needed.first);
        const void *low = coefficient_address(columns->row[0], i, deep);
        if (!detail) {
            split_row(low, coefficient_address(approximation, x, deep), NULL, shift, deep);
            continue;
        }
        split_row(low, coefficient_address(approximation, x, deep),
                  coefficient_address(out.band[BAND_V], x, deep), shift, deep);
        split_row(coefficient_address(columns->row[1], i, deep),
                  coefficient_address(out.band[BAND_H], x, deep),
                  coefficient_address(out.band[BAND_D], x, deep), shift, deep);
    }
}

ALWAYS_INLINE void transform_samples(const AdmScale *scale, const void *const input[ADM_TAPS],
                                     void *temp, void *approximation, const BandRows *detail,
                                     bool wide)
{
    const Columns columns = place_columns(scale->x, temp, false);
    const uint16x8_t centre = vdupq_n_u16(wide ? (uint16_t)scale->centre : 128);
    const int32x4_t shift = vdupq_n_s32(-scale->column_shift);
    const void *const source[ADM_TAPS] = {input[0], input[1], input[2], input[3]};

    STATIC_ASSERT((int)ADM_MIN_SIDE >= 2 * LANES16, "the needed inputs fill a vector");
    for (int next = columns.inputs.first; next < columns.inputs.end; next += LANES16) {
        const int x = imin(next, columns.inputs.end - LANES16);
        int16x8_t in[ADM_TAPS];
        UNROLL
        for (int tap = 0; tap < ADM_TAPS; tap++)
            in[tap] = (int16x8_t)(wide ? vsubq_u16(v_load_samples(source[tap], x, true), centre)
                                       : vsubl_u8(vld1_u8((const uint8_t *)source[tap] + x),
                                                  vdup_n_u8(128)));
        UNROLL
        for (int high = 0; high < 2; high++) {
            const int32x4x2_t sum = filter16(in, high);
            vst1q_s16((int16_t *)columns.row[high] + x - columns.origin,
                      wide ? vuzp1q_s16((int16x8_t)vrshlq_s32(sum.val[0], shift),
                                        (int16x8_t)vrshlq_s32(sum.val[1], shift))
                           : vrshrn_high_n_s32(vrshrn_n_s32(sum.val[0], 8), sum.val[1], 8));
        }
    }
    filter_rows(&columns, scale->x, approximation, detail, 16, false);
}

static void transform_8(const AdmScale *scale, const void *const input[ADM_TAPS], void *temp,
                        void *approximation, const BandRows *detail)
{
    transform_samples(scale, input, temp, approximation, detail, false);
}

static void transform_16(const AdmScale *scale, const void *const input[ADM_TAPS], void *temp,
                         void *approximation, const BandRows *detail)
{
    transform_samples(scale, input, temp, approximation, detail, true);
}

static void transform_second(const AdmScale *scale, const void *const input[ADM_TAPS], void *temp,
                             void *approximation, const BandRows *detail)
{
    const Columns columns = place_columns(scale->x, temp, true);
    const int16_t *a = input[0], *b = input[1], *c = input[2], *d = input[3];
    for (int x = columns.inputs.first; x < columns.inputs.end; x += LANES16) {
        const int16x8_t in[ADM_TAPS] = {vld1q_s16(a + x), vld1q_s16(b + x), vld1q_s16(c + x),
                                        vld1q_s16(d + x)};
        UNROLL
        for (int high = 0; high < 2; high++) {
            const int32x4x2_t sum = filter16(in, high);
            int32_t *to = (int32_t *)columns.row[high] + x - columns.origin;
            vst1q_s32(to, sum.val[0]);
            vst1q_s32(to + LANES32, sum.val[1]);
        }
    }
    filter_rows(&columns, scale->x, approximation, detail, 15, true);
}

static void transform_deep(const AdmScale *scale, const void *const input[ADM_TAPS], void *temp,
                           void *approximation, const BandRows *detail)
{
    const Columns columns = place_columns(scale->x, temp, true);
    const int32_t *a = input[0], *b = input[1], *c = input[2], *d = input[3];
    for (int x = columns.inputs.first; x < columns.inputs.end; x += LANES32) {
        const int32x4_t in[ADM_TAPS] = {vld1q_s32(a + x), vld1q_s32(b + x), vld1q_s32(c + x),
                                        vld1q_s32(d + x)};
        UNROLL
        for (int high = 0; high < 2; high++)
            vst1q_s32((int32_t *)columns.row[high] + x - columns.origin, filter32(in, high, 16));
    }
    if (scale->row_shift == 16)
        filter_rows(&columns, scale->x, approximation, detail, 16, true);
    else
        filter_rows(&columns, scale->x, approximation, detail, 15, true);
}

#endif
