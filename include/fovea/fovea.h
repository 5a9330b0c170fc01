/* The scoring context.
 *
 *   fovea_open, then fovea_add_model and fovea_add_metric,
 *   fovea_send for each pair of pictures, fovea_flush,
 *   read fovea_scores, fovea_close.
 *
 * One thread at a time may use a context, unless a function says otherwise. Contexts are
 * independent. After a failure, fovea_error() says why; a failure while scoring is final, and the
 * scores made before it stay readable. */
#ifndef FOVEA_FOVEA_H
#define FOVEA_FOVEA_H

#include "catalog.h"
#include "common.h"
#include "model.h"
#include "picture.h"
#include "scores.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct FoveaContext FoveaContext;

/* An engine owns threads, devices and buffers. Each context has one: its own, its sibling's, or one
 * that the program keeps over many contexts and jobs, so that a GPU starts only once. Thread-safe.
 */
typedef struct FoveaEngine FoveaEngine;

/* Start from FOVEA_ENGINE_PARAMS_INIT. */
typedef struct FoveaEngineParams {
    size_t struct_size;
    int threads; /* for all its contexts and jobs together; as in FoveaParams */
} FoveaEngineParams;

#define FOVEA_ENGINE_PARAMS_INIT {.struct_size = sizeof(FoveaEngineParams)}

/* `params` may be NULL. Threads and devices start when a context first needs them. */
FOVEA_API FoveaStatus fovea_engine_open(FoveaEngine **engine, const FoveaEngineParams *params,
                                        FoveaError *error);
/* Clears the pointer. The engine lasts until its contexts and jobs are closed too, and so must any
 * `device_context` that one of them named. */
FOVEA_API void fovea_engine_close(FoveaEngine **engine);
/* How many cores this process may use, by its affinity and its container's quota. */
FOVEA_API int fovea_core_count(void);

/* Start from FOVEA_PARAMS_INIT; zero is the default of every field. */
typedef struct FoveaParams {
    size_t struct_size;
    /* "auto" (or NULL), "cpu", "scalar", "cuda", "sycl", "hip", "metal", "opencl" or "emu". A named
     * back end that is missing or fails its self-test is an error; "auto" moves on to the CPU. */
    const char *backend;
    const char *forbidden_backends; /* space-separated names that "auto" leaves alone */
    int device;                     /* index among the back end's devices */
    void *device_context;           /* a CUcontext to use instead of the device's primary one */
    /* 0: one per allowed core. 1: no thread is started, and the work happens inside the calls. */
    int threads;
    unsigned subsample;      /* score every Nth frame */
    unsigned cpu_mask;       /* forbidden instructions: 1 all, 8 AVX2, 16 or 32 AVX-512, 64 VNNI */
    int64_t expected_frames; /* if known; "auto" keeps a job that is too short on the CPU */
    FoveaWarningCallback on_warning;
    void *opaque;
    /* A context that scores another encode of the same reference. They share one engine, and what
     * depends on the reference alone is uploaded or computed once per FoveaPicture.id. Either may
     * be closed first. */
    const FoveaContext *sibling;
    FoveaEngine *engine; /* its thread count replaces `threads`; NULL means a private one */
} FoveaParams;

#define FOVEA_PARAMS_INIT {.struct_size = sizeof(FoveaParams)}

/* `params` may be NULL. No device is touched before the format is known. */
FOVEA_API FoveaStatus fovea_open(FoveaContext **ctx, const FoveaParams *params, FoveaError *error);
/* Abandons pending work, releases the pictures that it holds and clears the pointer. */
FOVEA_API void fovea_close(FoveaContext **ctx);
FOVEA_API const char *fovea_error(const FoveaContext *ctx);

/* Asks for a model's outputs, and for all outputs of the metrics that it needs. The context keeps
 * its own reference to the model. */
FOVEA_API FoveaStatus fovea_add_model(FoveaContext *ctx, FoveaModel *model);
/* Asks for a model's metrics, without its outputs. */
FOVEA_API FoveaStatus fovea_add_model_features(FoveaContext *ctx, const FoveaModel *model);
/* Sets an option of `metric` for the models added later, unless they set it themselves. */
FOVEA_API FoveaStatus fovea_set_model_default(FoveaContext *ctx, const char *metric,
                                              const char *key, const char *value);
/* The same for later calls of fovea_add_metric(). Such an option does not show in output names. */
FOVEA_API FoveaStatus fovea_set_metric_default(FoveaContext *ctx, const char *metric,
                                               const char *key, const char *value);
/* How many models' outputs have been asked for. */
FOVEA_API int fovea_model_count(const FoveaContext *ctx);
/* Asks for a metric. A back end's name as a suffix, as in "vif_cuda", insists on that back end. */
FOVEA_API FoveaStatus fovea_add_metric(FoveaContext *ctx, const char *name,
                                       const FoveaOption *options, size_t option_count);
/* Whether anything asked for so far reads Cb and Cr. */
FOVEA_API bool fovea_needs_chroma(const FoveaContext *ctx);
/* The widest reach of what has been asked for so far, in a clip of this rate, which may be 0. */
FOVEA_API FoveaReach fovea_reach(const FoveaContext *ctx, FoveaRatio frame_rate);

/* Fixes the format: checks size limits, opens the device and creates the columns. Nothing can be
 * added afterwards. The first fovea_send() does this if the caller has not. */
FOVEA_API FoveaStatus fovea_configure(FoveaContext *ctx, const FoveaFormat *format);
/* The same, and also fixes each side's colour and the reference's frame rate, for the metrics that
 * read them. The two pictures are like those that will be sent, but need no samples. */
FOVEA_API FoveaStatus fovea_configure_like(FoveaContext *ctx, const FoveaPicture *reference,
                                           const FoveaPicture *distorted);

/* Lends a writable planar picture of the configured format from the context's pool, with chroma
 * only if that is needed. Host pictures are pinned when a GPU is in use, and their rows follow each
 * other without padding. `picture` starts from FOVEA_PICTURE_INIT; send it or release it before
 * fovea_close(). Thread-safe. */
FOVEA_API FoveaStatus fovea_picture_get(FoveaContext *ctx, FoveaMemory memory,
                                        FoveaPicture *picture);
/* Copies a planar host picture into a device picture, and waits for the copy. */
FOVEA_API FoveaStatus fovea_picture_upload(FoveaContext *ctx, const FoveaPicture *device,
                                           const FoveaPicture *host);

/* Submits the next pair, waiting while the pipeline is full. Frames are numbered from 0. On success
 * the context releases both pictures when it is done; otherwise they stay the caller's. */
FOVEA_API FoveaStatus fovea_send(FoveaContext *ctx, const FoveaPicture *reference,
                                 const FoveaPicture *distorted);
/* The same, but returns FOVEA_AGAIN instead of waiting for other threads. */
FOVEA_API FoveaStatus fovea_try_send(FoveaContext *ctx, const FoveaPicture *reference,
                                     const FoveaPicture *distorted);
/* As fovea_send(), for a caller that numbers the frames; fovea_send() then goes on from `frame`.
 * The first may have any number. A temporal metric, such as VMAF's motion, takes it for the clip's
 * start and needs the rest in order; without one, any order will do. A frame that is sent again
 * keeps its first scores, with a warning. A log pools from the lowest number. */
FOVEA_API FoveaStatus fovea_send_at(FoveaContext *ctx, int64_t frame, const FoveaPicture *reference,
                                    const FoveaPicture *distorted);
/* Waits until the pairs sent so far are measured. Temporal scores may still need later frames. */
FOVEA_API FoveaStatus fovea_wait(FoveaContext *ctx);
/* Ends the clip and waits for all scores. */
FOVEA_API FoveaStatus fovea_flush(FoveaContext *ctx);

/* Gives the next frame whose scores are all final, without waiting: FOVEA_AGAIN if there is none
 * yet, FOVEA_END after the last one. Using it is optional, as the table keeps every score. */
FOVEA_API FoveaStatus fovea_receive(FoveaContext *ctx, int64_t *frame);
/* The context's table, which lives until fovea_close(). Callers may add columns of their own. */
FOVEA_API FoveaScores *fovea_scores(FoveaContext *ctx);

/* For predicting a model that was not added, or from imported scores: stores the table's column for
 * each of its features, given their options, or returns FOVEA_ERR_NOT_FOUND. Thread-safe. */
FOVEA_API FoveaStatus fovea_find_features(FoveaContext *ctx, const FoveaModel *model, int *columns);
/* fovea_model_predict(), with any warning about a stand-in recorded in the context. Thread-safe. */
FOVEA_API void fovea_predict(FoveaContext *ctx, const FoveaModel *model, const double *features,
                             double *outputs);

/* Fills `warning` with warning `index`, or returns FOVEA_END. Its text lives as long as `ctx`. */
FOVEA_API FoveaStatus fovea_warning(const FoveaContext *ctx, int index, FoveaWarning *warning);
/* Records a warning of the caller's beside the library's, unless it repeats one. Thread-safe. */
FOVEA_API void fovea_warn(FoveaContext *ctx, const char *code, const char *message);
/* Notes are kept in the same way, but state mere facts, such as why a score is null. They do not go
 * to `on_warning`, and fail no strict run. */
FOVEA_API FoveaStatus fovea_get_note(const FoveaContext *ctx, int index, FoveaWarning *note);
FOVEA_API void fovea_note(FoveaContext *ctx, const char *code, const char *message);

/* Where a metric runs, once configured. */
typedef struct FoveaPlacement {
    size_t struct_size;
    const char *metric;
    const char *suffix;  /* of its output names; "" with default options */
    const char *backend; /* "cpu", "scalar", "cuda", ... */
    const char *device;  /* the device's name, or the instruction set */
    /* The options that it was given, as KEY=VALUE:KEY=VALUE, without those that are at their
     * default or only add outputs. It is NULL for a run whose log does not state them. */
    const char *options;
} FoveaPlacement;

/* Returns FOVEA_END past the last metric. */
FOVEA_API FoveaStatus fovea_placement(const FoveaContext *ctx, int index,
                                      FoveaPlacement *placement);

/* The outcome of a self-test for one metric. The library owns this struct, so it may grow. */
typedef struct FoveaSelfTestResult {
    const char *device;
    const char *metric;
    int cases;
    const char *failure; /* NULL if all cases gave the same bits */
} FoveaSelfTestResult;

typedef void (*FoveaSelfTestCallback)(void *opaque, const FoveaSelfTestResult *result);

/* Compares every metric with plain C over many sizes, depths and pictures, which takes some
 * seconds. `params` names "cpu" or a device's back end, and its `opaque` goes to `report`. */
FOVEA_API FoveaStatus fovea_self_test(const FoveaParams *params, FoveaSelfTestCallback report,
                                      FoveaError *error);

#ifdef __cplusplus
}
#endif

#endif
