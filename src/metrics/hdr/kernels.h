/* The kernels of delta_e_itp and pu21_psnr, which go from samples to the sum in one launch. */
#include "metrics/hdr/math.h"
#include "ops/colour/quad.h"

typedef struct HdrTile {
    uint64_t coarse;
    uint32_t fine;
} HdrTile;

DEVICE Rgb hdr_from_signal(PRIVATE const HdrArgs *args, Rgb c, bool itp)
{
    if (hdr_needs_light(args, itp))
        c = colour_light(&args->colour.light, c);
    return hdr_encode(args, c, itp);
}

DEVICE void hdr_sum(Work w, HdrArgs args, LOCAL HdrTile *tile, GLOBAL const uint8_t *ref_y,
                    GLOBAL const uint8_t *ref_cb, GLOBAL const uint8_t *ref_cr,
                    GLOBAL const uint8_t *dis_y, GLOBAL const uint8_t *dis_cb,
                    GLOBAL const uint8_t *dis_cr, GLOBAL uint64_t *totals, bool itp)
{
    if (w.item == 0) {
        tile->coarse = 0;
        tile->fine = 0;
    }
    barrier(w);

    const int width = args.colour.width, height = args.colour.height;
    const int left = w.group_x * HDR_TILE_WIDTH + 2 * w.item, first = w.group_y * HDR_TILE_HEIGHT;
    const int end = imin(first + HDR_TILE_HEIGHT, height);
    uint64_t coarse = 0;
    uint32_t fine = 0;
    for (int top = first; top < end && left < width; top += 2) {
        const Quad ref = colour_signal_quad(&args.colour, ref_y, ref_cb, ref_cr, left, top);
        const Quad dis = colour_signal_quad(&args.colour, dis_y, dis_cb, dis_cr, left, top);
        UNROLL
        for (int i = 0; i < 4; i++) {
            const FixedError error =
                hdr_error(hdr_from_signal(&args, ref.at[i / 2][i % 2], itp),
                          hdr_from_signal(&args, dis.at[i / 2][i % 2], itp), itp);
            if (left + i % 2 < width && top + i / 2 < height) {
                coarse += (uint32_t)error.coarse;
                fine += (uint32_t)error.fine;
            }
        }
    }
    group_add64(w, &tile->coarse, coarse);
    group_add32(w, &tile->fine, fine);
    barrier(w);
    if (w.item == 0) {
        atomic_add_global64(totals, tile->coarse);
        atomic_add_global64(totals + 1, tile->fine);
    }
}

#define HDR_KERNEL(name, itp)                                                                      \
    DEVICE void name(Work w, HdrArgs args, LOCAL HdrTile *tile, GLOBAL const uint8_t *ref_y,       \
                     GLOBAL const uint8_t *ref_cb, GLOBAL const uint8_t *ref_cr,                   \
                     GLOBAL const uint8_t *dis_y, GLOBAL const uint8_t *dis_cb,                    \
                     GLOBAL const uint8_t *dis_cr, GLOBAL uint64_t *totals)                        \
    {                                                                                              \
        args.colour.bicubic = 0; /* as it is already, but now the compiler knows */                \
        hdr_sum(w, args, tile, ref_y, ref_cb, ref_cr, dis_y, dis_cb, dis_cr, totals, itp);         \
    }

HDR_KERNEL(itp_sum, true)
HDR_KERNEL(pu21_sum, false)

#define KERNELS(K)                                                                                 \
    K(itp_sum, HdrArgs, HdrTile, HDR_GROUP, 7)                                                     \
    K(pu21_sum, HdrArgs, HdrTile, HDR_GROUP, 7)
