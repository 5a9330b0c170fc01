/* SSIMULACRA 2 in two launches: one makes every layer from the samples, and one compares them all.
 * Between them, a layer holds the pictures' sum and difference, side by side for each pixel. */
#include "metrics/ssimulacra2/math.h"
#include "ops/colour/light_quad.h"

/* The group's part of a scale, in linear RGB of both sides; odd and even scales take turns. */
typedef struct PyramidTile {
    float rgb[2][6][PYRAMID_SIDE][PYRAMID_SIDE];
} PyramidTile;

/* `rgb` holds the reference's pixel, then the distorted one. `layers` are those of its scale. */
DEVICE void ssimulacra_store(GLOBAL u32x2 *planes, GLOBAL const SsimulacraLayer *layers, int x,
                             int y, PRIVATE const float *rgb)
{
    float ref[XYB_CHANNELS], dis[XYB_CHANNELS];
    ssimulacra_to_xyb(rgb, layers->may_be_negative, layers[CHANNEL_B].cells > 0, ref);
    ssimulacra_to_xyb(rgb + 3, layers->may_be_negative, layers[CHANNEL_B].cells > 0, dis);
    UNROLL
    for (int c = 0; c < XYB_CHANNELS; c++) {
        u32x2 pair;
        pair.x = float_bits(ref[c] + dis[c]);
        pair.y = float_bits(ref[c] - dis[c]);
        if (layers[c].cells)
            planes[layers[c].offset + (uint32_t)(y * layers->width + x)] = pair;
    }
}

/* Stores the 2x2 pixels of the picture under (x, y) of scale 1, and gives their mean. */
DEVICE void ssimulacra_first_scale(GLOBAL u32x2 *planes, GLOBAL const SsimulacraLayer *layers,
                                   int x, int y, Quad ref, Quad dis, PRIVATE float *mean)
{
    float rgb[4][6];
    UNROLL
    for (int i = 0; i < 4; i++) {
        const Rgb a = ref.at[i / 2][i % 2], b = dis.at[i / 2][i % 2];
        const float pixel[6] = {a.r, a.g, a.b, b.r, b.g, b.b};
        if (2 * x + i % 2 < layers->width && 2 * y + i / 2 < layers->height)
            ssimulacra_store(planes, layers, 2 * x + i % 2, 2 * y + i / 2, pixel);
        UNROLL
        for (int plane = 0; plane < 6; plane++)
            rgb[i][plane] = pixel[plane];
    }
    UNROLL
    for (int plane = 0; plane < 6; plane++)
        mean[plane] = mean_of_four(rgb[0][plane], rgb[1][plane], rgb[2][plane], rgb[3][plane]);
}

/* Computes pixel (x, y) of the group's part of a scale, from its part of the scale before, in which
 * the picture's last pixel is (last_x, last_y). */
DEVICE void ssimulacra_halve(LOCAL const PyramidTile *tile, int from, int x, int y, int last_x,
                             int last_y, PRIVATE float *mean)
{
    const int left = 2 * x, right = imin(2 * x + 1, last_x);
    UNROLL
    for (int plane = 0; plane < 6; plane++) {
        LOCAL const float *upper = tile->rgb[from][plane][2 * y];
        LOCAL const float *lower = tile->rgb[from][plane][imin(2 * y + 1, last_y)];
        mean[plane] = mean_of_four(upper[left], upper[right], lower[left], lower[right]);
    }
}

DEVICE void ssimulacra_pyramid(Work w, ColourArgs args, LOCAL PyramidTile *tile,
                               GLOBAL const uint8_t *ref_y, GLOBAL const uint8_t *ref_cb,
                               GLOBAL const uint8_t *ref_cr, GLOBAL const uint8_t *dis_y,
                               GLOBAL const uint8_t *dis_cb, GLOBAL const uint8_t *dis_cr,
                               GLOBAL const SsimulacraLayer *layers, GLOBAL u32x2 *planes)
{
    args.bicubic = 1; /* already so; lets the compiler drop the other paths */
    UNROLL
    for (int scale = 1; scale < SSIMULACRA_SCALES; scale++) {
        const int side = 2 * PYRAMID_SIDE >> scale, column = w.item % side, row = w.item / side;
        const int left = w.group_x * side, top = w.group_y * side, x = left + column, y = top + row;
        GLOBAL const SsimulacraLayer *before = layers + (scale - 1) * XYB_CHANNELS;
        if (row < side && 2 * x < before->width && 2 * y < before->height) {
            float mean[6];
            if (scale == 1)
                ssimulacra_first_scale(
                    planes, before, x, y, light_quad(&args, ref_y, ref_cb, ref_cr, 2 * x, 2 * y),
                    light_quad(&args, dis_y, dis_cb, dis_cr, 2 * x, 2 * y), mean);
            else
                ssimulacra_halve(tile, (scale - 1) % 2, column, row, before->width - 1 - 2 * left,
                                 before->height - 1 - 2 * top, mean);
            UNROLL
            for (int plane = 0; plane < 6; plane++)
                tile->rgb[scale % 2][plane][row][column] = mean[plane];
            ssimulacra_store(planes, before + XYB_CHANNELS, x, y, mean);
        }
        barrier(w);
    }
}

/* One band of a cell and its halo, after the vertical blur. At the end of the kernel, its first
 * rows are reused for the sums of the columns. */
typedef struct CompareTile {
    float planes[BLURRED_PLANES][SSIMULACRA_BAND][COMPARE_GROUP];
} CompareTile;

/* Blurs column x of a band into the tile, and keeps its pixels. */
DEVICE void ssimulacra_blur_down(Work w, LOCAL CompareTile *tile, GLOBAL const u32x2 *plane,
                                 int width, int height, int x, int top, PRIVATE float *sums,
                                 PRIVATE float *differences)
{
    UNROLL
    for (int i = 0; i < SSIMULACRA_BAND + 2 * SSIMULACRA_RADIUS; i++) {
        const int y = top + i - SSIMULACRA_RADIUS;
        u32x2 pair;
        pair.x = pair.y = 0;
        if (x >= 0 && x < width && y >= 0 && y < height)
            pair = plane[y * width + x];
        sums[i] = bits_float(pair.x);
        differences[i] = bits_float(pair.y);
    }
    UNROLL
    for (int i = 0; i < BLURRED_PLANES; i++) {
        float column[2 * SSIMULACRA_BAND];
        UNROLL
        for (int y = 0; y < 2 * SSIMULACRA_BAND; y++) {
            const float value =
                i == BLURRED_SUM || i == BLURRED_SUM_SQUARE ? sums[y] : differences[y];
            column[y] = i < BLURRED_SUM_SQUARE ? value : value * value;
        }
        UNROLL
        for (int y = 0; y < SSIMULACRA_BAND; y++)
            tile->planes[i][y][w.item] = ssimulacra_blur(column + y);
    }
}

DEVICE float ssimulacra_blur_across(LOCAL const float *centre)
{
    float window[2 * SSIMULACRA_RADIUS + 1];
    UNROLL
    for (int i = 0; i <= 2 * SSIMULACRA_RADIUS; i++)
        window[i] = centre[i - SSIMULACRA_RADIUS];
    return ssimulacra_blur(window);
}

/* A group takes a cell, and an item a column. Groups count through the cells of all layers. */
DEVICE void ssimulacra_compare(Work w, SsimulacraArgs args, LOCAL CompareTile *tile,
                               GLOBAL const SsimulacraLayer *layers, GLOBAL const u32x2 *planes,
                               GLOBAL SsimulacraTotals *totals)
{
    int index = 0, cell = w.group_x;
    for (; cell >= layers[index].cells; index++)
        cell -= layers[index].cells;
    GLOBAL const SsimulacraLayer *layer = layers + index;
    GLOBAL float *map = (GLOBAL float *)(totals + 1) + (args.wants_maps ? layer->offset : 0);
    const int width = layer->width, height = layer->height, across = ceil_div(width, CELL_WIDTH);
    const int left = cell % across * CELL_WIDTH, first = cell / across * CELL_HEIGHT;
    const int x = left + w.item - SSIMULACRA_RADIUS, columns = imin(CELL_WIDTH, width - left);
    const bool in_cell = x >= left && x < left + columns;

    float column_sums[SSIMULACRA_SUMS] = {0};
    for (int top = first; top < imin(first + CELL_HEIGHT, height); top += SSIMULACRA_BAND) {
        float sums[2 * SSIMULACRA_BAND], differences[2 * SSIMULACRA_BAND];
        ssimulacra_blur_down(w, tile, planes + layer->offset, width, height, x, top, sums,
                             differences);
        barrier(w);
        UNROLL
        for (int y = 0; y < SSIMULACRA_BAND; y++) {
            if (!in_cell || top + y >= height)
                continue;
            float blurred[BLURRED_PLANES], errors[ERROR_KINDS];
            UNROLL
            for (int i = 0; i < BLURRED_PLANES; i++)
                blurred[i] = ssimulacra_blur_across(&tile->planes[i][y][w.item]);
            ssimulacra_errors(sums[SSIMULACRA_RADIUS + y], differences[SSIMULACRA_RADIUS + y],
                              blurred, errors);
            ssimulacra_accumulate(errors, column_sums);
            if (args.wants_maps)
                map[(top + y) * width + x] = ssimulacra_weigh(errors, layer);
        }
        barrier(w);
    }

    UNROLL
    for (int i = 0; i < SSIMULACRA_SUMS; i++)
        tile->planes[0][i][w.item] = column_sums[i];
    barrier(w);
    if (w.item < SSIMULACRA_SUMS)
        add_cell(&totals->sums[index][w.item], &tile->planes[0][w.item][SSIMULACRA_RADIUS],
                 columns);
}

#define KERNELS(K)                                                                                 \
    K(ssimulacra_pyramid, ColourArgs, PyramidTile, PYRAMID_GROUP, 8)                               \
    K(ssimulacra_compare, SsimulacraArgs, CompareTile, COMPARE_GROUP, 3)

#define KERNEL_SHAPES(S) S(ssimulacra_pyramid, 16, 256) S(ssimulacra_compare, 16, 256)
