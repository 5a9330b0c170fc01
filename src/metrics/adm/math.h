/* ADM's arithmetic at one position, for the host and for kernels. adm.c outlines the method. `deep`
 * is true at scales 1 to 3, and Qn means fixed point with n fraction bits.
 *
 * Coefficients stay within 22930 at scale 0 and 1.5e9 at the deeper scales. Some sums can wrap, on
 * extreme contrast or with large weights. Those are unsigned here, because libvmaf's scores include
 * the wraps. */
#ifndef FV_METRICS_ADM_MATH_H
#define FV_METRICS_ADM_MATH_H

#include "metrics/adm/geometry.h"

/* Daubechies 2, in Q15. */
enum { LOW0 = 15826, LOW1 = 27411, LOW2 = 7345, LOW3 = -4240 };
enum { HIGH0 = LOW3, HIGH1 = -LOW2, HIGH2 = LOW1, HIGH3 = -LOW0 };
enum { LOW_SUM = LOW0 + LOW1 + LOW2 + LOW3 };

enum {
    ALIGNED_COS2 = 16772106, /* cos^2 of one degree, in Q24 */
    MEDIAN_LIMIT = 16384,    /* see adm_restore() */
};

/* A masker counts 1/30 at each neighbour and 1/15 at the centre: in Q12 at scale 0, else in Q32. */
enum { NEIGHBOUR_Q12 = 4369, CENTRE_Q12 = 8738, NEIGHBOUR_Q32 = 143165577, CENTRE_Q32 = 286331153 };

/* The distorted detail is split in two parts, and each is masked by the other. */
enum { PART_RESTORED, PART_ADDITIVE, ADM_PARTS };

enum { ADM_MAX_VARIANTS = 4 };

/* The rounding shifts that keep a sum of cubes within 64 bits. */
typedef struct CubeRule {
    uint32_t square_bias;
    int square_shift, cube_shift;
    int row_shift; /* rounds the sum of each whole row of the window */
} CubeRule;

/* The limit on enhancement gain, 1 to 100. */
typedef struct AdmGain {
    uint32_t whole;     /* the gain if it is an integer, else 0 */
    uint32_t ceiling;   /* INT32_MAX / whole */
    uint32_t low, high; /* the halves of gain * 2^52 */
} AdmGain;

/* What an option set means for one scale. */
typedef struct AdmVariant {
    int parts; /* how many are pooled: none, the restored one, or both */
    uint32_t weight[ADM_BANDS];
    AdmGain gain;
} AdmVariant;

typedef struct AdmScale {
    AdmAxis x, y;
    int centre; /* subtracted from each input sample */
    int column_shift, row_shift;
    int pooled;          /* whether any variant pools this scale */
    int needs_alignment; /* whether adm_aligned() matters to any variant */
    CubeRule reference, masked[ADM_BANDS];
    AdmVariant variant[ADM_MAX_VARIANTS];
} AdmScale;

/* A scale's totals are sums of cubes: the reference's bands, then those of each variant's parts. */
INLINE int adm_sum_index(int variant, int part, int band)
{
    return (1 + variant * ADM_PARTS + part) * ADM_BANDS + band;
}

INLINE int adm_sum_count(int variants)
{
    return adm_sum_index(variants, 0, 0);
}

INLINE CubeRule adm_sum_rule(GLOBAL const AdmScale *scale, int sum)
{
    return sum < ADM_BANDS ? scale->reference : scale->masked[sum % ADM_BANDS];
}

INLINE int32_t round32(int32_t x, int shift)
{
    return (x + (1 << shift >> 1)) >> shift;
}

INLINE int64_t round64(int64_t x, int shift)
{
    return (int64_t)((uint64_t)x + (1u << shift >> 1)) >> shift;
}

/* The low 32 bits of x >> shift. The shift is below 32, and may be 0 only if x fits a uint32_t. It
 * is written with 32-bit words, since nvcc would otherwise keep 64 bits and spend three
 * multiplications on the next product. */
INLINE int32_t low_word(int64_t x, int shift)
{
    const uint32_t low = (uint32_t)x, high = (uint32_t)((uint64_t)x >> 32);
    return (int32_t)(low >> shift | high << (-shift & 31));
}

INLINE uint32_t magnitude(int32_t x)
{
    return x < 0 ? 0u - (uint32_t)x : (uint32_t)x;
}

INLINE int32_t adm_tap(int tap, bool high)
{
    if (high)
        return tap == 0 ? HIGH0 : tap == 1 ? HIGH1 : tap == 2 ? HIGH2 : HIGH3;
    return tap == 0 ? LOW0 : tap == 1 ? LOW1 : tap == 2 ? LOW2 : LOW3;
}

/* One output of the low-pass or high-pass filter. Without `wide`, the sum must fit 32 bits. */
INLINE int32_t adm_filter(int32_t a, int32_t b, int32_t c, int32_t d, bool high, bool wide,
                          int shift)
{
    const int32_t ta = adm_tap(0, high), tb = adm_tap(1, high);
    const int32_t tc = adm_tap(2, high), td = adm_tap(3, high);
    if (!wide)
        return round32(ta * a + tb * b + tc * c + td * d, shift);
    const int64_t sum = (int64_t)ta * a + (int64_t)tb * b + (int64_t)tc * c + (int64_t)td * d;
    return low_word(sum + (1 << shift >> 1), shift);
}

INLINE uint64_t significand24(float x)
{
    return (float_bits(x) & 0x7fffff) | 0x800000;
}

/* Decides dot^2 >= cos^2 * ref * dis in integers, exactly as libvmaf's doubles do, in which only
 * the last product rounds. It is called when the two sides nearly tie, so their difference fits 64
 * bits although each has up to 72. */
INLINE bool adm_aligned_closely(float dot, float ref, float dis)
{
    const int shift = 24 + 2 * (int)(float_bits(dot) >> 23) - (int)(float_bits(ref) >> 23) -
                      (int)(float_bits(dis) >> 23);
    const uint64_t square = significand24(dot) * significand24(dot);
    const uint64_t bound = significand24(ref) * significand24(dis) * (uint64_t)ALIGNED_COS2;
    const int64_t half_ulp = (int64_t)1 << (64 - clz64(square) + shift - 54);
    return (int64_t)(bound - (square << shift)) <= half_ulp;
}

INLINE float adm_dot(int32_t a, int32_t b, int32_t c, int32_t d, bool deep)
{
    return deep ? (float)((int64_t)a * b + (int64_t)c * d) : (float)(a * b + c * d);
}

/* Whether the reference's and the distorted picture's detail point the same way, within one degree,
 * as vectors of their horizontal and vertical bands. A zero vector is aligned with any. Floats
 * decide all but near ties. */
INLINE bool adm_aligned(int32_t ref_h, int32_t ref_v, int32_t dis_h, int32_t dis_v, bool deep)
{
    const float dot = adm_dot(ref_h, dis_h, ref_v, dis_v, deep);
    const float ref = adm_dot(ref_h, ref_h, ref_v, ref_v, deep);
    const float dis = adm_dot(dis_h, dis_h, dis_v, dis_v, deep);
    const float square = dot * f32_abs(dot);
    const float bound = (float)ALIGNED_COS2 / 16777216.0f * ref * dis;
    if (f32_abs(square - bound) < square * (1.0f / 2097152.0f))
        return adm_aligned_closely(dot, ref, dis);
    return square >= bound;
}

/* floor(2^30 / m), for m in 16384..32768. */
INLINE uint32_t adm_reciprocal(int32_t m)
{
    const int32_t guess = (int32_t)(1073741824.0f * f32_rcp_estimate((float)m));
    const int32_t rest = (1 << 30) - guess * m;
    return (uint32_t)(guess + (rest >= m) + (rest >> 31));
}

INLINE int32_t adm_median(int32_t ref, int32_t dis)
{
    return iclip(dis, imin(ref, 0), imax(ref, 0));
}

/* The restored detail: ref * clamp(dis / ref, 0, 1), with the ratio in Q15 from a 15-bit
 * reciprocal. Up to MEDIAN_LIMIT the roundings cancel, and the result is simply the median of 0,
 * ref and dis. */
INLINE int32_t adm_restore(int32_t ref, int32_t dis)
{
    const int32_t size = iabs(ref);
    if (size <= MEDIAN_LIMIT)
        return adm_median(ref, dis);

    const int dropped = 17 - clz32((uint32_t)size);
    const uint32_t along = (uint32_t)iclip(ref < 0 ? -dis : dis, 0, size + (size >> 4));
    const uint64_t product = (uint64_t)adm_reciprocal(round32(size, dropped)) * along;
    const int32_t ratio = imin(((int32_t)(product >> (14 + dropped)) + 1) >> 1, 32768);
    return (int32_t)round64((int64_t)ratio * ref, 15);
}

/* min(trunc(size * gain), limit), where the product is rounded as a double would be. For example, 5
 * * 1.2 gives 6, although the double nearest to 1.2 is below it. */
INLINE uint32_t adm_amplify(uint32_t size, AdmGain gain, uint32_t limit)
{
    if (gain.whole)
        return umin(umin(size, gain.ceiling) * gain.whole, limit);

    const uint64_t low = (uint64_t)size * gain.low;
    const uint64_t high = (uint64_t)size * gain.high + (low >> 32);
    const uint64_t half_ulp = (uint64_t)1 << (64 - clz64(high | 1)) >> 22;
    const uint64_t product = (high + (((uint32_t)low + half_ulp) >> 32)) >> 20;
    return product < limit ? (uint32_t)product : limit;
}

/* Where the vectors are aligned, added contrast counts as restored detail, up to the gain. */
INLINE int32_t adm_enhance(int32_t restored, int32_t dis, AdmGain gain)
{
    const int32_t size = (int32_t)adm_amplify(magnitude(restored), gain, magnitude(dis));
    return dis < 0 ? -size : size;
}

/* a * b / 2^shift, rounded and wrapped to a signed 16-bit value. */
INLINE int32_t wrapped_product(uint32_t a, uint32_t b, int shift)
{
    return (int32_t)(a * (b << (16 - shift)) + 32768) >> 16;
}

/* A coefficient's magnitude, weighted by contrast sensitivity, as it enters the other part's
 * mask. */
INLINE uint32_t adm_masker(int32_t value, uint32_t weight, int band, bool deep)
{
    if (deep)
        return magnitude((int32_t)round64((int64_t)weight * value, 28));
    if (band == BAND_D)
        return magnitude(((int32_t)weight * value + 65535) >> 17);
    return magnitude(wrapped_product((uint32_t)value, weight, 15));
}

/* The same weighted magnitude as it is masked and pooled, which keeps more bits at scale 0. */
INLINE uint32_t adm_signal(int32_t value, uint32_t weight, bool deep)
{
    return deep ? adm_masker(value, weight, 0, true) : weight * magnitude(value);
}

/* What a masker adds to the mask at its own position (`centre`) or at a neighbour's. Two quirks of
 * libvmaf are kept: at scale 0 the centre's share wraps for maskers from 15360 up, and the deeper
 * scales subtract the rounding constant where they should add it. */
INLINE uint32_t adm_mask_share(uint32_t masker, bool centre, bool deep)
{
    if (!deep)
        return (uint32_t)wrapped_product(masker, centre ? CENTRE_Q12 : NEIGHBOUR_Q12, 12);
    const uint32_t factor = centre ? CENTRE_Q32 : NEIGHBOUR_Q32;
    return (uint32_t)(((uint64_t)masker * factor - 0x80000000u) >> 32);
}

INLINE int adm_mask_shift(int band, bool deep)
{
    if (deep)
        return 0;
    return band == BAND_D ? 12 : 10;
}

/* What the mask leaves of a signal. */
INLINE int32_t adm_unmasked(uint32_t signal, uint32_t mask, int band, bool deep)
{
    return imax((int32_t)(signal - (mask << adm_mask_shift(band, deep))), 0);
}

INLINE uint64_t adm_cube(int32_t x, CubeRule rule)
{
    const int64_t square = (int64_t)x * x + rule.square_bias;
    const int32_t scaled = low_word(square, rule.square_shift & 31);
    const int shift = rule.cube_shift & 31;
    return (uint64_t)(((int64_t)scaled * x + (1u << shift >> 1)) >> shift);
}

/* Rounds the total of one row of the window. The reference's sums are unsigned, and the masked ones
 * signed. */
INLINE uint64_t adm_round_row(uint64_t total, int sum, CubeRule rule)
{
    if (sum < ADM_BANDS)
        return (total + (1u << rule.row_shift >> 1)) >> rule.row_shift;
    return (uint64_t)round64((int64_t)total, rule.row_shift);
}

#endif
