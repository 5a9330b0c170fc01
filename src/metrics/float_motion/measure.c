/* Floating-point motion on the CPU: blurs both pictures, band by band, and sums their changes. */
#include "metrics/float_motion/float_motion.h"

enum { BAND = FLOAT_MOTION_BAND };

/* An odd number of cache lines spreads a column over all cache sets. */
static int band_pitch(int width)
{
    return (ceil_div(width, BAND) | 1) * BAND;
}

typedef struct Workspace {
    float *line, *band, *rows[2];
    float *blurred, *halves[2];
} Workspace;

static Workspace lay_out(const Pass *pass, Arena *arena)
{
    const FloatMotionState *state = pass->state;
    const int width = pass->format.width;
    const ResamplerShape half = state->plane[0].halver.shape;
    Workspace work;
    work.line = take_line(arena, width);
    work.band = take_floats(arena, band_pitch(width), BAND);
    work.blurred = take_floats(arena, width, state->halves ? pass->format.height : 0);
    for (int age = 0; age < 2; age++) {
        work.rows[age] = take_floats(arena, width, 1);
        work.halves[age] = take_floats(arena, half.width, half.height);
    }
    return work;
}

size_t fv_float_motion_scratch_size(const Pass *pass)
{
    Arena arena = {0};
    lay_out(pass, &arena);
    return arena.used;
}

static void sum_changes(const FloatMotionDsp *dsp, const Workspace *work, const Source sources[2],
                        const Taps *taps, float *totals)
{
    const int width = sources->width, pitch = band_pitch(width);
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): the arena has a base */
    memset(work->band, 0, sizeof(float) * pitch * BAND); /* so that the padding adds nothing */
    for (int top = 0; top < sources->height; top += BAND) {
        const int rows = imin(BAND, sources->height - top);
        for (int y = 0; y < rows; y++) {
            for (int age = 0; age < 2; age++)
                fv_blur_line(&dsp->filter, &sources[age], taps, 1, top + y, work->line,
                             work->rows[age]);
            dsp->filter.convert(work->rows[0], work->rows[1], FLOAT_DEPTH, width,
                                work->band + y * pitch);
        }
        float sums[BAND];
        dsp->sum_magnitudes(work->band, pitch, sums);
        memcpy(totals + top, sums, rows * sizeof(*sums));
    }
}

void fv_float_motion_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals)
{
    const FloatMotionDsp *dsp = pass->dsp;
    const FloatMotionState *state = pass->state;
    const Workspace work = lay_out(pass, &(Arena){scratch});

    for (int plane = 0; plane < state->planes; plane++) {
        float *rows = (float *)totals + state->plane[plane].first_total;
        const Source sources[] = {picture_source(&frames->ref[0], &pass->format, plane),
                                  picture_source(&frames->ref[1], &pass->format, plane)};
        sum_changes(dsp, &work, sources, &state->blur, rows);
        if (!state->halves)
            continue;

        Source halves[2];
        for (int age = 0; age < 2; age++) {
            const Source blurred = fv_blur_plane(&dsp->filter, &sources[age], &state->blur, 1,
                                                 work.line, work.blurred);
            halves[age] = fv_resample_plane(&dsp->filter, &state->plane[plane].halver, &blurred,
                                            work.line, work.halves[age]);
        }
        sum_changes(dsp, &work, halves, &state->no_blur, rows + sources->height);
    }
}
