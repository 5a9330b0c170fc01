/* Recognises an input's format, reads its header, and says what that declares. */
#include "input/ffmpeg/demux.h"

#include <libavutil/avstring.h>
#include <libavutil/pixdesc.h>
#include <math.h>
#include <string.h>

/* Probes the contents alone, and adds the name as a hint only if that is inconclusive. `kind`
 * becomes NULL if the format is unknown. */
static int recognise(Demuxer *demuxer, const char *name, const AVInputFormat **kind)
{
    if (demuxer->params->raw_format.width) {
        *kind = av_find_input_format("rawvideo");
        return 0;
    }
    int score = av_probe_input_buffer2(demuxer->io, kind, "", NULL, 0, 0);
    if (score > AVPROBE_SCORE_RETRY || score == AVERROR(ENOMEM))
        return score;
    const AVInputFormat *guess = score > 1 ? *kind : NULL; /* raw samples often draw a 1 */
    *kind = NULL;
    score = av_probe_input_buffer2(demuxer->io, kind, name, NULL, 0, 0);
    /* A name alone makes any bytes one of these. */
    if (score <= AVPROBE_SCORE_RETRY ||
        av_match_name((*kind)->name, "bin,bitpacked,rawvideo,tty,v210,v210x"))
        *kind = demuxer->params->must_be_certain ? NULL : guess;
    return score;
}

/* Values lie in the high bits, so any depth above 10 can be read as 16. */
static const char *semi_planar_name(const FoveaFormat *format)
{
    static const char *const names[][3] = {
        [FOVEA_LAYOUT_420] = {"nv12", "p010le", "p016le"},
        [FOVEA_LAYOUT_422] = {"nv16", "p210le", "p216le"},
        [FOVEA_LAYOUT_444] = {"nv24", "p410le", "p416le"},
        [FOVEA_LAYOUT_400] = {"gray", "gray16le", "gray16le"},
    };
    if (format->depth == 8)
        return names[format->layout][0];
    return names[format->layout][format->depth == 10 ? 1 : 2];
}

static FoveaStatus describe_raw(const DecoderParams *params, AVDictionary **options,
                                FoveaError *error)
{
    const FoveaFormat *format = &params->raw_format;
    const char *pixels = av_get_pix_fmt_name(fv_planar_format(format, false));
    if (params->raw_semi_planar)
        pixels = semi_planar_name(format);
    if (!pixels)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED, "11, 13 and 15 bits cannot be filtered");
    char size[32];
    fv_format(size, sizeof(size), "%dx%d", format->width, format->height);
    if (av_dict_set(options, "video_size", size, 0) < 0 ||
        av_dict_set(options, "pixel_format", pixels, 0) < 0)
        return fv_no_memory(error);
    return FOVEA_OK;
}

static FoveaStatus read_header(Demuxer *demuxer, const char *name, const AVInputFormat *kind,
                               AVDictionary **options, FoveaError *error)
{
    if (demuxer->params->raw_format.width)
        TRY(describe_raw(demuxer->params, options, error));
    AVFormatContext *format = demuxer->format = avformat_alloc_context();
    if (!format || !fv_io_confine(format))
        return fv_no_memory(error);
    format->pb = demuxer->io;
    format->opaque = demuxer;
    int code = avformat_open_input(&demuxer->format, name, kind, options);
    if (code < 0 && strcmp(demuxer->container, "hls") == 0)
        return av_failure(error, UNREADABLE_SEGMENTS, code);
    if (code < 0)
        return av_failure(error,
                          demuxer->params->files.main.size < 0
                              ? "its header is damaged, or the format cannot be read from a pipe"
                              : "its header is damaged or missing",
                          code);
    if ((code = avformat_find_stream_info(format, NULL)) < 0)
        return av_failure(error, "its streams cannot be read", code);
    return fv_choose_track(demuxer, error);
}

FoveaStatus fv_demuxer_open(Demuxer *demuxer, const DecoderParams *params, FoveaError *error)
{
    *demuxer = (Demuxer){.params = params, .ahead_code = AVERROR(EAGAIN), .skipped_at = INT64_MAX};
    if (!(demuxer->io = fv_io_open(&params->files.main)) || !(demuxer->ahead = av_packet_alloc()))
        return fv_no_memory(error);
    char name[32];
    fv_format(name, sizeof(name), "input.%s", params->files.extension);
    const AVInputFormat *kind = NULL;
    if (recognise(demuxer, name, &kind) == AVERROR(ENOMEM))
        return fv_no_memory(error);
    if (!kind && !params->must_be_certain && av_match_name(params->files.extension, "m3u8"))
        return fv_fail(error, FOVEA_ERR_DATA,
                       "is not an HLS playlist, which is UTF-8 text whose first line is #EXTM3U");
    if (!kind)
        return FOVEA_AGAIN;
    fv_format(demuxer->container, sizeof(demuxer->container), "%.*s", (int)strcspn(kind->name, ","),
              kind->name);
    if (av_match_name(demuxer->container, "concat,dash,imf,sdp"))
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED,
                       "is a playlist (%s) of a kind that is not followed; give the media file "
                       "itself, or an HLS playlist",
                       demuxer->container);
    if (params->files.pictures && !fv_demuxer_has_stills(demuxer))
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED,
                       "only pictures can be a numbered sequence, and these files are %s",
                       demuxer->container);
    AVDictionary *options = NULL;
    fv_listen_to_log((LogListener){fv_demuxer_on_log, demuxer});
    const FoveaStatus status = read_header(demuxer, name, kind, &options, error);
    fv_listen_to_log((LogListener){0});
    av_dict_free(&options);
    return status;
}

bool fv_demuxer_has_stills(const Demuxer *demuxer)
{
    return strstr(demuxer->container, "_pipe") || strcmp(demuxer->container, "image2") == 0;
}

void fv_demuxer_summarise(const Demuxer *demuxer, VideoSummary *summary)
{
    AVFormatContext *format = demuxer->format;
    AVStream *stream = demuxer->stream;
    summary->container = demuxer->container;
    summary->codec = avcodec_get_name(stream->codecpar->codec_id);
    summary->video_tracks = demuxer->video_tracks;
    /* Bare streams and images get times from a default rate, which say nothing. FFmpeg 5.1
     * does not flag those that are named here. */
    summary->bare = (format->iformat->flags & AVFMT_NOTIMESTAMPS) ||
                    fv_demuxer_has_stills(demuxer) ||
                    av_match_name(demuxer->container,
                                  "av1,h263,h264,hevc,m4v,mjpeg,mpegvideo,obu,rawvideo,vc1");
    summary->timed = summary->can_seek = !summary->bare;
    const AVRational rate = av_guess_frame_rate(format, stream, NULL);
    if (rate.num > 0 && rate.den > 0)
        summary->frame_rate = (FoveaRatio){rate.num, rate.den};
    if ((summary->frames = demuxer->params->files.pictures))
        return;

    if (stream->duration > 0)
        summary->duration = (double)stream->duration * av_q2d(stream->time_base);
    else if (format->duration > 0)
        summary->duration = (double)format->duration / AV_TIME_BASE;
    /* IVF's count is a duration in some writers' hands. */
    if (stream->nb_frames > 0 && strcmp(demuxer->container, "ivf") != 0)
        summary->frames = stream->nb_frames;
    else if (summary->frame_rate.num)
        summary->frames = llround(fmin(summary->duration * av_q2d(rate), 1e15));
    /* The frames that an edit list hides are decoded, but not shown. */
    for (int i = 0; i < avformat_index_get_entries_count(stream) && stream->nb_frames > 0; i++)
        summary->frames -= !!(avformat_index_get_entry(stream, i)->flags & AVINDEX_DISCARD_FRAME);

    if (stream->codecpar->bit_rate > 0)
        summary->bitrate = (double)stream->codecpar->bit_rate;
    else if (format->nb_streams == 1 && format->bit_rate > 0)
        summary->bitrate = (double)format->bit_rate;
}

void fv_demuxer_close(Demuxer *demuxer)
{
    avformat_close_input(&demuxer->format);
    fv_io_close(&demuxer->io);
    av_packet_free(&demuxer->ahead);
    free(demuxer->breaks);
    *demuxer = (Demuxer){0};
}
