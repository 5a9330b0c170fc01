/* AnsnrValue as an AVX2 or AVX-512 vector. */
#include "util/x86.h"

#define ANSNR_VECTORS
typedef int AnsnrValue __attribute__((vector_size(VEC_BYTES)));

#include "metrics/ansnr/ansnr.h"

enum { VALUE_LANES = LANES32 };

typedef struct Squares {
    Vec wrapped, high;
} Squares;

ALWAYS_INLINE AnsnrValue load_samples(const void *row, int x, bool wide)
{
    return (AnsnrValue)v_load_samples32(row, x, wide);
}

ALWAYS_INLINE void add_square(Squares *sum, AnsnrValue value)
{
    const Vec even = (Vec)value, odd = V(srli_epi64)(even, 32);
    const Vec a = V(mul_epi32)(even, even), b = V(mul_epi32)(odd, odd);
    sum->wrapped = V(add_epi64)(sum->wrapped, V(add_epi64)(a, b));
    sum->high = V(add_epi64)(sum->high, V(add_epi64)(V(srli_epi64)(a, 32), V(srli_epi64)(b, 32)));
}

ALWAYS_INLINE void merge_squares(WideSum *total, Squares sum)
{
    total->wrapped += v_sum64(sum.wrapped);
    total->high += v_sum64(sum.high);
}

#include "metrics/ansnr/rows.h"
