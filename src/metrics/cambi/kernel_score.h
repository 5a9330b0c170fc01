/* CAMBI's third kernel: from levels to contrasts.
 *
 * A group first finds the levels in its tile's area that are within a step of another level there.
 * Often there are none, and it is done. Otherwise it draws a bitmap of where each such level
 * occurs, and counts a level in a window by counting bits. */
#include "metrics/cambi/geometry.h"

enum {
    CAMBI_LEVEL_VECTORS = (CAMBI_LEVELS + 15) / 16,
    CAMBI_NO_LEVEL = -CAMBI_LEVELS, /* further than a step from every level */
};

typedef struct CambiScoreTile {
    /* Indexed by level: a byte that says whether it occurs, and 16 bits with its bitmap's number,
     * counted from 1. */
    u32x4 present[CAMBI_LEVEL_VECTORS], numbers[2 * CAMBI_LEVEL_VECTORS];
    uint32_t bitmaps[CAMBI_BITMAP_WORDS];
    /* For each pixel: the count of its level, then the larger count at each step of a batch. */
    uint16_t counts[1 + CAMBI_BATCH][CAMBI_STRIP][CAMBI_SCORE_GROUP];
    uint32_t numbered, listed, list_start;
} CambiScoreTile;

/* A tile, in the plane of its scale. */
typedef struct CambiPlace {
    int scale, left, top, width, height, pitch;
} CambiPlace;

/* If the bitmaps do not all fit at once, they are drawn in rounds. A round has the `count` bitmaps
 * numbered from `first` + 1. */
typedef struct CambiRound {
    uint32_t first, count;
} CambiRound;

DEVICE CambiPlace cambi_place(int tile, GLOBAL const CambiTables *tables)
{
    CambiPlace place;
    place.scale = 0;
    UNROLL
    for (int s = 0; s < CAMBI_SCALES - 1; s++)
        place.scale += tile < tables->layers[s].first_tile;
    GLOBAL const CambiLayer *layer = &tables->layers[place.scale];
    const uint32_t index = tile - layer->first_tile, across = ceil_div(layer->width, CAMBI_TILE);
    place.left = (int)(index % across) * CAMBI_TILE;
    place.top = (int)(index / across) * CAMBI_TILE;
    place.width = layer->width;
    place.height = layer->height;
    place.pitch = layer->pitch;
    return place;
}

DEVICE uint32_t cambi_number(LOCAL const CambiScoreTile *tile, int level)
{
    return ((LOCAL const uint16_t *)tile->numbers)[level];
}

/* Notes that `level` occurs or, if `drawing`, sets bits in this byte of its bitmap. */
DEVICE void cambi_note(LOCAL CambiScoreTile *tile, CambiArea area, CambiRound round, int level,
                       int byte, int bits, bool drawing)
{
    if (!drawing) {
        ((LOCAL uint8_t *)tile->present)[level] = level != CAMBI_UNCOUNTED;
        return;
    }
    const uint32_t bitmap = cambi_number(tile, level) - 1 - round.first;
    if (bitmap < round.count)
        ((LOCAL uint8_t *)(tile->bitmaps + bitmap * area.stride))[byte] |= (uint8_t)bits;
}

DEVICE void cambi_scan_area(Work w, CambiArea area, CambiPlace place, CambiRound round,
                            LOCAL CambiScoreTile *tile, GLOBAL const uint16_t *levels, bool drawing)
{
    for (uint32_t i = w.item; i < (uint32_t)(area.rows * area.chunks); i += CAMBI_SCORE_GROUP) {
        const int row = (int)(i / area.chunks), chunk = (int)(i % area.chunks);
        const int x = place.left - area.lead + chunk * CAMBI_CHUNK;
        const int y = place.top - area.radius + row;
        if (x < 0 || x >= place.pitch || y < 0 || y >= place.height)
            continue;

        const u32x4 v = *(GLOBAL const u32x4 *)(levels + y * place.pitch + x);
        const int byte = (chunk / 4 * area.rows + row) * 4 + chunk % 4;
        const uint32_t twice = byte_perm(v.x, 0, 0x1010);
        if (((v.x ^ twice) | (v.y ^ twice) | (v.z ^ twice) | (v.w ^ twice)) == 0) {
            cambi_note(tile, area, round, (int)(twice >> 16), byte, 0xff, drawing);
            continue;
        }
        const uint32_t pairs[4] = {v.x, v.y, v.z, v.w};
        UNROLL
        for (int k = 0; k < CAMBI_CHUNK; k++)
            cambi_note(tile, area, round, (int)(pairs[k / 2] >> k % 2 * 16 & 0xffff), byte, 1 << k,
                       drawing);
    }
}

/* Numbers the levels that need a bitmap, and returns how many there are. The numbering depends on
 * timing, but no count depends on the numbering. */
DEVICE uint32_t cambi_number_levels(Work w, CambiScoreArgs args, CambiPlace place,
                                    LOCAL CambiScoreTile *tile, GLOBAL const uint16_t *levels)
{
    const u32x4 zeros = {0, 0, 0, 0};
    const CambiRound none = {0, 0};
    if (w.item < CAMBI_LEVEL_VECTORS)
        tile->present[w.item] = tile->numbers[w.item] =
            tile->numbers[CAMBI_LEVEL_VECTORS + w.item] = zeros;
    if (w.item == 0)
        tile->numbered = tile->listed = 0;
    barrier(w);
    cambi_scan_area(w, args.area, place, none, tile, levels, false);
    barrier(w);

    LOCAL const uint8_t *present = (LOCAL const uint8_t *)tile->present;
    for (int level = args.counted.low + w.item; level <= args.counted.high;
         level += CAMBI_SCORE_GROUP) {
        if (!present[level])
            continue;
        int near = 0;
        for (int step = 1; step <= args.step_count; step++)
            near |= present[level - step] | present[level + step];
        if (near)
            ((LOCAL uint16_t *)tile->numbers)[level] =
                (uint16_t)(atomic_add_local(&tile->numbered, 1) + 1);
    }
    barrier(w);
    return tile->numbered;
}

/* Counts one level around each pixel of the strip, and keeps the counts that this batch needs. */
DEVICE void cambi_count_level(Work w, CambiArea area, LOCAL CambiScoreTile *tile, uint32_t bitmap,
                              int level, PRIVATE const int *own, int steps_done)
{
    const int x = area.lead + w.item % CAMBI_TILE, span = 2 * area.radius;
    LOCAL const uint32_t *rows =
        tile->bitmaps + bitmap * area.stride + w.item / CAMBI_TILE * CAMBI_STRIP;
    int counts[CAMBI_STRIP] = {0};

    for (int word = 0; word < area.words; word++, rows += area.rows) {
        const int first = x - area.radius - 32 * word;
        const uint32_t bits = cambi_window_bits(first, first + span);
        int sum = 0;
        for (int y = 0; y < span; y += 2)
            sum += popcount32(rows[y] & bits) + popcount32(rows[y + 1] & bits);
        UNROLL
        for (int k = 0; k < CAMBI_STRIP; k++) {
            sum += popcount32(rows[span + k] & bits);
            counts[k] += sum;
            sum -= popcount32(rows[k] & bits);
        }
    }
    UNROLL
    for (int k = 0; k < CAMBI_STRIP; k++) {
        const int step = iabs(level - own[k]);
        if (step == 0)
            tile->counts[0][k][w.item] = (uint16_t)counts[k];
        if ((uint32_t)(step - steps_done - 1) < CAMBI_BATCH) {
            LOCAL uint16_t *larger = &tile->counts[step - steps_done][k][w.item];
            *larger = (uint16_t)imax(*larger, counts[k]);
        }
    }
}

/* Counts every level of this round that is within a step of some pixel of the strip. The search for
 * the next such level is an inner loop of its own, so that neighbouring items reach the costly
 * counting together, each with its own level. */
DEVICE void cambi_count_round(Work w, CambiScoreArgs args, CambiRound round,
                              LOCAL CambiScoreTile *tile, PRIVATE const int *own, int steps_done)
{
    const int reach = imin(steps_done + CAMBI_BATCH, args.step_count);
    int level = 0, end = 0;
    for (;;) {
        uint32_t bitmap = ~0u;
        while (bitmap >= round.count) {
            if (++level > end) {
                uint32_t ahead = CAMBI_LEVELS;
                UNROLL
                for (int k = 0; k < CAMBI_STRIP; k++)
                    ahead = umin(ahead, (uint32_t)(own[k] + reach - level));
                if (ahead == CAMBI_LEVELS)
                    break;
                end = level + (int)ahead;
                level = imax(level, end - 2 * reach);
            }
            bitmap = cambi_number(tile, level) - 1 - round.first;
        }
        if (bitmap >= round.count)
            return;
        cambi_count_level(w, args.area, tile, bitmap, level, own, steps_done);
    }
}

DEVICE void cambi_count_batch(Work w, CambiScoreArgs args, CambiPlace place, uint32_t numbered,
                              LOCAL CambiScoreTile *tile, GLOBAL const uint16_t *levels,
                              PRIVATE const int *own, int steps_done)
{
    UNROLL
    for (int i = 0; i < CAMBI_BATCH * CAMBI_STRIP; i++)
        tile->counts[1 + i / CAMBI_STRIP][i % CAMBI_STRIP][w.item] = 0;

    CambiRound round;
    for (round.first = 0; round.first < numbered; round.first += args.area.bitmaps) {
        round.count = umin(args.area.bitmaps, numbered - round.first);
        if (steps_done == 0 || round.count < numbered) {
            barrier(w);
            for (uint32_t i = w.item; i < round.count * args.area.stride; i += CAMBI_SCORE_GROUP)
                tile->bitmaps[i] = 0;
            barrier(w);
            cambi_scan_area(w, args.area, place, round, tile, levels, true);
            barrier(w);
        }
        cambi_count_round(w, args, round, tile, own, steps_done);
    }
}

/* Adds the strip's contrasts other than 0 to its scale's list, in no particular order. */
DEVICE void cambi_list(Work w, LOCAL CambiScoreTile *tile, PRIVATE const float *contrasts,
                       GLOBAL float *list, GLOBAL uint32_t *listed)
{
    uint32_t count = 0;
    UNROLL
    for (int k = 0; k < CAMBI_STRIP; k++)
        count += contrasts[k] > 0;
    uint32_t at = count ? atomic_add_local(&tile->listed, count) : 0;
    barrier(w);
    if (w.item == 0)
        tile->list_start = atomic_add_global(listed, tile->listed);
    barrier(w);

    at += tile->list_start;
    UNROLL
    for (int k = 0; k < CAMBI_STRIP; k++)
        if (contrasts[k] > 0)
            list[at++] = contrasts[k];
}

DEVICE void cambi_score(Work w, CambiScoreArgs args, LOCAL CambiScoreTile *tile,
                        GLOBAL const CambiTables *tables, GLOBAL const float *reciprocals,
                        GLOBAL const uint16_t *levels, GLOBAL float *lists,
                        GLOBAL CambiTally *tally, GLOBAL float *totals)
{
    const CambiPlace place = cambi_place(w.group_x, tables);
    GLOBAL const CambiLayer *layer = &tables->layers[place.scale];
    levels += layer->offset;
    const uint32_t numbered = cambi_number_levels(w, args, place, tile, levels);
    if (!numbered)
        return;

    const int x = place.left + w.item % CAMBI_TILE;
    const int y = place.top + w.item / CAMBI_TILE * CAMBI_STRIP;
    int own[CAMBI_STRIP];
    float contrasts[CAMBI_STRIP];
    UNROLL
    for (int k = 0; k < CAMBI_STRIP; k++) {
        const bool inside = x < place.width && y + k < place.height;
        const int level = inside ? levels[(y + k) * place.pitch + x] : CAMBI_UNCOUNTED;
        own[k] = cambi_number(tile, level) ? level : CAMBI_NO_LEVEL;
        contrasts[k] = 0;
    }

    for (int done = 0; done < args.step_count; done += CAMBI_BATCH) {
        cambi_count_batch(w, args, place, numbered, tile, levels, own, done);
        for (int i = 0; i < CAMBI_BATCH; i++) {
            const CambiRange visible = {tables->steps[done + i].visible.low,
                                        tables->steps[done + i].visible.high};
            const float weight = tables->steps[done + i].weight;
            UNROLL
            for (int k = 0; k < CAMBI_STRIP; k++) {
                const int other = tile->counts[1 + i][k][w.item];
                if (!other || !cambi_within(own[k], visible))
                    continue;
                const float c =
                    cambi_contrast(weight, tile->counts[0][k][w.item], other, reciprocals);
                contrasts[k] = c > contrasts[k] ? c : contrasts[k];
            }
        }
    }

    if (args.heat) {
        GLOBAL float *heat = totals + args.heat + layer->heat;
        UNROLL
        for (int k = 0; k < CAMBI_STRIP; k++)
            if (contrasts[k] > 0)
                heat[(y + k) * place.width + x] = contrasts[k];
    }
    cambi_list(w, tile, contrasts, lists + layer->offset, &tally->listed[place.scale]);
}
