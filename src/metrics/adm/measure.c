/* ADM on the CPU. A frame streams through all four scales a row at a time, so that the work stays
 * in the cache.
 *
 * Each scale pulls the rows that it needs from the scale before, through a ring of four rows of the
 * approximation (low-pass) band. Masking needs the rows above and below, so the weighted parts are
 * kept in a ring of three. */
#include "metrics/adm/adm.h"

enum { MASK_ROWS = 3, SIDES = 2 };

/* The reference, or an encode. */
typedef struct Input {
    const Plane *luma;
    void *approximation[ADM_SCALES][ADM_TAPS];
} Input;

typedef struct Encode {
    Input input;
    uint64_t *totals;
    PartRow parts[ADM_SCALES][MAX_VARIANTS][MASK_ROWS]
                 [ADM_PARTS]; /* index 0 is left of the window */
} Encode;

typedef struct Stream {
    const Pass *pass;
    int next_row[ADM_SCALES];
    Input ref;
    Encode *encodes;
    int count;
    AdmObserver *observer; /* or NULL */
    /* These hold nothing from one row to the next, so the scales and the encodes share them. */
    void *temp, *aligned;
    BandRows detail[SIDES], restored;
} Stream;

static void *take_row(Arena *arena, int count, bool deep)
{
    return arena_take(arena, (size_t)(count + ADM_ROW_SLACK) * (deep ? 4 : 2));
}

/* A band's row has one cache line in front of its needed columns, for column -1. */
static void *take_band_row(Arena *arena, const AdmAxis *x, bool deep)
{
    return take_row(arena, x->size + 2 * CACHE_LINE, deep);
}

/* Column 0 of such a row, placed so that the first needed column starts a cache line. */
static void *column_zero(void *row, const AdmAxis *x, bool deep)
{
    const int first = x->needed.first;
    return coefficient_address(row, (int)align_up(first + 1, CACHE_LINE / 2) - first, deep);
}

static void lay_out_input(Input *input, const AdmScale *scales, Arena *arena)
{
    for (int s = 0; s < ADM_SCALES; s++)
        for (int i = 0; i < ADM_TAPS; i++)
            input->approximation[s][i] = take_band_row(arena, &scales[s].x, s > 0);
}

static void lay_out_encode(Encode *encode, const Pass *pass, Arena *arena)
{
    const AdmScale *scales = ((const AdmState *)pass->state)->scale;
    lay_out_input(&encode->input, scales, arena);
    for (int s = 0; s < ADM_SCALES; s++) {
        const int count = span_length(scales[s].x.window) + 2;
        for (int v = 0; v < pass->variants; v++) {
            for (int i = 0; i < MASK_ROWS * ADM_PARTS; i++) {
                PartRow *part = &encode->parts[s][v][i / ADM_PARTS][i % ADM_PARTS];
                for (int band = 0; band < ADM_BANDS; band++)
                    part->signal.band[band] = take_row(arena, count, s > 0);
                part->neighbour = take_row(arena, count, true);
                part->centre = take_row(arena, count, true);
            }
        }
    }
}

/* Lays out all but the encodes' rows. */
static void lay_out(Stream *stream, Arena *arena)
{
    const AdmScale *scales = ((const AdmState *)stream->pass->state)->scale;
    const AdmAxis *widest = &scales[0].x;

    stream->temp = take_row(arena, 2 * widest->input + ADM_ROW_SLACK, true);
    stream->aligned = take_band_row(arena, widest, true);
    for (int band = 0; band < ADM_BANDS; band++) {
        stream->restored.band[band] = take_band_row(arena, widest, true);
        for (int side = 0; side < SIDES; side++)
            stream->detail[side].band[band] = take_band_row(arena, widest, true);
    }

    lay_out_input(&stream->ref, scales, arena);
    stream->encodes = arena_take(arena, stream->count * sizeof(Encode));
}

size_t fv_adm_scratch_size(const Pass *pass)
{
    Stream stream = {.pass = pass, .count = MAX_SHARED_ENCODES};
    Arena arena = {0};
    lay_out(&stream, &arena);
    for (int e = 0; e < stream.count; e++)
        lay_out_encode(&(Encode){0}, pass, &arena);
    return arena.used;
}

static const AdmScale *scale_of(const Stream *stream, int s)
{
    return &((const AdmState *)stream->pass->state)->scale[s];
}

static void add_row(const Stream *stream, Encode *encode, int s, int sum, uint64_t total)
{
    encode->totals[s * adm_sum_count(stream->pass->variants) + sum] +=
        adm_round_row(total, sum, adm_sum_rule(scale_of(stream, s), sum));
}

static void *approximation_row(const Stream *stream, const Input *input, int s, int y)
{
    return column_zero(input->approximation[s][y % ADM_TAPS], &scale_of(stream, s)->x, s > 0);
}

/* Computes row y of a scale's approximation. Unless `detail` is NULL, it also gives the detail
 * bands, from the column left of the window to the one right of it. */
static void transform_row(Stream *stream, const Input *from, int s, int y, BandRows *detail)
{
    const Side side = from == &stream->ref ? SIDE_REF : SIDE_DIS;
    const AdmDsp *dsp = stream->pass->dsp;
    const AdmScale *scale = scale_of(stream, s);
    const AdmAxis *x = &scale->x;
    const bool deep = s > 0;

    const void *input[ADM_TAPS];
    for (int tap = 0; tap < ADM_TAPS; tap++) {
        const int row = adm_tap_index(y, tap, scale->y.input);
        assert(!deep ||
               span_has((Span){stream->next_row[s - 1] - ADM_TAPS, stream->next_row[s - 1]}, row));
        input[tap] =
            deep ? approximation_row(stream, from, s - 1, row) : plane_row(from->luma, row);
    }
    for (int band = 0; detail && band < ADM_BANDS; band++)
        detail->band[band] = column_zero(stream->detail[side].band[band], x, deep);

    dsp->transform[imin(s, 2)](scale, input, stream->temp, approximation_row(stream, from, s, y),
                               detail);

    for (int band = 0; detail && band < ADM_BANDS; band++) {
        void *row = detail->band[band];
        if (x->window.first == 0) {
            set_coefficient(row, -1, coefficient_at(row, adm_mirror(-1, x->size), deep), deep);
            set_coefficient(row, x->size, coefficient_at(row, adm_mirror(x->size, x->size), deep),
                            deep);
        }
        detail->band[band] = coefficient_address(row, x->window.first - 1, deep);
    }
}

static void pool_row(const Stream *stream, Encode *encode, int s, int v, int y)
{
    const AdmDsp *dsp = stream->pass->dsp;
    const AdmScale *scale = scale_of(stream, s);
    if (!span_has(scale->y.window, y))
        return;

    PartRow(*ring)[ADM_PARTS] = encode->parts[s][v];
    for (int part = 0; part < scale->variant[v].parts; part++) {
        const PartRow *masker[MASK_ROWS];
        for (int i = 0; i < MASK_ROWS; i++)
            masker[i] = &ring[adm_mirror(y - 1 + i, scale->y.size) % MASK_ROWS][!part];

        if (stream->observer && part == PART_RESTORED)
            stream->observer->restored(stream->observer, s, y, &ring[y % MASK_ROWS][part].signal,
                                       masker);

        uint64_t sums[ADM_BANDS];
        dsp->pool[s > 0](scale, &scale->variant[v], &ring[y % MASK_ROWS][part].signal, masker,
                         span_length(scale->x.window), sums);
        for (int band = 0; band < ADM_BANDS; band++)
            add_row(stream, encode, s, adm_sum_index(v, part, band), sums[band]);
    }
}

static void compare_row(const Stream *stream, Encode *encode, const Decoupled *row, int s, int y)
{
    const AdmDsp *dsp = stream->pass->dsp;
    const AdmScale *scale = scale_of(stream, s);
    const bool deep = s > 0;
    const int count = span_length(scale->x.window) + 2;

    if (scale->needs_alignment)
        dsp->align[deep](row, count);
    dsp->restore[deep](row, count);
    for (int v = 0; v < stream->pass->variants; v++) {
        if (!scale->variant[v].parts)
            continue;
        dsp->weigh[deep](&scale->variant[v], row, count, encode->parts[s][v][y % MASK_ROWS]);
        pool_row(stream, encode, s, v, y - 1);
        if (y == scale->y.size - 1)
            pool_row(stream, encode, s, v, y);
    }
}

static void measure_row(Stream *stream, int s, int y)
{
    const AdmDsp *dsp = stream->pass->dsp;
    const AdmScale *scale = scale_of(stream, s);
    const bool deep = s > 0, masked = scale->pooled && span_has(scale->y.masked, y);
    Encode *const end = stream->encodes + stream->count;

    Decoupled row = {.restored = stream->restored, .aligned = stream->aligned};
    transform_row(stream, &stream->ref, s, y, masked ? &row.ref : NULL);
    const bool pooled = masked && span_has(scale->y.window, y);
    if (pooled && stream->observer)
        stream->observer->reference(stream->observer, s, y, &row.ref);
    for (int band = 0; pooled && band < ADM_BANDS; band++) {
        const void *window = coefficient_address(row.ref.band[band], 1, deep);
        const uint64_t cubes =
            dsp->cubes[deep](window, span_length(scale->x.window), scale->reference);
        for (Encode *encode = stream->encodes; encode < end; encode++)
            add_row(stream, encode, s, band, cubes);
    }
    for (Encode *encode = stream->encodes; encode < end; encode++) {
        transform_row(stream, &encode->input, s, y, masked ? &row.dis : NULL);
        if (masked)
            compare_row(stream, encode, &row, s, y);
    }
}

/* Measures the rows of a scale up to `end`. */
static void advance(Stream *stream, int s, int end)
{
    for (int *y = &stream->next_row[s]; *y < end; ++*y) {
        if (s > 0)
            advance(stream, s - 1, imin(2 * *y - 1 + ADM_TAPS, scale_of(stream, s)->y.input));
        measure_row(stream, s, *y);
    }
}

static void measure(const Pass *pass, const Frames *frames, int count, void *scratch,
                    void *const *totals, AdmObserver *observer)
{
    assert(count > 0 && count <= MAX_SHARED_ENCODES);
    Stream stream = {
        .pass = pass, .ref.luma = &frames->ref[0].plane[0], .count = count, .observer = observer};
    Arena arena = {scratch};
    lay_out(&stream, &arena);
    for (int e = 0; e < count; e++) {
        Encode *encode = &stream.encodes[e];
        lay_out_encode(encode, pass, &arena);
        encode->input.luma = &frames[e].dis[0].plane[0];
        encode->totals = totals[e];
    }

    for (int s = 0; s < ADM_SCALES; s++)
        stream.next_row[s] = scale_of(&stream, s)->y.needed.first;
    for (int s = ADM_SCALES - 1; s >= 0; s--)
        advance(&stream, s, scale_of(&stream, s)->y.needed.end);
}

void fv_adm_measure_encodes(const Pass *pass, const Frames *frames, int count, void *scratch,
                            void *const *totals)
{
    measure(pass, frames, count, scratch, totals, NULL);
}

void fv_adm_observe(const Pass *pass, const Frames *frames, void *scratch, void *totals,
                    AdmObserver *observer)
{
    assert(pass->variants == 1);
    measure(pass, frames, 1, scratch, &totals, observer);
}

void fv_adm_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals)
{
    measure(pass, frames, 1, scratch, &totals, NULL);
}
