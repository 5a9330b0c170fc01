#include "metrics/cambi/x86.h"

void fv_cambi_init_avx512(CambiDsp *dsp, int depth)
{
    init_dsp(dsp, depth);
}
