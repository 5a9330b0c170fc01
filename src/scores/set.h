/* Reads a set of encodes, as the functions of fovea/compare.h take it. */
#ifndef FV_SCORES_SET_H
#define FV_SCORES_SET_H

#include "fovea/compare.h"
#include "scores/run.h"

enum { MAX_MAIN_SCORES = 64 };

bool fv_set_is_valid(const FoveaReportParams *set);
bool fv_set_has_encode(const FoveaReportParams *set, int encode);

/* Stores the main scores of all runs, each once, and returns how many there are. */
int fv_list_main_scores(const FoveaReportParams *set, const char *names[MAX_MAIN_SCORES]);
/* The column that `name` stands for. For NULL, it is the first main score that ranks encodes, or ""
 * if none does. */
const char *fv_set_score(const FoveaReportParams *set, const char *name);
/* fv_clip_score() and fv_direction(), by the first run that has this score. */
const char *fv_set_clip_score(const FoveaReportParams *set, const char *score);
int fv_set_direction(const FoveaReportParams *set, const char *score);

/* A NULL `ladder` holds the runs that name none. */
bool fv_is_rung(const FoveaRun *run, const char *ladder);
/* Whether the encode stopped early. If the set is incomplete but no run is marked, all did. */
bool fv_is_incomplete(const FoveaReportParams *set, int encode);
/* gates.c. The first tells whether encodes have any check, and the second also counts those on
 * ladders. */
bool fv_has_encode_checks(const FoveaReportParams *set);
bool fv_has_checks(const FoveaReportParams *set);

/* mixing.c. Whether both runs are complete and cover the same frames, as they must if their means
 * are to be compared. If not, `why` says so. */
bool fv_cover_same_frames(const FoveaRun *a, const FoveaRun *b, FoveaError *why);
/* Whether both were scored on the same part of the picture, at one size. If not, `why` says so. */
bool fv_have_same_crop_and_size(const FoveaRun *a, const FoveaRun *b, FoveaError *why);

/* baseline.c. Whether `old` is some encode's baseline. */
bool fv_is_matched(const FoveaReportParams *set, const FoveaRun *old);

/* Some runs of a set or of its baseline. */
typedef struct RunList {
    const char *name;
    const FoveaRun **runs; /* for free() */
    int count;
} RunList;

/* ladders.c. Lists the rungs of a ladder; `runs` is NULL if memory has run out. */
RunList fv_list_rungs(const FoveaRun *const *runs, int run_count, const char *ladder);
/* There is no figure if the rungs cover different frames, or differ in crop or size. */
FoveaStatus fv_compare_run_lists(const FoveaReportParams *set, const char *score,
                                 const RunList *anchor, const RunList *ladder, FoveaBdRate *result);
/* Gives a result that has no figure, and the reason as its note. */
FoveaStatus fv_no_bd_rate(const RunList *anchor, const RunList *ladder, const char *reason,
                          FoveaBdRate *result);

#endif
