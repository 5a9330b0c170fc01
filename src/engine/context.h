/* The context's insides.
 *
 * Each metric that is asked for, with its options, becomes an instance (request.c). Instances that
 * can share one measurement are grouped into a meter (configure.c), which is placed on the CPU or
 * on the device (placement.c). The pipeline takes every frame through the meters, and publish.c
 * stores their scores and predicts the models. */
#ifndef FV_ENGINE_CONTEXT_H
#define FV_ENGINE_CONTEXT_H

#include <stdatomic.h>

#include "device/runner.h"
#include "engine/engine.h"
#include "engine/memo.h"
#include "engine/numbering.h"
#include "engine/warnings.h"
#include "fovea/fovea.h"
#include "metrics/pass.h"

enum { MAX_NAME = 256, MAX_INSTANCES = 1024 };
/* A frame's pictures: the pair by Side, then, for RGB, its conversion to Y'CbCr. */
enum { FIRST_CONVERTED = 2, FRAME_PICTURES = 4 };
enum { NO_COLUMN = -1, AGGREGATE_COLUMN = -2 };

/* A metric with one set of options. */
typedef struct Instance {
    const Metric *metric;
    void *options;
    char suffix[MAX_NAME];
    char given_options[512]; /* for FoveaPlacement.options */
    bool hidden;             /* feeds a model only, since another instance has its names */
    bool needs_device;       /* was asked for by a name such as vif_cuda */
    int request;             /* which fovea_add_metric() first asked for it, from 1; or 0 */

    /* Once configured. */
    int meter;
    FoveaScores *table;
    int *columns; /* by output */
} Instance;

/* A model, and where its inputs and outputs are. */
typedef struct Predictor {
    FoveaModel *model;
    struct {
        int instance, output;
    } inputs[FOVEA_MAX_FEATURES];
    int *columns;
    double *outputs;
} Predictor;

/* One measurement that is made of every frame: a metric's pass, and where it runs. */
typedef struct Meter {
    const Metric *metric;
    Pass pass;
    const Instance *instances[MAX_VARIANTS];
    void *memory; /* for a metric that finishes in order */
    bool on_device;
    Buffer device_totals;
    int preparations[2]; /* on the CPU, by Side: where in the ring its steps' outputs are */
    uint64_t memo_kind;  /* 0 unless siblings can share its totals */
} Meter;

typedef struct Pipeline Pipeline;
typedef enum Phase { PHASE_SETUP, PHASE_RUNNING, PHASE_FLUSHED, PHASE_FAILED } Phase;

typedef struct OptionDefault {
    char metric[32], key[32], value[32];
    bool for_models; /* or else for metrics that are asked for by name */
} OptionDefault;

struct FoveaContext {
    FoveaParams params; /* with its defaults filled in, and strings of our own */
    char backend[16], forbidden_backends[128];
    unsigned cpu_flags;
    Phase phase;
    FoveaStatus failure;
    FoveaError error;
    Warnings warnings;
    FoveaEngine *engine;
    Memo *memo; /* shared with its siblings */

    Instance *instances;
    int instance_count, request_count;
    Predictor *predictors;
    int predictor_count;
    OptionDefault defaults[8];
    int default_count;

    FoveaFormat format;
    FoveaColour colour[2]; /* by Side */
    FoveaRatio frame_rate;
    int planes; /* that the meters read: 1 or 3 */
    Meter *meters;
    int meter_count;
    SharedDevice *device; /* or NULL */
    Plan *plan;
    Pipeline *pipeline;

    Numbering numbering;
    FoveaScores *scores, *hidden_scores;
    _Atomic int64_t final_frames; /* those whose scores are all stored */
    int64_t received_frames;
};

/* Whether subsampling leaves out a frame that has been sent. */
static inline bool is_skipped(const FoveaContext *ctx, int64_t frame)
{
    const unsigned step = ctx->params.subsample;
    return step > 1 && fv_frame_number(&ctx->numbering, frame) % step != 0;
}

static inline bool reads_conversion(const FoveaContext *ctx, const Metric *metric)
{
    return ctx->colour[SIDE_REF].matrix == FOVEA_MATRIX_RGB && !metric->reads_colour;
}

/* Which of a frame's pictures a metric reads for one side. */
static inline int picture_for(const FoveaContext *ctx, const Metric *metric, Side side)
{
    return (int)side + (reads_conversion(ctx, metric) ? FIRST_CONVERTED : 0);
}

/* Whether a meter's frames must be finished one by one, in order. */
static inline bool finishes_in_order(const Meter *meter)
{
    return meter->metric->memory_size || meter->pass.map_folder;
}

/* Pinned if a device is in use. */
static inline BufferPool *fv_host_pool(const FoveaContext *ctx)
{
    return ctx->device ? &ctx->device->pools[FOVEA_MEMORY_HOST] : &ctx->engine->pool;
}

/* context.c: if `status` is a failure, the context stays failed from now on. Returns `status`. */
FoveaStatus fv_keep_failure(FoveaContext *ctx, FoveaStatus status);

/* configure.c: as fovea_configure_like(), for pictures that have been checked. */
FoveaStatus fv_configure(FoveaContext *ctx, const FoveaPicture pair[2]);
/* How many planes of a picture like this the requests read: 1 or 3. */
int fv_planes_read(const FoveaContext *ctx, const FoveaPicture *picture);
/* Undoes configuring, apart from the columns. */
void fv_unconfigure(FoveaContext *ctx);
/* Refuses tags that a metric reads, and that are not those for which it was set up. */
FoveaStatus fv_check_tags(FoveaContext *ctx, const FoveaPicture pair[2]);
/* Refuses a picture on a device unless scoring runs on one. */
FoveaStatus fv_check_memory(FoveaContext *ctx, const FoveaPicture pair[2]);

/* placement.c: opens a device if one is wanted and works, and plans the meters that it takes. */
FoveaStatus fv_place_meters(FoveaContext *ctx, bool pictures_on_device);
/* Warns of the context's error, and moves every meter to the CPU. There must be no pipeline. */
void fv_leave_device(FoveaContext *ctx);

/* summary.c: as fovea_scores_summarise(), for a clip whose first frame has the number `first`. */
FoveaStatus fv_summarise(FoveaScores *scores, const FoveaFormat *format, int64_t first,
                         int64_t frames);

/* publish.c */
FoveaStatus fv_create_columns(FoveaContext *ctx);
FoveaStatus fv_finish_meter(FoveaContext *ctx, const Meter *meter, int64_t frame,
                            const void *totals, FoveaError *error);
/* Predicts the frames before `finished` whose features are complete. One call at a time. */
FoveaStatus fv_publish(FoveaContext *ctx, int64_t finished, FoveaError *error);
/* The same after the last frame, with what the meters held back. */
FoveaStatus fv_publish_rest(FoveaContext *ctx, int64_t frames, FoveaError *error);

#endif
