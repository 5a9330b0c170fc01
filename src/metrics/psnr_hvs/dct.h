/* Daala's 8-point lifting DCT, for plain ints or for vectors of 16-bit lanes. For vectors, the file
 * that includes this one first defines HVS_VECTORS and its own HvsValue, hvs_halve() and
 * hvs_lift().
 *
 * For 12-bit samples, no value in either pass exceeds 32763; the DC of a white block comes
 * close. */
#ifndef FV_METRICS_PSNR_HVS_DCT_H
#define FV_METRICS_PSNR_HVS_DCT_H

#include "kernel/dialect.h"

#ifndef HVS_VECTORS
typedef int HvsValue;

/* Rounds toward zero. */
INLINE int hvs_halve(int v)
{
    return v / 2;
}

INLINE int hvs_lift(int v, int factor)
{
    return (v * factor + (1 << 14)) >> 15;
}
#endif

/* Rotates (a, b) by three shears, with factors in Q15. */
INLINE void hvs_rotate(PRIVATE HvsValue *a, PRIVATE HvsValue *b, int outer, int inner)
{
    *a -= hvs_lift(*b, outer);
    *b += hvs_lift(*a, inner);
    *a -= hvs_lift(*b, outer);
}

/* The opposite rotation. Calling hvs_rotate() with negated factors would round differently. */
INLINE void hvs_rotate_back(PRIVATE HvsValue *a, PRIVATE HvsValue *b, int outer, int inner)
{
    *a += hvs_lift(*b, outer);
    *b -= hvs_lift(*a, inner);
    *a += hvs_lift(*b, outer);
}

/* In place; each fN ends as frequency N. */
INLINE void hvs_dct(PRIVATE HvsValue *x)
{
    const HvsValue outer = x[0] - x[7], second = x[1] + x[6], inner = x[3] + x[4];
    HvsValue f3 = x[2] - x[5];
    HvsValue f0 = x[0] - hvs_halve(outer) + hvs_halve(inner);
    HvsValue f2 = hvs_halve(second) - x[2] + hvs_halve(f3);
    HvsValue f4 = f2 - second, f6 = f0 - inner;
    HvsValue f5 = x[6] - hvs_halve(second), f7 = hvs_halve(inner) - x[4];

    hvs_rotate(&f0, &f4, 13573, 23170);
    hvs_rotate(&f6, &f2, 21895, 30274);

    f3 += hvs_lift(f5, 19195);
    f5 += hvs_lift(f3, 23170);
    f3 -= hvs_lift(f5, 29956);
    f7 = hvs_halve(f5) - f7;
    f5 -= f7;
    f3 = hvs_halve(outer) - f3;
    HvsValue f1 = outer - f3;
    hvs_rotate_back(&f7, &f1, 3227, 6393);
    hvs_rotate_back(&f5, &f3, 9940, 18205);

    x[0] = f0;
    x[1] = f1;
    x[2] = f2;
    x[3] = f3;
    x[4] = f4;
    x[5] = f5;
    x[6] = f6;
    x[7] = f7;
}

#endif
