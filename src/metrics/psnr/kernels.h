/* The kernels that sum a plane's squared error, and its samples and their squares. */
#include "metrics/psnr/geometry.h"

/* Keeps the first `bytes` bytes of a word, and zeroes the rest. */
DEVICE uint32_t psnr_keep(uint32_t word, int bytes)
{
    return bytes >= 4 ? word : word & ((1u << 8 * imax(bytes, 0)) - 1);
}

/* An item's part of its row i, with zeros for what lies outside the plane. */
DEVICE u32x4 psnr_load(Work w, PsnrArgs args, GLOBAL const uint8_t *plane, int i)
{
    const int x = w.group_x * PSNR_TILE_BYTES + w.item % PSNR_ITEMS_ACROSS * PSNR_ITEM_BYTES;
    const int y = w.group_y * PSNR_TILE_HEIGHT + w.item / PSNR_ITEMS_ACROSS * PSNR_ITEM_ROWS + i;
    const int left = args.row_bytes - x;
    u32x4 v = {0, 0, 0, 0};
    if (left > 0 && y < args.height)
        v = *(GLOBAL const u32x4 *)(plane + (size_t)y * args.pitch + x);
    v.x = psnr_keep(v.x, left);
    v.y = psnr_keep(v.y, left - 4);
    v.z = psnr_keep(v.z, left - 8);
    v.w = psnr_keep(v.w, left - 12);
    return v;
}

DEVICE uint64_t psnr_word_error(uint32_t a, uint32_t b, bool wide)
{
    if (!wide)
        return dot4_u8(a, a, dot4_u8(b, b, 0)) - 2 * dot4_u8(a, b, 0);
    return (uint64_t)psnr_square((int)(a & 0xffff) - (int)(b & 0xffff)) +
           psnr_square((int)(a >> 16) - (int)(b >> 16));
}

DEVICE uint64_t psnr_error(u32x4 a, u32x4 b, bool wide)
{
    return psnr_word_error(a.x, b.x, wide) + psnr_word_error(a.y, b.y, wide) +
           psnr_word_error(a.z, b.z, wide) + psnr_word_error(a.w, b.w, wide);
}

DEVICE uint32_t psnr_word_sum(uint32_t a, bool wide)
{
    return wide ? (a & 0xffff) + (a >> 16) : dot4_u8(a, 0x01010101, 0);
}

/* Adds every item's value to `total`, by way of `shared`. */
DEVICE void psnr_add(Work w, LOCAL uint64_t *shared, GLOBAL uint64_t *total, uint64_t value)
{
    if (w.item == 0)
        *shared = 0;
    barrier(w);
    group_add64(w, shared, value);
    barrier(w);
    if (w.item == 0)
        atomic_add_global64(total, *shared);
}

DEVICE void psnr_squared_error(Work w, PsnrArgs args, LOCAL Moments *tile,
                               GLOBAL const uint8_t *ref, GLOBAL const uint8_t *dis,
                               GLOBAL uint64_t *totals)
{
    uint64_t sum = 0;
    UNROLL
    for (int i = 0; i < PSNR_ITEM_ROWS; i++)
        sum += psnr_error(psnr_load(w, args, ref, i), psnr_load(w, args, dis, i), args.wide);
    psnr_add(w, &tile->second, &totals[args.total], sum);
}

DEVICE void psnr_moments(Work w, PsnrArgs args, LOCAL Moments *tile, GLOBAL const uint8_t *plane,
                         GLOBAL Moments *totals)
{
    const u32x4 zeros = {0, 0, 0, 0};
    Moments sums = {0, 0};
    UNROLL
    for (int i = 0; i < PSNR_ITEM_ROWS; i++) {
        const u32x4 v = psnr_load(w, args, plane, i);
        sums.first += psnr_word_sum(v.x, args.wide) + psnr_word_sum(v.y, args.wide) +
                      psnr_word_sum(v.z, args.wide) + psnr_word_sum(v.w, args.wide);
        sums.second += psnr_error(v, zeros, args.wide);
    }
    psnr_add(w, &tile->first, &totals[args.total].first, sums.first);
    psnr_add(w, &tile->second, &totals[args.total].second, sums.second);
}

#define KERNELS(K)                                                                                 \
    K(psnr_squared_error, PsnrArgs, Moments, PSNR_GROUP, 3)                                        \
    K(psnr_moments, PsnrArgs, Moments, PSNR_GROUP, 2)
