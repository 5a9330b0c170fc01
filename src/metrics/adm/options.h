/* The options and outputs that the integer and the floating-point ADM share. */
#ifndef FV_METRICS_ADM_OPTIONS_H
#define FV_METRICS_ADM_OPTIONS_H

#include "metrics/adm/geometry.h"
#include "metrics/metric.h"

STATIC_ASSERT((int)ADM_MAX_VARIANTS == (int)MAX_VARIANTS, "a scale holds every variant");

typedef struct AdmOptions {
    double csf_diag_scale, csf_scale, dlm_weight, gain_limit, min_val, noise_weight, view_distance;
    int csf_mode, display_height;
    bool skip_scale0, debug;
    bool skip_aim; /* integer only */

    /* Floating-point only. */
    double power, weight[2][ADM_SCALES]; /* by [diagonal][scale]; negative if not given */
    int bypass_masking, skip_aim_scale;
    bool harmonic;
} AdmOptions;

/* clang-format off */
#define ADM_OPTION_DIAGONAL                                                                        \
    {OPTION(AdmOptions, "adm_csf_diag_scale", csf_diag_scale), .suffix = "scfd", .initial = 1,     \
     .max = 50, .help = "Factor on the diagonal band's weight in CSF mode 1"}
#define ADM_OPTIONS_WEIGHTS                                                                        \
    {OPTION(AdmOptions, "adm_csf_scale", csf_scale), .suffix = "scf", .initial = 1, .max = 50,     \
     .help = "Factor on the horizontal and vertical bands' weight in CSF mode 1"},                 \
    {OPTION(AdmOptions, "adm_dlm_weight", dlm_weight), .suffix = "dlmw", .initial = 0.5, .max = 1, \
     .help = "Share of adm2 in adm3"},                                                             \
    {OPTION(AdmOptions, "adm_enhn_gain_limit", gain_limit), .suffix = "egl", .initial = 100,       \
     .min = 1, .max = 100, .help = "Most that added contrast is rewarded; 1 for not at all"}
#define ADM_OPTIONS_FLOORS_AND_DISTANCE                                                            \
    {OPTION(AdmOptions, "adm_min_val", min_val), .suffix = "min", .max = 1,                        \
     .help = "Lower bound of adm3"},                                                               \
    {OPTION(AdmOptions, "adm_noise_weight", noise_weight), .suffix = "nw", .initial = 0.03125,     \
     .max = 1500, .help = "Noise floor, which steadies the ratio on flat pictures"},               \
    {OPTION(AdmOptions, "adm_norm_view_dist", view_distance), .suffix = "nvd", .initial = 3,       \
     .min = 0.75, .max = 24, .help = "Viewing distance in display heights"}
#define ADM_OPTIONS_SKIP_AND_DEBUG                                                                 \
    {OPTION(AdmOptions, "adm_skip_scale0", skip_scale0), .suffix = "ssz",                          \
     .help = "Leave out the finest scale"},                                                        \
    {OPTION(AdmOptions, "debug", debug), .adds_outputs = true,                                     \
     .help = "Add numerators and denominators"}
/* clang-format on */

/* The order of both tables of outputs. */
enum {
    OUT_ADM2,
    OUT_AIM,
    OUT_ADM3,
    OUT_SCALE0,
    OUT_ADM = OUT_SCALE0 + ADM_SCALES,
    OUT_NUM,
    OUT_DEN,
    OUT_NUM_SCALE0,
    OUT_DEN_SCALE0,
};

static inline void adm_emit_scale(Sink *sink, int variant, int64_t frame, int scale, double num,
                                  double den)
{
    sink->emit(sink, variant, OUT_SCALE0 + scale, frame, den == 0 ? 1 : num / den);
    sink->emit(sink, variant, OUT_NUM_SCALE0 + 2 * scale, frame, num);
    sink->emit(sink, variant, OUT_DEN_SCALE0 + 2 * scale, frame, den);
}

/* `num` and `den` are the sums over all scales. */
static inline void adm_emit_scores(Sink *sink, int variant, int64_t frame, const AdmOptions *o,
                                   double num, double den, double aim)
{
    const double adm2 = den == 0 ? 1 : num / den;
    const double adm3 = o->harmonic ? 2 * adm2 * aim / (adm2 + aim)
                                    : adm2 * o->dlm_weight + (1 - aim) * (1 - o->dlm_weight);
    sink->emit(sink, variant, OUT_ADM2, frame, adm2);
    sink->emit(sink, variant, OUT_AIM, frame, aim);
    sink->emit(sink, variant, OUT_ADM3, frame, adm3 > o->min_val ? adm3 : o->min_val);
    sink->emit(sink, variant, OUT_ADM, frame, adm2);
    sink->emit(sink, variant, OUT_NUM, frame, num);
    sink->emit(sink, variant, OUT_DEN, frame, den);
}

#endif
