/* Fetches as many frames of both inputs as a grid of a given size needs. */
#include "pairing/view.h"

#include <assert.h>
#include <math.h>

#include "util/common.h"

static FoveaStatus add_column(View *view, const FrameSource *source, int most)
{
    Grid *grid = &view->grid;
    if (grid->column_count - grid->past_columns == most)
        return FOVEA_AGAIN;
    const FoveaStatus status = source->get(source->opaque, view->first_column + grid->column_count,
                                           &view->columns[grid->column_count]);
    grid->column_count += status == FOVEA_OK;
    grid->columns_end = status == FOVEA_END;
    return status;
}

/* Whether the columns reach those that `row` would take by index and by time. */
static bool reaches(const View *view, const Timing *timing, int row)
{
    const Grid *grid = &view->grid;
    if (grid->column_count - grid->past_columns <= row - grid->past_rows)
        return false;
    if (!timing->timed)
        return true;
    double offset = view->from.offset;
    if (isnan(offset))
        offset = view->columns[grid->past_columns].time - view->rows[grid->past_rows].time;
    return view->columns[grid->column_count - 1].time >= view->rows[row].time + offset - SAME_TIME;
}

/* The inputs are read in turn, since one program may be feeding both through pipes. */
static FoveaStatus add_rows(View *view, const Cursor *cursor, const Timing *timing, ViewSize size)
{
    Grid *grid = &view->grid;
    const FrameSource *encode = &cursor->encode;
    for (int row = 0; row < grid->past_rows + size.rows; row++) {
        FoveaStatus status =
            encode->get(encode->opaque, cursor->row - grid->past_rows + row, &view->rows[row]);
        grid->rows_end = status == FOVEA_END;
        if (status != FOVEA_OK)
            return status;
        while (row >= grid->past_rows && status == FOVEA_OK && !reaches(view, timing, row))
            status = add_column(view, &cursor->reference, size.most_columns);
        if (status < 0 || (status == FOVEA_AGAIN && row > grid->past_rows))
            return status;
        grid->row_count++;
    }
    return FOVEA_OK;
}

FoveaStatus fv_view_open(View *view, const Cursor *cursor, const Timing *timing, ViewSize size)
{
    assert(size.rows <= MAX_ROWS && size.most_columns <= MAX_COLUMNS);
    Grid *grid = &view->grid;
    *grid = (Grid){view->rows, view->columns, .period = timing->timed ? timing->period : 0};
    if (cursor->last_column >= 0) {
        grid->past_rows = 1;
        grid->past_columns = cursor->column < PAST_COLUMNS ? (int)cursor->column : PAST_COLUMNS;
    }
    view->first_column = cursor->column - grid->past_columns;
    view->from = cursor->last;
    view->from.column = grid->past_columns - (cursor->last_column < cursor->column);
    TRY(add_rows(view, cursor, timing, size));
    FoveaStatus status = FOVEA_OK;
    for (int i = 0; i < size.margin && status == FOVEA_OK; i++)
        TRY(status = add_column(view, &cursor->reference, size.most_columns));
    assert(grid->row_count > grid->past_rows && grid->column_count > grid->past_columns);
    return FOVEA_OK;
}
