/* Gives FFmpeg the host's bytes, and keeps it from opening anything itself. */
#include <libavutil/avstring.h>
#include <string.h>

#include "input/ffmpeg/demux.h"

enum { IO_BYTES = 1 << 16 };

typedef struct Io {
    ByteSource source;
    int64_t position;
    bool needs_ending; /* it is a playlist, and END_OF_PLAYLIST is still to be read */
} Io;

/* Without it, FFmpeg takes a playlist for live, starts near its end, and waits for more. */
static const char END_OF_PLAYLIST[] = "\n#EXT-X-ENDLIST\n";

/* Whether these are the first bytes of a playlist. FFmpeg refuses the byte-order mark that some
 * editors add, so that is replaced by spaces at the end of the line, which moves no other byte. */
static bool start_playlist(uint8_t *data, int count)
{
    static const char marked[] = "\xEF\xBB\xBF#EXTM3U", plain[] = "#EXTM3U   ";
    const int length = sizeof(marked) - 1;
    if (count >= length && memcmp(data, marked, length) == 0)
        memcpy(data, plain, length);
    return count >= 7 && memcmp(data, plain, 7) == 0;
}

static int read_bytes(void *opaque, uint8_t *data, int size)
{
    Io *io = opaque;
    const int count = io->source.read(io->source.opaque, io->position, data, size);
    if (count < 0)
        return AVERROR(EIO);
    if (io->position == 0)
        io->needs_ending = start_playlist(data, count);
    io->position += count;
    if (count)
        return count;
    const int length = sizeof(END_OF_PLAYLIST) - 1;
    if (!io->needs_ending || size < length)
        return AVERROR_EOF;
    io->needs_ending = false;
    memcpy(data, END_OF_PLAYLIST, length);
    return length;
}

static int64_t seek_bytes(void *opaque, int64_t offset, int whence)
{
    Io *io = opaque;
    if (whence & AVSEEK_SIZE)
        return io->source.size;
    whence &= ~AVSEEK_FORCE;
    int64_t base = 0;
    if (whence == SEEK_END)
        base = io->source.size;
    else if (whence == SEEK_CUR)
        base = io->position;
    if (offset < -base || offset > INT64_MAX / 2)
        return AVERROR(EINVAL);
    return io->position = base + offset;
}

AVIOContext *fv_io_open(const ByteSource *source)
{
    Io *io = av_memdup(&(Io){.source = *source}, sizeof(*io));
    uint8_t *buffer = av_malloc(IO_BYTES);
    AVIOContext *context = NULL;
    if (io && buffer)
        context = avio_alloc_context(buffer, IO_BYTES, 0, io, read_bytes, NULL,
                                     source->size < 0 ? NULL : seek_bytes);
    if (!context) {
        av_free(io);
        av_free(buffer);
    }
    return context;
}

void fv_io_close(AVIOContext **io)
{
    if (!*io)
        return;
    av_freep(&(*io)->opaque);
    av_freep(&(*io)->buffer);
    avio_context_free(io);
}

static int open_listed(AVFormatContext *format, AVIOContext **io, const char *url, int flags,
                       AVDictionary **options)
{
    (void)options;
    Demuxer *demuxer = format->opaque;
    const InputFiles *files = &demuxer->params->files;
    ByteSource file;
    if (strcmp(demuxer->container, "hls") != 0 || (flags & AVIO_FLAG_WRITE))
        return AVERROR(EPERM);
    if (!files->open_listed(files->opaque, url, &file)) {
        demuxer->segment_failed = true;
        return AVERROR(EPERM);
    }
    if ((*io = fv_io_open(&file)))
        return 0;
    files->close(&file);
    return AVERROR(ENOMEM);
}

static int close_listed(AVFormatContext *format, AVIOContext *context)
{
    const Demuxer *demuxer = format->opaque;
    if (context) {
        demuxer->params->files.close(&((Io *)context->opaque)->source);
        fv_io_close(&context);
    }
    return 0;
}

/* Demuxers reach other files in two ways: by this callback, or by a protocol, of which none is
 * called "none". */
bool fv_io_confine(AVFormatContext *format)
{
    format->io_open = open_listed;
    format->io_close2 = close_listed;
    return (format->protocol_whitelist = av_strdup("none"));
}
