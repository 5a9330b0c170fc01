/* A colour recipe says how to read a pair's samples as light. It is made from the user's options,
 * the pictures' tags and defaults, in that order of priority. */
#ifndef FV_OPS_COLOUR_RECIPE_H
#define FV_OPS_COLOUR_RECIPE_H

#include "fovea/picture.h"
#include "ops/colour/args.h"
#include "util/common.h"

/* These follow the order of their options' values, as do Curve, FoveaRange and FoveaSiting. */
enum { CODING_AUTO, CODING_BT601, CODING_BT709, CODING_BT2020, CODING_RGB };
typedef enum Gamut { GAMUT_AUTO, GAMUT_BT709, GAMUT_BT2020, GAMUT_P3 } Gamut;

extern const char *const fv_matrix_names[],
    *const fv_primaries_names[], *const fv_range_names[], *const fv_siting_names[],
                                                              *const fv_transfer_names[];

/* A private value of FoveaColour.transfer: the input has no tag, and came from RGB or from a format
 * for still pictures. It is read as sRGB. */
enum { TRANSFER_OF_UNTAGGED_STILL = 256 };

/* A description of colour. Where it holds a metric's options, 0 means "as tagged". */
typedef struct ColourSpace {
    int matrix;    /* a CODING_ constant */
    int primaries; /* a Gamut */
    int range;     /* a FoveaRange */
    int siting;    /* a FoveaSiting, up to top left */
    int transfer;  /* a Curve */
} ColourSpace;

/* The details of the conversion on which the metrics' definitions differ. */
typedef struct ColourRules {
    /* If set, chroma is interpolated with Catmull-Rom, sited left, and nothing is clamped before
     * the matrix. Otherwise it is bilinear, and codes are first clamped to their nominal range. */
    bool bicubic;
    FoveaSiting siting; /* if set, it holds whatever the tag says */
    Curve sdr;          /* if set, the curve for all SDR; else sRGB if so tagged, or BT.1886 */
    Curve untagged;     /* if set, the transfer of an input that has no such tag */
} ColourRules;

/* All that the conversion depends on, apart from the format. Every member has 32 bits. */
typedef struct ColourRecipe {
    ColourSpace space;
    int bicubic;
    LightArgs light;
} ColourRecipe;

typedef struct ColourText {
    char text[192];
} ColourText;

/* Makes one recipe for both pictures, whose `tags` are indexed by Side. The recipe gives light from
 * 0 to 1 in the input's own primaries, with a system gamma of 1.2 for HLG; the caller may then
 * change its `light`. `description` gets the text for the log: what was chosen, and which of that
 * was assumed. */
FoveaStatus fv_colour_recipe(ColourRecipe *recipe, ColourText *description,
                             const ColourSpace *options, const FoveaColour tags[2],
                             const ColourRules *rules, FoveaError *error);

typedef struct Matrix3 {
    double at[3][3];
} Matrix3;

#define IDENTITY_MATRIX ((Matrix3){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}})

Matrix3 fv_matrix_product(Matrix3 a, Matrix3 b);
/* From linear RGB to CIE XYZ, and to linear RGB in other primaries. White is D65. */
Matrix3 fv_gamut_to_xyz(Gamut gamut);
Matrix3 fv_gamut_conversion(Gamut from, Gamut to);

/* Makes the recipe give matrix * (gain * light + lift). */
void fv_colour_mix(ColourRecipe *recipe, Matrix3 matrix, double gain, double lift);
/* The peak of the curve's reference display in cd/m2: 100 for SDR, 10,000 for PQ, 1,000 for HLG. */
double fv_curve_peak(Curve curve);
/* Makes the recipe give linear RGB as libjxl has it: in BT.709's primaries, where 1 is white for
 * SDR and 255 cd/m2 for HDR. */
void fv_colour_mix_for_libjxl(ColourRecipe *recipe);

#endif
