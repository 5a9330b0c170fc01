/* Opens a file or a pipe, and reads it through a buffer that grows as far as callers peek. */
#include "input/stream.h"

#include <string.h>

enum {
    LEAST_BUFFER = 256, /* small, because whatever is buffered is copied once more */
};

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static FoveaStatus system_error(const Stream *stream, const char *action, int code,
                                FoveaError *error)
{
    return fv_fail(error, FOVEA_ERR_IO, "%s: cannot %s: %s", stream->name, action, strerror(code));
}

static FoveaStatus shrank(const Stream *stream, FoveaError *error)
{
    return fv_fail(error, FOVEA_ERR_IO, "%s: the file shrank while it was being read",
                   stream->name);
}

FoveaStatus fv_stream_open_in(PipeGroup *pipes, Stream *stream, const char *path,
                              const atomic_bool *stop, FoveaError *error)
{
    *stream = (Stream){.path = strdup(path), .stop = stop};
    if (!stream->path)
        return fv_no_memory(error);
    const bool standard = strcmp(path, "-") == 0;
    stream->name = standard ? "standard input" : stream->path;
    FileInfo info;
    char first_file[PATH_SIZE];
    stream->sequence = fv_find_sequence(path);
    if (stream->sequence.count) {
        fv_sequence_path(path, stream->sequence.first, first_file);
        path = first_file;
    }
    int failure = fv_file_open(&stream->file, path);
    if (failure && strstr(path, "://"))
        return fv_fail(error, FOVEA_ERR_IO,
                       "%s: is a URL, and only local files are read; download it, or pipe it in",
                       stream->name);
    if (failure || (failure = fv_file_info(&stream->file, &info)))
        return system_error(stream, "open", failure, error);
    if (info.kind == FILE_REGULAR) {
        const int64_t position = fv_file_position(&stream->file);
        stream->seekable = position >= 0;
        stream->position = stream->seekable ? position : 0;
        stream->size = info.size;
    }
    if (stream->seekable)
        return FOVEA_OK;
    if (!pipes && !(pipes = stream->own_group = calloc(1, sizeof(PipeGroup))))
        return fv_no_memory(error);
    return fv_pipes_add(pipes, &stream->file, stream->name, &stream->pipe, error);
}

FoveaStatus fv_stream_open(Stream *stream, const char *path, const atomic_bool *stop,
                           FoveaError *error)
{
    return fv_stream_open_in(NULL, stream, path, stop, error);
}

void fv_stream_abandon(const Stream *stream)
{
    if (stream->pipe)
        fv_pipe_abandon(stream->pipe);
}

void fv_stream_close(Stream *stream)
{
    if (!stream->pipe)
        fv_file_close(&stream->file);
    fv_stream_abandon(stream);
    if (stream->own_group)
        fv_pipes_close(stream->own_group);
    free(stream->own_group);
    free(stream->path);
    free(stream->buffer);
    *stream = (Stream){0};
}

bool fv_stream_same_pipe(const Stream *a, const Stream *b)
{
    FileInfo x, y;
    return a->pipe && b->pipe && fv_file_info(&a->file, &x) == 0 &&
           fv_file_info(&b->file, &y) == 0 && x.kind == FILE_PIPE && same_file(&x, &y);
}

/* Reads between 1 and `size` bytes, or gives FOVEA_END. A pipe ignores `offset`. */
static FoveaStatus read_some(const Stream *stream, int64_t offset, void *data, size_t size,
                             size_t *count, FoveaError *error)
{
    if (stream->pipe) {
        TRY(fv_pipe_read(stream->pipe, data, size, count, stream->stop, error));
    } else {
        const int failure = fv_file_read_at(&stream->file, offset, data, size, count);
        if (failure)
            return system_error(stream, "read", failure, error);
    }
    return *count ? FOVEA_OK : FOVEA_END;
}

static bool make_room(Stream *stream, size_t wanted)
{
    if (stream->start) {
        memmove(stream->buffer, stream_ahead(stream), stream->buffered);
        stream->start = 0;
    }
    if (stream->buffered < stream->capacity)
        return true;
    const size_t capacity =
        stream->capacity ? smaller(2 * stream->capacity, wanted + LEAST_BUFFER) : LEAST_BUFFER;
    char *buffer = realloc(stream->buffer, capacity);
    if (!buffer)
        return false;
    stream->buffer = buffer;
    stream->capacity = capacity;
    return true;
}

FoveaStatus fv_stream_peek(Stream *stream, size_t size, FoveaError *error)
{
    while (stream->buffered < size) {
        if (!make_room(stream, size))
            return fv_fail(error, FOVEA_ERR_MEMORY, "%s: out of memory", stream->name);
        size_t count = 0;
        TRY(read_some(stream, stream->position + (int64_t)stream->buffered,
                      stream->buffer + stream->buffered, stream->capacity - stream->buffered,
                      &count, error));
        if (!count)
            break;
        stream->buffered += count;
    }
    return FOVEA_OK;
}

FoveaStatus fv_stream_peek_line(Stream *stream, size_t limit, size_t *length, FoveaError *error)
{
    *length = 0;
    for (size_t seen = 0; seen < limit; seen = stream->buffered) {
        TRY(fv_stream_peek(stream, seen + 1, error));
        if (stream->buffered == seen)
            break;
        const char *text = stream_ahead(stream);
        const char *end = memchr(text + seen, '\n', smaller(stream->buffered, limit) - seen);
        if (end) {
            *length = (size_t)(end - text) + 1;
            break;
        }
    }
    return FOVEA_OK;
}

FoveaStatus fv_stream_available(Stream *stream, size_t size, size_t *count, FoveaError *error)
{
    if (!stream->seekable) {
        TRY(fv_stream_peek(stream, size, error));
        *count = smaller(size, stream->buffered);
        return FOVEA_OK;
    }
    FileInfo file;
    const int failure = fv_file_info(&stream->file, &file);
    if (failure)
        return system_error(stream, "read", failure, error);
    const int64_t left = file.size - stream->position;
    *count = left > 0 ? smaller(size, (size_t)left) : 0;
    if (*count < size && file.size < stream->size)
        return shrank(stream, error);
    if (file.size > stream->size)
        stream->size = file.size;
    return FOVEA_OK;
}

void fv_stream_skip(Stream *stream, size_t size)
{
    const size_t held = smaller(size, stream->buffered);
    stream->position += (int64_t)size;
    stream->start += held;
    stream->buffered -= held;
    if (!stream->buffered && stream->capacity > LEAST_BUFFER) {
        free(stream->buffer);
        stream->buffer = NULL;
        stream->start = stream->capacity = 0;
    }
}

FoveaStatus fv_stream_read(Stream *stream, void *data, size_t size, FoveaError *error)
{
    size_t done = smaller(size, stream->buffered);
    if (data && done)
        memcpy(data, stream_ahead(stream), done);
    fv_stream_skip(stream, done);
    while (done < size) {
        char unwanted[1 << 15];
        size_t count = 0;
        const FoveaStatus status =
            read_some(stream, stream->position, data ? (char *)data + done : unwanted,
                      data ? size - done : smaller(size - done, sizeof(unwanted)), &count, error);
        if (status != FOVEA_OK)
            return status;
        stream->position += (int64_t)count;
        done += count;
    }
    return FOVEA_OK;
}

FoveaStatus fv_stream_read_at(const Stream *stream, int64_t offset, void *data, size_t size,
                              FoveaError *error)
{
    for (size_t done = 0, count = 0; done < size; done += count) {
        const FoveaStatus status = read_some(stream, offset + (int64_t)done, (char *)data + done,
                                             size - done, &count, error);
        if (status != FOVEA_OK)
            return status;
    }
    return FOVEA_OK;
}

FoveaStatus fv_stream_read_some(Stream *stream, int64_t offset, void *data, size_t size,
                                size_t *count, FoveaError *error)
{
    if (!stream->seekable && stream->buffered) {
        *count = smaller(size, stream->buffered);
        return fv_stream_read(stream, data, *count, error);
    }
    TRY(read_some(stream, stream->position + offset, data, size, count, error));
    if (!stream->seekable)
        stream->position += (int64_t)*count;
    else if (!*count && stream->position + offset < stream->size)
        return shrank(stream, error);
    return FOVEA_OK;
}
