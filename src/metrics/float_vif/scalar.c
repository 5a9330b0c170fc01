#include "metrics/float_vif/float_vif.h"

typedef struct Lines {
    float *ref, *dis, *sums[FLOAT_VIF_MEANS], *means[FLOAT_VIF_MEANS];
} Lines;

static Lines take_lines(Arena *arena, int width)
{
    Lines lines;
    lines.ref = take_floats(arena, width, 1);
    lines.dis = take_floats(arena, width, 1);
    for (int i = 0; i < FLOAT_VIF_MEANS; i++) {
        lines.sums[i] = take_line(arena, width);
        lines.means[i] = take_floats(arena, width, 1);
    }
    return lines;
}

static void add_products(float *restrict sums, float tap, const float *a, const float *b, int width)
{
    for (int x = 0; x < width; x++)
        sums[x] += tap * (a[x] * b[x]);
}

static void find_means(const Taps *taps, const Source *ref, const Source *dis, int y,
                       const Lines *lines)
{
    const FilterDsp dsp = {.blur_columns = fv_blur_columns_c, .blur_row = fv_blur_row_c};
    const int width = ref->width;
    fv_blur_line(&dsp, ref, taps, 1, y, lines->sums[MEAN_REF], lines->means[MEAN_REF]);
    fv_blur_line(&dsp, dis, taps, 1, y, lines->sums[MEAN_DIS], lines->means[MEAN_DIS]);

    for (int mean = MEAN_REF_REF; mean < FLOAT_VIF_MEANS; mean++)
        memset(line_start(lines->sums[mean]), 0, width * sizeof(float));
    for (int i = 0; i < taps->length; i++) {
        const int row = mirror(y + i - taps->length / 2, ref->height);
        const float tap = taps->tap[i];
        fv_convert_c(plane_row(&ref->plane, row), NULL, ref->depth, width, lines->ref);
        fv_convert_c(plane_row(&dis->plane, row), NULL, dis->depth, width, lines->dis);
        add_products(line_start(lines->sums[MEAN_REF_REF]), tap, lines->ref, lines->ref, width);
        add_products(line_start(lines->sums[MEAN_DIS_DIS]), tap, lines->dis, lines->dis, width);
        add_products(line_start(lines->sums[MEAN_REF_DIS]), tap, lines->ref, lines->dis, width);
    }
    for (int mean = MEAN_REF_REF; mean < FLOAT_VIF_MEANS; mean++)
        fv_blur_across(&dsp, taps, 1, width, lines->sums[mean], lines->means[mean]);
}

static void sum_rows(const Channel *channel, const Taps *taps, const Source *ref, const Source *dis,
                     void *scratch, float *restrict totals)
{
    const Lines lines = take_lines(&(Arena){scratch}, ref->width);
    float *const *m = lines.means;
    for (int y = 0; y < ref->height; y++) {
        find_means(taps, ref, dis, y, &lines);
        for (int x = 0; x < ref->width; x++) {
            const Variances v = find_variances(m[MEAN_REF][x], m[MEAN_DIS][x], m[MEAN_REF_REF][x],
                                               m[MEAN_DIS_DIS][x], m[MEAN_REF_DIS][x]);
            totals[y] += reference_information(*channel, v);
            for (int i = 0; i < channel->limits; i++)
                totals[(1 + i) * ref->height + y] +=
                    kept_information(*channel, v, channel->gain_limit[i]);
        }
    }
}

void fv_float_vif_init_dsp(void *table, const FoveaFormat *format, unsigned cpu_flags)
{
    (void)format;
    FloatVifDsp *dsp = table;
    fv_filter_init_dsp(&dsp->filter, cpu_flags);
    dsp->sum_rows = sum_rows;
    INIT_X86(cpu_flags, fv_float_vif_init, dsp);
}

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

    Arena lines = {0};
    take_lines(&lines, state->scale[0].width);
    work.rows = arena_take(arena, imax((int)lines.used, FLOAT_VIF_VECTOR_SCRATCH));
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
                *source = fv_scale_plane(&dsp->filter, &state->scaler, source, work.line, levels);
        }
        if (s >= state->first_scale)
            dsp->sum_rows(&state->channel, &scale->taps, &sources[SIDE_REF], &sources[SIDE_DIS],
                          work.rows, (float *)totals + scale->first_total);
    }
}
