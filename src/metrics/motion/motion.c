/* Integer motion: its options, and the step from distances between frames to motion, motion2 and
 * motion3. */
#include "metrics/motion/options.h"

enum { MIN_SIDE = MOTION_RADIUS + 1 };
enum { OUT_SAD, OUT_MOTION, OUT_MOTION2, OUT_MOTION3 };

static const Option options_table[] = {
    {OPTION(MotionOptions, "debug", debug), .adds_outputs = true, .help = "Add integer_motion"},
    MOTION_OPTION_ADD_UV,
    MOTION_OPTIONS_BLEND,
    {OPTION(MotionOptions, "motion_five_frame_window", five_frame_window), .suffix = "mffw",
     .help = "Compare frames that are two apart, for high frame rates"},
    MOTION_OPTIONS_SCALING,
    {OPTION(MotionOptions, "motion_moving_average", moving_average), .suffix = "mma",
     .help = "Average motion3 with that of the frame before"},
    {0},
};

static const Output outputs[] = {
    {"VMAF_integer_feature_motion_sad_score", .rank = UNRANKED,
     .help = "Distance from the earlier frame"},
    {"integer_motion", "VMAF_integer_feature_motion_score", "debug", .rank = UNRANKED,
     .help = "The same distance"},
    {"integer_motion2", "VMAF_integer_feature_motion2_score", .late = true, .rank = UNRANKED,
     .help = "The smaller of the distances before and after the frame"},
    {"integer_motion3", "VMAF_integer_feature_motion3_score", .late = true, .rank = UNRANKED,
     .help = "motion2, blended"},
    {0},
};

/* What a variant carries from frame to frame. */
typedef struct Series {
    double sad[3];  /* of the latest frames, newest first */
    double blended; /* of the last frame emitted, before the moving average */
} Series;

/* How many frames apart the two that are compared lie. */
static int span(const MotionOptions *options)
{
    return options->five_frame_window ? 2 : 1;
}

bool fv_motion_reads_chroma(const void *options)
{
    return ((const MotionOptions *)options)->add_uv;
}

/* The reach is twice the span backwards, because motion3's moving average reads the motion2 of the
 * frame before. It is one span forwards, because the first frames take their motion3 from a later
 * one. */
static FoveaReach reach(const void *options, FoveaRatio frame_rate)
{
    (void)frame_rate;
    return (FoveaReach){2 * span(options), span(options)};
}

static bool can_share(const void *a, const void *b)
{
    return span(a) == span(b);
}

int fv_motion_count_planes(const Pass *pass, FoveaError *error)
{
    const FoveaFormat *format = &pass->format;
    int planes = 0;
    for (int variant = 0; variant < pass->variants; variant++) {
        planes = imax(planes, motion_planes(pass->options[variant]));
        if (fv_motion_reads_chroma(pass->options[variant]) && format->layout == FOVEA_LAYOUT_400)
            return fv_fail(error, FOVEA_ERR_UNSUPPORTED, "motion_add_uv needs chroma, not 4:0:0");
    }
    if (planes > 1 && imin(scored_width(format, 1), scored_height(format, 1)) < MIN_SIDE)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED,
                       "motion_add_uv needs at least %dx%d pixels in this layout, not %dx%d",
                       MIN_SIDE << chroma_shift_x(format), MIN_SIDE << chroma_shift_y(format),
                       format->width, format->height);
    return planes;
}

static FoveaStatus init(Pass *pass, FoveaError *error)
{
    MotionState *state = pass->state;
    TRY(state->planes = fv_motion_count_planes(pass, error));
    pass->history = span(pass->options[0]);
    pass->totals_size = sizeof(MotionTotals);
    pass->scratch_size = (pass->format.width + 2 * MOTION_RADIUS) * sizeof(int32_t);
    return FOVEA_OK;
}

static double distance(const FoveaFormat *format, const MotionTotals *totals, int planes)
{
    double sum = 0;
    for (int plane = 0; plane < planes; plane++)
        sum += (double)totals->sad[plane] / 256 /
               (scored_width(format, plane) * scored_height(format, plane));
    return sum;
}

static void emit_frame(Sink *sink, const Pass *pass, int variant, Series *series, int64_t frame,
                       double motion2)
{
    const MotionOptions *options = pass->options[variant];
    const double blended = motion_blend(options, motion2);
    sink->emit(sink, variant, OUT_MOTION2, frame, motion2);
    sink->emit(sink, variant, OUT_MOTION3, frame,
               options->moving_average ? (blended + series->blended) / 2 : blended);
    series->blended = blended;
}

/* The frames with no earlier one to compare with borrow their motion3 from the first that has. */
static void emit_start(Sink *sink, int variant, int64_t frames, double blended)
{
    for (int64_t frame = 0; frame < frames; frame++) {
        sink->emit(sink, variant, OUT_MOTION2, frame, 0);
        sink->emit(sink, variant, OUT_MOTION3, frame, blended);
    }
}

static FoveaStatus finish(const Pass *pass, void *memory, int64_t frame, const void *totals,
                          Sink *sink)
{
    const int apart = pass->history;
    for (int variant = 0; variant < pass->variants; variant++) {
        const MotionOptions *options = pass->options[variant];
        Series *series = (Series *)memory + variant;
        const int planes = frame < apart ? 0 : motion_planes(options);
        const double sad =
            motion_cap(options, distance(&pass->format, totals, planes) * options->fps_weight);

        series->sad[2] = series->sad[1];
        series->sad[1] = series->sad[0];
        series->sad[0] = sad;
        sink->emit(sink, variant, OUT_SAD, frame, sad);
        sink->emit(sink, variant, OUT_MOTION, frame, sad);

        if (frame == apart) {
            series->blended = motion_blend(options, sad);
            emit_start(sink, variant, apart, series->blended);
        } else if (frame > apart) {
            const bool has_earlier = frame - apart >= apart;
            emit_frame(sink, pass, variant, series, frame - 1,
                       has_earlier ? fmin(series->sad[apart], sad) : sad);
        }
    }
    return FOVEA_OK;
}

static FoveaStatus flush(const Pass *pass, void *memory, int64_t frames, Sink *sink)
{
    for (int variant = 0; variant < pass->variants; variant++) {
        Series *series = (Series *)memory + variant;
        if (frames > pass->history)
            emit_frame(sink, pass, variant, series, frames - 1, series->sad[0]);
        else
            emit_start(sink, variant, frames, 0);
    }
    return FOVEA_OK;
}

const Metric fv_metric_motion = {
    .name = "motion",
    .help = "How much the reference changes from frame to frame",
    .options = options_table,
    .outputs = outputs,
    .options_size = sizeof(MotionOptions),
    .dsp_size = sizeof(MotionDsp),
    .state_size = sizeof(MotionState),
    .min_side = MIN_SIDE,
    .every_frame = true,
    .reference_only = true,
    .reads_chroma = fv_motion_reads_chroma,
    .reach = reach,
    .can_share = can_share,
    .init_dsp = fv_motion_init_dsp,
    .init = init,
    .measure = fv_motion_measure,
    .module = "motion",
    .plan = fv_motion_plan,
    .memory_size = MAX_VARIANTS * sizeof(Series),
    .finish = finish,
    .flush = flush,
    .test_options =
        (const char *const[]){
            "debug=true",
            "motion_add_uv=true",
            "motion_five_frame_window=true:motion_moving_average=true:motion_max_val=18",
            "motion_blend_factor=0.5:motion_blend_offset=2:motion_fps_weight=1.5",
            NULL,
        },
    .test_width = 270,
    .test_height = 38,
};
