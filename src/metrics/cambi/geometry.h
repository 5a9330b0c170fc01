/* How CAMBI's kernels divide their planes, and the arguments and tables that they take. */
#ifndef FV_METRICS_CAMBI_GEOMETRY_H
#define FV_METRICS_CAMBI_GEOMETRY_H

#include "metrics/cambi/math.h"

enum {
    /* cambi_mark: an item walks down one column of a tile and its halo. Dither removal and the
     * comparison with the pixel below each read one more row. */
    CAMBI_MARK_GROUP = 256,
    CAMBI_MARK_WIDTH = CAMBI_MARK_GROUP - 2 * CAMBI_MASK_RADIUS,
    CAMBI_MARK_HEIGHT = 32,
    CAMBI_MARK_READS = CAMBI_MARK_HEIGHT + 2 * CAMBI_MASK_RADIUS + 2,
    CAMBI_MARK_UNROLL = 8,

    /* cambi_filter: a group takes a square through several scales. */
    CAMBI_FILTER_GROUP = 512,
    CAMBI_FILTER_SIDE = 64,
    CAMBI_FILTER_SCALES = 3,
    CAMBI_FILTER_STRIP = 4,

    /* cambi_score: an item scores a strip of one column. Levels are loaded in chunks. */
    CAMBI_TILE = 32,
    CAMBI_STRIP = 8,
    CAMBI_SCORE_GROUP = CAMBI_TILE * CAMBI_TILE / CAMBI_STRIP,
    CAMBI_CHUNK = 8,
    CAMBI_BITMAP_WORDS = 4096,

    /* cambi_select: a fixed number of groups share each scale's list. */
    CAMBI_SELECT_GROUP = 256,
    CAMBI_SELECT_GROUPS = 64,
};

STATIC_ASSERT(CAMBI_MARK_WIDTH % 2 == 0 && CAMBI_MARK_HEIGHT % 2 == 0, "tiles can be halved");
STATIC_ASSERT(CAMBI_MARK_READS % CAMBI_MARK_UNROLL == 0, "no row is left over");
STATIC_ASSERT((CAMBI_FILTER_SIDE >> (CAMBI_FILTER_SCALES - 1)) % CAMBI_CHUNK == 0,
              "the filter's tiles cover the padding of every row");

/* A scale on the device. */
typedef struct CambiLayer {
    int width, height;
    int pitch;       /* whole chunks; in the plane of levels, the padding is uncounted */
    uint32_t offset; /* of its levels, and of its list of contrasts */
    uint32_t pooled, heat;
    /* Its first tile in cambi_score, which starts with the coarsest scale, the slowest. */
    int first_tile;
} CambiLayer;

typedef struct CambiTables {
    CambiLayer layers[CAMBI_SCALES];
    CambiStep steps[CAMBI_MAX_STEPS];
} CambiTables;

/* The counters of the radix selection. They start zeroed. */
typedef struct CambiTally {
    uint32_t bins[CAMBI_SCALES][CAMBI_DIGITS][CAMBI_BINS];
    uint32_t listed[CAMBI_SCALES]; /* contrasts other than 0 */
} CambiTally;

typedef struct CambiMarkArgs {
    int width, height, picture_pitch, depth, dithered, speedup, flat_threshold, pitch;
} CambiMarkArgs;

typedef struct CambiFilterArgs {
    int first_scale;
    CambiRange counted;
} CambiFilterArgs;

/* The area in which a tile of cambi_score counts levels: the tile and the window's radius around
 * it. Each level gets a bitmap of the area, stored as `words` columns of 32 pixels, one after the
 * other, each of `rows` words. */
typedef struct CambiArea {
    int radius;
    int lead; /* columns before the tile: the radius, in whole chunks */
    int chunks, words, rows;
    int stride;  /* between bitmaps; odd, to spread them over the banks */
    int bitmaps; /* how many fit at once */
} CambiArea;

typedef struct CambiScoreArgs {
    CambiArea area;
    CambiRange counted;
    int step_count;
    int heat; /* the index of the first float of the heat maps in the totals, or 0 for none */
} CambiScoreArgs;

typedef struct CambiSelectArgs {
    int digit, side;
} CambiSelectArgs;

INLINE CambiArea cambi_area(int window)
{
    CambiArea area;
    area.radius = window / 2;
    area.lead = ceil_div(area.radius, CAMBI_CHUNK) * CAMBI_CHUNK;
    area.chunks = (CAMBI_TILE + 2 * area.lead) / CAMBI_CHUNK;
    area.words = ceil_div(area.chunks * CAMBI_CHUNK, 32);
    area.rows = CAMBI_TILE + 2 * area.radius;
    area.stride = (area.words * area.rows) | 1;
    area.bitmaps = CAMBI_BITMAP_WORDS / area.stride;
    return area;
}

/* Which of a word's 32 columns lie from `first` to `last`, both counted from the word's start. */
INLINE uint32_t cambi_window_bits(int first, int last)
{
    return first > 31 || last < 0 ? 0 : (~0u << imax(first, 0)) & (~0u >> imax(31 - last, 0));
}

/* The extra pixels that a tile of cambi_filter needs on each side at its n-th scale: one for this
 * scale's filter, and twice as many as the next scale needs. */
#define CAMBI_FILTER_HALO(n) ((1 << (CAMBI_FILTER_SCALES - (n))) - 1)
#define CAMBI_FILTER_SPAN(n) ((CAMBI_FILTER_SIDE >> (n)) + 2 * CAMBI_FILTER_HALO(n))

#endif
