/* A table of scores: one named column per output, one row per frame.
 *
 * A context fills one. Callers may also build their own, to merge or import scores. All functions
 * are thread-safe, and returned names live as long as the table. */
#ifndef FOVEA_SCORES_H
#define FOVEA_SCORES_H

#include "common.h"
#include "picture.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct FoveaScores FoveaScores;

typedef enum FoveaPooling {
    FOVEA_POOL_MIN,
    FOVEA_POOL_MAX,
    FOVEA_POOL_MEAN,
    FOVEA_POOL_HARMONIC_MEAN, /* n / sum(1 / (score + 1)) - 1 */
    FOVEA_POOL_P1,            /* percentiles interpolate linearly between ranks */
    FOVEA_POOL_P5,
    FOVEA_POOL_MEDIAN,
    FOVEA_POOL_STDDEV, /* of the population */
    FOVEA_POOL_P95,
    FOVEA_POOL_P99,
} FoveaPooling;

/* The key of a pooling method in logs, such as "harmonic_mean"; NULL past the last method. */
FOVEA_API const char *fovea_pooling_name(FoveaPooling method);

/* Only frames whose index is a multiple of `subsample` are pooled and logged; 0 means 1. */
FOVEA_API FoveaScores *fovea_scores_create(unsigned subsample);
FOVEA_API void fovea_scores_destroy(FoveaScores **scores);
FOVEA_API unsigned fovea_scores_subsample(const FoveaScores *scores);

/* Returns the index of the column `name`, adding it if it is new, or a negative FoveaStatus.
 * `long_name`, which may be NULL, is libvmaf's second name for it. */
FOVEA_API int fovea_scores_add_column(FoveaScores *scores, const char *name, const char *long_name);
/* Returns the index of the column with this name or long name, or FOVEA_ERR_NOT_FOUND. */
FOVEA_API int fovea_scores_find(const FoveaScores *scores, const char *name);
FOVEA_API int fovea_scores_columns(const FoveaScores *scores);
FOVEA_API const char *fovea_scores_name(const FoveaScores *scores, int column);

/* What a column holds. Start from FOVEA_COLUMN_INFO_INIT. */
typedef struct FoveaColumnInfo {
    size_t struct_size;
    const char *metric, *output; /* as in the catalog; NULL for a model's score */
    int direction;  /* 1 if higher is better, -1 if lower is, 0 if it does not rank encodes */
    int main_place; /* the main scores are listed by this, rising; 0 for any other score */
    bool requested; /* for its own sake, and not only as a part or an input of a model */
    bool aggregate; /* the output has one value for the clip, and no column */
} FoveaColumnInfo;

#define FOVEA_COLUMN_INFO_INIT {.struct_size = sizeof(FoveaColumnInfo)}

/* Describes a score by its name alone. A name that is no metric's output counts as a model's score.
 */
FOVEA_API FoveaStatus fovea_score_info(const char *name, FoveaColumnInfo *info);
/* A context describes the columns that it makes; any other starts with fovea_score_info().
 * FOVEA_END if there is no such column. */
FOVEA_API FoveaStatus fovea_scores_column_info(const FoveaScores *scores, int column,
                                               FoveaColumnInfo *info);
FOVEA_API FoveaStatus fovea_scores_describe(FoveaScores *scores, int column,
                                            const FoveaColumnInfo *info);
/* The name of main score `index`, or NULL past the last. A context's are each model's score, and
 * then the first output of each metric that was asked for by name. A table that marks none has its
 * first model's score, or else its first column. */
FOVEA_API const char *fovea_scores_main(const FoveaScores *scores, int index);

/* One more than the highest frame index that holds a score. */
FOVEA_API int64_t fovea_scores_frames(const FoveaScores *scores);
FOVEA_API FoveaStatus fovea_scores_set(FoveaScores *scores, int column, int64_t frame,
                                       double value);
/* FOVEA_AGAIN if that cell is empty. */
FOVEA_API FoveaStatus fovea_scores_get(const FoveaScores *scores, int column, int64_t frame,
                                       double *value);
/* These two take the first `rows` frames that subsampling keeps. Reading gives NAN for an empty
 * cell, and returns how many are not empty, or a negative FoveaStatus. */
FOVEA_API FoveaStatus fovea_scores_write(FoveaScores *scores, int column, const double *values,
                                         int64_t rows);
FOVEA_API int64_t fovea_scores_read(const FoveaScores *scores, int column, double *values,
                                    int64_t rows);
/* Pools the frames from `first` to `last`, inclusive. FOVEA_AGAIN if one of them has no score, and
 * FOVEA_ERR_ARGUMENT if subsampling leaves none. */
FOVEA_API FoveaStatus fovea_scores_pool(const FoveaScores *scores, int column, FoveaPooling method,
                                        int64_t first, int64_t last, double *value);

/* Aggregates are single values for the whole clip, such as apsnr_y. */
FOVEA_API FoveaStatus fovea_scores_set_aggregate(FoveaScores *scores, const char *name,
                                                 double value);
/* Sets the aggregates that follow from the per-frame scores of a clip of `frames` frames, such as
 * cvvdp_jod, to what a context gives. Those for which a score is missing are left out. */
FOVEA_API FoveaStatus fovea_scores_summarise(FoveaScores *scores, const FoveaFormat *format,
                                             int64_t frames);
/* Returns the name of aggregate `index` and stores its value; NULL past the last one. */
FOVEA_API const char *fovea_scores_aggregate(const FoveaScores *scores, int index, double *value);

#ifdef __cplusplus
}
#endif

#endif
