#include "metrics/ciede/rows.h"

void fv_ciede_init_dsp(void *table, const FoveaFormat *format, unsigned cpu_flags)
{
    (void)format;
    CiedeDsp *dsp = table;
    dsp->row_difference = row_difference;
#if ARCH_X86_64
    if (cpu_flags & CPU_AVX2)
        fv_ciede_init_avx2(dsp);
    if (cpu_flags & CPU_AVX512)
        fv_ciede_init_avx512(dsp);
#elif ARCH_AARCH64
    if (cpu_flags & CPU_NEON)
        fv_ciede_init_neon(dsp);
#else
    (void)cpu_flags;
#endif
}
