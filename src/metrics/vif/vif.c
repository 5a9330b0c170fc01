/* Visual information fidelity (VIF) in fixed point: its options, and the step from totals to
 * scores. See Sheikh and Bovik, IEEE Transactions on Image Processing 15(2), 2006.
 *
 * At each of four scales, a Gaussian window gives the local variances and the covariance of the two
 * pictures. Where the reference's variance is below the eye's noise, a pixel is flat; otherwise it
 * is textured. A textured pixel's information is a logarithm of signal over noise. The score is the
 * information in the distorted picture over that in the reference. */
#include "metrics/vif/vif.h"
#include "metrics/vif/geometry.h"

STATIC_ASSERT((int)VIF_LIMITS == (int)MAX_VARIANTS, "each variant has a gain limit");

typedef struct VifOptions {
    bool debug;
    double gain_limit;
    bool skip_scale0;
} VifOptions;

static const Option options[] = {
    {OPTION(VifOptions, "debug", debug), .adds_outputs = true,
     .help = "Add numerators, denominators and the ratio over all scales"},
    {OPTION(VifOptions, "vif_enhn_gain_limit", gain_limit), .suffix = "egl", .initial = 100,
     .min = 1, .max = 100, .help = "The largest gain that earns credit; 1 in the NEG models"},
    {OPTION(VifOptions, "vif_skip_scale0", skip_scale0), .suffix = "ssclz",
     .help = "Leave out the full-size scale, and report 0 for it"},
    {0},
};

enum { OUT_SCORE, OUT_RATIO = VIF_SCALES, OUT_NUMERATOR, OUT_DENOMINATOR, OUT_SCALE_PARTS };

static const Output outputs[] = {
    {"integer_vif_scale0", "VMAF_integer_feature_vif_scale0_score",
     .help = "The share of the reference's information that is kept, at full size"},
    {"integer_vif_scale1", "VMAF_integer_feature_vif_scale1_score", .help = "The same at 1/2 size"},
    {"integer_vif_scale2", "VMAF_integer_feature_vif_scale2_score", .help = "The same at 1/4 size"},
    {"integer_vif_scale3", "VMAF_integer_feature_vif_scale3_score", .help = "The same at 1/8 size"},
    {"integer_vif", .needs = "debug", .help = "The same over all scales"},
    {"integer_vif_num", .needs = "debug", .help = "The information kept, over all scales"},
    {"integer_vif_den", .needs = "debug", .help = "The reference's information, over all scales"},
    {"integer_vif_num_scale0", .needs = "debug", .help = "The numerator of scale 0"},
    {"integer_vif_den_scale0", .needs = "debug", .help = "The denominator of scale 0"},
    {"integer_vif_num_scale1", .needs = "debug", .help = "The numerator of scale 1"},
    {"integer_vif_den_scale1", .needs = "debug", .help = "The denominator of scale 1"},
    {"integer_vif_num_scale2", .needs = "debug", .help = "The numerator of scale 2"},
    {"integer_vif_den_scale2", .needs = "debug", .help = "The denominator of scale 2"},
    {"integer_vif_num_scale3", .needs = "debug", .help = "The numerator of scale 3"},
    {"integer_vif_den_scale3", .needs = "debug", .help = "The denominator of scale 3"},
    {0},
};

static FoveaStatus finish(const Pass *pass, void *memory, int64_t frame, const void *totals,
                          Sink *sink)
{
    (void)memory;
    for (int variant = 0; variant < pass->variants; variant++) {
        const VifOptions *chosen = pass->options[variant];
        double all_kept = 0, all_present = 0;
        for (int scale = 0; scale < VIF_SCALES; scale++) {
            const VifSums *sums = &((const VifTotals *)totals)->scale[scale];
            float kept = 0, present = -1, score = 0;
            if (scale || !chosen->skip_scale0) {
                const double pixels =
                    (double)(pass->format.width >> scale) * (pass->format.height >> scale);
                const double flat = pixels - (double)sums->textured;
                kept = (float)((double)sums->distorted[variant] / VIF_LOG_ONE +
                               (flat - vif_flat_loss(sums)));
                present = (float)((double)sums->reference / VIF_LOG_ONE + flat);
                score = kept / present;
                all_kept += kept;
                all_present += present;
            }
            sink->emit(sink, variant, OUT_SCORE + scale, frame, score);
            sink->emit(sink, variant, OUT_SCALE_PARTS + 2 * scale, frame, kept);
            sink->emit(sink, variant, OUT_SCALE_PARTS + 2 * scale + 1, frame, present);
        }
        sink->emit(sink, variant, OUT_RATIO, frame, all_kept / all_present);
        sink->emit(sink, variant, OUT_NUMERATOR, frame, all_kept);
        sink->emit(sink, variant, OUT_DENOMINATOR, frame, all_present);
    }
    return FOVEA_OK;
}

static void init_dsp(void *dsp, const FoveaFormat *format, unsigned cpu_flags)
{
    fv_vif_init_c(dsp, format->depth);
    INIT_X86_AND_NEON(cpu_flags, fv_vif_init, dsp, format->depth);
}

static FoveaStatus init(Pass *pass, FoveaError *error)
{
    (void)error;
    VifState *state = pass->state;
    fv_vif_init_log(&state->log);
    state->limits = pass->variants;
    state->first_scale = 1;
    for (int variant = 0; variant < pass->variants; variant++) {
        const VifOptions *chosen = pass->options[variant];
        state->squared_limit[variant] = chosen->gain_limit * chosen->gain_limit;
        if (!chosen->skip_scale0)
            state->first_scale = 0;
    }

    pass->scratch_size = fv_vif_scratch_size(&pass->format);
    pass->totals_size = sizeof(VifTotals);
    return FOVEA_OK;
}

const Metric fv_metric_vif = {
    .name = "vif",
    .help = "Visual information fidelity at four scales, in fixed point",
    .options = options,
    .outputs = outputs,
    .options_size = sizeof(VifOptions),
    .dsp_size = sizeof(VifDsp),
    .state_size = sizeof(VifState),
    .min_side = 1 << (VIF_SCALES - 1),
    .device_min_side = VIF_DEVICE_MIN_SIDE,
    .can_share = always_share,
    .init_dsp = init_dsp,
    .init = init,
    .measure = fv_vif_measure,
    .measure_encodes = fv_vif_measure_encodes,
    .module = "vif",
    .plan = fv_vif_plan,
    .finish = finish,
    .test_options = (const char *const[]){"debug=true", "vif_enhn_gain_limit=1",
                                          "vif_enhn_gain_limit=1.2:vif_skip_scale0=true", NULL},
    .test_width = 200,
    .test_height = 54,
};
