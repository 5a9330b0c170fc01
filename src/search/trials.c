/* Turns scored encodes into trials, and the trials into an answer. */
#include <math.h>
#include <string.h>

#include "scores/run.h"
#include "search/search.h"
#include "util/text.h"

static const double best_model_score = 100;

/* `scores` are those of the source against itself. Of two limits on a value, the stricter wins. */
static void add_target(FoveaSearch *search, const FoveaScores *scores, const char *score,
                       FoveaPooling pooling, double limit)
{
    Target target = {.pooling = pooling, .limit = limit};
    target.direction = fv_pooled_direction(fv_direction(scores, score), pooling);
    fv_format(target.score, sizeof(target.score), "%s", score);
    const int column = fovea_scores_find(scores, score);
    fv_format(target.name, sizeof(target.name), "%s", target.score);
    if (column >= 0) /* an aggregate is not pooled */
        fv_append(target.name, sizeof(target.name), ".%s", fovea_pooling_name(pooling));
    fv_score_value(scores, score, pooling, &target.perfect);
    /* A model gives an identical first frame less than its best, because that has no motion. */
    FoveaColumnInfo info = FOVEA_COLUMN_INFO_INIT;
    if (pooling != FOVEA_POOL_STDDEV &&
        fovea_scores_column_info(scores, column, &info) == FOVEA_OK && !info.metric)
        target.perfect = best_model_score;

    for (int t = 0; t < search->target_count; t++) {
        Target *same = &search->targets[t];
        if (strcmp(same->name, target.name) != 0)
            continue;
        if (target.direction * (limit - same->limit) > 0)
            same->limit = limit;
        return;
    }
    if (search->target_count < MAX_TRIAL_SCORES)
        search->targets[search->target_count++] = target;
}

FoveaStatus fv_resolve_targets(FoveaSearch *search, const FoveaScores *scores, FoveaError *error)
{
    const Gate *gate;
    for (int i = 0; (gate = fv_gate(search->params.criteria, TARGETS, i)); i++) {
        TRY(fv_check_name(gate, "--target", scores, error));
        const char *score = fv_gate_score(scores, gate);
        if (!fv_direction(scores, score))
            return fv_fail(error, FOVEA_ERR_ARGUMENT,
                           "--target: %s does not rank encodes, so no value of it is a target",
                           score);
        add_target(search, scores, score, gate->pooling, gate->limit);
    }
    const char *score;
    for (int i = 0; (score = fovea_scores_main(scores, i)); i++)
        add_target(search, scores, fv_clip_score(scores, score), FOVEA_POOL_MEAN, NAN);
    return FOVEA_OK;
}

/* Keeps the first of each code, since every trial would repeat it. */
static void add_warning(FoveaSearch *search, FoveaWarning warning)
{
    int *count = &search->result.warning_count;
    for (int i = 0; i < *count; i++)
        if (strcmp(search->warnings[i].code, warning.code) == 0)
            return;
    char *code = strdup(warning.code), *message = strdup(warning.message);
    if (code && message && *count < MAX_SEARCH_WARNINGS) {
        search->warnings[(*count)++] = (FoveaWarning){code, message};
    } else {
        free(code);
        free(message);
    }
}

static FoveaStatus check_coverage(const FoveaSearch *search, const FoveaRun *run, FoveaError *error)
{
    const FoveaCoverage *coverage = fv_run_coverage(run);
    if (fv_run_incomplete(run))
        return fv_fail(error, FOVEA_ERR_DATA, "%s", fv_run_incomplete(run));
    if (fovea_covers_enough(search->params.criteria, coverage))
        return FOVEA_OK;
    return fv_fail(error, FOVEA_ERR_DATA,
                   "while %s: the encode covers only %lld of %lld frames; if that is meant, see "
                   "--missing hold, --frame_cnt and --min-coverage",
                   search->activity, (long long)coverage->covered_frames,
                   (long long)coverage->reference_frames);
}

FoveaStatus fv_add_part(FoveaSearch *search, const FoveaRun *run, FoveaError *error)
{
    FoveaWarning warning;
    for (int i = 0; fv_run_warning(run, i, &warning); i++)
        add_warning(search, warning);
    TRY(check_coverage(search, run, error));
    const int64_t step = fovea_scores_subsample(run->scores);
    ScoredPart *part = &search->parts[search->part_count++];
    *part = (ScoredPart){.row_count = (fovea_scores_frames(run->scores) + step - 1) / step,
                         .bytes = fv_run_input(run, run->distorted).bytes,
                         .bitrate = fv_run_bitrate(run)};
    for (int t = 0; t < search->target_count; t++) {
        const Target *target = &search->targets[t];
        if (fv_score_value(run->scores, target->score, target->pooling, &part->values[t]) < 0)
            return fv_no_memory(error);
        if (isnan(part->values[t]) && !isnan(target->limit))
            return fv_fail(error, FOVEA_ERR_DATA, "while %s: %s has no value, so it cannot be met",
                           search->activity, target->name);
        const int column = fovea_scores_find(run->scores, target->score);
        if (column < 0 || search->stage != STAGE_SAMPLES)
            continue;
        if (!(part->rows[t] = calloc((size_t)part->row_count, sizeof(double))))
            return fv_no_memory(error);
        fovea_scores_read(run->scores, column, part->rows[t], part->row_count);
    }
    return FOVEA_OK;
}

void fv_free_parts(FoveaSearch *search)
{
    for (int p = 0; p < search->part_count; p++) {
        for (int t = 0; t < search->target_count; t++)
            free(search->parts[p].rows[t]);
        search->parts[p] = (ScoredPart){0};
    }
    search->part_count = 0;
}

#define describe(text, ...) fv_append((text)->message, sizeof((text)->message), __VA_ARGS__)

static void describe_figures(FoveaError *text, const FoveaTrial *trial)
{
    for (int t = 0; t < trial->score_count; t++) {
        const FoveaTrialScore *score = &trial->scores[t];
        describe(text, "%s %.5g", score->name, score->value);
        if (trial->sampled && isfinite(score->uncertainty))
            describe(text, " +/- %.2g", score->uncertainty);
        describe(text, ", ");
    }
    describe(text, "%.1f kb/s, %s%.4g MB", trial->bitrate / 1e3, trial->sampled ? "about " : "",
             (double)trial->bytes / 1e6);
}

static FoveaStatus fill_trial(const FoveaSearch *search, FoveaTrial *trial, FoveaTrialScore *scores)
{
    for (int t = 0; t < search->target_count; t++) {
        const Target *target = &search->targets[t];
        scores[t] = (FoveaTrialScore){target->name, search->parts[0].values[t], 0, target->limit};
        if (trial->sampled)
            TRY(fv_estimate(search, t, &scores[t]));
        if (target->direction * (scores[t].value - target->limit) < 0)
            trial->passed = false;
    }
    for (int p = 0; p < search->part_count; p++) {
        trial->bytes += search->parts[p].bytes;
        trial->bitrate += search->parts[p].bitrate / search->part_count;
    }
    if (trial->sampled)
        trial->bytes = llround((double)trial->bytes * search->duration /
                               (search->part_count * search->params.sample_seconds));
    FoveaError text = {""};
    describe(&text, "%s %.12g ", search->encoder ? "CRF" : "Value", trial->value);
    describe(&text, "%s%s: ", trial->passed ? "passes" : "misses",
             trial->sampled ? " on the samples" : "");
    describe_figures(&text, trial);
    trial->summary = strdup(text.message);
    return trial->summary ? FOVEA_OK : FOVEA_ERR_MEMORY;
}

FoveaStatus fv_add_trial(FoveaSearch *search, FoveaError *error)
{
    FoveaSearchResult *result = &search->result;
    if (!fv_grow((void *)&search->trials, (size_t)result->trial_count, sizeof(FoveaTrial)))
        return fv_no_memory(error);
    result->trials = search->trials;
    FoveaTrialScore *scores = calloc((size_t)search->target_count, sizeof(*scores));
    FoveaTrial trial = {search->value, .sampled = search->stage == STAGE_SAMPLES, .passed = true,
                        .scores = scores, .score_count = search->target_count};
    if (!scores || fill_trial(search, &trial, scores) < 0) {
        free(scores);
        return fv_no_memory(error);
    }
    search->trials[result->trial_count++] = trial;
    fv_free_parts(search);
    return FOVEA_OK;
}

static void describe_miss(FoveaSearch *search)
{
    const Range *range = &search->range;
    const FoveaTrial *costliest = &search->trials[search->first_trial];
    for (int i = search->first_trial; i < search->result.trial_count; i++)
        if ((search->trials[i].value < costliest->value) == range->higher_is_cheaper)
            costliest = &search->trials[i];
    describe(&search->summary,
             "No value from %.12g to %.12g meets the targets, not even the costliest. %s.",
             range->low, value_at(range, range->last), costliest->summary);
}

void fv_conclude(FoveaSearch *search)
{
    FoveaError *text = &search->summary;
    const FoveaTrial *best = search->result.best = fv_best_trial(search);
    search->result.summary = text->message;
    if (!best) {
        describe_miss(search);
        return;
    }
    describe(text, "The cheapest value that meets the targets is %.12g: ", best->value);
    describe_figures(text, best);
    describe(text, ".");
    if (search->range.last && best->value == fv_cheapest_value(&search->range))
        describe(text, " That is the end of the range, so a value beyond it may do too.");
    if (best->sampled)
        describe(text,
                 " This is an estimate from %d samples of %g s. A whole encode often scores worse, "
                 "even beyond the interval; --keep makes it and checks it.",
                 search->sample_count, search->params.sample_seconds);
}
