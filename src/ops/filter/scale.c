/* libvmaf's four ways to resample a plane, for the `prescale` options. None widens its kernel when
 * it reduces. The scaler that brings an encode to the reference's size is ops/scale. */
#include <math.h>

#include "ops/filter/filter.h"

enum { LANCZOS_RADIUS = 4 };

const char *const fv_scale_methods[] = {"nearest", "bilinear", "bicubic", "lanczos4", NULL};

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
static Tap find_tap(ScaleMethod method, int from, int to, int at, int tap)
{
    const float ratio = (float)from / (float)to, position = (float)((at + 0.5) * ratio - 0.5);
    const int whole = (int)floorf(position);
    const float fraction = position - (float)whole;

    switch (method) {
    case SCALE_NEAREST:
        return (Tap){imin((int)((float)at * ratio), from - 1), 1};
    case SCALE_BILINEAR: {
        /* As in libvmaf, the weight is measured from the mirrored index, so a position before the
         * first sample extrapolates. */
        const int first = mirror(whole, from);
        const float beyond = position - (float)first;
        return tap ? (Tap){mirror((int)ceilf(position), from), beyond} : (Tap){first, 1 - beyond};
    }
    case SCALE_BICUBIC:
        return (Tap){mirror(whole + tap - 1, from), cubic((float)(tap - 1) - fraction)};
    case SCALE_LANCZOS4:
        return (Tap){mirror(whole + tap - LANCZOS_RADIUS, from),
                     lanczos((float)(tap - LANCZOS_RADIUS) - fraction)};
    default:
        return (Tap){imin(at, from - 1), 1};
    }
}

/* Fills the `count` entries of one axis, from `first` on, for one tap. */
static void fill_axis(Scaler *scaler, const Scaling *scaling, int from, int to, int tap, int first,
                      int count)
{
    const int patch = scaling->patch;
    for (int i = 0; i < count; i++) {
        const int at = mirror(i / patch * scaling->step + i % patch - patch / 2, to);
        const Tap found = find_tap(scaling->method, from, to, at, tap);
        scaler->index[first + i] = found.index;
        scaler->weight[first + i] = found.weight;
    }
}

static size_t table_size(ScalerShape shape)
{
    return scaler_column(shape, shape.taps, 0) * sizeof(float);
}

FoveaStatus fv_scaler_open(Scaler *scaler, const Scaling *scaling, FoveaError *error)
{
    static const int taps[] = {[SCALE_NEAREST] = 1,
                               [SCALE_BILINEAR] = 2,
                               [SCALE_BICUBIC] = 4,
                               [SCALE_LANCZOS4] = 2 * LANCZOS_RADIUS + 1,
                               [SCALE_NONE] = 1};
    /* Kernels index planes with 32 bits, which relies on this limit. */
    if (scaling->width > FOVEA_MAX_SIDE || scaling->height > FOVEA_MAX_SIDE)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED,
                       "prescaling gives %dx%d, and a side is at most %d", scaling->width,
                       scaling->height, FOVEA_MAX_SIDE);
    const ScalerShape shape = {scaling->width / scaling->step * scaling->patch,
                               scaling->height / scaling->step * scaling->patch,
                               taps[scaling->method], scaling->method == SCALE_LANCZOS4};
    *scaler = (Scaler){shape, alloc_aligned(table_size(shape)), alloc_aligned(table_size(shape))};
    if (!scaler->index || !scaler->weight)
        return fv_no_memory(error);

    for (int tap = 0; tap < shape.taps; tap++) {
        fill_axis(scaler, scaling, scaling->from_width, scaling->width, tap,
                  scaler_column(shape, tap, 0), shape.width);
        fill_axis(scaler, scaling, scaling->from_height, scaling->height, tap,
                  scaler_row(shape, tap, 0), shape.height);
    }
    return FOVEA_OK;
}

void fv_scaler_close(Scaler *scaler)
{
    fv_aligned_free(scaler->index);
    fv_aligned_free(scaler->weight);
}

void fv_scale_line(const FilterDsp *dsp, const Scaler *scaler, const Source *source,
                   const Plane *minus, int y, float *line, float *out)
{
    const ScalerShape shape = scaler->shape;
    memset(out, 0, shape.width * sizeof(*out));
    for (int j = 0; j < shape.taps; j++) {
        const int entry = scaler_row(shape, j, y), row = scaler->index[entry];
        dsp->convert(plane_row(&source->plane, row), minus ? plane_row(minus, row) : NULL,
                     source->depth, source->width, line);
        for (int i = 0; i < shape.taps; i++) {
            const int first = scaler_column(shape, i, 0);
            dsp->resample(line, scaler->index + first, scaler->weight + first,
                          scaler->weight[entry], shape.width, out);
        }
    }
    for (int x = 0; shape.normalise && x < shape.width; x++)
        out[x] /= scaler_gain(shape, scaler->weight, x, y);
}

Source fv_scale_plane(const FilterDsp *dsp, const Scaler *scaler, const Source *source, float *line,
                      float *out)
{
    const ScalerShape shape = scaler->shape;
    for (int y = 0; y < shape.height; y++)
        fv_scale_line(dsp, scaler, source, NULL, y, line, out + (size_t)y * shape.width);
    return float_source(out, shape.width, shape.height);
}

ScalerTables fv_plan_scaler(Plan *plan, const Scaler *scaler)
{
    const Buffer index = fv_plan_table(plan, scaler->index, table_size(scaler->shape));
    return (ScalerTables){index, fv_plan_table(plan, scaler->weight, table_size(scaler->shape))};
}
