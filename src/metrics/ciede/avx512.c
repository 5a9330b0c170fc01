#define REAL_VECTORS
#include "metrics/ciede/rows.h"

void fv_ciede_init_avx512(CiedeDsp *dsp)
{
    dsp->row_difference = row_difference;
}
