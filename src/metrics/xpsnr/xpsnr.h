/* What XPSNR's files share. Its state is an XpsnrGrid, and its totals an XpsnrBlock for each block.
 */
#ifndef FV_METRICS_XPSNR_XPSNR_H
#define FV_METRICS_XPSNR_XPSNR_H

#include "metrics/psnr/psnr.h"
#include "metrics/xpsnr/geometry.h"
#include "metrics/xpsnr/math.h"

/* Up to this depth, the squared errors of a pair of columns fit 32 bits for that many rows. */
enum { XPSNR_PAIRED_DEPTH = 12, XPSNR_SUMMED_ROWS = 128 };

/* The row functions. A block's width is not a multiple of a vector's, so they work on whole rows
 * and keep one sum for each pair of columns. measure.c adds those sums to the blocks every so many
 * rows. */
typedef struct XpsnrDsp {
    void (*spatial)(uint32_t *sums, const XpsnrWindow *window, int width);
    void (*temporal)(uint32_t *sums, const XpsnrHistory *history, int width);
    void (*squared_error)(uint32_t *sums, const uint8_t *ref, const uint8_t *dis, int width);
    PsnrDsp psnr; /* for samples above XPSNR_PAIRED_DEPTH */
} XpsnrDsp;

void fv_xpsnr_init_dsp(void *dsp, const FoveaFormat *format, unsigned cpu_flags);
DECLARE_TIERS(fv_xpsnr_init, XpsnrDsp *dsp, int depth, int step);

size_t fv_xpsnr_scratch_size(const XpsnrGrid *grid);
void fv_xpsnr_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals);
void fv_xpsnr_plan(const Pass *pass, Plan *plan, Buffer totals);

static inline int xpsnr_step(const FoveaFormat *format)
{
    return (int64_t)format->width * format->height > (int64_t)2048 * 1152 ? 2 : 1;
}

/* The table's functions, for the cells that start from column `x` to before `end`. */

ALWAYS_INLINE void add_spatial_from(int x, int end, uint32_t *sums, XpsnrWindow window, int width,
                                    int step, bool wide)
{
    for (; x < end; x += step)
        sums[x / 2] += xpsnr_spatial(window, x, width - 1, step, wide);
}

ALWAYS_INLINE void add_temporal_from(int x, uint32_t *sums, XpsnrHistory history, int width,
                                     int step, bool wide)
{
    for (; x < width; x += step)
        sums[x / 2] += xpsnr_temporal(history, x, width - 1, step, wide);
}

ALWAYS_INLINE void add_squared_error_from(int x, uint32_t *sums, const uint8_t *ref,
                                          const uint8_t *dis, int width, bool wide)
{
    for (; x < width; x++)
        sums[x / 2] += xpsnr_squared_error(ref, dis, x, wide);
}

#endif
