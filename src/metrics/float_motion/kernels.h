/* Floating-point motion's kernel: blurs two frames, and sums their absolute difference in each
 * row. */
#include "metrics/float_motion/geometry.h"
#include "ops/filter/kernels.h"

typedef struct FloatMotionTiles {
    FilterTile earlier, later, change;
} FloatMotionTiles;

DEVICE Run float_motion_column(Work w, FloatMotionArgs args, GLOBAL const uint8_t *plane,
                               GLOBAL const float *taps, int left)
{
    const int radius = args.taps / 2, x = mirror(left + w.item - radius, args.shape.width);
    Run sums = zero_run(), current = zero_run();
    for (int i = 0; i < args.taps + FILTER_ROWS - 1; i++) {
        const int y = mirror(w.group_x * FILTER_ROWS + i - radius, args.shape.height);
        current = slide_taps(current, taps[i]);
        sums = add_input(sums, current, plane_level(plane, args.shape, x, y));
    }
    return sums;
}

DEVICE void float_motion_rows(Work w, FloatMotionArgs args, LOCAL FloatMotionTiles *tiles,
                              GLOBAL const uint8_t *earlier, GLOBAL const uint8_t *later,
                              GLOBAL const float *taps, GLOBAL float *totals)
{
    const int span = filter_span(args.taps), y = w.group_x * FILTER_ROWS + w.item;
    const bool adds = w.item < FILTER_ROWS && y < args.shape.height;
    float sum = 0;
    for (int left = 0; left < args.shape.width; left += span) {
        const int count = imin(span, args.shape.width - left);
        store_column(&tiles->earlier, w.item, float_motion_column(w, args, earlier, taps, left));
        store_column(&tiles->later, w.item, float_motion_column(w, args, later, taps, left));
        barrier(w);
        if (run_column(w) < count) {
            const Run a = blur_run(w, &tiles->earlier, taps, args.taps);
            const Run b = blur_run(w, &tiles->later, taps, args.taps);
            UNROLL
            for (int i = 0; i < FILTER_ROWS; i++)
                tiles->change.at[run_row(w)][run_column(w) + i] = f32_abs(a.at[i] - b.at[i]);
        }
        barrier(w);
        if (adds)
            sum = add_in_order(sum, tiles->change.at[w.item], count);
    }
    if (adds)
        totals[args.first_total + y] = sum;
}

#define KERNELS(K)                                                                                 \
    FILTER_KERNELS(K) K(float_motion_rows, FloatMotionArgs, FloatMotionTiles, FILTER_GROUP, 4)
