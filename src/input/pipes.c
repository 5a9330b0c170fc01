/* Reads one pipe of a group, and while that is empty, buffers what arrives in the others. */
#include "input/pipes.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "os/clock.h"
#include "os/environment.h"
#include "os/thread.h"

enum {
    CHUNK_BYTES = 1 << 18,
    DEFAULT_LIMIT_MIB = 1024,
    BYTES_PER_SILENT_SECOND = 256 << 20, /* bytes that may be held for each second of a silence */
    DEADLOCK_SECONDS =
        30, /* seconds of silence at the limit, after which it counts as a deadlock */
    WAIT_MS = 20,
};

#define LIMIT_VARIABLE "FOVEA_PIPE_BUFFER"

typedef struct Chunk {
    struct Chunk *next;
    size_t start, end; /* of the bytes that are yet to be read */
    char bytes[CHUNK_BYTES];
} Chunk;

struct Pipe {
    PipeGroup *group;
    File file;
    const char *name;
    atomic_bool abandoned;
    atomic_bool exhausted; /* a read has met a failure or the end, which macOS reports only once */

    Mutex lock; /* guards the chunks and the reading of the file; never held while waiting */
    Chunk *first, *last;
    int failure; /* the errno value that follows the chunks, or 0 */
};

static FoveaStatus read_limit(size_t *limit, FoveaError *error)
{
    const char *text = fv_getenv(LIMIT_VARIABLE);
    unsigned long long mebibytes = DEFAULT_LIMIT_MIB;
    if (text && *text) {
        char *end;
        mebibytes = strtoull(text, &end, 10);
        if (*end || mebibytes > SIZE_MAX >> 21)
            return fv_fail(error, FOVEA_ERR_ARGUMENT,
                           LIMIT_VARIABLE " takes a whole number of MiB, not '%.80s'", text);
    }
    *limit = (size_t)mebibytes << 20;
    return FOVEA_OK;
}

FoveaStatus fv_pipes_add(PipeGroup *group, const File *file, const char *name, Pipe **pipe,
                         FoveaError *error)
{
    if (!group->count)
        TRY(read_limit(&group->limit, error));
    if (group->count == COUNT(group->pipes))
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED, "%s: a job takes at most %d pipes", name,
                       COUNT(group->pipes));
    if (!(*pipe = malloc(sizeof(Pipe))))
        return fv_no_memory(error);
    **pipe = (Pipe){group, *file, name, .lock = MUTEX_INIT};
    group->pipes[group->count++] = *pipe;
    return FOVEA_OK;
}

/* Moves past `size` bytes of the first chunk. */
static void consume(Pipe *pipe, size_t size)
{
    Chunk *chunk = pipe->first;
    chunk->start += size;
    pipe->group->held -= size;
    if (chunk->start < chunk->end)
        return;
    pipe->first = chunk->next;
    if (!pipe->first)
        pipe->last = NULL;
    free(chunk);
}

static void drop_chunks(Pipe *pipe)
{
    while (pipe->first)
        consume(pipe, pipe->first->end - pipe->first->start);
}

void fv_pipes_close(PipeGroup *group)
{
    while (group->count) {
        Pipe *pipe = group->pipes[--group->count];
        drop_chunks(pipe);
        fv_file_close(&pipe->file);
        mutex_destroy(&pipe->lock);
        free(pipe);
    }
}

void fv_pipe_abandon(Pipe *pipe)
{
    mutex_lock(&pipe->lock);
    pipe->abandoned = true;
    drop_chunks(pipe);
    mutex_unlock(&pipe->lock);
}

/* Appends what one read gives. The caller holds the lock. False if memory runs out. */
static bool read_ahead(Pipe *pipe)
{
    Chunk *chunk = pipe->last;
    if (!chunk || chunk->end == CHUNK_BYTES) {
        if (!(chunk = malloc(sizeof(Chunk))))
            return false;
        chunk->next = NULL;
        chunk->start = chunk->end = 0;
    }
    size_t count = 0;
    const int failure =
        fv_file_read_now(&pipe->file, chunk->bytes + chunk->end, CHUNK_BYTES - chunk->end, &count);
    if (!count && failure != EAGAIN) {
        pipe->failure = failure;
        pipe->exhausted = true;
    }
    if (pipe->abandoned)
        count = 0;
    chunk->end += count;
    pipe->group->held += count;
    if (chunk == pipe->last)
        return true;
    if (!count) {
        free(chunk);
        return true;
    }
    if (pipe->last)
        pipe->last->next = chunk;
    else
        pipe->first = chunk;
    pipe->last = chunk;
    return true;
}

/* As fv_file_read_now(), but what is held comes first. */
static int read_now(Pipe *pipe, void *data, size_t size, size_t *count)
{
    int failure = 0;
    mutex_lock(&pipe->lock);
    const Chunk *chunk = pipe->first;
    if (chunk) {
        *count = chunk->end - chunk->start < size ? chunk->end - chunk->start : size;
        memcpy(data, chunk->bytes + chunk->start, *count);
        consume(pipe, *count);
    } else if (pipe->exhausted) {
        *count = 0;
        failure = pipe->failure;
    } else {
        failure = fv_file_read_now(&pipe->file, data, size, count);
        pipe->exhausted = !failure && !*count && size;
    }
    mutex_unlock(&pipe->lock);
    return failure;
}

/* Buffers what the other pipes have, as far as is allowed, and waits a moment for more. `full`
 * becomes a pipe whose bytes had to be left because of the limit, or NULL. */
static bool read_ahead_in_others(const Pipe *silent, double silence, const Pipe **full)
{
    PipeGroup *group = silent->group;
    const size_t allowed = (size_t)fmin(silence * BYTES_PER_SILENT_SECOND, (double)group->limit);
    if (allowed > group->allowed) /* a race can only lower it for a moment */
        group->allowed = allowed;

    const File *files[MAX_WAITING_FILES];
    int count = 0;
    files[count++] = &silent->file;
    *full = NULL;
    for (int i = 0; i < group->count; i++) {
        Pipe *pipe = group->pipes[i];
        if (pipe == silent || pipe->exhausted)
            continue;
        if (pipe->abandoned || group->held < group->allowed) {
            mutex_lock(&pipe->lock);
            const bool taken = pipe->exhausted || read_ahead(pipe);
            mutex_unlock(&pipe->lock);
            if (!taken)
                return false;
            files[count++] = &pipe->file;
        } else if (group->limit && group->held >= group->limit && fv_file_is_ready(&pipe->file)) {
            *full = pipe;
        }
    }
    fv_file_wait(files, count, WAIT_MS);
    return true;
}

static FoveaStatus deadlock(const Pipe *silent, const Pipe *full, FoveaError *error)
{
    return fv_fail(
        error, FOVEA_ERR_IO,
        "%s: nothing has come for %d s, while %s is %zu MiB ahead and no more can be "
        "held. If one program feeds both, make it write them in step, or raise " LIMIT_VARIABLE
        " (in MiB); if its writer is only slow, set " LIMIT_VARIABLE "=0",
        silent->name, DEADLOCK_SECONDS, full->name, silent->group->limit >> 20);
}

FoveaStatus fv_pipe_read(Pipe *pipe, void *data, size_t size, size_t *count,
                         const atomic_bool *stop, FoveaError *error)
{
    double silence = 0, at_limit = 0; /* in seconds */
    while (!*stop && !pipe->abandoned) {
        const int failure = read_now(pipe, data, size, count);
        if (!failure)
            return FOVEA_OK;
        if (failure != EAGAIN)
            return fv_fail(error, FOVEA_ERR_IO, "%s: cannot read: %s", pipe->name,
                           strerror(failure));
        const double before = fv_clock_seconds();
        const Pipe *full;
        if (!read_ahead_in_others(pipe, silence, &full))
            return fv_fail(error, FOVEA_ERR_MEMORY, "%s: out of memory", pipe->name);
        /* Time for which the process was suspended does not count. */
        const double waited = fmin(fv_clock_seconds() - before, 0.1);
        silence += waited;
        at_limit = full ? at_limit + waited : 0;
        if (full && at_limit > DEADLOCK_SECONDS)
            return deadlock(pipe, full, error);
    }
    return fv_fail(error, FOVEA_ERR_CANCELLED, "interrupted");
}
