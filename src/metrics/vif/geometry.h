/* Which samples each item of VIF's kernels reads and writes.
 *
 * A group scores one tile. Each item first filters a column of the tile or its margins, and then a
 * run of pixels along a row. */
#ifndef FV_METRICS_VIF_GEOMETRY_H
#define FV_METRICS_VIF_GEOMETRY_H

#include "metrics/vif/math.h"

enum {
    VIF_GROUP = 192,
    VIF_TILE_WIDTH = VIF_GROUP - 2 * VIF_MAX_RADIUS,
    VIF_TILE_HEIGHT = 8,
    VIF_RUN = 8,
    VIF_RUNS = VIF_TILE_WIDTH / VIF_RUN * VIF_TILE_HEIGHT,
};

STATIC_ASSERT(VIF_TILE_WIDTH % VIF_RUN == 0 && VIF_RUNS <= VIF_GROUP, "each run has an item");
STATIC_ASSERT(VIF_RUN % 4 == 0 && VIF_TILE_HEIGHT % 2 == 0, "tiles and runs can be halved");

/* The smallest side at which a scale can run on a device. Kernels mirror only once, so each scale
 * must be longer than its window's radius. */
#define VIF_SIDE_FOR(scale) ((VIF_RADIUS(scale) + 1) << (scale))
enum { VIF_DEVICE_MIN_SIDE = VIF_SIDE_FOR(VIF_SCALES - 1) };
STATIC_ASSERT(VIF_SIDE_FOR(0) <= VIF_DEVICE_MIN_SIDE && VIF_SIDE_FOR(1) <= VIF_DEVICE_MIN_SIDE &&
                  VIF_SIDE_FOR(2) <= VIF_DEVICE_MIN_SIDE,
              "the last scale needs the largest picture");

#define VIF_TILE_READS(scale) (VIF_TILE_HEIGHT + 2 * VIF_RADIUS(scale))

INLINE int vif_groups_x(int width)
{
    return ceil_div(width, VIF_TILE_WIDTH);
}

INLINE int vif_groups_y(int height)
{
    return ceil_div(height, VIF_TILE_HEIGHT);
}

INLINE int vif_read_column(int group_x, int item, int width)
{
    return mirror(group_x * VIF_TILE_WIDTH - VIF_MAX_RADIUS + item, width);
}

/* Whether none of a group's rows is mirrored. */
INLINE bool vif_reads_straight(int group_y, int scale, int height)
{
    const int first = group_y * VIF_TILE_HEIGHT - VIF_RADIUS(scale);
    return first >= 0 && first + VIF_TILE_READS(scale) <= height;
}

/* For i < VIF_TILE_READS(scale). */
INLINE int vif_read_row(int group_y, int i, int scale, int height, bool straight)
{
    const int y = group_y * VIF_TILE_HEIGHT - VIF_RADIUS(scale) + i;
    return straight ? y : mirror(y, height);
}

/* Where an item's run starts in the tile. Neighbouring items take different rows. */
INLINE int vif_run_x(int item)
{
    return item / VIF_TILE_HEIGHT * VIF_RUN;
}

INLINE int vif_run_y(int item)
{
    return item % VIF_TILE_HEIGHT;
}

/* Two runs, one above the other, halve into VIF_RUN / 2 samples of the next scale. Each of their
 * items writes half of those, starting at this position in the halved tile. */
INLINE int vif_halved_x(int item)
{
    return vif_run_x(item) / 2 + vif_run_y(item) % 2 * (VIF_RUN / 4);
}

INLINE int vif_halved_y(int item)
{
    return vif_run_y(item) / 2;
}

#endif
