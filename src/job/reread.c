/* Reading frames of a file again, with a reader of its own. */
#include <math.h>

#include "job/job.h"

static const double SAME_FRAME = 0.002; /* in seconds; History stores times no more exactly */

FoveaStatus fv_reopen(const Reader *first, Reader *reader, int decoder_threads,
                      const atomic_bool *stop, FoveaError *error)
{
    FoveaInput input = first->input;
    input.skip = 0;
    fv_reader_close(reader);
    reader->decoder_threads = decoder_threads;
    TRY(fv_stream_open(&reader->stream, input.path, stop, error));
    TRY(fv_reader_open(reader, &input, error));
    if (reader->kind != first->kind || !same_format(&reader->info.format, &first->info.format))
        return fv_fail(error, FOVEA_ERR_DATA, "%s: has changed since it was opened", input.path);
    reader->untagged = first->untagged;
    return FOVEA_OK;
}

/* Seeks to `lead` seconds before `time`, and decodes from there. */
static bool seek_to(Reader *reader, double time, double lead, bool exact, FrameLocation *location)
{
    if (!reader->plugin->seek(fv_reader_decoder(reader), time - lead))
        return false;
    while (fv_reader_locate(reader, location, NULL) == FOVEA_OK) {
        const double early = time - location->decoded.time;
        if (!exact || fabs(early) <= SAME_FRAME)
            return true;
        fovea_picture_release(&location->decoded.picture);
        if (early < 0)
            break;
    }
    return false;
}

/* In some containers a seek lands after the time asked for, so earlier times are tried too. */
bool fv_seek_frame(Reader *reader, double time, bool exact, FrameLocation *location)
{
    static const double leads[] = {0, 2, 20};
    for (int i = 0; i < COUNT(leads) && leads[i] < time; i++)
        if (seek_to(reader, time, leads[i], exact, location))
            return true;
    return false;
}

/* Moves on by `distance` frames. */
static FoveaStatus skip_to(Reader *reader, int64_t distance, FrameLocation *location,
                           FoveaError *error)
{
    for (;;) {
        const FoveaStatus status = fv_reader_locate(reader, location, error);
        if (status == FOVEA_END)
            return fv_fail(error, FOVEA_ERR_DATA, "%s: has become shorter", reader->stream.name);
        if (status < 0 || --distance <= 0)
            return status;
        fovea_picture_release(&location->decoded.picture);
    }
}

/* The last resort is to count frames from the start. */
static FoveaStatus find(const Reader *first, Reader *reader, Stamp stamp, bool exact,
                        const atomic_bool *stop, FrameLocation *location, FoveaError *error)
{
    TRY(fv_reopen(first, reader, first->decoder_threads, stop, error));
    if (first->times_are_stored && stamp.time > 0) {
        if (fv_seek_frame(reader, stamp.time, exact, location))
            return FOVEA_OK;
        TRY(fv_reopen(first, reader, first->decoder_threads, stop, error));
    }
    reader->first = stamp.index;
    return skip_to(reader, 1, location, error);
}

static FoveaStatus load_frames(Conformer *conformer, FrameLocation *location, const Stamp *stamps,
                               int count, Frame **frames, FoveaError *error)
{
    TRY(fv_load_frame(conformer, location, &frames[0], error));
    for (int i = 1; i < count; i++) {
        const int64_t distance = stamps[i].index - stamps[i - 1].index;
        assert(distance >= 0);
        if (distance) {
            TRY(skip_to(conformer->reader, distance, location, error));
            TRY(fv_load_frame(conformer, location, &frames[i], error));
        } else {
            frames[i] = frames[i - 1];
            atomic_fetch_add(&frames[i]->holders, 1);
        }
    }
    return FOVEA_OK;
}

static FoveaStatus reread(Input *input, const Recipe *recipe, const Stamp *stamps, int count,
                          bool exact, Frame **frames, FoveaError *error)
{
    const Reader *first = &input->reader;
    if (!can_reread(first))
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED, "%s: cannot be read twice", name_of(input));
    const atomic_bool never = false;
    Reader reader = {0};
    FrameLocation location;
    FoveaStatus status = find(first, &reader, stamps[0], exact, &never, &location, error);
    if (status == FOVEA_OK) {
        Conformer conformer = {&reader, recipe, 1, input->steps, .chroma = true};
        status = load_frames(&conformer, &location, stamps, count, frames, error);
        fv_conformer_close(&conformer);
    }
    fv_reader_close(&reader);
    return status;
}

FoveaStatus fv_reread(Input *input, const Recipe *recipe, Stamp stamp, bool exact, Frame **frame,
                      FoveaError *error)
{
    return reread(input, recipe, &stamp, 1, exact, frame, error);
}

FoveaStatus fv_reread_frames(Input *input, const Recipe *recipe, const Stamp *stamps, int count,
                             Frame **frames, FoveaError *error)
{
    return reread(input, recipe, stamps, count, true, frames, error);
}
