#include "metrics/ssim/rows.h"

void fv_ssim_init_dsp(void *dsp, const FoveaFormat *format, unsigned cpu_flags)
{
    fill_dsp(dsp, format->depth);
    INIT_X86(cpu_flags, fv_ssim_init, dsp, format->depth);
    INIT_ARM(cpu_flags, fv_ssim_init, dsp, format->depth);
}
