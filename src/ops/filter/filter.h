/* Gaussian filtering and resampling in single precision, as libvmaf does them for SpEED and the
 * floating-point VIF and motion. A filter runs down the columns first, then along the rows, and
 * mirrors at the borders. All of it works on levels, which math.h defines. */
#ifndef FV_OPS_FILTER_FILTER_H
#define FV_OPS_FILTER_FILTER_H

#include "kernel/tier.h"
#include "ops/filter/math.h"
#include "ops/operation.h"
#include "util/arena.h"

/* A symmetric kernel of odd length. */
typedef struct Taps {
    int length;
    float tap[MAX_FILTER_TAPS];
} Taps;

static inline bool taps_are_valid(const Taps *taps)
{
    if (taps->length % 2 != 1 || taps->length > MAX_FILTER_TAPS)
        return false;
    for (int i = 0; i < taps->length / 2; i++)
        if (taps->tap[i] != taps->tap[taps->length - 1 - i])
            return false;
    return true;
}

/* The odd length of a filter of `length` taps, after the metric's kernel scale option is
 * applied. */
int fv_scaled_length(int length, double kernel_scale);
Taps fv_gaussian(int length, float deviation);
/* Refuses a kernel scale that libvmaf does not know. `name` is the option's. */
FoveaStatus fv_check_kernel_scale(const char *name, double kernel_scale, FoveaError *error);

/* A plane to be filtered: integer samples, or levels if `depth` is FLOAT_DEPTH. */
typedef struct Source {
    Plane plane;
    int width, height, depth;
} Source;

static inline Source picture_source(const Image *image, const FoveaFormat *format, int plane)
{
    return (Source){image->plane[plane], scored_width(format, plane), scored_height(format, plane),
                    format->depth};
}

/* Rows of `width` levels, with no gaps. */
static inline Source float_source(const float *levels, int width, int height)
{
    const Plane plane = {(const uint8_t *)levels, width * (ptrdiff_t)sizeof(float)};
    return (Source){plane, width, height, FLOAT_DEPTH};
}

static inline float *take_floats(Arena *arena, int width, int height)
{
    return arena_take(arena, (size_t)width * height * sizeof(float));
}

static inline float sum_in_order(const float *terms, int count)
{
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum += terms[i];
    return sum;
}

/* The row functions. No input may overlap an output. */
typedef struct FilterDsp {
    /* Converts a row to levels, and subtracts those of `minus` unless that is NULL. */
    void (*convert)(const void *row, const void *minus, int depth, int width, float *out);
    /* The weighted sum of one row for each tap. */
    void (*blur_columns)(const void *const *rows, int depth, const Taps *taps, int width,
                         float *out);
    /* out[x] is the weighted sum of the taps' inputs from line[step * x] on. The function may read
     * the first step * width + length - 1 floats of `line`. */
    void (*blur_row)(const float *line, const Taps *taps, int step, int width, float *out);
    /* sum[x] += row_weight * weight[x] * line[index[x]], for a line from take_line(). */
    void (*resample)(const float *line, const int32_t *index, const float *weight, float row_weight,
                     int width, float *sum);
} FilterDsp;

DECLARE_TIERS(fv_filter_init, FilterDsp *dsp);

/* The plain C forms, on which vector code falls back for narrow rows. */
void fv_convert_c(const void *row, const void *minus, int depth, int width, float *out);
void fv_blur_columns_c(const void *const *rows, int depth, const Taps *taps, int width, float *out);
void fv_blur_row_c(const float *line, const Taps *taps, int step, int width, float *out);
void fv_resample_c(const float *line, const int32_t *index, const float *weight, float row_weight,
                   int width, float *sum);

/* The working row that the functions below need for a source of this width. */
static inline float *take_line(Arena *arena, int width)
{
    return take_floats(arena, width + 2 * MAX_FILTER_TAPS, 1);
}

/* The second half of fv_blur_line(), from `width` vertical sums at line_start(line). */
void fv_blur_across(const FilterDsp *dsp, const Taps *taps, int step, int width, float *line,
                    float *out);
/* Row y of a blurred source, of which every `step`th sample is kept: width / step in all. */
void fv_blur_line(const FilterDsp *dsp, const Source *source, const Taps *taps, int step, int y,
                  float *line, float *out);
/* The same for every `step`th row. Returns the result, which it stores in `out`. */
Source fv_blur_plane(const FilterDsp *dsp, const Source *source, const Taps *taps, int step,
                     float *line, float *out);

/* Where fv_blur_across() expects the vertical sums. */
static inline float *line_start(float *line)
{
    return line + MAX_FILTER_TAPS - 1;
}

typedef enum ResampleMethod {
    RESAMPLE_NEAREST,
    RESAMPLE_BILINEAR,
    RESAMPLE_BICUBIC,
    RESAMPLE_LANCZOS4,
    RESAMPLE_NONE, /* only crops or repeats the edge; not an option */
} ResampleMethod;

extern const char *const fv_resample_methods[];

typedef struct Resampling {
    ResampleMethod method;
    int from_width, from_height, width, height;
    /* SpEED filters the resampled picture with `patch` taps, at only every `step`th sample. So only
     * the patches that the filter reads are made, side by side. For a whole picture, both are 1. */
    int step, patch;
} Resampling;

typedef struct Resampler {
    ResamplerShape shape;
    int32_t *index;
    float *weight;
} Resampler;

static inline int prescaled_size(int size, double factor)
{
    const double rounded = size * factor + 0.5;
    return (int)rounded;
}

/* Call fv_resampler_close() even if this fails. Closing a zeroed one is allowed. */
FoveaStatus fv_resampler_open(Resampler *resampler, const Resampling *resampling,
                              FoveaError *error);
void fv_resampler_close(Resampler *resampler);
/* Row y of the scaled source, or of its difference from `minus` unless that is NULL. */
void fv_resample_line(const FilterDsp *dsp, const Resampler *resampler, const Source *source,
                      const Plane *minus, int y, float *line, float *out);
Source fv_resample_plane(const FilterDsp *dsp, const Resampler *resampler, const Source *source,
                         float *line, float *out);

/* The rest adds the same work to a device's plan. */

typedef struct ResamplerTables {
    Buffer index, weight;
} ResamplerTables;

ResamplerTables fv_plan_resampler(Plan *plan, const Resampler *resampler);
/* The taps, followed by the zeros that kernels read. */
Buffer fv_plan_taps(Plan *plan, const Taps *taps);

/* Two planes of one shape. */
typedef struct PlanePair {
    Buffer a, b;
    Shape shape;
} PlanePair;

Shape fv_plan_shape(const Plan *plan, const FoveaFormat *format, int plane);
/* Add the launches that do fv_blur_plane() and fv_resample_plane() on both planes. The metric's
 * list of kernels must include FILTER_KERNELS. */
PlanePair fv_plan_blur(Plan *plan, PlanePair from, const Taps *taps, int step);
PlanePair fv_plan_resample(Plan *plan, PlanePair from, const Resampler *resampler);

#endif
