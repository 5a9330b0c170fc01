/* What all readers share: finding the class that reads an input, and skipping frames. */
#include "input/reader.h"

#include <string.h>

/* Raw YUV has no signature, so it comes last. */
static const ReaderClass *const kinds[] = {&fv_y4m_reader, &fv_container_reader, &fv_raw_reader};

FoveaStatus fv_reader_open(Reader *reader, const FoveaInput *input, FoveaError *error)
{
    const char *name = reader->stream.name;
    reader->input = *input;
    reader->input.path = reader->info.path = reader->stream.path;
    reader->input.filter = NULL;
    if (input->filter && *input->filter && !(reader->input.filter = strdup(input->filter)))
        return fv_no_memory(error);
    reader->first = reader->info.skip = input->skip;
    TRY(fv_stream_peek(&reader->stream, 1, error));
    if (!reader->stream.buffered)
        return fv_fail(error, FOVEA_ERR_DATA, "%s: is empty", name);
    FoveaStatus status = FOVEA_AGAIN;
    for (int i = 0; i < COUNT(kinds) && status == FOVEA_AGAIN; i++) {
        if (kinds[i] != &fv_container_reader &&
            (reader->input.filter || reader->stream.sequence.count))
            continue; /* FFmpeg reads Y4M and raw YUV too */
        free(reader->state);
        reader->kind = NULL;
        if (!(reader->state = calloc(1, kinds[i]->state_size)))
            return fv_no_memory(error);
        reader->kind = kinds[i];
        status = kinds[i]->open(reader, input, error);
    }
    if (reader->stream.seekable && !reader->stream.sequence.count && status == FOVEA_OK &&
        strcmp(reader->info.container, "hls") != 0)
        reader->info.bytes = reader->stream.size;
    return status;
}

void fv_reader_close(Reader *reader)
{
    if (reader->kind && reader->kind->close)
        reader->kind->close(reader);
    free(reader->state);
    free(reader->coded);
    free((char *)reader->input.filter);
    fv_stream_close(&reader->stream);
    *reader = (Reader){0};
}

FoveaStatus fv_reader_locate(Reader *reader, FrameLocation *frame, FoveaError *error)
{
    for (;;) {
        *frame = (FrameLocation){.index = reader->located, .decoded.traits = reader->traits};
        frame->decoded.time = time_by_rate(reader, frame->index);
        const FoveaStatus status = reader->kind->locate(reader, frame, error);
        if (reader->untagged)
            frame->decoded.traits = without_tags(&frame->decoded.traits);
        if (status == FOVEA_OK && frame->decoded.time < reader->first_time &&
            reader->first <= frame->index)
            reader->first = frame->index + 1;
        if (status != FOVEA_OK || reader->located++ >= reader->first)
            return status;
        fovea_picture_release(&frame->decoded.picture);
        const FoveaPicture no_planes = {.format = reader->info.format};
        if (reader->kind->read)
            TRY(reader->kind->read(reader, frame, &no_planes, error));
        if (atomic_load(reader->stream.stop))
            return fv_fail(error, FOVEA_ERR_CANCELLED, "interrupted");
    }
}

void fv_reader_measure(Reader *reader)
{
    reader->kind->measure(reader);
    if (!reader->stream.seekable)
        reader->info.bytes = reader->stream.position;
}
