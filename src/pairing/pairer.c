/* The pairer's loop. It decides one frame at a time from a small grid, adds up the evidence
 * against those decisions as `doubt`, and starts a search when there is too much. */
#include "pairing/pairer.h"

#include <math.h>

#include "pairing/search.h"
#include "util/common.h"

enum { LOST_AFTER = 24 };

/* Doubt adds up the costs of the pairs, less what noise explains. */
#define USUAL_COST 0.03f
#define DISCORD_COST 0.2f      /* for frames whose changes, or pictures, have nothing in common */
#define UNEVEN_COST 0.2f       /* near the ends of inputs whose lengths differ a little */
#define LEAST_DOUBT_LIMIT 0.5f /* it doubles with each search that finds nothing */
#define MOST_DOUBT_LIMIT 8.f

#define CHANCE_AGREEMENT 0.1f /* on average */
#define SUDDEN 1.f            /* a rise of the misfit */
#define GAP_RATIO 1.6 /* to the usual interval; 60 frames a second thinned to 24 stay below it */

static void start_anew(Cursor *cursor)
{
    cursor->last_column = -1;
    cursor->last = (Place){.offset = NAN};
}

void fv_pairer_init(Pairer *pairer, FrameSource reference, FrameSource encode, Timing timing,
                    bool by_content, int longest_gap)
{
    *pairer = (Pairer){
        .cursor = {reference, encode},
        .timing = timing,
        .by_content = by_content,
        .longest_gap = longest_gap,
        .shortest_interval = INFINITY,
        .doubt_limit = LEAST_DOUBT_LIMIT,
    };
    start_anew(&pairer->cursor);
}

/* Of several rows that fall on one column, the first is scored. The next is taken instead if its
 * picture is four times nearer, or if it is nearer in time and its picture is good enough. A small
 * gain alone is not enough, since an encoder improves a picture that it repeats. */
static bool next_row_is_better(const View *view, int row)
{
    const Grid *grid = &view->grid;
    const Place *place = &view->path[row];
    if (row + 1 == grid->row_count || place[1].column != place->column ||
        place[1].move != MOVE_BY_TIME || place->column == grid->column_count)
        return false;
    const double time = grid->columns[place->column].time - place->offset;
    const double early = time - grid->rows[row].time;
    const bool nearer = fabs(grid->rows[row + 1].time - time) + SAME_TIME < fabs(early);
    if (!grid->cells)
        return nearer;
    const float gain = cell_at(grid, row, place->column)->distance /
                       cell_at(grid, row + 1, place->column)->distance;
    const float enough = early > 0.47 * grid->period ? 0.25f : 1.5f;
    return gain > 4 || (nearer && gain > enough);
}

/* Whether a row comes far later than the encode's frames usually do. */
static bool follows_gap(Pairer *pairer, const Grid *grid, int row)
{
    if (!pairer->timing.timed)
        return false;
    const FrameInfo *info = &grid->rows[row];
    if (row + 1 < grid->row_count)
        pairer->shortest_interval = fmin(pairer->shortest_interval, info[1].time - info[0].time);
    if (row == 0)
        return false;
    const double interval = info[0].time - info[-1].time;
    pairer->shortest_interval = fmin(pairer->shortest_interval, interval);
    return interval > GAP_RATIO * pairer->shortest_interval;
}

/* Under a large overlay or the worst coding, frames look unrelated, but they still change alike. */
static bool is_lost(Pairer *pairer, bool unrelated, const Cell *cell)
{
    pairer->unrelated = unrelated ? pairer->unrelated + 1 : 0;
    pairer->unrelated_agreement = unrelated ? pairer->unrelated_agreement + cell->agreement : 0;
    return unrelated && pairer->unrelated % LOST_AFTER == 0 &&
           pairer->unrelated_agreement < CHANCE_AGREEMENT * (float)pairer->unrelated;
}

/* Learns from a pair, and notes what is remarkable about it. */
static void observe(Pairer *pairer, const Grid *grid, int row, int column, PathStep *step)
{
    const Thumb *encode = grid->rows[row].thumb, *reference = grid->columns[column].thumb;
    const float misfit = fv_thumb_misfit(encode, reference);
    pairer->usual_misfit = fmaxf(misfit, pairer->usual_misfit - 0.2f);

    const Cell *cell = cell_at(grid, row, column);
    step->sharp = fv_grid_is_sharp(grid, row, column);
    step->contested = pairer->timing.ratio != 1 && fv_grid_is_contested(grid, row, column);
    pairer->confirmed += ((float)step->sharp - pairer->confirmed) / 16;
    const float change = row > 0 ? (float)fv_thumb_distance(encode, grid->rows[row - 1].thumb) : 0;
    pairer->usual_distance = fmaxf(cell->distance, 0.9f * pairer->usual_distance);
    pairer->usual_change = fmaxf(change, 0.9f * pairer->usual_change);
    /* The picture stays the same, and no longer fits as it fitted the column before. */
    const bool frozen = row > 0 && column > 0 && pairer->timing.ratio == 1 && !is_flat(encode) &&
                        (pairer->frozen || cell->distance > 20.f * cell[-1].distance) &&
                        cell->distance > 1 && cell->distance > 20 * change;
    step->freezes = frozen && !pairer->frozen;
    pairer->frozen = frozen;
    if (!is_flat(encode) && !frozen)
        step->lost = is_lost(pairer, fv_thumbs_are_unrelated(encode, reference), cell);
}

/* Turns the first `rows` of the view's path into decisions. */
static void decide(Pairer *pairer, const View *view, int rows)
{
    const Grid *grid = &view->grid;
    Cursor *cursor = &pairer->cursor;
    pairer->taken = pairer->decided = 0;
    for (int row = grid->past_rows; row < grid->past_rows + rows; row++) {
        const Place place = view->path[row];
        Decision decision = {view->first_column + place.column, {STEP_PAIR, CAUSE_RATE}};
        if (is_shift(place))
            decision.step.cause = CAUSE_SHIFT;
        if (follows_gap(pairer, grid, row) && place.move != MOVE_EXTRA)
            decision.step.cause = CAUSE_GAP;
        if (place.move == MOVE_EXTRA || next_row_is_better(view, row))
            decision.step.kind = STEP_EXTRA;
        else if (grid->cells && place.column < grid->column_count)
            observe(pairer, grid, row, place.column, &decision.step);
        pairer->decisions[pairer->decided++] = decision;
        cursor->last = place;
        if (place.column >= 0)
            cursor->last_column = decision.column;
    }
}

/* Where time and index led to different columns, the path's choices show which one is right. */
static void learn_whether_to_trust_times(Pairer *pairer, const View *view, int rows)
{
    const Grid *grid = &view->grid;
    int votes = 0;
    for (int row = grid->past_rows; row < grid->past_rows + rows; row++) {
        const Place place = view->path[row];
        if (place.column < grid->column_count && place.move == MOVE_BY_TIME)
            votes++;
        else if (place.move == MOVE_BY_INDEX)
            votes--;
    }
    if (abs(votes) > 1) {
        pairer->timing.trusted = votes > 0;
        pairer->times_proven = true;
    }
}

/* Whether the first rows may be taken as they stand, with no pair before them to compare with. */
static bool starts_well(const View *view)
{
    const Grid *grid = &view->grid;
    bool sharp = false;
    for (int row = 0; row < grid->row_count; row++) {
        const int column = view->path[row].column;
        if (column == grid->column_count || cell_at(grid, row, column)->cost > FITTING)
            return false;
        sharp = fv_grid_is_sharp(grid, row, column);
    }
    return sharp;
}

/* Whether a pair fits far worse than those before, and a cut in both inputs does not explain it. */
static bool is_suddenly_worse(const Pairer *pairer, const Grid *grid, int row, int column)
{
    const Cell *cell = cell_at(grid, row, column);
    const Thumb *encode = grid->rows[row].thumb;
    if (cell->agreement < AGREEING &&
        fv_thumb_misfit(encode, grid->columns[column].thumb) > pairer->usual_misfit + SUDDEN)
        return true;
    return cell->distance > 4.f * pairer->usual_distance + 1 &&
           fv_thumb_distance(encode, grid->rows[row - 1].thumb) < 3 * pairer->usual_change;
}

/* Adds the first row's evidence to the doubt. True if it calls for a search. */
static bool is_in_doubt(Pairer *pairer, const View *view, bool *sudden)
{
    const Grid *grid = &view->grid;
    const int row = grid->past_rows;
    const Place place = view->path[row];
    if (row == 0)
        return !starts_well(view);
    if (place.column == grid->column_count)
        return true;
    *sudden = is_suddenly_worse(pairer, grid, row, place.column);
    if (*sudden)
        return true;
    if (fv_grid_is_sharp(grid, row, place.column)) {
        pairer->doubt /= 2;
        pairer->doubt_limit = fmaxf(0.95f * pairer->doubt_limit, LEAST_DOUBT_LIMIT);
        return false;
    }
    const Cell *cell = cell_at(grid, row, place.column);
    pairer->doubt = fmaxf(pairer->doubt + cell->cost - USUAL_COST, 0);
    if (fv_grid_is_discordant(grid, row, place.column) || pairer->unrelated)
        pairer->doubt += DISCORD_COST;
    if (fv_search_sees_uneven_end(&pairer->cursor, &pairer->timing))
        pairer->doubt += UNEVEN_COST;
    if (place.move == MOVE_BY_TIME && !pairer->timing.trusted)
        return true;
    const bool time_and_index_differ = place.move == MOVE_BY_TIME || place.move == MOVE_BY_INDEX;
    return cell->cost > PLAINLY_WRONG || pairer->doubt > pairer->doubt_limit ||
           (time_and_index_differ && !pairer->times_proven);
}

static FoveaStatus search(Pairer *pairer, View *view, bool sudden)
{
    Cursor *cursor = &pairer->cursor;
    const bool may_look_far = cursor->row >= pairer->next_far_row;
    Finding finding;
    TRY(fv_search(view, cursor, &pairer->timing, may_look_far || sudden, &finding));
    pairer->doubt = 0;
    pairer->doubt_limit =
        finding.shifts ? LEAST_DOUBT_LIMIT : fminf(2 * pairer->doubt_limit, MOST_DOUBT_LIMIT);

    /* Looking far ahead is slow, so the wait until the next such search doubles. */
    if (may_look_far && (finding.lost || finding.rows > MAX_ROWS / 2)) {
        pairer->far_interval = 2 * pairer->far_interval + MAX_ROWS;
        pairer->next_far_row = cursor->row + pairer->far_interval;
    }
    if (may_look_far && finding.lost) {
        Skip skip;
        TRY(fv_search_far(cursor, &pairer->timing, &skip));
        pairer->rows_to_skip = skip.rows;
        pairer->columns_to_skip = skip.columns;
        if (skip.rows || skip.columns) {
            pairer->far_interval = 0;
            start_anew(cursor);
            return FOVEA_OK;
        }
    }
    learn_whether_to_trust_times(pairer, view, finding.rows);
    decide(pairer, view, finding.rows);
    pairer->decisions[0].step.unsure = finding.unsure && !pairer->decisions[0].step.freezes;
    return FOVEA_OK;
}

static FoveaStatus decide_by_content(Pairer *pairer, View *view)
{
    const bool starts = pairer->cursor.last_column < 0;
    const ViewSize size = {starts ? 3 : 2, 1 + fv_timing_slack(&pairer->timing), MAX_COLUMNS};
    TRY(fv_view_open(view, &pairer->cursor, &pairer->timing, size));
    if (!fv_grid_measure(&view->grid) ||
        !fv_path_find(&view->grid, &pairer->timing, view->from, INFINITY, view->path))
        return FOVEA_ERR_MEMORY;
    bool sudden = starts;
    if (is_in_doubt(pairer, view, &sudden)) {
        free(view->grid.cells);
        return search(pairer, view, sudden);
    }
    decide(pairer, view, 1);
    return FOVEA_OK;
}

static FoveaStatus decide_by_time(Pairer *pairer, View *view)
{
    TRY(fv_view_open(view, &pairer->cursor, &pairer->timing, (ViewSize){2, 0, 3}));
    Place place = view->from;
    for (int row = view->grid.past_rows; row < view->grid.row_count; row++)
        view->path[row] = place = fv_path_step(&view->grid, &pairer->timing, place, row);
    decide(pairer, view, 1);
    return FOVEA_OK;
}

/* Whether the encode's next frame carries straight on from its last, whatever their times say. */
static FoveaStatus carries_on(const Pairer *pairer, View *view, bool *carries)
{
    const Timing by_index = {.ratio = 1};
    TRY(fv_view_open(view, &pairer->cursor, &by_index, (ViewSize){1, 2, MAX_COLUMNS}));
    if (!fv_grid_measure(&view->grid))
        return FOVEA_ERR_MEMORY;
    const Cell *cell = cell_at(&view->grid, 1, view->grid.past_columns);
    *carries = cell->cost < FITTING && cell->agreement > AGREEING;
    return FOVEA_OK;
}

/* Sets `in_gap` while the encode's next frame is due too far ahead to be looked at. */
static FoveaStatus check_gap(Pairer *pairer, View *view, Cause *cause)
{
    Cursor *cursor = &pairer->cursor;
    const Timing *timing = &pairer->timing;
    const bool was_in_gap = pairer->in_gap;
    pairer->in_gap = false;
    if (!timing->timed || cursor->last_column < 0 || cursor->last.move == MOVE_EXTRA)
        return FOVEA_OK;
    FrameInfo last, next, column;
    TRY(cursor->encode.get(cursor->encode.opaque, cursor->row - 1, &last));
    TRY(cursor->encode.get(cursor->encode.opaque, cursor->row, &next));
    TRY(cursor->reference.get(cursor->reference.opaque, cursor->column, &column));
    const double due = next.time + cursor->last.offset;
    if (due <= column.time + SAME_TIME)
        return FOVEA_OK;
    if (pairer->by_content && !was_in_gap) {
        if (next.time - last.time <= pairer->longest_gap * timing->period)
            return FOVEA_OK;
        bool carries;
        TRY(carries_on(pairer, view, &carries));
        if (carries || !timing->trusted) {
            cursor->last.offset = column.time - next.time;
            return FOVEA_OK;
        }
    }
    const FoveaStatus status =
        cursor->reference.get(cursor->reference.opaque, cursor->column + 1, &column);
    pairer->in_gap = status == FOVEA_OK && column.time <= due;
    const double usual = fmin(pairer->shortest_interval, timing->period * fmax(timing->ratio, 1));
    *cause = next.time - last.time > GAP_RATIO * usual ? CAUSE_GAP : CAUSE_RATE;
    return status < 0 ? status : FOVEA_OK;
}

/* Plans the next steps: as `decisions`, as frames to skip, or as `in_gap` with its `cause`. */
static FoveaStatus look_ahead(Pairer *pairer, Cause *cause)
{
    View view;
    view.grid.cells = NULL;
    FoveaStatus status = check_gap(pairer, &view, cause);
    free(view.grid.cells);
    view.grid.cells = NULL;
    if (status == FOVEA_OK && !pairer->in_gap)
        status =
            pairer->by_content ? decide_by_content(pairer, &view) : decide_by_time(pairer, &view);
    free(view.grid.cells);
    return status;
}

static FoveaStatus choose_step(Pairer *pairer, PathStep *step)
{
    *step = (PathStep){STEP_PAIR};
    if (pairer->taken == pairer->decided && !pairer->rows_to_skip && !pairer->columns_to_skip)
        TRY(look_ahead(pairer, &step->cause));
    const Decision *decision = &pairer->decisions[pairer->taken];
    if (pairer->in_gap) {
        step->kind = STEP_MISSING;
    } else if (pairer->rows_to_skip) {
        pairer->rows_to_skip--;
        *step = (PathStep){STEP_EXTRA, CAUSE_SHIFT};
    } else if (pairer->columns_to_skip) {
        pairer->columns_to_skip--;
        *step = (PathStep){STEP_MISSING, CAUSE_SHIFT};
    } else if (decision->column > pairer->cursor.column) {
        *step = (PathStep){STEP_MISSING, decision->step.cause};
    } else {
        *step = decision->step;
        if (decision->column < pairer->cursor.column)
            step->kind = STEP_EXTRA;
        pairer->taken++;
    }
    return FOVEA_OK;
}

bool fv_pairer_is_unconfirmed(const Pairer *pairer)
{
    return pairer->by_content && pairer->timing.ratio == 1 && pairer->cursor.row >= LOST_AFTER &&
           pairer->confirmed < 0.2f;
}

FoveaStatus fv_pairer_next(Pairer *pairer, PathStep *step)
{
    TRY(choose_step(pairer, step));
    pairer->cursor.row += step->kind != STEP_MISSING;
    pairer->cursor.column += step->kind != STEP_EXTRA;
    return FOVEA_OK;
}
