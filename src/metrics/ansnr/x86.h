/* Sums of squares for AVX2 and AVX-512. */
#define REAL_VECTORS
#include "metrics/ansnr/ansnr.h"

typedef struct Squares {
    Vec wrapped, high;
} Squares;

ALWAYS_INLINE void add_square(Squares *sum, Whole value)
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
