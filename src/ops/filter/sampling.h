/* How kernels read a plane. */
#ifndef FV_OPS_FILTER_SAMPLING_H
#define FV_OPS_FILTER_SAMPLING_H

#include "ops/filter/math.h"

DEVICE float plane_level(GLOBAL const uint8_t *plane, Shape shape, int x, int y)
{
    return level_at(plane + (size_t)y * shape.pitch, x, shape.depth);
}

/* A sample of the scaled plane or, with `subtract`, of its scaled difference from `minus`. */
DEVICE float resampled_level(GLOBAL const uint8_t *plane, GLOBAL const uint8_t *minus,
                             bool subtract, Shape shape, ResamplerShape resampler,
                             GLOBAL const int32_t *index, GLOBAL const float *weight, int x, int y)
{
    float sum = 0;
    for (int j = 0; j < resampler.taps; j++) {
        const int row = resampler_row(resampler, j, y);
        for (int i = 0; i < resampler.taps; i++) {
            const int column = resampler_column(resampler, i, x);
            float level = plane_level(plane, shape, index[column], index[row]);
            if (subtract)
                level -= plane_level(minus, shape, index[column], index[row]);
            sum += weight[row] * weight[column] * level;
        }
    }
    return resampler.normalise ? sum / resampler_gain(resampler, weight, x, y) : sum;
}

#endif
