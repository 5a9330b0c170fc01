/* What the parts of the summary share. It goes to a terminal, or into a Markdown report. */
#ifndef FV_REPORT_SUMMARY_H
#define FV_REPORT_SUMMARY_H

#include "report/report.h"

static inline void put_plain(Writer *out, const char *text)
{
    fv_put_text(out, text, out->markdown ? ESCAPE_MARKDOWN : ESCAPE_TERMINAL);
}

/* Starts a line of its own below the tables. */
static inline void start_line(Writer *out, const char *words)
{
    put(out, out->markdown ? "- " : "");
    put(out, words);
}

/* With one row, as for a still image, all poolings are equal and no frame is the worst. */
static inline bool has_several_rows(const FoveaRun *run)
{
    return fovea_scores_frames(run->scores) > fovea_scores_subsample(run->scores);
}

/* Starts a line as start_line() does, with "TOPIC NAME: ". The name may be NULL. */
void fv_put_topic(Writer *out, const char *topic, const char *name);

typedef struct Cell {
    char *text;
    int column;
    bool number; /* it is aligned to the right */
} Cell;

/* Starts zeroed, apart from the first two. Its first row holds the headings. */
typedef struct Grid {
    Writer *out;
    int least_number_width;
    Cell *cells;
    size_t count;
    int next_column, columns;
} Grid;

void fv_text_cell(Grid *grid, const char *text);
void fv_number_cell(Grid *grid, const char *format, ...) PRINTF(2, 3);
/* The value gets the report's precision if it has one, and otherwise `decimals`. */
void fv_score_cell(Grid *grid, double value, int decimals);
static inline void end_row(Grid *grid)
{
    grid->next_column = 0;
}
/* Writes the table, and frees it. */
void fv_put_grid(Grid *grid);

/* For one encode: a row for each score. */
void fv_put_score_table(Report *report);
/* For several: a row for each encode, and then what its ladders show. */
void fv_put_comparison(Report *report);
/* A row for each encode, against its baseline. */
void fv_put_changes(Report *report);
void fv_put_bd_rates(Report *report, Against against);

#endif
