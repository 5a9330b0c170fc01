#include "metrics/ansnr/x86.h"

void fv_ansnr_init_avx2(AnsnrDsp *dsp)
{
    *dsp = (AnsnrDsp){weigh_columns, add_squares};
}
