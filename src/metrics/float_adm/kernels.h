/* Floating-point ADM on a device: one launch for each scale, on the fixed-point metric's tiles, and
 * one that adds up the strips' sums. */
#include "metrics/float_adm/math.h"

enum { FADM_INPUT_8BIT, FADM_INPUT_16BIT, FADM_INPUT_BAND };

typedef struct FadmTile {
    float masker[ADM_PARTS][ADM_GROUP];
    float term[FADM_SUMS][ADM_GROUP];
} FadmTile;

typedef struct FadmFoldTile {
    float column[FADM_FOLD];
} FadmFoldTile;

STATIC_ASSERT(FADM_SUMS *ADM_TILE_WIDTH <= ADM_GROUP, "an item adds up one column of one sum");

DEVICE float fadm_read(GLOBAL const FadmScale *scale, GLOBAL const uint8_t *input, size_t index,
                       int kind)
{
    if (kind == FADM_INPUT_BAND)
        return ((GLOBAL const float *)input)[2 * index];
    if (kind == FADM_INPUT_8BIT)
        return (float)(input[index] - 128);
    return (float)(((GLOBAL const uint16_t *)input)[index] - scale->centre) * scale->unit;
}

/* The detail at one position of one picture; also gives the approximation. */
DEVICE FadmBands fadm_transform(FadmArgs args, GLOBAL const FadmScale *scale,
                                GLOBAL const uint8_t *input, int x, int y, int kind,
                                PRIVATE float *approximation)
{
    float low[ADM_TAPS], high[ADM_TAPS];
    UNROLL
    for (int j = 0; j < ADM_TAPS; j++) {
        const int column = adm_tile_input(scale->x, x, j, args.input_x, false);
        float taps[ADM_TAPS];
        UNROLL
        for (int i = 0; i < ADM_TAPS; i++) {
            const int row = adm_tile_input(scale->y, y, i, args.input_y, false);
            taps[i] = fadm_read(scale, input, (size_t)row * args.input_pitch + column, kind);
        }
        low[j] = fadm_low_pass(taps);
        high[j] = fadm_high_pass(taps);
    }
    *approximation = fadm_low_pass(low);
    return fadm_detail(low, high);
}

/* Leaves an item's terms in the tile, or zeros if it does not pool. */
DEVICE void fadm_find_terms(Work w, LOCAL FadmTile *tile, FadmVariant variant, FadmBands ref,
                            FadmBands dis, bool pools)
{
    FadmPart parts[ADM_PARTS];
    fadm_decouple(ref, dis, variant, parts);
    UNROLL
    for (int p = 0; p < ADM_PARTS; p++)
        tile->masker[p][w.item] = parts[p].masker;
    barrier(w);

    UNROLL
    for (int p = 0; p < ADM_PARTS; p++) {
        float box[9];
        UNROLL
        for (int i = 0; i < 9; i++)
            box[i] =
                pools ? tile->masker[!p][w.item + (i / 3 - 1) * ADM_TILE_WIDTH + i % 3 - 1] : 0;
        const float mask = fadm_mask(box, variant.masking);
        UNROLL
        for (int b = 0; b < ADM_BANDS; b++)
            tile->term[p * ADM_BANDS + b][w.item] =
                pools ? fadm_masked_term(parts[p].signal.band[b], mask, variant.power) : 0;
    }
    UNROLL
    for (int b = 0; b < ADM_BANDS; b++)
        tile->term[PART_REFERENCE * ADM_BANDS + b][w.item] =
            pools ? fadm_reference_term(ref.band[b], variant.weight[b], variant.power) : 0;
    barrier(w);
}

DEVICE void fadm_add_strip(Work w, GLOBAL const FadmScale *scale, LOCAL const FadmTile *tile, int v,
                           GLOBAL float *partials)
{
    const int sum = w.item / ADM_TILE_WIDTH, column = w.item % ADM_TILE_WIDTH;
    const int x = adm_tile_position(scale->x, ADM_TILE_WIDTH, w.group_x, column);
    if (sum >= FADM_SUMS || !adm_tile_owns(ADM_TILE_WIDTH, column) || !span_has(scale->x.window, x))
        return;

    float total = 0;
    UNROLL
    for (int row = 1; row <= FADM_STRIP_ROWS; row++)
        total += tile->term[sum][row * ADM_TILE_WIDTH + column];
    const int strip =
        fadm_strip(scale->y, adm_tile_position(scale->y, ADM_TILE_HEIGHT, w.group_y, 1));
    partials[fadm_partial_index(scale, v * FADM_SUMS + sum, strip) + x - scale->x.window.first] =
        total;
}

DEVICE void fadm_scale(Work w, FadmArgs args, LOCAL FadmTile *tile, GLOBAL const uint8_t *ref_input,
                       GLOBAL const uint8_t *dis_input, GLOBAL const FadmScale *scales,
                       GLOBAL float *output, GLOBAL float *partials, int kind)
{
    GLOBAL const FadmScale *scale = &scales[args.scale];
    const int column = w.item % ADM_TILE_WIDTH, row = w.item / ADM_TILE_WIDTH;
    const int x = adm_tile_position(scale->x, ADM_TILE_WIDTH, w.group_x, column);
    const int y = adm_tile_position(scale->y, ADM_TILE_HEIGHT, w.group_y, row);
    const bool owns = adm_tile_owns(ADM_TILE_WIDTH, column) && adm_tile_owns(ADM_TILE_HEIGHT, row);

    FadmBands ref = {{0, 0, 0}}, dis = {{0, 0, 0}};
    if (adm_transforms(scale->x, x) && adm_transforms(scale->y, y)) {
        float ref_rest, dis_rest;
        ref = fadm_transform(args, scale, ref_input, x, y, kind, &ref_rest);
        dis = fadm_transform(args, scale, dis_input, x, y, kind, &dis_rest);
        if (args.scale < ADM_SCALES - 1 && owns && span_has(scale->x.needed, x) &&
            span_has(scale->y.needed, y)) {
            const size_t at = (size_t)(y - scale->y.needed.first) * span_length(scale->x.needed) +
                              (x - scale->x.needed.first);
            output[2 * at] = ref_rest;
            output[2 * at + 1] = dis_rest;
        }
    }
    if (!adm_tile_pools(scale->x, ADM_TILE_WIDTH, w.group_x) ||
        !adm_tile_pools(scale->y, ADM_TILE_HEIGHT, w.group_y))
        return;

    const bool pools = owns && span_has(scale->x.window, x) && span_has(scale->y.window, y);
    for (int v = 0; v < scale->variants; v++) {
        fadm_find_terms(w, tile, scale->variant[v], ref, dis, pools);
        fadm_add_strip(w, scale, tile, v, partials);
    }
}

DEVICE void fadm_first_8(Work w, FadmArgs args, LOCAL FadmTile *tile,
                         GLOBAL const FadmScale *scales, GLOBAL float *output,
                         GLOBAL float *partials, GLOBAL const uint8_t *ref,
                         GLOBAL const uint8_t *dis)
{
    fadm_scale(w, args, tile, ref, dis, scales, output, partials, FADM_INPUT_8BIT);
}

DEVICE void fadm_first_16(Work w, FadmArgs args, LOCAL FadmTile *tile,
                          GLOBAL const FadmScale *scales, GLOBAL float *output,
                          GLOBAL float *partials, GLOBAL const uint8_t *ref,
                          GLOBAL const uint8_t *dis)
{
    fadm_scale(w, args, tile, ref, dis, scales, output, partials, FADM_INPUT_16BIT);
}

DEVICE void fadm_deep(Work w, FadmArgs args, LOCAL FadmTile *tile, GLOBAL const FadmScale *scales,
                      GLOBAL float *output, GLOBAL float *partials, GLOBAL const uint8_t *pairs)
{
    fadm_scale(w, args, tile, pairs, pairs + sizeof(float), scales, output, partials,
               FADM_INPUT_BAND);
}

/* One group for each sum of each variant, across, and each scale, down. */
DEVICE void fadm_fold(Work w, FadmArgs args, LOCAL FadmFoldTile *tile,
                      GLOBAL const FadmScale *scales, GLOBAL const float *partials,
                      GLOBAL FadmTotals *totals)
{
    const int s = args.scale + w.group_y;
    GLOBAL const FadmScale *scale = &scales[s];
    GLOBAL const float *first = partials + fadm_partial_index(scale, w.group_x, 0);
    const int width = span_length(scale->x.window), strips = fadm_strip_count(scale->y);

    float folded = 0;
    for (int x = w.item; x < width; x += FADM_FOLD) {
        float column = 0;
        for (int strip = 0; strip < strips; strip++)
            column += first[strip * width + x];
        folded += column;
    }
    tile->column[w.item] = folded;
    barrier(w);

    if (w.item == 0) {
        float sum = 0;
        for (int x = 0; x < FADM_FOLD; x++)
            sum += tile->column[x];
        totals->sum[s][w.group_x / FADM_SUMS][w.group_x % FADM_SUMS] = sum;
    }
}

#define KERNELS(K)                                                                                 \
    K(fadm_first_8, FadmArgs, FadmTile, ADM_GROUP, 5)                                              \
    K(fadm_first_16, FadmArgs, FadmTile, ADM_GROUP, 5)                                             \
    K(fadm_deep, FadmArgs, FadmTile, ADM_GROUP, 4)                                                 \
    K(fadm_fold, FadmArgs, FadmFoldTile, FADM_FOLD, 3)

#define KERNEL_SHAPES(S) S(fadm_first_8, 16, 256) S(fadm_first_16, 16, 256) S(fadm_deep, 16, 256)
