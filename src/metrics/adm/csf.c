/* The contrast sensitivity functions. Their mix of single and double precision is libvmaf's: it
 * decides the last bit of each weight, and so the scores. */
#include "metrics/adm/csf.h"

#include <math.h>

#include "metrics/adm/geometry.h"
#include "util/common.h"

float fv_csf_resolution(Viewing viewing)
{
    return (float)(viewing.distance * viewing.height * M_PI / 180);
}

float fv_csf_watson(Viewing viewing, int scale, bool diagonal)
{
    static const float basis_amplitude[2][ADM_SCALES] = {
        {0.67234f, 0.41317f, 0.22727f, 0.11792f},
        {0.72709f, 0.49428f, 0.28688f, 0.15214f},
    };
    const double peak = (double)(2 << scale) * 0.401f * (diagonal ? 0.534f : 1.0f);
    const float decades = (float)log10(peak / fv_csf_resolution(viewing));
    const double threshold = 2.0 * 0.495f * pow(10, (double)(0.466f * decades * decades));
    return 1.0f / (float)(threshold / basis_amplitude[diagonal][scale]);
}

float fv_csf_barten(Viewing viewing, int scale, double factor)
{
    static const struct {
        float weight, decay;
    } optics[] = {
        {0.424838596301290f, 0.028f},
        {0.572435103936480f, 0.37f},
        {0.000167576239164937f, 37},
        {0.00255872352306433f, 360},
    };
    const float frequency = fv_csf_resolution(viewing) / (float)(2 << scale);
    const double relative = frequency / 7;
    const float high_cut = (float)(1 + pow((double)(0.382407725f * frequency), (double)2.9807415f));
    const float low_cut = (float)(1 / pow(1 - exp(-(relative * relative)), (double)1.147156f));
    const float neural = (float)(7.25679541f / pow((double)(high_cut * low_cut), 0.5));

    float transfer = 0;
    for (int i = 0; i < COUNT(optics); i++)
        transfer =
            (float)(transfer + optics[i].weight * exp(-(double)(optics[i].decay * frequency)));
    return (float)(neural * transfer * 30.1219521f * factor);
}

float fv_csf_blend(int blend, Viewing viewing, int scale, bool diagonal)
{
    /* Doubling the resolution moves each weight by one scale, so several viewing conditions share a
     * series and start at different entries of it. */
    static const float series[3][2][2][ADM_SCALES + 1] = {
        {{{0.00226f, 0.01183f, 0.025026f, 0.04295f, 0.058621f},
          {0.000479f, 0.004302f, 0.011778f, 0.023918f, 0.035901f}},
         {{0.002166f, 0.011249f, 0.022606f, 0.03593f, 0.045673f},
          {0.000447f, 0.004097f, 0.010921f, 0.02143f, 0.031313f}}},
        {{{0.000092f, 0.004212f, 0.014809f, 0.029642f, 0.047464f},
          {0.00005f, 0.000984f, 0.005852f, 0.0146f, 0.027574f}},
         {{0.000077f, 0.004052f, 0.013939f, 0.026298f, 0.038833f},
          {0.000045f, 0.000927f, 0.005544f, 0.013415f, 0.024515f}}},
        {{{0.010144f, 0.022561f, 0.040309f, 0.05672f},
          {0.003463f, 0.010282f, 0.021839f, 0.034641f}},
         {{0.009689f, 0.020577f, 0.034162f, 0.044523f},
          {0.003302f, 0.009579f, 0.019661f, 0.030318f}}},
    };
    static const struct {
        Viewing viewing;
        int series, first;
    } known[] = {
        {{3, 2160}, 0, 0}, {{3, 1080}, 0, 1}, {{1.5, 2160}, 0, 1},
        {{5, 2160}, 1, 0}, {{5, 1080}, 1, 1}, {{5, 720}, 2, 0},
    };
    for (int i = 0; i < COUNT(known); i++)
        if (known[i].viewing.distance == viewing.distance &&
            known[i].viewing.height == viewing.height)
            return series[known[i].series][blend][diagonal][known[i].first + scale];
    return -1;
}
