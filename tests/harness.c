#include "harness.h"

#include <stdio.h>
#include <string.h>

#include "util/text.h"

int run_tests_named(int argc, char **argv, const struct CMUnitTest *tests, size_t count)
{
    if (argc < 2)
        return _cmocka_run_group_tests(argv[0], tests, count, NULL, NULL) != 0;

    const bool listing = strcmp(argv[1], "--list") == 0;
    for (size_t i = 0; i < count; i++) {
        if (listing)
            puts(tests[i].name);
        else if (strcmp(argv[1], tests[i].name) == 0)
            return _cmocka_run_group_tests(argv[0], &tests[i], 1, NULL, NULL) != 0;
    }
    return !listing;
}

void fail_because(const char *format, ...)
{
    char message[2048];
    va_list args;
    va_start(args, format);
    fv_vformat(message, sizeof(message), format, args);
    va_end(args);
    fail_msg("%s", message);
    abort();
}

void skip_because(const char *reason)
{
    printf("SKIPPED: %s\n", reason);
    skip();
    abort();
}

bool is_full_run(void)
{
    return getenv("FOVEA_TEST_FULL") != NULL;
}

const char *device_under_test(void)
{
    const char *backend = getenv("FOVEA_TEST_BACKEND");
    return backend ? backend : "emu";
}

static bool same_bits(double a, double b)
{
    uint64_t bits[2];
    memcpy(&bits[0], &a, sizeof(a));
    memcpy(&bits[1], &b, sizeof(b));
    return bits[0] == bits[1];
}

void assert_same_double(double actual, double expected)
{
    if (!same_bits(actual, expected))
        fail_because("%.17g is not %.17g", actual, expected);
}

uint32_t next_random(uint64_t *seed)
{
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)((*seed ^ *seed >> 22) >> 29);
}

FoveaContext *open_context(const char *backend, int threads)
{
    const FoveaParams params = {sizeof(params), .backend = backend, .threads = threads};
    FoveaContext *ctx;
    FoveaError error;
    if (fovea_open(&ctx, &params, &error) != FOVEA_OK)
        fail_because("%s", error.message);
    return ctx;
}

FoveaStatus add_metric(FoveaContext *ctx, const char *name, const char *options)
{
    char text[1024], *rest;
    FoveaOption list[32];
    int count = 0;
    fv_format(text, sizeof(text), "%s", options);
    for (char *key = strtok_r(text, ":", &rest); key; key = strtok_r(NULL, ":", &rest)) {
        char *equals = strchr(key, '=');
        if (!equals || count == COUNT(list))
            fail_because("bad options \"%s\"", options);
        *equals = '\0';
        list[count++] = (FoveaOption){key, equals + 1};
    }
    return fovea_add_metric(ctx, name, list, count);
}

FoveaStatus score_pattern(FoveaContext *ctx, FoveaFormat format, Pattern pattern, int frames)
{
    for (int frame = 0; frame < frames; frame++) {
        FoveaPicture ref = FOVEA_PICTURE_INIT, dis = FOVEA_PICTURE_INIT;
        FoveaStatus status = fv_pattern_picture(&ref, &format, pattern, SIDE_REF, frame, frame % 3);
        if (status >= 0)
            status = fv_pattern_picture(&dis, &format, pattern, SIDE_DIS, frame, 5);
        if (status >= 0)
            status = fovea_send(ctx, &ref, &dis);
        if (status < 0) {
            fovea_picture_release(&ref);
            fovea_picture_release(&dis);
            return status;
        }
    }
    return fovea_flush(ctx);
}

FoveaPicture draw_picture(FoveaFormat format, int (*sample)(int x, int y, const void *context),
                          const void *context)
{
    FoveaPicture picture;
    if (fv_pattern_picture(&picture, &format, PATTERN_BLACK, SIDE_REF, 0, 0) != FOVEA_OK)
        fail_because("out of memory");
    for (int plane = 0; plane < 3; plane++) {
        const int width = fovea_plane_width(&format, plane);
        for (int i = 0; i < width * fovea_plane_height(&format, plane); i++) {
            const int value = sample(i % width, i / width, context);
            if (format.depth > 8)
                ((uint16_t *)picture.data[plane])[i] = (uint16_t)value;
            else
                ((uint8_t *)picture.data[plane])[i] = (uint8_t)value;
        }
    }
    return picture;
}

double score_of(FoveaContext *ctx, const char *name, int64_t frame)
{
    const FoveaScores *scores = fovea_scores(ctx);
    double value;
    if (fovea_scores_get(scores, fovea_scores_find(scores, name), frame, &value) != FOVEA_OK)
        fail_because("frame %lld has no %s", (long long)frame, name);
    return value;
}

void assert_same_scores(FoveaContext *a, FoveaContext *b)
{
    const FoveaScores *first = fovea_scores(a), *second = fovea_scores(b);
    assert_int_equal(fovea_scores_columns(first), fovea_scores_columns(second));
    assert_int_equal(fovea_scores_frames(first), fovea_scores_frames(second));
    for (int column = 0; column < fovea_scores_columns(first); column++) {
        const char *name = fovea_scores_name(first, column);
        for (int64_t i = 0; i < fovea_scores_frames(first); i += fovea_scores_subsample(first))
            if (!same_bits(score_of(a, name, i), score_of(b, name, i)))
                fail_because("%s of frame %lld: %.17g and %.17g", name, (long long)i,
                             score_of(a, name, i), score_of(b, name, i));
    }
    double x = 0, y = 0;
    int index = 0;
    for (const char *name; (name = fovea_scores_aggregate(first, index, &x)); index++) {
        assert_string_equal(name, fovea_scores_aggregate(second, index, &y));
        assert_same_double(x, y);
    }
    assert_null(fovea_scores_aggregate(second, index, &y));
}

int count_warnings(const FoveaContext *ctx, const char *code)
{
    int count = 0;
    FoveaWarning warning;
    for (int i = 0; fovea_warning(ctx, i, &warning) == FOVEA_OK; i++)
        count += strcmp(warning.code, code) == 0;
    return count;
}
