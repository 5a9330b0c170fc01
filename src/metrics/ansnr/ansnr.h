/* What ANSNR's host files share. */
#ifndef FV_METRICS_ANSNR_ANSNR_H
#define FV_METRICS_ANSNR_ANSNR_H

#include "metrics/ansnr/math.h"
#include "metrics/metric.h"

/* One row's work: the rows around it, and its weighted columns, from -2 to width + 1. */
typedef struct AnsnrRow {
    const void *ref[ANSNR_TAPS], *dis[ANSNR_TAPS];
    int32_t *column[ANSNR_KINDS];
    int depth;
} AnsnrRow;

/* Both functions start at column x and return the column where they stopped. Vector code stops at
 * the last whole vector, and plain C does the rest. */
typedef struct AnsnrDsp {
    int (*weigh_columns)(const AnsnrRow *row, int x, int width);
    int (*add_squares)(const AnsnrRow *row, int x, int width, AnsnrTotals *totals);
} AnsnrDsp;

void fv_ansnr_init_dsp(void *dsp, const FoveaFormat *format, unsigned cpu_flags);
DECLARE_TIERS(fv_ansnr_init, AnsnrDsp *dsp);

size_t fv_ansnr_scratch_size(const FoveaFormat *format);
void fv_ansnr_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals);
void fv_ansnr_plan(const Pass *pass, Plan *plan, Buffer totals);

#endif
