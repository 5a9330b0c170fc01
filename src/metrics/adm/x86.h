/* ADM's row functions at the vector width that the including file is compiled for. */
#ifndef FV_METRICS_ADM_X86_H
#define FV_METRICS_ADM_X86_H

#include "metrics/adm/x86_decouple.h"
#include "metrics/adm/x86_pool.h"
#include "metrics/adm/x86_wavelet.h"

ALWAYS_INLINE AdmDsp x86_dsp(int depth)
{
    return (AdmDsp){
        .transform = {depth > 8 ? transform_16 : transform_8, transform_second, transform_deep},
        .cubes = {cubes_first, cubes_deep},
        .align = {align_first, align_deep},
        .restore = {restore_first, restore_deep},
        .weigh = {weigh_first, weigh_deep},
        .pool = {pool_first, pool_deep},
    };
}

#endif
