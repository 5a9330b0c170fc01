/* The two searches: in ever wider grids, and frame by frame for a much longer offset. */
#include "pairing/search.h"

#include <math.h>

#include "pairing/review.h"
#include "util/common.h"

enum {
    LAG = 16,           /* the last rows of a grid are only evidence for those before */
    PROBE = 24,         /* the far search looks for a frame this far ahead, well past any poster */
    SETTLED_AFTER = 24, /* frames without a better match */
};

#define HINT_PENALTY 3.f /* a shift that repays only this is worth a warning */

#define POOR_MISFIT 3.f /* most cells are out by some three levels */

static const ViewSize sizes[] = {
    {12, 8, MAX_COLUMNS}, /* only at the start */
    {48, 24, MAX_COLUMNS},
    {MAX_ROWS, 200, MAX_COLUMNS},
};

/* Counts of the rows along a path. */
typedef struct Tally {
    int paired, sharp, discordant, unrelated;
    int first_shift;            /* the row count if there is none */
    int first_open;             /* no row from this one on has a column that fits */
    bool time_and_index_differ; /* somewhere, time and index lead to different columns */
    float cost, misfit;         /* means of the paired rows */
} Tally;

/* The rows before a shift say nothing about it, so the counts start again there. */
static Tally tally_path(const Grid *grid, const Place *path)
{
    Tally tally = {.first_shift = grid->row_count, .first_open = grid->past_rows};
    for (int row = grid->past_rows; row < grid->row_count; row++) {
        const Place place = path[row];
        if (is_shift(place) && tally.first_shift == grid->row_count)
            tally = (Tally){.first_shift = row, .first_open = tally.first_open};
        if (place.move == MOVE_EXTRA || place.column == grid->column_count)
            continue;
        const Thumb *encode = grid->rows[row].thumb, *reference = grid->columns[place.column].thumb;
        tally.time_and_index_differ |= place.move == MOVE_BY_TIME || place.move == MOVE_BY_INDEX;
        tally.paired++;
        tally.sharp += fv_grid_is_sharp(grid, row, place.column);
        tally.discordant += fv_grid_is_discordant(grid, row, place.column);
        const bool unrelated = fv_thumbs_are_unrelated(encode, reference);
        const float cost = cell_at(grid, row, place.column)->cost;
        if (!unrelated && cost < PLAINLY_WRONG)
            tally.first_open = row + 1;
        tally.unrelated += unrelated;
        tally.cost += cost;
        tally.misfit += fv_thumb_misfit(encode, reference);
    }
    if (tally.paired) {
        tally.cost /= (float)tally.paired;
        tally.misfit /= (float)tally.paired;
    }
    return tally;
}

static int settled_rows(const Grid *grid, const Place *path, Tally tally)
{
    int end = grid->row_count;
    if (!grid->rows_end) {
        end -= (int)fmin(LAG, (end - grid->past_rows) / 2.);
        if (tally.first_open > grid->past_rows && tally.first_open < end)
            end = tally.first_open;
    }
    while (!grid->columns_end && end > grid->past_rows + 1 &&
           path[end - 1].column == grid->column_count)
        end--;
    return end - grid->past_rows;
}

/* A real change of rate steps by time again and again; a few such steps only follow the noise. */
static bool has_stray_steps(const Grid *grid, const Timing *timing, const Place *path)
{
    int steps = 0;
    for (int row = grid->past_rows; row < grid->row_count; row++)
        steps += path[row].move == MOVE_BY_TIME && path[row].column < grid->column_count;
    const double expected = fmin(fabs(timing->ratio - 1), 1) * (grid->row_count - grid->past_rows);
    return steps && steps < expected / 4;
}

static bool find_path(View *view, const Timing *timing, float penalty)
{
    const Grid *grid = &view->grid;
    if (!fv_path_find(grid, timing, view->from, penalty, view->path))
        return false;
    if (timing->trusted || !has_stray_steps(grid, timing, view->path))
        return true;
    Timing by_index = *timing;
    by_index.ignore_times = true;
    return fv_path_find(grid, &by_index, view->from, penalty, view->path);
}

bool fv_search_sees_uneven_end(const Cursor *cursor, const Timing *timing)
{
    const int64_t rows = timing->rows - cursor->row, columns = timing->columns - cursor->column;
    return timing->ratio == 1 && rows > 0 && rows < MAX_ROWS && columns > 0 && rows != columns &&
           llabs(rows - columns) <= MOST_SPARE;
}

/* Gives FOVEA_AGAIN if a wider grid might tell more. */
static FoveaStatus search_view(View *view, const Timing *timing, bool may_look_far, bool uneven,
                               Finding *finding)
{
    Grid *grid = &view->grid;
    if (!fv_grid_measure(grid) || !find_path(view, timing, HINT_PENALTY))
        return FOVEA_ERR_MEMORY;
    const int first_hint = tally_path(grid, view->path).first_shift;
    if (!find_path(view, timing, SHIFT_PENALTY))
        return FOVEA_ERR_MEMORY;
    /* Such a shift may belong before the grid, where the pairs are already made. */
    const bool closed_late = fv_review_end(grid, timing, view->from, view->path) && grid->past_rows;
    const Tally tally = tally_path(grid, view->path);
    const int rows = settled_rows(grid, view->path, tally), end = grid->past_rows + rows;
    const bool shifts = tally.first_shift < grid->row_count;
    const bool clear = tally.paired >= 8 && 3 * tally.sharp > tally.paired;
    const bool discordant = 2 * tally.discordant > tally.paired;
    const bool hinted = first_hint < end || (tally.paired >= 24 && tally.cost > PLAINLY_WRONG);
    *finding = (Finding){
        .rows = rows,
        .shifts = tally.first_shift < end,
        .unsure = closed_late || (!shifts && hinted),
        .lost = !clear && (4 * tally.unrelated > tally.paired || !tally.paired ||
                           (tally.misfit > POOR_MISFIT + 1 && discordant)),
    };
    if (grid->rows_end && grid->columns_end)
        return FOVEA_OK;
    const bool cramped =
        !grid->columns_end && view->path[grid->row_count - 1].column + 1 >= grid->column_count;
    if (tally.first_open == grid->past_rows || (shifts && (!clear || cramped)) || finding->unsure)
        return FOVEA_AGAIN;
    if (uneven && !clear)
        return FOVEA_AGAIN;
    const bool unclear = finding->lost || discordant || tally.cost > 0.05f ||
                         tally.time_and_index_differ || tally.misfit > POOR_MISFIT;
    return may_look_far && !clear && unclear ? FOVEA_AGAIN : FOVEA_OK;
}

FoveaStatus fv_search(View *view, const Cursor *cursor, const Timing *timing, bool may_look_far,
                      Finding *finding)
{
    const bool uneven = fv_search_sees_uneven_end(cursor, timing);
    FoveaStatus status = FOVEA_AGAIN;
    view->grid.cells = NULL;
    for (int i = cursor->row ? 1 : 0; i < COUNT(sizes) && status == FOVEA_AGAIN; i++) {
        free(view->grid.cells);
        TRY(fv_view_open(view, cursor, timing, sizes[i]));
        TRY(status = search_view(view, timing, may_look_far, uneven, finding));
    }
    return FOVEA_OK;
}

/* The search in one input for a frame of the other. */
typedef struct Scan {
    const FrameSource *source;
    int64_t first;      /* position */
    const Thumb *probe; /* NULL once the scan is over */
    int probe_place;    /* places count from each input's next frame */
    int best_place;
    float best;  /* misfit */
    float worst; /* the least misfit that is no better than staying */
} Scan;

/* Takes the last frame with some detail up to PROBE, or else the first after it. */
static FoveaStatus choose_probe(Scan *scan, const Scan *other)
{
    FrameInfo info;
    for (int place = 0; place < MAX_ROWS && (place <= PROBE || !scan->probe); place++) {
        const FoveaStatus status =
            other->source->get(other->source->opaque, other->first + place, &info);
        if (status != FOVEA_OK)
            return status;
        if (!is_flat(info.thumb)) {
            scan->probe = info.thumb;
            scan->probe_place = place;
        }
    }
    return FOVEA_OK;
}

static FoveaStatus scan_frame(Scan *scan, int place)
{
    FrameInfo info;
    const FoveaStatus status = scan->source->get(scan->source->opaque, scan->first + place, &info);
    if (status != FOVEA_OK) {
        scan->probe = NULL;
        return status;
    }
    const float misfit = fv_thumb_misfit(scan->probe, info.thumb);
    if (place < MAX_ROWS / 2) {
        scan->worst = fminf(scan->worst, misfit);
    } else if (misfit < scan->best && !fv_thumbs_are_unrelated(scan->probe, info.thumb)) {
        scan->best = misfit;
        scan->best_place = place;
    }
    return FOVEA_OK;
}

/* Whether the best frame is eight times nearer than any that the grids held, and is itself near. */
static bool is_plausible(const Scan *scan)
{
    return scan->best < fminf(scan->worst - 3, 5);
}

static bool is_settled(const Scan *scan, int place)
{
    return is_plausible(scan) && scan->best < 2 && place > scan->best_place + SETTLED_AFTER;
}

/* The inputs take turns, so that the work is in proportion to the offset. */
FoveaStatus fv_search_far(const Cursor *cursor, const Timing *timing, Skip *skip)
{
    Scan scans[2] = {
        {&cursor->reference, cursor->column, .best = INFINITY, .worst = INFINITY},
        {&cursor->encode, cursor->row, .best = INFINITY, .worst = INFINITY},
    };
    TRY(choose_probe(&scans[0], &scans[1]));
    TRY(choose_probe(&scans[1], &scans[0]));
    for (int place = 0; place < MAX_AHEAD; place++) {
        if (is_settled(&scans[0], place) || is_settled(&scans[1], place))
            break;
        for (int s = 0; s < 2; s++)
            if (scans[s].probe)
                TRY(scan_frame(&scans[s], place));
    }
    /* The grid that follows finds the very frame, within its margin. */
    *skip = (Skip){0};
    const double ratio = timing->timed ? fmax(timing->ratio, 1 / timing->ratio) : 1;
    const int side = scans[1].best < scans[0].best;
    const Scan *scan = &scans[side];
    const int64_t frames = scan->best_place - (int64_t)(scan->probe_place * ratio) - 12;
    if (!is_plausible(scan) || frames <= 0)
        return FOVEA_OK;
    if (side == 0)
        skip->columns = frames;
    else
        skip->rows = frames;
    return FOVEA_OK;
}
