/* XPSNR in 16-bit lanes, for every instruction set. The file that includes this defines Words and
 * Pairs, which are vectors of int16_t and of half as many int32_t, and these:
 *
 *   words_abs(a), pairs_abs(a)
 *   dot(a, b)             the products of two Words, added in pairs
 *   weights(even, odd)    Words that alternate between the two */
#include "metrics/xpsnr/xpsnr.h"

/* The depths that fit 16-bit lanes. With cells of one sample (fine), the spatial filter reaches 12
 * times the peak. With cells of 2x2 (coarse), the temporal difference of a column reaches 4
 * times. */
enum { MAX_FINE_DEPTH = 11, MAX_COARSE_DEPTH = 13 };

typedef uint32_t Sums __attribute__((vector_size(sizeof(Pairs))));

ALWAYS_INLINE Words load(const uint8_t *row, int x, bool wide)
{
    return (Words)v_load_samples(row, x, wide);
}

ALWAYS_INLINE Words load_column(const uint8_t *a, const uint8_t *b, int x, bool wide)
{
    return load(a, x, wide) + load(b, x, wide);
}

ALWAYS_INLINE void add_at(uint32_t *sums, int x, Pairs pairs)
{
    Sums sum;
    memcpy(&sum, sums + x / 2, sizeof(sum));
    sum += (Sums)pairs;
    memcpy(sums + x / 2, &sum, sizeof(sum));
}

/* Zeroes all but the pairs of the last `columns` columns. */
ALWAYS_INLINE Pairs keep_last(Pairs pairs, int columns)
{
    static const int32_t masks[32] = {[16] = -1, -1, -1, -1, -1, -1, -1, -1,
                                      -1,        -1, -1, -1, -1, -1, -1, -1};
    Pairs mask;
    memcpy(&mask, masks + 16 - (LANES16 - columns) / 2, sizeof(mask));
    return pairs & mask;
}

/* Adds the expression `pairs`, which reads `x`, for the columns from `first` to before `end`. Both
 * are even, and a vector or more apart; the last vector overlaps the one before. */
#define ADD_PAIRS(sums, first, end, pairs)                                                         \
    do {                                                                                           \
        int x = (first);                                                                           \
        for (; x < (end) - LANES16; x += LANES16)                                                  \
            add_at(sums, x, pairs);                                                                \
        const int left = (end) - x;                                                                \
        x = (end) - LANES16;                                                                       \
        add_at(sums, x, keep_last(pairs, left));                                                   \
    } while (0)

/* 16 times the sample, less its binomial blur. */
ALWAYS_INLINE Pairs fine_spatial(const XpsnrWindow *window, int x, bool wide)
{
    const uint8_t *above = window->row[0], *own = window->row[1], *below = window->row[2];
    const Words corners =
        load_column(above, below, x - 1, wide) + load_column(above, below, x + 1, wide);
    const Words edges =
        load_column(above, below, x, wide) + load(own, x - 1, wide) + load(own, x + 1, wide);
    return dot(words_abs(load(own, x, wide) * 12 - (edges + edges + corners)), weights(1, 1));
}

ALWAYS_INLINE Pairs coarse_spatial(const XpsnrWindow *window, int x, bool wide)
{
    Words own[3], next[3], outer[3]; /* by cell: left, this and right */
    UNROLL
    for (int i = 0; i < 3; i++) {
        own[i] = load_column(window->row[2], window->row[3], x + 2 * i - 2, wide);
        next[i] = load_column(window->row[1], window->row[4], x + 2 * i - 2, wide);
        outer[i] = load_column(window->row[0], window->row[5], x + 2 * i - 2, wide);
    }
    const Pairs left =
        dot(own[0], weights(1, 3)) + dot(next[0], weights(1, 2)) + dot(outer[0], weights(0, 1));
    const Pairs right =
        dot(own[2], weights(3, 1)) + dot(next[2], weights(2, 1)) + dot(outer[2], weights(1, 0));
    const Pairs middle =
        dot(own[1], weights(12, 12)) - dot(next[1], weights(3, 3)) - dot(outer[1], weights(1, 1));
    return pairs_abs(middle - left - right);
}

ALWAYS_INLINE Pairs spatial(const XpsnrWindow *window, int x, int step, bool wide)
{
    return step == 1 ? fine_spatial(window, x, wide) : coarse_spatial(window, x, wide);
}

ALWAYS_INLINE void add_spatial(uint32_t *sums, XpsnrWindow window, int width, int step, bool wide)
{
    int end = (width - step) & ~1;
    if (end - 2 < LANES16) {
        end = step;
    } else {
        add_spatial_from(step, 2, sums, window, width, step, wide);
        ADD_PAIRS(sums, 2, end, spatial(&window, x, step, wide));
    }
    add_spatial_from(end, width - step, sums, window, width, step, wide);
}

ALWAYS_INLINE Words load_cells(const uint8_t *const rows[2], int x, int step, bool wide)
{
    return step == 1 ? load(rows[0], x, wide) : load_column(rows[0], rows[1], x, wide);
}

ALWAYS_INLINE Pairs temporal(const XpsnrHistory *history, int x, int step, bool wide)
{
    Words change = load_cells(history->row[0], x, step, wide) +
                   load_cells(history->row[1], x, step, wide) * (int16_t)history->previous;
    if (history->before_previous)
        change += load_cells(history->row[2], x, step, wide);
    return step == 1 ? dot(words_abs(change), weights(1, 1))
                     : pairs_abs(dot(change, weights(1, 1)));
}

ALWAYS_INLINE void add_temporal(uint32_t *sums, XpsnrHistory history, int width, int step,
                                bool wide)
{
    const int end = width < LANES16 ? 0 : width & ~1;
    if (end)
        ADD_PAIRS(sums, 0, end, temporal(&history, x, step, wide));
    add_temporal_from(end, sums, history, width, step, wide);
}

ALWAYS_INLINE Pairs squared_error(const uint8_t *ref, const uint8_t *dis, int x, bool wide)
{
    const Words error = load(ref, x, wide) - load(dis, x, wide);
    return dot(error, error);
}

ALWAYS_INLINE void add_squared_error(uint32_t *sums, const uint8_t *ref, const uint8_t *dis,
                                     int width, bool wide)
{
    const int end = width < LANES16 ? 0 : width & ~1;
    if (end)
        ADD_PAIRS(sums, 0, end, squared_error(ref, dis, x, wide));
    add_squared_error_from(end, sums, ref, dis, width, wide);
}

#include "metrics/xpsnr/table.h"
