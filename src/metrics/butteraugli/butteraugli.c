/* Butteraugli (Jyrki Alakuijala and others, Google), as in libjxl 0.8 to 0.12: its options, its
 * tables and its two scores. */
#include "metrics/butteraugli/butteraugli.h"

#include <math.h>

#include "kernel/real_rows.h"
#include "metrics/butteraugli/math.h"

enum { MIN_SIDE = 8, MIN_SIDE_TO_HALVE = 15 };

typedef struct ButteraugliOptions {
    double intensity_target;
    ColourSpace colour;
} ButteraugliOptions;

static const Option options[] = {
    {OPTION(ButteraugliOptions, "intensity_target", intensity_target), .suffix = "nits",
     .initial = 80, .min = 1, .max = 10000,
     .help = "The luminance of white in cd/m2; PQ and HLG have their own"},
    MATRIX_OPTION(ButteraugliOptions),
    PRIMARIES_OPTION(ButteraugliOptions),
    RANGE_OPTION(ButteraugliOptions),
    TRANSFER_OPTION(ButteraugliOptions),
    {0},
};

enum { OUTPUT_3NORM, OUTPUT_MAX };

static const Output outputs[] = {
    {"butteraugli_3norm", .rank = LOWER_IS_BETTER,
     .help = "The mean of the map's 3-, 6- and 12-norms, as libjxl's \"3-norm\" is"},
    {"butteraugli_max", .rank = LOWER_IS_BETTER,
     .help = "The map's largest value; about 1 is just visible"},
    {0},
};

static const MapInfo maps[] = {
    {"butteraugli", "The visible difference; about 1 is just visible", "distance", 8},
    {0},
};

static void init_dsp(void *table, const FoveaFormat *format, unsigned cpu_flags)
{
    (void)format;
    ButteraugliDsp *dsp = table;
    INIT_REAL(cpu_flags, fv_colour_init, &dsp->colour);
    INIT_REAL(cpu_flags, fv_butteraugli_init, dsp);
}

/* Makes the colour recipe give the signals of the eye's three kinds of cone, the receptors. */
static void mix_receptors(ColourRecipe *recipe, double intensity_target)
{
    static const Matrix3 from_bt709 = {{
        {0.29956550340058319, 0.63373087833825936, 0.077705617820981968},
        {0.22158691104574774, 0.69391388044116142, 0.0987313588422},
        {0.02, 0.02, 0.20480129041026129},
    }};
    const Curve curve = recipe->light.curve;
    const bool hdr = curve == CURVE_PQ || curve == CURVE_HLG;
    const Matrix3 to_bt709 = fv_gamut_conversion(recipe->space.primaries, GAMUT_BT709);
    fv_colour_mix(recipe, fv_matrix_product(from_bt709, to_bt709),
                  hdr ? fv_curve_peak(curve) : intensity_target, 0);
    recipe->light.offset[0] = recipe->light.offset[1] = DARK_RED_GREEN;
    recipe->light.offset[2] = DARK_BLUE;
}

static void find_border_gains(float *gains, int length, int stage)
{
    const int radius = butteraugli_shape(stage).radius;
    for (int i = 0; i < length; i++) {
        float inside[2 * BUTTERAUGLI_MAX_RADIUS + 1] = {0};
        for (int tap = imax(-radius, -i); tap <= imin(radius, length - 1 - i); tap++)
            inside[radius + tap] = 1;
        gains[i] = 1 / butteraugli_blur(stage, inside);
    }
}

static FoveaStatus init_level(ButteraugliLevel *level, int width, int height, FoveaError *error)
{
    *level = (ButteraugliLevel){width, height};
    for (int stage = 0; stage < BUTTERAUGLI_STAGES; stage++) {
        float *gains = calloc((size_t)height + width + MAX_REAL_LANES, sizeof(float));
        if (!gains)
            return fv_no_memory(error);
        level->border_gains[stage] = gains;
        find_border_gains(gains, height, stage);
        find_border_gains(gains + height, width, stage);
    }
    return FOVEA_OK;
}

static FoveaStatus init(Pass *pass, FoveaError *error)
{
    const ButteraugliOptions *chosen = pass->options[0];
    const int width = pass->format.width, height = pass->format.height;
    ButteraugliState *state = pass->state;
    ColourRecipe recipe;
    TRY(pass_colour_recipe(pass, &chosen->colour, &(ColourRules){.bicubic = true}, &recipe, error));
    mix_receptors(&recipe, chosen->intensity_target);
    TRY(fv_colour_args(&state->colour, &recipe, &pass->format, error));

    state->level_count = imin(width, height) >= MIN_SIDE_TO_HALVE ? 2 : 1;
    for (int i = 0; i < state->level_count; i++)
        TRY(init_level(&state->levels[i], ceil_div(width, 1 << i), ceil_div(height, 1 << i),
                       error));

    pass->scratch_size = fv_butteraugli_scratch_size();
    pass->totals_size = sizeof(ButteraugliTotals);
    if (pass->wants_maps)
        pass->totals_size += sizeof(float) * width * height;
    return FOVEA_OK;
}

static void close_pass(Pass *pass)
{
    ButteraugliState *state = pass->state;
    for (int i = 0; i < state->level_count; i++)
        for (int stage = 0; stage < BUTTERAUGLI_STAGES; stage++)
            free(state->levels[i].border_gains[stage]);
}

static FoveaStatus finish(const Pass *pass, void *memory, int64_t frame, const void *measured,
                          Sink *sink)
{
    (void)memory;
    const ButteraugliTotals *totals = measured;
    const int width = pass->format.width, height = pass->format.height;
    double means[BUTTERAUGLI_SUMS];
    for (int i = 0; i < BUTTERAUGLI_SUMS; i++)
        means[i] = exact_total(&totals->sums[i]) / width / height;
    const double scale = (double)TWELFTH_ROOT_SCALE * TWELFTH_ROOT_SCALE;
    const double twelfth = means[SUM_TWELFTH_SMALL] / scale + means[SUM_TWELFTH_LARGE] * scale;
    const double norms =
        pow(means[SUM_THIRD], 1.0 / 3) + pow(means[SUM_SIXTH], 1.0 / 6) + pow(twelfth, 1.0 / 12);
    sink->emit(sink, 0, OUTPUT_3NORM, frame, norms / 3);
    sink->emit(sink, 0, OUTPUT_MAX, frame, bits_float(totals->largest));

    if (pass->wants_maps) {
        const Map map = map_of(&maps[0], (const float *)(totals + 1), width, height);
        sink->map(sink, 0, frame, &map);
    }
    return FOVEA_OK;
}

const Metric fv_metric_butteraugli = {
    .name = "butteraugli",
    .help = "Butteraugli: how visible the difference is, by a model of early vision",
    .options = options,
    .outputs = outputs,
    .maps = maps,
    .options_size = sizeof(ButteraugliOptions),
    .dsp_size = sizeof(ButteraugliDsp),
    .state_size = sizeof(ButteraugliState),
    .min_side = MIN_SIDE,
    .reads_colour = true,
    .for_hdr = true,
    .reads_chroma = always_reads_chroma,
    .init_dsp = init_dsp,
    .init = init,
    .close = close_pass,
    .measure = fv_butteraugli_measure,
    .module = "butteraugli",
    .plan = fv_butteraugli_plan,
    .finish = finish,
    .test_options = (const char *const[]){"", "intensity_target=203:transfer=pq", NULL},
    .test_width = 170,
    .test_height = 37,
};
