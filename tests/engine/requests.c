/* Options, output names, and requests that overlap. */
#include <stdio.h>
#include <string.h>

#include "harness.h"

static const FoveaFormat small = {64, 48, 8};

static bool has_column(FoveaContext *ctx, const char *name)
{
    return fovea_scores_find(fovea_scores(ctx), name) >= 0;
}

TEST(names_carry_the_options_that_differ)
{
    FoveaContext *ctx = open_context("cpu", 1);
    assert_ok(ctx, add_metric(ctx, "vif", "vif_skip_scale0=true:vif_enhn_gain_limit=1.23456789"));
    assert_ok(ctx, add_metric(ctx, "vif", "vif_enhn_gain_limit=100.0"));
    assert_ok(ctx, fovea_configure(ctx, &small));
    assert_true(has_column(ctx, "integer_vif_scale1_egl_1.23457_ssclz"));
    assert_true(has_column(ctx, "integer_vif_scale1"));
    assert_true(has_column(ctx, "VMAF_integer_feature_vif_scale1_score"));
    assert_int_equal(fovea_scores_columns(fovea_scores(ctx)), 8);
    assert_int_equal(add_metric(ctx, "adm", ""), FOVEA_ERR_STATE);
    fovea_close(&ctx);
}

TEST(bad_values_are_refused_and_unknown_keys_reported)
{
    static const char *const bad[] = {
        "vif_enhn_gain_limit=0.5", "vif_enhn_gain_limit=nan",  "vif_enhn_gain_limit=1,5",
        "vif_enhn_gain_limit=",    "vif_enhn_gain_limit=1e99", "debug=yes",
    };
    FoveaContext *ctx = open_context("cpu", 1);
    for (int i = 0; i < COUNT(bad); i++) {
        assert_int_equal(add_metric(ctx, "vif", bad[i]), FOVEA_ERR_ARGUMENT);
        assert_non_null(strstr(fovea_error(ctx), "vif: "));
    }
    assert_int_equal(add_metric(ctx, "viff", ""), FOVEA_ERR_NOT_FOUND);
    assert_ok(ctx, add_metric(ctx, "vif", "egl=1"));
    assert_ok(ctx, add_metric(ctx, "vif", "egl=1"));
    assert_int_equal(count_warnings(ctx, "unknown-option"), 1);
    assert_ok(ctx, score_pattern(ctx, small, PATTERN_SCENE, 1));
    assert_int_equal(fovea_scores_columns(fovea_scores(ctx)), 4);
    fovea_close(&ctx);
}

TEST(options_that_add_outputs_are_merged)
{
    FoveaContext *ctx = open_context("cpu", 1);
    assert_ok(ctx, add_metric(ctx, "vif", ""));
    assert_ok(ctx, add_metric(ctx, "vif", "debug=true"));
    assert_ok(ctx, fovea_configure(ctx, &small));
    assert_true(has_column(ctx, "integer_vif_num"));
    assert_int_equal(count_warnings(ctx, "duplicate-metric"), 0);
    fovea_close(&ctx);
}

/* A linear model whose score is its one feature. */
static FoveaModel *model_of(const char *feature, const char *name)
{
    static const char start[] =
        "{\"model_dict\": {\"model_type\": \"LIBSVMNUSVR\", \"norm_type\": \"none\", \"model\": "
        "\"svm_type nu_svr\\nkernel_type linear\\nnr_class 2\\ntotal_sv 1\\nrho 0\\nSV\\n1 "
        "1:1\\n\","
        "\"feature_names\": [\"";
    char text[512];
    const int size = snprintf(text, sizeof(text), "%s%s\"]}}", start, feature);
    const FoveaModelParams params = {sizeof(params), .text = text, .text_size = size, .name = name};
    FoveaModel *model;
    FoveaError error;
    if (fovea_model_open(&model, &params, &error) != FOVEA_OK)
        fail_because("%s", error.message);
    return model;
}

TEST(a_model_never_gets_values_altered_by_another_request)
{
    FoveaModel *model = model_of("VMAF_integer_feature_aim_score", "aim");
    FoveaContext *alone = open_context("cpu", 1), *second = open_context("cpu", 2);
    assert_ok(alone, fovea_add_model(alone, model));
    assert_ok(alone, add_metric(alone, "adm", "adm_skip_aim=true"));
    assert_ok(second, add_metric(second, "adm", "adm_skip_aim=true"));
    assert_ok(second, fovea_add_model(second, model));
    fovea_model_close(&model);
    assert_ok(alone, score_pattern(alone, small, PATTERN_SCENE, 1));
    assert_ok(second, score_pattern(second, small, PATTERN_SCENE, 1));

    assert_true(score_of(alone, "aim", 0) > 0);
    assert_same_double(score_of(alone, "integer_aim", 0), score_of(alone, "aim", 0));
    assert_same_double(score_of(second, "aim", 0), score_of(alone, "aim", 0));
    assert_same_double(score_of(second, "integer_aim", 0), 0);
    assert_int_equal(count_warnings(alone, "duplicate-metric"), 1);
    assert_int_equal(count_warnings(second, "duplicate-metric"), 1);
    fovea_close(&alone);
    fovea_close(&second);
}

TEST(models_need_known_features_and_names_of_their_own)
{
    FoveaModel *unknown = model_of("no_such_score", "a");
    FoveaModel *clashing = model_of("VMAF_integer_feature_adm2_score", "integer_aim");
    FoveaContext *ctx = open_context("cpu", 1);
    assert_int_equal(fovea_add_model(ctx, unknown), FOVEA_ERR_NOT_FOUND);
    assert_non_null(strstr(fovea_error(ctx), "no_such_score"));
    assert_ok(ctx, fovea_add_model(ctx, clashing));
    assert_int_equal(fovea_add_model(ctx, clashing), FOVEA_ERR_ARGUMENT);
    assert_int_equal(fovea_configure(ctx, &small), FOVEA_ERR_ARGUMENT);
    assert_non_null(strstr(fovea_error(ctx), "integer_aim"));
    fovea_close(&ctx);
    fovea_model_close(&unknown);
    fovea_model_close(&clashing);
}

TEST_MAIN(cmocka_unit_test(names_carry_the_options_that_differ),
          cmocka_unit_test(bad_values_are_refused_and_unknown_keys_reported),
          cmocka_unit_test(options_that_add_outputs_are_merged),
          cmocka_unit_test(a_model_never_gets_values_altered_by_another_request),
          cmocka_unit_test(models_need_known_features_and_names_of_their_own))
