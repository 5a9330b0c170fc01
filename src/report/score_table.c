/* The summary's table for one encode: a row of pooled values for each score that was asked for. */
#include "report/summary.h"

static const FoveaPooling methods[] = {FOVEA_POOL_MEAN, FOVEA_POOL_MIN, FOVEA_POOL_P5,
                                       FOVEA_POOL_P95,  FOVEA_POOL_MAX, FOVEA_POOL_HARMONIC_MEAN};

typedef struct Table {
    Grid grid;
    const FoveaRun *run;
    bool all_columns; /* without a model's score, the models' features get rows too */
    bool shown[COUNT(methods)];
} Table;

static bool has_row(const Table *table, const FoveaColumnInfo *info)
{
    return table->all_columns || info->requested;
}

/* p5 is shown if higher is better in some row, and p95 if lower is. */
static void lay_out(Table *table)
{
    const FoveaScores *scores = table->run->scores;
    FoveaColumnInfo info = FOVEA_COLUMN_INFO_INIT;
    table->all_columns = true;
    for (int c = 0; fovea_scores_column_info(scores, c, &info) == FOVEA_OK; c++)
        if (info.requested && !info.metric)
            table->all_columns = false;

    bool high_is_bad = false, low_is_bad = false;
    for (int c = 0; fovea_scores_column_info(scores, c, &info) == FOVEA_OK; c++) {
        if (!has_row(table, &info))
            continue;
        high_is_bad |= info.direction < 0;
        low_is_bad |= info.direction >= 0;
    }
    for (int m = 0; m < COUNT(methods); m++) {
        if (!has_several_rows(table->run))
            table->shown[m] = methods[m] == FOVEA_POOL_MEAN;
        else if (methods[m] == FOVEA_POOL_P5)
            table->shown[m] = low_is_bad;
        else if (methods[m] == FOVEA_POOL_P95)
            table->shown[m] = high_is_bad;
        else
            table->shown[m] = true;
    }
}

static void add_row(Table *table, const char *name)
{
    Grid *grid = &table->grid;
    fv_text_cell(grid, name);
    for (int m = 0; m < COUNT(methods); m++) {
        if (!table->shown[m])
            continue;
        double value;
        if (fv_pool_all(table->run->scores, name, methods[m], &value) == FOVEA_OK)
            fv_score_cell(grid, value, 6);
        else
            fv_number_cell(grid, "-");
    }
    FoveaModelRecord model;
    for (int i = 0; !table->all_columns && fv_run_model(table->run, i, &model); i++)
        if (strcmp(name, model.name) == 0)
            fv_text_cell(grid, model.label);
    end_row(grid);
}

static void add_rows(Table *table, bool of_models)
{
    const FoveaScores *scores = table->run->scores;
    FoveaColumnInfo info = FOVEA_COLUMN_INFO_INIT;
    for (int c = 0; fovea_scores_column_info(scores, c, &info) == FOVEA_OK; c++)
        if (has_row(table, &info) && of_models == !info.metric)
            add_row(table, fovea_scores_name(scores, c));
}

void fv_put_score_table(Report *report)
{
    Table table = {{&report->out, 12}, report->run};
    Grid *grid = &table.grid;
    lay_out(&table);

    fv_text_cell(grid, "");
    for (int m = 0; m < COUNT(methods); m++)
        if (table.shown[m])
            fv_number_cell(grid, "%s", fovea_pooling_name(methods[m]));
    fv_text_cell(grid, ""); /* over the models' labels */
    end_row(grid);
    add_rows(&table, true);
    add_rows(&table, false);

    const char *name;
    double value;
    for (int i = 0; (name = fovea_scores_aggregate(report->run->scores, i, &value)); i++) {
        fv_text_cell(grid, name);
        fv_score_cell(grid, value, 6);
        end_row(grid);
    }
    fv_put_grid(grid);
}
