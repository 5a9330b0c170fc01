/* An input's times and thumbnails, as far ahead as pairing cares to look.
 *
 * Those of the next few frames come from the window, which holds their pictures. Beyond that, a
 * file is read a second time, and no picture is kept. A pipe can only be given a longer window. */
#ifndef FV_JOB_LOOKAHEAD_H
#define FV_JOB_LOOKAHEAD_H

#include "job/conform.h"
#include "pairing/view.h"

struct Input;

typedef struct LookaheadParams {
    struct Input *input;
    const Recipe *recipe;
    int form; /* of the input's frames: the one that `recipe` makes */
    bool thumbs;
    int window; /* how many frames the window may be made to hold */
    const atomic_bool *stop;
} LookaheadParams;

typedef struct Lookahead Lookahead;

/* NULL if memory runs out. */
Lookahead *fv_lookahead_create(const LookaheadParams *params);
/* Clears the pointer, which may be NULL already. */
void fv_lookahead_free(Lookahead **lookahead);
/* Makes its window at least so long. */
void fv_lookahead_widen(Lookahead *lookahead, int window);
/* An input that fails seems to end there. The run says why, if it gets that far. */
FrameSource fv_lookahead_source(Lookahead *lookahead);
/* Comes before each advance of the window. False if memory runs out. */
bool fv_lookahead_advance(Lookahead *lookahead);

#endif
