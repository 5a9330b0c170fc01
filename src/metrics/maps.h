/* Maps, which show where in a picture a score comes from.
 *
 * Some metrics compute a value for each pixel anyway, and emit it as one of their `maps`. The
 * others only keep sums, so each of their maps has a drawing function of its own, which ordinary
 * scoring never runs. */
#ifndef FV_METRICS_MAPS_H
#define FV_METRICS_MAPS_H

#include "metrics/metric.h"

/* The arguments of a drawing function. The pass has `wants_maps` set, one variant and no
 * history. */
typedef struct Drawing {
    const Pass *pass;
    const Frames *frames;
    void *scratch, *totals; /* as for `measure` */
    float *values;          /* one for each pixel; they start at 0 */
    FoveaError *error;
} Drawing;

typedef struct MapSource {
    MapInfo info;
    const Metric *metric;
    FoveaStatus (*draw)(const Drawing *drawing); /* NULL if the metric emits it */
    const char *output;                          /* the score that it explains */
    bool for_models;
    bool reads_chroma;
} MapSource;

/* Describes map number `index`; map 0 is the squared error of luma. Returns false past the last. */
bool fv_map_source(int index, MapSource *source);

/* Values on a coarser grid than the picture's. The last cells reach to its edges. */
typedef struct Cells {
    const float *values;
    int columns, rows;
    double width, height; /* of a cell, in pixels */
} Cells;

/* Adds each cell's value, times `weight`, to its pixels. */
void fv_add_cells(const Drawing *drawing, const Cells *cells, float weight);

#endif
