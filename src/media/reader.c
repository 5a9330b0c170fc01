#include "media/reader.h"

#include <string.h>

#include "util/text.h"

/* Raw YUV has no signature, so it comes last. */
static const ReaderClass *const kinds[] = {&fv_y4m_reader, &fv_raw_reader};

const char *fovea_layout_name(FoveaLayout layout)
{
    static const char *const names[] = {"4:2:0", "4:2:2", "4:4:4", "4:0:0"};
    return (unsigned)layout < COUNT(names) ? names[layout] : "unknown";
}

FormatText fv_describe_format(const FoveaFormat *format)
{
    FormatText result;
    fv_format(result.text, sizeof(result.text), "%dx%d %s %d-bit", format->width, format->height,
              fovea_layout_name(format->layout), format->depth);
    return result;
}

FoveaStatus fv_reader_open(Reader *reader, const FoveaInput *input, FoveaError *error)
{
    const char *name = reader->stream.name;
    reader->info.path = reader->stream.path;
    reader->info.skip = input->skip;
    TRY(fv_stream_peek(&reader->stream, 1, error));
    if (!reader->stream.buffered)
        return fv_fail(error, FOVEA_ERR_DATA, "%s: is empty", name);
    for (int i = 0; i < COUNT(kinds); i++) {
        free(reader->state);
        if (!(reader->state = calloc(1, kinds[i]->state_size)))
            return fv_no_memory(error);
        const FoveaStatus status = kinds[i]->open(reader, input, error);
        if (status != FOVEA_AGAIN) {
            reader->kind = kinds[i];
            return status;
        }
    }
    return fv_fail(error, FOVEA_ERR_DATA,
                   "%s: is not Y4M; for raw YUV, give its width, height, pixel format and depth",
                   name);
}

void fv_reader_close(Reader *reader)
{
    if (reader->kind && reader->kind->close)
        reader->kind->close(reader);
    free(reader->state);
    fv_stream_close(&reader->stream);
    *reader = (Reader){0};
}

FoveaStatus fv_reader_locate(Reader *reader, FrameLocation *frame, FoveaError *error)
{
    for (;;) {
        *frame = (FrameLocation){.index = reader->located};
        const FoveaStatus status = reader->kind->locate(reader, frame, error);
        if (status != FOVEA_OK || reader->located++ >= reader->info.skip)
            return status;
        const FoveaPicture no_planes = {.format = reader->info.format};
        TRY(reader->kind->read(reader, frame, &no_planes, error));
    }
}

/* The bytes lie in the second half of `plane`. Going forwards through a small buffer overwrites
 * none that is still needed, and leaves the compiler a loop without overlap. */
static void widen(uint16_t *plane, size_t samples, int shift)
{
    const uint8_t *bytes = (const uint8_t *)plane + samples;
    uint8_t chunk[4096];
    for (size_t at = 0; at < samples; at += sizeof(chunk)) {
        const size_t count = samples - at < sizeof(chunk) ? samples - at : sizeof(chunk);
        memcpy(chunk, bytes + at, count);
        for (size_t i = 0; i < count; i++)
            plane[at + i] = (uint16_t)(chunk[i] << shift);
    }
}

/* A sample above its depth saturates instead of wrapping, so that the engine still notices it. */
static void deepen(uint16_t *plane, size_t samples, int shift)
{
    const int largest = UINT16_MAX >> shift;
    for (size_t i = 0; i < samples; i++)
        plane[i] = (uint16_t)(plane[i] > largest ? UINT16_MAX : plane[i] << shift);
}

static size_t plane_samples(const FoveaFormat *format, int plane)
{
    return (size_t)fovea_plane_width(format, plane) * (size_t)fovea_plane_height(format, plane);
}

FoveaStatus fv_reader_read(Reader *reader, const FrameLocation *frame, const FoveaPicture *picture,
                           FoveaError *error)
{
    const FoveaFormat *format = &reader->info.format;
    const int shift = picture->format.depth - format->depth;
    const bool from_bytes = shift && format->depth == 8;
    FoveaPicture view = *picture;
    view.format = *format;
    for (int p = 0; p < 3 && from_bytes; p++) {
        if (view.data[p])
            view.data[p] = (uint8_t *)view.data[p] + plane_samples(format, p);
        view.stride[p] /= 2;
    }
    TRY(reader->kind->read(reader, frame, &view, error));
    for (int p = 0; p < 3 && shift; p++)
        if (picture->data[p])
            (from_bytes ? widen : deepen)(picture->data[p], plane_samples(format, p), shift);
    return FOVEA_OK;
}
