/* CAMBI's arithmetic for one pixel.
 *
 * Banding is a small step in luma between two flat areas. CAMBI marks the pixels that lie in flat
 * areas, and removes noise with a mode filter. Then, for each flat pixel and each visible step
 * size, it counts the pixels in a window that have the same luma, and those that are one step away.
 * The pixel's contrast is high if both counts are. The largest contrasts of five scales are
 * averaged.
 *
 * A pixel is held in 16 bits, in one of two forms. Its `code` is its 10-bit luma, with CAMBI_FLAT
 * set if it lies in a flat area. Its `level` is luma + CAMBI_MAX_STEPS if it is flat and can take
 * part in a visible step. Otherwise the level is CAMBI_UNCOUNTED, and it is never counted. */
#ifndef FV_METRICS_CAMBI_MATH_H
#define FV_METRICS_CAMBI_MATH_H

#include "kernel/dialect.h"

enum {
    CAMBI_SCALES = 5,
    CAMBI_MASK_RADIUS = 3,
    CAMBI_MASK_SIDE = 2 * CAMBI_MASK_RADIUS + 1,
    CAMBI_MAX_WINDOW = 255, /* so that a count fits 16 bits */
    CAMBI_MAX_STEPS = 32,
    CAMBI_BATCH = 4, /* steps that fast code handles at once */

    CAMBI_FLAT = 0x8000,
    CAMBI_LUMA = CAMBI_FLAT - 1,
    CAMBI_MAX_LUMA = 1024, /* not 1023, since deeper samples can round up */
    CAMBI_UNCOUNTED = 0,
    CAMBI_LEVELS = CAMBI_MAX_LUMA + 2 * CAMBI_MAX_STEPS + 1,

    CAMBI_FRACTION_BITS = 24,
    CAMBI_DIGITS = 3,
    CAMBI_DIGIT_BITS = 10,
    CAMBI_BINS = 1 << CAMBI_DIGIT_BITS,
    CAMBI_KEY_UNIT = 4, /* spreads the 28 bits that differ over all digits */
};

/* Levels from `low` to `high`, which is empty if low > high. */
typedef struct CambiRange {
    int low, high;
} CambiRange;

/* The levels at which a step is visible, and its weight. Entry i of a table is for a step of i + 1
 * codes. */
typedef struct CambiStep {
    CambiRange visible;
    float weight;
} CambiStep;

/* The exact sum of contrasts, whose whole parts and fractions are added apart. */
typedef struct CambiSum {
    uint64_t whole, fraction;
} CambiSum;

INLINE bool cambi_within(int level, CambiRange range)
{
    return level >= range.low && level <= range.high;
}

INLINE int cambi_halved(int size, int times)
{
    return ((size - 1) >> times) + 1;
}

INLINE int cambi_to_10_bits(int sample, int depth)
{
    return depth == 8 ? sample * 4 : (sample * (1 << (16 - depth)) + 32) >> 6;
}

/* The mode of three codes: the luma that occurs twice, or else the lowest. The middle code's
 * CAMBI_FLAT flag is kept. */
INLINE int cambi_mode(int before, int middle, int after)
{
    const int a = before & CAMBI_LUMA, b = middle & CAMBI_LUMA, c = after & CAMBI_LUMA;
    /* The lowest wins, unless the highest occurs twice. */
    const int low = imin(a, c), high = imax(a, c), lowest = imin(low, b);
    const int median = imax(low, imin(high, b)), highest = imax(high, b);
    return (median == highest ? highest : lowest) | (middle & CAMBI_FLAT);
}

INLINE int cambi_level(int code, CambiRange counted)
{
    const int level = code - CAMBI_FLAT + CAMBI_MAX_STEPS;
    return cambi_within(level, counted) ? level : CAMBI_UNCOUNTED;
}

/* weight * same * other / (same + other), from the counts of a pixel's own level and of the one a
 * step away. The first product is exact. The result is 0, or from 1/2 to 2^18. */
INLINE float cambi_contrast(float weight, int same, int other, GLOBAL const float *reciprocals)
{
    return weight * (float)same * (float)other * reciprocals[same + other];
}

INLINE uint32_t cambi_whole(float contrast)
{
    return (uint32_t)(int)contrast;
}

INLINE uint32_t cambi_fraction(float contrast)
{
    return (uint32_t)(int)((contrast - (float)(int)contrast) * (float)(1 << CAMBI_FRACTION_BITS));
}

/* Positive floats sort as their bits do, so the largest contrasts are found by radix selection on
 * those bits. This is the position of a digit; digit 0 is the highest. */
INLINE int cambi_digit_shift(int digit)
{
    return (CAMBI_DIGITS - 1 - digit) * CAMBI_DIGIT_BITS;
}

/* From a contrast other than 0 to an integer of CAMBI_DIGITS digits, and back. */
INLINE uint32_t cambi_key(float contrast)
{
    return (float_bits(contrast) - float_bits(0.5f)) * CAMBI_KEY_UNIT;
}

INLINE float cambi_from_key(uint32_t key)
{
    return bits_float(key / CAMBI_KEY_UNIT + float_bits(0.5f));
}

#endif
