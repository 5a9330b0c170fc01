#include "metrics/speed/x86.h"

void fv_speed_init_avx2(SpeedDsp *dsp)
{
    dsp->add_products = add_products;
    dsp->multiply = multiply;
}
