/* What the tests of SSIMULACRA 2 and Butteraugli share. */
#ifndef FV_TESTS_METRICS_STILLS_H
#define FV_TESTS_METRICS_STILLS_H

#include "metrics/pass.h"
#include "pair.h"

#define AS_RGB "matrix=rgb"

static inline int paint_identical(Side side, int plane, int x, int y)
{
    (void)side;
    return paint_sawtooth(SIDE_REF, plane, x, y);
}

static inline int paint_transposed(Side side, int plane, int x, int y)
{
    return paint_sawtooth(side, plane, y, x);
}

/* Only the square from (16, 16) to (31, 31) is damaged. */
static inline int paint_one_square(Side side, int plane, int x, int y)
{
    return paint_sawtooth(x / 16 == 1 && y / 16 == 1 ? side : SIDE_REF, plane, x, y);
}

typedef struct MapSink {
    Sink sink;
    float *values;
} MapSink;

static inline void ignore_score(Sink *sink, int variant, int output, int64_t frame, double value)
{
    (void)sink, (void)variant, (void)output, (void)frame, (void)value;
}

static inline void keep_map(Sink *sink, int variant, int64_t frame, const Map *map)
{
    (void)variant, (void)frame;
    const size_t size = (size_t)map->width * map->height * sizeof(float);
    ((MapSink *)sink)->values = memcpy(test_malloc(size), map->values, size);
}

/* The map of a pair in RGB, for test_free(). */
static inline float *map_of_painted(const char *name, int width, int height, Paint *paint)
{
    const Metric *metric = fv_metric_find(name);
    void *options;
    Pass pass = {{width, height, 8, FOVEA_LAYOUT_444}, 1, .wants_maps = true};
    assert_int_equal(fv_options_from_text(metric, AS_RGB, &options, NULL), FOVEA_OK);
    pass.options[0] = options;
    assert_int_equal(fv_pass_open(metric, &pass, fv_cpu_flags(0), NULL), FOVEA_OK);

    Pair pair = paint_pair(pass.format, paint);
    const Frames frames = {{fv_picture_image(&pair.side[0])}, {fv_picture_image(&pair.side[1])}};
    void *scratch = alloc_aligned(pass.scratch_size);
    void *totals = memset(alloc_aligned(pass.totals_size), 0, pass.totals_size);
    MapSink kept = {{.emit = ignore_score, .map = keep_map}};
    metric->measure(&pass, &frames, scratch, totals);
    assert_int_equal(metric->finish(&pass, NULL, 0, totals, &kept.sink), FOVEA_OK);

    fv_aligned_free(totals);
    fv_aligned_free(scratch);
    fovea_picture_release(&pair.side[0]);
    fovea_picture_release(&pair.side[1]);
    fv_pass_close(metric, &pass);
    fv_options_destroy(metric, options);
    return kept.values;
}

#endif
