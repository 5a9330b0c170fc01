/* Floating-point VIF on the CPU: makes each scale from the one before, and sums its rows. */
#include "metrics/float_vif/float_vif.h"

typedef struct Workspace {
    float *levels[FLOAT_VIF_SCALES][2]; /* by side; scale 0 is the picture, unless it is resized */
    float *line;
    void *rows;
} Workspace;

static Workspace lay_out(const Pass *pass, Arena *arena)
{
    const FloatVifState *state = pass->state;
    Workspace work = {0};
    for (int s = state->resized ? 0 : 1; s < FLOAT_VIF_SCALES; s++)
        for (Side side = SIDE_REF; side <= SIDE_DIS; side++)
            work.levels[s][side] =
                take_floats(arena, state->scale[s].width, state->scale[s].height);
    work.line = take_line(arena, imax(pass->format.width, state->scale[0].width));
    work.rows = arena_take(
        arena, imax((int)fv_float_vif_lines_size(state->scale[0].width), FLOAT_VIF_TILE_SCRATCH));
    return work;
}

size_t fv_float_vif_scratch_size(const Pass *pass)
{
    Arena arena = {0};
    lay_out(pass, &arena);
    return arena.used;
}

void fv_float_vif_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals)
{
    const FloatVifDsp *dsp = pass->dsp;
    const FloatVifState *state = pass->state;
    const Workspace work = lay_out(pass, &(Arena){scratch});
    Source sources[] = {picture_source(&frames->ref[0], &pass->format, 0),
                        picture_source(&frames->dis[0], &pass->format, 0)};

    for (int s = 0; s < FLOAT_VIF_SCALES; s++) {
        const FloatVifScale *scale = &state->scale[s];
        for (Side side = SIDE_REF; side <= SIDE_DIS; side++) {
            Source *source = &sources[side];
            float *levels = work.levels[s][side];
            if (s > 0)
                *source = fv_blur_plane(&dsp->filter, source, &scale->taps, 2, work.line, levels);
            else if (state->resized)
                *source =
                    fv_resample_plane(&dsp->filter, &state->resampler, source, work.line, levels);
        }
        if (s >= state->first_scale)
            dsp->sum_rows(&state->channel, &scale->taps, &sources[SIDE_REF], &sources[SIDE_DIS],
                          work.rows, (float *)totals + scale->first_total);
    }
}
