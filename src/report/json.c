/* Streamed in libvmaf's layout: a tree of a long clip's scores would not fit in memory. */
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

static void put_gates(Json *json, const Report *report)
{
    begin(json, "gates", "[");
    for (int i = 0; i < report->params.gate_count; i++) {
        const FoveaGate *gate = &report->params.gates[i];
        double value;
        const bool passed = fovea_gate_passes(report->run->scores, gate, &value);
        begin(json, NULL, "{");
        text_member(json, "score", gate->score);
        text_member(json, "pooling", fovea_pooling_name(gate->pooling));
        score_member(json, "least", gate->least);
        score_member(json, "value", value);
        item(json, "passed");
        put(json->out, passed ? "true" : "false");
        end(json, "}");
    }
    end(json, "]");
}

static void put_warning(Json *json, const FoveaWarning *warning)
{
    begin(json, NULL, "{");
    text_member(json, "code", warning->code);
    text_member(json, "message", warning->message);
    end(json, "}");
}

static void put_warnings(Json *json, const FoveaRun *run)
{
    begin(json, "warnings", "[");
    FoveaWarning warning;
    for (int i = 0; run->context && fovea_warning(run->context, i, &warning) == FOVEA_OK; i++)
        put_warning(json, &warning);
    for (int i = 0; i < run->warning_count; i++)
        put_warning(json, &run->warnings[i]);
    end(json, "]");
}

static void put_input(Json *json, const char *key, const FoveaInputInfo *input)
{
    if (!input)
        return;
    begin(json, key, "{");
    text_member(json, "path", input->path);
    text_member(json, "container", input->container);
    count_member(json, "width", input->format.width);
    count_member(json, "height", input->format.height);
    text_member(json, "layout", fovea_layout_name(input->format.layout));
    count_member(json, "depth", input->format.depth);
    if (input->frame_rate.den) {
        item(json, "frame_rate");
        fv_put_format(json->out, "\"%d/%d\"", input->frame_rate.num, input->frame_rate.den);
    }
    count_member(json, "skipped_frames", input->skip);
    text_member(json, "codec", input->codec);
    if (input->bytes)
        count_member(json, "bytes", input->bytes);
    if (input->duration > 0)
        score_member(json, "duration", input->duration);
    if (input->bitrate > 0)
        count_member(json, "bitrate", llround(input->bitrate));
    text_member(json, "pairing", input->pairing);
    begin(json, "conformed", "[");
    for (int i = 0; i < input->step_count; i++) {
        begin(json, NULL, "{");
        text_member(json, "step", input->steps[i].name);
        text_member(json, "detail", input->steps[i].detail);
        end(json, "}");
    }
    end(json, "]");
    end(json, "}");
}

static void put_model(Json *json, const FoveaModel *model)
{
    const FoveaModelInfo *info = fovea_model_info(model);
    begin(json, NULL, "{");
    text_member(json, "name", fovea_model_output_name(model, 0));
    text_member(json, "model", info->label);
    text_member(json, "source", info->source);
    text_member(json, "path", info->path);
    text_member(json, "sha256", info->sha256);
    end(json, "}");
}

static void put_placement(Json *json, const FoveaPlacement *place)
{
    begin(json, NULL, "{");
    text_member(json, "metric", place->metric);
    text_member(json, "suffix", place->suffix);
    text_member(json, "backend", place->backend);
    text_member(json, "device", place->device);
    end(json, "}");
}

static void put_run(Json *json, const FoveaRun *run)
{
    begin(json, "run", "{");
    put_input(json, "reference", run->reference);
    put_input(json, "distorted", run->distorted);
    text_member(json, "ladder", run->ladder);
    begin(json, "models", "[");
    for (int i = 0; i < run->model_count; i++)
        put_model(json, run->models[i]);
    end(json, "]");

    begin(json, "metrics", "[");
    FoveaPlacement place = {.struct_size = sizeof(place)};
    for (int i = 0; run->context && fovea_placement(run->context, i, &place) == FOVEA_OK; i++)
        put_placement(json, &place);
    const bool has_placements = run->struct_size > offsetof(FoveaRun, placement_count);
    for (int i = 0; has_placements && i < run->placement_count; i++)
        put_placement(json, run->placements[i]);
    end(json, "]");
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
    if (params->gate_count)
        put_gates(json, report);
    put_warnings(json, report->run);
    put_run(json, report->run);
}

static void put_bd_rates(Json *json, Report *report)
{
    begin(json, "bd_rates", "[");
    FoveaBdRate rate;
    int cursor[2] = {0};
    for (const char *score; (score = fv_report_next_bd_rate(report, cursor, &rate));) {
        begin(json, NULL, "{");
        text_member(json, "score", score);
        text_member(json, "anchor", rate.anchor);
        text_member(json, "ladder", rate.ladder);
        score_member(json, "percent", rate.percent);
        score_member(json, "low", rate.low);
        score_member(json, "high", rate.high);
        score_member(json, "overlap", rate.overlap);
        text_member(json, "note", *rate.note ? rate.note : NULL);
        end(json, "}");
    }
    end(json, "]");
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
            put_encode(&json, report, put_frames);
            end(&json, "}");
        }
        end(&json, "]");
        put_bd_rates(&json, report);
    } else {
        put_encode(&json, report, put_frames);
    }
    end(&json, "}\n");
}

static void write_json(Report *report)
{
    fv_put_json(report, ESCAPE_JSON, report->several, put_rows);
}

const ReportFormat fv_json_report = {"json", put_label, write_json};
