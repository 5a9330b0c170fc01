#include <math.h>
#include <string.h>

#include "harness.h"
#include "metrics/speed/speed.h"
#include "selftest/parity.h"

#define V1 "speed_max_val=45:speed_nn_floor=0.1:speed_sigma_nn=0.19:speed_weight_var_mode=5"

static const char *const backends[] = {"scalar", "cpu", "emu"};

typedef struct Chroma {
    int kept_bits; /* a mask */
    bool flat_v;
} Chroma;

static FoveaPicture draw_chroma(Chroma chroma)
{
    const FoveaFormat format = {1920, 1080, 8};
    FoveaPicture picture;
    assert_int_equal(fv_pattern_picture(&picture, &format, PATTERN_BLACK, SIDE_REF, 0, 0), 0);
    uint8_t *u = (uint8_t *)picture.data[1], *v = (uint8_t *)picture.data[2];
    for (int y = 0; y < 540; y++) {
        for (int x = 0; x < 960; x++) {
            *u++ = (96 + (x * x + 3 * y * y + x * y) / 512 % 64) & chroma.kept_bits;
            *v++ = chroma.flat_v
                       ? 100
                       : (96 + (2 * x * x + y * y + 5 * x * y) / 1024 % 64) & chroma.kept_bits;
        }
    }
    return picture;
}

/* Nine digits name one float. */
static void assert_chroma_scores(const char *options, Chroma distorted, float u, float v, float uv)
{
    const float expected[] = {u, v, uv};
    for (int backend = 0; backend < COUNT(backends); backend++) {
        FoveaContext *ctx = open_context(backends[backend], 1);
        FoveaPicture ref = draw_chroma((Chroma){~0}), dis = draw_chroma(distorted);
        assert_ok(ctx, add_metric(ctx, "speed_chroma", options));
        assert_ok(ctx, fovea_send(ctx, &ref, &dis));
        assert_ok(ctx, fovea_flush(ctx));
        for (int i = 0; i < COUNT(expected); i++)
            assert_same_double(score_of(ctx, fovea_scores_name(fovea_scores(ctx), i), 0),
                               expected[i]);
        assert_int_equal(count_warnings(ctx, "speed-too-small"), 0);
        fovea_close(&ctx);
    }
}

TEST(known_pictures_give_libvmafs_scores)
{
    const Chroma banded = {~7};
    assert_chroma_scores("", banded, 0.888123751f, 2.17072463f, 1.52942419f);
    assert_chroma_scores(V1, banded, 0.349650979f, 0.859401822f, 0.604526401f);
    assert_chroma_scores(V1 ":speed_prescale=0.6:speed_prescale_method=bilinear", banded,
                         0.402898997f, 0.309823424f, 0.35636121f);
}

/* An exact 0 would cost the v1 models several points. */
TEST(equal_planes_keep_their_rounding_noise)
{
    assert_chroma_scores(V1, (Chroma){~0}, 4.76837158e-06f, 5.48362732e-06f, 5.12599945e-06f);
}

TEST(a_singular_plane_is_left_out_of_the_mean)
{
    assert_chroma_scores("", (Chroma){~7, .flat_v = true}, 0.888123751f, 0, 0.888123751f);
}

TEST(the_mean_is_taken_before_the_limit)
{
    assert_chroma_scores("speed_max_val=2", (Chroma){~7}, 0.888123751f, 2, 1.52942419f);
}

static void assert_scored(const char *metric, const char *options, FoveaFormat format, bool scored)
{
    for (int backend = 0; backend < COUNT(backends); backend++) {
        FoveaContext *ctx = open_context(backends[backend], 1);
        assert_ok(ctx, add_metric(ctx, metric, options));
        assert_ok(ctx, score_pattern(ctx, format, PATTERN_SCENE, 2));
        const double score = score_of(ctx, fovea_scores_name(fovea_scores(ctx), 0), 1);
        assert_true(scored ? score > 0 : score == 0);
        assert_int_equal(count_warnings(ctx, "speed-too-small"), !scored);
        assert_int_equal(count_warnings(ctx, "cpu-fallback"), 0);
        fovea_close(&ctx);
    }
}

TEST(small_pictures_score_zero_and_warn_once)
{
    assert_scored("speed_chroma", "", (FoveaFormat){1, 1, 8}, false);
    assert_scored("speed_chroma", "", (FoveaFormat){256, 144, 8}, false);
    assert_scored("speed_chroma", "", (FoveaFormat){320, 319, 8}, false);
    assert_scored("speed_chroma", "", (FoveaFormat){320, 320, 8}, true);
    assert_scored("speed_chroma", "speed_prescale=0.6", (FoveaFormat){576, 324, 8}, false);
    assert_scored("speed_temporal", "", (FoveaFormat){479, 80, 9}, false);
    assert_scored("speed_temporal", "", (FoveaFormat){160, 160, 9}, true);
    assert_scored("speed_temporal", "speed_prescale=4", (FoveaFormat){60, 40, 14}, true);
}

TEST(bad_requests_are_refused)
{
    FoveaContext *ctx = open_context("cpu", 1);
    assert_int_equal(add_metric(ctx, "speed_chroma", "speed_kernelscale=0.9"), FOVEA_ERR_ARGUMENT);
    assert_non_null(strstr(fovea_error(ctx), "speed_kernelscale must be one of 0.4444, 0.5,"));
    assert_int_equal(add_metric(ctx, "speed_temporal", "speed_prescale_method=area"),
                     FOVEA_ERR_ARGUMENT);
    assert_ok(ctx, add_metric(ctx, "speed_chroma", ""));
    const FoveaFormat grey = {640, 360, 8, FOVEA_LAYOUT_400};
    assert_int_equal(fovea_configure(ctx, &grey), FOVEA_ERR_UNSUPPORTED);
    assert_non_null(strstr(fovea_error(ctx), "4:0:0"));
    fovea_close(&ctx);
}

/* min(i, j) + 1 has the eigenvalues 1 / (2 - 2 cos((2k - 1) pi / (2n + 1))). */
TEST(eigenvalues_match_a_closed_form)
{
    SpeedMatrix matrix = {0};
    for (int i = 0; i < SPEED_ORDER; i++)
        for (int j = 0; j < SPEED_ORDER; j++)
            matrix.at[i][j] = (float)(imin(i, j) + 1);
    float values[SPEED_ORDER];
    fv_speed_eigenvalues(&matrix, values);
    for (int k = 1; k <= SPEED_ORDER; k++) {
        const double exact = 1 / (2 - 2 * cos((2 * k - 1) * M_PI / (2 * SPEED_ORDER + 1)));
        int matches = 0;
        for (int i = 0; i < SPEED_ORDER; i++)
            matches += fabs(values[i] - exact) < 2e-4 * exact;
        assert_int_equal(matches, 1);
    }
}

/* The registry's sweep starts at the smallest picture, where there is nothing to measure. */
TEST(back_ends_agree_around_the_first_blocks)
{
    static const char *const options[] = {
        "",
        "speed_kernelscale=3.7113",
        "speed_prescale=0.5:speed_prescale_method=bilinear",
        "speed_prescale=0.3:speed_prescale_method=bicubic",
        "speed_prescale=3:speed_prescale_method=lanczos4:speed_kernelscale=0.4444",
    };
    Device *device;
    FoveaError error;
    assert_int_equal(fv_device_open(&device, &(DeviceParams){"emu"}, &error), FOVEA_OK);
    for (int n = 0; n < 70; n++) {
        const Metric *metric = fv_metric_find(n % 2 ? "speed_temporal" : "speed_chroma");
        void *values;
        assert_int_equal(fv_options_from_text(metric, options[n % COUNT(options)], &values, NULL),
                         0);
        const double prescale = ((const SpeedOptions *)values)->prescale;
        const Pass request = {{(int)ceil((80 + n) / prescale),
                               (int)ceil((80 + n * 7 % 34) / prescale), n % 3 ? 8 : 16,
                               FOVEA_LAYOUT_444},
                              1,
                              {values}};
        Trial trial;
        if (fv_trial_open(&trial, metric, &request, PATTERN_NOISE, 0, &error) < 0 ||
            fv_trial_on_device(&trial, device, &error) < 0)
            fail_because("case %d: %s", n, error.message);
        assert_true(speed_area(trial.pass.state) > 0);
        for (unsigned flags = 1; flags <= fv_cpu_flags(0); flags = 2 * flags + 1) {
            metric->init_dsp(trial.pass.dsp, &request.format, flags & fv_cpu_flags(0));
            if (fv_trial_on_cpu(&trial, &trial.pass, &error) < 0)
                fail_because("case %d: %s", n, error.message);
        }
        fv_trial_close(&trial);
        fv_options_destroy(metric, values);
    }
    fv_device_close(&device);
}

TEST_MAIN(cmocka_unit_test(known_pictures_give_libvmafs_scores),
          cmocka_unit_test(equal_planes_keep_their_rounding_noise),
          cmocka_unit_test(a_singular_plane_is_left_out_of_the_mean),
          cmocka_unit_test(the_mean_is_taken_before_the_limit),
          cmocka_unit_test(small_pictures_score_zero_and_warn_once),
          cmocka_unit_test(bad_requests_are_refused),
          cmocka_unit_test(eigenvalues_match_a_closed_form),
          cmocka_unit_test(back_ends_agree_around_the_first_blocks))
