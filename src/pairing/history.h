/* Which frames of the two inputs made each scored pair. A regular stretch takes constant memory. */
#ifndef FV_PAIRING_HISTORY_H
#define FV_PAIRING_HISTORY_H

#include "util/common.h"

/* A frame's place in its input. */
typedef struct Stamp {
    int64_t index; /* counting skipped frames */
    double time;   /* in seconds from the input's first frame; NAN if it has no rate */
} Stamp;

/* Starts zeroed. */
typedef struct History {
    struct Stretch *stretches;
    size_t count;
    int64_t pairs;
} History;

/* `sides` are the reference and the encode. False if memory runs out. */
bool fv_history_add(History *history, const Stamp sides[2]);
/* Times come back to within a millisecond. False if there is no such pair. */
bool fv_history_find(const History *history, int64_t pair, Stamp sides[2]);
void fv_history_free(History *history);

#endif
