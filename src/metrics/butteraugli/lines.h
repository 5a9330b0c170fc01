/* Butteraugli's last step on a level: it sums differences along short lines (libjxl's "Malta"
 * filter), applies the mask, and gives the map.
 *
 * Host code and kernels store a pixel's surroundings differently. So the file that includes this
 * one first defines the type Around, and Real around_at(Around, int dx, int dy). */
#ifndef FV_METRICS_BUTTERAUGLI_LINES_H
#define FV_METRICS_BUTTERAUGLI_LINES_H

#include "metrics/butteraugli/math.h"

/* Two pixels opposite each other. Every line is made of such pairs, and the compiler shares the
 * pairs that several lines have in common. */
INLINE Real line_pair(Around e, int dx, int dy)
{
    return around_at(e, dx, dy) + around_at(e, -dx, -dy);
}

/* The squared sums of lines of 5, 7 and 9 pixels. */

INLINE Real line_of_5(Around e, int x1, int y1, int x2, int y2)
{
    return butteraugli_square(around_at(e, 0, 0) + line_pair(e, x1, y1) + line_pair(e, x2, y2));
}

INLINE Real sum_of_7(Around e, int x1, int y1, int x2, int y2, int x3, int y3)
{
    return around_at(e, 0, 0) + line_pair(e, x1, y1) + line_pair(e, x2, y2) + line_pair(e, x3, y3);
}

INLINE Real line_of_7(Around e, int x1, int y1, int x2, int y2, int x3, int y3)
{
    return butteraugli_square(sum_of_7(e, x1, y1, x2, y2, x3, y3));
}

INLINE Real line_of_9(Around e, int x1, int y1, int x2, int y2, int x3, int y3, int x4, int y4)
{
    return butteraugli_square(sum_of_7(e, x1, y1, x2, y2, x3, y3) + line_pair(e, x4, y4));
}

/* The lines that lean one way; s is 1 or -1. */

INLINE Real sparse_leaning_lines(Around e, int s)
{
    const Real steep =
        line_of_5(e, s, 2, s, 4) + line_of_5(e, s, 2, 2 * s, 3) + line_of_5(e, s, 2, 2 * s, 4);
    const Real flat = line_of_5(e, 2 * s, 1, 4 * s, 1) + line_of_5(e, 2 * s, 1, 3 * s, 2) +
                      line_of_5(e, 2 * s, 1, 4 * s, 2);
    return steep + flat + line_of_5(e, 2 * s, 2, 3 * s, 3);
}

INLINE Real dense_leaning_lines(Around e, int s)
{
    const Real diagonal = line_of_7(e, s, 1, 2 * s, 2, 3 * s, 3) +
                          line_of_7(e, s, 1, s, 2, 2 * s, 3) +
                          line_of_7(e, s, 1, 2 * s, 1, 3 * s, 2);
    const Real near_axes =
        line_of_9(e, 0, 1, s, 2, s, 3, s, 4) + line_of_9(e, 1, 0, 2 * s, 1, 3 * s, 1, 4 * s, 1);
    return diagonal + 2.0f * near_axes;
}

/* What a plane of differences adds to TERM_AC. Those of the highest band have denser lines. */
INLINE Real butteraugli_lines(Around e, bool dense)
{
    if (dense)
        return line_of_9(e, 1, 0, 2, 0, 3, 0, 4, 0) + line_of_9(e, 0, 1, 0, 2, 0, 3, 0, 4) +
               dense_leaning_lines(e, 1) + dense_leaning_lines(e, -1);
    return line_of_5(e, 2, 0, 4, 0) + line_of_5(e, 0, 2, 0, 4) + sparse_leaning_lines(e, 1) +
           sparse_leaning_lines(e, -1);
}

/* One pixel of a level's map. Errors are masked by the reference's activity (its amount of fine
 * detail), taken from the three lowest values around the pixel. Outside the picture, `activity` is
 * ACTIVITY_OUTSIDE. */
INLINE Real butteraugli_distance(Around activity, Real dc, Real ac)
{
    Real least = around_at(activity, 0, 0), second = least + least, third = second;
    UNROLL
    for (int i = 0; i < 9; i++) {
        if (i == 4)
            continue;
        const Real v = around_at(activity, (i % 3 - 1) * MASK_RADIUS, (i / 3 - 1) * MASK_RADIUS);
        third = real_min(third, real_max(second, v));
        second = real_min(second, real_max(least, v));
        least = real_min(least, v);
    }
    const Real mask = 0.45f * least + 0.3f * second + 0.25f * third;
    const Real ac_gain = 1.0f + 2.54859448f / (0.451936922f * mask + 0.829591755f);
    const Real dc_gain = 1.0f + 0.505054525f / (3.87449419f * mask + 0.200255785f);
    return real_sqrt(dc_gain * dc_gain * dc + ac_gain * ac_gain * ac) *
           (1 / (17.83f * 0.790799174f));
}

#endif
