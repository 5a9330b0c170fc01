/* Running a job: frames are paired by index and sent to each encode's context. */
#include <inttypes.h>
#include <time.h>

#include "media/job.h"
#include "util/cpu.h"
#include "util/text.h"

/* A reference picture that several contexts hold. */
typedef struct SharedPicture {
    FoveaPicture picture;
    atomic_int holders;
} SharedPicture;

static void release_share(void *opaque)
{
    SharedPicture *shared = opaque;
    if (atomic_fetch_sub(&shared->holders, 1) == 1) {
        fovea_picture_release(&shared->picture);
        free(shared);
    }
}

/* Makes `picture` need one release from each of `holders`. On failure it is released. */
static FoveaStatus share(FoveaPicture *picture, int holders, FoveaError *error)
{
    SharedPicture *shared = malloc(sizeof(*shared));
    if (!shared) {
        fovea_picture_release(picture);
        return fv_no_memory(error);
    }
    shared->picture = *picture;
    atomic_init(&shared->holders, holders);
    picture->release = release_share;
    picture->opaque = shared;
    return FOVEA_OK;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static FoveaStatus context_failed(const Track *encode, FoveaStatus status, FoveaError *error)
{
    return fv_fail(error, status, "%s: %s", encode->reader.stream.name, fovea_error(encode->ctx));
}

static bool uses_gpu(const FoveaContext *ctx)
{
    FoveaPlacement placement = {.struct_size = sizeof(placement)};
    for (int i = 0; fovea_placement(ctx, i, &placement) == FOVEA_OK; i++)
        if (!fv_has_word("cpu scalar emu", placement.backend))
            return true;
    return false;
}

/* A core copies from the page cache about ten times as fast as it scores, so with a few cores the
 * calling thread keeps up and nothing need be held ahead. A GPU leaves the cores free to read. */
static int reader_threads(const FoveaJob *job, const Reader *reader, const FoveaContext *ctx)
{
    const int cores = job->threads > 0 ? job->threads : fv_cpu_cores();
    if (cores == 1)
        return 0;
    if (!reader->parallel)
        return 1;
    const int wanted = uses_gpu(ctx) ? (cores + 2) / 3 : (cores + 2) / 6;
    return wanted < FEED_MAX_THREADS ? wanted : FEED_MAX_THREADS;
}

static FoveaStatus start(FoveaJob *job, FoveaError *error)
{
    FoveaContext *first = job->tracks[1].ctx;
    for (int t = 1; t < job->track_count; t++) {
        const Track *encode = &job->tracks[t];
        if (fovea_needs_chroma(encode->ctx) && !fovea_needs_chroma(first))
            return fv_fail(error, FOVEA_ERR_ARGUMENT,
                           "an encode's metrics may read chroma only if the first one's do");
        const FoveaStatus status = fovea_configure(encode->ctx, &job->format);
        if (status < 0)
            return context_failed(encode, status, error);
    }
    for (int t = 0; t < job->track_count; t++) {
        Track *track = &job->tracks[t];
        FeedParams params = {&track->reader, t ? track->ctx : first, job->frame_limit};
        params.threads = reader_threads(job, params.reader, params.pool);
        TRY(fv_feed_open(&track->feed, &params, error));
    }
    return FOVEA_OK;
}

/* One of a pair's inputs has no more frames, while the other has. */
static FoveaStatus end_early(const FoveaJob *job, const Track *encode, bool reference_ended,
                             FoveaError *error)
{
    const Reader *reference = &job->tracks[0].reader;
    const Reader *shorter = reference_ended ? reference : &encode->reader;
    const Reader *longer = reference_ended ? &encode->reader : reference;
    const int64_t pairs = job->progress.frames;
    if (!pairs)
        return fv_fail(error, FOVEA_ERR_DATA, "%s: no frame is left after skipping %" PRId64,
                       shorter->stream.name, shorter->info.skip);
    fv_track_warn(encode, "length",
                  "%s ends before %s does; only the first %" PRId64 " frames are scored",
                  shorter->stream.name, longer->stream.name, pairs);
    return FOVEA_OK;
}

/* Sends an encode's next frame, or ends the encode. `reference`, which is NULL past its last frame,
 * stays the caller's unless this gives FOVEA_OK. */
static FoveaStatus send_pair(FoveaJob *job, Track *encode, const FoveaPicture *reference,
                             FoveaError *error)
{
    FoveaPicture distorted;
    FoveaStatus status = fv_feed_take(encode->feed, &distorted, error);
    TRY(status);
    const bool have_frame = status == FOVEA_OK;
    if (have_frame && reference) {
        Stamp sides[2];
        for (int s = 0; s < 2; s++) {
            const FoveaInputInfo *info = s ? &encode->reader.info : &job->tracks[0].reader.info;
            sides[s].index = info->skip + job->progress.frames;
            sides[s].time = (double)sides[s].index * info->frame_rate.den / info->frame_rate.num;
        }
        if (!fv_history_add(&encode->history, sides)) {
            fovea_picture_release(&distorted);
            return fv_no_memory(error);
        }
        if ((status = fovea_send(encode->ctx, reference, &distorted)) == FOVEA_OK)
            return FOVEA_OK;
        fovea_picture_release(&distorted);
        return context_failed(encode, status, error);
    }
    encode->ended = true;
    if (have_frame)
        fovea_picture_release(&distorted);
    if (have_frame || reference || !job->progress.frames)
        TRY(end_early(job, encode, !reference, error));
    return FOVEA_END;
}

/* Pairs the reference's next frame with each encode's. FOVEA_END once no pair is left. */
static FoveaStatus send_frame(FoveaJob *job, FoveaError *error)
{
    FoveaPicture reference = FOVEA_PICTURE_INIT;
    const FoveaStatus taken = fv_feed_take(job->tracks[0].feed, &reference, error);
    TRY(taken);
    const int encodes = job->track_count - 1;
    if (taken == FOVEA_OK && encodes > 1)
        TRY(share(&reference, encodes, error));

    FoveaStatus result = FOVEA_END;
    for (int t = 1; t <= encodes; t++) {
        FoveaPicture held = reference;
        FoveaStatus status = FOVEA_END;
        if (!job->tracks[t].ended && result >= 0)
            status = send_pair(job, &job->tracks[t], taken == FOVEA_OK ? &held : NULL, error);
        if (status != FOVEA_OK)
            fovea_picture_release(&held);
        if (status != FOVEA_END)
            result = status;
    }
    return result;
}

static FoveaStatus send_all(FoveaJob *job, double started, FoveaError *error)
{
    while (!atomic_load(&job->stop)) {
        const FoveaStatus status = send_frame(job, error);
        TRY(status);
        /* Ctrl-C also ends a pipe's producer, which must not pass for the end of the clip. */
        if (status == FOVEA_END && atomic_load(&job->stop))
            break;
        if (status == FOVEA_END)
            return FOVEA_OK;
        job->progress.frames++;
        job->progress.seconds = now() - started;
        if (job->on_progress && !job->on_progress(job->opaque, &job->progress))
            break;
    }
    return fv_fail(error, FOVEA_ERR_CANCELLED, "interrupted");
}

FoveaStatus fovea_job_run(FoveaJob *job, FoveaError *error)
{
    if (job->has_run)
        return fv_fail(error, FOVEA_ERR_STATE, "a job runs only once");
    job->has_run = true;
    FoveaStatus status = start(job, error);
    const bool ready = status == FOVEA_OK;
    const double started = now();
    if (ready)
        status = send_all(job, started, error);

    atomic_store(&job->stop, true);
    for (int t = 0; t < job->track_count; t++)
        fv_feed_close(&job->tracks[t].feed);
    for (int t = 1; t < job->track_count && ready; t++) {
        const FoveaStatus flushed = fovea_flush(job->tracks[t].ctx);
        if (flushed < 0 && status == FOVEA_OK)
            status = context_failed(&job->tracks[t], flushed, error);
    }
    job->progress.seconds = now() - started;
    return status;
}
