/* The formats that hold only rows: CSV and MicroDVD subtitles. Neither has a place for a remark, so
 * an incomplete log gets one more column. */
#include "report/report.h"

static void put_csv_name(Writer *out, const char *name)
{
    /* Spreadsheets run a cell that starts with one of these, even in quotes. */
    const char first = name[strspn(name, " ")];
    const bool formula = first && strchr("=+-@", first);
    const bool quoted = formula || strpbrk(name, ",;\"");
    put(out, formula ? "\"'" : quoted ? "\"" : "");
    fv_put_text(out, name, ESCAPE_CSV);
    put(out, quoted ? "\"," : ",");
}

static void write_csv(Report *report)
{
    Writer *out = &report->out;
    put(out, "Frame,");
    for (int c = 0; c < report->column_count; c++)
        put_csv_name(out, report->columns[c].name);
    put(out, report->params.incomplete ? "incomplete,\n" : "\n");
    while (fv_report_next_row(report)) {
        fv_put_index(out, report->frame);
        put(out, ",");
        for (int c = 0; c < report->column_count; c++) {
            if (report->columns[c].present)
                fv_put_score(out, report->columns[c].value);
            put(out, ",");
        }
        put(out, report->params.incomplete ? "1,\n" : "\n");
    }
}

const ReportFormat fv_csv_report = {"csv", NULL, write_csv};

static void put_sub_label(Writer *out, const char *name)
{
    fv_put_text(out, name, ESCAPE_SUB);
    put(out, ": ");
}

static void write_sub(Report *report)
{
    Writer *out = &report->out;
    while (fv_report_next_row(report)) {
        const long long frame = report->frame;
        fv_put_format(out, "{%lld}{%lld}frame: %lld|", frame, frame + 1, frame);
        fv_report_put_row(report, "|");
        put(out, report->params.incomplete ? "incomplete: 1|\n" : "\n");
    }
}

const ReportFormat fv_sub_report = {"sub", put_sub_label, write_sub};
