/* Opening a job: its inputs, the format that they share, and a context for each encode. */
#include "media/job.h"

#include "util/text.h"

enum { MAX_ENCODES = 1024 };

void fv_track_warn(const Track *encode, const char *code, const char *format, ...)
{
    FoveaError text;
    va_list args;
    va_start(args, format);
    fv_vformat(text.message, sizeof(text.message), format, args);
    va_end(args);
    fovea_warn(encode->ctx, code, text.message);
}

static FoveaStatus get_input(const FoveaJobParams *params, int track, FoveaInput *input,
                             FoveaError *error)
{
    const FoveaInput *given = track ? params->encodes[track - 1] : params->reference;
    *input = (FoveaInput)FOVEA_INPUT_INIT;
    if (!given || !fv_copy_struct(input, given, offsetof(FoveaInput, raw_format)) || !input->path ||
        input->skip < 0)
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "an input needs its struct_size, a path, and a skip of 0 or more");
    return FOVEA_OK;
}

static FoveaStatus open_inputs(FoveaJob *job, const FoveaJobParams *params, FoveaError *error)
{
    /* A program that feeds several named pipes writes to none until all are open. */
    FoveaInput input;
    for (int t = 0; t < job->track_count; t++) {
        Stream *stream = &job->tracks[t].reader.stream;
        TRY(get_input(params, t, &input, error));
        TRY(fv_stream_open(stream, input.path, &job->stop, error));
        for (int earlier = 0; earlier < t; earlier++)
            if (fv_stream_same_pipe(stream, &job->tracks[earlier].reader.stream))
                return fv_fail(error, FOVEA_ERR_ARGUMENT, "%s: one pipe cannot be two inputs",
                               stream->name);
    }
    for (int t = 0; t < job->track_count; t++) {
        TRY(get_input(params, t, &input, error));
        TRY(fv_reader_open(&job->tracks[t].reader, &input, error));
    }
    return FOVEA_OK;
}

static FoveaStatus choose_format(FoveaJob *job, bool match_depth, FoveaError *error)
{
    const Reader *reference = &job->tracks[0].reader;
    const FoveaFormat *wanted = &reference->info.format;
    job->format = *wanted;
    for (int t = 1; t < job->track_count; t++) {
        const Reader *encode = &job->tracks[t].reader;
        const FoveaFormat *found = &encode->info.format;
        if (found->width != wanted->width || found->height != wanted->height ||
            found->layout != wanted->layout || (found->depth != wanted->depth && !match_depth))
            return fv_fail(error, FOVEA_ERR_DATA, "the formats differ: %s is %s, but %s is %s",
                           reference->stream.name, fv_describe_format(wanted).text,
                           encode->stream.name, fv_describe_format(found).text);
        if (found->depth > job->format.depth)
            job->format.depth = found->depth;
    }
    return FOVEA_OK;
}

/* 0 if nothing is known. */
static int64_t expected_pairs(const FoveaJob *job, const Track *encode)
{
    int64_t pairs = job->frame_limit;
    const FoveaInputInfo *inputs[] = {&job->tracks[0].reader.info, &encode->reader.info};
    for (int i = 0; i < COUNT(inputs); i++)
        if (inputs[i]->frames && inputs[i]->frames - inputs[i]->skip < pairs)
            pairs = inputs[i]->frames - inputs[i]->skip;
    return pairs == INT64_MAX || pairs < 0 ? 0 : pairs;
}

static void warn_about_input(const Track *encode, const Reader *reader)
{
    if (reader->info.interlaced)
        fv_track_warn(encode, "interlaced",
                      "%s is interlaced, and is scored as whole frames; the models are made for "
                      "progressive video",
                      reader->stream.name);
    if (reader->raw_format_ignored)
        fv_track_warn(encode, "raw-format",
                      "%s has a header that says %s, so the raw format given is ignored",
                      reader->stream.name, fv_describe_format(&reader->info.format).text);
}

static FoveaStatus open_contexts(FoveaJob *job, const FoveaParams *given, FoveaError *error)
{
    FoveaParams params = FOVEA_PARAMS_INIT;
    if (given && !fv_copy_struct(&params, given, sizeof(size_t)))
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "FoveaParams needs its struct_size");
    job->threads = params.threads;
    const int64_t promised = params.expected_frames;
    for (int t = 1; t < job->track_count; t++) {
        Track *encode = &job->tracks[t];
        params.expected_frames = promised ? promised : expected_pairs(job, encode);
        if (params.expected_frames > job->progress.expected_frames)
            job->progress.expected_frames = params.expected_frames;
        encode->reader.info.pairing = "index";
        TRY(fovea_open(&encode->ctx, &params, error));
        warn_about_input(encode, &job->tracks[0].reader);
        warn_about_input(encode, &encode->reader);
    }
    return FOVEA_OK;
}

static FoveaStatus set_up(FoveaJob *job, const FoveaJobParams *params, FoveaError *error)
{
    job->track_count = 1 + params->encode_count;
    job->frame_limit = params->frame_limit ? params->frame_limit : INT64_MAX;
    job->on_progress = params->on_progress;
    job->opaque = params->opaque;
    atomic_init(&job->stop, false);
    TRY(open_inputs(job, params, error));
    TRY(choose_format(job, params->match_depth, error));
    return open_contexts(job, params->context, error);
}

FoveaStatus fovea_job_open(FoveaJob **job, const FoveaJobParams *given, FoveaError *error)
{
    *job = NULL;
    FoveaJobParams params = FOVEA_JOB_PARAMS_INIT;
    if (!given || !fv_copy_struct(&params, given, offsetof(FoveaJobParams, context)) ||
        !params.encodes || params.encode_count < 1 || params.encode_count > MAX_ENCODES ||
        params.frame_limit < 0)
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "a job needs its struct_size, 1 to %d encodes, and a limit of 0 or more",
                       MAX_ENCODES);
    if (!(*job = calloc(1, sizeof(FoveaJob) + (size_t)(1 + params.encode_count) * sizeof(Track))))
        return fv_no_memory(error);
    const FoveaStatus status = set_up(*job, &params, error);
    if (status < 0)
        fovea_job_close(job);
    return status;
}

void fovea_job_close(FoveaJob **job)
{
    if (!job || !*job)
        return;
    /* Backwards, because the first encode's context lends the reference's pictures to the rest. */
    for (int t = (*job)->track_count - 1; t >= 0; t--) {
        fovea_close(&(*job)->tracks[t].ctx);
        fv_history_free(&(*job)->tracks[t].history);
        fv_reader_close(&(*job)->tracks[t].reader);
    }
    free(*job);
    *job = NULL;
}

static bool has_encode(const FoveaJob *job, int encode)
{
    return encode >= 0 && encode < job->track_count - 1;
}

FoveaContext *fovea_job_context(FoveaJob *job, int encode)
{
    return has_encode(job, encode) ? job->tracks[1 + encode].ctx : NULL;
}

const FoveaInputInfo *fovea_job_reference(const FoveaJob *job)
{
    return &job->tracks[0].reader.info;
}

const FoveaInputInfo *fovea_job_encode(const FoveaJob *job, int encode)
{
    return has_encode(job, encode) ? &job->tracks[1 + encode].reader.info : NULL;
}

FoveaStatus fovea_job_pair(const FoveaJob *job, int encode, int64_t frame, FoveaPair *pair)
{
    Stamp sides[2];
    if (!has_encode(job, encode))
        return FOVEA_ERR_ARGUMENT;
    if (!fv_history_find(&job->tracks[1 + encode].history, frame, sides))
        return FOVEA_END;
    const FoveaPair found = {sizeof(found), sides[0].time, sides[0].index, sides[1].index};
    return fv_copy_struct(pair, &found, sizeof(size_t)) ? FOVEA_OK : FOVEA_ERR_ARGUMENT;
}

const char *fovea_scaler_name(int index)
{
    static const char *const names[] = {"bicubic", "bilinear", "lanczos", "spline",
                                        "area",    "gauss",    "neighbor"};
    return index >= 0 && index < COUNT(names) ? names[index] : NULL;
}

const FoveaFormat *fovea_job_format(const FoveaJob *job)
{
    return &job->format;
}

const FoveaProgress *fovea_job_progress(const FoveaJob *job)
{
    return &job->progress;
}

void fovea_job_cancel(FoveaJob *job)
{
    atomic_store(&job->stop, true);
}
