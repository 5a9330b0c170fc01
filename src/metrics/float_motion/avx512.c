#include "metrics/float_motion/x86.h"

void fv_float_motion_init_avx512(FloatMotionDsp *dsp)
{
    dsp->sum_magnitudes = sum_magnitudes;
}
