/* Prepares a report, and gives the formats their columns and rows. */
#include "report/report.h"

#include <math.h>

#include "scores/table.h"
#include "util/text.h"

static const ReportFormat *const formats[] = {
    [FOVEA_REPORT_XML] = &fv_xml_report,
    [FOVEA_REPORT_JSON] = &fv_json_report,
    [FOVEA_REPORT_CSV] = &fv_csv_report,
    [FOVEA_REPORT_SUB] = &fv_sub_report,
    [FOVEA_REPORT_HTML] = &fv_html_report,
    [FOVEA_REPORT_SUMMARY] = &fv_summary_report,
    [FOVEA_REPORT_MARKDOWN] = &fv_markdown_report,
    [FOVEA_REPORT_JUNIT] = &fv_junit_report,
    [FOVEA_REPORT_ENCODES_CSV] = &fv_encodes_csv_report,
};

/* An extension of two parts may also be the whole name, as in junit.xml. */
static bool has_extension(const char *path, const char *extension)
{
    const size_t length = strlen(extension), path_length = strlen(path);
    if (path_length < length)
        return false;
    const char *end = path + path_length - length;
    if (!fv_equal_ignoring_case(end, extension, length))
        return false;
    if (end == path || strchr("/\\", end[-1]))
        return strchr(extension, '.') != NULL;
    return end[-1] == '.';
}

/* The formats are tried from the last, so that .junit.xml is found before .xml. */
bool fovea_report_format(const char *path, FoveaReportFormat *format)
{
    for (int i = COUNT(formats) - 1; i >= 0; i--) {
        if (formats[i]->extension && has_extension(path, formats[i]->extension)) {
            *format = (FoveaReportFormat)i;
            return true;
        }
    }
    return false;
}

/* Unlike fovea_scores_find(), this does not match a column's long name. */
static int find_column(const FoveaScores *scores, const char *name)
{
    for (int c = 0; c < fovea_scores_columns(scores); c++)
        if (strcmp(fovea_scores_name(scores, c), name) == 0)
            return c;
    return -1;
}

bool fv_report_select(Report *report, int encode)
{
    if (encode >= report->params.run_count || report->out.status < 0)
        return false;
    report->run = report->params.runs[encode];
    report->frames = fovea_scores_frames(report->run->scores);
    report->frame = -1;
    report->incomplete = fv_is_incomplete(&report->params, encode);
    report->encode = encode;
    for (int c = 0; c < report->column_count; c++)
        report->columns[c].index = find_column(report->run->scores, report->columns[c].name);
    return true;
}

bool fv_report_next_row(Report *report)
{
    const FoveaScores *scores = report->run->scores;
    const int64_t step = fovea_scores_subsample(scores);
    bool any = false;
    while (!any && report->out.status >= 0) {
        report->frame = report->frame < 0 ? 0 : report->frame + step;
        if (report->frame >= report->frames)
            break;
        for (int c = 0; c < report->column_count; c++) {
            Column *column = &report->columns[c];
            column->present =
                column->index >= 0 &&
                fovea_scores_get(scores, column->index, report->frame, &column->value) == FOVEA_OK;
            any |= column->present;
        }
    }
    return any;
}

void fv_report_put_row(Report *report, const char *closing)
{
    for (int c = 0; c < report->column_count; c++) {
        const Column *column = &report->columns[c];
        if (column->present) {
            fv_put_bytes(&report->out, column->label, column->label_size);
            fv_put_score(&report->out, column->value);
            put(&report->out, closing);
        }
    }
}

bool fv_report_pool(Report *report, int column, int method, double *value)
{
    const int index = report->columns[column].index;
    if (index < 0 || method > (report->extended ? FOVEA_POOL_P99 : FOVEA_POOL_HARMONIC_MEAN))
        return false;
    const FoveaScores *scores = report->run->scores;
    const FoveaStatus status = fovea_scores_pool(
        scores, index, (FoveaPooling)method, fv_scores_start(scores), report->frames - 1, value);
    if (status == FOVEA_ERR_MEMORY)
        writer_fail(&report->out, status);
    return status == FOVEA_OK;
}

bool fv_report_is_main_score(const Report *report, const char *name)
{
    for (int i = 0; i < report->params.main_score_count; i++)
        if (strcmp(report->params.main_scores[i], name) == 0)
            return true;
    return false;
}

const char *fv_report_aggregate(const Report *report, int index)
{
    const FoveaRun *const *runs = report->params.runs;
    const char *name;
    double unused;
    for (int e = 0; e < report->params.run_count; e++) {
        for (int i = 0; (name = fovea_scores_aggregate(runs[e]->scores, i, &unused)); i++) {
            int first = 0;
            while (!fv_find_aggregate(runs[first]->scores, name, &unused))
                first++;
            if (first == e && index-- == 0)
                return name;
        }
    }
    return NULL;
}

static FoveaStatus extend_label(void *opaque, const char *text, size_t size)
{
    Column *column = opaque;
    char *label = realloc(column->label, column->label_size + size);
    if (!label)
        return FOVEA_ERR_MEMORY;
    memcpy(label + column->label_size, text, size);
    column->label = label;
    column->label_size += size;
    return FOVEA_OK;
}

/* The column's label is made by pointing the report's writer at it. */
static FoveaStatus add_column(Report *report, const ReportFormat *format, const char *name)
{
    for (int c = 0; c < report->column_count; c++)
        if (strcmp(report->columns[c].name, name) == 0)
            return FOVEA_OK;
    if (!fv_grow(&report->columns, (size_t)report->column_count, sizeof(Column)))
        return FOVEA_ERR_MEMORY;
    Column *column = &report->columns[report->column_count++];
    *column = (Column){.name = name};
    report->out.write = extend_label;
    report->out.opaque = column;
    if (format->label)
        format->label(&report->out, name);
    fv_writer_flush(&report->out);
    return report->out.status;
}

static FoveaStatus prepare_columns(Report *report, const ReportFormat *format)
{
    for (int e = 0; e < report->params.run_count; e++) {
        const FoveaScores *scores = report->params.runs[e]->scores;
        for (int c = 0; c < fovea_scores_columns(scores); c++)
            TRY(add_column(report, format, fovea_scores_name(scores, c)));
    }
    return FOVEA_OK;
}

static bool take_runs(Report *report, const FoveaScores *scores)
{
    FoveaReportParams *params = &report->params;
    report->extended = params->run || params->runs || params->format == FOVEA_REPORT_HTML;
    if (!params->runs) {
        /* An older program's inputs have fewer members too. fv_run_input() tells that from the
         * run's size, so the copy keeps the older size. */
        const bool older = params->run && !RUN_HAS(params->run, notes);
        report->only_run.struct_size = older ? offsetof(FoveaRun, notes) : sizeof(FoveaRun);
        if (params->run && !fv_copy_struct(&report->only_run, params->run, sizeof(size_t)))
            return false;
        report->only_run.scores = scores;
        report->run = &report->only_run;
        params->runs = &report->run;
        params->run_count = 1;
    }
    report->several = params->run_count > 1;
    return fv_runs_are_valid(params->runs, params->run_count);
}

static FoveaStatus take_params(Report *report, const FoveaScores *scores,
                               const FoveaReportParams *given, FoveaError *error)
{
    FoveaReportParams *params = &report->params;
    params->struct_size = sizeof(*params);
    if (!given || !fv_copy_struct(params, given, sizeof(size_t)) || !take_runs(report, scores))
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "a report needs scores, and parameters with their struct_size");
    if ((unsigned)params->format >= COUNT(formats))
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "there is no log format %d", (int)params->format);
    if (params->precision < 0 || params->precision > 17)
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "a log's precision is 0 to 17, not %d",
                       params->precision);
    for (int e = 0; e < params->run_count && !params->incomplete; e++)
        params->incomplete = fv_run_incomplete(params->runs[e]);
    if (!fv_set_is_valid(params))
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "a report's curve or baseline is not valid");
    params->main_score_count = fv_list_main_scores(params, report->main_scores);
    params->main_scores = report->main_scores;
    if (!params->version)
        params->version = fovea_version();
    if (!isfinite(params->fps))
        params->fps = 0;
    return FOVEA_OK;
}

static FoveaStatus write_report(Report *report, FoveaWriteCallback write, void *opaque,
                                FoveaError *error)
{
    const ReportFormat *format = formats[report->params.format];
    if (prepare_columns(report, format) < 0)
        return fv_no_memory(error);
    fv_report_select(report, 0);
    report->out.write = write;
    report->out.opaque = opaque;
    report->out.precision = report->params.precision;
    format->write(report);
    fv_writer_flush(&report->out);
    if (report->out.status < 0)
        return fv_fail(error, report->out.status, "cannot write the log");
    return FOVEA_OK;
}

FoveaStatus fovea_report_write(const FoveaScores *scores, const FoveaReportParams *params,
                               FoveaWriteCallback write, void *opaque, FoveaError *error)
{
    Report *report = calloc(1, sizeof(*report));
    if (!report)
        return fv_no_memory(error);
    FoveaStatus status = take_params(report, scores, params, error);
    if (status == FOVEA_OK) {
        Locale locale = fv_enter_c_locale();
        status = locale ? write_report(report, write, opaque, error) : fv_no_memory(error);
        fv_leave_c_locale(locale);
    }
    for (int c = 0; c < report->column_count; c++)
        free(report->columns[c].label);
    free(report->columns);
    for (int i = 0; i < MAX_MAIN_SCORES; i++)
        free(report->marks[i]);
    free(report);
    return status;
}
