/* The tiles and arguments of CIEDE2000's kernel. An item takes one column of a tile. */
#ifndef FV_METRICS_CIEDE_GEOMETRY_H
#define FV_METRICS_CIEDE_GEOMETRY_H

enum { CIEDE_GROUP = 128, CIEDE_TILE_HEIGHT = 8 };

typedef struct CiedeArgs {
    int width, height, wide;
    int luma_pitch, chroma_pitch, chroma_shift_x, chroma_shift_y;
    float unit;
} CiedeArgs;

#endif
