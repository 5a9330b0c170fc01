/* The bytes of a file or a pipe, with look-ahead. Files are never mapped, since they may shrink. */
#ifndef FV_INPUT_STREAM_H
#define FV_INPUT_STREAM_H

#include <stdatomic.h>

#include "input/pipes.h"
#include "input/sequence.h"
#include "util/common.h"

typedef struct Stream {
    char *path;
    const char *name; /* for messages */
    File file;
    Sequence sequence; /* if the path is a pattern; the stream is then its first file */
    bool seekable;
    Pipe *pipe;              /* unless it is seekable; its group owns the file */
    PipeGroup *own_group;    /* if it was given none to share */
    int64_t position;        /* of the next byte to consume */
    int64_t size;            /* of a seekable stream: the largest seen so far */
    const atomic_bool *stop; /* ends a wait on a pipe with FOVEA_ERR_CANCELLED */
    char *buffer;            /* holds `buffered` bytes of look-ahead, from `start` */
    size_t start, buffered, capacity;
} Stream;

/* "-" is standard input. The stream must be closed even if this fails. */
FoveaStatus fv_stream_open(Stream *stream, const char *path, const atomic_bool *stop,
                           FoveaError *error);
/* The same for one of several inputs, which a single program may be feeding. All are to be opened
 * before any is read, and `pipes` closed after them. */
FoveaStatus fv_stream_open_in(PipeGroup *pipes, Stream *stream, const char *path,
                              const atomic_bool *stop, FoveaError *error);
/* Says that no more will be read, so that a pipe's writer is not held up. Safe on any thread. */
void fv_stream_abandon(const Stream *stream);
void fv_stream_close(Stream *stream);
/* Whether both read one pipe, and so would take each other's bytes. */
bool fv_stream_same_pipe(const Stream *a, const Stream *b);

/* Buffers at least `size` bytes, or all that are left. Memory grows only as data arrives. */
FoveaStatus fv_stream_peek(Stream *stream, size_t size, FoveaError *error);
/* The same, up to a newline. `length` includes it, and is 0 if there is none in `limit` bytes. */
FoveaStatus fv_stream_peek_line(Stream *stream, size_t limit, size_t *length, FoveaError *error);

static inline const char *stream_ahead(const Stream *stream)
{
    return stream->buffer + stream->start;
}

/* Counts how many of the next `size` bytes exist, without consuming them. */
FoveaStatus fv_stream_available(Stream *stream, size_t size, size_t *count, FoveaError *error);
/* Moves past bytes that are buffered or, in a seekable stream, past any. */
void fv_stream_skip(Stream *stream, size_t size);
/* Consumes `size` bytes into `data`, or drops them if that is NULL. FOVEA_END if too few. */
FoveaStatus fv_stream_read(Stream *stream, void *data, size_t size, FoveaError *error);
/* Reads a seekable stream without moving, on any thread. FOVEA_END if there are too few bytes. */
FoveaStatus fv_stream_read_at(const Stream *stream, int64_t offset, void *data, size_t size,
                              FoveaError *error);
/* For a consumer with a buffer of its own: reads up to `size` bytes, and none only at the end. A
 * file is read `offset` bytes after its position, which stays; a pipe is consumed. */
FoveaStatus fv_stream_read_some(Stream *stream, int64_t offset, void *data, size_t size,
                                size_t *count, FoveaError *error);

#endif
