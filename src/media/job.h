/* A job's insides, shared by its set-up (job.c) and its loop (run.c). */
#ifndef FV_MEDIA_JOB_H
#define FV_MEDIA_JOB_H

#include "media/feed.h"
#include "media/history.h"

/* One input. The reference has no context of its own. */
typedef struct Track {
    Reader reader;
    Feed *feed;
    FoveaContext *ctx;
    History history;
    bool ended;
} Track;

struct FoveaJob {
    FoveaFormat format;
    int64_t frame_limit; /* INT64_MAX for none */
    int threads;         /* as in FoveaParams */
    FoveaProgressCallback on_progress;
    void *opaque;

    FoveaProgress progress;
    bool has_run;
    atomic_bool stop;

    int track_count;
    Track tracks[]; /* the reference, then the encodes */
};

/* Records a warning with an encode's context. */
void fv_track_warn(const Track *encode, const char *code, const char *format, ...) PRINTF(3, 4);

#endif
