/* The packets of an input's main video track, in the order of decoding. */
#ifndef FV_INPUT_FFMPEG_DEMUX_H
#define FV_INPUT_FFMPEG_DEMUX_H

#include "input/ffmpeg/internal.h"

/* An FFmpeg without the protocol for a segment refuses it before the host can say why. */
#define UNREADABLE_SEGMENTS                                                                        \
    "the playlist's segments cannot be read as local media files; it may not name a URL or an "    \
    "encrypted segment"

typedef struct Demuxer {
    const DecoderParams *params;
    AVIOContext *io;
    AVFormatContext *format;
    AVStream *stream;
    char container[32];
    int video_tracks;

    /* The rest is the state of reading. */
    int64_t packets;     /* that have been given out */
    AVPacket *ahead;     /* the next packet, where one is looked ahead at */
    int ahead_code;      /* what reading it gave; AVERROR(EAGAIN) if it has not been read */
    bool ahead_flagged;  /* as corrupt, by the transport stream's demuxer */
    int64_t data_end;    /* where the last packet ended */
    int64_t skipped_at;  /* where Matroska's demuxer stepped over damage; INT64_MAX if nowhere */
    bool segment_failed; /* a playlist names something that cannot be opened */
    struct ContinuityBreak *breaks;
    size_t break_count;
} Demuxer;

/* demux.c */
/* FOVEA_AGAIN if the format is unknown. The demuxer must be closed even if this fails. */
FoveaStatus fv_demuxer_open(Demuxer *demuxer, const DecoderParams *params, FoveaError *error);
/* Fills in what the container declares. */
void fv_demuxer_summarise(const Demuxer *demuxer, VideoSummary *summary);
/* Whether the input is a picture file, or several. */
bool fv_demuxer_has_stills(const Demuxer *demuxer);
void fv_demuxer_close(Demuxer *demuxer);

/* packets.c */
/* As av_read_frame(). AV_PKT_FLAG_CORRUPT marks a packet that is damaged or follows lost ones, and
 * AVERROR_INVALIDDATA an end that comes too soon. */
int fv_demuxer_read(Demuxer *demuxer, AVPacket *packet);
/* Moves to a key frame at or before `stamp`. */
bool fv_demuxer_seek(Demuxer *demuxer, int64_t stamp);
/* The LogListener for any call on the demuxer's format. */
void fv_demuxer_on_log(void *demuxer, void *object, int level, const char *format, va_list args);

/* nal.c */
/* What a packet's one picture means for cutting the stream. */
typedef enum PictureKind {
    PICTURE_UNKNOWN,    /* it has none, or one of a rare kind */
    PICTURE_CLOSED_KEY, /* nothing from it on refers to anything before it */
    PICTURE_OPEN_KEY,   /* only the leading pictures that follow it do */
    PICTURE_LEADING,    /* it follows a key frame, but is shown before it */
    PICTURE_PLAIN,
} PictureKind;

/* Also counts the parameter sets that the packet carries. */
PictureKind fv_picture_kind(const AVCodecParameters *stream, const AVPacket *packet,
                            int *parameter_sets);
/* Whether it is H.264 without a picture, which is an error to its decoder. */
bool fv_has_only_metadata(const AVCodecParameters *stream, const AVPacket *packet);
/* Whether an H.264 or HEVC slice has a run of zeros, such as a bad sector leaves. Both standards
 * forbid that, yet their decoders often make a picture of it. */
bool fv_has_zeroed_slice(const AVCodecParameters *stream, const AVPacket *packet);

/* track.c: sets `stream` and `video_tracks`. */
FoveaStatus fv_choose_track(Demuxer *demuxer, FoveaError *error);

/* io.c */
/* NULL if memory runs out. */
AVIOContext *fv_io_open(const ByteSource *source);
void fv_io_close(AVIOContext **io);
/* Lets `format`, whose `opaque` is a Demuxer, reach nothing but what a playlist may. */
bool fv_io_confine(AVFormatContext *format);

#endif
