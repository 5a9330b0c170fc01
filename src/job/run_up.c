/* Reaching a range of pairs without decoding all that lies before it.
 *
 * With readers of its own, an encode's pairer makes the first pair of the whole run, goes on by the
 * frames' times alone, which take no decoding, and sees pictures again for a run-up to the range.
 * If that goes well, the job takes over the pairer as it stands. If not, it starts from the top. */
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

/* One input's marks, by position. A frame that is passed over has no thumbnail. */
typedef struct Track {
    Reader reader;
    Conformer conformer;
    bool thumbs;
    int64_t skip;
    Mark *marks;
    int64_t count;
    int64_t seen_from; /* no frame from this position on was passed over */
    int64_t kept_from; /* the thumbnails before it are freed */
} Track;

typedef struct RunUp {
    const FoveaJob *job;
    Track tracks[2]; /* by FoveaSide, as are the arrays below */
    Pairer *pairer;
    int64_t pairs;
    Stamp opening[2], last[2]; /* the first pair, and the last that is not held */
    bool starts_earlier[2];
    int sharp; /* pairs since the last shift */
} RunUp;

static double time_of(const Reader *reader, int64_t index)
{
    const FoveaRatio rate = reader->info.frame_rate;
    if (reader->coded)
        return reader->coded[index].time;
    return rate.num ? (double)index * rate.den / rate.num : NAN;
}

static FoveaStatus add_thumbnail(Track *track, Frame *frame)
{
    TRY(fv_make_thumbnails(&track->conformer, frame, false, NULL));
    Thumb *thumb = malloc(sizeof(Thumb));
    if (!thumb)
        return FOVEA_ERR_MEMORY;
    *thumb = frame->forms->thumb;
    track->marks[track->count - 1].thumb = thumb;
    return FOVEA_OK;
}

/* Adds the next frame that is not passed over, and those before it. */
static FoveaStatus read_on(Track *track)
{
    FrameLocation location;
    Frame *frame;
    FoveaStatus status = fv_reader_locate(&track->reader, &location, NULL);
    if (status != FOVEA_OK)
        return status;
    TRY(fv_load_frame(&track->conformer, &location, &frame, NULL));
    const int64_t position = location.index - track->skip;
    if (position > track->count)
        track->seen_from = position;
    while (track->count <= position && fv_grow(&track->marks, (size_t)track->count, sizeof(Mark))) {
        track->marks[track->count] = (Mark){time_of(&track->reader, track->skip + track->count)};
        track->count++;
    }
    if (track->count <= position)
        status = FOVEA_ERR_MEMORY;
    else if (track->thumbs)
        status = add_thumbnail(track, frame);
    fv_frame_release(frame);
    return status;
}

static FoveaStatus get_mark(void *opaque, int64_t position, Mark *mark)
{
    Track *track = opaque;
    while (track->count <= position) {
        const FoveaStatus status = read_on(track);
        if (status != FOVEA_OK)
            return status;
    }
    *mark = track->marks[position];
    return FOVEA_OK;
}

static void forget_before(Track *track, int64_t position)
{
    for (; track->kept_from < position; track->kept_from++)
        free((Thumb *)track->marks[track->kept_from].thumb);
}

/* The first open frames. An input that ends is a failure, which the whole run will explain. */
static bool find_open_frames(RunUp *run, Stamp open[2])
{
    const int64_t positions[2] = {run->pairer->cursor.column, run->pairer->cursor.row};
    for (int side = 0; side < 2; side++) {
        Track *track = &run->tracks[side];
        Mark mark;
        if (get_mark(track, positions[side], &mark) != FOVEA_OK)
            return false;
        open[side] = (Stamp){track->skip + positions[side], mark.time};
        forget_before(track, positions[side] - PAST_COLUMNS);
    }
    return !atomic_load(&run->job->stop);
}

/* FOVEA_END, without a step, at the range. */
static FoveaStatus take_step(RunUp *run)
{
    const FoveaJob *job = run->job;
    Stamp open[2];
    if (!find_open_frames(run, open))
        return FOVEA_ERR_DATA;
    if (job->start > 0 ? open[FOVEA_SIDE_REFERENCE].time >= job->start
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
        run->last[side] = open[side];
        if (!run->pairs)
            run->opening[side] = open[side];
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
static bool leap(RunUp *run)
{
    const FoveaJob *job = run->job;
    const Cursor *cursor = &run->pairer->cursor;
    const Timing *timing = &run->pairer->timing;
    Track *reference = &run->tracks[FOVEA_SIDE_REFERENCE];
    Track *encode = &run->tracks[FOVEA_SIDE_DISTORTED];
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
        encode->reader.first_time = reference->marks[column].time - cursor->last.offset;
    else
        encode->reader.first += cursor->row + column - cursor->column;
    return read_on(encode) == FOVEA_OK;
}

/* Whether the pairer might look at a frame that was passed over. */
static bool is_blind(const RunUp *run)
{
    const Cursor *cursor = &run->pairer->cursor;
    const int64_t column = run->tracks[FOVEA_SIDE_REFERENCE].seen_from;
    const int64_t row = run->tracks[FOVEA_SIDE_DISTORTED].seen_from;
    return cursor->column < column + PAST_COLUMNS || cursor->row <= row;
}

static bool reach_range(RunUp *run)
{
    Pairer *pairer = run->pairer;
    const bool by_content = pairer->by_content;
    while (!run->pairs)
        if (take_step(run) != FOVEA_OK)
            return false;
    if (!leap(run))
        return false;
    pairer->by_content = false;
    while (is_blind(run))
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

static bool open_track(FoveaJob *job, Encode *encode, FoveaSide side, Track *track)
{
    const Input *input = input_of(job, encode, side);
    const Reader *first = &input->reader;
    track->conformer = (Conformer){&track->reader, recipe_of(job, encode, side), 1, input->steps};
    track->thumbs = encode->method.by_content;
    if (fv_reopen(first, &track->reader, first->decoder_threads, &job->stop, NULL) != FOVEA_OK)
        return false;
    track->reader.first = track->skip = first->info.skip;
    return true;
}

static void close_track(Track *track)
{
    forget_before(track, track->count);
    free(track->marks);
    fv_conformer_close(&track->conformer);
    fv_reader_close(&track->reader);
}

/* Leaves the encode as if the job had made the run-up's steps. */
static void take_over(const FoveaJob *job, Encode *encode, const RunUp *run)
{
    const Cursor *cursor = &encode->pairer.cursor;
    encode->resumes_at[FOVEA_SIDE_REFERENCE] = run->tracks[0].skip + cursor->column;
    encode->resumes_at[FOVEA_SIDE_DISTORTED] = run->tracks[1].skip + cursor->row;
    fv_notice_run_up(job, encode, run->starts_earlier, run->opening, run->last);
    encode->pairs = run->pairs;
    if (job->start > 0)
        encode->unwanted += run->pairs;
    for (int side = 0; side < 2; side++)
        encode->opening[side] = run->opening[side].index;
}

static void run_up(FoveaJob *job, Encode *encode)
{
    RunUp run = {job, .pairer = &encode->pairer};
    Track *tracks = run.tracks;
    fv_init_pairer(job, encode, (Source){get_mark, &tracks[0]}, (Source){get_mark, &tracks[1]});
    char text[128] = "starts from the first frames, as a run-up to the range settles nothing";
    if (open_track(job, encode, 0, &tracks[0]) && open_track(job, encode, 1, &tracks[1]) &&
        reach_range(&run)) {
        take_over(job, encode, &run);
        fv_format(text, sizeof(text), "seeks to a run-up from the reference's frame %" PRId64,
                  tracks[0].skip + tracks[0].seen_from);
    }
    fovea_trace(encode->ctx, "pairing", text);
    close_track(&tracks[0]);
    close_track(&tracks[1]);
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
