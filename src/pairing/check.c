/* Checks a block of pairs that were made by index, by finding the cheapest path through it. */
#include "pairing/check.h"

#include <math.h>
#include <stdlib.h>

#include "pairing/path.h"

enum { LEAST_UNRELATED = 24 };

bool fv_check_add(Check *check, int64_t pair, const Thumb *reference, const Thumb *encode)
{
    if (!check->count)
        check->first_pair = pair;
    check->reference[check->count] = *reference;
    check->encode[check->count] = *encode;
    return ++check->count == CHECK_BLOCK;
}

/* The first row of the cheapest path that is paired off the diagonal; -1 if there is none. */
static int find_shift(Grid *grid, int *shift)
{
    const Timing by_index = {.ratio = 1};
    const Place start = {.column = -1, .offset = NAN};
    Place path[CHECK_BLOCK];
    if (!fv_grid_measure(grid) || !fv_path_find(grid, &by_index, start, SHIFT_PENALTY, path))
        return -1;
    for (int row = 0; row < grid->row_count; row++) {
        if (path[row].move != MOVE_EXTRA && path[row].column != row) {
            *shift = path[row].column - row;
            return row;
        }
    }
    return -1;
}

bool fv_check_block(Check *check, int *shift)
{
    const int count = check->count;
    check->count = *shift = 0;
    if (count < 2)
        return false;
    FrameInfo rows[CHECK_BLOCK], columns[CHECK_BLOCK];
    int unrelated = 0;
    for (int i = 0; i < count; i++) {
        rows[i] = (FrameInfo){i, &check->encode[i]};
        columns[i] = (FrameInfo){i, &check->reference[i]};
        unrelated +=
            !is_flat(rows[i].thumb) && fv_thumbs_are_unrelated(rows[i].thumb, columns[i].thumb);
    }
    Grid grid = {rows, columns, count, count};
    const int row = find_shift(&grid, shift);
    free(grid.cells);
    if (row > 0)
        check->first_pair += row;
    return row >= 0 || unrelated >= LEAST_UNRELATED;
}
