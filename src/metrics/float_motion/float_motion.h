/* Floating-point motion is the mean of |blur(earlier) - blur(later)|. The totals are floats: the
 * sum of each row, added from left to right. */
#ifndef FV_METRICS_FLOAT_MOTION_FLOAT_MOTION_H
#define FV_METRICS_FLOAT_MOTION_FLOAT_MOTION_H

#include "metrics/metric.h"
#include "ops/filter/filter.h"

enum { FLOAT_MOTION_BAND = 16 };

typedef struct FloatMotionPlane {
    int first_total; /* the rows of the half-size plane follow those of the full one */
    Resampler halver;
} FloatMotionPlane;

typedef struct FloatMotionState {
    int planes;  /* 0 when every variant is forced to zero */
    bool halves; /* the blurred planes are also compared at half size */
    Taps blur, no_blur;
    FloatMotionPlane plane[3];
} FloatMotionState;

typedef struct FloatMotionDsp {
    FilterDsp filter;
    /* The sums of |value| along the rows of a band, whose pitch is a multiple of its height. */
    void (*sum_magnitudes)(const float *band, int pitch, float sums[FLOAT_MOTION_BAND]);
} FloatMotionDsp;

DECLARE_TIERS(fv_float_motion_init, FloatMotionDsp *dsp);

size_t fv_float_motion_scratch_size(const Pass *pass);
void fv_float_motion_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals);
void fv_float_motion_plan(const Pass *pass, Plan *plan, Buffer totals);

#endif
