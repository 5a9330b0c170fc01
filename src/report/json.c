/* The JSON log, in libvmaf's layout. It is written as a stream, because a tree of a long clip's
 * scores would not fit in memory. */
#include "report/json.h"

enum { WORST_FRAMES = 10 };

static void put_label(Writer *out, const char *name)
{
    put_key(out, name, ESCAPE_JSON);
}

static void put_time(Json *json, double time)
{
    if (!isfinite(time))
        return;
    item(json, "time");
    fv_put_format(json->out, "%.3f", time);
}

static void put_position(Json *json, const FoveaRun *run, int64_t frame)
{
    count_member(json, "frameNum", frame);
    FoveaPair pair;
    if (!fv_run_pair(run, frame, &pair))
        return;
    put_time(json, pair.time);
    count_member(json, "reference_frame", pair.reference_frame);
    count_member(json, "distorted_frame", pair.distorted_frame);
}

static void put_rows(Json *json, Report *report)
{
    begin(json, "frames", "[");
    while (fv_report_next_row(report)) {
        begin(json, NULL, "{");
        put_position(json, report->run, report->frame);
        begin(json, "metrics", "{");
        for (int c = 0; c < report->column_count; c++) {
            const Column *column = &report->columns[c];
            if (!column->present)
                continue;
            item(json, NULL);
            fv_put_bytes(json->out, column->label, column->label_size);
            put_score(json->out, column->value);
        }
        end(json, "}");
        end(json, "}");
    }
    end(json, "]");
}

static void put_pooled(Json *json, Report *report)
{
    double value;
    begin(json, "pooled_metrics", "{");
    for (int c = 0; c < report->column_count; c++) {
        if (report->columns[c].index < 0)
            continue;
        begin(json, report->columns[c].name, "{");
        for (int m = 0; fv_report_pool(report, c, m, &value); m++)
            score_member(json, fovea_pooling_name((FoveaPooling)m), value);
        end(json, "}");
    }
    end(json, "}");

    begin(json, "aggregate_metrics", "{");
    const char *name;
    for (int i = 0; (name = fovea_scores_aggregate(report->run->scores, i, &value)); i++)
        score_member(json, name, value);
    end(json, "}");
}

static void put_worst_of(Json *json, const FoveaRun *run, const char *name)
{
    int64_t frames[WORST_FRAMES];
    const int count = fovea_worst_frames(run->scores, name, 1, frames, WORST_FRAMES);
    if (count <= 0)
        return;
    begin(json, name, "{");
    begin(json, "frames", "[");
    for (int i = 0; i < count; i++) {
        double value = NAN;
        fovea_scores_get(run->scores, fovea_scores_find(run->scores, name), frames[i], &value);
        begin(json, NULL, "{");
        put_position(json, run, frames[i]);
        score_member(json, "value", value);
        end(json, "}");
    }
    end(json, "]");
    FoveaSpan span;
    const FoveaStatus status = fovea_worst_second(run, name, &span);
    if (status == FOVEA_ERR_MEMORY)
        writer_fail(json->out, status);
    if (status == FOVEA_OK) {
        begin(json, "second", "{");
        count_member(json, "first", span.first);
        count_member(json, "last", span.last);
        put_time(json, span.time);
        score_member(json, "mean", span.mean);
        end(json, "}");
    }
    end(json, "}");
}

static void put_encode(Json *json, Report *report, JsonFrames put_frames)
{
    const FoveaReportParams *params = &report->params;
    put_frames(json, report);
    put_pooled(json, report);
    if (!report->extended)
        return;
    begin(json, "worst", "{");
    for (int i = 0; i < params->main_score_count; i++)
        put_worst_of(json, report->run, params->main_scores[i]);
    end(json, "}");
    fv_put_json_encode_verdicts(json, report);
    fv_put_json_run(json, report->run);
    if (params->format == FOVEA_REPORT_JSON)
        fv_put_json_exact(json, report->run);
}

void fv_put_json(Report *report, Escape escape, bool listed, JsonFrames put_frames)
{
    const FoveaReportParams *params = &report->params;
    Json json = {&report->out, escape, .depth = 1, .empty = true};
    put(json.out, "{");
    text_member(&json, "version", params->version);
    item(&json, "fps");
    fv_put_format(json.out, "%.2f", params->fps);
    text_member(&json, "incomplete", params->incomplete);
    if (listed) {
        begin(&json, "encodes", "[");
        for (int e = 0; fv_report_select(report, e); e++) {
            begin(&json, NULL, "{");
            text_member(&json, "incomplete", fv_run_incomplete(report->run));
            put_encode(&json, report, put_frames);
            end(&json, "}");
        }
        end(&json, "]");
    } else {
        put_encode(&json, report, put_frames);
    }
    if (report->extended)
        fv_put_json_set_verdicts(&json, report, listed);
    end(&json, "}\n");
}

static void write_json(Report *report)
{
    fv_put_json(report, ESCAPE_JSON, report->several, put_rows);
}

const ReportFormat fv_json_report = {"json", put_label, write_json};
