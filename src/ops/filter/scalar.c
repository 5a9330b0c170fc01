/* The float filters' row functions as plain loops. They serve the plain C tier, where compilers do
 * best with such loops, and rows that are narrower than a block of vectors. */
#include "ops/filter/filter.h"

void fv_convert_c(const void *row, const void *minus, int depth, int width, float *restrict out)
{
    for (int x = 0; x < width; x++)
        out[x] = level_at(row, x, depth);
    for (int x = 0; minus && x < width; x++)
        out[x] -= level_at(minus, x, depth);
}

void fv_blur_columns_c(const void *const *rows, int depth, const Taps *taps, int width,
                       float *restrict out)
{
    memset(out, 0, width * sizeof(*out));
    for (int i = 0; i < taps->length; i++)
        for (int x = 0; x < width; x++)
            out[x] += taps->tap[i] * level_at(rows[i], x, depth);
}

void fv_blur_row_c(const float *line, const Taps *taps, int step, int width, float *restrict out)
{
    memset(out, 0, width * sizeof(*out));
    for (int i = 0; i < taps->length; i++)
        for (int x = 0; x < width; x++)
            out[x] += taps->tap[i] * line[step * x + i];
}

void fv_resample_c(const float *line, const int32_t *index, const float *weight, float row_weight,
                   int width, float *restrict sum)
{
    for (int x = 0; x < width; x++)
        sum[x] += row_weight * weight[x] * line[index[x]];
}
