/* CAMBI on the CPU. Rows stream from the picture through the first scale, which leaves a plane of a
 * quarter of the size for the next. The counts and the list of contrasts are sized for the worst
 * case, but only the part that a picture needs is ever touched. */
#include "metrics/cambi/cambi.h"

enum {
    LUMA_ROWS = CAMBI_MASK_RADIUS + 2, /* from the row being marked to the one below the mask */
    MODE_ROWS = 3,
};

typedef struct Walk {
    const CambiDsp *dsp;
    const CambiState *state;
    const CambiView *view;
    const FoveaFormat *format;
    const Plane *picture;
    ptrdiff_t pitch, coarse_pitch;

    /* From the picture to codes. */
    void *picked;
    uint16_t *dithered, *luma, *sums, *history, *marked;
    int loaded_rows, counted_rows;

    /* One scale. */
    uint16_t *coarse, *across, *filtered, *levels, *ramp;
    bool *any_counted; /* for each row of `levels` */
    CambiCounts counts;
    CambiRange cleared; /* the levels whose counts are valid */
    float *contrasts;
} Walk;

static ptrdiff_t row_pitch(int width)
{
    return (ptrdiff_t)align_up(width, CAMBI_BLOCK) + 3 * CAMBI_BLOCK;
}

static uint16_t *take_rows(Arena *arena, ptrdiff_t pitch, int rows, int margin)
{
    uint16_t *start = arena_take(arena, pitch * rows * sizeof(*start));
    return start ? start + margin : NULL;
}

static void clear_rows(uint16_t *first, ptrdiff_t pitch, int rows, int margin)
{
    memset(first - margin, 0, pitch * rows * sizeof(*first));
}

static int counts_margin(int radius)
{
    return (int)align_up(radius, CAMBI_BLOCK) + 2 * CAMBI_BLOCK;
}

/* An odd number of cache lines, so that neighbouring levels fall in different sets. */
static ptrdiff_t counts_pitch(int width, int radius)
{
    return ((ptrdiff_t)align_up(width, CAMBI_BLOCK) + 2 * counts_margin(radius)) | CAMBI_BLOCK;
}

static int ramp_length(int radius)
{
    return 2 * radius + 3 * CAMBI_BLOCK;
}

static size_t lay_out(Walk *walk, void *scratch)
{
    const CambiView *view = walk->view;
    const CambiScale *scales = view->scales;
    const int radius = view->window / 2;
    const ptrdiff_t pitch = walk->pitch = row_pitch(view->width);
    Arena arena = {scratch};

    walk->picked = arena_take(&arena, view->width * sizeof(uint16_t));
    walk->dithered = take_rows(&arena, pitch, 2, CAMBI_BLOCK);
    walk->luma = take_rows(&arena, pitch, LUMA_ROWS, CAMBI_BLOCK);
    walk->sums = take_rows(&arena, pitch, 1, CAMBI_BLOCK);
    walk->history = take_rows(&arena, pitch, 1, CAMBI_BLOCK);
    walk->marked = take_rows(&arena, pitch, 1, CAMBI_BLOCK);
    walk->across = take_rows(&arena, pitch, MODE_ROWS, CAMBI_BLOCK);
    walk->filtered = take_rows(&arena, pitch, 1, CAMBI_BLOCK);
    walk->levels = take_rows(&arena, row_pitch(scales[0].width), view->window + 2, CAMBI_BLOCK);
    walk->any_counted = arena_take(&arena, (view->window + 2) * sizeof(bool));
    walk->ramp = take_rows(&arena, ramp_length(radius), 1, 0);
    walk->coarse_pitch = row_pitch(scales[1].width);
    walk->coarse = take_rows(&arena, walk->coarse_pitch, scales[1].height, CAMBI_BLOCK);
    walk->counts.at =
        take_rows(&arena, counts_pitch(scales[0].width, radius),
                  walk->state->counted.high + CAMBI_MAX_STEPS + 1, counts_margin(radius));
    walk->contrasts = arena_take(
        &arena,
        (align_up(scales[0].width, CAMBI_BLOCK) * scales[0].height + CAMBI_BLOCK) * sizeof(float));
    return arena.used;
}

/* Row y at the working size and 10 bits. Like every row of luma, it repeats its last column. */
static void load_row(const Walk *walk, uint16_t *to, int y)
{
    const CambiView *view = walk->view;
    const void *samples = plane_row(walk->picture, view->rows[y]);
    if (view->width != walk->format->width) {
        if (walk->format->depth > 8)
            for (int x = 0; x < view->width; x++)
                ((uint16_t *)walk->picked)[x] = ((const uint16_t *)samples)[view->columns[x]];
        else
            for (int x = 0; x < view->width; x++)
                ((uint8_t *)walk->picked)[x] = ((const uint8_t *)samples)[view->columns[x]];
        samples = walk->picked;
    }
    walk->dsp->to_10_bits(to, samples, view->width, walk->format->depth);
    to[view->width] = to[view->width - 1];
}

static uint16_t *luma_row(const Walk *walk, int y)
{
    assert(y >= 0 && y >= walk->loaded_rows - LUMA_ROWS);
    return walk->luma + y % LUMA_ROWS * walk->pitch;
}

static void load_luma(const Walk *walk, int y)
{
    const int width = walk->view->width, next = imin(y + 1, walk->view->height - 1);
    uint16_t *luma = luma_row(walk, y);
    if (!walk->state->dithered) {
        load_row(walk, luma, y);
        return;
    }
    uint16_t *row = walk->dithered + y % 2 * walk->pitch;
    uint16_t *below = walk->dithered + next % 2 * walk->pitch;
    if (y == 0)
        load_row(walk, row, y);
    if (next > y)
        load_row(walk, below, next);
    walk->dsp->undither(luma, row, below, width);
    luma[width] = luma[width - 1];
}

/* Adds the next row to the test for flatness. Rows below the picture add no equal pixels. */
static void count_row(Walk *walk)
{
    const int y = walk->counted_rows++, width = walk->view->width, height = walk->view->height;
    if (y >= height) {
        for (int x = 0; x < width; x++) {
            walk->sums[x] -= walk->history[x] >> 15;
            walk->history[x] <<= 1;
        }
        return;
    }
    const int next = imin(y + 1, height - 1);
    while (walk->loaded_rows <= next)
        load_luma(walk, walk->loaded_rows++);
    walk->dsp->count_equal(walk->sums, walk->history, luma_row(walk, y), luma_row(walk, next),
                           width);
}

/* The codes of row y of a scale, before the mode filter. Rows are asked for in order. */
static uint16_t *unfiltered_row(Walk *walk, int s, int y)
{
    const CambiView *view = walk->view;
    if (s > 0)
        return walk->coarse + y * walk->coarse_pitch;

    y <<= walk->state->speedup;
    while (walk->counted_rows <= y + CAMBI_MASK_RADIUS)
        count_row(walk);
    memset(walk->sums + view->width, 0, CAMBI_MASK_RADIUS * sizeof(*walk->sums));
    walk->dsp->mark_flat(walk->marked, luma_row(walk, y), walk->sums, view->width,
                         view->flat_threshold);
    if (walk->state->speedup)
        walk->dsp->halve(walk->marked, walk->marked, view->scales[0].width);
    return walk->marked;
}

static uint16_t *across_row(const Walk *walk, int y)
{
    return walk->across + y % MODE_ROWS * walk->pitch;
}

/* Applies the horizontal mode filter to row y, and returns the unfiltered row. */
static const uint16_t *filter_across(Walk *walk, int s, int y)
{
    const int width = walk->view->scales[s].width;
    const uint16_t *codes = unfiltered_row(walk, s, y);
    uint16_t *across = across_row(walk, y);
    walk->dsp->mode(across, codes - 1, codes, codes + 1, width);
    across[0] = codes[0];
    across[width - 1] = codes[width - 1];
    return codes;
}

/* Applies the mode filter to row y, into `filtered`. Even rows are also halved into `coarse` for
 * the next scale, which overwrites only rows that this scale has already read. The first and the
 * last row are not filtered at all. */
static void filter_row(Walk *walk, int s, int y, const uint16_t **latest)
{
    const int width = walk->view->scales[s].width, height = walk->view->scales[s].height;
    const bool inner = y > 0 && y < height - 1;
    if (y == 0)
        *latest = filter_across(walk, s, 0);
    if (!inner)
        memcpy(walk->filtered, *latest, width * sizeof(*walk->filtered));
    if (y < height - 1)
        *latest = filter_across(walk, s, y + 1);
    if (inner)
        walk->dsp->mode(walk->filtered, across_row(walk, y - 1), across_row(walk, y),
                        across_row(walk, y + 1), width);
    memset(walk->filtered + width, 0, CAMBI_BLOCK * sizeof(*walk->filtered));

    if (y % 2 == 0 && s < CAMBI_SCALES - 1)
        walk->dsp->halve(walk->coarse + y / 2 * walk->coarse_pitch, walk->filtered,
                         cambi_halved(width, 1));
}

static void clear_counts(const CambiCounts *counts, int low, int high)
{
    if (low <= high)
        clear_rows(counts->at + low * counts->pitch, counts->pitch, high - low + 1,
                   counts_margin(counts->radius));
}

/* Counts are zeroed lazily. This zeroes those of `levels`, and of all levels within a step of them,
 * unless that has been done. */
static void extend_counts(Walk *walk, CambiRange levels)
{
    const int reach = imax(walk->state->step_count, CAMBI_BATCH);
    const int low = levels.low - reach, high = levels.high + reach;
    CambiRange *cleared = &walk->cleared;
    if (cleared->low > cleared->high)
        *cleared = (CambiRange){low, low - 1};
    clear_counts(&walk->counts, low, cleared->low - 1);
    clear_counts(&walk->counts, cleared->high + 1, high);
    *cleared = (CambiRange){imin(low, cleared->low), imax(high, cleared->high)};
}

/* `heat`, if not NULL, starts zeroed and gets every contrast. */
static CambiSum measure_scale(Walk *walk, int s, float *heat)
{
    const CambiDsp *dsp = walk->dsp;
    const CambiScale *scale = &walk->view->scales[s];
    const int width = scale->width, height = scale->height, window = walk->view->window;
    /* The rows of the window and the one that has just left it form a ring. One more row is always
     * CAMBI_UNCOUNTED, and enters the window below the picture. */
    const int radius = window / 2, ring = window + 1;
    const ptrdiff_t pitch = row_pitch(width);
    const uint16_t *latest = NULL;
    size_t count = 0;

    clear_rows(walk->levels, pitch, ring + 1, CAMBI_BLOCK);
    memset(walk->any_counted, 0, (ring + 1) * sizeof(*walk->any_counted));
    walk->counts.pitch = counts_pitch(width, radius);
    walk->cleared = (CambiRange){1, 0};

    for (int y = 0; y < height + radius; y++) {
        const int entering = y < height ? y % ring : ring, leaving = (y + 1) % ring;
        if (y < height) {
            filter_row(walk, s, y, &latest);
            const CambiRange levels = dsp->to_levels(walk->levels + entering * pitch,
                                                     walk->filtered, width, walk->state->counted);
            walk->any_counted[entering] = levels.low <= levels.high;
            if (walk->any_counted[entering])
                extend_counts(walk, levels);
        }
        if (walk->any_counted[entering] || walk->any_counted[leaving])
            dsp->slide(&walk->counts, walk->levels + entering * pitch,
                       walk->levels + leaving * pitch, width);

        const int centre = y - radius;
        if (centre < 0 || !walk->any_counted[centre % ring])
            continue;
        float *row = walk->contrasts + count;
        count += dsp->contrasts(row, walk->levels + centre % ring * pitch, width, &walk->counts,
                                walk->state, heat != NULL);
        if (heat)
            memcpy(heat + (size_t)centre * width, row, width * sizeof(*row));
    }
    return fv_cambi_pool(dsp, walk->contrasts, count, scale->pooled);
}

static Walk create_walk(const Pass *pass, Side side)
{
    const CambiState *state = pass->state;
    return (Walk){pass->dsp, state, &state->views[side], &pass->format};
}

size_t fv_cambi_scratch_size(const Pass *pass)
{
    const CambiState *state = pass->state;
    size_t largest = 0;
    for (Side side = state->first_side; side <= SIDE_DIS; side++) {
        Walk walk = create_walk(pass, side);
        const size_t size = lay_out(&walk, NULL);
        largest = size > largest ? size : largest;
    }
    return largest;
}

void fv_cambi_measure(const Pass *pass, const Frames *frames, void *scratch, void *measured)
{
    const CambiState *state = pass->state;
    CambiTotals *totals = measured;

    for (Side side = state->first_side; side <= SIDE_DIS; side++) {
        Walk walk = create_walk(pass, side);
        lay_out(&walk, scratch);
        walk.picture = &(side == SIDE_REF ? frames->ref : frames->dis)->plane[0];
        clear_rows(walk.sums, walk.pitch, 1, CAMBI_BLOCK);
        clear_rows(walk.history, walk.pitch, 1, CAMBI_BLOCK);

        const int window = walk.view->window, radius = window / 2;
        for (int i = 0; i < ramp_length(radius); i++)
            walk.ramp[i] = (uint16_t)iclip(2 * radius + CAMBI_BLOCK - i, 0, window);
        walk.counts.radius = radius;
        walk.counts.ramp = walk.ramp;

        const bool mapped = state->heatmaps && side == SIDE_DIS;
        for (int s = 0; s < CAMBI_SCALES; s++)
            totals->pooled[side][s] =
                measure_scale(&walk, s, mapped ? totals->heat + walk.view->scales[s].heat : NULL);
    }
}
