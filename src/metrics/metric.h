/* The interface that every metric implements. docs/contributing/metrics.md explains how to add one,
 * and the terms that the metrics' code uses.
 *
 * A metric works in two steps. Measuring turns pictures into a struct of totals, on the CPU or on a
 * device, and every back end gives the same bytes. Finishing turns totals into scores. It runs on
 * the host, and is the same code for all back ends. */
#ifndef FV_METRICS_METRIC_H
#define FV_METRICS_METRIC_H

#include "device/plan.h"
#include "fovea/catalog.h"
#include "kernel/tier.h"
#include "metrics/option.h"
#include "ops/colour/recipe.h"
#include "ops/operation.h"
#include "util/arena.h"
#include "util/common.h"
#include "util/plane.h"

enum { MAX_VARIANTS = 4, MAX_SHARED_ENCODES = 8 };

typedef enum Rank { HIGHER_IS_BETTER, LOWER_IS_BETTER, UNRANKED } Rank;

typedef struct Output {
    const char *name;      /* in logs; NULL ends a table */
    const char *long_name; /* in model files, or NULL */
    const char *needs;     /* boolean options that must be set, space-separated, or NULL */
    bool chroma;           /* absent for 4:0:0, or if halving leaves no chroma */
    bool stored_chroma;    /* absent only for 4:0:0, as odd sizes round up */
    bool aggregate;        /* one value for the clip, not one per frame */
    bool late;             /* its column follows those of all metrics, as in libvmaf */
    bool plain;            /* never takes a suffix */
    bool exclusive;        /* `plain`, and only one request may have it */
    Rank rank;
    const char *help;
} Output;

/* A map that a metric offers: where in the picture its score comes from. Its scale is fixed, so
 * that maps of different frames and encodes can be compared, and starts at 0, for no damage. */
typedef struct MapInfo {
    const char *name; /* unique among all metrics; NULL ends a table */
    const char *help; /* what it shows */
    const char *unit;
    double peak; /* the top of its scale; values may exceed it */
} MapInfo;

/* One metric at one format. Its variants are option sets that share one measurement, such as VMAF
 * and VMAF NEG. Nothing here changes after `init`, so any number of threads may measure at once. */
typedef struct Pass {
    /* Set by the engine. */
    FoveaFormat format;
    int variants;
    const void *options[MAX_VARIANTS];
    FoveaColour colour[2]; /* by Side, as tagged; zero unless the metric `reads_colour` */
    FoveaRatio frame_rate; /* 0 if unknown, or unless the metric `reads_frame_rate` */
    /* If set, the totals also carry values per pixel, and `finish` hands each of the metric's
     * `maps` to `Sink.map`. It changes no score. */
    bool wants_maps;
    void *dsp;   /* `dsp_size` bytes, filled by `init_dsp` */
    void *state; /* `state_size` bytes, zeroed, for `init` to fill */

    /* Set by `init`. */
    size_t totals_size;
    size_t scratch_size;    /* working memory of one `measure` call */
    int history;            /* earlier frames that it reads, up to MAX_HISTORY */
    bool needs_denormals;   /* if set, it avoids devices that flush them to zero */
    const char *map_folder; /* where its maps are to be stored, or NULL */
    /* Optional: an operation that the engine applies to each picture first; set its `operation` and
     * `params`. Earlier frames are then available only as its output, and `history` may be up to
     * MAX_PREPARED_HISTORY. */
    StepRequest input;
    /* If set, the history before the clip's start is the start played backwards: frame n stands in
     * for frame -n. No frame is then measured until `history` more have come. On a device, this
     * holds only for fv_plan_whole_history(). */
    bool mirrors_start;
    /* For the log, or empty: how it reads colour, and the display that its scores assume. */
    ColourText colour_used;
    char display[128];

    Step steps[2]; /* by Side: `input`, which the engine opens after `init` */
} Pass;

/* The pictures that one `measure` call reads. Index 0 is the frame being scored, and index n (its
 * age) the one n frames earlier. Before the clip's start, the first frame stands in, unless the
 * pass has `mirrors_start` set. */
typedef struct Frames {
    Image ref[1 + MAX_HISTORY];
    Image dis[1 + MAX_HISTORY];
    const void *prepared[2][1 + MAX_PREPARED_HISTORY]; /* by Side: the outputs of its steps */
    int64_t index; /* of the frame being scored; a pass that is `reference_only` may not use it */
} Frames;

enum { MAX_CLIP_OUTPUTS = 8 };

/* A metric's scores for a whole clip. */
typedef struct ClipScores {
    FoveaFormat format;
    int64_t frames, count;                  /* in the clip, and of those that the metric saw */
    const double *scores[MAX_CLIP_OUTPUTS]; /* by output; NULL if it has no column */
} ClipScores;

/* A value for each pixel, or for each pixel of a smaller scale. Rows follow each other. */
typedef struct Map {
    const char *name;
    const float *values;
    int width, height;
    double peak; /* the value at the top of its scale, which starts at 0 */
} Map;

static inline Map map_of(const MapInfo *info, const float *values, int width, int height)
{
    return (Map){info->name, values, width, height, info->peak};
}

/* Takes a pass's scores, maps and warnings. */
typedef struct Sink Sink;
struct Sink {
    /* `output` indexes the metric's table. A value for an output that is switched off is dropped,
     * and `frame` is ignored for an aggregate. */
    void (*emit)(Sink *sink, int variant, int output, int64_t frame, double value);
    /* A warning with the same text is given once per run, so leave frame numbers out. */
    void (*warn)(Sink *sink, const char *code, const char *message);
    FoveaError *error;
    /* The map need not outlive the call. */
    void (*map)(Sink *sink, int variant, int64_t frame, const Map *map);
};

typedef struct Metric {
    const char *name;
    const char *short_name; /* also accepted in requests, or NULL */
    const char *help;
    const Option *options;
    const Output *outputs;
    const MapInfo *maps; /* or NULL */
    size_t options_size, dsp_size, state_size;

    int min_side;        /* checked by the engine; `init` may refuse more */
    int device_min_side; /* below it, the metric runs on the CPU; 0 means `min_side` */
    bool every_frame;    /* sees the frames that subsampling skips */
    bool reference_only; /* never reads the distorted picture */
    bool for_hdr;        /* its scores are valid for PQ and HLG */
    bool reads_colour, reads_frame_rate;

    /* Optional. Refuses values that a range in the option table cannot rule out. It runs when the
     * metric is requested, before the format is known. */
    FoveaStatus (*check)(const void *options, FoveaError *error);
    /* Optional. Whether Cb and Cr are read, if the format has them; by default they are not. */
    bool (*reads_chroma)(const void *options);
    /* Optional. How many frames before and after a frame its scores depend on; by default, none. */
    FoveaReach (*reach)(const void *options, FoveaRatio frame_rate);
    /* Optional. Whether two option sets can be variants of one pass; by default they cannot. */
    bool (*can_share)(const void *a, const void *b);

    /* Fills a struct that holds nothing but function pointers: first with scalar code, then by
     * rising instruction set. Tests swap single entries, so each must work beside any others. */
    void (*init_dsp)(void *dsp, const FoveaFormat *format, unsigned cpu_flags);
    /* Checks the format and builds tables. `close`, which is optional, follows it even on failure.
     * Messages leave out the metric's name, which the engine adds. */
    FoveaStatus (*init)(Pass *pass, FoveaError *error);
    void (*close)(Pass *pass);

    /* `scratch` is uninitialised and `totals` zeroed; both start on a cache line. */
    void (*measure)(const Pass *pass, const Frames *frames, void *scratch, void *totals);
    /* Optional. The same for up to MAX_SHARED_ENCODES encodes of one reference picture, in the same
     * scratch: `frames` and `totals` have `count` entries. The reference's side is done once. */
    void (*measure_encodes)(const Pass *pass, const Frames *frames, int count, void *scratch,
                            void *const *totals);
    /* The same on a device: adds the buffers and launches that fill `totals`, which start zeroed.
     * `module` names the kernels, as in the folder's meson.build. */
    const char *module;
    void (*plan)(const Pass *pass, Plan *plan, Buffer totals);

    /* Emits scores. Without `memory_size`, frames are finished on any thread, in any order, and
     * `memory` is NULL. With it, they come in order, with that many bytes, zeroed at first, to
     * carry from frame to frame; a score may then be emitted some frames late. */
    size_t memory_size;
    FoveaStatus (*finish)(const Pass *pass, void *memory, int64_t frame, const void *totals,
                          Sink *sink);
    /* Optional. Emits the scores that are still due at the end of a clip of `frames` frames, which
     * is at least 1. */
    FoveaStatus (*flush)(const Pass *pass, void *memory, int64_t frames, Sink *sink);
    /* Optional. Computes the aggregates that follow from the per-frame scores alone, indexed by
     * output. It also runs on a clip that was scored in pieces and joined. These outputs take no
     * suffix. */
    void (*summarise)(const ClipScores *clip, double *aggregates);

    /* For the device self-test and the test suite: option sets, as "key=value:key=value", that
     * between them reach every function and kernel, ending with NULL; and a small size at which
     * they all work in 4:2:0 and give telling scores. */
    const char *const *test_options;
    int test_width, test_height;
} Metric;

/* A `can_share` for metrics whose options never touch the shared work. */
static inline bool always_share(const void *a, const void *b)
{
    (void)a;
    (void)b;
    return true;
}

/* A `reads_chroma` for metrics that read chroma whatever their options. */
static inline bool always_reads_chroma(const void *options)
{
    (void)options;
    return true;
}

/* Every metric of this build, ending with NULL. */
extern const Metric *const fv_metrics[];

/* By name or short name; NULL if there is none. */
const Metric *fv_metric_find(const char *name);
/* The metric that provides a model's feature, and the index of that output; NULL if none does. */
const Metric *fv_metric_providing(const char *feature, int *output);

#endif
