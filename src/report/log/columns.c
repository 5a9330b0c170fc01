/* Tells a log's table what its columns are: as the log states, or else by their names. */
#include <string.h>

#include "report/log/entry.h"
#include "util/text.h"

static void describe(Entry *entry, int column, FoveaColumnInfo info)
{
    /* A later release may have metrics that this one lacks. */
    if (fovea_scores_describe(entry->scores, column, &info) == FOVEA_ERR_NOT_FOUND) {
        info.metric = info.output = NULL;
        fovea_scores_describe(entry->scores, column, &info);
    }
}

static void read_stated(Entry *entry, json_t *columns)
{
    const char *name;
    json_t *stated;
    json_object_foreach(columns, name, stated)
    {
        /* An encode that failed at once has columns, but no rows that name them. */
        if (!entry->rows && fovea_scores_columns(entry->scores) < MAX_LOGGED_COLUMNS &&
            fovea_scores_add_column(entry->scores, name, NULL) < 0)
            entry_fail(entry, FOVEA_ERR_MEMORY, "out of memory");
        const double direction =
            json_real_value(fv_entry_member(entry, stated, "direction", JSON_REAL));
        describe(entry, fovea_scores_find(entry->scores, name),
                 (FoveaColumnInfo){
                     sizeof(FoveaColumnInfo),
                     fv_entry_text(entry, stated, "metric"),
                     fv_entry_text(entry, stated, "output"),
                     (direction > 0) - (direction < 0),
                     (int)fv_entry_count(entry, stated, "main_place", MAX_LOGGED_COLUMNS),
                     json_is_true(json_object_get(stated, "requested")),
                 });
    }
}

static bool is_model(const Entry *entry, const char *name)
{
    for (int i = 0; i < entry->run.model_record_count; i++)
        if (strcmp(entry->run.model_records[i].name, name) == 0)
            return true;
    return false;
}

static const char *last_word(const char *name)
{
    const char *underscore = strrchr(name, '_');
    return underscore ? underscore + 1 : "";
}

/* Whether the score is that of one model in a bootstrap collection, such as vmaf_0007. */
static bool is_member(const char *name)
{
    return strlen(last_word(name)) == 4 && strspn(last_word(name), "0123456789") == 4;
}

/* libvmaf gives the features of models long names that start with "VMAF_". */
static bool is_feature(const FoveaColumnInfo *info)
{
    FoveaOutputInfo output = {sizeof(output)};
    for (int i = 0; fovea_output_info(info->metric, i, &output) == FOVEA_OK; i++)
        if (output.long_name && strncmp(output.long_name, "VMAF_", 5) == 0)
            return true;
    return false;
}

/* The place of the main score that comes from the same metric, or 0. */
static int place_of_metric(const FoveaScores *scores, const char *metric)
{
    FoveaColumnInfo info = FOVEA_COLUMN_INFO_INIT;
    for (int c = 0; metric && fovea_scores_column_info(scores, c, &info) == FOVEA_OK; c++)
        if (info.metric == metric && info.main_place)
            return info.main_place;
    return 0;
}

/* The first release lists the worst frames of its main scores, in their order. */
static void infer_from_worst(Entry *entry, json_t *worst)
{
    FoveaScores *scores = entry->scores;
    FoveaColumnInfo info = FOVEA_COLUMN_INFO_INIT;
    int place = 0;
    for (void *at = json_object_iter(worst); at; at = json_object_iter_next(worst, at)) {
        const int column = fovea_scores_find(scores, json_object_iter_key(at));
        if (fovea_scores_column_info(scores, column, &info) != FOVEA_OK)
            continue;
        info.main_place = ++place;
        describe(entry, column, info);
    }
}

/* In a log of libvmaf, the main scores are the models', and then the first output of each metric
 * that is no feature of a model. */
static void infer_from_names(Entry *entry)
{
    FoveaScores *scores = entry->scores;
    FoveaColumnInfo info = FOVEA_COLUMN_INFO_INIT;
    for (int c = 0; fovea_scores_column_info(scores, c, &info) == FOVEA_OK; c++) {
        const char *name = fovea_scores_name(scores, c);
        if (!info.metric && !is_member(name) &&
            !fv_has_word("bagging stddev lo hi", last_word(name)))
            info.main_place = 1 + c;
        else if (info.metric && !is_feature(&info) && !place_of_metric(scores, info.metric))
            info.main_place = 1 + c + fovea_scores_columns(scores);
        describe(entry, c, info);
    }
}

static void infer(Entry *entry)
{
    FoveaScores *scores = entry->scores;
    json_t *worst = fv_entry_member(entry, entry->members, "worst", JSON_OBJECT);
    for (int c = 0; c < fovea_scores_columns(scores); c++)
        if (is_model(entry, fovea_scores_name(scores, c)))
            describe(entry, c, (FoveaColumnInfo){sizeof(FoveaColumnInfo), .direction = 1});
    if (json_object_size(worst))
        infer_from_worst(entry, worst);
    else
        infer_from_names(entry);

    FoveaColumnInfo info = FOVEA_COLUMN_INFO_INIT;
    for (int c = 0; fovea_scores_column_info(scores, c, &info) == FOVEA_OK; c++) {
        if (info.metric)
            info.requested = place_of_metric(scores, info.metric) > 0;
        else
            info.requested = !is_member(fovea_scores_name(scores, c));
        describe(entry, c, info);
    }
}

void fv_entry_read_columns(Entry *entry)
{
    const json_t *run = fv_entry_member(entry, entry->members, "run", JSON_OBJECT);
    json_t *columns = fv_entry_member(entry, run, "columns", JSON_OBJECT);
    if (columns)
        read_stated(entry, columns);
    else
        infer(entry);
}
