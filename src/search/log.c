/* A search as JSON. docs/search.md lists the keys. */
#include "report/file.h"
#include "report/json.h"
#include "search/search.h"
#include "util/text.h"

/* A value is written as the command got it, whatever the precision of scores. */
static void value_member(Json *json, const char *key, double value)
{
    item(json, key);
    fv_put_format(json->out, "%.12g", value);
}

static void put_request(Json *json, const FoveaSearch *search)
{
    const FoveaSearchParams *params = &search->params;
    text_member(json, "reference", search->source.path);
    text_member(json, "encoder", params->encoder);
    begin(json, "command", "[");
    for (const char *const *word = params->command; *word; word++)
        text_member(json, NULL, *word);
    end(json, "]");
    begin(json, "range", "{");
    value_member(json, "low", params->low);
    value_member(json, "high", params->high);
    value_member(json, "step", params->step);
    end(json, "}");
    begin(json, "targets", "{");
    for (int t = 0; t < search->target_count; t++)
        if (!isnan(search->targets[t].limit))
            value_member(json, search->targets[t].name, search->targets[t].limit);
    end(json, "}");
    begin(json, "samples", "[");
    for (int s = 0; s < search->sample_count; s++) {
        begin(json, NULL, "{");
        value_member(json, "start", round(1000 * fv_sample_start(search, s)) / 1000);
        value_member(json, "duration", params->sample_seconds);
        end(json, "}");
    }
    end(json, "]");
}

static void put_trial(Json *json, const FoveaTrial *trial)
{
    value_member(json, "value", trial->value);
    bool_member(json, "passed", trial->passed);
    bool_member(json, "sampled", trial->sampled);
    count_member(json, "bytes", trial->bytes);
    score_member(json, "bitrate", trial->bitrate);
    begin(json, "scores", "{");
    for (int t = 0; t < trial->score_count; t++)
        score_member(json, trial->scores[t].name, trial->scores[t].value);
    end(json, "}");
    begin(json, "uncertainty", "{");
    for (int t = 0; t < trial->score_count; t++)
        score_member(json, trial->scores[t].name, trial->scores[t].uncertainty);
    end(json, "}");
}

static void put_result(Json *json, const FoveaSearch *search)
{
    const FoveaSearchResult *result = &search->result;
    if (result->best) {
        put_trial(json, result->best);
        text_member(json, "kept", search->params.keep);
    } else {
        score_member(json, "value", NAN);
        bool_member(json, "passed", false);
    }
    text_member(json, "summary", result->summary);
    begin(json, "trials", "[");
    for (int i = 0; i < result->trial_count; i++) {
        begin(json, NULL, "{");
        put_trial(json, &result->trials[i]);
        end(json, "}");
    }
    end(json, "]");
    begin(json, "warnings", "[");
    for (int i = 0; i < result->warning_count; i++)
        message_element(json, &result->warnings[i]);
    end(json, "]");
}

FoveaStatus fovea_search_write(const FoveaSearch *search, const FoveaReportParams *given,
                               FoveaWriteCallback write, void *opaque, FoveaError *error)
{
    FoveaReportParams params = FOVEA_REPORT_PARAMS_INIT;
    if (!given || !fv_copy_struct(&params, given, sizeof(size_t)) || params.precision < 0 ||
        params.precision > 17)
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "a log needs its struct_size, and a precision from 0 to 17");
    Writer *out = calloc(1, sizeof(*out));
    const Locale previous = out ? fv_enter_c_locale() : NULL;
    if (!previous) {
        free(out);
        return fv_no_memory(error);
    }
    out->write = write;
    out->opaque = opaque;
    out->precision = params.precision;
    Json json = {out, ESCAPE_JSON, .depth = 1, .empty = true};
    put(out, "{");
    text_member(&json, "version", fovea_version());
    text_member(&json, "incomplete", params.incomplete);
    put_result(&json, search);
    put_request(&json, search);
    end(&json, "}\n");
    fv_writer_flush(out);
    fv_leave_c_locale(previous);
    const FoveaStatus status = out->status;
    free(out);
    return status < 0 ? fv_fail(error, status, "cannot write the log") : FOVEA_OK;
}

static FoveaStatus write_search(const void *search, const FoveaReportParams *params,
                                FoveaWriteCallback write, void *opaque, FoveaError *error)
{
    return fovea_search_write(search, params, write, opaque, error);
}

FoveaStatus fovea_search_save(const FoveaSearch *search, const FoveaReportParams *params,
                              const char *path, FoveaError *error)
{
    return fv_save_log(write_search, search, params, path, error);
}
