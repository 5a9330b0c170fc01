/* The map of SSIM. It runs the usual walk over the frame, but with a band function that stores each
 * window's value instead of summing. */
#include "metrics/maps.h"
#include "metrics/ssim/ssim.h"

extern const Metric fv_metric_float_ssim;

typedef struct MapTotals {
    SsimTotals totals; /* first, so that a band function finds the rest from its sums */
    float *next;       /* where the next row of windows goes, at their centres */
} MapTotals;

static float loss_in_window(const SsimBand *band, int x, int y)
{
    float moments[SSIM_MOMENTS], column[SSIM_WINDOW], row[SSIM_WINDOW];
    for (int moment = 0; moment < SSIM_MOMENTS; moment++) {
        for (int i = 0; i < SSIM_WINDOW; i++) {
            for (int j = 0; j < SSIM_WINDOW; j++)
                column[j] = ssim_moment(moment, band->ref[y + j][x + i], band->dis[y + j][x + i]);
            row[i] = ssim_window(column);
        }
        moments[moment] = ssim_window(row);
    }
    return 1 - (float)ssim_term(SSIM_INDEX, moments) / SSIM_ONE;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is an entry of SsimDsp */
static void keep_band(int64_t *sums, const SsimBand *band, const SsimLevel *level)
{
    MapTotals *map = (MapTotals *)sums;
    for (int y = 0; y < band->rows; y++, map->next += level->width)
        for (int x = 0; x < level->width - SSIM_RIM; x++)
            map->next[x] = loss_in_window(band, x, y);
}

/* No window is centred on the picture's border pixels, so they copy the nearest value. */
static void fill_rim(float *losses, int width, int height)
{
    const int rim = SSIM_RIM / 2;
    for (int y = 0; y < height; y++) {
        const float *nearest = losses + (size_t)iclip(y, rim, height - 1 - rim) * width;
        for (int x = 0; x < width; x++)
            losses[(size_t)y * width + x] = nearest[iclip(x, rim, width - 1 - rim)];
    }
}

static FoveaStatus draw(const Drawing *drawing)
{
    const SsimState *state = drawing->pass->state;
    const int width = state->level[0].width, height = state->level[0].height;
    float *losses = calloc((size_t)width * height, sizeof(float));
    if (!losses)
        return fv_no_memory(drawing->error);

    Pass pass = *drawing->pass;
    SsimDsp dsp = *(const SsimDsp *)pass.dsp;
    dsp.score_band = keep_band;
    pass.dsp = &dsp;
    MapTotals map = {.next = losses + (size_t)(SSIM_RIM / 2) * (width + 1)};
    fv_ssim_measure(&pass, drawing->frames, drawing->scratch, &map);

    fill_rim(losses, width, height);
    fv_add_cells(drawing, &(Cells){losses, width, height, state->factor, state->factor}, 1);
    free(losses);
    return FOVEA_OK;
}

const MapSource fv_map_ssim = {
    {"ssim", "The loss of structural similarity in the window around a pixel", "1 - SSIM", 0.4},
    &fv_metric_float_ssim,
    draw,
    "float_ssim",
};
