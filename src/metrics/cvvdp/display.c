/* ColorVideoVDP's displays: how large a pixel looks, and what light a sample becomes. */
#include <math.h>

#include "metrics/cvvdp/cvvdp.h"
#include "util/text.h"

typedef struct Display {
    Curve curve;
    int columns, rows;
    double inches, metres; /* its diagonal, and its distance from the viewer */
    double peak, black;    /* in cd/m2 */
    double ambient;        /* in lux */
} Display;

enum { DISPLAY_AUTO, DISPLAY_SDR, DISPLAY_PQ = 6, DISPLAY_HLG };

const char *const fv_cvvdp_display_names[] = {
    "auto",
    "standard_4k",
    "standard_fhd",
    "standard_phone",
    "sdr_4k_30",
    "sdr_fhd_24",
    "standard_hdr_pq",
    "standard_hdr_hlg",
    "65inch_hdr_pq_1Knit",
    "65inch_hdr_pq_2Knit",
    "65inch_hdr_pq_4knit",
    NULL,
};

/* In the order of their names. */
static const Display displays[] = {
    [DISPLAY_SDR] = {CURVE_SRGB, 3840, 2160, 30, 0.7472, 200, 0.2, 250},
    {CURVE_SRGB, 1920, 1080, 24, 0.6, 200, 0.2, 250},
    {CURVE_SRGB, 2400, 1080, 6, 0.4, 500, 0.05, 250},
    {CURVE_SRGB, 3840, 2160, 30, 0.6, 100, 0.1, 250},
    {CURVE_SRGB, 1920, 1080, 24, 0.6, 100, 0.1, 250},
    [DISPLAY_PQ] = {CURVE_PQ, 3840, 2160, 30, 0.7472, 1500, 0.0015, 10},
    [DISPLAY_HLG] = {CURVE_HLG, 3840, 2160, 30, 0.7472, 1500, 0.0015, 10},
    {CURVE_PQ, 3840, 2160, 65, 1.98, 1000, 0.001, 5},
    {CURVE_PQ, 3840, 2160, 65, 1.98, 2000, 0.002, 5},
    {CURVE_PQ, 3840, 2160, 65, 1.98, 4000, 0.004, 5},
};

STATIC_ASSERT(COUNT(displays) + 1 == COUNT(fv_cvvdp_display_names), "every display has a name");

static int standard_display(Curve curve)
{
    if (curve == CURVE_PQ)
        return DISPLAY_PQ;
    return curve == CURVE_HLG ? DISPLAY_HLG : DISPLAY_SDR;
}

/* As a value of the `transfer` option. */
static const char *transfer_name(Curve curve)
{
    return fv_transfer_names[curve == CURVE_SRGB ? CURVE_BT1886 : curve];
}

static double pixels_per_degree(const Display *display)
{
    const double pixel = 0.0254 * display->inches / hypot(display->columns, display->rows);
    return M_PI / 180 / (2 * atan(pixel / (2 * display->metres)));
}

static double hlg_gamma(const Display *display)
{
    if (display->peak <= 1000)
        return 1.2;
    const double surround = display->ambient > 0 ? log10(display->ambient / 5) : 0;
    return 1.2 + 0.42 * log10(display->peak / 1000) - 0.07623 * surround;
}

/* The matrix from linear RGB to luminance, red-green and yellow-violet. For BT.709 and BT.2020, the
 * matrices to XYZ have the same few digits as in the `cvvdp` package. */
static Matrix3 to_opponent(Gamut gamut)
{
    static const Matrix3 opponent_of_cones = {
        {{1, 1, 0}, {1, -2.311130179947035, 0}, {-1, -1, 50.977571328718781}}};
    static const Matrix3 cones_of_xyz = {{
        {0.187596268556126, 0.585168649077728, -0.026384263306304},
        {-0.133397430663221, 0.405505777260049, 0.034502127690364},
        {0.000244379021663, -0.000542995890619, 0.019406849066323},
    }};
    static const Matrix3 xyz_of_rgb[] = {
        [GAMUT_BT709] = {{{0.4124564, 0.3575761, 0.1804375},
                          {0.2126729, 0.7151522, 0.0721750},
                          {0.0193339, 0.1191920, 0.9503041}}},
        [GAMUT_BT2020] = {{{0.6370, 0.1446, 0.1689},
                           {0.2627, 0.6780, 0.0593},
                           {0, 0.0281, 1.0610}}},
    };
    const Matrix3 to_xyz = gamut == GAMUT_P3 ? fv_gamut_to_xyz(gamut) : xyz_of_rgb[gamut];
    return fv_matrix_product(fv_matrix_product(opponent_of_cones, cones_of_xyz), to_xyz);
}

static void show_on(ColourRecipe *recipe, const Display *display)
{
    const double reflectance = 0.005, darkest_pq = 0.005;
    double gain = display->peak - display->black;
    if (display->curve == CURVE_PQ) {
        gain = fv_curve_peak(CURVE_PQ);
        recipe->light.darkest = (float)(darkest_pq / gain);
        recipe->light.brightest = (float)(display->peak / gain);
    }
    if (display->curve == CURVE_HLG)
        recipe->light.gamma = (float)hlg_gamma(display);
    fv_colour_mix(recipe, to_opponent(recipe->space.primaries), gain,
                  display->black + reflectance * display->ambient / M_PI);
}

static double overridden(double value, double option)
{
    return option < 0 ? value : option;
}

FoveaStatus fv_cvvdp_choose_display(Pass *pass, double *ppd, FoveaError *error)
{
    const CvvdpOptions *options = pass->options[0];
    const ColourRules rules = {.siting = FOVEA_SITING_CENTRE,
                               .sdr = CURVE_SRGB,
                               .untagged = displays[options->display].curve};
    ColourRecipe recipe;
    TRY(pass_colour_recipe(pass, &options->colour, &rules, &recipe, error));

    const Curve curve = recipe.light.curve;
    const int chosen =
        options->display == DISPLAY_AUTO ? standard_display(curve) : options->display;
    const char *name = fv_cvvdp_display_names[chosen];
    Display display = displays[chosen];
    if (display.curve != curve)
        return fv_fail(
            error, FOVEA_ERR_UNSUPPORTED,
            "the input's transfer is %s, but the display %s is for %s; choose one such as "
            "display=%s, or set transfer=%s if the input really is that",
            transfer_name(curve), name, transfer_name(display.curve),
            fv_cvvdp_display_names[standard_display(curve)], transfer_name(display.curve));

    *ppd = overridden(pixels_per_degree(&display), options->ppd);
    display.peak = overridden(display.peak, options->peak);
    display.black = overridden(display.black, options->black);
    display.ambient = overridden(display.ambient, options->ambient);
    if (display.black >= display.peak)
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "black must be below the peak, which is %g cd/m2",
                       display.peak);

    show_on(&recipe, &display);
    pass->input = fv_colour_step(&recipe);
    fv_format(pass->display, sizeof(pass->display),
              "%s: %.4g pixels per degree, %g to %g cd/m2, in %g lux", name, *ppd, display.black,
              display.peak, display.ambient);
    return FOVEA_OK;
}
