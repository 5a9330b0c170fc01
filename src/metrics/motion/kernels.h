/* Motion's kernel: blurs the difference of two frames, and sums its absolute values. */
#include "metrics/motion/geometry.h"

typedef struct MotionTile {
    int32_t blurred[MOTION_TILE_HEIGHT][4 * MOTION_QUADS];
    uint32_t sad;
} MotionTile;

STATIC_ASSERT((uint64_t)MOTION_TILE_WIDTH *MOTION_TILE_HEIGHT * 65535 >> 32 == 0,
              "a tile's total fits 32 bits");

/* Four samples, as two pairs of 16 bits. */
DEVICE u32x2 motion_load_quad(GLOBAL const uint8_t *row, int x, bool wide)
{
    if (wide)
        return *(GLOBAL const u32x2 *)(row + 2 * x);
    const uint32_t bytes = *(GLOBAL const uint32_t *)(row + x);
    u32x2 pairs;
    pairs.x = byte_perm(bytes, 0, 0x4140);
    pairs.y = byte_perm(bytes, 0, 0x4342);
    return pairs;
}

DEVICE void motion_blur_strip(Work w, MotionArgs args, LOCAL MotionTile *tile,
                              GLOBAL const uint8_t *earlier, GLOBAL const uint8_t *later, bool wide)
{
    const int quad = w.item % MOTION_QUADS, strip = w.item / MOTION_QUADS;
    const int x = motion_source_column(w.group_x, quad, args.width);
    int change[4][MOTION_STRIP_READS];

    UNROLL
    for (int i = 0; i < MOTION_STRIP_READS; i++) {
        const size_t row = (size_t)motion_source_row(w.group_y, strip, i, args.height) * args.pitch;
        const u32x2 a = motion_load_quad(earlier + row, x, wide);
        const u32x2 b = motion_load_quad(later + row, x, wide);
        change[0][i] = (int)(a.x & 0xffff) - (int)(b.x & 0xffff);
        change[1][i] = (int)(a.x >> 16) - (int)(b.x >> 16);
        change[2][i] = (int)(a.y & 0xffff) - (int)(b.y & 0xffff);
        change[3][i] = (int)(a.y >> 16) - (int)(b.y >> 16);
    }
    UNROLL
    for (int y = 0; y < MOTION_STRIP_ROWS; y++) {
        uint32_t v[4];
        UNROLL
        for (int c = 0; c < 4; c++)
            v[c] = (uint32_t)motion_blur(change[c][y], change[c][y + 1], change[c][y + 2],
                                         change[c][y + 3], change[c][y + 4], args.depth);
        const u32x4 four = {v[0], v[1], v[2], v[3]};
        *(LOCAL u32x4 *)&tile->blurred[strip * MOTION_STRIP_ROWS + y][4 * quad] = four;
    }
}

/* The total of the tile's column x. */
DEVICE uint32_t motion_column_sad(Work w, MotionArgs args, LOCAL const MotionTile *tile, int x)
{
    const int first = w.group_x * MOTION_TILE_WIDTH - 4;
    const int rows = imin(MOTION_TILE_HEIGHT, args.height - w.group_y * MOTION_TILE_HEIGHT);
    int at[MOTION_TAPS];
    UNROLL
    for (int i = 0; i < MOTION_TAPS; i++)
        at[i] = mirror(x + i - MOTION_RADIUS, args.width) - first;

    uint32_t sad = 0;
    for (int y = 0; y < rows; y++) {
        LOCAL const int32_t *v = tile->blurred[y];
        sad +=
            iabs(motion_blur(v[at[0]], v[at[1]], v[at[2]], v[at[3]], v[at[4]], MOTION_ROW_SHIFT));
    }
    return sad;
}

DEVICE void motion_sad(Work w, MotionArgs args, LOCAL MotionTile *tile,
                       GLOBAL const uint8_t *earlier, GLOBAL const uint8_t *later,
                       GLOBAL uint64_t *totals)
{
    if (w.item == 0)
        tile->sad = 0;
    if (args.depth > 8)
        motion_blur_strip(w, args, tile, earlier, later, true);
    else
        motion_blur_strip(w, args, tile, earlier, later, false);
    barrier(w);

    const int x = w.group_x * MOTION_TILE_WIDTH + w.item;
    const bool inside = w.item < MOTION_TILE_WIDTH && x < args.width;
    group_add32(w, &tile->sad, inside ? motion_column_sad(w, args, tile, x) : 0);
    barrier(w);
    if (w.item == 0)
        atomic_add_global64(&totals[args.plane], tile->sad);
}

#define KERNELS(K) K(motion_sad, MotionArgs, MotionTile, MOTION_GROUP, 3)
