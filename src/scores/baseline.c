/* Compares encodes with earlier ones of the same names. */
#include <math.h>
#include <string.h>

#include "scores/set.h"
#include "scores/table.h"
#include "util/text.h"

static bool is_separator(char c)
{
    return c == '/' || c == '\\';
}

static size_t length_without_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    if (!dot || strpbrk(dot, "/\\"))
        return strlen(path);
    return (size_t)(dot - path);
}

/* How many of two paths' last parts agree, leaving the extensions aside. */
static int common_parts(const char *a, const char *b)
{
    size_t i = length_without_extension(a), j = length_without_extension(b);
    for (int parts = 0;; i--, j--) {
        const bool a_starts = i == 0 || is_separator(a[i - 1]);
        const bool b_starts = j == 0 || is_separator(b[j - 1]);
        parts += a_starts && b_starts;
        if (i == 0 || j == 0 || (a[i - 1] != b[j - 1] && !(a_starts && b_starts)))
            return parts;
    }
}

/* 0 if the names differ. The path counts most, then the extension, then the ladder. */
static int name_similarity(const FoveaRun *a, const FoveaRun *b)
{
    const char *one = fv_run_path(a), *other = fv_run_path(b);
    const int parts = common_parts(one, other);
    if (!parts)
        return 0;
    const bool same_path = strcmp(one, other) == 0;
    const bool same_extension =
        strcmp(one + length_without_extension(one), other + length_without_extension(other)) == 0;
    return 8 * parts + 4 * same_path + 2 * same_extension + fv_is_rung(a, b->ladder);
}

/* Returns the greatest similarity of `run` to any of `runs`. `found` is that run, or NULL after a
 * tie. */
static int find_most_similar(const FoveaRun *run, const FoveaRun *const *runs, int count,
                             const FoveaRun **found)
{
    int best = 0;
    *found = NULL;
    for (int e = 0; e < count; e++) {
        const int value = name_similarity(run, runs[e]);
        if (value < best)
            continue;
        *found = value > best ? runs[e] : NULL;
        best = value;
    }
    return best;
}

const FoveaRun *fovea_find_baseline(const FoveaReportParams *set, int encode)
{
    if (!fv_set_has_encode(set, encode))
        return NULL;
    if (set->run_count == 1 && set->baseline_count == 1)
        return set->baseline[0];
    /* A baseline that fits another encode better belongs to that one. So av1/720.mp4 does not match
     * an old x264/720.mp4 while there is a new x264/720.mp4. */
    const FoveaRun *found, *rival;
    const int best =
        find_most_similar(set->runs[encode], set->baseline, set->baseline_count, &found);
    if (found && find_most_similar(found, set->runs, set->run_count, &rival) > best)
        return NULL;
    return found;
}

bool fv_is_matched(const FoveaReportParams *set, const FoveaRun *old)
{
    for (int e = 0; e < set->run_count; e++)
        if (name_similarity(set->runs[e], old) > 0 || set->run_count == 1)
            if (fovea_find_baseline(set, e) == old)
                return true;
    return false;
}

FoveaStatus fovea_change(const FoveaReportParams *set, int encode, const char *score,
                         FoveaPooling pooling, FoveaChange *change)
{
    if (!fv_set_has_encode(set, encode) || !change)
        return FOVEA_ERR_ARGUMENT;
    const FoveaRun *run = set->runs[encode], *old = fovea_find_baseline(set, encode);
    if (!old)
        return FOVEA_END;
    score = fv_set_score(set, score);
    FoveaChange found = {sizeof(found), .bitrate_percent = NAN};
    TRY(fv_score_value(old->scores, score, pooling, &found.before));
    TRY(fv_score_value(run->scores, score, pooling, &found.after));
    /* A difference that an older log's six decimals explain does not count as a change. */
    if ((fv_scores_are_rounded(old->scores) || fv_scores_are_rounded(run->scores)) &&
        fabs(found.after - found.before) <= 1e-6)
        found.before = found.after;
    if (fv_run_bitrate(old) > 0 && fv_run_bitrate(run) > 0)
        found.bitrate_percent = 100 * (fv_run_bitrate(run) / fv_run_bitrate(old) - 1);

    FoveaError why = {""};
    if (fovea_check_alike(old, run, &why) < 0 && !set->mix)
        fv_append(why.message, sizeof(why.message), "; --mix compares them all the same");
    else
        found.comparable = fv_cover_same_frames(old, run, &why);
    fv_format(found.note, sizeof(found.note), "%s", why.message);
    return fv_copy_struct(change, &found, sizeof(size_t)) ? FOVEA_OK : FOVEA_ERR_ARGUMENT;
}

/* The baseline's ladder of this name, or else the baselines of the ladder's own rungs. */
static RunList list_old_rungs(const FoveaReportParams *set, const char *ladder)
{
    RunList list = fv_list_rungs(set->baseline, set->baseline_count, ladder);
    const bool by_name = list.count > 0;
    for (int e = 0; list.runs && !by_name && e < set->run_count; e++) {
        const FoveaRun *old = fovea_find_baseline(set, e);
        if (old && fv_is_rung(set->runs[e], ladder) && list.count < set->baseline_count)
            list.runs[list.count++] = old;
    }
    list.name = "baseline";
    return list;
}

static FoveaStatus compare_with_old(const FoveaReportParams *set, const char *score,
                                    const RunList *old, const RunList *now, FoveaBdRate *result)
{
    if (!old->runs || !now->runs)
        return FOVEA_ERR_MEMORY;
    if (!old->count)
        return fv_no_bd_rate(old, now, "the baseline has neither this ladder nor any of its rungs",
                             result);
    FoveaError why;
    for (int i = 0; i < old->count * now->count && !set->mix; i++)
        if (fovea_check_alike(old->runs[i / now->count], now->runs[i % now->count], &why) < 0)
            return fv_no_bd_rate(old, now, why.message, result);
    return fv_compare_run_lists(set, score, old, now, result);
}

FoveaStatus fovea_baseline_bd_rate(const FoveaReportParams *set, const char *score, int ladder,
                                   FoveaBdRate *result)
{
    if (!fv_set_is_valid(set) || !result)
        return FOVEA_ERR_ARGUMENT;
    score = fv_set_score(set, score);
    const char *name;
    if (!set->baseline_count || !fovea_ladder_name(set, ladder, &name) ||
        !fv_set_direction(set, score))
        return FOVEA_END;
    const RunList old = list_old_rungs(set, name);
    const RunList now = fv_list_rungs(set->runs, set->run_count, name);
    const FoveaStatus status = compare_with_old(set, score, &old, &now, result);
    free((void *)old.runs);
    free((void *)now.runs);
    return status;
}
