/* Reads a log's frames into a table of scores. */
#include <math.h>
#include <string.h>

#include "report/log/entry.h"

static const int64_t MAX_SOURCE_FRAME = INT64_C(1) << 40;

/* libvmaf's second name for a score, or NULL. A gate may use it, as in a live run. */
static const char *long_name_of(const char *name)
{
    FoveaColumnInfo info = FOVEA_COLUMN_INFO_INIT;
    FoveaOutputInfo output = {sizeof(output)};
    fovea_score_info(name, &info);
    for (int i = 0; info.metric && fovea_output_info(info.metric, i, &output) == FOVEA_OK; i++)
        if (strcmp(output.name, name) == 0)
            return output.long_name;
    return NULL;
}

/* Rows repeat the columns in order, so `guess` is nearly always right. */
static int column_of(Entry *entry, const char *name, int guess)
{
    const char *expected = fovea_scores_name(entry->scores, guess);
    if (expected && strcmp(expected, name) == 0)
        return guess;
    int column = fovea_scores_find(entry->scores, name);
    if (column < 0)
        column = fovea_scores_add_column(entry->scores, name, long_name_of(name));
    if (column < 0)
        return entry_fail(entry, FOVEA_ERR_MEMORY, "out of memory");
    if (column >= MAX_LOGGED_COLUMNS)
        return entry_fail(entry, FOVEA_ERR_UNSUPPORTED, "over the limit of %d scores in a frame",
                          MAX_LOGGED_COLUMNS);
    return column;
}

static FoveaStatus read_scores(Entry *entry, json_t *metrics, int64_t frame)
{
    int column = -1;
    const char *name;
    json_t *value;
    json_object_foreach(metrics, name, value)
    {
        if (!json_is_real(value) && !json_is_null(value))
            return entry_fail(entry, FOVEA_ERR_DATA, "\"%.80s\" is not a number", name);
        TRY(column = column_of(entry, name, column + 1));
        const double score = json_is_null(value) ? NAN : json_real_value(value);
        if (fovea_scores_set(entry->scores, column, frame, score) < 0)
            return entry_fail(entry, FOVEA_ERR_MEMORY, "out of memory");
    }
    return FOVEA_OK;
}

static FoveaStatus read_pair(Entry *entry, const json_t *row)
{
    if (!optional(row, "reference_frame") || entry->run.pair_count < entry->rows)
        return FOVEA_OK;
    if (!fv_grow(&entry->pairs, (size_t)entry->rows, sizeof(FoveaPair)))
        return entry_fail(entry, FOVEA_ERR_MEMORY, "out of memory");
    const json_t *time = fv_entry_member(entry, row, "time", JSON_REAL);
    entry->run.pairs = entry->pairs;
    entry->pairs[entry->run.pair_count++] = (FoveaPair){
        sizeof(FoveaPair),
        time && fabs(json_real_value(time)) < 1e12 ? json_real_value(time) : NAN,
        fv_entry_count(entry, row, "reference_frame", MAX_SOURCE_FRAME),
        fv_entry_count(entry, row, "distorted_frame", MAX_SOURCE_FRAME),
    };
    return entry->status;
}

static FoveaStatus read_row(Entry *entry, const json_t *row)
{
    json_t *metrics = fv_entry_member(entry, row, "metrics", JSON_OBJECT);
    const int64_t frame = fv_entry_count(entry, row, "frameNum", MAX_LOGGED_FRAMES - 1);
    if (!metrics || !optional(row, "frameNum"))
        entry_fail(entry, FOVEA_ERR_DATA, "a frame needs \"frameNum\" and \"metrics\"");
    TRY(entry->status);
    if (entry->rows == 1)
        entry->step = frame ? frame : 1;
    /* A log with gaps would pass for a better encode than it is. */
    if (frame != entry->rows * entry->step)
        return entry_fail(entry, FOVEA_ERR_DATA,
                          "frame %lld stands where frame %lld should; frames must count from 0 in "
                          "equal steps",
                          (long long)frame, (long long)(entry->rows * entry->step));
    TRY(read_scores(entry, metrics, frame));
    TRY(read_pair(entry, row));
    entry->rows++;
    return FOVEA_OK;
}

FoveaStatus fv_entry_read_row(JsonStream *stream, void *opaque)
{
    Entry *entry = opaque;
    json_t *row;
    TRY(fv_stream_value(stream, &row));
    const FoveaStatus status = read_row(entry, row);
    json_decref(row);
    if (status < 0)
        fv_set_error(entry->error, "in the frame that ends on line %lld: %s",
                     (long long)stream->line + 1, entry->error->message);
    return status;
}
