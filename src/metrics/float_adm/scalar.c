#include "metrics/float_adm/float_adm.h"

enum { REAL_LANES = 1 };

ALWAYS_INLINE float real_load(const float *from)
{
    return *from;
}

ALWAYS_INLINE void real_store(float *to, float value)
{
    *to = value;
}

ALWAYS_INLINE float real_load_samples(const void *row, int x, int centre, bool wide)
{
    return (float)(sample_at(row, x, wide) - centre);
}

ALWAYS_INLINE void real_load_pairs(const float *from, float *even, float *odd)
{
    *even = from[0];
    *odd = from[1];
}

#include "metrics/float_adm/rows.h"

void fv_fadm_init_dsp(void *dsp, const FoveaFormat *format, unsigned cpu_flags)
{
    *(FadmDsp *)dsp = row_functions(format->depth);
#if ARCH_X86_64
    if (cpu_flags & CPU_AVX2)
        fv_fadm_init_avx2(dsp, format->depth);
    if (cpu_flags & CPU_AVX512)
        fv_fadm_init_avx512(dsp, format->depth);
#else
    (void)cpu_flags;
#endif
}
