/* What the writers of the log formats share. */
#ifndef FV_REPORT_REPORT_H
#define FV_REPORT_REPORT_H

#include "report/writer.h"
#include "scores/set.h"

typedef struct Column {
    const char *name;
    char *label; /* the name, prepared once by formats that repeat it on every row */
    size_t label_size;
    int index;    /* in the current encode's table; negative if it has no such column */
    bool present; /* in the current row */
    double value;
} Column;

typedef struct Report {
    FoveaReportParams params;                 /* with `version` set, and at least one of `runs` */
    bool extended;                            /* Fovea's own keys are written too */
    bool incomplete;                          /* the current encode stopped early */
    bool several;                             /* there is more than one encode */
    const char *main_scores[MAX_MAIN_SCORES]; /* the tables' own, unless others are given */
    FoveaRungMark *marks[MAX_MAIN_SCORES];    /* by each main score, once asked for */
    FoveaRun only_run;                        /* stands in when `runs` is not given */
    const FoveaRun *run;                      /* the current encode */
    int encode;                               /* its index */
    int64_t frames, frame;                    /* its table's length, and the current row */
    int column_count;
    Column *columns; /* of all encodes together */
    Writer out;
} Report;

/* Moves before the first row of an encode. False past the last, or once the output has failed. */
bool fv_report_select(Report *report, int encode);
/* Loads the next frame that subsampling keeps and that has a score. False after the last one, or
 * once the output has failed. */
bool fv_report_next_row(Report *report);
/* Writes each score of the current row between its label and `closing`. */
void fv_report_put_row(Report *report, const char *closing);
/* False if a frame lacks this column's score, or past the last method that the log holds. */
bool fv_report_pool(Report *report, int column, int method, double *value);
bool fv_report_is_main_score(const Report *report, const char *name);
/* The name of aggregate `index` among all encodes', each counted once; NULL past the last. */
const char *fv_report_aggregate(const Report *report, int index);
/* rows.c. Writes one cell, so that a spreadsheet takes it for text. */
void fv_put_csv_cell(Writer *out, const char *name);

/* A verdict's `subject` is the index of an encode, or this. */
enum { THE_LADDERS = -1 };

/* answers.c. These three return false where fovea/compare.h has no such answer. */
bool fv_report_verdict(const Report *report, int subject, int index, FoveaVerdict *verdict);
bool fv_report_change(Report *report, int encode, const char *score, FoveaChange *change);
bool fv_report_crossing(Report *report, int ladder, int index, FoveaCrossing *crossing);

typedef enum Against { AGAINST_ANCHOR, AGAINST_BASELINE } Against;
typedef struct BdCursor {
    Against against;
    int score, ladder; /* start at 0 */
} BdCursor;

/* Steps through every main score's BD-rates. Returns the score's name, or NULL after the last. */
const char *fv_report_next_bd_rate(Report *report, BdCursor *cursor, FoveaBdRate *result);
/* The index of the first main score that ranks encodes; one past the last if none does. */
int fv_report_ranking_score(const Report *report);
FoveaRungMark fv_report_mark(Report *report, int main_score, int encode);

typedef struct ReportFormat {
    const char *extension; /* or NULL */
    /* Writes what stands before a column's value in a row; may be NULL. */
    void (*label)(Writer *out, const char *name);
    void (*write)(Report *report);
} ReportFormat;

extern const ReportFormat fv_xml_report, fv_json_report, fv_csv_report, fv_sub_report,
    fv_html_report, fv_summary_report, fv_markdown_report, fv_junit_report, fv_encodes_csv_report;

#endif
