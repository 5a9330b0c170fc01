/* What the files of the float_adm metric share. */
#ifndef FV_METRICS_FLOAT_ADM_FLOAT_ADM_H
#define FV_METRICS_FLOAT_ADM_FLOAT_ADM_H

#include "metrics/float_adm/geometry.h"
#include "metrics/metric.h"

typedef struct FadmState {
    FadmScale scale[ADM_SCALES];
} FadmState;

/* Every row in scratch memory may be read and written up to this many elements past either end. */
enum { FADM_ROW_SLACK = 48 };

typedef struct FadmRows {
    float *band[ADM_BANDS];
} FadmRows;

/* One row of the restored or the additive part, from the column left of the window. */
typedef struct FadmPartRow {
    FadmRows signal;
    float *masker;
} FadmPartRow;

/* Filters four input rows down the columns that the scale reads. */
typedef void FadmColumns(const FadmScale *scale, const void *const input[ADM_TAPS], float *low,
                         float *high);

typedef struct FadmDsp {
    FadmColumns *filter_samples, *filter_band;
    /* The horizontal pass over those results, into the given columns of each band. `detail` may be
     * NULL. */
    void (*filter_row)(Span columns, const float *low, const float *high, float *approximation,
                       const FadmRows *detail);
    void (*decouple)(const FadmVariant *variant, const FadmRows *ref, const FadmRows *dis,
                     int count, const FadmPartRow parts[ADM_PARTS]);
    /* These add the terms of columns 1 to `count` to `sums`, which start at column 1. */
    void (*pool_reference)(const FadmVariant *variant, const FadmRows *ref, int count,
                           const FadmRows *sums);
    void (*pool_masked)(const FadmVariant *variant, const FadmRows *signal,
                        const float *const masker[3], int count, const FadmRows *sums);
    /* Adds a row to another, and zeroes it. */
    void (*drain)(float *from, float *into, int count);
} FadmDsp;

DECLARE_TIERS(fv_fadm_init, FadmDsp *dsp, int depth);

size_t fv_fadm_scratch_size(const Pass *pass);
void fv_fadm_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals);
void fv_fadm_plan(const Pass *pass, Plan *plan, Buffer totals);

#endif
