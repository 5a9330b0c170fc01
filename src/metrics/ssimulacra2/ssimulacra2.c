/* SSIMULACRA 2.1 (Jon Sneyers, Cloudinary, 2023): its options, its weights and its score. */
#include "metrics/ssimulacra2/ssimulacra2.h"

#include <math.h>

enum { MIN_SIDE = 8, ALL_SCALES = 6 };

typedef struct SsimulacraOptions {
    ColourSpace colour;
} SsimulacraOptions;

static const Option options[] = {
    MATRIX_OPTION(SsimulacraOptions),
    PRIMARIES_OPTION(SsimulacraOptions),
    RANGE_OPTION(SsimulacraOptions),
    TRANSFER_OPTION(SsimulacraOptions),
    {0},
};

static const Output outputs[] = {
    {"ssimulacra2", .help = "100 for identical pictures, with no lower limit"},
    {0},
};

static const MapInfo maps[] = {
    {"ssimulacra2", "The points that the picture would lose if it were everywhere as it is here",
     "points", 100},
    {0},
};

/* X, Y and B, each from the largest scale down. The columns weigh the means of the three errors,
 * then their 4-norms. */
static const double weights[XYB_CHANNELS * ALL_SCALES][SSIMULACRA_SUMS] = {
    {0, 0.0007376606707, 0, 0, 0.0007793481683, 0},
    {0, 0.000437115573, 0, 1.104172643, 0.0006628483413, 0.0001523163278},
    {0, 0.001640643746, 0, 1.842245552, 11.4411726, 0},
    {0.0007989109436, 0.0001768164381, 0, 1.878759498, 10.94906991, 0},
    {0.0007289346992, 0.9677937081, 0, 0.0001400342429, 0.9981766978, 0.0003194975593},
    {0.0004550992114, 0, 0, 0.001364876616, 0, 0},
    {0, 0, 0, 7.466890328, 0, 17.44583398},
    {0.0006235601634, 0, 0, 6.683678146, 0.0003772440798, 1.027889938},
    {225.205153, 0, 0, 19.21323819, 0.001140152459, 0.001237755636},
    {176.393176, 0, 0, 24.43301, 0.2852080261, 0.0004485436924},
    {0, 0, 0, 34.77906344, 44.83562533, 0},
    {0, 0, 0, 0, 0, 0},
    {0, 0.0008680556573, 0, 0, 0, 0},
    {0, 0.0005313191874, 0, 0.0001653381416, 0, 0},
    {0, 0, 0, 0.0004179171803, 0.001729082823, 0},
    {0.002082700585, 0, 0, 8.826982765, 23.19243344, 0},
    {95.10804988, 0.9863978034, 0.9834382792, 0.001228640505, 171.2667256, 0.9807858872},
    {0, 0, 0, 0.0005130064589, 0, 0.0001085405786},
};

/* A layer whose weights are all below this is left out. That spares more than half of the work, and
 * raises scores by less than 0.001. */
#define MIN_WEIGHT 0.01

/* A picture is halved for as long as it is 8x8 or more. */
static int count_scales(const FoveaFormat *format)
{
    int scales = 1;
    for (int side = imin(format->width, format->height); side >= MIN_SIDE && scales < ALL_SCALES;
         side = ceil_div(side, 2))
        scales++;
    return scales;
}

/* With fewer than six scales, libjxl still takes the rows of weights in sequence, so they land on
 * the wrong scales. This does the same, to match its scores. */
static const double *layer_weights(const FoveaFormat *format, int index)
{
    return weights[index % XYB_CHANNELS * count_scales(format) + index / XYB_CHANNELS];
}

static void choose_layers(SsimulacraState *state, const FoveaFormat *format)
{
    state->scales = imin(count_scales(format), SSIMULACRA_SCALES);
    for (int index = 0; index < SSIMULACRA_LAYERS; index++) {
        const int scale = index / XYB_CHANNELS;
        SsimulacraLayer *layer = &state->layers[index];
        layer->width = ceil_div(format->width, 1 << scale);
        layer->height = ceil_div(format->height, 1 << scale);
        layer->may_be_negative = state->colour.light.mixed;
        if (scale >= state->scales)
            continue;

        const double *row = layer_weights(format, index);
        double largest = 0;
        for (int i = 0; i < SSIMULACRA_SUMS; i++)
            largest = fmax(largest, row[i]);
        if (largest < MIN_WEIGHT)
            continue;

        layer->cells = ceil_div(layer->width, CELL_WIDTH) * ceil_div(layer->height, CELL_HEIGHT);
        layer->offset = (uint32_t)state->pixels;
        for (int i = 0; i < ERROR_KINDS; i++)
            layer->map_weights[i] = (float)(row[i] + row[ERROR_KINDS + i]);
        state->pixels += (size_t)layer->width * layer->height;
    }
}

static void init_dsp(void *table, const FoveaFormat *format, unsigned cpu_flags)
{
    (void)format;
    SsimulacraDsp *dsp = table;
    INIT_REAL(cpu_flags, fv_colour_init, &dsp->colour);
    INIT_REAL(cpu_flags, fv_ssimulacra_init, dsp);
}

static FoveaStatus init(Pass *pass, FoveaError *error)
{
    const SsimulacraOptions *chosen = pass->options[0];
    SsimulacraState *state = pass->state;
    ColourRecipe recipe;
    TRY(pass_colour_recipe(pass, &chosen->colour, &(ColourRules){.bicubic = true}, &recipe, error));
    fv_colour_mix_for_libjxl(&recipe);
    TRY(fv_colour_args(&state->colour, &recipe, &pass->format, error));

    choose_layers(state, &pass->format);
    pass->scratch_size = fv_ssimulacra_scratch_size(state);
    pass->totals_size = sizeof(SsimulacraTotals);
    if (pass->wants_maps)
        pass->totals_size += state->pixels * sizeof(float);
    return FOVEA_OK;
}

/* The points below 100, from the weighted total of the errors. */
static double points_lost(double total)
{
    const double z = 0.9562382616834844 * total;
    const double v =
        z * (2.326765642916932 + z * (-0.020884521182843837 + z * 6.248496625763138e-5));
    return 10 * pow(v, 0.6276336467831387);
}

static FoveaStatus emit_map(const Pass *pass, int64_t frame, const float *errors, Sink *sink)
{
    const SsimulacraState *state = pass->state;
    const int width = pass->format.width, height = pass->format.height;
    float *values = calloc((size_t)width * height, sizeof(float));
    if (!values)
        return fv_no_memory(sink->error);

    for (int y = 0; y < height; y++) {
        float *row = values + (size_t)y * width;
        for (int index = 0; index < SSIMULACRA_LAYERS; index++) {
            const SsimulacraLayer *layer = &state->layers[index];
            if (!layer->cells)
                continue;
            const int scale = index / XYB_CHANNELS;
            const float *from = errors + layer->offset + (size_t)(y >> scale) * layer->width;
            for (int x = 0; x < width; x++)
                row[x] += from[x >> scale];
        }
        for (int x = 0; x < width; x++)
            row[x] = (float)points_lost(row[x]);
    }
    const Map map = map_of(&maps[0], values, width, height);
    sink->map(sink, 0, frame, &map);
    free(values);
    return FOVEA_OK;
}

static FoveaStatus finish(const Pass *pass, void *memory, int64_t frame, const void *measured,
                          Sink *sink)
{
    (void)memory;
    const SsimulacraState *state = pass->state;
    const SsimulacraTotals *totals = measured;
    double total = 0;
    for (int index = 0; index < SSIMULACRA_LAYERS; index++) {
        const SsimulacraLayer *layer = &state->layers[index];
        if (!layer->cells)
            continue;
        const double *row = layer_weights(&pass->format, index);
        for (int i = 0; i < SSIMULACRA_SUMS; i++) {
            const double mean = exact_total(&totals->sums[index][i]) / layer->width / layer->height;
            total += row[i] * (i < ERROR_KINDS ? mean : sqrt(sqrt(mean)));
        }
    }
    sink->emit(sink, 0, 0, frame, 100 - points_lost(total));

    if (count_scales(&pass->format) < ALL_SCALES)
        sink->warn(sink, "ssimulacra2-too-small",
                   "with a side below 113 pixels, SSIMULACRA 2 has too few scales for its weights; "
                   "its scores cannot be compared with those of larger pictures");
    if (pass->wants_maps)
        return emit_map(pass, frame, (const float *)(totals + 1), sink);
    return FOVEA_OK;
}

const Metric fv_metric_ssimulacra2 = {
    .name = "ssimulacra2",
    .help = "SSIMULACRA 2: structure, ringing and lost detail, in colour and on several scales",
    .options = options,
    .outputs = outputs,
    .maps = maps,
    .options_size = sizeof(SsimulacraOptions),
    .dsp_size = sizeof(SsimulacraDsp),
    .state_size = sizeof(SsimulacraState),
    .min_side = MIN_SIDE,
    .reads_colour = true,
    .reads_chroma = always_reads_chroma,
    .init_dsp = init_dsp,
    .init = init,
    .measure = fv_ssimulacra_measure,
    .module = "ssimulacra2",
    .plan = fv_ssimulacra_plan,
    .finish = finish,
    .test_options = (const char *const[]){"", "transfer=pq", NULL},
    .test_width = 131,
    .test_height = 117,
};
