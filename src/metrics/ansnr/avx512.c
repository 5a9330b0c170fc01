#include "metrics/ansnr/x86.h"

void fv_ansnr_init_avx512(AnsnrDsp *dsp)
{
    *dsp = (AnsnrDsp){weigh_columns, add_squares};
}
