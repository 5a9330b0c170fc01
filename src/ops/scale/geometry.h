/* The scaler's tables and arithmetic, for the host and the kernel. */
#ifndef FV_OPS_SCALE_GEOMETRY_H
#define FV_OPS_SCALE_GEOMETRY_H

#include "kernel/dialect.h"
#include "ops/word.h"

/* The coefficients of an output sum to 2 to these powers. */
enum { ACROSS_BITS = 14, DOWN_BITS = 12 };

/* Where one axis lies in the table, which is counted in 32-bit words. Output i reads `taps` samples
 * from index table[firsts + i] on. Its coefficients 2k and 2k + 1 are the low and the high half of
 * table[pairs + k * padded + i]. */
typedef struct ScaleAxis {
    int taps;
    int padded; /* outputs, with room for whole vectors */
    int firsts, pairs;
} ScaleAxis;

typedef struct ScaleArgs {
    WordGrid grid;
    int stride;
    int from_depth, to_depth;
    ScaleAxis across, down;
} ScaleArgs;

INLINE int scale_coefficient(GLOBAL const int32_t *table, ScaleAxis axis, int output, int tap)
{
    return (int16_t)(table[axis.pairs + tap / 2 * axis.padded + output] >> tap % 2 * 16);
}

/* The precision of the values between the two passes, in bits, not counting the sign. */
INLINE int middle_bits(int to_depth)
{
    return to_depth > 14 ? 19 : 15;
}

INLINE int across_shift(int from_depth, int to_depth)
{
    return from_depth + ACROSS_BITS - middle_bits(to_depth);
}

INLINE int down_shift(int to_depth)
{
    return middle_bits(to_depth) + DOWN_BITS - to_depth;
}

/* Ends the horizontal pass. Like libswscale, it truncates and has no lower limit. */
INLINE int finish_across(int32_t sum, int from_depth, int to_depth)
{
    return imin(sum >> across_shift(from_depth, to_depth), (1 << middle_bits(to_depth)) - 1);
}

/* Ends the vertical pass. A sum of 19-bit values can pass 2^31. Like libswscale, this centres the
 * sum on zero to make it fit, and lets it wrap if it still does not. */
INLINE int finish_down(uint32_t sum, int to_depth)
{
    const int shift = down_shift(to_depth), centre = 1 << 30;
    const int32_t centred = (int32_t)(sum + (1u << (shift - 1)) - (uint32_t)centre);
    return iclip((centred >> shift) + (centre >> shift), 0, (1 << to_depth) - 1);
}

#endif
