/* Raw YUV has no header, so a wrong format still gives scores. This notices the obvious mistakes.
 * In real video a sample resembles the next one, the one a row later and the one a frame later;
 * with the wrong format, it does not. */
#ifndef FV_INPUT_RAW_CHECK_H
#define FV_INPUT_RAW_CHECK_H

#include "fovea/picture.h"
#include "input/stream.h"

/* The samples in one frame of raw YUV. */
static inline int64_t frame_samples(const FoveaFormat *format)
{
    return (int64_t)format->width * format->height +
           2 * (int64_t)fovea_plane_width(format, 1) * fovea_plane_height(format, 1);
}

/* `stream` stands at its first frame, of which a pipe has all buffered; it is not moved. True if
 * the format misfits, and `reason` then says how. */
bool fv_raw_misfits(const Stream *stream, const FoveaFormat *format, FoveaPacking packing,
                    FoveaError *reason);

#endif
