#include "metrics/psnr/x86.h"

void fv_psnr_init_avx512(PsnrDsp *dsp)
{
    *dsp = (PsnrDsp){squared_error, moments};
}
