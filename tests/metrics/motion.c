#include <math.h>
#include <string.h>

#include "harness.h"
#include "metrics/motion/geometry.h"
#include "metrics/motion/motion.h"
#include "metrics/pass.h"
#include "picture/picture.h"

#define SAD "VMAF_integer_feature_motion_sad_score"

/* The oracle: motion as it is defined, in 64 bits, with nothing taken from the product. */

static int64_t oracle_round(int64_t value, int bits)
{
    const int64_t unit = INT64_C(1) << bits, raised = value + unit / 2;
    return (raised - (raised % unit + unit) % unit) / unit;
}

static int oracle_reflect(int i, int n)
{
    return i < 0 ? -i : i >= n ? 2 * n - 2 - i : i;
}

static int64_t oracle_sample(const FoveaPicture *picture, int plane, int x, int y)
{
    const uint8_t *row = (const uint8_t *)picture->data[plane] + y * picture->stride[plane];
    return picture->format.depth == 8 ? row[x] : ((const uint16_t *)row)[x];
}

static uint64_t oracle_sad(const FoveaPicture *earlier, const FoveaPicture *later, int plane,
                           int width, int height)
{
    static const int64_t kernel[5] = {3571, 16004, 26386, 16004, 3571};
    int64_t *columns = calloc(width, sizeof(*columns));
    uint64_t sad = 0;
    if (!columns)
        fail_because("out of memory");
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            int64_t sum = 0;
            for (int i = 0; i < 5; i++) {
                const int row = oracle_reflect(y + i - 2, height);
                sum += kernel[i] * (oracle_sample(earlier, plane, x, row) -
                                    oracle_sample(later, plane, x, row));
            }
            columns[x] = oracle_round(sum, later->format.depth);
        }
        for (int x = 0; x < width; x++) {
            int64_t sum = 0;
            for (int i = 0; i < 5; i++)
                sum += kernel[i] * columns[oracle_reflect(x + i - 2, width)];
            sad += llabs(oracle_round(sum, 16));
        }
    }
    free(columns);
    return sad;
}

static MotionTotals measure(const FoveaPicture *earlier, const FoveaPicture *later, bool chroma,
                            unsigned cpu_flags)
{
    const Metric *metric = fv_metric_find("motion");
    void *options;
    assert_int_equal(
        fv_options_from_text(metric, chroma ? "motion_add_uv=true" : "", &options, NULL), 0);
    Pass pass = {later->format, 1, {options}};
    assert_int_equal(fv_pass_open(metric, &pass, cpu_flags, NULL), FOVEA_OK);

    const Frames frames = {.ref = {fv_picture_image(later), fv_picture_image(earlier)}};
    MotionTotals totals = {0};
    void *scratch = alloc_aligned(pass.scratch_size);
    metric->measure(&pass, &frames, scratch, &totals);
    fv_aligned_free(scratch);
    fv_pass_close(metric, &pass);
    fv_options_destroy(metric, options);
    return totals;
}

static void compare_with_oracle(FoveaFormat format, Pattern pattern, bool chroma)
{
    FoveaPicture earlier, later;
    assert_int_equal(fv_pattern_picture(&earlier, &format, pattern, SIDE_REF, 0, 1), FOVEA_OK);
    assert_int_equal(fv_pattern_picture(&later, &format, pattern, SIDE_REF, 1, 0), FOVEA_OK);
    const MotionTotals scalar = measure(&earlier, &later, chroma, 0);
    const MotionTotals simd = measure(&earlier, &later, chroma, fv_cpu_flags(0));

    long double expected = 0;
    for (int plane = 0; plane < (chroma ? 3 : 1); plane++) {
        const int width = format.width / (plane ? 2 : 1), height = format.height / (plane ? 2 : 1);
        const uint64_t sad = oracle_sad(&earlier, &later, plane, width, height);
        assert_true(sad > 0);
        assert_int_equal(scalar.sad[plane], sad);
        assert_int_equal(simd.sad[plane], sad);
        expected += (long double)sad / (256.0L * width * height);
    }
    fovea_picture_release(&earlier);
    fovea_picture_release(&later);

    /* Five roundings at most lie between the sums and the score. */
    const long double u = 0x1p-53L, gamma5 = 5 * u / (1 - 5 * u);
    static const char *const backends[] = {"scalar", "cpu", "emu"};
    for (int i = 0; i < COUNT(backends); i++) {
        FoveaContext *ctx = open_context(backends[i], 1);
        assert_ok(ctx, add_metric(ctx, "motion", chroma ? "motion_add_uv=true" : ""));
        assert_ok(ctx, score_pattern(ctx, format, pattern, 2));
        const double score = score_of(ctx, chroma ? SAD "_mau" : SAD, 1);
        assert_true(fabsl(score - expected) <= 2 * gamma5 * fmaxl(1, expected));
        fovea_close(&ctx);
    }
}

TEST(equals_the_oracle)
{
    for (int chroma = 0; chroma < 2; chroma++) {
        for (Pattern pattern = PATTERN_SCENE; pattern <= PATTERN_EXTREME; pattern++) {
            compare_with_oracle((FoveaFormat){256, 144, 8}, pattern, chroma);
            compare_with_oracle((FoveaFormat){256, 144, 16}, pattern, chroma);
            compare_with_oracle((FoveaFormat){7, 9, 12}, pattern, chroma);
        }
        compare_with_oracle((FoveaFormat){960, 540, chroma ? 8 : 10}, PATTERN_SCENE, chroma);
    }
}

typedef struct Moment {
    int frame, depth;
} Moment;

static int quadratic(int x, int y, const void *context)
{
    const Moment *at = context;
    return (3 * y * y + 5 * x * x + 7 * x * y + at->frame * at->frame * (y + 2 * x)) %
           (1 << at->depth);
}

static FoveaContext *score_quadratic(const char *options, int depth, int frames)
{
    FoveaContext *ctx = open_context("cpu", 2);
    assert_ok(ctx, add_metric(ctx, "motion", options));
    for (int frame = 0; frame < frames; frame++) {
        const FoveaFormat format = {37, 21, depth};
        const FoveaPicture ref = draw_picture(format, quadratic, &(Moment){frame, depth});
        const FoveaPicture dis = draw_picture(format, quadratic, &(Moment){0, depth});
        assert_ok(ctx, fovea_send(ctx, &ref, &dis));
    }
    assert_ok(ctx, fovea_flush(ctx));
    return ctx;
}

TEST(gives_libvmafs_sums)
{
    static const double sums[2][3] = {{3752118, 4426656, 3316518}, {1900073, 2724422, 2794864}};
    for (int i = 0; i < 2; i++) {
        FoveaContext *ctx = score_quadratic("", i ? 10 : 8, 4);
        for (int frame = 1; frame < 4; frame++)
            assert_same_double(score_of(ctx, SAD, frame), sums[i][frame - 1] / 256 / (37 * 21));
        fovea_close(&ctx);
    }
}

/* motion2 and motion3 by their definition over a whole clip, against the streaming form. */
static void check_series(int apart, int frames)
{
    FoveaContext *ctx = score_quadratic(
        apart == 2 ? "motion_five_frame_window=true:motion_moving_average=true" : "", 8, frames);
    const char *const *names = apart == 2
                                   ? (const char *[]){SAD "_mffw_mma", "integer_motion2_mffw_mma",
                                                      "integer_motion3_mffw_mma"}
                                   : (const char *[]){SAD, "integer_motion2", "integer_motion3"};
    double sad[8] = {0}, before = 0;
    for (int i = 0; i < frames; i++)
        sad[i] = score_of(ctx, names[0], i);

    for (int i = 0; i < frames; i++) {
        double motion2 = 0;
        assert_true((sad[i] > 0) == (i >= apart));
        if (i >= apart && i == frames - 1)
            motion2 = sad[i];
        else if (i >= apart)
            motion2 = apart == 2 && i == 2 ? sad[3] : fmin(sad[i + 1 - apart], sad[i + 1]);
        const double plain = i < apart ? sad[apart] : motion2;
        assert_same_double(score_of(ctx, names[1], i), motion2);
        assert_same_double(score_of(ctx, names[2], i),
                           apart == 2 && i >= apart ? (plain + before) / 2 : plain);
        before = plain;
    }
    fovea_close(&ctx);
}

TEST(streams_clips_of_every_short_length)
{
    for (int frames = 1; frames <= 7; frames++) {
        check_series(1, frames);
        check_series(2, frames);
    }
}

TEST(refuses_chroma_that_is_missing_or_too_small)
{
    static const FoveaFormat formats[] = {{16, 16, 8, FOVEA_LAYOUT_400}, {5, 16, 8}};
    for (int i = 0; i < COUNT(formats); i++) {
        FoveaContext *ctx = open_context("cpu", 1);
        assert_ok(ctx, add_metric(ctx, "motion", "motion_add_uv=true"));
        assert_int_equal(fovea_configure(ctx, &formats[i]), FOVEA_ERR_UNSUPPORTED);
        assert_non_null(strstr(fovea_error(ctx), i ? "6x6" : "4:0:0"));
        fovea_close(&ctx);
    }
}

TEST(kernels_read_inside_the_plane)
{
    for (int side = 3; side <= 8192; side++) {
        int low = 0, high = 0;
        for (int group = 0; group < ceil_div(side, MOTION_TILE_HEIGHT); group++) {
            for (int i = 0; i < MOTION_STRIPS * MOTION_STRIP_READS; i++) {
                const int row =
                    motion_source_row(group, i / MOTION_STRIP_READS, i % MOTION_STRIP_READS, side);
                low = imin(low, row);
                high = imax(high, row);
            }
        }
        assert_int_equal(low, 0);
        assert_int_equal(high, side - 1);

        const int last_group = ceil_div(side, MOTION_TILE_WIDTH) - 1;
        assert_int_equal(motion_source_column(0, 0, side), 0);
        assert_in_range(motion_source_column(last_group, MOTION_QUADS - 1, side) + 4, side,
                        align_up(side, PLANE_ALIGNMENT));
    }
}

TEST_MAIN(cmocka_unit_test(equals_the_oracle), cmocka_unit_test(gives_libvmafs_sums),
          cmocka_unit_test(streams_clips_of_every_short_length),
          cmocka_unit_test(refuses_chroma_that_is_missing_or_too_small),
          cmocka_unit_test(kernels_read_inside_the_plane))
