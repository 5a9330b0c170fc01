/* ADM in single precision: its options, and the step from totals to scores. The method is that of
 * the fixed-point metric, which metrics/adm/adm.c outlines. */
#include "metrics/float_adm/float_adm.h"

#include <math.h>

#include "metrics/adm/csf.h"
#include "metrics/adm/options.h"

enum { CSF_BARTEN = 1, CSF_MANNOS = 2 };

/* clang-format off */
#define WEIGHT_OPTION(key, diagonal, scale, bands)                                                 \
    {OPTION(AdmOptions, "adm_" key, weight[diagonal][scale]), .suffix = (key), .initial = -1,     \
     .min = -1, .max = 10, .help = "Weight of scale " #scale "'s " bands ", unless negative"}
/* clang-format on */

static const Option options[] = {
    {OPTION(AdmOptions, "adm_adm3_apply_hm", harmonic), .suffix = "aah",
     .help = "Make adm3 the harmonic mean of adm2 and aim"},
    {OPTION(AdmOptions, "adm_bypass_cm", bypass_masking), .suffix = "bcm", .max = 1,
     .help = "1 to leave out contrast masking"},
    ADM_OPTION_DIAGONAL,
    {OPTION(AdmOptions, "adm_csf_mode", csf_mode), .suffix = "csf", .max = 9,
     .help = "Contrast sensitivity: 1 Barten, 2 Mannos and Sakrison, any other Watson"},
    ADM_OPTIONS_WEIGHTS,
    WEIGHT_OPTION("f1s0", 0, 0, "horizontal and vertical bands"),
    WEIGHT_OPTION("f1s1", 0, 1, "horizontal and vertical bands"),
    WEIGHT_OPTION("f1s2", 0, 2, "horizontal and vertical bands"),
    WEIGHT_OPTION("f1s3", 0, 3, "horizontal and vertical bands"),
    WEIGHT_OPTION("f2s0", 1, 0, "diagonal band"),
    WEIGHT_OPTION("f2s1", 1, 1, "diagonal band"),
    WEIGHT_OPTION("f2s2", 1, 2, "diagonal band"),
    WEIGHT_OPTION("f2s3", 1, 3, "diagonal band"),
    ADM_OPTIONS_FLOORS_AND_DISTANCE,
    {OPTION(AdmOptions, "adm_p_norm", power), .suffix = "apn", .initial = 3, .min = 1, .max = 20,
     .help = "Exponent of the norm that pools a band"},
    {OPTION(AdmOptions, "adm_ref_display_height", display_height), .suffix = "rdf", .initial = 1080,
     .min = 1, .max = 4320, .help = "Display height in pixels"},
    {OPTION(AdmOptions, "adm_skip_aim_scale", skip_aim_scale), .suffix = "sasc", .initial = -1,
     .max = 3, .help = "Scale to leave out of aim; by default, none"},
    ADM_OPTIONS_SKIP_AND_DEBUG,
    {0},
};

static const Output outputs[] = {
    {"adm2", "VMAF_feature_adm2_score", .help = "Detail kept; 1 is all of it"},
    {"aim", "VMAF_feature_aim_score", .rank = LOWER_IS_BETTER,
     .help = "Impairment added, from 0 to 1"},
    {"adm3", "VMAF_feature_adm3_score", .help = "Blend of adm2 and 1 - aim"},
    {"adm_scale0", "VMAF_feature_adm_scale0_score", .help = "Detail kept at scale 0, the finest"},
    {"adm_scale1", "VMAF_feature_adm_scale1_score", .help = "Detail kept at scale 1"},
    {"adm_scale2", "VMAF_feature_adm_scale2_score", .help = "Detail kept at scale 2"},
    {"adm_scale3", "VMAF_feature_adm_scale3_score", .help = "Detail kept at scale 3"},
    {"adm", .needs = "debug", .plain = true, .help = "The same as adm2; takes no suffix"},
    {"adm_num", .needs = "debug", .help = "Numerator of adm2"},
    {"adm_den", .needs = "debug", .help = "Denominator of adm2"},
    {"adm_num_scale0", .needs = "debug", .help = "Numerator at scale 0"},
    {"adm_den_scale0", .needs = "debug", .help = "Denominator at scale 0"},
    {"adm_num_scale1", .needs = "debug", .help = "Numerator at scale 1"},
    {"adm_den_scale1", .needs = "debug", .help = "Denominator at scale 1"},
    {"adm_num_scale2", .needs = "debug", .help = "Numerator at scale 2"},
    {"adm_den_scale2", .needs = "debug", .help = "Denominator at scale 2"},
    {"adm_num_scale3", .needs = "debug", .help = "Numerator at scale 3"},
    {"adm_den_scale3", .needs = "debug", .help = "Denominator at scale 3"},
    {0},
};

static float mannos_sensitivity(Viewing viewing, int scale, bool diagonal)
{
    const float along_axis = fv_csf_resolution(viewing) / (float)(2 << scale);
    const double frequency = diagonal ? (float)(along_axis / 0.7) : along_axis;
    return (float)((0.31 + 0.69 * frequency) * exp(-0.29 * frequency));
}

static float band_weight(const AdmOptions *o, int scale, bool diagonal)
{
    const Viewing viewing = {o->view_distance, o->display_height};
    if (o->weight[diagonal][scale] >= 0)
        return (float)o->weight[diagonal][scale];
    switch (o->csf_mode) {
    case CSF_BARTEN:
        return fv_csf_barten(viewing, scale, diagonal ? o->csf_diag_scale : o->csf_scale);
    case CSF_MANNOS:
        return mannos_sensitivity(viewing, scale, diagonal);
    default:
        return fv_csf_watson(viewing, scale, diagonal);
    }
}

static void init_dsp(void *dsp, const FoveaFormat *format, unsigned cpu_flags)
{
    INIT_REAL(cpu_flags, fv_fadm_init, dsp, format->depth);
}

static FoveaStatus init(Pass *pass, FoveaError *error)
{
    (void)error;
    const FoveaFormat *format = &pass->format;
    int partials = 0;
    for (int s = 0; s < ADM_SCALES; s++) {
        FadmScale *scale = &((FadmState *)pass->state)->scale[s];
        *scale = (FadmScale){
            .x = adm_axis(format->width, s),
            .y = adm_axis(format->height, s),
            .centre = 1 << (format->depth - 1),
            .unit = 1 / (float)(1 << (format->depth - 8)),
            .first_partial = partials,
        };
        for (int v = 0; v < pass->variants; v++) {
            const AdmOptions *o = pass->options[v];
            const float straight = band_weight(o, s, false);
            scale->variant[v] = (FadmVariant){{straight, straight, band_weight(o, s, true)},
                                              (float)o->gain_limit,
                                              (float)o->power,
                                              o->bypass_masking ? 0 : 1.0f / 30};
            if (s > 0 || !o->skip_scale0)
                scale->variants = pass->variants;
        }
        partials = fadm_partial_index(scale, scale->variants * FADM_SUMS, 0);
    }
    /* Only the cube keeps small coefficients out of the denormals. */
    for (int variant = 0; variant < pass->variants; variant++)
        pass->needs_denormals |= ((const AdmOptions *)pass->options[variant])->power != 3;
    pass->totals_size = sizeof(FadmTotals);
    pass->scratch_size = fv_fadm_scratch_size(pass);
    return FOVEA_OK;
}

static float root(double x, const AdmOptions *o)
{
    return powf((float)x, (float)(1 / o->power));
}

static float norm(const float sums[FADM_SUMS], int part, float noise, const AdmOptions *o)
{
    float total = 0;
    for (int band = 0; band < ADM_BANDS; band++)
        total += root(sums[part * ADM_BANDS + band], o) + noise;
    return total;
}

static void finish_variant(const Pass *pass, int v, int64_t frame, const FadmTotals *totals,
                           Sink *sink)
{
    const AdmOptions *o = pass->options[v];
    double kept = 0, present = 0, added = 0, added_to = 0;

    for (int s = 0; s < ADM_SCALES; s++) {
        const FadmScale *scale = &((const FadmState *)pass->state)->scale[s];
        const float *sums = totals->sum[s][v];
        const int area = span_length(scale->x.window) * span_length(scale->y.window);
        const float noise = root(area * o->noise_weight, o);
        const bool skipped = s == 0 && o->skip_scale0;
        const double num = skipped ? 0 : norm(sums, PART_RESTORED, noise, o);
        const double den = skipped ? 1e-10f : norm(sums, PART_REFERENCE, noise, o);
        if (s != o->skip_aim_scale) {
            added += skipped ? 0 : norm(sums, PART_ADDITIVE, 0, o);
            added_to += den;
        }
        kept += num;
        present += den;
        adm_emit_scale(sink, v, frame, s, num, den);
    }

    const double negligible = 1e-10 * pass->format.width * pass->format.height / (1920 * 1080);
    const double num = kept < negligible ? 0 : kept, den = present < negligible ? 0 : present;
    adm_emit_scores(sink, v, frame, o, num, den, den == 0 ? 0 : fmin(added / added_to, 1));
}

static FoveaStatus finish(const Pass *pass, void *memory, int64_t frame, const void *totals,
                          Sink *sink)
{
    (void)memory;
    for (int v = 0; v < pass->variants; v++)
        finish_variant(pass, v, frame, totals, sink);
    return FOVEA_OK;
}

static const char *const test_options[] = {
    "debug=true",
    "adm_csf_mode=2:adm_dlm_weight=0.7:adm_enhn_gain_limit=1:adm_min_val=0.9:adm_noise_weight=0.02",
    "adm_csf_mode=1:adm_csf_scale=0.5:adm_csf_diag_scale=0.2:adm_p_norm=4.3:adm_skip_aim_scale=1",
    "adm_adm3_apply_hm=true:adm_bypass_cm=1:adm_enhn_gain_limit=1.2:adm_f1s1=0.1:adm_f2s3=0",
    "adm_skip_scale0=true:adm_csf_mode=7:adm_norm_view_dist=1.5:adm_ref_display_height=720",
    NULL,
};

const Metric fv_metric_float_adm = {
    .name = "float_adm",
    .help = "Detail loss and additive impairment, in floating point",
    .options = options,
    .outputs = outputs,
    .options_size = sizeof(AdmOptions),
    .dsp_size = sizeof(FadmDsp),
    .state_size = sizeof(FadmState),
    .min_side = ADM_MIN_SIDE,
    .can_share = always_share, /* no option touches the wavelet */
    .init_dsp = init_dsp,
    .init = init,
    .measure = fv_fadm_measure,
    .module = "float_adm",
    .plan = fv_fadm_plan,
    .finish = finish,
    .test_options = test_options,
    .test_width = 150,
    .test_height = 70,
};
