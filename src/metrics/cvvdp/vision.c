/* ColorVideoVDP's model of the eye: its responses in time, its bands, and its sensitivity in each.
 *
 * The reference interpolates a table of castleCSF (Ashraf and others, Journal of Vision, 2024).
 * These are castleCSF's formulas, with parameters that were fitted to give that table. */
#include <math.h>

#include "metrics/cvvdp/cvvdp.h"

enum { FREQUENCIES = 32 };

/* In cycles per degree. */
#define MIN_FREQUENCY 0.1
#define FREQUENCY_RANGE 640.0

static double response(int channel, double hertz)
{
    static const double exponents[] = {1.3314, 1.1196, 0.947901, 0.1898};
    static const double widths[] = {5.79336, 14.1255, 6.63661, 0.12314};
    const double x = pow(hertz, exponents[channel]);
    if (channel != CVVDP_TRANSIENT)
        return exp(-x / widths[channel]);
    const double off_peak = x - pow(5, exponents[channel]);
    return exp(-off_peak * off_peak / widths[channel]);
}

int fv_cvvdp_time_radius(double rate)
{
    return (int)ceil(rate / 8);
}

void fv_cvvdp_time_filter(CvvdpTimeFilter *filter, double rate)
{
    const int radius = filter->radius = fv_cvvdp_time_radius(rate), taps = 2 * radius + 1;
    assert(radius <= CVVDP_MAX_RADIUS);
    for (int c = 0; c < CVVDP_CHANNELS; c++) {
        for (int j = 0; j <= radius; j++) {
            double sum = response(c, 0);
            for (int k = 1; k <= radius; k++)
                sum += 2 * response(c, k * rate / (2 * radius)) * cos(2 * M_PI * k * j / taps);
            filter->tap[j][c] = (float)(sum / taps);
        }
    }
}

static double saturation(double luminance, double knee, double power)
{
    return pow(1 + knee / luminance, -power);
}

static double log_parabola(double frequency, double peak, double bandwidth)
{
    const double decades = log10(frequency / peak);
    return pow(10, -decades * decades / exp2(bandwidth));
}

/* The gain from the number of cycles that the eye sums. */
static double summation(double frequency, double knee)
{
    return frequency / hypot(1, frequency / knee);
}

static double red_green(double luminance, double frequency)
{
    return 10215.627 * saturation(luminance, 36.787, 0.486759) *
           log_parabola(frequency, 0.000367109, 3.15666) * summation(frequency, 1.5763423);
}

static double yellow_violet(double luminance, double frequency)
{
    return 1163.0497 * saturation(luminance, 70.9537, 0.38997) *
           log_parabola(frequency, 0.00194905, 2.92254) * summation(frequency, 1.2584179);
}

static double achromatic(double luminance, double frequency, double hertz)
{
    const double peak = 1.62144 * saturation(luminance, 36.6565, 0.255823);
    double shape = log_parabola(frequency, peak, 0.00021925);
    if (frequency < peak)
        shape = fmax(shape, 0.896314);
    const double sustained = 180.9676 * saturation(luminance, 59.5023, 0.164274) *
                             (1 - exp(-5867.328 / luminance)) * shape;
    const double transient =
        150.51363 * pow(luminance, 0.500846) * log_parabola(frequency, 0.0267489, 1.75147);
    const double both =
        response(0, hertz) * sustained + response(CVVDP_TRANSIENT, hertz) * transient;
    return hypot(both * summation(frequency, 4.069498),
                 hypot(2.1091e-5 * response(1, hertz) * red_green(luminance, frequency),
                       1.94724e-4 * response(2, hertz) * yellow_violet(luminance, frequency)));
}

double fv_cvvdp_table_entry(int channel, int i, int j)
{
    const double luminance = 0.005 * pow(2e6, i / (CVVDP_LUMINANCES - 1.0));
    const double frequency = MIN_FREQUENCY * pow(FREQUENCY_RANGE, j / (FREQUENCIES - 1.0));
    if (channel == 1) {
        const double sensitivity = red_green(luminance, frequency);
        return log10(sensitivity < 1 ? 0.2 : sensitivity);
    }
    if (channel == 2)
        return log10(yellow_violet(luminance, frequency));
    return log10(achromatic(luminance, frequency, channel == CVVDP_TRANSIENT ? 5 : 0));
}

/* Interpolates one channel's sensitivities at `frequency`, or extrapolates past the table's
 * last. */
static void fill_sensitivity(CvvdpSensitivity *table, int channel, double frequency, double gain)
{
    const double correction = -0.2797423303127289 / 20;
    const double x = (FREQUENCIES - 1) * log(frequency / MIN_FREQUENCY) / log(FREQUENCY_RANGE);
    const int j = iclip((int)floor(x), 0, FREQUENCIES - 2);
    float *value = table->value[channel];
    for (int i = 0; i < CVVDP_LUMINANCES; i++) {
        const double below = fv_cvvdp_table_entry(channel, i, j),
                     above = fv_cvvdp_table_entry(channel, i, j + 1);
        value[i] =
            (float)((below + (x - j) * (above - below) + correction) * log2(10) + log2(gain));
        if (i > 0)
            table->rise[channel][i - 1] = value[i] - value[i - 1];
    }
}

/* The masking blur: a Gaussian, or no blur if the level is too small for one. */
static CvvdpBlur blur_for(const CvvdpLevel *level)
{
    CvvdpBlur blur = {{1}};
    if (imin(level->width, level->height) <= CVVDP_BLUR_RADIUS)
        return blur;
    double sum = 0;
    for (int i = -CVVDP_BLUR_RADIUS; i <= CVVDP_BLUR_RADIUS; i++)
        sum += exp(-i * i / 18.0);
    for (int i = 0; i <= CVVDP_BLUR_RADIUS; i++)
        blur.tap[i] = (float)(exp(-i * i / 18.0) / sum);
    return blur;
}

static double band_frequency(int band, double ppd)
{
    return band == 0 ? ppd / 2 : ldexp(0.3228 * ppd, -band);
}

void fv_cvvdp_build_levels(CvvdpState *state, const FoveaFormat *format, double ppd)
{
    static const double channel_gains[] = {1, 1.45, 1, 1};
    const int least_side = imin(format->width, format->height);
    state->base = 1;
    while (band_frequency(state->base - 1, ppd) > 0.2 && least_side >> (state->base + 2))
        state->base++;
    assert(state->base < CVVDP_MAX_LEVELS);

    for (int l = 0; l <= state->base; l++) {
        CvvdpLevel *level = &state->levels[l];
        level->width = ceil_div(format->width, 1 << l);
        level->height = ceil_div(format->height, 1 << l);
        level->blur = blur_for(level);
        for (int c = 0; c < CVVDP_CHANNELS; c++) {
            if (l == state->base)
                fill_sensitivity(&level->sensitivity, c, MIN_FREQUENCY, 1);
            else
                fill_sensitivity(&level->sensitivity, c, band_frequency(l, ppd),
                                 channel_gains[c] * (l == 0 ? 1 : 2));
        }
    }
}
