/* What CIEDE2000's host files share. */
#ifndef FV_METRICS_CIEDE_CIEDE_H
#define FV_METRICS_CIEDE_CIEDE_H

#include "metrics/ciede/math.h"
#include "metrics/metric.h"

typedef struct CiedeTotals {
    uint64_t difference; /* in 1 / CIEDE_ONE */
} CiedeTotals;

typedef struct CiedeRows {
    const void *row[2][3]; /* by side and plane */
} CiedeRows;

typedef struct CiedeDsp {
    uint64_t (*row_difference)(const CiedeRows *rows, const FoveaFormat *format);
} CiedeDsp;

DECLARE_TIERS(fv_ciede_init, CiedeDsp *dsp);

void fv_ciede_plan(const Pass *pass, Plan *plan, Buffer totals);

/* Scales samples to the 8-bit range. */
static inline float ciede_unit(const FoveaFormat *format)
{
    return 1.0f / (float)(1 << (format->depth - 8));
}

#endif
