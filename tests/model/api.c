/* The parts of the model API that only C can reach. */
#include <errno.h>
#include <jansson.h>
#include <string.h>

#include "harness.h"

/* 0.5 * (3 * x) - 0.25 */
static const char line_model[] =
    "{\"model_dict\": {\"model_type\": \"LIBSVMNUSVR\", \"norm_type\": \"none\","
    "\"feature_names\": [\"x\"], \"model\": \"svm_type nu_svr\\nkernel_type linear\\n"
    "total_sv 1\\nrho 0.25\\nSV\\n0.5 1:3\"}} is not read past its size";

static FoveaModelParams line_params(void)
{
    FoveaModelParams params = FOVEA_MODEL_PARAMS_INIT;
    params.text = line_model;
    params.text_size = (size_t)(strrchr(line_model, '}') + 1 - line_model);
    return params;
}

static FoveaModel *open_line_model(void)
{
    const FoveaModelParams params = line_params();
    FoveaModel *model;
    assert_int_equal(fovea_model_open(&model, &params, NULL), FOVEA_OK);
    return model;
}

TEST(test_lives_until_the_last_close)
{
    FoveaModel *first = open_line_model(), *second = fovea_model_retain(first);
    fovea_model_close(&first);
    assert_null(first);
    fovea_model_close(&first);

    double score;
    fovea_model_predict(second, (const double[]){2}, &score);
    assert_same_double(score, 2.75);
    assert_string_equal(fovea_model_info(second)->source, "memory");
    assert_null(fovea_model_info(second)->path);
    fovea_model_close(&second);
}

TEST(test_indices_out_of_range_give_null)
{
    FoveaModel *model = open_line_model();
    assert_null(fovea_model_feature_name(model, -1));
    assert_null(fovea_model_feature_name(model, 1));
    assert_null(fovea_model_output_name(model, -1));
    assert_null(fovea_model_output_name(model, 1));
    assert_null(fovea_model_version(-1, NULL));
    assert_int_equal(fovea_model_overload(model, "vif", "key", NULL), FOVEA_ERR_ARGUMENT);
    fovea_model_close(&model);
}

TEST(test_failure_leaves_no_model)
{
    FoveaModel *const held = open_line_model(), *model = held;
    FoveaModelParams params = line_params();
    assert_int_equal(fovea_model_open(NULL, &params, NULL), FOVEA_ERR_ARGUMENT);
    params.text_size--;
    assert_int_equal(fovea_model_open(&model, &params, NULL), FOVEA_ERR_DATA);
    assert_null(model);
    params.struct_size = 0;
    assert_int_equal(fovea_model_open(&model, &params, NULL), FOVEA_ERR_ARGUMENT);
    assert_int_equal(fovea_model_open(&model, NULL, NULL), FOVEA_ERR_ARGUMENT);
    params = (FoveaModelParams)FOVEA_MODEL_PARAMS_INIT;
    assert_int_equal(fovea_model_open(&model, &params, NULL), FOVEA_ERR_ARGUMENT);
    model = held;
    fovea_model_close(&model);
}

TEST(test_the_first_source_counts)
{
    FoveaModelParams params = line_params();
    FoveaModel *model;
    params.path = "";
    assert_int_equal(fovea_model_open(&model, &params, NULL), FOVEA_ERR_IO);
    params.version = "vmaf_v0.6.1";
    assert_int_equal(fovea_model_open(&model, &params, NULL), FOVEA_OK);
    assert_int_equal(fovea_model_features(model), 6);
    fovea_model_close(&model);
}

static int allocations_to_failure;

static void *failing_malloc(size_t size)
{
    if (allocations_to_failure-- != 0)
        return malloc(size);
    errno = ENOMEM;
    return NULL;
}

/* Left to itself, Jansson drops a character and carries on. */
TEST(test_every_failed_allocation_in_jansson_is_an_error)
{
    FoveaModelParams params = FOVEA_MODEL_PARAMS_INIT;
    params.version = "vmaf_v0.6.1neg";
    json_set_alloc_funcs(failing_malloc, free);
    int failures = 0;
    for (;; failures++) {
        FoveaModel *model;
        allocations_to_failure = failures;
        const FoveaStatus status = fovea_model_open(&model, &params, NULL);
        fovea_model_close(&model);
        if (allocations_to_failure >= 0)
            break;
        assert_int_equal(status, FOVEA_ERR_MEMORY);
    }
    json_set_alloc_funcs(malloc, free);
    assert_true(failures > 0);
}

TEST_MAIN(cmocka_unit_test(test_every_failed_allocation_in_jansson_is_an_error),
          cmocka_unit_test(test_lives_until_the_last_close),
          cmocka_unit_test(test_indices_out_of_range_give_null),
          cmocka_unit_test(test_failure_leaves_no_model),
          cmocka_unit_test(test_the_first_source_counts))
