/* CIEDE2000's kernel, which sums the colour differences of all pixels. */
#include "metrics/ciede/geometry.h"
#include "metrics/ciede/math.h"

typedef struct CiedeTile {
    uint64_t difference;
} CiedeTile;

DEVICE float ciede_sample(CiedeArgs args, GLOBAL const uint8_t *row, int x)
{
    return (float)row_sample(row, x, args.wide) * args.unit;
}

DEVICE Colour ciede_load(CiedeArgs args, GLOBAL const uint8_t *luma, GLOBAL const uint8_t *cb,
                         GLOBAL const uint8_t *cr, int x, int y)
{
    const size_t chroma_row = (size_t)(y >> args.chroma_shift_y) * args.chroma_pitch;
    Colour ycbcr;
    ycbcr.x = ciede_sample(args, luma + (size_t)y * args.luma_pitch, x);
    ycbcr.y = ciede_sample(args, cb + chroma_row, x >> args.chroma_shift_x);
    ycbcr.z = ciede_sample(args, cr + chroma_row, x >> args.chroma_shift_x);
    return ycbcr;
}

DEVICE void ciede_sum(Work w, CiedeArgs args, LOCAL CiedeTile *tile, GLOBAL const uint8_t *ref_y,
                      GLOBAL const uint8_t *ref_cb, GLOBAL const uint8_t *ref_cr,
                      GLOBAL const uint8_t *dis_y, GLOBAL const uint8_t *dis_cb,
                      GLOBAL const uint8_t *dis_cr, GLOBAL uint64_t *total)
{
    if (w.item == 0)
        tile->difference = 0;
    barrier(w);

    const int x = w.group_x * CIEDE_GROUP + w.item, top = w.group_y * CIEDE_TILE_HEIGHT;
    const int end = x < args.width ? imin(top + CIEDE_TILE_HEIGHT, args.height) : top;
    uint64_t sum = 0;
    for (int y = top; y < end; y++)
        sum += (uint32_t)ciede_pixel(ciede_load(args, ref_y, ref_cb, ref_cr, x, y),
                                     ciede_load(args, dis_y, dis_cb, dis_cr, x, y));
    group_add64(w, &tile->difference, sum);
    barrier(w);
    if (w.item == 0)
        atomic_add_global64(total, tile->difference);
}

#define KERNELS(K) K(ciede_sum, CiedeArgs, CiedeTile, CIEDE_GROUP, 7)
