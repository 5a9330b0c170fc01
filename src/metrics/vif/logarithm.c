/* Two compact forms of libvmaf's table of 32768 logarithms. */
#include <math.h>

#include "metrics/vif/vif.h"

enum { MANTISSAS = 1 << 15, PER_ENTRY = MANTISSAS / VIF_LOG_ENTRIES };

/* The fraction of log2(2^15 + mantissa). Going through a float raises 38 of the values. */
static int rounded_log(int mantissa)
{
    const float value = (float)log2(MANTISSAS + mantissa);
    return (int)floor(VIF_LOG_ONE * (double)value + 0.5) - 15 * VIF_LOG_ONE;
}

static void init_steps(VifLog *log)
{
    for (int entry = 0; entry < VIF_LOG_ENTRIES; entry++) {
        const int start = entry * PER_ENTRY, first = rounded_log(start);
        int raised = 0;
        while (rounded_log(start + PER_ENTRY - 1 - raised) > first)
            raised++;
        log->steps[entry] = first * PER_ENTRY + raised;
    }
    log->steps[VIF_LOG_ENTRIES] = 0;
}

/* Interpolates at Chebyshev nodes, which is close enough that no value changes; a test tries all.
 */
static void init_cubic(VifLog *log, int segment)
{
    /* Rounding to a float, whose last place is 2^-20 here, acts as half of that added. */
    const double rounding = 0.5 + VIF_LOG_ONE * 0x1p-21;
    const double length = 1.0 / VIF_LOG_SEGMENTS, start = 1 + segment * length;

    double node[4], c[4];
    for (int i = 0; i < 4; i++) {
        node[i] = length / 2 * (1 - cos((2 * i + 1) * M_PI / 8));
        c[i] = VIF_LOG_ONE * log2(start + node[i]) + rounding - 0.5 * VIF_LOG_ONE;
    }
    /* Newton's divided differences, then their expansion into powers. */
    for (int order = 1; order < 4; order++)
        for (int i = 3; i >= order; i--)
            c[i] = (c[i] - c[i - 1]) / (node[i] - node[i - order]);
    for (int order = 2; order >= 0; order--)
        for (int i = order; i < 3; i++)
            c[i] -= node[order] * c[i + 1];
    for (int i = 0; i < 4; i++)
        log->cubic[i][segment] = (float)ldexp(c[i], -23 * i);
}

void fv_vif_init_log(VifLog *log)
{
    init_steps(log);
    for (int segment = 0; segment < VIF_LOG_SEGMENTS; segment++)
        init_cubic(log, segment);
}
