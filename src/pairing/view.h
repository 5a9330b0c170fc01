/* Looking ahead in the two inputs, to lay out a grid. */
#ifndef FV_PAIRING_VIEW_H
#define FV_PAIRING_VIEW_H

#include "fovea/common.h"
#include "pairing/path.h"

enum {
    MAX_ROWS = 240,
    MAX_COLUMNS = 480,
    MAX_AHEAD = 9000, /* no frame further ahead is asked for */
    PAST_COLUMNS = 6, /* of the frames that are dealt with, a source keeps so many */
};

/* An input's frames, by position from 0. */
typedef struct FrameSource {
    /* FOVEA_END if there is no such frame, and FOVEA_AGAIN if it is too far ahead to be had now. A
     * thumbnail stays valid until its frame is more than PAST_COLUMNS behind. */
    FoveaStatus (*get)(void *opaque, int64_t position, FrameInfo *info);
    void *opaque;
} FrameSource;

/* How far pairing has come. */
typedef struct Cursor {
    FrameSource reference, encode;
    int64_t row, column; /* the next frames of the encode and of the reference to deal with */
    int64_t last_column; /* where the path is; -1 before the first pair */
    Place last;          /* the move, offset and phase there; its `column` is not used */
} Cursor;

typedef struct View {
    Grid grid;
    int64_t first_column; /* the position of the grid's column 0 */
    Place from;           /* the cursor's, in the grid */
    Place path[1 + MAX_ROWS];
    FrameInfo rows[1 + MAX_ROWS], columns[PAST_COLUMNS + MAX_COLUMNS];
} View;

typedef struct ViewSize {
    int rows;
    int margin;       /* columns beyond those that the rows would take without a shift */
    int most_columns; /* rows that would need more are left out, apart from the first */
} ViewSize;

/* Lays out an unmeasured grid from the cursor on, where both inputs must have a frame. */
FoveaStatus fv_view_open(View *view, const Cursor *cursor, const Timing *timing, ViewSize size);

#endif
