/* Visual information fidelity in floating point, at four scales: options, sizes and outputs. */
#include "metrics/float_vif/float_vif.h"

#include <math.h>

STATIC_ASSERT((int)FLOAT_VIF_LIMITS == (int)MAX_VARIANTS, "each variant has a gain limit");

enum { SCALES = FLOAT_VIF_SCALES, MIN_SIDE = 16 };

typedef struct Options {
    bool debug;
    double gain_limit, kernel_scale, prescale;
    int prescale_method;
    double least_score[SCALES], noise;
    bool skip_scale0;
} Options;

static const Option options_table[] = {
    {OPTION(Options, "debug", debug), .adds_outputs = true,
     .help = "Add numerators, denominators and the ratio over all scales"},
    {OPTION(Options, "vif_enhn_gain_limit", gain_limit), .suffix = "egl", .initial = 100, .min = 1,
     .max = 100, .help = "The largest gain that earns credit; 1 in the NEG models"},
    {OPTION(Options, "vif_kernelscale", kernel_scale), .suffix = "ks", .initial = 1, .min = 0.1,
     .max = 4, .help = "Factor on the filters' lengths, one of 21 fixed values"},
    {OPTION(Options, "vif_prescale", prescale), .suffix = "ps", .initial = 1, .min = 0.1, .max = 4,
     .help = "Factor by which the pictures are resized first"},
    {CHOICE(Options, "vif_prescale_method", prescale_method, fv_resample_methods), .suffix = "pm",
     .help = "How they are resized"},
    {OPTION(Options, "vif_scale1_min_val", least_score[1]), .suffix = "s1miv", .max = 1,
     .help = "Lower limit of scale 1's score"},
    {OPTION(Options, "vif_scale2_min_val", least_score[2]), .suffix = "s2miv", .max = 1,
     .help = "Lower limit of scale 2's score"},
    {OPTION(Options, "vif_scale3_min_val", least_score[3]), .suffix = "s3miv", .max = 1,
     .help = "Lower limit of scale 3's score"},
    {OPTION(Options, "vif_sigma_nsq", noise), .suffix = "snsq", .initial = 2, .max = 5,
     .help = "Variance of the neural noise, above 0"},
    {OPTION(Options, "vif_skip_scale0", skip_scale0), .suffix = "ssclz",
     .help = "Leave out the full-size scale, and report 0 for it"},
    {0},
};

enum { OUT_SCORE, OUT_RATIO = SCALES, OUT_NUMERATOR, OUT_DENOMINATOR, OUT_SCALE_PARTS };

static const Output outputs[] = {
    {"vif_scale0", "VMAF_feature_vif_scale0_score",
     .help = "The share of the reference's information that is kept, at full size"},
    {"vif_scale1", "VMAF_feature_vif_scale1_score", .help = "The same at 1/2 size"},
    {"vif_scale2", "VMAF_feature_vif_scale2_score", .help = "The same at 1/4 size"},
    {"vif_scale3", "VMAF_feature_vif_scale3_score", .help = "The same at 1/8 size"},
    {"vif", .needs = "debug", .help = "The same over all scales"},
    {"vif_num", .needs = "debug", .help = "The information kept, over all scales"},
    {"vif_den", .needs = "debug", .help = "The reference's information, over all scales"},
    {"vif_num_scale0", .needs = "debug", .help = "The numerator of scale 0"},
    {"vif_den_scale0", .needs = "debug", .help = "The denominator of scale 0"},
    {"vif_num_scale1", .needs = "debug", .help = "The numerator of scale 1"},
    {"vif_den_scale1", .needs = "debug", .help = "The denominator of scale 1"},
    {"vif_num_scale2", .needs = "debug", .help = "The numerator of scale 2"},
    {"vif_den_scale2", .needs = "debug", .help = "The denominator of scale 2"},
    {"vif_num_scale3", .needs = "debug", .help = "The numerator of scale 3"},
    {"vif_den_scale3", .needs = "debug", .help = "The denominator of scale 3"},
    {0},
};

static FoveaStatus check(const void *values, FoveaError *error)
{
    const Options *options = values;
    if (!isnormal((float)options->noise))
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "vif_sigma_nsq must be above 0");
    return fv_check_kernel_scale("vif_kernelscale", options->kernel_scale, error);
}

static bool can_share(const void *first, const void *second)
{
    const Options *a = first, *b = second;
    return a->kernel_scale == b->kernel_scale && a->prescale == b->prescale &&
           a->prescale_method == b->prescale_method && a->noise == b->noise;
}

static Channel make_channel(const Pass *pass)
{
    const double exact = ((const Options *)pass->options[0])->noise;
    const float noise = (float)exact, rounded_up = noise < exact ? nextafterf(noise, 8) : noise;
    Channel channel = {
        .noise = noise,
        .inverse_noise = (float)(1 / exact),
        .least_variance = real_max(rounded_up, FLOAT_VIF_EPSILON),
        .flat_slope = (float)(noise * noise / (255.0 * 255.0)),
        .limits = pass->variants,
    };
    for (int variant = 0; variant < pass->variants; variant++)
        channel.gain_limit[variant] = (float)((const Options *)pass->options[variant])->gain_limit;
    return channel;
}

static void init_dsp(void *dsp, const FoveaFormat *format, unsigned cpu_flags)
{
    (void)format;
    INIT_REAL(cpu_flags, fv_float_vif_init, dsp);
}

static FoveaStatus init(Pass *pass, FoveaError *error)
{
    FloatVifState *state = pass->state;
    const Options *options = pass->options[0];
    const FoveaFormat *format = &pass->format;
    const int width = prescaled_size(format->width, options->prescale);
    const int height = prescaled_size(format->height, options->prescale);

    int totals = 0, least = MIN_SIDE;
    for (int s = 0; s < SCALES; s++) {
        const int length = fv_scaled_length((16 >> s) + 1, options->kernel_scale);
        state->scale[s] = (FloatVifScale){width >> s, height >> s, totals,
                                          fv_gaussian(length, (float)length / 5)};
        totals += (1 + pass->variants) * (height >> s);
        least = imax(least, (length / 2 + 1) << s);
    }
    if (imin(width, height) < least)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED,
                       "these options need at least %dx%d pixels after prescaling, not %dx%d",
                       least, least, width, height);

    state->channel = make_channel(pass);
    state->first_scale = 1;
    for (int variant = 0; variant < pass->variants; variant++)
        if (!((const Options *)pass->options[variant])->skip_scale0)
            state->first_scale = 0;
    state->resized = width != format->width || height != format->height;
    pass->totals_size = totals * sizeof(float);
    pass->scratch_size = fv_float_vif_scratch_size(pass);

    const Resampling resampling = {(ResampleMethod)options->prescale_method,
                                   format->width,
                                   format->height,
                                   width,
                                   height,
                                   .step = 1,
                                   .patch = 1};
    return state->resized ? fv_resampler_open(&state->resampler, &resampling, error) : FOVEA_OK;
}

static void close_pass(Pass *pass)
{
    fv_resampler_close(&((FloatVifState *)pass->state)->resampler);
}

static void emit_variant(const Pass *pass, int variant, int64_t frame, const float *totals,
                         Sink *sink)
{
    const Options *options = pass->options[variant];
    double all_kept = 0, all_present = 0;
    for (int s = 0; s < SCALES; s++) {
        const FloatVifScale *scale = &((const FloatVifState *)pass->state)->scale[s];
        const float *rows = totals + scale->first_total;
        double kept = 0, present = -1, score = 0;
        if (s || !options->skip_scale0) {
            present = sum_in_order(rows, scale->height);
            kept = sum_in_order(rows + (1 + variant) * scale->height, scale->height);
            score = s ? fmax(kept / present, options->least_score[s]) : kept / present;
            all_kept += kept;
            all_present += present;
        }
        sink->emit(sink, variant, OUT_SCORE + s, frame, score);
        sink->emit(sink, variant, OUT_SCALE_PARTS + 2 * s, frame, kept);
        sink->emit(sink, variant, OUT_SCALE_PARTS + 2 * s + 1, frame, present);
    }
    sink->emit(sink, variant, OUT_RATIO, frame, all_kept / all_present);
    sink->emit(sink, variant, OUT_NUMERATOR, frame, all_kept);
    sink->emit(sink, variant, OUT_DENOMINATOR, frame, all_present);
}

static FoveaStatus finish(const Pass *pass, void *memory, int64_t frame, const void *totals,
                          Sink *sink)
{
    (void)memory;
    for (int variant = 0; variant < pass->variants; variant++)
        emit_variant(pass, variant, frame, totals, sink);
    return FOVEA_OK;
}

const Metric fv_metric_float_vif = {
    .name = "float_vif",
    .help = "Visual information fidelity at four scales, in floating point",
    .options = options_table,
    .outputs = outputs,
    .options_size = sizeof(Options),
    .dsp_size = sizeof(FloatVifDsp),
    .state_size = sizeof(FloatVifState),
    .min_side = MIN_SIDE,
    .check = check,
    .can_share = can_share,
    .init_dsp = init_dsp,
    .init = init,
    .close = close_pass,
    .measure = fv_float_vif_measure,
    .module = "float_vif",
    .plan = fv_float_vif_plan,
    .finish = finish,
    .test_options =
        (const char *const[]){
            "debug=true",
            "vif_enhn_gain_limit=1:vif_scale1_min_val=0.99:vif_skip_scale0=true",
            "vif_kernelscale=3.7113:vif_sigma_nsq=0.3",
            "vif_kernelscale=0.5:vif_prescale=1.2:vif_prescale_method=bilinear",
            "vif_prescale=0.6:vif_prescale_method=lanczos4:vif_skip_scale0=true",
            NULL,
        },
    .test_width = 262,
    .test_height = 58,
};
