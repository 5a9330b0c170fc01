/* A Decoder's frames by way of segments: for decoding in lanes, and for seeking. */
#include "input/ffmpeg/lane.h"
#include "input/ffmpeg/video.h"

enum {
    LEAST_PASSED = 32, /* frames; decoding fewer is as quick as opening the file again */
    LONGEST_PASSED_GOP = 20000,
};

/* Only in progressive video with stored times is each packet sure to be one frame. */
static bool can_cut(const Decoder *decoder)
{
    return !decoder->summary.bare && !is_interlaced(&decoder->summary.traits) &&
           fv_decoding_can_cut(&decoder->decoding);
}

const char *fv_obstacle_to_hardware(const Decoder *decoder)
{
    if (!fv_hardware_is_exact(decoder->decoding.demuxer.stream->codecpar,
                              &decoder->summary.traits) ||
        !fv_can_cut(decoder->decoding.demuxer.stream->codecpar))
        return "that needs H.264, HEVC or VP9 in 4:2:0, without film grain";
    if (!can_cut(decoder) || !fv_log_is_taken())
        return "that needs a progressive file in a container, without a filter or --conceal";
    return NULL;
}

bool fv_start_cutting(Decoder *decoder, int longest)
{
    assert(!decoder->holding && !decoder->passing);
    return can_cut(decoder) && fv_log_is_taken() &&
           fv_decoding_start_cutting(&decoder->decoding, longest);
}

Segment *fv_cut(Decoder *decoder, int longest, SegmentInfo *info)
{
    Segment *segment = fv_decoding_cut(&decoder->decoding, longest);
    if (!segment)
        return NULL;
    *info = (SegmentInfo){fv_segment_frames(segment, 0)};
    for (int i = 0; i < segment->count; i++)
        info->bytes += segment->packets[i].packet->size;
    return segment;
}

FoveaStatus fv_open_lane(const Decoder *decoder, const HardwareDevice *hardware, Lane **lane,
                         FoveaError *error)
{
    const LaneParams params = {&decoder->decoding.cutter.demuxer, &decoder->summary.traits,
                               decoder->params.no_film_grain, hardware};
    return fv_lane_open(lane, &params, error);
}

void fv_accept(Decoder *decoder, Segment *segment, Decoded *decoded)
{
    int64_t stamp;
    const FrameState state = fv_decoding_accept(&decoder->decoding, segment, &stamp);
    decoder->frames++;
    *decoded = (Decoded){
        .traits = decoder->summary.traits,
        .time = fv_timeline_next(&decoder->timeline, stamp, 0),
        .bytes = state.bytes,
    };
}

static bool is_unwanted(const Decoder *decoder, const Segment *segment, Unwanted unwanted)
{
    if (fv_segment_frames(segment, 0) <= unwanted.frames)
        return true;
    Timeline timeline = decoder->timeline;
    for (int place = segment->first_new; place < segment->order_count; place++)
        if (fv_timeline_next(&timeline, segment->packets[segment->order[place]].packet->pts, 0) >=
            unwanted.before)
            return false;
    return true;
}

/* Takes the next segment, if none of its frames is wanted. */
static void start_passing(Decoder *decoder, Unwanted unwanted)
{
    Decoding *decoding = &decoder->decoding;
    const Timeline *timeline = &decoder->timeline;
    if (decoding->codec.context) {
        const bool worth_it =
            unwanted.frames >= LEAST_PASSED ||
            unwanted.before - timeline->last_time >= LEAST_PASSED * timeline->period;
        if (!worth_it || decoder->holding || decoding->cutter.demuxer.params || !can_cut(decoder) ||
            !fv_decoding_start_cutting(decoding, LONGEST_PASSED_GOP))
            return;
    }
    Segment *segment = fv_decoding_cut(decoding, LONGEST_PASSED_GOP);
    if (segment && is_unwanted(decoder, segment, unwanted))
        decoder->passing = segment;
    else
        decoding->cutter.returned = segment;
}

bool fv_pass_over(Decoder *decoder, Unwanted unwanted, Decoded *decoded)
{
    if (!decoder->passing)
        start_passing(decoder, unwanted);
    if (!decoder->passing)
        return false;
    fv_accept(decoder, decoder->passing, decoded);
    if (decoder->passing->accepted == decoder->passing->order_count)
        fv_segment_free(&decoder->passing);
    return true;
}
