/* Making an input's frames into what is scored: upright, cropped, scaled, and at one depth and
 * range. A plane that needs none of this is not copied. */
#ifndef FV_JOB_CONFORM_H
#define FV_JOB_CONFORM_H

#include "input/reader.h"
#include "job/frame.h"
#include "ops/step_runner.h"

enum { MAX_FORMS = 9 * 4 }; /* every depth in every layout; RGB has one layout, and 3 matrices */

/* How one input's frames are conformed. The result is called a form of the frame. */
typedef struct Recipe {
    FoveaFormat format;
    bool full_range;
    int matrix;     /* with which RGB becomes YUV: BT.601's, 709's or 2020's code point */
    bool keeps_rgb; /* for the metrics that read colour, beside the YUV */
    FoveaCrop crop; /* in the upright first frame; a width of 0 means none */
    /* For cutting off bars after scaling; a width of 0 means none. The crop is scaled to this width
     * and height, and the picture of `format` is cut out of that at this x and y, both even. */
    FoveaCrop canvas;
    const char *scaler;
    const Plugin *plugin; /* if libswscale may be needed */
} Recipe;

/* The format to which the crop is scaled. */
static inline FoveaFormat scaled_format(const Recipe *recipe)
{
    FoveaFormat format = recipe->format;
    if (recipe->canvas.width) {
        format.width = recipe->canvas.width;
        format.height = recipe->canvas.height;
    }
    return format;
}

enum { SCALER_LUMA, SCALER_CHROMA, SCALER_TO_YUV, SCALER_RGB, SCALERS_PER_FORM };

/* Conforms frames for one thread at a time. `scalers` start zeroed. */
typedef struct Conformer {
    Reader *reader;
    const Recipe *recipes; /* one for each form */
    int form_count;
    StepRunner steps;
    bool chroma; /* whether it is wanted */
    Scaler *scalers[MAX_FORMS][SCALERS_PER_FORM];
} Conformer;

static inline int planes_wanted(const Conformer *conformer, const FoveaFormat *format)
{
    return conformer->chroma && format->layout != FOVEA_LAYOUT_400 ? 3 : 1;
}

/* Whether the recipe's scaler is one that only libswscale has. */
bool fv_needs_libswscale(const Recipe *recipe);
/* Makes the frame's forms from its source, which it releases unless a form lies in it. */
FoveaStatus fv_conform(Conformer *conformer, Frame *frame, FoveaError *error);
void fv_conformer_close(Conformer *conformer);

#endif
