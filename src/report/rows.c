/* The formats that hold only rows: CSV and MicroDVD subtitles. Neither has a place for a remark, so
 * an incomplete log gets one more column. Several encodes follow each other, and each row names its
 * own. */
#include <math.h>

#include "report/report.h"

void fv_put_csv_cell(Writer *out, const char *name)
{
    /* Spreadsheets run a cell that starts with one of these, even in quotes. */
    const char first = name[strspn(name, " ")];
    const bool formula = first && strchr("=+-@", first);
    const bool quoted = formula || strpbrk(name, ",;\"");
    put(out, quoted ? "\"" : "");
    put(out, formula ? "'" : "");
    fv_put_text(out, name, ESCAPE_CSV);
    put(out, quoted ? "\"" : "");
}

/* As in libvmaf, a comma ends every cell. */
static void put_csv_name(Writer *out, const char *name)
{
    fv_put_csv_cell(out, name);
    put(out, ",");
}

static void put_csv_source(Report *report)
{
    Writer *out = &report->out;
    const FoveaRun *run = report->run;
    put_csv_name(out, fv_run_path(run));
    put_csv_name(out, run->ladder ? run->ladder : "");
    if (fv_run_bitrate(run) > 0)
        fv_put_index(out, llround(fv_run_bitrate(run)));
    put(out, ",");
    FoveaPair pair;
    fv_run_pair(run, report->frame, &pair);
    if (isfinite(pair.time))
        fv_put_format(out, "%.3f", pair.time);
    fv_put_format(out, ",%lld,%lld,", (long long)pair.reference_frame,
                  (long long)pair.distorted_frame);
}

static void put_csv_row(Report *report)
{
    Writer *out = &report->out;
    if (report->several)
        put_csv_source(report);
    fv_put_index(out, report->frame);
    put(out, ",");
    for (int c = 0; c < report->column_count; c++) {
        if (report->columns[c].present)
            fv_put_score(out, report->columns[c].value);
        put(out, ",");
    }
    if (report->params.incomplete)
        put(out, report->incomplete ? "1," : "0,");
    put(out, "\n");
}

static void write_csv(Report *report)
{
    Writer *out = &report->out;
    if (report->several)
        put(out, "Encode,Ladder,Bitrate,Time,ReferenceFrame,DistortedFrame,");
    put(out, "Frame,");
    for (int c = 0; c < report->column_count; c++)
        put_csv_name(out, report->columns[c].name);
    put(out, report->params.incomplete ? "incomplete,\n" : "\n");
    for (int e = 0; fv_report_select(report, e); e++)
        while (fv_report_next_row(report))
            put_csv_row(report);
}

const ReportFormat fv_csv_report = {"csv", NULL, write_csv};

static void put_sub_label(Writer *out, const char *name)
{
    fv_put_text(out, name, ESCAPE_SUB);
    put(out, ": ");
}

static void put_sub_row(Report *report)
{
    Writer *out = &report->out;
    const long long frame = report->frame;
    fv_put_format(out, "{%lld}{%lld}frame: %lld|", frame, frame + 1, frame);
    if (report->several) {
        put(out, "encode: ");
        fv_put_text(out, fv_run_path(report->run), ESCAPE_SUB);
        put(out, "|");
    }
    fv_report_put_row(report, "|");
    put(out, report->incomplete ? "incomplete: 1|\n" : "\n");
}

static void write_sub(Report *report)
{
    for (int e = 0; fv_report_select(report, e); e++)
        while (fv_report_next_row(report))
            put_sub_row(report);
}

const ReportFormat fv_sub_report = {"sub", put_sub_label, write_sub};
