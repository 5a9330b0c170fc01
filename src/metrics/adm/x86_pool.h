/* Masking and sums of cubes for AVX2 and AVX-512. */
#ifndef FV_METRICS_ADM_X86_POOL_H
#define FV_METRICS_ADM_X86_POOL_H

#include "metrics/adm/x86_steps.h"

/* A CubeRule in vectors. AVX2 has no signed 64-bit shift, so 2^63 is added to each cube before an
 * unsigned shift, and total_cubes() takes that bias out again. */
typedef struct VectorRule {
    Vec square_bias, square_shift, cube_bias, cube_shift;
} VectorRule;

ALWAYS_INLINE VectorRule broadcast_rule(CubeRule rule)
{
    return (VectorRule){v_set64(rule.square_bias), v_set64(rule.square_shift),
                        v_set64((UINT64_C(1) << 63) + (1u << rule.cube_shift >> 1)),
                        v_set64(rule.cube_shift)};
}

ALWAYS_INLINE Vec cube_even(Vec x, const VectorRule *wide_rule)
{
    const Vec square = V(add_epi64)(V(mul_epu32)(x, x), wide_rule->square_bias);
    const Vec cube = V(mul_epi32)(V(srlv_epi64)(square, wide_rule->square_shift), x);
    return V(srlv_epi64)(V(add_epi64)(cube, wide_rule->cube_bias), wide_rule->cube_shift);
}

ALWAYS_INLINE Vec add_cubes(Vec sum, Vec x, const VectorRule *wide_rule)
{
    return V(add_epi64)(sum,
                        V(add_epi64)(cube_even(x, wide_rule), cube_even(v_odd32(x), wide_rule)));
}

/* The true total of a sum that add_cubes() was called on `vectors` times. */
ALWAYS_INLINE uint64_t total_cubes(Vec sum, uint64_t vectors, CubeRule rule)
{
    return v_sum64(sum) - (vectors * LANES32 << (63 - rule.cube_shift));
}

/* At scale 0, the reference's cubes are summed exactly. With x^2 split into the 16-bit words
 * `upper` and `lower`, x^3 = 2^16 * upper * x + lower * x. Each of those two products is summed
 * twice in 32 bits: whole, modulo 2^32 (`wrapped`), and without its low 16 bits (`rough`). Together
 * they give the exact 64-bit sum. */
static uint64_t cubes_first(const void *row, int count, CubeRule rule)
{
    (void)rule;
    Vec wrapped[2] = {v_zero(), v_zero()}, rough[2] = {v_zero(), v_zero()};
    for (int x = 0; x < count; x += LANES16) {
        Vec size = V(abs_epi16)(v_load16(row, x));
        if (count - x < LANES16)
            size = v_keep_first16(size, count - x);
        const Vec lower = V(mullo_epi16)(size, size);
        const Vec upper = V(sub_epi16)(V(mulhi_epi16)(size, size), V(srai_epi16)(lower, 15));
        UNROLL
        for (int word = 0; word < 2; word++) {
            const Vec product = V(madd_epi16)(word ? upper : lower, size);
            wrapped[word] = V(add_epi32)(wrapped[word], product);
            rough[word] = V(add_epi32)(rough[word], V(srai_epi32)(product, 16));
        }
    }

    Vec sum = v_zero();
    UNROLL
    for (int word = 1; word >= 0; word--) {
        const Vec rest = V(sub_epi32)(wrapped[word], V(slli_epi32)(rough[word], 16));
        sum = V(add_epi64)(sum, V(add_epi64)(V(mul_epi32)(rough[word], v_set32(1)),
                                             V(mul_epi32)(v_odd32(rough[word]), v_set32(1))));
        sum = v_add_widening(V(slli_epi64)(sum, 16), rest);
    }
    return v_sum64(sum);
}

static uint64_t cubes_deep(const void *row, int count, CubeRule rule)
{
    const VectorRule wide_rule = broadcast_rule(rule);
    Vec sum = v_zero();
    for (int x = 0; x < count; x += LANES32) {
        const Vec size = V(abs_epi32)(v_load32(row, x));
        sum = add_cubes(sum, count - x < LANES32 ? v_keep_first16(size, 2 * (count - x)) : size,
                        &wide_rule);
    }
    return total_cubes(sum, ceil_div(count, LANES32), rule);
}

ALWAYS_INLINE Vec sum_of_rows(const uint32_t *const rows[3], int x)
{
    return V(add_epi32)(v_load32(rows[0], x),
                        V(add_epi32)(v_load32(rows[1], x), v_load32(rows[2], x)));
}

ALWAYS_INLINE void pool(const AdmScale *scale, const AdmVariant *variant, const BandRows *signal,
                        const PartRow *const masker[3], int count, uint64_t sums[ADM_BANDS],
                        bool deep)
{
    const uint32_t *const rows[3] = {masker[0]->neighbour, masker[1]->neighbour,
                                     masker[2]->neighbour};
    const uint32_t *centre = masker[1]->centre;
    const VectorRule straight = broadcast_rule(scale->masked[BAND_H]);
    const VectorRule diagonal = deep ? straight : broadcast_rule(scale->masked[BAND_D]);
    const Vec weight[2] = {v_set32(variant->weight[BAND_H]), v_set32(variant->weight[BAND_D])};

    Vec sum[ADM_BANDS] = {v_zero(), v_zero(), v_zero()}, next = sum_of_rows(rows, 0);
    uint64_t vectors = 0;
    for (int x = 0; x < count; x += LANES32) {
        const Vec here = next;
        next = sum_of_rows(rows, x + LANES32);
        const Vec mask = V(add_epi32)(sum_of_three(here, next), v_load32(centre, x + 1));

        Vec size[ADM_BANDS];
        UNROLL
        for (int band = 0; band < ADM_BANDS; band++) {
            const int16_t *words = signal->band[band];
            const Vec weighted = deep
                                     ? v_load32(signal->band[band], x + 1)
                                     : V(mullo_epi32)(V(cvtepu16_epi32)(v_load_half(words + x + 1)),
                                                      weight[band == BAND_D]);
            size[band] = V(sub_epi32)(weighted, V(slli_epi32)(mask, adm_mask_shift(band, deep)));
        }
        /* Lanes past the row's end may defeat this short cut, but are zeroed below. */
        if (!v_any_greater32(V(max_epi32)(size[0], V(max_epi32)(size[1], size[2])),
                             v_set32(NEGLIGIBLE)))
            continue;

        vectors++;
        UNROLL
        for (int band = 0; band < ADM_BANDS; band++) {
            Vec left = V(max_epi32)(size[band], v_zero());
            if (UNLIKELY(count - x < LANES32))
                left = v_keep_first16(left, 2 * (count - x));
            sum[band] = add_cubes(sum[band], left, band == BAND_D ? &diagonal : &straight);
        }
    }
    UNROLL
    for (int band = 0; band < ADM_BANDS; band++)
        sums[band] = total_cubes(sum[band], vectors, scale->masked[band]);
}

static void pool_first(const AdmScale *scale, const AdmVariant *variant, const BandRows *signal,
                       const PartRow *const masker[3], int count, uint64_t sums[ADM_BANDS])
{
    pool(scale, variant, signal, masker, count, sums, false);
}

static void pool_deep(const AdmScale *scale, const AdmVariant *variant, const BandRows *signal,
                      const PartRow *const masker[3], int count, uint64_t sums[ADM_BANDS])
{
    pool(scale, variant, signal, masker, count, sums, true);
}

#endif
