/* Floating-point VIF's kernel. A group walks along FILTER_ROWS rows, tile by tile, so that it can
 * add each row's terms from left to right. */
#include "metrics/float_vif/math.h"
#include "ops/filter/kernels.h"

/* These hold the vertical sums first, and are then reused for the terms of the totals. */
typedef struct FloatVifTiles {
    FilterTile of[FLOAT_VIF_MEANS];
} FloatVifTiles;

STATIC_ASSERT(1 + FLOAT_VIF_LIMITS <= FLOAT_VIF_MEANS, "each total has a tile");

DEVICE void float_vif_columns(Work w, FloatVifArgs args, LOCAL FloatVifTiles *tiles,
                              GLOBAL const uint8_t *ref, GLOBAL const uint8_t *dis,
                              GLOBAL const float *taps, int left)
{
    const int radius = args.taps / 2, x = mirror(left + w.item - radius, args.shape.width);
    Run current = zero_run(), sum_ref = current, sum_dis = current;
    Run ref_ref = current, dis_dis = current, ref_dis = current;
    for (int i = 0; i < args.taps + FILTER_ROWS - 1; i++) {
        const int y = mirror(w.group_x * FILTER_ROWS + i - radius, args.shape.height);
        const float r = plane_level(ref, args.shape, x, y), d = plane_level(dis, args.shape, x, y);
        current = slide_taps(current, taps[i]);
        sum_ref = add_input(sum_ref, current, r);
        sum_dis = add_input(sum_dis, current, d);
        ref_ref = add_input(ref_ref, current, r * r);
        dis_dis = add_input(dis_dis, current, d * d);
        ref_dis = add_input(ref_dis, current, r * d);
    }
    store_column(&tiles->of[MEAN_REF], w.item, sum_ref);
    store_column(&tiles->of[MEAN_DIS], w.item, sum_dis);
    store_column(&tiles->of[MEAN_REF_REF], w.item, ref_ref);
    store_column(&tiles->of[MEAN_DIS_DIS], w.item, dis_dis);
    store_column(&tiles->of[MEAN_REF_DIS], w.item, ref_dis);
}

DEVICE void float_vif_terms(Work w, FloatVifArgs args, LOCAL FloatVifTiles *tiles,
                            GLOBAL const float *taps, int count)
{
    const bool inside = run_column(w) < count;
    Run means[FLOAT_VIF_MEANS];
    UNROLL
    for (int mean = 0; mean < FLOAT_VIF_MEANS; mean++)
        means[mean] = inside ? blur_run(w, &tiles->of[mean], taps, args.taps) : zero_run();
    barrier(w);

    UNROLL
    for (int i = 0; i < FILTER_ROWS; i++) {
        const int y = run_row(w), x = run_column(w) + i;
        const Fit fit = fit_channel(args.channel, means[MEAN_REF].at[i], means[MEAN_DIS].at[i],
                                    means[MEAN_REF_REF].at[i], means[MEAN_DIS_DIS].at[i],
                                    means[MEAN_REF_DIS].at[i]);
        tiles->of[0].at[y][x] = reference_information(args.channel, fit);
        UNROLL
        for (int limit = 0; limit < FLOAT_VIF_LIMITS; limit++)
            if (limit < args.channel.limits)
                tiles->of[1 + limit].at[y][x] = kept_information(
                    args.channel, fit, signal_to_noise(fit, args.channel.gain_limit[limit]));
    }
}

DEVICE void float_vif_rows(Work w, FloatVifArgs args, LOCAL FloatVifTiles *tiles,
                           GLOBAL const uint8_t *ref, GLOBAL const uint8_t *dis,
                           GLOBAL const float *taps, GLOBAL float *totals)
{
    const int span = filter_span(args.taps), total = w.item / FILTER_ROWS;
    const int y = w.group_x * FILTER_ROWS + run_row(w);
    const bool adds = total <= args.channel.limits && y < args.shape.height;
    float sum = 0;
    for (int left = 0; left < args.shape.width; left += span) {
        const int count = imin(span, args.shape.width - left);
        float_vif_columns(w, args, tiles, ref, dis, taps, left);
        barrier(w);
        float_vif_terms(w, args, tiles, taps, count);
        barrier(w);
        if (adds)
            sum = add_in_order(sum, tiles->of[total].at[run_row(w)], count);
        barrier(w);
    }
    if (adds)
        totals[args.first_total + total * args.shape.height + y] = sum;
}

#define KERNELS(K) FILTER_KERNELS(K) K(float_vif_rows, FloatVifArgs, FloatVifTiles, FILTER_GROUP, 4)
