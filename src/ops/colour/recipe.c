/* Works out a colour recipe from options, tags and defaults, and builds the matrices between
 * primaries. */
#include "ops/colour/recipe.h"

#include "device/plan.h"
#include "util/text.h"

const char *const fv_matrix_names[] = {"auto", "bt601", "bt709", "bt2020", "rgb", NULL};
const char *const fv_primaries_names[] = {"auto", "bt709", "bt2020", "p3", NULL};
const char *const fv_range_names[] = {"auto", "limited", "full", NULL};
const char *const fv_siting_names[] = {"auto", "left", "center", "topleft", NULL};
const char *const fv_transfer_names[] = {"auto", "sdr", "pq", "hlg", "srgb", NULL};

/* The tags are code points of ITU-T H.273. */

enum { UNKNOWN = -1 };

static bool is_tagged(int code)
{
    return code != 0 && code != 2;
}

static int matrix_of_tag(int code)
{
    switch (code) {
    case 1:
        return CODING_BT709;
    case 5:
    case 6:
        return CODING_BT601;
    case 9:
        return CODING_BT2020;
    case FOVEA_MATRIX_RGB:
        return CODING_RGB;
    default:
        return is_tagged(code) ? UNKNOWN : CODING_AUTO;
    }
}

static int primaries_of_tag(int code)
{
    if (code == 1 || (code >= 4 && code <= 7)) /* the SD primaries are close to BT.709's */
        return GAMUT_BT709;
    if (code == 9)
        return GAMUT_BT2020;
    if (code == 12)
        return GAMUT_P3;
    return is_tagged(code) ? UNKNOWN : GAMUT_AUTO;
}

static int transfer_of_tag(int code)
{
    switch (code) {
    case TRANSFER_OF_UNTAGGED_STILL:
        return CURVE_AUTO;
    case 13:
        return CURVE_SRGB;
    case 16:
        return CURVE_PQ;
    case 18:
        return CURVE_HLG;
    default:
        return is_tagged(code) ? CURVE_BT1886 : CURVE_AUTO;
    }
}

static int first_set(int a, int b)
{
    return a ? a : b;
}

/* Takes each tag from the reference, or from the encode if the reference lacks it. The range is
 * always the reference's, because the encode has been converted to it. */
static ColourSpace tagged_space(const FoveaColour *ref, const FoveaColour *dis)
{
    const int siting = first_set(ref->siting, dis->siting);
    return (ColourSpace){
        .matrix = first_set(matrix_of_tag(ref->matrix), matrix_of_tag(dis->matrix)),
        .primaries = first_set(primaries_of_tag(ref->primaries), primaries_of_tag(dis->primaries)),
        .range = ref->range,
        .siting = siting > FOVEA_SITING_TOP_LEFT ? UNKNOWN : siting,
        .transfer = first_set(transfer_of_tag(ref->transfer), transfer_of_tag(dis->transfer)),
    };
}

/* Fills in defaults for whatever neither an option nor a tag has stated. */
static ColourSpace with_assumptions(ColourSpace space, const FoveaColour *ref,
                                    const ColourRules *rules)
{
    const bool rgb = space.matrix == CODING_RGB;
    const bool still = rgb || ref->transfer == TRANSFER_OF_UNTAGGED_STILL;
    space.transfer = first_set(space.transfer, rules->untagged);
    space.transfer = first_set(space.transfer, still ? CURVE_SRGB : CURVE_BT1886);
    const bool hdr = space.transfer == CURVE_PQ || space.transfer == CURVE_HLG;
    space.matrix = first_set(space.matrix, hdr ? CODING_BT2020 : CODING_BT709);
    space.primaries = first_set(space.primaries, hdr ? GAMUT_BT2020 : GAMUT_BT709);
    space.range = first_set(space.range, rgb ? FOVEA_RANGE_FULL : FOVEA_RANGE_LIMITED);
    space.siting = first_set(space.siting, FOVEA_SITING_LEFT);
    return space;
}

static void describe(ColourText *description, const char *option, const char *value, bool stated)
{
    fv_append(description->text, sizeof(description->text), "%s%s=%s%s",
              description->text[0] ? ", " : "", option, value, stated ? "" : " (assumed)");
}

static FoveaStatus refuse(const char *option, const char *values, FoveaError *error)
{
    return fv_fail(error, FOVEA_ERR_UNSUPPORTED,
                   "the input is tagged with a kind of %s that is not supported; convert it, or "
                   "set the option %s to %s to read it as that",
                   option, option, values);
}

FoveaStatus fv_colour_recipe(ColourRecipe *recipe, ColourText *description,
                             const ColourSpace *options, const FoveaColour tags[2],
                             const ColourRules *rules, FoveaError *error)
{
    const ColourSpace tagged = tagged_space(&tags[SIDE_REF], &tags[SIDE_DIS]);
    const int fixed_siting = rules->bicubic ? FOVEA_SITING_LEFT : (int)rules->siting;
    const ColourSpace stated = {
        .matrix = first_set(options->matrix, tagged.matrix),
        .primaries = first_set(options->primaries, tagged.primaries),
        .range = first_set(options->range, tagged.range),
        .siting = first_set(fixed_siting, first_set(options->siting, tagged.siting)),
        .transfer = first_set(options->transfer, tagged.transfer),
    };
    if (stated.matrix == UNKNOWN)
        return refuse("matrix", "bt601, bt709 or bt2020", error);
    if (stated.primaries == UNKNOWN)
        return refuse("primaries", "bt709, bt2020 or p3", error);
    if (stated.siting == UNKNOWN)
        return refuse("siting", "left, center or topleft", error);

    ColourSpace space = with_assumptions(stated, &tags[SIDE_REF], rules);
    Curve curve = space.transfer;
    const bool sdr = curve == CURVE_BT1886 || curve == CURVE_SRGB;
    if (sdr && rules->sdr && options->transfer != CURVE_SRGB) {
        curve = rules->sdr;
        space.transfer = CURVE_BT1886;
    }

    *description = (ColourText){""};
    describe(description, "transfer", fv_transfer_names[space.transfer], stated.transfer);
    describe(description, "primaries", fv_primaries_names[space.primaries], stated.primaries);
    describe(description, "matrix", fv_matrix_names[space.matrix], stated.matrix);
    describe(description, "range", fv_range_names[space.range], stated.range);
    if (!fixed_siting && space.matrix != CODING_RGB)
        describe(description, "siting", fv_siting_names[space.siting], stated.siting);

    *recipe = (ColourRecipe){space, rules->bicubic, {curve, .gamma = 1.2f, .brightest = 1}};
    return FOVEA_OK;
}

Matrix3 fv_matrix_product(Matrix3 a, Matrix3 b)
{
    Matrix3 product = {0};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            for (int i = 0; i < 3; i++)
                product.at[row][column] += a.at[row][i] * b.at[i][column];
    return product;
}

static double cofactor(const Matrix3 *m, int row, int column)
{
    const double *a = m->at[(row + 1) % 3], *b = m->at[(row + 2) % 3];
    const int left = (column + 1) % 3, right = (column + 2) % 3;
    return a[left] * b[right] - a[right] * b[left];
}

static Matrix3 inverse(Matrix3 m)
{
    double determinant = 0;
    for (int i = 0; i < 3; i++)
        determinant += m.at[0][i] * cofactor(&m, 0, i);
    Matrix3 result;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            result.at[column][row] = cofactor(&m, row, column) / determinant;
    return result;
}

Matrix3 fv_gamut_to_xyz(Gamut gamut)
{
    /* The x, y and z of red, green and blue, in columns. */
    static const Matrix3 chromaticities[] = {
        [GAMUT_BT709] = {{{0.640, 0.300, 0.150}, {0.330, 0.600, 0.060}, {0.030, 0.100, 0.790}}},
        [GAMUT_BT2020] = {{{0.708, 0.170, 0.131}, {0.292, 0.797, 0.046}, {0, 0.033, 0.823}}},
        [GAMUT_P3] = {{{0.680, 0.265, 0.150}, {0.320, 0.690, 0.060}, {0, 0.045, 0.790}}},
    };
    static const Matrix3 white = {{{0.3127 / 0.3290}, {1}, {0.3583 / 0.3290}}};
    const Matrix3 shares = fv_matrix_product(inverse(chromaticities[gamut]), white);
    const Matrix3 scale = {{{shares.at[0][0]}, {0, shares.at[1][0]}, {0, 0, shares.at[2][0]}}};
    return fv_matrix_product(chromaticities[gamut], scale);
}

Matrix3 fv_gamut_conversion(Gamut from, Gamut to)
{
    if (from == to)
        return IDENTITY_MATRIX;
    return fv_matrix_product(inverse(fv_gamut_to_xyz(to)), fv_gamut_to_xyz(from));
}

void fv_colour_mix(ColourRecipe *recipe, Matrix3 matrix, double gain, double lift)
{
    LightArgs *light = &recipe->light;
    light->mixed = true;
    for (int row = 0; row < 3; row++) {
        const double *weights = matrix.at[row];
        for (int column = 0; column < 3; column++)
            light->mix[row][column] = (float)(weights[column] * gain);
        light->offset[row] = (float)((weights[0] + weights[1] + weights[2]) * lift);
    }
}

double fv_curve_peak(Curve curve)
{
    if (curve == CURVE_PQ)
        return 10000;
    return curve == CURVE_HLG ? 1000 : 100;
}

void fv_colour_mix_for_libjxl(ColourRecipe *recipe)
{
    const Curve curve = recipe->light.curve;
    const bool hdr = curve == CURVE_PQ || curve == CURVE_HLG;
    if (hdr || recipe->space.primaries != GAMUT_BT709)
        fv_colour_mix(recipe, fv_gamut_conversion(recipe->space.primaries, GAMUT_BT709),
                      hdr ? fv_curve_peak(curve) / 255 : 1, 0);
}
