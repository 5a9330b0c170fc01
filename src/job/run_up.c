/* Reaching a range of pairs without decoding all that lies before it.
 *
 * Using separate readers, an encode's pairer makes the first pair of the whole run. It then pairs
 * by times alone, which takes no decoding, until shortly before the range. For that last stretch,
 * the run-up, it sees pictures again. If they confirm the pairs, the job continues with that
 * pairer; if not, it decodes from the first frames. */
#include <inttypes.h>
#include <math.h>

#include "fovea/trace.h"
#include "job/job.h"
#include "util/text.h"

enum {
    RUN_UP = 48,        /* in frames of the slower input */
    LEAST_PASSED = 200, /* fewer frames are not worth a second decoder */
    LEAST_SHARP = 4,    /* pairs of a run-up that the content must have shown to be right */
};

/* What the run-up knows of one input's frames, by position. A frame that is passed over has no
 * thumbnail. */
typedef struct RunUpInput {
    Reader reader;
    Conformer conformer;
    bool thumbs;
    int64_t skip;
    FrameInfo *frames;
    int64_t count;
    int64_t seen_from; /* no frame from this position on was passed over */
    int64_t kept_from; /* the thumbnails before it are freed */
} RunUpInput;

typedef struct RunUp {
    const FoveaJob *job;
    RunUpInput inputs[2]; /* by FoveaSide, as are the arrays below */
    Pairer *pairer;
    int64_t pairs;
    Stamp opening[2], last[2]; /* the first pair, and the last that is not held */
    bool starts_earlier[2];
    int sharp; /* pairs since the last shift that the pictures have confirmed */
} RunUp;

static double time_of(const Reader *reader, int64_t index)
{
    return reader->coded ? reader->coded[index].time : time_by_rate(reader, index);
}

static FoveaStatus add_thumbnail(RunUpInput *input, Frame *frame)
{
    TRY(fv_make_thumbnails(&input->conformer, frame, false, NULL));
    Thumb *thumb = malloc(sizeof(Thumb));
    if (!thumb)
        return FOVEA_ERR_MEMORY;
    *thumb = frame->forms->thumb;
    input->frames[input->count - 1].thumb = thumb;
    return FOVEA_OK;
}

/* Adds the next frame that is not passed over, and those before it. */
static FoveaStatus read_on(RunUpInput *input)
{
    FrameLocation location;
    Frame *frame;
    FoveaStatus status = fv_reader_locate(&input->reader, &location, NULL);
    if (status != FOVEA_OK)
        return status;
    TRY(fv_load_frame(&input->conformer, &location, &frame, NULL));
    const int64_t position = location.index - input->skip;
    if (position > input->count)
        input->seen_from = position;
    while (input->count <= position &&
           fv_grow(&input->frames, (size_t)input->count, sizeof(FrameInfo))) {
        input->frames[input->count] =
            (FrameInfo){time_of(&input->reader, input->skip + input->count)};
        input->count++;
    }
    if (input->count <= position)
        status = FOVEA_ERR_MEMORY;
    else if (input->thumbs)
        status = add_thumbnail(input, frame);
    fv_frame_release(frame);
    return status;
}

static FoveaStatus get_info(void *opaque, int64_t position, FrameInfo *info)
{
    RunUpInput *input = opaque;
    while (input->count <= position) {
        const FoveaStatus status = read_on(input);
        if (status != FOVEA_OK)
            return status;
    }
    *info = input->frames[position];
    return FOVEA_OK;
}

static void forget_before(RunUpInput *input, int64_t position)
{
    for (; input->kept_from < position; input->kept_from++)
        free((Thumb *)input->frames[input->kept_from].thumb);
}

/* The next frame of each input. False if one has ended or failed; a run from the top says why. */
static bool find_next_frames(RunUp *run, Stamp next[2])
{
    const int64_t positions[2] = {run->pairer->cursor.column, run->pairer->cursor.row};
    for (int side = 0; side < 2; side++) {
        RunUpInput *input = &run->inputs[side];
        FrameInfo info;
        if (get_info(input, positions[side], &info) != FOVEA_OK)
            return false;
        next[side] = (Stamp){input->skip + positions[side], info.time};
        forget_before(input, positions[side] - PAST_COLUMNS);
    }
    return !atomic_load(&run->job->stop);
}

/* FOVEA_END, without a step, at the range. */
static FoveaStatus take_step(RunUp *run)
{
    const FoveaJob *job = run->job;
    Stamp next[2];
    if (!find_next_frames(run, next))
        return FOVEA_ERR_DATA;
    if (job->start > 0 ? next[FOVEA_SIDE_REFERENCE].time >= job->start
                       : run->pairs == job->first_pair)
        return FOVEA_END;
    PathStep step;
    TRY(fv_pairer_next(run->pairer, &step));
    if (step.cause == CAUSE_SHIFT) {
        run->sharp = 0;
        if (!run->pairs && step.kind != STEP_PAIR)
            run->starts_earlier[step.kind == STEP_EXTRA] = true;
    }
    if (step.kind == STEP_MISSING)
        run->pairs += run->pairs && is_held(job, step.cause);
    if (step.kind != STEP_PAIR)
        return FOVEA_OK;
    for (int side = 0; side < 2; side++) {
        run->last[side] = next[side];
        if (!run->pairs)
            run->opening[side] = next[side];
    }
    run->pairs++;
    run->sharp += step.sharp;
    return FOVEA_OK;
}

/* The frames of the reference that one pair is likely to take. */
static double pair_stride(const FoveaJob *job, const Timing *timing)
{
    return timing->trusted && job->missing != FOVEA_MISSING_HOLD ? fmax(timing->ratio, 1) : 1;
}

/* Has both readers pass over the frames up to the run-up. */
static bool skip_to_run_up(RunUp *run)
{
    const FoveaJob *job = run->job;
    const Cursor *cursor = &run->pairer->cursor;
    const Timing *timing = &run->pairer->timing;
    RunUpInput *reference = &run->inputs[FOVEA_SIDE_REFERENCE];
    RunUpInput *encode = &run->inputs[FOVEA_SIDE_DISTORTED];
    const double frames = (RUN_UP + PAST_COLUMNS) * fmax(timing->ratio, 1);
    if (job->start > 0) {
        reference->reader.first_time = job->start - frames / frame_rate(&reference->reader);
    } else {
        const double ahead = (double)(job->first_pair - run->pairs) * pair_stride(job, timing);
        reference->reader.first += cursor->column + (int64_t)fmin(ahead - frames, 0x1p50);
    }
    if (read_on(reference) != FOVEA_OK)
        return false;
    const int64_t column = reference->seen_from;
    if (timing->trusted)
        encode->reader.first_time = reference->frames[column].time - cursor->last.offset;
    else
        encode->reader.first += cursor->row + column - cursor->column;
    return read_on(encode) == FOVEA_OK;
}

/* Whether the pairer might look at a frame that was passed over. */
static bool is_near_skipped_frames(const RunUp *run)
{
    const Cursor *cursor = &run->pairer->cursor;
    const int64_t column = run->inputs[FOVEA_SIDE_REFERENCE].seen_from;
    const int64_t row = run->inputs[FOVEA_SIDE_DISTORTED].seen_from;
    return cursor->column < column + PAST_COLUMNS || cursor->row <= row;
}

static bool reach_range(RunUp *run)
{
    Pairer *pairer = run->pairer;
    const bool by_content = pairer->by_content;
    while (!run->pairs)
        if (take_step(run) != FOVEA_OK)
            return false;
    if (!skip_to_run_up(run))
        return false;
    pairer->by_content = false;
    while (is_near_skipped_frames(run))
        if (take_step(run) != FOVEA_OK)
            return false;
    pairer->by_content = by_content;
    run->sharp = 0;
    FoveaStatus status = FOVEA_OK;
    while (status == FOVEA_OK)
        status = take_step(run);
    const bool checked = run->job->range_is_checked && run->job->start <= 0;
    return status == FOVEA_END && (!by_content || checked || run->sharp >= LEAST_SHARP);
}

static bool can_pass_over(const Reader *reader)
{
    return can_reread(reader) && !reader->input.filter &&
           (!reader->plugin || reader->times_are_stored);
}

/* Shifts that cancel among the frames that are passed over would change the pairs' numbers, and no
 * run-up can see them. A start by time does not depend on those. */
static bool may_run_up(const FoveaJob *job, const Encode *encode)
{
    const Reader *reference = &job->reference.input.reader;
    if (encode->method.checked || !can_pass_over(reference) ||
        !can_pass_over(&encode->input.reader))
        return false;
    const double least = RUN_UP + LEAST_PASSED;
    if (job->start > 0)
        return job->start * frame_rate(reference) - (double)reference->info.skip >= least;
    return (double)job->first_pair >= least &&
           (!encode->method.by_content || job->range_is_checked);
}

static bool open_input(FoveaJob *job, Encode *encode, FoveaSide side, RunUpInput *input)
{
    const Input *original = input_of(job, encode, side);
    const Reader *first = &original->reader;
    input->conformer =
        (Conformer){&input->reader, recipe_of(job, encode, side), 1, original->steps};
    input->thumbs = encode->method.by_content;
    if (fv_reopen(first, &input->reader, first->decoder_threads, &job->stop, NULL) != FOVEA_OK)
        return false;
    input->reader.first = input->skip = first->info.skip;
    return true;
}

static void close_input(RunUpInput *input)
{
    forget_before(input, input->count);
    free(input->frames);
    fv_conformer_close(&input->conformer);
    fv_reader_close(&input->reader);
}

/* Leaves the encode as if the job had made the run-up's steps. */
static void take_over(const FoveaJob *job, Encode *encode, const RunUp *run)
{
    const Cursor *cursor = &encode->pairer.cursor;
    encode->resumes_at[FOVEA_SIDE_REFERENCE] = run->inputs[0].skip + cursor->column;
    encode->resumes_at[FOVEA_SIDE_DISTORTED] = run->inputs[1].skip + cursor->row;
    fv_notice_run_up(job, encode, run->starts_earlier, run->opening, run->last);
    encode->pairs = run->pairs;
    if (job->start > 0)
        encode->unscored_pairs += run->pairs;
    for (int side = 0; side < 2; side++)
        encode->opening[side] = run->opening[side].index;
}

static void run_up(FoveaJob *job, Encode *encode)
{
    RunUp run = {job, .pairer = &encode->pairer};
    RunUpInput *inputs = run.inputs;
    fv_init_pairer(job, encode, (FrameSource){get_info, &inputs[0]},
                   (FrameSource){get_info, &inputs[1]});
    char text[128] = "starts from the first frames, as a run-up to the range settles nothing";
    if (open_input(job, encode, 0, &inputs[0]) && open_input(job, encode, 1, &inputs[1]) &&
        reach_range(&run)) {
        take_over(job, encode, &run);
        fv_format(text, sizeof(text), "seeks to a run-up from the reference's frame %" PRId64,
                  inputs[0].skip + inputs[0].seen_from);
    }
    fovea_trace(encode->ctx, "pairing", text);
    close_input(&inputs[0]);
    close_input(&inputs[1]);
}

void fv_run_up(FoveaJob *job)
{
    if (job->by_index)
        return;
    /* The reference must be read from the top if any encode needs that. */
    for (int e = 0; e < job->encode_count; e++)
        if (!job->encodes[e].rejected && !may_run_up(job, &job->encodes[e]))
            return;
    int64_t first = INT64_MAX;
    for (int e = 0; e < job->encode_count; e++) {
        Encode *encode = &job->encodes[e];
        if (encode->rejected)
            continue;
        run_up(job, encode);
        if (has_run_up(encode))
            encode->input.reader.first = encode->resumes_at[FOVEA_SIDE_DISTORTED] - 1;
        if (encode->resumes_at[FOVEA_SIDE_REFERENCE] < first)
            first = encode->resumes_at[FOVEA_SIDE_REFERENCE];
    }
    if (first)
        job->reference.input.reader.first = first - PAST_COLUMNS;
}
