/* For host code over real.h: as many doubles as fit in a Real's register. */
#ifndef FV_KERNEL_REAL_DOUBLE_H
#define FV_KERNEL_REAL_DOUBLE_H

#include "kernel/real_rows.h"

#ifdef REAL_VECTORS
typedef double Double __attribute__((vector_size(VEC_BYTES)));
#else
/* Plain C uses two lanes too: every processor has such vectors, and compilers fail to vectorise the
 * short loops that use them. */
typedef double Double __attribute__((vector_size(16)));
#endif

enum { DOUBLE_LANES = (int)sizeof(Double) / 8 };

ALWAYS_INLINE Double double_load(const double *from)
{
    Double x;
    memcpy(&x, from, sizeof(x));
    return x;
}

ALWAYS_INLINE void double_store(double *to, Double x)
{
    memcpy(to, &x, sizeof(x));
}

ALWAYS_INLINE Double double_load_floats(const float *from)
{
#ifndef REAL_VECTORS
    return (Double){from[0], from[1]};
#elif VEC_BYTES == 16
    return vcvt_f64_f32(vld1_f32(from));
#elif VEC_BYTES == 32
    return _mm256_cvtps_pd(_mm_loadu_ps(from));
#else
    return _mm512_cvtps_pd(_mm256_loadu_ps(from));
#endif
}

#endif
