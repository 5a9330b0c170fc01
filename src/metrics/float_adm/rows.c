/* Floating-point ADM's row functions, for every tier. */
#include "kernel/real_rows.h"
#include "metrics/float_adm/float_adm.h"
#include "metrics/float_adm/math.h"

STATIC_ASSERT((int)REAL_LANES <= (int)ADM_MIN_SIDE, "a vector fits in any row of samples");
STATIC_ASSERT(2 * REAL_LANES + ADM_TAPS <= FADM_ROW_SLACK, "the last vector stays in the slack");

typedef enum Input { INPUT_8BIT, INPUT_16BIT, INPUT_BAND } Input;

/* Prefetches the two rows that the next call adds. Each row's part is too short for the hardware
 * prefetcher to detect. */
ALWAYS_INLINE void prefetch_below(const void *const rows[ADM_TAPS], int offset)
{
    const ptrdiff_t stride = (const uint8_t *)rows[2] - (const uint8_t *)rows[1];
    prefetch_at(rows[3], stride + offset);
    prefetch_at(rows[3], 2 * stride + offset);
}

ALWAYS_INLINE void filter_columns(const FadmScale *scale, const void *const input[ADM_TAPS],
                                  float *low, float *high, Input kind)
{
    const Span span = adm_inputs(scale->x);
    const void *const rows[ADM_TAPS] = {input[0], input[1], input[2], input[3]};
    const int centre = scale->centre;
    const float unit = scale->unit;

    for (int start = span.first; start < span.end; start += REAL_LANES) {
        const int x = kind == INPUT_BAND ? start : imin(start, span.end - REAL_LANES);
        if (kind != INPUT_BAND && REAL_LANES > 1)
            prefetch_below(rows, kind == INPUT_16BIT ? 2 * x : x);

        Real taps[ADM_TAPS];
        UNROLL
        for (int i = 0; i < ADM_TAPS; i++) {
            if (kind == INPUT_BAND)
                taps[i] = real_load((const float *)rows[i] + x);
            else if (kind == INPUT_16BIT)
                taps[i] = real_from_whole(whole_load_samples(rows[i], x, true) - centre) * unit;
            else
                taps[i] = real_from_whole(whole_load_samples(rows[i], x, false) - centre);
        }
        real_store(low + x, fadm_low_pass(taps));
        real_store(high + x, fadm_high_pass(taps));
    }
}

static void filter_8bit(const FadmScale *scale, const void *const input[ADM_TAPS], float *low,
                        float *high)
{
    filter_columns(scale, input, low, high, INPUT_8BIT);
}

static void filter_16bit(const FadmScale *scale, const void *const input[ADM_TAPS], float *low,
                         float *high)
{
    filter_columns(scale, input, low, high, INPUT_16BIT);
}

static void filter_band(const FadmScale *scale, const void *const input[ADM_TAPS], float *low,
                        float *high)
{
    filter_columns(scale, input, low, high, INPUT_BAND);
}

ALWAYS_INLINE void load_taps(const float *row, int x, Real taps[ADM_TAPS])
{
    UNROLL
    for (int i = 0; i < ADM_TAPS; i++)
        taps[i] = real_load_alternate(row + 2 * x - 1 + i / 2 * 2, i % 2);
}

ALWAYS_INLINE FadmBands load_bands(FadmRows rows, int x)
{
    return (FadmBands){
        {real_load(rows.band[0] + x), real_load(rows.band[1] + x), real_load(rows.band[2] + x)}};
}

ALWAYS_INLINE void store_bands(FadmRows rows, int x, FadmBands bands)
{
    UNROLL
    for (int b = 0; b < ADM_BANDS; b++)
        real_store(rows.band[b] + x, bands.band[b]);
}

ALWAYS_INLINE void add_to(float *sums, Real terms)
{
    real_store(sums, real_load(sums) + terms);
}

static void filter_row(Span columns, const float *low, const float *high, float *approximation,
                       const FadmRows *detail)
{
    const FadmRows out = detail ? *detail : (FadmRows){0};
    for (int x = columns.first; x < columns.end; x += REAL_LANES) {
        Real low_taps[ADM_TAPS], high_taps[ADM_TAPS];
        load_taps(low, x, low_taps);
        real_store(approximation + x, fadm_low_pass(low_taps));
        if (detail) {
            load_taps(high, x, high_taps);
            store_bands(out, x, fadm_detail(low_taps, high_taps));
        }
    }
}

static void decouple(const FadmVariant *variant, const FadmRows *ref, const FadmRows *dis,
                     int count, const FadmPartRow parts[ADM_PARTS])
{
    const FadmVariant v = *variant;
    const FadmRows in[2] = {*ref, *dis};
    const FadmPartRow out[ADM_PARTS] = {parts[0], parts[1]};
    for (int x = 0; x < count; x += REAL_LANES) {
        FadmPart split[ADM_PARTS];
        fadm_decouple(load_bands(in[0], x), load_bands(in[1], x), v, split);
        UNROLL
        for (int p = 0; p < ADM_PARTS; p++) {
            store_bands(out[p].signal, x, split[p].signal);
            real_store(out[p].masker + x, split[p].masker);
        }
    }
}

ALWAYS_INLINE void pool_reference_to(float power, FadmVariant v, FadmRows ref, int count,
                                     FadmRows sums)
{
    for (int x = 0; x < count; x += REAL_LANES) {
        const FadmBands bands = load_bands(ref, x + 1);
        UNROLL
        for (int b = 0; b < ADM_BANDS; b++)
            add_to(sums.band[b] + x, fadm_reference_term(bands.band[b], v.weight[b], power));
    }
}

static void pool_reference(const FadmVariant *variant, const FadmRows *ref, int count,
                           const FadmRows *sums)
{
    if (variant->power == 3)
        pool_reference_to(3, *variant, *ref, count, *sums);
    else
        pool_reference_to(variant->power, *variant, *ref, count, *sums);
}

ALWAYS_INLINE void pool_masked_to(float power, float masking, FadmRows signal,
                                  const float *const masker[3], int count, FadmRows sums)
{
    const float *const rows[3] = {masker[0], masker[1], masker[2]};
    for (int x = 0; x < count; x += REAL_LANES) {
        Real box[9];
        UNROLL
        for (int i = 0; i < 9; i++)
            box[i] = real_load(rows[i / 3] + x + i % 3);
        const Real mask = fadm_mask(box, masking);
        const FadmBands bands = load_bands(signal, x + 1);
        UNROLL
        for (int b = 0; b < ADM_BANDS; b++)
            add_to(sums.band[b] + x, fadm_masked_term(bands.band[b], mask, power));
    }
}

static void pool_masked(const FadmVariant *variant, const FadmRows *signal,
                        const float *const masker[3], int count, const FadmRows *sums)
{
    if (variant->power == 3)
        pool_masked_to(3, variant->masking, *signal, masker, count, *sums);
    else
        pool_masked_to(variant->power, variant->masking, *signal, masker, count, *sums);
}

static void drain(float *from, float *into, int count)
{
    for (int x = 0; x < count; x += REAL_LANES) {
        add_to(into + x, real_load(from + x));
        real_store(from + x, real_splat(0));
    }
}

void TIERED(fv_fadm_init)(FadmDsp *dsp, int depth)
{
    *dsp = (FadmDsp){depth > 8 ? filter_16bit : filter_8bit,
                     filter_band,
                     filter_row,
                     decouple,
                     pool_reference,
                     pool_masked,
                     drain};
}
