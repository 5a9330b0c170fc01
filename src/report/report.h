/* What the writers of the log formats share. */
#ifndef FV_REPORT_REPORT_H
#define FV_REPORT_REPORT_H

#include "report/writer.h"

/* Logs hold the pooling methods up to this one. */
enum { LAST_LOGGED_POOLING = FOVEA_POOL_HARMONIC_MEAN };

typedef struct Column {
    const char *name;
    char *label; /* the name, prepared once by formats that repeat it on every row */
    size_t label_size;
    bool present; /* in the current row */
    double value;
} Column;

typedef struct Report {
    const FoveaScores *scores;
    FoveaReportParams params; /* with `version` set, and `run` pointing below or NULL */
    FoveaRun run;
    int64_t frames, frame; /* the table's length, and the current row */
    int column_count;
    Column *columns;
    Writer out;
} Report;

/* Loads the next frame that subsampling keeps and that has a score. False after the last one, or
 * once the output has failed. */
bool fv_report_next_row(Report *report);
/* Writes each score of the current row between its label and `closing`. */
void fv_report_put_row(Report *report, const char *closing);
/* False if a frame lacks this column's score. */
bool fv_report_pool(const Report *report, int column, int method, double *value);

typedef struct ReportFormat {
    const char *extension;
    /* Writes what stands before a column's value in a row; may be NULL. */
    void (*label)(Writer *out, const char *name);
    void (*write)(Report *report);
} ReportFormat;

extern const ReportFormat fv_xml_report, fv_json_report, fv_csv_report, fv_sub_report;

#endif
