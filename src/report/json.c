/* Streamed in libvmaf's layout: a tree of a long clip's scores would not fit in memory. */
#include <math.h>

#include "report/report.h"

typedef struct Json {
    Writer *out;
    int depth;  /* at most 6 */
    bool empty; /* the innermost list or object has no item yet */
} Json;

static void new_line(Json *json, bool comma)
{
    static const char separator[] = ",\n            ";
    fv_put_bytes(json->out, separator + !comma, (size_t)comma + 1 + 2 * (size_t)json->depth);
}

static void put_string(Writer *out, const char *text)
{
    put(out, "\"");
    fv_put_text(out, text, ESCAPE_JSON);
    put(out, "\"");
}

static void put_label(Writer *out, const char *name)
{
    put_string(out, name);
    put(out, ": ");
}

static void put_score(Writer *out, double score)
{
    if (isfinite(score))
        fv_put_score(out, score);
    else
        put(out, "null");
}

/* Starts a member, or with a NULL key an element. */
static void item(Json *json, const char *key)
{
    new_line(json, !json->empty);
    json->empty = false;
    if (key)
        put_label(json->out, key);
}

static void begin(Json *json, const char *key, const char *bracket)
{
    item(json, key);
    put(json->out, bracket);
    json->depth++;
    json->empty = true;
}

static void end(Json *json, const char *bracket)
{
    json->depth--;
    json->empty = false;
    new_line(json, false);
    put(json->out, bracket);
}

/* Nothing is written for a NULL text. */
static void text_member(Json *json, const char *key, const char *text)
{
    if (!text)
        return;
    item(json, key);
    put_string(json->out, text);
}

static void count_member(Json *json, const char *key, int64_t count)
{
    item(json, key);
    fv_put_index(json->out, count);
}

static void score_member(Json *json, const char *key, double score)
{
    item(json, key);
    put_score(json->out, score);
}

static void put_frames(Json *json, Report *report)
{
    begin(json, "frames", "[");
    while (fv_report_next_row(report)) {
        begin(json, NULL, "{");
        count_member(json, "frameNum", report->frame);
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

static void put_pooled(Json *json, const Report *report)
{
    double value;
    begin(json, "pooled_metrics", "{");
    for (int c = 0; c < report->column_count; c++) {
        begin(json, report->columns[c].name, "{");
        for (int m = 0; m <= LAST_LOGGED_POOLING && fv_report_pool(report, c, m, &value); m++)
            score_member(json, fovea_pooling_name((FoveaPooling)m), value);
        end(json, "}");
    }
    end(json, "}");

    begin(json, "aggregate_metrics", "{");
    const char *name;
    for (int i = 0; (name = fovea_scores_aggregate(report->scores, i, &value)); i++)
        score_member(json, name, value);
    end(json, "}");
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

static void put_run(Json *json, const FoveaRun *run)
{
    begin(json, "run", "{");
    put_input(json, "reference", run->reference);
    put_input(json, "distorted", run->distorted);
    begin(json, "models", "[");
    for (int i = 0; i < run->model_count; i++)
        put_model(json, run->models[i]);
    end(json, "]");

    begin(json, "metrics", "[");
    FoveaPlacement place = {.struct_size = sizeof(place)};
    for (int i = 0; run->context && fovea_placement(run->context, i, &place) == FOVEA_OK; i++) {
        begin(json, NULL, "{");
        text_member(json, "metric", place.metric);
        text_member(json, "suffix", place.suffix);
        text_member(json, "backend", place.backend);
        text_member(json, "device", place.device);
        end(json, "}");
    }
    end(json, "]");
    end(json, "}");
}

static void write_json(Report *report)
{
    const FoveaReportParams *params = &report->params;
    Json json = {&report->out, .depth = 1, .empty = true};
    put(json.out, "{");
    text_member(&json, "version", params->version);
    item(&json, "fps");
    fv_put_format(json.out, "%.2f", params->fps);
    text_member(&json, "incomplete", params->incomplete);
    put_frames(&json, report);
    put_pooled(&json, report);
    if (params->run) {
        put_warnings(&json, params->run);
        put_run(&json, params->run);
    }
    end(&json, "}\n");
}

const ReportFormat fv_json_report = {"json", put_label, write_json};
