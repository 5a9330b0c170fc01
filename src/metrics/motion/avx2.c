#include "metrics/motion/x86.h"

void fv_motion_init_avx2(MotionDsp *dsp, int depth)
{
    dsp->row_sad = depth > 8 ? row_sad_16bit : row_sad_8bit;
}
