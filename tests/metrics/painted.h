/* Scoring pictures that are given by a formula. */
#ifndef FV_TESTS_METRICS_PAINTED_H
#define FV_TESTS_METRICS_PAINTED_H

#include <math.h>
#include <string.h>

#include "device/dialect.h"
#include "harness.h"

typedef int Paint(Side side, int plane, int x, int y);

static const char *const host_backends[] = {"scalar", "cpu", "emu"};

static inline FoveaPicture paint_picture(FoveaFormat format, Paint *paint, Side side)
{
    FoveaPicture picture;
    if (fv_pattern_picture(&picture, &format, PATTERN_BLACK, side, 0, 0) != FOVEA_OK)
        fail_because("out of memory");
    for (int plane = 0; plane < 3; plane++) {
        for (int y = 0; y < fovea_plane_height(&format, plane); y++) {
            uint8_t *row = (uint8_t *)picture.data[plane] + y * picture.stride[plane];
            for (int x = 0; x < fovea_plane_width(&format, plane); x++) {
                if (format.depth > 8)
                    ((uint16_t *)row)[x] = (uint16_t)paint(side, plane, x, y);
                else
                    row[x] = (uint8_t)paint(side, plane, x, y);
            }
        }
    }
    return picture;
}

/* Scores one frame on every back end that needs no device, and fails unless they agree. */
static inline FoveaContext *score_painted(const char *metric, const char *options,
                                          FoveaFormat format, Paint *paint)
{
    FoveaContext *first = NULL;
    for (int i = 0; i < COUNT(host_backends); i++) {
        FoveaContext *ctx = open_context(host_backends[i], 1);
        FoveaPicture ref = paint_picture(format, paint, SIDE_REF),
                     dis = paint_picture(format, paint, SIDE_DIS);
        assert_ok(ctx, add_metric(ctx, metric, options));
        assert_ok(ctx, fovea_send(ctx, &ref, &dis));
        assert_ok(ctx, fovea_flush(ctx));
        if (first) {
            assert_same_scores(first, ctx);
            fovea_close(&ctx);
        } else {
            first = ctx;
        }
    }
    return first;
}

static inline void assert_score(FoveaContext *ctx, const char *name, double expected,
                                double tolerance)
{
    const double score = score_of(ctx, name, 0);
    if (score != expected && !(fabs(score - expected) <= tolerance))
        fail_because("%s is %.12g, not %.12g", name, score, expected);
}

/* A sawtooth with a little noise, for which the tests know libvmaf's scores at 416x400. */
static inline int paint_sawtooth(Side side, int plane, int x, int y)
{
    const int ref = 40 + (3 * x + 2 * y + 50 * plane + x * y / 16) % 160;
    return side == SIDE_REF ? ref : ref + (x * x + 3 * y + x * y + plane) % 13 - 6;
}

#endif
