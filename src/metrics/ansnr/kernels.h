/* ANSNR's kernel: a vertical pass into the group's memory, then a horizontal pass and the sums. */
#include "metrics/ansnr/geometry.h"

typedef struct AnsnrTile {
    int32_t column[ANSNR_TILE_HEIGHT][ANSNR_KINDS][ANSNR_GROUP];
    AnsnrTotals sums;
} AnsnrTile;

DEVICE int ansnr_read(AnsnrArgs args, GLOBAL const uint8_t *plane, int x, int y)
{
    GLOBAL const uint8_t *row = plane + (size_t)ansnr_source(y, args.height) * args.pitch;
    return row_sample(row, x, args.depth > 8);
}

DEVICE void ansnr_weigh_columns(Work w, AnsnrArgs args, LOCAL AnsnrTile *tile, int x,
                                GLOBAL const uint8_t *ref_plane, GLOBAL const uint8_t *dis_plane)
{
    int ref[ANSNR_TILE_HEIGHT + 2 * ANSNR_RADIUS], dis[ANSNR_TILE_HEIGHT + 2 * ANSNR_RADIUS];
    UNROLL
    for (int i = 0; i < ANSNR_TILE_HEIGHT + 2 * ANSNR_RADIUS; i++) {
        const int y = w.group_y * ANSNR_TILE_HEIGHT + i - ANSNR_RADIUS;
        ref[i] = ansnr_read(args, ref_plane, x, y);
        dis[i] = ansnr_read(args, dis_plane, x, y);
    }
    UNROLL
    for (int y = 0; y < ANSNR_TILE_HEIGHT; y++) {
        int kinds[ANSNR_KINDS];
        ansnr_column(ref + y + 1, dis + y, kinds);
        UNROLL
        for (int kind = 0; kind < ANSNR_KINDS; kind++)
            tile->column[y][kind][w.item] = kinds[kind];
    }
}

DEVICE void ansnr_sums(Work w, AnsnrArgs args, LOCAL AnsnrTile *tile,
                       GLOBAL const uint8_t *ref_plane, GLOBAL const uint8_t *dis_plane,
                       GLOBAL AnsnrTotals *totals)
{
    const int x = w.group_x * ANSNR_TILE_WIDTH + w.item;
    AnsnrTotals sums = {{0, 0}, {0, 0}};
    if (w.item == 0)
        tile->sums = sums;
    ansnr_weigh_columns(w, args, tile, ansnr_source(x - ANSNR_RADIUS, args.width), ref_plane,
                        dis_plane);
    barrier(w);

    const int rows = imin(ANSNR_TILE_HEIGHT, args.height - w.group_y * ANSNR_TILE_HEIGHT);
    for (int y = 0; y < rows && w.item < ANSNR_TILE_WIDTH && x < args.width; y++) {
        int ref[ANSNR_TAPS], dis[ANSNR_TAPS], signal, noise;
        UNROLL
        for (int i = 0; i < ANSNR_TAPS; i++) {
            ref[i] = tile->column[y][ANSNR_REF][w.item + i];
            dis[i] = tile->column[y][ansnr_kind_at(i)][w.item + i];
        }
        ansnr_position(ref + 1, dis, 1 << (args.depth - 1), &signal, &noise);
        ansnr_add_square(&sums.signal, signal);
        ansnr_add_square(&sums.noise, noise);
    }
    group_add64(w, &tile->sums.signal.wrapped, sums.signal.wrapped);
    group_add64(w, &tile->sums.signal.high, sums.signal.high);
    group_add64(w, &tile->sums.noise.wrapped, sums.noise.wrapped);
    group_add64(w, &tile->sums.noise.high, sums.noise.high);
    barrier(w);
    if (w.item == 0) {
        atomic_add_global64(&totals->signal.wrapped, tile->sums.signal.wrapped);
        atomic_add_global64(&totals->signal.high, tile->sums.signal.high);
        atomic_add_global64(&totals->noise.wrapped, tile->sums.noise.wrapped);
        atomic_add_global64(&totals->noise.high, tile->sums.noise.high);
    }
}

#define KERNELS(K) K(ansnr_sums, AnsnrArgs, AnsnrTile, ANSNR_GROUP, 3)
