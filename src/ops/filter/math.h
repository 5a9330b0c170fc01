/* The arithmetic that the float filters share between host code and kernels. A level is a sample as
 * a float, scaled to 8 bits and centred on 0, so that it runs from -128 to 128.
 *
 * Every sum here and in the filters starts from 0 and adds its terms by rising index, with the
 * product and the addition rounded separately. Scores depend on that order. */
#ifndef FV_OPS_FILTER_MATH_H
#define FV_OPS_FILTER_MATH_H

#include "kernel/dialect.h"

enum {
    MAX_FILTER_TAPS = 65,
    FLOAT_DEPTH = 32, /* the depth of a plane that already holds levels */
};

typedef struct Shape {
    int width, height, depth;
    int pitch; /* in bytes, on a device */
} Shape;

/* One step of an integer sample, in 8-bit levels: 2^(8 - depth). */
INLINE float level_unit(int depth)
{
    return bits_float((uint32_t)(127 + 8 - depth) << 23);
}

/* The level of sample x of a row. The conversion is exact. */
INLINE float level_at(GLOBAL const uint8_t *row, int x, int depth)
{
    if (depth == FLOAT_DEPTH)
        return ((GLOBAL const float *)row)[x];
    if (depth == 8)
        return (float)(row[x] - 128);
    return (float)(((GLOBAL const uint16_t *)row)[x] - (1 << (depth - 1))) * level_unit(depth);
}

/* A resampler's tables, of source indices and of weights, have a row for each tap. It holds the
 * entries of all output columns, then those of all output rows. */
typedef struct ResamplerShape {
    int width, height, taps;
    int normalise; /* whether to divide by the sum of the weights */
} ResamplerShape;

INLINE int resampler_column(ResamplerShape resampler, int tap, int x)
{
    return tap * (resampler.width + resampler.height) + x;
}

INLINE int resampler_row(ResamplerShape resampler, int tap, int y)
{
    return resampler_column(resampler, tap, resampler.width + y);
}

INLINE float resampler_gain(ResamplerShape resampler, GLOBAL const float *weight, int x, int y)
{
    float gain = 0;
    for (int j = 0; j < resampler.taps; j++)
        for (int i = 0; i < resampler.taps; i++)
            gain +=
                weight[resampler_row(resampler, j, y)] * weight[resampler_column(resampler, i, x)];
    return gain;
}

#endif
