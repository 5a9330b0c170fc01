#include "metrics/float_adm/x86.h"

void fv_fadm_init_avx512(FadmDsp *dsp, int depth)
{
    *dsp = row_functions(depth);
}
