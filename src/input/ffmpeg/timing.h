/* Turns frames' stamps into times that start at 0 and always rise, even in joined streams. */
#ifndef FV_INPUT_FFMPEG_TIMING_H
#define FV_INPUT_FFMPEG_TIMING_H

#include "input/ffmpeg/internal.h"

typedef struct Timeline {
    double tick, period; /* of a stamp and of a frame, in seconds */
    int64_t origin;      /* the first frame's stamp; AV_NOPTS_VALUE if stamps mean nothing */
    double correction;   /* seconds added to stamps since they last ran backwards */
    double last_time;
    double expected; /* when the next frame is due */
    bool retimed;    /* some stamps were missing or ran backwards, and times were made up */
} Timeline;

/* An unknown rate is taken as 25 a second. */
void fv_timeline_init(Timeline *timeline, AVRational time_base, FoveaRatio rate, int64_t origin);
/* For each frame in turn. `extra_fields` is AVFrame.repeat_pict. */
double fv_timeline_next(Timeline *timeline, int64_t stamp, int extra_fields);
/* The next frame may lie anywhere. */
void fv_timeline_jump(Timeline *timeline);

#endif
