/* What the scaler's host files share. */
#ifndef FV_OPS_SCALE_INTERNAL_H
#define FV_OPS_SCALE_INTERNAL_H

#include "kernel/tier.h"
#include "ops/scale/geometry.h"
#include "ops/scale/scale.h"

enum {
    SCALE_BLOCK = 32, /* rows of tables and of working memory are padded to this many outputs */
    QUAD = 4,         /* the outputs that vector code makes from one load */
    QUAD_WINDOW = 8,  /* the samples in that load */
};

/* The coefficients of one axis, before they are packed into the table. */
typedef struct Coefficients {
    int taps;
    int *firsts;     /* by output */
    int16_t *values; /* `taps` for each output */
} Coefficients;

/* From `from` samples to `to`, summing to 2^bits. Free both arrays even if this fails. */
FoveaStatus fv_scale_coefficients(Coefficients *coefficients, ScaleMethod method, int from, int to,
                                  int bits, FoveaError *error);

typedef struct Scaling Scaling;

/* `line` is a row of the input as uint16_t, followed by SCALE_BLOCK zeros. `middle` rows hold
 * int16_t, or int32_t where middle_bits() is 19. Outputs may be written up to the padded width. */
typedef struct ScaleDsp {
    void (*across)(const Scaling *scaling, const uint16_t *line, void *middle);
    /* An odd number of taps is followed by one more row, whose coefficient is 0. */
    void (*down)(const Scaling *scaling, const void *const *middle, int y, void *output);
} ScaleDsp;

struct Scaling {
    ScaleDsp dsp;
    ScaleArgs args;
    const int32_t *table;
    /* Byte shuffles for vector code: for each output, where its first two samples lie in its quad's
     * window. NULL if some quad needs more than a window, as when shrinking to less than half. */
    const int32_t *shuffles;
};

void fv_scale_init_scalar(Scaling *scaling);
DECLARE_TIERS(fv_scale_init, Scaling *scaling);

#endif
