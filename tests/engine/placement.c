/* The first-picture gate, the self-test and the choice of device. FOVEA_EMU stages the faults. */
#include <string.h>

#include "harness.h"

#define REAL_BACKENDS "cuda hip sycl metal opencl"

static const FoveaFormat small = {64, 48, 8}, tiny = {40, 15, 8};

static const char *backend_of(const FoveaContext *ctx, int index)
{
    FoveaPlacement placement = {sizeof(placement)};
    assert_int_equal(fovea_placement(ctx, index, &placement), FOVEA_OK);
    return placement.backend;
}

static bool is_on_cpu(const FoveaContext *ctx, int index)
{
    return strstr("cpu scalar", backend_of(ctx, index)) != NULL;
}

static FoveaContext *open_vif_and_motion(const char *backend, int64_t expected_frames)
{
    const FoveaParams params = {sizeof(params), backend, REAL_BACKENDS, .threads = 2,
                                .expected_frames = expected_frames};
    FoveaContext *ctx;
    assert_int_equal(fovea_open(&ctx, &params, NULL), FOVEA_OK);
    assert_ok(ctx, add_metric(ctx, "vif", ""));
    assert_ok(ctx, add_metric(ctx, "motion", ""));
    return ctx;
}

static void assert_scores_as_scalar(FoveaContext *ctx, FoveaFormat format)
{
    FoveaContext *scalar = open_vif_and_motion("scalar", 0);
    assert_ok(ctx, score_pattern(ctx, format, PATTERN_SCENE, 20));
    assert_ok(scalar, score_pattern(scalar, format, PATTERN_SCENE, 20));
    assert_same_scores(ctx, scalar);
    fovea_close(&scalar);
}

TEST(small_vif_falls_back_with_the_cpus_bits)
{
    FoveaContext *ctx = open_vif_and_motion(device_under_test(), 0);
    assert_scores_as_scalar(ctx, tiny);
    assert_true(is_on_cpu(ctx, 0));
    assert_string_equal(backend_of(ctx, 1), device_under_test());
    assert_int_equal(count_warnings(ctx, "cpu-fallback"), 1);
    fovea_close(&ctx);
}

TEST(a_direct_request_fails_before_the_device_is_touched)
{
    /* Touching either device would give FOVEA_ERR_DEVICE here. */
    static const char *const names[] = {"vif_cuda", "vif_emu"};
    setenv("FOVEA_EMU", "fail-at=1", 1);
    for (int i = 0; i < COUNT(names); i++) {
        const FoveaParams params = {sizeof(params), .device = 99};
        FoveaContext *ctx;
        assert_int_equal(fovea_open(&ctx, &params, NULL), FOVEA_OK);
        assert_ok(ctx, add_metric(ctx, names[i], ""));
        assert_int_equal(fovea_configure(ctx, &tiny), FOVEA_ERR_UNSUPPORTED);
        assert_non_null(strstr(fovea_error(ctx), names[i]));
        assert_non_null(strstr(fovea_error(ctx), "16x16"));
        fovea_close(&ctx);
    }
    unsetenv("FOVEA_EMU");
}

TEST(a_direct_request_chooses_the_back_end)
{
    FoveaContext *ctx = open_context("auto", 1);
    assert_ok(ctx, add_metric(ctx, "vif_emu", ""));
    assert_int_equal(add_metric(ctx, "adm_cuda", ""), FOVEA_ERR_ARGUMENT);
    assert_ok(ctx, fovea_configure(ctx, &small));
    assert_string_equal(backend_of(ctx, 0), "emu");
    fovea_close(&ctx);
}

TEST(auto_takes_only_a_gpu_and_only_for_a_long_job)
{
    static const struct {
        const char *emu;
        int64_t frames;
        bool on_cpu;
    } cases[] = {{"", 0, true}, {"gpu", 0, false}, {"gpu", 20, true}, {"gpu", 1 << 30, false}};
    for (int i = 0; i < COUNT(cases); i++) {
        setenv("FOVEA_EMU", cases[i].emu, 1);
        FoveaContext *ctx = open_vif_and_motion("auto", cases[i].frames);
        assert_ok(ctx, fovea_configure(ctx, &small));
        assert_int_equal(is_on_cpu(ctx, 0), cases[i].on_cpu);
        assert_int_equal(fovea_warning(ctx, 0, &(FoveaWarning){0}), FOVEA_END);
        fovea_close(&ctx);
    }
    unsetenv("FOVEA_EMU");
}

TEST(a_faulty_device_is_left_by_auto_and_an_error_by_name)
{
    static const char *const faults[] = {"gpu,wrong-totals", "gpu,wrong-probe"};
    for (int i = 0; i < COUNT(faults); i++) {
        setenv("FOVEA_EMU", faults[i], 1);
        FoveaContext *ctx = open_vif_and_motion("auto", 0);
        assert_scores_as_scalar(ctx, small);
        assert_true(is_on_cpu(ctx, 0) && is_on_cpu(ctx, 1));
        assert_int_equal(count_warnings(ctx, "device-failed"), 1);
        fovea_close(&ctx);

        ctx = open_vif_and_motion("emu", 0);
        assert_int_equal(score_pattern(ctx, small, PATTERN_SCENE, 1), FOVEA_ERR_DEVICE);
        assert_int_equal(fovea_scores_frames(fovea_scores(ctx)), 0);
        fovea_close(&ctx);
    }
    unsetenv("FOVEA_EMU");
}

TEST(a_device_without_room_is_left_by_auto_and_an_error_by_name)
{
    const FoveaFormat large = {640, 360, 8};
    setenv("FOVEA_EMU", "gpu,largest=200000", 1);
    FoveaContext *ctx = open_vif_and_motion("auto", 0);
    assert_scores_as_scalar(ctx, large);
    assert_true(is_on_cpu(ctx, 0) && is_on_cpu(ctx, 1));
    FoveaWarning warning;
    assert_int_equal(fovea_warning(ctx, 0, &warning), FOVEA_OK);
    assert_non_null(strstr(warning.message, "pictures of 640x360: emu: out of memory"));
    fovea_close(&ctx);

    ctx = open_vif_and_motion("emu", 0);
    assert_int_equal(fovea_configure(ctx, &large), FOVEA_ERR_DEVICE);
    fovea_close(&ctx);
    unsetenv("FOVEA_EMU");
}

static const char *device_of(const FoveaContext *ctx)
{
    FoveaPlacement placement = {sizeof(placement)};
    assert_int_equal(fovea_placement(ctx, 0, &placement), FOVEA_OK);
    return placement.device;
}

TEST(auto_goes_on_to_the_next_device_unless_one_is_chosen)
{
    setenv("FOVEA_EMU", "gpu,devices=4,faulty=2,wrong-totals", 1);
    FoveaContext *ctx = open_vif_and_motion("auto", 0);
    assert_scores_as_scalar(ctx, small);
    assert_string_equal(device_of(ctx), "emulator 2");
    assert_int_equal(count_warnings(ctx, "device-failed"), 2);
    fovea_close(&ctx);

    const FoveaParams params = {sizeof(params), "auto", REAL_BACKENDS, .device = 1};
    assert_int_equal(fovea_open(&ctx, &params, NULL), FOVEA_OK);
    assert_ok(ctx, add_metric(ctx, "vif", ""));
    assert_ok(ctx, fovea_configure(ctx, &small));
    assert_true(is_on_cpu(ctx, 0));
    fovea_close(&ctx);
    unsetenv("FOVEA_EMU");
}

TEST(a_device_without_denormals_loses_only_the_option_that_needs_them)
{
    static const struct {
        const char *emu, *options;
        bool on_cpu;
    } cases[] = {
        {"gpu", "adm_p_norm=20", false},
        {"gpu,flush-denormals", "", false},
        {"gpu,flush-denormals", "adm_p_norm=20", true},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        setenv("FOVEA_EMU", cases[i].emu, 1);
        FoveaContext *ctx = open_vif_and_motion("auto", 0);
        assert_ok(ctx, add_metric(ctx, "float_adm", cases[i].options));
        assert_ok(ctx, fovea_configure(ctx, &small));
        assert_string_equal(backend_of(ctx, 0), "emu");
        assert_int_equal(is_on_cpu(ctx, 2), cases[i].on_cpu);
        assert_int_equal(count_warnings(ctx, "cpu-fallback"), cases[i].on_cpu);
        assert_int_equal(count_warnings(ctx, "device-failed"), 0);
        fovea_close(&ctx);
    }
    unsetenv("FOVEA_EMU");
}

TEST_MAIN(cmocka_unit_test(auto_goes_on_to_the_next_device_unless_one_is_chosen),
          cmocka_unit_test(a_device_without_denormals_loses_only_the_option_that_needs_them),
          cmocka_unit_test(a_device_without_room_is_left_by_auto_and_an_error_by_name),
          cmocka_unit_test(small_vif_falls_back_with_the_cpus_bits),
          cmocka_unit_test(a_direct_request_fails_before_the_device_is_touched),
          cmocka_unit_test(a_direct_request_chooses_the_back_end),
          cmocka_unit_test(auto_takes_only_a_gpu_and_only_for_a_long_job),
          cmocka_unit_test(a_faulty_device_is_left_by_auto_and_an_error_by_name))
