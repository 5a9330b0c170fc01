/* What launch.c passes to the kernels. */
#ifndef FV_METRICS_VIF_LAUNCH_H
#define FV_METRICS_VIF_LAUNCH_H

#include "metrics/vif/channel.h"
#include "metrics/vif/geometry.h"

typedef struct VifArgs {
    int width, height;
    int pitch; /* in samples */
    int depth;
    int scored; /* if 0, the scale is only halved */
    int limits;
    VifLimit limit[VIF_LIMITS];
} VifArgs;

#endif
