/* The list of maps, and the helper that spreads a coarse grid of values over a picture. */
#include "metrics/maps.h"

#include "kernel/dialect.h"

extern const MapSource fv_map_squared_error, fv_map_squared_error_cb, fv_map_squared_error_cr,
    fv_map_ssim, fv_map_vif_loss, fv_map_adm_loss, fv_map_cambi;

static const MapSource *const drawn[] = {
    &fv_map_squared_error, &fv_map_squared_error_cb, &fv_map_squared_error_cr,
    &fv_map_ssim,          &fv_map_vif_loss,         &fv_map_adm_loss,
    &fv_map_cambi,
};

bool fv_map_source(int index, MapSource *source)
{
    if (index >= 0 && index < COUNT(drawn)) {
        *source = *drawn[index];
        return true;
    }
    int next = COUNT(drawn);
    for (const Metric *const *metric = fv_metrics; *metric; metric++) {
        for (const MapInfo *info = (*metric)->maps; info && info->name; info++) {
            if (next++ == index) {
                *source = (MapSource){*info, *metric, .output = (*metric)->outputs[0].name};
                return true;
            }
        }
    }
    return false;
}

void fv_add_cells(const Drawing *drawing, const Cells *cells, float weight)
{
    const FoveaFormat *format = &drawing->pass->format;
    float *value = drawing->values;
    for (int y = 0; y < format->height; y++) {
        const int row = imin((int)(y / cells->height), cells->rows - 1);
        const float *from = cells->values + (size_t)row * cells->columns;
        for (int x = 0; x < format->width; x++)
            *value++ += weight * from[imin((int)(x / cells->width), cells->columns - 1)];
    }
}
