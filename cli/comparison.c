/* The summary of several encodes: a row for each, then the BD-rates between ladders. */
#include <math.h>

#include "console.h"

enum { LEAST_WIDTH = 9 };

/* The first main score also shows how low it falls. */
static const FoveaPooling methods[] = {FOVEA_POOL_MEAN, FOVEA_POOL_P5, FOVEA_POOL_MIN};

typedef struct Table {
    FILE *out;
    const FoveaReportParams *report;
    int ladder_width, path_width; /* the first is 0 without ladders */
} Table;

/* With a NULL run, prints the heading. */
static void print_score(const Table *table, const FoveaRun *run, const char *name,
                        FoveaPooling method)
{
    const int precision = table->report->precision;
    const char *heading = method == FOVEA_POOL_MEAN ? name : fovea_pooling_name(method);
    int width = precision > 3 ? precision + 6 : LEAST_WIDTH, used = 0;
    widen(&width, heading);
    widen(&used, heading);
    double value;
    if (!run) {
        fprintf(table->out, "  %*s", width - used, "");
        print_text(table->out, heading);
    } else if (fovea_scores_pool(run->scores, fovea_scores_find(run->scores, name), method, 0,
                                 fovea_scores_frames(run->scores) - 1, &value) != FOVEA_OK) {
        fprintf(table->out, "  %*s", width, "-");
    } else if (precision) {
        fprintf(table->out, "  %*.*g", width, precision, value);
    } else {
        fprintf(table->out, "  %*.4f", width, value);
    }
}

static void print_row(const Table *table, const FoveaRun *run)
{
    FILE *out = table->out;
    if (table->ladder_width)
        print_padded(out,
                     !run          ? "ladder"
                     : run->ladder ? run->ladder
                                   : "-",
                     table->ladder_width + 2);
    print_padded(out, run ? run->distorted->path : "encode", table->path_width);
    char size[32] = "size", frames[32] = "frames", rate[32] = "kb/s";
    if (run) {
        const FoveaInputInfo *input = run->distorted;
        snprintf(size, sizeof(size), "%dx%d", input->format.width, input->format.height);
        snprintf(frames, sizeof(frames), "%lld", (long long)fovea_scores_frames(run->scores));
        snprintf(rate, sizeof(rate), input->bitrate > 0 ? "%.1f" : "-", input->bitrate / 1000);
    }
    fprintf(out, "  %9s  %6s  %9s", size, frames, rate);
    for (int i = 0; i < table->report->main_score_count; i++)
        for (int m = 0; m < (i ? 1 : COUNT(methods)); m++)
            print_score(table, run, table->report->main_scores[i], methods[m]);
    fputc('\n', out);
}

static void print_bd_rate(FILE *out, const char *score, const FoveaBdRate *rate)
{
    fputs("BD-rate of ", out);
    print_text(out, rate->ladder);
    fputs(" against ", out);
    print_text(out, rate->anchor);
    fputs(" by ", out);
    print_text(out, score);
    if (isnan(rate->percent))
        fputs(": none", out);
    else
        fprintf(out, ": %+.2f%% over %.4g to %.4g (%.0f%% overlap)", rate->percent, rate->low,
                rate->high, 100 * rate->overlap);
    fputs(*rate->note ? "; " : "", out);
    print_text(out, rate->note);
    fputc('\n', out);
}

void print_comparison(FILE *out, const FoveaReportParams *report)
{
    Table table = {out, report};
    widen(&table.path_width, "encode");
    for (int e = 0; e < report->run_count; e++) {
        widen(&table.path_width, report->runs[e]->distorted->path);
        if (report->runs[e]->ladder) {
            widen(&table.ladder_width, "ladder");
            widen(&table.ladder_width, report->runs[e]->ladder);
        }
    }
    print_row(&table, NULL);
    for (int e = 0; e < report->run_count; e++)
        print_row(&table, report->runs[e]);

    FoveaBdRate rate = FOVEA_BD_RATE_INIT;
    for (int i = 0; i < report->main_score_count; i++) {
        const char *name = report->main_scores[i];
        for (int ladder = 0; fovea_compare_ladders(report->runs, report->run_count, name, ladder,
                                                   &rate) == FOVEA_OK;
             ladder++)
            print_bd_rate(out, name, &rate);
    }
}
