/* What the parts of VIF share on the host. */
#ifndef FV_METRICS_VIF_VIF_H
#define FV_METRICS_VIF_VIF_H

#include "metrics/metric.h"
#include "metrics/vif/channel.h"

enum {
    VIF_BAND_ROWS = 16,
    VIF_WINDOW_ROWS = VIF_BAND_ROWS + 2 * VIF_MAX_RADIUS,
    VIF_ROW_SLACK = 16,          /* samples that may be written past the end of a halved row */
    VIF_SIMD_SCRATCH = 56 << 10, /* bytes */
    VIF_RECORD_COLUMN = VIF_BAND_ROWS * 8, /* bytes: a mean and a variance for each row */
    VIF_WIDEST_BLOCK = 32,
};

/* Added to the variance that divides the covariance. */
#define VIF_EPSILON (65536 * 1e-10)

typedef struct VifLog {
    uint16_t steps[VIF_LOG_ENTRIES]; /* for vif_log2() */
} VifLog;

/* The table's values as a polynomial, for x86, where a look-up is slow. For a mantissa m in [1, 2)
 * and u = m - VIF_LOG_CENTRE, the fraction of the logarithm is VIF_LOG_AT_CENTRE + round(u *
 * series(u)), by Horner's rule with fused multiply-adds. A linear program chose the coefficients so
 * that all 32768 mantissas round as in the table, and a test tries each. */
enum { VIF_LOG_DEGREE = 8, VIF_LOG_AT_CENTRE = 1153 };
#define VIF_LOG_CENTRE 0x1.7a3202p+0f
static const float vif_log_series[VIF_LOG_DEGREE] = {
    0x1.f3ff9ap+10f, -0x1.527270p+9f, 0x1.3172bep+8f, -0x1.36497ep+7f,
    0x1.4e59a2p+6f,  -0x1.754798p+5f, 0x1.fabe12p+4f, -0x1.37cbe8p+4f,
};

typedef struct VifState {
    VifLog log;
    int limits;
    double squared_limit[VIF_LIMITS];
    int first_scale; /* the first that any variant scores */
} VifState;

/* Up to VIF_BAND_ROWS rows of one scale, from an even row. */
typedef struct VifBand {
    int width, rows;
    int depth;   /* 16 at scales 1 to 3 */
    bool scored; /* if not, it is only halved */
    /* From the window's radius above the first row to as far below the last, already mirrored, and
     * one more if `rows` is odd. */
    const void *ref[VIF_WINDOW_ROWS], *dis[VIF_WINDOW_ROWS];
    /* Receive rows / 2 rows of the next scale, if there is one. */
    uint16_t *half_ref[VIF_BAND_ROWS / 2], *half_dis[VIF_BAND_ROWS / 2];
    /* When several encodes share a reference, each band is measured for all of them in turn. The
     * first call may store the reference's means and variances in `record`, which is NULL for a
     * single encode. Later calls have `reuses_ref` set: they may read the record, and need not
     * write `half_ref` or the reference's sum. */
    void *record;
    bool reuses_ref;
} VifBand;

/* Adds a band to the sums of its scale, and halves it. */
typedef void VifBandFn(const VifState *state, const VifBand *band, void *scratch, VifSums *sums);

typedef struct VifDsp {
    VifBandFn *band[VIF_SCALES];
} VifDsp;

DECLARE_TIERS(fv_vif_init, VifDsp *dsp, int depth);
size_t fv_vif_scalar_scratch(int width);
/* What each pixel of a band's row `y` adds to the sums, in plain C. */
void fv_vif_measure_pixels(const VifState *state, const VifBand *band, int scale, int y,
                           void *scratch, VifSums *pixels);

void fv_vif_init_log(VifLog *log);
VifLimit fv_vif_fixed_limit(double squared_limit);
size_t fv_vif_scratch_size(const FoveaFormat *format);
void fv_vif_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals);
void fv_vif_measure_encodes(const Pass *pass, const Frames *frames, int count, void *scratch,
                            void *const *totals);
void fv_vif_plan(const Pass *pass, Plan *plan, Buffer totals);

/* A flat pixel keeps 1 bit, less the distorted picture's variance there over the largest possible,
 * 127.5^2. This is the total of those deductions. */
static inline double vif_flat_loss(const VifSums *sums)
{
    return (double)sums->flat_variance / 16384 / 65025;
}

/* mirror(), repeated as often as a tiny scale needs. */
static inline int vif_reflect(int i, int n)
{
    while (n > 1 && (i < 0 || i >= n))
        i = i < 0 ? -i : 2 * n - 2 - i;
    return n > 1 ? i : 0;
}

/* The definition of the channel, for a textured pixel with a positive covariance. */
static inline VifChannel vif_channel_f64(int32_t ref_variance, int32_t dis_variance,
                                         int32_t covariance)
{
    assert(ref_variance >= VIF_NOISE && covariance > 0);
    const double gain = covariance / (ref_variance + VIF_EPSILON);
    return (VifChannel){
        .signal = (uint32_t)(gain * gain * ref_variance),
        .noise = imax((int32_t)(dis_variance - gain * covariance), 0),
    };
}

/* Every rounding is monotonic, so limiting the signal is the same as limiting the gain. */
static inline uint32_t vif_limit_f64(uint32_t signal, int32_t ref_variance, double squared_limit)
{
    const double most = squared_limit * ref_variance;
    return most < signal ? (uint32_t)most : signal;
}

#endif
