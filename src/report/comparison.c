/* The summary for several encodes: a row for each, and then what the ladders show. */
#include <math.h>

#include "report/summary.h"
#include "util/text.h"

typedef struct Table {
    Grid grid;
    Report *report;
    bool ladders, stills, hull, checks;
} Table;

/* With a NULL run, this and the next two functions write the headings. */
static void add_score(Grid *grid, const FoveaRun *run, const char *name, FoveaPooling method)
{
    double value;
    if (!run)
        fv_number_cell(grid, "%s", method == FOVEA_POOL_MEAN ? name : fovea_pooling_name(method));
    else if (fv_pool_all(run->scores, name, method, &value) == FOVEA_OK)
        fv_score_cell(grid, value, 4);
    else
        fv_number_cell(grid, "-");
}

/* The first main score also gets columns for its worst frames: p5 and min, or p95 and max. */
static void add_scores(Table *table, const FoveaRun *run)
{
    const FoveaReportParams *params = &table->report->params;
    for (int i = 0; i < params->main_score_count; i++) {
        const char *name = params->main_scores[i];
        add_score(&table->grid, run, name, FOVEA_POOL_MEAN);
        if (i > 0 || table->stills)
            continue;
        const bool high_is_bad = fv_set_direction(params, name) < 0;
        add_score(&table->grid, run, name, high_is_bad ? FOVEA_POOL_P95 : FOVEA_POOL_P5);
        add_score(&table->grid, run, name, high_is_bad ? FOVEA_POOL_MAX : FOVEA_POOL_MIN);
    }
}

/* Some metrics' own figure for a clip is an aggregate, and not the mean of their frames. */
static void add_aggregates(Table *table, const FoveaRun *run)
{
    const char *name;
    double value;
    for (int i = 0; (name = fv_report_aggregate(table->report, i)); i++) {
        if (!run) {
            fv_number_cell(&table->grid, "%s", name);
            continue;
        }
        writer_fail(table->grid.out, fv_score_value(run->scores, name, FOVEA_POOL_MEAN, &value));
        if (isnan(value))
            fv_number_cell(&table->grid, "-");
        else
            fv_score_cell(&table->grid, value, 4);
    }
}

static void add_headings(Table *table)
{
    Grid *grid = &table->grid;
    if (table->ladders)
        fv_text_cell(grid, "ladder");
    fv_text_cell(grid, "encode");
    fv_number_cell(grid, "size");
    if (!table->stills)
        fv_number_cell(grid, "frames");
    fv_number_cell(grid, "%s", table->stills ? "bit/pixel" : "kb/s");
    add_scores(table, NULL);
    add_aggregates(table, NULL);
    if (table->checks || table->report->params.incomplete)
        fv_text_cell(grid, "result");
    if (table->hull)
        fv_text_cell(grid, "hull");
    end_row(grid);
}

static void add_result(Table *table, int encode)
{
    const FoveaReportParams *params = &table->report->params;
    if (fv_is_incomplete(params, encode))
        fv_text_cell(&table->grid, "incomplete");
    else if (table->checks)
        fv_text_cell(&table->grid, fovea_encode_passes(params, encode) ? "PASS" : "FAIL");
    else if (params->incomplete)
        fv_text_cell(&table->grid, "");
}

static FoveaRungMark mark_of(Report *report, int encode)
{
    return fv_report_mark(report, fv_report_ranking_score(report), encode);
}

static void add_mark(Table *table, int encode)
{
    const FoveaRungMark mark = mark_of(table->report, encode);
    char text[512] = "-";
    if (mark.place != FOVEA_PLACE_UNKNOWN)
        fv_format(text, sizeof(text), "%s", fovea_place_name(mark.place));
    if (mark.dominated_by >= 0)
        fv_append(text, sizeof(text), " by %s",
                  fv_run_path(table->report->params.runs[mark.dominated_by]));
    fv_text_cell(&table->grid, text);
}

static void add_row(Table *table, int encode)
{
    Grid *grid = &table->grid;
    const FoveaRun *run = table->report->params.runs[encode];
    if (table->ladders)
        fv_text_cell(grid, run->ladder ? run->ladder : "-");
    fv_text_cell(grid, fv_run_path(run));
    if (run->distorted && run->distorted->format.width)
        fv_number_cell(grid, "%dx%d", run->distorted->format.width, run->distorted->format.height);
    else
        fv_number_cell(grid, "-");
    if (!table->stills)
        fv_number_cell(grid, "%lld", (long long)fovea_scores_frames(run->scores));
    const double rate = table->stills ? fv_run_bits_per_pixel(run) : fv_run_bitrate(run) / 1000;
    if (rate > 0)
        fv_number_cell(grid, "%.*f", table->stills ? 4 : 1, rate);
    else
        fv_number_cell(grid, "-");
    add_scores(table, run);
    add_aggregates(table, run);
    add_result(table, encode);
    if (table->hull)
        add_mark(table, encode);
    end_row(grid);
}

static void put_note(Writer *out, const char *note)
{
    put(out, *note ? "; " : "");
    put_plain(out, note);
    put(out, "\n");
}

void fv_put_bd_rates(Report *report, Against against)
{
    Writer *out = &report->out;
    FoveaBdRate rate;
    BdCursor cursor = {against};
    for (const char *score; (score = fv_report_next_bd_rate(report, &cursor, &rate));) {
        start_line(out, "BD-rate of ");
        put_plain(out, rate.ladder ? rate.ladder : "the encodes");
        put(out, " against ");
        put_plain(out, rate.anchor);
        put(out, " by ");
        put_plain(out, score);
        if (isnan(rate.percent))
            put(out, ": none");
        else
            fv_put_format(out, ": %+.2f%% over %.4g to %.4g (%.0f%% overlap), on the %s curves",
                          rate.percent, rate.low, rate.high, 100 * rate.overlap,
                          fovea_curve_name(report->params.curve));
        put_note(out, rate.note);
    }
}

static void put_rate(const Table *table, double bitrate)
{
    if (table->stills)
        fv_put_format(table->grid.out, "%.0f bytes", bitrate / 8);
    else
        fv_put_format(table->grid.out, "%.1f kb/s", bitrate / 1000);
}

static void put_crossings(const Table *table, int ladder, const char *name)
{
    Writer *out = table->grid.out;
    FoveaCrossing crossing;
    for (int i = 0; fv_report_crossing(table->report, ladder, i, &crossing); i++) {
        start_line(out, table->stills ? "Size of " : "Bitrate of ");
        put_plain(out, name ? name : "the encodes");
        put(out, " at ");
        put_plain(out, crossing.score);
        FoveaColumnInfo info = FOVEA_COLUMN_INFO_INIT;
        fovea_score_info(crossing.score, &info);
        if (!info.aggregate)
            fv_put_format(out, ".%s", fovea_pooling_name(crossing.pooling));
        fv_put_format(out, " %.9g: ", crossing.value);
        if (isnan(crossing.bitrate)) {
            put(out, "none");
        } else {
            put_rate(table, crossing.bitrate);
            fv_put_format(out, ", on the %s curve", fovea_curve_name(table->report->params.curve));
        }
        put_note(out, crossing.note);
    }
}

static void put_smallest(const Table *table, int ladder, const char *name)
{
    Writer *out = table->grid.out;
    const FoveaReportParams *params = &table->report->params;
    const int smallest = fovea_smallest_passing(params, ladder);
    fv_put_topic(out, name ? "Smallest encode that passes in" : "Smallest encode that passes",
                 name);
    if (smallest < 0) {
        put(out, "none\n");
        return;
    }
    put_plain(out, fv_run_path(params->runs[smallest]));
    put(out, ", at ");
    put_rate(table, fv_run_bitrate(params->runs[smallest]));
    put(out, "\n");
}

void fv_put_comparison(Report *report)
{
    const FoveaReportParams *params = &report->params;
    Table table = {{&report->out, 9}, report, .checks = fv_has_encode_checks(params)};
    bool bitrates = false;
    for (int e = 0; e < params->run_count; e++) {
        table.ladders |= params->runs[e]->ladder != NULL;
        table.stills |= fv_run_bits_per_pixel(params->runs[e]) > 0;
        table.hull |= mark_of(report, e).place != FOVEA_PLACE_UNKNOWN;
        bitrates |= fv_run_bitrate(params->runs[e]) > 0;
    }
    add_headings(&table);
    for (int e = 0; e < params->run_count; e++)
        add_row(&table, e);
    fv_put_grid(&table.grid);

    fv_put_bd_rates(report, AGAINST_ANCHOR);
    const char *name;
    for (int ladder = 0; fovea_ladder_name(params, ladder, &name); ladder++)
        put_crossings(&table, ladder, name);
    if (!table.checks || !bitrates)
        return;
    const bool several_ladders = fovea_ladder_name(params, 1, &name);
    for (int ladder = 0; several_ladders && fovea_ladder_name(params, ladder, &name); ladder++)
        if (name)
            put_smallest(&table, ladder, name);
    put_smallest(&table, -1, NULL);
}
