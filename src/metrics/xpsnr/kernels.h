/* XPSNR on a device: a group sums one block. */
#include "metrics/xpsnr/geometry.h"
#include "metrics/xpsnr/math.h"

/* The samples of a block that an item takes: from (x, y) on, in strides. */
typedef struct XpsnrShare {
    int x, y, right, bottom;
    int across, down;
} XpsnrShare;

DEVICE XpsnrShare xpsnr_share(Work w, XpsnrPlane plane, int step)
{
    const int left = w.group_x * plane.block_width, top = w.group_y * plane.block_height;
    XpsnrShare share;
    share.x = left + w.item % XPSNR_ITEMS_ACROSS * step;
    share.y = top + w.item / XPSNR_ITEMS_ACROSS * step;
    share.right = imin(left + plane.block_width, plane.width);
    share.bottom = imin(top + plane.block_height, plane.height);
    share.across = XPSNR_ITEMS_ACROSS * step;
    share.down = XPSNR_GROUP / XPSNR_ITEMS_ACROSS * step;
    return share;
}

DEVICE GLOBAL const uint8_t *xpsnr_row(XpsnrPlane plane, GLOBAL const uint8_t *samples, int y)
{
    return samples + (size_t)iclip(y, 0, plane.height - 1) * (size_t)plane.pitch;
}

DEVICE uint64_t xpsnr_share_error(Work w, XpsnrPlane plane, GLOBAL const uint8_t *ref,
                                  GLOBAL const uint8_t *dis, bool wide)
{
    const XpsnrShare share = xpsnr_share(w, plane, 1);
    uint64_t sum = 0;
    for (int x = share.x; x < share.right; x += share.across)
        for (int y = share.y; y < share.bottom; y += share.down)
            sum += xpsnr_squared_error(xpsnr_row(plane, ref, y), xpsnr_row(plane, dis, y), x, wide);
    return sum;
}

DEVICE void xpsnr_add_activity(Work w, XpsnrArgs args, LOCAL XpsnrBlock *block,
                               GLOBAL const uint8_t *now, GLOBAL const uint8_t *previous,
                               GLOBAL const uint8_t *before_previous, int step, bool wide)
{
    const XpsnrPlane plane = args.grid.luma;
    const XpsnrShare share = xpsnr_share(w, plane, step);
    XpsnrHistory history;
    history.previous = xpsnr_weight_of_age(1, args.grid.order, args.timeline.frame);
    history.before_previous = xpsnr_weight_of_age(2, args.grid.order, args.timeline.frame);

    /* These cannot overflow: an item sums at most 552 cells of up to 48 times the peak sample, or
     * 253 of up to 12 times. */
    uint32_t spatial = 0, temporal = 0;
    for (int y = share.y; y < share.bottom; y += share.down) {
        XpsnrWindow window;
        UNROLL
        for (int i = 0; i < 6; i++)
            window.row[i] = xpsnr_row(plane, now, y - step + i);
        UNROLL
        for (int i = 0; i < 2; i++) {
            history.row[0][i] = xpsnr_row(plane, now, y + i);
            history.row[1][i] = xpsnr_row(plane, previous, y + i);
            history.row[2][i] = xpsnr_row(plane, before_previous, y + i);
        }
        const bool inner_row = y >= step && y < plane.height - step;
        for (int x = share.x; x < share.right; x += share.across) {
            if (inner_row && x >= step && x < plane.width - step)
                spatial += (uint32_t)xpsnr_spatial(window, x, plane.width - 1, step, wide);
            temporal += (uint32_t)xpsnr_temporal(history, x, plane.width - 1, step, wide);
        }
    }
    group_add64(w, &block->spatial, spatial);
    group_add64(w, &block->temporal, temporal);
}

DEVICE void xpsnr_activity(Work w, XpsnrArgs args, LOCAL XpsnrBlock *block,
                           GLOBAL const uint8_t *now, GLOBAL const uint8_t *previous,
                           GLOBAL const uint8_t *before_previous, GLOBAL XpsnrBlock *totals)
{
    if (args.grid.order < 2)
        before_previous = previous; /* it is not passed, and has no weight */
    if (w.item == 0)
        block->spatial = block->temporal = 0;
    barrier(w);
    if (args.grid.step == 1 && !args.grid.wide)
        xpsnr_add_activity(w, args, block, now, previous, before_previous, 1, false);
    else if (args.grid.step == 1)
        xpsnr_add_activity(w, args, block, now, previous, before_previous, 1, true);
    else if (!args.grid.wide)
        xpsnr_add_activity(w, args, block, now, previous, before_previous, 2, false);
    else
        xpsnr_add_activity(w, args, block, now, previous, before_previous, 2, true);
    barrier(w);
    if (w.item == 0) {
        totals[w.group_y * args.grid.columns + w.group_x].spatial = block->spatial;
        totals[w.group_y * args.grid.columns + w.group_x].temporal = block->temporal;
    }
}

/* In 4:0:0, the chroma planes are empty. */
DEVICE void xpsnr_errors(Work w, XpsnrGrid grid, LOCAL XpsnrBlock *block,
                         GLOBAL const uint8_t *ref_y, GLOBAL const uint8_t *ref_cb,
                         GLOBAL const uint8_t *ref_cr, GLOBAL const uint8_t *dis_y,
                         GLOBAL const uint8_t *dis_cb, GLOBAL const uint8_t *dis_cr,
                         GLOBAL XpsnrBlock *totals)
{
    if (w.item < 3)
        block->squared_error[w.item] = 0;
    const uint64_t y = xpsnr_share_error(w, grid.luma, ref_y, dis_y, grid.wide);
    const uint64_t cb = xpsnr_share_error(w, grid.chroma, ref_cb, dis_cb, grid.wide);
    const uint64_t cr = xpsnr_share_error(w, grid.chroma, ref_cr, dis_cr, grid.wide);
    barrier(w);
    group_add64(w, &block->squared_error[0], y);
    group_add64(w, &block->squared_error[1], cb);
    group_add64(w, &block->squared_error[2], cr);
    barrier(w);
    if (w.item < 3)
        totals[w.group_y * grid.columns + w.group_x].squared_error[w.item] =
            block->squared_error[w.item];
}

#define KERNELS(K)                                                                                 \
    K(xpsnr_activity, XpsnrArgs, XpsnrBlock, XPSNR_GROUP, 4)                                       \
    K(xpsnr_errors, XpsnrGrid, XpsnrBlock, XPSNR_GROUP, 7)
