#include "metrics/psnr_hvs/x86.h"

void fv_hvs_init_avx2(HvsDsp *dsp, int depth)
{
    dsp->weigh_run = depth > 8 ? weigh_run_16bit : weigh_run_8bit;
}
