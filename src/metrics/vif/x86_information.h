/* The information in VIF's textured pixels, for AVX2 and AVX-512. They are queued, so that their
 * divisions and logarithms run on full vectors and in a loop of their own. */
#ifndef FV_METRICS_VIF_X86_INFORMATION_H
#define FV_METRICS_VIF_X86_INFORMATION_H

#include "metrics/vif/x86_logarithm.h"

enum {
    QUEUE_STEP = LOG_CHAINS * LANES32, /* entries are drained in multiples of this */
    QUEUE_BATCH = 192,
    QUEUE_SIZE = QUEUE_BATCH + VIF_BAND_ROWS * LANES16 + QUEUE_STEP,
};

/* An entry with no reference variance and no covariance adds nothing, and serves as padding. */
typedef struct Queue {
    _Alignas(CACHE_LINE) int32_t ref_variance[QUEUE_SIZE], dis_variance[QUEUE_SIZE],
        covariance[QUEUE_SIZE];
    LogSum reference, noise, total[VIF_LIMITS]; /* of the entries that have been drained */
    int drained;
    int length;
    int textured; /* entries so far that were not padding */
} Queue;

ALWAYS_INLINE void clear_sums(Queue *queue)
{
    queue->reference = queue->noise = empty_log_sum();
    for (int variant = 0; variant < VIF_LIMITS; variant++)
        queue->total[variant] = empty_log_sum();
    queue->drained = 0;
}

ALWAYS_INLINE void start_queue(Queue *queue)
{
    clear_sums(queue);
    queue->length = queue->textured = 0;
}

/* With `reuses_ref`, the reference's information is left out, here and in drain(). */
NOINLINE void take_sums(const VifState *state, Queue *queue, bool reuses_ref, VifSums *sums)
{
    const int count = queue->drained;
    if (!reuses_ref)
        sums->reference +=
            log_total(queue->reference, count) - (uint64_t)count * VIF_NOISE_BITS * VIF_LOG_ONE;
    const uint64_t noise = log_total(queue->noise, count);
    for (int variant = 0; variant < state->limits; variant++)
        sums->distorted[variant] += log_total(queue->total[variant], count) - noise;
    clear_sums(queue);
}

/* Queues a whole vector at `at`, and returns the new length. A pixel that keeps no information gets
 * a covariance of 0. */
ALWAYS_INLINE int enqueue_all(Queue *queue, int at, Vec ref, Vec dis, Vec covariance)
{
    assert(at + LANES32 <= QUEUE_SIZE);
    const Mask32 informative = v_greater32(V(min_epi32)(dis, covariance), v_zero());
    v_store(&queue->ref_variance[at], ref);
    v_store(&queue->dis_variance[at], dis);
    v_store(&queue->covariance[at], v_keep32(informative, covariance));
    return at + LANES32;
}

ALWAYS_INLINE int enqueue(Queue *queue, int at, Mask32 textured, Vec ref, Vec dis, Vec covariance)
{
#if VEC_BYTES == 64
    /* Merging into the source avoids a false dependency that the zeroing form has on Zen. */
    enqueue_all(queue, at, _mm512_mask_compress_epi32(ref, textured, ref),
                _mm512_mask_compress_epi32(dis, textured, dis),
                _mm512_mask_compress_epi32(covariance, textured, covariance));
    return at + v_mask_count32(textured);
#else
    /* Without an instruction that compresses, flat pixels become padding. */
    return enqueue_all(queue, at, v_keep32(textured, ref), dis, v_keep32(textured, covariance));
#endif
}

ALWAYS_INLINE void pad_queue(Queue *queue, int multiple)
{
    UNROLL
    for (int i = 0; i < multiple; i += LANES32) {
        v_store(&queue->ref_variance[queue->length + i], v_zero());
        v_store(&queue->dis_variance[queue->length + i], v_zero());
        v_store(&queue->covariance[queue->length + i], v_zero());
    }
    queue->length = (int)align_up(queue->length, multiple);
}

ALWAYS_INLINE VecD load_f64(const int32_t *from)
{
    return V(cvtepi32_pd)(v_load_half(from));
}

ALWAYS_INLINE void store_truncated(int32_t *to, VecD v)
{
    v_store_half(to, V(cvttpd_epi32)(v));
}

/* vif_channel_f64(), for `count` entries. Replaces the distorted variance by the channel's noise,
 * which may still be negative, and the covariance by the signal. */
ALWAYS_INLINE void split_channels(Queue *queue, int first, int count)
{
    UNROLL
    for (int i = 0; i < count; i += LANES64) {
        const int at = first + i;
        const VecD variance = load_f64(&queue->ref_variance[at]);
        const VecD covariance = load_f64(&queue->covariance[at]);
        const VecD gain = V(div_pd)(covariance, V(add_pd)(variance, V(set1_pd)(VIF_EPSILON)));
        store_truncated(&queue->covariance[at], V(mul_pd)(V(mul_pd)(gain, gain), variance));
        store_truncated(&queue->dis_variance[at],
                        V(sub_pd)(load_f64(&queue->dis_variance[at]), V(mul_pd)(gain, covariance)));
    }
}

/* vif_limit_f64() for a step of the queue, with 2^bits <= squared_limit. */
ALWAYS_INLINE void limit_signals(Vec signal[LOG_CHAINS], const Queue *queue, int at,
                                 double squared_limit, int bits)
{
    Vec spare = v_zero();
    UNROLL
    for (int i = 0; i < LOG_CHAINS; i++) {
        const Vec ref = v_load(&queue->ref_variance[at + i * LANES32]);
        signal[i] = v_load(&queue->covariance[at + i * LANES32]);
        if (squared_limit == 1) {
            signal[i] = V(min_epi32)(signal[i], ref);
        } else {
            /* A large limit rarely applies, so first test cheaply whether it can: `spare` turns
             * negative if signal / 2^bits, rounded up, exceeds the variance. */
            const Vec scaled =
                V(srlv_epi32)(V(add_epi32)(signal[i], v_set32((1u << bits) - 1)), v_set32(bits));
            spare |= V(sub_epi32)(ref, scaled);
        }
    }
    if (!v_mask_count32(v_greater32(v_zero(), spare)))
        return;

    int32_t limited[QUEUE_STEP];
    for (int i = 0; i < QUEUE_STEP; i += LANES64) {
        const VecD ref = load_f64(&queue->ref_variance[at + i]);
        store_truncated(&limited[i], V(min_pd)(V(mul_pd)(V(set1_pd)(squared_limit), ref),
                                               load_f64(&queue->covariance[at + i])));
    }
    UNROLL
    for (int i = 0; i < LOG_CHAINS; i++)
        signal[i] = v_load(&limited[i * LANES32]);
}

/* Adds the logarithms of a step of `values`, each plus the eye's noise. */
WITH_FMA ALWAYS_INLINE void add_with_noise(LogSum *sum, int32_t *values, bool may_be_negative)
{
    Vec noisy[LOG_CHAINS];
    UNROLL
    for (int i = 0; i < LOG_CHAINS; i++) {
        Vec v = v_load32(values, i * LANES32);
        if (may_be_negative)
            v = V(max_epi32)(v, v_zero());
        noisy[i] = V(add_epi32)(v, v_set32(VIF_NOISE));
        if (may_be_negative)
            v_store32(values, i * LANES32, noisy[i]);
    }
    add_logarithms(sum, noisy);
}

/* Adds the information of the queue's entries to its sums, QUEUE_STEP at a time, and keeps the rest
 * queued. */
WITH_FMA NOINLINE void drain(const VifState *state, Queue *queue, bool reuses_ref, VifSums *sums)
{
    const int length = queue->length / QUEUE_STEP * QUEUE_STEP, limits = state->limits;
    if (!length)
        return;

    if (queue->drained + length > LOG_SUM_CAPACITY * LANES32)
        take_sums(state, queue, reuses_ref, sums);
    queue->drained += length;
    int bits[VIF_LIMITS];
    for (int variant = 0; variant < limits; variant++)
        bits[variant] = 31 - clz32((uint32_t)state->squared_limit[variant]);

    /* The divisions run a step ahead, spread among the logarithms. */
    split_channels(queue, 0, QUEUE_STEP);
    for (int at = 0; at < length; at += QUEUE_STEP) {
        const int next = at + QUEUE_STEP;
        if (next < length)
            split_channels(queue, next, QUEUE_STEP / 2);
        add_with_noise(&queue->noise, &queue->dis_variance[at], true);
        if (!reuses_ref)
            add_with_noise(&queue->reference, &queue->ref_variance[at], false);
        if (next < length)
            split_channels(queue, next + QUEUE_STEP / 2, QUEUE_STEP / 2);
        for (int variant = 0; variant < limits; variant++) {
            Vec values[LOG_CHAINS];
            limit_signals(values, queue, at, state->squared_limit[variant], bits[variant]);
            UNROLL
            for (int i = 0; i < LOG_CHAINS; i++)
                values[i] =
                    V(add_epi32)(values[i], v_load32(queue->dis_variance, at + i * LANES32));
            add_logarithms(&queue->total[variant], values);
        }
    }

    UNROLL
    for (int i = 0; i < QUEUE_STEP; i += LANES32) {
        v_store(&queue->ref_variance[i], v_load(&queue->ref_variance[length + i]));
        v_store(&queue->dis_variance[i], v_load(&queue->dis_variance[length + i]));
        v_store(&queue->covariance[i], v_load(&queue->covariance[length + i]));
    }
    queue->length -= length;
}

#endif
