/* Decodes a segment, and checks that its frames come out in the expected order and format. */
#include "input/ffmpeg/lane.h"

#include <string.h>

#include "input/ffmpeg/codec.h"

enum { MOST_DELAYED_FRAMES = 16 }; /* in H.264 */
enum { PUSHING = INT_MAX };        /* the index of a packet that only pushes others out */

struct Lane {
    LaneParams params;
    Codec codec;
    bool on_device; /* or standing in for that */
    AVBufferRef *hardware;
    AVPacket *packet;
    AVFrame *frame, *extra;
    struct SwsContext *repacker;

    /* In the segment at hand. */
    int next_packet; /* beyond the last, it counts the pushes for frames that are held back */
    int next_place;  /* in its order */
    bool draining;
};

FoveaStatus fv_lane_open(Lane **result, const LaneParams *params, FoveaError *error)
{
    Lane *lane = *result = calloc(1, sizeof(*lane));
    if (!lane || !(lane->packet = av_packet_alloc()) || !(lane->frame = av_frame_alloc()) ||
        !(lane->extra = av_frame_alloc()))
        return fv_no_memory(error);
    lane->params = *params;
    lane->on_device = params->hardware != NULL;
    const HardwareDevice *device = params->hardware;
    if (device && device->context && !(lane->hardware = fv_hardware_open(device)))
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED, "this FFmpeg cannot decode on %s devices",
                       device->backend);
    const CodecParams wanted = {params->demuxer->stream, .threads = 1,
                                .no_film_grain = params->no_film_grain, .hardware = lane->hardware};
    return fv_codec_open(&lane->codec, &wanted, error);
}

void fv_lane_close(Lane **handle)
{
    Lane *lane = *handle;
    if (!lane)
        return;
    av_frame_free(&lane->frame);
    av_frame_free(&lane->extra);
    av_packet_free(&lane->packet);
    fv_codec_close(&lane->codec);
    av_buffer_unref(&lane->hardware);
    sws_freeContext(lane->repacker);
    free(lane);
    *handle = NULL;
}

/* Draining makes FFmpeg's H.264 decoder start its hardware anew, which takes about as long as a
 * segment does. The frames that it holds back are pushed out instead, by sending the segment's
 * first packets again, whose own frames are thrown away later. */
static bool pushes(const Lane *lane)
{
    return lane->on_device && lane->codec.context->codec_id == AV_CODEC_ID_H264;
}

static int send_next(Lane *lane, const Segment *segment)
{
    const int index = lane->next_packet;
    if (index >= segment->count && !pushes(lane)) {
        lane->draining = true;
        return fv_codec_send(&lane->codec, NULL, 0);
    }
    if (index > segment->count + MOST_DELAYED_FRAMES)
        return AVERROR_INVALIDDATA;
    lane->next_packet += index == 0 ? 1 + segment->passed : 1;
    av_packet_unref(lane->packet);
    const int code = av_packet_ref(lane->packet, segment->packets[index % segment->count].packet);
    lane->packet->flags &= ~AV_PKT_FLAG_DISCARD;
    if (code < 0)
        return code;
    return fv_codec_send(&lane->codec, lane->packet, index < segment->count ? index : PUSHING);
}

/* Gives the next frame, which must be the one that the segment's order says, and sound. */
static bool receive_in_order(Lane *lane, const Segment *segment, AVFrame *frame)
{
    int64_t index = -1;
    int code;
    do {
        code = fv_codec_receive(&lane->codec, frame, &index);
        if (code == AVERROR(EAGAIN) && send_next(lane, segment) < 0)
            return false;
    } while (code == AVERROR(EAGAIN) || (code >= 0 && index == PUSHING));
    return code >= 0 && index == segment->order[lane->next_place++] &&
           !fv_frame_is_flagged(frame) && !fv_codec_take_logged_damage(&lane->codec) &&
           fv_codec_take_unfinished(&lane->codec, index) < 0;
}

/* Decodes what is left after the last wanted frame, so that the lane is ready for any segment. */
static bool finish_segment(Lane *lane, const Segment *segment)
{
    while (lane->next_place < segment->order_count)
        if (!receive_in_order(lane, segment, lane->extra))
            return false;
    if (!pushes(lane)) {
        int64_t index;
        if (!lane->draining && fv_codec_send(&lane->codec, NULL, 0) < 0)
            return false;
        while (fv_codec_receive(&lane->codec, lane->extra, &index) >= 0)
            continue; /* the next segment's key frame */
        avcodec_flush_buffers(lane->codec.context);
    }
    av_frame_unref(lane->extra);
    lane->next_packet = lane->next_place = 0;
    lane->draining = false;
    return fv_codec_take_unfinished(&lane->codec, INT64_MAX) < 0 &&
           !fv_codec_take_logged_damage(&lane->codec);
}

/* Frames from lanes are given the first frame's traits, so they must have them. */
static bool is_like_first(const Lane *lane, AVFrame *frame)
{
    const Demuxer *demuxer = lane->params.demuxer;
    const Traits *first = lane->params.traits;
    Traits own = {{frame->width, frame->height, first->format.depth, first->format.layout}};
    if (!lane->hardware && fv_frame_format(frame, &own, NULL) < 0)
        return false;
    frame->sample_aspect_ratio =
        av_guess_sample_aspect_ratio(demuxer->format, demuxer->stream, frame);
    fv_frame_tags(frame, &own);
    fv_stream_tags(demuxer->stream, false, &own);
    return same_format(&own.format, &first->format) && own.rgb == first->rgb &&
           own.field_order == first->field_order && !frame->repeat_pict &&
           memcmp(&own.colour, &first->colour, sizeof(own.colour)) == 0 &&
           memcmp(&own.pixel_shape, &first->pixel_shape, sizeof(own.pixel_shape)) == 0 &&
           !(lane->hardware && av_frame_get_side_data(frame, AV_FRAME_DATA_FILM_GRAIN_PARAMS));
}

bool fv_lane_decode(Lane *lane, const Segment *segment, FoveaPicture *picture)
{
    do {
        if (!receive_in_order(lane, segment, lane->frame))
            return false;
    } while (!is_wanted(segment, lane->next_place - 1));

    int next = lane->next_place;
    while (next < segment->order_count && !is_wanted(segment, next))
        next++;
    if (!is_like_first(lane, lane->frame) ||
        (next == segment->order_count && !finish_segment(lane, segment)))
        return false;

    if (lane->hardware)
        return fv_hardware_export(lane->frame, &lane->params.traits->format, picture);
    Decoded decoded = {.traits = *lane->params.traits};
    if (fv_frame_export(&lane->repacker, lane->frame, &decoded, NULL) < 0)
        return false;
    *picture = decoded.picture;
    return true;
}
