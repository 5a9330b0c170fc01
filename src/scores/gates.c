/* Whether encodes are good enough: limits on their scores, changes, coverage and warnings. */
#include <math.h>
#include <string.h>

#include "scores/criteria.h"
#include "scores/set.h"
#include "util/text.h"

bool fovea_gate_passes(const FoveaScores *scores, const FoveaGate *gate, double *value)
{
    fv_score_value(scores, gate->score, gate->pooling, value);
    return *value >= gate->least;
}

/* NAN if the run does not know. */
static double covered_percent(const FoveaCoverage *coverage)
{
    if (!coverage)
        return NAN;
    return 100 * (double)coverage->covered_frames / (double)coverage->reference_frames;
}

/* Unless a limit was set, one frame or one percent may be missing. */
static bool covers_enough(const FoveaCoverage *coverage, double min_percent)
{
    if (!coverage)
        return true;
    if (!isnan(min_percent))
        return covered_percent(coverage) >= min_percent;
    const int64_t missing = coverage->reference_frames - coverage->covered_frames;
    return missing <= 1 || 100 * missing <= coverage->reference_frames;
}

#define explain(verdict, ...) fv_append((verdict)->reason, sizeof((verdict)->reason), __VA_ARGS__)

bool fovea_covers_enough(const FoveaCriteria *criteria, const FoveaCoverage *coverage)
{
    return covers_enough(coverage, criteria ? criteria->min_coverage : NAN);
}

static void explain_coverage(FoveaVerdict *verdict, const FoveaCoverage *coverage)
{
    explain(verdict, "only %lld of %lld reference frames (%.4g%%) are covered",
            (long long)coverage->covered_frames, (long long)coverage->reference_frames,
            covered_percent(coverage));
}

typedef struct Label {
    char text[192];
} Label;

/* NAME.POOL, or the name alone for an aggregate, which is not pooled. */
static Label label_of(const char *score, FoveaPooling pooling)
{
    Label label;
    FoveaColumnInfo info = FOVEA_COLUMN_INFO_INIT;
    fovea_score_info(score, &info);
    fv_format(label.text, sizeof(label.text), "%.150s", score);
    if (!info.aggregate)
        fv_append(label.text, sizeof(label.text), ".%s", fovea_pooling_name(pooling));
    return label;
}

static void start_verdict(const Gate *gate, const char *score, FoveaVerdict *verdict)
{
    *verdict =
        (FoveaVerdict){sizeof(*verdict), gate->check, score, gate->pooling, gate->limit, NAN};
    fv_format(verdict->name, sizeof(verdict->name), "%s %s=%.9g", fv_check_flag(gate->check),
              label_of(score, gate->pooling).text, gate->limit);
}

/* Completes a gate's verdict, whose reason so far states the value. Even a value that is `within`
 * its limit fails if the run is incomplete or covers too few frames. */
static void finish_verdict(bool within, double min_coverage, const FoveaRun *run,
                           FoveaVerdict *verdict)
{
    const FoveaCoverage *coverage = fv_run_coverage(run);
    verdict->passed = within && covers_enough(coverage, min_coverage) && !fv_run_incomplete(run);
    if (verdict->passed) {
        verdict->reason[0] = '\0';
        return;
    }
    if (within && fv_run_incomplete(run)) {
        explain(verdict, "but scoring stopped early, ");
    } else if (within) {
        explain(verdict, "but ");
        explain_coverage(verdict, coverage);
        explain(verdict, ", ");
    }
    explain(verdict, "which fails %s %.9g", fv_check_flag(verdict->check), verdict->limit);
    if (within && !fv_run_incomplete(run))
        explain(verdict, "; see --missing hold, --frame_cnt and --min-coverage");
}

static void judge_score(const Gate *gate, double min_coverage, const FoveaRun *run,
                        FoveaVerdict *verdict)
{
    const char *score = fv_gate_score(run->scores, gate);
    double value;
    fv_score_value(run->scores, score, gate->pooling, &value);
    start_verdict(gate, score, verdict);
    verdict->value = value;
    const bool within =
        gate->check == FOVEA_CHECK_OVER ? value <= gate->limit : value >= gate->limit;
    double unused;
    if (fovea_scores_find(run->scores, score) >= 0 ||
        fv_find_aggregate(run->scores, score, &unused))
        explain(verdict, "%s is %.9g, ", label_of(score, gate->pooling).text, value);
    else
        explain(verdict, "%.150s was not computed, ", score);
    finish_verdict(within, min_coverage, run, verdict);
}

/* For a score that ranks nothing, a change in either direction counts. */
static double drop_of(const FoveaChange *change, int direction)
{
    if (change->before == change->after) /* also where both are infinite */
        return 0;
    const double fall = change->before - change->after;
    return direction ? direction * fall : fabs(fall);
}

static void judge_drop(const Gate *gate, const FoveaReportParams *set, int encode,
                       FoveaVerdict *verdict)
{
    const char *score = fv_set_score(set, gate->score);
    if (!gate->pooling_named)
        score = fv_set_clip_score(set, score);
    start_verdict(gate, score, verdict);
    FoveaChange change = FOVEA_CHANGE_INIT;
    if (fovea_change(set, encode, score, gate->pooling, &change) != FOVEA_OK) {
        explain(verdict, "--fail-drop fails, since no single encode of the baseline has this name");
    } else if (!change.comparable) {
        explain(verdict, "--fail-drop fails, since the baseline is not comparable: %s",
                change.note);
    } else if (isnan(change.before)) {
        explain(verdict, "--fail-drop fails, since the baseline has no value for %s", score);
    } else {
        const int direction = fv_pooled_direction(fv_set_direction(set, score), gate->pooling);
        verdict->value = drop_of(&change, direction);
        explain(verdict, "%s went from %.9g to %.9g, ", label_of(score, gate->pooling).text,
                change.before, change.after);
        finish_verdict(verdict->value <= gate->limit, set->criteria->min_coverage,
                       set->runs[encode], verdict);
    }
}

static void judge_coverage(double min_percent, const FoveaRun *run, FoveaVerdict *verdict)
{
    const FoveaCoverage *coverage = fv_run_coverage(run);
    *verdict = (FoveaVerdict){sizeof(*verdict), FOVEA_CHECK_COVERAGE, .limit = min_percent,
                              .value = covered_percent(coverage)};
    fv_format(verdict->name, sizeof(verdict->name), "--min-coverage %.9g", min_percent);
    verdict->passed = verdict->value >= min_percent;
    if (verdict->passed)
        return;
    if (coverage)
        explain_coverage(verdict, coverage);
    else
        explain(verdict, "the coverage is not known");
    explain(verdict, ", which fails --min-coverage %.9g", min_percent);
}

/* Counts a warning that is not allowed, and adds its code to `codes` if that lacks it. */
static void count_warning(const char *code, const char *allowed, char *codes, size_t size,
                          FoveaVerdict *verdict)
{
    if (fv_has_word(allowed, code))
        return;
    verdict->value++;
    if (!fv_has_word(codes, code))
        fv_append(codes, size, "%s%s", *codes ? " " : "", code);
}

static void judge_warnings(const FoveaReportParams *set, int encode, FoveaVerdict *verdict)
{
    const FoveaRun *run = set->runs[encode], *old = fovea_find_baseline(set, encode);
    const char *allowed = set->criteria->allowed;
    *verdict = (FoveaVerdict){sizeof(*verdict), FOVEA_CHECK_WARNINGS, .name = "--strict"};
    char codes[400] = "";
    FoveaWarning warning;
    for (int i = 0; fv_run_warning(run, i, &warning); i++)
        count_warning(warning.code, allowed, codes, sizeof(codes), verdict);
    /* The command warns of an unlike baseline, but that warning belongs to no run. */
    if (old && fovea_check_alike(old, run, NULL) < 0)
        count_warning("mixed-logs", allowed, codes, sizeof(codes), verdict);
    verdict->passed = verdict->value == 0;
    for (char *space; (space = strchr(codes, ' '));)
        *space = ',';
    if (!verdict->passed)
        explain(verdict, "--strict allows no warnings; --allow %s would accept these", codes);
}

/* False past the last check. */
static bool apply_criteria(const FoveaReportParams *set, int encode, int index,
                           FoveaVerdict *verdict)
{
    const FoveaCriteria *criteria = set->criteria;
    const FoveaRun *run = set->runs[encode];
    const Gate *gate = fv_gate(criteria, ENCODE_GATES, index);
    const int with_coverage = criteria->lists[ENCODE_GATES].count + !isnan(criteria->min_coverage);
    if (gate && gate->check == FOVEA_CHECK_DROP)
        judge_drop(gate, set, encode, verdict);
    else if (gate)
        judge_score(gate, criteria->min_coverage, run, verdict);
    else if (index < with_coverage)
        judge_coverage(criteria->min_coverage, run, verdict);
    else if (index == with_coverage && criteria->strict)
        judge_warnings(set, encode, verdict);
    else
        return false;
    return true;
}

FoveaStatus fovea_judge_encode(const FoveaReportParams *set, int encode, int index,
                               FoveaVerdict *verdict)
{
    if (!fv_set_has_encode(set, encode) || index < 0 || !verdict)
        return FOVEA_ERR_ARGUMENT;
    FoveaVerdict found;
    if (index < set->gate_count) {
        const FoveaGate *gate = &set->gates[index];
        judge_score(&(Gate){FOVEA_CHECK_UNDER, gate->score, gate->pooling, gate->least, true}, NAN,
                    set->runs[encode], &found);
    } else if (!set->criteria || !apply_criteria(set, encode, index - set->gate_count, &found)) {
        return FOVEA_END;
    }
    return fv_copy_struct(verdict, &found, sizeof(size_t)) ? FOVEA_OK : FOVEA_ERR_ARGUMENT;
}

FoveaStatus fovea_judge(const FoveaCriteria *criteria, const FoveaRun *run, int index,
                        FoveaVerdict *verdict)
{
    const FoveaReportParams set = {sizeof(set), .runs = &run, .run_count = 1, .criteria = criteria};
    return criteria ? fovea_judge_encode(&set, 0, index, verdict) : FOVEA_ERR_ARGUMENT;
}

/* How many verdicts each gate on BD-rates gives. Where there is no BD-rate to judge, it still gives
 * one, which fails and says why. */
static int count_bd_rates(const FoveaReportParams *set)
{
    int all = 0, named = 0;
    for (const char *name; fovea_ladder_name(set, all, &name); all++)
        named += name != NULL;
    if (set->baseline_count)
        return all;
    return named > 1 ? named - 1 : 1;
}

static void judge_bd_rate(const Gate *gate, const FoveaReportParams *set, int index,
                          FoveaVerdict *verdict)
{
    const char *score = fv_set_score(set, gate->score);
    start_verdict(gate, score, verdict);
    fv_format(verdict->name, sizeof(verdict->name), "--fail-bd-rate %.150s=%.9g", score,
              gate->limit);
    FoveaBdRate rate = FOVEA_BD_RATE_INIT;
    const FoveaStatus status = set->baseline_count
                                   ? fovea_baseline_bd_rate(set, score, index, &rate)
                                   : fovea_anchor_bd_rate(set, score, index, &rate);
    if (status != FOVEA_OK) {
        explain(verdict, "--fail-bd-rate needs a score that ranks encodes, and either --baseline "
                         "or two ladders");
        return;
    }
    verdict->ladder = rate.ladder;
    verdict->value = rate.percent;
    verdict->passed = rate.percent <= gate->limit;
    const char *ladder = rate.ladder ? rate.ladder : "the encodes";
    if (isnan(rate.percent))
        explain(verdict, "--fail-bd-rate fails, since there is no BD-rate of %s against %s: %s",
                ladder, rate.anchor, rate.note);
    else if (!verdict->passed)
        explain(verdict,
                "the BD-rate of %s against %s by %s is %+.6g%%, which fails --fail-bd-rate %.9g",
                ladder, rate.anchor, score, rate.percent, gate->limit);
}

FoveaStatus fovea_judge_ladders(const FoveaReportParams *set, int index, FoveaVerdict *verdict)
{
    if (!fv_set_is_valid(set) || index < 0 || !verdict)
        return FOVEA_ERR_ARGUMENT;
    const int each = count_bd_rates(set);
    assert(each > 0); /* a valid set has a run, and so a ladder */
    const Gate *gate = fv_gate(set->criteria, LADDER_GATES, index / each);
    if (!gate)
        return FOVEA_END;
    FoveaVerdict found;
    judge_bd_rate(gate, set, index % each, &found);
    return fv_copy_struct(verdict, &found, sizeof(size_t)) ? FOVEA_OK : FOVEA_ERR_ARGUMENT;
}

bool fv_has_encode_checks(const FoveaReportParams *set)
{
    FoveaVerdict verdict = FOVEA_VERDICT_INIT;
    return fovea_judge_encode(set, 0, 0, &verdict) == FOVEA_OK;
}

bool fv_has_checks(const FoveaReportParams *set)
{
    return fv_has_encode_checks(set) || fv_gate(set->criteria, LADDER_GATES, 0);
}

bool fovea_encode_passes(const FoveaReportParams *set, int encode)
{
    FoveaVerdict verdict = FOVEA_VERDICT_INIT;
    for (int i = 0; fovea_judge_encode(set, encode, i, &verdict) == FOVEA_OK; i++)
        if (!verdict.passed)
            return false;
    return fv_set_has_encode(set, encode) && !fv_is_incomplete(set, encode);
}

bool fovea_passes(const FoveaReportParams *set)
{
    if (!fv_set_is_valid(set))
        return false;
    for (int e = 0; e < set->run_count; e++)
        if (!fovea_encode_passes(set, e))
            return false;
    FoveaVerdict verdict = FOVEA_VERDICT_INIT;
    for (int i = 0; fovea_judge_ladders(set, i, &verdict) == FOVEA_OK; i++)
        if (!verdict.passed)
            return false;
    return true;
}

int fovea_smallest_passing(const FoveaReportParams *set, int ladder)
{
    const char *name = NULL;
    if (!fv_set_is_valid(set) || (ladder >= 0 && !fovea_ladder_name(set, ladder, &name)))
        return -1;
    int smallest = -1;
    double least = INFINITY;
    for (int e = 0; e < set->run_count; e++) {
        const double bitrate = fv_run_bitrate(set->runs[e]);
        if (bitrate > 0 && bitrate < least && (ladder < 0 || fv_is_rung(set->runs[e], name)) &&
            fovea_encode_passes(set, e)) {
            smallest = e;
            least = bitrate;
        }
    }
    return smallest;
}
