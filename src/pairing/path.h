/* The cheapest monotone path through a grid, by dynamic programming.
 *
 * From one row to the next, a path may go to the next column or to the one that is due by the
 * times. Any other step is a shift. It costs a penalty, so it is taken only if the cells after it
 * are cheaper by more than that. */
#ifndef FV_PAIRING_PATH_H
#define FV_PAIRING_PATH_H

#include "pairing/grid.h"

#define SAME_TIME 0.0015 /* seconds; two stamps may each be rounded to 1 ms */

#define SHIFT_PENALTY 5.f /* on the scale of the cells' costs */

enum { MOST_SPARE = 30 }; /* lengths that differ by no more suggest a shift, not an excerpt */

/* What is known about the two inputs' times. */
typedef struct Timing {
    bool timed;            /* both inputs have times, and a path may follow them */
    bool trusted;          /* time wins over index where the pictures do not decide */
    double period;         /* of the reference, in seconds */
    double ratio;          /* reference frames per frame of the encode; exactly 1 for equal rates */
    int64_t rows, columns; /* the inputs' stated lengths; not above 0 if unknown */
    bool ignore_times;     /* no path is to follow the times */
} Timing;

/* How a path reaches a row. */
typedef enum Move {
    MOVE_PLAIN, /* to the next column, which is also due */
    MOVE_BY_TIME,
    MOVE_BY_INDEX,
    MOVE_SHIFT,
    MOVE_EXTRA, /* the row shows no column, and the path stays where it was */
} Move;

/* Where a path is at one row. */
typedef struct Place {
    int column; /* -1 before the first; the column count beyond the last */
    Move move;
    double offset; /* from the encode's times to the reference's; NAN before the first pair */
    float phase;   /* how many columns after the due one a rate converter tends to take */
} Place;

static inline bool is_shift(Place place)
{
    return place.move == MOVE_SHIFT || place.move == MOVE_EXTRA;
}

/* How many columns from the due one a rate converter may take. */
int fv_timing_slack(const Timing *timing);
/* The place of `row` on the plain path, which ignores the pictures. */
Place fv_path_step(const Grid *grid, const Timing *timing, Place from, int row);
/* What a path pays for ending at `last`: two inputs tend to end together. */
float fv_path_end_cost(const Grid *grid, const Timing *timing, Place last);
/* Fills `path` for each row after the past ones. A `penalty` of INFINITY allows no shift. False if
 * memory runs out. */
bool fv_path_find(const Grid *grid, const Timing *timing, Place from, float penalty, Place *path);

#endif
