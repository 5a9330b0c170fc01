/* For kernels in which each item writes one 32-bit word of a plane: four samples, or two wide ones.
 * A row of groups covers one row of the plane. */
#ifndef FV_OPS_WORD_H
#define FV_OPS_WORD_H

#include "kernel/dialect.h"

enum { WORD_GROUP = 128 };

typedef struct WordGrid {
    int width; /* in samples */
    int pitch; /* in words */
    int wide;  /* samples have 16 bits */
} WordGrid;

INLINE int samples_in_word(WordGrid grid)
{
    return grid.wide ? 2 : 4;
}

INLINE int word_groups(WordGrid grid)
{
    return ceil_div(ceil_div(grid.width, samples_in_word(grid)), WORD_GROUP);
}

/* Shifts a value to the position of sample i in a word. */
INLINE uint32_t place_in_word(WordGrid grid, int value, int i)
{
    return (uint32_t)value << (grid.wide ? 16 : 8) * i;
}

INLINE int read_sample(GLOBAL const uint8_t *at, bool wide)
{
    return wide ? *(GLOBAL const uint16_t *)at : *at;
}

#endif
