/* Tells the user how frames were paired, and what looks wrong. */
#include <inttypes.h>

#include "fovea/trace.h"
#include "job/job.h"
#include "util/text.h"

enum {
    MAX_NAMED = 20,       /* events of one kind */
    CONTESTED_SHARE = 16, /* one pair in so many is worth a warning */
};

static void trace_method(Encode *encode)
{
    const Method *method = &encode->method;
    const char *plain = "by index", *content = "";
    if (method->timing.timed && method->timing.trusted)
        plain = "by time";
    else if (method->timing.timed)
        plain = "by index, since the lengths suggest that only the label of the frame rate differs";
    if (method->by_content)
        content = "; the pictures may correct that";
    else if (method->checked)
        content = "; the pictures are checked, but move nothing, as neither input is compressed";
    char text[256];
    fv_format(text, sizeof(text), "is paired %s%s", plain, content);
    fovea_trace(encode->ctx, "pairing", text);
}

/* One line for each run of frames that have no partner. */
static void trace_move(Encode *encode, FoveaSide side, Cause cause)
{
    const char *why = "the pictures match better without them";
    if (cause == CAUSE_GAP)
        why = "the encode's times do not meet the reference's there";
    else if (cause == CAUSE_RATE)
        why = "no frame of the other input has their time";
    char text[256];
    fv_format(text, sizeof(text), "the %s's frames from %" PRId64 " have no partner, since %s",
              side == FOVEA_SIDE_REFERENCE ? "reference" : "encode",
              encode->notices.last[side].index + 1, why);
    fovea_trace(encode->ctx, "pairing", text);
}

void fv_notice_start(const FoveaJob *job, Encode *encode)
{
    encode->notices.last[0].index = job->reference.input.reader.first - 1;
    encode->notices.last[1].index = encode->input.reader.first - 1;
    trace_method(encode);
}

/* At differing rates, frames are left out all the time; one `frame-rate` warning covers those. */
void fv_notice_unpaired(Encode *encode, FoveaSide side, Cause cause, bool held)
{
    PairNotices *notices = &encode->notices;
    const bool converted =
        encode->method.timing.ratio != 1 &&
        (cause == CAUSE_RATE || (cause == CAUSE_GAP && side == FOVEA_SIDE_DISTORTED));
    if (!converted && !notices->unexpected[side])
        trace_move(encode, side, cause);
    notices->converted |= converted;
    notices->unexpected[side] |= !converted;
    notices->held |= held;
}

typedef struct RangeText {
    char text[64];
} RangeText;

static RangeText frames_between(Stamp before, Stamp after)
{
    RangeText range;
    if (after.index - before.index == 2)
        fv_format(range.text, sizeof(range.text), "frame %" PRId64, before.index + 1);
    else
        fv_format(range.text, sizeof(range.text), "frames %" PRId64 " to %" PRId64,
                  before.index + 1, after.index - 1);
    return range;
}

static void notice_gaps(const FoveaJob *job, Encode *encode, const Stamp now[2])
{
    PairNotices *notices = &encode->notices;
    const char *names[2] = {reference_name(job), encode_name(encode)};
    for (int s = 0; s < 2; s++) {
        if (!notices->unexpected[s])
            continue;
        notices->unexpected[s] = false;
        const RangeText range = frames_between(notices->last[s], now[s]);
        if (!encode->pairs)
            fv_encode_warn(encode, "offset", "%s starts later than %s; left out: %s of %s",
                           names[!s], names[s], range.text, names[s]);
        else if (s == 0 && notices->dropped++ < MAX_NAMED)
            fv_encode_warn(encode, "dropped-frame", "%s lacks %s of %s; %s", names[1], range.text,
                           names[0],
                           notices->held ? "its last picture is held and scored there"
                                         : "the frames that follow are in step");
        else if (s == 1 && notices->repeated++ < MAX_NAMED)
            fv_encode_warn(encode, "repeated-frame",
                           "%s has repeated or added %s; the frames that follow are in step",
                           names[1], range.text);
    }
    notices->held = false;
}

void fv_notice_run_up(const FoveaJob *job, Encode *encode, const bool starts_earlier[2],
                      const Stamp opening[2], const Stamp last[2])
{
    for (int s = 0; s < 2; s++)
        encode->notices.unexpected[s] = starts_earlier[s];
    notice_gaps(job, encode, opening);
    for (int s = 0; s < 2; s++)
        encode->notices.last[s] = last[s];
}

static void notice_doubt(const FoveaJob *job, Encode *encode)
{
    if (encode->notices.unsure)
        return;
    encode->notices.unsure = true;
    fv_encode_warn(
        encode, "misaligned",
        "from about pair %" PRId64 ", %s may be out of step with %s, but the evidence is too "
        "weak to act on; if you know of an offset, give --frame_skip_ref or --frame_skip_dist",
        encode->pairs, encode_name(encode), reference_name(job));
}

static void notice_rates(const FoveaJob *job, const Encode *encode)
{
    const Reader *reference = &job->reference.input.reader, *reader = &encode->input.reader;
    if (is_by_index(&encode->method) || rate_ratio(reference, reader) == 1)
        return;
    const char *outcome = "their frames are paired in order";
    if (encode->notices.converted || encode->pairer.timing.trusted)
        outcome = job->missing == FOVEA_MISSING_HOLD && rate_ratio(reference, reader) > 1
                      ? "each picture is scored for as long as it shows"
                      : "only the frames that both have are scored";
    fv_encode_warn(encode, "frame-rate", "%s has %.5g frames a second, but %s has %.5g; %s",
                   reference_name(job), frame_rate(reference), encode_name(encode),
                   frame_rate(reader), outcome);
}

static void notice_contest(const FoveaJob *job, const Encode *encode)
{
    const PairNotices *notices = &encode->notices;
    const FoveaRatio rate = encode->input.reader.info.frame_rate;
    if (notices->converted && notices->contested > 1 &&
        CONTESTED_SHARE * notices->contested >= notices->pairs)
        fv_encode_warn(
            encode, "misaligned",
            "the pictures of %s do not always show which frames of %s its change of "
            "rate kept, so some pairs may be a frame out; if FFmpeg's fps filter made it, "
            "give --filter-ref fps=%d/%d",
            encode_name(encode), reference_name(job), (int)rate.num, (int)rate.den);
}

static void notice_misalignment(const FoveaJob *job, Encode *encode, int64_t pair, int shift)
{
    if (encode->notices.misaligned)
        return;
    encode->notices.misaligned = true;
    pair = whole_run_pair(job, pair);
    if (shift)
        fv_encode_warn(encode, "misaligned",
                       "at pair %" PRId64 ", %s is %d frame%s %s %s, which lowers the scores; "
                       "--align content corrects that",
                       pair, encode_name(encode), abs(shift), abs(shift) == 1 ? "" : "s",
                       shift > 0 ? "ahead of" : "behind", reference_name(job));
    else
        fv_encode_warn(encode, "misaligned",
                       "near pair %" PRId64 ", %s and %s show different things; if one starts much "
                       "later, use --frame_skip_ref or --frame_skip_dist",
                       pair, reference_name(job), encode_name(encode));
}

static void check_block(const FoveaJob *job, Encode *encode)
{
    Check *check = encode->notices.check;
    int shift;
    if (fv_check_block(check, &shift))
        notice_misalignment(job, encode, check->first_pair, shift);
}

static void compare_levels(PairNotices *notices, const Thumb *reference, const Thumb *encode)
{
    if (is_flat(reference) || is_flat(encode))
        return;
    notices->compared++;
    notices->stretched[0] += fv_thumb_is_stretched(reference, encode);
    notices->stretched[1] += fv_thumb_is_stretched(encode, reference);
}

void fv_notice_pair(const FoveaJob *job, Encode *encode, const Frame *reference, const Frame *frame,
                    PathStep step)
{
    PairNotices *notices = &encode->notices;
    const Thumb *ours = &reference->forms[encode->form].thumb, *theirs = &frame->forms->thumb;
    notice_gaps(job, encode, (Stamp[]){reference->stamp, frame->stamp});
    if (step.freezes && notices->repeated++ < MAX_NAMED)
        fv_encode_warn(encode, "repeated-frame",
                       "%s freezes at frame %" PRId64
                       " while %s moves on; it stays in step, so the "
                       "freeze is scored",
                       encode_name(encode), frame->stamp.index, reference_name(job));
    notices->pairs++;
    notices->contested += step.contested;
    if (step.unsure)
        notice_doubt(job, encode);
    if (step.lost)
        notice_misalignment(job, encode, encode->pairs, 0);
    if (notices->check && !notices->misaligned && is_checked(encode->pairs) &&
        fv_check_add(notices->check, encode->pairs, ours, theirs))
        check_block(job, encode);
    if (encode->method.by_content || (notices->check && is_checked(encode->pairs)))
        compare_levels(notices, ours, theirs);
    notices->last[0] = reference->stamp;
    notices->last[1] = frame->stamp;
}

/* The pictures cannot show which of the two inputs has the wrong tag. */
static void notice_levels(const FoveaJob *job, const Encode *encode)
{
    static const char *const flags[2] = {"--filter-ref", "--filter-dis"};
    const char *names[2] = {reference_name(job), encode_name(encode)};
    for (int s = 0; s < 2; s++)
        if (2 * encode->notices.stretched[s] > encode->notices.compared)
            fv_encode_warn(encode, "levels",
                           "%s looks like %s stretched from limited to full range, which distorts "
                           "the scores. If the first lacks its tag for full range, give %s "
                           "setparams=range=full; if the second is wrongly tagged as full, give %s "
                           "setparams=range=limited",
                           names[s], names[!s], flags[s], flags[!s]);
}

void fv_notice_end(const FoveaJob *job, Encode *encode)
{
    PairNotices *notices = &encode->notices;
    if (notices->check)
        check_block(job, encode);
    notice_rates(job, encode);
    notice_contest(job, encode);
    if (encode->pairer.timing.timed)
        fv_name_pairing(encode, encode->pairer.timing.trusted);
    notice_levels(job, encode);
    if (notices->dropped > MAX_NAMED)
        fv_encode_warn(encode, "dropped-frame", "%s lacks frames in %" PRId64 " more places",
                       encode_name(encode), notices->dropped - MAX_NAMED);
    if (notices->repeated > MAX_NAMED)
        fv_encode_warn(encode, "repeated-frame", "%s repeats frames in %" PRId64 " more places",
                       encode_name(encode), notices->repeated - MAX_NAMED);
}
