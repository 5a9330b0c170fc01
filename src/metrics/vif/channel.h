/* Gives the exact results of vif_channel_f64() and vif_limit_f64() without doubles, which some
 * devices lack.
 *
 * With c the covariance and a the reference's variance, both doubles in vif_channel_f64() come to
 * c^2 / a, less a small multiple of VIF_EPSILON. So the quotient and remainder of an integer
 * division decide how both are truncated, unless the remainder nearly cancels that multiple. Only
 * in that rare case are the doubles emulated, rounding by rounding. */
#ifndef FV_METRICS_VIF_CHANNEL_H
#define FV_METRICS_VIF_CHANNEL_H

#include "metrics/vif/math.h"

/* A positive double: mantissa * 2^exponent, with the mantissa's top bit set and the low 11 clear.
 */
typedef struct SoftDouble {
    uint64_t mantissa;
    int exponent;
} SoftDouble;

/* Rounds bits * 2^exponent to the nearest double, ties to even. `bits` has at least 55 significant
 * bits if `inexact` is set, which says that a remainder was dropped below them. */
INLINE SoftDouble soft_round(uint64_t bits, int exponent, bool inexact)
{
    const int zeros = clz64(bits);
    bits = bits << zeros | (inexact ? 1u : 0u);
    const uint64_t rounded = (bits + 0x3ff + (bits >> 11 & 1)) >> 11 << 11;
    SoftDouble result;
    result.mantissa = rounded ? rounded : (uint64_t)1 << 63;
    result.exponent = exponent - zeros + (rounded ? 0 : 1);
    return result;
}

INLINE SoftDouble soft_from(int32_t v)
{
    return soft_round((uint64_t)v, 0, false);
}

INLINE SoftDouble soft_multiply(SoftDouble a, SoftDouble b)
{
    const uint64_t a0 = (uint32_t)a.mantissa, a1 = a.mantissa >> 32;
    const uint64_t b0 = (uint32_t)b.mantissa, b1 = b.mantissa >> 32;
    const uint64_t low = a0 * b0, cross = a1 * b0 + (low >> 32), middle = a0 * b1 + (uint32_t)cross;
    return soft_round(a1 * b1 + (cross >> 32) + (middle >> 32), a.exponent + b.exponent + 64,
                      (uint32_t)(low | middle) != 0);
}

INLINE SoftDouble soft_divide(SoftDouble a, SoftDouble b)
{
    const uint64_t divisor = b.mantissa >> 1;
    uint64_t rest = a.mantissa >> 1, quotient = 0;
    int exponent = a.exponent - b.exponent + 1;
    for (; quotient >> 55 == 0; exponent--) {
        const bool fits = rest >= divisor;
        quotient = 2 * quotient + (fits ? 1u : 0u);
        rest = 2 * (fits ? rest - divisor : rest);
    }
    return soft_round(quotient, exponent, rest != 0);
}

/* For values under 2^32. */
INLINE uint32_t soft_floor(SoftDouble v)
{
    return v.exponent > -64 ? (uint32_t)(v.mantissa >> -v.exponent) : 0;
}

/* The fraction times 2^64, rounded up, for values from 2^-63 to 2^32. */
INLINE uint64_t soft_fraction(SoftDouble v)
{
    const int below = -64 - v.exponent;
    return below <= 0 ? v.mantissa << -below : ((v.mantissa - 1) >> below) + 1;
}

/* Half the last place of a double with this whole part, which is not 0, times 2^64. */
INLINE uint64_t half_ulp(uint32_t whole)
{
    return (uint64_t)1 << (42 - clz32(whole));
}

/* vif_channel_f64(), with every operation on doubles emulated. */
INLINE VifChannel vif_channel_soft(int32_t ref_variance, int32_t dis_variance, int32_t covariance)
{
    /* Epsilon is 0xdbe6fece.bd... * 2^-49. */
    const int zeros = clz32((uint32_t)ref_variance);
    const uint64_t sum = ((uint64_t)ref_variance << (32 + zeros)) + (0xdbe6feceu >> (17 - zeros));
    const SoftDouble divisor = soft_round(sum, -32 - zeros, true);
    const SoftDouble gain = soft_divide(soft_from(covariance), divisor);
    const SoftDouble explained = soft_multiply(gain, soft_from(covariance));

    /* Subtracting the fraction of `explained` lowers the truncated result by one, unless the
     * fraction is so small that the double subtraction rounds it away. */
    const int32_t difference = dis_variance - (int32_t)soft_floor(explained);
    VifChannel channel;
    channel.signal = soft_floor(soft_multiply(soft_multiply(gain, gain), soft_from(ref_variance)));
    channel.noise = (uint32_t)imax(difference, 0);
    if (difference > 0 &&
        soft_fraction(explained) > (difference > 1 ? half_ulp((uint32_t)difference - 1) : 0))
        channel.noise--;
    return channel;
}

/* vif_channel_f64(), by integer division. */
INLINE VifChannel vif_channel(int32_t ref_variance, int32_t dis_variance, int32_t covariance)
{
    /* Two estimates bring the quotient within one, and the remainder then fits 32 bits. */
    const uint32_t a = (uint32_t)ref_variance, c = (uint32_t)covariance;
    const float reciprocal = f32_rcp_estimate((float)ref_variance);
    const float gain = (float)covariance * reciprocal;
    uint32_t quotient = (uint32_t)(gain * (float)covariance);
    const int64_t excess = (int64_t)((uint64_t)c * c - (uint64_t)quotient * a);
    quotient += (uint32_t)(int32_t)((float)excess * reciprocal + 8192.5f) - 8192;
    int32_t remainder = (int32_t)(c * c - quotient * a);
    if (remainder < 0) {
        quotient--;
        remainder += ref_variance;
    }

    /* VIF_EPSILON lowers gain * covariance by `shortfall`, and the signal by twice that. All
     * rounding errors, of the doubles and of these floats, come to less than 2^-19. */
    const float fraction = (float)remainder * reciprocal, shortfall = 6.5536e-6f * gain * gain;
    const float past_noise = fraction - shortfall, past_signal = past_noise - shortfall;
    const float doubt = 1.0f / (1 << 19);
    if (remainder != 0 && (f32_abs(past_noise) <= doubt || f32_abs(past_signal) <= doubt))
        return vif_channel_soft(ref_variance, dis_variance, covariance);

    VifChannel channel;
    channel.signal = quotient - (past_signal < 0 ? 1 : 0);
    channel.noise = (uint32_t)imax(dis_variance - (int32_t)quotient - (past_noise > 0 ? 1 : 0), 0);
    return channel;
}

/* The double that is the square of a gain limit, in fixed point. */
typedef struct VifLimit {
    uint32_t whole, fraction_high, fraction_low;
} VifLimit;

INLINE uint32_t vif_limit(uint32_t signal, int32_t ref_variance, VifLimit limit)
{
    const uint64_t a = (uint32_t)ref_variance;
    uint64_t most = a * limit.whole;
    if (most < signal && (limit.fraction_high | limit.fraction_low) != 0) {
        const uint64_t low = a * limit.fraction_low, high = a * limit.fraction_high + (low >> 32);
        const uint64_t fraction = high << 32 | (uint32_t)low;
        most += high >> 32;
        most += fraction + half_ulp((uint32_t)most) < fraction ? 1 : 0;
    }
    return most < signal ? (uint32_t)most : signal;
}

#endif
