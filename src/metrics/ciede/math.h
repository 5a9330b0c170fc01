/* The CIEDE2000 difference of two pixels, as in Sharma, Wu and Dalal, Color Research and
 * Application 30(1), 2005. It avoids angles, and so needs no library function but the square root.
 * The polynomials are minimax fits over the ranges that their comments give. */
#ifndef FV_METRICS_CIEDE_MATH_H
#define FV_METRICS_CIEDE_MATH_H

#include "kernel/real_math.h"

/* The fixed-point unit of a difference. No two pixels are 512 apart, so a difference fits 31
 * bits. */
enum { CIEDE_ONE = 1 << 22 };

/* Y, Cb, Cr in the 8-bit range; or R, G, B; or X, Y, Z; or L*, a*, b*. */
typedef struct Colour {
    Real x, y, z;
} Colour;

/* As in libvmaf, this applies the analogue YUV matrix to limited-range samples, whatever the real
 * colour space, and does not clip. */
INLINE Colour ciede_to_rgb(Colour ycbcr)
{
    const Real y = (ycbcr.x - 16.0f) * (1.0f / 219), u = ycbcr.y - 128.0f, v = ycbcr.z - 128.0f;
    Colour rgb;
    rgb.x = y + v * (1.28033f / 224);
    rgb.y = y - (u * (0.21482f / 224) + v * (0.38059f / 224));
    rgb.z = y + u * (2.12798f / 224);
    return rgb;
}

/* sRGB's curve, with its knee at 10/255. */
INLINE Real ciede_linearise(Real t)
{
    const float knee = 10.0f / 255;
    const Real curved = real_pow_2_4((real_max(t, real_splat(knee)) + 0.055f) * 0.947867299f);
    return real_if_above(t, knee, curved, t * 0.0773993808f);
}

/* From linear light, and relative to the D65 white. */
INLINE Colour ciede_to_xyz(Colour rgb)
{
    Colour xyz;
    xyz.x = rgb.x * 0.433949982f + rgb.y * 0.376209746f + rgb.z * 0.189840272f;
    xyz.y = rgb.x * 0.212672851f + rgb.y * 0.715152155f + rgb.z * 0.0721749933f;
    xyz.z = rgb.x * 0.0177565787f + rgb.y * 0.109467985f + rgb.z * 0.872775437f;
    return xyz;
}

/* The curve of L*a*b*. */
INLINE Real ciede_compress(Real t)
{
    const float knee = 216.0f / 24389;
    return real_if_above(t, knee, real_cbrt(real_max(t, real_splat(knee))),
                         t * 7.78703704f + 16.0f / 116);
}

/* From compressed X, Y and Z. */
INLINE Colour ciede_to_lab(Colour f)
{
    Colour lab;
    lab.x = f.y * 116.0f - 16.0f;
    lab.y = (f.x - f.y) * 500.0f;
    lab.z = (f.y - f.z) * 200.0f;
    return lab;
}

INLINE Real ciede_length(Real x, Real y)
{
    return real_sqrt(x * x + y * y);
}

/* sqrt(c^7 / (c^7 + 25^7)). Chroma is raised to at least 0.01, where the result is 1e-12, so that
 * c^7 is never denormal. */
INLINE Real ciede_vividness(Real chroma)
{
    const Real c = real_max(chroma, real_splat(0.01f)), c2 = c * c, c7 = c2 * c * (c2 * c2);
    return real_sqrt(c7 / (c7 + 6103515625.0f));
}

/* 1 - 0.17 cos(h - 30) + 0.24 cos(2h) + 0.32 cos(3h + 6) - 0.2 cos(4h - 63), multiplied out. */
INLINE Real ciede_hue_weight(Real cosine, Real sine)
{
    const Real c = cosine, c2 = c * c;
    const Real even =
        (0.6692019f - c * 1.10196534f) + c2 * ((1.2063848f + c * 1.27298803f) - c2 * 0.7263848f);
    const Real odd = (c * 0.712805219f - 0.0515508918f) - c2 * (0.133796433f + c * 1.42561044f);
    return even + sine * odd;
}

/* 2 sin(60 bell), where bell = exp(-((h - 275) / 25)^2) in degrees. The bell's eighth root is a
 * polynomial in z = 1 - cos(h - 275); past z = 1.25 the bell is below 3e-8. */
INLINE Real ciede_blue_rotation(Real cosine, Real sine)
{
    const Real z =
        real_min(1.0f - (cosine * 0.0871557427f - sine * 0.996194698f), real_splat(1.25f));
    const Real z2 = z * z;
    const Real eighth =
        (1.0f - z * 1.31312137f) + z2 * ((0.643253815f - z * 0.148016668f) + z2 * 0.0160133246f);
    const Real fourth = eighth * eighth, root = fourth * fourth, bell = root * root;
    const Real b2 = bell * bell;
    return bell *
           ((2.09439482f - b2 * 0.382789719f) + b2 * b2 * (0.0209752095f - b2 * 0.00052953123f));
}

/* The factor on a* that makes up for its compression near grey. */
INLINE Real ciede_stretch(Colour ref, Colour dis)
{
    const Real chroma = (ciede_length(ref.y, ref.z) + ciede_length(dis.y, dis.z)) * 0.5f;
    return 1.5f - ciede_vividness(chroma) * 0.5f;
}

/* How two colours lie in the plane of a* and b*. */
typedef struct ChromaPair {
    Real mean, change;
    Real cosine, sine; /* of the mean hue; both 0 if a colour is grey */
    Real hue_change;   /* 2 sqrt(C1 C2) sin(dh / 2) */
} ChromaPair;

/* Finds the mean hue and the hue difference without angles. Both (a*, b*) vectors are scaled to the
 * length C1 C2. Their sum then points along the mean hue, and their difference across it. The sum
 * vanishes for opposite hues, so the difference, turned by 90 degrees, is added to it. */
INLINE ChromaPair ciede_compare_chroma(Colour ref, Colour dis, Real stretch)
{
    const Real tiny = real_splat(1e-18f), ref_a = ref.y * stretch, dis_a = dis.y * stretch;
    const Real ref_chroma = ciede_length(ref_a, ref.z), dis_chroma = ciede_length(dis_a, dis.z);
    const Real a1 = ref_a * dis_chroma, b1 = ref.z * dis_chroma;
    const Real a2 = dis_a * ref_chroma, b2 = dis.z * ref_chroma;
    const Real across_a = a2 - a1, across_b = b2 - b1;
    const Real turn = real_if_above(a1 * b2 - b1 * a2, 0, real_splat(1), real_splat(-1));
    const Real along_a = (a1 + a2) + turn * across_b, along_b = (b1 + b2) - turn * across_a;
    const Real to_unit = 1.0f / real_max(ciede_length(along_a, along_b), tiny);

    ChromaPair pair;
    pair.mean = (ref_chroma + dis_chroma) * 0.5f;
    pair.change = dis_chroma - ref_chroma;
    pair.cosine = along_a * to_unit;
    pair.sine = along_b * to_unit;
    pair.hue_change = (pair.cosine * across_b - pair.sine * across_a) /
                      real_max(real_sqrt(ref_chroma * dis_chroma), tiny);
    return pair;
}

/* With the weights kL = 0.65, kC = 1 and kH = 4, in units of 1 / CIEDE_ONE. */
INLINE Whole ciede_difference(Real ref_lightness, Real dis_lightness, ChromaPair pair)
{
    const Real off_grey = (ref_lightness + dis_lightness) * 0.5f - 50.0f;
    const Real squared = off_grey * off_grey, root = real_sqrt(squared + 20.0f);
    const Real lightness =
        (dis_lightness - ref_lightness) * root / (root * 0.65f + squared * 0.00975f);
    const Real chroma = pair.change / (1.0f + pair.mean * 0.045f);
    const Real hue =
        pair.hue_change / (4.0f + pair.mean * 0.06f * ciede_hue_weight(pair.cosine, pair.sine));
    const Real rotation = ciede_vividness(pair.mean) * ciede_blue_rotation(pair.cosine, pair.sine);
    /* The rotation is at most sqrt(3), so the sum is never negative. */
    const Real sum = lightness * lightness + chroma * chroma + hue * (hue - rotation * chroma);
    return real_truncate(real_sqrt(sum) * (float)CIEDE_ONE + 0.5f);
}

/* All steps from a pixel to L*a*b*, for the kernel. rows.c takes the same steps, each over a
 * batch. */
INLINE Colour ciede_lab(Colour ycbcr)
{
    Colour c = ciede_to_rgb(ycbcr);
    c.x = ciede_linearise(c.x);
    c.y = ciede_linearise(c.y);
    c.z = ciede_linearise(c.z);
    c = ciede_to_xyz(c);
    c.x = ciede_compress(c.x);
    c.y = ciede_compress(c.y);
    c.z = ciede_compress(c.z);
    return ciede_to_lab(c);
}

INLINE Whole ciede_pixel(Colour ref_ycbcr, Colour dis_ycbcr)
{
    const Colour ref = ciede_lab(ref_ycbcr), dis = ciede_lab(dis_ycbcr);
    return ciede_difference(ref.x, dis.x, ciede_compare_chroma(ref, dis, ciede_stretch(ref, dis)));
}

#endif
