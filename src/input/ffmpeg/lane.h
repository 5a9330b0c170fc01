/* A lane: a decoder with one thread, or one in hardware, that takes segment after segment. It
 * does not decide what is damage. If a frame is not what the segment's packets and the stream's
 * first frame lead it to expect, it fails, and the stream's own decoder takes over. */
#ifndef FV_INPUT_FFMPEG_LANE_H
#define FV_INPUT_FFMPEG_LANE_H

#include "input/ffmpeg/cut.h"

typedef struct LaneParams {
    const Demuxer *demuxer;
    const Traits *traits; /* of the stream's first frame */
    bool no_film_grain;
    const HardwareDevice *hardware; /* or NULL */
} LaneParams;

/* The lane must be closed even if this fails. */
FoveaStatus fv_lane_open(Lane **lane, const LaneParams *params, FoveaError *error);
/* As Plugin.decode_in_lane. */
bool fv_lane_decode(Lane *lane, const Segment *segment, FoveaPicture *picture);
void fv_lane_close(Lane **lane);

/* hardware.c */
/* Whether the standard fixes every sample, and hardware gives them in a form that Fovea reads. */
bool fv_hardware_is_exact(const AVCodecParameters *stream, const Traits *traits);
/* NULL if this FFmpeg cannot use the device. */
AVBufferRef *fv_hardware_open(const HardwareDevice *device);
/* The get_format callback of a decoder that must use its `hw_device_ctx`. */
enum AVPixelFormat fv_choose_hardware_format(AVCodecContext *context,
                                             const enum AVPixelFormat *formats);
/* Points `picture` at the frame's surface, and moves the frame into it. */
bool fv_hardware_export(AVFrame *frame, const FoveaFormat *format, FoveaPicture *picture);

#endif
