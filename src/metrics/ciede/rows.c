/* CIEDE2000 over a row, for every tier. A pixel is one long chain of dependent operations, so each
 * step runs over a batch of pixels, which lets the processor overlap them. */
#include "kernel/real_rows.h"
#include "metrics/ciede/ciede.h"

enum { BATCH = 128, BATCH_REALS = BATCH / REAL_LANES };

STATIC_ASSERT((int)FOVEA_MAX_SIDE <= (int)TALLY_CAPACITY, "a tally holds a row");

typedef struct Batch {
    Colour pixel[BATCH_REALS][2]; /* by side */
    int count;                    /* of Reals */
} Batch;

/* Each of REAL_LANES pixels from column x gets its chroma sample. */
ALWAYS_INLINE Whole load_chroma(const void *row, int x, bool subsampled, bool wide)
{
    return subsampled ? whole_load_samples_twice(row, x / 2, wide)
                      : whole_load_samples(row, x, wide);
}

ALWAYS_INLINE Colour to_rgb(Whole y, Whole cb, Whole cr, float unit)
{
    return ciede_to_rgb((Colour){real_from_whole(y) * unit, real_from_whole(cb) * unit,
                                 real_from_whole(cr) * unit});
}

/* Loads a row's last pixels, padded with zeros. The padding is equal in both pictures, so it adds
 * nothing. */
static Colour load_tail(const void *const row[3], int x, const FoveaFormat *format)
{
    int32_t samples[3][REAL_LANES] = {0};
    for (int plane = 0; plane < 3; plane++)
        for (int i = 0; x + i < format->width; i++)
            samples[plane][i] = sample_at(row[plane], (x + i) >> (plane && chroma_shift_x(format)),
                                          format->depth > 8);
    Whole planes[3];
    memcpy(planes, samples, sizeof(planes));
    return to_rgb(planes[0], planes[1], planes[2], ciede_unit(format));
}

ALWAYS_INLINE void load_batch(Batch *batch, const CiedeRows *rows, int first,
                              const FoveaFormat *format, bool wide)
{
    const float unit = wide ? ciede_unit(format) : 1;
    const bool subsampled = chroma_shift_x(format);
    const int pixels = imin(BATCH, format->width - first), whole = pixels / REAL_LANES;
    batch->count = ceil_div(pixels, REAL_LANES);
    for (int side = 0; side < 2; side++) {
        const void *const *row = rows->row[side];
        for (int i = 0, x = first; i < whole; i++, x += REAL_LANES)
            batch->pixel[i][side] = to_rgb(whole_load_samples(row[0], x, wide),
                                           load_chroma(row[1], x, subsampled, wide),
                                           load_chroma(row[2], x, subsampled, wide), unit);
        if (whole < batch->count)
            batch->pixel[whole][side] = load_tail(row, first + whole * REAL_LANES, format);
    }
}

/* Whether a batch is identical in both pictures and can be skipped, as in black bars, titles and
 * lossless parts. */
static bool is_unchanged(const CiedeRows *rows, int first, const FoveaFormat *format)
{
    const int last = imin(first + BATCH, format->width) - 1;
    for (int plane = 0; plane < 3; plane++) {
        const int shift = plane && chroma_shift_x(format);
        const size_t start = (size_t)(first >> shift) * sample_size(format);
        const size_t end = (size_t)((last >> shift) + 1) * sample_size(format);
        if (memcmp((const uint8_t *)rows->row[SIDE_REF][plane] + start,
                   (const uint8_t *)rows->row[SIDE_DIS][plane] + start, end - start) != 0)
            return false;
    }
    return true;
}

static void convert_to_lab(Batch *batch)
{
    Colour *const first = (Colour *)batch->pixel, *const end = first + 2 * batch->count;
    for (Colour *c = first; c < end; c++)
        *c = (Colour){ciede_linearise(c->x), ciede_linearise(c->y), ciede_linearise(c->z)};
    for (Colour *c = first; c < end; c++)
        *c = ciede_to_xyz(*c);
    for (Colour *c = first; c < end; c++)
        *c = ciede_to_lab(
            (Colour){ciede_compress(c->x), ciede_compress(c->y), ciede_compress(c->z)});
}

static void add_differences(Tally *tally, const Batch *batch)
{
    Real stretch[BATCH_REALS];
    ChromaPair pairs[BATCH_REALS];
    const int count = batch->count;
    for (int i = 0; i < count; i++)
        stretch[i] = ciede_stretch(batch->pixel[i][0], batch->pixel[i][1]);
    for (int i = 0; i < count; i++)
        pairs[i] = ciede_compare_chroma(batch->pixel[i][0], batch->pixel[i][1], stretch[i]);
    for (int i = 0; i < count; i++)
        tally_add(tally, ciede_difference(batch->pixel[i][0].x, batch->pixel[i][1].x, pairs[i]));
}

static uint64_t row_difference(const CiedeRows *rows, const FoveaFormat *format)
{
    Tally tally = {0};
    Batch batch;
    for (int x = 0; x < format->width; x += BATCH) {
        if (is_unchanged(rows, x, format))
            continue;
        if (format->depth > 8)
            load_batch(&batch, rows, x, format, true);
        else
            load_batch(&batch, rows, x, format, false);
        convert_to_lab(&batch);
        add_differences(&tally, &batch);
    }
    return (uint64_t)tally_total(tally);
}

void TIERED(fv_ciede_init)(CiedeDsp *dsp)
{
    dsp->row_difference = row_difference;
}
