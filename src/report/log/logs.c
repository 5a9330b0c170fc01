/* Reads JSON logs into runs, and keeps logs that measure different things apart. */
#include <errno.h>
#include <string.h>

#include "fovea/compare.h"
#include "os/file.h"
#include "report/log/entry.h"
#include "scores/set.h"
#include "util/text.h"

struct FoveaLogs {
    Entry *entries[FOVEA_MAX_LOGGED_ENCODES];
    const FoveaRun *runs[FOVEA_MAX_LOGGED_ENCODES];
    const char *sources[FOVEA_MAX_LOGGED_ENCODES]; /* the path of each one's log */
    int count;
    double fps;
    const char *incomplete;
};

/* One log on its way in. Its entries follow those of the earlier logs, up to `end`. */
typedef struct Reading {
    FoveaLogs *logs;
    FoveaLogParams params;
    int end;
    Entry *top; /* the outermost object, which is itself the encode unless it lists several */
    double fps;
    const char *incomplete;
    FoveaError error;
    JsonStream stream;
} Reading;

FoveaLogs *fovea_logs_create(void)
{
    return calloc(1, sizeof(FoveaLogs));
}

void fovea_logs_destroy(FoveaLogs **logs)
{
    if (!logs || !*logs)
        return;
    for (int e = 0; e < (*logs)->count; e++)
        fv_entry_free((*logs)->entries[e]);
    free(*logs);
    *logs = NULL;
}

static Entry *create_entry(FoveaError *error)
{
    Entry *entry = calloc(1, sizeof(*entry));
    if (!entry)
        return NULL;
    entry->error = error;
    entry->members = json_object();
    entry->scores = fovea_scores_create(1);
    entry->run = (FoveaRun){sizeof(FoveaRun), .scores = entry->scores};
    if (entry->members && entry->scores)
        return entry;
    fv_entry_free(entry);
    return NULL;
}

/* The list takes over `*entry`, which is then NULL. */
static FoveaStatus list_entry(Reading *reading, Entry **entry)
{
    if (reading->end == FOVEA_MAX_LOGGED_ENCODES)
        return fv_fail(&reading->error, FOVEA_ERR_UNSUPPORTED,
                       "over the limit of %d encodes in all logs", FOVEA_MAX_LOGGED_ENCODES);
    reading->logs->entries[reading->end++] = *entry;
    *entry = NULL;
    return FOVEA_OK;
}

static FoveaStatus keep_member(JsonStream *stream, const char *key, void *object)
{
    json_t *value;
    TRY(fv_stream_value(stream, &value));
    return json_object_set_new(object, key, value) == 0 ? FOVEA_OK : fv_no_memory(stream->error);
}

/* Reads an object member by member, for those that grow with the clip and could pass the limit on
 * one value. */
static FoveaStatus keep_in_pieces(JsonStream *stream, const char *key, json_t *object,
                                  ReadMember read)
{
    json_t *inner = json_object();
    if (json_object_set_new(object, key, inner) != 0)
        return fv_no_memory(stream->error);
    return fv_stream_object(stream, read, inner);
}

static FoveaStatus read_exact_member(JsonStream *stream, const char *key, void *exact)
{
    if (strcmp(key, "scores") == 0)
        return keep_in_pieces(stream, key, exact, keep_member);
    return keep_member(stream, key, exact);
}

static FoveaStatus read_encode_member(JsonStream *stream, const char *key, void *opaque)
{
    Entry *entry = opaque;
    if (strcmp(key, "exact") == 0)
        return keep_in_pieces(stream, key, entry->members, read_exact_member);
    if (strcmp(key, "frames") != 0)
        return keep_member(stream, key, entry->members);
    entry->has_rows = true;
    return fv_stream_array(stream, fv_entry_read_row, entry);
}

static FoveaStatus finish_entry(Entry *entry)
{
    if (!entry->has_rows)
        return entry_fail(entry, FOVEA_ERR_DATA, "is not a log of scores: it has no \"frames\"");
    fv_entry_read_run(entry);
    fv_entry_read_columns(entry);
    fv_entry_restore_values(entry);
    fv_entry_upgrade(entry);
    return entry->status;
}

static FoveaStatus read_encode(JsonStream *stream, void *opaque)
{
    Reading *reading = opaque;
    Entry *entry = create_entry(&reading->error);
    if (!entry)
        return fv_no_memory(&reading->error);
    FoveaStatus status = fv_stream_object(stream, read_encode_member, entry);
    if (status == FOVEA_OK)
        status = finish_entry(entry);
    if (status == FOVEA_OK)
        status = list_entry(reading, &entry);
    if (entry)
        fv_entry_free(entry);
    return status;
}

static FoveaStatus read_top_member(JsonStream *stream, const char *key, void *opaque)
{
    Reading *reading = opaque;
    if (strcmp(key, "encodes") == 0)
        return fv_stream_array(stream, read_encode, reading);
    return read_encode_member(stream, key, reading->top);
}

/* The first release marked only the whole log as incomplete. */
static void take_incomplete(Reading *reading, const char *reason)
{
    Entry **entries = reading->logs->entries;
    const int first = reading->logs->count;
    reading->incomplete = fv_entry_copy(entries[first], reason);
    for (int e = first; e < reading->end; e++)
        if (entries[e]->run.incomplete)
            return;
    for (int e = first; e < reading->end; e++)
        entries[e]->run.incomplete = reading->incomplete;
}

static FoveaStatus read_entries(Reading *reading)
{
    Entry *top = reading->top;
    TRY(fv_stream_document(&reading->stream, read_top_member, reading));
    reading->fps = fv_entry_number(top, top->members, "fps", 1e15);
    const char *incomplete = fv_entry_text(top, top->members, "incomplete");
    TRY(top->status);
    if (reading->end == reading->logs->count) {
        TRY(finish_entry(top));
        TRY(list_entry(reading, &reading->top));
    }
    if (incomplete)
        take_incomplete(reading, incomplete);
    return FOVEA_OK;
}

static void apply_params(const FoveaLogParams *params, Entry *entry)
{
    FoveaRun *run = &entry->run;
    run->distorted = &entry->distorted;
    if (!entry->distorted.path)
        entry->distorted.path = fv_entry_copy(entry, params->path);
    if (params->ladder)
        run->ladder = fv_entry_copy(entry, params->ladder);
    run->bitrate = params->bitrate;
    run->stills_from_files = params->stills;
}

static FoveaStatus check_against_earlier(const Reading *reading, Entry *entry)
{
    const FoveaLogs *logs = reading->logs;
    const FoveaRun *run = &entry->run;
    bool mixed = false, repeated = false;
    for (int e = 0; e < logs->count; e++) {
        const FoveaRun *earlier = logs->runs[e];
        FoveaError why, warning;
        if (!mixed && fovea_check_alike(earlier, run, &why) < 0) {
            mixed = true;
            if (!reading->params.mix)
                return entry_fail(entry, FOVEA_ERR_STATE,
                                  "cannot be merged with %.200s: %.700s; report on them apart, "
                                  "or give --mix",
                                  logs->sources[e], why.message);
            fv_set_error(&warning, "%.200s and %.200s are mixed, although %s", logs->sources[e],
                         reading->params.path, why.message);
            fv_entry_warn(entry, "mixed-logs", fv_entry_copy(entry, warning.message));
        }
        if (!repeated && strcmp(fv_run_path(earlier), fv_run_path(run)) == 0 &&
            fv_is_rung(earlier, run->ladder)) {
            repeated = true;
            fv_set_error(&warning, "%.300s is in both %.300s and %.300s, and is listed twice",
                         fv_run_path(run), logs->sources[e], reading->params.path);
            fv_entry_warn(entry, "repeated-encode", fv_entry_copy(entry, warning.message));
        }
    }
    return entry->status;
}

static FoveaStatus read_log(Reading *reading)
{
    FoveaLogs *logs = reading->logs;
    TRY(read_entries(reading));
    if (reading->params.bitrate > 0 && reading->end > logs->count + 1)
        return fv_fail(&reading->error, FOVEA_ERR_ARGUMENT,
                       "holds several encodes, so one --bitrate cannot stand for it");
    for (int e = logs->count; e < reading->end; e++) {
        Entry *entry = logs->entries[e];
        apply_params(&reading->params, entry);
        logs->runs[e] = &entry->run;
        logs->sources[e] = fv_entry_copy(entry, reading->params.path);
        TRY(check_against_earlier(reading, entry));
    }

    /* The speed of scoring them all, one log after another. */
    if (!logs->count)
        logs->fps = reading->fps;
    else if (logs->fps > 0)
        logs->fps = logs->fps * reading->fps / (logs->fps + reading->fps);
    if (!logs->incomplete)
        logs->incomplete = reading->incomplete;
    logs->count = reading->end;
    return FOVEA_OK;
}

static FoveaStatus open_and_read(Reading *reading)
{
    const FoveaLogParams *params = &reading->params;
    JsonStream *stream = &reading->stream;
    stream->error = &reading->error;
    if (params->text) {
        stream->at = params->text;
        stream->end = params->text + params->text_size;
    } else if (strcmp(params->path, "-") == 0) {
        stream->file = stdin;
    } else if (!(stream->file = fv_fopen(params->path, "rb"))) {
        return fv_fail(&reading->error, FOVEA_ERR_IO, "cannot open: %s", strerror(errno));
    }
    reading->top = create_entry(&reading->error);
    Locale locale = fv_enter_c_locale();
    const FoveaStatus status =
        reading->top && locale ? read_log(reading) : fv_no_memory(&reading->error);
    fv_leave_c_locale(locale);
    if (stream->file && stream->file != stdin)
        fclose(stream->file);
    free(stream->piece);
    if (reading->top)
        fv_entry_free(reading->top);
    return status;
}

FoveaStatus fovea_logs_add(FoveaLogs *logs, const FoveaLogParams *given, FoveaError *error)
{
    FoveaLogParams params = FOVEA_LOG_PARAMS_INIT;
    if (!logs || !given || !fv_copy_struct(&params, given, sizeof(size_t)) || !params.path)
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "a log needs a path, in parameters that start from FOVEA_LOG_PARAMS_INIT");
    Reading *reading = calloc(1, sizeof(*reading));
    if (!reading)
        return fv_no_memory(error);
    reading->logs = logs;
    reading->params = params;
    reading->end = logs->count;
    const FoveaStatus status = open_and_read(reading);
    if (status < 0)
        fv_set_error(error, "%s: %s", params.path, reading->error.message);
    while (reading->end > logs->count)
        fv_entry_free(logs->entries[--reading->end]);
    free(reading);
    return status;
}

void fovea_logs_report(const FoveaLogs *logs, FoveaReportParams *report)
{
    report->runs = logs->runs;
    report->run_count = logs->count;
    report->fps = logs->fps;
    report->incomplete = logs->incomplete;
    report->width = report->height = 0;
    for (int e = 0; e < logs->count && !report->width; e++) {
        report->width = logs->entries[e]->format.width;
        report->height = logs->entries[e]->format.height;
    }
}
