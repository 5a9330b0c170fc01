/* The scaler's kernel. Each output recomputes the horizontal sums that it needs. With the usual few
 * taps, that costs less than a second launch and a plane between the two. */
#include "ops/scale/geometry.h"

DEVICE int scale_sample(ScaleArgs args, GLOBAL const uint8_t *input, GLOBAL const int32_t *table,
                        int x, int y)
{
    const int wide = args.from_depth > 8, peak = (1 << args.from_depth) - 1;
    GLOBAL const uint8_t *row = input + (table[args.down.firsts + y] * args.stride +
                                         (table[args.across.firsts + x] << wide));
    uint32_t total = 0;
    for (int j = 0; j < args.down.taps; j++) {
        int32_t sum = 0;
        for (int i = 0; i < args.across.taps; i++)
            sum += scale_coefficient(table, args.across, x, i) *
                   imin(read_sample(row + (j * args.stride + (i << wide)), wide), peak);
        total += (uint32_t)scale_coefficient(table, args.down, y, j) *
                 (uint32_t)finish_across(sum, args.from_depth, args.to_depth);
    }
    return finish_down(total, args.to_depth);
}

DEVICE void scale_plane(Work w, ScaleArgs args, LOCAL NoLocal *unused, GLOBAL const uint8_t *input,
                        GLOBAL uint32_t *output, GLOBAL const int32_t *table)
{
    (void)unused;
    const int word = w.group_x * WORD_GROUP + w.item, count = samples_in_word(args.grid);
    if (word * count >= args.grid.width)
        return;
    uint32_t packed = 0;
    for (int i = 0; i < count; i++) {
        const int x = imin(word * count + i, args.grid.width - 1);
        packed |= place_in_word(args.grid, scale_sample(args, input, table, x, w.group_y), i);
    }
    output[w.group_y * args.grid.pitch + word] = packed;
}

#define KERNELS(K) K(scale_plane, ScaleArgs, NoLocal, WORD_GROUP, 3)
