/* Lets the processor imitate a GPU that lacks denormal floats. */
#ifndef FV_DEVICE_EMU_DENORMALS_H
#define FV_DEVICE_EMU_DENORMALS_H

#include <stdbool.h>
#include <stdint.h>

#include "config.h"

/* Makes this thread take denormal operands and results for zero, or stop doing so. */
static inline void flush_denormals(bool flush)
{
#if ARCH_X86_64
    const unsigned bits = 0x8040; /* FTZ and DAZ */
    __builtin_ia32_ldmxcsr((__builtin_ia32_stmxcsr() & ~bits) | (flush ? bits : 0));
#elif ARCH_AARCH64
    uint64_t control, bit = 1u << 24; /* FZ */
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"((control & ~bit) | (flush ? bit : 0)));
#else
    (void)flush;
#endif
}

#endif
