/* float_ansnr, libvmaf's anti-noise SNR: the noise is the difference between a lightly smoothed
 * reference and a more strongly smoothed distorted picture. This file turns the sums into
 * scores. */
#include "metrics/ansnr/ansnr.h"

#include <math.h>

#include "metrics/psnr/psnr.h"

enum { OUT_SNR, OUT_PSNR };

static const Output outputs[] = {
    {"float_ansnr", .help = "Power of the reference about mid-grey over that of the noise, in dB"},
    {"float_anpsnr", .help = "The same with the peak value's power"},
    {0},
};

static FoveaStatus init(Pass *pass, FoveaError *error)
{
    (void)error;
    pass->totals_size = sizeof(AnsnrTotals);
    pass->scratch_size = fv_ansnr_scratch_size(&pass->format);
    return FOVEA_OK;
}

/* A WideSum's value, in squared samples. The squares' lower 32 bits add up to less than 2^64, so
 * their sum can be recovered from `wrapped`. */
static double power(WideSum sum, double gain)
{
    return ((double)sum.high * 0x1p32 + (double)(sum.wrapped - (sum.high << 32))) / (gain * gain);
}

static FoveaStatus finish(const Pass *pass, void *memory, int64_t frame, const void *totals,
                          Sink *sink)
{
    (void)memory;
    const FoveaFormat *format = &pass->format;
    const AnsnrTotals *sums = totals;
    const double signal = power(sums->signal, ANSNR_REF_GAIN);
    const double noise = power(sums->noise, ANSNR_REF_GAIN * ANSNR_DIS_GAIN);
    const double peak = (1 << format->depth) - 1, cap = psnr_default_cap(format->depth);
    const double peak_power = peak * peak * format->width * format->height;

    sink->emit(sink, 0, OUT_SNR, frame, noise == 0 ? cap : 10 * log10(signal / noise));
    sink->emit(sink, 0, OUT_PSNR, frame,
               noise == 0 ? cap : fmin(10 * log10(peak_power / noise), cap));
    return FOVEA_OK;
}

const Metric fv_metric_float_ansnr = {
    .name = "float_ansnr",
    .help = "Signal-to-noise ratio of smoothed luma",
    .outputs = outputs,
    .dsp_size = sizeof(AnsnrDsp),
    .min_side = ANSNR_RADIUS + 1,
    .init_dsp = fv_ansnr_init_dsp,
    .init = init,
    .measure = fv_ansnr_measure,
    .module = "ansnr",
    .plan = fv_ansnr_plan,
    .finish = finish,
    .test_options = (const char *const[]){"", NULL},
    .test_width = 134,
    .test_height = 22,
};
