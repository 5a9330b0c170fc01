/* The arguments of floating-point motion's kernel. A group walks along FILTER_ROWS rows, tile by
 * tile, so that it can add each row's terms from left to right. */
#ifndef FV_METRICS_FLOAT_MOTION_GEOMETRY_H
#define FV_METRICS_FLOAT_MOTION_GEOMETRY_H

#include "ops/filter/geometry.h"

typedef struct FloatMotionArgs {
    Shape shape;
    int taps, first_total;
} FloatMotionArgs;

#endif
