/* libvmaf's four ways to resample a plane, for the `prescale` options. None widens its kernel when
 * it reduces. The scaler that brings an encode to the reference's size is ops/scale. */
#include <math.h>

#include "ops/filter/filter.h"

enum { LANCZOS_RADIUS = 4 };

const char *const fv_resample_methods[] = {"nearest", "bilinear", "bicubic", "lanczos4", NULL};

static float cubic(float distance)
{
    const float d = fabsf(distance);
    if (d < 1)
        return (1.25f * d - 2.25f) * d * d + 1;
    return d < 2 ? (((d - 5) * d + 8) * d - 4) * -0.75f : 0;
}

static float lanczos(float d)
{
    if (d == 0)
        return 1;
    if (fabsf(d) >= LANCZOS_RADIUS)
        return 0;
    return (float)(LANCZOS_RADIUS * sin(M_PI * d) * sin(M_PI * d / LANCZOS_RADIUS) /
                   (M_PI * M_PI * d * d));
}

typedef struct Tap {
    int index;
    float weight;
} Tap;

/* One of the taps of output sample `at`, on an axis that goes from `from` samples to `to`. */
static Tap find_tap(ResampleMethod method, int from, int to, int at, int tap)
{
    const float ratio = (float)from / (float)to, position = (float)((at + 0.5) * ratio - 0.5);
    const int whole = (int)floorf(position);
    const float fraction = position - (float)whole;

    switch (method) {
    case RESAMPLE_NEAREST:
        return (Tap){imin((int)((float)at * ratio), from - 1), 1};
    case RESAMPLE_BILINEAR: {
        /* As in libvmaf, the weight is measured from the mirrored index, so a position before the
         * first sample extrapolates. */
        const int first = mirror(whole, from);
        const float beyond = position - (float)first;
        return tap ? (Tap){mirror((int)ceilf(position), from), beyond} : (Tap){first, 1 - beyond};
    }
    case RESAMPLE_BICUBIC:
        return (Tap){mirror(whole + tap - 1, from), cubic((float)(tap - 1) - fraction)};
    case RESAMPLE_LANCZOS4:
        return (Tap){mirror(whole + tap - LANCZOS_RADIUS, from),
                     lanczos((float)(tap - LANCZOS_RADIUS) - fraction)};
    default:
        return (Tap){imin(at, from - 1), 1};
    }
}

/* Fills the `count` entries of one axis, from `first` on, for one tap. */
static void fill_axis(Resampler *resampler, const Resampling *resampling, int from, int to, int tap,
                      int first, int count)
{
    const int patch = resampling->patch;
    for (int i = 0; i < count; i++) {
        const int at = mirror(i / patch * resampling->step + i % patch - patch / 2, to);
        const Tap found = find_tap(resampling->method, from, to, at, tap);
        resampler->index[first + i] = found.index;
        resampler->weight[first + i] = found.weight;
    }
}

static size_t table_size(ResamplerShape shape)
{
    return resampler_column(shape, shape.taps, 0) * sizeof(float);
}

FoveaStatus fv_resampler_open(Resampler *resampler, const Resampling *resampling, FoveaError *error)
{
    static const int taps[] = {[RESAMPLE_NEAREST] = 1,
                               [RESAMPLE_BILINEAR] = 2,
                               [RESAMPLE_BICUBIC] = 4,
                               [RESAMPLE_LANCZOS4] = 2 * LANCZOS_RADIUS + 1,
                               [RESAMPLE_NONE] = 1};
    /* Kernels index planes with 32 bits, which relies on this limit. */
    if (resampling->width > FOVEA_MAX_SIDE || resampling->height > FOVEA_MAX_SIDE)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED,
                       "prescaling gives %dx%d, and a side is at most %d", resampling->width,
                       resampling->height, FOVEA_MAX_SIDE);
    const ResamplerShape shape = {resampling->width / resampling->step * resampling->patch,
                                  resampling->height / resampling->step * resampling->patch,
                                  taps[resampling->method],
                                  resampling->method == RESAMPLE_LANCZOS4};
    *resampler =
        (Resampler){shape, alloc_aligned(table_size(shape)), alloc_aligned(table_size(shape))};
    if (!resampler->index || !resampler->weight)
        return fv_no_memory(error);

    for (int tap = 0; tap < shape.taps; tap++) {
        fill_axis(resampler, resampling, resampling->from_width, resampling->width, tap,
                  resampler_column(shape, tap, 0), shape.width);
        fill_axis(resampler, resampling, resampling->from_height, resampling->height, tap,
                  resampler_row(shape, tap, 0), shape.height);
    }
    return FOVEA_OK;
}

void fv_resampler_close(Resampler *resampler)
{
    fv_aligned_free(resampler->index);
    fv_aligned_free(resampler->weight);
}

void fv_resample_line(const FilterDsp *dsp, const Resampler *resampler, const Source *source,
                      const Plane *minus, int y, float *line, float *out)
{
    const ResamplerShape shape = resampler->shape;
    memset(out, 0, shape.width * sizeof(*out));
    for (int j = 0; j < shape.taps; j++) {
        const int entry = resampler_row(shape, j, y), row = resampler->index[entry];
        dsp->convert(plane_row(&source->plane, row), minus ? plane_row(minus, row) : NULL,
                     source->depth, source->width, line);
        for (int i = 0; i < shape.taps; i++) {
            const int first = resampler_column(shape, i, 0);
            dsp->resample(line, resampler->index + first, resampler->weight + first,
                          resampler->weight[entry], shape.width, out);
        }
    }
    for (int x = 0; shape.normalise && x < shape.width; x++)
        out[x] /= resampler_gain(shape, resampler->weight, x, y);
}

Source fv_resample_plane(const FilterDsp *dsp, const Resampler *resampler, const Source *source,
                         float *line, float *out)
{
    const ResamplerShape shape = resampler->shape;
    for (int y = 0; y < shape.height; y++)
        fv_resample_line(dsp, resampler, source, NULL, y, line, out + (size_t)y * shape.width);
    return float_source(out, shape.width, shape.height);
}

ResamplerTables fv_plan_resampler(Plan *plan, const Resampler *resampler)
{
    const Buffer index = fv_plan_table(plan, resampler->index, table_size(resampler->shape));
    return (ResamplerTables){index,
                             fv_plan_table(plan, resampler->weight, table_size(resampler->shape))};
}
