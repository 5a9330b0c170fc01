/* Lets segments stand in for a Decoding's own decoder, from wherever that has come to. */
#include "input/ffmpeg/decode.h"

bool fv_decoding_can_cut(const Decoding *decoding)
{
    const DecoderParams *params = decoding->params;
    return params->files.main.size >= 0 && !params->files.pictures && !params->conceal &&
           !params->filter && decoding->sought == AV_NOPTS_VALUE &&
           (!decoding->cutter.stopped || decoding->cutter.returned) &&
           fv_can_cut(decoding->demuxer.stream->codecpar);
}

/* Marks the frames that have been given out. False if the last of them is not in this segment. */
static bool resume_in(Segment *segment, int64_t last_id)
{
    for (int place = 0; place < segment->order_count; place++) {
        if (segment->first_id + segment->order[place] == last_id) {
            segment->first_new = segment->accepted = place + 1;
            return true;
        }
    }
    return false;
}

bool fv_decoding_start_cutting(Decoding *decoding, int most_frames)
{
    Cutter *cutter = &decoding->cutter;
    if (!fv_decoding_can_cut(decoding) || decoding->ledger.damaged_since_key ||
        fv_ledger_has_unreported_damage(&decoding->ledger) ||
        (!cutter->demuxer.params && !fv_cutter_open(cutter, decoding->params)))
        return false;

    Segment *segment;
    while ((segment = fv_cutter_next(cutter, most_frames)) &&
           !resume_in(segment, decoding->last_id)) {
        cutter->stopped |= segment->first_id > decoding->last_id;
        fv_segment_free(&segment);
    }
    if (segment && segment->first_new == segment->order_count) {
        fv_segment_free(&segment);
        segment = fv_cutter_next(cutter, most_frames);
    }
    cutter->returned = segment;
    return segment != NULL;
}

Segment *fv_decoding_cut(Decoding *decoding, int most_frames)
{
    Segment *segment = fv_cutter_next(&decoding->cutter, most_frames);
    /* Nothing would take the ledger past a segment that an edit list hides completely. */
    if (segment && !fv_segment_frames(segment, 0)) {
        decoding->cutter.stopped = true;
        fv_segment_free(&segment);
    }
    return segment;
}

static FrameState accept_next(Decoding *decoding, Segment *segment)
{
    Ledger *ledger = &decoding->ledger;
    const int index = segment->order[segment->accepted++];
    const int64_t id = segment->first_id + index;
    assert(ledger->count >= segment->first_id);
    while (ledger->count <= id)
        fv_ledger_add(ledger, segment->packets[ledger->count - segment->first_id].packet);

    const FrameState state = fv_ledger_judge(ledger, index == 0, id);
    decoding->last_id = id;
    if (state.key)
        decoding->key_id = id;
    return state;
}

FrameState fv_decoding_accept(Decoding *decoding, Segment *segment, int64_t *stamp)
{
    fv_codec_close(&decoding->codec);
    FrameState state;
    do {
        *stamp = segment->packets[segment->order[segment->accepted]].packet->pts;
        state = accept_next(decoding, segment);
    } while (!state.shown);

    int next = segment->accepted;
    while (next < segment->order_count && !is_wanted(segment, next))
        next++;
    if (next == segment->order_count) {
        while (segment->accepted < segment->order_count)
            accept_next(decoding, segment);
        decoding->segments_ended = segment->last;
    }
    return state;
}
