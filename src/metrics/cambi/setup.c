/* Works out CAMBI's sizes and tables from its options and the format. */
#include <math.h>

#include "metrics/cambi/cambi.h"

enum { MIN_LONG_SIDE = 216, BLACK = 64, WHITE = 940, MAX_VISIBLE = 1023 };

/* The luminance of a 10-bit code, in cd/m2. BT.1886 assumes a display of 0.01 to 300 cd/m2. */
static double luminance(CambiEotf eotf, int luma)
{
    const double signal = (iclip(luma, BLACK, WHITE) - BLACK) / (double)(WHITE - BLACK);
    if (eotf == EOTF_PQ) {
        const double e = pow(signal, 1 / 78.84375);
        return 10000 *
               pow(fmax(e - 0.8359375, 0) / (18.8515625 - 18.6875 * e), 1 / 0.1593017578125);
    }
    const double white = pow(300, 1 / 2.4), black = pow(0.01, 1 / 2.4);
    return pow(white - black, 2.4) * pow(signal + black / (white - black), 2.4);
}

static bool is_visible(const double *light, int luma, int step, double threshold)
{
    return light[luma + step] - light[luma] > threshold * light[luma];
}

static int brightest_visible(const double *light, int step, double threshold)
{
    if (!is_visible(light, BLACK, step, threshold))
        return 0;
    if (is_visible(light, WHITE - 1 - step, step, threshold) &&
        is_visible(light, WHITE - step, step, threshold))
        return MAX_VISIBLE;
    int luma = BLACK;
    while (is_visible(light, luma + 1, step, threshold))
        luma++;
    return luma;
}

static int darkest_visible(const double *light, double threshold)
{
    int luma = BLACK;
    while (luma < WHITE && light[luma] < threshold)
        luma++;
    return luma == BLACK ? 0 : luma;
}

static void init_steps(CambiState *state, const CambiOptions *options)
{
    static const uint8_t weights[CAMBI_MAX_STEPS] = {1, 2, 3, 4, 4, 5, 5, 6, 6, 6, 6,
                                                     7, 7, 7, 7, 8, 8, 8, 8, 8, 8, 8,
                                                     9, 9, 9, 9, 9, 9, 9, 9, 9, 9};
    const CambiEotf eotf = options->cambi_eotf != EOTF_BT1886 ? options->cambi_eotf : options->eotf;
    double light[WHITE + CAMBI_MAX_STEPS + 1];
    for (int luma = 0; luma < COUNT(light); luma++)
        light[luma] = luminance(eotf, luma);

    const int count = state->step_count = 1 << options->max_log_contrast;
    const int darkest = darkest_visible(light, options->luminance_threshold);
    int brightest = 0;
    for (int step = 1; step <= CAMBI_MAX_STEPS; step++) {
        const int low = imax(darkest - count - step + 1, 0);
        const int high =
            step <= count ? brightest_visible(light, step, options->tvi_threshold) : -1;
        state->steps[step - 1] =
            (CambiStep){{low + CAMBI_MAX_STEPS, high + CAMBI_MAX_STEPS}, weights[step - 1]};
        brightest = imax(brightest, high);
    }
    state->counted = (CambiRange){imax(darkest - 3 * count + 1, 0) + CAMBI_MAX_STEPS,
                                  imin(brightest + count, CAMBI_MAX_LUMA) + CAMBI_MAX_STEPS};
}

/* libvmaf's reciprocals have nine significant digits, so some are not the nearest float. */
float fv_cambi_reciprocal(int divisor)
{
    int64_t scale = 100000000;
    while (scale / divisor < 100000000)
        scale *= 10;
    const int64_t digits = (scale + divisor / 2) / divisor;
    return (float)((double)digits / (double)scale);
}

/* Nearest-neighbour resampling: the source index of each of `to` samples. The position is
 * accumulated in single precision, so that it drifts as libvmaf's does. */
static int *pick_samples(int from, int to)
{
    int *picks = malloc(to * sizeof(*picks));
    const float ratio = (float)from / (float)to;
    float position = ratio / 2 - 0.5f;
    for (int i = 0; picks && i < to; i++) {
        picks[i] = imin((int)(position + 0.5), from - 1);
        position += ratio;
    }
    return picks;
}

static int flat_threshold(int width, int height)
{
    const int blocks = (width / 64) * (height / 64);
    const int log2_blocks = blocks > 1 ? 32 - clz32(blocks - 1) : 0;
    return (15 + 3 * log2_blocks) / 2;
}

static FoveaStatus init_view(const Pass *pass, CambiView *view, FoveaError *error)
{
    const CambiOptions *options = pass->options[0];
    const CambiState *state = pass->state;

    const int window = options->window_size * (view->width + view->height) / 6000;
    view->window = (state->speedup ? (window + 1) / 2 : window) | 1;
    if (view->window > CAMBI_MAX_WINDOW)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED,
                       "at %dx%d the window is %d pixels wide, and the limit is %d; lower "
                       "window_size or set cambi_high_res_speedup",
                       view->width, view->height, view->window, CAMBI_MAX_WINDOW);
    view->flat_threshold = flat_threshold(view->width, view->height);

    const double topk = options->topk != CAMBI_DEFAULT_TOPK ? options->topk : options->cambi_topk;
    size_t heat = 0;
    for (int s = 0; s < CAMBI_SCALES; s++) {
        const int width = cambi_halved(view->width, s + state->speedup);
        const int height = cambi_halved(view->height, s + state->speedup), pixels = width * height;
        view->scales[s] = (CambiScale){width, height, iclip((int)(topk * pixels), 1, pixels), heat};
        heat += pixels;
    }
    view->columns = pick_samples(pass->format.width, view->width);
    view->rows = pick_samples(pass->format.height, view->height);
    return view->columns && view->rows ? FOVEA_OK : fv_no_memory(error);
}

static FoveaStatus choose_sizes(const Pass *pass, CambiView *views, FoveaError *error)
{
    const CambiOptions *options = pass->options[0];
    CambiView *source = &views[SIDE_REF], *encode = &views[SIDE_DIS];
    *source = *encode = (CambiView){pass->format.width, pass->format.height};
    if (options->enc_width && options->enc_width <= encode->width && options->enc_height &&
        options->enc_height <= encode->height)
        *encode = (CambiView){options->enc_width, options->enc_height};
    if (options->src_width && options->src_height)
        *source = (CambiView){options->src_width, options->src_height};

    /* The source needs no such check: it is at least as large as the encode, or its size comes from
     * options whose minimum is large enough. */
    if (imax(encode->width, encode->height) < MIN_LONG_SIDE)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED,
                       "the width or the height must be at least %d, not %dx%d", MIN_LONG_SIDE,
                       encode->width, encode->height);
    if ((source->width - encode->width) * (source->height - encode->height) < 0)
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "the source (%dx%d) is larger than the encode (%dx%d) one way and smaller "
                       "the other",
                       source->width, source->height, encode->width, encode->height);
    return FOVEA_OK;
}

static bool takes_speedup(int lines, const CambiView *encode)
{
    return (lines == 1080 || lines == 1440 || lines == 2160) &&
           encode->width * encode->height >= lines * 16 / 9 * lines;
}

FoveaStatus fv_cambi_init(Pass *pass, FoveaError *error)
{
    const CambiOptions *options = pass->options[0];
    CambiState *state = pass->state;

    TRY(choose_sizes(pass, state->views, error));
    state->first_side = options->full_ref ? SIDE_REF : SIDE_DIS;
    state->dithered = (options->enc_depth ? options->enc_depth : pass->format.depth) < 10;
    state->speedup = takes_speedup(options->speedup, &state->views[SIDE_DIS]);
    state->heatmaps = options->heatmaps_path || pass->wants_maps;
    init_steps(state, options);

    int area = 0;
    for (Side side = state->first_side; side <= SIDE_DIS; side++) {
        TRY(init_view(pass, &state->views[side], error));
        area = imax(area, state->views[side].window * state->views[side].window);
    }
    if (!(state->reciprocals = calloc(area + 1, sizeof(float))))
        return fv_no_memory(error);
    for (int i = 1; i <= area; i++)
        state->reciprocals[i] = fv_cambi_reciprocal(i);

    pass->scratch_size = fv_cambi_scratch_size(pass);
    pass->totals_size = sizeof(CambiTotals);
    if (!state->heatmaps)
        return FOVEA_OK;
    const CambiScale *last = &state->views[SIDE_DIS].scales[CAMBI_SCALES - 1];
    pass->totals_size += (last->heat + (size_t)last->width * last->height) * sizeof(float);
    pass->map_folder = options->heatmaps_path;
    return FOVEA_OK;
}

void fv_cambi_close(Pass *pass)
{
    CambiState *state = pass->state;
    for (Side side = SIDE_REF; side <= SIDE_DIS; side++) {
        free(state->views[side].columns);
        free(state->views[side].rows);
    }
    free(state->reciprocals);
}
