/* The scaler's two passes for x86, where the values between them have 15 bits. */
#include "kernel/x86_shuffle.h"
#include "ops/scale/internal.h"

ALWAYS_INLINE __m256i load_two_windows(const uint16_t *line, const int32_t *firsts)
{
    return _mm256_loadu2_m128i((const __m128i *)(line + firsts[QUAD]),
                               (const __m128i *)(line + firsts[0]));
}

/* Each 128-bit lane gets the window of one quad of outputs. */
ALWAYS_INLINE Vec load_windows(const uint16_t *line, const int32_t *firsts)
{
#if VEC_BYTES == 64
    return v_join(load_two_windows(line, firsts), load_two_windows(line, firsts + 2 * QUAD));
#else
    return load_two_windows(line, firsts);
#endif
}

ALWAYS_INLINE Vec sum_across(const Scaling *scaling, const uint16_t *line, int x, int pairs)
{
    const ScaleAxis *axis = &scaling->args.across;
    const int32_t *firsts = scaling->table + axis->firsts + x;
    const Vec shuffle = v_load32(scaling->shuffles, x);
    Vec sum = v_zero();
    for (int k = 0; k < pairs; k++)
        sum = v_madd(sum, V(shuffle_epi8)(load_windows(line + 2 * k, firsts), shuffle),
                     v_load32(scaling->table, axis->pairs + k * axis->padded + x));
    return sum;
}

/* Packing saturates, which is the upper limit of finish_across(). */
ALWAYS_INLINE void across_with(const Scaling *shared, const uint16_t *line, void *middle, int pairs)
{
    const Scaling scaling = *shared; /* a local copy cannot alias the stores */
    const ScaleArgs *args = &scaling.args;
    const __m128i shift = _mm_cvtsi32_si128(across_shift(args->from_depth, args->to_depth));
    for (int x = 0; x < args->across.padded; x += LANES16) {
        const Vec low = V(sra_epi32)(sum_across(&scaling, line, x, pairs), shift);
        const Vec high = V(sra_epi32)(sum_across(&scaling, line, x + LANES32, pairs), shift);
        v_store16(middle, x, v_after_packing(V(packs_epi32)(low, high)));
    }
}

ALWAYS_INLINE void down_with(const Scaling *scaling, const void *const *middle, int y, void *output,
                             int pairs)
{
    const ScaleArgs args = scaling->args;
    const int32_t *coefficients = scaling->table + args.down.pairs + y;
    const __m128i shift = _mm_cvtsi32_si128(down_shift(args.to_depth));
    const Vec half = v_set32(1u << (down_shift(args.to_depth) - 1));
    const Vec peak = v_set16((1 << args.to_depth) - 1);
    for (int x = 0; x < args.across.padded; x += LANES16) {
        Vec low = half, high = half;
        for (int k = 0; k < pairs; k++) {
            const Vec pair = v_set32(coefficients[k * args.down.padded]);
            const Vec upper = v_load16(middle[2 * k], x), lower = v_load16(middle[2 * k + 1], x);
            low = v_madd(low, V(unpacklo_epi16)(upper, lower), pair);
            high = v_madd(high, V(unpackhi_epi16)(upper, lower), pair);
        }
        const Vec samples = V(min_epu16)(
            V(packus_epi32)(V(sra_epi32)(low, shift), V(sra_epi32)(high, shift)), peak);
        if (args.grid.wide)
            v_store16(output, x, samples);
        else
            v_store_half((uint8_t *)output + x,
                         v_half(v_after_packing(V(packus_epi16)(samples, samples)), 0));
    }
}

/* Bicubic enlarging has two pairs of taps, and is common enough for loops of its own. */
static void across(const Scaling *scaling, const uint16_t *line, void *middle)
{
    const int pairs = ceil_div(scaling->args.across.taps, 2);
    if (pairs == 2)
        across_with(scaling, line, middle, 2);
    else
        across_with(scaling, line, middle, pairs);
}

static void down(const Scaling *scaling, const void *const *middle, int y, void *output)
{
    const int pairs = ceil_div(scaling->args.down.taps, 2);
    if (pairs == 2)
        down_with(scaling, middle, y, output, 2);
    else
        down_with(scaling, middle, y, output, pairs);
}

void TIERED(fv_scale_init)(Scaling *scaling)
{
    if (middle_bits(scaling->args.to_depth) != 15)
        return;
    if (scaling->shuffles)
        scaling->dsp.across = across;
    scaling->dsp.down = down;
}
