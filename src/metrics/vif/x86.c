/* VIF for AVX2 and AVX-512. A band is processed in blocks of LANES16 columns, so that the work
 * stays in the first-level cache. The taps fill most registers, so each loop over a block does only
 * one step. */
#include "metrics/vif/x86_filter.h"
#include "metrics/vif/x86_information.h"

/* What the horizontal pass finds in a block of one picture, for the even and the odd columns. */
typedef struct Statistics {
    Vec mean[VIF_BAND_ROWS][2], variance[VIF_BAND_ROWS][2];
} Statistics;

typedef struct Scratch {
    RowPair pairs[VIF_WINDOW_ROWS / 2];
    Columns columns;
    Statistics ref, dis; /* the reference's are in the band's record, if it has one */
    Mask32 textured[VIF_BAND_ROWS][2];
    Queue queue;
} Scratch;

STATIC_ASSERT(sizeof(Scratch) <= VIF_SIMD_SCRATCH, "the scratch is large enough");
STATIC_ASSERT(sizeof(Statistics) == VIF_RECORD_COLUMN * LANES16, "the record holds every block");

ALWAYS_INLINE void store_even_odd(Vec *to, EvenOdd v)
{
    to[0] = v.even;
    to[1] = v.odd;
}

/* v_odd32() of a vector in memory. This load duplicates the odd lanes without a shuffle. */
ALWAYS_INLINE Vec load_odd_lanes(const Vec *from)
{
    Vec odd;
    __asm__("vmovshdup %1, %0" : "=v"(odd) : "m"(*from));
    return odd;
}

/* more - ((a * b + 2^31) >> 32) */
ALWAYS_INLINE Vec less_product(uint32_t more, const Vec *a, const Vec *b)
{
    const Vec start = V(unpacklo_epi32)(v_set32(0x7fffffff), v_set32(more));
    const Vec even = V(sub_epi64)(start, V(mul_epu32)(*a, *b));
    const Vec odd = V(sub_epi64)(start, V(mul_epu32)(load_odd_lanes(a), load_odd_lanes(b)));
    return v_high_halves(even, odd);
}

/* vif_central_moment() of the product whose terms start at `product`. */
ALWAYS_INLINE EvenOdd central_moment(const Term *product, const Vec *mean_a, const Vec *mean_b,
                                     const Taps *taps)
{
    const uint32_t lack = BIAS + (BIAS >> 16); /* what the terms lost by being made signed */
    EvenOdd sum[2] = {
        even_odd_of(32768),
        {less_product(lack, &mean_a[0], &mean_b[0]), less_product(lack, &mean_a[1], &mean_b[1])},
    };
    filter_across(sum, &product[0], &product[1], taps);
    return (EvenOdd){V(add_epi32)(sum[1].even, V(srai_epi32)(sum[0].even, 16)),
                     V(add_epi32)(sum[1].odd, V(srai_epi32)(sum[0].odd, 16))};
}

ALWAYS_INLINE void find_means(Statistics *found, const Columns *columns, int side, int rows,
                              const Taps *taps)
{
    for (int y = 0; y < rows; y += 2) {
        EvenOdd mean[2] = {even_odd_of(BIAS), even_odd_of(BIAS)};
        filter_across(mean, &columns->term[y][side], &columns->term[y + 1][side], taps);
        store_even_odd(found->mean[y], mean[0]);
        store_even_odd(found->mean[y + 1], mean[1]);
    }
}

ALWAYS_INLINE void find_variance(Statistics *found, const Columns *columns, int side, int y,
                                 const Taps *taps)
{
    const Term *square = &columns->term[y][square_term(side)];
    store_even_odd(found->variance[y],
                   central_moment(square, found->mean[y], found->mean[y], taps));
}

/* The horizontal pass for both pictures' means and variances. To overlap loads with arithmetic, it
 * also loads the first `ahead` row pairs of the block at column `next`, with the terms in
 * `parts`. */
ALWAYS_INLINE void find_statistics(Scratch *s, Statistics *ref, const VifBand *band, int ahead,
                                   int next, int parts, int scale, bool wide)
{
    const int rows = band->rows;
    const bool reuses_ref = band->reuses_ref;
    Taps taps;
    load_taps(&taps, scale, scale);
    if (!reuses_ref)
        find_means(ref, &s->columns, REF, rows, &taps);
    find_means(&s->dis, &s->columns, DIS, rows, &taps);
    for (int y = 0; y < rows; y++) {
        if (y < ahead)
            load_pair(s->pairs, band, y, next, parts, wide);
        if (!reuses_ref)
            find_variance(ref, &s->columns, REF, y, &taps);
        find_variance(&s->dis, &s->columns, DIS, y, &taps);
    }
}

/* Most blocks are wholly flat or wholly textured, and need no masks. */
typedef enum Texture { FLAT, MIXED, TEXTURED } Texture;

ALWAYS_INLINE Texture find_texture(const Statistics *ref, int rows)
{
    Vec least = v_set32(INT32_MAX), most = v_zero();
    for (int y = 0; y < rows; y++) {
        least = V(min_epi32)(least, V(min_epi32)(ref->variance[y][0], ref->variance[y][1]));
        most = V(max_epi32)(most, V(max_epi32)(ref->variance[y][0], ref->variance[y][1]));
    }
    const Vec noise = v_set32(VIF_NOISE);
    if (!v_mask_count32(v_greater32(noise, least)))
        return TEXTURED;
    return v_mask_count32(v_greater32(noise, most)) == LANES32 ? FLAT : MIXED;
}

/* The sum of the variances, in 64-bit lanes. */
ALWAYS_INLINE Vec sum_flat_block(const Statistics *dis, int rows)
{
    /* Each pair of 32-bit values is added as one 64-bit number. The upper values then count 2^32
     * times too much, which their separate sum corrects at the end. */
    Vec both = v_zero(), upper = v_zero();
    for (int y = 0; y < rows; y++) {
        const Vec v = V(add_epi32)(V(max_epi32)(dis->variance[y][0], v_zero()),
                                   V(max_epi32)(dis->variance[y][1], v_zero()));
        both = V(add_epi64)(both, v);
        upper = V(add_epi64)(upper, V(srli_epi64)(v, 32));
    }
    return V(add_epi64)(V(sub_epi64)(both, V(slli_epi64)(upper, 32)), upper);
}

/* Of the first `count` columns, adds the flat pixels to `flat` and marks the others. Returns a bit
 * for each row that has any. */
ALWAYS_INLINE uint32_t classify(Scratch *s, const Statistics *ref, int rows, int count, Vec *flat)
{
    const Vec column = V(slli_epi32)(v_lane_numbers(), 1);
    const Mask32 inside[2] = {v_greater32(v_set32(count), column),
                              v_greater32(v_set32(count - 1), column)};
    const Vec noise = v_hoisted(VIF_NOISE - 1);
    uint32_t textured_rows = 0;
    for (int y = 0; y < rows; y++) {
        Mask32 textured[2];
        Vec variance[2];
        UNROLL
        for (int odd = 0; odd < 2; odd++) {
            textured[odd] = v_greater32(ref->variance[y][odd], noise) & inside[odd];
            variance[odd] = v_keep32(inside[odd] ^ textured[odd],
                                     V(max_epi32)(s->dis.variance[y][odd], v_zero()));
            s->textured[y][odd] = textured[odd];
        }
        *flat = v_add_widening(*flat, V(add_epi32)(variance[0], variance[1]));
        textured_rows |= (uint32_t)(v_mask_count32(textured[0] | textured[1]) != 0) << y;
    }
    return textured_rows;
}

ALWAYS_INLINE void queue_textured(Scratch *s, const Statistics *found, uint32_t rows, bool whole,
                                  int scale)
{
    Taps taps;
    load_taps(&taps, scale, scale);
    if (whole)
        pad_queue(&s->queue, LANES32); /* for aligned stores */
    int queued = s->queue.length, textured = 0;
    for (; rows; rows &= rows - 1) {
        const int y = __builtin_ctz(rows);
        const EvenOdd covariance =
            central_moment(&s->columns.term[y][REF_DIS], found->mean[y], s->dis.mean[y], &taps);
        UNROLL
        for (int odd = 0; odd < 2; odd++) {
            const Vec ref = found->variance[y][odd], dis = s->dis.variance[y][odd];
            const Vec both = odd ? covariance.odd : covariance.even;
            if (whole) {
                queued = enqueue_all(&s->queue, queued, ref, dis, both);
                textured += LANES32;
            } else {
                queued = enqueue(&s->queue, queued, s->textured[y][odd], ref, dis, both);
                textured += v_mask_count32(s->textured[y][odd]);
            }
        }
    }
    s->queue.length = queued;
    s->queue.textured += textured;
}

/* Writes the next scale's samples from column x. */
ALWAYS_INLINE void halve_block(const VifBand *band, const Columns *columns, int x, int scale)
{
    Taps taps;
    load_taps(&taps, scale, scale + 1);
    for (int y = 0, rows = band->rows / 2; y < rows; y++) {
        EvenOdd sum[2] = {even_odd_of(BIAS + 32768), even_odd_of(BIAS + 32768)};
        filter_across(sum, &columns->halved[y][REF], &columns->halved[y][DIS], &taps);
        const Vec both = v_pack_high_words(sum[REF].even, sum[DIS].even);
        if (!band->reuses_ref)
            v_store_half(&band->half_ref[y][x], v_half(both, 0));
        v_store_half(&band->half_dis[y][x], v_half(both, 1));
    }
}

ALWAYS_INLINE void measure_band(const VifState *state, const VifBand *band, void *scratch,
                                VifSums *sums, int scale, bool wide)
{
    Scratch *s = scratch;
    Vec flat = v_zero();
    uint32_t textured_rows = 0;
    int ahead = 0;
    int covered = -2 * LANES16; /* the last block that has the terms of the covariance */
    start_queue(&s->queue);

    /* The horizontal pass of a block reads two blocks of the vertical pass, `left` and `right`,
     * which start the window's radius before it. Only textured pixels need the covariance. Its
     * terms are filtered with the others if the last block had texture; where texture starts, they
     * are made up afterwards. */
    for (int x = -LANES16; x < band->width; x += LANES16) {
        const int left = x - VIF_RADIUS(scale), right = left + LANES16, next = right + LANES16;
        const int parts = textured_rows ? VARIANCES | COVARIANCE : VARIANCES;
        if (textured_rows) {
            filter_block(&s->columns, s->pairs, right, ahead, band, VARIANCES | COVARIANCE, scale,
                         wide);
            covered = right;
        } else {
            filter_block(&s->columns, s->pairs, right, ahead, band, VARIANCES, scale, wide);
        }
        if (x < 0)
            continue;
        if (scale + 1 < VIF_SCALES)
            halve_block(band, &s->columns, x / 2, scale);
        if (!band->scored)
            continue;

        Statistics *ref = band->record ? (Statistics *)band->record + x / LANES16 : &s->ref;
        ahead = next + LANES16 <= band->width ? imin(VIF_RADIUS(scale) + 1, band->rows) : 0;
        find_statistics(s, ref, band, ahead, next, parts, scale, wide);

        const Texture texture = x + LANES16 > band->width ? MIXED : find_texture(ref, band->rows);
        if (texture == MIXED)
            textured_rows = classify(s, ref, band->rows, band->width - x, &flat);
        else
            textured_rows = texture == TEXTURED ? UINT32_MAX >> (32 - band->rows) : 0;
        if (texture == FLAT)
            flat = V(add_epi64)(flat, sum_flat_block(&s->dis, band->rows));
        if (!textured_rows)
            continue;
        while (covered < right) {
            covered = covered == left ? right : left;
            filter_block(&s->columns, s->pairs, covered, 0, band, COVARIANCE, scale, wide);
            ahead = 0;
        }
        if (texture == TEXTURED)
            queue_textured(s, ref, textured_rows, true, scale);
        else
            queue_textured(s, ref, textured_rows, false, scale);
        if (s->queue.length >= QUEUE_BATCH)
            drain(state, &s->queue, band->reuses_ref, sums);
    }
    pad_queue(&s->queue, QUEUE_STEP);
    drain(state, &s->queue, band->reuses_ref, sums);
    take_sums(state, &s->queue, band->reuses_ref, sums);
    sums->flat_variance += v_sum64(flat);
    sums->textured += s->queue.textured;
}

#include "metrics/vif/instances.h"
