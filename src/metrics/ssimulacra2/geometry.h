/* SSIMULACRA 2's sizes and indices. A layer is one channel at one scale. */
#ifndef FV_METRICS_SSIMULACRA2_GEOMETRY_H
#define FV_METRICS_SSIMULACRA2_GEOMETRY_H

#include "kernel/cell_sum.h"

enum { CHANNEL_X, CHANNEL_Y, CHANNEL_B, XYB_CHANNELS };
enum { ERROR_STRUCTURE, ERROR_RINGING, ERROR_LOSS, ERROR_KINDS };
enum {
    BLURRED_SUM,
    BLURRED_DIFFERENCE,
    BLURRED_SUM_SQUARE,
    BLURRED_DIFFERENCE_SQUARE,
    BLURRED_PLANES
};

enum {
    SSIMULACRA_SCALES = 5, /* the definition has six, but the last has negligible weights */
    SSIMULACRA_LAYERS = SSIMULACRA_SCALES * XYB_CHANNELS,
    SSIMULACRA_SUMS = 2 * ERROR_KINDS, /* of the errors, then of their fourth powers */
    SSIMULACRA_RADIUS = 4,
    SSIMULACRA_BAND = 8, /* rows that are blurred together */

    PYRAMID_SIDE = 16, /* of a group's square of items, each of which takes 2x2 pixels */
    PYRAMID_GROUP = PYRAMID_SIDE * PYRAMID_SIDE,
    COMPARE_GROUP = CELL_WIDTH + 2 * SSIMULACRA_RADIUS,
};

typedef struct SsimulacraLayer {
    int width, height;
    int may_be_negative; /* set if the light was converted from other primaries */
    int cells;           /* 0 if the layer is left out */
    uint32_t offset;     /* the pixels of the layers before it that are not left out */
    float map_weights[ERROR_KINDS];
} SsimulacraLayer;

/* If maps are wanted, each layer's weighted errors follow this struct, at the layer's offset. */
typedef struct SsimulacraTotals {
    ExactSum sums[SSIMULACRA_LAYERS][SSIMULACRA_SUMS];
} SsimulacraTotals;

typedef struct SsimulacraArgs {
    int wants_maps;
} SsimulacraArgs;

#endif
