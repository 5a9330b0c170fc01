/* Keeps account of the packets that a decoder has been sent, to say of each frame that comes out
 * whether it is to be shown, whether damage has reached it, and its coded size. It decodes nothing.
 * A packet's id is its number in the order of decoding. */
#ifndef FV_INPUT_FFMPEG_LEDGER_H
#define FV_INPUT_FFMPEG_LEDGER_H

#include "input/ffmpeg/internal.h"

enum { LEDGER_PACKETS = 256 }; /* far more than lie between a packet and its frame */

typedef struct PacketRecord {
    int64_t pts;
    int uncounted_bytes; /* not yet added to any frame's size */
    bool key;            /* as the container or the parser says */
    bool hidden;         /* by an edit list */
    bool damaged;        /* as the container or the decoder says */
    bool reported;       /* a frame has been marked for its damage, or none need be */
} PacketRecord;

typedef struct Ledger {
    PacketRecord records[LEDGER_PACKETS]; /* of the last ids */
    enum AVCodecID codec;
    int64_t count;          /* of packets */
    int64_t first_key;      /* INT64_MAX before there is one */
    bool started;           /* a frame has been accepted */
    bool damaged_since_key; /* there has been damage since the last key frame */
    int64_t untimed_damage; /* the last packet without a time whose damage has been reported */
    bool loss_unreported;   /* no frame has been marked for damage that is not in `records` */
} Ledger;

typedef struct FrameState {
    bool shown;
    bool damaged;
    bool key; /* decoding could begin with its packet, and would give it and all that follow */
    int64_t bytes;
} FrameState;

void fv_ledger_init(Ledger *ledger, enum AVCodecID codec);
/* Its id is `count`. */
void fv_ledger_add(Ledger *ledger, const AVPacket *packet);
void fv_ledger_mark_damaged(Ledger *ledger, int64_t id);
/* For each frame, as it comes out. Damage up to its packet must have been marked. */
FrameState fv_ledger_judge(Ledger *ledger, bool intra, int64_t id);
/* Whether there is damage that no frame has been marked for. */
bool fv_ledger_has_unreported_damage(Ledger *ledger);

#endif
