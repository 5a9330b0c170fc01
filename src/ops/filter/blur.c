/* Blurs a plane or one of its rows on the CPU, with optional decimation. */
#include "ops/filter/filter.h"

void fv_blur_across(const FilterDsp *dsp, const Taps *taps, int step, int width, float *line,
                    float *out)
{
    const int radius = taps->length / 2;
    float *sums = line_start(line);
    for (int i = 1; i <= radius; i++) {
        sums[-i] = sums[mirror(-i, width)];
        sums[width - 1 + i] = sums[mirror(width - 1 + i, width)];
    }
    dsp->blur_row(sums - radius, taps, step, width / step, out);
}

void fv_blur_line(const FilterDsp *dsp, const Source *source, const Taps *taps, int step, int y,
                  float *line, float *out)
{
    assert(taps_are_valid(taps));
    assert(y >= 0 && y < source->height);
    const void *rows[MAX_FILTER_TAPS];
    for (int i = 0; i < taps->length; i++)
        rows[i] = plane_row(&source->plane, mirror(y + i - taps->length / 2, source->height));
    dsp->blur_columns(rows, source->depth, taps, source->width, line_start(line));
    fv_blur_across(dsp, taps, step, source->width, line, out);
}

Source fv_blur_plane(const FilterDsp *dsp, const Source *source, const Taps *taps, int step,
                     float *line, float *out)
{
    const int width = source->width / step, height = source->height / step;
    for (int y = 0; y < height; y++)
        fv_blur_line(dsp, source, taps, step, step * y, line, out + (size_t)y * width);
    return float_source(out, width, height);
}
