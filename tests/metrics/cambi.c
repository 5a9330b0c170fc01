#include "metrics/cambi/cambi.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "harness.h"
#include "metrics/cambi/geometry.h"
#include "util/text.h"

#define MODEL_OPTIONS "cambi_high_res_speedup=1080:cambi_vis_lum_threshold=0.06"

static const char *const backends[] = {"scalar", "cpu", "emu"};

typedef int Painter(int x, int y, const void *context);

static int ramp(int x, int y, const void *context)
{
    (void)context;
    return 16 + (x + 2 * y) / 32;
}

/* Ragged bands, of which a tile holds a hundred levels, at 10 bits. */
static int terraces(int x, int y, const void *context)
{
    (void)context;
    return 40 + ((x + y % 13 / 6) / 7 * 3 + (y + x % 17 / 8) / 6 * 11) % 500;
}

/* Two bands, one code apart at 10 bits, that meet at column *context. */
static int two_bands(int x, int y, const void *context)
{
    (void)y;
    return 100 + (x >= *(const int *)context);
}

static FoveaStatus send_frames(FoveaContext *ctx, FoveaFormat format, Painter *paint,
                               const void *context, int frames)
{
    for (int i = 0; i < frames; i++) {
        FoveaPicture ref = draw_picture(format, paint, context);
        FoveaPicture dis = draw_picture(format, paint, context);
        TRY(fovea_send(ctx, &ref, &dis));
    }
    return fovea_flush(ctx);
}

/* The first output, which every back end must agree on. */
static double score(const char *options, FoveaFormat format, Painter *paint, const void *context)
{
    double scores[COUNT(backends)];
    for (int i = 0; i < COUNT(backends); i++) {
        FoveaContext *ctx = open_context(backends[i], 1);
        assert_ok(ctx, add_metric(ctx, "cambi", options));
        assert_ok(ctx, send_frames(ctx, format, paint, context, 1));
        scores[i] = score_of(ctx, fovea_scores_name(fovea_scores(ctx), 0), 0);
        assert_same_double(scores[i], scores[0]);
        assert_int_equal(count_warnings(ctx, "cpu-fallback"), 0);
        fovea_close(&ctx);
    }
    return scores[0];
}

static FoveaFormat grey(int width, int height, int depth)
{
    return (FoveaFormat){width, height, depth, FOVEA_LAYOUT_400};
}

static void assert_refused(const char *options, FoveaFormat format, FoveaStatus status,
                           const char *cause)
{
    FoveaContext *ctx = open_context("cpu", 1);
    assert_ok(ctx, add_metric(ctx, "cambi", options));
    assert_int_equal(fovea_configure(ctx, &format), status);
    if (!strstr(fovea_error(ctx), cause))
        fail_because("\"%s\" lacks \"%s\"", fovea_error(ctx), cause);
    fovea_close(&ctx);
}

TEST(ramps_score_as_in_libvmaf)
{
    assert_same_double(score("", grey(640, 360, 8), ramp, NULL), 22.970777816653861);
    assert_same_double(score(MODEL_OPTIONS, grey(640, 360, 8), ramp, NULL), 22.94514483166973);
    assert_same_double(score("", grey(1920, 1080, 8), ramp, NULL), 18.516367497069822);
    assert_same_double(score(MODEL_OPTIONS, grey(1920, 1080, 8), ramp, NULL), 18.168521366498151);
    assert_same_double(score("cambi_max_val=17", grey(640, 360, 8), ramp, NULL), 17);
}

TEST(reciprocals_have_nine_digits)
{
    for (int i = 1; i <= CAMBI_MAX_WINDOW * CAMBI_MAX_WINDOW; i++) {
        char text[32];
        fv_format(text, sizeof(text), "%.8e", 1.0 / i);
        assert_same_double(fv_cambi_reciprocal(i), strtof(text, NULL));
    }
    assert_same_double(fv_cambi_reciprocal(82), nextafterf(1.0f / 82, 1));
    assert_same_double(fv_cambi_reciprocal(4224), nextafterf(1.0f / 4224, 0));
}

/* With one straight edge and every pixel pooled, the counts are areas of rectangles. */
static double two_band_score(int width, int height, int edge, int window)
{
    const int radius = window / 2;
    double total = 0;
    for (int s = 0; s < CAMBI_SCALES; s++) {
        const int w = cambi_halved(width, s), h = cambi_halved(height, s);
        const int e = cambi_halved(edge, s);
        double sum = 0;
        for (int y = 0; y < h; y++) {
            const int rows = imin(y + radius + 1, h) - imax(y - radius, 0);
            for (int x = imax(e - radius, 0); x < imin(e + radius, w); x++) {
                const double left = e - imax(x - radius, 0), right = imin(x + radius + 1, w) - e;
                sum += rows * left * right / (left + right);
            }
        }
        total += sum / (w * h) * (16 >> s);
    }
    return total / (window * window);
}

/* libvmaf miscounts or refuses all of these. */
TEST(windows_may_exceed_the_plane_and_65_pixels)
{
    static const struct {
        int width, height, window;
    } cases[] = {{1920, 40, 41}, {70, 1080, 25}, {4096, 20, 87}, {12000, 18, 255}};
    for (int i = 0; i < COUNT(cases); i++) {
        const int width = cases[i].width, height = cases[i].height, edge = width / 2;
        const double actual =
            score("window_size=127:topk=1", grey(width, height, 10), two_bands, &edge);
        const double expected = two_band_score(width, height, edge, cases[i].window);
        if (fabs(actual / expected - 1) > 1e-6)
            fail_because("%dx%d: %.9f, not %.9f", width, height, actual, expected);
    }
}

/* More levels than a tile has bitmaps for, in one batch of steps and in several; windows of one to
 * four words; the speed-up at odd sizes; and a pooled share that needs the selection. */
TEST(back_ends_agree_on_crowded_pictures)
{
    assert_true(score("topk=0.2", grey(333, 217, 10), terraces, NULL) > 0);
    assert_true(score("window_size=127:max_log_contrast=4", grey(701, 99, 10), terraces, NULL) > 0);
    assert_true(score("window_size=127:topk=0.0001", grey(3300, 37, 10), terraces, NULL) > 0);
    assert_true(score("max_log_contrast=0:eotf=pq", grey(67, 2001, 10), terraces, NULL) > 0);
    assert_true(score(MODEL_OPTIONS, grey(1921, 1081, 10), terraces, NULL) > 0);
}

TEST(nothing_is_visible_below_a_high_threshold)
{
    assert_same_double(score("cambi_vis_lum_threshold=300", grey(320, 180, 8), ramp, NULL), 0);
}

TEST(a_larger_source_leaves_the_distorted_score_alone)
{
    const FoveaFormat format = grey(320, 216, 10);
    assert_same_double(score("full_ref=true:src_width=641:src_height=433", format, terraces, NULL),
                       score("", format, terraces, NULL));
}

/* Added up in single precision, the last position is past the row. */
TEST(resampling_stays_in_the_picture)
{
    const int edge = 7000;
    assert_true(score("enc_width=5993:enc_height=150", grey(7680, 150, 10), two_bands, &edge) > 0);
}

TEST(sizes_are_checked)
{
    assert_refused("", grey(215, 215, 8), FOVEA_ERR_UNSUPPORTED, "at least 216, not 215x215");
    assert_refused("enc_width=200:enc_height=150", grey(640, 360, 8), FOVEA_ERR_UNSUPPORTED,
                   "not 200x150");
    assert_refused("src_width=700:src_height=300", grey(640, 360, 8), FOVEA_ERR_ARGUMENT,
                   "700x300");
    assert_refused("window_size=127", grey(12100, 16, 8), FOVEA_ERR_UNSUPPORTED, "limit is 255");
    assert_same_double(score("", grey(216, 1, 8), ramp, NULL), 0);
    assert_same_double(score("", grey(1, 216, 8), ramp, NULL), 0);
}

TEST(full_reference_requests_merge_or_are_refused)
{
    const FoveaFormat format = grey(320, 180, 8);
    FoveaContext *ctx = open_context("cpu", 1);
    assert_ok(ctx, add_metric(ctx, "cambi", ""));
    assert_ok(ctx, add_metric(ctx, "cambi", "full_ref=true"));
    assert_ok(ctx, send_frames(ctx, format, ramp, NULL, 1));
    assert_true(score_of(ctx, "cambi", 0) > 1);
    assert_same_double(score_of(ctx, "cambi_source", 0), score_of(ctx, "cambi", 0));
    fovea_close(&ctx);

    ctx = open_context("cpu", 1);
    assert_ok(ctx, add_metric(ctx, "cambi", "full_ref=true"));
    assert_ok(ctx, add_metric(ctx, "cambi", "full_ref=true:topk=0.5"));
    assert_int_equal(fovea_configure(ctx, &format), FOVEA_ERR_ARGUMENT);
    assert_non_null(strstr(fovea_error(ctx), "both write cambi_source"));
    fovea_close(&ctx);
}

/* Checks the middle row of each frame of one file, and removes it. The window is 5 pixels wide, so
 * the peak is 25, and contrasts beside the edge are 4 and 6. */
static void check_heatmap(const char *folder, int s, int frames)
{
    const int width = cambi_halved(320, s), height = cambi_halved(180, s), edge = width / 2;
    const size_t words = (size_t)frames * width * height;
    char path[256];
    fv_format(path, sizeof(path), "%s/cambi_heatmap_scale_%d_%dx%d_16b.gray", folder, s, width,
              height);
    FILE *file = fopen(path, "rb");
    uint16_t *map = calloc(words + 1, sizeof(*map));
    if (!file || !map)
        fail_because("cannot read %s", path);
    assert_int_equal(fread(map, sizeof(*map), words + 1, file), words);
    for (int frame = 0; frame < frames; frame++) {
        const uint16_t *row = map + (frame * height + height / 2) * width;
        for (int x = 0; x < width; x++) {
            const int distance = x < edge ? edge - 1 - x : x - edge;
            assert_int_equal(row[x], (distance == 0 ? 6 : distance == 1 ? 4 : 0) * 65535 / 25);
        }
    }
    free(map);
    assert_int_equal(fclose(file), 0);
    assert_int_equal(unlink(path), 0);
}

TEST(heat_maps_hold_every_frame_of_the_last_run)
{
    char root[] = "/tmp/fovea-cambi-XXXXXX", folder[64], options[128];
    const int edge = 160;
    assert_non_null(mkdtemp(root));
    fv_format(folder, sizeof(folder), "%s/maps", root);
    fv_format(options, sizeof(options), "full_ref=true:heatmaps_path=%s", folder);

    for (int i = 0; i < COUNT(backends); i++) {
        for (int frames = 5; frames >= 3; frames -= 2) {
            FoveaContext *ctx = open_context(backends[i], 3);
            assert_ok(ctx, add_metric(ctx, "cambi", options));
            assert_ok(ctx, send_frames(ctx, grey(320, 180, 10), two_bands, &edge, frames));
            fovea_close(&ctx);
        }
        for (int s = 0; s < CAMBI_SCALES; s++)
            check_heatmap(folder, s, 3);
        assert_int_equal(rmdir(folder), 0);
    }

    FILE *obstacle = fopen(folder, "w");
    assert_true(obstacle && fclose(obstacle) == 0);
    assert_refused(options, grey(320, 180, 10), FOVEA_ERR_IO, folder);
    assert_int_equal(unlink(folder), 0);
    assert_int_equal(rmdir(root), 0);
}

TEST(every_window_lies_in_its_tiles_bitmaps)
{
    for (int window = 1; window <= CAMBI_MAX_WINDOW; window += 2) {
        const CambiArea area = cambi_area(window);
        assert_in_range(area.bitmaps * area.stride, area.words * area.rows, CAMBI_BITMAP_WORDS);
        for (int x = 0; x < CAMBI_TILE; x++) {
            const int first = area.lead + x - area.radius, last = first + window - 1;
            int covered = 0;
            for (int word = 0; word < area.words; word++)
                covered += popcount32(cambi_window_bits(first - 32 * word, last - 32 * word));
            assert_int_equal(covered, window);
            assert_true(last < area.chunks * CAMBI_CHUNK);
        }
    }
}

TEST_MAIN(cmocka_unit_test(ramps_score_as_in_libvmaf),
          cmocka_unit_test(reciprocals_have_nine_digits),
          cmocka_unit_test(windows_may_exceed_the_plane_and_65_pixels),
          cmocka_unit_test(back_ends_agree_on_crowded_pictures),
          cmocka_unit_test(nothing_is_visible_below_a_high_threshold),
          cmocka_unit_test(a_larger_source_leaves_the_distorted_score_alone),
          cmocka_unit_test(resampling_stays_in_the_picture), cmocka_unit_test(sizes_are_checked),
          cmocka_unit_test(full_reference_requests_merge_or_are_refused),
          cmocka_unit_test(heat_maps_hold_every_frame_of_the_last_run),
          cmocka_unit_test(every_window_lies_in_its_tiles_bitmaps))
