/* For tests with one pair of pictures, among them a sawtooth that libvmaf has scored. */
#ifndef FV_TESTS_METRICS_SAWTOOTH_H
#define FV_TESTS_METRICS_SAWTOOTH_H

#include <math.h>

#include "engine/picture.h"
#include "harness.h"

#define assert_near(actual, expected, tolerance)                                                   \
    check_near(actual, expected, tolerance, #actual, __LINE__)

static inline void check_near(double actual, double expected, double tolerance, const char *what,
                              int line)
{
    if (!(fabs(actual - expected) <= tolerance))
        fail_because("line %d: %s is %.12g, not %.12g", line, what, actual, expected);
}

typedef struct Pair {
    FoveaPicture side[2];
} Pair;

static inline Pair draw_pair(FoveaFormat format, Pattern pattern)
{
    Pair pair;
    for (Side side = SIDE_REF; side <= SIDE_DIS; side++)
        if (fv_pattern_picture(&pair.side[side], &format, pattern, side, 0, 0) != FOVEA_OK)
            fail_because("out of memory");
    return pair;
}

static inline Pair draw_sawtooth(void)
{
    const FoveaFormat format = {416, 400, 8, FOVEA_LAYOUT_420};
    const Pair pair = draw_pair(format, PATTERN_BLACK);
    for (int plane = 0; plane < 3; plane++) {
        uint8_t *ref = (uint8_t *)pair.side[SIDE_REF].data[plane];
        uint8_t *dis = (uint8_t *)pair.side[SIDE_DIS].data[plane];
        for (int y = 0, i = 0; y < fovea_plane_height(&format, plane); y++) {
            for (int x = 0; x < fovea_plane_width(&format, plane); x++, i++) {
                ref[i] = 40 + (3 * x + 2 * y + 50 * plane + x * y / 16) % 160;
                dis[i] = ref[i] + (x * x + 3 * y + x * y + plane) % 13 - 6;
            }
        }
    }
    return pair;
}

/* A sample in the 8-bit range. */
static inline double scaled_sample(const FoveaPicture *picture, int plane, int x, int y)
{
    const Image image = fv_picture_image(picture);
    const int depth = picture->format.depth;
    return ldexp(sample_at(plane_row(&image.plane[plane], y), x, depth > 8), 8 - depth);
}

/* Takes over the pictures. */
static inline FoveaContext *score_pair(Pair pair, const char *metric, const char *options)
{
    FoveaContext *ctx = open_context("cpu", 1);
    assert_ok(ctx, add_metric(ctx, metric, options));
    assert_ok(ctx, fovea_send(ctx, &pair.side[SIDE_REF], &pair.side[SIDE_DIS]));
    assert_ok(ctx, fovea_flush(ctx));
    return ctx;
}

static inline double score_once(Pair pair, const char *metric, const char *options,
                                const char *output)
{
    FoveaContext *ctx = score_pair(pair, metric, options);
    const double score = score_of(ctx, output, 0);
    fovea_close(&ctx);
    return score;
}

#endif
