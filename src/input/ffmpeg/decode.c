/* Drives a demuxer, a codec and a ledger, to give an input's frames. */
#include "input/ffmpeg/decode.h"

#include <string.h>

enum {
    MAX_FALLBACKS = 2,     /* the first may be for the start of a cut stream */
    MAX_IDLE_ERRORS = 100, /* of a decoder that takes no packet meanwhile */
    MAX_BACKLOG_BYTES = 256 << 20,
};

static bool is_pipe(const Decoding *decoding)
{
    return decoding->params->files.main.size < 0;
}

/* Frame threads report some damage only in the log, so that must be ours. When concealing, a
 * picture may depend on any before it, so going back to a key frame would change the result. */
static bool can_use_frame_threads(const Decoding *decoding)
{
    const DecoderParams *params = decoding->params;
    return params->threads > 1 && fv_log_is_taken() && !params->conceal &&
           decoding->fallbacks < MAX_FALLBACKS;
}

static FoveaStatus open_codec(Decoding *decoding, bool frame_threads, FoveaError *error)
{
    const DecoderParams *params = decoding->params;
    const CodecParams wanted = {decoding->demuxer.stream, params->threads, frame_threads,
                                params->conceal, params->no_film_grain};
    fv_codec_close(&decoding->codec);
    decoding->input_ended = 0;
    decoding->next_id = decoding->key_id;
    return fv_codec_open(&decoding->codec, &wanted, error);
}

static FoveaStatus begin(Decoding *decoding, FoveaError *error)
{
    fv_ledger_init(&decoding->ledger, decoding->demuxer.stream->codecpar->codec_id);
    decoding->key_id = 0;
    decoding->last_id = -1;
    decoding->repeating = false;
    decoding->fallbacks = 0;
    decoding->segments_ended = false;
    return open_codec(decoding, can_use_frame_threads(decoding), error);
}

/* A packet that is passed over may bring the parameters of those that follow. */
static FoveaStatus keep_new_extradata(AVCodecParameters *stream, const AVPacket *packet,
                                      FoveaError *error)
{
    size_t size;
    const uint8_t *data = av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, &size);
    if (!data)
        return FOVEA_OK;
    uint8_t *copy = av_mallocz(size + AV_INPUT_BUFFER_PADDING_SIZE);
    if (!copy)
        return fv_no_memory(error);
    av_free(stream->extradata);
    stream->extradata = memcpy(copy, data, size);
    stream->extradata_size = (int)size;
    return FOVEA_OK;
}

/* Brings a file back to the last key frame's packet, by counting, since few containers seek
 * exactly. */
static FoveaStatus rewind_file(Decoding *decoding, FoveaError *error)
{
    Demuxer *demuxer = &decoding->demuxer;
    bool found;
    if (decoding->sought == AV_NOPTS_VALUE) {
        fv_demuxer_close(demuxer);
        const FoveaStatus status = fv_demuxer_open(demuxer, decoding->params, error);
        TRY(status);
        found = status == FOVEA_OK;
    } else {
        found = fv_demuxer_seek(demuxer, decoding->sought);
    }
    for (int64_t id = 0; id < decoding->key_id && found; id++) {
        found = fv_demuxer_read(demuxer, decoding->packet) >= 0;
        if (found)
            TRY(keep_new_extradata(demuxer->stream->codecpar, decoding->packet, error));
        av_packet_unref(decoding->packet);
    }
    return found ? FOVEA_OK : fv_fail(error, FOVEA_ERR_DATA, "has changed since it was opened");
}

/* Starts a new decoder at the last key frame. */
static FoveaStatus go_back(Decoding *decoding, bool frame_threads, FoveaError *error)
{
    fv_codec_close(&decoding->codec);
    if (!is_pipe(decoding))
        TRY(rewind_file(decoding, error));
    decoding->repeating = decoding->last_id >= 0;
    if (!decoding->repeating)
        fv_ledger_init(&decoding->ledger, decoding->ledger.codec);
    return open_codec(decoding, frame_threads, error);
}

static FoveaStatus stop_frame_threads(Decoding *decoding, FoveaError *error)
{
    decoding->fallbacks++;
    decoding->trouble_id = decoding->next_id;
    return go_back(decoding, false, error);
}

/* Whether the trouble proved harmless, and a key frame after it has just come out. */
static bool may_resume_frame_threads(Decoding *decoding)
{
    return !decoding->codec.params.frame_threads && can_use_frame_threads(decoding) &&
           !decoding->repeating && decoding->last_id == decoding->key_id &&
           decoding->key_id >= decoding->trouble_id &&
           !fv_ledger_has_unreported_damage(&decoding->ledger);
}

static int read_packet(Decoding *decoding)
{
    if (!is_pipe(decoding))
        return fv_demuxer_read(&decoding->demuxer, decoding->packet);
    const bool keep = can_use_frame_threads(decoding);
    fv_backlog_drop_before(&decoding->backlog, keep ? decoding->key_id : decoding->next_id);
    return fv_backlog_read(&decoding->backlog, &decoding->demuxer, decoding->next_id, keep,
                           decoding->packet);
}

/* Sends one packet, or starts the draining. */
static int send_packet(Decoding *decoding)
{
    AVPacket *packet = decoding->packet;
    Ledger *ledger = &decoding->ledger;
    if (decoding->input_ended)
        return AVERROR_EOF;
    if ((decoding->input_ended = read_packet(decoding)))
        return fv_codec_send(&decoding->codec, NULL, decoding->next_id);
    const int64_t id = decoding->next_id++;
    decoding->sent_metadata = fv_has_only_metadata(decoding->demuxer.stream->codecpar, packet);
    int code = 0;
    if ((packet->flags & AV_PKT_FLAG_CORRUPT) && decoding->codec.params.frame_threads)
        code = AVERROR_INVALIDDATA;
    else if (id == ledger->count)
        fv_ledger_add(ledger, packet);
    if (code >= 0 && id == ledger->first_key && !ledger->started && !decoding->first_key->data)
        code = av_packet_ref(decoding->first_key, packet);
    /* The ledger must see hidden frames too. An empty packet would start the draining. */
    packet->flags &= ~AV_PKT_FLAG_DISCARD;
    if (code >= 0 && packet->size)
        code = fv_codec_send(&decoding->codec, packet, id);
    av_packet_unref(packet);
    return code;
}

/* Gives the decoder's next frame, or FOVEA_END, and enters any damage on the way in the ledger. */
static FoveaStatus receive_frame(Decoding *decoding, AVFrame *frame, int64_t *id, FoveaError *error)
{
    Codec *codec = &decoding->codec;
    for (int idle_errors = 0; idle_errors < MAX_IDLE_ERRORS;) {
        int code = fv_codec_receive(codec, frame, id);
        const bool received = code >= 0;
        idle_errors++;
        if (code == AVERROR(EAGAIN)) {
            code = send_packet(decoding);
            idle_errors = 0;
        }
        const bool trouble =
            fv_codec_take_logged_damage(codec) || (code < 0 && code != AVERROR_EOF);
        if (codec->params.frame_threads && (trouble || (received && fv_frame_is_flagged(frame)))) {
            av_frame_unref(frame);
            TRY(stop_frame_threads(decoding, error));
            continue;
        }
        if (code == AVERROR(ENOMEM))
            return fv_no_memory(error);
        if (trouble && !decoding->repeating && !decoding->sent_metadata)
            fv_ledger_mark_damaged(&decoding->ledger, decoding->next_id - 1);
        if (received)
            return FOVEA_OK;
        if (code == AVERROR_EOF)
            return FOVEA_END;
    }
    return fv_fail(error, FOVEA_ERR_DATA, "the decoder has stopped");
}

static FoveaStatus refuse_damage(FoveaError *error)
{
    return fv_fail(error, FOVEA_ERR_DATA,
                   "the stream is corrupt or truncated; --conceal scores what a player would show");
}

static FoveaStatus finish(Decoding *decoding, FoveaError *error)
{
    const int code = decoding->input_ended;
    if (code == AVERROR(EPERM) && decoding->demuxer.segment_failed)
        return fv_fail(error, FOVEA_ERR_DATA, UNREADABLE_SEGMENTS);
    if (code != AVERROR_EOF && code != AVERROR_INVALIDDATA)
        return av_failure(error, "cannot be read further", code);
    const bool damaged =
        code == AVERROR_INVALIDDATA || fv_ledger_has_unreported_damage(&decoding->ledger);
    if (!decoding->ledger.started && is_pipe(decoding) &&
        strcmp(decoding->demuxer.container, "mov") == 0)
        return fv_fail(error, FOVEA_ERR_DATA,
                       "no frame can be decoded; an MP4 or MOV whose index is at its end cannot be "
                       "read from a pipe, so name the file, or write it with -movflags faststart");
    if (!decoding->ledger.started)
        return fv_fail(error, FOVEA_ERR_DATA, "no frame can be decoded%s",
                       damaged ? "; the stream is corrupt or truncated" : "");
    if (decoding->repeating || (damaged && !decoding->params->conceal))
        return refuse_damage(error);
    decoding->ends_damaged = damaged;
    return FOVEA_END;
}

static FrameState judge(Decoding *decoding, const AVFrame *frame, int64_t id)
{
    Ledger *ledger = &decoding->ledger;
    for (int64_t unfinished; (unfinished = fv_codec_take_unfinished(&decoding->codec, id)) >= 0;)
        if (!decoding->repeating)
            fv_ledger_mark_damaged(ledger, unfinished);
    if (decoding->repeating) {
        decoding->repeating = id != decoding->last_id;
        return (FrameState){.shown = false};
    }
    if (fv_frame_is_flagged(frame))
        fv_ledger_mark_damaged(ledger, id);
    const FrameState state = fv_ledger_judge(ledger, frame->pict_type == AV_PICTURE_TYPE_I, id);
    if (ledger->started && decoding->first_key->data) {
        decoding->has_film_grain =
            fv_codec_has_film_grain(&decoding->codec, frame, decoding->first_key);
        av_packet_unref(decoding->first_key);
    }
    if (ledger->started)
        decoding->last_id = id;
    if (state.key)
        decoding->key_id = id;
    return state;
}

FoveaStatus fv_decoding_next(Decoding *decoding, AVFrame *frame, FrameState *state,
                             FoveaError *error)
{
    if (decoding->backlog.bytes > MAX_BACKLOG_BYTES) {
        decoding->fallbacks = MAX_FALLBACKS;
        if (decoding->codec.params.frame_threads)
            TRY(go_back(decoding, false, error));
    }
    if (decoding->segments_ended) {
        decoding->input_ended = AVERROR_EOF;
        return finish(decoding, error);
    }
    if (!decoding->codec.context) /* segments have stood in for it */
        TRY(go_back(decoding, can_use_frame_threads(decoding), error));
    else if (may_resume_frame_threads(decoding))
        TRY(go_back(decoding, true, error));
    do {
        int64_t id;
        const FoveaStatus status = receive_frame(decoding, frame, &id, error);
        TRY(status);
        if (status == FOVEA_END)
            return finish(decoding, error);
        *state = judge(decoding, frame, id);
    } while (!state->shown);
    return state->damaged && !decoding->params->conceal ? refuse_damage(error) : FOVEA_OK;
}

FoveaStatus fv_decoding_open(Decoding *decoding, const DecoderParams *params, FoveaError *error)
{
    *decoding = (Decoding){.params = params, .sought = AV_NOPTS_VALUE};
    if (!(decoding->packet = av_packet_alloc()) || !(decoding->first_key = av_packet_alloc()))
        return fv_no_memory(error);
    const FoveaStatus status = fv_demuxer_open(&decoding->demuxer, params, error);
    return status == FOVEA_OK ? begin(decoding, error) : status;
}

bool fv_decoding_seek(Decoding *decoding, int64_t stamp)
{
    decoding->sought = stamp;
    return !is_pipe(decoding) && decoding->demuxer.stream &&
           fv_demuxer_seek(&decoding->demuxer, stamp) && begin(decoding, NULL) == FOVEA_OK;
}

void fv_decoding_close(Decoding *decoding)
{
    fv_cutter_close(&decoding->cutter);
    fv_codec_close(&decoding->codec);
    fv_demuxer_close(&decoding->demuxer);
    fv_backlog_free(&decoding->backlog);
    av_packet_free(&decoding->packet);
    av_packet_free(&decoding->first_key);
}
