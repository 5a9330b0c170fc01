/* The information in one pixel. The distorted picture is modelled as the reference times a gain,
 * plus noise, and both are seen through a channel that adds noise of its own. */
#ifndef FV_METRICS_FLOAT_VIF_MATH_H
#define FV_METRICS_FLOAT_VIF_MATH_H

#include "kernel/real.h"
#include "ops/filter/math.h"

enum { FLOAT_VIF_SCALES = 4, FLOAT_VIF_LIMITS = 4 };
/* The Gaussian-weighted means around a pixel. */
enum { MEAN_REF, MEAN_DIS, MEAN_REF_REF, MEAN_DIS_DIS, MEAN_REF_DIS, FLOAT_VIF_MEANS };

#define FLOAT_VIF_EPSILON 1e-10f

typedef struct Channel {
    float noise, inverse_noise;
    float least_variance; /* of a reference that is not flat */
    float flat_slope;     /* what a flat pixel loses for each unit of distorted variance */
    int limits;
    float gain_limit[FLOAT_VIF_LIMITS];
} Channel;

/* A scale's totals are its rows' sums, each added from left to right: first of the reference's
 * information for all rows, then of the information that is kept, for each gain limit. */
typedef struct FloatVifArgs {
    Shape shape;
    Channel channel;
    int taps;
    int first_total;
} FloatVifArgs;

/* The model at one pixel. */
typedef struct Fit {
    Real variance; /* of the reference */
    Real gain, noise;
    Real flat_information; /* what is kept if the reference is flat */
} Fit;

/* Fits the model to the means around a pixel. Where no information is kept, the gain is set to 0,
 * which makes the kept information exactly 0. */
INLINE Fit fit_channel(Channel channel, Real ref, Real dis, Real ref_ref, Real dis_dis,
                       Real ref_dis)
{
    const Real zero = real_splat(0), epsilon = real_splat(FLOAT_VIF_EPSILON);
    const Real dis_variance = real_max(dis_dis - dis * dis, zero), covariance = ref_dis - ref * dis;
    Fit fit;
    fit.variance = real_max(ref_ref - ref * ref, zero);
    const Real gain = covariance / (fit.variance + epsilon);
    fit.gain = real_if_below(dis_variance, FLOAT_VIF_EPSILON, zero, real_max(gain, zero));
    fit.noise = real_max(dis_variance - gain * covariance, epsilon) + channel.noise;
    fit.flat_information = 1.0f - dis_variance * channel.flat_slope;
    return fit;
}

/* log2(1 + ratio), for ratio >= 0, by libvmaf's polynomial. real_log2() would give other scores. */
INLINE Real capacity(Real ratio)
{
    const Whole bits = real_bits(1.0f + ratio);
    const Real t = real_from_bits((bits & 0x7fffff) | 0x3f800000) - 1.0f;
    Real slope = -0.012671635276421f * t + 0.064841182402670f;
    slope = slope * t - 0.157048836463065f;
    slope = slope * t + 0.257167726303123f;
    slope = slope * t - 0.353800560300520f;
    slope = slope * t + 0.480131410397451f;
    slope = slope * t - 0.721314327952201f;
    slope = slope * t + 1.442694803896991f;
    return real_from_whole((bits >> 23) - 127) + slope * t;
}

INLINE Real reference_information(Channel channel, Fit fit)
{
    return real_if_below(fit.variance, channel.least_variance, real_splat(1),
                         capacity(fit.variance * channel.inverse_noise));
}

INLINE Real signal_to_noise(Fit fit, float gain_limit)
{
    const Real gain = real_min(fit.gain, real_splat(gain_limit));
    return gain * gain * fit.variance / fit.noise;
}

/* `ratio` is from signal_to_noise(). */
INLINE Real kept_information(Channel channel, Fit fit, Real ratio)
{
    return real_if_below(fit.variance, channel.least_variance, fit.flat_information,
                         capacity(ratio));
}

#endif
