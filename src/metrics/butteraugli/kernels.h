/* Butteraugli on a device: a launch for each side's receptors, one for each stage and the map of
 * each level, and one that merges and pools the maps. An item takes one column of a band. */
#include "metrics/butteraugli/math.h"
#include "ops/colour/light_quad.h"

/* A pixel in a tile whose rows have BUTTERAUGLI_GROUP columns. */
typedef LOCAL const float *Around;

DEVICE float around_at(Around around, int dx, int dy)
{
    return around[dy * BUTTERAUGLI_GROUP + dx];
}

#include "metrics/butteraugli/lines.h"

DEVICE size_t plane_size(int width, int height)
{
    return (size_t)butteraugli_pitch(width) * (size_t)height;
}

/* An item takes 2x2 pixels of one side. */
DEVICE void butteraugli_receptors(Work w, ReceptorArgs args, LOCAL NoLocal *unused,
                                  GLOBAL const uint8_t *luma, GLOBAL const uint8_t *cb,
                                  GLOBAL const uint8_t *cr, GLOBAL float *full_size,
                                  GLOBAL float *half_size)
{
    (void)unused;
    const int width = args.colour.width, height = args.colour.height;
    const int half_width = ceil_div(width, 2), half_height = ceil_div(height, 2);
    const int x = w.group_x * RECEPTOR_QUADS_ACROSS + w.item % RECEPTOR_QUADS_ACROSS;
    const int y = w.group_y * RECEPTOR_QUADS_DOWN + w.item / RECEPTOR_QUADS_ACROSS;
    if (x >= half_width || y >= half_height)
        return;

    args.colour.bicubic = 1; /* already so; lets the compiler drop the other paths */
    const Quad quad = light_quad(&args.colour, luma, cb, cr, 2 * x, 2 * y);
    float signal[4][3];
    UNROLL
    for (int i = 0; i < 4; i++) {
        signal[i][0] = quad.at[i / 2][i % 2].r;
        signal[i][1] = quad.at[i / 2][i % 2].g;
        signal[i][2] = quad.at[i / 2][i % 2].b;
    }
    UNROLL
    for (int i = 0; i < 3; i++) {
        const int plane = 3 * args.side + i;
        GLOBAL float *to = full_size + plane * plane_size(width, height) + 2 * x;
        UNROLL
        for (int row = 0; row < 2; row++) {
            u32x2 pair;
            pair.x = float_bits(signal[2 * row][i]);
            pair.y = float_bits(signal[2 * row + 1][i]);
            if (2 * y + row < height)
                *(GLOBAL u32x2 *)(to + (2 * y + row) * butteraugli_pitch(width)) = pair;
        }
        half_size[plane * plane_size(half_width, half_height) + y * butteraugli_pitch(half_width) +
                  x] = mean_of_four(signal[0][i], signal[1][i], signal[2][i], signal[3][i]);
    }
}

/* In the next functions, `stage` is a constant. A tile holds one band of each plane after the
 * vertical blur. It starts the blur's radius to the left of the group's first column. */

DEVICE void butteraugli_blur_down(int stage, ButteraugliArgs args, GLOBAL const float *plane, int x,
                                  int top, LOCAL float *to)
{
    const int radius = butteraugli_shape(stage).radius, pitch = butteraugli_pitch(args.width);
    const bool inside = x >= 0 && x < args.width;
    float column[BUTTERAUGLI_BAND + 2 * BUTTERAUGLI_MAX_RADIUS];
    UNROLL
    for (int i = 0; i < BUTTERAUGLI_BAND + 2 * radius; i++) {
        const int y = top + i - radius;
        if (stage == STAGE_ADAPT)
            column[i] =
                plane[mirror_with_edge(y, args.height) * pitch + mirror_with_edge(x, args.width)];
        else
            column[i] = inside && y >= 0 && y < args.height ? plane[y * pitch + x] : 0;
    }
    UNROLL
    for (int y = 0; y < BUTTERAUGLI_BAND; y++)
        to[y * butteraugli_group(stage)] = butteraugli_blur(stage, column + y);
}

DEVICE float butteraugli_blur_across(int stage, LOCAL const float *from)
{
    const int radius = butteraugli_shape(stage).radius;
    float window[2 * BUTTERAUGLI_MAX_RADIUS + 1];
    UNROLL
    for (int i = 0; i <= 2 * radius; i++)
        window[i] = from[i];
    return butteraugli_blur(stage, window);
}

DEVICE void butteraugli_run_stage(int stage, Work w, ButteraugliArgs args, LOCAL float *tile,
                                  GLOBAL const float *from, GLOBAL float *to, GLOBAL float *terms,
                                  GLOBAL const float *border_gains)
{
    const StageShape shape = butteraugli_shape(stage);
    const int group = butteraugli_group(stage), columns = group - 2 * shape.radius;
    const int x = w.group_x * columns + w.item, top = w.group_y * BUTTERAUGLI_BAND;
    const size_t size = plane_size(args.width, args.height);
    for (int plane = 0; plane < shape.inputs; plane++)
        butteraugli_blur_down(stage, args, from + plane * size, x - shape.radius, top,
                              tile + plane * BUTTERAUGLI_BAND * group + w.item);
    barrier(w);
    if (w.item >= columns || x >= args.width)
        return;

    for (int y = 0; y < imin(BUTTERAUGLI_BAND, args.height - top); y++) {
        const int at = (top + y) * butteraugli_pitch(args.width) + x;
        StagePixel p;
        p.terms[TERM_AC] = stage > STAGE_MID ? terms[TERM_AC * size + at] : 0;
        UNROLL
        for (int plane = 0; plane < shape.inputs; plane++) {
            p.sharp[plane] = from[plane * size + at];
            p.blurred[plane] = butteraugli_blur_across(
                stage, tile + (plane * BUTTERAUGLI_BAND + y) * group + w.item);
        }
        butteraugli_stage(stage, &p, border_gains[top + y] * border_gains[args.height + x]);
        UNROLL
        for (int plane = 0; plane < shape.outputs; plane++)
            to[plane * size + at] = p.next[plane];
        UNROLL
        for (int term = shape.first_term; term < shape.end_term; term++)
            terms[term * size + at] = p.terms[term];
    }
}

#define STAGE_KERNEL(name, Tile, stage, planes, group)                                             \
    typedef struct Tile {                                                                          \
        float values[(planes) * BUTTERAUGLI_BAND * (group)];                                       \
    } Tile;                                                                                        \
    DEVICE void name(Work w, ButteraugliArgs args, LOCAL struct Tile *tile,                        \
                     GLOBAL const float *from, GLOBAL float *to, GLOBAL float *terms,              \
                     GLOBAL const float *border_gains)                                             \
    {                                                                                              \
        butteraugli_run_stage(stage, w, args, tile->values, from, to, terms, border_gains);        \
    }

STAGE_KERNEL(butteraugli_adapt_band, AdaptTile, STAGE_ADAPT, 6, BUTTERAUGLI_GROUP)
STAGE_KERNEL(butteraugli_low_band, LowTile, STAGE_LOW, 5, LOW_GROUP)
STAGE_KERNEL(butteraugli_mid_band, MidTile, STAGE_MID, 5, BUTTERAUGLI_GROUP)
STAGE_KERNEL(butteraugli_high_band, HighTile, STAGE_HIGH, 4, BUTTERAUGLI_GROUP)
STAGE_KERNEL(butteraugli_mask_band, MaskTile, STAGE_MASK, 2, BUTTERAUGLI_GROUP)

typedef struct LinesTile {
    float plane[BUTTERAUGLI_BAND + 2 * LINE_RADIUS][BUTTERAUGLI_GROUP];
    float ac[BUTTERAUGLI_BAND][BUTTERAUGLI_GROUP];
} LinesTile;

/* Loads the group's band of `plane` into the tile, with LINE_RADIUS pixels around it. Pixels beyond
 * the picture get the value `outside`. */
DEVICE void butteraugli_load_around(Work w, ButteraugliArgs args, LOCAL LinesTile *tile,
                                    GLOBAL const float *plane, float outside)
{
    const int x = w.group_x * CELL_WIDTH + w.item - LINE_RADIUS;
    float column[BUTTERAUGLI_BAND + 2 * LINE_RADIUS];
    UNROLL
    for (int i = 0; i < BUTTERAUGLI_BAND + 2 * LINE_RADIUS; i++) {
        const int y = w.group_y * BUTTERAUGLI_BAND + i - LINE_RADIUS;
        const bool inside = x >= 0 && x < args.width && y >= 0 && y < args.height;
        column[i] = inside ? plane[y * butteraugli_pitch(args.width) + x] : outside;
    }
    barrier(w);
    UNROLL
    for (int i = 0; i < BUTTERAUGLI_BAND + 2 * LINE_RADIUS; i++)
        tile->plane[i][w.item] = column[i];
    barrier(w);
}

DEVICE void butteraugli_level_map(Work w, ButteraugliArgs args, LOCAL LinesTile *tile,
                                  GLOBAL const float *activity, GLOBAL const float *terms,
                                  GLOBAL float *map)
{
    const int x = w.group_x * CELL_WIDTH + w.item, top = w.group_y * BUTTERAUGLI_BAND;
    const int pitch = butteraugli_pitch(args.width), at = top * pitch + x;
    const int rows =
        w.item < CELL_WIDTH && x < args.width ? imin(BUTTERAUGLI_BAND, args.height - top) : 0;
    const size_t size = plane_size(args.width, args.height);
    Around centre = &tile->plane[0][0] + LINE_RADIUS * (BUTTERAUGLI_GROUP + 1) + w.item;
    for (int y = 0; y < rows; y++)
        tile->ac[y][w.item] = terms[TERM_AC * size + at + y * pitch];

    for (int term = TERM_MID_X; term < TERM_PLANES; term++) {
        if (term == TERM_AC)
            continue;
        butteraugli_load_around(w, args, tile, terms + term * size, 0);
        for (int y = 0; y < rows; y++)
            tile->ac[y][w.item] +=
                butteraugli_lines(centre + y * BUTTERAUGLI_GROUP, term >= TERM_ULTRA_X);
    }

    butteraugli_load_around(w, args, tile, activity, ACTIVITY_OUTSIDE);
    for (int y = 0; y < rows; y++)
        map[at + y * pitch] =
            butteraugli_distance(centre + y * BUTTERAUGLI_GROUP,
                                 terms[TERM_DC * size + at + y * pitch], tile->ac[y][w.item]);
}

typedef struct PoolTile {
    float sums[BUTTERAUGLI_SUMS][BUTTERAUGLI_GROUP];
    uint32_t largest;
} PoolTile;

/* A group takes a cell. */
DEVICE void butteraugli_pool(Work w, ButteraugliArgs args, LOCAL PoolTile *tile,
                             GLOBAL const float *full_size, GLOBAL const float *half_size,
                             GLOBAL ButteraugliTotals *totals)
{
    if (w.item == 0)
        tile->largest = 0;
    barrier(w);

    const int left = w.group_x * CELL_WIDTH, x = left + w.item;
    const int columns = imin(CELL_WIDTH, args.width - left);
    float sums[BUTTERAUGLI_SUMS] = {0}, largest = 0;
    UNROLL
    for (int i = 0; i < CELL_HEIGHT; i++) {
        const int y = w.group_y * CELL_HEIGHT + i;
        if (w.item >= columns || y >= args.height)
            continue;
        float distance = full_size[y * butteraugli_pitch(args.width) + x];
        if (args.has_half)
            distance = butteraugli_merge(
                distance, half_size[y / 2 * butteraugli_pitch(ceil_div(args.width, 2)) + x / 2]);
        butteraugli_accumulate(distance, sums);
        largest = real_max(largest, distance);
        if (args.wants_maps)
            ((GLOBAL float *)(totals + 1))[y * args.width + x] = distance;
    }

    UNROLL
    for (int i = 0; i < BUTTERAUGLI_SUMS; i++)
        tile->sums[i][w.item] = sums[i];
    atomic_max_local(&tile->largest, float_bits(largest));
    barrier(w);
    if (w.item < BUTTERAUGLI_SUMS)
        add_cell(&totals->sums[w.item], tile->sums[w.item], columns);
    if (w.item == 0)
        atomic_max_global(&totals->largest, tile->largest);
}

#define KERNELS(K)                                                                                 \
    K(butteraugli_receptors, ReceptorArgs, NoLocal, BUTTERAUGLI_GROUP, 5)                          \
    K(butteraugli_adapt_band, ButteraugliArgs, AdaptTile, BUTTERAUGLI_GROUP, 4)                    \
    K(butteraugli_low_band, ButteraugliArgs, LowTile, LOW_GROUP, 4)                                \
    K(butteraugli_mid_band, ButteraugliArgs, MidTile, BUTTERAUGLI_GROUP, 4)                        \
    K(butteraugli_high_band, ButteraugliArgs, HighTile, BUTTERAUGLI_GROUP, 4)                      \
    K(butteraugli_mask_band, ButteraugliArgs, MaskTile, BUTTERAUGLI_GROUP, 4)                      \
    K(butteraugli_level_map, ButteraugliArgs, LinesTile, BUTTERAUGLI_GROUP, 3)                     \
    K(butteraugli_pool, ButteraugliArgs, PoolTile, BUTTERAUGLI_GROUP, 3)

#define KERNEL_SHAPES(S) S(butteraugli_low_band, 16, 256) S(butteraugli_level_map, 16, 256)
