/* What the parts of Butteraugli share on the host. */
#ifndef FV_METRICS_BUTTERAUGLI_BUTTERAUGLI_H
#define FV_METRICS_BUTTERAUGLI_BUTTERAUGLI_H

#include "metrics/butteraugli/geometry.h"
#include "metrics/colour.h"

typedef struct ButteraugliLevel {
    int width, height;
    /* For each stage, a gain for each row and then for each column. It makes up for the blur's taps
     * that fall outside the picture. A whole vector may be read from the last entry. */
    float *border_gains[BUTTERAUGLI_STAGES];
} ButteraugliLevel;

typedef struct ButteraugliState {
    ColourArgs colour; /* gives the receptors' signals */
    int level_count;
    ButteraugliLevel levels[2];
} ButteraugliState;

/* The CPU takes a picture in vertical strips, so that its working set stays in the cache at any
 * width. A band is BUTTERAUGLI_BAND rows of a strip. It holds its planes one after the other, and
 * each row has a margin on both sides. */
enum {
    STRIP_WIDTH = 4 * CELL_WIDTH,
    STRIP_MARGIN = 80,
    STRIP_PITCH = STRIP_WIDTH + 2 * STRIP_MARGIN + 16, /* an odd number of cache lines */
    BAND_PLANE = BUTTERAUGLI_BAND * STRIP_PITCH,
    BANDS_AROUND = BUTTERAUGLI_MAX_RADIUS / BUTTERAUGLI_BAND,
};

/* One step's work on one band. Pointers are to the strip's column 0. */
typedef struct BandTask {
    /* The step's input: this band in the middle, and those above and below it. Only the bands that
     * the step's blur reaches are valid. */
    const float *from[2 * BANDS_AROUND + 1];
    float *to;
    float *terms[3]; /* of the band above, this one and the one below */
    int left, right; /* the columns to write, which may be rounded outwards to whole vectors */
    const float *row_gains, *column_gains;
    float *spare; /* room for a band of RECEPTOR_PLANES */
} BandTask;

/* The pooling of one row of cells; see kernel/cell_sum.h. */
typedef struct PoolTask {
    float *full_size[2];    /* two bands, which receive the merged map */
    const float *half_size; /* a band, or NULL */
    int width, rows;
    float *columns; /* BUTTERAUGLI_SUMS rows of sums, then the largest values so far */
} PoolTask;

typedef struct ButteraugliDsp {
    ColourDsp colour;
    void (*halve)(float *to, const float *upper, const float *lower, int width);
    void (*stage[BUTTERAUGLI_STAGES])(const BandTask *task);
    void (*distance)(const BandTask *task);
    void (*pool)(const PoolTask *task);
} ButteraugliDsp;

DECLARE_TIERS(fv_butteraugli_init, ButteraugliDsp *dsp);

size_t fv_butteraugli_scratch_size(void);
void fv_butteraugli_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals);
void fv_butteraugli_plan(const Pass *pass, Plan *plan, Buffer totals);

#endif
