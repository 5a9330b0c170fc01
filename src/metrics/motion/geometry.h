/* How motion's kernel divides a plane. In the vertical pass, an item takes one strip, which is four
 * columns (a quad) wide and MOTION_STRIP_ROWS high. The first and the last quad of a tile are its
 * halo, which only the horizontal pass of other columns reads. */
#ifndef FV_METRICS_MOTION_GEOMETRY_H
#define FV_METRICS_MOTION_GEOMETRY_H

#include "metrics/motion/math.h"

enum {
    MOTION_GROUP = 256,
    MOTION_QUADS = 64,
    MOTION_STRIPS = MOTION_GROUP / MOTION_QUADS,
    MOTION_STRIP_ROWS = 6,
    MOTION_STRIP_READS = MOTION_STRIP_ROWS + 2 * MOTION_RADIUS,
    MOTION_TILE_WIDTH = 4 * (MOTION_QUADS - 2),
    MOTION_TILE_HEIGHT = MOTION_STRIPS * MOTION_STRIP_ROWS,
};

STATIC_ASSERT(MOTION_RADIUS <= 4, "the halo is one quad");
STATIC_ASSERT((int)MOTION_TILE_WIDTH <= (int)MOTION_GROUP, "an item blurs along one column");

typedef struct MotionArgs {
    int width, height, pitch, depth, plane;
} MotionArgs;

/* The row of the plane that a strip reads as its i-th. */
INLINE int motion_source_row(int group_y, int strip, int i, int height)
{
    return mirror(group_y * MOTION_TILE_HEIGHT + strip * MOTION_STRIP_ROWS + i - MOTION_RADIUS,
                  height);
}

/* The first column of a tile's quad. Quads outside the plane repeat one inside, and go unused. */
INLINE int motion_source_column(int group_x, int quad, int width)
{
    return iclip(group_x * MOTION_TILE_WIDTH + 4 * (quad - 1), 0, (width - 1) & ~3);
}

#endif
