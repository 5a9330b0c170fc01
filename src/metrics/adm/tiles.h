/* How ADM's kernels divide a scale, in plain functions that tests can replay without a device.
 *
 * A group has one item for each position of a tile. The outermost items only supply their
 * neighbours' masks, so tiles overlap by two. */
#ifndef FV_METRICS_ADM_TILES_H
#define FV_METRICS_ADM_TILES_H

#include "metrics/adm/math.h"

enum { ADM_TILE_WIDTH = 32, ADM_TILE_HEIGHT = 16, ADM_GROUP = 512, ADM_ROUND_GROUP = 128 };

STATIC_ASSERT(ADM_GROUP == ADM_TILE_WIDTH * ADM_TILE_HEIGHT, "one item for each position");

/* A scale stores just the needed part of its approximation band, with the two pictures
 * interleaved. Row totals are stored by sum, then by row of the window. */
typedef struct AdmScaleArgs {
    AdmAxis x, y;
    int scale, variants;
    int centre, column_shift, row_shift;
    int pooled, needs_alignment;
    int input_x, input_y; /* the position of the input's first element */
    int input_pitch;      /* in elements */
    int first_total;
} AdmScaleArgs;

typedef struct AdmRoundArgs {
    int sums; /* of each scale */
} AdmRoundArgs;

INLINE int adm_tile_count(AdmAxis axis, int tile_side)
{
    return ceil_div(span_length(axis.needed), tile_side - 2);
}

/* The band position of an item, which can be outside the band. */
INLINE int adm_tile_position(AdmAxis axis, int tile_side, int tile, int item)
{
    return axis.needed.first + tile * (tile_side - 2) + item - 1;
}

/* Whether a tile produces the results at this item. Those of its outermost items belong to the
 * neighbouring tiles. */
INLINE bool adm_tile_owns(int tile_side, int item)
{
    return item > 0 && item < tile_side - 1;
}

/* Whether the positions that a tile owns reach the window. */
INLINE bool adm_tile_pools(AdmAxis axis, int tile_side, int tile)
{
    return adm_tile_position(axis, tile_side, tile, 1) < axis.window.end &&
           adm_tile_position(axis, tile_side, tile, tile_side - 2) >= axis.window.first;
}

/* Whether an item computes wavelet coefficients. One just outside the band computes those of its
 * mirror image. */
INLINE bool adm_transforms(AdmAxis axis, int position)
{
    return position >= imin(axis.needed.first, axis.window.first - 1) &&
           position < imax(axis.needed.end, axis.window.end + 1);
}

/* The stored row or column that an item reads for one tap. With `straight`, mirroring is
 * skipped. */
INLINE int adm_tile_input(AdmAxis axis, int position, int tap, int first_stored, bool straight)
{
    if (straight)
        return 2 * position - 1 + tap - first_stored;
    return adm_tap_index(adm_mirror(position, axis.size), tap, axis.input) - first_stored;
}

/* Whether no tap of this position is mirrored, so that `straight` may be set. */
INLINE bool adm_reads_straight(AdmAxis axis, int position)
{
    return position > 0 && 2 * position + 2 < axis.input;
}

/* Where a scale's row totals start. */
INLINE int adm_first_total(GLOBAL const AdmScale *scales, int scale, int sums)
{
    int rows = 0;
    for (int s = 0; s < scale; s++)
        rows += span_length(scales[s].y.window);
    return rows * sums;
}

#endif
