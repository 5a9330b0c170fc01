/* The summary for a terminal or as Markdown: what was scored and how, the scores, and what to bear
 * in mind. */
#include "report/summary.h"

#include <math.h>

enum { RANGES_SHOWN = 4 };

/* Names the size and the sampling, each only if all encodes were scored with it. */
static void put_picture_format(Writer *out, const FoveaReportParams *params)
{
    const FoveaFormat *first = fv_run_format(params->runs[0]);
    bool one_size = true, one_sampling = first && first->depth;
    for (int e = 1; first && e < params->run_count; e++) {
        const FoveaFormat *other = fv_run_format(params->runs[e]);
        one_size &= !other || (other->width == first->width && other->height == first->height);
        one_sampling &= other && other->depth == first->depth && other->layout == first->layout;
    }
    if (one_size && params->width)
        fv_put_format(out, " of %dx%d", params->width, params->height);
    else if (!one_size)
        put(out, " of several sizes");
    if (one_sampling)
        fv_put_format(out, " %s %d-bit", fovea_layout_name(first->layout), first->depth);
}

static void put_placement(Writer *out, const char *before, const FoveaPlacement *placement)
{
    put(out, before);
    put_plain(out, placement->backend);
    put(out, " (");
    put_plain(out, placement->device);
    put(out, ")");
}

static void put_heading(Writer *out, const FoveaReportParams *params)
{
    const FoveaRun *run = params->runs[0];
    long long frames = 0;
    for (int e = 0; e < params->run_count; e++)
        if (fv_run_covered_frames(params->runs[e]) > frames)
            frames = fv_run_covered_frames(params->runs[e]);
    fv_put_format(out, "%s%lld frame%s", params->incomplete ? "Incomplete: " : "", frames,
                  frames == 1 ? "" : "s");
    put_picture_format(out, params);
    if (params->fps >= 0.005)
        fv_put_format(out, "; scoring ran at %.2f frames a second", params->fps);

    FoveaPlacement first, other;
    /* An encode that failed before it could start ran nowhere. */
    for (int e = 1; e < params->run_count && !fv_run_placement(run, 0, &first); e++)
        run = params->runs[e];
    if (fv_run_placement(run, 0, &first))
        put_placement(out, " on ", &first);
    for (int i = 1; fv_run_placement(run, i, &other); i++) {
        if (strcmp(other.backend, first.backend) != 0) {
            put_placement(out, " and ", &other);
            break;
        }
    }
    put(out, "\n");
}

static void put_time(Writer *out, double seconds)
{
    const long long ms = llround(seconds * 1000);
    fv_put_format(out, " at %lld:%02lld:%02lld.%03lld", ms / 3600000, ms / 60000 % 60,
                  ms / 1000 % 60, ms % 1000);
}

static bool is_whole_clip(const FoveaRun *run, const FoveaSpan *span)
{
    const int64_t next = span->last + fovea_scores_subsample(run->scores);
    return span->first == 0 && next >= fovea_scores_frames(run->scores);
}

static void put_worst(Writer *out, const FoveaRun *run, const char *name)
{
    int64_t frame;
    if (!has_several_rows(run) || fovea_worst_frames(run->scores, name, 1, &frame, 1) != 1)
        return;
    start_line(out, "Worst ");
    put_plain(out, name);
    fv_put_format(out, ": frame %lld", (long long)frame);
    FoveaPair pair;
    fv_run_pair(run, frame, &pair);
    if (pair.reference_frame != frame)
        fv_put_format(out, " (frame %lld of the reference)", (long long)pair.reference_frame);
    if (isfinite(pair.time))
        put_time(out, pair.time);
    FoveaSpan span;
    if (fovea_worst_second(run, name, &span) == FOVEA_OK && !is_whole_clip(run, &span)) {
        put(out, "; the worst one-second stretch starts");
        put_time(out, span.time);
        fv_put_format(out, " and averages %.6g", span.mean);
    }
    put(out, "\n");
}

void fv_put_topic(Writer *out, const char *topic, const char *name)
{
    start_line(out, topic);
    if (name && *name) {
        put(out, " ");
        put_plain(out, name);
    }
    put(out, ": ");
}

static void put_frame_set(Writer *out, const FoveaFrameSet *set, const char *what)
{
    if (!set->count)
        return;
    fv_put_format(out, "; %lld %s (", (long long)set->count, what);
    for (int64_t i = 0; i < set->range_count && i < RANGES_SHOWN; i++) {
        const FoveaFrameRange *range = &set->ranges[i];
        fv_put_format(out, "%s%lld", i ? ", " : "", (long long)range->first);
        if (range->last > range->first)
            fv_put_format(out, "-%lld", (long long)range->last);
    }
    put(out, set->range_count > RANGES_SHOWN ? ", ...)" : ")");
}

static void put_coverage(Writer *out, const FoveaRun *run)
{
    const FoveaCoverage *coverage = fv_run_coverage(run);
    if (!coverage || (!coverage->held.count && !coverage->missing.count && !coverage->extra.count))
        return;
    fv_put_topic(out, "Coverage of", fv_run_path(run));
    fv_put_format(out, "%lld of %lld reference frames", (long long)coverage->covered_frames,
                  (long long)coverage->reference_frames);
    put_frame_set(out, &coverage->held, "held");
    put_frame_set(out, &coverage->missing, "missing");
    put_frame_set(out, &coverage->extra, "extra in the encode");
    put(out, "\n");
}

static void put_steps(Writer *out, const FoveaInputInfo *input)
{
    for (int i = 0; i < input->step_count; i++) {
        put(out, i ? "; " : "");
        put_plain(out, input->steps[i].name);
        put(out, " ");
        put_plain(out, input->steps[i].detail);
    }
    put(out, "\n");
}

static const FoveaInputInfo *input_of(const FoveaRun *run, FoveaSide side)
{
    return side == FOVEA_SIDE_REFERENCE ? run->reference : run->distorted;
}

/* Whether this encode is the first whose input on that side was converted in its way. */
static bool has_new_steps(const FoveaReportParams *params, int encode, FoveaSide side)
{
    const FoveaInputInfo *input = input_of(params->runs[encode], side);
    for (int earlier = 0; earlier < encode; earlier++)
        if (fv_have_same_steps(input, input_of(params->runs[earlier], side)))
            return false;
    return input && input->step_count;
}

/* Each way of converting stands once, and names all the encodes that were converted in it. */
static void put_conversions(Writer *out, const FoveaReportParams *params)
{
    const FoveaRun *const *runs = params->runs;
    for (int e = 0; e < params->run_count; e++) {
        if (!has_new_steps(params, e, FOVEA_SIDE_REFERENCE))
            continue;
        fv_put_topic(out, "Converted", runs[e]->reference->path);
        put_steps(out, runs[e]->reference);
    }
    for (int e = 0; e < params->run_count; e++) {
        if (!has_new_steps(params, e, FOVEA_SIDE_DISTORTED))
            continue;
        start_line(out, "Converted");
        for (int other = e; other < params->run_count; other++) {
            if (!fv_have_same_steps(runs[e]->distorted, runs[other]->distorted))
                continue;
            put(out, other == e ? " " : ", ");
            put_plain(out, fv_run_path(runs[other]));
        }
        put(out, ": ");
        put_steps(out, runs[e]->distorted);
    }
}

typedef bool (*GetMessage)(const FoveaRun *run, int index, FoveaWarning *message);

static bool has_message(const FoveaRun *run, GetMessage get, const char *text)
{
    FoveaWarning message;
    for (int i = 0; get(run, i, &message); i++)
        if (strcmp(message.message, text) == 0)
            return true;
    return false;
}

/* A note or warning that all encodes share stands once, and any other names its encode. */
static void put_messages(Report *report, int encode, GetMessage get, const char *topic,
                         const char *topic_on)
{
    Writer *out = &report->out;
    const FoveaReportParams *params = &report->params;
    const FoveaRun *run = params->runs[encode];
    FoveaWarning message;
    for (int i = 0; get(run, i, &message); i++) {
        bool shared = true;
        for (int e = 0; e < params->run_count; e++)
            shared &= has_message(params->runs[e], get, message.message);
        if (shared && encode > 0)
            continue;
        if (shared || strstr(message.message, fv_run_path(run)))
            fv_put_topic(out, topic, NULL);
        else
            fv_put_topic(out, topic_on, fv_run_path(run));
        put_plain(out, message.message);
        put(out, " [");
        put_plain(out, message.code);
        put(out, "]\n");
    }
}

static void write_summary(Report *report)
{
    Writer *out = &report->out;
    const FoveaReportParams *params = &report->params;
    put_heading(out, params);
    if (report->several) {
        fv_put_comparison(report);
    } else {
        fv_put_score_table(report);
        if (params->main_score_count)
            put_worst(out, report->run, params->main_scores[0]);
    }
    for (int e = 0; e < params->run_count; e++)
        put_coverage(out, params->runs[e]);
    put_conversions(out, params);
    for (int e = 0; e < params->run_count; e++)
        put_messages(report, e, fv_run_note, "Note", "Note on");
    if (params->baseline_count)
        fv_put_changes(report);
}

const ReportFormat fv_summary_report = {NULL, NULL, write_summary};

static void put_failures(Report *report, int subject, const char *name)
{
    FoveaVerdict verdict;
    for (int i = 0; fv_report_verdict(report, subject, i, &verdict); i++) {
        if (verdict.passed)
            continue;
        fv_put_topic(&report->out, "**FAIL**", name);
        put_plain(&report->out, verdict.reason);
        put(&report->out, "\n");
    }
}

/* The summary comes after the failed checks and the warnings, which the command prints on standard
 * error. */
static void write_markdown(Report *report)
{
    Writer *out = &report->out;
    const FoveaReportParams *params = &report->params;
    out->markdown = true;
    put(out, "## Video quality");
    if (fv_has_checks(params) || params->incomplete)
        put(out, fovea_passes(params) ? ": PASS" : ": FAIL");
    put(out, "\n\n");
    const FoveaInputInfo *reference = params->runs[0]->reference;
    const char *paths[] = {reference ? reference->path : NULL,
                           report->several ? NULL : fv_run_path(report->run), params->incomplete};
    const char *const topics[] = {"Reference", "Encode", "**Incomplete**"};
    for (int i = 0; i < COUNT(paths); i++) {
        if (!paths[i])
            continue;
        fv_put_topic(out, topics[i], NULL);
        put_plain(out, paths[i]);
        put(out, "\n");
    }
    for (int e = 0; e < params->run_count; e++)
        put_failures(report, e, fv_run_path(params->runs[e]));
    put_failures(report, THE_LADDERS, NULL);
    for (int e = 0; e < params->run_count; e++)
        put_messages(report, e, fv_run_warning, "Warning", "Warning on");
    put(out, "\n");
    write_summary(report);
}

const ReportFormat fv_markdown_report = {"md", NULL, write_markdown};
