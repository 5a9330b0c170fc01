#include "metrics/ciede/rows.h"

void fv_ciede_init_dsp(void *table, const FoveaFormat *format, unsigned cpu_flags)
{
    (void)format;
    CiedeDsp *dsp = table;
    dsp->row_difference = row_difference;
    INIT_X86(cpu_flags, fv_ciede_init, dsp);
    INIT_ARM(cpu_flags, fv_ciede_init, dsp);
}
