/* The plug-in's table, and its Decoder: decoded frames get their times, pass through the user's
 * filter, and leave as pictures. */
#include <libavutil/avstring.h>
#include <libavutil/pixdesc.h>
#include <math.h>

#include "input/ffmpeg/lane.h"
#include "input/ffmpeg/video.h"

static bool is_picture_format(const Demuxer *demuxer)
{
    const AVCodecDescriptor *codec = avcodec_descriptor_get(demuxer->stream->codecpar->codec_id);
    return fv_demuxer_has_stills(demuxer) ||
           (codec->mime_types && av_strstart(codec->mime_types[0], "image/", NULL));
}

/* Still-picture formats have full range, but few of their decoders tag grey pictures so. */
static void tag_grey_still(const Demuxer *demuxer, AVFrame *frame)
{
    if (is_picture_format(demuxer) && av_pix_fmt_desc_get(frame->format)->nb_components < 3 &&
        frame->color_range == AVCOL_RANGE_UNSPECIFIED)
        frame->color_range = AVCOL_RANGE_JPEG;
}

/* Decodes into `frame`, with the tags that it lacks. */
static FoveaStatus decode_frame(Decoder *decoder, FoveaError *error)
{
    const Demuxer *demuxer = &decoder->decoding.demuxer;
    AVFrame *frame = decoder->frame;
    FrameState state;
    const FoveaStatus status = fv_decoding_next(&decoder->decoding, frame, &state, error);
    if (status != FOVEA_OK)
        return status;
    frame->sample_aspect_ratio =
        av_guess_sample_aspect_ratio(demuxer->format, demuxer->stream, frame);
    tag_grey_still(demuxer, frame);
    decoder->bytes += state.bytes;
    decoder->damaged |= state.damaged;
    return FOVEA_OK;
}

static void time_frame(Decoder *decoder)
{
    const AVFrame *frame = decoder->frame;
    decoder->time =
        fv_timeline_next(&decoder->timeline, frame->best_effort_timestamp, frame->repeat_pict);
}

/* Filters carry `opaque` from each frame to those that they make of it. */
static FoveaStatus send_to_filter(Decoder *decoder, FoveaError *error)
{
    decoder->frame->pts = llround(fmin(decoder->time / decoder->timeline.tick, 0x1p60));
    decoder->frame->opaque = decoder->decoding.ledger.damaged_since_key ? decoder : NULL;
    return fv_filter_send(decoder->filter, decoder->frame, error);
}

static FoveaStatus filter_frame(Decoder *decoder, FoveaError *error)
{
    FoveaStatus status;
    av_frame_unref(decoder->frame);
    while ((status = fv_filter_receive(decoder->filter, decoder->frame, error)) == FOVEA_AGAIN) {
        TRY(status = decode_frame(decoder, error));
        if (status == FOVEA_END) {
            TRY(fv_filter_send(decoder->filter, NULL, error));
        } else {
            time_frame(decoder);
            TRY(send_to_filter(decoder, error));
        }
    }
    decoder->damaged |= status == FOVEA_OK && decoder->frame->opaque;
    return status;
}

static FoveaStatus next_frame(Decoder *decoder, FoveaError *error)
{
    const FoveaStatus status =
        decoder->filter ? filter_frame(decoder, error) : decode_frame(decoder, error);
    if (status == FOVEA_OK && decoder->filter)
        decoder->time = fv_timeline_next(&decoder->filtered_timeline, decoder->frame->pts, 0);
    else if (status == FOVEA_OK)
        time_frame(decoder);
    return status;
}

/* Some traits are taken from the first frame alone. */
static FoveaStatus describe_frame(const Decoder *decoder, Traits *traits, FoveaError *error)
{
    const Traits first = decoder->summary.traits;
    TRY(fv_frame_format(decoder->frame, traits, error));
    fv_frame_tags(decoder->frame, traits);
    fv_stream_tags(decoder->decoding.demuxer.stream, decoder->filter, traits);
    traits->picture_format = is_picture_format(&decoder->decoding.demuxer);
    traits->orientation = first.orientation;
    traits->film_grain = first.film_grain;
    /* Alpha is slow to read, so after the first frame only a sample of its rows is. */
    traits->transparent = first.transparent || fv_frame_is_transparent(decoder->frame, 32);
    return FOVEA_OK;
}

/* Only in some codecs does the header's rate mean anything. */
static void take_stated_rate(const AVCodecContext *codec, VideoSummary *summary)
{
    if (codec->framerate.num > 0 && codec->framerate.den > 0 &&
        av_match_name(summary->codec, "av1,h264,hevc,mpeg1video,mpeg2video,vvc")) {
        summary->frame_rate = (FoveaRatio){codec->framerate.num, codec->framerate.den};
        summary->timed = true;
    }
}

/* Replaces the first frame with the filter's first, and the summary's figures with its own. */
static FoveaStatus start_filter(Decoder *decoder, FoveaError *error)
{
    VideoSummary *summary = &decoder->summary;
    AVRational time_base = decoder->decoding.demuxer.stream->time_base;
    if (summary->bare) { /* whose ticks may be those of a default rate */
        time_base = (AVRational){1, 120000};
        decoder->timeline.tick = av_q2d(time_base);
    }
    const FilterParams params = {decoder->params.filter, summary->traits.orientation, time_base,
                                 summary->frame_rate};
    TRY(fv_filter_open(&decoder->filter, &params, error));
    TRY(send_to_filter(decoder, error));
    const FoveaStatus status = filter_frame(decoder, error);
    TRY(status);
    if (status == FOVEA_END)
        return fv_fail(error, FOVEA_ERR_DATA, "the filter leaves no frame");
    fv_filter_timing(decoder->filter, &time_base, &summary->frame_rate);
    if (!summary->frame_rate.num)
        summary->frame_rate = params.frame_rate;
    fv_timeline_init(&decoder->filtered_timeline, time_base, summary->frame_rate,
                     decoder->frame->pts);
    decoder->time = fv_timeline_next(&decoder->filtered_timeline, decoder->frame->pts, 0);
    summary->traits.orientation = (Orientation){0};
    summary->can_seek = false;
    summary->frames = 0;
    return FOVEA_OK;
}

static FoveaStatus open_decoder(Decoder **result, const DecoderParams *params, FoveaError *error)
{
    Decoder *decoder = *result = calloc(1, sizeof(*decoder));
    if (!decoder || !(decoder->frame = av_frame_alloc()))
        return fv_no_memory(error);
    decoder->params = *params;
    Decoding *decoding = &decoder->decoding;
    FoveaStatus status = fv_decoding_open(decoding, &decoder->params, error);
    if (status != FOVEA_OK)
        return status;
    FoveaError reason;
    if ((status = decode_frame(decoder, &reason)) == FOVEA_END)
        return fv_fail(error, FOVEA_ERR_DATA, "shows no frame");
    if (status < 0)
        return fv_fail(error, status, "%s%s", decoding->ledger.started ? "frame 0: " : "",
                       reason.message);

    VideoSummary *summary = &decoder->summary;
    const AVStream *stream = decoding->demuxer.stream;
    fv_demuxer_summarise(&decoding->demuxer, summary);
    if (summary->bare)
        take_stated_rate(decoding->codec.context, summary);
    fv_timeline_init(&decoder->timeline, stream->time_base, summary->frame_rate,
                     summary->bare ? AV_NOPTS_VALUE : decoder->frame->best_effort_timestamp);
    time_frame(decoder);
    summary->traits.orientation = fv_frame_orientation(decoder->frame, stream);
    if (decoding->has_film_grain)
        summary->traits.film_grain =
            params->no_film_grain ? FILM_GRAIN_LEFT_OUT : FILM_GRAIN_APPLIED;
    if (params->filter)
        TRY(start_filter(decoder, error));
    summary->traits.transparent = fv_frame_is_transparent(decoder->frame, 1);
    decoder->holding = true;
    return describe_frame(decoder, &summary->traits, error);
}

static void summarise(const Decoder *decoder, VideoSummary *summary)
{
    *summary = decoder->summary;
    summary->can_seek &= !decoder->timeline.retimed;
    summary->ends_damaged = decoder->decoding.ends_damaged;
    if (decoder->ended) {
        summary->frames = decoder->frames;
        summary->duration =
            (decoder->filter ? &decoder->filtered_timeline : &decoder->timeline)->expected;
    }
}

static FoveaStatus decode(Decoder *decoder, Decoded *decoded, FoveaError *error)
{
    const FoveaStatus status = decoder->holding ? FOVEA_OK : next_frame(decoder, error);
    decoder->holding = false;
    decoder->ended = status == FOVEA_END;
    if (status != FOVEA_OK)
        return status;
    decoder->frames++;
    decoded->time = decoder->time;
    decoded->bytes = decoder->bytes;
    decoded->damaged = decoder->damaged;
    decoder->bytes = 0;
    decoder->damaged = false;
    TRY(describe_frame(decoder, &decoded->traits, error));
    return fv_frame_export(&decoder->repacker, decoder->frame, decoded, error);
}

static bool seek(Decoder *decoder, double time)
{
    Timeline *timeline = &decoder->timeline;
    const double stamp = (double)timeline->origin + time / timeline->tick;
    if (decoder->filter || timeline->origin == AV_NOPTS_VALUE || !(fabs(stamp) < 0x1p62))
        return false;
    decoder->holding = false;
    fv_segment_free(&decoder->passing);
    fv_timeline_jump(timeline);
    return fv_decoding_seek(&decoder->decoding, llround(stamp));
}

static void close_decoder(Decoder **pointer)
{
    Decoder *decoder = *pointer;
    if (!decoder)
        return;
    sws_freeContext(decoder->repacker);
    av_frame_free(&decoder->frame);
    fv_segment_free(&decoder->passing);
    fv_filter_close(&decoder->filter);
    fv_decoding_close(&decoder->decoding);
    free(decoder);
    *pointer = NULL;
}

const Plugin fovea_ffmpeg_plugin = {
    .abi = PLUGIN_ABI,
    .configuration = avutil_configuration,
    .take_log = fv_take_log,
    .open = open_decoder,
    .summarise = summarise,
    .decode = decode,
    .pass_over = fv_pass_over,
    .seek = seek,
    .close = close_decoder,
    .obstacle_to_hardware = fv_obstacle_to_hardware,
    .start_cutting = fv_start_cutting,
    .cut = fv_cut,
    .free_segment = fv_segment_free,
    .open_lane = fv_open_lane,
    .decode_in_lane = fv_lane_decode,
    .close_lane = fv_lane_close,
    .accept = fv_accept,
    .scale = fv_scale,
    .rgb_to_yuv = fv_rgb_to_yuv,
    .close_scaler = fv_close_scaler,
};
