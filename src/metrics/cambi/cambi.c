/* CAMBI, the banding index: its options, and the step from pooled contrasts to scores. See Tandon,
 * Afonso, Sole and Krasula, Picture Coding Symposium 2021. math.h outlines the method. */
#include "metrics/cambi/cambi.h"

#include <math.h>

#include "util/text.h"

enum { OUT_SCORE, OUT_SOURCE, OUT_FULL_REFERENCE };

static const char *const eotfs[] = {[EOTF_BT1886] = "bt1886", [EOTF_PQ] = "pq", NULL};

static const Option options_table[] = {
    {CHOICE(CambiOptions, "cambi_eotf", cambi_eotf, eotfs), .suffix = "ceot",
     .help = "The same as eotf, which it overrides"},
    {OPTION(CambiOptions, "cambi_high_res_speedup", speedup), .suffix = "hrs", .max = 2160,
     .help = "Start at half size if the encode is at least 1080, 1440 or 2160 lines' worth"},
    {OPTION(CambiOptions, "cambi_max_val", max_val), .suffix = "cmxv", .initial = 1000, .max = 1000,
     .help = "Upper limit of every output"},
    {OPTION(CambiOptions, "cambi_topk", cambi_topk), .suffix = "ctpk",
     .initial = CAMBI_DEFAULT_TOPK, .min = 0.0001, .max = 1,
     .help = "The same as topk, which overrides it"},
    {OPTION(CambiOptions, "cambi_vis_lum_threshold", luminance_threshold), .suffix = "vlt",
     .max = 300, .help = "Luminance in cd/m2 below which banding is invisible"},
    {OPTION(CambiOptions, "enc_bitdepth", enc_depth), .suffix = "encbd", .min = 6, .max = 16,
     .help = "Bit depth of the encode, if not the picture's; below 10, dither is removed"},
    {OPTION(CambiOptions, "enc_height", enc_height), .suffix = "ench", .min = 150, .max = 7680,
     .help = "Height of the encode, if it was scaled up; needs enc_width"},
    {OPTION(CambiOptions, "enc_width", enc_width), .suffix = "encw", .min = 180, .max = 7680,
     .help = "Width of the encode, if it was scaled up; needs enc_height"},
    {CHOICE(CambiOptions, "eotf", eotf, eotfs), .suffix = "eotf",
     .help = "The display's transfer function"},
    {OPTION(CambiOptions, "full_ref", full_ref), .adds_outputs = true,
     .help = "Score the reference too, and the banding that was added to it"},
    {OPTION(CambiOptions, "heatmaps_path", heatmaps_path), .adds_outputs = true,
     .help = "Folder in which to write each scale's contrasts"},
    {OPTION(CambiOptions, "max_log_contrast", max_log_contrast), .suffix = "mlc", .initial = 2,
     .max = 5, .help = "Log2 of the largest step that is a band's edge, in 10-bit codes"},
    {OPTION(CambiOptions, "src_height", src_height), .suffix = "srch", .min = 200, .max = 4320,
     .help = "Height at which the reference is scored; needs src_width"},
    {OPTION(CambiOptions, "src_width", src_width), .suffix = "srcw", .min = 320, .max = 7680,
     .help = "Width at which the reference is scored; needs src_height"},
    {OPTION(CambiOptions, "topk", topk), .suffix = "topk", .initial = CAMBI_DEFAULT_TOPK,
     .min = 0.0001, .max = 1, .help = "Share of the pixels, the worst, that are averaged"},
    {OPTION(CambiOptions, "tvi_threshold", tvi_threshold), .suffix = "tvit", .initial = 0.019,
     .min = 0.0001, .max = 1, .help = "Relative change of luminance above which a step is visible"},
    {OPTION(CambiOptions, "window_size", window_size), .suffix = "ws", .initial = 65, .min = 15,
     .max = 127, .help = "Side of the window at 3840x2160; it scales with the picture"},
    {0},
};

static const Output outputs[] = {
    {"cambi", "Cambi_feature_cambi_score", .rank = LOWER_IS_BETTER,
     .help = "Banding of the distorted picture: 0 is none, and about 5 starts to annoy"},
    {"cambi_source", .needs = "full_ref", .plain = true, .exclusive = true, .rank = LOWER_IS_BETTER,
     .help = "Banding of the reference"},
    {"cambi_full_reference", .needs = "full_ref", .plain = true, .exclusive = true,
     .rank = LOWER_IS_BETTER,
     .help = "By how much the distorted picture's banding exceeds the reference's"},
    {0},
};

static double banding(const CambiView *view, const CambiSum *sums)
{
    double score = 0;
    for (int s = 0; s < CAMBI_SCALES; s++) {
        const double sum =
            (double)sums[s].whole + (double)sums[s].fraction / (1 << CAMBI_FRACTION_BITS);
        score += sum / view->scales[s].pooled * (1 << (CAMBI_SCALES - 1 - s));
    }
    return score / (view->window * view->window);
}

static void emit_heat_maps(const CambiState *state, const CambiTotals *totals, int64_t frame,
                           Sink *sink)
{
    const CambiView *view = &state->views[SIDE_DIS];
    const int weight = (int)state->steps[state->step_count - 1].weight;
    const int peak = weight * view->window * view->window / 4;

    for (int s = 0; s < CAMBI_SCALES; s++) {
        const CambiScale *scale = &view->scales[s];
        char name[64];
        /* As in libvmaf, the size in the name ignores the speed-up. */
        fv_format(name, sizeof(name), "cambi_heatmap_scale_%d_%dx%d", s,
                  cambi_halved(view->width, s), cambi_halved(view->height, s));
        const Map map = {name, totals->heat + scale->heat, scale->width, scale->height, peak};
        sink->map(sink, 0, frame, &map);
    }
}

static FoveaStatus finish(const Pass *pass, void *memory, int64_t frame, const void *measured,
                          Sink *sink)
{
    const CambiOptions *options = pass->options[0];
    const CambiState *state = pass->state;
    const CambiTotals *totals = measured;
    (void)memory;

    const double score = banding(&state->views[SIDE_DIS], totals->pooled[SIDE_DIS]);
    sink->emit(sink, 0, OUT_SCORE, frame, fmin(score, options->max_val));
    if (options->full_ref) {
        const double source = banding(&state->views[SIDE_REF], totals->pooled[SIDE_REF]);
        sink->emit(sink, 0, OUT_SOURCE, frame, fmin(source, options->max_val));
        sink->emit(sink, 0, OUT_FULL_REFERENCE, frame,
                   fmin(fmax(score - source, 0), options->max_val));
    }
    if (state->heatmaps)
        emit_heat_maps(state, totals, frame, sink);
    return FOVEA_OK;
}

const Metric fv_metric_cambi = {
    .name = "cambi",
    .help = "Banding: visible steps in areas that should be smooth",
    .options = options_table,
    .outputs = outputs,
    .options_size = sizeof(CambiOptions),
    .dsp_size = sizeof(CambiDsp),
    .state_size = sizeof(CambiState),
    .min_side = 1,
    .init_dsp = fv_cambi_init_dsp,
    .init = fv_cambi_init,
    .close = fv_cambi_close,
    .measure = fv_cambi_measure,
    .module = "cambi",
    .plan = fv_cambi_plan,
    .finish = finish,
    .test_options =
        (const char *const[]){
            "full_ref=true",
            "window_size=127:max_log_contrast=5:topk=0.01:cambi_eotf=pq",
            "enc_width=250:enc_height=170:enc_bitdepth=8:max_log_contrast=3:cambi_topk=0.05",
            "enc_bitdepth=10:max_log_contrast=4:tvi_threshold=0.01:cambi_vis_lum_threshold=20",
            NULL,
        },
    .test_width = 270,
    .test_height = 218,
};
