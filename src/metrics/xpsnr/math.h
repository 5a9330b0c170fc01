/* XPSNR's activity, which says how busy the reference is: a high-pass filter in space, and a
 * difference in time.
 *
 * Activity is computed for each cell, which is one sample (`step` 1) or, in large pictures, two by
 * two (`step` 2). A cell starts at column x, and columns past `last` repeat that one. `step` and
 * `wide` are constants. */
#ifndef FV_METRICS_XPSNR_MATH_H
#define FV_METRICS_XPSNR_MATH_H

#include "kernel/dialect.h"

/* The 3 * step rows around a cell. */
typedef struct XpsnrWindow {
    GLOBAL const uint8_t *row[6];
} XpsnrWindow;

/* The cell's own rows, by age. */
typedef struct XpsnrHistory {
    GLOBAL const uint8_t *row[3][2];
    int previous, before_previous; /* the weights of ages 1 and 2 */
} XpsnrHistory;

/* The weight of the frame `age` frames ago in a first or second difference over time. Frames before
 * the clip's first count as black, so their weight is 0. */
INLINE int xpsnr_weight_of_age(int age, int order, int frame)
{
    if (age > order || age > frame)
        return 0;
    return age == 1 ? -order : 1;
}

INLINE int xpsnr_column(GLOBAL const uint8_t *a, GLOBAL const uint8_t *b, int x, bool wide)
{
    return row_sample(a, x, wide) + row_sample(b, x, wide);
}

/* The magnitude of a high-pass filter, for a cell that does not touch the picture's left border. */
INLINE int xpsnr_spatial(XpsnrWindow window, int x, int last, int step, bool wide)
{
    int sum = 0;
    if (step == 1) {
        UNROLL
        for (int i = -1; i <= 1; i++) {
            const int own = row_sample(window.row[1], x + i, wide);
            const int next = xpsnr_column(window.row[0], window.row[2], x + i, wide);
            sum += i == 0 ? 12 * own - 2 * next : -2 * own - next;
        }
        return iabs(sum);
    }
    UNROLL
    for (int i = -2; i <= 3; i++) {
        const int at = imin(x + i, last);
        const int own = xpsnr_column(window.row[2], window.row[3], at, wide);
        const int next = xpsnr_column(window.row[1], window.row[4], at, wide);
        const int outer = xpsnr_column(window.row[0], window.row[5], at, wide);
        if (i == 0 || i == 1)
            sum += 12 * own - 3 * next - outer;
        else if (i == -1 || i == 2)
            sum -= 3 * own + 2 * next + outer;
        else
            sum -= own + next;
    }
    return iabs(sum);
}

INLINE int xpsnr_cell(GLOBAL const uint8_t *upper, GLOBAL const uint8_t *lower, int x, int last,
                      int step, bool wide)
{
    if (step == 1)
        return row_sample(upper, x, wide);
    return xpsnr_column(upper, lower, x, wide) +
           xpsnr_column(upper, lower, imin(x + 1, last), wide);
}

INLINE int xpsnr_temporal(XpsnrHistory history, int x, int last, int step, bool wide)
{
    int sum =
        xpsnr_cell(history.row[0][0], history.row[0][1], x, last, step, wide) +
        history.previous * xpsnr_cell(history.row[1][0], history.row[1][1], x, last, step, wide);
    if (history.before_previous)
        sum += xpsnr_cell(history.row[2][0], history.row[2][1], x, last, step, wide);
    return iabs(sum);
}

INLINE uint32_t xpsnr_squared_error(GLOBAL const uint8_t *ref, GLOBAL const uint8_t *dis, int x,
                                    bool wide)
{
    const uint32_t error = (uint32_t)iabs(row_sample(ref, x, wide) - row_sample(dis, x, wide));
    return error * error;
}

#endif
