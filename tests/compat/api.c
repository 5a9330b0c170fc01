/* libvmaf's interface: the call sequences of FFmpeg and libaom, and who owns what. */
#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "client.h"
#include "harness.h"

/* Odd, so that libvmaf's chroma is smaller than the engine's. */
enum { WIDTH = 97, HEIGHT = 65, FRAMES = 7 };

#define assert_done(call) assert_int_equal(call, 0)
#define assert_refused(call) assert_int_equal(call, -EINVAL)

static VmafContext *init(unsigned threads, unsigned subsample)
{
    VmafContext *vmaf;
    assert_done(vmaf_init(&vmaf, (VmafConfiguration){VMAF_LOG_LEVEL_ERROR, threads, subsample}));
    return vmaf;
}

static VmafModel *load(const char *version, const char *name, uint64_t flags)
{
    VmafModel *model;
    assert_done(vmaf_model_load(&model, &(VmafModelConfig){name, flags}, version));
    return model;
}

static VmafFeatureDictionary *dictionary(const char *key, const char *value)
{
    VmafFeatureDictionary *dict = NULL;
    assert_done(vmaf_feature_dictionary_set(&dict, key, "to be replaced"));
    assert_done(vmaf_feature_dictionary_set(&dict, key, value));
    return dict;
}

static void make_pair(VmafPicture pair[2], unsigned bpc, int planes, unsigned frame)
{
    for (int side = 0; side < 2; side++) {
        assert_done(vmaf_picture_alloc(&pair[side], VMAF_PIX_FMT_YUV420P, bpc, WIDTH, HEIGHT));
        clip_fill(&pair[side], planes, side, frame);
    }
}

static void read_clip(VmafContext *vmaf, unsigned bpc)
{
    for (unsigned frame = 0; frame < FRAMES; frame++) {
        VmafPicture pair[2];
        make_pair(pair, bpc, 3, frame);
        assert_done(vmaf_read_pictures(vmaf, &pair[0], &pair[1], frame));
    }
    assert_done(vmaf_read_pictures(vmaf, NULL, NULL, 0));
}

static int sample(int x, int y, const void *context)
{
    const int *shot = context;
    return (int)clip_sample(shot[0], shot[1], x, y, shot[2]);
}

/* The same clip through Fovea's own interface, with PSNR. */
static FoveaContext *score_natively(const char *version, int depth, int frames)
{
    FoveaContext *ctx = open_context("cpu", 1);
    FoveaModel *model;
    const FoveaModelParams params = {sizeof(params), version};
    assert_done(fovea_model_open(&model, &params, NULL));
    assert_ok(ctx, fovea_add_model(ctx, model));
    assert_ok(ctx, add_metric(ctx, "psnr", ""));
    fovea_model_close(&model);
    for (int frame = 0; frame < frames; frame++) {
        const FoveaFormat format = {WIDTH, HEIGHT, depth};
        const FoveaPicture ref = draw_picture(format, sample, (int[]){0, frame, depth});
        const FoveaPicture dis = draw_picture(format, sample, (int[]){1, frame, depth});
        assert_ok(ctx, fovea_send(ctx, &ref, &dis));
    }
    assert_ok(ctx, fovea_flush(ctx));
    return ctx;
}

static double pooled(FoveaContext *ctx, const char *name, FoveaPooling method)
{
    const FoveaScores *scores = fovea_scores(ctx);
    double value;
    assert_done(
        fovea_scores_pool(scores, fovea_scores_find(scores, name), method, 0, FRAMES - 1, &value));
    return value;
}

static void replay_ffmpeg(unsigned threads, unsigned bpc)
{
    VmafContext *vmaf = init(threads, 1);
    VmafModel *models[] = {load("vmaf_v0.6.1", NULL, 0), load("vmaf_v0.6.1neg", "neg", 0)};
    assert_done(vmaf_model_feature_overload(models[0], "cambi", dictionary("topk", "0.5")));
    for (int i = 0; i < 2; i++)
        assert_done(vmaf_use_features_from_model(vmaf, models[i]));
    assert_done(vmaf_use_feature(vmaf, "psnr", dictionary("enable_mse", "true")));
    read_clip(vmaf, bpc);

    double score;
    assert_refused(vmaf_feature_score_at_index(vmaf, "vmaf", &score, 0));
    for (int i = 0; i < 2; i++) {
        FoveaContext *ctx = score_natively(i ? "vmaf_v0.6.1neg" : "vmaf_v0.6.1", (int)bpc, FRAMES);
        for (int m = VMAF_POOL_METHOD_MIN; m < VMAF_POOL_METHOD_NB; m++) {
            assert_done(vmaf_score_pooled(vmaf, models[i], m, &score, 0, FRAMES - 1));
            assert_same_double(score, pooled(ctx, "vmaf", m - VMAF_POOL_METHOD_MIN));
        }
        assert_done(vmaf_feature_score_at_index(vmaf, "psnr_cr", &score, 3));
        assert_same_double(score, score_of(ctx, "psnr_cr", 3));
        fovea_close(&ctx);
    }
    assert_refused(vmaf_score_pooled(vmaf, models[0], VMAF_POOL_METHOD_MEAN, &score, 0, FRAMES));
    assert_refused(vmaf_score_pooled(vmaf, models[0], VMAF_POOL_METHOD_MEAN, &score, 2, 1));
    assert_refused(vmaf_score_pooled(vmaf, models[0], VMAF_POOL_METHOD_NB, &score, 0, 1));

    char path[] = "/tmp/fovea-compat-XXXXXX", text[1024];
    FILE *log = fdopen(mkstemp(path), "r");
    assert_done(vmaf_write_output(vmaf, path, VMAF_OUTPUT_FORMAT_CSV));
    assert_non_null(log = freopen(path, "r", log));
    assert_non_null(fgets(text, sizeof(text), log));
    assert_non_null(strstr(text, "Frame,integer_adm2,"));
    assert_non_null(strstr(text, ",vmaf,neg,\n"));
    fclose(log);
    unlink(path);
    assert_refused(vmaf_write_output(vmaf, "/dev/null/log", VMAF_OUTPUT_FORMAT_XML));
    assert_refused(vmaf_write_output(vmaf, path, VMAF_OUTPUT_FORMAT_NONE));

    vmaf_model_destroy(models[0]);
    vmaf_model_destroy(models[1]);
    assert_done(vmaf_close(vmaf));
}

TEST(test_ffmpeg_sequence)
{
    replay_ffmpeg(0, 8);
    replay_ffmpeg(3, 10);
    assert_done(vmaf_close(init(2, 1)));
}

TEST(test_libaom_sequence)
{
    VmafModel *model = load("vmaf_v0.6.1", "vmaf", VMAF_MODEL_FLAG_DISABLE_CLIP);
    FoveaContext *ctx = score_natively("vmaf_v0.6.1neg", 8, 1);
    for (int round = 0; round < 300; round++) {
        VmafContext *vmaf;
        assert_done(vmaf_init(&vmaf, (VmafConfiguration){.gpumask = 0xdeadbeefu * round}));
        static const char *const overloads[][3] = {{"float_vif", "vif_enhn_gain_limit", "1.0"},
                                                   {"vif", "vif_enhn_gain_limit", "1.0"},
                                                   {"adm", "adm_enhn_gain_limit", "1.0"},
                                                   {"float_motion", "motion_force_zero", "1"},
                                                   {"motion", "motion_force_zero", "1"}};
        for (int i = 0; i < COUNT(overloads); i++)
            assert_done(vmaf_model_feature_overload(model, overloads[i][0],
                                                    dictionary(overloads[i][1], overloads[i][2])));
        assert_done(vmaf_use_features_from_model(vmaf, model));

        VmafPicture pair[2];
        double score;
        make_pair(pair, 8, 1, 0);
        assert_done(vmaf_read_pictures(vmaf, &pair[0], &pair[1], 0));
        assert_done(vmaf_read_pictures(vmaf, NULL, NULL, 0));
        assert_refused(vmaf_picture_unref(&pair[0]));
        assert_refused(vmaf_picture_unref(&pair[1]));
        assert_done(vmaf_score_at_index(vmaf, model, &score, 0));
        assert_same_double(score, score_of(ctx, "vmaf", 0));
        assert_done(vmaf_close(vmaf));
    }
    fovea_close(&ctx);
    vmaf_model_destroy(model);
}

TEST(test_reused_pictures_are_zeroed)
{
    VmafContext *vmaf = init(0, 0);
    for (unsigned round = 0; round < 6; round++) {
        VmafPicture pic;
        assert_done(vmaf_picture_alloc(&pic, VMAF_PIX_FMT_YUV420P, 10, 159, 89 + round / 3 * 2));
        assert_true(pic.w[1] == 79 && pic.h[2] == 44 + round / 3 && pic.stride[0] == 320);
        for (int p = 0; p < 3; p++) {
            uint8_t *bytes = pic.data[p];
            assert_int_equal((uintptr_t)bytes % 32, 0);
            for (ptrdiff_t i = 0; i < pic.stride[p] * pic.h[p]; bytes[i++] = 0xff)
                assert_int_equal(bytes[i], 0);
        }
        assert_done(vmaf_picture_unref(&pic));
    }
    VmafPicture grey;
    assert_refused(vmaf_picture_alloc(&grey, VMAF_PIX_FMT_UNKNOWN, 8, 16, 16));
    assert_refused(vmaf_picture_alloc(&grey, VMAF_PIX_FMT_YUV400P, 17, 16, 16));
    assert_done(vmaf_picture_alloc(&grey, VMAF_PIX_FMT_YUV400P, 8, 16, 16));
    assert_true(!grey.w[1] && !grey.stride[2] && !grey.data[1]);
    assert_done(vmaf_close(vmaf));
    assert_done(vmaf_picture_unref(&grey));
}

TEST(test_a_failed_call_leaves_things_with_the_caller)
{
    VmafContext *vmaf = init(0, 0);
    VmafFeatureDictionary *dict = dictionary("enable_mse", "perhaps");
    assert_refused(vmaf_use_feature(vmaf, "psnr", dict));
    assert_refused(vmaf_use_feature(vmaf, "no_such_metric", dict));
    assert_done(vmaf_feature_dictionary_free(&dict));
    assert_done(vmaf_feature_dictionary_free(&dict));
    VmafModel *model = (VmafModel *)vmaf;
    assert_refused(vmaf_model_load_from_path(&model, &(VmafModelConfig){0}, "/dev/null"));
    assert_null(model);

    assert_done(vmaf_use_feature(vmaf, "psnr", NULL));
    assert_refused(vmaf_read_pictures(vmaf, NULL, NULL, 0));
    VmafPicture pair[2], deep[2];
    make_pair(pair, 8, 3, 0);
    make_pair(deep, 10, 3, 0);
    assert_refused(vmaf_read_pictures(vmaf, &pair[0], NULL, 0));
    assert_refused(vmaf_read_pictures(vmaf, &pair[0], &pair[0], 0));
    assert_refused(vmaf_read_pictures(vmaf, &pair[0], &deep[1], 0));
    assert_done(vmaf_read_pictures(vmaf, &pair[0], &pair[1], 0));
    assert_refused(vmaf_read_pictures(vmaf, &deep[0], &deep[1], 1));
    assert_done(vmaf_read_pictures(vmaf, NULL, NULL, 0));
    assert_refused(vmaf_read_pictures(vmaf, NULL, NULL, 0));
    assert_done(vmaf_picture_unref(&deep[0]));
    assert_done(vmaf_picture_unref(&deep[1]));
    assert_done(vmaf_close(vmaf));
}

static int count_threads(void)
{
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks)
        skip_because("threads cannot be counted here");
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(tasks));)
        count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

/* The five-frame window holds the most pictures. Closing unflushed must give them back. */
TEST(test_a_pool_of_four_with_and_without_threads)
{
    alarm(120);
    for (unsigned threads = 0; threads <= 4; threads += 4) {
        const int before = count_threads();
        VmafContext *vmaf = init(threads, 0);
        VmafPicture pair[2];
        assert_refused(vmaf_fetch_preallocated_picture(vmaf, &pair[0]));
        assert_done(
            vmaf_use_feature(vmaf, "motion", dictionary("motion_five_frame_window", "true")));
        assert_done(vmaf_preallocate_pictures(
            vmaf, (VmafPictureConfiguration){{WIDTH, HEIGHT, 8, VMAF_PIX_FMT_YUV422P}, 4}));
        for (unsigned frame = 0; frame < 30; frame++) {
            for (int side = 0; side < 2; side++) {
                assert_done(vmaf_fetch_preallocated_picture(vmaf, &pair[side]));
                clip_fill(&pair[side], 3, side, frame);
            }
            assert_done(vmaf_read_pictures(vmaf, &pair[0], &pair[1], frame));
        }
        assert_int_equal(count_threads() - before, threads);
        assert_done(vmaf_fetch_preallocated_picture(vmaf, &pair[0]));
        assert_done(vmaf_close(vmaf));
        assert_done(vmaf_picture_unref(&pair[0]));
    }
}

typedef struct Fetch {
    VmafContext *vmaf;
    VmafPicture pic;
    atomic_bool done;
} Fetch;

static void *fetch(void *argument)
{
    Fetch *job = argument;
    job->done = vmaf_fetch_preallocated_picture(job->vmaf, &job->pic) == 0;
    return NULL;
}

TEST(test_an_empty_pool_waits_and_keeps_the_pixels)
{
    Fetch job = {init(0, 0)};
    VmafPicture first;
    pthread_t thread;
    assert_done(vmaf_preallocate_pictures(
        job.vmaf, (VmafPictureConfiguration){{WIDTH, HEIGHT, 8, VMAF_PIX_FMT_YUV420P}, 1}));
    assert_done(vmaf_fetch_preallocated_picture(job.vmaf, &first));
    *(uint8_t *)first.data[0] = 42;
    assert_done(pthread_create(&thread, NULL, fetch, &job));
    usleep(20000);
    assert_false(job.done);
    assert_done(vmaf_picture_unref(&first));
    pthread_join(thread, NULL);
    assert_true(job.done && *(uint8_t *)job.pic.data[0] == 42);
    assert_done(vmaf_picture_unref(&job.pic));
    assert_done(vmaf_close(job.vmaf));
}

TEST(test_subsampling_and_a_model_that_was_never_registered)
{
    VmafContext *vmaf = init(0, 3);
    VmafModel *model = load("vmaf_v0.6.1", "registered", 0);
    assert_done(vmaf_use_features_from_model(vmaf, model));
    vmaf_model_destroy(model);
    read_clip(vmaf, 8);

    double score;
    FoveaContext *ctx = score_natively("vmaf_v0.6.1", 8, FRAMES);
    model = load("vmaf_v0.6.1", NULL, 0);
    assert_done(vmaf_score_pooled(vmaf, model, VMAF_POOL_METHOD_MEAN, &score, 1, FRAMES - 1));
    assert_same_double(score, (score_of(ctx, "vmaf", 3) + score_of(ctx, "vmaf", 6)) / 2);
    assert_refused(vmaf_score_at_index(vmaf, model, &score, 1));
    vmaf_model_destroy(model);
    model = load("vmaf_v0.6.1neg", "neg", 0);
    assert_refused(vmaf_score_at_index(vmaf, model, &score, 0));
    vmaf_model_destroy(model);
    fovea_close(&ctx);
    assert_done(vmaf_close(vmaf));
}

/* Frame `frame` of the clip, under the number `index`. */
static int read_frame(VmafContext *vmaf, unsigned frame, unsigned index)
{
    VmafPicture pair[2];
    make_pair(pair, 8, 3, frame);
    const int error = vmaf_read_pictures(vmaf, &pair[0], &pair[1], index);
    vmaf_picture_unref(&pair[0]);
    vmaf_picture_unref(&pair[1]);
    return error;
}

static double feature_at(VmafContext *vmaf, const char *name, unsigned index)
{
    double score;
    assert_done(vmaf_feature_score_at_index(vmaf, name, &score, index));
    return score;
}

/* The Metric filter of VapourSynth-VMAF. */
TEST(test_a_context_for_each_frame_takes_the_clips_number)
{
    FoveaContext *ctx = score_natively("vmaf_v0.6.1", 8, FRAMES);
    for (unsigned frame = 0; frame < FRAMES; frame++) {
        VmafContext *vmaf = init(frame % 3, 1);
        assert_done(vmaf_use_feature(vmaf, "psnr", NULL));
        assert_done(read_frame(vmaf, frame, 100000 * frame));
        assert_done(vmaf_read_pictures(vmaf, NULL, NULL, 0));
        assert_same_double(feature_at(vmaf, "psnr_y", 100000 * frame),
                           score_of(ctx, "psnr_y", frame));
        assert_done(vmaf_close(vmaf));
    }
    fovea_close(&ctx);
}

/* Two frames come again, with other pictures. Subsampling goes by the number. */
TEST(test_frames_in_any_order_without_a_temporal_metric)
{
    static const unsigned order[] = {0, 1, 6, 3, 2, 5, 4};
    FoveaContext *ctx = score_natively("vmaf_v0.6.1", 8, FRAMES);
    for (unsigned threads = 0; threads <= 3; threads += 3) {
        VmafContext *vmaf = init(threads, 2);
        assert_done(vmaf_use_feature(vmaf, "psnr", NULL));
        assert_done(vmaf_use_feature(vmaf, "vif", NULL));
        for (unsigned i = 0; i < FRAMES; i++)
            assert_done(read_frame(vmaf, order[i], order[i]));
        assert_done(read_frame(vmaf, 0, 1));
        assert_done(read_frame(vmaf, 0, 6));
        assert_done(vmaf_read_pictures(vmaf, NULL, NULL, 0));
        for (unsigned frame = 0; frame < FRAMES; frame++) {
            double score;
            assert_same_double(feature_at(vmaf, "psnr_y", frame), score_of(ctx, "psnr_y", frame));
            if (frame % 2)
                assert_refused(
                    vmaf_feature_score_at_index(vmaf, "integer_vif_scale0", &score, frame));
            else
                assert_same_double(feature_at(vmaf, "integer_vif_scale0", frame),
                                   score_of(ctx, "integer_vif_scale0", frame));
        }
        assert_done(vmaf_close(vmaf));
    }
    fovea_close(&ctx);
}

/* The VMAF filter of VapourSynth-VMAF, when a run starts in the middle. It pools from frame 0. */
TEST(test_a_model_starts_at_any_index_and_then_needs_order)
{
    enum { FIRST = 1001, LAST = FIRST + FRAMES - 1 };
    FoveaContext *ctx = score_natively("vmaf_v0.6.1", 8, FRAMES);
    VmafContext *vmaf = init(2, 1);
    VmafModel *model = load("vmaf_v0.6.1", "vmaf", 0);
    assert_done(vmaf_use_features_from_model(vmaf, model));
    for (unsigned frame = 0; frame < FRAMES; frame++) {
        assert_done(read_frame(vmaf, frame, FIRST + frame));
        assert_refused(read_frame(vmaf, frame, FIRST + frame + 2));
        assert_refused(read_frame(vmaf, frame, FIRST - 1));
    }
    assert_done(vmaf_read_pictures(vmaf, NULL, NULL, 0));

    double score;
    assert_refused(vmaf_score_pooled(vmaf, model, VMAF_POOL_METHOD_MEAN, &score, 0, LAST));
    for (unsigned frame = 0; frame < FRAMES; frame++)
        assert_same_double(feature_at(vmaf, "vmaf", FIRST + frame), score_of(ctx, "vmaf", frame));
    assert_done(vmaf_score_pooled(vmaf, model, VMAF_POOL_METHOD_MEAN, &score, FIRST, LAST));
    assert_same_double(score, pooled(ctx, "vmaf", FOVEA_POOL_MEAN));

    char path[] = "/tmp/fovea-log-XXXXXX", log[16384] = "", mean[64];
    const int file = mkstemp(path);
    close(file);
    assert_done(vmaf_write_output(vmaf, path, VMAF_OUTPUT_FORMAT_JSON));
    FILE *written = fopen(path, "r");
    assert_true(fread(log, 1, sizeof(log) - 1, written) > 0);
    fclose(written);
    unlink(path);
    snprintf(mean, sizeof(mean), "\"mean\": %.6f", score);
    assert_non_null(strstr(log, "\"frameNum\": 1001"));
    assert_non_null(strstr(log, mean));
    vmaf_model_destroy(model);
    assert_done(vmaf_close(vmaf));
    fovea_close(&ctx);
}

/* The expected values are libvmaf's. */
TEST(test_a_collection_on_imported_scores)
{
    static const char *const features[] = {"adm2",       "motion2",    "vif_scale0",
                                           "vif_scale1", "vif_scale2", "vif_scale3"};
    static const double values[] = {0.95, 4, 0.5, 0.8, 0.9, 0.95};
    VmafModelConfig config = {0};
    VmafModel *model;
    VmafModelCollection *collection;
    assert_refused(vmaf_model_collection_load(&model, &collection, &config, "vmaf_v0.6.1"));
    assert_refused(vmaf_model_load(&model, &config, "vmaf_b_v0.6.3"));
    FoveaModel *official;
    const FoveaModelParams params = {sizeof(params), "vmaf_b_v0.6.3"};
    if (fovea_model_open(&official, &params, NULL) < 0)
        skip_because("this build lacks the official models");
    fovea_model_close(&official);

    VmafContext *vmaf = init(0, 0);
    assert_done(vmaf_model_collection_load(&model, &collection, &config, "vmaf_b_v0.6.3"));
    assert_done(vmaf_model_collection_feature_overload(model, &collection, "psnr",
                                                       dictionary("min_sse", "1")));
    for (int i = 0; i < COUNT(features); i++) {
        char name[64];
        snprintf(name, sizeof(name), "VMAF_integer_feature_%s_score", features[i]);
        assert_done(vmaf_import_feature_score(vmaf, name, values[i], 1000));
        assert_refused(vmaf_import_feature_score(vmaf, name, 0, 1000));
    }

    double score;
    VmafModelCollectionScore both[2];
    assert_done(vmaf_score_at_index(vmaf, model, &score, 1000));
    assert_true(fabs(score - 82.55743748512458) < 1e-10);
    assert_refused(vmaf_feature_score_at_index(vmaf, "vmaf_bagging", &score, 1000));
    assert_done(vmaf_score_at_index_model_collection(vmaf, collection, &both[0], 1000));
    assert_done(vmaf_score_pooled_model_collection(vmaf, collection, VMAF_POOL_METHOD_MAX, &both[1],
                                                   1000, 1000));
    for (int i = 0; i < 2; i++) {
        assert_int_equal(both[i].type, VMAF_MODEL_COLLECTION_SCORE_BOOTSTRAP);
        assert_true(fabs(both[i].bootstrap.bagging_score - 81.90547646983632) < 1e-10);
        assert_true(fabs(both[i].bootstrap.stddev - 1.1061842839994882) < 1e-10);
        assert_true(fabs(both[i].bootstrap.ci.p95.lo - 79.7583140748003) < 1e-10);
        assert_true(fabs(both[i].bootstrap.ci.p95.hi - 83.74182788985178) < 1e-10);
    }
    assert_done(vmaf_use_features_from_model_collection(vmaf, collection));
    vmaf_model_destroy(model);
    vmaf_model_collection_destroy(collection);
    assert_done(vmaf_close(vmaf));
}

TEST_MAIN(cmocka_unit_test(test_ffmpeg_sequence), cmocka_unit_test(test_libaom_sequence),
          cmocka_unit_test(test_reused_pictures_are_zeroed),
          cmocka_unit_test(test_a_failed_call_leaves_things_with_the_caller),
          cmocka_unit_test(test_a_pool_of_four_with_and_without_threads),
          cmocka_unit_test(test_an_empty_pool_waits_and_keeps_the_pixels),
          cmocka_unit_test(test_subsampling_and_a_model_that_was_never_registered),
          cmocka_unit_test(test_a_context_for_each_frame_takes_the_clips_number),
          cmocka_unit_test(test_frames_in_any_order_without_a_temporal_metric),
          cmocka_unit_test(test_a_model_starts_at_any_index_and_then_needs_order),
          cmocka_unit_test(test_a_collection_on_imported_scores))
