#include "metrics/float_adm/rows.h"

void fv_fadm_init_dsp(void *dsp, const FoveaFormat *format, unsigned cpu_flags)
{
    *(FadmDsp *)dsp = row_functions(format->depth);
    INIT_X86(cpu_flags, fv_fadm_init, dsp, format->depth);
    INIT_ARM(cpu_flags, fv_fadm_init, dsp, format->depth);
}
