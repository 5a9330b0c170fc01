/* Converts samples to linear light, in floats. A metric can do so in two ways, which give the same
 * bits.
 *
 * It can name the colour operation as its `input`. The engine then converts each picture once, for
 * all metrics with that recipe. The output is three planes, one after the other, with rows of
 * colour_row_length() floats.
 *
 * Or it can convert as it goes, which saves 12 bytes of memory traffic per pixel: row by row with
 * fv_colour_row(), and in kernels with quad.h and colour_light(). */
#ifndef FV_OPS_COLOUR_COLOUR_H
#define FV_OPS_COLOUR_COLOUR_H

#include "kernel/tier.h"
#include "ops/colour/geometry.h"
#include "ops/colour/recipe.h"
#include "ops/operation.h"

/* The request for the colour operation, to be stored in Pass.input. */
StepRequest fv_colour_step(const ColourRecipe *recipe);

/* The two steps of converting a row. Each of `rows` has colour_row_length() floats, and need not be
 * aligned. */
typedef struct ColourDsp {
    /* Writes the R'G'B' of row y, and black past the picture's width. */
    void (*signal)(const ColourArgs *args, const Image *image, int y, float *const rows[3]);
    /* colour_light() in place, on `count` pixels, rounded up to whole vectors. */
    void (*light)(const LightArgs *args, float *const rows[3], int count);
} ColourDsp;

DECLARE_TIERS(fv_colour_init, ColourDsp *dsp);

FoveaStatus fv_colour_args(ColourArgs *args, const ColourRecipe *recipe, const FoveaFormat *format,
                           FoveaError *error);

/* Converts row y of a picture to light, as the operation does. */
void fv_colour_row(const ColourDsp *dsp, const ColourArgs *args, const Image *image, int y,
                   float *const rows[3]);

/* For a metric's kernel that converts as it goes: sets the strides in `args`, and fills `buffers`
 * with the three planes of the reference or of the distorted picture. */
void fv_colour_plan_planes(Plan *plan, Side side, ColourArgs *args, Buffer buffers[3]);

#endif
