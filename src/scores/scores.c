/* The score table. Columns grow in pages, so adding a frame never moves or copies old values. */
#include <math.h>
#include <string.h>

#include "fovea/catalog.h"
#include "os/thread.h"
#include "scores/table.h"
#include "util/common.h"

enum { PAGE_FRAMES = 512 };
#define MAX_FRAME INT64_C(0xffffffff)

/* All ones, a NaN that no arithmetic gives, marks an empty cell. */
typedef union Cell {
    double value;
    uint64_t bits;
} Cell;

typedef struct Column {
    char *name, *long_name;
    FoveaColumnInfo info; /* whose strings are the catalog's */
    Cell **pages;         /* NULL where no cell is set */
    size_t page_count;
    unsigned logged_methods; /* a bit for each pooling method whose value a log has given */
    double logged_pools[POOLING_METHODS];
} Column;

typedef struct Aggregate {
    char *name;
    double value;
} Aggregate;

struct FoveaScores {
    Mutex mutex;
    unsigned subsample;
    int64_t frames;
    int64_t start;
    Column *columns;
    int column_count;
    Aggregate *aggregates;
    int aggregate_count;
};

static void lock(const FoveaScores *scores)
{
    mutex_lock((Mutex *)&scores->mutex);
}

static void unlock(const FoveaScores *scores)
{
    mutex_unlock((Mutex *)&scores->mutex);
}

FoveaScores *fovea_scores_create(unsigned subsample)
{
    FoveaScores *scores = malloc(sizeof(*scores));
    if (scores)
        *scores = (FoveaScores){MUTEX_INIT, .subsample = subsample ? subsample : 1};
    return scores;
}

void fovea_scores_destroy(FoveaScores **scores)
{
    FoveaScores *s = scores ? *scores : NULL;
    if (!s)
        return;
    for (int i = 0; i < s->column_count; i++) {
        Column *column = &s->columns[i];
        for (size_t page = 0; page < column->page_count; page++)
            free(column->pages[page]);
        free(column->pages);
        free(column->name);
        free(column->long_name);
    }
    for (int i = 0; i < s->aggregate_count; i++)
        free(s->aggregates[i].name);
    free(s->columns);
    free(s->aggregates);
    mutex_destroy(&s->mutex);
    free(s);
    *scores = NULL;
}

unsigned fovea_scores_subsample(const FoveaScores *scores)
{
    return scores->subsample;
}

static int find(const FoveaScores *scores, const char *name)
{
    for (int i = 0; i < scores->column_count; i++) {
        const Column *column = &scores->columns[i];
        if (strcmp(column->name, name) == 0 ||
            (column->long_name && strcmp(column->long_name, name) == 0))
            return i;
    }
    return FOVEA_ERR_NOT_FOUND;
}

static int add(FoveaScores *scores, const char *name, const char *long_name)
{
    if (!fv_grow(&scores->columns, scores->column_count, sizeof(Column)))
        return FOVEA_ERR_MEMORY;
    Column column = {strdup(name), long_name ? strdup(long_name) : NULL, FOVEA_COLUMN_INFO_INIT};
    fovea_score_info(name, &column.info);
    if (!column.name || (long_name && !column.long_name)) {
        free(column.name);
        free(column.long_name);
        return FOVEA_ERR_MEMORY;
    }
    scores->columns[scores->column_count] = column;
    return scores->column_count++;
}

int fovea_scores_add_column(FoveaScores *scores, const char *name, const char *long_name)
{
    if (!name)
        return FOVEA_ERR_ARGUMENT;
    lock(scores);
    int column = find(scores, name);
    if (column < 0)
        column = add(scores, name, long_name);
    unlock(scores);
    return column;
}

int fovea_scores_find(const FoveaScores *scores, const char *name)
{
    lock(scores);
    const int column = name ? find(scores, name) : FOVEA_ERR_NOT_FOUND;
    unlock(scores);
    return column;
}

int fovea_scores_columns(const FoveaScores *scores)
{
    lock(scores);
    const int count = scores->column_count;
    unlock(scores);
    return count;
}

static bool has_column(const FoveaScores *scores, int column)
{
    return column >= 0 && column < scores->column_count;
}

const char *fovea_scores_name(const FoveaScores *scores, int column)
{
    lock(scores);
    const char *name = has_column(scores, column) ? scores->columns[column].name : NULL;
    unlock(scores);
    return name;
}

FoveaStatus fovea_scores_column_info(const FoveaScores *scores, int column, FoveaColumnInfo *info)
{
    FoveaStatus status = FOVEA_OK;
    lock(scores);
    if (!has_column(scores, column))
        status = FOVEA_END;
    else if (!fv_copy_struct(info, &scores->columns[column].info, sizeof(size_t)))
        status = FOVEA_ERR_ARGUMENT;
    unlock(scores);
    return status;
}

/* Replaces the caller's strings with the catalog's, which last. False if it lacks them. */
static bool use_catalog_names(FoveaColumnInfo *info)
{
    if (!info->metric || !info->output)
        return !info->metric && !info->output;
    FoveaMetricInfo metric = {sizeof(metric)};
    FoveaOutputInfo output = {sizeof(output)};
    for (int m = 0; fovea_metric_info(m, &metric) == FOVEA_OK; m++) {
        if (strcmp(metric.name, info->metric) != 0)
            continue;
        for (int i = 0; fovea_output_info(metric.name, i, &output) == FOVEA_OK; i++) {
            if (strcmp(output.name, info->output) == 0) {
                info->metric = metric.name;
                info->output = output.name;
                return true;
            }
        }
    }
    return false;
}

FoveaStatus fovea_scores_describe(FoveaScores *scores, int column, const FoveaColumnInfo *given)
{
    FoveaColumnInfo info = FOVEA_COLUMN_INFO_INIT;
    if (!fv_copy_struct(&info, given, sizeof(size_t)) || info.direction < -1 || info.direction > 1)
        return FOVEA_ERR_ARGUMENT;
    if (!use_catalog_names(&info))
        return FOVEA_ERR_NOT_FOUND;
    lock(scores);
    const bool found = has_column(scores, column);
    if (found)
        scores->columns[column].info = info;
    unlock(scores);
    return found ? FOVEA_OK : FOVEA_ERR_ARGUMENT;
}

int64_t fovea_scores_frames(const FoveaScores *scores)
{
    lock(scores);
    const int64_t frames = scores->frames;
    unlock(scores);
    return frames;
}

int64_t fv_scores_start(const FoveaScores *scores)
{
    lock(scores);
    const int64_t start = scores->start;
    unlock(scores);
    return start;
}

void fv_scores_set_start(FoveaScores *scores, int64_t frame)
{
    lock(scores);
    scores->start = frame;
    unlock(scores);
}

static FoveaStatus set(FoveaScores *scores, Column *column, int64_t frame, double value)
{
    const size_t page = (size_t)(frame / PAGE_FRAMES);
    while (column->page_count <= page) {
        if (!fv_grow(&column->pages, column->page_count, sizeof(Cell *)))
            return FOVEA_ERR_MEMORY;
        column->pages[column->page_count++] = NULL;
    }
    if (!column->pages[page]) {
        if (!(column->pages[page] = malloc(PAGE_FRAMES * sizeof(Cell))))
            return FOVEA_ERR_MEMORY;
        memset(column->pages[page], 0xff, PAGE_FRAMES * sizeof(Cell));
    }
    /* One NaN for all, as its sign and payload differ between processors. */
    column->pages[page][frame % PAGE_FRAMES].value = isnan(value) ? NAN : value;
    column->logged_methods = 0;
    if (frame >= scores->frames)
        scores->frames = frame + 1;
    return FOVEA_OK;
}

FoveaStatus fovea_scores_set(FoveaScores *scores, int column, int64_t frame, double value)
{
    FoveaStatus status = FOVEA_ERR_ARGUMENT;
    lock(scores);
    if (has_column(scores, column) && frame >= 0 && frame <= MAX_FRAME)
        status = set(scores, &scores->columns[column], frame, value);
    unlock(scores);
    return status;
}

static FoveaStatus get(const Column *column, int64_t frame, double *value)
{
    const uint64_t page = (uint64_t)frame / PAGE_FRAMES;
    if (page >= column->page_count || !column->pages[page])
        return FOVEA_AGAIN;
    const Cell cell = column->pages[page][frame % PAGE_FRAMES];
    if (cell.bits == UINT64_MAX)
        return FOVEA_AGAIN;
    *value = cell.value;
    return FOVEA_OK;
}

FoveaStatus fovea_scores_get(const FoveaScores *scores, int column, int64_t frame, double *value)
{
    FoveaStatus status = FOVEA_ERR_ARGUMENT;
    lock(scores);
    if (has_column(scores, column) && frame >= 0)
        status = get(&scores->columns[column], frame, value);
    unlock(scores);
    return status;
}

static bool has_rows(const FoveaScores *scores, int column, int64_t rows)
{
    return has_column(scores, column) && rows >= 0 && rows - 1 <= MAX_FRAME / scores->subsample;
}

FoveaStatus fovea_scores_write(FoveaScores *scores, int column, const double *values, int64_t rows)
{
    lock(scores);
    FoveaStatus status = has_rows(scores, column, rows) ? FOVEA_OK : FOVEA_ERR_ARGUMENT;
    for (int64_t row = 0; row < rows && status == FOVEA_OK; row++)
        status = set(scores, &scores->columns[column], row * scores->subsample, values[row]);
    unlock(scores);
    return status;
}

int64_t fovea_scores_read(const FoveaScores *scores, int column, double *values, int64_t rows)
{
    lock(scores);
    int64_t filled = has_rows(scores, column, rows) ? 0 : FOVEA_ERR_ARGUMENT;
    for (int64_t row = 0; row < rows && filled >= 0; row++) {
        values[row] = NAN;
        filled += get(&scores->columns[column], row * scores->subsample, &values[row]) == FOVEA_OK;
    }
    unlock(scores);
    return filled;
}

void fv_scores_set_shape(FoveaScores *scores, unsigned subsample, int64_t frames)
{
    assert(subsample > 0 && frames >= scores->frames);
    scores->subsample = subsample;
    scores->frames = frames;
}

void fv_scores_set_logged_pool(FoveaScores *scores, int column, FoveaPooling method, double value)
{
    lock(scores);
    assert(has_column(scores, column) && (unsigned)method < POOLING_METHODS);
    scores->columns[column].logged_methods |= 1U << method;
    scores->columns[column].logged_pools[method] = value;
    unlock(scores);
}

bool fv_scores_get_logged_pool(const FoveaScores *scores, int column, FoveaPooling method,
                               double *value)
{
    lock(scores);
    const bool logged =
        has_column(scores, column) && (scores->columns[column].logged_methods & 1U << method);
    if (logged)
        *value = scores->columns[column].logged_pools[method];
    unlock(scores);
    return logged;
}

static FoveaStatus set_aggregate(FoveaScores *scores, const char *name, double value)
{
    int i = 0;
    while (i < scores->aggregate_count && strcmp(scores->aggregates[i].name, name) != 0)
        i++;
    if (i == scores->aggregate_count) {
        if (!fv_grow(&scores->aggregates, i, sizeof(Aggregate)) ||
            !(scores->aggregates[i].name = strdup(name)))
            return FOVEA_ERR_MEMORY;
        scores->aggregate_count++;
    }
    scores->aggregates[i].value = value;
    return FOVEA_OK;
}

FoveaStatus fovea_scores_set_aggregate(FoveaScores *scores, const char *name, double value)
{
    lock(scores);
    const FoveaStatus status = name ? set_aggregate(scores, name, value) : FOVEA_ERR_ARGUMENT;
    unlock(scores);
    return status;
}

const char *fovea_scores_aggregate(const FoveaScores *scores, int index, double *value)
{
    const char *name = NULL;
    lock(scores);
    if (index >= 0 && index < scores->aggregate_count) {
        name = scores->aggregates[index].name;
        *value = scores->aggregates[index].value;
    }
    unlock(scores);
    return name;
}
