/* SpEED on the CPU: reduces and band-passes each plane. The reduction keeps only every 16th sample,
 * so only the rows under its filter are read, and only the patches under it are resampled. */
#include "metrics/speed/speed.h"

typedef struct Workspace {
    float *line, *rows, *reduced, *blurred;
    int pitch; /* of `rows`, of which there is one for each tap */
} Workspace;

static Workspace lay_out(const Pass *pass, Arena *arena)
{
    const SpeedState *state = pass->state;
    const int width = scored_width(&pass->format, state->inputs[0].plane);
    Workspace work = {.pitch = state->resized ? state->resampler.shape.width : width};
    work.line = take_line(arena, imax(width, work.pitch));
    work.rows = take_floats(arena, work.pitch, state->reduction.length);
    work.reduced = take_floats(arena, state->sizes.reduced_width, state->sizes.reduced_height);
    work.blurred = take_floats(arena, state->sizes.reduced_width, 1);
    return work;
}

size_t fv_speed_scratch_size(const Pass *pass)
{
    Arena arena = {0};
    lay_out(pass, &arena);
    return arena.used;
}

/* Computes row y of the reduced plane, for input that must first be resampled, or have the `later`
 * frame subtracted. */
static void reduce_line(const FilterDsp *dsp, const SpeedState *state, const Workspace *work,
                        const Source *source, const Plane *later, int y, float *out)
{
    const Taps *taps = &state->reduction;
    const void *rows[MAX_FILTER_TAPS];
    for (int i = 0; i < taps->length; i++) {
        float *row = work->rows + i * work->pitch;
        if (state->resized) {
            fv_resample_line(dsp, &state->resampler, source, state->temporal ? later : NULL,
                             y * taps->length + i, work->line, row);
        } else {
            const int from = mirror(y * SPEED_REDUCTION + i - taps->length / 2, source->height);
            dsp->convert(plane_row(&source->plane, from), plane_row(later, from), source->depth,
                         source->width, row);
        }
        rows[i] = row;
    }

    float *sums = line_start(work->line);
    dsp->blur_columns(rows, FLOAT_DEPTH, taps, work->pitch, sums);
    if (state->resized)
        dsp->blur_row(sums, taps, taps->length, state->sizes.reduced_width, out);
    else
        fv_blur_across(dsp, taps, SPEED_REDUCTION, source->width, work->line, out);
}

static void band_pass(const FilterDsp *dsp, const SpeedState *state, const Workspace *work,
                      float *out)
{
    const SpeedSizes sizes = state->sizes;
    const Source reduced = float_source(work->reduced, sizes.reduced_width, sizes.reduced_height);
    for (int y = 0; y < sizes.height; y++) {
        fv_blur_line(dsp, &reduced, &state->low_pass, 1, y, work->line, work->blurred);
        dsp->convert(plane_row(&reduced.plane, y), work->blurred, FLOAT_DEPTH, sizes.width,
                     out + y * sizes.width);
    }
}

static Source find_input(const Pass *pass, const Frames *frames, int index)
{
    const SpeedInput input = ((const SpeedState *)pass->state)->inputs[index];
    const Image *images = input.side == SIDE_REF ? frames->ref : frames->dis;
    return picture_source(&images[input.age], &pass->format, input.plane);
}

void fv_speed_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals)
{
    const FilterDsp *dsp = &((const SpeedDsp *)pass->dsp)->filter;
    const SpeedState *state = pass->state;
    const Workspace work = lay_out(pass, &(Arena){scratch});

    for (int plane = 0; plane < state->planes; plane++) {
        const int input = state->temporal ? 2 * plane : plane;
        const Source source = find_input(pass, frames, input);
        const Source later = find_input(pass, frames, input | 1);
        if (state->temporal || state->resized) {
            for (int y = 0; y < state->sizes.reduced_height; y++)
                reduce_line(dsp, state, &work, &source, &later.plane, y,
                            work.reduced + y * state->sizes.reduced_width);
        } else {
            fv_blur_plane(dsp, &source, &state->reduction, SPEED_REDUCTION, work.line,
                          work.reduced);
        }
        band_pass(dsp, state, &work, (float *)totals + plane * speed_area(state));
    }
}
