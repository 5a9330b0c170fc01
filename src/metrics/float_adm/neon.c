#define REAL_VECTORS
#include "metrics/float_adm/rows.h"

void fv_fadm_init_neon(FadmDsp *dsp, int depth)
{
    *dsp = row_functions(depth);
}
