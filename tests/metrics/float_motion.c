#include <math.h>

#include "harness.h"

typedef struct Moment {
    int frame, bits, shift;
} Moment;

static int moving_sample(int x, int y, const void *context)
{
    const Moment *at = context;
    const int value = 3 * y * y + 5 * x * x + 7 * x * y + at->frame * at->frame * (y + 2 * x);
    return value % (1 << at->bits) << at->shift;
}

/* Every plane shows the same picture, of `bits` bits, from its top left corner. */
static FoveaContext *score_clip(const char *options, FoveaFormat format, int bits, int frames)
{
    FoveaContext *ctx = open_context("cpu", 1);
    assert_ok(ctx, add_metric(ctx, "float_motion", options));
    for (int frame = 0; frame < frames; frame++) {
        const Moment at = {frame, bits, format.depth - bits};
        FoveaPicture pair[] = {draw_picture(format, moving_sample, &at),
                               draw_picture(format, moving_sample, &at)};
        assert_ok(ctx, fovea_send(ctx, &pair[0], &pair[1]));
    }
    assert_ok(ctx, fovea_flush(ctx));
    return ctx;
}

static void assert_series(int depth, int bits, float first, float second, float third)
{
    const float motion[] = {0, first, second, third};
    const float motion2[] = {0, fminf(first, second), fminf(second, third), third};
    FoveaContext *ctx = score_clip("", (FoveaFormat){37, 21, depth}, bits, COUNT(motion));
    for (int frame = 0; frame < COUNT(motion); frame++) {
        assert_same_double(score_of(ctx, "motion", frame), motion[frame]);
        assert_same_double(score_of(ctx, "motion2", frame), motion2[frame]);
        assert_same_double(score_of(ctx, "motion3", frame), frame ? motion2[frame] : first);
    }
    fovea_close(&ctx);
}

TEST(known_clips_give_libvmafs_scores_at_every_depth)
{
    for (int depth = 8; depth <= 16; depth++)
        assert_series(depth, 8, 18.863287f, 22.2545471f, 16.6734276f);
    assert_series(10, 10, 9.55244827f, 13.6967316f, 14.050889f);
}

TEST(short_clips_have_every_score)
{
    for (int frames = 1; frames <= 2; frames++) {
        const float last = frames == 2 ? 18.863287f : 0;
        FoveaContext *ctx = score_clip("", (FoveaFormat){37, 21, 8}, 8, frames);
        assert_same_double(score_of(ctx, "motion2", frames - 1), last);
        assert_same_double(score_of(ctx, "motion3", 0), last);
        fovea_close(&ctx);
    }
}

static double first_distance(const char *options, const char *name, int width, int height)
{
    FoveaContext *ctx = score_clip(options, (FoveaFormat){width, height, 8}, 8, 2);
    const double distance = score_of(ctx, name, 1);
    fovea_close(&ctx);
    return distance;
}

/* libvmaf gets this combination wrong, so it has no recorded score. */
TEST(chroma_is_halved_like_luma)
{
    const double luma = first_distance("motion_add_scale1=true", "motion_mdc", 75, 43);
    const double chroma = first_distance("motion_add_scale1=true", "motion_mdc", 37, 21);
    assert_same_double(
        first_distance("motion_add_scale1=true:motion_add_uv=true", "motion_mdc_mau", 75, 43),
        luma + chroma + chroma);
}

TEST(other_filter_sizes_mean_five)
{
    assert_same_double(first_distance("motion_filter_size=8", "motion_mfs_8", 37, 21), 18.863287f);
}

TEST_MAIN(cmocka_unit_test(known_clips_give_libvmafs_scores_at_every_depth),
          cmocka_unit_test(short_clips_have_every_score),
          cmocka_unit_test(chroma_is_halved_like_luma),
          cmocka_unit_test(other_filter_sizes_mean_five))
