#include "metrics/float_vif/x86.h"

void fv_float_vif_init_avx2(FloatVifDsp *dsp)
{
    dsp->sum_rows = sum_rows;
}
