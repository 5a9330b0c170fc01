/* The kernels of SSIM and MS-SSIM: one reduces by box averaging, one halves a level, and one scores
 * a level. */
#include "metrics/ssim/geometry.h"

enum {
    SSIM_TILE_READS = SSIM_TILE_HEIGHT + SSIM_RIM,
    SSIM_HALVE_READS = 2 * (SSIM_TILE_HEIGHT - 1) + SSIM_LOWPASS_TAPS,
};

typedef struct SsimScoreTile {
    float moment[SSIM_MOMENTS][SSIM_TILE_HEIGHT][SSIM_GROUP];
    uint64_t sum[SSIM_TERMS];
} SsimScoreTile;

typedef struct SsimHalveTile {
    float filtered[2][SSIM_TILE_HEIGHT][SSIM_GROUP];
} SsimHalveTile;

DEVICE float ssim_load(SsimSource from, GLOBAL const uint8_t *plane, int x, int y, int bytes)
{
    GLOBAL const uint8_t *row = plane + (size_t)y * from.pitch;
    return bytes == 4 ? ((GLOBAL const float *)row)[x]
                      : (float)row_sample(row, x, bytes == 2) * from.unit;
}

DEVICE float ssim_box_mean(SsimShrinkArgs args, GLOBAL const uint8_t *plane, int x, int y)
{
    const int left = ssim_box_start(x, args.factor), top = ssim_box_start(y, args.factor);
    int sum = 0;
    for (int j = 0; j < args.factor; j++) {
        GLOBAL const uint8_t *row =
            plane + (size_t)mirror_with_edge(top + j, args.from.height) * args.from.pitch;
        for (int i = 0; i < args.factor; i++)
            sum +=
                row_sample(row, mirror_with_edge(left + i, args.from.width), args.from.bytes == 2);
    }
    return (float)sum * args.from.unit;
}

DEVICE void ssim_reduce(Work w, SsimShrinkArgs args, LOCAL NoLocal *unused,
                        GLOBAL const uint8_t *ref, GLOBAL const uint8_t *dis,
                        GLOBAL float *small_ref, GLOBAL float *small_dis)
{
    (void)unused;
    const int x = w.group_x * SSIM_GROUP + w.item, y = w.group_y;
    if (x < args.width) {
        small_ref[y * args.width + x] = ssim_box_mean(args, ref, x, y);
        small_dis[y * args.width + x] = ssim_box_mean(args, dis, x, y);
    }
}

DEVICE void ssim_lowpass_column(Work w, SsimSource from, LOCAL SsimHalveTile *tile, int side,
                                GLOBAL const uint8_t *plane, int bytes)
{
    const int left = 2 * w.group_x * SSIM_HALVED_WIDTH - SSIM_LOWPASS_RADIUS;
    const int top = 2 * w.group_y * SSIM_TILE_HEIGHT - SSIM_LOWPASS_RADIUS;
    const int x = mirror_with_edge(left + w.item, from.width);
    float v[SSIM_HALVE_READS];
    UNROLL
    for (int i = 0; i < SSIM_HALVE_READS; i++)
        v[i] = ssim_load(from, plane, x, mirror_with_edge(top + i, from.height), bytes);
    UNROLL
    for (int y = 0; y < SSIM_TILE_HEIGHT; y++)
        tile->filtered[side][y][w.item] = ssim_lowpass(&v[2 * y]);
}

DEVICE void ssim_halve(Work w, SsimShrinkArgs args, LOCAL SsimHalveTile *tile,
                       GLOBAL const uint8_t *ref, GLOBAL const uint8_t *dis,
                       GLOBAL float *small_ref, GLOBAL float *small_dis)
{
    UNROLL
    for (int side = 0; side < 2; side++) {
        if (args.from.bytes == 4)
            ssim_lowpass_column(w, args.from, tile, side, side ? dis : ref, 4);
        else if (args.from.bytes == 2)
            ssim_lowpass_column(w, args.from, tile, side, side ? dis : ref, 2);
        else
            ssim_lowpass_column(w, args.from, tile, side, side ? dis : ref, 1);
    }
    barrier(w);

    /* Half of the group takes each side. */
    const int side = w.item / (SSIM_GROUP / 2), column = w.item % (SSIM_GROUP / 2);
    const int x = w.group_x * SSIM_HALVED_WIDTH + column, top = w.group_y * SSIM_TILE_HEIGHT;
    if (column >= SSIM_HALVED_WIDTH || x >= args.width)
        return;
    GLOBAL float *to = side ? small_dis : small_ref;
    for (int y = 0; y < imin(SSIM_TILE_HEIGHT, args.height - top); y++) {
        float v[SSIM_LOWPASS_TAPS];
        UNROLL
        for (int i = 0; i < SSIM_LOWPASS_TAPS; i++)
            v[i] = tile->filtered[side][y][2 * column + i];
        to[(top + y) * args.width + x] = ssim_lowpass(v);
    }
}

/* Columns and rows past the level repeat its last, and go unused. */
DEVICE void ssim_window_column(Work w, SsimSource from, LOCAL SsimScoreTile *tile,
                               GLOBAL const uint8_t *ref, GLOBAL const uint8_t *dis, int bytes)
{
    const int x = imin(w.group_x * SSIM_TILE_WIDTH + w.item, from.width - 1);
    float r[SSIM_TILE_READS], d[SSIM_TILE_READS], v[SSIM_TILE_READS];
    UNROLL
    for (int i = 0; i < SSIM_TILE_READS; i++) {
        const int y = imin(w.group_y * SSIM_TILE_HEIGHT + i, from.height - 1);
        r[i] = ssim_load(from, ref, x, y, bytes);
        d[i] = ssim_load(from, dis, x, y, bytes);
    }
    UNROLL
    for (int moment = 0; moment < SSIM_MOMENTS; moment++) {
        UNROLL
        for (int i = 0; i < SSIM_TILE_READS; i++)
            v[i] = ssim_moment(moment, r[i], d[i]);
        UNROLL
        for (int y = 0; y < SSIM_TILE_HEIGHT; y++)
            tile->moment[moment][y][w.item] = ssim_window(&v[y]);
    }
}

/* Adds up the first `count` of the four windows from the tile's column x. */
DEVICE void ssim_score_quad(LOCAL const SsimScoreTile *tile, int x, int y, int count, int wanted,
                            PRIVATE int32_t *sums)
{
    float moments[4][SSIM_MOMENTS], v[SSIM_QUAD_READS];
    UNROLL
    for (int moment = 0; moment < SSIM_MOMENTS; moment++) {
        UNROLL
        for (int i = 0; i < SSIM_QUAD_READS; i += 4) {
            const f32x4 four = *(LOCAL const f32x4 *)&tile->moment[moment][y][x + i];
            v[i] = four.x;
            v[i + 1] = four.y;
            v[i + 2] = four.z;
            v[i + 3] = four.w;
        }
        UNROLL
        for (int i = 0; i < 4; i++)
            moments[i][moment] = ssim_window(&v[i]);
    }
    UNROLL
    for (int i = 0; i < 4; i++) {
        UNROLL
        for (int term = 0; term < SSIM_TERMS; term++)
            if (i < count && (wanted >> term & 1))
                sums[term] += ssim_term(term, moments[i]);
    }
}

DEVICE void ssim_score_rows(Work w, SsimSource from, LOCAL SsimScoreTile *tile, int wanted)
{
    const int columns = imin(SSIM_TILE_WIDTH, from.width - SSIM_RIM - w.group_x * SSIM_TILE_WIDTH);
    const int rows = imin(SSIM_TILE_HEIGHT, from.height - SSIM_RIM - w.group_y * SSIM_TILE_HEIGHT);
    const int x = 4 * w.item % SSIM_GROUP;
    int32_t sums[SSIM_TERMS] = {0, 0, 0, 0};
    for (int y = 4 * w.item / SSIM_GROUP; y < rows && x < columns; y += 4)
        ssim_score_quad(tile, x, y, columns - x, wanted, sums);
    UNROLL
    for (int term = 0; term < SSIM_TERMS; term++)
        if (wanted >> term & 1)
            group_add64(w, &tile->sum[term], (uint64_t)(int64_t)sums[term]);
}

DEVICE void ssim_score(Work w, SsimScoreArgs args, LOCAL SsimScoreTile *tile,
                       GLOBAL const uint8_t *ref, GLOBAL const uint8_t *dis,
                       GLOBAL uint64_t *totals)
{
    if (w.item < SSIM_TERMS)
        tile->sum[w.item] = 0;
    if (args.from.bytes == 4)
        ssim_window_column(w, args.from, tile, ref, dis, 4);
    else if (args.from.bytes == 2)
        ssim_window_column(w, args.from, tile, ref, dis, 2);
    else
        ssim_window_column(w, args.from, tile, ref, dis, 1);
    barrier(w);

    if (args.wanted == SSIM_WANT_INDEX)
        ssim_score_rows(w, args.from, tile, SSIM_WANT_INDEX);
    else if (args.wanted == SSIM_WANT_DETAIL)
        ssim_score_rows(w, args.from, tile, SSIM_WANT_DETAIL);
    else
        ssim_score_rows(w, args.from, tile, SSIM_WANT_ALL);
    barrier(w);
    if (w.item < SSIM_TERMS && (args.wanted >> w.item & 1))
        atomic_add_global64(&totals[args.level * SSIM_TERMS + w.item], tile->sum[w.item]);
}

#define KERNELS(K)                                                                                 \
    K(ssim_reduce, SsimShrinkArgs, NoLocal, SSIM_GROUP, 4)                                         \
    K(ssim_halve, SsimShrinkArgs, SsimHalveTile, SSIM_GROUP, 4)                                    \
    K(ssim_score, SsimScoreArgs, SsimScoreTile, SSIM_GROUP, 3)

#define KERNEL_SHAPES(S) S(ssim_score, 16, 256)
