/* ColorVideoVDP's tables, totals and tiles, for host code and kernels. */
#ifndef FV_METRICS_CVVDP_GEOMETRY_H
#define FV_METRICS_CVVDP_GEOMETRY_H

#include "device/timeline.h"

/* Sustained luminance, red-green, yellow-violet and transient luminance. */
enum { CVVDP_CHANNELS = 4, CVVDP_TRANSIENT = 3 };
enum { CVVDP_BLUR_RADIUS = 6, CVVDP_BLUR_TAPS = 2 * CVVDP_BLUR_RADIUS + 1, CVVDP_LUMINANCES = 32 };

/* A band's contrast sensitivity, as log2, at luminances that are evenly spaced in their logarithm,
 * and its rise from each to the next. */
typedef struct CvvdpSensitivity {
    float value[CVVDP_CHANNELS][CVVDP_LUMINANCES], rise[CVVDP_CHANNELS][CVVDP_LUMINANCES];
} CvvdpSensitivity;

/* The taps of the masking blur, from the centre outwards. */
typedef struct CvvdpBlur {
    float tap[CVVDP_BLUR_RADIUS + 1];
} CvvdpBlur;

/* A sum of squared differences is exact, in multiples of 2^-24. Each term is cut into two digits of
 * 21 bits, so that 32 bits hold the sum of a tile's. */
enum { CVVDP_DIGIT_BITS = 21, CVVDP_FRACTION_BITS = 24, CVVDP_MAX_SUMMED = 1023 };

typedef struct CvvdpSums {
    uint64_t high[CVVDP_CHANNELS], low[CVVDP_CHANNELS];
} CvvdpSums;

/* On a device, a level holds the reference and then the distorted picture, each row by row, with a
 * pixel's four channels side by side. */

enum {
    CVVDP_GROUP = 256,
    CVVDP_TILE_COLUMNS = 32, /* items side by side, in reducing and in finding contrasts */
    CVVDP_TILE_ROWS = CVVDP_GROUP / CVVDP_TILE_COLUMNS,
    /* In masking, an item first blurs one channel of one column of the tile or its halo. */
    CVVDP_MASK_COLUMNS = CVVDP_GROUP / CVVDP_CHANNELS,
    CVVDP_MASK_WIDTH = CVVDP_MASK_COLUMNS - 2 * CVVDP_BLUR_RADIUS,
    CVVDP_MASK_HEIGHT = 19,
};

typedef struct CvvdpTimeArgs {
    Timeline timeline;
    int width, height, radius, mirrored;
} CvvdpTimeArgs;

typedef struct CvvdpBandArgs {
    int width, height;
    CvvdpBlur blur;
    int mapped;
    uint32_t sums, map; /* offsets into the totals, in units of 16 bytes */
} CvvdpBandArgs;

#endif
