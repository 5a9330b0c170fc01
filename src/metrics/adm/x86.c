/* ADM's table of row functions for AVX2 and AVX-512. */
#include "metrics/adm/x86_decouple.h"
#include "metrics/adm/x86_pool.h"
#include "metrics/adm/x86_wavelet.h"

void TIERED(fv_adm_init)(AdmDsp *dsp, int depth)
{
    *dsp = (AdmDsp){
        .transform = {depth > 8 ? transform_16 : transform_8, transform_second, transform_deep},
        .cubes = {cubes_first, cubes_deep},
        .align = {align_first, align_deep},
        .restore = {restore_first, restore_deep},
        .weigh = {weigh_first, weigh_deep},
        .pool = {pool_first, pool_deep},
    };
}
