/* speed_chroma and speed_temporal: their options, sizes and outputs. See Bampis, Gupta,
 * Soundararajan and Bovik, "SpEED-QA", IEEE Signal Processing Letters 24(9), 2017. */
#include <math.h>

#include "metrics/speed/speed.h"
#include "util/text.h"

/* clang-format off */
#define SPEED_OPTIONS(max_val_help)                                                                \
    {OPTION(SpeedOptions, "speed_kernelscale", kernel_scale), .suffix = "ks", .initial = 1,        \
     .min = 0.1, .max = 4, .help = "Factor on the filters' lengths, one of 21 fixed values"},      \
    {OPTION(SpeedOptions, "speed_max_val", max_val), .suffix = "mxv", .initial = 1000,             \
     .max = 1000, .help = (max_val_help)},                                                         \
    {OPTION(SpeedOptions, "speed_nn_floor", floor), .suffix = "nnf", .max = 1,                     \
     .help = "Ignore blocks whose signal is below this share of the noise"},                       \
    {OPTION(SpeedOptions, "speed_prescale", prescale), .suffix = "ps", .initial = 1, .min = 0.1,   \
     .max = 4, .help = "Factor by which the planes are resized first"},                            \
    {CHOICE(SpeedOptions, "speed_prescale_method", prescale_method, fv_resample_methods),          \
     .suffix = "psm", .help = "How they are resized"},                                             \
    {OPTION(SpeedOptions, "speed_sigma_nn", noise), .suffix = "snn", .initial = 0.29, .min = 0.1,  \
     .max = 2, .help = "Variance of the neural noise"}
/* clang-format on */

static const Option chroma_options[] = {
    SPEED_OPTIONS("Upper limit of every output"),
    {OPTION(SpeedOptions, "speed_weight_var_mode", weighting), .suffix = "wvm", .max = 6,
     .help = "Whose variance weights each entropy: 0 its own, 1 the reference's, 2 the distorted "
             "one's, 3 their mean; 4, 5, 6 its own, but with 1/2, 3/4, 1/4 of the reference's "
             "mixed into the distorted one's"},
    {0},
};

static const Option temporal_options[] = {
    SPEED_OPTIONS("Reported in place of a score that is not a number"),
    {OPTION(SpeedOptions, "speed_use_ref_diff", use_ref_diff), .suffix = "urd",
     .help = "Subtract the reference, not the distorted frame, from the earlier distorted one"},
    {0},
};

enum { OUT_U, OUT_V, OUT_UV };

static const Output chroma_outputs[] = {
    {"speed_chroma_u", "Speed_chroma_feature_speed_chroma_u_score", .rank = LOWER_IS_BETTER,
     .help = "Difference in local entropy, in Cb"},
    {"speed_chroma_v", "Speed_chroma_feature_speed_chroma_v_score", .rank = LOWER_IS_BETTER,
     .help = "The same in Cr"},
    {"speed_chroma_uv", "Speed_chroma_feature_speed_chroma_uv_score", .rank = LOWER_IS_BETTER,
     .help = "Their mean, or one of them if the other plane is singular"},
    {0},
};

static const Output temporal_outputs[] = {
    {"speed_temporal", "Speed_temporal_feature_speed_temporal_score", .rank = LOWER_IS_BETTER,
     .help = "Difference in the local entropy of luma's change from the frame before"},
    {0},
};

static FoveaStatus check(const void *options, FoveaError *error)
{
    return fv_check_kernel_scale("speed_kernelscale", ((const SpeedOptions *)options)->kernel_scale,
                                 error);
}

static bool can_share(const void *first, const void *second)
{
    const SpeedOptions *a = first, *b = second;
    return a->kernel_scale == b->kernel_scale && a->prescale == b->prescale &&
           a->prescale_method == b->prescale_method && a->use_ref_diff == b->use_ref_diff;
}

static void init_dsp(void *dsp, const FoveaFormat *format, unsigned cpu_flags)
{
    (void)format;
    INIT_REAL(cpu_flags, fv_speed_init, dsp);
}

static FoveaStatus init(Pass *pass, const SpeedInput *inputs, int planes, FoveaError *error)
{
    SpeedState *state = pass->state;
    const SpeedOptions *options = pass->options[0];
    memcpy(state->inputs, inputs, sizeof(state->inputs));
    const int wide = fv_scaled_length(9, options->kernel_scale);
    const int narrow = fv_scaled_length(2, options->kernel_scale);
    state->reduction = fv_gaussian(wide, (float)(2 * wide) / 5);
    state->low_pass = fv_gaussian(narrow, (float)narrow / 5);

    const int from_width = scored_width(&pass->format, inputs[0].plane);
    const int from_height = scored_height(&pass->format, inputs[0].plane);
    const int width = prescaled_size(from_width, options->prescale);
    const int height = prescaled_size(from_height, options->prescale);
    SpeedSizes *sizes = &state->sizes;
    *sizes = (SpeedSizes){width / SPEED_REDUCTION, height / SPEED_REDUCTION};
    sizes->width = sizes->reduced_width / SPEED_BLOCK * SPEED_BLOCK;
    sizes->height = sizes->reduced_height / SPEED_BLOCK * SPEED_BLOCK;
    pass->totals_size = (planes * speed_area(state) + SPEED_SLACK) * sizeof(float);
    if (!speed_area(state))
        return FOVEA_OK;

    state->planes = planes;
    state->resized = width != from_width || height != from_height;
    const bool resampled = state->resized && fabs(options->prescale - 1) >= 0.001;
    const Resampling resampling = {resampled ? (ResampleMethod)options->prescale_method
                                             : RESAMPLE_NONE,
                                   from_width,
                                   from_height,
                                   width,
                                   height,
                                   SPEED_REDUCTION,
                                   wide};
    TRY(fv_resampler_open(&state->resampler, &resampling, error));
    pass->scratch_size = fv_speed_scratch_size(pass);
    return FOVEA_OK;
}

static FoveaStatus init_chroma(Pass *pass, FoveaError *error)
{
    static const SpeedInput inputs[] = {{SIDE_REF, 1}, {SIDE_DIS, 1}, {SIDE_REF, 2}, {SIDE_DIS, 2}};
    if (pass->format.layout == FOVEA_LAYOUT_400)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED, "it needs chroma, which 4:0:0 lacks");
    return init(pass, inputs, SPEED_INPUTS, error);
}

static FoveaStatus init_temporal(Pass *pass, FoveaError *error)
{
    const SpeedOptions *options = pass->options[0];
    const SpeedInput inputs[] = {{SIDE_REF, .age = 1},
                                 {SIDE_REF},
                                 {SIDE_DIS, .age = 1},
                                 {options->use_ref_diff ? SIDE_REF : SIDE_DIS}};
    ((SpeedState *)pass->state)->temporal = true;
    pass->history = 1;
    return init(pass, inputs, SPEED_INPUTS / 2, error);
}

static void close_pass(Pass *pass)
{
    fv_resampler_close(&((SpeedState *)pass->state)->resampler);
}

/* Whether the covariance can have full rank. If not, it warns. */
static bool is_large_enough(const Pass *pass, const char *name, Sink *sink)
{
    const SpeedState *state = pass->state;
    if (state->planes && speed_windows(state) > SPEED_ORDER)
        return true;
    char message[256];
    fv_format(message, sizeof(message),
              "%dx%d is too small for %s, which scores 0: after prescaling, its planes need "
              "160x160 samples, or 480x80",
              pass->format.width, pass->format.height, name);
    sink->warn(sink, "speed-too-small", message);
    return false;
}

static FoveaStatus finish_chroma(const Pass *pass, void *memory, int64_t frame, const void *totals,
                                 Sink *sink)
{
    (void)memory;
    const float *planes = totals;
    float u[MAX_VARIANTS] = {0}, v[MAX_VARIANTS] = {0};
    const bool scored = is_large_enough(pass, "speed_chroma", sink);
    const bool has_u = scored && fv_speed_score(pass, planes, u);
    const bool has_v = scored && fv_speed_score(pass, planes + 2 * speed_area(pass->state), v);

    for (int variant = 0; variant < pass->variants; variant++) {
        /* fmin() also turns a NaN into the limit. */
        const double limit = ((const SpeedOptions *)pass->options[variant])->max_val;
        const double uv = (u[variant] + v[variant]) / (has_u && has_v ? 2.0f : 1.0f);
        sink->emit(sink, variant, OUT_U, frame, fmin(u[variant], limit));
        sink->emit(sink, variant, OUT_V, frame, fmin(v[variant], limit));
        sink->emit(sink, variant, OUT_UV, frame, fmin(uv, limit));
    }
    return FOVEA_OK;
}

static FoveaStatus finish_temporal(const Pass *pass, void *memory, int64_t frame,
                                   const void *totals, Sink *sink)
{
    (void)memory;
    float scores[MAX_VARIANTS] = {0};
    if (is_large_enough(pass, "speed_temporal", sink) && frame > 0)
        fv_speed_score(pass, totals, scores);
    for (int variant = 0; variant < pass->variants; variant++) {
        const SpeedOptions *options = pass->options[variant];
        sink->emit(sink, variant, 0, frame,
                   isnan(scores[variant]) ? options->max_val : scores[variant]);
    }
    return FOVEA_OK;
}

static FoveaReach reach(const void *options, FoveaRatio frame_rate)
{
    (void)options;
    (void)frame_rate;
    return (FoveaReach){.before = 1, .after = 0};
}

#define SPEED_METRIC                                                                               \
    .options_size = sizeof(SpeedOptions), .dsp_size = sizeof(SpeedDsp),                            \
    .state_size = sizeof(SpeedState), .min_side = 1, .check = check, .can_share = can_share,       \
    .init_dsp = init_dsp, .close = close_pass, .measure = fv_speed_measure, .module = "speed",     \
    .plan = fv_speed_plan

const Metric fv_metric_speed_chroma = {
    .name = "speed_chroma",
    .help = "SpEED: how much the local entropy of chroma differs, at a coarse scale",
    SPEED_METRIC,
    .options = chroma_options,
    .outputs = chroma_outputs,
    .reads_chroma = always_reads_chroma,
    .init = init_chroma,
    .finish = finish_chroma,
    .test_options =
        (const char *const[]){
            "",
            "speed_max_val=45:speed_nn_floor=0.1:speed_sigma_nn=0.19:speed_weight_var_mode=5",
            "speed_prescale=1.1:speed_prescale_method=bilinear:speed_weight_var_mode=3",
            "speed_prescale=1.2:speed_kernelscale=2:speed_weight_var_mode=6",
            NULL,
        },
    .test_width = 480,
    .test_height = 320,
};

const Metric fv_metric_speed_temporal = {
    .name = "speed_temporal",
    .help = "SpEED: how much the local entropy of luma's change differs, at a coarse scale",
    SPEED_METRIC,
    .options = temporal_options,
    .outputs = temporal_outputs,
    .every_frame = true,
    .reach = reach,
    .init = init_temporal,
    .finish = finish_temporal,
    .test_options =
        (const char *const[]){
            "",
            "speed_use_ref_diff=true:speed_kernelscale=0.5",
            "speed_prescale=0.9:speed_prescale_method=bicubic",
            "speed_prescale=0.9:speed_prescale_method=lanczos4:speed_kernelscale=0.5",
            NULL,
        },
    .test_width = 270,
    .test_height = 180,
};
