/* Decoding one input in lanes. The file is cut at key frames, the segments are decoded side by side
 * by hardware decoders and single-threaded software ones, and their frames wait to be taken in
 * order. At damage or any change in the stream, the reader's own decoder takes over again, so lanes
 * change no result. */
#ifndef FV_JOB_LANES_H
#define FV_JOB_LANES_H

#include "engine/scheduler.h"
#include "input/reader.h"
#include "picture/buffer_pool.h"

enum { MAX_LANES = 2 * FOVEA_MAX_LANES };

typedef struct Lanes Lanes;

typedef struct LanesParams {
    int software, hardware; /* the most lanes of each kind; both 0 means no lanes */
    bool cores_help;        /* if not, software lanes only stand in for hardware that fails */
    /* Without hardware, lanes are used only if at least this many could be busy at once. */
    int least_useful;
    int64_t expected_frames; /* 0 if unknown */
    int most_held;           /* frames that may wait; the segment at hand may add a few */
    int planes;              /* that are kept: 1 or 3 */
    BufferPool *pool;        /* where frames wait; a device's, if there are hardware lanes */
    HardwareDevice device;   /* without its queue */
} LanesParams;

/* Takes over from the reader's decoder, after the frames that it has given. Returns NULL, and
 * changes nothing, if lanes are not possible or would not help. The lanes' tasks run as those of
 * `consumer` do, which is woken when a frame is ready. */
Lanes *fv_lanes_open(Reader *reader, const LanesParams *params, TaskSource *consumer);
/* Whether locating the reader's next frame would not wait. Needs the scheduler's lock. */
bool fv_lanes_ready(const Lanes *lanes);
/* NULL is allowed. */
void fv_lanes_close(Lanes **lanes);

#endif
