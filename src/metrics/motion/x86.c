/* Motion's two passes in 16-bit lanes, for AVX2 and AVX-512. */
#include "kernel/x86.h"
#include "metrics/motion/motion.h"

ALWAYS_INLINE Vec change_at(const MotionRows *rows, int i, int x, bool wide)
{
    return V(sub_epi16)(v_load_samples(rows->earlier[i], x, wide),
                        v_load_samples(rows->later[i], x, wide));
}

/* Returns false if a value saturated. */
ALWAYS_INLINE bool blur_columns(const MotionRows *rows, int width, int depth, int16_t *blurred,
                                bool wide)
{
    const MotionRows r = *rows;
    const Vec side_taps = v_pair(MOTION_OUTER, MOTION_INNER);
    const Vec centre_tap = v_pair(MOTION_CENTRE, 1), rounding = V(set1_epi16)(1 << (depth - 1));
    const Vec shift = V(set1_epi32)(depth);
    /* Prefetch the rows that the next call adds, since the earlier frame has left the cache. */
    const ptrdiff_t earlier_stride = (const uint8_t *)r.earlier[4] - (const uint8_t *)r.earlier[3];
    const ptrdiff_t later_stride = (const uint8_t *)r.later[4] - (const uint8_t *)r.later[3];
    Vec largest = v_zero();

    for (int start = 0; start < width; start += LANES16) {
        const int x = imin(start, width - LANES16);
        prefetch_at(r.earlier[4], earlier_stride + (x << wide));
        prefetch_at(r.later[4], later_stride + (x << wide));
        const Vec outer = V(add_epi16)(change_at(&r, 0, x, wide), change_at(&r, 4, x, wide));
        const Vec inner = V(add_epi16)(change_at(&r, 1, x, wide), change_at(&r, 3, x, wide));
        const Vec centre = change_at(&r, 2, x, wide);
        const Vec low = v_madd(V(madd_epi16)(V(unpacklo_epi16)(outer, inner), side_taps),
                               V(unpacklo_epi16)(centre, rounding), centre_tap);
        const Vec high = v_madd(V(madd_epi16)(V(unpackhi_epi16)(outer, inner), side_taps),
                                V(unpackhi_epi16)(centre, rounding), centre_tap);
        const Vec v = V(packs_epi32)(V(srav_epi32)(low, shift), V(srav_epi32)(high, shift));
        largest = V(max_epu16)(largest, V(abs_epi16)(v));
        v_store(blurred + x, v);
    }
    return !v_any(V(subs_epu16)(largest, V(set1_epi16)(INT16_MAX - 1)));
}

/* The horizontal pass. The same three loads serve the even and the odd columns; for the odd ones,
 * the taps are shifted by one. */
ALWAYS_INLINE uint32_t blur_row(const int16_t *line, int width)
{
    const Vec rounding = V(set1_epi32)(1 << (MOTION_ROW_SHIFT - 1));
    Vec sums = v_zero();
    int x = 0;
    for (; x + LANES16 <= width; x += LANES16) {
        const Vec a = v_load(line + x), b = v_load(line + x + 2), c = v_load(line + x + 4);
        Vec even = v_madd(rounding, a, v_pair(MOTION_OUTER, MOTION_INNER));
        even = v_madd(even, b, v_pair(MOTION_CENTRE, MOTION_INNER));
        even = v_madd(even, c, v_pair(MOTION_OUTER, 0));
        Vec odd = v_madd(rounding, a, v_pair(0, MOTION_OUTER));
        odd = v_madd(odd, b, v_pair(MOTION_INNER, MOTION_CENTRE));
        odd = v_madd(odd, c, v_pair(MOTION_INNER, MOTION_OUTER));
        sums = V(add_epi32)(sums, V(abs_epi32)(V(srai_epi32)(even, MOTION_ROW_SHIFT)));
        sums = V(add_epi32)(sums, V(abs_epi32)(V(srai_epi32)(odd, MOTION_ROW_SHIFT)));
    }
    uint32_t sad = (uint32_t)v_sum64(v_add_widening(v_zero(), sums));
    for (const int16_t *v = line + x; v < line + width; v++)
        sad += iabs(motion_blur(v[0], v[1], v[2], v[3], v[4], MOTION_ROW_SHIFT));
    return sad;
}

#include "metrics/motion/narrow.h"

void TIERED(fv_motion_init)(MotionDsp *dsp, int depth)
{
    dsp->row_sad = depth > 8 ? row_sad_16bit : row_sad_8bit;
}
