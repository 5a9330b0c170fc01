/* VIF's filters for AVX2 and AVX-512.
 *
 * A band is crossed in blocks of one vector of columns, so that everything stays in the first-level
 * cache. Both passes are the same operation. Neighbours are paired in 32-bit lanes, and each vector
 * of pairs is multiplied by two pairs of taps, one for the even outputs and one for the odd. All
 * terms are 16 bits wide, less 32768 to make them signed; 32-bit values go as two terms. */
#include "metrics/vif/x86_information.h"

/* The low half of a product is followed by the high one, which 8-bit samples leave unused. */
enum { REF, DIS, REF_REF, DIS_DIS = REF_REF + 2, REF_DIS = DIS_DIS + 2, TERMS = REF_DIS + 2 };

/* Each term's sum lacks 32768 * 65536. */
#define BIAS 0x80000000u

/* A block after the vertical pass. */
typedef struct Columns {
    Vec term[VIF_BAND_ROWS][TERMS];
    Vec halved[VIF_BAND_ROWS / 2][2];
} Columns;

typedef struct Scratch {
    /* Pairs of rows, unpacked: the low and the high columns of each 128 bits. */
    union {
        Vec pairs[VIF_WINDOW_ROWS / 2][TERMS][2];
        Vec means[VIF_BAND_ROWS][2][2];
    };
    Mask textured[VIF_BAND_ROWS][2];
    Columns columns[2];
    Queue queue;
} Scratch;

STATIC_ASSERT(sizeof(Scratch) <= VIF_SIMD_SCRATCH, "the scratch is large enough");
STATIC_ASSERT(2 * VIF_MAX_RADIUS <= LANES16, "a window spans two blocks at most");
STATIC_ASSERT((int)LANES32 <= (int)VIF_ROW_SLACK, "a halved block may be stored whole");

/* The sums that two neighbouring outputs get. */
typedef struct Both {
    Vec even, odd;
} Both;

/* A window, laid over the inputs that a scale's own window covers. Pair j is inputs 2j and 2j + 1.
 */
typedef struct Taps {
    int scale, window;
    Both pair[VIF_MAX_RADIUS + 1];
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
        taps->pair[j].even = even ? hoisted(even) : V_SI(setzero)();
        taps->pair[j].odd = odd && window == scale ? hoisted(odd) : V_SI(setzero)();
    }
}

ALWAYS_INLINE Vec multiply_add(Vec sum, Vec pair, Vec taps)
{
#if VEC_BYTES == 64
    /* With the intrinsic, gcc copies the sum before and after every step. */
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(pair), "v"(taps));
    return sum;
#else
    /* Left to reorder the additions, gcc computes all the products first, and spills them. */
    return in_register(v_madd(sum, pair, taps));
#endif
}

/* Halving has no use for the odd outputs. */
ALWAYS_INLINE void add_pair(Both *sum, Vec pair, const Taps *taps, int j)
{
    const int offset = 2 * j - VIF_RADIUS(taps->scale);
    if (tap_pair(taps->window, offset))
        sum->even = multiply_add(sum->even, pair, taps->pair[j].even);
    if (tap_pair(taps->window, offset - 1) && taps->window == taps->scale)
        sum->odd = multiply_add(sum->odd, pair, taps->pair[j].odd);
}

ALWAYS_INLINE Vec start_sum(uint32_t value, int window)
{
    return v_set32(value >> (window == VIF_SCALES - 1));
}

ALWAYS_INLINE Vec end_sum(Vec sum, int window)
{
    return window == VIF_SCALES - 1 ? V(add_epi32)(sum, sum) : sum;
}

/* 32-bit lanes n and up of the concatenation of two vectors, for n <= 8. */
ALWAYS_INLINE Vec slide(Vec left, Vec right, int n)
{
    /* clang-format off */
#if VEC_BYTES == 64
    switch (n) {
    case 0: return left;
    case 1: return _mm512_alignr_epi32(right, left, 1);
    case 2: return _mm512_alignr_epi32(right, left, 2);
    case 3: return _mm512_alignr_epi32(right, left, 3);
    case 4: return _mm512_alignr_epi32(right, left, 4);
    case 5: return _mm512_alignr_epi32(right, left, 5);
    case 6: return _mm512_alignr_epi32(right, left, 6);
    case 7: return _mm512_alignr_epi32(right, left, 7);
    default: return _mm512_alignr_epi32(right, left, 8);
    }
#else
    const Vec middle = _mm256_permute2x128_si256(left, right, 0x21);
    switch (n) {
    case 0: return left;
    case 1: return _mm256_alignr_epi8(middle, left, 4);
    case 2: return _mm256_alignr_epi8(middle, left, 8);
    case 3: return _mm256_alignr_epi8(middle, left, 12);
    case 4: return middle;
    case 5: return _mm256_alignr_epi8(right, middle, 4);
    case 6: return _mm256_alignr_epi8(right, middle, 8);
    case 7: return _mm256_alignr_epi8(right, middle, 12);
    default: return right;
    }
#endif
    /* clang-format on */
}

ALWAYS_INLINE Vec make_signed(Vec v)
{
    return V_SI(xor)(v, V(set1_epi16)(INT16_MIN));
}

ALWAYS_INLINE void store_product(Vec (*term)[2], int part, Vec a, Vec b, bool wide)
{
    term[0][part] = make_signed(V(mullo_epi16)(a, b));
    if (wide)
        term[1][part] = make_signed(V(mulhi_epu16)(a, b));
}

/* Takes two rows of each picture. */
ALWAYS_INLINE void store_terms(Vec (*term)[2], const Vec ref[2], const Vec dis[2], bool wide)
{
    UNROLL
    for (int part = 0; part < 2; part++) {
        const Vec r = part ? V(unpackhi_epi16)(ref[0], ref[1]) : V(unpacklo_epi16)(ref[0], ref[1]);
        const Vec d = part ? V(unpackhi_epi16)(dis[0], dis[1]) : V(unpacklo_epi16)(dis[0], dis[1]);
        term[REF][part] = make_signed(r);
        term[DIS][part] = make_signed(d);
        store_product(&term[REF_REF], part, r, r, wide);
        store_product(&term[DIS_DIS], part, d, d, wide);
        store_product(&term[REF_DIS], part, r, d, wide);
    }
}

/* The samples of a row at the given columns, which lie within LANES16 of `first`. */
ALWAYS_INLINE Vec load_picked(const void *row, const uint16_t *columns, int first, int width,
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

/* Pairs the rows of the block that starts at column x, which may reach past either edge. */
ALWAYS_INLINE void load_block(Scratch *s, const VifBand *band, int x, int scale, bool wide)
{
    const int pairs = (band->rows + 1) / 2 + VIF_RADIUS(scale), width = band->width;
    Vec ref[2], dis[2];
    if (LIKELY(x >= 0 && x + LANES16 <= width)) {
        /* There are too many rows for the hardware to follow. */
        const int ahead = imin((x << wide) + 2 * CACHE_LINE, (width - 1) << wide);
        for (int j = 0; j < pairs; j++) {
            UNROLL
            for (int i = 0; i < 2; i++) {
                ref[i] = v_load_samples(band->ref[2 * j + i], x, wide);
                dis[i] = v_load_samples(band->dis[2 * j + i], x, wide);
                __builtin_prefetch((const uint8_t *)band->ref[2 * j + i] + ahead);
                __builtin_prefetch((const uint8_t *)band->dis[2 * j + i] + ahead);
            }
            store_terms(s->pairs[j], ref, dis, wide);
        }
        return;
    }

    uint16_t columns[LANES16];
    for (int i = 0; i < LANES16; i++)
        columns[i] = vif_reflect(imin(x + i, width - 1 + VIF_RADIUS(scale)), width);
    const int first = x < 0 ? 0 : imax(width - LANES16, 0);
    for (int j = 0; j < pairs; j++) {
        UNROLL
        for (int i = 0; i < 2; i++) {
            ref[i] = load_picked(band->ref[2 * j + i], columns, first, width, wide);
            dis[i] = load_picked(band->dis[2 * j + i], columns, first, width, wide);
        }
        store_terms(s->pairs[j], ref, dis, wide);
    }
}

/* Filters one term down, for two rows and both parts of the block. */
ALWAYS_INLINE void filter_down(Both sum[2], Vec (*pairs)[TERMS][2], int term, uint32_t start,
                               const Taps *taps)
{
    const int radius = VIF_RADIUS(taps->scale), window = taps->window;
    sum[0].even = sum[0].odd = sum[1].even = sum[1].odd = start_sum(start, window);
    UNROLL
    for (int j = 0; j <= radius; j++) {
        UNROLL
        for (int part = 0; part < 2; part++) {
            const Vec pair = in_register(pairs[j][term][part]);
            add_pair(&sum[part], pair, taps, j);
        }
    }
    UNROLL
    for (int part = 0; part < 2; part++)
        sum[part] = (Both){end_sum(sum[part].even, window), end_sum(sum[part].odd, window)};
}

/* Splits the two parts of a row of 32-bit values into terms, in column order. */
ALWAYS_INLINE void store_split(Vec *term, Vec part0, Vec part1)
{
    const Vec order =
        v_repeat128(_mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15));
    part0 = V(shuffle_epi8)(part0, order);
    part1 = V(shuffle_epi8)(part1, order);
    term[0] = make_signed(V(unpacklo_epi64)(part0, part1));
    term[1] = make_signed(V(unpackhi_epi64)(part0, part1));
}

/* Means are rounded to 16 bits. Starting 32768 lower leaves them signed, ready to pack. */
ALWAYS_INLINE Both mean_down(Vec (*pairs)[TERMS][2], int term, int depth, const Taps *taps)
{
    const Vec shift = v_set32(depth);
    Both sum[2];
    filter_down(sum, pairs, term, BIAS + (1u << (depth - 1)) - (32768u << depth), taps);
    return (Both){
        V(packs_epi32)(V(srav_epi32)(sum[0].even, shift), V(srav_epi32)(sum[1].even, shift)),
        V(packs_epi32)(V(srav_epi32)(sum[0].odd, shift), V(srav_epi32)(sum[1].odd, shift)),
    };
}

/* (65536 * high + low) >> bits */
ALWAYS_INLINE Vec join(Vec low, Vec high, int bits, int scale)
{
    if (scale)
        return V(add_epi32)(high, V(srli_epi32)(low, 16));
    return V(add_epi32)(V(sllv_epi32)(high, v_set32(16 - bits)), V(srlv_epi32)(low, v_set32(bits)));
}

/* Second moments are rounded to 32 bits. */
ALWAYS_INLINE void moment_down(Vec (*rows)[TERMS], Vec (*pairs)[TERMS][2], int term, int depth,
                               const Taps *taps, bool wide)
{
    const int bits = 2 * depth - 16, scale = taps->scale;
    Both sum[2], high[2];
    filter_down(sum, pairs, term, BIAS + (1u << bits >> 1), taps);
    if (wide) {
        filter_down(high, pairs, term + 1, BIAS, taps);
        UNROLL
        for (int part = 0; part < 2; part++) {
            sum[part].even = join(sum[part].even, high[part].even, bits, scale);
            sum[part].odd = join(sum[part].odd, high[part].odd, bits, scale);
        }
    }
    store_split(&rows[0][term], sum[0].even, sum[1].even);
    store_split(&rows[1][term], sum[0].odd, sum[1].odd);
}

ALWAYS_INLINE void filter_block(Scratch *s, Columns *to, const VifBand *band, int scale, bool wide)
{
    const int depth = scale ? 16 : wide ? band->depth : 8, rows = band->rows;
    Taps taps;
    load_taps(&taps, scale, scale);
    for (int y = 0; band->scored && y < rows; y += 2) {
        for (int term = REF; term <= DIS; term++) {
            const Both mean = mean_down(&s->pairs[y / 2], term, depth, &taps);
            to->term[y][term] = mean.even;
            to->term[y + 1][term] = mean.odd;
        }
        for (int term = REF_REF; term < TERMS; term += 2)
            moment_down(&to->term[y], &s->pairs[y / 2], term, depth, &taps, wide);
    }
    if (scale + 1 == VIF_SCALES)
        return;
    load_taps(&taps, scale, scale + 1);
    for (int y = 0; y < rows / 2; y++)
        for (int term = REF; term <= DIS; term++)
            to->halved[y][term] = mean_down(&s->pairs[y], term, depth, &taps).even;
}

/* Filters two terms across, the first starting from `start`. */
ALWAYS_INLINE void filter_across(Both sum[2], const Vec *left, const Vec *right, uint32_t start0,
                                 uint32_t start1, const Taps *taps)
{
    const int radius = VIF_RADIUS(taps->scale), window = taps->window;
    sum[0].even = sum[0].odd = start_sum(start0, window);
    sum[1].even = sum[1].odd = start_sum(start1, window);
    UNROLL
    for (int j = 0; j <= radius; j++) {
        UNROLL
        for (int i = 0; i < 2; i++) {
            const Vec pair = slide(left[i], right[i], j);
            add_pair(&sum[i], pair, taps, j);
        }
    }
    UNROLL
    for (int i = 0; i < 2; i++)
        sum[i] = (Both){end_sum(sum[i].even, window), end_sum(sum[i].odd, window)};
}

/* (a * b + 2^31) >> 32 */
ALWAYS_INLINE Vec mean_product(Vec a, Vec b)
{
    const Vec half = V(srli_epi64)(v_set32(0x80000000u), 32);
    const Vec even = V(add_epi64)(V(mul_epu32)(a, b), half);
    const Vec odd = V(add_epi64)(V(mul_epu32)(V(srli_epi64)(a, 32), V(srli_epi64)(b, 32)), half);
#if VEC_BYTES == 64
    return _mm512_mask_shuffle_epi32(odd, 0x5555, even, _MM_PERM_DDBB);
#else
    return _mm256_blend_epi32(odd, _mm256_srli_epi64(even, 32), 0x55);
#endif
}

ALWAYS_INLINE Both load_both(const Vec *from)
{
    return (Both){from[0], from[1]};
}

ALWAYS_INLINE void store_both(Vec *to, Both v)
{
    to[0] = v.even;
    to[1] = v.odd;
}

/* vif_central_moment() of the product whose terms start at `left` and `right`. */
ALWAYS_INLINE Both central_moment(const Vec *left, const Vec *right, const Vec *mean_a,
                                  const Vec *mean_b, const Taps *taps)
{
    Both sum[2];
    filter_across(sum, left, right, BIAS + 32768, BIAS, taps);
    return (Both){
        V(sub_epi32)(join(sum[0].even, sum[1].even, 16, 1), mean_product(mean_a[0], mean_b[0])),
        V(sub_epi32)(join(sum[0].odd, sum[1].odd, 16, 1), mean_product(mean_a[1], mean_b[1])),
    };
}

/* Leaves the variances in place of the left block's spent terms. The taps fill most registers, so
 * each loop does little else. */
ALWAYS_INLINE void find_variances(Scratch *s, Columns *left, const Columns *right, int rows,
                                  const Taps *taps)
{
    for (int y = 0; y < rows; y++) {
        Both mean[2];
        filter_across(mean, left->term[y], right->term[y], BIAS, BIAS, taps);
        store_both(s->means[y][REF], mean[REF]);
        store_both(s->means[y][DIS], mean[DIS]);
    }
    for (int y = 0; y < rows; y++) {
        for (int side = REF; side <= DIS; side++) {
            const int term = side == REF ? REF_REF : DIS_DIS;
            const Vec *mean = s->means[y][side];
            Vec *place = &left->term[y][term];
            store_both(place, central_moment(place, &right->term[y][term], mean, mean, taps));
        }
    }
}

/* Scores the first `count` columns of a block. Flat pixels are added to `flat`, the others queued.
 */
ALWAYS_INLINE Vec score_block(Scratch *s, Columns *left, const Columns *right, int rows, int count,
                              Vec flat, int scale)
{
    Taps taps;
    load_taps(&taps, scale, scale);
    find_variances(s, left, right, rows, &taps);

    const Vec column = V(slli_epi32)(v_lane_numbers(), 1);
    const Mask inside_even = greater(v_set32(count), column);
    const Mask inside_odd = greater(v_set32(count - 1), column);
    const Vec noise = v_set32(VIF_NOISE - 1), zero = V_SI(setzero)();
    uint32_t textured_rows = 0;
    for (int y = 0; y < rows; y++) {
        const Both ref = load_both(&left->term[y][REF_REF]),
                   dis = load_both(&left->term[y][DIS_DIS]);
        const Mask even = greater(ref.even, noise) & inside_even;
        const Mask odd = greater(ref.odd, noise) & inside_odd;
        const Vec flat_even = keep(inside_even ^ even, V(max_epi32)(dis.even, zero));
        const Vec flat_odd = keep(inside_odd ^ odd, V(max_epi32)(dis.odd, zero));
        flat = v_add_widening(flat, V(add_epi32)(flat_even, flat_odd));
        textured_rows |= (uint32_t)(mask_count(even | odd) != 0) << y;
        s->textured[y][0] = even;
        s->textured[y][1] = odd;
    }

    int queued = s->queue.length, textured = 0;
    for (; textured_rows; textured_rows &= textured_rows - 1) {
        const int y = __builtin_ctz(textured_rows);
        const Vec *row = left->term[y];
        const Both both = central_moment(&row[REF_DIS], &right->term[y][REF_DIS], s->means[y][REF],
                                         s->means[y][DIS], &taps);
        UNROLL
        for (int odd = 0; odd < 2; odd++) {
            const Mask mask = s->textured[y][odd];
            queued = enqueue(&s->queue, queued, mask, row[REF_REF + odd], row[DIS_DIS + odd],
                             odd ? both.odd : both.even);
            textured += mask_count(mask);
        }
    }
    s->queue.length = queued;
    s->queue.textured += textured;
    return flat;
}

/* Writes the next scale's samples from column x. */
ALWAYS_INLINE void halve_block(const VifBand *band, const Columns *left, const Columns *right,
                               int x, int scale)
{
    Taps taps;
    load_taps(&taps, scale, scale + 1);
    for (int y = 0, rows = band->rows / 2; y < rows; y++) {
        Both sum[2];
        filter_across(sum, left->halved[y], right->halved[y], BIAS + 32768, BIAS + 32768, &taps);
        const Vec packed =
            V(packus_epi32)(V(srli_epi32)(sum[REF].even, 16), V(srli_epi32)(sum[DIS].even, 16));
#if VEC_BYTES == 64
        const Vec both =
            _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), packed);
        _mm256_storeu_si256((HalfVec *)&band->half_ref[y][x], _mm512_castsi512_si256(both));
        _mm256_storeu_si256((HalfVec *)&band->half_dis[y][x], _mm512_extracti64x4_epi64(both, 1));
#else
        const Vec both = _mm256_permute4x64_epi64(packed, 0xd8);
        _mm_storeu_si128((HalfVec *)&band->half_ref[y][x], _mm256_castsi256_si128(both));
        _mm_storeu_si128((HalfVec *)&band->half_dis[y][x], _mm256_extracti128_si256(both, 1));
#endif
    }
}

ALWAYS_INLINE void measure_band(const VifState *state, const VifBand *band, void *scratch,
                                VifSums *sums, int scale, bool wide)
{
    Scratch *s = scratch;
    Vec flat = V_SI(setzero)();
    s->queue.length = s->queue.textured = 0;

    /* The vertical pass runs one block ahead, less the window's radius. */
    for (int x = -LANES16, turn = 0; x < band->width; x += LANES16, turn ^= 1) {
        Columns *left = &s->columns[turn], *right = &s->columns[turn ^ 1];
        load_block(s, band, x + LANES16 - VIF_RADIUS(scale), scale, wide);
        filter_block(s, right, band, scale, wide);
        if (x < 0)
            continue;
        if (scale + 1 < VIF_SCALES)
            halve_block(band, left, right, x / 2, scale);
        if (band->scored)
            flat = score_block(s, left, right, band->rows, band->width - x, flat, scale);
        if (s->queue.length >= QUEUE_BATCH)
            drain(state, &s->queue, sums);
    }
    drain(state, &s->queue, sums);
    sums->flat_variance += v_sum64(flat);
    sums->textured += s->queue.textured;
}

#include "metrics/vif/instances.h"
