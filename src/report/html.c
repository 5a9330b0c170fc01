/* The HTML page: the files in page/, around a JSON log with compact curves in place of rows. */
#include "report/json.h"
#include "report/stills.h"

extern const unsigned char fv_page_head[], fv_page_style[], fv_page_body[], fv_page_format[],
    fv_page_chart[], fv_page_rates[], fv_page_timeline[], fv_page_table[], fv_page_viewer[],
    fv_page_sections[];

enum {
    LEVELS = 65534,         /* a curve's values are 16-bit steps from its least to its greatest */
    GAP = 65535,            /* no finite score */
    VALUE_BUDGET = 4 << 20, /* beyond it, only the main scores get curves */
};

static int64_t row_step(const Report *report)
{
    return fovea_scores_subsample(report->run->scores);
}

static double value_at(const Report *report, const Column *column, int64_t frame)
{
    double value;
    if (fovea_scores_get(report->run->scores, column->index, frame, &value) != FOVEA_OK)
        return NAN;
    return value;
}

static int level_of(double value, double low, double high)
{
    if (!isfinite(value))
        return GAP;
    return high > low ? (int)lround((value - low) / (high - low) * LEVELS) : 0;
}

static void put_curve(Json *json, const Report *report, const Column *column)
{
    const int64_t step = row_step(report);
    double low = INFINITY, high = -INFINITY;
    for (int64_t frame = 0; frame < report->frames; frame += step) {
        const double value = value_at(report, column, frame);
        if (isfinite(value)) {
            low = fmin(low, value);
            high = fmax(high, value);
        }
    }
    begin(json, NULL, "{");
    text_member(json, "name", column->name);
    item(json, "direction");
    fv_put_format(json->out, "%d", fv_direction(report->run->scores, column->name));
    score_member(json, "low", low);
    score_member(json, "high", high);
    Base64 levels = begin_base64_member(json, "levels");
    for (int64_t frame = 0; frame < report->frames; frame += step) {
        const int level = level_of(value_at(report, column, frame), low, high);
        fv_put_base64(&levels, (const uint8_t[]){(uint8_t)level, (uint8_t)(level >> 8)}, 2);
    }
    fv_end_base64(&levels);
    end(json, "}");
}

static void put_curves(Json *json, const Report *report)
{
    const FoveaReportParams *params = &report->params;
    int64_t rows = 0;
    for (int e = 0; e < params->run_count; e++)
        rows += fovea_scores_frames(params->runs[e]->scores) / row_step(report);
    const bool all = rows * report->column_count <= VALUE_BUDGET || !params->main_score_count;
    begin(json, "curves", "[");
    for (int c = 0; c < report->column_count; c++) {
        const bool wanted = all || fv_report_is_main_score(report, report->columns[c].name);
        if (wanted && report->columns[c].index >= 0)
            put_curve(json, report, &report->columns[c]);
    }
    end(json, "]");
}

/* A row's time, reference frame and distorted frame. Without times, the first is 0. */
static void get_position(const Report *report, int64_t frame, double position[3])
{
    FoveaPair pair;
    fv_run_pair(report->run, frame, &pair);
    position[0] = isfinite(pair.time) ? pair.time : 0;
    position[1] = (double)pair.reference_frame;
    position[2] = (double)pair.distorted_frame;
}

/* The positions of all rows, as stretches within which they are evenly spaced. A stretch is a list:
 * its length, and then a start and a step for each of the three parts of a position. */
static void put_stretches(Json *json, const Report *report)
{
    const int64_t step = row_step(report);
    begin(json, "stretches", "[");
    for (int64_t frame = 0; frame < report->frames;) {
        double first[3], next[3], pace[3] = {0};
        get_position(report, frame, first);
        int64_t length = 1;
        for (; (frame += step) < report->frames; length++) {
            get_position(report, frame, next);
            bool even = true;
            for (int i = 0; i < 3; i++) {
                if (length == 1)
                    pace[i] = next[i] - first[i];
                even &= fabs(first[i] + pace[i] * (double)length - next[i]) < 1e-4;
            }
            if (!even)
                break;
        }
        item(json, NULL);
        fv_put_format(json->out, "[%lld,%.4f,%.12g,%.0f,%.0f,%.0f,%.0f]", (long long)length,
                      first[0], pace[0], first[1], pace[1], first[2], pace[2]);
    }
    end(json, "]");
}

static void put_packed_frames(Json *json, Report *report)
{
    const FoveaReportParams *params = &report->params;
    begin(json, "main_scores", "[");
    for (int i = 0; i < params->main_score_count; i++)
        text_member(json, NULL, params->main_scores[i]);
    end(json, "]");
    const FoveaFormat *format = fv_run_format(report->run);
    count_member(json, "width", format ? format->width : params->width);
    count_member(json, "height", format ? format->height : params->height);
    count_member(json, "frame_count", report->frames);
    count_member(json, "subsample", row_step(report));
    put_stretches(json, report);
    put_curves(json, report);
    fv_put_stills(json, report);
}

static void put_file(Writer *out, const char *before, const unsigned char *file)
{
    put(out, before);
    put(out, (const char *)file);
}

static void write_html(Report *report)
{
    Writer *out = &report->out;
    out->precision = 9;
    put_file(out, "", fv_page_head);
    put_file(out, "<style>\n", fv_page_style);
    put_file(out, "</style>\n</head>\n<body>\n", fv_page_body);
    put(out, "<script type=\"application/json\" id=\"log\">\n");
    fv_put_json(report, ESCAPE_SCRIPT, true, put_packed_frames);
    put_file(out, "</script>\n<script>\n", fv_page_format);
    put_file(out, "\n", fv_page_chart);
    put_file(out, "\n", fv_page_rates);
    put_file(out, "\n", fv_page_timeline);
    put_file(out, "\n", fv_page_table);
    put_file(out, "\n", fv_page_viewer);
    put_file(out, "\n", fv_page_sections);
    put(out, "</script>\n</body>\n</html>\n");
}

const ReportFormat fv_html_report = {"html", NULL, write_html};
