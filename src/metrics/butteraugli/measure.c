/* Butteraugli on the CPU, one vertical strip at a time. Both levels of a strip stream through rings
 * of bands. Each step lags behind the one before by as many bands as its blur reads ahead. */
#include "kernel/real_rows.h"
#include "metrics/butteraugli/butteraugli.h"
#include "metrics/butteraugli/math.h"

enum {
    BAND = BUTTERAUGLI_BAND,
    STEP_DISTANCE = BUTTERAUGLI_STAGES, /* the step after the stages */
    STEPS,
    LEVEL_LAG = 7,
    MIRRORED = 2, /* the first stage's radius */
};

STATIC_ASSERT(CELL_HEIGHT == 2 * BAND, "a band at half size covers a row of cells");
STATIC_ASSERT(STRIP_WIDTH % (2 * MAX_REAL_LANES) == 0, "both levels are made of whole vectors");

static const struct {
    int lag;   /* in bands, behind the receptors */
    int halo;  /* the columns on each side of the strip that later steps need of it */
    int depth; /* the bands of its output that must be kept */
} steps[STEPS] = {
    [STAGE_ADAPT] = {1, 35, 5}, [STAGE_LOW] = {3, 19, 3},
    [STAGE_MID] = {4, 12, 3},   [STAGE_HIGH] = {5, 9, 3},
    [STAGE_MASK] = {6, 3, 3},   [STEP_DISTANCE] = {LEVEL_LAG, 0, LEVEL_LAG + 2},
};

typedef struct Ring {
    float *bands;
    int planes, depth;
} Ring;

/* A level's part of a strip. */
typedef struct Level {
    const ButteraugliLevel *whole;
    int left;              /* the strip's first column in the level */
    Ring rings[1 + STEPS]; /* the receptors, then each step's output */
    Ring terms;
} Level;

typedef struct Walk {
    const Pass *pass;
    ButteraugliTotals *totals;
    Level levels[2];
    float *spare;
    _Alignas(CACHE_LINE) float columns[(BUTTERAUGLI_SUMS + 1) * STRIP_PITCH]; /* see PoolTask */
} Walk;

static Ring take_ring(Arena *arena, int planes, int depth)
{
    return (Ring){arena_take(arena, sizeof(float) * BAND_PLANE * planes * depth), planes, depth};
}

static void lay_out(Walk *walk, Arena *arena)
{
    for (Level *level = walk->levels; level < walk->levels + 2; level++) {
        level->rings[0] = take_ring(arena, RECEPTOR_PLANES, 3);
        for (int step = 0; step < STEPS; step++)
            level->rings[1 + step] =
                take_ring(arena, step == STEP_DISTANCE ? 1 : butteraugli_shape(step).outputs,
                          steps[step].depth);
        level->terms = take_ring(arena, TERM_PLANES, 5);
    }
    walk->spare = arena_take(arena, sizeof(float) * BAND_PLANE * RECEPTOR_PLANES);
}

size_t fv_butteraugli_scratch_size(void)
{
    Walk walk;
    Arena arena = {0};
    lay_out(&walk, &arena);
    return arena.used;
}

/* The strip's column 0 in a band, which may lie a little above the picture. */
static float *ring_band(const Ring *ring, int band)
{
    const size_t slot = (band + 2 * ring->depth) % ring->depth;
    return ring->bands + slot * ring->planes * BAND_PLANE + STRIP_MARGIN;
}

static float *receptor_row(const Level *level, int plane, int y)
{
    const int row = y + BAND;
    return ring_band(&level->rings[0], row / BAND - 1) + plane * BAND_PLANE +
           row % BAND * STRIP_PITCH;
}

static void fill(float *row, int from, int to, float value)
{
    for (int x = from; x < to; x++)
        row[x] = value;
}

/* Fills the part of a band's plane that lies outside the picture with `value`, as far as a blur
 * reaches. */
static void fill_outside(const Level *level, int band, float *plane, float value)
{
    const int width = level->whole->width - level->left, end = STRIP_WIDTH + STRIP_MARGIN;
    for (int y = band * BAND; y < (band + 1) * BAND; y++, plane += STRIP_PITCH) {
        if (y < 0 || y >= level->whole->height) {
            fill(plane, -STRIP_MARGIN, end, value);
            continue;
        }
        if (level->left == 0)
            fill(plane, -BUTTERAUGLI_MAX_RADIUS, 0, value);
        fill(plane, width, imin(width + BUTTERAUGLI_MAX_RADIUS, end), value);
    }
}

static int strip_width(const Walk *walk, const Level *level)
{
    return STRIP_WIDTH >> (level - walk->levels);
}

static void compute_band(const Walk *walk, const Level *level, int step, int band)
{
    const ButteraugliDsp *dsp = walk->pass->dsp;
    const ButteraugliLevel *whole = level->whole;
    BandTask task = {
        .to = ring_band(&level->rings[1 + step], band),
        .left = imax(-steps[step].halo, -level->left),
        .right = imin(strip_width(walk, level) + steps[step].halo, whole->width - level->left),
        .spare = walk->spare + STRIP_MARGIN,
    };
    for (int i = 0; i < COUNT(task.from); i++)
        task.from[i] = ring_band(&level->rings[step], band + i - BANDS_AROUND);
    for (int i = 0; i < COUNT(task.terms); i++)
        task.terms[i] = ring_band(&level->terms, band + i - 1);
    if (step == STEP_DISTANCE) {
        dsp->distance(&task);
        return;
    }
    task.row_gains = whole->border_gains[step] + band * BAND;
    task.column_gains = whole->border_gains[step] + whole->height + level->left;
    dsp->stage[step](&task);
}

/* Runs each step on its next band, now that the receptors' band `newest` is ready. */
static void advance(const Walk *walk, const Level *level, int newest)
{
    const int bands = ceil_div(level->whole->height, BAND);
    for (int step = 0; step < STEPS; step++) {
        const int band = newest - steps[step].lag;
        if (band >= 0 && band < bands)
            compute_band(walk, level, step, band);
        if (step == STEP_DISTANCE || band < -BANDS_AROUND || band >= bands + BANDS_AROUND)
            continue;

        const StageShape shape = butteraugli_shape(step);
        float *outputs = ring_band(&level->rings[1 + step], band);
        float *terms = ring_band(&level->terms, band);
        for (int plane = 0; plane < shape.outputs; plane++)
            fill_outside(level, band, outputs + plane * BAND_PLANE,
                         step == STAGE_MASK ? ACTIVITY_OUTSIDE : 0);
        for (int term = shape.first_term; term < shape.end_term; term++)
            if (term != TERM_DC && term != TERM_AC)
                fill_outside(level, band, terms + term * BAND_PLANE, 0);
    }
}

static void copy_receptor_row(const Level *level, int to, int from)
{
    for (int plane = 0; plane < RECEPTOR_PLANES; plane++)
        memcpy(receptor_row(level, plane, to) - STRIP_MARGIN,
               receptor_row(level, plane, from) - STRIP_MARGIN, STRIP_PITCH * sizeof(float));
}

/* Mirrors the receptors at the picture's borders. It is called for each new row y, including those
 * just below the picture. */
static void mirror_receptors(const Level *level, int y)
{
    const int width = level->whole->width - level->left, height = level->whole->height;
    if (y >= height) {
        if (y < height + MIRRORED)
            copy_receptor_row(level, y, mirror_with_edge(y, height));
        return;
    }
    for (int plane = 0; plane < RECEPTOR_PLANES; plane++) {
        float *row = receptor_row(level, plane, y);
        for (int i = 0; i < MIRRORED && level->left == 0; i++)
            row[-1 - i] = row[i];
        for (int i = 0; i < MIRRORED && width < STRIP_WIDTH + STRIP_MARGIN; i++)
            row[width + i] = row[width - 1 - i];
    }
    if (y < MIRRORED)
        copy_receptor_row(level, -1 - y, y);
}

/* A strip and its margins, as a picture of its own. Its chroma is wrong in the outermost three
 * columns, where nothing needs it. */
typedef struct Source {
    ColourArgs colour;
    Image images[2];
    int first; /* its first column in the strip */
} Source;

static Source cut_strip(const ColourArgs *colour, const Frames *frames, int left)
{
    const int start = imax(left - STRIP_MARGIN, 0);
    Source source = {*colour, {frames->ref[0], frames->dis[0]}, start - left};
    source.colour.width = imin(left + STRIP_WIDTH + STRIP_MARGIN, colour->width) - start;
    source.colour.chroma_width = (source.colour.width + colour->shift_x) >> colour->shift_x;
    for (int side = 0; side < 2; side++) {
        for (int i = 0; i < (colour->grey ? 1 : 3); i++) {
            Plane *plane = &source.images[side].plane[i];
            plane->data += (i ? start >> colour->shift_x : start) << colour->wide;
        }
    }
    return source;
}

static void load_row(const Walk *walk, const Source *source, int y)
{
    const ButteraugliDsp *dsp = walk->pass->dsp;
    const Level *full = &walk->levels[0], *half = &walk->levels[1];
    for (int side = 0; side < 2 && y < full->whole->height; side++) {
        float *rows[3];
        for (int i = 0; i < 3; i++)
            rows[i] = receptor_row(full, 3 * side + i, y) + source->first;
        fv_colour_row(&dsp->colour, &source->colour, &source->images[side], y, rows);
    }
    mirror_receptors(full, y);
    if (!half->whole || y % 2 == 0)
        return;

    for (int plane = 0; plane < RECEPTOR_PLANES && y / 2 < half->whole->height; plane++)
        dsp->halve(receptor_row(half, plane, y / 2) + source->first / 2,
                   receptor_row(full, plane, y - 1) + source->first,
                   receptor_row(full, plane, y) + source->first, source->colour.width);
    mirror_receptors(half, y / 2);
}

static void pool_cells(Walk *walk, int cell_row)
{
    const ButteraugliDsp *dsp = walk->pass->dsp;
    const Level *full = &walk->levels[0], *half = &walk->levels[1];
    const Ring *distances = &full->rings[1 + STEP_DISTANCE];
    const int top = cell_row * CELL_HEIGHT;
    const PoolTask task = {
        .full_size = {ring_band(distances, 2 * cell_row), ring_band(distances, 2 * cell_row + 1)},
        .half_size = half->whole ? ring_band(&half->rings[1 + STEP_DISTANCE], cell_row) : NULL,
        .width = imin(STRIP_WIDTH, full->whole->width - full->left),
        .rows = imin(CELL_HEIGHT, full->whole->height - top),
        .columns = walk->columns,
    };
    dsp->pool(&task);
    add_cells(walk->totals->sums, BUTTERAUGLI_SUMS, task.columns, STRIP_PITCH, task.width);

    for (int y = 0; y < task.rows && walk->pass->wants_maps; y++)
        memcpy((float *)(walk->totals + 1) + (size_t)(top + y) * full->whole->width + full->left,
               task.full_size[y / BAND] + y % BAND * STRIP_PITCH, task.width * sizeof(float));
}

static void measure_strip(Walk *walk, const Frames *frames, int left)
{
    const ButteraugliState *state = walk->pass->state;
    const Source source = cut_strip(&state->colour, frames, left);
    for (int i = 0; i < state->level_count; i++) {
        walk->levels[i].whole = &state->levels[i];
        walk->levels[i].left = left >> i;
        advance(walk, &walk->levels[i], -1);
    }

    const int cell_rows = ceil_div(walk->pass->format.height, CELL_HEIGHT);
    for (int cell_row = 0; cell_row < cell_rows + LEVEL_LAG; cell_row++) {
        for (int band = 2 * cell_row; band < 2 * cell_row + 2; band++) {
            for (int y = band * BAND; y < (band + 1) * BAND; y++)
                load_row(walk, &source, y);
            advance(walk, &walk->levels[0], band);
        }
        if (state->level_count > 1)
            advance(walk, &walk->levels[1], cell_row);
        if (cell_row >= LEVEL_LAG)
            pool_cells(walk, cell_row - LEVEL_LAG);
    }

    float *largest = walk->columns + BUTTERAUGLI_SUMS * STRIP_PITCH;
    for (int x = 0; x < imin(STRIP_WIDTH, walk->pass->format.width - left); x++)
        walk->totals->largest = umax(walk->totals->largest, float_bits(largest[x]));
}

void fv_butteraugli_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals)
{
    Walk walk = {.pass = pass, .totals = totals};
    Arena arena = {scratch};
    lay_out(&walk, &arena);
    /* Vectors overlap columns that nothing wrote, and stray denormals there would be slow. */
    memset(scratch, 0, arena.used);
    for (int left = 0; left < pass->format.width; left += STRIP_WIDTH)
        measure_strip(&walk, frames, left);
}
