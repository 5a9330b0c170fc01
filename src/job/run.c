/* Running a job: each frame of the reference is offered to every encode. */
#include "engine/context.h"
#include "job/job.h"
#include "os/clock.h"

static Thumbs thumbs_for(const Method *method)
{
    if (method->by_content)
        return THUMBS_ALL;
    return method->checked ? THUMBS_SPARSE : THUMBS_NONE;
}

/* The reference's feed is opened as a side of any one encode, and makes the forms for all. */
static FoveaStatus open_feed(FoveaJob *job, Encode *encode, FoveaSide side, bool chroma,
                             Thumbs thumbs, FoveaError *error)
{
    Input *input = input_of(job, encode, side);
    FeedParams params = {
        .conformer = {&input->reader, &encode->recipe, 1, input->steps, chroma},
        .thumbs = thumbs,
        .limit = job->by_index ? job->frame_limit : INT64_MAX,
    };
    if (side == FOVEA_SIDE_REFERENCE) {
        params.conformer.recipes = job->reference.forms;
        params.conformer.form_count = job->reference.form_count;
    }
    const bool conformed = encode->steps[side].count || params.conformer.form_count > 1;
    params.conformer.steps.pools[FOVEA_MEMORY_HOST] = fv_host_pool(encode->ctx);
    fv_assign_threads(job, input, encode->ctx, conformed, &params);
    TRY(fv_choose_decoders(job, input, &params, error));
    return fv_feed_open(&input->window.feed, &params, error);
}

static FoveaStatus configure(FoveaJob *job, Encode *encode, FoveaError *error)
{
    fv_notice_inputs(job, encode);
    fv_notice_start(job, encode);
    return fv_configure_encode(job, encode, error);
}

/* `thumbs` are the reference's. Thumbnails compare only if they are made alike. */
static FoveaStatus start_encode(FoveaJob *job, Encode *encode, Thumbs thumbs, FoveaError *error)
{
    TRY(fv_start_pairing(job, encode, error));
    if (thumbs_for(&encode->method) == THUMBS_NONE)
        thumbs = THUMBS_NONE;
    return open_feed(job, encode, FOVEA_SIDE_DISTORTED, fovea_needs_chroma(encode->ctx), thumbs,
                     error);
}

static FoveaStatus start(FoveaJob *job, FoveaError *error)
{
    Encode *first = NULL; /* that is not rejected */
    bool chroma = false;
    Thumbs thumbs = THUMBS_NONE;
    for (int e = 0; e < job->encode_count; e++) {
        Encode *encode = &job->encodes[e];
        if (!encode->rejected)
            TRY(fv_reject_on_failure(job, encode, configure(job, encode, &encode->error), error));
        if (encode->rejected)
            continue;
        if (!first)
            first = encode;
        if (thumbs_for(&encode->method) > thumbs)
            thumbs = thumbs_for(&encode->method);
        chroma |= fovea_needs_chroma(encode->ctx);
    }
    assert(first);
    if (job->encode_count > 1 && !(job->batcher = fv_batcher_create(first->ctx)))
        return fv_no_memory(error);
    fv_run_up(job);
    TRY(open_feed(job, first, FOVEA_SIDE_REFERENCE, chroma, thumbs, error));
    for (int e = 0; e < job->encode_count; e++) {
        Encode *encode = &job->encodes[e];
        if (!encode->rejected)
            TRY(fv_reject_on_failure(job, encode, start_encode(job, encode, thumbs, &encode->error),
                                     error));
    }
    return FOVEA_OK;
}

/* True if a pair is sent. */
static bool offer(FoveaJob *job, Encode *encode, Frame *reference)
{
    const FoveaStatus status = fv_offer_frame(job, encode, reference, &encode->error);
    if (status < 0)
        encode->status = status;
    if (status < 0 || status == FOVEA_END || encode->history.pairs == job->frame_limit) {
        encode->ended = true;
        fv_lookahead_free(&encode->lookahead);
        fv_stream_abandon(&encode->input.reader.stream);
    }
    return status == FOVEA_OK;
}

/* Offers the reference's next frame to all the encodes. FOVEA_OK if any takes it, FOVEA_AGAIN if
 * none does, and FOVEA_END if all had ended. */
static FoveaStatus send_frame(FoveaJob *job, FoveaError *error)
{
    Window *window = &job->reference.input.window;
    Frame *reference = NULL;
    bool sent = false;
    for (int e = 0; e < job->encode_count; e++) {
        if (job->encodes[e].ended)
            continue;
        if (!(reference = fv_window_at(window, 0)))
            TRY(fv_window_ending(window, error));
        sent |= offer(job, &job->encodes[e], reference);
    }
    if (!reference)
        return FOVEA_END;
    for (int f = 0; f < job->reference.form_count; f++)
        if (job->reference.lookaheads[f] && !fv_lookahead_advance(job->reference.lookaheads[f]))
            return fv_no_memory(error);
    fv_window_advance(window);
    return sent ? FOVEA_OK : FOVEA_AGAIN;
}

static FoveaStatus send_all(FoveaJob *job, double started, FoveaError *error)
{
    while (!atomic_load(&job->stop)) {
        const FoveaStatus status = send_frame(job, error);
        if (job->batcher)
            fv_batcher_end_round(job->batcher);
        TRY(status);
        /* Ctrl-C also ends a pipe's producer, which must not pass for the end of the clip. */
        if (status == FOVEA_END && atomic_load(&job->stop))
            break;
        if (status == FOVEA_END)
            return fv_record_early_ends(job, error);
        if (status == FOVEA_AGAIN)
            continue;
        job->progress.frames++;
        job->progress.seconds = fv_clock_seconds() - started;
        if (job->on_progress && !job->on_progress(job->opaque, &job->progress))
            break;
    }
    return fv_fail(error, FOVEA_ERR_CANCELLED, "interrupted");
}

/* Stops all reading, and completes what is known of the inputs. */
static void stop_reading(FoveaJob *job)
{
    atomic_store(&job->stop, true);
    for (int f = 0; f < job->reference.form_count; f++)
        fv_lookahead_free(&job->reference.lookaheads[f]);
    for (int e = 0; e < job->encode_count; e++)
        fv_lookahead_free(&job->encodes[e].lookahead);
    for (int i = 0; i < job->input_count; i++)
        fv_window_close(&job->inputs[i]->window);
    fv_reader_measure(&job->reference.input.reader);
    for (int e = 0; e < job->encode_count; e++)
        if (!job->encodes[e].rejected)
            fv_reader_measure(&job->encodes[e].input.reader);
}

static void report_on(const FoveaJob *job, Encode *encode)
{
    fv_describe_reference(job, encode);
    if (encode->rejected)
        return;
    fv_account_for_decoding(job, encode);
    fv_trace_decoders(job, encode);
    fv_notice_end(job, encode);
    fv_notice_inputs_at_end(job, encode);
}

FoveaStatus fovea_job_run(FoveaJob *job, FoveaError *error)
{
    if (job->has_run)
        return fv_fail(error, FOVEA_ERR_STATE, "a job runs only once");
    job->has_run = true;
    FoveaError unread;
    if (!error)
        error = &unread;
    FoveaStatus status = start(job, error);
    const bool ready = status == FOVEA_OK;
    const double started = fv_clock_seconds();
    if (ready)
        status = send_all(job, started, error);

    for (int e = 0; e < job->encode_count; e++) {
        Encode *encode = &job->encodes[e];
        if (status < 0 && !encode->ended)
            encode->status = fv_fail(&encode->error, status, "%s", error->message);
    }
    for (int e = 0; e < job->encode_count && status == FOVEA_OK; e++)
        status = fovea_job_status(job, e, error);

    stop_reading(job);
    for (int e = 0; e < job->encode_count; e++)
        report_on(job, &job->encodes[e]);
    for (int e = 0; e < job->encode_count && ready; e++) {
        const FoveaStatus flushed = fovea_flush(job->encodes[e].ctx);
        if (flushed < 0 && status == FOVEA_OK)
            status = fv_context_failed(&job->encodes[e], flushed, error);
    }
    fv_batcher_destroy(&job->batcher);
    job->progress.seconds = fv_clock_seconds() - started;
    return status;
}
