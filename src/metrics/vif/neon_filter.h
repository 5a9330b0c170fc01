/* VIF's filters for NEON. A term is one of the quantities that are filtered: a picture's samples,
 * or a product of two. Every term has 16 bits, for the widening multiply-accumulate, so a 32-bit
 * product is split into two terms, its digits. Where terms have a bit to spare, the two inputs that
 * share a tap are added first, which halves the multiplications. */
#ifndef FV_METRICS_VIF_NEON_FILTER_H
#define FV_METRICS_VIF_NEON_FILTER_H

#include "kernel/neon.h"
#include "metrics/vif/vif.h"

/* The low digit of a product is followed by the high one. */
enum { REF, DIS, REF_REF, DIS_DIS = REF_REF + 2, REF_DIS = DIS_DIS + 2, TERMS = REF_DIS + 2 };

/* How products of samples are split into digits for the vertical pass, by the samples' depth. */
typedef enum Digits {
    CENTRED,   /* 8 bits: one digit, (a - 128) * (b - 128) + CENTRED_BIAS */
    DIGITS_15, /* 9 to 15 bits: two digits of 15 bits */
    DIGITS_16,
} Digits;

enum { CENTRED_BIAS = 127 * 128 };

enum { BLOCK = 64, MARGIN = VIF_MAX_RADIUS, PITCH = BLOCK + 2 * MARGIN };
STATIC_ASSERT((int)MARGIN == (int)LANES16, "a margin is one strip");
STATIC_ASSERT((int)LANES16 <= (int)VIF_ROW_SLACK, "a halved vector may be stored whole");

typedef struct Scratch {
    uint16x8_t strip[TERMS][VIF_WINDOW_ROWS];
    /* A block and its margins, after the vertical pass. */
    uint16_t term[VIF_BAND_ROWS][TERMS][PITCH];
    uint16_t halved[VIF_BAND_ROWS / 2][2][PITCH];
} Scratch;

STATIC_ASSERT(sizeof(Scratch) <= VIF_SIMD_SCRATCH, "the scratch is large enough");

typedef struct U32x8 {
    uint32x4_t half[2];
} U32x8;

/* The taps from the centre outwards. */
typedef struct Taps {
    uint16x8_t lanes[2];
} Taps;

ALWAYS_INLINE Taps load_taps(int window)
{
    Taps taps = {0};
    UNROLL
    for (int k = 0; k <= VIF_MAX_RADIUS; k++)
        taps.lanes[k / LANES16][k % LANES16] = (uint16_t)vif_tap(window, k);
    /* Hides the values from gcc, which would otherwise set them up again inside the loops. */
    __asm__("" : "+w"(taps.lanes[0]), "+w"(taps.lanes[1]));
    return taps;
}

ALWAYS_INLINE U32x8 add_tap(U32x8 sum, uint16x8_t v, Taps taps, int offset)
{
    const uint16_t tap = taps.lanes[iabs(offset) / LANES16][iabs(offset) % LANES16];
    if (offset == 0)
        return (U32x8){{vmull_n_u16(vget_low_u16(v), tap), vmull_high_n_u16(v, tap)}};
    return (U32x8){
        {vmlal_n_u16(sum.half[0], vget_low_u16(v), tap), vmlal_high_n_u16(sum.half[1], v, tap)}};
}

/* Filters inputs that lie `step` apart. With `fold`, they have 15 bits at most. */
ALWAYS_INLINE U32x8 filter(const uint16_t *centre, int step, Taps taps, int window, bool fold)
{
    const int radius = VIF_RADIUS(window);
    U32x8 sum = add_tap((U32x8){0}, vld1q_u16(centre), taps, 0);
    UNROLL
    for (int k = 1; k <= radius; k++) {
        const uint16x8_t before = vld1q_u16(centre - k * step),
                         after = vld1q_u16(centre + k * step);
        sum = fold ? add_tap(sum, vaddq_u16(before, after), taps, k)
                   : add_tap(add_tap(sum, before, taps, k), after, taps, k);
    }
    return sum;
}

ALWAYS_INLINE U32x8 filter_down(const uint16x8_t *centre, Taps taps, int window, Digits digits)
{
    return filter((const uint16_t *)centre, LANES16, taps, window, digits != DIGITS_16);
}

ALWAYS_INLINE U32x8 filter_across(const uint16_t *centre, Taps taps, int window)
{
    return filter(centre, 1, taps, window, false);
}

ALWAYS_INLINE void store_product(Scratch *s, int term, int y, uint16x8_t a, uint16x8_t b,
                                 Digits digits)
{
    if (digits == CENTRED) {
        const uint16x8_t centre = vdupq_n_u16(128);
        s->strip[term][y] =
            vmlaq_u16(vdupq_n_u16(CENTRED_BIAS), vsubq_u16(a, centre), vsubq_u16(b, centre));
        return;
    }
    /* Doubling a factor moves the cut between the digits down by a bit. */
    if (digits == DIGITS_15)
        a = vaddq_u16(a, a);
    const uint32x4_t first = vmull_u16(vget_low_u16(a), vget_low_u16(b));
    const uint32x4_t second = vmull_high_u16(a, b);
    const uint16x8_t low = v_lower_words(first, second);
    s->strip[term][y] = digits == DIGITS_15 ? vshrq_n_u16(low, 1) : low;
    s->strip[term + 1][y] = v_upper_words(first, second);
}

/* The samples of a strip that reaches past an edge. */
NOINLINE void load_mirrored(Scratch *s, const VifBand *band, int x, int rows, bool wide)
{
    for (int lane = 0; lane < LANES16; lane++) {
        const int column = vif_reflect(x + lane, band->width);
        for (int y = 0; y < rows; y++) {
            s->strip[REF][y][lane] = (uint16_t)sample_at(band->ref[y], column, wide);
            s->strip[DIS][y][lane] = (uint16_t)sample_at(band->dis[y], column, wide);
        }
    }
}

ALWAYS_INLINE void load_strip(Scratch *s, const VifBand *band, int x, int scale, Digits digits)
{
    const int rows = band->rows + 2 * VIF_RADIUS(scale);
    const bool wide = digits != CENTRED, inside = x >= 0 && x + LANES16 <= band->width;
    if (!inside)
        load_mirrored(s, band, x, rows, wide);
    for (int y = 0; y < rows; y++) {
        const uint16x8_t ref = inside ? v_load_samples(band->ref[y], x, wide) : s->strip[REF][y];
        const uint16x8_t dis = inside ? v_load_samples(band->dis[y], x, wide) : s->strip[DIS][y];
        s->strip[REF][y] = ref;
        s->strip[DIS][y] = dis;
        store_product(s, REF_REF, y, ref, ref, digits);
        store_product(s, DIS_DIS, y, dis, dis, digits);
        store_product(s, REF_DIS, y, ref, dis, digits);
    }
}

ALWAYS_INLINE uint16x8_t round_mean(U32x8 sum, int depth, Digits digits)
{
    if (digits == CENTRED)
        return vrshrn_high_n_u32(vrshrn_n_u32(sum.half[0], 8), sum.half[1], 8);
    if (digits == DIGITS_16)
        return vrshrn_high_n_u32(vrshrn_n_u32(sum.half[0], 16), sum.half[1], 16);
    const int32x4_t shift = vdupq_n_s32(-depth);
    return v_lower_words(vrshlq_u32(sum.half[0], shift), vrshlq_u32(sum.half[1], shift));
}

/* The vertical sum of the products of a and b, whose own unrounded sums are given. */
ALWAYS_INLINE U32x8 column_moment(const Scratch *s, int term, int y, U32x8 a, U32x8 b, Taps taps,
                                  int depth, int scale, Digits digits)
{
    U32x8 sum = filter_down(&s->strip[term][y], taps, scale, digits);
    if (digits == CENTRED) {
        const uint32x4_t excess = vdupq_n_u32((uint32_t)(CENTRED_BIAS + 128 * 128) << 16);
        UNROLL
        for (int i = 0; i < 2; i++)
            sum.half[i] += vshlq_n_u32(vaddq_u32(a.half[i], b.half[i]), 7) - excess;
        return sum;
    }
    const U32x8 high = filter_down(&s->strip[term + 1][y], taps, scale, digits);
    const int shift = 2 * depth - 16;
    UNROLL
    for (int i = 0; i < 2; i++)
        sum.half[i] = digits == DIGITS_16
                          ? vrsraq_n_u32(high.half[i], sum.half[i], 16)
                          : vaddq_u32(vshlq_u32(high.half[i], vdupq_n_s32(15 - shift)),
                                      vrshlq_u32(sum.half[i], vdupq_n_s32(-shift)));
    return sum;
}

/* The vertical pass over LANES16 columns from x, whose results go to place `at` of the block. */
ALWAYS_INLINE void filter_strip(Scratch *s, const VifBand *band, int x, int at, int scale,
                                Digits digits)
{
    const int radius = VIF_RADIUS(scale), rows = band->rows, depth = band->depth;
    load_strip(s, band, x, scale, digits);

    Taps taps = load_taps(scale);
    for (int y = 0, scored = band->scored ? rows : 0; y < scored; y++) {
        U32x8 mean[2];
        UNROLL
        for (int side = REF; side <= DIS; side++) {
            mean[side] = filter_down(&s->strip[side][radius + y], taps, scale, digits);
            vst1q_u16(&s->term[y][side][at], round_mean(mean[side], depth, digits));
        }
        UNROLL
        for (int term = REF_REF; term < TERMS; term += 2) {
            const U32x8 moment =
                column_moment(s, term, radius + y, mean[term == DIS_DIS ? DIS : REF],
                              mean[term == REF_REF ? REF : DIS], taps, depth, scale, digits);
            vst1q_u16(&s->term[y][term][at], v_lower_words(moment.half[0], moment.half[1]));
            vst1q_u16(&s->term[y][term + 1][at], v_upper_words(moment.half[0], moment.half[1]));
        }
    }
    if (scale + 1 == VIF_SCALES)
        return;

    taps = load_taps(scale + 1);
    for (int y = 0; y < rows / 2; y++) {
        UNROLL
        for (int side = REF; side <= DIS; side++) {
            const U32x8 sum = filter_down(&s->strip[side][radius + 2 * y], taps, scale + 1, digits);
            vst1q_u16(&s->halved[y][side][at], round_mean(sum, depth, digits));
        }
    }
}

/* Filters across at every other one of 2 * LANES16 columns. */
ALWAYS_INLINE uint16x8_t halve(const uint16_t *centre, Taps taps, int window)
{
    const int radius = VIF_RADIUS(window);
    U32x8 sum = add_tap((U32x8){0}, vld2q_u16(centre).val[0], taps, 0);
    UNROLL
    for (int k = -radius; k <= radius; k++)
        if (k)
            sum = add_tap(sum, vld2q_u16(centre + k - (k & 1)).val[k & 1], taps, k);
    return round_mean(sum, 16, DIGITS_16);
}

#endif
