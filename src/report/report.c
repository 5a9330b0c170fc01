#include "report/report.h"

#include <math.h>
#include <strings.h>

#include "util/text.h"

static const ReportFormat *const formats[] = {
    [FOVEA_REPORT_XML] = &fv_xml_report,
    [FOVEA_REPORT_JSON] = &fv_json_report,
    [FOVEA_REPORT_CSV] = &fv_csv_report,
    [FOVEA_REPORT_SUB] = &fv_sub_report,
};

bool fovea_report_format(const char *path, FoveaReportFormat *format)
{
    const char *dot = strrchr(path, '.');
    for (int i = 0; dot && i < COUNT(formats); i++) {
        if (strcasecmp(dot + 1, formats[i]->extension) == 0) {
            *format = (FoveaReportFormat)i;
            return true;
        }
    }
    return false;
}

bool fv_report_next_row(Report *report)
{
    const int64_t step = fovea_scores_subsample(report->scores);
    bool any = false;
    while (!any && report->out.status >= 0) {
        report->frame = report->frame < 0 ? 0 : report->frame + step;
        if (report->frame >= report->frames)
            break;
        for (int c = 0; c < report->column_count; c++) {
            Column *column = &report->columns[c];
            column->present =
                fovea_scores_get(report->scores, c, report->frame, &column->value) == FOVEA_OK;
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

bool fv_report_pool(const Report *report, int column, int method, double *value)
{
    return fovea_scores_pool(report->scores, column, (FoveaPooling)method, 0, report->frames - 1,
                             value) == FOVEA_OK;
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

static FoveaStatus prepare_columns(Report *report, const ReportFormat *format)
{
    const int count = fovea_scores_columns(report->scores);
    if (!(report->columns = calloc((size_t)count + 1, sizeof(Column))))
        return FOVEA_ERR_MEMORY;
    report->column_count = count;
    report->out.write = extend_label;
    for (int c = 0; c < count; c++) {
        report->columns[c].name = fovea_scores_name(report->scores, c);
        report->out.opaque = &report->columns[c];
        if (format->label)
            format->label(&report->out, report->columns[c].name);
        fv_writer_flush(&report->out);
    }
    return report->out.status;
}

static FoveaStatus take_params(Report *report, const FoveaReportParams *given, FoveaError *error)
{
    FoveaReportParams *params = &report->params;
    params->struct_size = sizeof(*params);
    report->run.struct_size = sizeof(report->run);
    if (!report->scores || !given || !fv_copy_struct(params, given, sizeof(size_t)) ||
        (params->run && !fv_copy_struct(&report->run, params->run, sizeof(size_t))))
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "a report needs scores, and parameters with their struct_size");
    if ((unsigned)params->format >= COUNT(formats))
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "there is no log format %d", (int)params->format);
    if (params->precision < 0 || params->precision > 17)
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "a log's precision is 0 to 17, not %d",
                       params->precision);
    if (params->run)
        params->run = &report->run;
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
    report->frames = fovea_scores_frames(report->scores);
    report->frame = -1;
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
    report->scores = scores;
    FoveaStatus status = take_params(report, params, error);
    if (status == FOVEA_OK) {
        const locale_t locale = fv_enter_c_locale();
        status = locale ? write_report(report, write, opaque, error) : fv_no_memory(error);
        fv_leave_c_locale(locale);
    }
    for (int c = 0; c < report->column_count; c++)
        free(report->columns[c].label);
    free(report->columns);
    free(report);
    return status;
}
