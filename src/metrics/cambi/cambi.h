/* What CAMBI's host files share. math.h explains codes, levels and contrasts. */
#ifndef FV_METRICS_CAMBI_CAMBI_H
#define FV_METRICS_CAMBI_CAMBI_H

#include "metrics/cambi/math.h"
#include "metrics/metric.h"

typedef enum CambiEotf { EOTF_BT1886, EOTF_PQ } CambiEotf;

#define CAMBI_DEFAULT_TOPK 0.6

typedef struct CambiOptions {
    int cambi_eotf, eotf, speedup, max_log_contrast, window_size;
    int enc_depth, enc_width, enc_height, src_width, src_height;
    double max_val, cambi_topk, topk, tvi_threshold, luminance_threshold;
    bool full_ref;
    const char *heatmaps_path;
} CambiOptions;

typedef struct CambiTotals {
    CambiSum pooled[2][CAMBI_SCALES]; /* by Side */
    float heat[];                     /* with heat maps: the contrasts of every scale */
} CambiTotals;

typedef struct CambiScale {
    int width, height;
    int pooled;  /* how many of the largest contrasts are averaged */
    size_t heat; /* where it starts in CambiTotals.heat */
} CambiScale;

/* One side's picture, at the size at which it is scored. */
typedef struct CambiView {
    int width, height;
    int *columns, *rows; /* the picture's column or row behind each of these */
    int window;          /* the side of the square in which levels are counted */
    /* A pixel is flat if more than this many pixels around it equal their neighbours. */
    int flat_threshold;
    CambiScale scales[CAMBI_SCALES];
} CambiView;

typedef struct CambiState {
    CambiView views[2]; /* by Side */
    Side first_side;    /* SIDE_DIS, unless the reference is scored too */
    bool dithered, speedup, heatmaps;
    int step_count;
    CambiStep steps[CAMBI_MAX_STEPS]; /* those past the count are never visible */
    CambiRange counted;
    float *reciprocals; /* 1 / n up to the largest window's area; 0 for n = 0 */
} CambiState;

/* The widest vector, in pixels. */
enum { CAMBI_BLOCK = 32 };

/* A histogram for each column: how many pixels of each level lie in the window centred on that
 * column and the current row. */
typedef struct CambiCounts {
    uint16_t *at; /* level 0, column 0; with margins of the radius and two blocks */
    ptrdiff_t pitch;
    int radius;
    const uint16_t *ramp; /* [i] = clip(2 * radius + CAMBI_BLOCK - i, 0, window) */
} CambiCounts;

/* The row functions. Every row but the picture's own is aligned, and has a margin of one
 * CAMBI_BLOCK before it and two after it, which a function may read. A function may write up to the
 * end of the row's last block. */
typedef struct CambiDsp {
    void (*to_10_bits)(uint16_t *luma, const void *samples, int width, int depth);
    /* The mean of each 2x2 square. */
    void (*undither)(uint16_t *luma, const uint16_t *row, const uint16_t *below, int width);
    /* Advances the test for flatness by one row. For the latest CAMBI_MASK_SIDE pixels of each
     * column, the top bits of `history` say which of them equal their right and lower neighbours,
     * and `sums` says how many do. */
    void (*count_equal)(uint16_t *sums, uint16_t *history, const uint16_t *row,
                        const uint16_t *below, int width);
    void (*mark_flat)(uint16_t *codes, const uint16_t *luma, const uint16_t *sums, int width,
                      int threshold);
    /* Keeps the even columns; `width` is the result's. It may work in place. */
    void (*halve)(uint16_t *to, const uint16_t *from, int width);
    void (*mode)(uint16_t *codes, const uint16_t *before, const uint16_t *middle,
                 const uint16_t *after, int width);
    /* Converts codes to levels, and returns the range of those that are not CAMBI_UNCOUNTED. The
     * codes in the margin must not be marked flat. */
    CambiRange (*to_levels)(uint16_t *levels, const uint16_t *codes, int width, CambiRange counted);
    /* Moves the window down by a row: adds the levels of `entering` to the counts, and removes
     * those of `leaving`. The margins of both rows must be CAMBI_UNCOUNTED. */
    void (*slide)(const CambiCounts *counts, const uint16_t *entering, const uint16_t *leaving,
                  int width);
    /* Writes a row's contrasts and returns their number. Zeros may be added at the end and, unless
     * `dense`, left out. */
    int (*contrasts)(float *to, const uint16_t *levels, int width, const CambiCounts *counts,
                     const CambiState *state, bool dense);
    /* Adds up the contrasts that are at least `least`, which is above 0, and returns their number.
     * A block of zeros must follow the list. */
    size_t (*sum_from)(CambiSum *sum, const float *contrasts, size_t count, float least);
} CambiDsp;

void fv_cambi_init_dsp(void *dsp, const FoveaFormat *format, unsigned cpu_flags);
DECLARE_TIERS(fv_cambi_init, CambiDsp *dsp, int depth);

FoveaStatus fv_cambi_init(Pass *pass, FoveaError *error);
void fv_cambi_close(Pass *pass);
float fv_cambi_reciprocal(int divisor);

size_t fv_cambi_scratch_size(const Pass *pass);
void fv_cambi_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals);
/* The sum of the `pooled` largest contrasts. It overwrites the list and one block after it. */
CambiSum fv_cambi_pool(const CambiDsp *dsp, float *contrasts, size_t count, size_t pooled);
void fv_cambi_plan(const Pass *pass, Plan *plan, Buffer totals);

#endif
