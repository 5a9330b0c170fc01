/* The sum of the largest contrasts, by radix selection. */
#include "metrics/cambi/cambi.h"

static size_t sum_from(const CambiDsp *dsp, CambiSum *sum, float *contrasts, size_t count,
                       float least)
{
    assert(least > 0);
    memset(contrasts + count, 0, CAMBI_BLOCK * sizeof(*contrasts));
    return dsp->sum_from(sum, contrasts, count, least);
}

/* The digit of the contrast of this rank, where the largest has rank 1. */
static uint32_t select_digit(const float *contrasts, size_t count, size_t rank, int shift)
{
    /* Neighbours often fall in the same bin, where each increment would wait for the one before. So
     * they take turns among four histograms. */
    enum { WAYS = 4 };
    uint32_t bins[CAMBI_BINS][WAYS] = {{0}};
    for (size_t i = 0; i < count; i++)
        bins[(cambi_key(contrasts[i]) >> shift) % CAMBI_BINS][i % WAYS] +=
            float_bits(contrasts[i]) != 0;

    uint32_t digit = CAMBI_BINS;
    for (size_t seen = 0; seen < rank;) {
        digit--;
        for (int way = 0; way < WAYS; way++)
            seen += bins[digit][way];
    }
    return digit;
}

static size_t keep_between(float *contrasts, size_t count, float least, float limit)
{
    const uint32_t start = float_bits(least), span = float_bits(limit) - start;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const float contrast = contrasts[i];
        contrasts[kept] = contrast;
        kept += float_bits(contrast) - start < span;
    }
    return kept;
}

CambiSum fv_cambi_pool(const CambiDsp *dsp, float *contrasts, size_t count, size_t pooled)
{
    CambiSum sum = {0};
    if (sum_from(dsp, &sum, contrasts, count, cambi_from_key(0)) <= pooled)
        return sum;

    sum = (CambiSum){0};
    uint32_t key = 0;
    for (int digit = 0; digit < CAMBI_DIGITS; digit++) {
        const int shift = cambi_digit_shift(digit);
        key |= select_digit(contrasts, count, pooled, shift) << shift;
        const float limit = cambi_from_key(key + umax(1u << shift, CAMBI_KEY_UNIT));
        pooled -= sum_from(dsp, &sum, contrasts, count, limit);
        count = keep_between(contrasts, count, cambi_from_key(key), limit);
    }
    sum.whole += pooled * cambi_whole(cambi_from_key(key));
    sum.fraction += pooled * cambi_fraction(cambi_from_key(key));
    return sum;
}
