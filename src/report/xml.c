/* The XML log, in libvmaf's layout. Several encodes each get an element of their own. */
#include <math.h>

#include "report/report.h"

/* Scores are attributes, and XML has no escapes in names. So a byte that a name cannot hold is
 * written as _xHHHH_, as in SQL/XML; so is the first one of a name that is taken or reserved. */
static void put_label(Writer *out, const char *name)
{
    const bool reserved = strcmp(name, "frameNum") == 0 || strcmp(name, "xmlns") == 0;
    put(out, *name ? " " : " _x0000_");
    for (const char *at = name; *at; at++) {
        const char c = *at;
        const bool letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
        const bool underscore = c == '_' && strncmp(at, "_x00", 4) != 0;
        const bool inner = (c >= '0' && c <= '9') || c == '.' || c == '-';
        bool allowed = letter || underscore || inner;
        if (at == name)
            allowed = (letter || underscore) && !reserved;
        if (allowed)
            fv_put_bytes(out, at, 1);
        else
            fv_put_format(out, "_x%04X_", (unsigned char)c);
    }
    put(out, "=\"");
}

static void put_attribute(Writer *out, const char *name, double value)
{
    put_label(out, name);
    fv_put_score(out, value);
    put(out, "\"");
}

/* Nothing is written for a NULL or empty text. */
static void put_text_attribute(Writer *out, const char *name, const char *text)
{
    if (!text || !*text)
        return;
    put_label(out, name);
    fv_put_text(out, text, ESCAPE_XML);
    put(out, "\"");
}

static void put_frames(Report *report)
{
    Writer *out = &report->out;
    put(out, "  <frames>\n");
    while (fv_report_next_row(report)) {
        put(out, "    <frame frameNum=\"");
        fv_put_index(out, report->frame);
        put(out, "\"");
        fv_report_put_row(report, "\"");
        put(out, " />\n");
    }
    put(out, "  </frames>\n");
}

static void put_pooled(Report *report)
{
    Writer *out = &report->out;
    double value;
    put(out, "  <pooled_metrics>\n");
    for (int c = 0; c < report->column_count; c++) {
        if (report->columns[c].index < 0)
            continue;
        put(out, "    <metric name=\"");
        fv_put_text(out, report->columns[c].name, ESCAPE_XML);
        put(out, "\"");
        for (int m = 0; fv_report_pool(report, c, m, &value); m++)
            put_attribute(out, fovea_pooling_name((FoveaPooling)m), value);
        put(out, " />\n");
    }
    put(out, "  </pooled_metrics>\n  <aggregate_metrics");
    const char *name;
    for (int i = 0; (name = fovea_scores_aggregate(report->run->scores, i, &value)); i++)
        put_attribute(out, name, value);
    put(out, " />\n");
}

static void put_encodes(Report *report)
{
    Writer *out = &report->out;
    for (int e = 0; fv_report_select(report, e); e++) {
        put(out, "  <encode");
        put_text_attribute(out, "path", fv_run_path(report->run));
        put_text_attribute(out, "ladder", report->run->ladder);
        put_text_attribute(out, "incomplete", fv_run_incomplete(report->run));
        if (fv_run_bitrate(report->run) > 0)
            fv_put_format(out, " bitrate=\"%.0f\"", fv_run_bitrate(report->run));
        put(out, ">\n");
        put_frames(report);
        put_pooled(report);
        put(out, "  </encode>\n");
    }
    FoveaBdRate rate;
    BdCursor cursor = {AGAINST_ANCHOR};
    for (const char *score; (score = fv_report_next_bd_rate(report, &cursor, &rate));) {
        put(out, "  <bd_rate");
        put_text_attribute(out, "score", score);
        put_text_attribute(out, "anchor", rate.anchor);
        put_text_attribute(out, "ladder", rate.ladder);
        put_text_attribute(out, "curve", fovea_curve_name(report->params.curve));
        if (!isnan(rate.percent)) {
            put_attribute(out, "percent", rate.percent);
            put_attribute(out, "low", rate.low);
            put_attribute(out, "high", rate.high);
            put_attribute(out, "overlap", rate.overlap);
        }
        put_text_attribute(out, "note", rate.note);
        put(out, " />\n");
    }
}

static void write_xml(Report *report)
{
    Writer *out = &report->out;
    const FoveaReportParams *params = &report->params;
    put(out, "<VMAF version=\"");
    fv_put_text(out, params->version, ESCAPE_XML);
    fv_put_format(out, "\">\n  <params qualityWidth=\"%d\" qualityHeight=\"%d\" />\n",
                  params->width, params->height);
    fv_put_format(out, "  <fyi fps=\"%.2f\" />\n", params->fps);
    if (params->incomplete) {
        put(out, "  <incomplete reason=\"");
        fv_put_text(out, params->incomplete, ESCAPE_XML);
        put(out, "\" />\n");
    }
    if (report->several) {
        put_encodes(report);
    } else {
        put_frames(report);
        put_pooled(report);
    }
    put(out, "</VMAF>\n");
}

const ReportFormat fv_xml_report = {"xml", put_label, write_xml};
