/* Searching for the right path when the plain one is in doubt: in a small grid first, and in wider
 * ones only while the answer is unclear. */
#ifndef FV_PAIRING_SEARCH_H
#define FV_PAIRING_SEARCH_H

#include "pairing/view.h"

/* What a search says about the path that it leaves in the view. */
typedef struct Finding {
    int rows;    /* the first so many are decided; the rest were only evidence */
    bool shifts; /* the path shifts within those rows */
    bool unsure; /* a shift has a good part of the evidence that it needs, or no known place */
    bool lost;   /* the path's frames fit badly, and the right ones may lie beyond the grid */
} Finding;

/* Opens and measures the view, whose cells the caller frees even after a failure. Unless it
 * `may_look_far`, it uses the widest grid only to check a shift. */
FoveaStatus fv_search(View *view, const Cursor *cursor, const Timing *timing, bool may_look_far,
                      Finding *finding);

/* Whether, by their stated lengths, both inputs end within one grid, and a few frames apart. */
bool fv_search_sees_uneven_end(const Cursor *cursor, const Timing *timing);

/* Frames of one input to leave out. */
typedef struct Skip {
    int64_t rows, columns;
} Skip;

/* Looks for where the inputs meet when that is far beyond any grid, and gives a skip to shortly
 * before there, or else none. */
FoveaStatus fv_search_far(const Cursor *cursor, const Timing *timing, Skip *skip);

#endif
