/* SSIM's row functions, for scalar code and every instruction set. */
#include "kernel/real_rows.h"
#include "metrics/ssim/ssim.h"

enum { STRIP = 128, HALO = MAX_REAL_LANES };

STATIC_ASSERT((int)HALO >= (int)SSIM_RIM, "the halo completes a strip's last window");
STATIC_ASSERT(HALO + 2 * MAX_REAL_LANES <= SSIM_PADDING, "vectors stay within the padding");

/* A piece of a band with its columns filtered, which fits the first-level cache. */
typedef struct Strip {
    _Alignas(CACHE_LINE) float moment[SSIM_BAND][SSIM_MOMENTS][STRIP + HALO];
} Strip;

static void convert_8bit(float *to, const void *row, int width, float unit)
{
    real_convert_row(to, row, width, unit, false);
}

static void convert_16bit(float *to, const void *row, int width, float unit)
{
    real_convert_row(to, row, width, unit, true);
}

ALWAYS_INLINE void add_rows(int32_t *sums, const Plane *plane, int first, int count, int width,
                            int height, bool wide)
{
    memset(sums, 0, width * sizeof(*sums));
    for (int y = first; y < first + count; y++) {
        const void *row = plane_row(plane, mirror_with_edge(y, height));
        int x = 0;
        for (; x + REAL_LANES <= width; x += REAL_LANES)
            *(Whole *)(sums + x) += whole_load_samples(row, x, wide);
        for (; x < width; x++)
            sums[x] += sample_at(row, x, wide);
    }
}

static void add_rows_8bit(int32_t *sums, const Plane *plane, int first, int count, int width,
                          int height)
{
    add_rows(sums, plane, first, count, width, height, false);
}

static void add_rows_16bit(int32_t *sums, const Plane *plane, int first, int count, int width,
                           int height)
{
    add_rows(sums, plane, first, count, width, height, true);
}

static void halve(float *restrict to, const float *const rows[SSIM_LOWPASS_TAPS], int width,
                  float *restrict line)
{
    Real v[SSIM_LOWPASS_TAPS];
    for (int x = 0; x < width; x += REAL_LANES) {
        UNROLL
        for (int i = 0; i < SSIM_LOWPASS_TAPS; i++)
            v[i] = real_load(rows[i] + x);
        real_store(line + x, ssim_lowpass(v));
    }
    for (int i = 1; i <= SSIM_LOWPASS_RADIUS; i++) {
        line[-i] = line[mirror_with_edge(-i, width)];
        line[width - 1 + i] = line[mirror_with_edge(width - 1 + i, width)];
    }
    for (int x = 0; 2 * x < width; x += REAL_LANES) {
        UNROLL
        for (int i = 0; i < SSIM_LOWPASS_TAPS; i++)
            v[i] = real_load_alternate(line + 2 * x - SSIM_LOWPASS_RADIUS + (i & ~1), i & 1);
        real_store(to + x, ssim_lowpass(v));
    }
}

/* Fills the strip's columns from `first` to `end`; its column 0 is the band's column `origin`. */
NOINLINE void filter_columns(Strip *strip, const SsimBand *band, int origin, int first, int end)
{
    for (int x = first; x < end; x += REAL_LANES) {
        UNROLL
        for (int moment = 0; moment < SSIM_MOMENTS; moment++) {
            Real v[SSIM_BAND_READS];
            UNROLL
            for (int y = 0; y < SSIM_BAND_READS; y++) {
                v[y] = ssim_moment(moment, real_load(band->ref[y] + origin + x),
                                   real_load(band->dis[y] + origin + x));
                if (y >= SSIM_RIM)
                    real_store(&strip->moment[y - SSIM_RIM][moment][x],
                               ssim_window(&v[y - SSIM_RIM]));
            }
        }
    }
}

/* Scores the `count` windows from column x of the strip's row y. */
ALWAYS_INLINE void score_windows(Tally tallies[SSIM_TERMS], const Strip *strip, int x, int y,
                                 int count, int wanted)
{
    Real moments[SSIM_MOMENTS], v[SSIM_WINDOW];
    UNROLL
    for (int moment = 0; moment < SSIM_MOMENTS; moment++) {
        UNROLL
        for (int i = 0; i < SSIM_WINDOW; i++)
            v[i] = real_load(&strip->moment[y][moment][x + i]);
        moments[moment] = ssim_window(v);
    }
    UNROLL
    for (int term = 0; term < SSIM_TERMS; term++) {
        if (wanted >> term & 1) {
            const Whole value = ssim_term(term, moments);
            tally_add(&tallies[term], count < REAL_LANES ? whole_keep_first(value, count) : value);
        }
    }
}

ALWAYS_INLINE void score_strip(int64_t sums[SSIM_TERMS], const Strip *strip, int columns, int rows,
                               int wanted)
{
    Tally tallies[SSIM_TERMS] = {0};
    for (int y = 0; y < rows; y++) {
        int x = 0;
        for (; x + REAL_LANES <= columns; x += REAL_LANES)
            score_windows(tallies, strip, x, y, REAL_LANES, wanted);
        if (x < columns)
            score_windows(tallies, strip, x, y, columns - x, wanted);
    }
    UNROLL
    for (int term = 0; term < SSIM_TERMS; term++)
        if (wanted >> term & 1)
            sums[term] += tally_total(tallies[term]);
}

static void score_band(int64_t sums[SSIM_TERMS], const SsimBand *band, const SsimLevel *level)
{
    assert(band->rows > 0 && band->rows <= SSIM_BAND);
    Strip strip;
    filter_columns(&strip, band, 0, 0, HALO);
    for (int x = 0; x < level->width - SSIM_RIM; x += STRIP) {
        /* One strip's halo is the start of the next. */
        for (int y = 0; x && y < SSIM_BAND; y++)
            for (int moment = 0; moment < SSIM_MOMENTS; moment++)
                memcpy(strip.moment[y][moment], &strip.moment[y][moment][STRIP],
                       HALO * sizeof(float));

        const int columns = imin(STRIP, level->width - SSIM_RIM - x);
        filter_columns(&strip, band, x, HALO, HALO + columns);
        if (level->wanted == SSIM_WANT_INDEX)
            score_strip(sums, &strip, columns, band->rows, SSIM_WANT_INDEX);
        else if (level->wanted == SSIM_WANT_DETAIL)
            score_strip(sums, &strip, columns, band->rows, SSIM_WANT_DETAIL);
        else
            score_strip(sums, &strip, columns, band->rows, SSIM_WANT_ALL);
    }
}

void TIERED(fv_ssim_init)(SsimDsp *dsp, int depth)
{
    dsp->convert = depth > 8 ? convert_16bit : convert_8bit;
    dsp->add_rows = depth > 8 ? add_rows_16bit : add_rows_8bit;
    dsp->halve = halve;
    dsp->score_band = score_band;
}
