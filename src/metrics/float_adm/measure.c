/* Streams a frame through all four scales, a row at a time, as the fixed-point metric does. */
#include <string.h>

#include "metrics/float_adm/float_adm.h"

enum { MASK_ROWS = 3, SIDES = 2, POOLED_PARTS = FADM_SUMS / ADM_BANDS };

/* One variant at one scale. */
typedef struct Pool {
    FadmPartRow ring[MASK_ROWS][ADM_PARTS];
    FadmRows strip[POOLED_PARTS], column[POOLED_PARTS]; /* sums, by column of the window */
} Pool;

typedef struct Stage {
    int next_row;
    float *approximation[ADM_TAPS][SIDES];
    Pool pool[MAX_VARIANTS];
} Stage;

typedef struct Stream {
    const FadmDsp *dsp;
    const FadmScale *scale;
    const Plane *luma[SIDES];
    Stage stage[ADM_SCALES];
    /* These hold nothing from one row to the next, so the scales share them. */
    float *low, *high;
    FadmRows detail[SIDES];
} Stream;

/* Column 0 of a row in which column `aligned` starts a cache line. */
static float *take_row(Arena *arena, int count, int aligned)
{
    const int before = FADM_ROW_SLACK + (-aligned & (CACHE_LINE / (int)sizeof(float) - 1));
    float *row = arena_take(arena, (before + count + FADM_ROW_SLACK) * sizeof(float));
    return row ? row + before : NULL;
}

static FadmRows take_rows(Arena *arena, int count, int aligned)
{
    FadmRows rows;
    for (int band = 0; band < ADM_BANDS; band++)
        rows.band[band] = take_row(arena, count, aligned);
    return rows;
}

static void lay_out_pool(Pool *pool, Arena *arena, int width)
{
    for (int i = 0; i < MASK_ROWS * ADM_PARTS; i++) {
        FadmPartRow *part = &pool->ring[i / ADM_PARTS][i % ADM_PARTS];
        part->signal = take_rows(arena, width + 2, 0);
        part->masker = take_row(arena, width + 2, 0);
    }
    for (int part = 0; part < POOLED_PARTS; part++) {
        pool->strip[part] = take_rows(arena, width, 0);
        pool->column[part] = take_rows(arena, width, 0);
    }
}

static void lay_out(Stream *stream, Arena *arena)
{
    const AdmAxis *widest = &stream->scale[0].x;
    stream->low = take_row(arena, widest->input, adm_inputs(*widest).first);
    stream->high = take_row(arena, widest->input, adm_inputs(*widest).first);
    for (int side = 0; side < SIDES; side++)
        stream->detail[side] = take_rows(arena, widest->size, widest->needed.first);

    for (int s = 0; s < ADM_SCALES; s++) {
        const FadmScale *scale = &stream->scale[s];
        Stage *stage = &stream->stage[s];
        stage->next_row = scale->y.needed.first;
        for (int i = 0; i < ADM_TAPS * SIDES; i++)
            stage->approximation[i / SIDES][i % SIDES] =
                take_row(arena, scale->x.size, scale->x.needed.first);
        for (int v = 0; v < scale->variants; v++)
            lay_out_pool(&stage->pool[v], arena, span_length(scale->x.window));
    }
}

size_t fv_fadm_scratch_size(const Pass *pass)
{
    Stream stream = {.scale = ((const FadmState *)pass->state)->scale};
    Arena arena = {0};
    lay_out(&stream, &arena);
    return arena.used;
}

/* Fills in columns -1, n and n + 1. Where a row is computed only in part, nothing reads them. */
static void mirror_ends(float *row, int n)
{
    row[-1] = row[adm_mirror(-1, n)];
    row[n] = row[adm_mirror(n, n)];
    row[n + 1] = row[adm_mirror(n + 1, n)];
}

/* With `masked`, returns the detail, from the column left of the window. */
static FadmRows transform_row(Stream *stream, int s, int y, int side, bool masked)
{
    const FadmScale *scale = &stream->scale[s];
    const void *input[ADM_TAPS];
    for (int tap = 0; tap < ADM_TAPS; tap++) {
        const int row = adm_tap_index(y, tap, scale->y.input);
        input[tap] = s ? stream->stage[s - 1].approximation[row % ADM_TAPS][side]
                       : plane_row(stream->luma[side], row);
    }
    if (s == 0)
        stream->dsp->filter_samples(scale, input, stream->low, stream->high);
    else
        stream->dsp->filter_band(scale, input, stream->low, stream->high);
    mirror_ends(stream->low, scale->x.input);
    mirror_ends(stream->high, scale->x.input);

    FadmRows detail = stream->detail[side];
    stream->dsp->filter_row(scale->x.needed, stream->low, stream->high,
                            stream->stage[s].approximation[y % ADM_TAPS][side],
                            masked ? &detail : NULL);
    for (int band = 0; band < ADM_BANDS; band++) {
        mirror_ends(detail.band[band], scale->x.size);
        detail.band[band] += scale->x.window.first - 1;
    }
    return detail;
}

/* Called after row y is pooled. If that ends a strip, adds the strip's sums to those of the
 * columns. */
static void drain_if_strip_ends(const FadmDsp *dsp, const FadmScale *scale, const Pool *pool,
                                int part, int y)
{
    if (y + 1 < scale->y.window.end && fadm_strip(scale->y, y + 1) == fadm_strip(scale->y, y))
        return;
    for (int band = 0; band < ADM_BANDS; band++)
        dsp->drain(pool->strip[part].band[band], pool->column[part].band[band],
                   span_length(scale->x.window));
}

static void pool_parts(const FadmDsp *dsp, const FadmScale *scale, int v, const Pool *pool, int y)
{
    for (int part = 0; part < ADM_PARTS && span_has(scale->y.window, y); part++) {
        const float *masker[MASK_ROWS];
        for (int i = 0; i < MASK_ROWS; i++)
            masker[i] = pool->ring[adm_mirror(y - 1 + i, scale->y.size) % MASK_ROWS][!part].masker;
        dsp->pool_masked(&scale->variant[v], &pool->ring[y % MASK_ROWS][part].signal, masker,
                         span_length(scale->x.window), &pool->strip[part]);
        drain_if_strip_ends(dsp, scale, pool, part, y);
    }
}

static void measure_row(Stream *stream, int s, int y)
{
    const FadmDsp *dsp = stream->dsp;
    const FadmScale *scale = &stream->scale[s];
    const int width = span_length(scale->x.window);
    const bool masked = scale->variants && span_has(scale->y.masked, y);
    const FadmRows ref = transform_row(stream, s, y, SIDE_REF, masked);
    const FadmRows dis = transform_row(stream, s, y, SIDE_DIS, masked);

    for (int v = 0; masked && v < scale->variants; v++) {
        const Pool *pool = &stream->stage[s].pool[v];
        if (span_has(scale->y.window, y)) {
            dsp->pool_reference(&scale->variant[v], &ref, width, &pool->strip[PART_REFERENCE]);
            drain_if_strip_ends(dsp, scale, pool, PART_REFERENCE, y);
        }
        dsp->decouple(&scale->variant[v], &ref, &dis, width + 2, pool->ring[y % MASK_ROWS]);
        pool_parts(dsp, scale, v, pool, y - 1);
        if (y == scale->y.size - 1)
            pool_parts(dsp, scale, v, pool, y);
    }
}

/* Measures the rows of a scale up to `end`, pulling what they need from the scale before. */
static void advance(Stream *stream, int s, int end)
{
    for (int *y = &stream->stage[s].next_row; *y < end; ++*y) {
        if (s > 0)
            advance(stream, s - 1, imin(2 * *y - 1 + ADM_TAPS, stream->scale[s].y.input));
        measure_row(stream, s, *y);
    }
}

static float fold(float *columns, int count)
{
    float sum = 0;
    for (int x = FADM_FOLD; x < count; x++)
        columns[x % FADM_FOLD] += columns[x];
    for (int x = 0; x < imin(count, FADM_FOLD); x++)
        sum += columns[x];
    return sum;
}

void fv_fadm_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals)
{
    Stream stream = {
        .dsp = pass->dsp,
        .scale = ((const FadmState *)pass->state)->scale,
        .luma = {&frames->ref[0].plane[0], &frames->dis[0].plane[0]},
    };
    /* This zeroes the sums, and also keeps denormals, which are slow, out of the unused lanes. */
    memset(scratch, 0, pass->scratch_size);
    lay_out(&stream, &(Arena){.base = scratch});

    for (int s = ADM_SCALES - 1; s >= 0; s--) {
        const FadmScale *scale = &stream.scale[s];
        advance(&stream, s, scale->y.needed.end);
        for (int v = 0; v < scale->variants; v++)
            for (int i = 0; i < FADM_SUMS; i++)
                ((FadmTotals *)totals)->sum[s][v][i] =
                    fold(stream.stage[s].pool[v].column[i / ADM_BANDS].band[i % ADM_BANDS],
                         span_length(scale->x.window));
    }
}
