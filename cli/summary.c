/* The table of pooled scores at the end of a run. */
#include <math.h>
#include <string.h>

#include "console.h"

/* A collection's last outputs: bagging, deviation and the two ends of the interval. */
enum { COLLECTION_STATISTICS = 4 };

static const FoveaPooling methods[] = {FOVEA_POOL_MEAN, FOVEA_POOL_MIN, FOVEA_POOL_P5,
                                       FOVEA_POOL_MAX, FOVEA_POOL_HARMONIC_MEAN};

typedef struct Table {
    FILE *out; /* NULL while the names are only being measured */
    const FoveaScores *scores;
    int precision, name_width, value_width;
} Table;

static bool start_row(Table *table, const char *name)
{
    widen(&table->name_width, name);
    if (table->out)
        print_padded(table->out, name, table->name_width);
    return table->out;
}

static void print_value(const Table *table, double value)
{
    if (table->precision)
        fprintf(table->out, " %*.*g", table->value_width, table->precision, value);
    else
        fprintf(table->out, " %*.6f", table->value_width, value);
}

static void print_column(Table *table, int column, const char *remark)
{
    if (column < 0 || !start_row(table, fovea_scores_name(table->scores, column)))
        return;
    const int64_t last = fovea_scores_frames(table->scores) - 1;
    for (int m = 0; m < COUNT(methods); m++) {
        double value;
        if (fovea_scores_pool(table->scores, column, methods[m], 0, last, &value) == FOVEA_OK)
            print_value(table, value);
        else
            fprintf(table->out, " %*s", table->value_width, "-");
    }
    if (remark) {
        fputs("  ", table->out);
        print_text(table->out, remark);
    }
    fputc('\n', table->out);
}

static void print_model(Table *table, const FoveaModel *model)
{
    const int outputs = fovea_model_outputs(model);
    for (int i = 0; i < outputs; i++)
        if (i == 0 || i >= outputs - COLLECTION_STATISTICS)
            print_column(table, fovea_scores_find(table->scores, fovea_model_output_name(model, i)),
                         i ? NULL : fovea_model_info(model)->label);
}

/* Whether a column is an output of a metric that was asked for by name. */
static bool was_requested(const Request *request, const char *column)
{
    for (int m = 0; m < request->metric_count; m++)
        if (is_output_of(request->metrics[m].name, column))
            return true;
    return false;
}

static void print_rows(Table *table, const Scoring *scoring)
{
    const Flags *flags = scoring->flags;
    for (int i = 0; i < scoring->model_count && !flags->no_prediction; i++)
        print_model(table, scoring->models[i]);
    for (int c = 0; c < fovea_scores_columns(table->scores); c++)
        if (flags->no_prediction ||
            was_requested(&flags->request, fovea_scores_name(table->scores, c)))
            print_column(table, c, NULL);
    const char *name;
    double value;
    for (int i = 0; (name = fovea_scores_aggregate(table->scores, i, &value)); i++) {
        if (start_row(table, name)) {
            print_value(table, value);
            fputc('\n', table->out);
        }
    }
}

static bool has_one_format(const FoveaJob *job)
{
    const FoveaFormat *first = fovea_job_format(job, 0), *other;
    for (int e = 1; (other = fovea_job_format(job, e)); e++)
        if (other->depth != first->depth || other->layout != first->layout)
            return false;
    return true;
}

static void print_heading(FILE *out, const Scoring *scoring, bool incomplete)
{
    const FoveaFormat *format = fovea_job_format(scoring->job, 0);
    const long long frames = fovea_job_progress(scoring->job)->frames;
    fprintf(out, "%s%lld frame%s of %dx%d", incomplete ? "Incomplete: " : "", frames,
            frames == 1 ? "" : "s", format->width, format->height);
    if (has_one_format(scoring->job))
        fprintf(out, " %s %d-bit", fovea_layout_name(format->layout), format->depth);
    fprintf(out, " at %.1f fps", scoring_report_params(scoring).fps);
    FoveaPlacement first = {.struct_size = sizeof(first)}, other = first;
    if (fovea_placement(scoring->ctx, 0, &first) == FOVEA_OK)
        fprintf(out, " on %s (%s)", first.backend, first.device);
    for (int i = 1; fovea_placement(scoring->ctx, i, &other) == FOVEA_OK; i++) {
        if (strcmp(other.backend, first.backend) != 0) {
            fprintf(out, " and %s (%s)", other.backend, other.device);
            break;
        }
    }
    fputc('\n', out);
}

static void print_time(FILE *out, double seconds)
{
    const long long ms = llround(seconds * 1000);
    fprintf(out, " at %lld:%02lld:%02lld.%03lld", ms / 3600000, ms / 60000 % 60, ms / 1000 % 60,
            ms % 1000);
}

static void print_worst(FILE *out, const FoveaRun *run, const char *name)
{
    int64_t frame;
    FoveaPair pair = FOVEA_PAIR_INIT;
    if (fovea_worst_frames(run->scores, name, 1, &frame, 1) != 1 ||
        fovea_job_pair(run->job, run->encode, frame, &pair) != FOVEA_OK)
        return;
    fputs("Worst ", out);
    print_text(out, name);
    fprintf(out, ": frame %lld", (long long)frame);
    if (isfinite(pair.time))
        print_time(out, pair.time);
    FoveaSpan span;
    if (fovea_worst_second(run, name, &span) == FOVEA_OK) {
        fputs("; the second", out);
        print_time(out, span.time);
        fprintf(out, ", with a mean of %.6g", span.mean);
    }
    fputc('\n', out);
}

static void print_table(FILE *out, const Scoring *scoring)
{
    const int precision = scoring->flags->precision;
    Table table = {
        .scores = fovea_scores(scoring->ctx),
        .precision = precision,
        .value_width = precision > 7 ? precision + 6 : 13,
    };
    print_rows(&table, scoring);
    table.out = out;

    start_row(&table, "");
    for (int m = 0; m < COUNT(methods); m++)
        fprintf(out, " %*s", table.value_width, fovea_pooling_name(methods[m]));
    fputc('\n', out);
    print_rows(&table, scoring);
}

void print_summary(FILE *out, const Outcome *outcome)
{
    const FoveaReportParams *report = &outcome->report;
    print_heading(out, outcome->scoring, report->incomplete);
    if (report->run_count > 1) {
        print_comparison(out, report);
        return;
    }
    print_table(out, outcome->scoring);
    if (report->main_score_count)
        print_worst(out, report->runs[0], report->main_scores[0]);
}
