/* Reads pipes on threads of their own. */
#include "os/windows/pipe.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { RING_BYTES = 1 << 20 };

struct PipeReader {
    HANDLE handle;
    FileInfo info;
    size_t received, taken; /* bytes so far; the ring holds the difference */
    bool ended, stopped;
    int failure;
    CONDITION_VARIABLE has_room;
    char ring[RING_BYTES];
};

/* One lock serves all pipes, so that a thread can wait for any of them. It is not held to copy. */
static SRWLOCK lock = SRWLOCK_INIT;
static CONDITION_VARIABLE arrival = CONDITION_VARIABLE_INIT;

/* How many of `count` bytes from `position` on lie before the ring's end. */
static size_t contiguous(size_t position, size_t count)
{
    return min(count, RING_BYTES - position % RING_BYTES);
}

static DWORD WINAPI fill_ring(void *argument)
{
    PipeReader *reader = argument;
    AcquireSRWLockExclusive(&lock);
    while (!reader->stopped) {
        const size_t room = RING_BYTES - (reader->received - reader->taken);
        if (!room || reader->ended) {
            SleepConditionVariableSRW(&reader->has_room, &lock, INFINITE, 0);
            continue;
        }
        ReleaseSRWLockExclusive(&lock);
        size_t count = 0;
        const int failure =
            fv_read_handle(reader->handle, 0, reader->ring + reader->received % RING_BYTES,
                           contiguous(reader->received, room), &count);
        AcquireSRWLockExclusive(&lock);
        reader->received += count;
        reader->failure = failure;
        reader->ended = failure || !count;
        WakeAllConditionVariable(&arrival);
    }
    ReleaseSRWLockExclusive(&lock);
    CloseHandle(reader->handle);
    free(reader);
    return 0;
}

PipeReader *fv_pipe_reader_start(HANDLE handle, const FileInfo *info)
{
    PipeReader *reader = calloc(1, sizeof(*reader));
    if (!reader)
        return NULL;
    reader->handle = handle;
    reader->info = *info;
    HANDLE thread = CreateThread(NULL, 0, fill_ring, reader, 0, NULL);
    if (!thread) {
        free(reader);
        return NULL;
    }
    CloseHandle(thread);
    return reader;
}

FileInfo fv_pipe_reader_info(const PipeReader *reader)
{
    return reader->info;
}

/* Nobody waits for the thread, since a read that began just too late is not cancelled. */
void fv_pipe_reader_stop(PipeReader *reader)
{
    AcquireSRWLockExclusive(&lock);
    reader->stopped = true;
    CancelIoEx(reader->handle, NULL);
    WakeConditionVariable(&reader->has_room);
    ReleaseSRWLockExclusive(&lock);
}

static bool is_ready(const PipeReader *reader)
{
    return reader->ended || reader->received > reader->taken;
}

bool fv_file_is_ready(const File *file)
{
    AcquireSRWLockExclusive(&lock);
    const bool ready = is_ready(file->reader);
    ReleaseSRWLockExclusive(&lock);
    return ready;
}

int fv_file_read_now(const File *file, void *data, size_t size, size_t *count)
{
    PipeReader *reader = file->reader;
    AcquireSRWLockExclusive(&lock);
    const size_t held = reader->received - reader->taken;
    const int if_empty = reader->ended ? reader->failure : EAGAIN;
    ReleaseSRWLockExclusive(&lock);
    *count = contiguous(reader->taken, min(size, held));
    if (!held)
        return if_empty;

    memcpy(data, reader->ring + reader->taken % RING_BYTES, *count);
    AcquireSRWLockExclusive(&lock);
    reader->taken += *count;
    WakeConditionVariable(&reader->has_room);
    ReleaseSRWLockExclusive(&lock);
    return 0;
}

void fv_file_wait(const File *const *files, int count, int milliseconds)
{
    AcquireSRWLockExclusive(&lock);
    bool any_ready = false;
    for (int i = 0; i < count; i++)
        any_ready |= is_ready(files[i]->reader);
    if (!any_ready)
        SleepConditionVariableSRW(&arrival, &lock, (DWORD)milliseconds, 0);
    ReleaseSRWLockExclusive(&lock);
}
