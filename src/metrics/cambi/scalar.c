/* CAMBI's row functions in plain C. */
#include "metrics/cambi/cambi.h"

static void to_10_bits_8bit(uint16_t *luma, const void *samples, int width, int depth)
{
    (void)depth;
    for (int x = 0; x < width; x++)
        luma[x] = (uint16_t)cambi_to_10_bits(sample_at(samples, x, false), 8);
}

static void to_10_bits_16bit(uint16_t *luma, const void *samples, int width, int depth)
{
    for (int x = 0; x < width; x++)
        luma[x] = (uint16_t)cambi_to_10_bits(sample_at(samples, x, true), depth);
}

static void undither(uint16_t *luma, const uint16_t *row, const uint16_t *below, int width)
{
    for (int x = 0; x < width; x++)
        luma[x] = (uint16_t)(row[x] + row[x + 1] + below[x] + below[x + 1]) >> 2;
}

static void count_equal(uint16_t *sums, uint16_t *history, const uint16_t *row,
                        const uint16_t *below, int width)
{
    for (int x = 0; x < width; x++) {
        const int equal = (row[x] == row[x + 1]) & (row[x] == below[x]);
        sums[x] += equal - (history[x] >> 15);
        history[x] = (uint16_t)(history[x] << 1 | equal << (16 - CAMBI_MASK_SIDE));
    }
}

static void mark_flat(uint16_t *codes, const uint16_t *luma, const uint16_t *sums, int width,
                      int threshold)
{
    for (int x = 0; x < width; x++) {
        uint16_t sum = 0;
        UNROLL
        for (int i = -CAMBI_MASK_RADIUS; i <= CAMBI_MASK_RADIUS; i++)
            sum += sums[x + i];
        codes[x] = luma[x] | (sum > threshold ? CAMBI_FLAT : 0);
    }
}

static void halve(uint16_t *to, const uint16_t *from, int width)
{
    for (int x = 0; x < width; x++)
        to[x] = from[2 * x];
}

static void mode(uint16_t *codes, const uint16_t *before, const uint16_t *middle,
                 const uint16_t *after, int width)
{
    for (int x = 0; x < width; x++)
        codes[x] = (uint16_t)cambi_mode(before[x], middle[x], after[x]);
}

static CambiRange to_levels(uint16_t *levels, const uint16_t *codes, int width, CambiRange counted)
{
    CambiRange range = {CAMBI_LEVELS, CAMBI_UNCOUNTED};
    for (int x = 0; x < width; x++) {
        const int level = cambi_level(codes[x], counted);
        levels[x] = (uint16_t)level;
        range.low = imin(range.low, level == CAMBI_UNCOUNTED ? CAMBI_LEVELS : level);
        range.high = imax(range.high, level);
    }
    return range;
}

static void count_pixel(const CambiCounts *counts, int level, int x, int change)
{
    if (level == CAMBI_UNCOUNTED)
        return;
    uint16_t *around = counts->at + level * counts->pitch + x;
    for (int radius = counts->radius, i = -radius; i <= radius; i++)
        around[i] += change;
}

static void slide(const CambiCounts *counts, const uint16_t *entering, const uint16_t *leaving,
                  int width)
{
    for (int x = 0; x < width; x++) {
        if (entering[x] != leaving[x]) {
            count_pixel(counts, entering[x], x, 1);
            count_pixel(counts, leaving[x], x, -1);
        }
    }
}

static float contrast_at(int level, int x, const CambiCounts *counts, const CambiState *state)
{
    const ptrdiff_t pitch = counts->pitch;
    const uint16_t *same = counts->at + level * pitch + x;
    float largest = 0;
    for (int d = 1; d <= state->step_count; d++) {
        const CambiStep *step = &state->steps[d - 1];
        const int other = imax(same[d * pitch], same[-d * pitch]);
        if (other && cambi_within(level, step->visible)) {
            const float contrast = cambi_contrast(step->weight, *same, other, state->reciprocals);
            largest = contrast > largest ? contrast : largest;
        }
    }
    return largest;
}

static int contrasts(float *to, const uint16_t *levels, int width, const CambiCounts *counts,
                     const CambiState *state, bool dense)
{
    int count = 0;
    for (int x = 0; x < width; x++) {
        to[count] = levels[x] == CAMBI_UNCOUNTED ? 0 : contrast_at(levels[x], x, counts, state);
        count += dense || to[count] > 0;
    }
    return count;
}

static size_t sum_from(CambiSum *sum, const float *list, size_t count, float least)
{
    size_t added = 0;
    for (size_t i = 0; i < count; i++) {
        if (list[i] >= least) {
            sum->whole += cambi_whole(list[i]);
            sum->fraction += cambi_fraction(list[i]);
            added++;
        }
    }
    return added;
}

void fv_cambi_init_dsp(void *table, const FoveaFormat *format, unsigned cpu_flags)
{
    CambiDsp *dsp = table;
    *dsp = (CambiDsp){
        .to_10_bits = format->depth > 8 ? to_10_bits_16bit : to_10_bits_8bit,
        .undither = undither,
        .count_equal = count_equal,
        .mark_flat = mark_flat,
        .halve = halve,
        .mode = mode,
        .to_levels = to_levels,
        .slide = slide,
        .contrasts = contrasts,
        .sum_from = sum_from,
    };
    INIT_X86_AND_NEON(cpu_flags, fv_cambi_init, dsp, format->depth);
}
