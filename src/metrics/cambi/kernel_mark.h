/* CAMBI's first kernel: brings luma to 10 bits, removes dither and marks the flat pixels. That
 * gives the first scale's codes. */
#include "metrics/cambi/geometry.h"

enum { CAMBI_SUM_SHIFT = 11 };
STATIC_ASSERT(CAMBI_MAX_LUMA >> CAMBI_SUM_SHIFT == 0, "luma fits below a column's sum");

typedef struct CambiMarkTile {
    uint32_t rows[CAMBI_MARK_READS]; /* where each starts in the picture */
    /* Entry i packs two values. The low bits are the luma of row i - 1. The bits from
     * CAMBI_SUM_SHIFT up count how many of the CAMBI_MASK_SIDE pixels that end at row i - 2 equal
     * their neighbours. */
    uint16_t columns[CAMBI_MARK_READS][CAMBI_MARK_GROUP];
} CambiMarkTile;

/* `at` is in bytes; 32 bits are enough for the largest picture. */
DEVICE int cambi_load_sample(GLOBAL const uint8_t *picture, uint32_t at, bool wide)
{
    return wide ? *(GLOBAL const uint16_t *)(picture + at) : picture[at];
}

/* Fills one column of the tile. Reads past the last row or column repeat it, so a neighbour outside
 * the plane counts as equal. */
DEVICE void cambi_walk_column(Work w, CambiMarkArgs args, LOCAL CambiMarkTile *tile,
                              GLOBAL const uint8_t *picture, GLOBAL const int *columns, bool wide,
                              bool dithered)
{
    const int x = w.group_x * CAMBI_MARK_WIDTH + w.item - CAMBI_MASK_RADIUS;
    const int top = w.group_y * CAMBI_MARK_HEIGHT - CAMBI_MASK_RADIUS;
    const uint32_t rows_inside = x >= 0 && x < args.width ? args.height : 0;
    const int depth = wide ? args.depth : 8;
    uint32_t at[3], history = 0;
    UNROLL
    for (int i = 0; i < 3; i++)
        at[i] = columns[iclip(x + i, 0, args.width - 1)] * (wide ? 2 : 1);

    int own_above = 0, right_above = 0, luma_above = 0, right_luma_above = 0;
    for (int start = 0; start < CAMBI_MARK_READS; start += CAMBI_MARK_UNROLL) {
        /* All loads come first, to be in flight together. */
        int samples[CAMBI_MARK_UNROLL][3];
        UNROLL
        for (int i = 0; i < CAMBI_MARK_UNROLL; i++) {
            const uint32_t row = tile->rows[start + i];
            UNROLL
            for (int k = 0; k < 3; k++)
                samples[i][k] =
                    k < 2 || dithered ? cambi_load_sample(picture, row + at[k], wide) : 0;
        }
        UNROLL
        for (int i = 0; i < CAMBI_MARK_UNROLL; i++) {
            const int y = top + start + i;
            int own = cambi_to_10_bits(samples[i][0], depth);
            int right = cambi_to_10_bits(samples[i][1], depth);
            if (dithered) {
                own += right;
                right += cambi_to_10_bits(samples[i][2], depth);
            }
            const int luma = dithered ? (own_above + own) >> 2 : own_above;
            const bool equal = luma_above == right_luma_above && luma_above == luma &&
                               (uint32_t)(y - 2) < rows_inside;
            history = history * 2 + equal;
            const int sum = popcount32(history % (1 << CAMBI_MASK_SIDE));
            tile->columns[start + i][w.item] = (uint16_t)(luma + (sum << CAMBI_SUM_SHIFT));

            luma_above = luma;
            right_luma_above = dithered ? (right_above + right) >> 2 : right_above;
            own_above = own;
            right_above = right;
        }
    }
}

DEVICE void cambi_mark(Work w, CambiMarkArgs args, LOCAL CambiMarkTile *tile,
                       GLOBAL const uint8_t *picture, GLOBAL const int *columns,
                       GLOBAL const int *rows, GLOBAL uint16_t *codes)
{
    const int top = w.group_y * CAMBI_MARK_HEIGHT;
    if (w.item < CAMBI_MARK_READS)
        tile->rows[w.item] =
            (uint32_t)rows[iclip(top - CAMBI_MASK_RADIUS + w.item, 0, args.height - 1)] *
            args.picture_pitch;
    barrier(w);
    if (args.depth > 8 && args.dithered)
        cambi_walk_column(w, args, tile, picture, columns, true, true);
    else if (args.depth > 8)
        cambi_walk_column(w, args, tile, picture, columns, true, false);
    else if (args.dithered)
        cambi_walk_column(w, args, tile, picture, columns, false, true);
    else
        cambi_walk_column(w, args, tile, picture, columns, false, false);
    barrier(w);

    /* With the speed-up, each half of the group takes every other even row. */
    const int shift = args.speedup;
    const int column = (w.item << shift) % CAMBI_MARK_GROUP;
    const int x = w.group_x * CAMBI_MARK_WIDTH + column;
    if (column >= CAMBI_MARK_WIDTH || x >= args.width)
        return;
    const int end = imin(CAMBI_MARK_HEIGHT, args.height - top);
    for (int y = (w.item << shift) / CAMBI_MARK_GROUP * 2; y < end; y += 1 << 2 * shift) {
        int sum = 0;
        UNROLL
        for (int i = 0; i < CAMBI_MASK_SIDE; i++)
            sum += tile->columns[y + 2 * CAMBI_MASK_RADIUS + 2][column + i] >> CAMBI_SUM_SHIFT;
        const int luma = tile->columns[y + CAMBI_MASK_RADIUS + 1][column + CAMBI_MASK_RADIUS] %
                         (1 << CAMBI_SUM_SHIFT);
        codes[((top + y) >> shift) * args.pitch + (x >> shift)] =
            (uint16_t)(sum > args.flat_threshold ? luma | CAMBI_FLAT : luma);
    }
}
