/* Sums one float per pixel with the same result on every back end, for terms whose range is too
 * wide for fixed point.
 *
 * The picture is cut into cells of CELL_WIDTH by CELL_HEIGHT pixels. Within a cell, the order of
 * the float additions is fixed: each column from the top down, then the columns from left to right.
 * Vector lanes and GPU items can both follow that order. The cells' sums are then added without
 * rounding, in an ExactSum, so cells may finish in any order. */
#ifndef FV_KERNEL_CELL_SUM_H
#define FV_KERNEL_CELL_SUM_H

#include "kernel/dialect.h"

/* The width lets a GPU group of 128 items cover a cell and four more columns on each side. */
enum { CELL_WIDTH = 120, CELL_HEIGHT = 16 };

enum { EXACT_BINS = 16, EXPONENTS_PER_BIN = 256 / EXACT_BINS };

/* An exact sum of up to 2^25 floats, each of which is 0 or positive and normal. A float's exponent
 * selects a bin, and its significand is added there as an integer. It starts zeroed. */
typedef struct ExactSum {
    uint64_t bins[EXACT_BINS]; /* bin i counts in units of 2^(16 i - 150) */
} ExactSum;

INLINE int exact_bin(float value)
{
    return (int)(float_bits(value) >> 23) / EXPONENTS_PER_BIN;
}

/* What a positive value adds to its bin. */
INLINE uint64_t exact_term(float value)
{
    const uint32_t bits = float_bits(value);
    return (uint64_t)((bits & 0x7fffff) | 0x800000) << ((bits >> 23) % EXPONENTS_PER_BIN);
}

#ifdef DEVICE

/* Adds one cell to `total`, given the sums of its `count` columns. Only one item of the group calls
 * it. */
DEVICE void add_cell(GLOBAL ExactSum *total, LOCAL const float *columns, int count)
{
    float sum = 0;
    for (int x = 0; x < count; x++)
        sum += columns[x];
    if (sum > 0)
        atomic_add_global64(&total->bins[exact_bin(sum)], exact_term(sum));
}

#else

/* Adds a row of cells to each of `count` totals, and zeroes `columns` for the next row. `columns`
 * holds one row of column sums for each total, `pitch` floats apart. `count` is a constant. */
INLINE void add_cells(ExactSum *totals, int count, float *columns, size_t pitch, int width)
{
    enum { MAX_COUNT = 8 };
    for (int left = 0; left < width; left += CELL_WIDTH) {
        float sums[MAX_COUNT] = {0};
        for (int x = left; x < imin(left + CELL_WIDTH, width); x++) {
            UNROLL
            for (int i = 0; i < count; i++)
                sums[i] += columns[i * pitch + x];
        }
        for (int i = 0; i < count; i++)
            if (sums[i] > 0)
                totals[i].bins[exact_bin(sums[i])] += exact_term(sums[i]);
    }
    memset(columns, 0, count * pitch * sizeof(float));
}

INLINE double exact_total(const ExactSum *sum)
{
    double total = 0;
    for (int i = 0; i < EXACT_BINS; i++)
        total += __builtin_ldexp((double)sum->bins[i], EXPONENTS_PER_BIN * i - 150);
    return total;
}

#endif

#endif
