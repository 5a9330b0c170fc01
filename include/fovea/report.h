/* Judges finished scores and writes them out: worst frames, gates, BD-rates, logs and the page.
 *
 * A "run" is one encode's scores together with the facts of how they were made. The functions are
 * thread-safe, except that passing a run that has a job counts as a use of that job. */
#ifndef FOVEA_REPORT_H
#define FOVEA_REPORT_H

#include "media.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum FoveaReportFormat {
    FOVEA_REPORT_XML,
    FOVEA_REPORT_JSON,
    FOVEA_REPORT_CSV,
    FOVEA_REPORT_SUB,
    FOVEA_REPORT_HTML,
    FOVEA_REPORT_SUMMARY,     /* the command's table for a terminal; it has no extension */
    FOVEA_REPORT_MARKDOWN,    /* .md: the summary, with the warnings and the verdict */
    FOVEA_REPORT_JUNIT,       /* .junit.xml: a test case for each check */
    FOVEA_REPORT_ENCODES_CSV, /* .encodes.csv: a row for each encode */
} FoveaReportFormat;

/* What a log says of a model: the name of its score, its FoveaModelInfo, and
 * fovea_model_settings(). All but the first two may be NULL. */
typedef struct FoveaModelRecord {
    const char *name, *label, *source, *path, *sha256, *settings;
} FoveaModelRecord;

/* How the scores came about. Start from FOVEA_RUN_INIT; every part is optional. */
typedef struct FoveaRun {
    size_t struct_size;
    const FoveaContext *context; /* gives its warnings, and where each metric ran */
    const FoveaInputInfo *reference, *distorted;
    FoveaModel *const *models;
    int model_count;
    const FoveaWarning *warnings; /* follow those of the context */
    int warning_count;
    FoveaJob *job; /* gives each frame's time and source frames, and the page's stills */
    int encode;    /* in the job */
    const FoveaScores *scores; /* needed wherever runs come in a list */
    const char *ladder;        /* the name of the ladder that this encode is a rung of */
    /* For scores that have outlived their context and job, such as merged ones. */
    const FoveaPlacement *const *placements;
    int placement_count;
    const FoveaPair *pairs; /* one for each frame that subsampling keeps, all of one struct_size */
    int64_t pair_count;
    const FoveaWarning *notes; /* follow those of the context */
    int note_count;
    const FoveaCoverage *coverage;
    const FoveaFormat *format; /* in which the encode was scored */
    /* With or without a job. */
    const char *incomplete; /* why this encode was not scored to its end, or NULL */
    double bitrate;         /* in bits per second; unless 0, it replaces that of `distorted` */
    /* For runs that were read from a log. */
    const FoveaModelRecord *model_records; /* follow `models` */
    int model_record_count;
    bool stills_from_files; /* the page may open the files of `reference` and `distorted` */
} FoveaRun;

#define FOVEA_RUN_INIT {.struct_size = sizeof(FoveaRun)}

/* 1 if a higher value of this score is better, -1 if a lower one is, and 0 for a score that does
 * not rank encodes, such as motion. This goes by the name alone. Where there is a table,
 * fovea_scores_column_info() is more reliable, since a model may be named like a metric. */
FOVEA_API int fovea_score_direction(const char *name);

/* Stores up to `count` frames, the worst first and NAN worst of all, each at least `spacing` frames
 * from the others. Returns how many, or a negative FoveaStatus. */
FOVEA_API int fovea_worst_frames(const FoveaScores *scores, const char *name, int64_t spacing,
                                 int64_t *frames, int count);

typedef struct FoveaSpan {
    int64_t first, last; /* rows of the scores, inclusive */
    double time, mean;   /* of the first row, and of the score */
} FoveaSpan;

/* Finds the stretch of one second, starting at any frame, whose mean is worst. A shorter clip is
 * taken whole. The run needs its scores, and its job or pairs. FOVEA_END if the frames have no
 * times or the score no direction. */
FOVEA_API FoveaStatus fovea_worst_second(const FoveaRun *run, const char *name, FoveaSpan *span);

/* A least value for a pooled score, or for an aggregate, which ignores `pooling`. */
typedef struct FoveaGate {
    const char *score;
    FoveaPooling pooling;
    double least;
} FoveaGate;

/* Stores the value that is judged. If any frame's score is NAN or missing, the value is NAN and the
 * gate fails. */
FOVEA_API bool fovea_gate_passes(const FoveaScores *scores, const FoveaGate *gate, double *value);

/* All that an encode must meet. One thread at a time may change it. */
typedef struct FoveaCriteria FoveaCriteria;

typedef enum FoveaCheck {
    FOVEA_CHECK_UNDER,    /* a gate, which fails under its limit */
    FOVEA_CHECK_OVER,     /* a gate, which fails over its limit */
    FOVEA_CHECK_COVERAGE, /* the percentage of the reference's frames that are covered */
    FOVEA_CHECK_WARNINGS, /* the number of warnings that are not allowed */
    FOVEA_CHECK_DROP,     /* a gate on how much worse a score is than the baseline's */
    FOVEA_CHECK_BD_RATE,  /* a gate on a ladder's BD-rate, in percent */
} FoveaCheck;

/* Returns empty criteria, which any encode meets, or NULL if memory has run out. */
FOVEA_API FoveaCriteria *fovea_criteria_create(void);
FOVEA_API void fovea_criteria_destroy(FoveaCriteria **criteria);
/* `text` is NAME[.POOL]=NUMBER, such as "vmaf.p5=85", or for a BD-rate [NAME=]PERCENT. A metric's
 * name stands for its main score. A gate also fails if the run is incomplete, or if more than one
 * frame, and more than 1%, is not covered. */
FOVEA_API FoveaStatus fovea_criteria_add_gate(FoveaCriteria *criteria, FoveaCheck check,
                                              const char *text, FoveaError *error);
/* Sets the least coverage. It replaces the gates' own limit, and is checked even without a gate. */
FOVEA_API FoveaStatus fovea_criteria_set_min_coverage(FoveaCriteria *criteria, double percent,
                                                      FoveaError *error);
/* Strict criteria fail on any warning whose code is not allowed. Commas separate the `codes`. */
FOVEA_API void fovea_criteria_set_strict(FoveaCriteria *criteria, bool strict);
FOVEA_API FoveaStatus fovea_criteria_allow(FoveaCriteria *criteria, const char *codes,
                                           FoveaError *error);
/* Tells, as soon as a table has its columns, whether the gates name scores that it will have. */
FOVEA_API FoveaStatus fovea_criteria_check_names(const FoveaCriteria *criteria,
                                                 const FoveaScores *scores, FoveaError *error);

/* The outcome of one check. Start from FOVEA_VERDICT_INIT. */
typedef struct FoveaVerdict {
    size_t struct_size;
    FoveaCheck check;
    /* The score of a gate, and otherwise NULL. It lives as long as the criteria and the run. */
    const char *score;
    FoveaPooling pooling;
    double limit, value;
    bool passed;
    char reason[512];   /* why it failed, or "" */
    char name[256];     /* the check as a flag, such as "--fail-under vmaf.mean=93" */
    const char *ladder; /* of a gate on a BD-rate; may be NULL */
} FoveaVerdict;

#define FOVEA_VERDICT_INIT {.struct_size = sizeof(FoveaVerdict)}

/* Makes check `index` on a run with its `scores`; FOVEA_END past the last. Gates on a baseline or a
 * ladder need compare.h. */
FOVEA_API FoveaStatus fovea_judge(const FoveaCriteria *criteria, const FoveaRun *run, int index,
                                  FoveaVerdict *verdict);

typedef struct FoveaRung {
    double bitrate, quality; /* higher quality is better */
} FoveaRung;

typedef struct FoveaLadder {
    const char *name;
    const FoveaRung *rungs; /* in any order */
    int rung_count;
} FoveaLadder;

/* Start from FOVEA_BD_RATE_INIT. The numbers are NAN if the ladders cannot be compared. */
typedef struct FoveaBdRate {
    size_t struct_size;
    const char *anchor, *ladder;
    double percent;   /* more bits than the anchor at equal quality; negative is a saving */
    double low, high; /* the qualities that both ladders cover */
    double overlap;   /* that range as a share of what either covers, from 0 to 1 */
    char note[512];   /* which rungs were left out, and why there is no figure; or "" */
} FoveaBdRate;

#define FOVEA_BD_RATE_INIT {.struct_size = sizeof(FoveaBdRate)}

/* Bjontegaard's delta rate, by PCHIP of the logarithm of the bitrate over quality. A rung that
 * another matches with no more bits is left out. */
FOVEA_API FoveaStatus fovea_bd_rate(const FoveaLadder *anchor, const FoveaLadder *ladder,
                                    FoveaBdRate *result);
/* Compares each ladder after the first, from `index` 0, with the first, on the clip's value
 * of the score `name`. FOVEA_END past the last one, or if the score has no direction. There is no
 * figure if the rungs cover different frames. */
FOVEA_API FoveaStatus fovea_compare_ladders(const FoveaRun *const *runs, int run_count,
                                            const char *name, int index, FoveaBdRate *result);

/* The rungs through which a ladder's curve passes. */
typedef enum FoveaCurve {
    FOVEA_CURVE_PARETO, /* each that beats all cheaper ones */
    FOVEA_CURVE_HULL,   /* those on the convex hull of quality over bitrate */
} FoveaCurve;

/* Start from FOVEA_REPORT_PARAMS_INIT. Without `run` and `runs`, a complete log holds exactly
 * libvmaf's keys. */
typedef struct FoveaReportParams {
    size_t struct_size;
    FoveaReportFormat format;
    int precision;       /* 1 to 17 significant digits; 0 means libvmaf's six decimals */
    const char *version; /* NULL means fovea_version() */
    int width, height;
    double fps;
    const char *incomplete; /* why scoring stopped early, or NULL */
    const FoveaRun *run;    /* adds Fovea's own keys; may be NULL */
    /* These replace `run` and the `scores` argument. With two or more, a log has the layout for
     * several encodes. */
    const FoveaRun *const *runs;
    int run_count;
    /* These get worst frames and BD-rates, and the first gets stills. NULL means those of
     * fovea_scores_main(). */
    const char *const *main_scores;
    int main_score_count;
    const FoveaGate *gates; /* whose outcomes are recorded */
    int gate_count;
    const FoveaCriteria *criteria;   /* whose verdicts are recorded too; may be NULL */
    const FoveaRun *const *baseline; /* earlier runs to compare with; see compare.h */
    int baseline_count;
    FoveaCurve curve; /* for BD-rates and the bitrate at a score */
    bool mix;         /* compare with a baseline even where fovea_check_alike() fails */
} FoveaReportParams;

#define FOVEA_REPORT_PARAMS_INIT {.struct_size = sizeof(FoveaReportParams)}

/* Finds the format that a path's extension names, in upper or lower case; false if it names none.
 */
FOVEA_API bool fovea_report_format(const char *path, FoveaReportFormat *format);

/* Receives the next piece of a log. A negative result ends the writing and is passed on. */
typedef FoveaStatus (*FoveaWriteCallback)(void *opaque, const char *text, size_t size);

FOVEA_API FoveaStatus fovea_report_write(const FoveaScores *scores, const FoveaReportParams *params,
                                         FoveaWriteCallback write, void *opaque, FoveaError *error);

/* Writes a log to `path`; "-" is standard output. A regular file is replaced in one step, so that a
 * failure leaves the old one whole. A closed pipe raises SIGPIPE unless the program ignores it. */
FOVEA_API FoveaStatus fovea_report_save(const FoveaScores *scores, const FoveaReportParams *params,
                                        const char *path, FoveaError *error);
/* Tells, before the work, whether `path` can be written. It leaves nothing behind. */
FOVEA_API FoveaStatus fovea_report_check(const char *path, FoveaError *error);

#ifdef __cplusplus
}
#endif

#endif
