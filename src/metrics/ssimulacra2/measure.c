/* SSIMULACRA 2's walk over a frame. Each row is converted, stored in its layers' rings and halved
 * into the next scale as it passes, so that no scale is ever held whole. */
#include "kernel/real_rows.h"
#include "metrics/ssimulacra2/ssimulacra2.h"

enum { RING_ROWS = 2 * SSIMULACRA_BAND };

STATIC_ASSERT(SSIMULACRA_BAND == 2 * SSIMULACRA_RADIUS, "a band and its reach fill two blocks");
STATIC_ASSERT(CELL_HEIGHT % SSIMULACRA_BAND == 0, "a cell is made of bands");

typedef struct Scale {
    size_t pitch;                     /* of all of these, in floats */
    float *rings[XYB_CHANNELS];       /* NULL for a layer that is left out */
    float *column_sums[XYB_CHANNELS]; /* of the current row of cells */
    float *rgb;                       /* an even and an odd row of six planes */
} Scale;

typedef struct Walk {
    const Pass *pass;
    SsimulacraTotals *totals;
    Scale scales[SSIMULACRA_SCALES];
} Walk;

static void lay_out(Scale *scales, const SsimulacraState *state, Arena *arena)
{
    for (int s = 0; s < state->scales; s++) {
        const SsimulacraLayer *layers = &state->layers[s * XYB_CHANNELS];
        Scale *scale = &scales[s];
        /* Room for the zeros, and an odd number of cache lines, so that rows share no set. */
        scale->pitch = align_up(layers->width, 2 * MAX_REAL_LANES) + MAX_REAL_LANES;
        const size_t row_size = scale->pitch * sizeof(float);
        for (int c = 0; c < XYB_CHANNELS; c++) {
            if (!layers[c].cells)
                continue;
            scale->rings[c] = arena_take(arena, 2 * RING_ROWS * row_size);
            scale->column_sums[c] = arena_take(arena, SSIMULACRA_SUMS * row_size);
        }
        scale->rgb = arena_take(arena, 2 * 6 * row_size);
    }
}

size_t fv_ssimulacra_scratch_size(const SsimulacraState *state)
{
    Scale scales[SSIMULACRA_SCALES];
    Arena arena = {0};
    lay_out(scales, state, &arena);
    return arena.used;
}

/* Column 0 of row y, from -SSIMULACRA_RADIUS, or NULL if the layer is left out. */
static float *ring_row(const Scale *scale, int channel, int y)
{
    if (!scale->rings[channel])
        return NULL;
    const size_t slot = (y + SSIMULACRA_RADIUS) % RING_ROWS;
    return scale->rings[channel] + slot * 2 * scale->pitch + SSIMULACRA_RADIUS;
}

static void compare_band(const Walk *walk, int s, int channel, int top)
{
    const SsimulacraState *state = walk->pass->state;
    const SsimulacraDsp *dsp = walk->pass->dsp;
    const Scale *scale = &walk->scales[s];
    const int index = s * XYB_CHANNELS + channel;
    const SsimulacraLayer *layer = &state->layers[index];
    SsimulacraBand band = {
        .layer = layer,
        .blocks = {ring_row(scale, channel, top - SSIMULACRA_RADIUS),
                   ring_row(scale, channel, top + SSIMULACRA_RADIUS)},
        .pitch = scale->pitch,
        .rows = imin(SSIMULACRA_BAND, layer->height - top),
        .column_sums = scale->column_sums[channel],
    };
    if (walk->pass->wants_maps)
        band.map = (float *)(walk->totals + 1) + layer->offset + (size_t)top * layer->width;
    dsp->compare(&band);

    const int bottom = top + band.rows;
    if (bottom % CELL_HEIGHT == 0 || bottom == layer->height)
        add_cells(walk->totals->sums[index], SSIMULACRA_SUMS, band.column_sums, band.pitch,
                  layer->width);
}

/* Zeroes row y from column `from` on, and compares the band that it completes, if any. */
static void end_row(const Walk *walk, int s, int y, int from)
{
    const Scale *scale = &walk->scales[s];
    const size_t rest = (scale->pitch - SSIMULACRA_RADIUS - from) * sizeof(float);
    const int top = y + 1 - SSIMULACRA_RADIUS - SSIMULACRA_BAND;
    for (int channel = 0; channel < XYB_CHANNELS; channel++) {
        float *row = ring_row(scale, channel, y);
        if (!row)
            continue;
        memset(row + from, 0, rest);
        memset(row + scale->pitch + from, 0, rest);
        if (top >= 0 && top % SSIMULACRA_BAND == 0)
            compare_band(walk, s, channel, top);
    }
}

static RgbRows rgb_rows(const Scale *scale, int y)
{
    RgbRows rgb = {0};
    for (int side = 0; side < 2; side++)
        for (int plane = 0; plane < 3; plane++)
            rgb.row[side][plane] = scale->rgb + (y % 2 * 6 + side * 3 + plane) * scale->pitch;
    return rgb;
}

static void convert_row(const Walk *walk, int s, int y)
{
    const SsimulacraState *state = walk->pass->state;
    const SsimulacraDsp *dsp = walk->pass->dsp;
    const SsimulacraLayer *size = &state->layers[s * XYB_CHANNELS];
    const Scale *scale = &walk->scales[s];
    RgbRows rgb = rgb_rows(scale, y);
    rgb.may_be_negative = size->may_be_negative;
    float *const to[] = {ring_row(scale, 0, y), ring_row(scale, 1, y), ring_row(scale, 2, y)};
    dsp->to_xyb(to, scale->pitch, &rgb, size->width);
    end_row(walk, s, y, size->width);

    if (y == size->height - 1) {
        const int end = (int)align_up(size->height, SSIMULACRA_BAND) + SSIMULACRA_RADIUS;
        for (int below = size->height; below < end; below++)
            end_row(walk, s, below, 0);
    }
}

/* Processes row y of the picture. Whenever a row completes a pair, the two are halved into a row of
 * the next scale, which is processed in turn. */
static void add_row(const Walk *walk, int y)
{
    const SsimulacraState *state = walk->pass->state;
    const SsimulacraDsp *dsp = walk->pass->dsp;
    for (int s = 0;; s++, y /= 2) {
        const SsimulacraLayer *size = &state->layers[s * XYB_CHANNELS];
        convert_row(walk, s, y);
        if (s + 1 == state->scales || (y % 2 == 0 && y + 1 < size->height))
            return;

        const Scale *scale = &walk->scales[s];
        const RgbRows upper = rgb_rows(scale, y - y % 2), lower = rgb_rows(scale, y);
        const RgbRows halved = rgb_rows(scale + 1, y / 2);
        for (int side = 0; side < 2; side++)
            for (int plane = 0; plane < 3; plane++)
                dsp->halve(halved.row[side][plane], upper.row[side][plane], lower.row[side][plane],
                           size->width);
    }
}

void fv_ssimulacra_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals)
{
    const SsimulacraState *state = pass->state;
    const SsimulacraDsp *dsp = pass->dsp;
    Walk walk = {.pass = pass, .totals = totals};
    Arena arena = {scratch};
    lay_out(walk.scales, state, &arena);
    memset(scratch, 0, arena.used);

    for (int y = 0; y < pass->format.height; y++) {
        const RgbRows rgb = rgb_rows(&walk.scales[0], y);
        fv_colour_row(&dsp->colour, &state->colour, &frames->ref[0], y, rgb.row[SIDE_REF]);
        fv_colour_row(&dsp->colour, &state->colour, &frames->dis[0], y, rgb.row[SIDE_DIS]);
        add_row(&walk, y);
    }
}
