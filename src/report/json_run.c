/* The part of a JSON log that says how the scores came about: coverage, messages and inputs.
 * log/run.c reads all of it back. */
#include "report/json.h"

static void put_frame_set(Json *json, const char *key, const FoveaFrameSet *set)
{
    begin(json, key, "{");
    count_member(json, "count", set->count);
    begin(json, "ranges", "[");
    for (int64_t i = 0; i < set->range_count; i++) {
        item(json, NULL);
        fv_put_format(json->out, "[%lld, %lld]", (long long)set->ranges[i].first,
                      (long long)set->ranges[i].last);
    }
    end(json, "]");
    end(json, "}");
}

static void put_coverage(Json *json, const FoveaCoverage *coverage)
{
    if (!coverage)
        return;
    begin(json, "coverage", "{");
    count_member(json, "reference_frames", coverage->reference_frames);
    count_member(json, "covered_frames", coverage->covered_frames);
    put_frame_set(json, "held", &coverage->held);
    put_frame_set(json, "missing", &coverage->missing);
    put_frame_set(json, "extra", &coverage->extra);
    end(json, "}");
}

static void put_messages(Json *json, const char *key, const FoveaRun *run,
                         bool (*get)(const FoveaRun *, int, FoveaWarning *))
{
    begin(json, key, "[");
    FoveaWarning message;
    for (int i = 0; get(run, i, &message); i++)
        message_element(json, &message);
    end(json, "]");
}

static void put_tags(Json *json, const FoveaInputInfo *input)
{
    text_member(json, "range", input->range);
    text_member(json, "matrix", input->matrix);
    text_member(json, "primaries", input->primaries);
    text_member(json, "transfer", input->transfer);
    text_member(json, "field_order", input->field_order);
    text_member(json, "film_grain", input->film_grain);
    count_member(json, "track", input->track);
}

/* A run that was read from a log may not know all of it. */
static void put_format(Json *json, const FoveaFormat *format)
{
    if (!format || !format->width)
        return;
    count_member(json, "width", format->width);
    count_member(json, "height", format->height);
    if (!format->depth)
        return;
    text_member(json, "layout", fovea_layout_name(format->layout));
    count_member(json, "depth", format->depth);
}

static void put_input(Json *json, const char *key, const FoveaInputInfo *input,
                      double bits_per_pixel)
{
    begin(json, key, "{");
    text_member(json, "path", input->path);
    text_member(json, "container", input->container);
    put_format(json, &input->format);
    if (input->frame_rate.den) {
        item(json, "frame_rate");
        fv_put_format(json->out, "\"%d/%d\"", input->frame_rate.num, input->frame_rate.den);
    }
    count_member(json, "skipped_frames", input->skip);
    text_member(json, "codec", input->codec);
    text_member(json, "decoder", input->decoder);
    if (input->range)
        put_tags(json, input);
    if (input->bytes)
        count_member(json, "bytes", input->bytes);
    if (input->duration > 0)
        score_member(json, "duration", input->duration);
    if (input->bitrate > 0)
        count_member(json, "bitrate", llround(input->bitrate));
    if (bits_per_pixel > 0)
        score_member(json, "bits_per_pixel", bits_per_pixel);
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

static void put_model(Json *json, const FoveaModelRecord *model)
{
    begin(json, NULL, "{");
    text_member(json, "name", model->name);
    text_member(json, "model", model->label);
    text_member(json, "source", model->source);
    text_member(json, "path", model->path);
    text_member(json, "sha256", model->sha256);
    text_member(json, "settings", model->settings);
    end(json, "}");
}

static void put_scored(Json *json, const FoveaRun *run)
{
    begin(json, "scored", "{");
    put_format(json, fv_run_format(run));
    count_member(json, "frames", fovea_scores_frames(run->scores));
    count_member(json, "subsample", fovea_scores_subsample(run->scores));
    bool_member(json, "still", run->reference && run->reference->frames == 1);
    end(json, "}");
}

static void put_columns(Json *json, const FoveaScores *scores)
{
    begin(json, "columns", "{");
    FoveaColumnInfo info = FOVEA_COLUMN_INFO_INIT;
    for (int c = 0; fovea_scores_column_info(scores, c, &info) == FOVEA_OK; c++) {
        begin(json, fovea_scores_name(scores, c), "{");
        text_member(json, "metric", info.metric);
        text_member(json, "output", info.output);
        item(json, "direction");
        fv_put_format(json->out, "%d", info.direction);
        if (info.main_place > 0)
            count_member(json, "main_place", info.main_place);
        bool_member(json, "requested", info.requested);
        end(json, "}");
    }
    end(json, "}");
}

static void put_placement(Json *json, const FoveaPlacement *place)
{
    begin(json, NULL, "{");
    text_member(json, "metric", place->metric);
    text_member(json, "suffix", place->suffix);
    text_member(json, "options", place->options);
    text_member(json, "backend", place->backend);
    text_member(json, "device", place->device);
    end(json, "}");
}

static void put_run(Json *json, const FoveaRun *run)
{
    begin(json, "run", "{");
    if (run->reference) {
        const FoveaInputInfo input = fv_run_input(run, run->reference);
        put_input(json, "reference", &input, 0);
    }
    if (run->distorted) {
        FoveaInputInfo input = fv_run_input(run, run->distorted);
        input.bitrate = fv_run_bitrate(run);
        put_input(json, "distorted", &input, fv_run_bits_per_pixel(run));
    }
    text_member(json, "ladder", run->ladder);
    begin(json, "models", "[");
    FoveaModelRecord model;
    for (int i = 0; fv_run_model(run, i, &model); i++)
        put_model(json, &model);
    end(json, "]");

    begin(json, "metrics", "[");
    FoveaPlacement place;
    for (int i = 0; fv_run_placement(run, i, &place); i++)
        put_placement(json, &place);
    end(json, "]");
    put_scored(json, run);
    put_columns(json, run->scores);
    end(json, "}");
}

void fv_put_json_run(Json *json, const FoveaRun *run)
{
    put_coverage(json, fv_run_coverage(run));
    put_messages(json, "warnings", run, fv_run_warning);
    put_messages(json, "notes", run, fv_run_note);
    put_run(json, run);
}
