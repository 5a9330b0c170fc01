#define REAL_VECTORS
#include "metrics/ssim/rows.h"

void fv_ssim_init_avx512(SsimDsp *dsp, int depth)
{
    fill_dsp(dsp, depth);
}
