/* The tiles and arguments that delta_e_itp and pu21_psnr share with their kernels. An item takes
 * two columns of a tile. */
#ifndef FV_METRICS_HDR_GEOMETRY_H
#define FV_METRICS_HDR_GEOMETRY_H

#include "ops/colour/args.h"

enum { HDR_GROUP = 128, HDR_TILE_WIDTH = 2 * HDR_GROUP, HDR_TILE_HEIGHT = 8 };

/* PU21 as a function of the signal, or of the fourth root of the light. */
typedef struct Pu21Curve {
    int of_light;
    float lowest; /* the argument at 0.005 cd/m2, below which all is 0 */
    Rational rational;
} Pu21Curve;

typedef struct HdrArgs {
    ColourArgs colour;
    Pu21Curve pu21;
} HdrArgs;

#endif
