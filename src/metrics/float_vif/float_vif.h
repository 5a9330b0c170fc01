/* What the host files of floating-point VIF share. metrics/vif/vif.c outlines the method. */
#ifndef FV_METRICS_FLOAT_VIF_FLOAT_VIF_H
#define FV_METRICS_FLOAT_VIF_FLOAT_VIF_H

#include "metrics/float_vif/math.h"
#include "metrics/metric.h"
#include "ops/filter/filter.h"

/* What vector code needs of the scratch memory, whatever the picture's size. */
enum { FLOAT_VIF_TILE_SCRATCH = 56 << 10 };

typedef struct FloatVifScale {
    int width, height;
    int first_total; /* an index into the totals, which are floats; see FloatVifArgs */
    Taps taps;       /* they also make this scale from the one before */
} FloatVifScale;

typedef struct FloatVifState {
    FloatVifScale scale[FLOAT_VIF_SCALES];
    int first_scale; /* the first that any variant scores */
    Channel channel;
    bool resized;
    Resampler resampler;
} FloatVifState;

typedef struct FloatVifDsp {
    FilterDsp filter;
    /* Fills one scale's totals, which start at 0. */
    void (*sum_rows)(const Channel *channel, const Taps *taps, const Source *ref, const Source *dis,
                     void *scratch, float *totals);
} FloatVifDsp;

DECLARE_TIERS(fv_float_vif_init, FloatVifDsp *dsp);

/* Plain C's sum_rows(), and the scratch memory that it needs. */
void fv_float_vif_sum_lines(const Channel *channel, const Taps *taps, const Source *ref,
                            const Source *dis, void *scratch, float *totals);
size_t fv_float_vif_lines_size(int width);

size_t fv_float_vif_scratch_size(const Pass *pass);
void fv_float_vif_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals);
void fv_float_vif_plan(const Pass *pass, Plan *plan, Buffer totals);

#endif
