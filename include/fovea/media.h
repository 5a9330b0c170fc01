/* Jobs: scoring files.
 *
 *   fovea_job_open, then fovea_add_model and fovea_add_metric on each fovea_job_context,
 *   fovea_job_run, read each context's fovea_scores, fovea_job_close.
 *
 * One thread at a time may use a job, apart from fovea_job_cancel(). */
#ifndef FOVEA_MEDIA_H
#define FOVEA_MEDIA_H

#include "fovea.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct FoveaJob FoveaJob;

/* Start from FOVEA_INPUT_INIT. */
typedef struct FoveaInput {
    size_t struct_size;
    const char *path;       /* a file or a named pipe; "-" is standard input */
    FoveaFormat raw_format; /* needed for raw YUV; a file with a header describes itself */
    int64_t skip;           /* frames to drop from the start */
} FoveaInput;

#define FOVEA_INPUT_INIT {.struct_size = sizeof(FoveaInput)}

typedef struct FoveaRatio {
    int num, den; /* both 0 if unknown */
} FoveaRatio;

/* What an input holds. The library owns this struct, so it may grow. */
typedef struct FoveaInputInfo {
    const char *path;
    const char *container; /* "y4m" or "raw" */
    FoveaFormat format;
    FoveaRatio frame_rate;
    bool interlaced;
    int64_t frames; /* estimated from the file's size; 0 if unknown */
    int64_t skip;
} FoveaInputInfo;

/* The library owns this struct, so it may grow. */
typedef struct FoveaProgress {
    int64_t frames;          /* of the reference, sent for scoring */
    int64_t expected_frames; /* 0 if unknown */
    double seconds;          /* of wall time, from the first frame */
} FoveaProgress;

/* Called after each frame, on the thread that runs the job. Returning false cancels it. */
typedef bool (*FoveaProgressCallback)(void *opaque, const FoveaProgress *progress);

/* Start from FOVEA_JOB_PARAMS_INIT. Nothing here has to outlive fovea_job_open(). */
typedef struct FoveaJobParams {
    size_t struct_size;
    const FoveaInput *reference;
    const FoveaInput *const *encodes; /* each gets a context; the reference is read once */
    int encode_count;
    const FoveaParams *context; /* for every context; may be NULL */
    int64_t frame_limit;        /* the most pairs to score, after skipping; 0 means all */
    bool match_depth;           /* shift the samples of shallower inputs up to the greatest depth */
    FoveaProgressCallback on_progress;
    void *opaque;
} FoveaJobParams;

#define FOVEA_JOB_PARAMS_INIT {.struct_size = sizeof(FoveaJobParams)}

/* Opens the inputs and checks that they match. On a pipe, it waits for the first frame. */
FOVEA_API FoveaStatus fovea_job_open(FoveaJob **job, const FoveaJobParams *params,
                                     FoveaError *error);
/* Closes the inputs and the contexts, and clears the pointer. */
FOVEA_API void fovea_job_close(FoveaJob **job);

/* The context that scores an encode, which the job owns; NULL past the last encode. */
FOVEA_API FoveaContext *fovea_job_context(FoveaJob *job, int encode);
FOVEA_API const FoveaInputInfo *fovea_job_reference(const FoveaJob *job);
FOVEA_API const FoveaInputInfo *fovea_job_encode(const FoveaJob *job, int encode);
/* The format in which the frames are scored. */
FOVEA_API const FoveaFormat *fovea_job_format(const FoveaJob *job);

/* Reads and scores all frames, once. If an input fails or the job is cancelled
 * (FOVEA_ERR_CANCELLED), the frames before that point still get all their scores. */
FOVEA_API FoveaStatus fovea_job_run(FoveaJob *job, FoveaError *error);
/* Makes fovea_job_run() stop soon, even on a silent pipe. Safe on any thread and in a signal
 * handler. */
FOVEA_API void fovea_job_cancel(FoveaJob *job);
/* How far the job has come. */
FOVEA_API const FoveaProgress *fovea_job_progress(const FoveaJob *job);

/* A layout as people write it, such as "4:2:0". */
FOVEA_API const char *fovea_layout_name(FoveaLayout layout);

#ifdef __cplusplus
}
#endif

#endif
