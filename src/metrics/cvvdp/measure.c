/* ColorVideoVDP on the CPU. Each band is one pipeline over rows, which also makes the next level,
 * so the full-size level is never stored. */
#include <string.h>

#include "kernel/real_rows.h"
#include "metrics/cvvdp/cvvdp.h"

/* Floats on each side of a row, for the filters' borders. */
enum { MARGIN = MAX_REAL_LANES, REDUCE_TAPS = 5, BOTH_SIDES = 2 * CVVDP_CHANNELS };

/* A ring with the latest `rows` rows of several planes. A stored level is a ring with room for all
 * its rows. */
typedef struct Rows {
    float *data;
    int rows, planes;
    size_t pitch; /* in floats */
} Rows;

typedef struct Memory {
    Rows levels[CVVDP_MAX_LEVELS];
    Rows expanded, mutual, responses, maskers, spare;
} Memory;

typedef struct Band {
    const Pass *pass;
    const Frames *frames;
    const Memory *memory;
    const CvvdpDsp *dsp;
    const CvvdpLevel *level; /* the next level follows it */
    const Rows *fine, *coarse;
    int span, coarse_span;
    int fine_rows, coarse_rows; /* how many have been computed so far */
} Band;

static int span_of(int width)
{
    return (int)align_up(width, MAX_REAL_LANES);
}

/* A row has room for the expanded span of the next level. */
static Rows take_rows(Arena *arena, int width, int rows, int planes)
{
    const size_t pitch = 2 * span_of(ceil_div(width, 2)) + MARGIN;
    return (Rows){arena_take(arena, (pitch * rows * planes + MARGIN) * sizeof(float)), rows, planes,
                  pitch};
}

static float *row_of(const Rows *rows, int y, int plane)
{
    return rows->data + MARGIN + ((size_t)(y % rows->rows) * rows->planes + plane) * rows->pitch;
}

static ChannelRows channels_of(const Rows *rows, int y, Side side)
{
    ChannelRows channels;
    for (int c = 0; c < CVVDP_CHANNELS; c++)
        channels.at[c] = row_of(rows, y, (int)side * CVVDP_CHANNELS + c);
    return channels;
}

static void lay_out(Memory *memory, Arena *arena, const CvvdpState *state)
{
    const int width = state->levels[0].width;
    memory->levels[0] = take_rows(arena, width, REDUCE_TAPS, BOTH_SIDES);
    for (int l = 1; l <= state->base; l++)
        memory->levels[l] =
            take_rows(arena, state->levels[l].width, state->levels[l].height, BOTH_SIDES);
    memory->expanded = take_rows(arena, width, 1, BOTH_SIDES);
    memory->mutual = take_rows(arena, width, CVVDP_BATCH_READS, CVVDP_CHANNELS);
    memory->responses = take_rows(arena, width, CVVDP_BLUR_RADIUS + CVVDP_BATCH, CVVDP_CHANNELS);
    memory->maskers = take_rows(arena, width, CVVDP_BATCH, CVVDP_CHANNELS);
    memory->spare = take_rows(arena, width + MARGIN, 1, 1);
}

static float *spare_row(const Band *band)
{
    return row_of(&band->memory->spare, 0, 0);
}

size_t fv_cvvdp_scratch_size(const CvvdpState *state)
{
    Memory memory;
    Arena arena = {0};
    lay_out(&memory, &arena, state);
    return arena.used;
}

static void zero_between(float *row, int start, int end)
{
    memset(row + start, 0, (end - start) * sizeof(float));
}

static void filter_time(const Band *band, int y)
{
    const CvvdpState *state = band->pass->state;
    const size_t length = colour_row_length(band->level->width);
    for (Side side = SIDE_REF; side <= SIDE_DIS; side++) {
        const ChannelRows to = channels_of(band->fine, y, side);
        band->dsp->filter_time(&to, band->frames->prepared[side], y * length,
                               band->level->height * length, &state->time, band->span);
    }
}

static void reduce(const Band *band, int y)
{
    const int width = band->level->width, height = band->level->height;
    float *line = spare_row(band);
    for (int plane = 0; plane < BOTH_SIDES; plane++) {
        const float *rows[REDUCE_TAPS];
        for (int i = 0; i < REDUCE_TAPS; i++)
            rows[i] = row_of(band->fine, cvvdp_reflect(2 * y + i - 2, height), plane);
        band->dsp->reduce_down(line, rows, band->span);
        zero_between(line, width, 2 * band->coarse_span + 2);
        for (int i = 0; i < 2; i++) {
            line[-1 - i] = line[i];
            line[width + i] = line[width - 1 - i];
        }
        float *to = row_of(band->coarse, y, plane);
        band->dsp->reduce_across(to, line, band->coarse_span);
        to[band->level[1].width - 1] +=
            cvvdp_last_column_correction(line[width - 2], line[width - 1], width, height);
    }
}

/* Makes the rows of the next level up to this one, and the rows that they need. */
static void reduce_up_to(Band *band, int last)
{
    for (; band->coarse_rows <= last; band->coarse_rows++) {
        while (band->fine_rows < imin(2 * band->coarse_rows + 3, band->level->height))
            filter_time(band, band->fine_rows++);
        reduce(band, band->coarse_rows);
    }
}

static void expand(const Band *band, Expansion from)
{
    const int width = band->level[1].width;
    float *line = spare_row(band);
    for (int plane = 0; plane < BOTH_SIDES; plane++) {
        const float *const rows[] = {row_of(band->coarse, from.before, plane),
                                     row_of(band->coarse, from.centre, plane),
                                     row_of(band->coarse, from.after, plane)};
        band->dsp->expand_down(line, rows, from.odd, band->coarse_span);
        line[-1] = line[0];
        line[band->coarse_span] = 0;
        line[width] = line[width - 1];
        band->dsp->expand_across(row_of(&band->memory->expanded, 0, plane), line,
                                 band->coarse_span);
    }
}

static void compare(Band *band, int y)
{
    const Memory *memory = band->memory;
    const Expansion from = cvvdp_expansion(y, band->level->height);
    reduce_up_to(band, from.after);
    expand(band, from);

    const ChannelRows samples[] = {channels_of(band->fine, y, SIDE_REF),
                                   channels_of(band->fine, y, SIDE_DIS)};
    const ChannelRows expanded[] = {channels_of(&memory->expanded, 0, SIDE_REF),
                                    channels_of(&memory->expanded, 0, SIDE_DIS)};
    const ChannelRows mutual = channels_of(&memory->mutual, y, 0),
                      responses = channels_of(&memory->responses, y, 0);
    band->dsp->sense(&mutual, expanded[SIDE_REF].at[0], &band->level->sensitivity, band->span);
    band->dsp->compare(&mutual, &responses, samples, expanded, band->span);
    for (int c = 0; c < CVVDP_CHANNELS; c++) {
        /* With no difference, the lanes past the width add nothing. */
        zero_between(responses.at[c], band->level->width, band->span);
        band->dsp->respond(responses.at[c], band->span);
    }
}

/* Makes one channel's maskers for the batch of rows from `top` to before `bottom`. */
static void mask(const Band *band, int top, int bottom, int channel)
{
    const Memory *memory = band->memory;
    const int width = band->level->width, height = band->level->height;
    const float *from[CVVDP_BATCH_READS];
    float *to[CVVDP_BATCH];
    for (int i = 0; i < CVVDP_BATCH_READS; i++)
        from[i] = row_of(&memory->mutual, mirror(top + i - CVVDP_BLUR_RADIUS, height), channel);
    for (int i = 0; i < CVVDP_BATCH; i++)
        to[i] = row_of(&memory->maskers, top + i, channel);
    band->dsp->blur_down(to, from, &band->level->blur, band->span);

    for (int y = top; y < bottom; y++) {
        float *row = to[y - top];
        zero_between(row, width, band->span + CVVDP_BLUR_RADIUS);
        for (int i = 1; i <= CVVDP_BLUR_RADIUS; i++) {
            row[-i] = row[mirror(-i, width)];
            row[width - 1 + i] = row[mirror(width - 1 + i, width)];
        }
        band->dsp->mask(row, spare_row(band), &band->level->blur, channel, band->span);
    }
}

static void pool(const Band *band, int y, uint8_t *totals)
{
    const Memory *memory = band->memory;
    const CvvdpLevel *level = band->level;
    const ChannelRows maskers = channels_of(&memory->maskers, y, 0);
    const ChannelRows responses = channels_of(&memory->responses, y, 0);
    float *terms = band->pass->wants_maps ? spare_row(band) : NULL;
    band->dsp->pool((CvvdpSums *)(totals + level->sums), terms, &responses, &maskers, band->span);
    if (terms)
        memcpy((float *)(totals + level->map) + (size_t)y * level->width, terms,
               level->width * sizeof(float));
}

static void measure_band(Band *band, uint8_t *totals)
{
    const int height = band->level->height;
    int compared = 0;
    for (int top = 0; top < height; top += CVVDP_BATCH) {
        const int bottom = imin(top + CVVDP_BATCH, height);
        while (compared < imin(bottom + CVVDP_BLUR_RADIUS, height))
            compare(band, compared++);
        for (int c = 0; c < CVVDP_CHANNELS; c++)
            mask(band, top, bottom, c);
        for (int y = top; y < bottom; y++)
            pool(band, y, totals);
    }
}

static void store_base(float *to, const Rows *rows, const CvvdpLevel *level)
{
    for (Side side = SIDE_REF; side <= SIDE_DIS; side++) {
        for (int y = 0; y < level->height; y++) {
            const ChannelRows channels = channels_of(rows, y, side);
            for (int x = 0; x < level->width; x++)
                for (int c = 0; c < CVVDP_CHANNELS; c++)
                    *to++ = channels.at[c][x];
        }
    }
}

void fv_cvvdp_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals)
{
    const CvvdpState *state = pass->state;
    Memory memory;
    lay_out(&memory, &(Arena){scratch}, state);

    for (int l = 0; l < state->base; l++) {
        const CvvdpLevel *level = &state->levels[l];
        Band band = {pass,
                     frames,
                     &memory,
                     pass->dsp,
                     level,
                     &memory.levels[l],
                     &memory.levels[l + 1],
                     span_of(level->width),
                     span_of(level[1].width),
                     .fine_rows = l == 0 ? 0 : level->height};
        measure_band(&band, totals);
    }
    store_base(totals, &memory.levels[state->base], &state->levels[state->base]);
}
