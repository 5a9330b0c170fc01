/* SSIM's arithmetic, on samples scaled to the 8-bit range. Both filters take columns first. */
#ifndef FV_METRICS_SSIM_MATH_H
#define FV_METRICS_SSIM_MATH_H

#include "kernel/real.h"

enum {
    SSIM_WINDOW = 11,
    SSIM_RIM = SSIM_WINDOW - 1, /* only windows wholly inside the picture count */
    SSIM_LOWPASS_RADIUS = 4,
    SSIM_LOWPASS_TAPS = 2 * SSIM_LOWPASS_RADIUS + 1,
    SSIM_LEVELS = 5,
    SSIM_ONE = 1 << 24, /* 1.0 in the totals; floats from 0.5 up convert exactly */
};

/* What the window averages. */
enum { SSIM_REF, SSIM_DIS, SSIM_REF_SQUARED, SSIM_DIS_SQUARED, SSIM_REF_DIS, SSIM_MOMENTS };

/* What is summed over the windows. The index is the product of the other three. */
enum { SSIM_INDEX, SSIM_LUMINANCE, SSIM_CONTRAST, SSIM_STRUCTURE, SSIM_TERMS };

/* The sets of terms that a level can be asked for. */
enum {
    SSIM_WANT_INDEX = 1 << SSIM_INDEX,
    SSIM_WANT_DETAIL = 1 << SSIM_CONTRAST | 1 << SSIM_STRUCTURE,
    SSIM_WANT_ALL = (1 << SSIM_TERMS) - 1,
};

/* The first sample of box i, when a picture is reduced by `factor`. */
INLINE int ssim_box_start(int i, int factor)
{
    return i * factor - factor / 2;
}

INLINE Real ssim_moment(int moment, Real ref, Real dis)
{
    const Real first = moment == SSIM_DIS || moment == SSIM_DIS_SQUARED ? dis : ref;
    return moment <= SSIM_DIS ? first : first * (moment == SSIM_REF_SQUARED ? ref : dis);
}

/* A Gaussian of deviation 1.5. The taps add up to 1.000002, which lowers every variance by 4e-6 of
 * the squared mean. That is part of the metric: normalising them moves scores by up to 4e-3. */
INLINE Real ssim_window(PRIVATE const Real *v)
{
    const Real outer =
        (v[0] + v[10]) * 0.001028f + (v[1] + v[9]) * 0.007599f + (v[2] + v[8]) * 0.036001f;
    const Real inner = (v[3] + v[7]) * 0.109361f + (v[4] + v[6]) * 0.213006f;
    return (outer + v[5] * 0.266012f) + inner;
}

/* The 9/7 wavelet's low-pass filter, which leads from one level to the next. */
INLINE Real ssim_lowpass(PRIVATE const Real *v)
{
    const Real outer =
        (v[0] + v[8]) * 0.026727f - (v[1] + v[7]) * 0.016828f - (v[2] + v[6]) * 0.078201f;
    return (outer + (v[3] + v[5]) * 0.266846f) + v[4] * 0.602914f;
}

/* One term of a window, in units of 1 / SSIM_ONE. `term` is a constant. Where the pictures are
 * equal, so are each numerator and its denominator, and every term is exactly 1. */
INLINE Whole ssim_term(int term, PRIVATE const Real *moments)
{
    const float c1 = 6.5024996f, c2 = 58.522495f, c3 = c2 / 2; /* (0.01, 0.03 of 255) squared */
    const Real zero = real_splat(0), ref = moments[SSIM_REF], dis = moments[SSIM_DIS];
    const Real ref_squared = ref * ref, dis_squared = dis * dis, ref_dis = ref * dis;
    const Real ref_variance = real_max(moments[SSIM_REF_SQUARED] - ref_squared, zero);
    const Real dis_variance = real_max(moments[SSIM_DIS_SQUARED] - dis_squared, zero);
    const Real variances = ref_variance * dis_variance, raw = moments[SSIM_REF_DIS] - ref_dis;
    const Real covariance = real_if_above(variances, 0, raw, real_max(raw, zero));

    const Real shared_light = (ref_dis + ref_dis) + c1, light = (ref_squared + dis_squared) + c1;
    const Real energy = (ref_variance + dis_variance) + c2;
    Real value;
    if (term == SSIM_INDEX) {
        value = shared_light * ((covariance + covariance) + c2) / (light * energy);
    } else if (term == SSIM_LUMINANCE) {
        value = shared_light / light;
    } else {
        const Real deviations = real_sqrt(variances) + c3;
        value = term == SSIM_CONTRAST ? (deviations + deviations) / energy
                                      : (covariance + c3) / deviations;
    }
    return real_truncate(value * (float)SSIM_ONE);
}

#endif
