/* SSIMULACRA 2 over rows and bands, for scalar code and every instruction set. */
#include "metrics/ssimulacra2/math.h"
#include "metrics/ssimulacra2/ssimulacra2.h"
#include "ops/filter/symmetric_rows.h"

/* A band is blurred in chunks of columns that stay in the first-level cache. */
enum { CHUNK = 112, CHUNK_PITCH = 128 };

/* A chunk after the vertical blur. Each row starts SSIMULACRA_RADIUS columns left of the chunk. */
typedef struct Chunk {
    _Alignas(CACHE_LINE) float planes[BLURRED_PLANES][SSIMULACRA_BAND * CHUNK_PITCH];
} Chunk;

/* Makes the channels from `first` to `last`, which are constants. */
ALWAYS_INLINE void convert(float *const to[XYB_CHANNELS], size_t pitch, const RgbRows *rgb,
                           int width, int first, int last)
{
    const RgbRows from = *rgb;
    float *const rows[XYB_CHANNELS] = {to[0], to[1], to[2]};
    for (int x = 0; x < width; x += REAL_LANES) {
        Real xyb[2][XYB_CHANNELS];
        UNROLL
        for (int side = 0; side < 2; side++) {
            float *const *row = from.row[side];
            const Real pixel[3] = {real_load(row[0] + x), real_load(row[1] + x),
                                   real_load(row[2] + x)};
            ssimulacra_to_xyb(pixel, from.may_be_negative, last == CHANNEL_B, xyb[side]);
        }
        UNROLL
        for (int c = first; c <= last; c++) {
            if (!rows[c])
                continue;
            real_store(rows[c] + x, xyb[SIDE_REF][c] + xyb[SIDE_DIS][c]);
            real_store(rows[c] + pitch + x, xyb[SIDE_REF][c] - xyb[SIDE_DIS][c]);
        }
    }
}

static void to_xyb(float *const to[XYB_CHANNELS], size_t pitch, const RgbRows *rgb, int width)
{
    if (to[CHANNEL_B])
        convert(to, pitch, rgb, width, CHANNEL_X, CHANNEL_B);
    else if (to[CHANNEL_X])
        convert(to, pitch, rgb, width, CHANNEL_X, CHANNEL_Y);
    else
        convert(to, pitch, rgb, width, CHANNEL_Y, CHANNEL_Y);
}

static void halve(float *to, const float *upper, const float *lower, int width)
{
    halve_row(to, upper, lower, width);
}

/* Row y of the band, from -SSIMULACRA_RADIUS. */
ALWAYS_INLINE const float *band_row(const SsimulacraBand *band, int y)
{
    const int row = y + SSIMULACRA_RADIUS;
    return band->blocks[row / SSIMULACRA_BAND] + row % SSIMULACRA_BAND * 2 * band->pitch;
}

/* A column's window slides through registers. `squared` is a constant. */
ALWAYS_INLINE void blur_column(float *to, const SsimulacraBand *band, ptrdiff_t x, bool squared)
{
    Real column[2 * SSIMULACRA_BAND];
    UNROLL
    for (int i = 0; i < 2 * SSIMULACRA_BAND; i++) {
        column[i] = real_load(band_row(band, i - SSIMULACRA_RADIUS) + x);
        if (squared)
            column[i] *= column[i];
        const int y = i - 2 * SSIMULACRA_RADIUS;
        if (y >= 0)
            real_store(to + y * CHUNK_PITCH, ssimulacra_blur(column + y));
    }
}

NOINLINE void blur_down(Chunk *chunk, const SsimulacraBand *given, int left, int width)
{
    const SsimulacraBand band = *given;
    for (int plane = BLURRED_SUM; plane <= BLURRED_DIFFERENCE; plane++) {
        const ptrdiff_t first = plane * (ptrdiff_t)band.pitch + left - SSIMULACRA_RADIUS;
        for (int x = 0; x < width + 2 * SSIMULACRA_RADIUS; x += REAL_LANES)
            blur_column(chunk->planes[plane] + x, &band, first + x, false);
        for (int x = 0; x < width + 2 * SSIMULACRA_RADIUS; x += REAL_LANES)
            blur_column(chunk->planes[BLURRED_SUM_SQUARE + plane] + x, &band, first + x, true);
    }
}

/* The horizontal blur, in place. It moves the chunk's first column to the start of each row. */
NOINLINE void blur_across(Chunk *chunk, int width)
{
    for (int x = 0; x < width; x += REAL_LANES) {
        for (int plane = 0; plane < BLURRED_PLANES; plane++) {
            UNROLL
            for (int y = 0; y < SSIMULACRA_BAND; y++) {
                float *at = &chunk->planes[plane][y * CHUNK_PITCH + x];
                Real window[2 * SSIMULACRA_RADIUS + 1];
                load_window(window, at + SSIMULACRA_RADIUS, SSIMULACRA_RADIUS);
                real_store(at, ssimulacra_blur(window));
            }
        }
    }
}

ALWAYS_INLINE void add_errors(const Chunk *chunk, const SsimulacraBand *given, int left, int width,
                              bool writes_map)
{
    const SsimulacraBand band = *given;
    for (int x = 0; x < width; x += REAL_LANES) {
        Real sums[SSIMULACRA_SUMS];
        UNROLL
        for (int i = 0; i < SSIMULACRA_SUMS; i++)
            sums[i] = real_load(band.column_sums + i * band.pitch + left + x);

        UNROLL
        for (int y = 0; y < SSIMULACRA_BAND; y++) {
            if (y == band.rows)
                break;
            const float *pixel = band_row(&band, y) + left + x;
            Real blurred[BLURRED_PLANES], errors[ERROR_KINDS];
            UNROLL
            for (int plane = 0; plane < BLURRED_PLANES; plane++)
                blurred[plane] = real_load(&chunk->planes[plane][y * CHUNK_PITCH + x]);
            ssimulacra_errors(real_load(pixel), real_load(pixel + band.pitch), blurred, errors);
            ssimulacra_accumulate(errors, sums);
            if (writes_map) {
                const Real weighted = ssimulacra_weigh(errors, band.layer);
                memcpy(band.map + (size_t)y * band.layer->width + left + x, &weighted,
                       imin(REAL_LANES, width - x) * sizeof(float));
            }
        }

        UNROLL
        for (int i = 0; i < SSIMULACRA_SUMS; i++)
            real_store(band.column_sums + i * band.pitch + left + x, sums[i]);
    }
}

static void compare(const SsimulacraBand *band)
{
    Chunk chunk;
    for (int left = 0; left < band->layer->width; left += CHUNK) {
        const int width = imin(CHUNK, band->layer->width - left);
        blur_down(&chunk, band, left, (int)align_up(width, REAL_LANES));
        blur_across(&chunk, width);
        if (band->map)
            add_errors(&chunk, band, left, width, true);
        else
            add_errors(&chunk, band, left, width, false);
    }
}

void TIERED(fv_ssimulacra_init)(SsimulacraDsp *dsp)
{
    dsp->to_xyb = to_xyb;
    dsp->halve = halve;
    dsp->compare = compare;
}
