/* Kernels that blur and resample a pair of planes, and the filtering steps that the kernels of
 * float_vif and float_motion share. */
#include "ops/filter/geometry.h"
#include "ops/filter/sampling.h"

typedef struct FilterTile {
    float at[FILTER_ROWS][FILTER_PITCH];
} FilterTile;

typedef struct FilterTiles {
    FilterTile a, b;
} FilterTiles;

/* A run is FILTER_ROWS neighbouring outputs of a filter, computed together so that each input is
 * loaded once. Every output takes every input, with a tap of 0 for those beyond its reach, which
 * changes no sum. */
typedef struct Run {
    float at[FILTER_ROWS];
} Run;

DEVICE Run zero_run(void)
{
    const Run run = {{0, 0, 0, 0}};
    return run;
}

/* Advances a run's taps by one input: each output takes over the tap of the one before it, and the
 * first gets `next`. */
DEVICE Run slide_taps(Run taps, float next)
{
    const Run slid = {{next, taps.at[0], taps.at[1], taps.at[2]}};
    return slid;
}

STATIC_ASSERT(FILTER_ROWS == 4, "runs are spelt out");

DEVICE Run add_input(Run sums, Run taps, float input)
{
    UNROLL
    for (int i = 0; i < FILTER_ROWS; i++)
        sums.at[i] += taps.at[i] * input;
    return sums;
}

DEVICE void store_column(LOCAL FilterTile *tile, int column, Run sums)
{
    UNROLL
    for (int i = 0; i < FILTER_ROWS; i++)
        tile->at[i][column] = sums.at[i];
}

/* Where an item's run lies in a tile, for the horizontal pass. */
DEVICE int run_row(Work w)
{
    return w.item % FILTER_ROWS;
}

DEVICE int run_column(Work w)
{
    return w.item / FILTER_ROWS * FILTER_ROWS;
}

DEVICE Run blur_run(Work w, LOCAL const FilterTile *tile, GLOBAL const float *taps, int length)
{
    LOCAL const float *inputs = &tile->at[run_row(w)][run_column(w)];
    Run sums = zero_run(), current = zero_run();
    for (int i = 0; i < length + FILTER_ROWS - 1; i++) {
        current = slide_taps(current, taps[i]);
        sums = add_input(sums, current, inputs[i]);
    }
    return sums;
}

DEVICE float add_in_order(float sum, LOCAL const float *terms, int count)
{
    for (int i = 0; i < count; i++)
        sum += terms[i];
    return sum;
}

DEVICE void filter_blur(Work w, BlurArgs args, LOCAL FilterTiles *tiles, GLOBAL const uint8_t *a,
                        GLOBAL const uint8_t *b, GLOBAL const float *taps, GLOBAL float *blurred_a,
                        GLOBAL float *blurred_b)
{
    const int radius = args.taps / 2, span = filter_span(args.taps);
    const int width = args.from.width / args.step, top = w.group_y * FILTER_ROWS;
    const int rows = imin(FILTER_ROWS, args.from.height / args.step - top);
    const int column = mirror(w.group_x * span + w.item - radius, args.from.width);
    for (int row = 0; row < rows; row++) {
        float sum_a = 0, sum_b = 0;
        for (int i = 0; i < args.taps; i++) {
            const int y = mirror((top + row) * args.step + i - radius, args.from.height);
            sum_a += taps[i] * plane_level(a, args.from, column, y);
            sum_b += taps[i] * plane_level(b, args.from, column, y);
        }
        tiles->a.at[row][w.item] = sum_a;
        tiles->b.at[row][w.item] = sum_b;
    }
    barrier(w);

    const int first = w.item * args.step, x = w.group_x * span / args.step + w.item;
    if (first >= span || x >= width)
        return;
    for (int row = 0; row < rows; row++) {
        float sum_a = 0, sum_b = 0;
        for (int i = 0; i < args.taps; i++) {
            sum_a += taps[i] * tiles->a.at[row][first + i];
            sum_b += taps[i] * tiles->b.at[row][first + i];
        }
        blurred_a[(size_t)(top + row) * width + x] = sum_a;
        blurred_b[(size_t)(top + row) * width + x] = sum_b;
    }
}

DEVICE void filter_resample(Work w, ResampleArgs args, LOCAL NoLocal *unused,
                            GLOBAL const uint8_t *a, GLOBAL const uint8_t *b,
                            GLOBAL const int32_t *index, GLOBAL const float *weight,
                            GLOBAL float *scaled_a, GLOBAL float *scaled_b)
{
    (void)unused;
    const int across = FILTER_GROUP / FILTER_ROWS;
    const int x = w.group_x * across + w.item % across;
    const int y = w.group_y * FILTER_ROWS + w.item / across;
    if (x >= args.resampler.width || y >= args.resampler.height)
        return;
    const size_t at = (size_t)y * args.resampler.width + x;
    scaled_a[at] = resampled_level(a, a, false, args.from, args.resampler, index, weight, x, y);
    scaled_b[at] = resampled_level(b, b, false, args.from, args.resampler, index, weight, x, y);
}

#define FILTER_KERNELS(K)                                                                          \
    K(filter_blur, BlurArgs, FilterTiles, FILTER_GROUP, 5)                                         \
    K(filter_resample, ResampleArgs, NoLocal, FILTER_GROUP, 6)
