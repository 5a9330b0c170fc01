/* Judges each decoded frame by the packets that came before it. */
#include "input/ffmpeg/ledger.h"

static PacketRecord *record_of(Ledger *ledger, int64_t id)
{
    return &ledger->records[id % LEDGER_PACKETS];
}

static int64_t oldest_id(const Ledger *ledger)
{
    return FFMAX(0, ledger->count - LEDGER_PACKETS);
}

static bool is_unreported(const PacketRecord *record)
{
    return record->damaged && !record->reported;
}

void fv_ledger_init(Ledger *ledger, enum AVCodecID codec)
{
    *ledger = (Ledger){.codec = codec, .first_key = INT64_MAX};
}

void fv_ledger_add(Ledger *ledger, const AVPacket *packet)
{
    const int64_t id = ledger->count++;
    PacketRecord *record = record_of(ledger, id);
    ledger->loss_unreported |= is_unreported(record) && id - LEDGER_PACKETS >= ledger->first_key;
    const bool hidden = packet->flags & AV_PKT_FLAG_DISCARD;
    *record = (PacketRecord){
        .pts = packet->pts,
        .uncounted_bytes = hidden ? 0 : packet->size,
        .key = packet->flags & AV_PKT_FLAG_KEY,
        .hidden = hidden,
        .damaged = packet->flags & AV_PKT_FLAG_CORRUPT,
    };
    if (record->key)
        ledger->first_key = FFMIN(ledger->first_key, id);
}

void fv_ledger_mark_damaged(Ledger *ledger, int64_t id)
{
    if (id >= oldest_id(ledger) && id < ledger->count)
        record_of(ledger, id)->damaged = true;
}

bool fv_ledger_has_unreported_damage(Ledger *ledger)
{
    bool unreported = ledger->loss_unreported;
    for (int64_t id = oldest_id(ledger); id < ledger->count; id++)
        unreported |= is_unreported(record_of(ledger, id));
    return unreported;
}

/* False if either time is unknown. */
static bool is_shown_after(const PacketRecord *a, const PacketRecord *b)
{
    return a->pts != AV_NOPTS_VALUE && b->pts != AV_NOPTS_VALUE && a->pts > b->pts;
}

/* Most decoders make up the references that a stream's first pictures lack. */
static bool can_start_at(const Ledger *ledger, const PacketRecord *record, bool intra)
{
    if (record->key || ledger->first_key == 0)
        return true;
    if (ledger->codec == AV_CODEC_ID_H264) /* which withholds what it cannot rebuild */
        return true;
    return intra && ledger->codec != AV_CODEC_ID_HEVC;
}

/* A stream that was cut out of a longer one begins with pictures that refer to what is gone: those
 * before its first key frame, those that follow it but are shown before it, and those of a gradual
 * refresh. They are neither damage nor part of the bitrate. */
static void start_at(Ledger *ledger, int64_t first_shown, bool intra)
{
    const PacketRecord *shown = record_of(ledger, first_shown);
    /* If a later key frame is the first to come out, the first one was lost. */
    if (!intra)
        ledger->loss_unreported = false;
    else if (ledger->first_key < first_shown && ledger->first_key >= oldest_id(ledger))
        ledger->loss_unreported |= record_of(ledger, ledger->first_key)->damaged;
    for (int64_t id = oldest_id(ledger); id < ledger->count; id++) {
        PacketRecord *record = record_of(ledger, id);
        const bool shown_before = is_shown_after(shown, record);
        if (id > first_shown && (record->key || is_shown_after(record, shown)))
            break;
        if (id == first_shown || (id >= ledger->first_key && is_shown_after(record, shown)))
            continue;
        if (shown_before || id < ledger->first_key)
            record->uncounted_bytes = 0;
        record->reported = record->damaged;
    }
    ledger->started = true;
}

/* A frame's size is that of its own packet and of earlier ones that give no frame, such as second
 * fields. */
static int64_t take_bytes(Ledger *ledger, int64_t frame_id)
{
    enum { REACH = 32 }; /* of reordering, in packets */
    const PacketRecord *own = record_of(ledger, frame_id);
    int64_t bytes = 0;
    for (int64_t id = FFMAX(oldest_id(ledger), frame_id - 2 * REACH); id <= frame_id; id++) {
        PacketRecord *record = record_of(ledger, id);
        if (id < frame_id - REACH || !is_shown_after(record, own)) {
            bytes += record->uncounted_bytes;
            record->uncounted_bytes = 0;
        }
    }
    return bytes;
}

/* Whether there is new damage in a packet that the frame may be predicted from, or in one whose
 * frame should have come before it. */
static bool take_damage_before(Ledger *ledger, int64_t frame_id)
{
    const PacketRecord *own = record_of(ledger, frame_id);
    bool found = ledger->loss_unreported;
    ledger->loss_unreported = false;
    for (int64_t id = oldest_id(ledger); id < ledger->count; id++) {
        PacketRecord *record = record_of(ledger, id);
        if (is_unreported(record) && (id <= frame_id || !is_shown_after(record, own))) {
            record->reported = true;
            found = true;
            if (record->pts == AV_NOPTS_VALUE)
                ledger->untimed_damage = id;
        }
    }
    return found;
}

FrameState fv_ledger_judge(Ledger *ledger, bool intra, int64_t id)
{
    assert(ledger->count > 0);
    id = av_clip64(id, oldest_id(ledger), ledger->count - 1);
    const PacketRecord *own = record_of(ledger, id);
    if (!ledger->started && !can_start_at(ledger, own, intra))
        return (FrameState){.shown = false};
    if (!ledger->started)
        start_at(ledger, id, intra);
    const bool key = own->key && intra;
    const bool new_damage = take_damage_before(ledger, id);
    /* Damage without a time is reported early, perhaps before a key frame that it follows. */
    const bool fresh_start = key && id >= ledger->untimed_damage;
    ledger->damaged_since_key =
        own->damaged || (!fresh_start && (ledger->damaged_since_key || new_damage));
    return (FrameState){
        .shown = !own->hidden,
        .damaged = ledger->damaged_since_key || new_damage,
        .key = key,
        .bytes = own->hidden ? 0 : take_bytes(ledger, id),
    };
}
