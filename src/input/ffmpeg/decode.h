/* The frames of an input in display order, with one outcome whatever the number of threads.
 *
 * The outcome is defined by a decoder that finishes each packet before it takes the next, because
 * only that shows which packet is damaged. FFmpeg's frame threads are faster, and are used while
 * nothing is wrong. At the first error, decoding goes back to the last key frame and continues
 * without them. */
#ifndef FV_INPUT_FFMPEG_DECODE_H
#define FV_INPUT_FFMPEG_DECODE_H

#include "input/ffmpeg/backlog.h"
#include "input/ffmpeg/codec.h"
#include "input/ffmpeg/cut.h"
#include "input/ffmpeg/ledger.h"

typedef struct Decoding {
    const DecoderParams *params;
    Demuxer demuxer;
    Backlog backlog; /* of a pipe, from the last key frame on */
    Codec codec;
    Ledger ledger;
    AVPacket *packet;
    AVPacket *first_key; /* its data is kept until the first frame is out */
    bool has_film_grain;
    bool ends_damaged;

    int64_t sought;     /* the stamp of the last seek, from which ids count; or AV_NOPTS_VALUE */
    int64_t next_id;    /* of the next packet to send */
    bool sent_metadata; /* the last packet had no picture to lose */
    int input_ended;    /* 0, AVERROR_EOF, or the error that waits until the decoder is drained */

    int64_t key_id;     /* of the last key frame that came out; 0 before any */
    int64_t last_id;    /* of the last frame that came out; -1 before any */
    bool repeating;     /* frames come out a second time, up to that one */
    int fallbacks;      /* how often the frame threads had to be stopped */
    int64_t trouble_id; /* how many packets had been sent at the last of those */

    Cutter cutter;
    bool segments_ended; /* the stream's last frame has come from one */
} Decoding;

/* FOVEA_AGAIN if the format is unknown. It must be closed even if this fails. */
FoveaStatus fv_decoding_open(Decoding *decoding, const DecoderParams *params, FoveaError *error);
/* Gives the next frame that is shown, or FOVEA_END. Damage fails it, unless that is concealed. */
FoveaStatus fv_decoding_next(Decoding *decoding, AVFrame *frame, FrameState *state,
                             FoveaError *error);
/* Moves to a key frame at or before `stamp`. */
bool fv_decoding_seek(Decoding *decoding, int64_t stamp);
void fv_decoding_close(Decoding *decoding);

/* segments.c: another shortcut, in which the frames come from segments that are decoded elsewhere
 * or passed over. fv_decoding_next() continues wherever they leave off. */
/* Whether the input may be cut at all. */
bool fv_decoding_can_cut(const Decoding *decoding);
/* Makes the next segment begin after the last frame that was given. False if there is none. */
bool fv_decoding_start_cutting(Decoding *decoding, int most_frames);
/* A segment with a frame to give, or NULL. It may run beside fv_decoding_accept(). */
Segment *fv_decoding_cut(Decoding *decoding, int most_frames);
/* Takes a segment's next frame as given, and stores its stamp. Segments come in order. */
FrameState fv_decoding_accept(Decoding *decoding, Segment *segment, int64_t *stamp);

#endif
