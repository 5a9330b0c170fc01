/* The plug-in's insides. It builds against FFmpeg 5.1 to 9.
 *
 * A Demuxer makes packets of an input's bytes, a Codec makes frames of packets, and a Ledger says
 * which of those frames are sound. Decoding drives the three. video.c adds the frames' times and
 * the user's filters, and exports pictures. Functions that return an int give FFmpeg's codes. */
#ifndef FV_INPUT_FFMPEG_INTERNAL_H
#define FV_INPUT_FFMPEG_INTERNAL_H

#include <assert.h>
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libswscale/swscale.h>

#include "input/plugin.h"
#include "util/common.h"
#include "util/text.h"

/* The same samples on every processor. */
#define EXACT_SCALING (SWS_ACCURATE_RND | SWS_BITEXACT)

static inline FoveaStatus av_failure(FoveaError *error, const char *what, int code)
{
    if (code == AVERROR(ENOMEM))
        return fv_no_memory(error);
    return fv_fail(error, FOVEA_ERR_DATA, "%s (%s)", what, av_err2str(code));
}

/* log.c: FFmpeg reports some damage only in its log. */
void fv_take_log(void);
bool fv_log_is_taken(void);

/* Receives what FFmpeg logs on one thread. */
typedef struct LogListener {
    void (*on_log)(void *opaque, void *object, int level, const char *format, va_list args);
    void *opaque;
} LogListener;

/* Until the next call on this thread. A zeroed listener turns it off. */
void fv_listen_to_log(LogListener listener);

/* frame.c: from FFmpeg's frames to pictures. */
/* Starts `traits` afresh, with the format in which the frame will be exported. */
FoveaStatus fv_frame_format(const AVFrame *frame, Traits *traits, FoveaError *error);
/* AV_PIX_FMT_NONE if FFmpeg has none of that depth. */
enum AVPixelFormat fv_planar_format(const FoveaFormat *format, bool rgb);
/* Fills `picture` as `traits` says. A planar frame is moved out of `frame` without a copy. */
FoveaStatus fv_frame_export(struct SwsContext **sws, AVFrame *frame, Decoded *decoded,
                            FoveaError *error);

/* The `release` of a picture whose `opaque` is an AVFrame. */
void fv_release_frame(void *opaque);

/* tags.c */
/* What the frame itself says: its colour, field order and the shape of its pixels. */
void fv_frame_tags(const AVFrame *frame, Traits *traits);
/* What the container adds. Its crop and field order describe only frames that are unfiltered. */
void fv_stream_tags(const AVStream *stream, bool filtered, Traits *traits);
Orientation fv_frame_orientation(const AVFrame *frame, const AVStream *stream);
/* Looks at every `row_step`th row. */
bool fv_frame_is_transparent(const AVFrame *frame, int row_step);

/* scale.c */
FoveaStatus fv_scale(Scaler **scaler, const char *method, const Samples *from, const Samples *to,
                     FoveaError *error);
FoveaStatus fv_rgb_to_yuv(Scaler **scaler, const Samples from[3], const Samples to[3], int matrix,
                          bool full_range, FoveaError *error);
void fv_close_scaler(Scaler **scaler);

#endif
