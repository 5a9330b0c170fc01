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

static void put_worst(Writer *out, const FoveaRun *run, const char *name)
{
    int64_t frame;
    if (fovea_worst_frames(run->scores, name, 1, &frame, 1) != 1)
        return;
    start_line(out, "Worst ");
    put_plain(out, name);
    fv_put_format(out, ": frame %lld", (long long)frame);
    FoveaPair pair;
    fv_run_pair(run, frame, &pair);
    if (isfinite(pair.time))
        put_time(out, pair.time);
    FoveaSpan span;
    if (fovea_worst_second(run, name, &span) == FOVEA_OK) {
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
    if (!input || !input->step_count)
        return;
    fv_put_topic(out, "Converted", input->path);
    for (int i = 0; i < input->step_count; i++) {
        put(out, i ? "; " : "");
        put_plain(out, input->steps[i].name);
        put(out, " ");
        put_plain(out, input->steps[i].detail);
    }
    put(out, "\n");
}

/* Each way in which the reference was converted stands once. */
static void put_conversions(Writer *out, const FoveaReportParams *params)
{
    for (int e = 0; e < params->run_count; e++) {
        const FoveaInputInfo *reference = params->runs[e]->reference;
        bool shown = false;
        for (int earlier = 0; earlier < e; earlier++)
            shown |= fv_have_same_steps(reference, params->runs[earlier]->reference);
        if (!shown)
            put_steps(out, reference);
    }
    for (int e = 0; e < params->run_count; e++)
        put_steps(out, params->runs[e]->distorted);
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
