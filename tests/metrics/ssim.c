#include <string.h>

#include "pair.h"
#include "util/text.h"

/* The oracle: both metrics as they are defined, in doubles, with nothing taken from the product. */

typedef struct Level {
    int width, height;
    double *side[2];
} Level;

typedef struct Means {
    double index, term[3];
    double tolerance;
} Means;

static int reflect(int i, int n)
{
    return i < 0 ? -1 - i : i >= n ? 2 * n - 1 - i : i;
}

static Level new_level(int width, int height)
{
    double *both = calloc((size_t)2 * width * height, sizeof(double));
    if (!both)
        fail_because("out of memory");
    return (Level){width, height, {both, both + width * height}};
}

static Level read_level(const Pair *pair)
{
    const Level level = new_level(pair->side->format.width, pair->side->format.height);
    for (int side = 0; side < 2; side++)
        for (int i = 0; i < level.width * level.height; i++)
            level.side[side][i] =
                scaled_sample(&pair->side[side], 0, i % level.width, i / level.width);
    return level;
}

/* Replaces a level by every `step`-th value of its filtered form. */
static void decimate(Level *from, int width, int height, int step, const double *taps, int count)
{
    const Level to = new_level(width, height);
    for (int side = 0; side < 2; side++) {
        for (int i = 0; i < width * height; i++) {
            for (int tap = 0; tap < count * count; tap++) {
                const int x = reflect(i % width * step + tap % count - count / 2, from->width);
                const int y = reflect(i / width * step + tap / count - count / 2, from->height);
                to.side[side][i] +=
                    taps[tap % count] * taps[tap / count] * from->side[side][y * from->width + x];
            }
        }
    }
    free(from->side[0]);
    *from = to;
}

static Means oracle_means(const Level *level)
{
    static const double taps[6] = {0.266012, 0.213006, 0.109361, 0.036001, 0.007599, 0.001028};
    const double c1 = 2.55 * 2.55, c2 = 7.65 * 7.65;
    const int columns = level->width - 10, windows = columns * (level->height - 10);
    /* Floats round a variance by some 1e-3, which is 1e-4 of c2; that averages out over windows. */
    Means means = {.tolerance = 5e-6 + 1e-4 / sqrt(windows)};
    for (int i = 0; i < windows; i++) {
        double r = 0, d = 0, rr = 0, dd = 0, rd = 0;
        for (int tap = 0; tap < 121; tap++) {
            const int at = (i / columns + tap / 11) * level->width + i % columns + tap % 11;
            const double weight = taps[abs(tap / 11 - 5)] * taps[abs(tap % 11 - 5)];
            const double ref = level->side[0][at], dis = level->side[1][at];
            r += weight * ref;
            d += weight * dis;
            rr += weight * ref * ref;
            dd += weight * dis * dis;
            rd += weight * ref * dis;
        }
        const double vr = fmax(rr - r * r, 0), vd = fmax(dd - d * d, 0), root = sqrt(vr * vd);
        const double covariance = root > 0 ? rd - r * d : fmax(rd - r * d, 0);
        const double term[3] = {(2 * r * d + c1) / (r * r + d * d + c1),
                                (2 * root + c2) / (vr + vd + c2),
                                (covariance + c2 / 2) / (root + c2 / 2)};
        means.index += term[0] * term[1] * term[2] / windows;
        for (int k = 0; k < 3; k++)
            means.term[k] += term[k] / windows;
    }
    return means;
}

static void assert_terms(FoveaContext *ctx, const char *metric, const char *suffix, Means means)
{
    for (int k = 0; k < 3; k++) {
        char name[64];
        fv_format(name, sizeof(name), "%s_%c%s", metric, "lcs"[k], suffix);
        assert_near(score_of(ctx, name, 0), means.term[k], means.tolerance);
    }
}

TEST(sawtooth_scores_as_in_libvmaf)
{
    FoveaContext *ctx = score_pair(draw_sawtooth(), "ssim", "enable_lcs=true");
    assert_near(score_of(ctx, "float_ssim", 0), 0.9988301396, 2e-6);
    assert_terms(ctx, "float_ssim", "",
                 (Means){0, {0.9999966621, 0.9999577999, 0.9988755584}, 2e-6});
    fovea_close(&ctx);
    assert_near(score_once(draw_sawtooth(), "ms_ssim", "", "float_ms_ssim"), 0.9990090392, 2e-6);
}

TEST(every_scale_follows_the_definition)
{
    for (int n = 0; n < 20; n++) {
        const int factor = 1 + n / 2, odd = factor > 1;
        const FoveaFormat format = {141 + 6 * factor + n, 120 + n / 3, 8 + n % 9, FOVEA_LAYOUT_400};
        const Pair pair = draw_pair(format, n % 5 ? PATTERN_NOISE : PATTERN_EXTREME);
        double box[10];
        for (int i = 0; i < factor; i++)
            box[i] = 1.0 / factor;
        Level level = read_level(&pair);
        decimate(&level, format.width / factor + (format.width & odd),
                 format.height / factor + (format.height & odd), factor, box, factor);
        const Means means = oracle_means(&level);
        free(level.side[0]);

        char options[64];
        fv_format(options, sizeof(options), "enable_lcs=true:scale=%d", factor);
        FoveaContext *ctx = score_pair(pair, "float_ssim", options);
        assert_near(score_of(ctx, "float_ssim", 0), means.index, means.tolerance);
        assert_terms(ctx, "float_ssim", "", means);
        fovea_close(&ctx);
    }
}

TEST(every_level_follows_the_definition)
{
    static const double lowpass[9] = {0.026727, -0.016828, -0.078201, 0.266846, 0.602914,
                                      0.266846, -0.078201, -0.016828, 0.026727};
    static const FoveaFormat formats[] = {{176, 176, 8}, {177, 209, 10}, {283, 182, 16}};
    for (int n = 0; n < COUNT(formats); n++) {
        const Pair pair = draw_pair(formats[n], PATTERN_NOISE);
        Level level = read_level(&pair);
        FoveaContext *ctx = score_pair(pair, "float_ms_ssim", "enable_lcs=true");
        for (char suffix[] = "_scale0"; suffix[6] < '5'; suffix[6]++) {
            assert_terms(ctx, "float_ms_ssim", suffix, oracle_means(&level));
            decimate(&level, (level.width + 1) / 2, (level.height + 1) / 2, 2, lowpass, 9);
        }
        free(level.side[0]);
        fovea_close(&ctx);
    }
}

static double score_pattern_once(const char *metric, const char *options, FoveaFormat format,
                                 Pattern pattern)
{
    return score_once(draw_pair(format, pattern), metric, options, metric);
}

TEST(automatic_scale_steps_every_256_rows)
{
    static const struct {
        int side;
        const char *scale;
    } steps[] = {{383, "scale=1"}, {384, "scale=2"}, {639, "scale=2"}, {640, "scale=3"}};
    for (int i = 0; i < COUNT(steps); i++) {
        const FoveaFormat format = {650, steps[i].side, 8, FOVEA_LAYOUT_400};
        assert_same_double(score_pattern_once("float_ssim", "", format, PATTERN_NOISE),
                           score_pattern_once("float_ssim", steps[i].scale, format, PATTERN_NOISE));
    }
}

static const char *const metrics[] = {"float_ssim", "float_ms_ssim"};

TEST(identical_pictures_score_exactly_one)
{
    static const Pattern patterns[] = {PATTERN_IDENTICAL, PATTERN_BLACK, PATTERN_WHITE};
    for (int n = 0; n < 2 * COUNT(patterns); n++) {
        const char *metric = metrics[n % 2];
        const Pattern pattern = patterns[n / 2];
        const FoveaFormat deep = {180, 177, 16}, format = {200, 180, 8};
        assert_same_double(score_pattern_once(metric, "", deep, pattern), 1);
        assert_same_double(score_pattern_once(metric, "clip_db=true", format, pattern), 1);
        assert_same_double(score_pattern_once(metric, "enable_db=true", format, pattern), INFINITY);
        /* 10 log10(255^2 * 2 * 200 * 180) = 96.7 */
        assert_same_double(
            score_pattern_once(metric, "enable_db=true:clip_db=true", format, pattern), 97);
    }
}

TEST(the_terms_change_no_score)
{
    const FoveaFormat format = {190, 181, 10};
    for (int i = 0; i < COUNT(metrics); i++)
        assert_same_double(score_pattern_once(metrics[i], "enable_lcs=true", format, PATTERN_SCENE),
                           score_pattern_once(metrics[i], "", format, PATTERN_SCENE));
}

TEST(a_negative_picture_gets_the_worst_score)
{
    const FoveaFormat format = {190, 181, 8};
    assert_true(score_pattern_once("float_ssim", "", format, PATTERN_INVERTED) < 0.1);
    assert_same_double(score_pattern_once("float_ms_ssim", "", format, PATTERN_INVERTED), 0);
    assert_same_double(
        score_pattern_once("float_ms_ssim", "enable_db=true", format, PATTERN_INVERTED), 0);
}

TEST(a_reduced_picture_must_hold_a_window)
{
    for (int height = 40; height <= 44; height++) {
        FoveaContext *ctx = open_context("cpu", 1);
        assert_ok(ctx, add_metric(ctx, "float_ssim", "scale=4"));
        const FoveaStatus status =
            score_pattern(ctx, (FoveaFormat){44, height, 8}, PATTERN_NOISE, 1);
        const bool fits = height % 2 || height == 44;
        assert_int_equal(status, fits ? FOVEA_OK : FOVEA_ERR_UNSUPPORTED);
        assert_true(fits || strstr(fovea_error(ctx), "at least 44x44"));
        fovea_close(&ctx);
    }
}

TEST_MAIN(cmocka_unit_test(sawtooth_scores_as_in_libvmaf),
          cmocka_unit_test(every_scale_follows_the_definition),
          cmocka_unit_test(every_level_follows_the_definition),
          cmocka_unit_test(automatic_scale_steps_every_256_rows),
          cmocka_unit_test(identical_pictures_score_exactly_one),
          cmocka_unit_test(the_terms_change_no_score),
          cmocka_unit_test(a_negative_picture_gets_the_worst_score),
          cmocka_unit_test(a_reduced_picture_must_hold_a_window))
