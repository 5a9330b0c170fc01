/* Reads packets with a demuxer of its own, and groups them into segments at key frames. */
#include "input/ffmpeg/cut.h"

#include <libavutil/pixdesc.h>
#include <string.h>

enum { MOST_SEGMENT_BYTES = 256 << 20 };

/* Old versions of x264 coded 4:4:4 wrongly, which a decoder learns only from the first packet. */
bool fv_can_cut(const AVCodecParameters *stream)
{
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(stream->format);
    if (!pixels || (pixels->flags & AV_PIX_FMT_FLAG_ALPHA))
        return false;
    if (stream->codec_id == AV_CODEC_ID_H264)
        return pixels->log2_chroma_w > 0;
    return stream->codec_id == AV_CODEC_ID_HEVC || stream->codec_id == AV_CODEC_ID_VP9 ||
           stream->codec_id == AV_CODEC_ID_AV1;
}

bool fv_cutter_open(Cutter *cutter, const DecoderParams *params)
{
    cutter->stopped = fv_demuxer_open(&cutter->demuxer, params, NULL) != FOVEA_OK;
    return !cutter->stopped;
}

static bool is_key(PictureKind kind)
{
    return kind == PICTURE_CLOSED_KEY || kind == PICTURE_OPEN_KEY;
}

/* A segment must need no parameter set from an earlier one. So either the header has them all, or
 * every key frame repeats them all. */
static bool is_self_contained(Cutter *cutter, PictureKind kind, int parameter_sets)
{
    if (cutter->first_id + cutter->count == 0)
        cutter->parameter_sets = parameter_sets;
    return parameter_sets == (is_key(kind) ? cutter->parameter_sets : 0);
}

static bool is_plain(const AVPacket *packet)
{
    return packet->size && packet->pts != AV_NOPTS_VALUE &&
           !(packet->flags & AV_PKT_FLAG_CORRUPT) &&
           !av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, NULL);
}

/* Makes the queue reach to `index`, unless the stream ends. False if cutting must stop. */
static bool read_up_to(Cutter *cutter, int index)
{
    while (cutter->count <= index && !cutter->ended) {
        AVPacket *packet = av_packet_alloc();
        const int code = packet ? fv_demuxer_read(&cutter->demuxer, packet) : AVERROR(ENOMEM);
        cutter->ended = code == AVERROR_EOF;
        if (code >= 0 && is_plain(packet)) {
            int parameter_sets;
            const PictureKind kind =
                fv_picture_kind(cutter->demuxer.stream->codecpar, packet, &parameter_sets);
            if (kind != PICTURE_UNKNOWN && is_self_contained(cutter, kind, parameter_sets) &&
                fv_grow(&cutter->queue, cutter->count, sizeof(CutPacket))) {
                cutter->queue[cutter->count++] = (CutPacket){packet, kind};
                continue;
            }
        }
        av_packet_free(&packet);
        return cutter->ended;
    }
    return true;
}

/* The index after the leading pictures of the open GOP at `key`, if it is one; -1 to stop. */
static int end_of_leading(Cutter *cutter, int key)
{
    int end = key + 1;
    for (; cutter->queue[key].kind == PICTURE_OPEN_KEY; end++) {
        if (!read_up_to(cutter, end))
            return -1;
        if (end == cutter->count || cutter->queue[end].kind != PICTURE_LEADING)
            break;
    }
    return end;
}

/* The index of the second key frame, or of the stream's end; -1 to stop. */
static int find_next_key(Cutter *cutter, int most_frames)
{
    int64_t bytes = 0;
    for (int index = 1; index <= most_frames && bytes <= MOST_SEGMENT_BYTES; index++) {
        if (!read_up_to(cutter, index))
            return -1;
        if (index == cutter->count || is_key(cutter->queue[index].kind))
            return index;
        bytes += cutter->queue[index].packet->size;
    }
    return -1;
}

static int64_t stamp_at(const Segment *segment, int place)
{
    return segment->packets[segment->order[place]].packet->pts;
}

/* An insertion sort, since pictures are never far from their place. False if two share a time. */
static bool add_in_order(Segment *segment, int index)
{
    const int64_t stamp = segment->packets[index].packet->pts;
    int place = segment->order_count++;
    for (; place > 0 && stamp_at(segment, place - 1) > stamp; place--)
        segment->order[place] = segment->order[place - 1];
    segment->order[place] = index;
    return place == 0 || stamp_at(segment, place - 1) < stamp;
}

static bool fill_segment(Segment *segment, const Cutter *cutter, int next_key, int count)
{
    segment->packets = calloc(count, sizeof(CutPacket));
    segment->order = calloc(count, sizeof(int));
    if (!segment->packets || !segment->order)
        return false;
    for (int i = 0; i < count; i++) {
        const CutPacket *queued = &cutter->queue[i];
        segment->packets[segment->count++] =
            (CutPacket){av_packet_clone(queued->packet), queued->kind};
        const bool own = i == 0 || (i > segment->passed && i != next_key);
        if (!segment->packets[i].packet || (own && !add_in_order(segment, i)))
            return false;
    }
    return true;
}

static void drop_from_queue(Cutter *cutter, int count)
{
    for (int i = 0; i < count; i++)
        av_packet_free(&cutter->queue[i].packet);
    cutter->count -= count;
    cutter->first_id += count;
    if (cutter->count)
        memmove(cutter->queue, cutter->queue + count, cutter->count * sizeof(CutPacket));
}

static Segment *cut(Cutter *cutter, int most_frames)
{
    if (!read_up_to(cutter, 0) || !cutter->count || !is_key(cutter->queue[0].kind))
        return NULL;
    const int first_trailing = end_of_leading(cutter, 0);
    const int next_key = first_trailing < 0 ? -1 : find_next_key(cutter, most_frames);
    if (next_key < 0)
        return NULL;
    const bool last = next_key == cutter->count;
    const int end = last ? next_key : end_of_leading(cutter, next_key);
    Segment *segment = end < 0 ? NULL : malloc(sizeof(*segment));
    if (!segment)
        return NULL;

    *segment = (Segment){.first_id = cutter->first_id, .passed = first_trailing - 1, .last = last};
    if (!fill_segment(segment, cutter, next_key, end > next_key + 1 ? end : next_key))
        fv_segment_free(&segment);
    drop_from_queue(cutter, next_key);
    return segment;
}

Segment *fv_cutter_next(Cutter *cutter, int most_frames)
{
    Segment *segment = cutter->returned;
    cutter->returned = NULL;
    if (!segment && !cutter->stopped)
        segment = cut(cutter, most_frames);
    cutter->stopped |= !segment;
    return segment;
}

void fv_cutter_close(Cutter *cutter)
{
    drop_from_queue(cutter, cutter->count);
    free(cutter->queue);
    fv_segment_free(&cutter->returned);
    fv_demuxer_close(&cutter->demuxer);
}

int fv_segment_frames(const Segment *segment, int place)
{
    int frames = 0;
    for (; place < segment->order_count; place++)
        frames += is_wanted(segment, place);
    return frames;
}

void fv_segment_free(Segment **handle)
{
    Segment *segment = *handle;
    if (!segment)
        return;
    for (int i = 0; i < segment->count; i++)
        av_packet_free(&segment->packets[i].packet);
    free(segment->packets);
    free(segment->order);
    free(segment);
    *handle = NULL;
}
