/* Opens and feeds one of FFmpeg's decoders, and watches it for signs of damage. */
#include "input/ffmpeg/codec.h"

#include <libavutil/avstring.h>
#include <libavutil/imgutils.h>
#include <libavutil/pixdesc.h>
#include <string.h>

#include "input/ffmpeg/lane.h"
#include "util/advice.h"

#ifdef AV_CODEC_FLAG_COPY_OPAQUE
#define FRAME_ID(frame) ((int64_t)(intptr_t)(frame)->opaque)
#else
#define FRAME_ID(frame) ((frame)->reordered_opaque)
#endif

/* The HEVC decoder says nothing when a slice ends too soon, and leaves what the buffer held. So a
 * mark is put in each square of a new picture, which decoding must overwrite. Its samples are valid
 * at every depth. */
enum { MARK_SPACING = 32 };
static const uint8_t MARK[8] = {0xB5, 0x00, 0x2C, 0x01, 0xE3, 0x00, 0x5A, 0x01};

/* Writes the marks or, without `write`, looks for one. They lie in the last block of each square,
 * on a row that the filtering of the block's edges does not reach. */
static bool visit_marks(const AVFrame *frame, bool write)
{
    const int bytes = av_pix_fmt_desc_get(frame->format)->comp[0].step;
    for (int top = 0; top + 8 <= frame->height; top += MARK_SPACING) {
        const int y = FFMIN(top + MARK_SPACING, frame->height) - 4;
        uint8_t *row = frame->data[0] + (ptrdiff_t)y * frame->linesize[0];
        for (int left = 0; left + 8 <= frame->width; left += MARK_SPACING) {
            uint8_t *place =
                row + (ptrdiff_t)(FFMIN(left + MARK_SPACING, frame->width) - 8) * bytes;
            if (write)
                memcpy(place, MARK, sizeof(MARK));
            else if (memcmp(place, MARK, sizeof(MARK)) == 0)
                return true;
        }
    }
    return false;
}

static int watch(Codec *codec, const AVFrame *frame)
{
    visit_marks(frame, true);
    AVFrame *copy = av_frame_clone(frame);
    if (!copy)
        return AVERROR(ENOMEM);
    mutex_lock(&codec->lock);
    int slot = 0;
    while (slot < MAX_WATCHED && codec->watched[slot])
        slot++;
    if (slot < MAX_WATCHED)
        FFSWAP(AVFrame *, codec->watched[slot], copy);
    mutex_unlock(&codec->lock);
    av_frame_free(&copy);
    return 0;
}

int64_t fv_codec_take_unfinished(Codec *codec, int64_t id)
{
    int64_t found = -1;
    mutex_lock(&codec->lock);
    for (int slot = 0; slot < MAX_WATCHED && found < 0; slot++) {
        AVFrame **frame = &codec->watched[slot];
        if (!*frame || FRAME_ID(*frame) > id)
            continue;
        if (visit_marks(*frame, false))
            found = FRAME_ID(*frame);
        av_frame_free(frame);
    }
    mutex_unlock(&codec->lock);
    return found;
}

/* What a decoder leaves unwritten shows an earlier picture, as in a player. Which one must not
 * depend on when buffers are recycled. */
static void fill_with_previous(const Codec *codec, AVFrame *frame)
{
    const AVFrame *previous = codec->previous;
    for (int i = 0; i < AV_NUM_DATA_POINTERS && frame->buf[i]; i++)
        if (i == 0 || !(av_pix_fmt_desc_get(frame->format)->flags & AV_PIX_FMT_FLAG_PAL))
            memset(frame->buf[i]->data, 0, frame->buf[i]->size);
    if (previous->format == frame->format)
        av_frame_copy(frame, previous); /* which does nothing if the picture has shrunk */
}

static int get_buffer(AVCodecContext *context, AVFrame *frame, int flags)
{
    Codec *codec = context->opaque;
    int code = avcodec_default_get_buffer2(context, frame, flags);
    if (code >= 0 && codec->params.conceal)
        fill_with_previous(codec, frame);
    if (code >= 0 && context->codec_id == AV_CODEC_ID_HEVC && !codec->params.hardware &&
        (code = watch(codec, frame)) < 0)
        av_frame_unref(frame);
    if (code == AVERROR(ENOMEM))
        atomic_store(&codec->out_of_memory, true);
    return code;
}

/* Decoders log errors about sound pictures too, so these are the ones that mean damage. */
static bool tells_of_damage(const char *format, va_list args)
{
    static const char *const phrases[] = {
        "concealing",                 /* H.264, MPEG-1 to 4, VC-1 and DV */
        "error while decoding MB",    /* H.264 in fields, which is not concealed */
        "decode_slice_header error",  /* H.264 */
        "Could not find ref with",    /* HEVC */
        "outside the valid range",    /* HEVC's quantiser */
        "mismatching checksum",       /* HEVC */
        "CRC mismatch",               /* FFV1 and PNG */
        "bytestream end mismatching", /* FFV1 */
        "damaged at",                 /* MPEG-2 in fields */
        "slice mismatch",             /* MPEG-2 in fields */
        "error y=",                   /* JPEG */
        "overread %d",                /* JPEG */
    };
    enum { FIRST_NAL_WITHOUT_PICTURE = 32 };
    if (av_strstart(format, "Skipping invalid undecodable NALU: %d", NULL))
        return va_arg(args, int) < FIRST_NAL_WITHOUT_PICTURE;
    for (int i = 0; i < COUNT(phrases); i++)
        if (av_stristr(format, phrases[i]))
            return true;
    return false;
}

void fv_codec_on_log(const AVCodecContext *context, int level, const char *format, va_list args)
{
    if (level <= AV_LOG_INFO && context->get_buffer2 == get_buffer && tells_of_damage(format, args))
        atomic_store(&((Codec *)context->opaque)->logged_damage, true);
}

bool fv_codec_take_logged_damage(Codec *codec)
{
    return atomic_exchange(&codec->logged_damage, false);
}

/* Threads that share a picture finish it before the call returns. They are safe only where no
 * picture is predicted; H.264's, for one, turn its concealment off. */
static bool can_share_pictures(enum AVCodecID id)
{
    return id == AV_CODEC_ID_FFV1 || (avcodec_descriptor_get(id)->props & AV_CODEC_PROP_INTRA_ONLY);
}

FoveaStatus fv_codec_open(Codec *codec, const CodecParams *params, FoveaError *error)
{
    *codec = (Codec){.params = *params, .lock = MUTEX_INIT};
    const AVCodecParameters *declared = params->stream->codecpar;
    const AVCodec *kind = avcodec_find_decoder(declared->codec_id);
    if (!kind)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED,
                       "this FFmpeg has no decoder for %s" ADVICE_ON_FORMATS,
                       avcodec_get_name(declared->codec_id));
    AVCodecContext *context = codec->context = avcodec_alloc_context3(kind);
    if (!context || !(codec->previous = av_frame_alloc()) ||
        avcodec_parameters_to_context(context, declared) < 0)
        return fv_no_memory(error);
    context->opaque = codec;
    context->get_buffer2 = get_buffer;
    context->framerate = (AVRational){0, 1}; /* until the stream itself states one */
    context->pkt_timebase = params->stream->time_base;
    context->thread_count =
        params->frame_threads || can_share_pictures(kind->id) ? params->threads : 1;
    /* Slice threads of the other codecs may report differently from one thread. */
    context->thread_type = params->frame_threads ? FF_THREAD_FRAME : 0;
    if (can_share_pictures(kind->id))
        context->thread_type |= FF_THREAD_SLICE;
    context->err_recognition |= AV_EF_CRCCHECK;
    context->flags |= AV_CODEC_FLAG_UNALIGNED; /* makes a left crop exact */
#ifdef AV_CODEC_FLAG_COPY_OPAQUE
    context->flags |= AV_CODEC_FLAG_COPY_OPAQUE;
#endif
    if (params->no_film_grain)
        context->export_side_data |= AV_CODEC_EXPORT_DATA_FILM_GRAIN;
    if (params->hardware) {
        context->get_format = fv_choose_hardware_format;
        context->extra_hw_frames = 2; /* a lane holds a frame while it decodes the last ones */
        if (!(context->hw_device_ctx = av_buffer_ref(params->hardware)))
            return fv_no_memory(error);
    }
    const int code = avcodec_open2(context, kind, NULL);
    if (code == AVERROR(EAGAIN)) /* a thread's stack */
        return fv_no_memory(error);
    return code < 0 ? av_failure(error, "its decoder cannot start", code) : FOVEA_OK;
}

void fv_codec_close(Codec *codec)
{
    if (!codec->params.stream)
        return;
    avcodec_free_context(&codec->context);
    av_frame_free(&codec->previous);
    for (int slot = 0; slot < MAX_WATCHED; slot++)
        av_frame_free(&codec->watched[slot]);
    mutex_destroy(&codec->lock);
    *codec = (Codec){0};
}

/* Decoders report a failed allocation as invalid data, or conceal it. The caller cleared errno. */
static int detect_lack_of_memory(const Codec *codec, int code)
{
    const bool failed = code < 0 && code != AVERROR(EAGAIN) && code != AVERROR_EOF;
    if (atomic_load(&codec->out_of_memory) ||
        (errno == ENOMEM && (failed || atomic_load(&codec->logged_damage))))
        return AVERROR(ENOMEM);
    return code;
}

int fv_codec_send(Codec *codec, AVPacket *packet, int64_t id)
{
#ifdef AV_CODEC_FLAG_COPY_OPAQUE
    if (packet)
        packet->opaque = (void *)(intptr_t)id; // NOLINT(performance-no-int-to-ptr)
#else
    codec->context->reordered_opaque = id;
#endif
    errno = 0;
    return detect_lack_of_memory(codec, avcodec_send_packet(codec->context, packet));
}

int fv_codec_receive(Codec *codec, AVFrame *frame, int64_t *id)
{
    errno = 0;
    const int code = detect_lack_of_memory(codec, avcodec_receive_frame(codec->context, frame));
    if (code < 0)
        return code;
    *id = FRAME_ID(frame);
    frame->opaque = NULL;
    if (!codec->params.conceal)
        return 0;
    av_frame_unref(codec->previous);
    return av_frame_ref(codec->previous, frame);
}

bool fv_codec_has_film_grain(const Codec *codec, const AVFrame *frame, AVPacket *packet)
{
    if (av_frame_get_side_data(frame, AV_FRAME_DATA_FILM_GRAIN_PARAMS))
        return true;
#if LIBAVCODEC_VERSION_MAJOR < 61
    (void)packet;
    return codec->context->properties & FF_CODEC_PROPERTY_FILM_GRAIN;
#else
    /* Later decoders tell only of grain that they leave out. Asking costs a frame's decoding,
     * which is spent only on the codec that commonly has grain. */
    if (codec->params.no_film_grain || codec->context->codec_id != AV_CODEC_ID_AV1)
        return false;
    const CodecParams params = {codec->params.stream, .threads = 1, .no_film_grain = true};
    Codec plain;
    AVFrame *again = av_frame_alloc();
    int64_t id;
    const bool found = fv_codec_open(&plain, &params, NULL) == FOVEA_OK && again &&
                       fv_codec_send(&plain, packet, 0) >= 0 &&
                       fv_codec_receive(&plain, again, &id) >= 0 &&
                       av_frame_get_side_data(again, AV_FRAME_DATA_FILM_GRAIN_PARAMS);
    av_frame_free(&again);
    fv_codec_close(&plain);
    return found;
#endif
}
