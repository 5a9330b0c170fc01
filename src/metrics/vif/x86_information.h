/* The information in VIF's textured pixels, for AVX2 and AVX-512. They are queued, so that their
 * divisions and logarithms run on full vectors and in a loop of their own. */
#ifndef FV_METRICS_VIF_X86_INFORMATION_H
#define FV_METRICS_VIF_X86_INFORMATION_H

#include "metrics/vif/x86_vector.h"

enum { QUEUE_BATCH = 128, QUEUE_SIZE = QUEUE_BATCH + VIF_BAND_ROWS * LANES16 + LANES32 };

/* An entry with no reference variance and no covariance adds nothing, and serves as padding. */
typedef struct Queue {
    int32_t ref_variance[QUEUE_SIZE], dis_variance[QUEUE_SIZE], covariance[QUEUE_SIZE];
    int length;
    int textured; /* entries so far that were not padding */
} Queue;

#if VEC_BYTES == 64

/* Returns the new length. */
ALWAYS_INLINE int enqueue(Queue *queue, int at, Mask textured, Vec ref, Vec dis, Vec covariance)
{
    /* Merging into the source avoids a false dependency that the zeroing form has on Zen. */
    v_store(&queue->ref_variance[at], _mm512_mask_compress_epi32(ref, textured, ref));
    v_store(&queue->dis_variance[at], _mm512_mask_compress_epi32(dis, textured, dis));
    v_store(&queue->covariance[at], _mm512_mask_compress_epi32(covariance, textured, covariance));
    return at + mask_count(textured);
}

typedef struct Logarithm {
    VecF cubic[4][2];
} Logarithm;

ALWAYS_INLINE void load_logarithm(Logarithm *log, const VifLog *tables)
{
    UNROLL
    for (int i = 0; i < 8; i++)
        log->cubic[i / 2][i % 2] = _mm512_loadu_ps(&tables->cubic[i / 2][i % 2 * LANES32]);
}

/* vif_log2() + LOG_OFFSET */
enum { LOG_OFFSET = 127 * VIF_LOG_ONE - VIF_LOG_ONE / 2 };

ALWAYS_INLINE Vec logarithm(const Logarithm *log, Vec v)
{
    enum { DOWN = _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC };
    const Vec bits = (Vec)_mm512_cvt_roundepi32_ps(v, DOWN);
    const Vec segment = _mm512_srli_epi32(bits, 18);
    const VecF t = _mm512_cvtepi32_ps(bits & v_set32(0x3ff00));
    VecF c[4];
    UNROLL
    for (int i = 0; i < 4; i++)
        c[i] = _mm512_permutex2var_ps(log->cubic[i][0], segment, log->cubic[i][1]);
    const VecF slope = _mm512_fmadd_ps(_mm512_fmadd_ps(c[3], t, c[2]), t, c[1]);
    const Vec fraction =
        _mm512_cvt_roundps_epi32(_mm512_fmadd_round_ps(slope, t, c[0], DOWN), DOWN);
    return _mm512_add_epi32(_mm512_srli_epi32(bits, 12) & v_set32(-VIF_LOG_ONE), fraction);
}

#else

/* Without an instruction that compresses, flat pixels become padding. */
ALWAYS_INLINE int enqueue(Queue *queue, int at, Mask textured, Vec ref, Vec dis, Vec covariance)
{
    v_store(&queue->ref_variance[at], keep(textured, ref));
    v_store(&queue->dis_variance[at], dis);
    v_store(&queue->covariance[at], keep(textured, covariance));
    return at + LANES32;
}

typedef struct Logarithm {
    const int *steps;
    Vec index_mask, entry_mask, place_mask, exponent_mask;
} Logarithm;

ALWAYS_INLINE void load_logarithm(Logarithm *log, const VifLog *tables)
{
    *log = (Logarithm){(const int *)tables->steps, hoisted(VIF_LOG_ENTRIES - 1), hoisted(0xffff),
                       hoisted(7), hoisted(-VIF_LOG_ONE)};
}

/* vif_log2() + LOG_OFFSET */
enum { LOG_OFFSET = 127 * VIF_LOG_ONE };

ALWAYS_INLINE Vec logarithm(const Logarithm *log, Vec v)
{
    /* With the 17th bit cleared, the conversion cannot round into the leading 16. */
    const Vec cleared = _mm256_andnot_si256(_mm256_srli_epi32(v, 16), v);
    const Vec bits = _mm256_castps_si256(_mm256_cvtepi32_ps(cleared));
    const Vec index = _mm256_srli_epi32(bits, 11) & log->index_mask;
    const Vec entry = _mm256_i32gather_epi32(log->steps, index, 2) & log->entry_mask;
    const Vec place = _mm256_srli_epi32(bits, 8) & log->place_mask;
    return _mm256_add_epi32(_mm256_srli_epi32(bits, 12) & log->exponent_mask,
                            _mm256_srli_epi32(_mm256_add_epi32(entry, place), 3));
}

#endif

/* The low or high lanes of each 128 bits, which are not negative. This is quicker than a conversion
 * that crosses lanes. */
ALWAYS_INLINE VecD to_f64(Vec v, int part)
{
    const Vec exponent = v_set32(0x43300000);
    const Vec bits = part ? V(unpackhi_epi32)(v, exponent) : V(unpacklo_epi32)(v, exponent);
    return V(sub_pd)((VecD)bits, V(set1_pd)(0x1p52));
}

/* The inverse, rounding down, for magnitudes under 2^31. */
ALWAYS_INLINE Vec from_f64(const VecD part[2])
{
    VecF bits[2];
    UNROLL
    for (int i = 0; i < 2; i++)
        bits[i] = (VecF)add_rounding_down(part[i], V(set1_pd)(0x1.8p52));
    return (Vec)V(shuffle_ps)(bits[0], bits[1], 0x88);
}

/* Replaces the distorted variance by the channel's noise, with the eye's, and the covariance by
 * the signal: vif_channel_f64(), or no signal where that does not apply. */
ALWAYS_INLINE void split_channel(Queue *queue, int at)
{
    const Vec zero = V_SI(setzero)(), ref = v_load(&queue->ref_variance[at]);
    const Vec dis = v_load(&queue->dis_variance[at]), both = v_load(&queue->covariance[at]);
    const Vec covariances = keep(greater(V(min_epi32)(dis, both), zero), both);
    VecD signal[2], noises[2];
    UNROLL
    for (int i = 0; i < 2; i++) {
        const VecD variance = to_f64(ref, i), covariance = to_f64(covariances, i);
        const VecD gain = V(div_pd)(covariance, V(add_pd)(variance, V(set1_pd)(VIF_EPSILON)));
        signal[i] = V(mul_pd)(V(mul_pd)(gain, gain), variance);
        noises[i] = V(sub_pd)(to_f64(V(max_epi32)(dis, zero), i), V(mul_pd)(gain, covariance));
    }
    const Vec noise = V(max_epi32)(from_f64(noises), zero);
    v_store(&queue->dis_variance[at], V(add_epi32)(noise, v_set32(VIF_NOISE)));
    v_store(&queue->covariance[at], from_f64(signal));
}

/* vif_limit_f64(), with 2^bits <= squared_limit. */
ALWAYS_INLINE Vec limit_signal(const Queue *queue, int at, double squared_limit, int bits)
{
    const Vec ref = v_load(&queue->ref_variance[at]), signal = v_load(&queue->covariance[at]);
    if (squared_limit == 1)
        return V(min_epi32)(signal, ref);
    /* A large limit hardly ever bites. The signal is rounded up here. */
    const Vec scaled = V(srav_epi32)(V(sub_epi32)(signal, v_set32(1)), v_set32(bits));
    if (mask_count(greater(ref, scaled)) == LANES32)
        return signal;

    VecD most[2];
    UNROLL
    for (int i = 0; i < 2; i++)
        most[i] =
            V(min_pd)(V(mul_pd)(V(set1_pd)(squared_limit), to_f64(ref, i)), to_f64(signal, i));
    return from_f64(most);
}

ALWAYS_INLINE uint64_t sum_lanes(Vec v)
{
    return v_sum64(v_add_widening(V_SI(setzero)(), v));
}

NOINLINE void drain(const VifState *state, Queue *queue, VifSums *sums)
{
    const int length = queue->length;
    const Vec zero = V_SI(setzero)();
    v_store(&queue->ref_variance[length], zero);
    v_store(&queue->dis_variance[length], zero);
    v_store(&queue->covariance[length], zero);

    for (int at = 0; at < length; at += LANES32)
        split_channel(queue, at);

    Logarithm log;
    load_logarithm(&log, &state->log);
    Vec reference = zero, noise = zero;
    for (int at = 0; at < length; at += LANES32) {
        const Vec variance = V(add_epi32)(v_load(&queue->ref_variance[at]), v_set32(VIF_NOISE));
        reference = V(add_epi32)(reference, logarithm(&log, variance));
        noise = V(add_epi32)(noise, logarithm(&log, v_load(&queue->dis_variance[at])));
    }
    sums->reference += sum_lanes(reference) -
                       align_up(length, LANES32) * (LOG_OFFSET + VIF_NOISE_BITS * VIF_LOG_ONE);

    for (int i = 0; i < state->limits; i++) {
        const double limit = state->squared_limit[i];
        const int bits = 31 - clz32((uint32_t)limit);
        Vec total = zero;
        for (int at = 0; at < length; at += LANES32) {
            const Vec signal = limit_signal(queue, at, limit, bits);
            const Vec variance = V(add_epi32)(signal, v_load(&queue->dis_variance[at]));
            total = V(add_epi32)(total, logarithm(&log, variance));
        }
        sums->distorted[i] += sum_lanes(V(sub_epi32)(total, noise));
    }
    queue->length = 0;
}

#endif
