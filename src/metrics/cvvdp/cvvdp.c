/* ColorVideoVDP: the visible difference on a given display, in just-objectionable differences
 * (JOD). See Mantiuk and others, SIGGRAPH 2024; the parameters are those of version 0.5.7. This
 * file has the options, and emits the scores in order. cvvdp.h outlines the method. */
#include "metrics/cvvdp/cvvdp.h"

#include <string.h>

static const char *const paddings[] = {"replicate", "symmetric", NULL};

static const Option options_table[] = {
    {OPTION(CvvdpOptions, "ambient", ambient), .initial = -1, .max = 200000,
     .help = "Light that falls on the display, in lux, if not the display's own figure"},
    {OPTION(CvvdpOptions, "black", black), .initial = -1, .max = 10000,
     .help = "Luminance of black in cd/m2, if not the display's"},
    {CHOICE(CvvdpOptions, "display", display, fv_cvvdp_display_names),
     .help = "The display and its viewing conditions; auto is the standard one for the transfer"},
    {OPTION(CvvdpOptions, "fps", fps), .min = 1, .max = CVVDP_MAX_RATE,
     .help = "Frames a second, if not the clip's"},
    MATRIX_OPTION(CvvdpOptions),
    {CHOICE(CvvdpOptions, "padding", padding, paddings),
     .help = "What comes before the first frame: that frame, or the clip's start played backwards"},
    {OPTION(CvvdpOptions, "peak", peak), .initial = -1, .min = 1, .max = 10000,
     .help = "Peak luminance in cd/m2, if not the display's"},
    {OPTION(CvvdpOptions, "ppd", ppd), .initial = -1, .min = 1, .max = 1000,
     .help = "Pixels per degree of view, if not the display's"},
    PRIMARIES_OPTION(CvvdpOptions),
    RANGE_OPTION(CvvdpOptions),
    TRANSFER_OPTION(CvvdpOptions),
    {0},
};

enum { OUT_FRAME, OUT_CLIP };

static const Output outputs[] = {
    {"cvvdp",
     .help =
         "What the clip would score if it were all like this moment; 10 is no visible difference"},
    {"cvvdp_jod", .aggregate = true,
     .help = "The clip's score in JOD, in which bad frames weigh more than in a mean"},
    {0},
};

static const MapInfo maps[] = {
    {"cvvdp", "The visible difference at each pixel; 0.1 is a loss of one JOD", "JOD / 10", 0.3},
    {0},
};

/* The frame rate from the option or the clip; 0 if it is unknown or out of range. */
static double rate_of(const CvvdpOptions *options, FoveaRatio clip)
{
    if (options->fps > 0)
        return options->fps;
    const double rate = clip.num ? (double)clip.num / clip.den : 0;
    return rate >= 1 && rate <= CVVDP_MAX_RATE ? rate : 0;
}

/* The first frame's score also depends on whether there is a second. */
static FoveaReach reach(const void *values, FoveaRatio frame_rate)
{
    const CvvdpOptions *options = values;
    const int history = 2 * fv_cvvdp_time_radius(rate_of(options, frame_rate));
    return (FoveaReach){history, options->padding == PADDING_SYMMETRIC ? imax(history, 1) : 1};
}

static void init_dsp(void *dsp, const FoveaFormat *format, unsigned cpu_flags)
{
    (void)format;
    INIT_REAL(cpu_flags, fv_cvvdp_init, dsp);
}

/* Gives each level its place in the totals, and returns the size of the totals. */
static size_t lay_out_totals(CvvdpState *state, bool mapped)
{
    size_t size = level_size(&state->levels[state->base]);
    for (CvvdpLevel *level = state->levels; level < state->levels + state->base; level++) {
        level->sums = size;
        level->map = size += sizeof(CvvdpSums);
        if (mapped)
            size += align_up(level_area(level) * sizeof(float), 16);
    }
    return size;
}

static FoveaStatus init(Pass *pass, FoveaError *error)
{
    const CvvdpOptions *options = pass->options[0];
    CvvdpState *state = pass->state;
    double ppd = 0;
    TRY(fv_cvvdp_choose_display(pass, &ppd, error));
    fv_cvvdp_build_levels(state, &pass->format, ppd);
    fv_cvvdp_time_filter(&state->time, rate_of(options, pass->frame_rate));

    pass->history = 2 * state->time.radius;
    pass->mirrors_start = options->padding == PADDING_SYMMETRIC;
    pass->scratch_size = fv_cvvdp_scratch_size(state);
    pass->totals_size = lay_out_totals(state, pass->wants_maps);
    state->first_totals = malloc(pass->totals_size);
    return state->first_totals ? FOVEA_OK : fv_no_memory(error);
}

static void close_pass(Pass *pass)
{
    free(((CvvdpState *)pass->state)->first_totals);
}

static FoveaStatus emit_frame(const Pass *pass, int64_t frame, const void *totals, bool still,
                              Sink *sink)
{
    const CvvdpState *state = pass->state;
    if (!still && !pass->history)
        return fv_fail(sink->error, FOVEA_ERR_UNSUPPORTED,
                       "a video needs a frame rate from 1 to %d, and this has none; give it as in "
                       "cvvdp=fps=30",
                       CVVDP_MAX_RATE);
    sink->emit(sink, 0, OUT_FRAME, frame, fv_cvvdp_frame_score(state, totals, still));
    if (!pass->wants_maps)
        return FOVEA_OK;

    float *values = fv_cvvdp_map(state, totals, still);
    if (!values)
        return fv_no_memory(sink->error);
    const Map map = map_of(maps, values, pass->format.width, pass->format.height);
    sink->map(sink, 0, frame, &map);
    free(values);
    return FOVEA_OK;
}

/* A still is scored by another rule, so frame 0 waits for the next, or for the end. */
static FoveaStatus finish(const Pass *pass, void *memory, int64_t frame, const void *totals,
                          Sink *sink)
{
    const CvvdpState *state = pass->state;
    bool *first_is_out = memory;
    if (frame == 0) {
        memcpy(state->first_totals, totals, pass->totals_size);
        return FOVEA_OK;
    }
    if (!*first_is_out)
        TRY(emit_frame(pass, 0, state->first_totals, false, sink));
    *first_is_out = true;
    return emit_frame(pass, frame, totals, false, sink);
}

static FoveaStatus flush(const Pass *pass, void *memory, int64_t frames, Sink *sink)
{
    const CvvdpState *state = pass->state;
    const bool *first_is_out = memory;
    return *first_is_out ? FOVEA_OK : emit_frame(pass, 0, state->first_totals, frames == 1, sink);
}

static void summarise(const ClipScores *clip, double *aggregates)
{
    const double *scores = clip->scores[OUT_FRAME];
    aggregates[OUT_CLIP] = clip->frames == 1 ? scores[0] : fv_cvvdp_clip_score(scores, clip->count);
}

const Metric fv_metric_cvvdp = {
    .name = "cvvdp",
    .help = "ColorVideoVDP: the visible difference on a given display, for SDR and HDR",
    .options = options_table,
    .outputs = outputs,
    .maps = maps,
    .options_size = sizeof(CvvdpOptions),
    .dsp_size = sizeof(CvvdpDsp),
    .state_size = sizeof(CvvdpState),
    .min_side = 4,
    .for_hdr = true,
    .reads_colour = true,
    .reads_frame_rate = true,
    .reads_chroma = always_reads_chroma,
    .reach = reach,
    .init_dsp = init_dsp,
    .init = init,
    .close = close_pass,
    .measure = fv_cvvdp_measure,
    .module = "cvvdp",
    .plan = fv_cvvdp_plan,
    .memory_size = sizeof(bool),
    .finish = finish,
    .flush = flush,
    .summarise = summarise,
    .test_options =
        (const char *const[]){"fps=12:padding=symmetric", "fps=8:transfer=pq:ppd=2", NULL},
    .test_width = 70,
    .test_height = 26,
};
