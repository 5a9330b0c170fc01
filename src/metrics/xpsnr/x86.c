/* XPSNR for AVX2 and AVX-512: the types and helpers with which vector.h makes the row functions. */
#include "kernel/x86.h"

typedef int16_t Words __attribute__((vector_size(VEC_BYTES)));
typedef int32_t Pairs __attribute__((vector_size(VEC_BYTES)));

ALWAYS_INLINE Words words_abs(Words a)
{
    return (Words)V(abs_epi16)((Vec)a);
}

ALWAYS_INLINE Pairs pairs_abs(Pairs a)
{
    return (Pairs)V(abs_epi32)((Vec)a);
}

ALWAYS_INLINE Pairs dot(Words a, Words b)
{
    return (Pairs)V(madd_epi16)((Vec)a, (Vec)b);
}

ALWAYS_INLINE Words weights(int even, int odd)
{
    return (Words)v_pair(even, odd);
}

#include "metrics/xpsnr/vector.h"
