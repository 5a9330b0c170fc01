/* Fails each allocation of the log reader in turn, Jansson's included. Adding a log must then
 * either fail and add nothing, or give the same report as without a fault. */
#include <jansson.h>
#include <string.h>

#include "../harness.h"
#include "fovea/log.h"
#include "inject.h"

/* Between them, these reach each part of the reader. The first is as libvmaf writes one. */
static const char libvmaf_log[] =
    "{'fps': 9.5, 'frames': ["
    "  {'frameNum': 0, 'metrics': {'psnr_y': 30.000001, 'vmaf': 80}},"
    "  {'frameNum': 1, 'metrics': {'psnr_y': 30.000002, 'vmaf': 70}}],"
    " 'pooled_metrics': {'psnr_y': {'min': 30.000001, 'mean': 30.000002}},"
    " 'aggregate_metrics': {'apsnr_y': 30}}";

static const char first_release_log[] =
    "{'incomplete': 'it was interrupted', 'encodes': [{"
    " 'frames': [{'frameNum': 0, 'time': 0, 'reference_frame': 1, 'distorted_frame': 0,"
    "             'metrics': {'vmaf': 60}}],"
    " 'worst': {'vmaf': {}},"
    " 'warnings': [{'code': 'length', 'message': 'it is short'}],"
    " 'run': {'reference': {'path': 'ref.y4m', 'width': 64, 'height': 48, 'frame_rate': '25/1',"
    "                       'duration': 0.2},"
    "         'distorted': {'path': 'old.mp4'}}}]}";

static const char current_log[] =
    "{'frames': [{'frameNum': 0, 'time': 0, 'reference_frame': 0, 'distorted_frame': 0,"
    "             'metrics': {'vmaf': 0.333333}}],"
    " 'coverage': {'reference_frames': 2, 'covered_frames': 1,"
    "              'missing': {'count': 1, 'ranges': [[1, 1]]}},"
    " 'notes': [{'code': 'track', 'message': 'the first is scored'}],"
    " 'run': {'reference': {'path': 'other.y4m', 'width': 32, 'height': 24},"
    "         'distorted': {'path': 'old.mp4', 'conformed': [{'step': 'depth', 'detail': '8'}]},"
    "         'models': [{'name': 'vmaf', 'model': 'vmaf_v0.6.1'}],"
    "         'metrics': [{'metric': 'vif', 'suffix': '', 'options': ''}],"
    "         'scored': {'width': 32, 'height': 24, 'frames': 1, 'subsample': 1},"
    "         'columns': {'vmaf': {'direction': 1, 'main_place': 1, 'requested': true}}},"
    " 'exact': {'scores': {'vmaf': 'VVVVVVVV1T8='}}}";

static FoveaStatus add_log(FoveaLogs *logs, const char *source, FoveaError *error)
{
    char text[1024];
    assert_in_range(strlen(source), 1, sizeof(text) - 1);
    memcpy(text, source, strlen(source) + 1);
    for (char *quote; (quote = strchr(text, '\''));)
        *quote = '"';
    const FoveaLogParams params = {sizeof(params), "log.json", text,
                                   strlen(text),   "ladder",   .mix = true};
    return fovea_logs_add(logs, &params, error);
}

typedef struct Text {
    char bytes[1 << 15];
    size_t size;
} Text;

static FoveaStatus append(void *opaque, const char *bytes, size_t size)
{
    Text *text = opaque;
    assert_true(text->size + size < sizeof(text->bytes));
    memcpy(text->bytes + text->size, bytes, size);
    text->size += size;
    text->bytes[text->size] = '\0';
    return FOVEA_OK;
}

/* Reads all logs, while allocation `fault` fails. A log that fails is added again, which shows
 * whether it left anything behind. False if there were not that many allocations. */
static bool read_and_report(long fault, Text *text)
{
    const char *const sources[] = {libvmaf_log, first_release_log, current_log};
    FoveaLogs *logs = fovea_logs_create();
    fail_request(fault, false);
    for (int i = 0; i < COUNT(sources); i++) {
        FoveaError error = {""};
        const FoveaStatus status = add_log(logs, sources[i], &error);
        if (status == FOVEA_OK)
            continue;
        if (status != FOVEA_ERR_MEMORY || !strstr(error.message, "out of memory"))
            fail_because("fault %ld gives status %d and \"%s\"", fault, status, error.message);
        assert_int_equal(add_log(logs, sources[i], &error), FOVEA_OK);
    }
    const bool struck = stop_failing();

    FoveaReportParams report = {sizeof(report), FOVEA_REPORT_JSON, .precision = 17};
    fovea_logs_report(logs, &report);
    text->size = 0;
    assert_int_equal(fovea_report_write(NULL, &report, append, text, NULL), FOVEA_OK);
    fovea_logs_destroy(&logs);
    return struck;
}

TEST(test_reading_logs)
{
    static Text expected, found;
    json_set_alloc_funcs(malloc, free); /* the linker makes this malloc() the failing one */
    read_and_report(0, &expected);
    assert_non_null(strstr(expected.bytes, "0.33333333333333331"));
    assert_non_null(strstr(expected.bytes, "mixed-logs"));
    assert_non_null(strstr(expected.bytes, "repeated-encode"));

    long fault = 1;
    for (; read_and_report(fault, &found); fault++)
        if (strcmp(found.bytes, expected.bytes) != 0)
            fail_because("fault %ld changes the report", fault);
    printf("%ld faults\n", fault - 1);
    assert_true(fault > 500);
}

TEST_MAIN(cmocka_unit_test(test_reading_logs))
