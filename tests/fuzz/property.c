/* Random requests on random pictures: every back end gives the scalar scores, or all refuse alike.
 * Case n depends on n alone. FOVEA_TEST_CASES=FIRST-LAST picks others than the usual ones. */
#include <stdio.h>
#include <string.h>

#include "../harness.h"
#include "metrics/metric.h"
#include "util/text.h"

enum { MAX_REQUESTS = 3 };

typedef struct Case {
    FoveaFormat format;
    Pattern pattern;
    int frames, subsample, requests;
    const Metric *metrics[MAX_REQUESTS];
    char options[MAX_REQUESTS][1024];
} Case;

static int below(uint64_t *seed, int limit)
{
    return (int)(next_random(seed) % (uint32_t)limit);
}

static void draw_value(const Option *option, uint64_t *seed, char *text, size_t size)
{
    if (option->type == OPTION_BOOL) {
        fv_append(text, size, "true");
    } else if (option->type == OPTION_CHOICE) {
        int count = 1;
        while (option->choices[count])
            count++;
        fv_append(text, size, "%s", option->choices[below(seed, count)]);
    } else {
        /* Either end, anywhere between, or near the default, where wide ranges have their use. */
        const double share = below(seed, 1001) / 1000.0, near = option->initial * (0.5 + share);
        const double anywhere = option->min + share * (option->max - option->min);
        const double values[] = {option->min, option->max, anywhere, anywhere,
                                 near >= option->min && near <= option->max ? near : anywhere};
        fv_append(text, size, "%g", values[below(seed, COUNT(values))]);
    }
}

static Case draw_case(uint64_t *seed)
{
    int metric_count = 1;
    while (fv_metrics[metric_count])
        metric_count++;
    Case c = {0};
    c.pattern = (Pattern)below(seed, below(seed, 3) ? 3 : PATTERN_COUNT);
    c.frames = 1 + below(seed, 4);
    c.subsample = below(seed, 5) ? 1 : 2;
    c.requests = 1 + below(seed, MAX_REQUESTS);
    for (int i = 0; i < c.requests; i++) {
        /* Repeats of a metric may share a pass. */
        c.metrics[i] = i && below(seed, 3) ? c.metrics[0] : fv_metrics[below(seed, metric_count)];
        const int rarity = 2 + below(seed, 6);
        for (const Option *option = c.metrics[i]->options; option && option->name; option++) {
            if (option->type == OPTION_TEXT || below(seed, rarity))
                continue; /* text names files */
            fv_append(c.options[i], sizeof(c.options[i]), "%s=", option->name);
            draw_value(option, seed, c.options[i], sizeof(c.options[i]));
            fv_append(c.options[i], sizeof(c.options[i]), ":");
        }
    }
    const Metric *first = c.metrics[0];
    c.format.width = first->min_side + below(seed, first->test_width + 16);
    c.format.height = first->min_side + below(seed, first->test_height + 16);
    c.format.depth = below(seed, 3) ? 8 + below(seed, 9) : 8;
    c.format.layout = below(seed, 2) ? (FoveaLayout)below(seed, 4) : FOVEA_LAYOUT_420;
    return c;
}

/* The same samples with a random stride, upside down in memory half of the time. */
static FoveaPicture store(const Case *c, Side side, int frame, uint64_t *seed)
{
    FoveaPicture picture;
    if (fv_pattern_picture(&picture, &c->format, c->pattern, side, frame, below(seed, 70)) < 0)
        fail_because("out of memory");
    for (int plane = 0; plane < 3 && picture.data[plane] && below(seed, 2); plane++) {
        const int size = fovea_plane_width(&c->format, plane) * sample_size(&c->format);
        const ptrdiff_t stride = picture.stride[plane];
        uint8_t *top = picture.data[plane];
        uint8_t *bottom = top + (fovea_plane_height(&c->format, plane) - 1) * stride;
        picture.data[plane] = bottom;
        picture.stride[plane] = -stride;
        for (; top < bottom; top += stride, bottom -= stride) {
            for (int x = 0; x < size; x++) {
                const uint8_t byte = top[x];
                top[x] = bottom[x];
                bottom[x] = byte;
            }
        }
    }
    return picture;
}

static FoveaStatus score(const Case *c, const char *backend, uint64_t *seed, FoveaContext **ctx)
{
    FoveaParams params = {sizeof(params), backend, .subsample = c->subsample};
    params.threads = 1 + below(seed, 6);
    params.cpu_mask = below(seed, 2) ? 0 : 16;
    assert_int_equal(fovea_open(ctx, &params, NULL), FOVEA_OK);
    for (int i = 0; i < c->requests; i++)
        TRY(add_metric(*ctx, c->metrics[i]->name, c->options[i]));
    TRY(fovea_configure(*ctx, &c->format));
    for (int frame = 0; frame < c->frames; frame++) {
        FoveaPicture ref = store(c, SIDE_REF, frame, seed), dis = store(c, SIDE_DIS, frame, seed);
        const FoveaStatus status = fovea_send(*ctx, &ref, &dis);
        if (status < 0) {
            fovea_picture_release(&ref);
            fovea_picture_release(&dis);
            return status;
        }
    }
    return fovea_flush(*ctx);
}

/* Returns whether the case was scored. It is printed first, in case of a crash. */
static bool try_case(int n, const char *backend)
{
    uint64_t seed = (uint64_t)n * UINT64_C(0x9e3779b97f4a7c15);
    const Case c = draw_case(&seed);
    printf("case %d: %dx%d, %d bits, layout %d, pattern %d", n, c.format.width, c.format.height,
           c.format.depth, c.format.layout, c.pattern);
    for (int i = 0; i < c.requests; i++)
        printf(" %s=%s", c.metrics[i]->name, c.options[i]);
    puts("");
    fflush(stdout);

    FoveaContext *scalar, *other;
    const FoveaStatus expected = score(&c, "scalar", &seed, &scalar);
    if (score(&c, backend, &seed, &other) != expected || (expected < 0 && !*fovea_error(other)))
        fail_because("case %d: scalar says \"%s\", and %s \"%s\"", n, fovea_error(scalar), backend,
                     fovea_error(other));
    if (expected == FOVEA_OK)
        assert_same_scores(scalar, other);
    fovea_close(&scalar);
    fovea_close(&other);
    return expected == FOVEA_OK;
}

static void try_cases(const char *backend, int count)
{
    int first = 0, last = count * (is_full_run() ? 5 : 1) - 1, scored = 0;
    char *range = getenv("FOVEA_TEST_CASES");
    if (range) {
        first = (int)strtol(range, &range, 10);
        last = *range ? (int)strtol(range + 1, NULL, 10) : first;
    }
    for (int n = first; n <= last; n++)
        scored += try_case(n, backend);
    printf("%d cases, %d scored\n", last - first + 1, scored);
    assert_true(scored >= (last - first) / 3);
}

TEST(test_cpu_equals_scalar)
{
    try_cases("cpu", 150);
}

TEST(test_device_equals_scalar)
{
    try_cases(device_under_test(), 25);
}

TEST_MAIN(cmocka_unit_test(test_cpu_equals_scalar), cmocka_unit_test(test_device_equals_scalar))
