/* The grid of a few encoded frames (rows) and reference frames (columns). Each cell has a cost:
 * the evidence, from thumbnails, against pairing its two frames. */
#ifndef FV_PAIRING_GRID_H
#define FV_PAIRING_GRID_H

#include "pairing/thumb.h"

/* All that pairing knows of a frame. */
typedef struct FrameInfo {
    double time; /* in seconds; it rises from frame to frame */
    const Thumb *thumb;
} FrameInfo;

/* A cell fits if its cost is below the first, and is plainly wrong above the second. */
#define FITTING 0.1f
#define PLAINLY_WRONG 2.f

#define AGREEING 0.5f /* an agreement that chance does not give */

typedef struct Cell {
    float cost;           /* 0 if no other column fits the row clearly better */
    float distance;       /* of the tiles that tell the columns apart */
    float agreement;      /* the correlation of the two frames' changes from the frames before */
    float agreement_cost; /* the part of the cost that is for a better agreement elsewhere */
    bool stale;           /* the row is all but a copy of the one before */
} Cell;

typedef struct Grid {
    const FrameInfo *rows, *columns;
    int row_count, column_count;
    /* The first so many rows and columns are already paired, and serve only for comparison. */
    int past_rows, past_columns;
    bool rows_end, columns_end; /* no frame follows */
    double period;              /* of the columns; 0 if the times mean nothing */
    Cell *cells;                /* NULL until measured, and then for free() */
} Grid;

/* False if memory runs out. */
bool fv_grid_measure(Grid *grid);

static inline const Cell *cell_at(const Grid *grid, int row, int column)
{
    return &grid->cells[row * grid->column_count + column];
}

/* Whether the pictures confirm a pair: its cell fits, and those on either side clearly do not. */
bool fv_grid_is_sharp(const Grid *grid, int row, int column);
/* Whether a column on either side differs from the cell's, and yet fits the row about as well. */
bool fv_grid_is_contested(const Grid *grid, int row, int column);
/* Whether both frames of a cell change, but in ways that have nothing in common. */
bool fv_grid_is_discordant(const Grid *grid, int row, int column);

#endif
