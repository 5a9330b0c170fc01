/* Opens and reads files on a decoder's behalf. */
#include "input/files.h"

#include <errno.h>
#include <string.h>

#include "os/folder.h"
#include "util/text.h"

typedef struct OtherFile {
    Files *files;
    Stream stream;
} OtherFile;

static int read_stream(Files *files, Stream *stream, int64_t offset, uint8_t *data, int size)
{
    size_t count = 0;
    if (files->status >= 0)
        files->status =
            fv_stream_read_some(stream, offset, data, (size_t)size, &count, &files->error);
    return files->status < 0 ? -1 : (int)count;
}

static int read_main(void *opaque, int64_t offset, uint8_t *data, int size)
{
    Files *files = opaque;
    return read_stream(files, files->stream, offset, data, size);
}

static int read_other(void *opaque, int64_t offset, uint8_t *data, int size)
{
    OtherFile *file = opaque;
    return read_stream(file->files, &file->stream, offset, data, size);
}

static void close_other(ByteSource *source)
{
    OtherFile *file = source->opaque;
    fv_stream_close(&file->stream);
    free(file);
}

static bool refuse(Files *files, const char *name, const char *reason)
{
    if (files->status >= 0)
        files->status = fv_fail(&files->error, FOVEA_ERR_IO, "%s: cannot open %.200s: %s",
                                files->stream->name, name, reason);
    return false;
}

/* `name` is for messages. */
static bool open_other(Files *files, const char *path, const char *name, ByteSource *source)
{
    FileInfo info;
    const int code = fv_path_info(path, &info);
    if (code || info.kind != FILE_REGULAR)
        return refuse(files, name, code ? strerror(code) : "it is not a regular file");
    if (files->status < 0)
        return false;
    OtherFile *file = malloc(sizeof(*file));
    if (!file) {
        files->status = fv_no_memory(&files->error);
        return false;
    }
    file->files = files;
    files->status = fv_stream_open(&file->stream, path, files->stream->stop, &files->error);
    *source = (ByteSource){file, read_other, file->stream.size};
    if (files->status < 0)
        close_other(source);
    return files->status >= 0;
}

static bool open_listed(void *opaque, const char *name, ByteSource *source)
{
    Files *files = opaque;
    const Stream *stream = files->stream;
    if (!stream->seekable || stream->name != stream->path)
        return refuse(files, name, "a playlist from a pipe has no folder; give its path");
    if (strncmp(name, "crypto", 6) == 0 && (name[6] == ':' || name[6] == '+'))
        return refuse(files, name + 7, "it is encrypted; decrypt the stream first");
    /* FFmpeg's own muxer writes names as file:NAME if its output was named so. */
    if (strncmp(name, "file:", 5) == 0 && strncmp(name, "file://", 7) != 0)
        name += 5;
    else if (name[strcspn(name, ":/")] == ':' && !fv_path_is_absolute(name))
        return refuse(files, name, "a playlist may not name a URL; download the stream first");
    char folder[PATH_SIZE], path[PATH_SIZE];
    fv_path_folder(stream->path, folder);
    const int code = fv_resolve_within(folder, name, path);
    if (code == EXDEV)
        return refuse(files, name, "a playlist may name only files under its own folder");
    return code ? refuse(files, name, strerror(code)) : open_other(files, path, name, source);
}

static bool open_picture(void *opaque, int64_t index, ByteSource *source)
{
    Files *files = opaque;
    char path[PATH_SIZE];
    fv_sequence_path(files->stream->path, files->stream->sequence.first + index, path);
    return open_other(files, path, path, source);
}

InputFiles fv_files_init(Files *files, Stream *stream)
{
    *files = (Files){.stream = stream};
    const char *dot = strrchr(stream->path, '.');
    if (dot && strlen(dot) <= sizeof(files->extension) && !strpbrk(dot, "/\\%*?{}[],:#"))
        fv_format(files->extension, sizeof(files->extension), "%s", dot + 1);
    return (InputFiles){
        .opaque = files,
        .main = {files, read_main, stream->seekable ? stream->size - stream->position : -1},
        .extension = files->extension,
        .pictures = stream->sequence.count,
        .open_listed = open_listed,
        .open_picture = open_picture,
        .close = close_other,
    };
}
