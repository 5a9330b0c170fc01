/* CAMBI on the CPU. Rows stream from the picture through the first scale, which leaves a plane of a
 * quarter of the size for the next. The counts and the list of contrasts are sized for the worst
 * case, but only the part that a picture needs is ever touched. */
#include "metrics/cambi/cambi.h"

enum {
    LUMA_ROWS = CAMBI_MASK_RADIUS + 2, /* from the row being marked to the one below the mask */
    MODE_ROWS = 3,
};

typedef struct Job {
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
    bool *alive; /* for each row of `levels` */
    CambiCounts counts;
    CambiRange cleared; /* the levels whose counts are valid */
    float *contrasts;
} Job;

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

static size_t lay_out(Job *job, void *scratch)
{
    const CambiView *view = job->view;
    const CambiScale *scales = view->scales;
    const int radius = view->window / 2;
    const ptrdiff_t pitch = job->pitch = row_pitch(view->width);
    Arena arena = {scratch};

    job->picked = arena_take(&arena, view->width * sizeof(uint16_t));
    job->dithered = take_rows(&arena, pitch, 2, CAMBI_BLOCK);
    job->luma = take_rows(&arena, pitch, LUMA_ROWS, CAMBI_BLOCK);
    job->sums = take_rows(&arena, pitch, 1, CAMBI_BLOCK);
    job->history = take_rows(&arena, pitch, 1, CAMBI_BLOCK);
    job->marked = take_rows(&arena, pitch, 1, CAMBI_BLOCK);
    job->across = take_rows(&arena, pitch, MODE_ROWS, CAMBI_BLOCK);
    job->filtered = take_rows(&arena, pitch, 1, CAMBI_BLOCK);
    job->levels = take_rows(&arena, row_pitch(scales[0].width), view->window + 2, CAMBI_BLOCK);
    job->alive = arena_take(&arena, (view->window + 2) * sizeof(bool));
    job->ramp = take_rows(&arena, ramp_length(radius), 1, 0);
    job->coarse_pitch = row_pitch(scales[1].width);
    job->coarse = take_rows(&arena, job->coarse_pitch, scales[1].height, CAMBI_BLOCK);
    job->counts.at =
        take_rows(&arena, counts_pitch(scales[0].width, radius),
                  job->state->counted.high + CAMBI_MAX_STEPS + 1, counts_margin(radius));
    job->contrasts = arena_take(
        &arena,
        (align_up(scales[0].width, CAMBI_BLOCK) * scales[0].height + CAMBI_BLOCK) * sizeof(float));
    return arena.used;
}

/* Row y at the working size and 10 bits. Like every row of luma, it repeats its last column. */
static void load_row(const Job *job, uint16_t *to, int y)
{
    const CambiView *view = job->view;
    const void *samples = plane_row(job->picture, view->rows[y]);
    if (view->width != job->format->width) {
        if (job->format->depth > 8)
            for (int x = 0; x < view->width; x++)
                ((uint16_t *)job->picked)[x] = ((const uint16_t *)samples)[view->columns[x]];
        else
            for (int x = 0; x < view->width; x++)
                ((uint8_t *)job->picked)[x] = ((const uint8_t *)samples)[view->columns[x]];
        samples = job->picked;
    }
    job->dsp->to_10_bits(to, samples, view->width, job->format->depth);
    to[view->width] = to[view->width - 1];
}

static uint16_t *luma_row(const Job *job, int y)
{
    assert(y >= 0 && y >= job->loaded_rows - LUMA_ROWS);
    return job->luma + y % LUMA_ROWS * job->pitch;
}

static void load_luma(const Job *job, int y)
{
    const int width = job->view->width, next = imin(y + 1, job->view->height - 1);
    uint16_t *luma = luma_row(job, y);
    if (!job->state->dithered) {
        load_row(job, luma, y);
        return;
    }
    uint16_t *row = job->dithered + y % 2 * job->pitch;
    uint16_t *below = job->dithered + next % 2 * job->pitch;
    if (y == 0)
        load_row(job, row, y);
    if (next > y)
        load_row(job, below, next);
    job->dsp->undither(luma, row, below, width);
    luma[width] = luma[width - 1];
}

/* Adds the next row to the test for flatness. Rows below the picture add no equal pixels. */
static void count_row(Job *job)
{
    const int y = job->counted_rows++, width = job->view->width, height = job->view->height;
    if (y >= height) {
        for (int x = 0; x < width; x++) {
            job->sums[x] -= job->history[x] >> 15;
            job->history[x] <<= 1;
        }
        return;
    }
    const int next = imin(y + 1, height - 1);
    while (job->loaded_rows <= next)
        load_luma(job, job->loaded_rows++);
    job->dsp->count_equal(job->sums, job->history, luma_row(job, y), luma_row(job, next), width);
}

/* The codes of row y of a scale, before the mode filter. Rows are asked for in order. */
static uint16_t *unfiltered_row(Job *job, int s, int y)
{
    const CambiView *view = job->view;
    if (s > 0)
        return job->coarse + y * job->coarse_pitch;

    y <<= job->state->speedup;
    while (job->counted_rows <= y + CAMBI_MASK_RADIUS)
        count_row(job);
    memset(job->sums + view->width, 0, CAMBI_MASK_RADIUS * sizeof(*job->sums));
    job->dsp->mark_flat(job->marked, luma_row(job, y), job->sums, view->width,
                        view->flat_threshold);
    if (job->state->speedup)
        job->dsp->halve(job->marked, job->marked, view->scales[0].width);
    return job->marked;
}

static uint16_t *across_row(const Job *job, int y)
{
    return job->across + y % MODE_ROWS * job->pitch;
}

/* Applies the horizontal mode filter to row y, and returns the unfiltered row. */
static const uint16_t *filter_across(Job *job, int s, int y)
{
    const int width = job->view->scales[s].width;
    const uint16_t *codes = unfiltered_row(job, s, y);
    uint16_t *across = across_row(job, y);
    job->dsp->mode(across, codes - 1, codes, codes + 1, width);
    across[0] = codes[0];
    across[width - 1] = codes[width - 1];
    return codes;
}

/* Applies the mode filter to row y, into `filtered`. Even rows are also halved into `coarse` for
 * the next scale, which overwrites only rows that this scale has already read. The first and the
 * last row are not filtered at all. */
static void filter_row(Job *job, int s, int y, const uint16_t **latest)
{
    const int width = job->view->scales[s].width, height = job->view->scales[s].height;
    const bool inner = y > 0 && y < height - 1;
    if (y == 0)
        *latest = filter_across(job, s, 0);
    if (!inner)
        memcpy(job->filtered, *latest, width * sizeof(*job->filtered));
    if (y < height - 1)
        *latest = filter_across(job, s, y + 1);
    if (inner)
        job->dsp->mode(job->filtered, across_row(job, y - 1), across_row(job, y),
                       across_row(job, y + 1), width);
    memset(job->filtered + width, 0, CAMBI_BLOCK * sizeof(*job->filtered));

    if (y % 2 == 0 && s < CAMBI_SCALES - 1)
        job->dsp->halve(job->coarse + y / 2 * job->coarse_pitch, job->filtered,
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
static void extend_counts(Job *job, CambiRange levels)
{
    const int reach = imax(job->state->step_count, CAMBI_BATCH);
    const int low = levels.low - reach, high = levels.high + reach;
    CambiRange *cleared = &job->cleared;
    if (cleared->low > cleared->high)
        *cleared = (CambiRange){low, low - 1};
    clear_counts(&job->counts, low, cleared->low - 1);
    clear_counts(&job->counts, cleared->high + 1, high);
    *cleared = (CambiRange){imin(low, cleared->low), imax(high, cleared->high)};
}

/* `heat`, if not NULL, starts zeroed and gets every contrast. */
static CambiSum measure_scale(Job *job, int s, float *heat)
{
    const CambiDsp *dsp = job->dsp;
    const CambiScale *scale = &job->view->scales[s];
    const int width = scale->width, height = scale->height, window = job->view->window;
    /* The rows of the window and the one that has just left it form a ring. One more row is always
     * CAMBI_DEAD, and enters the window below the picture. */
    const int radius = window / 2, ring = window + 1;
    const ptrdiff_t pitch = row_pitch(width);
    const uint16_t *latest = NULL;
    size_t count = 0;

    clear_rows(job->levels, pitch, ring + 1, CAMBI_BLOCK);
    memset(job->alive, 0, (ring + 1) * sizeof(*job->alive));
    job->counts.pitch = counts_pitch(width, radius);
    job->cleared = (CambiRange){1, 0};

    for (int y = 0; y < height + radius; y++) {
        const int entering = y < height ? y % ring : ring, leaving = (y + 1) % ring;
        if (y < height) {
            filter_row(job, s, y, &latest);
            const CambiRange levels = dsp->to_levels(job->levels + entering * pitch, job->filtered,
                                                     width, job->state->counted);
            job->alive[entering] = levels.low <= levels.high;
            if (job->alive[entering])
                extend_counts(job, levels);
        }
        if (job->alive[entering] || job->alive[leaving])
            dsp->slide(&job->counts, job->levels + entering * pitch, job->levels + leaving * pitch,
                       width);

        const int centre = y - radius;
        if (centre < 0 || !job->alive[centre % ring])
            continue;
        float *row = job->contrasts + count;
        count += dsp->contrasts(row, job->levels + centre % ring * pitch, width, &job->counts,
                                job->state, heat != NULL);
        if (heat)
            memcpy(heat + (size_t)centre * width, row, width * sizeof(*row));
    }
    return fv_cambi_pool(dsp, job->contrasts, count, scale->pooled);
}

static Job create_job(const Pass *pass, Side side)
{
    const CambiState *state = pass->state;
    return (Job){pass->dsp, state, &state->views[side], &pass->format};
}

size_t fv_cambi_scratch_size(const Pass *pass)
{
    const CambiState *state = pass->state;
    size_t largest = 0;
    for (Side side = state->first_side; side <= SIDE_DIS; side++) {
        Job job = create_job(pass, side);
        const size_t size = lay_out(&job, NULL);
        largest = size > largest ? size : largest;
    }
    return largest;
}

void fv_cambi_measure(const Pass *pass, const Frames *frames, void *scratch, void *measured)
{
    const CambiState *state = pass->state;
    CambiTotals *totals = measured;

    for (Side side = state->first_side; side <= SIDE_DIS; side++) {
        Job job = create_job(pass, side);
        lay_out(&job, scratch);
        job.picture = &(side == SIDE_REF ? frames->ref : frames->dis)->plane[0];
        clear_rows(job.sums, job.pitch, 1, CAMBI_BLOCK);
        clear_rows(job.history, job.pitch, 1, CAMBI_BLOCK);

        const int window = job.view->window, radius = window / 2;
        for (int i = 0; i < ramp_length(radius); i++)
            job.ramp[i] = (uint16_t)iclip(2 * radius + CAMBI_BLOCK - i, 0, window);
        job.counts.radius = radius;
        job.counts.ramp = job.ramp;

        const bool mapped = state->heatmaps && side == SIDE_DIS;
        for (int s = 0; s < CAMBI_SCALES; s++)
            totals->pooled[side][s] =
                measure_scale(&job, s, mapped ? totals->heat + job.view->scales[s].heat : NULL);
    }
}
