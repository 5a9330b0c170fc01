/* VIF on the CPU: all four scales in one pass over the frame, in bands of VIF_BAND_ROWS rows. */
#include "metrics/vif/geometry.h"
#include "metrics/vif/vif.h"

/* A band of a smaller scale is measured as soon as all rows under its window exist. So that scale
 * keeps only a ring of rows: the band, the margin above it, and the half band below it. */
enum { RING_ROWS = 2 * VIF_BAND_ROWS };
STATIC_ASSERT(VIF_RADIUS(1) <= VIF_BAND_ROWS / 2, "half a band completes a window");

typedef struct Level {
    int width, height;
    int measured; /* rows */
    Plane ref, dis[MAX_SHARED_ENCODES];
    int row_mask; /* wraps a row into the ring */
} Level;

typedef struct Pyramid {
    Level level[VIF_SCALES];
    int encodes;
    void *scratch, *record; /* for the band functions */
} Pyramid;

static Pyramid lay_out(const FoveaFormat *format, int encodes, Arena *arena)
{
    const size_t scalar_size = fv_vif_scalar_scratch(format->width);
    Pyramid pyramid = {
        .level[0] = {format->width, format->height, .row_mask = -1},
        .encodes = encodes,
        .scratch =
            arena_take(arena, scalar_size > VIF_SIMD_SCRATCH ? scalar_size : VIF_SIMD_SCRATCH),
    };
    for (int scale = 1; scale < VIF_SCALES; scale++) {
        Level *level = &pyramid.level[scale];
        *level =
            (Level){format->width >> scale, format->height >> scale, .row_mask = RING_ROWS - 1};
        /* An odd number of cache lines spreads a column over all cache sets. */
        const size_t stride =
            align_up((level->width + VIF_ROW_SLACK) * sizeof(uint16_t), CACHE_LINE) | CACHE_LINE;
        level->ref = (Plane){arena_take(arena, RING_ROWS * stride), (ptrdiff_t)stride};
        for (int e = 0; e < encodes; e++)
            level->dis[e] = (Plane){arena_take(arena, RING_ROWS * stride), (ptrdiff_t)stride};
    }
    if (encodes > 1)
        pyramid.record =
            arena_take(arena, align_up(format->width, VIF_WIDEST_BLOCK) * VIF_RECORD_COLUMN);
    return pyramid;
}

/* Measures the next band of a scale, for one encode. */
static void measure_band(const Pass *pass, const Pyramid *pyramid, int scale, int encode,
                         VifSums *sums)
{
    const VifState *state = pass->state;
    const VifDsp *dsp = pass->dsp;
    const Level *level = &pyramid->level[scale];
    const int top = level->measured, radius = VIF_RADIUS(scale);
    assert(top % 2 == 0);
    assert(!scale || level[-1].measured / 2 - RING_ROWS <= imax(top - radius, 0));
    VifBand band = {
        .width = level->width,
        .rows = imin(VIF_BAND_ROWS, level->height - top),
        .depth = scale ? 16 : pass->format.depth,
        .scored = scale >= state->first_scale,
        .record = pyramid->record,
        .reuses_ref = encode > 0,
    };

    for (int i = 0; i < band.rows + band.rows % 2 + 2 * radius; i++) {
        const int y = vif_reflect(top - radius + i, level->height) & level->row_mask;
        band.ref[i] = plane_row(&level->ref, y);
        band.dis[i] = plane_row(&level->dis[encode], y);
    }
    for (int i = 0; scale + 1 < VIF_SCALES && i < band.rows / 2; i++) {
        const Level *next = level + 1;
        const int y = (top / 2 + i) & next->row_mask;
        band.half_ref[i] = (uint16_t *)plane_row(&next->ref, y);
        band.half_dis[i] = (uint16_t *)plane_row(&next->dis[encode], y);
    }
    dsp->band[scale](state, &band, pyramid->scratch, sums);
}

static void advance(const Pass *pass, Pyramid *pyramid, int scale, void *const *totals)
{
    const VifSums *first = &((VifTotals *)totals[0])->scale[scale];
    for (int e = 0; e < pyramid->encodes; e++) {
        VifSums *sums = &((VifTotals *)totals[e])->scale[scale];
        measure_band(pass, pyramid, scale, e, sums);
        sums->reference = first->reference;
    }
    Level *level = &pyramid->level[scale];
    level->measured = imin(level->measured + VIF_BAND_ROWS, level->height);
}

static bool is_ready(const Pyramid *pyramid, int scale)
{
    const Level *level = &pyramid->level[scale];
    const int needed = imin(level->measured + VIF_BAND_ROWS + VIF_RADIUS(scale), level->height);
    return level->measured < level->height && (!scale || level[-1].measured / 2 >= needed);
}

size_t fv_vif_scratch_size(const FoveaFormat *format)
{
    Arena arena = {0};
    lay_out(format, MAX_SHARED_ENCODES, &arena);
    return arena.used;
}

void fv_vif_measure_encodes(const Pass *pass, const Frames *frames, int count, void *scratch,
                            void *const *totals)
{
    assert(count > 0 && count <= MAX_SHARED_ENCODES);
    Pyramid pyramid = lay_out(&pass->format, count, &(Arena){scratch});
    pyramid.level[0].ref = frames->ref[0].plane[0];
    for (int e = 0; e < count; e++)
        pyramid.level[0].dis[e] = frames[e].dis[0].plane[0];

    /* The smallest scale that can advance goes first, before its rows are overwritten. */
    for (int scale = 0; scale >= 0;) {
        if (is_ready(&pyramid, scale)) {
            advance(pass, &pyramid, scale, totals);
            scale = VIF_SCALES - 1;
        } else {
            scale--;
        }
    }
}

void fv_vif_measure(const Pass *pass, const Frames *frames, void *scratch, void *totals)
{
    fv_vif_measure_encodes(pass, frames, 1, scratch, &totals);
}
