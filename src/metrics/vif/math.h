/* VIF's arithmetic and totals, shared by the CPU and the kernels.
 *
 * Variances and covariances are in 1/65536 of a squared 8-bit level, logarithms in 1/2048 bit. */
#ifndef FV_METRICS_VIF_MATH_H
#define FV_METRICS_VIF_MATH_H

#include "kernel/dialect.h"

enum {
    VIF_SCALES = 4,
    VIF_LIMITS = 4, /* gain limits measured at once */
    VIF_MAX_RADIUS = 8,
    VIF_NOISE_BITS = 17,
    VIF_NOISE =
        1 << VIF_NOISE_BITS, /* the variance of the eye's noise; below it, a pixel is flat */
    VIF_LOG_ONE = 2048,
    VIF_LOG_ENTRIES = 4096,
};

typedef struct VifSums {
    uint64_t flat_variance;         /* of the distorted picture, where the reference is flat */
    uint64_t textured;              /* pixels that are not flat */
    uint64_t reference;             /* the information in those */
    uint64_t distorted[VIF_LIMITS]; /* and how much of it is left, under each gain limit */
} VifSums;

typedef struct VifTotals {
    VifSums scale[VIF_SCALES];
} VifTotals;

#define VIF_RADIUS(scale) (VIF_MAX_RADIUS >> (scale))

/* The Gaussian window of a scale, at any offset from its centre. Each sums to 65536. The same
 * window filters the scale above before that is halved. */
INLINE uint32_t vif_tap(int scale, int offset)
{
    /* clang-format off */
    switch (100 * scale + iabs(offset)) {
    case 0: return 7784;
    case 1: return 7455;
    case 2: return 6547;
    case 3: return 5274;
    case 4: return 3896;
    case 5: return 2640;
    case 6: return 1640;
    case 7: return 935;
    case 8: return 489;

    case 100: return 14692;
    case 101: return 12590;
    case 102: return 7925;
    case 103: return 3663;
    case 104: return 1244;

    case 200: return 26386;
    case 201: return 16004;
    case 202: return 3571;

    case 300: return 43728;
    case 301: return 10904;
    default: return 0;
    }
    /* clang-format on */
}

/* The second moment less the product of two means, which have 24 fraction bits. Rounded means can
 * put it off by up to 2^16, so a variance may be negative. */
INLINE int32_t vif_central_moment(uint32_t moment, uint32_t mean_a, uint32_t mean_b)
{
    return (int32_t)(moment - (uint32_t)(((uint64_t)mean_a * mean_b + 0x80000000u) >> 32));
}

/* log2 of the leading 16 bits of v, for v >= 2^15, as libvmaf's table of 32768 entries gives it.
 * That value rises by at most one over eight mantissas, so one entry of this table serves eight,
 * and its low three bits say where the rise comes. */
INLINE uint32_t vif_log2(GLOBAL const uint16_t *table, uint32_t v)
{
    const int zeros = clz32(v);
    const uint32_t mantissa = v << zeros >> 16 & 0x7fff;
    return (uint32_t)(31 - zeros) * VIF_LOG_ONE + ((table[mantissa >> 3] + (mantissa & 7)) >> 3);
}

INLINE uint32_t vif_reference_information(GLOBAL const uint16_t *table, int32_t ref_variance)
{
    return vif_log2(table, (uint32_t)ref_variance + VIF_NOISE) - VIF_NOISE_BITS * VIF_LOG_ONE;
}

/* The distorted picture is modelled as gain * reference + noise, which splits its variance into a
 * signal and a noise part. By the Cauchy-Schwarz inequality, and allowing for the rounding errors
 * above, their sum stays under 1.6 * 2^30. */
typedef struct VifChannel {
    uint32_t signal; /* gain^2 * the reference's variance, before the gain is limited */
    uint32_t noise;
} VifChannel;

#endif
