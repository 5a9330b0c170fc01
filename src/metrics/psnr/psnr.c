/* Peak signal-to-noise ratio: psnr, and float_psnr, which is its luma score with no options. */
#include "metrics/psnr/psnr.h"

#include <float.h>
#include <math.h>

typedef struct PsnrOptions {
    bool apsnr, chroma, mse, reduced_peak;
    double min_sse;
} PsnrOptions;

static const Option options_table[] = {
    {OPTION(PsnrOptions, "enable_apsnr", apsnr), .adds_outputs = true,
     .help = "Add the PSNR of the whole clip's error"},
    {OPTION(PsnrOptions, "enable_chroma", chroma), .initial = 1, .adds_outputs = true,
     .help = "Also measure Cb and Cr"},
    {OPTION(PsnrOptions, "enable_mse", mse), .adds_outputs = true,
     .help = "Add the mean squared errors"},
    {OPTION(PsnrOptions, "min_sse", min_sse), .max = DBL_MAX,
     .help = "Cap a plane's PSNR at that of this squared error; 0 for 6 * depth + 12 dB"},
    {OPTION(PsnrOptions, "reduced_hbd_peak", reduced_peak),
     .help = "Take 255 * 2^(depth - 8) as the peak, as for video that was scaled up from 8 bits"},
    {0},
};

enum { OUT_PSNR, OUT_MSE, OUTPUTS_PER_PLANE, OUT_APSNR = 3 * OUTPUTS_PER_PLANE };

static const Output outputs[] = {
    {"psnr_y", .help = "PSNR of luma, in dB"},
    {"mse_y", .needs = "enable_mse", .rank = LOWER_IS_BETTER, .help = "Mean squared error of luma"},
    {"psnr_cb", .needs = "enable_chroma", .chroma = true, .help = "PSNR of Cb"},
    {"mse_cb", .needs = "enable_mse enable_chroma", .chroma = true, .rank = LOWER_IS_BETTER,
     .help = "Mean squared error of Cb"},
    {"psnr_cr", .needs = "enable_chroma", .chroma = true, .help = "PSNR of Cr"},
    {"mse_cr", .needs = "enable_mse enable_chroma", .chroma = true, .rank = LOWER_IS_BETTER,
     .help = "Mean squared error of Cr"},
    {"apsnr_y", .needs = "enable_apsnr", .aggregate = true, .help = "PSNR of all frames' luma"},
    {"apsnr_cb", .needs = "enable_apsnr enable_chroma", .chroma = true, .aggregate = true,
     .help = "PSNR of all frames' Cb"},
    {"apsnr_cr", .needs = "enable_apsnr enable_chroma", .chroma = true, .aggregate = true,
     .help = "PSNR of all frames' Cr"},
    {0},
};

/* A plane's squared error over the clip, in 128 bits. */
typedef struct ClipError {
    uint64_t low, high;
} ClipError;

static bool reads_chroma(const void *options)
{
    return ((const PsnrOptions *)options)->chroma;
}

static FoveaStatus init_luma(Pass *pass, FoveaError *error)
{
    (void)error;
    ((PsnrState *)pass->state)->planes = 1;
    pass->totals_size = sizeof(PsnrTotals);
    return FOVEA_OK;
}

static FoveaStatus init(Pass *pass, FoveaError *error)
{
    TRY(init_luma(pass, error));
    if (reads_chroma(pass->options[0]) && has_scored_chroma(&pass->format))
        ((PsnrState *)pass->state)->planes = 3;
    return FOVEA_OK;
}

static double sample_count(const Pass *pass, int plane)
{
    return (double)scored_width(&pass->format, plane) * scored_height(&pass->format, plane);
}

static double peak_squared(int depth, bool reduced)
{
    const double peak = reduced ? 255 << (depth - 8) : (1 << depth) - 1;
    return peak * peak;
}

static FoveaStatus finish(const Pass *pass, void *memory, int64_t frame, const void *totals,
                          Sink *sink)
{
    const PsnrOptions *options = pass->options[0];
    const double peak = peak_squared(pass->format.depth, options->reduced_peak);

    for (int plane = 0; plane < ((const PsnrState *)pass->state)->planes; plane++) {
        const uint64_t error = ((const PsnrTotals *)totals)->squared_error[plane];
        const double count = sample_count(pass, plane), mse = (double)error / count;
        const double cap = options->min_sse == 0
                               ? psnr_default_cap(pass->format.depth)
                               : ceil(10 * log10(peak / (options->min_sse / count)));
        const double psnr = fmin(10 * log10(peak / fmax(mse, 1e-16)), cap);
        sink->emit(sink, 0, plane * OUTPUTS_PER_PLANE + OUT_PSNR, frame, psnr);
        sink->emit(sink, 0, plane * OUTPUTS_PER_PLANE + OUT_MSE, frame, mse);

        ClipError *clip = (ClipError *)memory + plane;
        clip->low += error;
        clip->high += clip->low < error;
    }
    return FOVEA_OK;
}

static FoveaStatus flush(const Pass *pass, void *memory, int64_t frames, Sink *sink)
{
    const PsnrOptions *options = pass->options[0];
    const double peak = peak_squared(pass->format.depth, options->reduced_peak);

    for (int plane = 0; plane < ((const PsnrState *)pass->state)->planes; plane++) {
        const ClipError *clip = (const ClipError *)memory + plane;
        const double error = (double)clip->high * 0x1p64 + (double)clip->low;
        const double count = sample_count(pass, plane) * (double)frames;
        const double psnr = 10 * (log10(peak) + log10(count) - log10(error));
        sink->emit(sink, 0, OUT_APSNR + plane, 0, fmin(psnr, ceil(10 * log10(2 * peak * count))));
    }
    return FOVEA_OK;
}

static FoveaStatus finish_float(const Pass *pass, void *memory, int64_t frame, const void *totals,
                                Sink *sink)
{
    (void)memory;
    const int depth = pass->format.depth;
    const double mse =
        (double)((const PsnrTotals *)totals)->squared_error[0] / sample_count(pass, 0);
    const double psnr = 10 * log10(peak_squared(depth, false) / fmax(mse, 1e-16));
    sink->emit(sink, 0, 0, frame, fmin(psnr, psnr_default_cap(depth)));
    return FOVEA_OK;
}

const Metric fv_metric_psnr = {
    .name = "psnr",
    .help = "Peak signal-to-noise ratio of each plane",
    .options = options_table,
    .outputs = outputs,
    .options_size = sizeof(PsnrOptions),
    .dsp_size = sizeof(PsnrDsp),
    .state_size = sizeof(PsnrState),
    .min_side = 1,
    .every_frame = true,
    .reads_chroma = reads_chroma,
    .init_dsp = fv_psnr_init_dsp,
    .init = init,
    .measure = fv_psnr_measure,
    .module = "psnr",
    .plan = fv_psnr_plan,
    .memory_size = 3 * sizeof(ClipError),
    .finish = finish,
    .flush = flush,
    .test_options =
        (const char *const[]){
            "enable_mse=true:enable_apsnr=true",
            "enable_chroma=false:reduced_hbd_peak=true:min_sse=400000",
            NULL,
        },
    .test_width = 270,
    .test_height = 38,
};

const Metric fv_metric_float_psnr = {
    .name = "float_psnr",
    .help = "Peak signal-to-noise ratio of luma",
    .outputs = (const Output[]){{"float_psnr", .help = "PSNR of luma, in dB"}, {0}},
    .dsp_size = sizeof(PsnrDsp),
    .state_size = sizeof(PsnrState),
    .min_side = 1,
    .init_dsp = fv_psnr_init_dsp,
    .init = init_luma,
    .measure = fv_psnr_measure,
    .module = "psnr",
    .plan = fv_psnr_plan,
    .finish = finish_float,
    .test_options = (const char *const[]){"", NULL},
    .test_width = 70,
    .test_height = 38,
};
