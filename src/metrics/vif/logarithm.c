/* A compact form of libvmaf's table of 32768 logarithms. */
#include <math.h>

#include "metrics/vif/vif.h"

enum { MANTISSAS = 1 << 15, PER_ENTRY = MANTISSAS / VIF_LOG_ENTRIES };

/* The fraction of log2(2^15 + mantissa), in fixed point. Like libvmaf, it rounds to a float first,
 * which raises 38 of the values by one. */
static int rounded_log(int mantissa)
{
    const float value = (float)log2(MANTISSAS + mantissa);
    return (int)floor(VIF_LOG_ONE * (double)value + 0.5) - 15 * VIF_LOG_ONE;
}

void fv_vif_init_log(VifLog *log)
{
    for (int entry = 0; entry < VIF_LOG_ENTRIES; entry++) {
        const int start = entry * PER_ENTRY, first = rounded_log(start);
        int raised = 0;
        while (rounded_log(start + PER_ENTRY - 1 - raised) > first)
            raised++;
        log->steps[entry] = first * PER_ENTRY + raised;
    }
}
