#include "metrics/cambi/x86.h"

void fv_cambi_init_avx2(CambiDsp *dsp, int depth)
{
    init_dsp(dsp, depth);
}
