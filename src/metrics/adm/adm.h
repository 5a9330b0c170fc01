/* What the host files of the fixed-point ADM share. adm.c outlines the method. In names, `first`
 * means scale 0 and `deep` the scales after it. */
#ifndef FV_METRICS_ADM_ADM_H
#define FV_METRICS_ADM_ADM_H

#include "metrics/adm/tiles.h"
#include "metrics/metric.h"

/* The totals of a frame are ADM_SCALES groups of adm_sum_count() uint64_t. */
typedef struct AdmState {
    AdmScale scale[ADM_SCALES];
    float sensitivity[MAX_VARIANTS][ADM_SCALES][ADM_BANDS];
} AdmState;

/* Rows of coefficients are int16_t at scale 0 and int32_t at the deeper scales. Every row in
 * scratch memory may be read and written up to this many elements past its end.
 *
 * Those elements are not initialised. Vector code masks them out of every sum, but they can decide
 * whether it takes a short cut whose result is the same. Valgrind reports those branches, in the
 * align and pool functions. */
enum { ADM_ROW_SLACK = 96 };

/* A masked signal up to this size has a rounded square of zero, and so adds nothing to a sum. */
enum { NEGLIGIBLE = 16383 };

/* With a larger weight at scale 0, a masker could reach 32768, which does not fit a signed lane. */
enum { MAX_VECTOR_WEIGHT = 46000 };

/* Vector code has a loop for each kind of gain limit. */
typedef enum GainKind { GAIN_ONE, GAIN_WHOLE, GAIN_FRACTION } GainKind;

typedef struct BandRows {
    void *band[ADM_BANDS];
} BandRows;

/* One row of detail, with the steps of decoupling that all variants share. */
typedef struct Decoupled {
    BandRows ref, dis, restored;
    void *aligned; /* -1 where adm_aligned(), else 0; as wide as a coefficient */
} Decoupled;

/* One row of the restored or the additive part. */
typedef struct PartRow {
    BandRows signal;     /* at scale 0, magnitudes still to be weighted */
    uint32_t *neighbour; /* what a position adds to the mask at each position of its 3x3 box */
    uint32_t *centre;    /* what it adds on top of that at its own position */
} PartRow;

/* Transforms four input rows into the needed columns of one row of each band. All rows are indexed
 * from column 0. `detail` may be NULL. `temp` is working memory for two rows of int32_t as wide as
 * the input, each with its slack. */
typedef void AdmTransform(const AdmScale *scale, const void *const input[ADM_TAPS], void *temp,
                          void *approximation, const BandRows *detail);
/* The sum of the cubed magnitudes. */
typedef uint64_t AdmCubes(const void *row, int count, CubeRule rule);
/* These fill the row's `aligned` and its `restored`. */
typedef void AdmAlign(const Decoupled *row, int count);
typedef void AdmRestore(const Decoupled *row, int count);
/* Limits the gain, splits the detail and applies contrast sensitivity. */
typedef void AdmWeigh(const AdmVariant *variant, const Decoupled *row, int count,
                      const PartRow parts[ADM_PARTS]);
/* Masks `signal` by the three rows of `masker` around it, and sums the cubes of what is left at
 * positions 1 to `count`. */
typedef void AdmPool(const AdmScale *scale, const AdmVariant *variant, const BandRows *signal,
                     const PartRow *const masker[3], int count, uint64_t sums[ADM_BANDS]);

/* Index 0 serves scale 0, and the last index all the deeper scales. */
typedef struct AdmDsp {
    AdmTransform *transform[3];
    AdmCubes *cubes[2];
    AdmAlign *align[2];
    AdmRestore *restore[2];
    AdmWeigh *weigh[2];
    AdmPool *pool[2];
} AdmDsp;

/* Callbacks through which the map sees each pooled row of scale `s`: first the reference's detail,
 * and later the restored part with the rows that mask it. The rows are indexed as for the row
 * functions. */
typedef struct AdmObserver AdmObserver;
struct AdmObserver {
    void (*reference)(AdmObserver *observer, int s, int y, const BandRows *detail);
    void (*restored)(AdmObserver *observer, int s, int y, const BandRows *signal,
                     const PartRow *const masker[3]);
};

extern const Metric fv_metric_adm;

void fv_adm_init_scalar(AdmDsp *dsp, int depth);
DECLARE_TIERS(fv_adm_init, AdmDsp *dsp, int depth);

/* Plain C forms, on which vector code falls back for narrow rows and very large weights. */
AdmTransform fv_adm_transform_8, fv_adm_transform_16;
AdmWeigh fv_adm_weigh_first, fv_adm_weigh_deep;

AdmGain fv_adm_gain(double gain);
size_t fv_adm_scratch_size(const Pass *pass);
void fv_adm_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals);
void fv_adm_measure_encodes(const Pass *pass, const Frames *frames, int count, void *scratch,
                            void *const *totals);
/* fv_adm_measure() with an observer. The pass must have one variant. */
void fv_adm_observe(const Pass *pass, const Frames *frames, void *scratch, void *totals,
                    AdmObserver *observer);
/* The kernel's arguments for scale `s`. At scale 0 the caller sets `input_pitch`, from the plan. */
AdmScaleArgs fv_adm_scale_args(const AdmScale *scales, int s, int variants);
void fv_adm_plan(const Pass *pass, Plan *plan, Buffer totals);

static inline int32_t coefficient_at(const void *row, int x, bool deep)
{
    return deep ? ((const int32_t *)row)[x] : ((const int16_t *)row)[x];
}

static inline void set_coefficient(void *row, int x, int32_t value, bool deep)
{
    if (deep)
        ((int32_t *)row)[x] = value;
    else
        ((int16_t *)row)[x] = (int16_t)value;
}

static inline void *coefficient_address(void *row, int x, bool deep)
{
    return (uint8_t *)row + (ptrdiff_t)x * (deep ? 4 : 2);
}

ALWAYS_INLINE uint32_t mask_at(const PartRow *const masker[3], int x)
{
    uint32_t mask = masker[1]->centre[x];
    UNROLL
    for (int i = 0; i < 9; i++)
        mask += masker[i / 3]->neighbour[x - 1 + i % 3];
    return mask;
}

/* What a mask leaves of one band of a part's `signal`. */
ALWAYS_INLINE int32_t unmasked_at(const AdmVariant *variant, const BandRows *signal, uint32_t mask,
                                  int band, int x, bool deep)
{
    const uint32_t size = coefficient_at(signal->band[band], x, deep);
    return adm_unmasked(deep ? size : size * variant->weight[band], mask, band, deep);
}

static inline void align_position(const Decoupled *row, int x, bool deep)
{
    const bool aligned = adm_aligned(coefficient_at(row->ref.band[BAND_H], x, deep),
                                     coefficient_at(row->ref.band[BAND_V], x, deep),
                                     coefficient_at(row->dis.band[BAND_H], x, deep),
                                     coefficient_at(row->dis.band[BAND_V], x, deep), deep);
    set_coefficient(row->aligned, x, -aligned, deep);
}

#endif
