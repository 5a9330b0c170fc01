/* ColorVideoVDP on a device: one kernel filters in time, and three serve each level. */
#include "metrics/cvvdp/math.h"
#include "ops/colour/geometry.h"

typedef struct CvvdpMaskTile {
    f32x4 blurred[CVVDP_MASK_HEIGHT][CVVDP_MASK_COLUMNS];
    uint32_t digits[2 * CVVDP_CHANNELS]; /* as in CvvdpSums */
} CvvdpMaskTile;

STATIC_ASSERT(CVVDP_MASK_WIDTH *CVVDP_MASK_HEIGHT <= (int)CVVDP_MAX_SUMMED, "a tile's sums fit");

DEVICE Channels cvvdp_unpack(f32x4 v)
{
    const Channels channels = {{v.x, v.y, v.z, v.w}};
    return channels;
}

DEVICE f32x4 cvvdp_pack(Channels channels)
{
    const f32x4 v = {channels.at[0], channels.at[1], channels.at[2], channels.at[3]};
    return v;
}

/* The index of a pixel in a level. */
DEVICE size_t cvvdp_place(int side, int x, int y, int width, int height)
{
    return (size_t)(uint32_t)(side * height + y) * (uint32_t)width + (uint32_t)x;
}

/* An item takes four pixels of a row, and a row of groups one side. */
DEVICE void cvvdp_filter_time(Work w, CvvdpTimeArgs args, LOCAL NoLocal *unused,
                              GLOBAL const f32x4 *ref, GLOBAL const f32x4 *dis,
                              GLOBAL const f32x4 *taps, GLOBAL f32x4 *level)
{
    (void)unused;
    const int quads = colour_row_length(args.width) / 4, quad = w.group_x * CVVDP_GROUP + w.item;
    const int left = quad % quads * 4, y = quad / quads;
    if (y >= args.height || left >= args.width)
        return;
    const size_t plane = (size_t)quads * (size_t)args.height;
    const size_t stride = history_stride(3 * plane * sizeof(f32x4)) / sizeof(f32x4);
    GLOBAL const f32x4 *frames = (w.group_y ? dis : ref) + quad;

    Channels pixels[4];
    GLOBAL const f32x4 *centre =
        frames + stride * (size_t)history_slot(args.timeline, args.radius, args.mirrored);
    UNROLL
    for (int c = 0; c < CVVDP_CHANNELS; c++) {
        const Channels four = cvvdp_unpack(centre[plane * (size_t)(c % CVVDP_TRANSIENT)]);
        UNROLL
        for (int i = 0; i < 4; i++)
            pixels[i].at[c] = four.at[i] * cvvdp_unpack(taps[0]).at[c];
    }
    for (int j = 1; j <= args.radius; j++) {
        GLOBAL const f32x4 *later =
            frames + stride * (size_t)history_slot(args.timeline, args.radius - j, args.mirrored);
        GLOBAL const f32x4 *earlier =
            frames + stride * (size_t)history_slot(args.timeline, args.radius + j, args.mirrored);
        const Channels tap = cvvdp_unpack(taps[j]);
        UNROLL
        for (int c = 0; c < CVVDP_CHANNELS; c++) {
            const Channels a = cvvdp_unpack(later[plane * (size_t)(c % CVVDP_TRANSIENT)]);
            const Channels b = cvvdp_unpack(earlier[plane * (size_t)(c % CVVDP_TRANSIENT)]);
            UNROLL
            for (int i = 0; i < 4; i++)
                pixels[i].at[c] += (a.at[i] + b.at[i]) * tap.at[c];
        }
    }
    UNROLL
    for (int i = 0; i < 4; i++)
        if (left + i < args.width)
            level[cvvdp_place(w.group_y, left + i, y, args.width, args.height)] =
                cvvdp_pack(pixels[i]);
}

/* An item takes one channel of a pixel of the next level. Rows of groups alternate between sides.
 */
DEVICE void cvvdp_reduce_level(Work w, CvvdpBandArgs args, LOCAL NoLocal *unused,
                               GLOBAL const float *fine, GLOBAL float *coarse)
{
    (void)unused;
    const int width = ceil_div(args.width, 2), height = ceil_div(args.height, 2);
    const int across = w.group_x * CVVDP_TILE_COLUMNS + w.item % CVVDP_TILE_COLUMNS;
    const int x = across / CVVDP_CHANNELS, channel = across % CVVDP_CHANNELS;
    const int y = w.group_y / 2 * CVVDP_TILE_ROWS + w.item / CVVDP_TILE_COLUMNS,
              side = w.group_y % 2;
    if (x >= width || y >= height)
        return;

    GLOBAL const float *rows[5];
    UNROLL
    for (int i = 0; i < 5; i++)
        rows[i] = fine + channel +
                  CVVDP_CHANNELS * cvvdp_place(side, 0, cvvdp_reflect(2 * y + i - 2, args.height),
                                               args.width, args.height);
    float v[5];
    UNROLL
    for (int i = 0; i < 5; i++) {
        const int at = CVVDP_CHANNELS * cvvdp_reflect(2 * x + i - 2, args.width);
        v[i] = cvvdp_reduce(rows[0][at], rows[1][at], rows[2][at], rows[3][at], rows[4][at]);
    }
    float value = cvvdp_reduce(v[0], v[1], v[2], v[3], v[4]);
    /* The last two columns are v[2] and v[3], or at an odd width v[1] and v[2]. */
    const bool odd = args.width % 2;
    if (x == width - 1)
        value += cvvdp_last_column_correction(odd ? v[1] : v[2], odd ? v[2] : v[3], args.width,
                                              args.height);
    coarse[CVVDP_CHANNELS * cvvdp_place(side, x, y, width, height) + channel] = value;
}

DEVICE Channels cvvdp_expand_channels(bool odd, Channels before, Channels centre, Channels after)
{
    UNROLL
    for (int c = 0; c < CVVDP_CHANNELS; c++)
        centre.at[c] = cvvdp_expand(odd, before.at[c], centre.at[c], after.at[c]);
    return centre;
}

DEVICE Channels cvvdp_expand_column(GLOBAL const f32x4 *column, int width, Expansion rows)
{
    return cvvdp_expand_channels(rows.odd, cvvdp_unpack(column[rows.before * width]),
                                 cvvdp_unpack(column[rows.centre * width]),
                                 cvvdp_unpack(column[rows.after * width]));
}

/* The contrasts of one picture at a pixel. It also gives the background luminance there. */
DEVICE Channels cvvdp_contrasts(CvvdpBandArgs args, GLOBAL const f32x4 *fine,
                                GLOBAL const f32x4 *coarse, int side, int x, int y,
                                PRIVATE float *background)
{
    const int width = ceil_div(args.width, 2);
    const Expansion rows = cvvdp_expansion(y, args.height), from = cvvdp_expansion(x, args.width);
    coarse += cvvdp_place(side, 0, 0, width, ceil_div(args.height, 2));
    const Channels expanded =
        cvvdp_expand_channels(from.odd, cvvdp_expand_column(coarse + from.before, width, rows),
                              cvvdp_expand_column(coarse + from.centre, width, rows),
                              cvvdp_expand_column(coarse + from.after, width, rows));
    *background = cvvdp_background(expanded.at[0]);
    const float inverse = 1.0f / *background;
    Channels contrasts = cvvdp_unpack(fine[cvvdp_place(side, x, y, args.width, args.height)]);
    UNROLL
    for (int c = 0; c < CVVDP_CHANNELS; c++)
        contrasts.at[c] = cvvdp_contrast(contrasts.at[c], expanded.at[c], inverse);
    return contrasts;
}

/* In place: the mutual contrasts replace the reference, and the differences the other side. */
DEVICE void cvvdp_compare(Work w, CvvdpBandArgs args, LOCAL NoLocal *unused, GLOBAL f32x4 *fine,
                          GLOBAL const f32x4 *coarse, GLOBAL const CvvdpSensitivity *table)
{
    (void)unused;
    const int x = w.group_x * CVVDP_TILE_COLUMNS + w.item % CVVDP_TILE_COLUMNS;
    const int y = w.group_y * CVVDP_TILE_ROWS + w.item / CVVDP_TILE_COLUMNS;
    if (x >= args.width || y >= args.height)
        return;

    float background;
    const Channels dis = cvvdp_contrasts(args, fine, coarse, 1, x, y, &background);
    const Channels ref = cvvdp_contrasts(args, fine, coarse, 0, x, y, &background);
    Channels mutual, difference;
    UNROLL
    for (int c = 0; c < CVVDP_CHANNELS; c++) {
        const float sensitivity = cvvdp_sensitivity(table, c, background);
        mutual.at[c] = cvvdp_mutual(ref.at[c], dis.at[c], sensitivity);
        difference.at[c] = cvvdp_difference(ref.at[c], dis.at[c], sensitivity);
    }
    fine[cvvdp_place(0, x, y, args.width, args.height)] = cvvdp_pack(mutual);
    fine[cvvdp_place(1, x, y, args.width, args.height)] = cvvdp_pack(difference);
}

DEVICE void cvvdp_blur_down(Work w, CvvdpBandArgs args, LOCAL CvvdpMaskTile *tile,
                            GLOBAL const float *mutual)
{
    const int x = mirror(w.group_x * CVVDP_MASK_WIDTH + w.item / CVVDP_CHANNELS - CVVDP_BLUR_RADIUS,
                         args.width);
    const int first = w.group_y * CVVDP_MASK_HEIGHT - CVVDP_BLUR_RADIUS;
    const uint32_t pitch = (uint32_t)args.width * CVVDP_CHANNELS;
    const uint32_t column = (uint32_t)(x * CVVDP_CHANNELS + w.item % CVVDP_CHANNELS);
    float line[CVVDP_MASK_HEIGHT + 2 * CVVDP_BLUR_RADIUS];
    UNROLL
    for (int i = 0; i < CVVDP_MASK_HEIGHT + 2 * CVVDP_BLUR_RADIUS; i++)
        line[i] = mutual[(uint32_t)mirror(first + i, args.height) * pitch + column];
    UNROLL
    for (int y = 0; y < CVVDP_MASK_HEIGHT; y++)
        ((LOCAL float *)tile->blurred[y])[w.item] = cvvdp_blur(args.blur, line + y);
}

/* Blurs horizontally and gives a pixel's maskers. `from` is the leftmost pixel that the blur
 * reads. */
DEVICE Channels cvvdp_maskers(CvvdpBandArgs args, LOCAL const f32x4 *from)
{
    Channels maskers = cvvdp_unpack(from[CVVDP_BLUR_RADIUS]);
    UNROLL
    for (int c = 0; c < CVVDP_CHANNELS; c++)
        maskers.at[c] *= args.blur.tap[0];
    /* As cvvdp_blur(), but with wide loads and few registers. */
    UNROLL
    for (int i = 1; i <= CVVDP_BLUR_RADIUS; i++) {
        const Channels left = cvvdp_unpack(from[CVVDP_BLUR_RADIUS - i]),
                       right = cvvdp_unpack(from[CVVDP_BLUR_RADIUS + i]);
        UNROLL
        for (int c = 0; c < CVVDP_CHANNELS; c++)
            maskers.at[c] += (left.at[c] + right.at[c]) * args.blur.tap[i];
    }
    UNROLL
    for (int c = 0; c < CVVDP_CHANNELS; c++)
        maskers.at[c] = cvvdp_exp2(cvvdp_log_masker(maskers.at[c], cvvdp_masker_exponent(c)));
    return maskers;
}

DEVICE void cvvdp_mask(Work w, CvvdpBandArgs args, LOCAL CvvdpMaskTile *tile,
                       GLOBAL const f32x4 *level, GLOBAL f32x4 *totals)
{
    if (w.item < 2 * CVVDP_CHANNELS)
        tile->digits[w.item] = 0;
    cvvdp_blur_down(w, args, tile, (GLOBAL const float *)level);
    barrier(w);

    uint32_t digits[2 * CVVDP_CHANNELS] = {0};
    for (int i = w.item; i < CVVDP_MASK_WIDTH * CVVDP_MASK_HEIGHT; i += CVVDP_GROUP) {
        const int column = i % CVVDP_MASK_WIDTH, row = i / CVVDP_MASK_WIDTH;
        const int x = w.group_x * CVVDP_MASK_WIDTH + column,
                  y = w.group_y * CVVDP_MASK_HEIGHT + row;
        if (x >= args.width || y >= args.height)
            continue;
        Channels responses = cvvdp_unpack(level[cvvdp_place(1, x, y, args.width, args.height)]);
        const Channels maskers = cvvdp_maskers(args, &tile->blurred[row][column]);
        UNROLL
        for (int c = 0; c < CVVDP_CHANNELS; c++)
            responses.at[c] = cvvdp_response(cvvdp_log_response(responses.at[c]));
        const Channels visible = cvvdp_visible(responses, maskers);
        UNROLL
        for (int c = 0; c < CVVDP_CHANNELS; c++) {
            const Digits square = cvvdp_square(visible.at[c]);
            digits[c] += (uint32_t)square.high;
            digits[CVVDP_CHANNELS + c] += (uint32_t)square.low;
        }
        if (args.mapped)
            ((GLOBAL float *)(totals + args.map))[y * args.width + x] = cvvdp_map_term(visible);
    }
    UNROLL
    for (int i = 0; i < 2 * CVVDP_CHANNELS; i++)
        group_add32(w, &tile->digits[i], digits[i]);
    barrier(w);
    if (w.item < 2 * CVVDP_CHANNELS)
        atomic_add_global64((GLOBAL uint64_t *)(totals + args.sums) + w.item, tile->digits[w.item]);
}

#define KERNELS(K)                                                                                 \
    K(cvvdp_filter_time, CvvdpTimeArgs, NoLocal, CVVDP_GROUP, 4)                                   \
    K(cvvdp_reduce_level, CvvdpBandArgs, NoLocal, CVVDP_GROUP, 2)                                  \
    K(cvvdp_compare, CvvdpBandArgs, NoLocal, CVVDP_GROUP, 3)                                       \
    K(cvvdp_mask, CvvdpBandArgs, CvvdpMaskTile, CVVDP_GROUP, 2)
