/* Turns runs into rungs: for BD-rates between ladders, their hulls, and the bitrate at a score. */
#include <math.h>
#include <string.h>

#include "scores/criteria.h"
#include "scores/curve.h"
#include "scores/set.h"
#include "util/text.h"

RunList fv_list_rungs(const FoveaRun *const *runs, int run_count, const char *ladder)
{
    RunList list = {ladder, (const FoveaRun **)calloc((size_t)run_count, sizeof(FoveaRun *))};
    for (int e = 0; list.runs && e < run_count; e++)
        if (fv_is_rung(runs[e], ladder))
            list.runs[list.count++] = runs[e];
    return list;
}

/* Leaving frames out saves bits, so a rung counts only if it covers the same frames as this one. */
static const FoveaRun *most_complete_run(const RunList *list)
{
    const FoveaRun *best = NULL;
    for (int i = 0; i < list->count; i++) {
        const FoveaRun *run = list->runs[i];
        if (!best || fv_run_incomplete(best) ||
            (!fv_run_incomplete(run) && fv_run_covered_frames(run) > fv_run_covered_frames(best)))
            best = run;
    }
    return best;
}

static bool all_have_crop_and_size_of(const FoveaRun *first, const RunList *list, FoveaError *why)
{
    for (int i = 0; i < list->count; i++)
        if (!fv_have_same_crop_and_size(first, list->runs[i], why))
            return false;
    return true;
}

/* A rung's quality is its score, negated if lower is better. The caller frees the rungs, which are
 * NULL if memory has run out. */
static FoveaLadder make_ladder(const FoveaReportParams *set, const RunList *list, const char *score,
                               FoveaPooling pooling)
{
    if (!list->runs)
        return (FoveaLadder){0};
    FoveaRung *rungs = calloc((size_t)list->count + 1, sizeof(*rungs));
    const FoveaRun *whole = most_complete_run(list);
    const int direction = fv_pooled_direction(fv_set_direction(set, score), pooling);
    const bool ranked = direction && all_have_crop_and_size_of(whole, list, NULL);
    for (int i = 0; rungs && i < list->count; i++) {
        const FoveaRun *run = list->runs[i];
        double value = NAN;
        if (ranked && fv_cover_same_frames(whole, run, NULL) &&
            fv_score_value(run->scores, score, pooling, &value) < 0) {
            free(rungs);
            return (FoveaLadder){0};
        }
        rungs[i] = (FoveaRung){fv_run_bitrate(run), direction * value};
    }
    return (FoveaLadder){list->name, rungs, list->count};
}

FoveaStatus fv_no_bd_rate(const RunList *anchor, const RunList *ladder, const char *reason,
                          FoveaBdRate *result)
{
    FoveaBdRate none = {sizeof(none), anchor->name, ladder->name, NAN, NAN, NAN, NAN};
    fv_format(none.note, sizeof(none.note), "%s", reason);
    return fv_copy_struct(result, &none, offsetof(FoveaBdRate, note)) ? FOVEA_OK
                                                                      : FOVEA_ERR_ARGUMENT;
}

static bool all_cover_same_frames(const FoveaRun *first, const RunList *list, FoveaError *why)
{
    for (int i = 0; i < list->count; i++)
        if (!fv_cover_same_frames(first, list->runs[i], why))
            return false;
    return true;
}

FoveaStatus fv_compare_run_lists(const FoveaReportParams *set, const char *score,
                                 const RunList *anchor, const RunList *ladder, FoveaBdRate *result)
{
    if (!anchor->runs || !ladder->runs)
        return FOVEA_ERR_MEMORY;
    assert(anchor->count > 0);
    FoveaError why;
    if (!all_cover_same_frames(anchor->runs[0], anchor, &why) ||
        !all_cover_same_frames(anchor->runs[0], ladder, &why) ||
        !all_have_crop_and_size_of(anchor->runs[0], anchor, &why) ||
        !all_have_crop_and_size_of(set->mix ? ladder->runs[0] : anchor->runs[0], ladder, &why))
        return fv_no_bd_rate(anchor, ladder, why.message, result);

    score = fv_set_clip_score(set, score);
    const FoveaLadder a = make_ladder(set, anchor, score, FOVEA_POOL_MEAN);
    const FoveaLadder b = make_ladder(set, ladder, score, FOVEA_POOL_MEAN);
    FoveaStatus status = FOVEA_ERR_MEMORY;
    if (a.rungs && b.rungs)
        status = fovea_bd_rate_on(set->curve, &a, &b, result);
    free((void *)a.rungs);
    free((void *)b.rungs);
    if (status == FOVEA_OK && fv_set_direction(set, score) < 0) {
        const double low = -result->high;
        result->high = -result->low;
        result->low = low;
    }
    return status;
}

/* Counts only the ladders that have names. NULL past the last. */
static const char *named_ladder(const FoveaReportParams *set, int index)
{
    const char *name;
    for (int ladder = 0; fovea_ladder_name(set, ladder, &name); ladder++)
        if (name && index-- == 0)
            return name;
    return NULL;
}

FoveaStatus fovea_anchor_bd_rate(const FoveaReportParams *set, const char *score, int index,
                                 FoveaBdRate *result)
{
    if (!fv_set_is_valid(set) || index < 0 || !result)
        return FOVEA_ERR_ARGUMENT;
    score = fv_set_score(set, score);
    const char *other = index < set->run_count ? named_ladder(set, index + 1) : NULL;
    if (!other || !fv_set_direction(set, score))
        return FOVEA_END;
    const RunList anchor = fv_list_rungs(set->runs, set->run_count, named_ladder(set, 0));
    const RunList ladder = fv_list_rungs(set->runs, set->run_count, other);
    const FoveaStatus status = fv_compare_run_lists(set, score, &anchor, &ladder, result);
    free((void *)anchor.runs);
    free((void *)ladder.runs);
    return status;
}

FoveaStatus fovea_compare_ladders(const FoveaRun *const *runs, int run_count, const char *name,
                                  int index, FoveaBdRate *result)
{
    const FoveaReportParams set = {sizeof(set), .runs = runs, .run_count = run_count};
    return name ? fovea_anchor_bd_rate(&set, name, index, result) : FOVEA_ERR_ARGUMENT;
}

/* If the rungs differ in their crop or size, they have no qualities, and `unlike` says why. */
static FoveaLadder make_named_ladder(const FoveaReportParams *set, const char *name,
                                     const char *score, FoveaPooling pooling, FoveaError *unlike)
{
    const RunList list = fv_list_rungs(set->runs, set->run_count, name);
    all_have_crop_and_size_of(most_complete_run(&list), &list, unlike);
    const FoveaLadder ladder = make_ladder(set, &list, score, pooling);
    free((void *)list.runs);
    return ladder;
}

/* The index in the set of a ladder's rung. */
static int encode_of(const FoveaReportParams *set, const char *ladder, int rung)
{
    for (int e = 0; e < set->run_count; e++)
        if (fv_is_rung(set->runs[e], ladder) && rung-- == 0)
            return e;
    return -1;
}

FoveaStatus fovea_mark_rungs(const FoveaReportParams *set, const char *score, FoveaRungMark *marks)
{
    if (!fv_set_is_valid(set) || !marks)
        return FOVEA_ERR_ARGUMENT;
    score = fovea_clip_score(set, score);
    FoveaRungMark *own = calloc((size_t)set->run_count, sizeof(*own));
    FoveaStatus status = own ? FOVEA_OK : FOVEA_ERR_MEMORY;
    const char *name;
    for (int i = 0; status == FOVEA_OK && fovea_ladder_name(set, i, &name); i++) {
        const FoveaLadder ladder = make_named_ladder(set, name, score, FOVEA_POOL_MEAN, NULL);
        status = ladder.rungs ? fovea_hull(&ladder, own) : FOVEA_ERR_MEMORY;
        for (int rung = 0; status == FOVEA_OK && rung < ladder.rung_count; rung++)
            marks[encode_of(set, name, rung)] =
                (FoveaRungMark){own[rung].place, encode_of(set, name, own[rung].dominated_by)};
        free((void *)ladder.rungs);
    }
    free(own);
    return status;
}

static void find_crossing(const Curve *curve, int direction, FoveaCrossing *crossing)
{
    char *note = crossing->note, text[128];
    fv_curve_explain(curve, NULL, note, sizeof(crossing->note));
    if (curve->count < 2)
        return;
    const double quality = direction * crossing->value;
    const double worst = curve->knots[0].quality, best = curve->knots[curve->count - 1].quality;
    if (quality >= worst && quality <= best) {
        crossing->bitrate = fv_curve_bitrate(curve, quality);
        return;
    }
    if (quality > best)
        fv_format(text, sizeof(text), "the best rung reaches only %.6g", direction * best);
    else
        fv_format(text, sizeof(text), "the smallest rung already reaches %.6g", direction * worst);
    fv_add_to_note(note, sizeof(crossing->note), NULL, text);
}

FoveaStatus fovea_bitrate_at(const FoveaReportParams *set, int ladder, int index,
                             FoveaCrossing *crossing)
{
    if (!fv_set_is_valid(set) || !crossing)
        return FOVEA_ERR_ARGUMENT;
    const Gate *target = fv_gate(set->criteria, TARGETS, index);
    const char *name;
    if (!target || !fovea_ladder_name(set, ladder, &name))
        return FOVEA_END;
    FoveaCrossing found = {sizeof(found), fv_set_score(set, target->score), target->pooling,
                           target->limit, NAN};
    if (!target->pooling_named)
        found.score = fv_set_clip_score(set, found.score);
    FoveaError unlike = {""};
    const FoveaLadder rungs = make_named_ladder(set, name, found.score, found.pooling, &unlike);
    if (!rungs.rungs)
        return FOVEA_ERR_MEMORY;
    const Curve curve = fv_curve_make(set->curve, &rungs, NULL);
    free((void *)rungs.rungs);
    if (!curve.knots)
        return FOVEA_ERR_MEMORY;
    const int direction = fv_pooled_direction(fv_set_direction(set, found.score), found.pooling);
    if (*unlike.message)
        fv_format(found.note, sizeof(found.note), "%s", unlike.message);
    else
        find_crossing(&curve, direction, &found);
    free(curve.knots);
    return fv_copy_struct(crossing, &found, sizeof(size_t)) ? FOVEA_OK : FOVEA_ERR_ARGUMENT;
}
