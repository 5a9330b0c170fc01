/* The sizes of floating-point ADM's work, and the fixed order of its sums.
 *
 * The rows are grouped into strips, each as high as the part of a kernel's tile that it owns. A sum
 * runs down each column within a strip, and then over that column's strips. Columns that lie
 * FADM_FOLD apart are added next, and those FADM_FOLD results last. Vectors of any width and GPU
 * groups can all follow this order. */
#ifndef FV_METRICS_FLOAT_ADM_GEOMETRY_H
#define FV_METRICS_FLOAT_ADM_GEOMETRY_H

#include "metrics/adm/tiles.h"

enum { FADM_STRIP_ROWS = ADM_TILE_HEIGHT - 2, FADM_FOLD = 128 };

/* A variant pools each band of both parts, and of the reference. */
enum { PART_REFERENCE = ADM_PARTS, FADM_SUMS = (ADM_PARTS + 1) * ADM_BANDS };

/* What an option set means for one scale. */
typedef struct FadmVariant {
    float weight[ADM_BANDS];
    float gain, power;
    float masking; /* a neighbour's share of the mask, or 0 */
} FadmVariant;

typedef struct FadmScale {
    AdmAxis x, y;
    int variants; /* 0 if none pools this scale */
    int centre;   /* subtracted from each sample, which `unit` then scales to 8 bits */
    float unit;
    int first_partial; /* where a device keeps the sums of this scale's strips */
    FadmVariant variant[ADM_MAX_VARIANTS];
} FadmScale;

typedef struct FadmTotals {
    float sum[ADM_SCALES][ADM_MAX_VARIANTS][FADM_SUMS];
} FadmTotals;

/* A scale stores the needed part of its approximation band, with the two pictures interleaved. */
typedef struct FadmArgs {
    int scale;
    int input_x, input_y; /* the position of the input's first element */
    int input_pitch;      /* in elements */
} FadmArgs;

/* Strips start at the first needed row, and are counted from the first in the window. */
INLINE int fadm_strip(AdmAxis y, int row)
{
    return (row - y.needed.first) / FADM_STRIP_ROWS -
           (y.window.first - y.needed.first) / FADM_STRIP_ROWS;
}

INLINE int fadm_strip_count(AdmAxis y)
{
    return fadm_strip(y, y.window.end - 1) + 1;
}

/* Where a device keeps a strip's sum for the window's first column. `sum` counts through variants.
 */
INLINE int fadm_partial_index(GLOBAL const FadmScale *scale, int sum, int strip)
{
    return scale->first_partial +
           (sum * fadm_strip_count(scale->y) + strip) * span_length(scale->x.window);
}

#endif
