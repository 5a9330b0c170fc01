/* ANSNR's filters, in exact integers.
 *
 * The reference's 3x3 kernel is 1 2 1 on both axes. The distorted picture's 5x5 kernel is not
 * separable, but it is symmetric, so it has only three different columns. The vertical pass weights
 * each column of samples in all three ways, and the horizontal pass picks among them. */
#ifndef FV_METRICS_ANSNR_MATH_H
#define FV_METRICS_ANSNR_MATH_H

#include "kernel/real.h"
#include "metrics/adm/geometry.h"

enum { ANSNR_RADIUS = 2, ANSNR_TAPS = 5, ANSNR_REF_GAIN = 16, ANSNR_DIS_GAIN = 571 };

/* The results of the vertical pass: the reference's, and the distorted picture's for a column at a
 * distance of 0, 1 and 2 from the centre. */
enum { ANSNR_REF, ANSNR_CENTRE, ANSNR_INNER, ANSNR_OUTER, ANSNR_KINDS };

/* A sum that needs more than 64 bits: a frame has up to 2^30 squares, each below 2^59. */
typedef struct WideSum {
    uint64_t wrapped; /* modulo 2^64 */
    uint64_t high;    /* of each square's upper 32 bits */
} WideSum;

/* In units of 1/16 of a sample, and of 1/(16 * 571). */
typedef struct AnsnrTotals {
    WideSum signal, noise;
} AnsnrTotals;

/* The vertical pass, on three samples of the reference and five of the distorted picture. */
INLINE void ansnr_column(PRIVATE const Whole *ref, PRIVATE const Whole *dis, PRIVATE Whole *kinds)
{
    const Whole outer = dis[0] + dis[4], inner = dis[1] + dis[3];
    kinds[ANSNR_REF] = ref[0] + 2 * ref[1] + ref[2];
    kinds[ANSNR_CENTRE] = 12 * outer + 52 * inner + 127 * dis[2];
    kinds[ANSNR_INNER] = 7 * outer + 31 * inner + 52 * dis[2];
    kinds[ANSNR_OUTER] = 2 * outer + 7 * inner + 12 * dis[2];
}

INLINE int ansnr_kind_at(int tap)
{
    return ANSNR_CENTRE + iabs(tap - ANSNR_RADIUS);
}

/* The horizontal pass, on three columns of kind ANSNR_REF and five of the kinds that
 * ansnr_kind_at() gives. `middle` is mid-grey. */
INLINE void ansnr_position(PRIVATE const Whole *ref, PRIVATE const Whole *dis, int middle,
                           PRIVATE Whole *signal, PRIVATE Whole *noise)
{
    const Whole smooth = ref[0] + 2 * ref[1] + ref[2];
    *signal = smooth - (int)ANSNR_REF_GAIN * middle;
    *noise = (int)ANSNR_DIS_GAIN * smooth -
             (int)ANSNR_REF_GAIN * (dis[0] + dis[1] + dis[2] + dis[3] + dis[4]);
}

INLINE void ansnr_add_square(PRIVATE WideSum *sum, int value)
{
    const uint64_t square = (uint64_t)((int64_t)value * value);
    sum->wrapped += square;
    sum->high += square >> 32;
}

#endif
