/* One layer of a still on the page: a JPEG of the whole picture and, if that had to shrink, one of
 * a part of it, pixel for pixel. */
#ifndef FV_REPORT_STILL_LAYER_H
#define FV_REPORT_STILL_LAYER_H

#include "report/json.h"

typedef struct LayerWriter {
    Json *json;
    int width, height;
    int factor;       /* by which the whole picture shrinks */
    FoveaCrop detail; /* the part that is shown pixel for pixel */
    uint8_t *scratch;
} LayerWriter;

static inline int least(int a, int b)
{
    return a < b ? a : b;
}

/* Fails in a build that cannot write JPEG. Close it either way. */
FoveaStatus fv_layers_open(LayerWriter *layers, Json *json, const FoveaFormat *format,
                           int longest_side, FoveaError *error);
void fv_layers_close(LayerWriter *layers);

/* Pictures are packed R, G, B triples. */

/* Moves `detail` to where the two differ most. */
void fv_find_detail(LayerWriter *layers, const uint8_t *reference, const uint8_t *distorted);
/* Writes the members "whole" and "detail". */
void fv_put_layer(LayerWriter *layers, const uint8_t *rgb);

#endif
