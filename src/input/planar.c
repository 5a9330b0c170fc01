/* The readers of uncompressed frames: Y4M and raw YUV. */
#include <inttypes.h>

#include "input/reader.h"
#include "input/y4m.h"
#include "util/plane.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Samples go from the file to the picture as they are, which needs a little-endian host"
#endif

enum { MAX_TRAILING_BLANKS = 64, PAIRS_AT_ONCE = 1 << 14 };

typedef struct Planar {
    size_t plane_bytes[4]; /* Y, Cb, Cr, alpha */
    size_t frame_bytes;
    bool raw, semi_planar;
} Planar;

static FoveaStatus cut_short(const Reader *reader, int64_t index, size_t bytes, FoveaError *error)
{
    const Planar *planar = reader->state;
    return fv_fail(error, FOVEA_ERR_DATA,
                   "%s: frame %" PRId64 " is truncated: it has %zu of the %zu bytes of %s%s",
                   reader->stream.name, index, bytes, planar->frame_bytes,
                   fv_describe_format(&reader->info.format).text,
                   planar->raw ? "; is that the file's format?" : "");
}

static void measure(Reader *reader)
{
    const Planar *planar = reader->state;
    FoveaInputInfo *info = &reader->info;
    if (reader->located > info->frames)
        info->frames = reader->located;
    if (info->frame_rate.num) {
        const double rate = (double)info->frame_rate.num / info->frame_rate.den;
        info->duration = (double)info->frames / rate;
        info->bitrate = 8 * (double)planar->frame_bytes * rate;
    }
}

/* `marker_bytes` stand before the first frame, and presumably before each. */
static FoveaStatus start_frames(Reader *reader, bool alpha, size_t marker_bytes, FoveaError *error)
{
    Planar *planar = reader->state;
    Stream *stream = &reader->stream;
    const FoveaFormat *format = &reader->info.format;
    if (format->width > FOVEA_MAX_SIDE || format->height > FOVEA_MAX_SIDE)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED, "%s: %dx%d is beyond the limit of %d a side",
                       stream->name, format->width, format->height, FOVEA_MAX_SIDE);
    for (int p = 0; p < 3 + alpha; p++) {
        planar->plane_bytes[p] = (size_t)fovea_plane_width(format, p % 3) *
                                 (size_t)fovea_plane_height(format, p % 3) * sample_size(format);
        planar->frame_bytes += planar->plane_bytes[p];
    }
    /* A wrong header could claim a huge picture, so the first frame's bytes must be there. */
    const size_t stored = marker_bytes + planar->frame_bytes;
    size_t available;
    TRY(fv_stream_available(stream, stored, &available, error));
    if (available < stored)
        return cut_short(reader, 0, available > marker_bytes ? available - marker_bytes : 0, error);
    reader->parallel = stream->seekable;
    reader->timed = reader->info.frame_rate.num;
    reader->traits.format = *format;
    reader->info.codec = "rawvideo";
    if (stream->seekable)
        reader->info.frames = (stream->size - stream->position) / (int64_t)stored;
    measure(reader);
    return FOVEA_OK;
}

static FoveaStatus at_end(Reader *reader, FoveaError *error)
{
    size_t available;
    TRY(fv_stream_available(&reader->stream, 1, &available, error));
    return available ? FOVEA_OK : FOVEA_END;
}

/* A file's frame is checked whole here, since its chroma may never be read. */
static FoveaStatus locate_samples(Reader *reader, FrameLocation *frame, FoveaError *error)
{
    const Planar *planar = reader->state;
    frame->offset = reader->stream.position;
    if (!reader->parallel)
        return FOVEA_OK;
    size_t available;
    TRY(fv_stream_available(&reader->stream, planar->frame_bytes, &available, error));
    if (available < planar->frame_bytes)
        return cut_short(reader, frame->index, available, error);
    fv_stream_skip(&reader->stream, planar->frame_bytes);
    return FOVEA_OK;
}

/* Reads the bytes at `offset` in a frame, or drops them if `data` is NULL. A pipe's must be asked
 * for in order. */
static FoveaStatus read_bytes(Reader *reader, const FrameLocation *frame, size_t offset, void *data,
                              size_t size, FoveaError *error)
{
    Stream *stream = &reader->stream;
    if (!reader->parallel) {
        const FoveaStatus status = fv_stream_read(stream, data, size, error);
        if (status != FOVEA_END)
            return status;
        return cut_short(reader, frame->index, (size_t)(stream->position - frame->offset), error);
    }
    if (!data)
        return FOVEA_OK;
    const FoveaStatus status =
        fv_stream_read_at(stream, frame->offset + (int64_t)offset, data, size, error);
    if (status != FOVEA_END)
        return status;
    return fv_fail(error, FOVEA_ERR_IO,
                   "%s: the file shrank while frame %" PRId64 " was being read", stream->name,
                   frame->index);
}

static void split_pairs(const uint16_t *pairs, size_t bytes, int depth, void *cb, void *cr)
{
    if (depth == 8) {
        for (size_t i = 0; i < bytes; i++) {
            ((uint8_t *)cb)[i] = (uint8_t)pairs[i];
            ((uint8_t *)cr)[i] = (uint8_t)(pairs[i] >> 8);
        }
        return;
    }
    for (size_t i = 0; i < bytes / 2; i++) {
        ((uint16_t *)cb)[i] = pairs[2 * i] >> (16 - depth);
        ((uint16_t *)cr)[i] = pairs[2 * i + 1] >> (16 - depth);
    }
}

/* Luma, then CbCr pairs, with each value in the high bits of its sample. */
static FoveaStatus read_semi_planar(Reader *reader, const FrameLocation *frame,
                                    const FoveaPicture *picture, FoveaError *error)
{
    const Planar *planar = reader->state;
    const size_t luma_bytes = planar->plane_bytes[0], chroma_bytes = planar->plane_bytes[1];
    const int depth = reader->info.format.depth;
    uint16_t *luma = picture->data[0];
    TRY(read_bytes(reader, frame, 0, luma, luma_bytes, error));
    if (luma && depth > 8)
        for (size_t i = 0; i < luma_bytes / 2; i++)
            luma[i] >>= 16 - depth;
    if (!picture->data[1])
        return read_bytes(reader, frame, luma_bytes, NULL, 2 * chroma_bytes, error);

    uint16_t pairs[PAIRS_AT_ONCE];
    for (size_t done = 0; done < chroma_bytes; done += PAIRS_AT_ONCE) {
        const size_t bytes =
            chroma_bytes - done < PAIRS_AT_ONCE ? chroma_bytes - done : PAIRS_AT_ONCE;
        TRY(read_bytes(reader, frame, luma_bytes + 2 * done, pairs, 2 * bytes, error));
        split_pairs(pairs, bytes, depth, (char *)picture->data[1] + done,
                    (char *)picture->data[2] + done);
    }
    return FOVEA_OK;
}

static FoveaStatus read_planes(Reader *reader, const FrameLocation *frame,
                               const FoveaPicture *picture, FoveaError *error)
{
    const Planar *planar = reader->state;
    if (planar->semi_planar)
        return read_semi_planar(reader, frame, picture, error);
    size_t offset = 0;
    for (int p = 0; p < COUNT(planar->plane_bytes); offset += planar->plane_bytes[p++])
        TRY(read_bytes(reader, frame, offset, p < 3 ? picture->data[p] : NULL,
                       planar->plane_bytes[p], error));
    return FOVEA_OK;
}

static FoveaStatus open_raw(Reader *reader, const FoveaInput *input, FoveaError *error)
{
    const FoveaFormat *format = &input->raw_format;
    if (format->width < 1 || format->height < 1 || format->depth < 8 || format->depth > 16 ||
        (unsigned)format->layout > FOVEA_LAYOUT_400 ||
        (unsigned)input->raw_packing > FOVEA_PACKING_SEMI_PLANAR)
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "%s: %s is not a valid raw format",
                       reader->stream.name, fv_describe_format(format).text);
    Planar *planar = reader->state;
    planar->raw = true;
    planar->semi_planar = input->raw_packing == FOVEA_PACKING_SEMI_PLANAR;
    reader->info.container = "raw";
    reader->info.format = *format;
    return start_frames(reader, false, 0, error);
}

static FoveaStatus locate_raw(Reader *reader, FrameLocation *frame, FoveaError *error)
{
    const FoveaStatus status = at_end(reader, error);
    return status == FOVEA_OK ? locate_samples(reader, frame, error) : status;
}

const ReaderClass fv_raw_reader = {sizeof(Planar), open_raw, locate_raw, read_planes, measure};

/* Measures the FRAME line that comes next, without consuming it, or gives FOVEA_END. */
static FoveaStatus peek_marker(Reader *reader, int64_t index, size_t *length, FoveaError *error)
{
    Stream *stream = &reader->stream;
    const FoveaStatus status = at_end(reader, error);
    if (status != FOVEA_OK)
        return status;
    TRY(fv_stream_peek_line(stream, Y4M_MAX_LINE, length, error));
    if (fv_y4m_is_blank(stream_ahead(stream), 1)) {
        /* A text editor that was used on the header leaves a newline at the end. */
        TRY(fv_stream_peek(stream, MAX_TRAILING_BLANKS, error));
        if (stream->buffered < MAX_TRAILING_BLANKS &&
            fv_y4m_is_blank(stream_ahead(stream), stream->buffered))
            return FOVEA_END;
    }
    if (!fv_y4m_is_frame(stream_ahead(stream), stream->buffered) ||
        (!*length && stream->buffered >= Y4M_MAX_LINE))
        return fv_fail(error, FOVEA_ERR_DATA,
                       "%s: frame %" PRId64 " does not start with a FRAME line; the file is "
                       "corrupt, or its header is wrong",
                       stream->name, index);
    return *length ? FOVEA_OK : cut_short(reader, index, 0, error);
}

static FoveaStatus open_y4m(Reader *reader, const FoveaInput *input, FoveaError *error)
{
    Stream *stream = &reader->stream;
    TRY(fv_stream_peek(stream, Y4M_PROBE_BYTES, error));
    if (!fv_y4m_probe(stream_ahead(stream), stream->buffered))
        return FOVEA_AGAIN;
    size_t length;
    TRY(fv_stream_peek_line(stream, Y4M_MAX_LINE, &length, error));
    if (!length)
        return fv_fail(error, FOVEA_ERR_DATA, "%s: the Y4M header %s", stream->name,
                       stream->buffered < Y4M_MAX_LINE ? "is truncated, or lacks its newline"
                                                       : "is longer than 1 MiB");
    Y4mHeader header;
    FoveaError reason;
    const FoveaStatus status = fv_y4m_parse(&header, stream_ahead(stream), length, &reason);
    if (status < 0)
        return fv_fail(error, status, "%s: %s", stream->name, reason.message);
    fv_stream_skip(stream, length);

    reader->info.container = "y4m";
    reader->info.format = header.format;
    reader->info.frame_rate = header.frame_rate;
    reader->info.interlaced = header.interlaced;
    reader->traits.pixel_shape = header.pixel_shape;
    reader->traits.colour.range = header.range;
    reader->traits.field_order = header.field_order;
    reader->raw_format_ignored =
        input->raw_format.width && !same_format(&input->raw_format, &header.format);

    TRY(fv_stream_peek_line(stream, Y4M_MAX_LINE, &length, error));
    if (!stream->buffered)
        return fv_fail(error, FOVEA_ERR_DATA, "%s: has no frames", stream->name);
    return start_frames(reader, header.alpha, length, error);
}

static FoveaStatus locate_y4m(Reader *reader, FrameLocation *frame, FoveaError *error)
{
    size_t length = 0;
    const FoveaStatus status = peek_marker(reader, frame->index, &length, error);
    if (status != FOVEA_OK)
        return status;
    fv_stream_skip(&reader->stream, length);
    return locate_samples(reader, frame, error);
}

const ReaderClass fv_y4m_reader = {sizeof(Planar), open_y4m, locate_y4m, read_planes, measure};
