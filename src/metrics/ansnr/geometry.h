/* How ANSNR's kernel divides a picture. An item takes one column of a tile. The outermost two items
 * on each side only supply their neighbours. */
#ifndef FV_METRICS_ANSNR_GEOMETRY_H
#define FV_METRICS_ANSNR_GEOMETRY_H

#include "metrics/ansnr/math.h"

enum {
    ANSNR_GROUP = 128,
    ANSNR_TILE_WIDTH = ANSNR_GROUP - 2 * ANSNR_RADIUS,
    ANSNR_TILE_HEIGHT = 8
};

typedef struct AnsnrArgs {
    int width, height, pitch, depth;
} AnsnrArgs;

/* Mirrors an index as ADM does. Indices further out belong to items that score nothing, and are
 * only kept inside the picture. */
INLINE int ansnr_source(int i, int n)
{
    return adm_mirror(imin(i, n + 1), n);
}

#endif
