#include "metrics/adm/x86.h"

void fv_adm_dsp_avx512(AdmDsp *dsp, int depth)
{
    *dsp = x86_dsp(depth);
}
