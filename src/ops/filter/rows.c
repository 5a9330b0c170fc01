/* The float filters' row functions, for every tier. Where a row is not a whole number of blocks,
 * its last block overlaps the one before. */
#include "ops/filter/levels.h"

/* A block is the vectors that are summed together, so that each tap is loaded once for all of
 * them. */
enum { BLOCK_VECTORS = 4, BLOCK = BLOCK_VECTORS * REAL_LANES };

STATIC_ASSERT((int)REAL_LOOK_UP_SPAN <= (int)MAX_FILTER_TAPS, "a look-up stays within a line");

ALWAYS_INLINE void convert_row(const void *row, const void *minus, int depth, int width, float *out,
                               int size)
{
    for (int start = 0; start < width; start += REAL_LANES) {
        const int x = imin(start, width - REAL_LANES);
        Real levels = load_levels(row, x, depth, size);
        if (minus)
            levels -= load_levels(minus, x, depth, size);
        real_store(out + x, levels);
    }
}

static void convert(const void *row, const void *minus, int depth, int width, float *out)
{
    if (width < REAL_LANES)
        fv_convert_c(row, minus, depth, width, out);
    else if (depth == 8)
        convert_row(row, minus, 8, width, out, 1);
    else if (depth == FLOAT_DEPTH)
        convert_row(row, minus, depth, width, out, sizeof(float));
    else
        convert_row(row, minus, depth, width, out, 2);
}

ALWAYS_INLINE void sum_rows(const void *const *rows, int depth, const Taps *taps, int width,
                            float *out, int size)
{
    for (int start = 0; start < width; start += BLOCK) {
        const int x = imin(start, width - BLOCK);
        Real sum[BLOCK_VECTORS] = {0};
        for (int i = 0; i < taps->length; i++) {
            UNROLL
            for (int v = 0; v < BLOCK_VECTORS; v++)
                sum[v] += taps->tap[i] * load_centred(rows[i], x + v * REAL_LANES, depth, size);
        }
        UNROLL
        for (int v = 0; v < BLOCK_VECTORS; v++)
            real_store(out + x + v * REAL_LANES, to_levels(sum[v], depth, size));
    }
}

static void blur_columns(const void *const *rows, int depth, const Taps *taps, int width,
                         float *out)
{
    if (width < BLOCK)
        fv_blur_columns_c(rows, depth, taps, width, out);
    else if (depth == 8)
        sum_rows(rows, 8, taps, width, out, 1);
    else if (depth == FLOAT_DEPTH)
        sum_rows(rows, depth, taps, width, out, sizeof(float));
    else
        sum_rows(rows, depth, taps, width, out, 2);
}

/* `step` is 1 or 2. */
ALWAYS_INLINE void sum_along(const float *line, const Taps *taps, int width, float *out, int step)
{
    for (int start = 0; start < width; start += BLOCK / step) {
        const int x = imin(start, width - BLOCK / step);
        Real sum[BLOCK_VECTORS] = {0};
        for (int i = 0; i < taps->length; i++) {
            UNROLL
            for (int v = 0; v < BLOCK_VECTORS; v++)
                sum[v] += taps->tap[i] * real_load(line + step * x + v * REAL_LANES + i);
        }
        UNROLL
        for (int v = 0; v < BLOCK_VECTORS; v += step) {
            const Real kept = step == 1 ? sum[v] : real_alternate(sum[v], sum[v + 1], false);
            real_store(out + x + v / step * REAL_LANES, kept);
        }
    }
}

static void blur_row(const float *line, const Taps *taps, int step, int width, float *out)
{
    if (step > 2 || step * width < BLOCK)
        fv_blur_row_c(line, taps, step, width, out);
    else if (step == 1)
        sum_along(line, taps, width, out, 1);
    else
        sum_along(line, taps, width, out, 2);
}

static void resample(const float *line, const int32_t *index, const float *weight, float row_weight,
                     int width, float *sum)
{
    int x = 0;
    for (; x + REAL_LANES <= width; x += REAL_LANES) {
        const Real samples = real_look_up(line, index + x);
        const Real term = row_weight * real_load(weight + x) * samples;
        real_store(sum + x, real_load(sum + x) + term);
    }
    fv_resample_c(line, index + x, weight + x, row_weight, width - x, sum + x);
}

void TIERED(fv_filter_init)(FilterDsp *dsp)
{
    if (REAL_LANES == 1)
        *dsp = (FilterDsp){fv_convert_c, fv_blur_columns_c, fv_blur_row_c, fv_resample_c};
    else
        *dsp = (FilterDsp){convert, blur_columns, blur_row, resample};
}
