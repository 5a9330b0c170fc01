/* The engine counts a context's frames by their position, in the order in which they were sent. A
 * caller may give them other numbers, which the scores are then stored under. */
#ifndef FV_ENGINE_NUMBERING_H
#define FV_ENGINE_NUMBERING_H

#include <stdatomic.h>

#include "fovea/scores.h"

/* Only fv_frame_number() may be called from another thread than the one that sends. */
typedef struct Numbering {
    _Atomic int64_t plain_frames; /* this many, from the start, have their position as number */
    FoveaScores *table;           /* holds the numbers of the rest; NULL until there is one */
    int64_t count;                /* of all frames so far */
} Numbering;

void fv_numbering_free(Numbering *numbering);

/* Gives the next frame its number. That can be changed until fv_numbering_advance(). */
FoveaStatus fv_number_next_frame(Numbering *numbering, int64_t number);
/* Counts that frame as sent. */
void fv_numbering_advance(Numbering *numbering);

int64_t fv_frame_number(const Numbering *numbering, int64_t position);
/* One more than the last frame's number, or 0 before the first frame. */
int64_t fv_following_number(const Numbering *numbering);
bool fv_number_is_taken(const Numbering *numbering, int64_t number);

#endif
