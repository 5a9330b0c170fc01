/* XPSNR's table of functions in plain C. */
#include "metrics/xpsnr/xpsnr.h"

enum { MAX_FINE_DEPTH = 16, MAX_COARSE_DEPTH = 16 };

ALWAYS_INLINE void add_spatial(uint32_t *sums, XpsnrWindow window, int width, int step, bool wide)
{
    add_spatial_from(step, width - step, sums, window, width, step, wide);
}

ALWAYS_INLINE void add_temporal(uint32_t *sums, XpsnrHistory history, int width, int step,
                                bool wide)
{
    add_temporal_from(0, sums, history, width, step, wide);
}

ALWAYS_INLINE void add_squared_error(uint32_t *sums, const uint8_t *ref, const uint8_t *dis,
                                     int width, bool wide)
{
    add_squared_error_from(0, sums, ref, dis, width, wide);
}

#include "metrics/xpsnr/table.h"

void fv_xpsnr_init_dsp(void *table, const FoveaFormat *format, unsigned cpu_flags)
{
    XpsnrDsp *dsp = table;
    fv_xpsnr_init_c(dsp, format->depth, xpsnr_step(format));
    INIT_X86_AND_NEON(cpu_flags, fv_xpsnr_init, dsp, format->depth, xpsnr_step(format));
    if (format->depth > XPSNR_PAIRED_DEPTH)
        fv_psnr_init_dsp(&dsp->psnr, format, cpu_flags);
}
