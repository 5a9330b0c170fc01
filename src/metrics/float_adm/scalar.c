#include "metrics/float_adm/rows.h"

void fv_fadm_init_dsp(void *dsp, const FoveaFormat *format, unsigned cpu_flags)
{
    *(FadmDsp *)dsp = row_functions(format->depth);
#if ARCH_X86_64
    if (cpu_flags & CPU_AVX2)
        fv_fadm_init_avx2(dsp, format->depth);
    if (cpu_flags & CPU_AVX512)
        fv_fadm_init_avx512(dsp, format->depth);
#elif ARCH_AARCH64
    if (cpu_flags & CPU_NEON)
        fv_fadm_init_neon(dsp, format->depth);
#else
    (void)cpu_flags;
#endif
}
