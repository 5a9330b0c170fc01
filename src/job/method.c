/* Choosing how each encode is paired, and setting that up. */
#include <math.h>

#include "job/job.h"

/* The pictures of one input that are held while pairing looks ahead. */
enum {
    FILE_BYTES = 8 << 20,
    PIPE_BYTES = 256 << 20,
    LEAST_PIPE_FRAMES = 44,
    LONGEST_FILE_GAP = 200, /* in frames */
};

static double frames_left(const Reader *reader)
{
    return (double)(reader->info.frames - reader->info.skip);
}

/* A real change of rate keeps the duration. If the durations differ too, the encode probably has
 * the same frames with another stated rate, as when a film is sped up or a tool assumes 25. This is
 * a first guess, which the pairer may overrule from the pictures. */
static bool times_are_plausible(const Reader *reference, const Reader *encode)
{
    const double ratio = rate_ratio(reference, encode);
    const double count = frames_left(reference), own = frames_left(encode);
    if (ratio == 1)
        return true;
    if (count <= 0 || own <= 0)
        return !(encode->bare && frame_rate(encode) == 25) || fabs(ratio - round(ratio)) < 0.01;
    const double error = fabs(own - count / ratio);
    return error <= 3 + 0.03 * count / ratio && error <= fabs(own - count);
}

static void choose_method(const FoveaJob *job, Encode *encode, FoveaAlign align)
{
    const Reader *reference = &job->reference.input.reader, *reader = &encode->input.reader;
    Method *method = &encode->method;
    const bool automatic = align == FOVEA_ALIGN_AUTO, decoded = reference->plugin || reader->plugin;
    method->checked = automatic && !decoded;
    method->by_content = align == FOVEA_ALIGN_CONTENT || (automatic && decoded);
    method->timing = (Timing){.ratio = 1};
    if (frame_rate(reference) > 0 && frame_rate(reader) > 0 &&
        (align == FOVEA_ALIGN_TIME || (automatic && decoded)))
        method->timing = (Timing){
            .timed = true,
            .trusted = align == FOVEA_ALIGN_TIME || times_are_plausible(reference, reader),
            .period = 1 / frame_rate(reference),
            .ratio = rate_ratio(reference, reader),
        };
    method->timing.rows = (int64_t)frames_left(reader);
    method->timing.columns = (int64_t)frames_left(reference);
    fv_name_pairing(encode, method->timing.trusted);
}

void fv_name_pairing(Encode *encode, bool by_time)
{
    static const char *const names[2][2] = {{"index", "content"}, {"time", "time+content"}};
    encode->input.reader.info.pairing = names[by_time][encode->method.by_content];
}

static FoveaStatus check_times(const FoveaJob *job, const Encode *encode, FoveaError *error)
{
    if (encode->method.timing.timed)
        return FOVEA_OK;
    const Input *untimed = &job->reference.input;
    if (frame_rate(&untimed->reader) > 0)
        untimed = &encode->input;
    return fv_fail(error, FOVEA_ERR_DATA,
                   "%s: has no times by which to pair its frames; use --align index or content",
                   name_of(untimed));
}

/* Under pairing by index, a range starts by skipping; otherwise its earlier pairs are counted. */
FoveaStatus fv_plan_pairing(FoveaJob *job, const FoveaJobParams *params, FoveaError *error)
{
    const FoveaAlign align = job->as_is ? FOVEA_ALIGN_INDEX : params->align;
    job->by_index = true;
    for (int e = 0; e < job->encode_count; e++) {
        Encode *encode = &job->encodes[e];
        choose_method(job, encode, align);
        if (align == FOVEA_ALIGN_TIME && !encode->rejected)
            TRY(fv_reject_on_failure(job, encode, check_times(job, encode, &encode->error), error));
        if (!encode->rejected)
            job->by_index &= is_by_index(&encode->method);
    }
    /* Only at a constant rate is it known how many frames lie before the start. */
    const Reader *reference = &job->reference.input.reader;
    job->by_index &= !params->start || !reference->plugin;
    if (job->by_index) {
        const double early = ceil(job->start * frame_rate(reference)) - (double)reference->first;
        for (int i = 0; i < job->input_count; i++)
            job->inputs[i]->reader.first +=
                params->first_pair + (int64_t)fmin(fmax(early, 0), 0x1p50);
    } else {
        for (int e = 0; e < job->encode_count; e++)
            job->encodes[e].unscored_pairs = params->first_pair;
    }
    return FOVEA_OK;
}

/* How many pictures may be held ahead. A file needs few, since a search reads it again. A pipe
 * must hold all that a search looks at. */
static int window_frames(const Encode *encode, const Input *input)
{
    const FoveaFormat *format = &encode->recipe.format;
    const double bytes = (format->depth > 8 ? 3. : 1.5) * format->width * format->height;
    const Timing *timing = &encode->method.timing;
    double frames = fmax(PIPE_BYTES / bytes, LEAST_PIPE_FRAMES);
    if (can_reread(&input->reader))
        frames = fmax(FILE_BYTES / bytes, 2 * ceil(timing->ratio) + 2 + fv_timing_slack(timing));
    return (int)fmin(frames, WINDOW_AHEAD);
}

void fv_init_pairer(const FoveaJob *job, Encode *encode, FrameSource reference, FrameSource own)
{
    const Input *input = &job->reference.input;
    const int longest_gap =
        can_reread(&input->reader) ? LONGEST_FILE_GAP : window_frames(encode, input) / 2;
    fv_pairer_init(&encode->pairer, reference, own, encode->method.timing,
                   encode->method.by_content, longest_gap);
}

FoveaStatus fv_start_pairing(FoveaJob *job, Encode *encode, FoveaError *error)
{
    const Method *method = &encode->method;
    if (method->checked && !(encode->notices.check = calloc(1, sizeof(Check))))
        return fv_no_memory(error);
    if (is_by_index(method))
        return FOVEA_OK;
    Lookahead **lookaheads[2] = {&job->reference.lookaheads[encode->form], &encode->lookahead};
    for (FoveaSide side = 0; side < 2; side++) {
        Input *input = input_of(job, encode, side);
        const LookaheadParams params = {
            .input = input,
            .recipe = recipe_of(job, encode, side),
            .form = side == FOVEA_SIDE_REFERENCE ? encode->form : 0,
            .thumbs = method->by_content,
            .stop = &job->stop,
        };
        if (!*lookaheads[side] && !(*lookaheads[side] = fv_lookahead_create(&params)))
            return fv_no_memory(error);
        fv_lookahead_widen(*lookaheads[side], window_frames(encode, input));
    }
    const FrameSource reference = fv_lookahead_source(*lookaheads[0]);
    const FrameSource own = fv_lookahead_source(*lookaheads[1]);
    if (has_run_up(encode)) {
        encode->pairer.cursor.reference = reference;
        encode->pairer.cursor.encode = own;
    } else {
        fv_init_pairer(job, encode, reference, own);
    }
    /* A frame is held only after its own pair. */
    encode->input.window.past = job->missing != FOVEA_MISSING_SKIP;
    return FOVEA_OK;
}
