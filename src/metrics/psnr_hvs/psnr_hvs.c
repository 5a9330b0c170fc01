/* PSNR-HVS-M as Daala has it: the error of 8x8 DCT coefficients, less what the block's texture
 * masks, weighted by contrast sensitivity. See Ponomarenko and others, "On between-coefficient
 * contrast masking of DCT basis functions", 2007. This file checks the format and gives the
 * scores. */
#include "metrics/psnr_hvs/psnr_hvs.h"

#include <math.h>

enum { OUT_ALL = 3 };

static const Output outputs[] = {
    {"psnr_hvs_y", .help = "PSNR-HVS of luma, in dB"},
    {"psnr_hvs_cb", .help = "PSNR-HVS of Cb"},
    {"psnr_hvs_cr", .help = "PSNR-HVS of Cr"},
    {"psnr_hvs", .help = "PSNR-HVS of the three planes' errors, weighted 8:1:1"},
    {0},
};

static FoveaStatus init(Pass *pass, FoveaError *error)
{
    const FoveaFormat *format = &pass->format;
    if (format->layout == FOVEA_LAYOUT_400)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED, "needs chroma, not 4:0:0");
    if (format->depth > HVS_MAX_DEPTH)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED, "needs at most %d bits, not %d", HVS_MAX_DEPTH,
                       format->depth);
    if (imin(scored_width(format, 1), scored_height(format, 1)) < HVS_SIDE)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED,
                       "needs at least %dx%d pixels in this layout, not %dx%d",
                       HVS_SIDE << chroma_shift_x(format), HVS_SIDE << chroma_shift_y(format),
                       format->width, format->height);

    for (int plane = 0; plane < 3; plane++)
        fv_hvs_fill_tables(&((HvsState *)pass->state)->tables[plane], plane);
    pass->totals_size = sizeof(HvsTotals);
    pass->scratch_size = sizeof(HvsTerms);
    return FOVEA_OK;
}

static FoveaStatus finish(const Pass *pass, void *memory, int64_t frame, const void *totals,
                          Sink *sink)
{
    (void)memory;
    const FoveaFormat *format = &pass->format;
    const int peak = (1 << format->depth) - 1;
    double error[3];
    for (int plane = 0; plane < 3; plane++) {
        const int blocks = hvs_block_count(scored_width(format, plane)) *
                           hvs_block_count(scored_height(format, plane));
        const float sum = ((const HvsTotals *)totals)->sum[plane];
        error[plane] = sum / ((float)blocks * HVS_AREA) / (float)(peak * peak);
        sink->emit(sink, 0, plane, frame, -10 * log10(error[plane]));
    }
    sink->emit(sink, 0, OUT_ALL, frame, -10 * log10(0.8 * error[0] + 0.1 * (error[1] + error[2])));
    return FOVEA_OK;
}

const Metric fv_metric_psnr_hvs = {
    .name = "psnr_hvs",
    .help = "PSNR of DCT coefficients, with contrast sensitivity and masking",
    .outputs = outputs,
    .dsp_size = sizeof(HvsDsp),
    .state_size = sizeof(HvsState),
    .min_side = HVS_SIDE,
    .reads_chroma = always_reads_chroma,
    .init_dsp = fv_hvs_init_dsp,
    .init = init,
    .measure = fv_hvs_measure,
    .module = "psnr_hvs",
    .plan = fv_hvs_plan,
    .finish = finish,
    .test_options = (const char *const[]){"", NULL},
    .test_width = 250,
    .test_height = 46,
};
