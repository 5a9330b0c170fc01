/* The dynamic programme: the steps that a path may take from row to row, and what each costs. */
#include "pairing/path.h"

#include <math.h>
#include <stdlib.h>

#include "pairing/review.h"

enum { MAX_SLACK = 16 };

/* On the scale of the cells' costs. */
#define UNTRUSTED_STEP_COST 2.f /* by time if that is not trusted, and else by index */
#define UNEVEN_END_COST 4.2f    /* if one input has frames to spare at the end */
#define LEADING_SHARE 0.8f      /* of the penalty, for a shift before the first pair */
#define PASSED_COST 0.005f      /* for each column of a shift, so that the shortest wins a tie */
#define EXTRA_COST 0.02f        /* likewise for each row */
#define BEYOND_COST 0.5f        /* for each row that a shift pushes past the reference's end */
#define MOST_LEFT_OUT_COST 2.f

/* For a choice that a rate converter would be unlikely to make. */
#define OFF_PHASE_COST 0.3f   /* for each column from where it has tended to be */
#define SAME_COLUMN_COST 0.3f /* lowering the rate, and yet repeating a frame */
#define EARLY_COST 0.7f       /* raising it, and showing a frame half a period early... */
#define LATE_COST 3.f         /* ...or a whole one late... */
#define DROP_COST 2.f         /* ...or not at all */
#define DISTANCE_WEIGHT 0.3f  /* among nearby columns, even a small lead counts */
#define PHASE_GAIN 0.1f

/* The cheapest way to a place. Each row has two for each column from -1: one that shows the
 * column, and one that is extra after it. */
typedef struct Node {
    float cost;
    int from;   /* among the nodes of the row before */
    int extras; /* how many rows up to here are extra */
    Place place;
} Node;

typedef struct Search {
    const Grid *grid;
    const Timing *timing;
    float penalty;
    int row;
    Place plain;        /* the row's place on the plain path */
    const Node *before; /* the nodes of the row before */
    Node *nodes;
} Search;

static int node_index(Place place)
{
    return 2 * (place.column + 1) + (place.move == MOVE_EXTRA);
}

int fv_timing_slack(const Timing *timing)
{
    if (!timing->timed || timing->ratio == 1)
        return 0;
    return (int)fmin(ceil(timing->ratio) + 1, MAX_SLACK);
}

/* The column from `first` on that is nearest to `time`, or the one that is still showing then if
 * the next is far off. The column count if the time lies beyond the last. */
static int due_column(const Grid *grid, const Timing *timing, int first, double time)
{
    const FrameInfo *columns = grid->columns;
    const double reach = timing->period * fmax(timing->ratio, 1) / 2 + SAME_TIME;
    int column = first;
    for (; column + 1 < grid->column_count; column++) {
        const double early = columns[column + 1].time - time, late = time - columns[column].time;
        const double tie = fmin(SAME_TIME, (early + late) / 4);
        if (early > late - tie || early > reach)
            return column;
    }
    const double lasts = timing->period * (1 + fv_timing_slack(timing));
    return column + (time > columns[column].time + lasts - SAME_TIME);
}

/* A place from which the times are counted anew. */
static Place restart(const Grid *grid, int row, int column, Move move)
{
    Place place = {column, move};
    if (column < grid->column_count)
        place.offset = grid->columns[column].time - grid->rows[row].time;
    return place;
}

static bool has_times(const Timing *timing, Place place)
{
    return timing->timed && place.column >= 0 && place.move != MOVE_EXTRA && !isnan(place.offset);
}

Place fv_path_step(const Grid *grid, const Timing *timing, Place from, int row)
{
    const int next = from.column + 1;
    if (next > grid->column_count)
        return from;
    if (!has_times(timing, from))
        return restart(grid, row, next, MOVE_PLAIN);
    from.column = due_column(grid, timing, from.column, grid->rows[row].time + from.offset);
    from.move = from.column == next ? MOVE_PLAIN : MOVE_BY_TIME;
    if (from.move == MOVE_BY_TIME && !timing->trusted)
        return restart(grid, row, next, MOVE_BY_INDEX);
    return from;
}

/* Leaving a row out must not be a way to avoid its cost. So an extra row costs what it would if the
 * path had carried on, and one beyond the last column what it does on the plain path, each up to a
 * limit. */
static float row_cost(const Search *search, Place place, int extras)
{
    const Grid *grid = search->grid;
    if (!extras && place.column < grid->column_count)
        return cell_at(grid, search->row, place.column)->cost;
    const double stride = search->timing->trusted ? search->timing->ratio : 1;
    double column = place.column + ceil(extras * stride);
    if (column >= grid->column_count)
        column = search->plain.column;
    if (column >= grid->column_count)
        return EXTRA_COST;
    const float cost = fminf(cell_at(grid, search->row, (int)column)->cost, MOST_LEFT_OUT_COST);
    return cost + (extras || !grid->columns_end ? EXTRA_COST : BEYOND_COST);
}

/* Records the way to `place` from a node of the row before, if it is the cheapest so far. */
static void relax(const Search *search, int from, Place place, float cost)
{
    const Node *before = &search->before[from];
    const int extras = place.move == MOVE_EXTRA ? before->extras + 1 : 0;
    cost += before->cost + row_cost(search, place, extras);
    Node *node = &search->nodes[node_index(place)];
    if (cost < node->cost)
        *node = (Node){cost, from, extras, place};
}

/* How unlike a rate converter it is to go from `from` to `column`, which lies `lead` periods after
 * the row's time, when `due` is the nearest. */
static float conversion_cost(const Timing *timing, Place from, int column, int due, float lead)
{
    float cost = 0;
    if (column != due || from.phase != 0)
        cost = OFF_PHASE_COST * fmaxf(fminf(fabsf(lead - from.phase) - 0.5f, MAX_SLACK), 0);
    if (timing->ratio >= 1)
        return column == from.column && column < due ? cost + SAME_COLUMN_COST : cost;
    if (lead > 0.47f)
        cost += EARLY_COST;
    if (lead < SAME_TIME / timing->period - 1 && column != due)
        cost += LATE_COST;
    if (column > from.column + 1 && column > due)
        cost += DROP_COST;
    return cost;
}

/* Where the rates nearly agree, steps by time are far apart, and each is as good as a shift. */
static float untrusted_step_cost(const Timing *timing)
{
    return fabs(timing->ratio - 1) < 0.1 ? SHIFT_PENALTY : UNTRUSTED_STEP_COST;
}

static void step_by_time(const Search *search, int from, int column, float phase, float cost)
{
    const Place place = search->before[from].place;
    const bool next = column == place.column + 1;
    if (!next && search->timing->ignore_times)
        return;
    if (!next && !search->timing->trusted)
        cost += untrusted_step_cost(search->timing);
    relax(search, from, (Place){column, next ? MOVE_PLAIN : MOVE_BY_TIME, place.offset, phase},
          cost);
}

/* Rate converters differ in which frames they keep, so content chooses among the nearby columns. */
static void step_within_slack(const Search *search, int from, int due, int slack)
{
    const Grid *grid = search->grid;
    const Timing *timing = search->timing;
    const Place place = search->before[from].place;
    const double time = grid->rows[search->row].time + place.offset;
    const int first = due - slack > place.column ? due - slack : place.column;
    const int last = due + slack < grid->column_count ? due + slack : grid->column_count - 1;
    const Cell *cells = cell_at(grid, search->row, 0);
    float least = INFINITY;
    for (int column = first; column <= last; column++)
        least = fminf(least, cells[column].distance);
    for (int column = first; column <= last; column++) {
        const float lead = (float)((grid->columns[column].time - time) / timing->period);
        float cost = conversion_cost(timing, place, column, due, lead), phase = place.phase;
        if (timing->ratio > 1)
            cost += DISTANCE_WEIGHT * fv_rough_log2(cells[column].distance / least);
        /* A copy of the row before has no change of its own to agree. */
        if (timing->ratio < 1 && column == place.column)
            cost -= cells[column].agreement_cost;
        if (fabsf(lead - phase) <= (float)slack + 1)
            phase += PHASE_GAIN * (lead - phase);
        else if (column == due)
            cost = 0; /* in a gap of the reference's times */
        step_by_time(search, from, column, phase, cost);
    }
}

static void step_by_time_or_index(const Search *search, int from)
{
    const Grid *grid = search->grid;
    const Timing *timing = search->timing;
    const Place place = search->before[from].place;
    const double time = grid->rows[search->row].time + place.offset;
    const int due = due_column(grid, timing, place.column, time), slack = fv_timing_slack(timing);
    if (due == grid->column_count || (!slack && fabs(grid->columns[due].time - time) <= SAME_TIME))
        step_by_time(search, from, due, place.phase, 0);
    else
        step_within_slack(search, from, due, slack ? slack : 1);
    if (due != place.column + 1)
        relax(search, from, restart(grid, search->row, place.column + 1, MOVE_BY_INDEX),
              timing->trusted ? UNTRUSTED_STEP_COST : 0);
}

/* A rate converter need not keep the very first frame. */
static void start_within_slack(const Search *search, int from)
{
    const Grid *grid = search->grid;
    const Timing *timing = search->timing;
    if (!timing->trusted || timing->ratio <= 1)
        return;
    for (int column = 1; column < timing->ratio && column < grid->column_count; column++) {
        Place place = restart(grid, search->row, 0, MOVE_BY_TIME);
        place.column = column;
        place.phase = (float)column;
        relax(search, from, place, OFF_PHASE_COST);
    }
}

static float shift_penalty(const Search *search, int from)
{
    return search->penalty * (search->before[from].place.column < 0 ? LEADING_SHARE : 1);
}

static void extend_paths(const Search *search)
{
    const Grid *grid = search->grid;
    int cheapest = -1; /* from which to shift ahead */
    float least = INFINITY;
    for (int column = -1; column < grid->column_count; column++) {
        for (int from = 2 * (column + 1); from < 2 * (column + 2); from++) {
            if (isinf(search->before[from].cost))
                continue;
            Place place = search->before[from].place;
            if (has_times(search->timing, place))
                step_by_time_or_index(search, from);
            else
                relax(search, from, restart(grid, search->row, column + 1, MOVE_PLAIN), 0);
            if (column < 0)
                start_within_slack(search, from);
            const float penalty = shift_penalty(search, from);
            const bool was_extra = place.move == MOVE_EXTRA;
            place.move = MOVE_EXTRA;
            relax(search, from, place, was_extra ? 0 : penalty);
            if (search->before[from].cost + penalty < least) {
                least = search->before[from].cost + penalty;
                cheapest = from;
            }
        }
        if (cheapest >= 0 && column + 2 < grid->column_count) {
            const int passed = column + 1 - search->before[cheapest].place.column;
            relax(search, cheapest, restart(grid, search->row, column + 2, MOVE_SHIFT),
                  shift_penalty(search, cheapest) + PASSED_COST * (float)passed);
        }
    }
    const Place beyond = {grid->column_count, MOVE_PLAIN};
    relax(search, node_index(beyond), beyond, 0);
}

float fv_path_end_cost(const Grid *grid, const Timing *timing, Place last)
{
    const int slack = fv_timing_slack(timing);
    if (!grid->rows_end || !grid->columns_end || (slack && !timing->trusted))
        return 0;
    const int spare = grid->column_count - 1 - last.column;
    if (slack)
        return spare >= slack ? UNEVEN_END_COST : 0;
    return spare == 0 && last.move != MOVE_EXTRA ? 0 : UNEVEN_END_COST;
}

static int cheapest_end(const Grid *grid, const Timing *timing, const Node *nodes)
{
    int cheapest = 0;
    float least = INFINITY;
    for (int n = 0; n < 2 * (grid->column_count + 2); n++) {
        const float cost = nodes[n].cost + fv_path_end_cost(grid, timing, nodes[n].place);
        if (cost < least) {
            least = cost;
            cheapest = n;
        }
    }
    return cheapest;
}

bool fv_path_find(const Grid *grid, const Timing *timing, Place from, float penalty, Place *path)
{
    const size_t width = 2 * ((size_t)grid->column_count + 2);
    const size_t count = width * (size_t)(grid->row_count - grid->past_rows + 1);
    Node *nodes = malloc(count * sizeof(Node));
    if (!nodes)
        return false;
    for (size_t n = 0; n < count; n++)
        nodes[n] = (Node){.cost = INFINITY};
    nodes[node_index(from)] = (Node){.place = from};

    Search search = {grid, timing, penalty, .plain = from, .nodes = nodes};
    for (search.row = grid->past_rows; search.row < grid->row_count; search.row++) {
        search.before = search.nodes;
        search.nodes += width;
        search.plain = fv_path_step(grid, timing, search.plain, search.row);
        extend_paths(&search);
    }
    int n = cheapest_end(grid, timing, search.nodes);
    for (int row = grid->row_count - 1; row >= grid->past_rows; row--, search.nodes -= width) {
        path[row] = search.nodes[n].place;
        n = search.nodes[n].from;
    }
    free(nodes);
    fv_review_shifts(grid, timing, from, penalty, path);
    return true;
}
