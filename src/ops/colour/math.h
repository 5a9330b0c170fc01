/* From samples to light, for one pixel. The curves are those of ITU-R BT.1886, ITU-R BT.2100 and
 * IEC 61966-2-1 (sRGB). */
#ifndef FV_OPS_COLOUR_MATH_H
#define FV_OPS_COLOUR_MATH_H

#include "kernel/real_math.h"
#include "ops/colour/args.h"

/* R'G'B' (the signal), linear RGB (light), or any mix of light. */
typedef struct Rgb {
    Real r, g, b;
} Rgb;

INLINE Real colour_clamp(Real x, float low, float high)
{
    return real_min(real_max(x, real_splat(low)), real_splat(high));
}

/* Chroma is interpolated vertically and then horizontally. Every step is exact in floats but
 * colour_midway(), which rounds above 12 bits. So the other steps may be done in any order. */

/* Catmull-Rom, a quarter of the way from `nearest` to `next`, of four codes in a line. */
INLINE Real colour_quarter_way(Real behind, Real nearest, Real next, Real beyond)
{
    return (nearest * (111.0f / 128) - behind * (9.0f / 128)) +
           (next * (29.0f / 128) - beyond * (3.0f / 128));
}

/* Catmull-Rom, between b and c. */
INLINE Real colour_midway(Real a, Real b, Real c, Real d)
{
    return (b + c) * (9.0f / 16) - (a + d) * (1.0f / 16);
}

INLINE Real colour_blend(Real nearest, Real other, float weight)
{
    return nearest + (other - nearest) * weight;
}

/* A chroma code as a signed distance from neutral, clamped to its range. */
INLINE Real colour_centred(PRIVATE const ColourArgs *args, Real code)
{
    return colour_clamp(code - args->chroma_zero, -args->chroma_limit, args->chroma_limit);
}

/* Scales a code of Y, R, G or B so that black is 0 and white is 1. */
INLINE Real colour_level(PRIVATE const ColourArgs *args, Real code)
{
    return (colour_clamp(code, args->luma_low, args->luma_high) - args->black) * args->luma_unit;
}

/* The signal of black. Being just above 0, it spares the curves a special case and keeps their
 * results out of the denormals. */
#define COLOUR_BLACK 1e-9f

INLINE Real colour_clip(Real signal)
{
    return colour_clamp(signal, COLOUR_BLACK, 1);
}

INLINE Rgb colour_signal_of_ycbcr(PRIVATE const ColourArgs *args, Real luma_code, Real cb, Real cr)
{
    const Real y = colour_level(args, luma_code);
    Rgb signal;
    signal.r = colour_clip(y + cr * args->red_cr);
    signal.g = colour_clip(y - (cb * args->green_cb + cr * args->green_cr));
    signal.b = colour_clip(y + cb * args->blue_cb);
    return signal;
}

INLINE Rgb colour_signal_of_rgb(PRIVATE const ColourArgs *args, Real r, Real g, Real b)
{
    Rgb signal;
    signal.r = colour_clip(colour_level(args, r));
    signal.g = colour_clip(colour_level(args, g));
    signal.b = colour_clip(colour_level(args, b));
    return signal;
}

INLINE Real colour_srgb(Real v)
{
    return real_if_above(v, 0.04045f, real_pow_2_4((v + 0.055f) * 0.947867299f), v * 0.0773993808f);
}

INLINE Real colour_rational(PRIVATE const Rational *f, Real x)
{
    Real numerator = real_splat(f->numerator[RATIONAL_DEGREE]),
         denominator = real_splat(f->denominator[RATIONAL_DEGREE]);
    UNROLL
    for (int i = RATIONAL_DEGREE - 1; i >= 0; i--) {
        numerator = numerator * x + f->numerator[i];
        denominator = denominator * x + f->denominator[i];
    }
    return numerator / denominator;
}

/* The PQ curve, as a minimax fit of the light's fourth root. The result is the exact light of some
 * signal within 5e-7 of v, rounding included. That also holds next to black. */
INLINE Real colour_pq(Real v)
{
    const Rational fit = {
        {-0.000430823799f, 0.391347289f, 18.4557018f, 107.396408f, 33.9911385f, -6.37947273f,
         -11.6884308f},
        {1.0f, 80.5559158f, 670.089905f, -488.673798f, -363.603729f, 242.79805f, 0},
    };
    const Real root = real_max(colour_rational(&fit, real_sqrt(v)), real_splat(1e-6f));
    const Real squared = root * root;
    return squared * squared;
}

/* The inverse of HLG's camera curve, which gives the light of the scene. */
INLINE Real colour_hlg(Real v)
{
    const Real upper = (real_exp2((v - 0.55991073f) * 8.06728566f) + 0.28466892f) * (1.0f / 12);
    return real_if_above(v, 0.5f, upper, v * v * (1.0f / 3));
}

/* Applies a transfer curve to one of R', G' and B'. For HLG, colour_hlg_display() must follow. */
INLINE Real colour_curve(PRIVATE const LightArgs *args, int curve, Real v)
{
    if (curve == CURVE_BT1886)
        return real_pow_2_4(v);
    if (curve == CURVE_SRGB)
        return colour_srgb(v);
    if (curve == CURVE_PQ)
        return colour_clamp(colour_pq(v), args->darkest, args->brightest);
    return colour_hlg(v);
}

INLINE Rgb colour_hlg_display(PRIVATE const LightArgs *args, Rgb scene)
{
    const Real luminance = scene.r * 0.2627f + scene.g * 0.6780f + scene.b * 0.0593f;
    const Real gain =
        real_exp2(real_log2(real_max(luminance, real_splat(1e-10f))) * (args->gamma - 1.0f));
    Rgb light;
    light.r = scene.r * gain;
    light.g = scene.g * gain;
    light.b = scene.b * gain;
    return light;
}

INLINE Rgb colour_mix(PRIVATE const LightArgs *args, Rgb c)
{
    Rgb mixed;
    mixed.r =
        (c.r * args->mix[0][0] + c.g * args->mix[0][1]) + (c.b * args->mix[0][2] + args->offset[0]);
    mixed.g =
        (c.r * args->mix[1][0] + c.g * args->mix[1][1]) + (c.b * args->mix[1][2] + args->offset[1]);
    mixed.b =
        (c.r * args->mix[2][0] + c.g * args->mix[2][1]) + (c.b * args->mix[2][2] + args->offset[2]);
    return mixed;
}

/* All steps from signal to light, for kernels. rows.c takes the same steps, each over a whole
 * row. */
INLINE Rgb colour_light(PRIVATE const LightArgs *args, Rgb signal)
{
    Rgb light;
    light.r = colour_curve(args, args->curve, signal.r);
    light.g = colour_curve(args, args->curve, signal.g);
    light.b = colour_curve(args, args->curve, signal.b);
    if (args->curve == CURVE_HLG)
        light = colour_hlg_display(args, light);
    if (args->mixed)
        light = colour_mix(args, light);
    return light;
}

#endif
