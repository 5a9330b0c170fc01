/* The exact text of logs, from tables built by hand. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "../harness.h"
#include "fovea/report.h"

typedef struct Text {
    char bytes[2048];
    size_t size;
} Text;

static FoveaStatus collect(void *opaque, const char *bytes, size_t size)
{
    Text *text = opaque;
    if (text->size + size >= sizeof(text->bytes))
        return FOVEA_ERR_IO;
    memcpy(text->bytes + text->size, bytes, size);
    text->bytes[text->size += size] = '\0';
    return FOVEA_OK;
}

static void assert_log(const FoveaScores *scores, FoveaReportFormat format, const char *expected)
{
    const FoveaReportParams params = {sizeof(params), format, 0, "v", 160, 90, 12.345678};
    Text text = {0};
    assert_int_equal(fovea_report_write(scores, &params, collect, &text, NULL), FOVEA_OK);
    assert_string_equal(text.bytes, expected);
}

/* Frame 0 is empty, frame 1 lacks its first score, and one value is not finite. */
static FoveaScores *ragged_table(void)
{
    FoveaScores *scores = fovea_scores_create(0);
    fovea_scores_add_column(scores, "a", NULL);
    fovea_scores_add_column(scores, "-b\"", NULL);
    fovea_scores_set(scores, 1, 1, 2.5);
    fovea_scores_set(scores, 0, 2, -INFINITY);
    fovea_scores_set(scores, 1, 2, 4);
    return scores;
}

static FoveaScores *whole_table(void)
{
    FoveaScores *scores = fovea_scores_create(2);
    fovea_scores_add_column(scores, "y", NULL);
    for (int frame = 0; frame < 4; frame++)
        fovea_scores_set(scores, 0, frame, 1 + frame);
    fovea_scores_set_aggregate(scores, "all", 0.5);
    return scores;
}

TEST(test_layouts)
{
    FoveaScores *scores = whole_table();
    assert_log(scores, FOVEA_REPORT_XML,
               "<VMAF version=\"v\">\n"
               "  <params qualityWidth=\"160\" qualityHeight=\"90\" />\n"
               "  <fyi fps=\"12.35\" />\n"
               "  <frames>\n"
               "    <frame frameNum=\"0\" y=\"1.000000\" />\n"
               "    <frame frameNum=\"2\" y=\"3.000000\" />\n"
               "  </frames>\n"
               "  <pooled_metrics>\n"
               "    <metric name=\"y\" min=\"1.000000\" max=\"3.000000\" mean=\"2.000000\" "
               "harmonic_mean=\"1.666667\" />\n"
               "  </pooled_metrics>\n"
               "  <aggregate_metrics all=\"0.500000\" />\n"
               "</VMAF>\n");
    assert_log(scores, FOVEA_REPORT_CSV, "Frame,y,\n0,1.000000,\n2,3.000000,\n");
    assert_log(scores, FOVEA_REPORT_SUB,
               "{0}{1}frame: 0|y: 1.000000|\n{2}{3}frame: 2|y: 3.000000|\n");
    fovea_scores_destroy(&scores);
}

TEST(test_missing_scores_and_awkward_names)
{
    FoveaScores *scores = ragged_table();
    assert_log(scores, FOVEA_REPORT_CSV, "Frame,a,\"'-b\"\"\",\n1,,2.500000,\n2,-inf,4.000000,\n");
    assert_log(scores, FOVEA_REPORT_JSON,
               "{\n"
               "  \"version\": \"v\",\n"
               "  \"fps\": 12.35,\n"
               "  \"frames\": [\n"
               "    {\n"
               "      \"frameNum\": 1,\n"
               "      \"metrics\": {\n"
               "        \"-b\\\"\": 2.500000\n"
               "      }\n"
               "    },\n"
               "    {\n"
               "      \"frameNum\": 2,\n"
               "      \"metrics\": {\n"
               "        \"a\": null,\n"
               "        \"-b\\\"\": 4.000000\n"
               "      }\n"
               "    }\n"
               "  ],\n"
               "  \"pooled_metrics\": {\n"
               "    \"a\": {\n"
               "    },\n"
               "    \"-b\\\"\": {\n"
               "    }\n"
               "  },\n"
               "  \"aggregate_metrics\": {\n"
               "  }\n"
               "}\n");
    fovea_scores_destroy(&scores);
}

static void assert_number(double value, const char *expected)
{
    FoveaScores *scores = fovea_scores_create(0);
    fovea_scores_set(scores, fovea_scores_add_column(scores, "x", NULL), 0, value);
    char log[512];
    snprintf(log, sizeof(log), "Frame,x,\n0,%s,\n", expected);
    assert_log(scores, FOVEA_REPORT_CSV, log);
    fovea_scores_destroy(&scores);
}

TEST(test_small_fractions_get_more_decimals)
{
    assert_number(1e-6, "0.000001");
    assert_number(9e-7, "0.0000009000000000");
    assert_number(-1.0000001, "-1.0000001000000001");
    assert_number(0.9999999, "1.000000");
    assert_number(-0.0, "-0.000000");
    assert_number(1e15, "1000000000000000.000000");
    assert_number(NAN, "nan");
}

TEST(test_rounding_is_that_of_printf)
{
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        /* Every other value is a tie between two millionths, or a neighbour of one. */
        const double whole = (double)(next_random(&seed) >> (i % 32));
        const double millionths = 10 + next_random(&seed) % 999980;
        double value = whole + (millionths + (i & 32 ? 0.5 : next_random(&seed) * 0x1p-32)) / 1e6;
        if (i % 3)
            value = nextafter(value, i % 3 == 1 ? 0 : INFINITY);
        char expected[64];
        snprintf(expected, sizeof(expected), "%.6f", value);
        assert_number(value, expected);
    }
}

TEST(test_failures_are_passed_on)
{
    FoveaScores *scores = whole_table();
    FoveaReportParams params = FOVEA_REPORT_PARAMS_INIT;
    Text full = {.size = sizeof(full.bytes)};
    assert_int_equal(fovea_report_write(scores, &params, collect, &full, NULL), FOVEA_ERR_IO);
    params.precision = 18;
    assert_int_equal(fovea_report_write(scores, &params, collect, &full, NULL), FOVEA_ERR_ARGUMENT);
    fovea_scores_destroy(&scores);
}

TEST(test_a_nan_fails_every_gate_and_is_the_worst_frame)
{
    FoveaScores *scores = whole_table();
    double value;
    assert_true(fovea_gate_passes(scores, &(FoveaGate){"y", FOVEA_POOL_MIN, 1}, &value));
    fovea_scores_set(scores, 0, 4, NAN);
    for (FoveaPooling method = 0; fovea_pooling_name(method); method++)
        assert_false(fovea_gate_passes(scores, &(FoveaGate){"y", method, -1}, &value));
    assert_false(fovea_gate_passes(scores, &(FoveaGate){"absent", FOVEA_POOL_MEAN, -1}, &value));
    int64_t frames[4];
    assert_int_equal(fovea_worst_frames(scores, "y", 3, frames, COUNT(frames)), 2);
    assert_int_equal(frames[0], 4);
    assert_int_equal(frames[1], 0);
    fovea_scores_destroy(&scores);
}

TEST(test_encodes_with_different_columns_share_a_heading)
{
    FoveaScores *first = whole_table(), *second = ragged_table();
    const FoveaRun a = {sizeof(a), .scores = first},
                   b = {sizeof(b), .scores = second, .ladder = "l"};
    const FoveaReportParams params = {sizeof(params), FOVEA_REPORT_CSV, 2,
                                      .runs = (const FoveaRun *[]){&a, &b}, .run_count = 2};
    Text text = {0};
    assert_int_equal(fovea_report_write(NULL, &params, collect, &text, NULL), FOVEA_OK);
    assert_string_equal(strstr(text.bytes, ",Frame,"), ",Frame,y,a,\"'-b\"\"\",\n"
                                                       ",,,,0,0,0,1,,,\n"
                                                       ",,,,2,2,2,3,,,\n"
                                                       ",l,,,1,1,1,,,2.5,\n"
                                                       ",l,,,2,2,2,,-inf,4,\n");
    fovea_scores_destroy(&first);
    fovea_scores_destroy(&second);
}

TEST(test_directions_come_from_the_metrics)
{
    assert_int_equal(fovea_score_direction("vmaf"), 1);
    assert_int_equal(fovea_score_direction("cambium"), 1);
    assert_int_equal(fovea_score_direction("psnr_y"), 1);
    assert_int_equal(fovea_score_direction("mse_y"), -1);
    assert_int_equal(fovea_score_direction("cambi_encbd_8"), -1);
    assert_int_equal(fovea_score_direction("integer_aim_egl_1"), -1);
    assert_int_equal(fovea_score_direction("Speed_temporal_feature_speed_temporal_score"), -1);
    assert_int_equal(fovea_score_direction("integer_motion2"), 0);
    assert_int_equal(fovea_score_direction("float_moment_ref1st"), 0);
}

TEST_MAIN(cmocka_unit_test(test_directions_come_from_the_metrics),
          cmocka_unit_test(test_a_nan_fails_every_gate_and_is_the_worst_frame),
          cmocka_unit_test(test_encodes_with_different_columns_share_a_heading),
          cmocka_unit_test(test_layouts), cmocka_unit_test(test_missing_scores_and_awkward_names),
          cmocka_unit_test(test_small_fractions_get_more_decimals),
          cmocka_unit_test(test_rounding_is_that_of_printf),
          cmocka_unit_test(test_failures_are_passed_on))
