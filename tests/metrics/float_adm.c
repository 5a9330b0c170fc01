#include "metrics/float_adm/math.h"
#include "pair.h"

static int rings(int x, int y)
{
    return (3 * x * x + 5 * y * y + 7 * x * y) / 16 % 200 + 20;
}

static int paint_rings(Side side, int plane, int x, int y)
{
    (void)plane;
    return side == SIDE_REF ? rings(x, y)
                            : (3 * rings(x, y) + rings((x + 63) % 64, y)) / 4 + x * y % 5;
}

static int paint_rings_in_13_bits(Side side, int plane, int x, int y)
{
    return paint_rings(side, plane, x, y) << 5;
}

TEST(gives_libvmafs_scores_at_any_depth)
{
    FoveaContext *ctx = score_painted("float_adm", "", (FoveaFormat){64, 48, 8}, paint_rings);
    assert_score(ctx, "adm2", 0.92420889, 3e-7);
    assert_score(ctx, "aim", 0.00139208, 3e-7);
    assert_score(ctx, "adm3", 0.96140841, 3e-7);
    assert_score(ctx, "adm_scale0", 0.85419624, 3e-7);
    assert_score(ctx, "adm_scale1", 0.90433010, 3e-7);
    assert_score(ctx, "adm_scale2", 0.94851977, 3e-7);
    assert_score(ctx, "adm_scale3", 0.94720783, 3e-7);

    FoveaContext *deep =
        score_painted("float_adm", "", (FoveaFormat){64, 48, 13}, paint_rings_in_13_bits);
    assert_same_scores(ctx, deep);
    fovea_close(&deep);
    fovea_close(&ctx);
}

/* The norm takes the root again, so it is the root that must be accurate. */
TEST(power_is_accurate_after_its_root)
{
    static const float powers[] = {1, 2, 2.5f, 4.3f, 11, 20};
    uint64_t seed = 1;
    for (int i = 0; i < 60000; i++) {
        const float power = powers[i % COUNT(powers)];
        const double range = fmin(120 / power, 15);
        const float x = (float)exp2(range * (next_random(&seed) % 2000001 / 1e6 - 1));
        assert_true(fabs(pow((double)fadm_power(x, power), 1.0 / power) / x - 1) < 1.5e-6);
    }
    assert_same_double(fadm_power(0, 1), 0);
    assert_same_double(fadm_power(1e-4f, 20), 0);
    assert_same_double(fadm_power(1e4f, 20), INFINITY);
}

static int paint_rings_on_grey(Side side, int plane, int x, int y)
{
    (void)plane;
    return side == SIDE_REF ? 128 : rings(x, y);
}

TEST(a_reference_without_detail_has_scores)
{
    const FoveaFormat format = {17, 17, 8};
    FoveaContext *ctx =
        score_painted("float_adm", "adm_noise_weight=0", format, paint_rings_on_grey);
    assert_score(ctx, "adm2_nw_0", 1, 0);
    assert_score(ctx, "aim_nw_0", 0, 0);
    assert_score(ctx, "adm_scale2_nw_0", 1, 0);
    fovea_close(&ctx);

    ctx = score_painted("float_adm", "", format, paint_rings_on_grey);
    assert_score(ctx, "aim", 1, 0);
    fovea_close(&ctx);
}

TEST(the_first_option_set_writes_adm)
{
    FoveaContext *ctx = open_context("cpu", 1);
    assert_ok(ctx, add_metric(ctx, "float_adm", "debug=true:adm_enhn_gain_limit=1"));
    assert_ok(ctx, add_metric(ctx, "float_adm", "debug=true"));
    assert_ok(ctx, score_pattern(ctx, (FoveaFormat){150, 70, 8}, PATTERN_SCENE, 1));
    assert_score(ctx, "adm", score_of(ctx, "adm2_egl_1", 0), 0);
    assert_true(score_of(ctx, "adm2", 0) > score_of(ctx, "adm", 0));
    fovea_close(&ctx);
}

TEST_MAIN(cmocka_unit_test(gives_libvmafs_scores_at_any_depth),
          cmocka_unit_test(power_is_accurate_after_its_root),
          cmocka_unit_test(a_reference_without_detail_has_scores),
          cmocka_unit_test(the_first_option_set_writes_adm))
