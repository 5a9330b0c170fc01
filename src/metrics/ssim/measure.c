/* SSIM and MS-SSIM on the CPU. Rows stream from each level into the next, and a level keeps only
 * the rows of its current band, in a ring. */
#include "metrics/ssim/ssim.h"

enum { RING = SSIM_BAND_READS, LINE_FLOATS = CACHE_LINE / sizeof(float) };

typedef struct Ring {
    float *data[2]; /* by side */
    size_t pitch;
    int received, scored; /* rows of samples, and of windows */
} Ring;

typedef struct Stream {
    const SsimDsp *dsp;
    const SsimState *state;
    SsimTotals *totals;
    Ring ring[SSIM_LEVELS];
    float *line;
    int32_t *column_sums;
} Stream;

static size_t lay_out(Stream *stream, const Pass *pass, void *scratch)
{
    const SsimState *state = pass->state;
    Arena arena = {scratch};
    for (int i = 0; i < state->levels; i++) {
        /* An odd number of cache lines, so that a column spreads over the cache's sets. */
        Ring *ring = &stream->ring[i];
        ring->pitch = align_up(state->level[i].width + SSIM_PADDING, LINE_FLOATS) | LINE_FLOATS;
        for (int side = 0; side < 2; side++)
            ring->data[side] = arena_take(&arena, RING * ring->pitch * sizeof(float));
    }
    stream->line = arena_take(&arena, (state->level[0].width + 2 * SSIM_PADDING) * sizeof(float));
    stream->column_sums = arena_take(&arena, pass->format.width * sizeof(int32_t));
    return arena.used;
}

size_t fv_ssim_scratch_size(const Pass *pass)
{
    Stream stream;
    return lay_out(&stream, pass, NULL);
}

static float *ring_row(const Ring *ring, int side, int y)
{
    assert(y >= 0 && y >= ring->received - RING && y <= ring->received);
    return ring->data[side] + y % RING * ring->pitch;
}

ALWAYS_INLINE void add_boxes(float *to, int boxes, const int32_t *sums, int width, int factor,
                             float unit)
{
    for (int box = 0; box < boxes; box++) {
        const int first = ssim_box_start(box, factor);
        int32_t sum = 0;
        if (LIKELY(first >= 0 && first + factor <= width))
            for (int i = 0; i < factor; i++)
                sum += sums[first + i];
        else
            for (int i = 0; i < factor; i++)
                sum += sums[mirror_with_edge(first + i, width)];
        to[box] = (float)sum * unit;
    }
}

/* Row y of level 0. */
static void read_row(const Stream *stream, const FoveaFormat *format, const Plane *plane, int y,
                     float *to)
{
    const SsimState *state = stream->state;
    const int factor = state->factor, boxes = state->level[0].width;
    if (factor == 1) {
        stream->dsp->convert(to, plane_row(plane, y), format->width, state->unit);
        return;
    }
    stream->dsp->add_rows(stream->column_sums, plane, ssim_box_start(y, factor), factor,
                          format->width, format->height);
    /* The factors of 1080p and 2160p get unrolled loops. */
    if (factor == 4)
        add_boxes(to, boxes, stream->column_sums, format->width, 4, state->unit);
    else if (factor == 8)
        add_boxes(to, boxes, stream->column_sums, format->width, 8, state->unit);
    else
        add_boxes(to, boxes, stream->column_sums, format->width, factor, state->unit);
}

static void score_band(Stream *stream, int index)
{
    Ring *ring = &stream->ring[index];
    SsimBand band = {.rows = ring->received - ring->scored - SSIM_RIM};
    for (int i = 0; i < SSIM_BAND_READS; i++) {
        const int y = imin(ring->scored + i, ring->received - 1);
        band.ref[i] = ring_row(ring, SIDE_REF, y);
        band.dis[i] = ring_row(ring, SIDE_DIS, y);
    }
    stream->dsp->score_band(stream->totals->sum[index], &band, &stream->state->level[index]);
    ring->scored += band.rows;
}

/* Accounts for the row that was just written to a level's ring. It scores a band if that is now
 * complete, and makes any rows of the next level that can now be made. */
static void receive_row(Stream *stream, int index)
{
    const SsimLevel *level = &stream->state->level[index];
    Ring *ring = &stream->ring[index];
    const bool complete = ++ring->received == level->height;
    if (complete || ring->received == ring->scored + SSIM_BAND_READS)
        score_band(stream, index);
    if (index + 1 >= imin(stream->state->levels, SSIM_LEVELS))
        return;

    const Ring *next = ring + 1;
    while (2 * next->received + (complete ? 0 : SSIM_LOWPASS_RADIUS) < ring->received) {
        const int y = next->received;
        for (int side = 0; side < 2; side++) {
            const float *rows[SSIM_LOWPASS_TAPS];
            for (int i = 0; i < SSIM_LOWPASS_TAPS; i++)
                rows[i] = ring_row(
                    ring, side, mirror_with_edge(2 * y + i - SSIM_LOWPASS_RADIUS, level->height));
            stream->dsp->halve(ring_row(next, side, y), rows, level->width,
                               stream->line + SSIM_PADDING);
        }
        receive_row(stream, index + 1);
    }
}

void fv_ssim_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals)
{
    Stream stream = {pass->dsp, pass->state, totals};
    /* Spare lanes compute on the padding, where stale denormals would slow them down. */
    memset(scratch, 0, lay_out(&stream, pass, scratch));

    for (int y = 0; y < stream.state->level[0].height; y++) {
        read_row(&stream, &pass->format, frames->ref->plane, y, ring_row(stream.ring, SIDE_REF, y));
        read_row(&stream, &pass->format, frames->dis->plane, y, ring_row(stream.ring, SIDE_DIS, y));
        receive_row(&stream, 0);
    }
}
