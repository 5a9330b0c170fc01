/* Saving a log: regular files are replaced in one step, and anything else is written in place. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fovea/report.h"
#include "util/text.h"

/* Functions on it return 0 or an errno value. */
typedef struct LogFile {
    int fd;
    int failure;              /* of a write */
    char target[PATH_MAX];    /* the path, with links followed */
    char temporary[PATH_MAX]; /* beside the target; "" when writing in place */
} LogFile;

/* The open descriptor that a path stands for, or -1. Opening it anew would lose its position, and
 * replacing it would cut off whoever else writes there. */
static int named_descriptor(const char *path)
{
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return STDOUT_FILENO;
    if (strcmp(path, "/dev/stderr") == 0)
        return STDERR_FILENO;
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (int i = 0; i < COUNT(folders); i++) {
        const size_t length = strlen(folders[i]);
        if (strncmp(path, folders[i], length) != 0)
            continue;
        char *end;
        const long fd = strtol(path + length, &end, 10);
        if (end > path + length && !*end && fd >= 0 && fd <= INT_MAX)
            return (int)fd;
    }
    return -1;
}

/* Puts `name` in the folder of `path`, unless it is absolute. */
static int sibling(char result[PATH_MAX], const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    const int folder = slash && *name != '/' ? (int)(slash - path) + 1 : 0;
    return fv_format(result, PATH_MAX, "%.*s%s", folder, path, name) < PATH_MAX ? 0 : ENAMETOOLONG;
}

/* Unlike realpath(), this follows a link whose target does not exist yet. */
static int follow_links(char target[PATH_MAX], const char *path)
{
    int failure = sibling(target, "", path);
    for (int hops = 0; !failure; hops++) {
        char link[PATH_MAX], next[PATH_MAX];
        const ssize_t length = readlink(target, link, sizeof(link) - 1);
        if (length < 0)
            break;
        link[length] = '\0';
        if (!(failure = hops < 40 ? sibling(next, target, link) : ELOOP))
            memcpy(target, next, PATH_MAX);
    }
    return failure;
}

static int create_temporary(LogFile *file, const char *path)
{
    int failure = follow_links(file->target, path);
    for (int attempt = 0; !failure; attempt++) {
        char name[64];
        fv_format(name, sizeof(name), ".fovea-%ld-%d.tmp", (long)getpid(), attempt);
        if ((failure = sibling(file->temporary, file->target, name)))
            break;
        file->fd = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file->fd >= 0)
            return 0;
        failure = errno == EEXIST && attempt < 1000 ? 0 : errno;
    }
    file->temporary[0] = '\0';
    return failure;
}

/* A trial leaves pipes and devices unopened: closing a pipe would tell its reader that it is over.
 */
static int open_log(LogFile *file, const char *path, bool trial)
{
    *file = (LogFile){.fd = -1};
    const int descriptor = named_descriptor(path);
    if (descriptor >= 0) {
        if ((file->fd = fcntl(descriptor, F_DUPFD_CLOEXEC, 3)) < 0)
            return errno;
        return (fcntl(file->fd, F_GETFL) & O_ACCMODE) == O_RDONLY ? EBADF : 0;
    }
    struct stat old;
    if (stat(path, &old) != 0)
        return errno == ENOENT && *path ? create_temporary(file, path) : errno;
    if (S_ISDIR(old.st_mode))
        return EISDIR;
    if (access(path, W_OK) != 0)
        return errno;
    if (!S_ISREG(old.st_mode))
        return trial || (file->fd = open(path, O_WRONLY | O_CLOEXEC)) >= 0 ? 0 : errno;
    const int failure = create_temporary(file, path);
    if (!failure)
        fchmod(file->fd, old.st_mode & 0777); /* some file systems have no modes */
    return failure;
}

static int close_log(LogFile *file, bool keep)
{
    int failure = file->fd >= 0 && close(file->fd) != 0 ? errno : 0;
    if (!*file->temporary)
        return failure;
    if (keep && !failure && rename(file->temporary, file->target) != 0)
        failure = errno;
    if (!keep || failure)
        unlink(file->temporary);
    return failure;
}

static FoveaStatus write_log(void *opaque, const char *text, size_t size)
{
    LogFile *file = opaque;
    while (size) {
        const ssize_t written = write(file->fd, text, size);
        if (written >= 0) {
            text += written;
            size -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = file->fd, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            file->failure = errno;
            return FOVEA_ERR_IO;
        }
    }
    return FOVEA_OK;
}

static FoveaStatus log_failed(const char *path, int failure, FoveaError *error)
{
    return fv_fail(error, FOVEA_ERR_IO, "%s: cannot write the log: %s",
                   strcmp(path, "-") == 0 ? "standard output" : path, strerror(failure));
}

FoveaStatus fovea_report_check(const char *path, FoveaError *error)
{
    LogFile file;
    const int failure = open_log(&file, path, true);
    close_log(&file, false);
    return failure ? log_failed(path, failure, error) : FOVEA_OK;
}

FoveaStatus fovea_report_save(const FoveaScores *scores, const FoveaReportParams *params,
                              const char *path, FoveaError *error)
{
    LogFile file;
    int failure = open_log(&file, path, false);
    const FoveaStatus status =
        failure ? FOVEA_ERR_IO : fovea_report_write(scores, params, write_log, &file, error);
    const int closing = close_log(&file, status == FOVEA_OK);
    if (!failure)
        failure = file.failure ? file.failure : closing;
    return failure ? log_failed(path, failure, error) : status;
}
