/* The weighted squared error of one plane, on a device. */
#include "metrics/wpsnr/math.h"

DEVICE int wpsnr_sample(WpsnrArgs args, GLOBAL const uint8_t *plane, int pitch, int x, int y)
{
    GLOBAL const uint8_t *row = plane + (size_t)y * (size_t)pitch;
    return row_sample(row, x, args.depth > 8);
}

DEVICE void wpsnr_sum(Work w, WpsnrArgs args, LOCAL WpsnrSum *tile, GLOBAL const uint8_t *luma,
                      GLOBAL const uint8_t *ref, GLOBAL const uint8_t *dis, GLOBAL WpsnrSum *totals)
{
    if (args.plane == 0)
        ref = luma; /* which may be passed only once */
    if (w.item == 0)
        tile->high = tile->low = 0;
    barrier(w);

    const int x = w.group_x * WPSNR_GROUP + w.item, top = w.group_y * WPSNR_TILE_HEIGHT;
    const int end = x < args.width ? imin(top + WPSNR_TILE_HEIGHT, args.height) : top;
    uint64_t high = 0, low = 0;
    for (int y = top; y < end; y++) {
        const int level =
            wpsnr_sample(args, luma, args.luma_pitch, x << args.shift_x, y << args.shift_y);
        const WpsnrTerm term =
            wpsnr_term(wpsnr_weight(level, args.depth), wpsnr_sample(args, ref, args.pitch, x, y),
                       wpsnr_sample(args, dis, args.pitch, x, y));
        high += (uint32_t)term.high;
        low += (uint32_t)term.low;
    }
    group_add64(w, &tile->high, high);
    group_add64(w, &tile->low, low);
    barrier(w);
    if (w.item == 0) {
        atomic_add_global64(&totals[args.plane].high, tile->high);
        atomic_add_global64(&totals[args.plane].low, tile->low);
    }
}

#define KERNELS(K) K(wpsnr_sum, WpsnrArgs, WpsnrSum, WPSNR_GROUP, 4)
