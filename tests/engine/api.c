/* Sending pictures of every kind, and receiving scores. */
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "harness.h"
#include "picture/picture.h"

enum { FRAMES = 5 };

static FoveaContext *open_with_chroma(const char *backend, int threads, FoveaFormat format)
{
    FoveaContext *ctx = open_context(backend, threads);
    assert_ok(ctx, add_metric(ctx, "vif", ""));
    assert_false(fovea_needs_chroma(ctx));
    assert_ok(ctx, add_metric(ctx, "motion", "motion_add_uv=true"));
    assert_true(fovea_needs_chroma(ctx));
    assert_ok(ctx, fovea_configure(ctx, &format));
    return ctx;
}

static FoveaPicture scene(FoveaFormat format, Side side, int frame)
{
    FoveaPicture picture;
    assert_int_equal(fv_pattern_picture(&picture, &format, PATTERN_SCENE, side, frame, 0), 0);
    return picture;
}

/* The same picture in one block: as NV12 or P010, or planar and upside down in memory. */
static FoveaPicture repack(FoveaPicture *from, bool semi_planar)
{
    const FoveaFormat format = from->format;
    const int size = sample_size(&format);
    const ptrdiff_t stride = (format.width + 9) * size, plane_size = stride * format.height;
    uint8_t *block = calloc(3, plane_size);
    if (!block)
        fail_because("out of memory");
    FoveaPicture to = {sizeof(to), format, .packing = semi_planar, .release = free,
                       .opaque = block};

    for (int plane = 0; plane < 3; plane++) {
        const int height = fovea_plane_height(&format, plane), pair = semi_planar && plane;
        uint8_t *start = block + (pair ? 1 : plane) * plane_size;
        to.data[plane] = semi_planar ? start : start + (height - 1) * stride;
        to.stride[plane] = semi_planar ? stride : -stride;
        for (int y = 0; y < height; y++) {
            const uint8_t *source = (uint8_t *)from->data[plane] + y * from->stride[plane];
            uint8_t *row = (uint8_t *)to.data[plane] + y * to.stride[plane];
            for (int x = 0; x < fovea_plane_width(&format, plane); x++) {
                const int at = pair ? 2 * x + plane - 1 : x, value = sample_at(source, x, size > 1);
                if (size > 1)
                    ((uint16_t *)row)[at] = value << (semi_planar ? 16 - format.depth : 0);
                else
                    row[at] = value;
            }
        }
    }
    fovea_picture_release(from);
    return to;
}

static FoveaPicture upload(FoveaContext *ctx, FoveaPicture *host)
{
    FoveaPicture device = FOVEA_PICTURE_INIT;
    assert_ok(ctx, fovea_picture_get(ctx, FOVEA_MEMORY_DEVICE, &device));
    device.packing = host->packing; /* the pool's rows are wide enough for this test's pairs */
    assert_ok(ctx, fovea_picture_upload(ctx, &device, host));
    fovea_picture_release(host);
    return device;
}

static void check_pictures(const char *backend, FoveaFormat format, bool semi_planar,
                           bool on_device)
{
    FoveaContext *plain = open_with_chroma("scalar", 1, format);
    FoveaContext *ctx = open_with_chroma(backend, 3, format);
    assert_ok(plain, score_pattern(plain, format, PATTERN_SCENE, FRAMES));
    for (int frame = 0; frame < FRAMES; frame++) {
        FoveaPicture pair[2];
        for (Side side = SIDE_REF; side <= SIDE_DIS; side++) {
            pair[side] = scene(format, side, frame);
            pair[side] = repack(&pair[side], semi_planar);
            if (on_device)
                pair[side] = upload(ctx, &pair[side]);
        }
        assert_ok(ctx, fovea_send(ctx, &pair[SIDE_REF], &pair[SIDE_DIS]));
    }
    assert_ok(ctx, fovea_flush(ctx));
    assert_same_scores(ctx, plain);
    fovea_close(&ctx);
    fovea_close(&plain);
}

TEST(every_kind_of_picture_scores_alike)
{
    /* At a height of 15, VIF stays on the CPU, so device pictures travel back. */
    static const FoveaFormat formats[] = {
        {45, 33, 8}, {45, 33, 10}, {45, 15, 8}, {44, 15, 10}, {45, 33, 16, FOVEA_LAYOUT_422}};
    for (int i = 0; i < 2 * COUNT(formats); i++) {
        check_pictures("cpu", formats[i / 2], i % 2, false);
        check_pictures(device_under_test(), formats[i / 2], i % 2, false);
        check_pictures(device_under_test(), formats[i / 2], i % 2, true);
    }
}

static int ramp_up_to(int x, int y, const void *limit)
{
    const int value = 37 * x + 11 * y * y;
    return value < *(const int *)limit ? value : *(const int *)limit;
}

TEST(samples_above_the_depth_are_clamped_with_one_warning)
{
    const FoveaFormat format = {70, 40, 10};
    const char *const backends[] = {"scalar", "cpu", device_under_test()};
    FoveaContext *ctx[COUNT(backends)];
    for (int i = 0; i < COUNT(backends); i++) {
        ctx[i] = open_with_chroma(backends[i], 2, format);
        for (int frame = 0; frame < FRAMES; frame++) {
            const FoveaPicture ref = draw_picture(format, ramp_up_to, &(int){i ? 65535 : 1023});
            const FoveaPicture dis = scene(format, SIDE_DIS, frame);
            assert_ok(ctx[i], fovea_send(ctx[i], frame % 2 ? &dis : &ref, frame % 2 ? &ref : &dis));
        }
        assert_ok(ctx[i], fovea_flush(ctx[i]));
        assert_int_equal(count_warnings(ctx[i], "clamped"), i > 0);
        assert_same_scores(ctx[i], ctx[0]);
    }
    for (int i = 0; i < COUNT(backends); i++)
        fovea_close(&ctx[i]);
}

TEST(scores_stream_one_frame_behind)
{
    const FoveaFormat format = {64, 48, 8};
    const FoveaModelParams params = {sizeof(params), .version = "vmaf_v0.6.1"};
    FoveaContext *ctx = open_context("cpu", 2);
    FoveaModel *model;
    int64_t frame;
    assert_int_equal(fovea_model_open(&model, &params, NULL), FOVEA_OK);
    assert_ok(ctx, fovea_add_model(ctx, model));
    fovea_model_close(&model);

    for (int sent = 0; sent < FRAMES; sent++) {
        const FoveaPicture ref = scene(format, SIDE_REF, sent), dis = scene(format, SIDE_DIS, sent);
        assert_ok(ctx, fovea_send(ctx, &ref, &dis));
        assert_ok(ctx, fovea_wait(ctx));
        if (sent) {
            assert_ok(ctx, fovea_receive(ctx, &frame));
            assert_int_equal(frame, sent - 1);
            assert_true(score_of(ctx, "vmaf", frame) > 0);
        }
        assert_int_equal(fovea_receive(ctx, &frame), FOVEA_AGAIN);
    }
    assert_ok(ctx, fovea_flush(ctx));
    assert_ok(ctx, fovea_receive(ctx, &frame));
    assert_int_equal(fovea_receive(ctx, &frame), FOVEA_END);
    assert_int_equal(fovea_flush(ctx), FOVEA_ERR_STATE);
    fovea_close(&ctx);
}

static FoveaContext *score_from(const char *backend, int64_t first)
{
    const FoveaFormat format = {64, 48, 8};
    FoveaContext *ctx = open_context(backend, 2);
    assert_ok(ctx, add_metric(ctx, "xpsnr", ""));
    assert_ok(ctx, add_metric(ctx, "motion", ""));
    for (int i = 0; i < FRAMES; i++) {
        FoveaPicture ref = scene(format, SIDE_REF, i), dis = scene(format, SIDE_DIS, i);
        ref.frame_rate = (FoveaRatio){25, 1};
        assert_ok(ctx, i ? fovea_send(ctx, &ref, &dis) : fovea_send_at(ctx, first, &ref, &dis));
    }
    assert_ok(ctx, fovea_flush(ctx));
    return ctx;
}

TEST(a_clip_that_starts_later_has_the_same_scores_and_aggregates)
{
    FoveaContext *plain = score_from("cpu", 0), *late = score_from(device_under_test(), 70000);
    const FoveaScores *scores = fovea_scores(plain);
    for (int c = 0; c < fovea_scores_columns(scores); c++)
        for (int i = 0; i < FRAMES; i++)
            assert_same_double(score_of(late, fovea_scores_name(scores, c), 70000 + i),
                               score_of(plain, fovea_scores_name(scores, c), i));
    double expected, actual;
    assert_non_null(fovea_scores_aggregate(scores, 0, &expected));
    assert_non_null(fovea_scores_aggregate(fovea_scores(late), 0, &actual));
    assert_same_double(actual, expected);
    fovea_close(&plain);
    fovea_close(&late);
}

TEST(frames_are_received_under_their_numbers)
{
    static const int64_t numbers[] = {0, 9, 1, 4};
    const FoveaFormat format = {64, 48, 8};
    FoveaContext *ctx = open_context("cpu", 2);
    assert_ok(ctx, add_metric(ctx, "psnr", ""));
    FoveaPicture owned = scene(format, SIDE_REF, 0), lent = owned;
    lent.release = NULL;
    assert_int_equal(fovea_send_at(ctx, -1, &lent, &lent), FOVEA_ERR_ARGUMENT);
    for (int i = 0; i < COUNT(numbers); i++)
        assert_ok(ctx, fovea_send_at(ctx, numbers[i], &lent, &lent));
    assert_int_equal(count_warnings(ctx, "repeated-frame"), 0);
    assert_ok(ctx, fovea_send_at(ctx, 9, &lent, &lent));
    assert_int_equal(count_warnings(ctx, "repeated-frame"), 1);
    assert_ok(ctx, fovea_flush(ctx));

    int64_t frame;
    for (int i = 0; i < COUNT(numbers); i++) {
        assert_ok(ctx, fovea_receive(ctx, &frame));
        assert_int_equal(frame, numbers[i]);
    }
    assert_int_equal(fovea_receive(ctx, &frame), FOVEA_END);
    fovea_close(&ctx);
    fovea_picture_release(&owned);
}

TEST(subsampling_changes_no_kept_score)
{
    const FoveaFormat format = {64, 48, 8};
    const char *const backends[] = {"cpu", device_under_test()};
    FoveaContext *all = open_with_chroma("scalar", 1, format);
    assert_ok(all, score_pattern(all, format, PATTERN_SCENE, 31));
    for (int i = 0; i < COUNT(backends); i++) {
        const FoveaParams params = {sizeof(params), backends[i], .threads = 3, .subsample = 3};
        FoveaContext *ctx;
        double unused;
        assert_int_equal(fovea_open(&ctx, &params, NULL), FOVEA_OK);
        assert_ok(ctx, add_metric(ctx, "vif", ""));
        assert_ok(ctx, add_metric(ctx, "motion", "motion_add_uv=true"));
        assert_ok(ctx, score_pattern(ctx, format, PATTERN_SCENE, 31));
        assert_same_scores(ctx, all);
        assert_int_equal(fovea_scores_get(fovea_scores(ctx), 0, 1, &unused), FOVEA_AGAIN);
        fovea_close(&ctx);
    }
    fovea_close(&all);
}

/* Sends the scene's frames `order` under the ids `ids`. */
static FoveaContext *score_as_sibling(const FoveaContext *sibling, const int *order, const int *ids)
{
    const FoveaFormat format = {64, 48, 8};
    const FoveaParams params = {sizeof(params), "cpu", .threads = 2, .sibling = sibling};
    FoveaContext *ctx;
    assert_int_equal(fovea_open(&ctx, &params, NULL), FOVEA_OK);
    assert_ok(ctx, add_metric(ctx, "motion", ""));
    for (int i = 0; i < FRAMES; i++) {
        FoveaPicture ref = scene(format, SIDE_REF, order[i]), dis = scene(format, SIDE_DIS, i);
        ref.id = ids[i];
        assert_ok(ctx, fovea_send(ctx, &ref, &dis));
    }
    assert_ok(ctx, fovea_flush(ctx));
    return ctx;
}

TEST(siblings_share_exactly_what_their_ids_say)
{
    const int all[FRAMES] = {1, 2, 3, 4, 5}, dropped[FRAMES] = {1, 2, 4, 5, 6}, none[FRAMES] = {0};
    FoveaContext *first = score_as_sibling(NULL, all, all);
    FoveaContext *other = score_as_sibling(first, dropped, dropped);
    FoveaContext *alone = score_as_sibling(first, dropped, none);
    assert_same_scores(other, alone);
    assert_true(score_of(alone, "integer_motion2", 1) > 0);
    fovea_close(&other);
    fovea_close(&alone);

    /* A still clip under the first one's ids gets the first one's motion: it was not measured. */
    other = score_as_sibling(first, none, all);
    assert_same_scores(other, first);
    fovea_close(&first);
    fovea_close(&other);
}

typedef struct Loan {
    pthread_mutex_t gate;
    atomic_int released;
} Loan;

static void count_release(void *opaque)
{
    Loan *loan = opaque;
    pthread_mutex_lock(&loan->gate);
    loan->released++;
    pthread_mutex_unlock(&loan->gate);
}

TEST(a_full_pipeline_pushes_back_and_every_picture_is_released_once)
{
    const FoveaFormat format = {64, 48, 8};
    Loan loan = {PTHREAD_MUTEX_INITIALIZER};
    FoveaPicture owned = scene(format, SIDE_REF, 0), lent = owned;
    lent.release = count_release;
    lent.opaque = &loan;
    FoveaContext *ctx = open_with_chroma("cpu", 2, format);

    /* While the gate is shut, no frame can retire. */
    int sent = 0;
    pthread_mutex_lock(&loan.gate);
    while (sent < 100 && fovea_try_send(ctx, &lent, &lent) == FOVEA_OK)
        sent++;
    assert_in_range(sent, 2, 8);
    assert_int_equal(fovea_try_send(ctx, &lent, &lent), FOVEA_AGAIN);
    pthread_mutex_unlock(&loan.gate);

    assert_ok(ctx, fovea_send(ctx, &lent, &lent));
    fovea_close(&ctx);
    assert_int_equal(loan.released, 2 * (sent + 1));
    fovea_picture_release(&owned);
}

TEST(a_bad_picture_is_refused_and_stays_the_callers)
{
    const FoveaFormat format = {64, 48, 10};
    FoveaContext *ctx = open_with_chroma("cpu", 1, format);
    FoveaPicture good = scene(format, SIDE_REF, 0), bad[6] = {good, good, good, good, good, good};
    bad[0].struct_size = 0;
    bad[1].format.depth = 8;
    bad[2].data[2] = NULL;
    bad[3].stride[0] = 126;
    bad[4].stride[0] = 129;
    bad[5].memory = FOVEA_MEMORY_DEVICE;
    for (int i = 0; i < COUNT(bad); i++)
        assert_true(fovea_send(ctx, &good, &bad[i]) < 0);
    assert_int_equal(fovea_send(ctx, &bad[1], &good), FOVEA_ERR_DATA);
    assert_string_equal(fovea_error(ctx),
                        "the reference picture is 64x48 4:2:0 8-bit, not 64x48 4:2:0 10-bit");
    fovea_picture_release(&good);
    assert_ok(ctx, score_pattern(ctx, format, PATTERN_SCENE, 2));
    fovea_close(&ctx);
}

TEST_MAIN(cmocka_unit_test(every_kind_of_picture_scores_alike),
          cmocka_unit_test(samples_above_the_depth_are_clamped_with_one_warning),
          cmocka_unit_test(scores_stream_one_frame_behind),
          cmocka_unit_test(a_clip_that_starts_later_has_the_same_scores_and_aggregates),
          cmocka_unit_test(frames_are_received_under_their_numbers),
          cmocka_unit_test(subsampling_changes_no_kept_score),
          cmocka_unit_test(siblings_share_exactly_what_their_ids_say),
          cmocka_unit_test(a_full_pipeline_pushes_back_and_every_picture_is_released_once),
          cmocka_unit_test(a_bad_picture_is_refused_and_stays_the_callers))
