/* VIF's filters for AVX2 and AVX-512, on blocks of one vector of columns.
 *
 * A term is one of the quantities that are filtered: a picture's samples, or a product of two.
 * Every term has 16 bits, so a 32-bit product is split into two terms. Terms other than 8-bit
 * samples have 32768 subtracted, to make them signed.
 *
 * Both passes are the same operation. Two neighbouring inputs share a 32-bit lane, and each vector
 * of such pairs is multiplied by two pairs of taps, one for the even outputs and one for the
 * odd. */
#ifndef FV_METRICS_VIF_X86_FILTER_H
#define FV_METRICS_VIF_X86_FILTER_H

#include "metrics/vif/x86_term.h"

/* The low half of a product is followed by the high one, which 8-bit samples leave unused. */
enum { REF, DIS, REF_REF, DIS_DIS = REF_REF + 2, REF_DIS = DIS_DIS + 2, TERMS = REF_DIS + 2 };

ALWAYS_INLINE int square_term(int side)
{
    return REF_REF + 2 * side;
}

/* The first picture to filter. The reference is skipped if an earlier encode has recorded it. */
ALWAYS_INLINE int first_side(const VifBand *band)
{
    return band->reuses_ref ? DIS : REF;
}

/* What a filtered term lacks for having been made signed: 32768 times the taps' sum of 65536. */
#define BIAS 0x80000000u

/* Only textured pixels need the covariance, so its terms can be left for later. */
enum { VARIANCES = 1, COVARIANCE = 2 };

/* The last two blocks, after the vertical pass. */
typedef struct Columns {
    Term term[VIF_BAND_ROWS][TERMS];
    Term halved[VIF_BAND_ROWS / 2][2];
} Columns;

/* Two interleaved rows of each term, in the two sets of columns that x86_term.h describes. */
typedef Vec RowPair[TERMS][2];

STATIC_ASSERT(2 * VIF_MAX_RADIUS <= LANES16, "a window spans two blocks at most");
STATIC_ASSERT((int)LANES32 <= (int)VIF_ROW_SLACK, "a halved block may be stored whole");

/* The sums that two neighbouring outputs get. */
typedef struct EvenOdd {
    Vec even, odd;
} EvenOdd;

/* The taps of the filter of scale `window`, laid over the inputs that the filter of `scale` covers.
 * The two differ when halving. Pair j is for inputs 2j and 2j + 1. */
typedef struct Taps {
    int scale, window;
    EvenOdd pair[VIF_MAX_RADIUS + 1];
} Taps;

/* The taps at `offset` and the next. The last window's centre is too large for a signed tap, so
 * that window is halved, and its sums doubled. */
ALWAYS_INLINE uint32_t tap_pair(int window, int offset)
{
    return (vif_tap(window, offset + 1) << 16 | vif_tap(window, offset)) >>
           (window == VIF_SCALES - 1);
}

ALWAYS_INLINE void load_taps(Taps *taps, int scale, int window)
{
    taps->scale = scale;
    taps->window = window;
    UNROLL
    for (int j = 0; j <= VIF_MAX_RADIUS; j++) {
        const int offset = 2 * j - VIF_RADIUS(scale);
        const uint32_t even = tap_pair(window, offset), odd = tap_pair(window, offset - 1);
        taps->pair[j].even = even ? v_hoisted(even) : v_zero();
        taps->pair[j].odd = odd && window == scale ? v_hoisted(odd) : v_zero();
    }
}

/* v_madd(), for step j of a sum. */
ALWAYS_INLINE Vec multiply_add(Vec sum, Vec pair, Vec taps, int j)
{
#ifdef __AVX512VNNI__
    /* With the intrinsic, gcc copies the sum before and after every step. */
    (void)j;
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(pair), "v"(taps));
    return sum;
#else
    /* The assembly keeps gcc from reordering the additions, or it would compute all products first
     * and spill them. The first addition stays visible, so that gcc can drop it if the sum starts
     * from 0. */
    if (j == 0)
        return v_madd(sum, pair, taps);
    Vec next;
    __asm__("vpaddd %2, %1, %0" : "=v"(next) : "v"(sum), "v"(V(madd_epi16)(pair, taps)));
    return next;
#endif
}

/* Adds pair j to the sums. When halving, only the even outputs are needed. */
ALWAYS_INLINE void add_pair(EvenOdd *sum, Vec pair, const Taps *taps, int j)
{
    const int offset = 2 * j - VIF_RADIUS(taps->scale);
    if (tap_pair(taps->window, offset))
        sum->even = multiply_add(sum->even, pair, taps->pair[j].even, j);
    if (tap_pair(taps->window, offset - 1) && taps->window == taps->scale)
        sum->odd = multiply_add(sum->odd, pair, taps->pair[j].odd, j);
}

/* A sum starts from `start`. For the last window it starts from 0, and end_sum() doubles it before
 * adding `start`. */
ALWAYS_INLINE EvenOdd start_sum(EvenOdd start, int window)
{
    return window == VIF_SCALES - 1 ? (EvenOdd){v_zero(), v_zero()} : start;
}

ALWAYS_INLINE EvenOdd end_sum(EvenOdd sum, EvenOdd start, int window)
{
    if (window < VIF_SCALES - 1)
        return sum;
    return (EvenOdd){V(add_epi32)(V(add_epi32)(sum.even, sum.even), start.even),
                     V(add_epi32)(V(add_epi32)(sum.odd, sum.odd), start.odd)};
}

ALWAYS_INLINE EvenOdd even_odd_of(uint32_t value)
{
    return (EvenOdd){v_set32(value), v_set32(value)};
}

ALWAYS_INLINE Vec make_signed(Vec v)
{
    return V_SI(xor)(v, V(set1_epi16)(INT16_MIN));
}

ALWAYS_INLINE void store_product(Vec (*term)[2], int set, Vec a, Vec b, bool wide)
{
    term[0][set] = make_signed(V(mullo_epi16)(a, b));
    if (wide)
        term[1][set] = make_signed(V(mulhi_epu16)(a, b));
}

ALWAYS_INLINE void store_side(Vec (*term)[2], int side, const Vec sets[2], bool wide)
{
    UNROLL
    for (int set = 0; set < 2; set++) {
        term[side][set] = wide ? make_signed(sets[set]) : sets[set];
        store_product(&term[square_term(side)], set, sets[set], sets[set], wide);
    }
}

/* Stores the terms in `parts` for two rows of each picture. */
ALWAYS_INLINE void store_terms(Vec (*term)[2], const VifBand *band, const Vec ref[2],
                               const Vec dis[2], int parts, bool wide)
{
    const Vec r[2] = {pair_rows(ref[0], ref[1], 0), pair_rows(ref[0], ref[1], 1)};
    const Vec d[2] = {pair_rows(dis[0], dis[1], 0), pair_rows(dis[0], dis[1], 1)};
    if (parts & VARIANCES) {
        if (!band->reuses_ref)
            store_side(term, REF, r, wide);
        store_side(term, DIS, d, wide);
    }
    if (parts & COVARIANCE) {
        store_product(&term[REF_DIS], 0, r[0], d[0], wide);
        store_product(&term[REF_DIS], 1, r[1], d[1], wide);
    }
}

/* The samples of a row at the given columns, which lie within LANES16 of `first`. */
ALWAYS_INLINE Vec load_columns(const void *row, const uint16_t *columns, int first, int width,
                               bool wide)
{
#if VEC_BYTES == 64
    const __mmask32 inside = _bzhi_u32(~0u, imin(width - first, LANES16));
    const Vec samples =
        wide ? _mm512_maskz_loadu_epi16(inside, (const uint16_t *)row + first)
             : V(cvtepu8_epi16)(_mm256_maskz_loadu_epi8(inside, (const uint8_t *)row + first));
    return V(permutexvar_epi16)(V(sub_epi16)(v_load(columns), V(set1_epi16)(first)), samples);
#else
    (void)first;
    (void)width;
    uint16_t samples[LANES16];
    UNROLL
    for (int i = 0; i < LANES16; i++)
        samples[i] = sample_at(row, columns[i], wide);
    return v_load(samples);
#endif
}

/* Loads pair j of the block at column x, which lies inside the rows. */
ALWAYS_INLINE void load_pair(RowPair *pairs, const VifBand *band, int j, int x, int parts,
                             bool wide)
{
    /* The band has more rows than the hardware prefetcher can track. */
    const int ahead = imin((x << wide) + 2 * CACHE_LINE, (band->width - 1) << wide);
    Vec ref[2], dis[2];
    UNROLL
    for (int i = 0; i < 2; i++) {
        ref[i] = v_load_samples(band->ref[2 * j + i], x, wide);
        dis[i] = v_load_samples(band->dis[2 * j + i], x, wide);
        __builtin_prefetch((const uint8_t *)band->ref[2 * j + i] + ahead);
        __builtin_prefetch((const uint8_t *)band->dis[2 * j + i] + ahead);
    }
    store_terms(pairs[j], band, ref, dis, parts, wide);
}

/* Loads all `count` pairs of a block that reaches past an edge. */
ALWAYS_INLINE void load_edge(RowPair *pairs, const VifBand *band, int count, int x, int parts,
                             int scale, bool wide)
{
    const int width = band->width;
    Vec ref[2], dis[2];
    uint16_t columns[LANES16];
    for (int i = 0; i < LANES16; i++)
        columns[i] = vif_reflect(imin(x + i, width - 1 + VIF_RADIUS(scale)), width);
    const int first = x < 0 ? 0 : imax(width - LANES16, 0);
    for (int j = 0; j < count; j++) {
        UNROLL
        for (int i = 0; i < 2; i++) {
            ref[i] = load_columns(band->ref[2 * j + i], columns, first, width, wide);
            dis[i] = load_columns(band->dis[2 * j + i], columns, first, width, wide);
        }
        store_terms(pairs[j], band, ref, dis, parts, wide);
    }
}

/* Filters one term down, for two rows and both sets of columns. */
ALWAYS_INLINE void filter_down(EvenOdd sum[2], RowPair *pairs, int term, uint32_t start,
                               const Taps *taps)
{
    const int radius = VIF_RADIUS(taps->scale), window = taps->window;
    sum[0] = sum[1] = start_sum(even_odd_of(start), window);
    UNROLL
    for (int j = 0; j <= radius; j++) {
        UNROLL
        for (int set = 0; set < 2; set++)
            add_pair(&sum[set], v_in_register(pairs[j][term][set]), taps, j);
    }
    UNROLL
    for (int set = 0; set < 2; set++)
        sum[set] = end_sum(sum[set], even_odd_of(start), window);
}

/* Splits both sets of a row of 32-bit values into terms. The high halves are signed already. */
ALWAYS_INLINE void push_split(Term *term, Vec first, Vec second)
{
    push_term(&term[0], make_signed(words_of_sets(first, second, false)));
    push_term(&term[1], words_of_sets(first, second, true));
}

/* Means are rounded to 16 bits. Starting 32768 lower leaves them signed, ready to pack. */
ALWAYS_INLINE EvenOdd mean_down(RowPair *pairs, int term, int depth, const Taps *taps, bool wide)
{
    EvenOdd sum[2];
    filter_down(sum, pairs, term, (wide ? BIAS : 0) + (1u << (depth - 1)) - (32768u << depth),
                taps);
    return (EvenOdd){narrow_sets(sum[0].even, sum[1].even, depth),
                     narrow_sets(sum[0].odd, sum[1].odd, depth)};
}

/* (65536 * high + low) >> bits */
ALWAYS_INLINE Vec join(Vec low, Vec high, int bits, int scale)
{
    if (scale)
        return V(add_epi32)(high, V(srli_epi32)(low, 16));
    return V(add_epi32)(V(sllv_epi32)(high, v_set32(16 - bits)), V(srlv_epi32)(low, v_set32(bits)));
}

/* Second moments are rounded to 32 bits, and left 2^31 too low. */
ALWAYS_INLINE void moment_down(Term (*rows)[TERMS], RowPair *pairs, int term, int depth,
                               const Taps *taps, bool wide)
{
    const int bits = 2 * depth - 16, scale = taps->scale;
    EvenOdd sum[2], high[2];
    filter_down(sum, pairs, term, wide ? BIAS + (1u << bits >> 1) : 0, taps);
    if (wide) {
        filter_down(high, pairs, term + 1, BIAS - (32768u << bits), taps);
        UNROLL
        for (int set = 0; set < 2; set++) {
            sum[set].even = join(sum[set].even, high[set].even, bits, scale);
            sum[set].odd = join(sum[set].odd, high[set].odd, bits, scale);
        }
    }
    push_split(&rows[0][term], sum[0].even, sum[1].even);
    push_split(&rows[1][term], sum[0].odd, sum[1].odd);
}

/* The vertical pass over the block at column x, of which `loaded` pairs are in place. */
ALWAYS_INLINE void filter_block(Columns *to, RowPair *pairs, int x, int loaded, const VifBand *band,
                                int parts, int scale, bool wide)
{
    const int depth = scale ? 16 : wide ? band->depth : 8, rows = band->rows;
    const int count = (rows + 1) / 2 + VIF_RADIUS(scale);

    /* Loading pairs is limited by stores and filtering by multiplications, so most pairs are loaded
     * inside the filtering loop below. */
    if (UNLIKELY(x < 0 || x + LANES16 > band->width)) {
        load_edge(pairs, band, count, x, parts, scale, wide);
        loaded = count;
    }
    for (const int first = band->scored ? VIF_RADIUS(scale) + 1 : count; loaded < first; loaded++)
        load_pair(pairs, band, loaded, x, parts, wide);

    Taps taps;
    load_taps(&taps, scale, scale);
    for (int y = 0; band->scored && y < rows; y += 2) {
        if (loaded < count)
            load_pair(pairs, band, loaded++, x, parts, wide);
        UNROLL
        for (int side = REF; side <= DIS; side++) {
            if (!(parts & VARIANCES) || side < first_side(band))
                continue;
            const EvenOdd mean = mean_down(&pairs[y / 2], side, depth, &taps, wide);
            push_term(&to->term[y][side], mean.even);
            push_term(&to->term[y + 1][side], mean.odd);
            moment_down(&to->term[y], &pairs[y / 2], square_term(side), depth, &taps, wide);
        }
        if (parts & COVARIANCE)
            moment_down(&to->term[y], &pairs[y / 2], REF_DIS, depth, &taps, wide);
    }
    if (scale + 1 == VIF_SCALES || !(parts & VARIANCES))
        return;
    load_taps(&taps, scale, scale + 1);
    for (int side = first_side(band); side <= DIS; side++)
        for (int y = 0; y < rows / 2; y++)
            push_term(&to->halved[y][side], mean_down(&pairs[y], side, depth, &taps, wide).even);
}

/* Filters two terms across, and adds them to `sum`. */
ALWAYS_INLINE void filter_across(EvenOdd sum[2], const Term *a, const Term *b, const Taps *taps)
{
    const int radius = VIF_RADIUS(taps->scale), window = taps->window;
    EvenOdd running[2] = {start_sum(sum[0], window), start_sum(sum[1], window)};
    UNROLL
    for (int j = 0; j <= radius; j++) {
        add_pair(&running[0], slide(a, j), taps, j);
        add_pair(&running[1], slide(b, j), taps, j);
    }
    UNROLL
    for (int i = 0; i < 2; i++)
        sum[i] = end_sum(running[i], sum[i], window);
}

#endif
