/* The colour operation on a device. */
#include "ops/colour/geometry.h"
#include "ops/colour/quad.h"

DEVICE void colour_convert(Work w, ColourArgs args, LOCAL NoLocal *unused,
                           GLOBAL const uint8_t *luma, GLOBAL const uint8_t *cb,
                           GLOBAL const uint8_t *cr, GLOBAL float *output)
{
    (void)unused;
    const int quads_across = COLOUR_TILE_WIDTH / 2, length = colour_row_length(args.width);
    const int left = w.group_x * COLOUR_TILE_WIDTH + w.item % quads_across * 2;
    const int top = w.group_y * COLOUR_TILE_HEIGHT + w.item / quads_across * 2;
    if (left >= length || top >= args.height)
        return;

    const Quad quad = colour_signal_quad(&args, luma, cb, cr, left < args.width ? left : 0, top);
    const size_t plane = (size_t)length * (size_t)args.height;
    UNROLL
    for (int y = 0; y < 2; y++) {
        if (top + y == args.height)
            continue; /* with a return, Intel's OpenCL keeps the quad in scratch memory */
        const Rgb even = colour_light(&args.light, quad.at[y][0]);
        const Rgb odd = colour_light(&args.light, quad.at[y][1]);
        const float evens[3] = {even.r, even.g, even.b}, odds[3] = {odd.r, odd.g, odd.b};
        GLOBAL float *to = output + (size_t)(top + y) * (size_t)length + left;
        UNROLL
        for (int i = 0; i < 3; i++) {
            u32x2 pair;
            pair.x = left < args.width ? float_bits(evens[i]) : 0;
            pair.y = left + 1 < args.width ? float_bits(odds[i]) : 0;
            *(GLOBAL u32x2 *)(to + plane * (size_t)i) = pair;
        }
    }
}

DEVICE void colour_convert_grey(Work w, ColourArgs args, LOCAL NoLocal *unused,
                                GLOBAL const uint8_t *luma, GLOBAL float *output)
{
    args.grey = 1; /* already so; lets the compiler drop the other paths */
    colour_convert(w, args, unused, luma, luma, luma, output);
}

#define KERNELS(K)                                                                                 \
    K(colour_convert, ColourArgs, NoLocal, COLOUR_GROUP, 4)                                        \
    K(colour_convert_grey, ColourArgs, NoLocal, COLOUR_GROUP, 2)
