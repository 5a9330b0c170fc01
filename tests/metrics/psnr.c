/* The metrics that are plain sums: psnr, float_psnr, float_moment and float_ansnr. */
#include "metrics/psnr/psnr.h"
#include "metrics/pass.h"
#include "pair.h"

static const FoveaFormat sawtooth = {416, 400, 8};

static double aggregate(FoveaContext *ctx, int index, const char *name)
{
    double value = 0;
    assert_string_equal(fovea_scores_aggregate(fovea_scores(ctx), index, &value), name);
    return value;
}

TEST(give_libvmafs_scores)
{
    static const struct {
        const char *metric, *output;
        double score, tolerance;
    } known[] = {
        {"psnr", "psnr_y", 36.7858450503, 1e-10},
        {"psnr", "psnr_cb", 36.6293819902, 1e-10},
        {"psnr", "psnr_cr", 36.4193920984, 1e-10},
        {"float_psnr", "float_psnr", 36.7858450503, 1e-10},
        {"float_moment", "float_moment_ref1st", 119.4930288462, 1e-10},
        {"float_moment", "float_moment_dis2nd", 16481.2369471154, 1e-10},
        {"float_ansnr", "float_ansnr", 16.0480251582, 1e-4},
        {"float_ansnr", "float_anpsnr", 33.9711636535, 1e-4},
    };
    for (int i = 0; i < COUNT(known); i++) {
        FoveaContext *ctx = score_painted(known[i].metric, "", sawtooth, paint_sawtooth);
        assert_score(ctx, known[i].output, known[i].score, known[i].tolerance);
        fovea_close(&ctx);
    }
}

static int peak;

static int paint_white_against_black(Side side, int plane, int x, int y)
{
    (void)plane, (void)x, (void)y;
    return side == SIDE_REF ? peak : 0;
}

/* The widest rows with the largest errors, which would overflow a narrow sum. */
TEST(sums_do_not_overflow)
{
    static const int depths[] = {8, 12, 13, 16};
    for (int i = 0; i < COUNT(depths); i++) {
        const FoveaFormat format = {FOVEA_MAX_SIDE, 3, depths[i], FOVEA_LAYOUT_400};
        peak = (1 << depths[i]) - 1;
        const double white = peak / (double)(1 << (depths[i] - 8));

        FoveaContext *ctx =
            score_painted("psnr", "enable_mse=true", format, paint_white_against_black);
        assert_score(ctx, "mse_y", (double)peak * peak, 0);
        fovea_close(&ctx);
        ctx = score_painted("float_moment", "", format, paint_white_against_black);
        assert_score(ctx, "float_moment_ref1st", white, 0);
        assert_score(ctx, "float_moment_ref2nd", white * white, 0);
        fovea_close(&ctx);
        ctx = score_painted("float_ansnr", "", format, paint_white_against_black);
        assert_score(ctx, "float_ansnr", 20 * log10((white - 128) / white), 1e-12);
        assert_score(ctx, "float_anpsnr", 0, 1e-12);
        fovea_close(&ctx);
    }
}

static int paint_grey(Side side, int plane, int x, int y)
{
    (void)side, (void)plane, (void)x, (void)y;
    return 77;
}

TEST(identical_pictures_score_the_cap)
{
    const FoveaFormat format = {20, 10, 10};
    FoveaContext *ctx = score_painted("psnr", "enable_apsnr=true", format, paint_grey);
    assert_score(ctx, "psnr_cr", 72, 0);
    assert_same_double(aggregate(ctx, 0, "apsnr_y"), 87);
    fovea_close(&ctx);
    ctx = score_painted("psnr", "min_sse=2", format, paint_grey);
    assert_score(ctx, "psnr_y", 81, 0);
    assert_score(ctx, "psnr_cb", 75, 0);
    fovea_close(&ctx);
    ctx = score_painted("float_ansnr", "", format, paint_grey);
    assert_score(ctx, "float_ansnr", 72, 0);
    assert_score(ctx, "float_anpsnr", 72, 0);
    fovea_close(&ctx);
}

TEST(absent_chroma_has_no_outputs)
{
    static const struct {
        FoveaFormat format;
        const char *options;
    } cases[] = {
        {{8, 8, 8, FOVEA_LAYOUT_400}, "enable_apsnr=true"},
        {{8, 8, 8}, "enable_apsnr=true:enable_chroma=false"},
        {{1, 8, 8}, "enable_apsnr=true"},
        {{8, 1, 8}, "enable_apsnr=true"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        FoveaContext *ctx =
            score_painted("psnr", cases[i].options, cases[i].format, paint_sawtooth);
        double value;
        assert_int_equal(fovea_scores_columns(fovea_scores(ctx)), 1);
        assert_true(fabs(aggregate(ctx, 0, "apsnr_y") - score_of(ctx, "psnr_y", 0)) < 1e-12);
        assert_null(fovea_scores_aggregate(fovea_scores(ctx), 1, &value));
        fovea_close(&ctx);
    }
}

typedef struct LastScore {
    Sink sink;
    double value;
} LastScore;

static void keep_last(Sink *sink, int variant, int output, int64_t frame, double value)
{
    (void)variant, (void)output, (void)frame;
    ((LastScore *)sink)->value = value;
}

/* The clip's error passes 2^64 at the fifth of these frames. */
TEST(apsnr_does_not_wrap)
{
    enum { FRAMES = 9 };
    const Metric *metric = fv_metric_find("psnr");
    void *options = fv_options_create(metric), *memory = calloc(1, metric->memory_size);
    Pass pass = {{FOVEA_MAX_SIDE, FOVEA_MAX_SIDE, 16, FOVEA_LAYOUT_400}, 1, {options}};
    const PsnrTotals worst = {{UINT64_C(65535) * 65535 * FOVEA_MAX_SIDE * FOVEA_MAX_SIDE}};
    LastScore last = {{keep_last}};
    assert_true(options && memory);
    assert_int_equal(fv_pass_open(metric, &pass, 0, NULL), FOVEA_OK);

    for (int frame = 0; frame < FRAMES; frame++)
        assert_int_equal(metric->finish(&pass, memory, frame, &worst, &last.sink), FOVEA_OK);
    assert_int_equal(metric->flush(&pass, memory, FRAMES, &last.sink), FOVEA_OK);
    assert_true(fabs(last.value) < 1e-12);
    fv_pass_close(metric, &pass);
    fv_options_destroy(metric, options);
    free(memory);
}

TEST_MAIN(cmocka_unit_test(give_libvmafs_scores), cmocka_unit_test(sums_do_not_overflow),
          cmocka_unit_test(identical_pictures_score_the_cap),
          cmocka_unit_test(absent_chroma_has_no_outputs), cmocka_unit_test(apsnr_does_not_wrap))
