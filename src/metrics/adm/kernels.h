/* ADM on a device: one fused launch for each scale, which adds to 64-bit totals for each row of the
 * window, and one launch that rounds and adds those rows. */
#ifndef FV_METRICS_ADM_KERNELS_H
#define FV_METRICS_ADM_KERNELS_H

#include "metrics/adm/tiles.h"

/* What a scale reads: two planes of samples, or pairs of 16-bit or 32-bit coefficients. */
enum { FROM_U8, FROM_U16, FROM_PAIRS16, FROM_PAIRS32 };

enum {
    TILE_SUMS = (1 + ADM_PARTS) * ADM_BANDS,
    TILE_ROWS = ADM_TILE_HEIGHT - 2,
    TILE_COLUMNS = ADM_TILE_WIDTH - 2,
};

STATIC_ASSERT(TILE_SUMS *TILE_ROWS <= ADM_GROUP, "an item for each sum of each row");

typedef struct AdmTile {
    uint32_t neighbour[ADM_PARTS][ADM_TILE_HEIGHT][ADM_TILE_WIDTH];
    /* What is to be cubed. The odd pitch keeps items that walk along rows in different banks. */
    int32_t sizes[TILE_SUMS * TILE_ROWS][TILE_COLUMNS + 1];
} AdmTile;

typedef struct AdmRoundTile {
    uint64_t total;
} AdmRoundTile;

typedef struct Pair {
    int32_t ref, dis;
} Pair;

/* The coefficients of one position. */
typedef struct Wavelet {
    Pair approximation, detail[ADM_BANDS];
} Wavelet;

DEVICE Pair load_pair(GLOBAL const uint8_t *ref, GLOBAL const uint8_t *dis, int x, int from)
{
    Pair pair;
    if (from == FROM_U8) {
        pair.ref = ref[x];
        pair.dis = dis[x];
    } else if (from == FROM_U16) {
        pair.ref = ((GLOBAL const uint16_t *)ref)[x];
        pair.dis = ((GLOBAL const uint16_t *)dis)[x];
    } else if (from == FROM_PAIRS16) {
        const uint32_t both = ((GLOBAL const uint32_t *)ref)[x];
        pair.ref = (int16_t)both;
        pair.dis = (int32_t)both >> 16;
    } else {
        const u32x2 both = ((GLOBAL const u32x2 *)ref)[x];
        pair.ref = (int32_t)both.x;
        pair.dis = (int32_t)both.y;
    }
    return pair;
}

DEVICE Pair filter_pairs(PRIVATE const Pair *in, bool high, bool wide, int shift)
{
    Pair out;
    out.ref = adm_filter(in[0].ref, in[1].ref, in[2].ref, in[3].ref, high, wide, shift);
    out.dis = adm_filter(in[0].dis, in[1].dis, in[2].dis, in[3].dis, high, wide, shift);
    return out;
}

/* Each item filters its own 4x4 inputs. That doubles the column pass, but needs no barrier.
 * `inside` promises that no column is mirrored, which makes their offsets constants. */
DEVICE Wavelet transform(AdmScaleArgs args, GLOBAL const uint8_t *ref, GLOBAL const uint8_t *dis,
                         int x, int y, int from, bool inside)
{
    const bool deep = from >= FROM_PAIRS16, wide = from == FROM_PAIRS32;
    const int column_shift = from == FROM_U8 ? 8 : wide ? 16 : deep ? 0 : args.column_shift;
    const int row_shift = !deep ? 16 : wide ? args.row_shift : 15;
    const int centre = deep ? 0 : from == FROM_U8 ? 128 : args.centre;
    const int left = inside ? 2 * x - 1 - args.input_x : 0;

    uint64_t row[ADM_TAPS];
    UNROLL
    for (int tap = 0; tap < ADM_TAPS; tap++) {
        const uint32_t index = (uint32_t)adm_tile_input(args.y, y, tap, args.input_y);
        row[tap] = (uint64_t)(index * (uint32_t)args.input_pitch + (uint32_t)left) << from;
    }

    Pair low[ADM_TAPS], high[ADM_TAPS];
    UNROLL
    for (int i = 0; i < ADM_TAPS; i++) {
        const int column = inside ? i : adm_tile_input(args.x, x, i, args.input_x);
        Pair in[ADM_TAPS];
        UNROLL
        for (int tap = 0; tap < ADM_TAPS; tap++) {
            in[tap] = load_pair(ref + row[tap], dis + row[tap], column, from);
            in[tap].ref -= centre;
            in[tap].dis -= centre;
        }
        low[i] = filter_pairs(in, false, wide, column_shift);
        high[i] = filter_pairs(in, true, wide, column_shift);
    }

    Wavelet out;
    out.approximation = filter_pairs(low, false, deep, row_shift);
    out.detail[BAND_H] = filter_pairs(high, false, deep, row_shift);
    out.detail[BAND_V] = filter_pairs(low, true, deep, row_shift);
    out.detail[BAND_D] = filter_pairs(high, true, deep, row_shift);
    return out;
}

DEVICE void store_approximation(AdmScaleArgs args, GLOBAL uint8_t *band, int x, int y, Pair pair,
                                bool deep)
{
    const int at = (y - args.y.needed.first) * span_length(args.x.needed) + x - args.x.needed.first;
    if (deep) {
        u32x2 both;
        both.x = (uint32_t)pair.ref;
        both.y = (uint32_t)pair.dis;
        ((GLOBAL u32x2 *)band)[at] = both;
    } else {
        ((GLOBAL uint32_t *)band)[at] = byte_perm((uint32_t)pair.ref, (uint32_t)pair.dis, 0x5410);
    }
}

/* Each item adds the cubes of one row of the tile, for one of the sums from `first` to `end`. */
DEVICE void add_rows(Work w, AdmScaleArgs args, LOCAL AdmTile *tile, GLOBAL const AdmScale *scale,
                     int variant, int first, int end, GLOBAL uint64_t *rows)
{
    const int slot = w.item / TILE_ROWS;
    const int y = adm_tile_position(args.y, ADM_TILE_HEIGHT, w.group_y, 1 + w.item % TILE_ROWS);
    if (slot < first || slot >= end || !span_has(args.y.window, y))
        return;

    const int sum = slot < ADM_BANDS ? slot : adm_sum_index(variant, 0, slot - ADM_BANDS);
    const CubeRule rule = adm_sum_rule(scale, sum);
    uint64_t total = 0;
    UNROLL
    for (int i = 0; i < TILE_COLUMNS; i++)
        total += adm_cube(tile->sizes[w.item][i], rule);
    if (total) {
        const int row = sum * span_length(args.y.window) + y - args.y.window.first;
        atomic_add_global64(rows + args.first_total + row, total);
    }
}

DEVICE void measure_tile(Work w, AdmScaleArgs args, LOCAL AdmTile *tile, GLOBAL const uint8_t *ref,
                         GLOBAL const uint8_t *dis, GLOBAL const AdmScale *scales,
                         GLOBAL uint8_t *approximation, GLOBAL uint64_t *rows, int from)
{
    const bool deep = from >= FROM_PAIRS16;
    const int column = (int)((uint32_t)w.item % ADM_TILE_WIDTH);
    const int row = (int)((uint32_t)w.item / ADM_TILE_WIDTH);
    const int x = adm_tile_position(args.x, ADM_TILE_WIDTH, w.group_x, column);
    const int y = adm_tile_position(args.y, ADM_TILE_HEIGHT, w.group_y, row);
    const bool owned = adm_tile_owns(ADM_TILE_WIDTH, column) && adm_tile_owns(ADM_TILE_HEIGHT, row);

    Wavelet wavelet = {{0, 0}, {{0, 0}, {0, 0}, {0, 0}}};
    if (adm_transforms(args.x, x) && adm_transforms(args.y, y)) {
        if (x > 0 && 2 * x + 2 < args.x.input)
            wavelet = transform(args, ref, dis, x, y, from, true);
        else
            wavelet = transform(args, ref, dis, x, y, from, false);
        if (owned && args.scale < ADM_SCALES - 1 && span_has(args.x.needed, x) &&
            span_has(args.y.needed, y))
            store_approximation(args, approximation, x, y, wavelet.approximation, deep);
    }
    if (!args.pooled || !adm_tile_pools(args.x, ADM_TILE_WIDTH, w.group_x) ||
        !adm_tile_pools(args.y, ADM_TILE_HEIGHT, w.group_y))
        return;

    const bool pooled = span_has(args.x.window, x);
    const bool aligned = args.needs_alignment &&
                         adm_aligned(wavelet.detail[BAND_H].ref, wavelet.detail[BAND_V].ref,
                                     wavelet.detail[BAND_H].dis, wavelet.detail[BAND_V].dis, deep);
    int32_t restored[ADM_BANDS];
    UNROLL
    for (int band = 0; band < ADM_BANDS; band++) {
        const Pair detail = wavelet.detail[band];
        restored[band] = adm_restore(detail.ref, detail.dis);
        if (owned)
            tile->sizes[band * TILE_ROWS + row - 1][column - 1] = pooled ? iabs(detail.ref) : 0;
    }

    GLOBAL const AdmScale *scale = scales + args.scale;
    int first_sum = 0; /* the reference's sums go with the first variant's */
    for (int v = 0; v < args.variants; v++) {
        const AdmVariant variant = scale->variant[v];
        if (!variant.parts)
            continue;

        uint32_t signal[ADM_PARTS][ADM_BANDS], neighbour[ADM_PARTS] = {0, 0};
        uint32_t mask[ADM_PARTS] = {0, 0};
        UNROLL
        for (int band = 0; band < ADM_BANDS; band++) {
            const int32_t whole = wavelet.detail[band].dis;
            const int32_t kept =
                aligned ? adm_enhance(restored[band], whole, variant.gain) : restored[band];
            UNROLL
            for (int part = 0; part < ADM_PARTS; part++) {
                const int32_t value = part == PART_RESTORED ? kept : whole - kept;
                const uint32_t masker = adm_masker(value, variant.weight[band], band, deep);
                signal[part][band] = adm_signal(value, variant.weight[band], deep);
                neighbour[part] += adm_mask_share(masker, false, deep);
                mask[part] += adm_mask_share(masker, true, deep);
            }
        }
        UNROLL
        for (int part = 0; part < ADM_PARTS; part++)
            tile->neighbour[part][row][column] = neighbour[part];
        barrier(w);

        if (owned) {
            UNROLL
            for (int part = 0; part < ADM_PARTS; part++) {
                UNROLL
                for (int i = 0; i < 9; i++)
                    if (i != 4)
                        mask[part] += tile->neighbour[part][row - 1 + i / 3][column - 1 + i % 3];
                UNROLL
                for (int band = 0; band < ADM_BANDS; band++) {
                    const int32_t size =
                        adm_unmasked(signal[1 - part][band], mask[part], band, deep);
                    tile->sizes[adm_sum_index(0, 1 - part, band) * TILE_ROWS + row - 1]
                               [column - 1] = pooled ? size : 0;
                }
            }
        }
        barrier(w);

        add_rows(w, args, tile, scale, v, first_sum, (1 + variant.parts) * ADM_BANDS, rows);
        first_sum = ADM_BANDS;
    }
}

DEVICE void adm_first_8(Work w, AdmScaleArgs args, LOCAL AdmTile *tile, GLOBAL const uint8_t *ref,
                        GLOBAL const uint8_t *dis, GLOBAL const AdmScale *scales,
                        GLOBAL uint8_t *approximation, GLOBAL uint64_t *rows)
{
    measure_tile(w, args, tile, ref, dis, scales, approximation, rows, FROM_U8);
}

DEVICE void adm_first_16(Work w, AdmScaleArgs args, LOCAL AdmTile *tile, GLOBAL const uint8_t *ref,
                         GLOBAL const uint8_t *dis, GLOBAL const AdmScale *scales,
                         GLOBAL uint8_t *approximation, GLOBAL uint64_t *rows)
{
    measure_tile(w, args, tile, ref, dis, scales, approximation, rows, FROM_U16);
}

DEVICE void adm_second(Work w, AdmScaleArgs args, LOCAL AdmTile *tile, GLOBAL const uint8_t *pairs,
                       GLOBAL const AdmScale *scales, GLOBAL uint8_t *approximation,
                       GLOBAL uint64_t *rows)
{
    measure_tile(w, args, tile, pairs, pairs, scales, approximation, rows, FROM_PAIRS16);
}

DEVICE void adm_deep(Work w, AdmScaleArgs args, LOCAL AdmTile *tile, GLOBAL const uint8_t *pairs,
                     GLOBAL const AdmScale *scales, GLOBAL uint8_t *approximation,
                     GLOBAL uint64_t *rows)
{
    measure_tile(w, args, tile, pairs, pairs, scales, approximation, rows, FROM_PAIRS32);
}

/* A group for each sum (x) of each scale (y). */
DEVICE void adm_round(Work w, AdmRoundArgs args, LOCAL AdmRoundTile *tile,
                      GLOBAL const AdmScale *scales, GLOBAL const uint64_t *rows,
                      GLOBAL uint64_t *totals)
{
    const int sum = w.group_x, height = span_length(scales[w.group_y].y.window);
    const int first = adm_first_total(scales, w.group_y, args.sums) + sum * height;
    const CubeRule rule = adm_sum_rule(scales + w.group_y, sum);

    uint64_t total = 0;
    for (int y = w.item; y < height; y += ADM_ROUND_GROUP)
        total += adm_round_row(rows[first + y], sum, rule);

    if (w.item == 0)
        tile->total = 0;
    barrier(w);
    group_add64(w, &tile->total, total);
    barrier(w);
    if (w.item == 0)
        totals[w.group_y * args.sums + sum] = tile->total;
}

#define KERNELS(K)                                                                                 \
    K(adm_first_8, AdmScaleArgs, AdmTile, ADM_GROUP, 5)                                            \
    K(adm_first_16, AdmScaleArgs, AdmTile, ADM_GROUP, 5)                                           \
    K(adm_second, AdmScaleArgs, AdmTile, ADM_GROUP, 4)                                             \
    K(adm_deep, AdmScaleArgs, AdmTile, ADM_GROUP, 4)                                               \
    K(adm_round, AdmRoundArgs, AdmRoundTile, ADM_ROUND_GROUP, 3)

#endif
