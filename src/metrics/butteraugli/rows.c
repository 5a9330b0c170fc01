/* Butteraugli's steps over a band of a strip, for scalar code and every instruction set. */
#include "kernel/real_lanes.h"
#include "metrics/butteraugli/butteraugli.h"
#include "ops/filter/symmetric_rows.h"

/* A pixel's place in each of the rows around it. */
typedef struct Around {
    const float *const *rows; /* from -LINE_RADIUS */
    ptrdiff_t x;
} Around;

ALWAYS_INLINE Real around_at(Around around, int dx, int dy)
{
    return real_load(around.rows[LINE_RADIUS + dy] + around.x + dx);
}

#include "metrics/butteraugli/lines.h"

enum { BAND = BUTTERAUGLI_BAND };

static void halve(float *to, const float *upper, const float *lower, int width)
{
    halve_row(to, upper, lower, width);
}

ALWAYS_INLINE int vector_start(int x)
{
    return x & -REAL_LANES;
}

/* Row y of bands[0], where y may lie in the bands before and after it. */
ALWAYS_INLINE const float *row_among(const float *const *bands, int y)
{
    const int row = y + BANDS_AROUND * BAND;
    return bands[row / BAND - BANDS_AROUND] + row % BAND * STRIP_PITCH;
}

/* In the next functions, `stage` is a constant. */

ALWAYS_INLINE void blur_down(const BandTask *task, int stage)
{
    const StageShape shape = butteraugli_shape(stage);
    const int first = vector_start(task->left) - shape.radius, end = task->right + shape.radius;
    for (int plane = 0; plane < shape.inputs; plane++) {
        for (int x = vector_start(first); x < end; x += REAL_LANES) {
            const ptrdiff_t at = plane * BAND_PLANE + x;
            const float *const *from = task->from + BANDS_AROUND;
            Real column[BAND + 2 * BUTTERAUGLI_MAX_RADIUS];
            UNROLL
            for (int y = -shape.radius; y < 0; y++)
                column[shape.radius + y] = real_load(row_among(from, y) + at);
            UNROLL
            for (int y = 0; y < BAND + shape.radius; y++)
                column[shape.radius + y] = real_load(row_among(from, y) + at);
            UNROLL
            for (int y = 0; y < BAND; y++)
                real_store(task->spare + y * STRIP_PITCH + at, butteraugli_blur(stage, column + y));
        }
    }
}

ALWAYS_INLINE Real blur_across(const float *centre, int stage)
{
    Real window[2 * BUTTERAUGLI_MAX_RADIUS + 1];
    load_window(window, centre, butteraugli_shape(stage).radius);
    return butteraugli_blur(stage, window);
}

ALWAYS_INLINE void run_stage(const BandTask *given, int stage)
{
    const BandTask task = *given;
    const StageShape shape = butteraugli_shape(stage);
    blur_down(&task, stage);
    for (int y = 0; y < BAND; y++) {
        const Real row_gain = real_splat(task.row_gains[y]);
        for (int x = vector_start(task.left); x < task.right; x += REAL_LANES) {
            const ptrdiff_t at = y * STRIP_PITCH + x;
            float *terms = task.terms[1] + at;
            StagePixel p;
            UNROLL
            for (int plane = 0; plane < shape.inputs; plane++) {
                p.blurred[plane] = blur_across(task.spare + plane * BAND_PLANE + at, stage);
                p.sharp[plane] = real_load(task.from[BANDS_AROUND] + plane * BAND_PLANE + at);
            }
            p.terms[TERM_AC] = real_load(terms + TERM_AC * BAND_PLANE);
            butteraugli_stage(stage, &p, row_gain * real_load(task.column_gains + x));
            UNROLL
            for (int plane = 0; plane < shape.outputs; plane++)
                real_store(task.to + plane * BAND_PLANE + at, p.next[plane]);
            UNROLL
            for (int term = shape.first_term; term < shape.end_term; term++)
                real_store(terms + term * BAND_PLANE, p.terms[term]);
        }
    }
}

#define STAGE_FUNCTION(name, stage)                                                                \
    static void name(const BandTask *task)                                                         \
    {                                                                                              \
        run_stage(task, stage);                                                                    \
    }

STAGE_FUNCTION(adapt, STAGE_ADAPT)
STAGE_FUNCTION(split_low, STAGE_LOW)
STAGE_FUNCTION(split_mid, STAGE_MID)
STAGE_FUNCTION(split_high, STAGE_HIGH)
STAGE_FUNCTION(mask, STAGE_MASK)

ALWAYS_INLINE void find_rows(const float **rows, const float *const *bands, int plane, int y)
{
    UNROLL
    for (int i = 0; i <= 2 * LINE_RADIUS; i++)
        rows[i] = row_among(bands, y + i - LINE_RADIUS) + plane * BAND_PLANE;
}

ALWAYS_INLINE void add_lines(const BandTask *task, int term, bool dense)
{
    const int right = task->right;
    for (int y = 0; y < BAND; y++) {
        float *ac = task->terms[1] + TERM_AC * BAND_PLANE + y * STRIP_PITCH;
        const float *rows[2 * LINE_RADIUS + 1];
        find_rows(rows, (const float *const *)task->terms + 1, term, y);
        for (int x = 0; x < right; x += REAL_LANES)
            real_store(ac + x, real_load(ac + x) + butteraugli_lines((Around){rows, x}, dense));
    }
}

static void distance(const BandTask *given)
{
    const BandTask task = *given;
    assert(task.left == 0);
    for (int term = TERM_MID_X; term < TERM_PLANES; term++) {
        if (term >= TERM_ULTRA_X)
            add_lines(&task, term, true);
        else if (term != TERM_AC)
            add_lines(&task, term, false);
    }
    for (int y = 0; y < BAND; y++) {
        const float *terms = task.terms[1] + y * STRIP_PITCH;
        const float *rows[2 * LINE_RADIUS + 1];
        find_rows(rows, task.from + BANDS_AROUND, 0, y);
        for (int x = 0; x < task.right; x += REAL_LANES)
            real_store(task.to + y * STRIP_PITCH + x,
                       butteraugli_distance((Around){rows, x},
                                            real_load(terms + TERM_DC * BAND_PLANE + x),
                                            real_load(terms + TERM_AC * BAND_PLANE + x)));
    }
}

static void merge_row(float *row, const float *half_size, int width)
{
    float doubled[STRIP_WIDTH];
    for (int x = 0; 2 * x < width; x += REAL_LANES)
        real_store_interleaved(doubled + 2 * x, real_load(half_size + x), real_load(half_size + x));
    for (int x = 0; x < width; x += REAL_LANES)
        real_store(row + x, butteraugli_merge(real_load(row + x), real_load(doubled + x)));
}

static void pool(const PoolTask *given)
{
    const PoolTask task = *given;
    float *largest = task.columns + BUTTERAUGLI_SUMS * STRIP_PITCH;
    for (int y = 0; y < task.rows; y++) {
        float *row = task.full_size[y / BAND] + y % BAND * STRIP_PITCH;
        if (task.half_size)
            merge_row(row, task.half_size + y / 2 * STRIP_PITCH, task.width);
        for (int x = 0; x < task.width; x += REAL_LANES) {
            Real sums[BUTTERAUGLI_SUMS];
            UNROLL
            for (int i = 0; i < BUTTERAUGLI_SUMS; i++)
                sums[i] = real_load(task.columns + i * STRIP_PITCH + x);
            butteraugli_accumulate(real_load(row + x), sums);
            real_store(largest + x, real_max(real_load(largest + x), real_load(row + x)));
            UNROLL
            for (int i = 0; i < BUTTERAUGLI_SUMS; i++)
                real_store(task.columns + i * STRIP_PITCH + x, sums[i]);
        }
    }
}

void TIERED(fv_butteraugli_init)(ButteraugliDsp *dsp)
{
    dsp->halve = halve;
    dsp->stage[STAGE_ADAPT] = adapt;
    dsp->stage[STAGE_LOW] = split_low;
    dsp->stage[STAGE_MID] = split_mid;
    dsp->stage[STAGE_HIGH] = split_high;
    dsp->stage[STAGE_MASK] = mask;
    dsp->distance = distance;
    dsp->pool = pool;
}
