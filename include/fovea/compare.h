/* Answers about a set of encodes: which rungs to keep, what changed since a baseline, and whether
 * all of it passes.
 *
 * The set is a FoveaReportParams with `runs`, so each answer is the one that a report shows.
 * `encode` is an index into `runs`, and `ladder` one of fovea_ladder_name(). A NULL `score` means
 * the first main score that ranks encodes. Thread-safe, as report.h is. */
#ifndef FOVEA_COMPARE_H
#define FOVEA_COMPARE_H

#include "report.h"
#include "request.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The name of the value that stands for a whole clip where no pooling is named. For most scores
 * this is the score's own name, and its mean is used. Where the metric defines an aggregate for the
 * clip, it is that aggregate's name, such as "cvvdp_jod" for "cvvdp". NULL if the set is not valid.
 */
FOVEA_API const char *fovea_clip_score(const FoveaReportParams *set, const char *score);

/* Ladders are numbered in the order of their first rungs. The encodes that name none form one too,
 * whose name is NULL. False past the last. */
FOVEA_API bool fovea_ladder_name(const FoveaReportParams *set, int ladder, const char **name);

typedef enum FoveaPlace {
    FOVEA_PLACE_UNKNOWN,    /* it lacks a bitrate or a finite score, or frames that others have */
    FOVEA_PLACE_ON_HULL,    /* a corner of the convex hull of quality over bitrate */
    FOVEA_PLACE_UNDER_HULL, /* a mix of two other rungs does as well with no more bits */
    FOVEA_PLACE_DOMINATED,  /* a single rung does */
} FoveaPlace;

typedef struct FoveaRungMark {
    FoveaPlace place;
    int dominated_by; /* the index of the best rung that has no more bits, or -1 */
} FoveaRungMark;

/* "on", "under" or "dominated"; NULL for an unknown place. */
FOVEA_API const char *fovea_place_name(FoveaPlace place);
/* "pareto" or "hull"; NULL past the last. */
FOVEA_API const char *fovea_curve_name(FoveaCurve curve);

/* These two take plain numbers. `marks` gets one entry for each rung. */
FOVEA_API FoveaStatus fovea_hull(const FoveaLadder *ladder, FoveaRungMark *marks);
FOVEA_API FoveaStatus fovea_bd_rate_on(FoveaCurve curve, const FoveaLadder *anchor,
                                       const FoveaLadder *ladder, FoveaBdRate *result);

/* Marks each encode within its ladder. `marks` gets one entry for each. Like BD-rates, it goes by
 * fovea_clip_score(). */
FOVEA_API FoveaStatus fovea_mark_rungs(const FoveaReportParams *set, const char *score,
                                       FoveaRungMark *marks);
/* As fovea_compare_ladders(), but with the kind of curve that the set names. */
FOVEA_API FoveaStatus fovea_anchor_bd_rate(const FoveaReportParams *set, const char *score,
                                           int index, FoveaBdRate *result);

/* The bitrate at which a ladder's curve reaches a score. Start from FOVEA_CROSSING_INIT. */
typedef struct FoveaCrossing {
    size_t struct_size;
    const char *score;
    FoveaPooling pooling;
    double value;
    double bitrate; /* NAN if the curve does not cross the value; nothing is extrapolated */
    char note[512]; /* why there is no figure, and which rungs were left out; or "" */
} FoveaCrossing;

#define FOVEA_CROSSING_INIT {.struct_size = sizeof(FoveaCrossing)}

/* Asks for the bitrates at a score. `text` is NAME[.POOL]=NUMBER. Unlike a gate, a target fails
 * no encode. */
FOVEA_API FoveaStatus fovea_criteria_add_target(FoveaCriteria *criteria, const char *text,
                                                FoveaError *error);
/* For target `index` of the set's criteria; FOVEA_END past the last. */
FOVEA_API FoveaStatus fovea_bitrate_at(const FoveaReportParams *set, int ladder, int index,
                                       FoveaCrossing *crossing);

/* Fails, and says how, if two runs differ in their reference, its filter or its crop, the part
 * of it that was scored, the size, the scaler, the subsampling, a model or a metric's options. What
 * either does not know is not compared. */
FOVEA_API FoveaStatus fovea_check_alike(const FoveaRun *a, const FoveaRun *b, FoveaError *error);

/* The baseline's run of the same name, or NULL. Paths match by as many of their last parts as
 * agree, with or without the extension. A lone encode matches a lone baseline by any name. */
FOVEA_API const FoveaRun *fovea_find_baseline(const FoveaReportParams *set, int encode);

/* How an encode differs from its baseline. Start from FOVEA_CHANGE_INIT. */
typedef struct FoveaChange {
    size_t struct_size;
    double before, after;   /* the pooled score; NAN where there is none */
    double bitrate_percent; /* more bits than before; NAN if either bitrate is unknown */
    bool comparable;        /* otherwise gates on the change fail */
    char note[512];         /* why the two runs are not alike, or "" */
} FoveaChange;

#define FOVEA_CHANGE_INIT {.struct_size = sizeof(FoveaChange)}

/* FOVEA_END if the encode has no baseline. */
FOVEA_API FoveaStatus fovea_change(const FoveaReportParams *set, int encode, const char *score,
                                   FoveaPooling pooling, FoveaChange *change);
/* A ladder against the baseline's ladder of that name, or else against its rungs' own baselines.
 * FOVEA_END without a baseline, past the last ladder, or if the score has no direction. */
FOVEA_API FoveaStatus fovea_baseline_bd_rate(const FoveaReportParams *set, const char *score,
                                             int ladder, FoveaBdRate *result);

/* Check `index` of one encode: the set's `gates`, then its criteria. FOVEA_END past the last. */
FOVEA_API FoveaStatus fovea_judge_encode(const FoveaReportParams *set, int encode, int index,
                                         FoveaVerdict *verdict);
/* Check `index` of the gates on BD-rates. Each judges every ladder against the baseline, or without
 * one against the first ladder, and fails where there is no figure. FOVEA_END past the last. */
FOVEA_API FoveaStatus fovea_judge_ladders(const FoveaReportParams *set, int index,
                                          FoveaVerdict *verdict);
/* Whether a gate of these criteria would accept this coverage. Either may be NULL. */
FOVEA_API bool fovea_covers_enough(const FoveaCriteria *criteria, const FoveaCoverage *coverage);
/* Whether an encode is complete and meets all of its checks. */
FOVEA_API bool fovea_encode_passes(const FoveaReportParams *set, int encode);
/* Whether all encodes and ladders do. */
FOVEA_API bool fovea_passes(const FoveaReportParams *set);
/* The passing encode with the least known bitrate, in a ladder or, with -1, in any; or -1. */
FOVEA_API int fovea_smallest_passing(const FoveaReportParams *set, int ladder);

/* Adds to `request` each metric that a gate or target names, as "ssim=0.9" does, and that the
 * request lacks. */
FOVEA_API FoveaStatus fovea_criteria_request_metrics(const FoveaCriteria *criteria,
                                                     FoveaRequest *request, FoveaError *error);

#ifdef __cplusplus
}
#endif

#endif
