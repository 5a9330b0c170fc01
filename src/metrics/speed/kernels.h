/* SpEED's reduction and band-pass. A row of groups works on one plane. */
#include "metrics/speed/geometry.h"
#include "ops/filter/sampling.h"

typedef struct SpeedColumns {
    float sum[SPEED_GROUP];
} SpeedColumns;

DEVICE void speed_reduce(Work w, SpeedArgs args, LOCAL SpeedColumns *columns,
                         GLOBAL const uint8_t *a, GLOBAL const uint8_t *b, GLOBAL const uint8_t *c,
                         GLOBAL const uint8_t *d, GLOBAL const int32_t *index,
                         GLOBAL const float *weight, GLOBAL const float *taps,
                         GLOBAL float *reduced)
{
    const int width = args.sizes.reduced_width, area = width * args.sizes.reduced_height;
    const int first = w.group_x * speed_patches_per_group(args.taps);
    const int patches = imin(speed_patches_per_group(args.taps), area - first);
    const int input = args.temporal ? 2 * w.group_y : w.group_y;
    GLOBAL const uint8_t *even = input < 2 ? a : c;
    GLOBAL const uint8_t *odd = input < 2 || args.last_is_second ? b : d;

    if (w.item < patches * args.taps) {
        const int patch = first + w.item / args.taps;
        const int x = patch % width * args.taps + w.item % args.taps, y = patch / width * args.taps;
        float sum = 0;
        for (int i = 0; i < args.taps; i++)
            sum += taps[i] * resampled_level(input % 2 ? odd : even, odd, args.temporal != 0,
                                             args.source, args.resampler, index, weight, x, y + i);
        columns->sum[w.item] = sum;
    }
    barrier(w);

    if (w.item < patches) {
        float sum = 0;
        for (int i = 0; i < args.taps; i++)
            sum += taps[i] * columns->sum[w.item * args.taps + i];
        reduced[(size_t)w.group_y * area + first + w.item] = sum;
    }
}

DEVICE void speed_band_pass(Work w, SpeedArgs args, LOCAL NoLocal *unused, GLOBAL const float *taps,
                            GLOBAL const float *reduced, GLOBAL float *bands)
{
    (void)unused;
    const SpeedSizes sizes = args.sizes;
    const int at = w.group_x * SPEED_GROUP + w.item, area = sizes.width * sizes.height;
    const int x = at % sizes.width, y = at / sizes.width, radius = args.taps / 2;
    const int pitch = sizes.reduced_width;
    GLOBAL const float *plane = reduced + (size_t)w.group_y * pitch * sizes.reduced_height;
    if (at >= area)
        return;

    float blurred = 0;
    for (int i = 0; i < args.taps; i++) {
        GLOBAL const float *column = plane + mirror(x + i - radius, pitch);
        float sum = 0;
        for (int j = 0; j < args.taps; j++)
            sum += taps[j] * column[mirror(y + j - radius, sizes.reduced_height) * pitch];
        blurred += taps[i] * sum;
    }
    bands[(size_t)w.group_y * area + at] = plane[y * pitch + x] - blurred;
}

#define KERNELS(K)                                                                                 \
    K(speed_reduce, SpeedArgs, SpeedColumns, SPEED_GROUP, 8)                                       \
    K(speed_band_pass, SpeedArgs, NoLocal, SPEED_GROUP, 3)
