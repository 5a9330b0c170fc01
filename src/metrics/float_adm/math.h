/* Floating-point ADM's arithmetic at one position, for scalar code, vectors and kernels alike. */
#ifndef FV_METRICS_FLOAT_ADM_MATH_H
#define FV_METRICS_FLOAT_ADM_MATH_H

#include "kernel/real_math.h"
#include "metrics/float_adm/geometry.h"

typedef struct FadmBands {
    Real band[ADM_BANDS];
} FadmBands;

/* A part's weighted magnitudes, and their sum, by which it masks the other part. */
typedef struct FadmPart {
    FadmBands signal;
    Real masker;
} FadmPart;

/* Daubechies 2. The order of the additions is libvmaf's: where two bands are zero but for rounding,
 * it decides whether they count as aligned. */
INLINE Real fadm_low_pass(PRIVATE const Real *x)
{
    return 0.482962913144690f * x[0] + 0.836516303737469f * x[1] + 0.224143868041857f * x[2] +
           -0.129409522550921f * x[3];
}

INLINE Real fadm_high_pass(PRIVATE const Real *x)
{
    return -0.129409522550921f * x[0] + -0.224143868041857f * x[1] + 0.836516303737469f * x[2] +
           -0.482962913144690f * x[3];
}

/* From the columns' low and high passes under the four taps. */
INLINE FadmBands fadm_detail(PRIVATE const Real *low, PRIVATE const Real *high)
{
    FadmBands detail;
    detail.band[BAND_H] = fadm_low_pass(high);
    detail.band[BAND_V] = fadm_high_pass(low);
    detail.band[BAND_D] = fadm_high_pass(high);
    return detail;
}

/* The gain that restored detail may have: `limit` where the two pictures' detail points the same
 * way within one degree, and 1 elsewhere. */
INLINE Real fadm_gain(FadmBands ref, FadmBands dis, float limit)
{
    const Real ref_h = ref.band[BAND_H], ref_v = ref.band[BAND_V];
    const Real dis_h = dis.band[BAND_H], dis_v = dis.band[BAND_V];
    const Real dot = ref_h * dis_h + ref_v * dis_v;
    const Real least = (float)ALIGNED_COS2 / (1 << 24) * (ref_h * ref_h + ref_v * ref_v) *
                       (dis_h * dis_h + dis_v * dis_v);
    const Real parallel = real_if_above(least - dot * dot, 0, real_splat(1), real_splat(limit));
    return real_if_above(-dot, 0, real_splat(1), parallel);
}

/* The restored detail is the median of 0, the distorted detail and the amplified reference. */
INLINE void fadm_decouple(FadmBands ref, FadmBands dis, FadmVariant variant,
                          PRIVATE FadmPart *parts)
{
    const Real gain = fadm_gain(ref, dis, variant.gain);
    UNROLL
    for (int b = 0; b < ADM_BANDS; b++) {
        const Real most = ref.band[b] * gain, seen = dis.band[b];
        const Real restored =
            real_max(real_min(most, seen), real_min(real_max(most, seen), real_splat(0)));
        parts[PART_RESTORED].signal.band[b] = real_abs(variant.weight[b] * restored);
        parts[PART_ADDITIVE].signal.band[b] = real_abs(variant.weight[b] * (seen - restored));
    }
    UNROLL
    for (int p = 0; p < ADM_PARTS; p++)
        parts[p].masker =
            parts[p].signal.band[0] + parts[p].signal.band[1] + parts[p].signal.band[2];
}

/* From the maskers of a 3x3 box, row by row. The centre counts twice. */
INLINE Real fadm_mask(PRIVATE const Real *box, float masking)
{
    return ((box[0] + box[1] + box[2]) + (box[3] + box[4] + box[5]) + (box[6] + box[7] + box[8]) +
            box[4]) *
           masking;
}

/* x^power for x >= 0. The cube of a flat picture's rounding residue would be denormal, which some
 * devices flush, so it is 0 everywhere. */
INLINE Real fadm_power(Real x, float power)
{
    if (power == 3)
        return real_if_above(x, 9.09494702e-13f /* 2^-40 */, x * x * x, real_splat(0));
    return real_pow(x, power);
}

INLINE Real fadm_masked_term(Real signal, Real mask, float power)
{
    return fadm_power(real_max(signal - mask, real_splat(0)), power);
}

INLINE Real fadm_reference_term(Real coefficient, float weight, float power)
{
    return fadm_power(real_abs(weight * coefficient), power);
}

#endif
