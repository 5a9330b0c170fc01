/* Reads a demuxer's packets, and marks those that the container shows to be damaged. */
#include <libavutil/avstring.h>
#include <string.h>

#include "input/ffmpeg/demux.h"

enum {
    MAX_TS_PACKET = 204,
    FIRST_MEDIA_PID = 32, /* those below carry tables */
};

/* A transport stream's packet whose continuity counter does not follow the one before. */
typedef struct ContinuityBreak {
    int64_t end; /* of that packet, in bytes */
    int pid;
} ContinuityBreak;

static bool is_one_of(const Demuxer *demuxer, const char *containers)
{
    return av_match_name(demuxer->container, containers);
}

void fv_demuxer_on_log(void *opaque, void *object, int level, const char *format, va_list args)
{
    Demuxer *demuxer = opaque;
    if (!object || *(const AVClass **)object != avformat_get_class())
        return;
    AVIOContext *io = ((AVFormatContext *)object)->pb; /* of a playlist, its segments' */
    if (av_strstart(format, "Continuity check failed for pid %d", NULL)) {
        const int pid = va_arg(args, int);
        if (pid >= FIRST_MEDIA_PID &&
            fv_grow(&demuxer->breaks, demuxer->break_count, sizeof(ContinuityBreak)))
            demuxer->breaks[demuxer->break_count++] = (ContinuityBreak){avio_tell(io), pid};
    } else if (av_strstart(format, "Failed to open segment", NULL)) {
        demuxer->segment_failed = true;
    } else if (level <= AV_LOG_ERROR && is_one_of(demuxer, "matroska")) {
        demuxer->skipped_at = FFMIN(demuxer->skipped_at, avio_tell(io));
    }
}

/* Whether a packet that ends in (from, to] breaks the count. A negative `pid` stands for any. */
static bool has_break(const Demuxer *demuxer, int pid, int64_t from, int64_t to)
{
    for (size_t i = 0; i < demuxer->break_count; i++) {
        const ContinuityBreak *found = &demuxer->breaks[i];
        if (found->end > from && found->end <= to && (pid < 0 || found->pid == pid))
            return true;
    }
    return false;
}

static int read_from_track(Demuxer *demuxer, AVPacket *packet)
{
    int code;
    fv_listen_to_log((LogListener){fv_demuxer_on_log, demuxer});
    while ((code = av_read_frame(demuxer->format, packet)) >= 0 &&
           packet->stream_index != demuxer->stream->index)
        av_packet_unref(packet);
    fv_listen_to_log((LogListener){0});
    if (!demuxer->segment_failed)
        return code;
    av_packet_unref(packet);
    return AVERROR(EPERM);
}

/* FFmpeg flags a frame when the count breaks within it or just after it, and its parser puts that
 * flag on the frame before. Where whole streams are joined, the count breaks at the very start of
 * a key frame, and nothing is lost. */
static int read_from_transport_stream(Demuxer *demuxer, AVPacket *packet)
{
    const AVPacket *next = demuxer->ahead;
    const bool first = demuxer->ahead_code == AVERROR(EAGAIN);
    if (first)
        demuxer->ahead_code = read_from_track(demuxer, demuxer->ahead);
    if (demuxer->ahead_code < 0)
        return demuxer->ahead_code;
    av_packet_move_ref(packet, demuxer->ahead);
    demuxer->ahead_code = read_from_track(demuxer, demuxer->ahead);

    bool damaged = demuxer->ahead_flagged;
    demuxer->ahead_flagged = packet->flags & AV_PKT_FLAG_CORRUPT;
    if (demuxer->ahead_code < 0)
        damaged |= demuxer->ahead_flagged;
    else if ((next->flags & AV_PKT_FLAG_KEY) &&
             has_break(demuxer, -1, next->pos, next->pos + MAX_TS_PACKET))
        damaged = false;
    else if (first) /* no frame comes before it, to take its flag */
        damaged = has_break(demuxer, demuxer->stream->id, packet->pos + MAX_TS_PACKET, next->pos);
    packet->flags &= ~AV_PKT_FLAG_CORRUPT;
    if (damaged)
        packet->flags |= AV_PKT_FLAG_CORRUPT;
    return 0;
}

/* Each file of a sequence is one packet. */
static int read_picture_file(const Demuxer *demuxer, AVPacket *packet)
{
    const InputFiles *files = &demuxer->params->files;
    ByteSource file;
    if (demuxer->packets == files->pictures)
        return AVERROR_EOF;
    if (!files->open_picture(files->opaque, demuxer->packets, &file))
        return AVERROR(EIO);
    AVIOContext *io = fv_io_open(&file);
    const int code =
        io ? av_get_packet(io, packet, (int)FFMIN(file.size, INT_MAX / 2)) : AVERROR(ENOMEM);
    fv_io_close(&io);
    files->close(&file);
    packet->flags |= AV_PKT_FLAG_KEY;
    if (code == 0 || code == AVERROR_EOF) /* an empty file */
        packet->flags |= AV_PKT_FLAG_CORRUPT;
    return code == AVERROR_EOF ? 0 : FFMIN(code, 0);
}

/* A photograph may be followed by a gain map, a preview or a short film. Only under another name,
 * such as .mjpeg, are JPEG pictures in a row a video. */
static bool is_photograph(const Demuxer *demuxer)
{
    return demuxer->stream->codecpar->codec_id == AV_CODEC_ID_MJPEG &&
           (fv_demuxer_has_stills(demuxer) || is_one_of(demuxer, "mjpeg")) &&
           av_match_name(demuxer->params->files.extension, "jpg,jpeg,jpe,jfif,jps,mpo");
}

/* The parser takes the flag from a key frame whose header is destroyed. */
static bool index_starts_with_key(AVStream *stream, const AVPacket *first)
{
    const AVIndexEntry *entry = avformat_index_get_entry(stream, 0);
    return entry && (entry->flags & AVINDEX_KEYFRAME) && entry->pos <= first->pos;
}

static int read_from_container(Demuxer *demuxer, AVPacket *packet)
{
    if (demuxer->packets && is_photograph(demuxer))
        return AVERROR_EOF;
    const int code = read_from_track(demuxer, packet);
    /* These two demuxers take a truncated end for the end. */
    if (code == AVERROR_EOF &&
        (demuxer->skipped_at != INT64_MAX ||
         (is_one_of(demuxer, "yuv4mpegpipe") && avio_tell(demuxer->io) > demuxer->data_end)))
        return AVERROR_INVALIDDATA;
    if (code < 0)
        return code;
    demuxer->data_end = packet->pos + packet->size;
    if (packet->pos >= demuxer->skipped_at) {
        packet->flags |= AV_PKT_FLAG_CORRUPT;
        demuxer->skipped_at = INT64_MAX;
    }
    if (!demuxer->packets && index_starts_with_key(demuxer->stream, packet))
        packet->flags |= AV_PKT_FLAG_KEY;
    return 0;
}

int fv_demuxer_read(Demuxer *demuxer, AVPacket *packet)
{
    int code;
    if (demuxer->params->files.pictures)
        code = read_picture_file(demuxer, packet);
    else if (is_one_of(demuxer, "mpegts,hls"))
        code = read_from_transport_stream(demuxer, packet);
    else
        code = read_from_container(demuxer, packet);
    if (code < 0)
        return code;
    if (fv_has_zeroed_slice(demuxer->stream->codecpar, packet))
        packet->flags |= AV_PKT_FLAG_CORRUPT;
    demuxer->packets++;
    return 0;
}

bool fv_demuxer_seek(Demuxer *demuxer, int64_t stamp)
{
    av_packet_unref(demuxer->ahead);
    demuxer->ahead_code = AVERROR(EAGAIN);
    demuxer->ahead_flagged = false;
    return av_seek_frame(demuxer->format, demuxer->stream->index, stamp, AVSEEK_FLAG_BACKWARD) >= 0;
}
