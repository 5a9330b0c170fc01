/* What PSNR-HVS's host files share. math.h explains how the terms are summed. */
#ifndef FV_METRICS_PSNR_HVS_PSNR_HVS_H
#define FV_METRICS_PSNR_HVS_PSNR_HVS_H

#include "metrics/metric.h"
#include "metrics/psnr_hvs/math.h"

typedef struct HvsState {
    HvsTables tables[3];
} HvsState;

typedef struct HvsTotals {
    float sum[3];
} HvsTotals;

/* Up to HVS_RUN blocks, side by side. */
typedef struct HvsRun {
    Plane side[2]; /* from the first block's corner */
    int blocks;
    int beyond; /* blocks that follow, to the right */
    const HvsTables *tables;
} HvsRun;

typedef struct HvsTerms {
    float at[HVS_SIDE][HVS_SIDE][HVS_RUN]; /* by row, column and place */
    uint8_t place[HVS_RUN];                /* each block's last index in `at` */
} HvsTerms;

typedef struct HvsDsp {
    /* Fills in a run's terms, and returns the steps that they make from `base`. */
    uint32_t (*weigh_run)(const HvsRun *run, float base, HvsTerms *terms);
} HvsDsp;

void fv_hvs_fill_tables(HvsTables *tables, int plane);

void fv_hvs_init_dsp(void *dsp, const FoveaFormat *format, unsigned cpu_flags);
DECLARE_TIERS(fv_hvs_init, HvsDsp *dsp, int depth);

void fv_hvs_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals);
void fv_hvs_plan(const Pass *pass, Plan *plan, Buffer totals);

#endif
