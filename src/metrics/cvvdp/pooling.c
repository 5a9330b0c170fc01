/* ColorVideoVDP on the host: the base band, and pooling over bands, channels and frames. */
#include <math.h>

#include "metrics/cvvdp/cvvdp.h"

/* Scores fall from 10 as a power of the distortion, and below the knee along a straight line. */
#define JOD_SCALE 0.0439569391310215
#define JOD_POWER 0.9302042722702026
#define JOD_KNEE 0.1

static const double channel_weights[] = {1, 1, 1, CVVDP_TRANSIENT_WEIGHT};
static const double base_weights[] = {0.0036334486212581396, 1.6627724170684814, 4.11874532699585,
                                      25.25969886779785};

double fv_cvvdp_soft_power(double x, double p)
{
    return pow(x + CVVDP_EPSILON, p) - pow(CVVDP_EPSILON, p);
}

static double slope_below_knee(void)
{
    return JOD_SCALE * pow(JOD_KNEE, JOD_POWER - 1);
}

double fv_cvvdp_jod(double distortion)
{
    if (distortion > JOD_KNEE)
        return 10 - JOD_SCALE * pow(distortion, JOD_POWER);
    return 10 - slope_below_knee() * distortion;
}

static double distortion_of(double jod)
{
    const double loss = 10 - jod;
    if (loss > slope_below_knee() * JOD_KNEE)
        return pow(loss / JOD_SCALE, 1 / JOD_POWER);
    return loss / slope_below_knee();
}

static double mean_background(const float *pixels, size_t area)
{
    double sum = 0;
    for (size_t i = 0; i < area; i++)
        sum += cvvdp_background(pixels[i * CVVDP_CHANNELS]);
    return sum / (double)area;
}

void fv_cvvdp_base_band(const CvvdpState *state, const void *totals, double *squares, float *map)
{
    const CvvdpLevel *level = &state->levels[state->base];
    const size_t area = level_area(level);
    const float *ref = totals, *dis = ref + area * CVVDP_CHANNELS;
    const double ref_background = mean_background(ref, area),
                 dis_background = mean_background(dis, area);

    for (int c = 0; c < CVVDP_CHANNELS; c++) {
        const double sensitivity = cvvdp_sensitivity(&level->sensitivity, c, (float)ref_background);
        for (size_t i = 0; i < area; i++) {
            const double a = fmin(ref[i * CVVDP_CHANNELS + c] / ref_background, CVVDP_MAX_CONTRAST);
            const double b = fmin(dis[i * CVVDP_CHANNELS + c] / dis_background, CVVDP_MAX_CONTRAST);
            const double visible = fabs(b - a) * sensitivity;
            if (squares)
                squares[c] += visible * (visible + 2 * CVVDP_EPSILON);
            if (map)
                map[i] +=
                    cvvdp_fourth_power((float)(channel_weights[c] * base_weights[c] * visible));
        }
    }
}

static double detail_squares(const CvvdpLevel *level, const void *totals, int channel)
{
    const CvvdpSums *sums = (const CvvdpSums *)((const uint8_t *)totals + level->sums);
    return ldexp(ldexp((double)sums->high[channel], CVVDP_DIGIT_BITS) + (double)sums->low[channel],
                 -CVVDP_FRACTION_BITS);
}

static double band_term(const CvvdpLevel *level, double squares, double weight)
{
    return fv_cvvdp_soft_power(
        weight * fv_cvvdp_soft_power(squares / (double)level_area(level), 0.5), 4);
}

double fv_cvvdp_frame_score(const CvvdpState *state, const void *totals, bool still)
{
    double base_squares[CVVDP_CHANNELS] = {0}, channels = 0;
    fv_cvvdp_base_band(state, totals, base_squares, NULL);
    for (int c = 0; c < (still ? CVVDP_TRANSIENT : CVVDP_CHANNELS); c++) {
        double bands = band_term(&state->levels[state->base], base_squares[c],
                                 channel_weights[c] * base_weights[c]);
        for (const CvvdpLevel *level = state->levels; level < state->levels + state->base; level++)
            bands += band_term(level, detail_squares(level, totals, c), channel_weights[c]);
        channels += fv_cvvdp_soft_power(fv_cvvdp_soft_power(bands, 0.25), 4);
    }
    return fv_cvvdp_jod(fv_cvvdp_soft_power(channels, 0.25) * (still ? CVVDP_STILL_FACTOR : 1));
}

double fv_cvvdp_clip_score(const double *frame_scores, int64_t count)
{
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += fv_cvvdp_soft_power(distortion_of(frame_scores[i]), 2);
    return fv_cvvdp_jod(fv_cvvdp_soft_power(sum / (double)count, 0.5));
}
