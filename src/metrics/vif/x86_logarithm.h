/* Sums of vif_log2() for AVX2 and AVX-512, without a table. */
#ifndef FV_METRICS_VIF_X86_LOGARITHM_H
#define FV_METRICS_VIF_X86_LOGARITHM_H

#include "metrics/vif/x86_term.h"

/* Only these functions may use FMA. The rest of the AVX2 code is compiled without it, so that
 * nothing is fused by accident. */
#define WITH_FMA __attribute__((target("fma")))

/* Vectors that go through the polynomial side by side, to hide its latency. */
enum { LOG_CHAINS = 4 };

/* Sums start from this value, where floats are 1 apart, so each addition also rounds to a whole
 * number. */
#define WHOLE_NUMBERS 0x1.8p23f

enum { LOG_SUM_CAPACITY = 1 << 11 }; /* logarithms in each lane */

typedef struct LogSum {
    Vec exponents;
    VecF fractions;
} LogSum;

ALWAYS_INLINE LogSum empty_log_sum(void)
{
    return (LogSum){v_zero(), V(set1_ps)(WHOLE_NUMBERS)};
}

/* `count` is the number of values, over all lanes. */
ALWAYS_INLINE uint64_t log_total(LogSum sum, int count)
{
    assert(count <= LOG_SUM_CAPACITY * LANES32);
    const Vec fractions = V(sub_epi32)((Vec)sum.fractions, (Vec)V(set1_ps)(WHOLE_NUMBERS));
    const Vec lanes = V(add_epi32)(V(mullo_epi32)(sum.exponents, v_set32(VIF_LOG_ONE)), fractions);
    return v_sum64(v_add_widening(v_zero(), lanes)) -
           (uint64_t)count * (127 * VIF_LOG_ONE - VIF_LOG_AT_CENTRE);
}

/* The bits of a float whose leading 16 are those of v. */
ALWAYS_INLINE Vec truncated_float(Vec v)
{
#if VEC_BYTES == 64
    return (Vec)_mm512_cvt_roundepi32_ps(v, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
#else
    /* With the 17th bit cleared, the conversion cannot round into the leading 16. */
    return (Vec)_mm256_cvtepi32_ps(_mm256_andnot_si256(_mm256_srli_epi32(v, 16), v));
#endif
}

WITH_FMA ALWAYS_INLINE void add_logarithms(LogSum *to, const Vec values[LOG_CHAINS])
{
    VecF offset[LOG_CHAINS], slope[LOG_CHAINS];
    LogSum sum = *to;
    UNROLL
    for (int i = 0; i < LOG_CHAINS; i++) {
        const Vec bits = truncated_float(values[i]);
        const Vec mantissa = v_select_bits(v_set32(0x7fff00), bits, (Vec)V(set1_ps)(1));
        sum.exponents = V(add_epi32)(sum.exponents, V(srli_epi32)(bits, 23));
        offset[i] = V(sub_ps)((VecF)mantissa, V(set1_ps)(VIF_LOG_CENTRE));
        slope[i] = V(set1_ps)(vif_log_series[VIF_LOG_DEGREE - 1]);
    }
    UNROLL
    for (int k = VIF_LOG_DEGREE - 2; k >= 0; k--) {
        UNROLL
        for (int i = 0; i < LOG_CHAINS; i++)
            slope[i] = V(fmadd_ps)(slope[i], offset[i], V(set1_ps)(vif_log_series[k]));
    }
    UNROLL
    for (int i = 0; i < LOG_CHAINS; i++)
        sum.fractions = V(fmadd_ps)(slope[i], offset[i], sum.fractions);
    *to = sum;
}

#endif
