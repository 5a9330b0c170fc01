/* One of FFmpeg's decoders, with the means to tell that it has met damage.
 *
 * AV_EF_EXPLODE is not among them: with it, decoders refuse sound pictures for a fault in their
 * metadata, and some abort the process. */
#ifndef FV_INPUT_FFMPEG_CODEC_H
#define FV_INPUT_FFMPEG_CODEC_H

#include <stdatomic.h>

#include "input/ffmpeg/internal.h"
#include "os/thread.h"

enum { MAX_WATCHED = 128 };

typedef struct CodecParams {
    const AVStream *stream;
    int threads;
    bool frame_threads; /* faster, but damage cannot then be traced to its packet */
    bool conceal;
    bool no_film_grain;
    AVBufferRef *hardware; /* a device that must do the decoding, or NULL */
} CodecParams;

typedef struct Codec {
    AVCodecContext *context;
    CodecParams params;
    atomic_bool logged_damage; /* since fv_codec_take_logged_damage() */
    atomic_bool out_of_memory;
    AVFrame *previous; /* when concealing, the last frame that came out */

    Mutex lock;                    /* of the rest, which FFmpeg's threads add to */
    AVFrame *watched[MAX_WATCHED]; /* pictures not yet seen to be complete; some are NULL */
} Codec;

/* The codec must be closed even if this fails. */
FoveaStatus fv_codec_open(Codec *codec, const CodecParams *params, FoveaError *error);
/* A zeroed codec is allowed. */
void fv_codec_close(Codec *codec);

/* As avcodec_send_packet(). The packet's frame will have `id`. */
int fv_codec_send(Codec *codec, AVPacket *packet, int64_t id);
/* As avcodec_receive_frame(). */
int fv_codec_receive(Codec *codec, AVFrame *frame, int64_t *id);
/* Whether the decoder has marked a frame as damaged. */
static inline bool fv_frame_is_flagged(const AVFrame *frame)
{
    return frame->decode_error_flags || (frame->flags & AV_FRAME_FLAG_CORRUPT);
}

/* Whether the decoder has logged damage since the last call. */
bool fv_codec_take_logged_damage(Codec *codec);
/* Finds a packet up to `id`, whose frame has come out, that left part of its picture unwritten.
 * Each is given once; -1 if there is none. */
int64_t fv_codec_take_unfinished(Codec *codec, int64_t id);
/* Whether the stream has film grain. `packet` is the one of its first frame. */
bool fv_codec_has_film_grain(const Codec *codec, const AVFrame *frame, AVPacket *packet);

/* Takes the log's messages about any decoder. */
void fv_codec_on_log(const AVCodecContext *context, int level, const char *format, va_list args);

#endif
