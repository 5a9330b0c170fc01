/* Which positions of each wavelet scale must be computed. Only the central 80% of a band is pooled,
 * so its borders are mostly skipped. The same rules apply to each axis separately. */
#ifndef FV_METRICS_ADM_GEOMETRY_H
#define FV_METRICS_ADM_GEOMETRY_H

#include "kernel/dialect.h"

enum { ADM_SCALES = 4, ADM_TAPS = 4, ADM_MIN_SIDE = 17 };
enum { BAND_H, BAND_V, BAND_D, ADM_BANDS };

typedef struct Span {
    int first, end;
} Span;

typedef struct AdmAxis {
    int input;   /* length of what the scale transforms */
    int size;    /* length of its bands */
    Span window; /* the positions that are pooled */
    Span masked; /* the window and its neighbours, as far as the band reaches */
    Span needed; /* `masked`, and all that the next scale reads */
} AdmAxis;

INLINE int span_length(Span span)
{
    return span.end - span.first;
}

INLINE bool span_has(Span span, int i)
{
    return i >= span.first && i < span.end;
}

/* Mirrors an index from -1 to n + 1 onto an axis of length n. As in libvmaf, the edge sample is
 * repeated at the end of the axis, but not at its start. */
INLINE int adm_mirror(int i, int n)
{
    if (i < 0)
        return -i;
    return i < n ? i : 2 * n - 1 - i;
}

/* The input under one tap of the filters, for band position i. */
INLINE int adm_tap_index(int i, int tap, int input)
{
    return adm_mirror(2 * i - 1 + tap, input);
}

/* The inputs that the needed positions read. */
INLINE Span adm_inputs(AdmAxis axis)
{
    const Span span = {imax(2 * axis.needed.first - 1, 0),
                       imin(2 * axis.needed.end + 1, axis.input)};
    return span;
}

/* The axis of one scale, for a picture with that side. */
INLINE AdmAxis adm_axis(int side, int scale)
{
    AdmAxis axis;
    Span read_later = {side, 0};
    for (int s = ADM_SCALES - 1;; s--) {
        axis.input = ceil_div(side, 1 << s);
        axis.size = ceil_div(axis.input, 2);
        axis.window.first = imax(axis.size - 5, 0) / 10;
        axis.window.end = axis.size - axis.window.first;
        axis.masked.first = imax(axis.window.first - 1, 0);
        axis.masked.end = axis.size - axis.masked.first;
        axis.needed.first = imin(axis.masked.first, read_later.first);
        axis.needed.end = imax(axis.masked.end, read_later.end);
        if (s <= scale)
            return axis;
        read_later = adm_inputs(axis);
    }
}

#endif
