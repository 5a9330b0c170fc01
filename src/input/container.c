/* The reader of everything that FFmpeg decodes. */
#include <inttypes.h>
#include <string.h>

#include "input/files.h"
#include "input/raw_check.h"
#include "input/reader.h"
#include "picture/picture.h"

typedef struct Container {
    Decoder *decoder;
    Files files;
} Container;

static FoveaStatus file_failure(const Container *container, FoveaError *error)
{
    return fv_fail(error, container->files.status, "%s", container->files.error.message);
}

/* MPEG-TS has only a byte that starts each packet of 188, or of 192 after a time code. */
static bool is_transport_stream(const uint8_t *data, size_t size, size_t first, size_t step)
{
    for (size_t at = first; at < 4 * step; at += step)
        if (at + 4 > size || data[at] != 0x47 || (data[at + 1] & 0x80) || !(data[at + 3] & 0x30))
            return false;
    return data[first + 1] == 0x40; /* the start of a table */
}

/* FOVEA_OK if the stream starts as only a known format would, and FOVEA_AGAIN if not. */
static FoveaStatus has_signature(Stream *stream, FoveaError *error)
{
    static const struct {
        size_t offset, size;
        const char *bytes;
    } signatures[] = {
        {0, 9, "YUV4MPEG2"},            /* which comes here to be filtered */
        {4, 4, "ftyp"},                 /* MP4, AVIF */
        {4, 4, "moov"},                 /* QuickTime */
        {4, 4, "mdat"},                 /* QuickTime */
        {4, 4, "wide"},                 /* QuickTime */
        {0, 4, "DKIF"},                 /* IVF */
        {0, 4, "\x1A\x45\xDF\xA3"},     /* Matroska */
        {8, 4, "AVI "},                 /* AVI */
        {8, 4, "WEBP"},                 /* WebP */
        {0, 5, "OggS\0"},               /* Ogg */
        {0, 4, "FLV\1"},                /* FLV */
        {0, 8, "nut/mult"},             /* NUT */
        {0, 7, "#EXTM3U"},              /* HLS */
        {0, 6, "\x89PNG\r\n"},          /* PNG */
        {0, 4, "\6\x0E\x2B\x34"},       /* MXF */
        {0, 5, "\x30\x26\xB2\x75\x8E"}, /* ASF */
        {6, 5, "JFIF\0"},               /* JPEG */
        {6, 6, "Exif\0\0"},             /* JPEG */
        {0, 4, "\0\0\1\xBA"},           /* MPEG program stream */
        {0, 4, "\0\0\1\xB3"},           /* MPEG-1 and 2 */
        {0, 4, "\0\0\1\xB0"},           /* MPEG-4 */
        {0, 5, "\0\0\0\1\x67"},         /* H.264 */
        {0, 8, "\0\0\0\1\x09\x10\0\0"}, /* H.264, with delimiters */
        {0, 8, "\0\0\0\1\x09\xF0\0\0"}, /* H.264, with delimiters */
        {0, 6, "\0\0\0\1\x40\1"},       /* HEVC */
        {0, 6, "\0\0\0\1\x46\1"},       /* HEVC, with delimiters */
        {0, 6, "\x12\0\x0A\x0B\0\0"},   /* AV1 */
        {0, 6, "\x12\0\x0A\x0A\0\0"},   /* AV1 */
    };
    TRY(fv_stream_peek(stream, 12, error));
    for (int i = 0; i < COUNT(signatures) && stream->buffered >= 12; i++)
        if (memcmp(stream_ahead(stream) + signatures[i].offset, signatures[i].bytes,
                   signatures[i].size) == 0)
            return FOVEA_OK;
    if (stream->buffered < 12 || !memchr(stream_ahead(stream), 0x47, 5))
        return FOVEA_AGAIN;
    TRY(fv_stream_peek(stream, 4 * 192, error));
    const uint8_t *data = (const uint8_t *)stream_ahead(stream);
    if (is_transport_stream(data, stream->buffered, 0, 188) ||
        is_transport_stream(data, stream->buffered, 4, 192))
        return FOVEA_OK;
    return FOVEA_AGAIN;
}

/* The first frame is always decoded in software, to learn what the file holds. */
static const char *decoder_name(const Reader *reader)
{
    if (!reader->by_hardware)
        return "software";
    return reader->by_hardware + 1 >= reader->located - reader->first ? "nvdec" : "nvdec+software";
}

static void measure(Reader *reader)
{
    const Container *container = reader->state;
    VideoSummary summary;
    reader->plugin->summarise(container->decoder, &summary);
    FoveaInputInfo *info = &reader->info;
    info->container = summary.container;
    if (strcmp(summary.container, "yuv4mpegpipe") == 0)
        info->container = "y4m";
    else if (strcmp(summary.container, "rawvideo") == 0)
        info->container = "raw";
    info->codec = summary.codec;
    info->decoder = decoder_name(reader);
    info->format = summary.traits.format;
    info->frame_rate = summary.frame_rate;
    info->interlaced = is_interlaced(&summary.traits);
    info->frames = summary.frames;
    info->duration = summary.duration;
    info->bitrate = summary.bitrate;
    if (!reader->located)
        reader->traits = summary.traits;
    reader->timed = summary.timed;
    reader->times_are_stored = summary.can_seek;
    reader->bare = summary.bare;
    reader->ends_damaged = summary.ends_damaged;
    reader->video_tracks = summary.video_tracks;
}

/* FOVEA_AGAIN if the format is unknown. */
static FoveaStatus open_decoder(Reader *reader, DecoderParams params, FoveaError *error)
{
    Container *container = reader->state;
    const FoveaInput *input = &reader->input;
    const char *name = reader->stream.name;
    FoveaError reason;
    FoveaStatus status = fv_plugin_load(&reader->plugin, &reason);
    if (status < 0)
        return fv_fail(error, status, "%s: %s, and %s", name,
                       input->filter ? "is to be filtered" : "is not Y4M", reason.message);
    params.files = fv_files_init(&container->files, &reader->stream);
    params.threads = reader->decoder_threads;
    params.filter = input->filter;
    params.conceal = input->conceal;
    params.no_film_grain = input->no_film_grain;
    status = reader->plugin->open(&container->decoder, &params, &reason);
    if (status != FOVEA_OK && container->files.status < 0)
        return file_failure(container, error);
    if (status < 0)
        return fv_fail(error, status, "%s: %s", name, reason.message);
    if (status == FOVEA_OK) {
        measure(reader);
        reader->parallel = true;
    }
    return status;
}

/* Raw samples can look like any format, and loading the plug-in takes time. So FFmpeg is asked only
 * about a file whose size is not a whole number of raw frames. */
static bool may_be_container(const Stream *stream, const FoveaFormat *raw)
{
    const int64_t frame_bytes = frame_samples(raw) * sample_size(raw);
    return stream->seekable && frame_bytes > 0 &&
           (stream->size - stream->position) % frame_bytes != 0;
}

static FoveaStatus open_beside_raw(Reader *reader, FoveaError *error)
{
    Container *container = reader->state;
    const FoveaInput *input = &reader->input;
    if (may_be_container(&reader->stream, &input->raw_format)) {
        const FoveaStatus status =
            open_decoder(reader, (DecoderParams){.must_be_certain = true}, error);
        if (status == FOVEA_OK || status == FOVEA_ERR_MEMORY || status == FOVEA_ERR_ARGUMENT)
            return status;
        if (reader->plugin)
            reader->plugin->close(&container->decoder);
        reader->plugin = NULL;
    }
    if (!input->filter)
        return FOVEA_AGAIN;
    FoveaError reason;
    if (fv_format_check(&input->raw_format, &reason) < 0)
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "%s: %s", reader->stream.name, reason.message);
    const DecoderParams raw = {.raw_format = input->raw_format,
                               .raw_semi_planar = input->raw_packing == FOVEA_PACKING_SEMI_PLANAR};
    return open_decoder(reader, raw, error);
}

static FoveaStatus open_container(Reader *reader, const FoveaInput *input, FoveaError *error)
{
    Stream *stream = &reader->stream;
    FoveaStatus status = FOVEA_OK;
    if (input->raw_format.width && !stream->sequence.count)
        TRY(status = has_signature(stream, error));
    if (status == FOVEA_AGAIN)
        return open_beside_raw(reader, error);
    if ((status = open_decoder(reader, (DecoderParams){0}, error)) == FOVEA_AGAIN)
        return fv_fail(error, FOVEA_ERR_DATA,
                       "%s: is not Y4M, nor a format that FFmpeg knows; for raw YUV, give its "
                       "width, height, pixel format and depth",
                       stream->name);
    return status;
}

static FoveaStatus next_frame(Reader *reader, FrameLocation *frame, FoveaError *error)
{
    Decoder *decoder = fv_reader_decoder(reader);
    const Unwanted unwanted = {reader->first - frame->index, reader->first_time};
    if (reader->supply && reader->supply->next(reader->supply, &frame->decoded)) {
        reader->supplied++;
        return FOVEA_OK;
    }
    if (reader->plugin->pass_over(decoder, unwanted, &frame->decoded))
        return FOVEA_OK;
    return reader->plugin->decode(decoder, &frame->decoded, error);
}

static FoveaStatus decode(Reader *reader, FrameLocation *frame, FoveaError *error)
{
    const Container *container = reader->state;
    Decoded *decoded = &frame->decoded;
    FoveaError reason;
    if (!fv_grow(&reader->coded, (size_t)frame->index, sizeof(CodedFrame)))
        return fv_no_memory(error);
    const FoveaStatus status = next_frame(reader, frame, &reason);
    if (status != FOVEA_OK && container->files.status < 0)
        return file_failure(container, error);
    if (status < 0)
        return fv_fail(error, status, "%s: frame %" PRId64 ": %s", reader->stream.name,
                       frame->index, reason.message);
    reader->by_hardware += decoded->by_hardware;
    if (status == FOVEA_OK)
        reader->coded[frame->index] = (CodedFrame){decoded->time, decoded->bytes, decoded->damaged};
    return status;
}

static void close_container(Reader *reader)
{
    if (reader->plugin)
        reader->plugin->close(&((Container *)reader->state)->decoder);
}

const ReaderClass fv_container_reader = {
    .state_size = sizeof(Container),
    .open = open_container,
    .locate = decode,
    .measure = measure,
    .close = close_container,
};

Decoder *fv_reader_decoder(const Reader *reader)
{
    return reader->kind == &fv_container_reader ? ((Container *)reader->state)->decoder : NULL;
}
