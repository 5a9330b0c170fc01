/* For kernels: the R'G'B' signal of a quad, which is two by two pixels that share most of their
 * chroma samples. */
#ifndef FV_OPS_COLOUR_QUAD_H
#define FV_OPS_COLOUR_QUAD_H

#include "ops/colour/math.h"

/* Both are indexed by row, then column. */
typedef struct Quad {
    Rgb at[2][2];
} Quad;

typedef struct PlaneQuad {
    float at[2][2];
} PlaneQuad;

DEVICE float colour_code(PRIVATE const ColourArgs *args, GLOBAL const uint8_t *plane, int stride,
                         int x, int y)
{
    const uint32_t row = (uint32_t)y * (uint32_t)stride;
    const uint32_t code = args->wide ? ((GLOBAL const uint16_t *)plane)[row / 2 + (uint32_t)x]
                                     : plane[row + (uint32_t)x];
    /* Converts to float by placing the code in the significand of 2^23. That is exact, and faster
     * than the conversion instruction. */
    return bits_float(code | 0x4b000000u) - 8388608.0f;
}

DEVICE PlaneQuad colour_code_quad(PRIVATE const ColourArgs *args, GLOBAL const uint8_t *plane,
                                  int stride, int left, int top)
{
    PlaneQuad codes;
    UNROLL
    for (int i = 0; i < 4; i++)
        codes.at[i / 2][i % 2] =
            colour_code(args, plane, stride, imin(left + i % 2, args->width - 1),
                        imin(top + i / 2, args->height - 1));
    return codes;
}

DEVICE float colour_chroma_code(PRIVATE const ColourArgs *args, GLOBAL const uint8_t *plane, int x,
                                int y)
{
    return colour_code(args, plane, args->chroma_stride, iclip(x, 0, args->chroma_width - 1),
                       iclip(y, 0, args->chroma_height - 1));
}

typedef struct ChromaColumn {
    float at[2];
} ChromaColumn;

/* Chroma column x, at the luma rows `top` and `top` + 1. */
DEVICE ChromaColumn colour_chroma_column(PRIVATE const ColourArgs *args,
                                         GLOBAL const uint8_t *plane, int x, int top, bool bicubic)
{
    ChromaColumn column;
    if (!args->shift_y) {
        column.at[0] = colour_centred(args, colour_chroma_code(args, plane, x, top));
        column.at[1] = colour_centred(args, colour_chroma_code(args, plane, x, top + 1));
    } else if (bicubic) {
        float c[5];
        UNROLL
        for (int i = 0; i < 5; i++)
            c[i] = colour_chroma_code(args, plane, x, top / 2 + i - 2);
        column.at[0] = colour_quarter_way(c[3], c[2], c[1], c[0]) - args->chroma_zero;
        column.at[1] = colour_quarter_way(c[1], c[2], c[3], c[4]) - args->chroma_zero;
    } else {
        float c[3];
        UNROLL
        for (int i = 0; i < 3; i++)
            c[i] = colour_centred(args, colour_chroma_code(args, plane, x, top / 2 + i - 1));
        column.at[0] = colour_blend(c[1], c[0], args->down.before);
        column.at[1] = colour_blend(c[1], c[2], args->down.after);
    }
    return column;
}

DEVICE PlaneQuad colour_chroma_quad(PRIVATE const ColourArgs *args, GLOBAL const uint8_t *plane,
                                    int left, int top)
{
    PlaneQuad quad;
    ChromaColumn c[4];
    if (!args->shift_x) {
        quad = colour_code_quad(args, plane, args->chroma_stride, left, top);
        UNROLL
        for (int i = 0; i < 4; i++)
            quad.at[i / 2][i % 2] = colour_centred(args, quad.at[i / 2][i % 2]);
    } else if (args->bicubic) {
        UNROLL
        for (int i = 0; i < 4; i++)
            c[i] = colour_chroma_column(args, plane, left / 2 + i - 1, top, true);
        UNROLL
        for (int y = 0; y < 2; y++) {
            quad.at[y][0] = c[1].at[y];
            quad.at[y][1] = colour_midway(c[0].at[y], c[1].at[y], c[2].at[y], c[3].at[y]);
        }
    } else {
        UNROLL
        for (int i = 0; i < 3; i++)
            c[i] = colour_chroma_column(args, plane, left / 2 + i - 1, top, false);
        UNROLL
        for (int y = 0; y < 2; y++) {
            quad.at[y][0] = colour_blend(c[1].at[y], c[0].at[y], args->across.before);
            quad.at[y][1] = colour_blend(c[1].at[y], c[2].at[y], args->across.after);
        }
    }
    return quad;
}

/* The quad whose first pixel is (left, top). Both are even, and inside the picture. Pixels outside
 * the picture get values that are finite but meaningless. In 4:0:0, `cb` and `cr` are not read. */
DEVICE Quad colour_signal_quad(PRIVATE const ColourArgs *args, GLOBAL const uint8_t *luma,
                               GLOBAL const uint8_t *cb, GLOBAL const uint8_t *cr, int left,
                               int top)
{
    const PlaneQuad first = colour_code_quad(args, luma, args->luma_stride, left, top);
    PlaneQuad second = first, third = first;
    Quad quad;
    if (args->grey || args->rgb) {
        if (!args->grey) {
            second = colour_code_quad(args, cb, args->chroma_stride, left, top);
            third = colour_code_quad(args, cr, args->chroma_stride, left, top);
        }
        UNROLL
        for (int i = 0; i < 4; i++)
            quad.at[i / 2][i % 2] = colour_signal_of_rgb(
                args, first.at[i / 2][i % 2], second.at[i / 2][i % 2], third.at[i / 2][i % 2]);
        return quad;
    }
    second = colour_chroma_quad(args, cb, left, top);
    third = colour_chroma_quad(args, cr, left, top);
    UNROLL
    for (int i = 0; i < 4; i++)
        quad.at[i / 2][i % 2] = colour_signal_of_ycbcr(
            args, first.at[i / 2][i % 2], second.at[i / 2][i % 2], third.at[i / 2][i % 2]);
    return quad;
}

#endif
