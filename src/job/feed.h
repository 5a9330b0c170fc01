/* A feed delivers one input's frames in order, reading a few ahead on the engine's threads. */
#ifndef FV_JOB_FEED_H
#define FV_JOB_FEED_H

#include "job/lanes.h"
#include "job/load.h"

enum { FEED_MAX_THREADS = 6 };

typedef struct Feed Feed;

/* Which frames get a thumbnail: none, those that the index check looks at, or all. */
typedef enum Thumbs { THUMBS_NONE, THUMBS_SPARSE, THUMBS_ALL } Thumbs;

typedef struct FeedParams {
    Conformer conformer; /* a template, which the feed copies for each of its slots */
    Thumbs thumbs;
    int64_t limit; /* nothing is read beyond this many frames */
    /* How many frames may be read at once. With 0, they are read inside fv_feed_take(). More than 1
     * needs a parallel reader. */
    int threads;
    /* NULL gives the feed one thread of its own, which a pipe may keep waiting at no cost. */
    Scheduler *scheduler;
    LanesParams lanes;
} FeedParams;

/* The feed must be closed even if this fails. */
FoveaStatus fv_feed_open(Feed **feed, const FeedParams *params, FoveaError *error);
/* Hands over the next frame. Nothing may be taken after FOVEA_END or a failure. */
FoveaStatus fv_feed_take(Feed *feed, Frame **frame, FoveaError *error);
/* Waits for its tasks, so the stream's `stop` must be set first if one may be waiting on a pipe. */
void fv_feed_close(Feed **feed);

#endif
