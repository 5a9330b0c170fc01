/* What the weighted PSNR's files share. Its totals are a WpsnrSum for each plane. */
#ifndef FV_METRICS_WPSNR_WPSNR_H
#define FV_METRICS_WPSNR_WPSNR_H

#include "metrics/metric.h"
#include "metrics/wpsnr/math.h"

typedef struct WpsnrDsp {
    /* The weights of a row's samples, rounded up to whole vectors. */
    void (*weigh)(float *weights, const void *luma, const WpsnrArgs *plane);
    void (*add_row)(WpsnrSum *sum, const float *weights, const void *ref, const void *dis,
                    const WpsnrArgs *plane);
} WpsnrDsp;

DECLARE_TIERS(fv_wpsnr_init, WpsnrDsp *dsp);

void fv_wpsnr_plan(const Pass *pass, Plan *plan, Buffer totals);

static inline int wpsnr_planes(const FoveaFormat *format)
{
    return has_scored_chroma(format) ? 3 : 1;
}

/* The arguments for one plane, without the pitches, which only kernels need. */
static inline WpsnrArgs wpsnr_plane(const FoveaFormat *format, int plane)
{
    return (WpsnrArgs){
        scored_width(format, plane),     scored_height(format, plane),    format->depth,
        plane && chroma_shift_x(format), plane && chroma_shift_y(format), plane};
}

#endif
