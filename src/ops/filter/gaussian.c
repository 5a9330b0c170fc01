/* Gaussian kernels, rounded as libvmaf rounds them. Normalising the taps more exactly would move
 * VIF by 1e-4. */
#include <math.h>

#include "ops/filter/filter.h"
#include "util/text.h"

static const double kernel_scales[] = {
    4.0 / 9,  0.5,     2.0 / 3, 0.711111, 0.74074,   1,      1.06667,
    1.111111, 7.0 / 6, 1.25,    4.0 / 3,  17.0 / 12, 1.4746, 1.5,
    1.54,     1.6,     5.0 / 3, 2,        2.4,       3,      360.0 / 97,
};

FoveaStatus fv_check_kernel_scale(const char *name, double kernel_scale, FoveaError *error)
{
    char known[256] = "";
    for (int i = 0; i < COUNT(kernel_scales); i++) {
        if (fabs((float)kernel_scale - kernel_scales[i]) < 0.001)
            return FOVEA_OK;
        fv_append(known, sizeof(known), "%s%.4g", i ? ", " : "", kernel_scales[i]);
    }
    return fv_fail(error, FOVEA_ERR_ARGUMENT, "%s must be one of %s, not %g", name, known,
                   kernel_scale);
}

int fv_scaled_length(int length, double kernel_scale)
{
    return imax((int)ceilf((float)length * (float)kernel_scale) | 1, 3);
}

Taps fv_gaussian(int length, float deviation)
{
    assert(length % 2 == 1 && length <= MAX_FILTER_TAPS);
    const int radius = length / 2;
    const float peak = (float)(1 / (deviation * sqrt(2 * M_PI)));
    Taps taps = {length};
    float sum = 0;
    for (int i = 0; i < length; i++) {
        const double x = i - radius;
        taps.tap[i] = (float)exp(-0.5 * x / deviation * x / deviation) / peak;
        sum += taps.tap[i];
    }
    for (int i = 0; i < length; i++)
        taps.tap[i] /= sum;
    return taps;
}
