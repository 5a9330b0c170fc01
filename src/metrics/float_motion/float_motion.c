/* Floating-point motion: its options, and the step from distances between frames to motion, motion2
 * and motion3. */
#include "metrics/float_motion/float_motion.h"
#include "metrics/motion/options.h"

enum { OUT_MOTION2, OUT_MOTION, OUT_MOTION3 };

static const Option options_table[] = {
    {OPTION(MotionOptions, "debug", debug), .initial = 1, .adds_outputs = true,
     .help = "Add motion"},
    {OPTION(MotionOptions, "motion_add_scale1", add_scale1), .suffix = "mdc",
     .help = "Add the motion at half size"},
    MOTION_OPTION_ADD_UV,
    MOTION_OPTIONS_BLEND,
    {OPTION(MotionOptions, "motion_filter_size", filter_size), .suffix = "mfs", .initial = 5,
     .max = 9, .help = "Length of the blur: 1 (none) or 3; any other value means 5"},
    MOTION_OPTIONS_SCALING,
    {0},
};

static const Output outputs[] = {
    {"motion2", "VMAF_feature_motion2_score", .rank = UNRANKED,
     .help = "The smaller of the distances before and after the frame"},
    {"motion", "VMAF_feature_motion_score", "debug", .rank = UNRANKED,
     .help = "Distance from the frame before"},
    {"motion3", "VMAF_feature_motion3_score", .rank = UNRANKED, .help = "motion2, blended"},
    {0},
};

/* libvmaf has these taps as constants, whose last bits differ from fv_gaussian()'s. */
static const Taps *blur_of_size(int size)
{
    static const Taps one = {1, {1}}, three = {3, {0.166378498f, 0.667243004f, 0.166378498f}};
    static const Taps five = {
        5, {0.054488685f, 0.244201342f, 0.402619947f, 0.244201342f, 0.054488685f}};
    if (size == 1)
        return &one;
    return size == 3 ? &three : &five;
}

static bool can_share(const void *first, const void *second)
{
    const MotionOptions *a = first, *b = second;
    return blur_of_size(a->filter_size) == blur_of_size(b->filter_size);
}

static void init_dsp(void *dsp, const FoveaFormat *format, unsigned cpu_flags)
{
    (void)format;
    INIT_REAL(cpu_flags, fv_float_motion_init, dsp);
}

static FoveaStatus init(Pass *pass, FoveaError *error)
{
    FloatMotionState *state = pass->state;
    TRY(state->planes = fv_motion_count_planes(pass, error));
    state->blur = *blur_of_size(((const MotionOptions *)pass->options[0])->filter_size);
    state->no_blur = *blur_of_size(1);
    for (int variant = 0; variant < pass->variants; variant++)
        state->halves |= ((const MotionOptions *)pass->options[variant])->add_scale1;

    int totals = 0;
    for (int plane = 0; plane < state->planes; plane++) {
        const int width = scored_width(&pass->format, plane);
        const int height = scored_height(&pass->format, plane);
        const Resampling halving = {RESAMPLE_BILINEAR,   width,     height,    ceil_div(width, 2),
                                    ceil_div(height, 2), .step = 1, .patch = 1};
        if (state->halves)
            TRY(fv_resampler_open(&state->plane[plane].halver, &halving, error));
        state->plane[plane].first_total = totals;
        totals += height + state->plane[plane].halver.shape.height;
    }
    pass->history = 1;
    pass->totals_size = imax(totals, 1) * sizeof(float);
    pass->scratch_size = fv_float_motion_scratch_size(pass);
    return FOVEA_OK;
}

static void close_pass(Pass *pass)
{
    FloatMotionState *state = pass->state;
    for (int plane = 0; plane < COUNT(state->plane); plane++)
        fv_resampler_close(&state->plane[plane].halver);
}

static float mean_of_rows(const float *rows, int width, int height)
{
    return sum_in_order(rows, height) / (float)(width * height);
}

static double distance(const Pass *pass, const MotionOptions *options, const float *totals)
{
    const FloatMotionState *state = pass->state;
    double sum = 0;
    for (int plane = 0; plane < motion_planes(options); plane++) {
        const float *rows = totals + state->plane[plane].first_total;
        const ResamplerShape half = state->plane[plane].halver.shape;
        const int height = scored_height(&pass->format, plane);
        float mean = mean_of_rows(rows, scored_width(&pass->format, plane), height);
        if (options->add_scale1)
            mean += mean_of_rows(rows + height, half.width, half.height);
        sum += mean;
    }
    return sum;
}

/* Unlike in the integer metric, motion3 is blended from the value before motion_max_val caps it. */
static void emit_frame(const Pass *pass, int variant, int64_t frame, double motion2,
                       double to_blend, Sink *sink)
{
    const MotionOptions *options = pass->options[variant];
    sink->emit(sink, variant, OUT_MOTION2, frame, motion_cap(options, motion2));
    sink->emit(sink, variant, OUT_MOTION3, frame, motion_blend(options, to_blend));
}

/* `memory` holds each variant's last weighted distance. Frame 0 borrows its motion3 from frame 1.
 */
static FoveaStatus finish(const Pass *pass, void *memory, int64_t frame, const void *totals,
                          Sink *sink)
{
    double *last = memory;
    for (int variant = 0; variant < pass->variants; variant++) {
        const MotionOptions *options = pass->options[variant];
        const double motion = frame ? distance(pass, options, totals) * options->fps_weight : 0;
        const double smaller = fmin(last[variant], motion);
        sink->emit(sink, variant, OUT_MOTION, frame, motion_cap(options, motion));
        if (frame)
            emit_frame(pass, variant, frame - 1, smaller, frame == 1 ? motion : smaller, sink);
        last[variant] = motion;
    }
    return FOVEA_OK;
}

static FoveaStatus flush(const Pass *pass, void *memory, int64_t frames, Sink *sink)
{
    const double *last = memory;
    for (int variant = 0; variant < pass->variants; variant++)
        emit_frame(pass, variant, frames - 1, last[variant], last[variant], sink);
    return FOVEA_OK;
}

static FoveaReach reach(const void *options, FoveaRatio frame_rate)
{
    (void)options;
    (void)frame_rate;
    return (FoveaReach){.before = 1, .after = 1};
}

const Metric fv_metric_float_motion = {
    .name = "float_motion",
    .help = "How much the reference changes from frame to frame, in floating point",
    .options = options_table,
    .outputs = outputs,
    .options_size = sizeof(MotionOptions),
    .dsp_size = sizeof(FloatMotionDsp),
    .state_size = sizeof(FloatMotionState),
    .min_side = MOTION_RADIUS + 1,
    .every_frame = true,
    .reference_only = true,
    .reach = reach,
    .reads_chroma = fv_motion_reads_chroma,
    .can_share = can_share,
    .init_dsp = init_dsp,
    .init = init,
    .close = close_pass,
    .measure = fv_float_motion_measure,
    .module = "float_motion",
    .plan = fv_float_motion_plan,
    .memory_size = MAX_VARIANTS * sizeof(double),
    .finish = finish,
    .flush = flush,
    .test_options =
        (const char *const[]){
            "",
            "motion_add_uv=true:motion_blend_factor=0.5:motion_blend_offset=2",
            "motion_add_scale1=true:motion_fps_weight=1.5",
            "motion_filter_size=3:motion_max_val=6:motion_blend_factor=0.5:motion_blend_offset=2",
            "motion_filter_size=1",
            "motion_force_zero=true",
            NULL,
        },
    .test_width = 270,
    .test_height = 38,
};
