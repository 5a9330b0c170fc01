/* The map of VIF's local loss: at each scale, a pixel's share of the denominator less its share of
 * the numerator. It runs the usual walk over the frame, but with band functions that store each
 * pixel's share. */
#include "metrics/maps.h"
#include "metrics/vif/vif.h"

extern const Metric fv_metric_vif;

typedef struct MapState {
    VifState state; /* first, so that a band function finds the rest */
    const VifDsp *dsp;
    const VifTotals *totals;
    float **next;    /* by scale: where its next row goes */
    VifSums *pixels; /* of one row */
} MapState;

static float bits_lost(const VifSums *pixel)
{
    return (float)(((double)pixel->reference - (double)pixel->distorted[0]) / VIF_LOG_ONE +
                   vif_flat_loss(pixel));
}

static void keep_band(const VifState *state, const VifBand *band, void *scratch, VifSums *sums)
{
    const MapState *map = (const MapState *)state;
    const int scale = (int)(sums - map->totals->scale);
    for (int y = 0; band->scored && y < band->rows; y++) {
        fv_vif_measure_pixels(state, band, scale, y, scratch, map->pixels);
        for (int x = 0; x < band->width; x++)
            *map->next[scale]++ = bits_lost(&map->pixels[x]);
    }
    VifBand halved = *band;
    halved.scored = false;
    map->dsp->band[scale](state, &halved, scratch, sums);
}

/* `losses` has room for all scales. */
static void add_scales(const Drawing *drawing, float *losses, VifSums *pixels)
{
    Pass pass = *drawing->pass;
    Cells cells[VIF_SCALES];
    float *next[VIF_SCALES];
    for (int s = 0; s < VIF_SCALES; s++) {
        cells[s] = (Cells){losses, pass.format.width >> s, pass.format.height >> s, 1 << s, 1 << s};
        next[s] = losses;
        losses += (size_t)cells[s].columns * cells[s].rows;
    }

    MapState map = {*(const VifState *)pass.state, pass.dsp, drawing->totals, next, pixels};
    VifDsp dsp = {{keep_band, keep_band, keep_band, keep_band}};
    pass.state = &map;
    pass.dsp = &dsp;
    fv_vif_measure(&pass, drawing->frames, drawing->scratch, drawing->totals);
    for (int s = map.state.first_scale; s < VIF_SCALES; s++)
        fv_add_cells(drawing, &cells[s], 1.0f / VIF_SCALES);
}

static FoveaStatus draw(const Drawing *drawing)
{
    const FoveaFormat *format = &drawing->pass->format;
    float *losses = calloc((size_t)format->width * format->height * 2, sizeof(float));
    VifSums *pixels = calloc(format->width, sizeof(VifSums));
    const bool allocated = losses && pixels;
    if (allocated)
        add_scales(drawing, losses, pixels);
    free(losses);
    free(pixels);
    return allocated ? FOVEA_OK : fv_no_memory(drawing->error);
}

const MapSource fv_map_vif_loss = {
    {"vif_loss", "VIF's local loss of information, which is one input of VMAF", "bits", 4},
    &fv_metric_vif,
    draw,
    "integer_vif_scale0",
    .for_models = true,
};
