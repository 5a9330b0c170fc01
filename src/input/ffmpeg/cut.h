/* Cuts a stream into segments, each of which a decoder of its own turns into the very frames that
 * one decoder would give for the whole stream.
 *
 * The packets alone say which frames a segment has, and in which order. Where they leave any doubt,
 * or the container shows damage, cutting stops, and one decoder takes over. */
#ifndef FV_INPUT_FFMPEG_CUT_H
#define FV_INPUT_FFMPEG_CUT_H

#include "input/ffmpeg/demux.h"

typedef struct CutPacket {
    AVPacket *packet;
    PictureKind kind;
} CutPacket;

/* An open GOP of HEVC begins with leading pictures that refer to the GOP before. They belong to the
 * earlier segment, which therefore also decodes the later one's key frame. */
struct Segment {
    CutPacket *packets; /* in the order of decoding; the first is a key frame */
    int count;
    int64_t first_id; /* the first packet's number in the stream */
    int passed;       /* leading pictures after the first packet, which are the last segment's */
    int *order;       /* the indices of the packets whose frames are its own, as they are shown */
    int order_count;
    int first_new; /* in `order`: the frames before it had been given out before cutting began */
    int accepted;  /* in `order`: how far the frames have been given out */
    bool last;     /* the stream ends with it */
};

/* Starts zeroed. */
typedef struct Cutter {
    Demuxer demuxer;
    CutPacket *queue; /* from the next segment's key frame on */
    int count;
    int64_t first_id;   /* of queue[0] */
    int parameter_sets; /* that each key frame carries */
    bool ended;         /* the demuxer has no more packets */
    bool stopped;       /* no segment will follow */
    Segment *returned;  /* to be given again */
} Cutter;

bool fv_can_cut(const AVCodecParameters *stream);
/* False if it cannot start, and then it has stopped. */
bool fv_cutter_open(Cutter *cutter, const DecoderParams *params);
/* NULL once it has stopped, which it also does at a GOP of more than `most_frames`. */
Segment *fv_cutter_next(Cutter *cutter, int most_frames);
void fv_cutter_close(Cutter *cutter);

/* Whether the frame at this place in `order` is to be given out. */
static inline bool is_wanted(const Segment *segment, int place)
{
    const AVPacket *packet = segment->packets[segment->order[place]].packet;
    return place >= segment->first_new && !(packet->flags & AV_PKT_FLAG_DISCARD);
}

/* How many such frames there are from `place` on. */
int fv_segment_frames(const Segment *segment, int place);
/* NULL is allowed. */
void fv_segment_free(Segment **segment);

#endif
