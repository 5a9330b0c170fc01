/* What SpEED's host files share. Measuring reduces each plane 16 times and band-passes it. The
 * totals are those small planes, each of the reference followed by that of the distorted picture.
 * Finishing compares their entropies. */
#ifndef FV_METRICS_SPEED_SPEED_H
#define FV_METRICS_SPEED_SPEED_H

#include "metrics/metric.h"
#include "metrics/speed/geometry.h"
#include "ops/filter/filter.h"

enum {
    SPEED_ORDER = SPEED_BLOCK * SPEED_BLOCK, /* of the covariance matrix */
    SPEED_ROW = 32,                          /* that, padded to whole vectors */
    SPEED_RUN = 64,                          /* windows in one call of add_products() */
    SPEED_SLACK = 3,                         /* floats that may be read past a plane */
    SPEED_INPUTS = 4,
};

typedef struct SpeedOptions {
    double kernel_scale, max_val, floor, prescale;
    int prescale_method;
    double noise;
    bool use_ref_diff;
    int weighting;
} SpeedOptions;

/* A plane of the pictures. */
typedef struct SpeedInput {
    Side side;
    int plane, age;
} SpeedInput;

typedef struct SpeedState {
    bool temporal; /* the planes are input 0 less input 1, and 2 less 3 */
    SpeedInput inputs[SPEED_INPUTS];
    int planes; /* 0 if they have no whole block */
    SpeedSizes sizes;
    bool resized;
    Resampler resampler; /* yields the patches that the reduction reads */
    Taps reduction, low_pass;
} SpeedState;

/* A vector of four floats, at any address. Every processor has such vectors, and compilers
 * vectorise the short loops of score.c and eigen.c badly without them. */
typedef float Quad __attribute__((vector_size(16), aligned(4)));
enum { SPEED_QUADS = SPEED_ROW / 4 };

/* Its padding takes part in the arithmetic, so it must be initialised. */
typedef union SpeedMatrix {
    _Alignas(CACHE_LINE) float at[SPEED_ORDER][SPEED_ROW];
    Quad quads[SPEED_ORDER][SPEED_QUADS];
} SpeedMatrix;

typedef union SpeedVector {
    float at[SPEED_ROW];
    Quad quads[SPEED_QUADS];
} SpeedVector;

typedef struct SpeedMoments {
    _Alignas(CACHE_LINE) double products[SPEED_ORDER][SPEED_ROW]; /* valid up to the diagonal */
    double mean[SPEED_ROW];
} SpeedMoments;

typedef struct SpeedDsp {
    FilterDsp filter;
    /* Adds the outer products, about the mean, of `count` windows of a block's size. They start at
     * `corner`, each one sample to the right of the last. */
    void (*add_products)(SpeedMoments *moments, const float *corner, int pitch, int count);
    /* out = a * b, leaving out the rows before `first` of both b and out. */
    void (*multiply)(SpeedMatrix *out, const SpeedMatrix *a, const SpeedMatrix *b, int first);
} SpeedDsp;

DECLARE_TIERS(fv_speed_init, SpeedDsp *dsp);

size_t fv_speed_scratch_size(const Pass *pass);
void fv_speed_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals);
void fv_speed_plan(const Pass *pass, Plan *plan, Buffer totals);

/* The eigenvalues of a symmetric matrix, in no particular order. */
void fv_speed_eigenvalues(const SpeedMatrix *matrix, float values[SPEED_ORDER]);
/* Scores two consecutive planes for each variant. False, with scores of 0, if one is singular. */
bool fv_speed_score(const Pass *pass, const float *planes, float scores[MAX_VARIANTS]);

static inline size_t speed_area(const SpeedState *state)
{
    return (size_t)state->sizes.width * state->sizes.height;
}

/* The number of positions at which a 5x5 window fits in a plane. */
static inline int speed_windows(const SpeedState *state)
{
    return (state->sizes.width - SPEED_BLOCK + 1) * (state->sizes.height - SPEED_BLOCK + 1);
}

#endif
