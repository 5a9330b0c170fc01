/* CAMBI's second kernel: applies the mode filter and halves, for up to three scales in one launch.
 * It writes each scale's levels, and the codes of the scale after them. */
#include "metrics/cambi/geometry.h"

typedef struct CambiFilterTile {
    uint16_t first[CAMBI_FILTER_SPAN(0) * CAMBI_FILTER_SPAN(0)];
    uint16_t second[CAMBI_FILTER_SPAN(1) * CAMBI_FILTER_SPAN(1)];
    uint16_t third[CAMBI_FILTER_SPAN(2) * CAMBI_FILTER_SPAN(2)];
} CambiFilterTile;

/* Filters the group's n-th scale, a constant, into `levels`. Its even pixels go to `next` or, after
 * the last scale, to `coarse`. What lies outside the plane is filtered too, and goes unused. */
DEVICE void cambi_filter_scale(Work w, CambiFilterArgs args, int n, LOCAL const uint16_t *codes,
                               LOCAL uint16_t *next, GLOBAL const CambiTables *tables,
                               GLOBAL uint16_t *levels, GLOBAL uint16_t *coarse)
{
    GLOBAL const CambiLayer *layer = &tables->layers[args.first_scale + n];
    const int width = layer->width, height = layer->height, pitch = layer->pitch;
    const int side = CAMBI_FILTER_SIDE >> n, span = CAMBI_FILTER_SPAN(n), inner = span - 2;
    const int rim = CAMBI_FILTER_HALO(n) - 1;
    const bool last = n == CAMBI_FILTER_SCALES - 1;
    const int coarse_pitch = last ? layer[1].pitch : 0;
    levels += layer->offset;

    for (int i = w.item; i < inner * inner / CAMBI_FILTER_STRIP; i += CAMBI_FILTER_GROUP) {
        const int column = i % inner, top = i / inner * CAMBI_FILTER_STRIP;
        const int x = w.group_x * side + column - rim;
        /* The first and last columns are not filtered across. There a pixel replaces its left
         * neighbour, so it occurs twice and is its own mode. */
        const int before = x == 0 || x == width - 1;
        const bool own = column >= rim && column < rim + side && x < pitch;
        int plain[CAMBI_FILTER_STRIP + 2], across[CAMBI_FILTER_STRIP + 2];
        UNROLL
        for (int k = 0; k < CAMBI_FILTER_STRIP + 2; k++) {
            LOCAL const uint16_t *p = codes + (top + k) * span + column;
            plain[k] = p[1];
            across[k] = cambi_mode(p[before], plain[k], p[2]);
        }
        UNROLL
        for (int k = 0; k < CAMBI_FILTER_STRIP; k++) {
            const int row = top + k, y = w.group_y * side + row - rim;
            const int filtered = cambi_mode(across[k], across[k + 1], across[k + 2]);
            const int code = y == 0 || y == height - 1 ? plain[k + 1] : filtered;
            const bool even = k % 2 == 0 && column % 2 == 0;
            if (own && row >= rim && row < rim + side && y < height)
                levels[y * pitch + x] =
                    (uint16_t)(x < width ? cambi_level(code, args.counted) : CAMBI_UNCOUNTED);
            if (even && !last)
                next[row / 2 * (inner / 2) + column / 2] = (uint16_t)code;
            if (even && last && x < width && y < height)
                coarse[y / 2 * coarse_pitch + x / 2] = (uint16_t)code;
        }
    }
}

DEVICE void cambi_filter(Work w, CambiFilterArgs args, LOCAL CambiFilterTile *tile,
                         GLOBAL const CambiTables *tables, GLOBAL const uint16_t *codes,
                         GLOBAL uint16_t *levels, GLOBAL uint16_t *coarse)
{
    GLOBAL const CambiLayer *layer = &tables->layers[args.first_scale];
    const int width = layer->width, height = layer->height, pitch = layer->pitch;
    const int span = CAMBI_FILTER_SPAN(0), rows_at_once = CAMBI_FILTER_GROUP / span;
    const int left = w.group_x * CAMBI_FILTER_SIDE - CAMBI_FILTER_HALO(0);
    const int top = w.group_y * CAMBI_FILTER_SIDE - CAMBI_FILTER_HALO(0) + w.item / span;
    STATIC_ASSERT(CAMBI_FILTER_SPAN(0) % (CAMBI_FILTER_GROUP / CAMBI_FILTER_SPAN(0)) == 0,
                  "no row is left over");

    if (w.item < rows_at_once * span) {
        const int x = iclip(left + w.item % span, 0, width - 1);
        UNROLL
        for (int y = 0; y < span; y += rows_at_once)
            tile->first[y * span + w.item] = codes[iclip(top + y, 0, height - 1) * pitch + x];
    }
    barrier(w);
    cambi_filter_scale(w, args, 0, tile->first, tile->second, tables, levels, coarse);
    barrier(w);
    cambi_filter_scale(w, args, 1, tile->second, tile->third, tables, levels, coarse);
    if (args.first_scale + 2 == CAMBI_SCALES)
        return;
    barrier(w);
    cambi_filter_scale(w, args, 2, tile->third, tile->first, tables, levels, coarse);
}
