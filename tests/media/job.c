/* What jobs offer beyond the command: several encodes, cancelling, and depths that differ. */
#include <stdio.h>

#include "../harness.h"
#include "fovea/media.h"

enum { WIDTH = 101, HEIGHT = 67, SAMPLES = WIDTH * HEIGHT + 2 * 51 * 34 };

typedef struct Clip {
    FILE *file;
    char path[32];
    FoveaInput input;
} Clip;

/* Noise of `bits` bits, in the high bits of `depth`. */
static void write_clip(Clip *clip, int frames, int bits, int depth)
{
    if (!(clip->file = tmpfile()))
        fail_because("cannot create a temporary file");
    uint64_t seed = 1;
    for (int i = 0; i < frames * SAMPLES; i++) {
        const uint16_t sample = (uint16_t)(next_random(&seed) >> (32 - bits) << (depth - bits));
        fwrite(&sample, depth > 8 ? 2 : 1, 1, clip->file);
    }
    assert_int_equal(fflush(clip->file), 0);
    snprintf(clip->path, sizeof(clip->path), "/dev/fd/%d", fileno(clip->file));
    clip->input = (FoveaInput){sizeof(FoveaInput), clip->path, {WIDTH, HEIGHT, depth}};
}

static FoveaJob *open_job(FoveaJobParams params, int threads)
{
    const FoveaParams context = {sizeof(context), "cpu", .threads = threads};
    params.struct_size = sizeof(params);
    params.context = &context;
    FoveaJob *job;
    FoveaError error;
    if (fovea_job_open(&job, &params, &error) != FOVEA_OK)
        fail_because("%s", error.message);
    FoveaContext *ctx;
    for (int i = 0; (ctx = fovea_job_context(job, i)); i++)
        assert_ok(ctx, add_metric(ctx, "motion", "motion_add_uv=true"));
    return job;
}

static FoveaJob *score_pair(const Clip *reference, const Clip *encode, int64_t limit)
{
    FoveaJob *job = open_job((FoveaJobParams){.reference = &reference->input,
                                              .encodes = &(const FoveaInput *){&encode->input},
                                              .encode_count = 1,
                                              .frame_limit = limit,
                                              .match_depth = true},
                             1);
    assert_int_equal(fovea_job_run(job, NULL), FOVEA_OK);
    return job;
}

TEST(test_each_encode_scores_as_it_would_alone)
{
    Clip clips[3];
    static const int lengths[] = {6, 3, 8};
    for (int i = 0; i < 3; i++)
        write_clip(&clips[i], lengths[i], 8, 8);
    const FoveaInput *encodes[] = {&clips[1].input, &clips[0].input, &clips[2].input};
    for (int threads = 1; threads < 20; threads += 15) {
        FoveaJob *job = open_job((FoveaJobParams){0, &clips[0].input, encodes, 3}, threads);
        assert_int_equal(fovea_job_progress(job)->expected_frames, 6);
        assert_int_equal(fovea_job_run(job, NULL), FOVEA_OK);
        for (int i = 0; i < 3; i++) {
            FoveaJob *alone = score_pair(&clips[0], &clips[0], i ? 6 : 3);
            assert_same_scores(fovea_job_context(job, i), fovea_job_context(alone, 0));
            assert_int_equal(count_warnings(fovea_job_context(job, i), "length"), i != 1);
            fovea_job_close(&alone);
        }
        assert_int_equal(fovea_job_run(job, NULL), FOVEA_ERR_STATE);
        fovea_job_close(&job);
    }
    for (int i = 0; i < 3; i++)
        fclose(clips[i].file);
}

TEST(test_shallow_samples_are_shifted_up)
{
    for (int bits = 8; bits <= 10; bits += 2) {
        Clip shallow, deep;
        write_clip(&shallow, 3, bits, bits);
        write_clip(&deep, 3, bits, 12);
        FoveaJob *mixed = score_pair(&shallow, &deep, 0), *even = score_pair(&deep, &deep, 0);
        assert_int_equal(fovea_job_format(mixed, 0)->depth, 12);
        assert_same_scores(fovea_job_context(mixed, 0), fovea_job_context(even, 0));
        fovea_job_close(&mixed);
        fovea_job_close(&even);
        fclose(shallow.file);
        fclose(deep.file);
    }
}

static bool stop_after_three(void *opaque, const FoveaProgress *progress)
{
    ++*(int *)opaque;
    return progress->frames < 3;
}

TEST(test_cancelling_keeps_the_frames_so_far)
{
    Clip clip;
    write_clip(&clip, 20, 8, 8);
    int calls = 0;
    const FoveaInput *encodes[] = {&clip.input};
    FoveaJob *job = open_job((FoveaJobParams){0, &clip.input, encodes, 1,
                                              .on_progress = stop_after_three, .opaque = &calls},
                             16);
    assert_int_equal(fovea_job_run(job, NULL), FOVEA_ERR_CANCELLED);
    assert_int_equal(calls, 3);
    FoveaJob *limited = score_pair(&clip, &clip, 3);
    assert_same_scores(fovea_job_context(job, 0), fovea_job_context(limited, 0));
    fovea_job_close(&limited);
    fovea_job_close(&job);
    fclose(clip.file);
}

TEST(test_bad_parameters)
{
    FoveaJob *job;
    FoveaJobParams params = FOVEA_JOB_PARAMS_INIT;
    assert_int_equal(fovea_job_open(&job, &params, NULL), FOVEA_ERR_ARGUMENT);
    const FoveaInput pathless = FOVEA_INPUT_INIT, *encodes[] = {&pathless};
    params = (FoveaJobParams){sizeof(params), &pathless, encodes, 1};
    assert_int_equal(fovea_job_open(&job, &params, NULL), FOVEA_ERR_ARGUMENT);
    assert_null(job);
}

TEST_MAIN(cmocka_unit_test(test_each_encode_scores_as_it_would_alone),
          cmocka_unit_test(test_shallow_samples_are_shifted_up),
          cmocka_unit_test(test_cancelling_keeps_the_frames_so_far),
          cmocka_unit_test(test_bad_parameters))
