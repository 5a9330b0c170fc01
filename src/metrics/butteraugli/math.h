/* Butteraugli's arithmetic for one pixel, shared by host code and kernels. geometry.h outlines the
 * stages. Where two values are compared, a is the reference's and b the distorted picture's. */
#ifndef FV_METRICS_BUTTERAUGLI_MATH_H
#define FV_METRICS_BUTTERAUGLI_MATH_H

#include "kernel/real_math.h"
#include "metrics/butteraugli/geometry.h"
#include "ops/filter/symmetric.h"

/* The receptors' signals in the dark. */
#define DARK_RED_GREEN 1.75574836f
#define DARK_BLUE 12.2264547f

/* The activity outside the picture: so large that the search for the lowest values never takes
 * it. */
#define ACTIVITY_OUTSIDE 1e30f

/* Gaussians, cut off at 2.25 sigma, with sigma 1.2, 7.156, 3.225, 1.564 and 2.7. */
INLINE Real butteraugli_blur(int stage, PRIVATE const Real *window)
{
    const float adapt[] = {0.343406479f, 0.242667597f, 0.085629164f};
    const float low[] = {
        0.0569467806f, 0.0563934457f, 0.0547654921f,  0.0521559988f,  0.04871026f,   0.0446123948f,
        0.0400690952f, 0.0352925016f, 0.0304841619f,  0.0258217091f,  0.0214493738f, 0.0174728264f,
        0.0139582384f, 0.0109349543f, 0.00840083088f, 0.00632916503f, 0.00467616155f};
    const float mid[] = {0.126172691f,  0.12025019f,   0.104099102f,  0.0818557152f,
                         0.0584644462f, 0.0379293572f, 0.0223511531f, 0.0119636912f};
    const float high[] = {0.261008167f, 0.212764734f, 0.115248768f, 0.0414824151f};
    const float mask[] = {0.150077755f,  0.140129419f, 0.114069179f, 0.0809530675f,
                          0.0500869169f, 0.027017259f, 0.0127052808f};
    switch (stage) {
    case STAGE_ADAPT:
        return filter_symmetric(window, adapt, butteraugli_shape(STAGE_ADAPT).radius);
    case STAGE_LOW:
        return filter_symmetric(window, low, butteraugli_shape(STAGE_LOW).radius);
    case STAGE_MID:
        return filter_symmetric(window, mid, butteraugli_shape(STAGE_MID).radius);
    case STAGE_HIGH:
        return filter_symmetric(window, high, butteraugli_shape(STAGE_HIGH).radius);
    default:
        return filter_symmetric(window, mask, butteraugli_shape(STAGE_MASK).radius);
    }
}

INLINE Real butteraugli_clip(Real v, float limit)
{
    return real_min(real_max(v, real_splat(-limit)), real_splat(limit));
}

INLINE Real butteraugli_shrink(Real v, float limit)
{
    return v - butteraugli_clip(v, limit);
}

INLINE Real butteraugli_grow(Real v, float limit)
{
    return v + butteraugli_clip(v, limit);
}

INLINE Real butteraugli_knee(Real v, float limit)
{
    const Real clipped = butteraugli_clip(v, limit);
    return clipped + 0.724216146f * (v - clipped);
}

/* What must be added to v to bring it between p and q; 0 if it is there already. */
INLINE Real butteraugli_gap(Real v, Real p, Real q)
{
    return real_min(real_max(v, real_min(p, q)), real_max(p, q)) - v;
}

INLINE Real butteraugli_square(Real v)
{
    return v * v;
}

/* One pixel in a stage: its inputs before and after the blur, and its outputs. */
typedef struct StagePixel {
    Real sharp[RECEPTOR_PLANES], blurred[RECEPTOR_PLANES];
    Real next[RECEPTOR_PLANES];
    Real terms[TERM_PLANES]; /* TERM_AC comes in with its value so far */
} StagePixel;

/* The blurred signal sets a receptor's sensitivity to the sharp one. */
INLINE Real butteraugli_response(PRIVATE const StagePixel *p, int plane, float dark)
{
    const Real adapted = real_max(p->blurred[plane], real_splat(dark));
    const Real gain = (13.3396267f * real_log2(adapted + 9.97106358f) - 23.1604624f) / adapted;
    return real_max(p->sharp[plane] * real_max(gain, real_splat(1e-4f)), real_splat(dark));
}

INLINE void butteraugli_adapt(PRIVATE StagePixel *p)
{
    UNROLL
    for (int side = 0; side < 2; side++) {
        const Real red = butteraugli_response(p, 3 * side, DARK_RED_GREEN);
        const Real green = butteraugli_response(p, 3 * side + 1, DARK_RED_GREEN);
        p->next[REF_X + 2 * side] = red - green;
        p->next[REF_Y + 2 * side] = red + green;
    }
    p->next[DIFFERENCE_Z] =
        butteraugli_response(p, 2, DARK_BLUE) - butteraugli_response(p, 5, DARK_BLUE);
}

INLINE void butteraugli_low(PRIVATE StagePixel *p)
{
    const Real x = p->blurred[REF_X] - p->blurred[DIS_X], y = p->blurred[REF_Y] - p->blurred[DIS_Y];
    const Real z = p->blurred[DIFFERENCE_Z] - 0.362267052f * y;
    p->terms[TERM_DC] = (29.2353798f * 33.8328372f * 33.8328372f) * (x * x) +
                        (0.844626971f * 14.4582681f * 14.4582681f) * (y * y) +
                        (0.703646628f * 49.8798465f * 49.8798465f) * (z * z);
    UNROLL
    for (int plane = 0; plane <= DIFFERENCE_Z; plane++)
        p->next[plane] = p->sharp[plane] - p->blurred[plane];
}

/* The difference that lines.h sums along lines. `gain` folds libjxl's constants together, as mu *
 * sqrt(w) / 8.5. */
INLINE Real butteraugli_line_term(Real a, Real b, float gain)
{
    return (gain * 0.707106781f) * (a - b) +
           (gain * 0.574456265f) * butteraugli_gap(b, 0.55f * a, 1.05f * a);
}

/* The same, but masked by the band's amplitude: it is halved where that equals `norm`. Bands whose
 * norm in libjxl exceeds a million skip this, which moves scores by less than a millionth. */
INLINE Real butteraugli_masked_line_term(Real a, Real b, float gain, float norm)
{
    return butteraugli_line_term(a, b, gain * 2 * norm) / (real_abs(a) + real_abs(b) + 2 * norm);
}

INLINE void butteraugli_mid(PRIVATE StagePixel *p)
{
    const Real ax = butteraugli_shrink(p->blurred[REF_X], 0.29f);
    const Real bx = butteraugli_shrink(p->blurred[DIS_X], 0.29f);
    const Real ay = butteraugli_grow(p->blurred[REF_Y], 0.1f);
    const Real by = butteraugli_grow(p->blurred[DIS_Y], 0.1f);
    p->terms[TERM_AC] = 2150.0f * butteraugli_square(ax - bx) +
                        10.6195433f * butteraugli_square(ay - by) +
                        16.2176043f * butteraugli_square(p->blurred[DIFFERENCE_Z]);
    p->terms[TERM_MID_X] = butteraugli_line_term(ax, bx, 6.53429863f);
    p->terms[TERM_MID_Y] = butteraugli_line_term(ay, by, 0.438166306f);

    /* Edges in luminance weaken the detail in red-green. */
    UNROLL
    for (int x = REF_X; x <= DIS_X; x += 2) {
        const Real y = p->sharp[x + 1] - p->blurred[x + 1];
        const Real kept = 0.653020556f + (1 - 0.653020556f) * 46 / (46.0f + y * y);
        p->next[x] = (p->sharp[x] - p->blurred[x]) * kept;
        p->next[x + 1] = y;
    }
}

INLINE Real butteraugli_high_error(Real a, Real b)
{
    return butteraugli_square(a - b) + butteraugli_square(butteraugli_gap(b, 0.4f * a, a));
}

/* Splits the rest into the high and the ultra-high band, and outputs each picture's activity. */
INLINE void butteraugli_high(PRIVATE StagePixel *p)
{
    const float slope = 6.19424080f, floor_squared = slope * 12.6105059f;
    Real high[4], ultra[4];
    UNROLL
    for (int side = 0; side < 2; side++) {
        const int x = REF_X + 2 * side, y = REF_Y + 2 * side;
        const Real limited = butteraugli_knee(p->blurred[y], 28.4691807f);
        high[x] = butteraugli_shrink(p->blurred[x], 1.5f);
        high[y] = butteraugli_grow(2.155f * limited, 0.132f);
        ultra[x] = butteraugli_shrink(p->sharp[x] - p->blurred[x], 0.04f);
        ultra[y] = 2.69313764f * butteraugli_knee(p->sharp[y] - limited, 5.19175295f);
        const Real detail = real_sqrt(butteraugli_square(2.5f * (ultra[x] + high[x])) +
                                      butteraugli_square(0.4f * (ultra[y] + high[y])));
        p->next[side] = real_sqrt(slope * detail + floor_squared) - f32_sqrt(floor_squared);
    }
    p->terms[TERM_AC] += (0.8f * 400) * butteraugli_high_error(high[REF_X], high[DIS_X]) +
                         (0.8f * 1.50815703f) * butteraugli_high_error(high[REF_Y], high[DIS_Y]);
    p->terms[TERM_HIGH_X] =
        butteraugli_masked_line_term(high[REF_X], high[DIS_X], 5.98736652f, 8051.15833f);
    p->terms[TERM_HIGH_Y] = butteraugli_line_term(high[REF_Y], high[DIS_Y], 0.311353532f);
    p->terms[TERM_ULTRA_X] =
        butteraugli_masked_line_term(ultra[REF_X], ultra[DIS_X], 0.618396506f, 5);
    p->terms[TERM_ULTRA_Y] =
        butteraugli_masked_line_term(ultra[REF_Y], ultra[DIS_Y], 0.0492482349f, 71.7800275f);
}

/* Counts the difference in activity as an error too, and outputs the reference's activity. */
INLINE void butteraugli_mask(PRIVATE StagePixel *p)
{
    p->terms[TERM_AC] += 10.0f * butteraugli_square(p->blurred[0] - p->blurred[1]);
    p->next[0] = p->blurred[0];
}

/* `stage` is a constant. `border_gain` makes up for the taps that fell outside the picture; the
 * first stage mirrors the picture instead. */
INLINE void butteraugli_stage(int stage, PRIVATE StagePixel *p, Real border_gain)
{
    if (stage == STAGE_ADAPT) {
        butteraugli_adapt(p);
        return;
    }
    const int inputs = butteraugli_shape(stage).inputs;
    UNROLL
    for (int plane = 0; plane < inputs; plane++)
        p->blurred[plane] *= border_gain;
    if (stage == STAGE_LOW)
        butteraugli_low(p);
    else if (stage == STAGE_MID)
        butteraugli_mid(p);
    else if (stage == STAGE_HIGH)
        butteraugli_high(p);
    else
        butteraugli_mask(p);
}

/* The full map, from both levels. */
INLINE Real butteraugli_merge(Real full_size, Real half_size)
{
    return 0.85f * full_size + 0.5f * half_size;
}

/* Adds a pixel of the map to the sums of powers. Values below 2^-19 count as 0 and values are
 * capped at 2^18, so that every power and sum is a normal float. No picture reaches the cap. */
INLINE void butteraugli_accumulate(Real distance, PRIVATE Real *sums)
{
    const Real zero = real_splat(0);
    const Real d =
        real_if_above(distance, 1.0f / 524288, real_min(distance, real_splat(262144)), zero);
    const Real third = d * d * d, sixth = third * third;
    sums[SUM_THIRD] += third;
    sums[SUM_SIXTH] += sixth;
    sums[SUM_TWELFTH_SMALL] +=
        butteraugli_square(real_if_above(d, 1, zero, sixth) * TWELFTH_ROOT_SCALE);
    sums[SUM_TWELFTH_LARGE] +=
        butteraugli_square(real_if_above(d, 1, sixth, zero) * (1 / TWELFTH_ROOT_SCALE));
}

#endif
