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

/* The coefficients of one picture at one position. */
typedef struct Wavelet {
    int32_t approximation, detail[ADM_BANDS];
} Wavelet;

/* `side` is 0 for the reference and 1 for the distorted picture. */
DEVICE int32_t load_input(GLOBAL const uint8_t *row, int x, int side, int from)
{
    if (from == FROM_U8)
        return row[x];
    if (from == FROM_U16)
        return ((GLOBAL const uint16_t *)row)[x];
    if (from == FROM_PAIRS16)
        return ((GLOBAL const int16_t *)row)[2 * x + side];
    const u32x2 both = ((GLOBAL const u32x2 *)row)[x];
    return (int32_t)(side ? both.y : both.x);
}

DEVICE int32_t filter_taps(PRIVATE const int32_t *in, bool high, bool wide, int shift)
{
    return adm_filter(in[0], in[1], in[2], in[3], high, wide, shift);
}

DEVICE uint32_t tap_pair(int first, int second)
{
    return (uint32_t)second << 16 | (uint16_t)first;
}

/* The vertical pass on 8-bit samples, for four columns at once. Each of the four rows is read as
 * two words, in which the columns start at byte `skip`. */
DEVICE void filter_byte_columns(GLOBAL const uint8_t *plane, PRIVATE const uint32_t *start,
                                uint32_t skip, PRIVATE int32_t *low, PRIVATE int32_t *high)
{
    uint32_t bytes[ADM_TAPS];
    UNROLL
    for (int tap = 0; tap < ADM_TAPS; tap++) {
        GLOBAL const uint32_t *words = (GLOBAL const uint32_t *)plane + (start[tap] >> 2);
        bytes[tap] = byte_perm(words[0], words[1], 0x3210 + 0x1111 * skip) ^ 0x80808080u;
    }
    UNROLL
    for (int i = 0; i < ADM_TAPS; i += 2) {
        const uint32_t front = byte_perm(bytes[0], bytes[1], i ? 0x7362 : 0x5140);
        const uint32_t back = byte_perm(bytes[2], bytes[3], i ? 0x7362 : 0x5140);
        UNROLL
        for (int pass = 0; pass < 2; pass++) {
            const uint32_t front_taps = pass ? tap_pair(HIGH0, HIGH1) : tap_pair(LOW0, LOW1);
            const uint32_t back_taps = pass ? tap_pair(HIGH2, HIGH3) : tap_pair(LOW2, LOW3);
            PRIVATE int32_t *out = pass ? high : low;
            out[i] = dot2_s16_s8_lo(back_taps, back, dot2_s16_s8_lo(front_taps, front, 128)) >> 8;
            out[i + 1] =
                dot2_s16_s8_hi(back_taps, back, dot2_s16_s8_hi(front_taps, front, 128)) >> 8;
        }
    }
}

/* The vertical pass on any input. Samples are centred by subtracting from the sums, modulo 2^32,
 * and not from each sample. */
DEVICE void filter_columns(AdmScaleArgs args, GLOBAL const uint8_t *plane, int side,
                           PRIVATE const uint32_t *start, PRIVATE const int *offset, int from,
                           PRIVATE int32_t *low, PRIVATE int32_t *high)
{
    UNROLL
    for (int i = 0; i < ADM_TAPS; i++) {
        int32_t in[ADM_TAPS];
        UNROLL
        for (int tap = 0; tap < ADM_TAPS; tap++)
            in[tap] = load_input(plane + ((uint64_t)start[tap] << from), offset[i], side, from);
        if (from >= FROM_PAIRS16) {
            const bool wide = from == FROM_PAIRS32;
            low[i] = filter_taps(in, false, wide, wide ? 16 : 0);
            high[i] = filter_taps(in, true, wide, wide ? 16 : 0);
            continue;
        }
        uint32_t low_sum = (uint32_t)args.centre * (uint32_t)(1 - LOW_SUM);
        uint32_t high_sum = (uint32_t)args.centre;
        UNROLL
        for (int tap = 0; tap < ADM_TAPS; tap++) {
            low_sum += (uint32_t)(in[tap] * adm_tap(tap, false));
            high_sum += (uint32_t)(in[tap] * adm_tap(tap, true));
        }
        low[i] = (int32_t)low_sum >> args.column_shift;
        high[i] = (int32_t)high_sum >> args.column_shift;
    }
}

/* Each item filters its own 4x4 inputs. That doubles the column pass, but needs no barrier. */
DEVICE Wavelet transform(AdmScaleArgs args, GLOBAL const uint8_t *plane, int side, int x, int y,
                         int from, bool straight)
{
    const bool deep = from >= FROM_PAIRS16;
    const int left = straight ? adm_tile_input(args.x, x, 0, args.input_x, true) : 0;
    uint32_t start[ADM_TAPS];
    int offset[ADM_TAPS];
    UNROLL
    for (int tap = 0; tap < ADM_TAPS; tap++) {
        const int row = adm_tile_input(args.y, y, tap, args.input_y, straight);
        start[tap] = (uint32_t)(row * args.input_pitch + left);
        offset[tap] = straight ? tap : adm_tile_input(args.x, x, tap, args.input_x, false);
    }

    int32_t low[ADM_TAPS], high[ADM_TAPS];
    if (from == FROM_U8 && straight) /* `left` is odd, so the four bytes are in two words */
        filter_byte_columns(plane, start, (uint32_t)left & 3, low, high);
    else
        filter_columns(args, plane, side, start, offset, from, low, high);

    const int shift = !deep ? 16 : from == FROM_PAIRS16 ? 15 : args.row_shift & 31;
    Wavelet out;
    out.approximation = filter_taps(low, false, deep, shift);
    out.detail[BAND_H] = filter_taps(high, false, deep, shift);
    out.detail[BAND_V] = filter_taps(low, true, deep, shift);
    out.detail[BAND_D] = filter_taps(high, true, deep, shift);
    return out;
}

DEVICE void store_approximation(AdmScaleArgs args, GLOBAL uint8_t *band, int x, int y, int32_t ref,
                                int32_t dis, bool deep)
{
    const int at = (y - args.y.needed.first) * span_length(args.x.needed) + x - args.x.needed.first;
    if (deep) {
        u32x2 both;
        both.x = (uint32_t)ref;
        both.y = (uint32_t)dis;
        ((GLOBAL u32x2 *)band)[at] = both;
    } else {
        ((GLOBAL uint32_t *)band)[at] = byte_perm((uint32_t)ref, (uint32_t)dis, 0x5410);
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

DEVICE void measure_tile(Work w, AdmScaleArgs args, LOCAL AdmTile *tile,
                         GLOBAL const uint8_t *ref_plane, GLOBAL const uint8_t *dis_plane,
                         GLOBAL const AdmScale *scales, GLOBAL uint8_t *approximation,
                         GLOBAL uint64_t *rows, int from)
{
    const bool deep = from >= FROM_PAIRS16;
    const int column = (int)((uint32_t)w.item % ADM_TILE_WIDTH);
    const int row = (int)((uint32_t)w.item / ADM_TILE_WIDTH);
    const int x = adm_tile_position(args.x, ADM_TILE_WIDTH, w.group_x, column);
    const int y = adm_tile_position(args.y, ADM_TILE_HEIGHT, w.group_y, row);
    const bool owned = adm_tile_owns(ADM_TILE_WIDTH, column) && adm_tile_owns(ADM_TILE_HEIGHT, row);

    Wavelet ref = {0, {0, 0, 0}}, dis = ref;
    if (adm_transforms(args.x, x) && adm_transforms(args.y, y)) {
        if (adm_reads_straight(args.x, x) && adm_reads_straight(args.y, y)) {
            ref = transform(args, ref_plane, 0, x, y, from, true);
            dis = transform(args, dis_plane, 1, x, y, from, true);
        } else {
            ref = transform(args, ref_plane, 0, x, y, from, false);
            dis = transform(args, dis_plane, 1, x, y, from, false);
        }
        if (owned && args.scale < ADM_SCALES - 1 && span_has(args.x.needed, x) &&
            span_has(args.y.needed, y))
            store_approximation(args, approximation, x, y, ref.approximation, dis.approximation,
                                deep);
    }
    if (!args.pooled || !adm_tile_pools(args.x, ADM_TILE_WIDTH, w.group_x) ||
        !adm_tile_pools(args.y, ADM_TILE_HEIGHT, w.group_y))
        return;

    const bool pooled = span_has(args.x.window, x);
    const bool aligned =
        args.needs_alignment && adm_aligned(ref.detail[BAND_H], ref.detail[BAND_V],
                                            dis.detail[BAND_H], dis.detail[BAND_V], deep);
    const bool faint = !deep && imax(imax(iabs(ref.detail[BAND_H]), iabs(ref.detail[BAND_V])),
                                     iabs(ref.detail[BAND_D])) <= MEDIAN_LIMIT;
    int32_t restored[ADM_BANDS];
    UNROLL
    for (int band = 0; band < ADM_BANDS; band++) {
        restored[band] = adm_median(ref.detail[band], dis.detail[band]);
        if (owned)
            tile->sizes[band * TILE_ROWS + row - 1][column - 1] =
                pooled ? iabs(ref.detail[band]) : 0;
    }
    if (!faint) {
        UNROLL
        for (int band = 0; band < ADM_BANDS; band++)
            restored[band] = adm_restore(ref.detail[band], dis.detail[band]);
    }

    GLOBAL const AdmScale *scale = scales + args.scale;
    int first_sum = 0; /* the reference's sums are added with the first variant's */
    for (int v = 0; v < args.variants; v++) {
        const AdmVariant variant = scale->variant[v];
        if (!variant.parts)
            continue;

        uint32_t signal[ADM_PARTS][ADM_BANDS], neighbour[ADM_PARTS] = {0, 0};
        uint32_t mask[ADM_PARTS] = {0, 0};
        UNROLL
        for (int band = 0; band < ADM_BANDS; band++) {
            const int32_t whole = dis.detail[band];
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
