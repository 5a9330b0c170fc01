/* ADM's wavelet transform for AVX2 and AVX-512, all in paired 16-bit multiply-adds.
 *
 * At the deeper scales, a 32-bit value is split into two signed words, as 2^16 * upper + lower +
 * 2^15. The filters are linear, so each word is filtered separately. The 2^15 adds a known whole
 * number to the low-pass result, and nothing to the high-pass one. */
#ifndef FV_METRICS_ADM_X86_WAVELET_H
#define FV_METRICS_ADM_X86_WAVELET_H

#include "metrics/adm/x86_steps.h"

STATIC_ASSERT(LOW_SUM % 2 == 0 && HIGH0 + HIGH1 + HIGH2 + HIGH3 == 0, "the offsets are whole");

/* The inputs of a filter: in each 32-bit lane, those of its first two and of its last two taps. */
typedef struct Taps {
    Vec front, back;
} Taps;

ALWAYS_INLINE Vec filter(Vec sum, Taps in, bool high)
{
    sum = v_madd(sum, in.front, high ? v_pair(HIGH0, HIGH1) : v_pair(LOW0, LOW1));
    return v_madd(sum, in.back, high ? v_pair(HIGH2, HIGH3) : v_pair(LOW2, LOW3));
}

ALWAYS_INLINE Vec filter_words(Taps upper, Taps lower, bool high, int shift)
{
    const Vec whole = filter(v_set32(high ? 0 : LOW_SUM / 2), upper, high);
    const Vec rest = filter(v_set32(1 << (shift - 1)), lower, high);
    return V(add_epi32)(shift == 16 ? whole : V(add_epi32)(whole, whole),
                        V(srai_epi32)(rest, shift));
}

/* Half of the columns of four rows; packing the two halves' results restores their order. */
ALWAYS_INLINE Taps column_taps(const Vec rows[ADM_TAPS], int half)
{
    if (half)
        return (Taps){V(unpackhi_epi16)(rows[0], rows[1]), V(unpackhi_epi16)(rows[2], rows[3])};
    return (Taps){V(unpacklo_epi16)(rows[0], rows[1]), V(unpacklo_epi16)(rows[2], rows[3])};
}

ALWAYS_INLINE Taps row_taps(const int16_t *row, int x)
{
    return (Taps){v_load16(row, 2 * x), v_load16(row, 2 * x + 2)};
}

/* The column pass's results: rows of 16-bit words that start under the first needed tap. */
typedef struct Columns {
    int16_t *row[4];
    int origin;
    Span inputs;
} Columns;

ALWAYS_INLINE Columns place_columns(AdmAxis axis, void *temp, int rows)
{
    Columns columns = {.origin = 2 * axis.needed.first - 1, .inputs = adm_inputs(axis)};
    const size_t pitch = align_up(2 * span_length(axis.needed) + 2 + LANES16, CACHE_LINE / 2);
    for (int i = 0; i < rows; i++)
        columns.row[i] = (int16_t *)temp + i * pitch;
    return columns;
}

ALWAYS_INLINE void mirror_columns(const Columns *columns, AdmAxis axis, int rows)
{
    for (int i = 0; i < rows; i++) {
        int16_t *row = columns->row[i];
        if (columns->origin < 0)
            row[0] = row[adm_mirror(-1, axis.input) + 1];
        for (int x = columns->inputs.end; x <= 2 * axis.needed.end; x++)
            row[x - columns->origin] = row[adm_mirror(x, axis.input) - columns->origin];
    }
}

ALWAYS_INLINE Vec filter_row16(Taps left, Taps right, bool high)
{
    return v_pack_high_words(filter(v_set32(1 << 15), left, high),
                             filter(v_set32(1 << 15), right, high));
}

/* Prefetches the two rows that the next call adds. Each row's part is too short for the hardware
 * prefetcher to detect. */
ALWAYS_INLINE void prefetch_below(const void *row, int offset, uintptr_t stride)
{
    for (int i = 1; i <= 2; i++) /* NOLINTNEXTLINE(performance-no-int-to-ptr): may be outside */
        _mm_prefetch((const char *)((uintptr_t)row + offset + i * stride), _MM_HINT_T0);
}

ALWAYS_INLINE void transform_samples(const AdmScale *scale, const void *const input[ADM_TAPS],
                                     void *temp, void *approximation, const BandRows *detail,
                                     bool wide)
{
    const AdmAxis axis = scale->x;
    const Columns columns = place_columns(axis, temp, 2);
    if (span_length(columns.inputs) < LANES16) {
        if (wide)
            fv_adm_transform_16(scale, input, temp, approximation, detail);
        else
            fv_adm_transform_8(scale, input, temp, approximation, detail);
        return;
    }

    /* Wide samples are centred so that they fit signed words; 8-bit ones through the bias. */
    const Vec centre = v_set16(scale->centre), shift = v_set32(scale->column_shift);
    const Vec half = v_set32(1 << (scale->column_shift - 1));
    const Vec bias[2] = {wide ? half : v_set32(128 - 128 * LOW_SUM), half};
    const void *const source[ADM_TAPS] = {input[0], input[1], input[2], input[3]};
    const uintptr_t stride = (uintptr_t)input[2] - (uintptr_t)input[1];
    for (int next = columns.inputs.first; next < columns.inputs.end; next += LANES16) {
        const int x = imin(next, columns.inputs.end - LANES16);
        prefetch_below(source[3], x << wide, stride);
        Vec rows[ADM_TAPS];
        UNROLL
        for (int tap = 0; tap < ADM_TAPS; tap++) {
            rows[tap] = v_load_samples(source[tap], x, wide);
            if (wide)
                rows[tap] = V(sub_epi16)(rows[tap], centre);
        }
        UNROLL
        for (int high = 0; high < 2; high++) {
            const Vec a = V(srav_epi32)(filter(bias[high], column_taps(rows, 0), high), shift);
            const Vec b = V(srav_epi32)(filter(bias[high], column_taps(rows, 1), high), shift);
            v_store16(columns.row[high], x - columns.origin, V(packs_epi32)(a, b));
        }
    }
    mirror_columns(&columns, axis, 2);

    const BandRows out = detail ? *detail : (BandRows){0};
    for (int i = 0, x = axis.needed.first; x < axis.needed.end; i += LANES16, x += LANES16) {
        Taps left = row_taps(columns.row[0], i), right = row_taps(columns.row[0], i + LANES32);
        v_store16(approximation, x, filter_row16(left, right, false));
        if (!detail)
            continue;
        v_store16(out.band[BAND_V], x, filter_row16(left, right, true));
        left = row_taps(columns.row[1], i);
        right = row_taps(columns.row[1], i + LANES32);
        v_store16(out.band[BAND_H], x, filter_row16(left, right, false));
        v_store16(out.band[BAND_D], x, filter_row16(left, right, true));
    }
}

/* Splits two vectors of 32-bit values into the rows of upper and lower words. The values are in
 * column order if `in_order`, and otherwise as unpacklo and unpackhi left them. */
ALWAYS_INLINE void store_words(int16_t *const rows[2], int x, Vec a, Vec b, bool in_order)
{
    a = v_group_words(a);
    b = v_group_words(b);
    const Vec upper = V(unpackhi_epi64)(a, b);
    const Vec lower = V_SI(xor)(V(unpacklo_epi64)(a, b), v_set16(INT16_MIN));
    v_store16(rows[0], x, in_order ? v_after_packing(upper) : upper);
    v_store16(rows[1], x, in_order ? v_after_packing(lower) : lower);
}

ALWAYS_INLINE void filter_rows32(const Columns *columns, AdmAxis axis, void *approximation,
                                 const BandRows *detail, int shift)
{
    mirror_columns(columns, axis, 4);
    const BandRows out = detail ? *detail : (BandRows){0};
    for (int i = 0, x = axis.needed.first; x < axis.needed.end; i += LANES32, x += LANES32) {
        Taps upper = row_taps(columns->row[0], i), lower = row_taps(columns->row[1], i);
        v_store32(approximation, x, filter_words(upper, lower, false, shift));
        if (!detail)
            continue;
        v_store32(out.band[BAND_V], x, filter_words(upper, lower, true, shift));
        upper = row_taps(columns->row[2], i);
        lower = row_taps(columns->row[3], i);
        v_store32(out.band[BAND_H], x, filter_words(upper, lower, false, shift));
        v_store32(out.band[BAND_D], x, filter_words(upper, lower, true, shift));
    }
}

static void transform_8(const AdmScale *scale, const void *const input[ADM_TAPS], void *temp,
                        void *approximation, const BandRows *detail)
{
    transform_samples(scale, input, temp, approximation, detail, false);
}

static void transform_16(const AdmScale *scale, const void *const input[ADM_TAPS], void *temp,
                         void *approximation, const BandRows *detail)
{
    transform_samples(scale, input, temp, approximation, detail, true);
}

static void transform_second(const AdmScale *scale, const void *const input[ADM_TAPS], void *temp,
                             void *approximation, const BandRows *detail)
{
    const Columns columns = place_columns(scale->x, temp, 4);
    const void *const source[ADM_TAPS] = {input[0], input[1], input[2], input[3]};
    for (int x = columns.inputs.first; x < columns.inputs.end; x += LANES16) {
        Vec rows[ADM_TAPS];
        UNROLL
        for (int tap = 0; tap < ADM_TAPS; tap++)
            rows[tap] = v_load16(source[tap], x);
        UNROLL
        for (int high = 0; high < 2; high++)
            store_words(columns.row + 2 * high, x - columns.origin,
                        filter(v_zero(), column_taps(rows, 0), high),
                        filter(v_zero(), column_taps(rows, 1), high), false);
    }
    filter_rows32(&columns, scale->x, approximation, detail, 15);
}

ALWAYS_INLINE Vec upper_words(Vec a, Vec b)
{
    return v_weave16(V(srli_epi32)(a, 16), b);
}

ALWAYS_INLINE Vec lower_words(Vec a, Vec b)
{
    return V_SI(xor)(v_weave16(a, V(slli_epi32)(b, 16)), v_set16(INT16_MIN));
}

static void transform_deep(const AdmScale *scale, const void *const input[ADM_TAPS], void *temp,
                           void *approximation, const BandRows *detail)
{
    const Columns columns = place_columns(scale->x, temp, 4);
    const void *const source[ADM_TAPS] = {input[0], input[1], input[2], input[3]};
    for (int x = columns.inputs.first; x < columns.inputs.end; x += LANES16) {
        Vec low[2], high[2];
        UNROLL
        for (int half = 0; half < 2; half++) {
            const int at = x + half * LANES32;
            const Vec a = v_load32(source[0], at), b = v_load32(source[1], at);
            const Vec c = v_load32(source[2], at), d = v_load32(source[3], at);
            const Taps upper = {upper_words(a, b), upper_words(c, d)};
            const Taps lower = {lower_words(a, b), lower_words(c, d)};
            low[half] = filter_words(upper, lower, false, 16);
            high[half] = filter_words(upper, lower, true, 16);
        }
        store_words(columns.row, x - columns.origin, low[0], low[1], true);
        store_words(columns.row + 2, x - columns.origin, high[0], high[1], true);
    }
    if (scale->row_shift == 16)
        filter_rows32(&columns, scale->x, approximation, detail, 16);
    else
        filter_rows32(&columns, scale->x, approximation, detail, 15);
}

#endif
