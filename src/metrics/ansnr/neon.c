/* Sums of squares for NEON. */
#define REAL_VECTORS
#include "metrics/ansnr/ansnr.h"

typedef struct Squares {
    uint64x2_t wrapped, high;
} Squares;

ALWAYS_INLINE void add_square(Squares *sum, Whole value)
{
    const uint64x2_t a = (uint64x2_t)vmull_s32(vget_low_s32(value), vget_low_s32(value));
    const uint64x2_t b = (uint64x2_t)vmull_high_s32(value, value);
    sum->wrapped = vaddq_u64(sum->wrapped, vaddq_u64(a, b));
    sum->high = vsraq_n_u64(vsraq_n_u64(sum->high, a, 32), b, 32);
}

ALWAYS_INLINE void merge_squares(WideSum *total, Squares sum)
{
    total->wrapped += vaddvq_u64(sum.wrapped);
    total->high += vaddvq_u64(sum.high);
}

#include "metrics/ansnr/rows.h"

void fv_ansnr_init_neon(AnsnrDsp *dsp)
{
    *dsp = (AnsnrDsp){weigh_columns, add_squares};
}
