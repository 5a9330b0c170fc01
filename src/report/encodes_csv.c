/* A CSV with one row for each encode. A cell that is not known is empty. */
#include <math.h>

#include "report/report.h"
#include "util/text.h"

/* One function lays out the headings and the rows, so that they cannot disagree. */
typedef struct Row {
    Report *report;
    bool headings, started;
} Row;

/* Starts a cell. True if its value is to follow. */
static bool start_cell(Row *row, const char *heading, const char *detail)
{
    Writer *out = &row->report->out;
    put(out, row->started ? "," : "");
    row->started = true;
    if (row->headings) {
        char text[512];
        fv_format(text, sizeof(text), "%s%s%s", heading, detail ? "." : "", detail ? detail : "");
        fv_put_csv_cell(out, text);
    }
    return !row->headings;
}

static void text_cell(Row *row, const char *heading, const char *text)
{
    if (start_cell(row, heading, NULL) && text)
        fv_put_csv_cell(&row->report->out, text);
}

static void count_cell(Row *row, const char *heading, int64_t count, bool known)
{
    if (start_cell(row, heading, NULL) && known)
        fv_put_index(&row->report->out, count);
}

static void yes_or_no_cell(Row *row, const char *heading, bool yes, bool known)
{
    if (start_cell(row, heading, NULL) && known)
        put(&row->report->out, yes ? "1" : "0");
}

static void score_cell(Row *row, const char *heading, const char *detail, double value)
{
    if (start_cell(row, heading, detail) && !isnan(value))
        fv_put_score(&row->report->out, value);
}

static void pooled_cell(Row *row, const char *name, FoveaPooling method, const char *detail)
{
    double value;
    writer_fail(&row->report->out, fv_score_value(row->report->run->scores, name, method, &value));
    score_cell(row, name, detail, value);
}

static void put_facts(Row *row, const FoveaRun *run)
{
    const FoveaInputInfo input =
        run->distorted ? fv_run_input(run, run->distorted) : (FoveaInputInfo){0};
    const FoveaCoverage *coverage = fv_run_coverage(run);
    const int64_t bitrate = llround(fv_run_bitrate(run));
    text_cell(row, "encode", fv_run_path(run));
    text_cell(row, "ladder", run->ladder);
    count_cell(row, "width", input.format.width, input.format.width > 0);
    count_cell(row, "height", input.format.height, input.format.height > 0);
    count_cell(row, "frames", fovea_scores_frames(run->scores), true);
    count_cell(row, "missing_frames", coverage ? coverage->missing.count : 0, coverage != NULL);
    count_cell(row, "bytes", input.bytes, input.bytes > 0);
    count_cell(row, "bitrate", bitrate, bitrate > 0);
}

/* A main score gets every pooling method, and any other its mean. */
static void put_scores(Row *row)
{
    const Report *report = row->report;
    const FoveaReportParams *params = &report->params;
    for (int i = 0; i < params->main_score_count; i++)
        for (FoveaPooling method = 0; fovea_pooling_name(method); method++)
            pooled_cell(row, params->main_scores[i], method, fovea_pooling_name(method));
    for (int c = 0; c < report->column_count; c++)
        if (!fv_report_is_main_score(report, report->columns[c].name))
            pooled_cell(row, report->columns[c].name, FOVEA_POOL_MEAN, "mean");
    const char *name;
    for (int i = 0; (name = fv_report_aggregate(report, i)); i++)
        pooled_cell(row, name, FOVEA_POOL_MEAN, NULL);
}

static void put_changes(Row *row)
{
    Report *report = row->report;
    const FoveaReportParams *params = &report->params;
    const FoveaRun *old = fovea_find_baseline(params, report->encode);
    FoveaChange change;
    text_cell(row, "baseline", old ? fv_run_path(old) : NULL);
    const bool found = fv_report_change(report, report->encode, NULL, &change);
    score_cell(row, "bitrate", "change_percent", found ? change.bitrate_percent : NAN);
    for (int i = 0; i < params->main_score_count; i++) {
        const char *score = fv_set_clip_score(params, params->main_scores[i]);
        fv_report_change(report, report->encode, score, &change);
        score_cell(row, score, "change", change.comparable ? change.after - change.before : NAN);
    }
}

static void put_row(Report *report, bool headings)
{
    const FoveaReportParams *params = &report->params;
    Row row = {report, headings};
    put_facts(&row, report->run);
    put_scores(&row);
    const int ranking = fv_report_ranking_score(report);
    text_cell(&row, "hull",
              fovea_place_name(fv_report_mark(report, ranking, report->encode).place));
    if (params->baseline_count)
        put_changes(&row);
    int warnings = 0;
    for (FoveaWarning unused; fv_run_warning(report->run, warnings, &unused);)
        warnings++;
    count_cell(&row, "warnings", warnings, true);
    yes_or_no_cell(&row, "incomplete", report->incomplete, true);
    yes_or_no_cell(&row, "passed", fovea_encode_passes(params, report->encode),
                   fv_has_encode_checks(params));
    put(&report->out, "\n");
}

static void write_encodes_csv(Report *report)
{
    put_row(report, true);
    for (int e = 0; fv_report_select(report, e); e++)
        put_row(report, false);
}

const ReportFormat fv_encodes_csv_report = {"encodes.csv", NULL, write_encodes_csv};
