/* Taking one encode past each frame of the reference: scoring, holding or leaving out frames as
 * the pairer says, and recording the coverage. */
#include <inttypes.h>
#include <math.h>

#include "job/job.h"

enum { LEAST_COUNTED = 256 }; /* frames that are read, after the last pair, just to count them */

FoveaStatus fv_context_failed(const Encode *encode, FoveaStatus status, FoveaError *error)
{
    return fv_fail(error, status, "%s: %s", encode_name(encode), fovea_error(encode->ctx));
}

/* Adds frames to a set of the coverage, unless they lie before the job's range. A frame between two
 * pairs belongs to the range that has the later pair. */
static FoveaStatus record(Encode *encode, FoveaFrameSet *set, int64_t first, int64_t last,
                          FoveaError *error)
{
    if (!encode->before_start && encode->pairs >= encode->unscored_pairs &&
        !fv_frame_set_add(set, first, last))
        return fv_no_memory(error);
    FoveaCoverage *coverage = &encode->coverage;
    coverage->reference_frames = coverage->covered_frames + coverage->missing.count;
    return FOVEA_OK;
}

/* FOVEA_AGAIN if the pair lies before the job's range. */
static FoveaStatus send_pair(const FoveaJob *job, Encode *encode, Frame *reference, Frame *frame,
                             FoveaError *error)
{
    encode->unscored_pairs += encode->before_start;
    /* `opening` is where the range would begin if `first_pair` were 0. */
    const int64_t skipped = job->by_index ? job->first_pair : 0;
    if (encode->pairs == encode->unscored_pairs - (job->first_pair - skipped)) {
        encode->opening[FOVEA_SIDE_REFERENCE] = reference->stamp.index - skipped;
        encode->opening[FOVEA_SIDE_DISTORTED] = frame->stamp.index - skipped;
    }
    if (encode->pairs++ < encode->unscored_pairs)
        return FOVEA_AGAIN;
    if (!fv_history_add(&encode->history, (Stamp[]){reference->stamp, frame->stamp}))
        return fv_no_memory(error);
    TRY(fv_send_frames(job, encode, reference, frame, error));
    encode->coverage.covered_frames++;
    encode->coverage.reference_frames++;
    return FOVEA_OK;
}

static FoveaStatus hold(const FoveaJob *job, Encode *encode, Frame *reference, FoveaError *error)
{
    const int64_t index = reference->stamp.index;
    TRY(record(encode, &encode->coverage.held, index, index, error));
    return send_pair(job, encode, reference, fv_window_at(&encode->input.window, -1), error);
}

static FoveaStatus pass_over(const FoveaJob *job, Encode *encode, Frame *reference, Cause cause,
                             FoveaError *error)
{
    const bool held = encode->pairs && is_held(job, cause);
    fv_notice_unpaired(encode, FOVEA_SIDE_REFERENCE, cause, held);
    if (held)
        return hold(job, encode, reference, error);
    const int64_t index = reference->stamp.index;
    TRY(record(encode, &encode->coverage.missing, index, index, error));
    return FOVEA_AGAIN;
}

static FoveaStatus advance(Encode *encode, FoveaError *error)
{
    if (encode->lookahead && !fv_lookahead_advance(encode->lookahead))
        return fv_no_memory(error);
    fv_window_advance(&encode->input.window);
    return FOVEA_OK;
}

/* At a lower rate, the encode's last frame is still showing for a few of the reference's. */
static bool is_still_showing(const Encode *encode, const Frame *reference)
{
    const Timing *timing = &encode->pairer.timing;
    return encode->pairs && timing->trusted && timing->ratio > 1 &&
           reference->stamp.time <
               encode->notices.last[0].time + timing->ratio * timing->period - SAME_TIME;
}

/* The index after an input's last frame before `end_time`. Reading on to the end of a long input
 * would take too long, and a pipe need have no end, so there a stated length or a lower bound has
 * to do. */
static int64_t count_frames(const FoveaJob *job, Input *input, double end_time, int64_t scored)
{
    const Reader *reader = &input->reader;
    Window *window = &input->window;
    int64_t allowed = LEAST_COUNTED;
    if (job->as_is || !scored || (!reader->plugin && reader->info.frames))
        allowed = 0;
    else if (!reader->info.frames)
        allowed += 10 * scored;
    for (const Frame *frame; allowed && (frame = fv_window_at(window, 0)); allowed--) {
        if (frame->stamp.time >= end_time)
            return frame->stamp.index;
        fv_window_advance(window);
    }
    const int64_t seen = reader->first + window->end;
    if (window->status == FOVEA_END && !isfinite(end_time))
        return seen;
    const double stated = fmax((double)reader->info.frames, (double)seen);
    return (int64_t)fmin(stated, ceil(end_time * frame_rate(reader))); /* which may be NAN */
}

/* At differing rates, the last frames of the two inputs need not fall together. */
static void notice_length(const FoveaJob *job, Encode *encode, FoveaSide longer, int64_t spare)
{
    const Timing *timing = &encode->pairer.timing;
    double allowed = 0;
    if (timing->trusted && timing->ratio != 1)
        allowed = 2 * fmax(longer == FOVEA_SIDE_REFERENCE ? timing->ratio : 1 / timing->ratio, 1);
    const char *names[2] = {reference_name(job), encode_name(encode)};
    if (spare && spare <= MOST_SPARE && fv_pairer_is_unconfirmed(&encode->pairer))
        fv_encode_warn(encode, "misaligned",
                       "%s is %" PRId64
                       " frame%s longer than %s, and the pictures do not show where; if it starts "
                       "earlier, give --frame_skip_%s %" PRId64,
                       names[longer], spare, spare == 1 ? "" : "s", names[!longer],
                       longer == FOVEA_SIDE_REFERENCE ? "ref" : "dist", spare);
    if ((double)spare > allowed)
        fv_encode_warn(encode, "length",
                       "%s ends before %s does; only the first %" PRId64 " frames are scored",
                       names[!longer], names[longer], whole_run_pair(job, encode->pairs));
}

static FoveaStatus no_frame_left(const FoveaJob *job, const Encode *encode, const Input *shorter,
                                 FoveaError *error)
{
    if (job->start > 0 || isfinite(job->end))
        return fv_fail(error, FOVEA_ERR_DATA, "%s: has no frame within the start and duration",
                       name_of(shorter));
    return fv_fail(error, FOVEA_ERR_DATA, "%s: no frame is left after skipping %" PRId64,
                   name_of(shorter),
                   shorter->reader.info.skip + whole_run_pair(job, encode->pairs));
}

static FoveaStatus end_with_reference(FoveaJob *job, Encode *encode, FoveaError *error)
{
    Window *window = &encode->input.window;
    const Frame *frame = fv_window_at(window, 0);
    if (!frame)
        TRY(fv_window_ending(window, error));
    if (!encode->history.pairs)
        return no_frame_left(job, encode, &job->reference.input, error);
    if (frame) {
        const int64_t first = frame->stamp.index;
        const int64_t end = count_frames(job, &encode->input, INFINITY, encode->pairs);
        TRY(record(encode, &encode->coverage.extra, first, end - 1, error));
        notice_length(job, encode, FOVEA_SIDE_DISTORTED, end - first);
    }
    return FOVEA_END;
}

static FoveaStatus offer(FoveaJob *job, Encode *encode, Frame *reference, FoveaError *error)
{
    Window *window = &encode->input.window;
    for (Frame *frame; (frame = fv_window_at(window, 0));) {
        if (frame->stamp.index < encode->resumes_at[FOVEA_SIDE_DISTORTED]) {
            TRY(advance(encode, error));
            continue;
        }
        PathStep step = {STEP_PAIR};
        if (encode->lookahead && fv_pairer_next(&encode->pairer, &step) < 0)
            return fv_no_memory(error);
        if (step.kind == STEP_MISSING)
            return pass_over(job, encode, reference, step.cause, error);
        if (step.kind == STEP_PAIR) {
            fv_notice_pair(job, encode, reference, frame, step);
            fv_notice_formats(job, encode, reference, frame);
            const FoveaStatus status = send_pair(job, encode, reference, frame, error);
            TRY(status);
            TRY(advance(encode, error));
            return status;
        }
        fv_notice_unpaired(encode, FOVEA_SIDE_DISTORTED, step.cause, false);
        TRY(record(encode, &encode->coverage.extra, frame->stamp.index, frame->stamp.index, error));
        TRY(advance(encode, error));
    }
    TRY(fv_window_ending(window, error));
    if (job->missing == FOVEA_MISSING_HOLD && is_still_showing(encode, reference))
        return hold(job, encode, reference, error);
    return encode->history.pairs ? FOVEA_END : no_frame_left(job, encode, &encode->input, error);
}

FoveaStatus fv_offer_frame(FoveaJob *job, Encode *encode, Frame *reference, FoveaError *error)
{
    if (!reference)
        return end_with_reference(job, encode, error);
    if (reference->stamp.index < encode->resumes_at[FOVEA_SIDE_REFERENCE])
        return FOVEA_AGAIN;
    if (reference->stamp.time >= job->end)
        return encode->history.pairs ? FOVEA_END
                                     : no_frame_left(job, encode, &job->reference.input, error);
    encode->before_start = reference->stamp.time < job->start;
    const FoveaStatus status = offer(job, encode, reference, error);
    if (status < 0 || status == FOVEA_END) {
        encode->ends_early = true;
        encode->first_unreached = reference->stamp.index;
    }
    return status;
}

FoveaStatus fv_record_early_ends(FoveaJob *job, FoveaError *error)
{
    int64_t most_scored = 0;
    for (int e = 0; e < job->encode_count; e++) {
        const Encode *encode = &job->encodes[e];
        if (encode->ends_early && encode->status == FOVEA_OK && encode->pairs > most_scored)
            most_scored = encode->pairs;
    }
    Input *reference = &job->reference.input;
    const int64_t end = count_frames(job, reference, job->end, most_scored);
    for (int e = 0; e < job->encode_count; e++) {
        Encode *encode = &job->encodes[e];
        if (!encode->ends_early)
            continue;
        const int64_t first = encode->first_unreached;
        const int64_t wanted = job->frame_limit - encode->history.pairs;
        const int64_t spare = end - first < wanted ? end - first : wanted;
        TRY(record(encode, &encode->coverage.missing, first, first + spare - 1, error));
        if (encode->status == FOVEA_OK)
            notice_length(job, encode, FOVEA_SIDE_REFERENCE, end - first);
    }
    return FOVEA_OK;
}
