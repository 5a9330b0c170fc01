/* CAMBI's row functions for AVX2 and AVX-512, in 16-bit lanes. A flat area has few distinct levels,
 * so counting handles a run of equal pixels at once, and scoring handles one distinct level of a
 * vector at a time. */
#include "kernel/x86_choose.h"
#include "kernel/x86_shuffle.h"
#include "metrics/cambi/cambi.h"

/* cambi_within() for each lane. The comparison is signed, which is safe for the small values of
 * levels. */
ALWAYS_INLINE Mask16 within(Vec v, CambiRange range)
{
    return v_greater16(v, v_set16(range.low - 1)) & v_greater16(v_set16(range.high + 1), v);
}

/* The floats that are `least` or more, with 0 for the others; adds their number to `count`. */
ALWAYS_INLINE VecF at_least(VecF v, VecF least, size_t *count)
{
    const Mask32 lanes = v_at_least_f32(v, least);
    *count += v_mask_count32(lanes);
    return (VecF)v_keep32(lanes, v_bits(v));
}

ALWAYS_INLINE void to_10_bits(uint16_t *luma, const void *samples, int width, int depth, bool wide)
{
    if (width < LANES16) {
        for (int x = 0; x < width; x++)
            luma[x] = (uint16_t)cambi_to_10_bits(sample_at(samples, x, wide), depth);
        return;
    }
    /* Averaging with 0 halves and rounds, without overflow. */
    const __m128i shift = _mm_cvtsi32_si128(depth > 10 ? depth - 11 : 10 - depth);
    for (int start = 0; start < width; start += LANES16) {
        const int x = imin(start, width - LANES16);
        const Vec v = v_load_samples(samples, x, wide);
        v_store(luma + x, wide && depth > 10 ? V(avg_epu16)(V(srl_epi16)(v, shift), v_set16(0))
                                             : V(sll_epi16)(v, shift));
    }
}

static void to_10_bits_8bit(uint16_t *luma, const void *samples, int width, int depth)
{
    (void)depth;
    to_10_bits(luma, samples, width, 8, false);
}

static void to_10_bits_16bit(uint16_t *luma, const void *samples, int width, int depth)
{
    to_10_bits(luma, samples, width, depth, true);
}

static void undither(uint16_t *luma, const uint16_t *row, const uint16_t *below, int width)
{
    for (int x = 0; x < width; x += LANES16) {
        const Vec left = V(add_epi16)(v_load(row + x), v_load(below + x));
        const Vec right = V(add_epi16)(v_load(row + x + 1), v_load(below + x + 1));
        v_store(luma + x, V(srli_epi16)(V(add_epi16)(left, right), 2));
    }
}

static void count_equal(uint16_t *sums, uint16_t *history, const uint16_t *row,
                        const uint16_t *below, int width)
{
    for (int x = 0; x < width; x += LANES16) {
        const Vec v = v_load(row + x), old = v_load(history + x);
        const Vec one = v_keep16(
            v_equal16(v, v_load(row + x + 1)) & v_equal16(v, v_load(below + x)), v_set16(1));
        v_store(sums + x,
                V(add_epi16)(V(add_epi16)(v_load(sums + x), one), V(srai_epi16)(old, 15)));
        v_store(history + x, V(add_epi16)(old, old) | V(slli_epi16)(one, 16 - CAMBI_MASK_SIDE));
    }
}

static void mark_flat(uint16_t *codes, const uint16_t *luma, const uint16_t *sums, int width,
                      int threshold)
{
    for (int x = 0; x < width; x += LANES16) {
        Vec margin = v_set16(threshold);
        UNROLL
        for (int i = -CAMBI_MASK_RADIUS; i <= CAMBI_MASK_RADIUS; i++)
            margin = V(sub_epi16)(margin, v_load(sums + x + i));
        v_store(codes + x, v_load(luma + x) | (margin & v_set16(CAMBI_FLAT)));
    }
}

static void halve(uint16_t *to, const uint16_t *from, int width)
{
    for (int x = 0; x < width; x += LANES16)
        v_store(to + x, v_even16(v_load(from + 2 * x), v_load(from + 2 * x + LANES16)));
}

static void mode(uint16_t *codes, const uint16_t *before, const uint16_t *middle,
                 const uint16_t *after, int width)
{
    const Vec luma = v_set16(CAMBI_LUMA);
    for (int x = 0; x < width; x += LANES16) {
        const Vec code = v_load(middle + x);
        const Vec a = v_load(before + x) & luma, b = code & luma, c = v_load(after + x) & luma;
        const Vec low = V(min_epi16)(a, c), high = V(max_epi16)(a, c);
        const Vec winner =
            v_choose16(v_equal16(high, b) | v_equal16(a, c), high, V(min_epi16)(low, b));
        v_store(codes + x, winner | (code & ~luma));
    }
}

static CambiRange to_levels(uint16_t *levels, const uint16_t *codes, int width, CambiRange counted)
{
    /* Subtracting 1 wraps CAMBI_UNCOUNTED to the largest value, which keeps it out of the minimum.
     */
    Vec low = v_set16(-1), high = v_set16(0);
    for (int x = 0; x < width; x += LANES16) {
        const Vec shifted = V(add_epi16)(v_load(codes + x), v_set16(CAMBI_MAX_STEPS - CAMBI_FLAT));
        const Vec level = v_keep16(within(shifted, counted), shifted);
        v_store(levels + x, level);
        low = V(min_epu16)(low, V(add_epi16)(level, v_set16(-1)));
        high = V(max_epu16)(high, level);
    }
    return (CambiRange){v_lowest16(low) + 1, UINT16_MAX - v_lowest16(~high)};
}

/* Adds the `changed` pixels of one vector to the counts, or removes them, one run of equal levels
 * at a time. Across the columns, a run changes the counts by a trapezoid, which is the difference
 * of two shifted copies of `ramp`. */
ALWAYS_INLINE void count_runs(const CambiCounts *counts, const uint16_t *levels, int x,
                              uint32_t changed, bool entering)
{
    const Vec v = v_load(levels + x);
    const uint32_t pixels = changed & v_mask_bits16(v_greater16(v, v_set16(CAMBI_UNCOUNTED)));
    const uint32_t joined =
        pixels & pixels << 1 & v_mask_bits16(v_equal16(v, v_load(levels + x - 1)));
    uint32_t firsts = pixels & ~joined, lasts = pixels & ~(joined >> 1);

    for (; firsts; firsts &= firsts - 1, lasts &= lasts - 1) {
        const int first = __builtin_ctz(firsts), end = __builtin_ctz(lasts) + 1;
        uint16_t *at = counts->at + levels[x + first] * counts->pitch + x - counts->radius;
        const uint16_t *more = counts->ramp + CAMBI_BLOCK - (entering ? end : first);
        const uint16_t *less = counts->ramp + CAMBI_BLOCK - (entering ? first : end);
        for (int i = 0; i < LANES16 + 2 * counts->radius; i += LANES16)
            v_store(at + i,
                    V(add_epi16)(v_load(at + i), V(sub_epi16)(v_load(more + i), v_load(less + i))));
    }
}

static void slide(const CambiCounts *shared, const uint16_t *entering, const uint16_t *leaving,
                  int width)
{
    const CambiCounts counts = *shared;
    const uint32_t all = ~0u >> (32 - LANES16);
    /* Starting here aligns the counts, so that a store can be forwarded to the next run's load. */
    for (int x = -(-counts.radius & (LANES16 - 1)); x < width; x += LANES16) {
        const uint32_t changed =
            all ^ v_mask_bits16(v_equal16(v_load(entering + x), v_load(leaving + x)));
        if (changed) {
            count_runs(&counts, entering, x, changed, true);
            count_runs(&counts, leaving, x, changed, false);
        }
    }
}

/* For each pixel of a vector, the count of its level and the larger at each step of a batch. */
typedef struct Around {
    Vec same, other[CAMBI_BATCH];
} Around;

ALWAYS_INLINE Around gather_counts(const CambiCounts *counts, const uint16_t *levels, int x,
                                   uint32_t pixels, int steps_done)
{
    const Vec v = v_load(levels + x);
    Around around = {0};
    while (pixels) {
        const int level = levels[x + __builtin_ctz(pixels)];
        const Mask16 lanes = v_equal16(v, v_set16(level));
        const uint16_t *same = counts->at + level * counts->pitch + x;
        around.same |= v_keep16(lanes, v_load(same));
        UNROLL
        for (int i = 0; i < CAMBI_BATCH; i++) {
            const ptrdiff_t step = (steps_done + 1 + i) * counts->pitch;
            around.other[i] |=
                v_keep16(lanes, V(max_epu16)(v_load(same - step), v_load(same + step)));
        }
        pixels &= ~v_mask_bits16(lanes);
    }
    return around;
}

ALWAYS_INLINE VecF contrast(float weight, Vec same, Vec other, const float *reciprocals)
{
    return V(set1_ps)(weight) * V(cvtepi32_ps)(same) * V(cvtepi32_ps)(other) *
           v_gather(reciprocals, V(add_epi32)(same, other));
}

ALWAYS_INLINE int score_row(float *to, const uint16_t *levels, int width, CambiCounts counts,
                            const CambiState *state, bool dense, int step_count)
{
    int count = 0;
    for (int x = 0; x < width; x += LANES16) {
        const Vec v = v_load(levels + x);
        const uint32_t pixels = v_mask_bits16(v_greater16(v, v_set16(CAMBI_UNCOUNTED)));
        VecF lower = V(setzero_ps)(), upper = lower;
        bool keep = dense;

        for (int done = 0; pixels && done < step_count; done += CAMBI_BATCH) {
            const Around around = gather_counts(&counts, levels, x, pixels, done);
            if (!v_any(around.other[0] | around.other[1] | around.other[2] | around.other[3]))
                continue;
            UNROLL
            for (int i = 0; i < CAMBI_BATCH; i++) {
                const CambiStep *step = &state->steps[done + i];
                const Vec other = v_keep16(within(v, step->visible), around.other[i]);
                if (!v_any(other))
                    continue;
                lower = V(max_ps)(lower, contrast(step->weight, v_widen16(around.same, false),
                                                  v_widen16(other, false), state->reciprocals));
                upper = V(max_ps)(upper, contrast(step->weight, v_widen16(around.same, true),
                                                  v_widen16(other, true), state->reciprocals));
                keep = true;
            }
        }
        if (keep) {
            V(storeu_ps)(to + count, lower);
            V(storeu_ps)(to + count + LANES32, upper);
            count += LANES16;
        }
    }
    return count;
}

static int contrasts(float *to, const uint16_t *levels, int width, const CambiCounts *counts,
                     const CambiState *state, bool dense)
{
    return state->step_count <= CAMBI_BATCH
               ? score_row(to, levels, width, *counts, state, dense, CAMBI_BATCH)
               : score_row(to, levels, width, *counts, state, dense, state->step_count);
}

static size_t sum_from(CambiSum *sum, const float *list, size_t count, float least)
{
    enum { STRETCH = LANES32 << (32 - CAMBI_FRACTION_BITS) }; /* fits 32-bit lanes */
    const VecF unit = V(set1_ps)(1 << CAMBI_FRACTION_BITS);
    Vec wholes = v_set16(0), fractions = v_set16(0);
    size_t added = 0;

    for (size_t i = 0; i < count;) {
        Vec whole = v_set16(0), fraction = v_set16(0);
        for (const size_t end = count - i < STRETCH ? count : i + STRETCH; i < end; i += LANES32) {
            const VecF v = at_least(V(loadu_ps)(list + i), V(set1_ps)(least), &added);
            const Vec floor = V(cvttps_epi32)(v);
            whole = V(add_epi32)(whole, floor);
            fraction = V(add_epi32)(fraction, V(cvttps_epi32)((v - V(cvtepi32_ps)(floor)) * unit));
        }
        wholes = v_add_widening(wholes, whole);
        fractions = v_add_widening(fractions, fraction);
    }
    sum->whole += v_sum64(wholes);
    sum->fraction += v_sum64(fractions);
    return added;
}

void TIERED(fv_cambi_init)(CambiDsp *dsp, int depth)
{
    dsp->to_10_bits = depth > 8 ? to_10_bits_16bit : to_10_bits_8bit;
    dsp->undither = undither;
    dsp->count_equal = count_equal;
    dsp->mark_flat = mark_flat;
    dsp->halve = halve;
    dsp->mode = mode;
    dsp->to_levels = to_levels;
    dsp->slide = slide;
    dsp->contrasts = contrasts;
    dsp->sum_from = sum_from;
}
