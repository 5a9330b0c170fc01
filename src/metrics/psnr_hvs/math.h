/* PSNR-HVS's arithmetic, for the host and for kernels.
 *
 * libvmaf adds all the terms of a plane to one float, in order, and so loses enough of the small
 * ones to move a 1080p score by 0.002 dB. This code reproduces that loss without the serial chain
 * of additions. Call the power of two at or below the sum its base. Up to the next power of two,
 * floats are evenly spaced, so a term advances the sum by the same number of such steps wherever
 * the sum stands, except for ties in rounding. Steps are integers, and are counted for a whole run
 * of blocks in parallel. Only a run that takes the sum past a power of two is added term by
 * term. */
#ifndef FV_METRICS_PSNR_HVS_MATH_H
#define FV_METRICS_PSNR_HVS_MATH_H

#include "kernel/dialect.h"

enum {
    HVS_SIDE = 8,
    HVS_AREA = HVS_SIDE * HVS_SIDE,
    HVS_STEP = 7, /* blocks overlap by one sample */
    HVS_RUN = 32, /* blocks, side by side; the last run of a row of blocks may be shorter */
    HVS_MAX_DEPTH = 12,
    HVS_RANGE_STEPS = 1 << 23, /* from one power of two to the next */
};

STATIC_ASSERT((uint64_t)HVS_RANGE_STEPS *(HVS_RUN *HVS_SIDE + 1) >> 32 == 0, "a run's steps fit");

/* One plane's weights, by vertical and horizontal frequency. Each table is symmetric. */
typedef struct HvsTables {
    float sensitivity[HVS_SIDE][HVS_SIDE];
    float masking[HVS_SIDE][HVS_SIDE];   /* weight of a coefficient's energy; 0 for DC */
    float threshold[HVS_SIDE][HVS_SIDE]; /* error that a mask of 1 hides; 0 for DC */
} HvsTables;

INLINE int hvs_block_count(int side)
{
    return (side - 1) / HVS_STEP;
}

/* The weighted energy of a coefficient on or above the diagonal, together with its transposed
 * partner; on the diagonal, `mirrored` is 0. A block's energy adds these along each row, and then
 * adds the rows in order. */
INLINE float hvs_energy(int coefficient, int mirrored, float weight)
{
    return (float)(coefficient * coefficient + mirrored * mirrored) * weight;
}

/* The variance within a block's quadrants, relative to that of the whole: low at an edge, which
 * masks less than texture. From the quadrants' sums and the sum of all squares. */
INLINE float hvs_texture(int top_left, int top_right, int bottom_left, int bottom_right,
                         uint32_t squares)
{
    /* The terms wrap, but the result is below 2^32. */
    const float within =
        (float)(16 * squares - (uint32_t)top_left * top_left - (uint32_t)top_right * top_right -
                (uint32_t)bottom_left * bottom_left - (uint32_t)bottom_right * bottom_right);
    const float down = (float)(top_left + top_right - bottom_left - bottom_right);
    const float across = (float)(top_left - top_right + bottom_left - bottom_right);
    const float diagonal = (float)(top_left - top_right - bottom_left + bottom_right);
    const float whole = down * down + across * across + diagonal * diagonal + 4 * within;
    return 63.0f / 15 * within / (whole > 1 ? whole : 1);
}

/* A block's mask, from the larger of the two pictures' texture times energy. */
INLINE float hvs_mask(float ref, float dis)
{
    return f32_sqrt(ref > dis ? ref : dis) * (1.0f / 32);
}

INLINE float hvs_term(int error, float mask, float threshold, float sensitivity)
{
    const float excess = (float)error - mask * threshold;
    const float visible = (excess > 0 ? excess : 0) * sensitivity;
    return visible * visible;
}

/* A sum's base: the power of two at or below it, or 0 for a sum of 0. No term is denormal, so from
 * a base of 0 any other term than 0 passes a power of two. */
INLINE float hvs_base(float sum)
{
    return bits_float(float_bits(sum) & ~(uint32_t)(HVS_RANGE_STEPS - 1));
}

/* The steps of one row of a block, where `raised` is `base` plus its terms, in order. */
INLINE uint32_t hvs_steps(float base, float raised)
{
    return umin(float_bits(raised) - float_bits(base), HVS_RANGE_STEPS);
}

/* Moves a sum by a run's steps. False, with no change, if they reach the next power of two. */
INLINE bool hvs_advance(PRIVATE float *sum, uint32_t steps)
{
    if (float_bits(*sum) % HVS_RANGE_STEPS + steps >= HVS_RANGE_STEPS)
        return false;
    *sum = bits_float(float_bits(*sum) + steps);
    return true;
}

#endif
