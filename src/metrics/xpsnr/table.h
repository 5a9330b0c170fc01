/* Makes XPSNR's table of functions from the add_spatial(), add_temporal() and add_squared_error()
 * of the file that includes this, which work up to MAX_FINE_DEPTH and MAX_COARSE_DEPTH. */

#define XPSNR_ACTIVITY(name, step, wide)                                                           \
    static void spatial_##name(uint32_t *sums, const XpsnrWindow *window, int width)               \
    {                                                                                              \
        add_spatial(sums, *window, width, step, wide);                                             \
    }                                                                                              \
    static void temporal_##name(uint32_t *sums, const XpsnrHistory *history, int width)            \
    {                                                                                              \
        add_temporal(sums, *history, width, step, wide);                                           \
    }

XPSNR_ACTIVITY(fine_8bit, 1, false)
XPSNR_ACTIVITY(fine_16bit, 1, true)
XPSNR_ACTIVITY(coarse_8bit, 2, false)
XPSNR_ACTIVITY(coarse_16bit, 2, true)

static void squared_error_8bit(uint32_t *sums, const uint8_t *ref, const uint8_t *dis, int width)
{
    add_squared_error(sums, ref, dis, width, false);
}

static void squared_error_16bit(uint32_t *sums, const uint8_t *ref, const uint8_t *dis, int width)
{
    add_squared_error(sums, ref, dis, width, true);
}

void TIERED(fv_xpsnr_init)(XpsnrDsp *dsp, int depth, int step)
{
    const bool wide = depth > 8;
    if (depth <= XPSNR_PAIRED_DEPTH)
        dsp->squared_error = wide ? squared_error_16bit : squared_error_8bit;
    if (step == 1 && depth <= MAX_FINE_DEPTH) {
        dsp->spatial = wide ? spatial_fine_16bit : spatial_fine_8bit;
        dsp->temporal = wide ? temporal_fine_16bit : temporal_fine_8bit;
    }
    if (step == 2 && depth <= MAX_COARSE_DEPTH) {
        dsp->spatial = wide ? spatial_coarse_16bit : spatial_coarse_8bit;
        dsp->temporal = wide ? temporal_coarse_16bit : temporal_coarse_8bit;
    }
}
