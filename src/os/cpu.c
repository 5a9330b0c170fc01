/* The instruction sets of the processor, which every system reports in the same way. */
#include "os/cpu.h"

/* The mask's bits are libvmaf's, and 64 for VNNI. The sets build on each other, so forbidding one
 * forbids those above. */
enum { MASK_NEON = 1, MASK_UP_TO_AVX2 = 15, MASK_UP_TO_AVX512 = 63, MASK_VNNI = 64 };

unsigned fv_cpu_flags(unsigned mask)
{
    unsigned flags = 0;
#if ARCH_X86_64
#define HAS(feature) __builtin_cpu_supports(feature)
    if (!(mask & MASK_UP_TO_AVX2) && HAS("avx2") && HAS("bmi") && HAS("bmi2") && HAS("fma"))
        flags |= CPU_AVX2;
    if (HAVE_AVX512 && flags && !(mask & MASK_UP_TO_AVX512) && HAS("avx512f") && HAS("avx512cd") &&
        HAS("avx512bw") && HAS("avx512dq") && HAS("avx512vl"))
        flags |= CPU_AVX512;
    if ((flags & CPU_AVX512) && !(mask & MASK_VNNI) && HAS("avx512vnni"))
        flags |= CPU_AVX512VNNI;
#elif ARCH_AARCH64
    if (!(mask & MASK_NEON))
        flags |= CPU_NEON;
#else
    (void)mask;
#endif
    return flags;
}

const char *fv_cpu_name(unsigned flags)
{
    if (flags & CPU_AVX512VNNI)
        return "AVX-512 VNNI";
    if (flags & CPU_AVX512)
        return "AVX-512";
    if (flags & CPU_AVX2)
        return "AVX2";
    return flags & CPU_NEON ? "NEON" : "C";
}
