/* ColorVideoVDP's arithmetic for one sample of a band. */
#ifndef FV_METRICS_CVVDP_MATH_H
#define FV_METRICS_CVVDP_MATH_H

#include "kernel/real.h"
#include "metrics/cvvdp/geometry.h"

/* The metric "softens" every power as (x + epsilon)^p - epsilon^p, which has a finite slope at
 * 0. */
#define CVVDP_EPSILON 1e-5f
#define CVVDP_DARKEST_BACKGROUND 0.01f
#define CVVDP_MAX_CONTRAST 1000.0f
#define CVVDP_TRANSIENT_WEIGHT 0.808113456f

typedef struct Channels {
    Real at[CVVDP_CHANNELS];
} Channels;

/* Each sample takes 21 logarithms and exponentials, and a score needs only five digits. So the next
 * two functions are shorter forms of those in kernel/real_math.h, with minimax coefficients. */

/* log2(x) within 6e-6, for a normal x > 0. */
INLINE Real cvvdp_log2(Real x)
{
    const int root_half = 0x3f3504f3, exponent_bits = -0x800000;
    const Whole shifted = real_bits(x) - root_half;
    const Real significand = real_from_bits(real_bits(x) - (shifted & exponent_bits));
    const Real s = (significand - 1.0f) / (significand + 1.0f);
    return (real_from_whole(shifted >> 23) + s * 2.88522853f) + s * s * (s * 0.983537323f);
}

/* 2^x with a relative error within 3e-6, for |x| < 126. */
INLINE Real cvvdp_exp2(Real x)
{
    const float rounder = 12582912.0f + 127;
    const Real whole = x + rounder, f = x - (whole - rounder), f2 = f * f;
    const Real tail = (0.240240986f + f * 0.0559064813f) + f2 * 0.00958287326f;
    return ((1.0f + f * 0.693124187f) + f2 * tail) *
           real_from_bits((real_bits(whole) & 0xff) << 23);
}

/* The pyramid. Both of its filters run down the columns first. */

INLINE Real cvvdp_reduce(Real a, Real b, Real centre, Real d, Real e)
{
    return ((a + e) * 0.05f + (b + d) * 0.25f) + centre * 0.4f;
}

/* The border rule for reducing: mirror_with_edge(), without the clamp that these indices never
 * need. */
INLINE int cvvdp_reflect(int i, int n)
{
    if (i < 0)
        return -1 - i;
    return i < n ? i : 2 * n - 1 - i;
}

/* A correction to the last column of a reduced level, from the last two columns after the vertical
 * pass. The `cvvdp` package picks the rule for the right border by whether the height is odd, not
 * the width. Every published score includes that mistake, so it is reproduced. */
INLINE Real cvvdp_last_column_correction(Real second_last, Real last, int width, int height)
{
    return (second_last * 0.05f + last * 0.2f) * (float)(height % 2 - width % 2);
}

INLINE Real cvvdp_expand_even(Real before, Real centre, Real after)
{
    return (before + after) * 0.1f + centre * 0.8f;
}

INLINE Real cvvdp_expand_odd(Real centre, Real after)
{
    return (centre + after) * 0.5f;
}

/* The coarse samples from which sample i of an axis of length n is expanded. */
typedef struct Expansion {
    int before, centre, after;
    bool odd;
} Expansion;

INLINE Expansion cvvdp_expansion(int i, int n)
{
    Expansion from;
    from.centre = i >> 1;
    from.before = imax(from.centre - 1, 0);
    from.after = imin(from.centre + 1, (n - 1) >> 1);
    from.odd = i & 1;
    return from;
}

INLINE Real cvvdp_expand(bool odd, Real before, Real centre, Real after)
{
    return odd ? cvvdp_expand_odd(centre, after) : cvvdp_expand_even(before, centre, after);
}

/* Contrast and sensitivity. */

INLINE Real cvvdp_background(Real luminance)
{
    return real_max(luminance, real_splat(CVVDP_DARKEST_BACKGROUND));
}

INLINE Real cvvdp_contrast(Real sample, Real expanded, Real inverse_background)
{
    return real_min((sample - expanded) * inverse_background, real_splat(CVVDP_MAX_CONTRAST));
}

/* Where a background lies among a table's luminances, which run from 0.005 to 10,000 cd/m2. */
INLINE Real cvvdp_table_position(Real background)
{
    return real_min((cvvdp_log2(background) + 7.64385619f) * 1.48101658f,
                    real_splat(CVVDP_LUMINANCES - 1));
}

typedef struct TablePlace {
    Whole index;
    Real fraction;
} TablePlace;

INLINE TablePlace cvvdp_table_place(Real position)
{
    TablePlace place;
    place.index = real_truncate(position);
    place.fraction = position - real_from_whole(place.index);
    return place;
}

INLINE Real cvvdp_log_sensitivity(Real value, Real rise, Real fraction)
{
    return value + rise * fraction;
}

#ifndef REAL_VECTORS
INLINE float cvvdp_sensitivity(GLOBAL const CvvdpSensitivity *table, int channel, float background)
{
    const TablePlace place = cvvdp_table_place(cvvdp_table_position(background));
    return cvvdp_exp2(cvvdp_log_sensitivity(table->value[channel][place.index],
                                            table->rise[channel][place.index], place.fraction));
}
#endif

/* The contrast that both pictures have, which masks their difference, and that difference itself.
 * Both are in multiples of the threshold of visibility. */

INLINE Real cvvdp_mutual(Real ref, Real dis, Real sensitivity)
{
    return real_min(real_abs(ref), real_abs(dis)) * sensitivity;
}

INLINE Real cvvdp_difference(Real ref, Real dis, Real sensitivity)
{
    return real_abs(dis - ref) * sensitivity;
}

/* Masking. */

INLINE Real cvvdp_blur(CvvdpBlur blur, PRIVATE const Real *line)
{
    Real sum = line[CVVDP_BLUR_RADIUS] * blur.tap[0];
    UNROLL
    for (int i = 1; i <= CVVDP_BLUR_RADIUS; i++)
        sum += (line[CVVDP_BLUR_RADIUS - i] + line[CVVDP_BLUR_RADIUS + i]) * blur.tap[i];
    return sum;
}

/* The log2 of (x + epsilon)^p, which stays a normal number. */
INLINE Real cvvdp_log_power(Real x, float p)
{
    return cvvdp_log2(x + CVVDP_EPSILON) * p;
}

INLINE float cvvdp_masker_exponent(int channel)
{
    if (channel < 2)
        return channel == 0 ? 1.30262268f : 2.88859081f;
    return channel == 2 ? 3.68077135f : 3.58878732f;
}

/* The log2 of a masker, from the blurred mutual contrast. It is not softened, since it is later
 * added to 1, beside which epsilon^p vanishes. */
INLINE Real cvvdp_log_masker(Real blurred, float exponent)
{
    return cvvdp_log_power(blurred * 0.160141127f, exponent);
}

INLINE Real cvvdp_weigh(Channels c, float w0, float w1, float w2, float w3)
{
    return (c.at[0] * w0 + c.at[1] * w1) + (c.at[2] * w2 + c.at[3] * w3);
}

INLINE Real cvvdp_log_response(Real difference)
{
    return cvvdp_log_power(difference, 2.26435518f);
}

/* The softened power of a difference, which is exactly 0 if the pictures are equal. */
INLINE Real cvvdp_response(Real log_response)
{
    return cvvdp_exp2(log_response) - cvvdp_exp2(cvvdp_log_response(real_splat(0)));
}

/* The visible difference in each channel. Every channel masks every other, and the result saturates
 * at 367. */
INLINE Channels cvvdp_visible(Channels responses, Channels maskers)
{
    Channels masking, visible;
    masking.at[0] = cvvdp_weigh(maskers, 0.876908946f, 5.91984494f, 14.0435639f, 0.00752146067f);
    masking.at[1] = cvvdp_weigh(maskers, 0.0160403446f, 1.26932994f, 0.49821122f, 0.021685122f);
    masking.at[2] = cvvdp_weigh(maskers, 0.0501242994f, 0.151811559f, 0.697692072f, 0.0877387636f);
    masking.at[3] = cvvdp_weigh(maskers, 0.262036791f, 0.708557836f, 0.675784526f, 0.235198394f);
    UNROLL
    for (int c = 0; c < CVVDP_CHANNELS; c++)
        visible.at[c] =
            responses.at[c] / ((masking.at[c] + 1.0f) + responses.at[c] * 0.00272743581f);
    return visible;
}

/* Pooling. */

typedef struct Digits {
    Whole high, low;
} Digits;

/* The softened square of a visible difference. */
INLINE Digits cvvdp_square(Real visible)
{
    const Real scaled = visible * (visible + 2 * CVVDP_EPSILON) *
                        (float)(1 << (CVVDP_FRACTION_BITS - CVVDP_DIGIT_BITS));
    Digits digits;
    digits.high = real_truncate(scaled);
    digits.low = real_truncate(
        (scaled - real_from_whole(digits.high)) * (float)(1 << CVVDP_DIGIT_BITS) + 0.5f);
    return digits;
}

INLINE Real cvvdp_fourth_power(Real x)
{
    const Real square = (x + CVVDP_EPSILON) * (x + CVVDP_EPSILON);
    return square * square - (CVVDP_EPSILON * CVVDP_EPSILON) * (CVVDP_EPSILON * CVVDP_EPSILON);
}

/* A band's share of the map, before its fourth root. */
INLINE Real cvvdp_map_term(Channels visible)
{
    return (cvvdp_fourth_power(visible.at[0]) + cvvdp_fourth_power(visible.at[1])) +
           (cvvdp_fourth_power(visible.at[2]) +
            cvvdp_fourth_power(visible.at[3] * CVVDP_TRANSIENT_WEIGHT));
}

#endif
