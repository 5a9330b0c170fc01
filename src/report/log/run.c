/* Reads what json_run.c writes: an encode's inputs, models, placements, messages and coverage. */
#include <limits.h>
#include <string.h>

#include "report/log/entry.h"
#include "scores/table.h"

static const int64_t MAX_COUNT = INT64_C(1) << 50;

/* For members that the writers use without a check for NULL. An absent one is "". */
static const char *needed_text(Entry *entry, const json_t *object, const char *key)
{
    const char *text = fv_entry_text(entry, object, key);
    return text ? text : "";
}

static FoveaFormat read_format(Entry *entry, const json_t *object)
{
    FoveaFormat format = {
        .width = (int)fv_entry_count(entry, object, "width", FOVEA_MAX_SIDE),
        .height = (int)fv_entry_count(entry, object, "height", FOVEA_MAX_SIDE),
        .depth = (int)fv_entry_count(entry, object, "depth", 32),
    };
    const char *layout = needed_text(entry, object, "layout");
    const FoveaLayout layouts[] = {FOVEA_LAYOUT_400, FOVEA_LAYOUT_420, FOVEA_LAYOUT_422,
                                   FOVEA_LAYOUT_444};
    for (int i = 0; i < COUNT(layouts); i++)
        if (strcmp(layout, fovea_layout_name(layouts[i])) == 0)
            format.layout = layouts[i];
    return format;
}

static FoveaRatio read_frame_rate(Entry *entry, const json_t *object)
{
    const char *text = fv_entry_text(entry, object, "frame_rate");
    if (!text)
        return (FoveaRatio){0};
    char *end;
    const long long num = strtoll(text, &end, 10);
    const long long den = *end == '/' ? strtoll(end + 1, &end, 10) : 0;
    if (!*end && num >= 0 && num <= INT_MAX && den > 0 && den <= INT_MAX)
        return (FoveaRatio){(int)num, (int)den};
    entry_fail(entry, FOVEA_ERR_DATA, "\"frame_rate\" is not a ratio such as 25/1");
    return (FoveaRatio){0};
}

/* Gives a list, its length, and room for as many items; the length is 0 after a failure. */
static void *start_list(Entry *entry, const json_t *object, const char *key, size_t item_size,
                        const json_t **list, int *count)
{
    *list = fv_entry_member(entry, object, key, JSON_ARRAY);
    void *items = fv_entry_alloc(entry, json_array_size(*list), item_size);
    *count = items ? (int)json_array_size(*list) : 0;
    return items;
}

static const FoveaInputInfo *read_input(Entry *entry, const json_t *run, const char *key,
                                        FoveaInputInfo *input)
{
    const json_t *object = fv_entry_member(entry, run, key, JSON_OBJECT), *list;
    if (!object)
        return NULL;
    *input = (FoveaInputInfo){
        .path = fv_entry_text(entry, object, "path"),
        .container = fv_entry_text(entry, object, "container"),
        .format = read_format(entry, object),
        .frame_rate = read_frame_rate(entry, object),
        .skip = fv_entry_count(entry, object, "skipped_frames", MAX_COUNT),
        .codec = fv_entry_text(entry, object, "codec"),
        .bytes = fv_entry_count(entry, object, "bytes", MAX_COUNT),
        .duration = fv_entry_number(entry, object, "duration", 1e12),
        .bitrate = fv_entry_number(entry, object, "bitrate", (double)MAX_COUNT),
        .pairing = fv_entry_text(entry, object, "pairing"),
        .range = fv_entry_text(entry, object, "range"),
        .matrix = fv_entry_text(entry, object, "matrix"),
        .primaries = fv_entry_text(entry, object, "primaries"),
        .transfer = fv_entry_text(entry, object, "transfer"),
        .field_order = fv_entry_text(entry, object, "field_order"),
        .film_grain = fv_entry_text(entry, object, "film_grain"),
        .track = (int)fv_entry_count(entry, object, "track", INT_MAX),
        .decoder = fv_entry_text(entry, object, "decoder"),
    };
    FoveaStep *steps =
        start_list(entry, object, "conformed", sizeof(*steps), &list, &input->step_count);
    for (int i = 0; i < input->step_count; i++)
        steps[i] = (FoveaStep){needed_text(entry, json_array_get(list, i), "step"),
                               needed_text(entry, json_array_get(list, i), "detail")};
    input->steps = steps;
    return input;
}

static void read_models(Entry *entry, const json_t *run)
{
    const json_t *list;
    int *count = &entry->run.model_record_count;
    FoveaModelRecord *models = start_list(entry, run, "models", sizeof(*models), &list, count);
    for (int i = 0; i < *count; i++) {
        const json_t *model = json_array_get(list, i);
        models[i] = (FoveaModelRecord){
            needed_text(entry, model, "name"),     needed_text(entry, model, "model"),
            fv_entry_text(entry, model, "source"), fv_entry_text(entry, model, "path"),
            fv_entry_text(entry, model, "sha256"), fv_entry_text(entry, model, "settings"),
        };
    }
    entry->run.model_records = models;
}

static void read_placements(Entry *entry, const json_t *run)
{
    const json_t *list;
    int count;
    FoveaPlacement *places = start_list(entry, run, "metrics", sizeof(*places), &list, &count);
    const FoveaPlacement **pointers =
        (const FoveaPlacement **)fv_entry_alloc(entry, (size_t)count, sizeof(FoveaPlacement *));
    for (int i = 0; pointers && i < count; i++) {
        const json_t *place = json_array_get(list, i);
        places[i] = (FoveaPlacement){
            sizeof(FoveaPlacement),
            needed_text(entry, place, "metric"),
            fv_entry_text(entry, place, "suffix"),
            needed_text(entry, place, "backend"),
            needed_text(entry, place, "device"),
            fv_entry_text(entry, place, "options"),
        };
        pointers[entry->run.placement_count++] = &places[i];
    }
    entry->run.placements = pointers;
}

static const FoveaWarning *read_messages(Entry *entry, const char *key, int *count)
{
    const json_t *list;
    FoveaWarning *messages =
        start_list(entry, entry->members, key, sizeof(*messages), &list, count);
    for (int i = 0; i < *count; i++)
        messages[i] = (FoveaWarning){needed_text(entry, json_array_get(list, i), "code"),
                                     needed_text(entry, json_array_get(list, i), "message")};
    return messages;
}

static FoveaFrameSet read_frame_set(Entry *entry, const json_t *coverage, const char *key)
{
    const json_t *set = fv_entry_member(entry, coverage, key, JSON_OBJECT), *list;
    int count;
    FoveaFrameRange *ranges = start_list(entry, set, "ranges", sizeof(*ranges), &list, &count);
    for (int i = 0; i < count; i++) {
        double ends[2];
        if (fv_json_numbers(json_array_get(list, i), 2, ends) && ends[0] >= 0 &&
            ends[0] <= ends[1] && ends[1] <= (double)MAX_COUNT)
            ranges[i] = (FoveaFrameRange){(int64_t)ends[0], (int64_t)ends[1]};
        else
            entry_fail(entry, FOVEA_ERR_DATA, "a range of \"%s\" frames is not [first, last]", key);
    }
    return (FoveaFrameSet){fv_entry_count(entry, set, "count", MAX_COUNT), ranges, count};
}

static void read_coverage(Entry *entry)
{
    const json_t *coverage = fv_entry_member(entry, entry->members, "coverage", JSON_OBJECT);
    if (!coverage)
        return;
    entry->coverage = (FoveaCoverage){
        fv_entry_count(entry, coverage, "reference_frames", MAX_COUNT),
        fv_entry_count(entry, coverage, "covered_frames", MAX_COUNT),
        read_frame_set(entry, coverage, "held"),
        read_frame_set(entry, coverage, "missing"),
        read_frame_set(entry, coverage, "extra"),
    };
    entry->run.coverage = &entry->coverage;
}

static void read_shape(Entry *entry, const json_t *scored)
{
    const int64_t stated_step = fv_entry_count(entry, scored, "subsample", UINT_MAX);
    const int64_t stated_frames = fv_entry_count(entry, scored, "frames", MAX_LOGGED_FRAMES);
    if (!entry->step)
        entry->step = stated_step ? stated_step : 1;
    int64_t frames = entry->rows ? (entry->rows - 1) * entry->step + 1 : 0;
    if (stated_frames > entry->rows * entry->step)
        entry_fail(entry, FOVEA_ERR_DATA, "%lld frames were scored, but the log holds only %lld",
                   (long long)stated_frames, (long long)frames);
    else if (stated_frames > frames)
        frames = stated_frames;
    fv_scores_set_shape(entry->scores, (unsigned)entry->step, frames);

    entry->format = read_format(entry, scored);
    if (entry->format.width)
        entry->run.format = &entry->format;
    if (json_is_true(json_object_get(scored, "still")))
        entry->reference.frames = 1;
}

void fv_entry_read_run(Entry *entry)
{
    FoveaRun *run = &entry->run;
    const json_t *object = fv_entry_member(entry, entry->members, "run", JSON_OBJECT);
    run->reference = read_input(entry, object, "reference", &entry->reference);
    run->distorted = read_input(entry, object, "distorted", &entry->distorted);
    run->ladder = fv_entry_text(entry, object, "ladder");
    run->incomplete = fv_entry_text(entry, entry->members, "incomplete");
    read_shape(entry, fv_entry_member(entry, object, "scored", JSON_OBJECT));
    read_models(entry, object);
    read_placements(entry, object);
    read_coverage(entry);
    run->notes = read_messages(entry, "notes", &run->note_count);
    int count;
    const FoveaWarning *warnings = read_messages(entry, "warnings", &count);
    for (int i = 0; i < count; i++)
        fv_entry_warn(entry, warnings[i].code, warnings[i].message);
}
