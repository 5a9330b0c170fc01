/* Butteraugli's stages and planes.
 *
 * The metric runs on two levels: the picture at full and at half size. A level starts as the three
 * receptor (cone) signals of each picture. Five stages follow: adaptation to the local light, which
 * gives the opponent channels X, Y and Z; the splitting off of the low, the middle and the high
 * frequencies; and masking. Each stage blurs its input planes, hands new planes to the next, and
 * writes terms of the error to planes of their own. A last step combines those terms into the map
 * of visible difference. */
#ifndef FV_METRICS_BUTTERAUGLI_GEOMETRY_H
#define FV_METRICS_BUTTERAUGLI_GEOMETRY_H

#include "kernel/cell_sum.h"
#include "ops/colour/args.h"

enum { STAGE_ADAPT, STAGE_LOW, STAGE_MID, STAGE_HIGH, STAGE_MASK, BUTTERAUGLI_STAGES };

enum { RECEPTOR_PLANES = 6 }; /* the reference's three, then the distorted picture's */

/* The planes that pass from stage to stage. Of Z, only the difference between the pictures matters,
 * so one plane serves both. */
enum { REF_X, REF_Y, DIS_X, DIS_Y, DIFFERENCE_Z };

/* The planes of error terms, in the order in which they are made. DC and AC are squared errors. The
 * others are differences that lines.h sums along lines and adds to AC. */
enum {
    TERM_DC,
    TERM_MID_X,
    TERM_MID_Y,
    TERM_AC, /* later stages add to it */
    TERM_HIGH_X,
    TERM_HIGH_Y,
    TERM_ULTRA_X,
    TERM_ULTRA_Y,
    TERM_PLANES
};

enum {
    BUTTERAUGLI_BAND = 8, /* rows that are worked on together */
    BUTTERAUGLI_MAX_RADIUS = 16,
    LINE_RADIUS = 4,
    MASK_RADIUS = 3,
};

typedef struct StageShape {
    int radius;
    int inputs, outputs;
    int first_term, end_term; /* the terms that it writes */
} StageShape;

INLINE StageShape butteraugli_shape(int stage)
{
    const StageShape adapt = {2, RECEPTOR_PLANES, 5, 0, 0};
    const StageShape low = {16, 5, 5, TERM_DC, TERM_MID_X};
    const StageShape mid = {7, 5, 4, TERM_MID_X, TERM_HIGH_X};
    const StageShape high = {3, 4, 2, TERM_AC, TERM_PLANES};
    const StageShape mask = {6, 2, 1, TERM_AC, TERM_HIGH_X};
    switch (stage) {
    case STAGE_ADAPT:
        return adapt;
    case STAGE_LOW:
        return low;
    case STAGE_MID:
        return mid;
    case STAGE_HIGH:
        return high;
    default:
        return mask;
    }
}

/* The sums of the map's third, sixth and twelfth powers. The twelfth would not fit a float, so it
 * has two sums: one scaled up, for values up to 1, and one scaled down, for larger ones. */
enum { SUM_THIRD, SUM_SIXTH, SUM_TWELFTH_SMALL, SUM_TWELFTH_LARGE, BUTTERAUGLI_SUMS };
#define TWELFTH_ROOT_SCALE 18014398509481984.0f /* 2^54, for the sixth power */

/* If maps are wanted, the map follows this struct. */
typedef struct ButteraugliTotals {
    ExactSum sums[BUTTERAUGLI_SUMS];
    uint32_t largest; /* a float's bits */
    uint32_t unused;
} ButteraugliTotals;

/* A group filters one band. It reads a column for each item, and writes all but the blur's radius
 * on each side. */
enum { BUTTERAUGLI_GROUP = 128, LOW_GROUP = 192 };

INLINE int butteraugli_group(int stage)
{
    return stage == STAGE_LOW ? (int)LOW_GROUP : (int)BUTTERAUGLI_GROUP;
}

/* On a device, a buffer's planes follow each other, and rows start on cache lines. */
INLINE int butteraugli_pitch(int width)
{
    return ceil_div(width, 32) * 32;
}

enum {
    RECEPTOR_QUADS_ACROSS = 32,
    RECEPTOR_QUADS_DOWN = BUTTERAUGLI_GROUP / RECEPTOR_QUADS_ACROSS
};

typedef struct ReceptorArgs {
    ColourArgs colour;
    int side;
} ReceptorArgs;

typedef struct ButteraugliArgs {
    int width, height; /* of the level */
    int has_half, wants_maps;
} ButteraugliArgs;

#endif
