/* PSNR of R, G and B in the perceptually uniform encoding PU21 (Mantiuk and Azimi, Picture Coding
 * Symposium 2021), with its curve for banding with glare. */
#include <math.h>

#include "metrics/hdr/hdr.h"

#define PEAK 256.0 /* about the PU21 value of 100 cd/m2 */
#define CAP 100.0

static const Output outputs[] = {
    {"pu21_psnr", .help = "In dB, up to 100; it can be negative"},
    {0},
};

/* Minimax fits of PU21, whose values reach 595. The first two take a PQ and a BT.1886 signal, and
 * are within 1e-3 and 1e-4. The third takes linear light, where 1 is 1,000 cd/m2, and is within
 * 3e-4. */
static const Pu21Curve of_pq_signal = {
    .lowest = 0.015076399f,
    .rational = {{-0.434390813f, 8.2057333f, 1301.5752f, 3559.23877f, 66116.5859f, -85519.9531f,
                  31669.0117f},
                 {1.0f, 2.19746256f, 12.8557835f, 102.562561f, -136.772446f, 34.9329376f,
                  12.0017099f}},
};
static const Pu21Curve of_bt1886_signal = {
    .lowest = 0.016140024f,
    .rational = {{-0.416762978f, -6.06805277f, 1596.79919f, 21170.0098f, 118100.438f, 1565143.0f,
                  757158.188f},
                 {1.0f, 5.6253686f, 109.856651f, 424.115784f, 3184.47876f, 5024.87744f,
                  857.365662f}},
};
static const Pu21Curve of_light = {
    .of_light = true,
    .lowest = 0.04728708f,
    .rational = {{-0.553549469f, 13.6895456f, -440.01001f, 10116.6318f, -51490.0391f, 337081.438f,
                  -159602.078f},
                 {1.0f, -6.23954201f, 48.5743904f, -109.623993f, 516.54895f, -13.0009756f,
                  -114.287827f}},
};

static FoveaStatus init(Pass *pass, FoveaError *error)
{
    HdrArgs *args = &((HdrState *)pass->state)->args;
    ColourRecipe recipe;
    TRY(fv_hdr_prepare(pass, &recipe, error));
    const Curve curve = recipe.light.curve;
    if (curve == CURVE_PQ)
        args->pu21 = of_pq_signal;
    else if (curve == CURVE_BT1886)
        args->pu21 = of_bt1886_signal;
    else
        args->pu21 = of_light;
    if (curve == CURVE_SRGB)
        fv_colour_mix(&recipe, IDENTITY_MATRIX, fv_curve_peak(curve) / 1000, 0);
    return fv_colour_args(&args->colour, &recipe, &pass->format, error);
}

static FoveaStatus finish(const Pass *pass, void *memory, int64_t frame, const void *totals,
                          Sink *sink)
{
    (void)memory;
    const double mse = fv_hdr_mean(pass, totals) / 3;
    sink->emit(sink, 0, 0, frame, mse > 0 ? fmin(10 * log10(PEAK * PEAK / mse), CAP) : CAP);
    return FOVEA_OK;
}

const Metric fv_metric_pu21_psnr = {
    .name = "pu21_psnr",
    .help = "PSNR of perceptually uniform R, G and B, for HDR and SDR",
    .outputs = outputs,
    .init = init,
    .finish = finish,
    HDR_METRIC,
};
