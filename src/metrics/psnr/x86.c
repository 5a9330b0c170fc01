/* The row sums of PSNR and the moments, for AVX2 and AVX-512. */
#include "kernel/x86.h"
#include "metrics/psnr/psnr.h"

/* Up to this depth, the squares of RUN_VECTORS vectors fit 32-bit lanes. */
enum { MAX_NARROW_DEPTH = 12, RUN_VECTORS = 128 };

STATIC_ASSERT(UINT64_C(2) * RUN_VECTORS * 4095 * 4095 <= UINT32_MAX, "a run fits");

/* Sums the squares of |a - b|, or of a alone, up to `end`, which is a multiple of LANES16. */
ALWAYS_INLINE uint64_t sum_squares(const void *a, const void *b, bool subtract, int end, int depth)
{
    Vec total = v_zero();
    for (int x = 0; x < end;) {
        const int run_end = imin(x + RUN_VECTORS * LANES16, end);
        Vec run = v_zero();
        for (; x < run_end; x += LANES16) {
            Vec v = v_load_samples(a, x, depth > 8);
            const Vec other = subtract ? v_load_samples(b, x, depth > 8) : v_zero();
            if (depth <= MAX_NARROW_DEPTH) {
                v = V(sub_epi16)(v, other);
                run = V(add_epi32)(run, V(madd_epi16)(v, v));
            } else {
                v = V(sub_epi16)(V(max_epu16)(v, other), V(min_epu16)(v, other));
                const Vec low = V(mullo_epi16)(v, v), high = V(mulhi_epu16)(v, v);
                total = v_add_widening(total, V(unpacklo_epi16)(low, high));
                total = v_add_widening(total, V(unpackhi_epi16)(low, high));
            }
        }
        total = v_add_widening(total, run);
    }
    return v_sum64(total);
}

ALWAYS_INLINE uint64_t sum_squares_at(const void *a, const void *b, bool subtract, int end,
                                      int depth)
{
    if (depth == 8)
        return sum_squares(a, b, subtract, end, 8);
    if (depth <= MAX_NARROW_DEPTH)
        return sum_squares(a, b, subtract, end, MAX_NARROW_DEPTH);
    return sum_squares(a, b, subtract, end, 16);
}

static uint64_t squared_error(const void *ref, const void *dis, int width, int depth)
{
    const int end = width & -LANES16;
    return sum_squares_at(ref, dis, true, end, depth) +
           squared_error_from(end, ref, dis, width, depth > 8);
}

static Moments moments(const void *row, int width, int depth)
{
    const int end = width & -LANES16;
    Vec total = v_zero();
    for (int x = 0; x < end; x += LANES16) {
        const Vec v = v_load_samples(row, x, depth > 8);
        const Vec even = V_SI(and)(v, V(set1_epi32)(0xffff)), odd = V(srli_epi32)(v, 16);
        total = V(add_epi32)(total, V(add_epi32)(even, odd));
    }
    Moments sums = moments_from(end, row, width, depth > 8);
    sums.first += v_sum64(v_add_widening(v_zero(), total));
    sums.second += sum_squares_at(row, NULL, false, end, depth);
    return sums;
}

void TIERED(fv_psnr_init)(PsnrDsp *dsp)
{
    *dsp = (PsnrDsp){squared_error, moments};
}
