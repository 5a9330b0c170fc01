/* SSIM (Wang, Bovik, Sheikh and Simoncelli, 2004) and MS-SSIM (Wang, Simoncelli and Bovik, 2003):
 * their options, their levels' sizes, and the step from sums over windows to scores. */
#include "metrics/ssim/ssim.h"

#include <math.h>

typedef struct SsimOptions {
    bool clip_db, enable_db, enable_lcs;
    int scale; /* single-scale only */
} SsimOptions;

/* clang-format off */
#define SHARED_OPTIONS                                                                             \
    {OPTION(SsimOptions, "clip_db", clip_db),                                                      \
     .help = "With enable_db, cap the score at the PSNR of a total squared error of 0.5"},         \
    {OPTION(SsimOptions, "enable_db", enable_db),                                                  \
     .help = "Give the score in decibels, as -10 log10(1 - score)"},                               \
    {OPTION(SsimOptions, "enable_lcs", enable_lcs), .adds_outputs = true,                          \
     .help = "Add the luminance, contrast and structure terms"}

#define TERM_BY_LEVEL(letter, term)                                                                \
    {"float_ms_ssim_" letter "_scale0", .needs = "enable_lcs", .help = term " at full size"},      \
    {"float_ms_ssim_" letter "_scale1", .needs = "enable_lcs", .help = term " at 1/2 size"},       \
    {"float_ms_ssim_" letter "_scale2", .needs = "enable_lcs", .help = term " at 1/4 size"},       \
    {"float_ms_ssim_" letter "_scale3", .needs = "enable_lcs", .help = term " at 1/8 size"},       \
    {"float_ms_ssim_" letter "_scale4", .needs = "enable_lcs", .help = term " at 1/16 size"}
/* clang-format on */

static const Option single_options[] = {
    SHARED_OPTIONS,
    {OPTION(SsimOptions, "scale", scale), .max = 10,
     .help = "Reduce the pictures by this factor first; 0 aims at a shorter side of 256"},
    {0},
};

static const Option multi_options[] = {SHARED_OPTIONS, {0}};

/* In the order of the terms. */
static const Output single_outputs[] = {
    {"float_ssim", .help = "Structural similarity; 1 for identical pictures"},
    {"float_ssim_l", .needs = "enable_lcs", .help = "Luminance term"},
    {"float_ssim_c", .needs = "enable_lcs", .help = "Contrast term"},
    {"float_ssim_s", .needs = "enable_lcs", .help = "Structure term"},
    {0},
};

static const Output multi_outputs[] = {
    {"float_ms_ssim", .help = "Multi-scale structural similarity; 1 for identical pictures"},
    TERM_BY_LEVEL("l", "Luminance term"),
    TERM_BY_LEVEL("c", "Contrast term"),
    TERM_BY_LEVEL("s", "Structure term"),
    {0},
};

static void set_up(Pass *pass, int factor, int levels)
{
    SsimState *state = pass->state;
    state->factor = factor;
    state->levels = levels;
    state->unit = 1.0f / (float)(factor * factor << (pass->format.depth - 8));
    pass->totals_size = sizeof(SsimTotals);
    pass->scratch_size = fv_ssim_scratch_size(pass);
}

/* As in libvmaf, an odd side gains one sample, whatever the factor. */
static int reduced_side(int side, int factor)
{
    return factor > 1 ? side / factor + side % 2 : side;
}

static void init_dsp(void *dsp, const FoveaFormat *format, unsigned cpu_flags)
{
    INIT_REAL(cpu_flags, fv_ssim_init, dsp, format->depth);
}

static FoveaStatus init_single(Pass *pass, FoveaError *error)
{
    const SsimOptions *options = pass->options[0];
    const int width = pass->format.width, height = pass->format.height;
    const int factor = options->scale ? options->scale : imax((imin(width, height) + 128) / 256, 1);
    const SsimLevel level = {reduced_side(width, factor), reduced_side(height, factor),
                             options->enable_lcs ? SSIM_WANT_ALL : SSIM_WANT_INDEX};
    if (imin(level.width, level.height) < SSIM_WINDOW)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED,
                       "scale=%d needs at least %dx%d pixels, not %dx%d", factor,
                       SSIM_WINDOW * factor, SSIM_WINDOW * factor, width, height);
    ((SsimState *)pass->state)->level[0] = level;
    set_up(pass, factor, 1);
    return FOVEA_OK;
}

static FoveaStatus init_multi(Pass *pass, FoveaError *error)
{
    (void)error;
    const SsimOptions *options = pass->options[0];
    SsimState *state = pass->state;
    for (int i = 0; i < SSIM_LEVELS; i++) {
        const bool all = options->enable_lcs || i == SSIM_LEVELS - 1;
        state->level[i] =
            (SsimLevel){ceil_div(pass->format.width, 1 << i), ceil_div(pass->format.height, 1 << i),
                        all ? SSIM_WANT_ALL : SSIM_WANT_DETAIL};
    }
    set_up(pass, 1, SSIM_LEVELS);
    return FOVEA_OK;
}

/* Rounded to float, as libvmaf's means are. */
static double mean(const Pass *pass, const SsimTotals *totals, int index, int term)
{
    const SsimLevel *level = &((const SsimState *)pass->state)->level[index];
    const double windows = (double)(level->width - SSIM_RIM) * (level->height - SSIM_RIM);
    return (float)((double)totals->sum[index][term] / SSIM_ONE / windows);
}

static double in_requested_unit(const Pass *pass, double score)
{
    const SsimOptions *options = pass->options[0];
    if (!options->enable_db)
        return score;
    const double peak = (1 << pass->format.depth) - 1;
    const double least_error = 0.5 / ((double)pass->format.width * pass->format.height);
    const double cap = options->clip_db ? ceil(10 * log10(peak * peak / least_error)) : INFINITY;
    /* Subtracting from 0 gives a score of 0 as 0 dB, not -0. */
    return score >= 1 ? cap : fmin(0 - 10 * log10(1 - score), cap);
}

static FoveaStatus finish_single(const Pass *pass, void *memory, int64_t frame, const void *totals,
                                 Sink *sink)
{
    (void)memory;
    sink->emit(sink, 0, SSIM_INDEX, frame,
               in_requested_unit(pass, mean(pass, totals, 0, SSIM_INDEX)));
    for (int term = SSIM_LUMINANCE; term < SSIM_TERMS; term++)
        sink->emit(sink, 0, term, frame, mean(pass, totals, 0, term));
    return FOVEA_OK;
}

static FoveaStatus finish_multi(const Pass *pass, void *memory, int64_t frame, const void *totals,
                                Sink *sink)
{
    (void)memory;
    static const float exponents[SSIM_LEVELS] = {0.0448f, 0.2856f, 0.3001f, 0.2363f, 0.1333f};
    double score = 1;
    for (int term = SSIM_LUMINANCE, output = 1; term < SSIM_TERMS; term++) {
        for (int level = 0; level < SSIM_LEVELS; level++) {
            const double value = mean(pass, totals, level, term);
            sink->emit(sink, 0, output++, frame, value);
            /* The structure term is negative between a picture and its negative. A negative number
             * has no fractional power, so it counts as 0. */
            if (term != SSIM_LUMINANCE || level == SSIM_LEVELS - 1)
                score *= pow(fmax(value, 0), (double)exponents[level]);
        }
    }
    sink->emit(sink, 0, 0, frame, in_requested_unit(pass, score));
    return FOVEA_OK;
}

const Metric fv_metric_float_ssim = {
    .name = "float_ssim",
    .short_name = "ssim",
    .help = "Structural similarity of luma",
    .options = single_options,
    .outputs = single_outputs,
    .options_size = sizeof(SsimOptions),
    .dsp_size = sizeof(SsimDsp),
    .state_size = sizeof(SsimState),
    .min_side = SSIM_WINDOW,
    .init_dsp = init_dsp,
    .init = init_single,
    .measure = fv_ssim_measure,
    .module = "ssim",
    .plan = fv_ssim_plan,
    .finish = finish_single,
    .test_options =
        (const char *const[]){
            "enable_lcs=true",
            "scale=1:enable_db=true:clip_db=true",
            "scale=3",
            "scale=4:enable_lcs=true",
            NULL,
        },
    /* The least height that is reduced by default, so that the self-test does it too. */
    .test_width = 387,
    .test_height = 384,
};

const Metric fv_metric_float_ms_ssim = {
    .name = "float_ms_ssim",
    .short_name = "ms_ssim",
    .help = "Structural similarity of luma, over five scales",
    .options = multi_options,
    .outputs = multi_outputs,
    .options_size = sizeof(SsimOptions),
    .dsp_size = sizeof(SsimDsp),
    .state_size = sizeof(SsimState),
    .min_side = SSIM_WINDOW << (SSIM_LEVELS - 1),
    .init_dsp = init_dsp,
    .init = init_multi,
    .measure = fv_ssim_measure,
    .module = "ssim",
    .plan = fv_ssim_plan,
    .finish = finish_multi,
    .test_options = (const char *const[]){"enable_lcs=true", "enable_db=true:clip_db=true", NULL},
    .test_width = 197,
    .test_height = 178,
};
