/* From samples to light over a row, for scalar code and every instruction set. */
#include "kernel/real_lanes.h"
#include "ops/colour/colour.h"
#include "ops/colour/rgb_rows.h"

/* In the functions below, `wide` is a constant. So is `count`, except in a row's last vector. */

/* `count` codes from column x, then zeros. */
ALWAYS_INLINE Real load_codes(const void *row, int x, int count, bool wide)
{
    if (count == REAL_LANES)
        return real_from_whole(whole_load_samples(row, x, wide));
    uint16_t tail[MAX_REAL_LANES] = {0};
    memcpy(tail, (const uint8_t *)row + (x << wide), (size_t)count << wide);
    return real_from_whole(whole_load_samples(tail, 0, wide));
}

/* The four chroma rows around a luma row, in the order of colour_quarter_way(). */
typedef struct ChromaRows {
    const void *behind, *nearest, *next, *beyond;
    float weight; /* of `next`, if bilinear */
} ChromaRows;

static ChromaRows chroma_rows(const ColourArgs *args, const Plane *plane, int y)
{
    const int nearest = y >> args->shift_y, last = args->chroma_height - 1;
    const int step = y & 1 ? 1 : -1;
    ChromaRows rows = {
        .behind = plane_row(plane, iclip(nearest - step, 0, last)),
        .nearest = plane_row(plane, nearest),
        .next = plane_row(plane, iclip(nearest + step, 0, last)),
        .beyond = plane_row(plane, iclip(nearest + 2 * step, 0, last)),
    };
    if (args->shift_y)
        rows.weight = y & 1 ? args->down.after : args->down.before;
    return rows;
}

ALWAYS_INLINE Real chroma_at(const ColourArgs *args, const ChromaRows *rows, int x, int count,
                             bool wide)
{
    const Real nearest = load_codes(rows->nearest, x, count, wide);
    if (!args->shift_y)
        return colour_centred(args, nearest);
    const Real next = load_codes(rows->next, x, count, wide);
    if (!args->bicubic)
        return colour_blend(colour_centred(args, nearest), colour_centred(args, next),
                            rows->weight);
    return colour_quarter_way(load_codes(rows->behind, x, count, wide), nearest, next,
                              load_codes(rows->beyond, x, count, wide)) -
           args->chroma_zero;
}

ALWAYS_INLINE void interpolate_down(const ColourArgs *args, const Plane *plane, int y, float *line,
                                    bool wide)
{
    const ChromaRows rows = chroma_rows(args, plane, y);
    int x = 0;
    for (; x + REAL_LANES <= args->chroma_width; x += REAL_LANES)
        real_store(line + x, chroma_at(args, &rows, x, REAL_LANES, wide));
    if (x < args->chroma_width)
        real_store(line + x, chroma_at(args, &rows, x, args->chroma_width - x, wide));
}

/* `line` has room for one more sample before it, and a vector and two after. */
ALWAYS_INLINE void interpolate_across(const ColourArgs *args, float *line, float *to)
{
    const int width = args->chroma_width;
    line[-1] = line[0];
    for (int x = width; x < ceil_div(width, REAL_LANES) * REAL_LANES + 2; x++)
        line[x] = line[width - 1];

    for (int x = 0; x < width; x += REAL_LANES) {
        const Real before = real_load(line + x - 1), here = real_load(line + x);
        const Real after = real_load(line + x + 1);
        if (args->bicubic)
            real_store_interleaved(to + 2 * x, here,
                                   colour_midway(before, here, after, real_load(line + x + 2)));
        else
            real_store_interleaved(to + 2 * x, colour_blend(here, before, args->across.before),
                                   colour_blend(here, after, args->across.after));
    }
}

/* The signal of `count` pixels from column x. For Y'CbCr, rows[1] and rows[2] already hold the
 * interpolated chroma. */
ALWAYS_INLINE Rgb signal_at(const ColourArgs *args, const void *const codes[3],
                            float *const rows[3], int x, int count, bool wide)
{
    const Real first = load_codes(codes[0], x, count, wide);
    if (args->grey)
        return colour_signal_of_rgb(args, first, first, first);
    if (args->rgb)
        return colour_signal_of_rgb(args, first, load_codes(codes[1], x, count, wide),
                                    load_codes(codes[2], x, count, wide));
    return colour_signal_of_ycbcr(args, first, real_load(rows[1] + x), real_load(rows[2] + x));
}

ALWAYS_INLINE void signal_of_depth(const ColourArgs *args, const Image *image, int y,
                                   float *const rows[3], bool wide)
{
    const void *codes[3] = {plane_row(&image->plane[0], y)};
    for (int plane = 1; plane < 3 && !args->grey; plane++) {
        if (args->rgb) {
            codes[plane] = plane_row(&image->plane[plane], y);
        } else if (args->shift_x) {
            /* rows[0] is not yet in use, so it serves as working memory. */
            float *line = rows[0] + 8;
            interpolate_down(args, &image->plane[plane], y, line, wide);
            interpolate_across(args, line, rows[plane]);
        } else {
            interpolate_down(args, &image->plane[plane], y, rows[plane], wide);
        }
    }

    int x = 0;
    for (; x + REAL_LANES <= args->width; x += REAL_LANES)
        rgb_store(rows, x, signal_at(args, codes, rows, x, REAL_LANES, wide));
    if (x < args->width)
        rgb_store(rows, x, signal_at(args, codes, rows, x, args->width - x, wide));
}

/* This and light_row() copy their arguments to locals. Otherwise the compiler would have to reload
 * them after every store to a row, which might alias them. */

static void signal_row(const ColourArgs *shared, const Image *image, int y, float *const to[3])
{
    const ColourArgs args = *shared;
    float *const rows[3] = {to[0], to[1], to[2]};
    if (args.wide)
        signal_of_depth(&args, image, y, rows, true);
    else
        signal_of_depth(&args, image, y, rows, false);
    for (int x = args.width; x < colour_row_length(args.width); x++)
        rows[0][x] = rows[1][x] = rows[2][x] = COLOUR_BLACK;
}

/* `curve` is a constant. */
ALWAYS_INLINE void apply_curve(const LightArgs *args, Curve curve, float *const rows[3], int count)
{
    for (int x = 0; x < count; x += REAL_LANES) {
        const Rgb v = rgb_load(rows, x);
        rgb_store(rows, x,
                  (Rgb){colour_curve(args, curve, v.r), colour_curve(args, curve, v.g),
                        colour_curve(args, curve, v.b)});
    }
}

static void light_row(const LightArgs *shared, float *const to[3], int count)
{
    const LightArgs args = *shared;
    float *const rows[3] = {to[0], to[1], to[2]};
    if (args.curve == CURVE_BT1886) {
        apply_curve(&args, CURVE_BT1886, rows, count);
    } else if (args.curve == CURVE_SRGB) {
        apply_curve(&args, CURVE_SRGB, rows, count);
    } else if (args.curve == CURVE_PQ) {
        apply_curve(&args, CURVE_PQ, rows, count);
    } else {
        apply_curve(&args, CURVE_HLG, rows, count);
        for (int x = 0; x < count; x += REAL_LANES)
            rgb_store(rows, x, colour_hlg_display(&args, rgb_load(rows, x)));
    }
    for (int x = 0; args.mixed && x < count; x += REAL_LANES)
        rgb_store(rows, x, colour_mix(&args, rgb_load(rows, x)));
}

void TIERED(fv_colour_init)(ColourDsp *dsp)
{
    dsp->signal = signal_row;
    dsp->light = light_row;
}
