#include "inject.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

static atomic_long requests, first_failure;
static atomic_bool keeps_failing;
static atomic_size_t bytes;

void fail_request(long n, bool lasting)
{
    requests = 0;
    keeps_failing = lasting;
    first_failure = n;
}

bool stop_failing(void)
{
    const long n = atomic_exchange(&first_failure, 0);
    return n && requests >= n;
}

size_t requested_bytes(void)
{
    return bytes;
}

static bool is_refused(size_t size)
{
    const long n = ++requests, first = first_failure;
    bytes += size;
    if (!first || n < first || (n > first && !keeps_failing))
        return false;
    errno = ENOMEM;
    return true;
}

/* meson.build lists the same names. */
/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses) */
#define WRAP(type, name, parameters, arguments, size, failure)                                     \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        return is_refused(size) ? failure : __real_##name arguments;                               \
    }

/* clang-format off */
WRAP(void *, malloc, (size_t size), (size), size, NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), count * size, NULL)
WRAP(void *, realloc, (void *block, size_t size), (block, size), size, NULL)
WRAP(int, posix_memalign, (void **block, size_t unit, size_t size), (block, unit, size), size, ENOMEM)
WRAP(char *, strdup, (const char *text), (text), strlen(text) + 1, NULL)
WRAP(char *, strndup, (const char *text, size_t size), (text, size), size + 1, NULL)
WRAP(char *, realpath, (const char *path, char *to), (path, to), 0, NULL)
WRAP(FILE *, fopen64, (const char *path, const char *mode), (path, mode), 0, NULL)
WRAP(void *, mmap64, (void *at, size_t size, int access, int flags, int fd, off_t offset),
     (at, size, access, flags, fd, offset), size, MAP_FAILED)
WRAP(int, pthread_create, (pthread_t *thread, const pthread_attr_t *how, void *(*run)(void *), void *with),
     (thread, how, run, with), 0, EAGAIN)
/* clang-format on */
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */
