/* Computes the scaler's filter coefficients for one axis, with the same rounding as libswscale. */
#include <math.h>

#include "ops/scale/internal.h"

/* Positions count 2^-17 source samples, and distances 2^-30 of the kernel's unit. */
#define ONE_SAMPLE (INT64_C(1) << 17)
#define ONE_UNIT (INT64_C(1) << 30)
enum { UNIT_STEP = 1 << 16 };

/* The weights of an axis at full precision: `taps` for each output, from index `firsts[i]` on. */
typedef struct Weights {
    ScaleMethod method;
    int from, to;
    int64_t step; /* source samples per output, in units of 2^-16 */
    int headroom; /* bits by which weights are smaller, so that many of them can be summed */
    int taps;
    int *firsts;
    int64_t *values;
} Weights;

/* Keys' cubic with a = -0.6, six times as large as the other kernels. */
static int64_t bicubic(int64_t d)
{
    if (d >= 2 * ONE_UNIT)
        return 0;
    const int64_t d2 = d * d >> 30, d3 = d2 * d >> 30;
    if (d < ONE_UNIT)
        return 140928618 * d3 - 241591914 * d2 + 6 * (INT64_C(1) << 54);
    return 60397974 * (5 * d2 - d3 - 8 * d + 4 * ONE_UNIT);
}

static int64_t weight_at(const Weights *weights, int64_t d)
{
    const int64_t one = INT64_C(1) << (54 - weights->headroom);
    if (weights->method == SCALE_BICUBIC)
        return bicubic(d) / (1 << weights->headroom);
    if (weights->method == SCALE_BILINEAR)
        return d < ONE_UNIT ? (ONE_UNIT - d) * (one >> 30) : 0;
    if (d == 0)
        return one;
    if (d > 3 * ONE_UNIT)
        return 0;
    const double x = (double)d / ONE_UNIT;
    return (int64_t)(sin(x * M_PI) * sin(x * M_PI / 3) / (x * x * M_PI * M_PI / 3) * (double)one);
}

static int count_taps(const Weights *weights)
{
    static const int widths[] = {[SCALE_BICUBIC] = 4, [SCALE_BILINEAR] = 2, [SCALE_LANCZOS] = 6};
    int taps = 1 + widths[weights->method];
    if (weights->step > UNIT_STEP)
        taps = 1 + ceil_div(widths[weights->method] * weights->from, weights->to);
    return imax(imin(taps, weights->from - 2), 1);
}

static void weigh(Weights *weights)
{
    for (int i = 0; i < weights->to; i++) {
        const int64_t centre = (2 * i + 1) * weights->step - UNIT_STEP;
        const int first = (int)((centre - (int64_t)UNIT_STEP * (weights->taps - 2)) / ONE_SAMPLE);
        weights->firsts[i] = first;
        for (int j = 0; j < weights->taps; j++) {
            int64_t distance = llabs((first + j) * ONE_SAMPLE - centre) << 13;
            if (weights->step > UNIT_STEP)
                distance = distance * weights->to / weights->from;
            weights->values[(size_t)i * weights->taps + j] = weight_at(weights, distance);
        }
    }
}

/* Drops negligible weights from the front of each output's list. Returns the number of taps that
 * the longest list needs once negligible weights at its end are left out too. */
static int trim(Weights *weights)
{
    const int64_t negligible = (INT64_C(1) << (54 - weights->headroom)) / 500;
    const int taps = weights->taps;
    int longest = 1;
    for (int i = weights->to - 1; i >= 0; i--) {
        int64_t *list = weights->values + (size_t)i * taps;
        int room = taps;
        if (i + 1 < weights->to)
            room = iclip(weights->firsts[i + 1] - weights->firsts[i], 0, taps);
        int dropped = 0;
        for (int64_t sum = 0; dropped < room && (sum += llabs(list[dropped])) <= negligible;)
            dropped++;
        memmove(list, list + dropped, (taps - dropped) * sizeof(*list));
        memset(list + taps - dropped, 0, dropped * sizeof(*list));
        weights->firsts[i] += dropped;

        int length = taps;
        for (int64_t sum = 0; length > 1 && (sum += llabs(list[length - 1])) <= negligible;)
            length--;
        longest = imax(longest, length);
    }
    return longest;
}

/* Makes one output's final coefficients. Weights that lie beyond the plane are added to its border
 * sample, and each rounding error is carried to the next tap, so that the sum stays 2^bits.
 * `folded` is working memory. */
static void normalise(const Weights *weights, int output, int bits, int64_t *folded,
                      Coefficients *coefficients)
{
    const int taps = coefficients->taps, unfolded = weights->firsts[output];
    const int first = iclip(unfolded, 0, weights->from - taps);
    const int64_t *list = weights->values + (size_t)output * weights->taps;
    int64_t sum = 0;
    memset(folded, 0, taps * sizeof(*folded));
    for (int j = 0; j < taps; j++) {
        folded[iclip(unfolded + j, 0, weights->from - 1) - first] += list[j];
        sum += list[j];
    }

    int64_t unit = (sum + (1 << (bits - 1))) >> bits, carry = 0;
    if (unit == 0)
        unit = 1;
    coefficients->firsts[output] = first;
    for (int j = 0; j < taps; j++) {
        const int64_t value = folded[j] + carry;
        int64_t rounded = (llabs(value) + unit / 2) / unit;
        if (value < 0)
            rounded = -rounded;
        coefficients->values[(size_t)output * taps + j] = (int16_t)rounded;
        carry = value - rounded * unit;
    }
}

static bool allocate(Coefficients *coefficients, int taps, int outputs)
{
    *coefficients = (Coefficients){taps, calloc(outputs, sizeof(int)),
                                   calloc((size_t)outputs * taps, sizeof(int16_t))};
    return coefficients->firsts && coefficients->values;
}

static bool fill(Coefficients *coefficients, Weights *weights, int bits)
{
    /* The extra list is working memory. */
    weights->firsts = calloc(weights->to, sizeof(int));
    weights->values = calloc((size_t)(weights->to + 1) * weights->taps, sizeof(int64_t));
    if (!weights->firsts || !weights->values)
        return false;
    weigh(weights);
    if (!allocate(coefficients, trim(weights), weights->to))
        return false;
    int64_t *folded = weights->values + (size_t)weights->to * weights->taps;
    for (int i = 0; i < weights->to; i++)
        normalise(weights, i, bits, folded, coefficients);
    return true;
}

FoveaStatus fv_scale_coefficients(Coefficients *coefficients, ScaleMethod method, int from, int to,
                                  int bits, FoveaError *error)
{
    *coefficients = (Coefficients){0};
    Weights weights = {method, from, to, ((int64_t)UNIT_STEP * from + to / 2) / to};
    /* The ratio is so near to 1 that samples are copied. */
    if (llabs(weights.step - UNIT_STEP) < 10) {
        if (!allocate(coefficients, 1, to))
            return fv_no_memory(error);
        for (int i = 0; i < to; i++) {
            coefficients->firsts[i] = imin(i, from - 1);
            coefficients->values[i] = (int16_t)(1 << bits);
        }
        return FOVEA_OK;
    }

    weights.headroom = imin(31 - clz32((uint32_t)imax(from / to, 1)), 8);
    weights.taps = count_taps(&weights);
    const bool filled = fill(coefficients, &weights, bits);
    free(weights.firsts);
    free(weights.values);
    return filled ? FOVEA_OK : fv_no_memory(error);
}
