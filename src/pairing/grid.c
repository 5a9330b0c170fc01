/* Computes the cells' costs. Two things count against pairing an encoded frame with a reference
 * frame. One is that another reference frame is nearer. Distances are compared as ratios, so the
 * encode's own coding noise sets the scale. The other is that another frame's change from its
 * predecessor is more like the encode's. That measure is not upset by a fixed overlay, and in a
 * still scene it can tell frames apart by their grain. */
#include "pairing/grid.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_STRIDE = 6 }; /* the most columns over which a change is measured */

/* A better distance counts by the logarithm of its ratio, beyond a tolerance. A starved or denoised
 * encode lags behind its source, and so resembles earlier frames; it is seldom ahead. */
#define LATER_TOLERANCE 0.1f
#define EARLIER_TOLERANCE 0.45f
#define EARLIER_WEIGHT 0.7f
#define CURVATURE 0.2f /* a large ratio is stronger evidence than its logarithm says */

/* Rows whose distances are less reliable get more tolerance. */
#define NOISE_TOLERANCE 0.1f /* for each doubling of the coding noise */
#define FADE_TOLERANCE 1.4f
#define STALE_TOLERANCE 2.9f /* for a copy of the row before, whose evidence is not new */

#define AGREEMENT_TOLERANCE 0.15f
#define AGREEMENT_WEIGHT 3.f
#define MOST_COST 8.f
#define FADE_NOISE 3.f      /* a distance */
#define LEAST_CHANGE 0.003f /* a distance */

/* What is kept of a column while the rows are measured. */
typedef struct Column {
    float tiles[THUMB_TILES];   /* its distances from the present row */
    double distances[2];        /* from the last even and the last odd row */
    double changes[MAX_STRIDE]; /* from the columns before it; 0 until needed */
} Column;

/* A tile counts if some columns fit it better than others, and less if none fits it well, as
 * under a logo. */
static void weigh_tiles(const Column *columns, int count, float weights[THUMB_TILES])
{
    float least[THUMB_TILES], mean[THUMB_TILES] = {0};
    for (int t = 0; t < THUMB_TILES; t++)
        least[t] = INFINITY;
    for (int c = 0; c < count; c++) {
        for (int t = 0; t < THUMB_TILES; t++) {
            const float distance = columns[c].tiles[t] + LEAST_DISTANCE;
            least[t] = distance < least[t] ? distance : least[t];
            mean[t] += distance / (float)count;
        }
    }
    float level = 0, total = 0;
    for (int t = 0; t < THUMB_TILES; t++)
        level += sqrtf(least[t]) / THUMB_TILES;
    for (int t = 0; t < THUMB_TILES; t++) {
        const float telling = 1 - least[t] / mean[t];
        weights[t] = (telling * telling + 0.001f) / (least[t] + level * level);
        total += weights[t];
    }
    for (int t = 0; t < THUMB_TILES; t++)
        weights[t] /= total;
}

/* Correlates the row's change from the row before with the column's over `stride` columns. The dot
 * product follows from the distances between the four frames. */
static float correlate(const Grid *grid, Column *columns, int row, int c, int stride, double change)
{
    if (stride < 1 || stride > MAX_STRIDE || stride > c)
        return 0;
    double *own_change = &columns[c].changes[stride - 1];
    if (*own_change == 0)
        *own_change = fv_thumb_distance(grid->columns[c].thumb, grid->columns[c - stride].thumb) +
                      LEAST_CHANGE;
    const double *here = columns[c].distances, *before = columns[c - stride].distances;
    const int now = row % 2, last = 1 - now;
    const double product = (before[now] + here[last] - here[now] - before[last]) / 2;
    return (float)(product / sqrt((change + LEAST_CHANGE) * *own_change));
}

static void measure_agreements(const Grid *grid, Column *columns, int row, double change,
                               Cell *cells)
{
    const FrameInfo *info = &grid->rows[row];
    double stride = 1;
    if (grid->period > 0)
        stride = fmin((info[0].time - info[-1].time) / grid->period, 2 * MAX_STRIDE);
    const int strides[] = {1, (int)(stride + 0.1), (int)(stride + 0.9)};
    for (int c = 0; c < grid->column_count; c++)
        for (int s = 0; s < 3; s++)
            cells[c].agreement =
                fmaxf(cells[c].agreement, correlate(grid, columns, row, c, strides[s], change));
}

static void set_costs(Cell *cells, int count, float tolerance, float blur)
{
    float least = INFINITY, most = 0;
    for (int c = 0; c < count; c++) {
        least = fminf(least, cells[c].distance);
        most = fmaxf(most, cells[c].agreement);
    }
    float least_so_far = INFINITY;
    for (int c = 0; c < count; c++) {
        least_so_far = fminf(least_so_far, cells[c].distance);
        const float excess = fv_rough_log2((cells[c].distance + blur) / (least + blur)) - tolerance;
        /* How much nearer a later column is than all those up to this one. */
        const float later = fv_rough_log2((least_so_far + blur) / (least + blur)) - tolerance;
        const float lag = EARLIER_WEIGHT * (excess - EARLIER_TOLERANCE);
        const float cost = fmaxf(fmaxf(lag, later - LATER_TOLERANCE), 0);
        const float shortfall = fmaxf(most - cells[c].agreement - AGREEMENT_TOLERANCE, 0);
        const float by_distance = fminf(cost + CURVATURE * cost * cost, MOST_COST);
        cells[c].agreement_cost = fminf(AGREEMENT_WEIGHT * shortfall, MOST_COST - by_distance);
        cells[c].cost = by_distance + cells[c].agreement_cost;
    }
}

/* Coding takes contrast away and shifts levels, which in a fade looks like another frame. */
static bool is_fading(const Grid *grid, int column)
{
    const Thumb *before = grid->columns[column - (column > 0)].thumb;
    const Thumb *after = grid->columns[column + (column + 1 < grid->column_count)].thumb;
    const float mean = after->mean - before->mean, contrast = after->contrast - before->contrast;
    return mean * mean + contrast * contrast > 0.5f * fv_thumb_distance(before, after);
}

/* In a fade, every tile matches some column by its brightness alone, so the weighted distances
 * understate the coding noise. This estimate of the noise, from all tiles, is added to them. */
static float fade_blur(const Column *nearest)
{
    float level = 0;
    for (int t = 0; t < THUMB_TILES; t++)
        level += sqrtf(nearest->tiles[t]) / THUMB_TILES;
    return level * level + FADE_NOISE;
}

/* `noise` is the row's distance from its nearest column. `staleness` is from 0 to 1. */
static float tolerance_of(float noise, float staleness, bool fades)
{
    float tolerance = NOISE_TOLERANCE * fv_rough_log2(1 + noise / 10);
    tolerance += STALE_TOLERANCE * staleness;
    if (fades)
        tolerance += FADE_TOLERANCE;
    return tolerance;
}

static void measure_row(Grid *grid, Column *columns, int row)
{
    const int count = grid->column_count;
    const Thumb *thumb = grid->rows[row].thumb;
    for (int c = 0; c < count; c++)
        columns[c].distances[row % 2] =
            fv_tile_distances(thumb, grid->columns[c].thumb, columns[c].tiles);
    if (row < grid->past_rows)
        return;
    Cell *cells = &grid->cells[row * count];
    float weights[THUMB_TILES];
    weigh_tiles(columns, count, weights);
    int nearest = 0;
    for (int c = 0; c < count; c++) {
        cells[c].distance = LEAST_DISTANCE;
        for (int t = 0; t < THUMB_TILES; t++)
            cells[c].distance += weights[t] * columns[c].tiles[t];
        if (cells[c].distance < cells[nearest].distance)
            nearest = c;
    }
    double change = INFINITY;
    if (row > 0) {
        change = fv_thumb_distance(thumb, grid->rows[row - 1].thumb);
        measure_agreements(grid, columns, row, change, cells);
    }
    const float noise = cells[nearest].distance, unchanged = 0.01f * noise + 0.001f;
    const float staleness = unchanged / (unchanged + (float)change);
    for (int c = 0; c < count; c++)
        cells[c].stale = staleness > 0.3f;
    /* A frame that is like none of the columns says nothing about them. */
    if (fv_thumbs_are_unrelated(thumb, grid->columns[nearest].thumb))
        return;
    const bool fades = is_fading(grid, nearest) || is_flat(thumb);
    set_costs(cells, count, tolerance_of(noise, staleness, fades),
              fades ? fade_blur(&columns[nearest]) : 0);
}

bool fv_grid_measure(Grid *grid)
{
    Column *columns = calloc((size_t)grid->column_count, sizeof(Column));
    grid->cells = calloc((size_t)grid->row_count * (size_t)grid->column_count, sizeof(Cell));
    const bool allocated = columns && grid->cells;
    for (int row = 0; row < grid->row_count && allocated; row++)
        measure_row(grid, columns, row);
    free(columns);
    return allocated;
}

bool fv_grid_is_sharp(const Grid *grid, int row, int column)
{
    const Cell *cell = cell_at(grid, row, column);
    const float clear = 0.7f;
    return cell->cost < FITTING && (column == 0 || cell[-1].cost > clear) &&
           (column + 1 == grid->column_count || cell[1].cost > clear) &&
           (row == 0 || cell->agreement > 0.3f);
}

bool fv_grid_is_contested(const Grid *grid, int row, int column)
{
    const float distance = cell_at(grid, row, column)->distance;
    for (int other = column - 1; other <= column + 1; other += 2) {
        if (other < 0 || other == grid->column_count)
            continue;
        const double change =
            fv_thumb_distance(grid->columns[column].thumb, grid->columns[other].thumb);
        if (cell_at(grid, row, other)->distance < 1.1f * distance && change > 4 * LEAST_DISTANCE)
            return true;
    }
    return false;
}

bool fv_grid_is_discordant(const Grid *grid, int row, int column)
{
    const FrameInfo *encode = &grid->rows[row], *reference = &grid->columns[column];
    if (row == 0 || column == 0 || cell_at(grid, row, column)->agreement > 0.1f)
        return false;
    const double change = fv_thumb_distance(reference[0].thumb, reference[-1].thumb);
    return change > LEAST_DISTANCE &&
           fv_thumb_distance(encode[0].thumb, encode[-1].thumb) > 0.03f * change;
}
