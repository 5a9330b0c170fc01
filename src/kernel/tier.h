/* Templates: files that are compiled once for each tier, that is, for each instruction set.
 *
 * A folder's meson.build lists a template once:
 *   real_templates   over kernel/real.h, for c, avx2, avx512 and neon
 *   x86_templates    over kernel/x86.h, for avx2, avx512 and avx512vnni
 *   neon_sources     over kernel/neon.h, for neon
 * Its one external function is TIERED(fv_NAME_init), which fills a table of function pointers. A
 * header declares that with DECLARE_TIERS(), and one of the INIT_ macros calls the tiers in rising
 * order, as far as the CPU_ flags allow. */
#ifndef FV_KERNEL_TIER_H
#define FV_KERNEL_TIER_H

#include "os/cpu.h"

/* The build defines FV_TIER for every tier but plain C. */
#ifdef FV_TIER
#define TIER_PASTE(name, tier) name##_##tier
#define TIER_EXPAND(name, tier) TIER_PASTE(name, tier)
#define TIERED(name) TIER_EXPAND(name, FV_TIER)
#else
#define TIERED(name) name##_c
#endif

#define DECLARE_TIERS(name, ...)                                                                   \
    void name##_c(__VA_ARGS__);                                                                    \
    void name##_avx2(__VA_ARGS__);                                                                 \
    void name##_avx512(__VA_ARGS__);                                                               \
    void name##_avx512vnni(__VA_ARGS__);                                                           \
    void name##_neon(__VA_ARGS__)

/* Each of these makes its call if the processor allows it, and drops it from builds that lack the
 * tier. */
#if ARCH_X86_64
#define ON_X86(allowed, call) ((allowed) ? (call) : (void)0)
#else
#define ON_X86(allowed, call) (void)(allowed)
#endif
#if HAVE_AVX512
#define ON_AVX512(allowed, call) ((allowed) ? (call) : (void)0)
#else
#define ON_AVX512(allowed, call) (void)(allowed)
#endif
#if ARCH_AARCH64
#define ON_ARM(allowed, call) ((allowed) ? (call) : (void)0)
#else
#define ON_ARM(allowed, call) (void)(allowed)
#endif

/* Fills a table from a Real template: first with plain C, then with each tier that `flags`
 * allow. */
#define INIT_REAL(flags, name, ...)                                                                \
    do {                                                                                           \
        name##_c(__VA_ARGS__);                                                                     \
        ON_X86((flags) & CPU_AVX2, name##_avx2(__VA_ARGS__));                                      \
        ON_AVX512((flags) & CPU_AVX512, name##_avx512(__VA_ARGS__));                               \
        ON_ARM((flags) & CPU_NEON, name##_neon(__VA_ARGS__));                                      \
    } while (0)

/* The same for an x86 template. The caller has already filled the table with plain C. */
#define INIT_X86(flags, name, ...)                                                                 \
    do {                                                                                           \
        ON_X86((flags) & CPU_AVX2, name##_avx2(__VA_ARGS__));                                      \
        ON_AVX512((flags) & CPU_AVX512, name##_avx512(__VA_ARGS__));                               \
        ON_AVX512((flags) & CPU_AVX512VNNI, name##_avx512vnni(__VA_ARGS__));                       \
    } while (0)

/* The same for an x86 template and a NEON source that define the same function. */
#define INIT_X86_AND_NEON(flags, name, ...)                                                        \
    do {                                                                                           \
        INIT_X86(flags, name, __VA_ARGS__);                                                        \
        ON_ARM((flags) & CPU_NEON, name##_neon(__VA_ARGS__));                                      \
    } while (0)

#endif
