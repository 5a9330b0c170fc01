/* Corrects a cheapest path: undoes the shifts that have too little evidence, places the extra
 * frames, and tries the shift that would make the inputs end together. */
#include "pairing/review.h"

#include <math.h>
#include <stdlib.h>

/* The pairs after a shift must be cheaper than the plain path's by LEAST_SHARE of its cost. They
 * must also save PENALTY_SHARE of the penalty, plus PER_FRAME for each frame of the shift up to
 * LONG_SHIFT. */
#define LEAST_SHARE 0.3f
#define PENALTY_SHARE 0.6f
#define PER_FRAME 0.1f
#define LONG_SHIFT 30
/* They must save more if a second shift cancels it, as a spell of lag would look the same. */
#define PER_PAIR_OF_DETOUR 0.8f
/* An encode that is stuck on one picture resembles earlier frames for as long as it sticks. */
#define LEAST_SAVED_BY_NEW_ROWS 1.f
/* So many sharp pairs between extra rows and a skip show a repeat and a drop, not a freeze. */
#define LEAST_SHARP 6

/* For a shift that makes the inputs end together, in doublings of the distance: */
#define LEAST_GAIN 2.f
#define GAIN_PER_PAIR 0.05f
#define LAG_PER_PAIR 0.1f /* more towards earlier frames, which any lagging encode resembles */

#define NEAR_START 8 /* a shift before this row is more likely a leading offset */

/* A path's rows from a shift on, until it is back in step. */
typedef struct Detour {
    int end;     /* the row that is back in step, or the row count */
    Place plain; /* where the plain path is at that row, or at the last */
    int extras, pairs, sharp;
    int size;                /* of the shift, in columns */
    float cost, plain_cost;  /* of the paired rows */
    float saved_by_new_rows; /* by those of them that are not stale */
    /* It has extra rows, few pairs, and a skip back to the plain path, as round a freeze. */
    bool avoids_freeze;
} Detour;

static Detour follow(const Grid *grid, const Timing *timing, Place from, int first,
                     const Place *path)
{
    const int slack = fv_timing_slack(timing);
    Detour detour = {.plain = from};
    for (detour.end = first; detour.end < grid->row_count; detour.end++) {
        const int row = detour.end;
        const Place place = path[row];
        detour.plain = fv_path_step(grid, timing, detour.plain, row);
        const int ahead = place.column - detour.plain.column;
        detour.extras += place.move == MOVE_EXTRA;
        if (place.move == MOVE_EXTRA || place.column == grid->column_count)
            continue;
        if (row > first && place.move == MOVE_SHIFT) {
            detour.avoids_freeze =
                ahead >= -slack && detour.pairs <= 3 * detour.extras && detour.sharp < LEAST_SHARP;
            if (detour.avoids_freeze || abs(ahead) <= slack)
                return detour;
        }
        detour.sharp += fv_grid_is_sharp(grid, row, place.column);
        if (!detour.pairs++)
            detour.size = abs(ahead);
        if (detour.plain.column < grid->column_count) {
            const Cell *cell = cell_at(grid, row, place.column);
            const Cell *plain = cell_at(grid, row, detour.plain.column);
            detour.cost += cell->cost;
            detour.plain_cost += plain->cost;
            detour.saved_by_new_rows += cell->stale ? 0 : plain->cost - cell->cost;
        }
    }
    detour.cost += fv_path_end_cost(grid, timing, path[grid->row_count - 1]);
    detour.plain_cost += fv_path_end_cost(grid, timing, detour.plain);
    return detour;
}

/* Undoes the shift at `first` unless the pairs after it bear it out. */
static void undo_unless_confirmed(const Grid *grid, const Timing *timing, Place from, float penalty,
                                  int first, Place *path)
{
    const Detour detour = follow(grid, timing, from, first, path);
    const float saved = detour.plain_cost - detour.cost;
    float needed = PENALTY_SHARE * penalty + PER_FRAME * fminf((float)detour.size, LONG_SHIFT);
    if (detour.end < grid->row_count)
        needed += PER_PAIR_OF_DETOUR * (float)detour.pairs;
    if (!detour.avoids_freeze && saved >= LEAST_SHARE * detour.plain_cost && saved >= needed &&
        detour.saved_by_new_rows >= LEAST_SAVED_BY_NEW_ROWS)
        return;
    for (int row = first; row < detour.end; row++)
        from = path[row] = fv_path_step(grid, timing, from, row);
    if (detour.end < grid->row_count &&
        path[detour.end].column <= detour.plain.column + fv_timing_slack(timing))
        path[detour.end] = detour.plain;
}

/* Pairs the first of a run of extra rows in place of the row after the run, unless its distance is
 * over `ratio` times that row's. */
static bool postpone_extras(const Grid *grid, int first, float ratio, Place *path)
{
    int end = first;
    while (end < grid->row_count && path[end].move == MOVE_EXTRA)
        end++;
    if (end == grid->row_count || path[end].move != MOVE_PLAIN ||
        path[end].column == grid->column_count || path[first].column < 0)
        return false;
    Place place = path[end];
    if (cell_at(grid, first, place.column)->distance >
        ratio * cell_at(grid, end, place.column)->distance)
        return false;
    path[first] = place;
    path[first].offset = grid->columns[place.column].time - grid->rows[first].time;
    place.move = MOVE_EXTRA;
    for (int row = first + 1; row <= end; row++)
        path[row] = place;
    return true;
}

/* Extra rows belong where the pairs around them fit best. Of several copies of a picture, the first
 * is scored, since the encoder may have improved the others. */
static void place_extras(const Grid *grid, int first, Place *path)
{
    while (postpone_extras(grid, first, 0.9f, path))
        first++;
    postpone_extras(grid, first, 2, path);
}

static Place on_diagonal(const Grid *grid, int row, int offset)
{
    const int column = row + offset;
    return (Place){column, MOVE_PLAIN, grid->columns[column].time - grid->rows[row].time};
}

/* How much nearer a row is to `column` than to `plain`. One row can count only so much. */
static float gain_of(const Grid *grid, int row, int plain, int column)
{
    const float gain =
        fv_rough_log2(cell_at(grid, row, plain)->distance / cell_at(grid, row, column)->distance);
    return fminf(fmaxf(gain, -3), 1);
}

/* The row, from `first` on, at which it gains most to change from one diagonal to the other; -1 if
 * none gains enough. */
static int find_closing_row(const Grid *grid, int first, int plain_offset, int offset)
{
    const float needed = GAIN_PER_PAIR + (offset < plain_offset ? LAG_PER_PAIR : 0);
    float gain = 0, most = LEAST_GAIN;
    int best = -1;
    for (int row = grid->row_count - 1; row >= first; row--) {
        if (row + plain_offset < grid->column_count)
            gain += gain_of(grid, row, row + plain_offset, row + offset) - needed;
        if (gain > most) {
            most = gain;
            best = row;
        }
    }
    return best;
}

bool fv_review_end(const Grid *grid, const Timing *timing, Place from, Place *path)
{
    if (!grid->rows_end || !grid->columns_end || timing->ratio != 1)
        return false;
    int first = grid->row_count - 1;
    while (first > grid->past_rows && path[first].column == grid->column_count)
        first--;
    if (path[first].move == MOVE_EXTRA || path[first].column == grid->column_count)
        return false;
    const int plain_offset = path[first].column - first;
    const int offset = grid->column_count - grid->row_count, spare = offset - plain_offset;
    if (spare == 0 || abs(spare) > MOST_SPARE)
        return false;
    while (first > grid->past_rows && path[first].move == MOVE_PLAIN &&
           path[first - 1].move != MOVE_EXTRA)
        first--;
    const int extras = spare < 0 ? -spare : 0;
    const int closing = find_closing_row(grid, first + extras, plain_offset, offset);
    if (closing < 0)
        return false;
    int start = closing - extras;
    if (start < NEAR_START && first == 0)
        start = 0;
    Place place = start > grid->past_rows ? path[start - 1] : from;
    place.move = MOVE_EXTRA;
    for (int row = start; row < start + extras; row++)
        path[row] = place;
    for (int row = start + extras; row < grid->row_count; row++)
        path[row] = on_diagonal(grid, row, offset);
    if (!extras)
        path[start].move = MOVE_SHIFT;
    return true;
}

void fv_review_shifts(const Grid *grid, const Timing *timing, Place from, float penalty,
                      Place *path)
{
    for (int row = grid->row_count - 1; row >= grid->past_rows; row--)
        if (path[row].move == MOVE_EXTRA &&
            (row == grid->past_rows || path[row - 1].move != MOVE_EXTRA))
            place_extras(grid, row, path);
    for (int row = grid->past_rows; row < grid->row_count; from = path[row++])
        if (is_shift(path[row]) && from.move != MOVE_EXTRA)
            undo_unless_confirmed(grid, timing, from, penalty, row, path);
}
