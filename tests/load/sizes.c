/* The largest pictures and strides, where 32-bit offsets and sums would overflow. */
#include <string.h>
#include <sys/mman.h>

#include "../workload.h"
#include "device/internal.h"
#include "metrics/pass.h"
#include "util/text.h"

/* Each row lies 32 MiB from the last, up or down, so a plane spans more than 4 GiB. */
TEST(test_planes_that_span_gigabytes)
{
    const ptrdiff_t stride = 32 << 20;
    const FoveaFormat format = SMALLEST_FOR_ALL;
    const size_t size = (size_t)stride * format.height;
    uint8_t *space =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0);
    if (space == MAP_FAILED)
        skip_because("the system does not lend that much address space");

    DrawnClip dense, sparse = {0};
    draw_clip(&dense, format, PATTERN_SCENE);
    for (int i = 0; i < CLIP_FRAMES * 2 * 3; i++) {
        const int frame = i / 6, side = i / 3 % 2, plane = i % 3;
        const FoveaPicture *from = &dense.pairs[frame][side];
        FoveaPicture *to = &sparse.pairs[frame][side];
        if (!plane)
            *to = *from;
        to->stride[plane] = side ? -stride : stride;
        to->data[plane] = space + (side ? size - stride : 0) + i * 512;
        for (int y = 0; y < fovea_plane_height(&format, plane); y++)
            memcpy((uint8_t *)to->data[plane] + y * to->stride[plane],
                   (uint8_t *)from->data[plane] + y * from->stride[plane], from->stride[plane]);
    }
    FoveaContext *expected = score_workload((Workload){"cpu", 1, CLIP_FRAMES, &dense});
    for (int scalar = 0; scalar < 2; scalar++) {
        FoveaContext *ctx =
            score_workload((Workload){scalar ? "scalar" : "cpu", 1, CLIP_FRAMES, &sparse});
        assert_same_scores(expected, ctx);
        fovea_close(&ctx);
    }
    fovea_close(&expected);
    free_clip(&dense);
    munmap(space, size);
}

/* Tables, sizes and the plan for a device, with no picture. */
static FoveaStatus prepare_largest(const Metric *metric, const char *sample, FoveaError *error)
{
    void *options;
    TRY(fv_options_from_text(metric, sample, &options, error));
    Pass pass = {{FOVEA_MAX_SIDE, FOVEA_MAX_SIDE, 12, FOVEA_LAYOUT_444}, 1, {options}};
    const FoveaStatus status = fv_pass_open(metric, &pass, 0, error);
    if (status == FOVEA_OK && metric->plan) {
        Plan *plan = fv_plan_create(&pass.format);
        assert_non_null(plan);
        metric->plan(&pass, plan, fv_plan_begin(plan, metric->module, pass.totals_size, true));
        assert_int_equal(plan->status, FOVEA_OK);
        /* A size that has wrapped as an int is negative, and so enormous. */
        for (int i = 0; i < plan->buffer_count; i++)
            assert_true(plan->buffers[i].size >> 40 == 0);
        fv_plan_destroy(&plan);
    }
    assert_true((pass.scratch_size | pass.totals_size) >> 40 == 0);
    fv_pass_close(metric, &pass);
    fv_options_destroy(metric, options);
    return status;
}

TEST(test_the_largest_size_with_each_option_at_its_ends)
{
    FoveaError error;
    for (const Metric *const *metric = fv_metrics; *metric; metric++) {
        /* CAMBI's window grows with the picture, and has a limit of its own. */
        if (prepare_largest(*metric, "", &error) != FOVEA_OK && !strstr(error.message, "window"))
            fail_because("%s", error.message);
        for (const Option *option = (*metric)->options; option && option->name; option++) {
            for (int end = 0; end < 2 && option->max > option->min; end++) {
                char sample[128];
                fv_format(sample, sizeof(sample), "%s=%g", option->name,
                          end ? option->max : option->min);
                const FoveaStatus status = prepare_largest(*metric, sample, &error);
                if (end && strstr(option->name, "prescale")) {
                    assert_int_equal(status, FOVEA_ERR_UNSUPPORTED);
                    assert_non_null(strstr(error.message, "32768"));
                }
                assert_int_not_equal(status, FOVEA_ERR_MEMORY);
            }
        }
    }
}

TEST(test_a_picture_too_large_for_kernels_stays_on_the_cpu)
{
    const FoveaFormat format = {FOVEA_MAX_SIDE, FOVEA_MAX_SIDE / 4 + 1, 16};
    FoveaContext *ctx = open_context(device_under_test(), 1);
    assert_ok(ctx, add_metric(ctx, "psnr", ""));
    assert_ok(ctx, fovea_configure(ctx, &format));
    assert_int_equal(count_warnings(ctx, "cpu-fallback"), 1);
    fovea_close(&ctx);
}

static void compare_with_scalar(const char *backend, const char *metric, FoveaFormat format,
                                Pattern pattern)
{
    FoveaContext *contexts[] = {open_context("scalar", 1), open_context(backend, 1)};
    FoveaStatus status[2];
    const char *options = strcmp(metric, "cvvdp") == 0 ? "fps=8" : "";
    for (int i = 0; i < COUNT(contexts); i++) {
        assert_ok(contexts[i], add_metric(contexts[i], metric, options));
        status[i] = score_pattern(contexts[i], format, pattern, 2);
    }
    assert_int_equal(status[0], status[1]);
    if (status[0] == FOVEA_OK)
        assert_same_scores(contexts[0], contexts[1]);
    else
        printf("%s\n", fovea_error(contexts[0]));
    assert_true(status[0] == FOVEA_OK || status[0] == FOVEA_ERR_UNSUPPORTED);
    fovea_close(&contexts[0]);
    fovea_close(&contexts[1]);
}

/* Vector code and kernels keep narrow sums over a row or a column, which scalar code does not. */
TEST(test_the_longest_rows_and_columns)
{
    const bool real = strcmp(device_under_test(), "emu") != 0;
    for (const Metric *const *metric = fv_metrics; *metric; metric++) {
        const int side = (*metric)->min_side < 8 ? 8 : (*metric)->min_side;
        for (int i = 0; i < (is_full_run() ? 4 : 1) && (side < 64 || is_full_run()); i++) {
            const FoveaFormat format = {i & 1 ? side : FOVEA_MAX_SIDE,
                                        i & 1 ? FOVEA_MAX_SIDE : side, i & 2 ? 8 : 16};
            if (side < 64 || i < 2)
                compare_with_scalar(real ? device_under_test() : "cpu", (*metric)->name, format,
                                    PATTERN_EXTREME);
        }
    }
}

TEST_MAIN(cmocka_unit_test(test_planes_that_span_gigabytes),
          cmocka_unit_test(test_the_largest_size_with_each_option_at_its_ends),
          cmocka_unit_test(test_a_picture_too_large_for_kernels_stays_on_the_cpu),
          cmocka_unit_test(test_the_longest_rows_and_columns))
