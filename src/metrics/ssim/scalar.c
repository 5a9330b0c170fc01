#include "metrics/ssim/rows.h"

void fv_ssim_init_dsp(void *dsp, const FoveaFormat *format, unsigned cpu_flags)
{
    fill_dsp(dsp, format->depth);
#if ARCH_X86_64
    if (cpu_flags & CPU_AVX2)
        fv_ssim_init_avx2(dsp, format->depth);
    if (cpu_flags & CPU_AVX512)
        fv_ssim_init_avx512(dsp, format->depth);
#elif ARCH_AARCH64
    if (cpu_flags & CPU_NEON)
        fv_ssim_init_neon(dsp, format->depth);
#else
    (void)cpu_flags;
#endif
}
