#include "os/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/posix/wait.h"

enum { MAX_LINKS = 40 };

/* The open descriptor that a path stands for, or -1. Opening it anew would lose its position, and
 * replacing it would cut off whoever else writes there. */
static int named_descriptor(const char *path)
{
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return STDOUT_FILENO;
    if (strcmp(path, "/dev/stderr") == 0)
        return STDERR_FILENO;
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < sizeof(folders) / sizeof(*folders); i++) {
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
static int sibling(char result[PATH_SIZE], const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    const int folder = slash && *name != '/' ? (int)(slash - path) + 1 : 0;
    return snprintf(result, PATH_SIZE, "%.*s%s", folder, path, name) < PATH_SIZE ? 0 : ENAMETOOLONG;
}

/* Unlike realpath(), this follows a link whose target does not exist yet. */
static int follow_links(char target[PATH_SIZE], const char *path)
{
    int failure = sibling(target, "", path);
    for (int hops = 0; !failure; hops++) {
        char link[PATH_SIZE], next[PATH_SIZE];
        const ssize_t length = readlink(target, link, sizeof(link) - 1);
        if (length < 0)
            break;
        link[length] = '\0';
        if (hops == MAX_LINKS)
            return ELOOP;
        if (!(failure = sibling(next, target, link)))
            memcpy(target, next, PATH_SIZE);
    }
    return failure;
}

static int create_temporary(OutputFile *file, const char *path)
{
    int failure = follow_links(file->target, path);
    for (int attempt = 0; !failure; attempt++) {
        char name[64];
        snprintf(name, sizeof(name), ".fovea-%ld-%d.tmp", (long)getpid(), attempt);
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

int fv_output_open(OutputFile *file, const char *path, bool trial)
{
    *file = (OutputFile){.fd = -1};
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
    if (!S_ISREG(old.st_mode)) {
        if (!trial && (file->fd = open(path, O_WRONLY | O_CLOEXEC)) < 0)
            return errno;
        return 0;
    }
    const int failure = create_temporary(file, path);
    if (!failure)
        fchmod(file->fd, old.st_mode & 0777); /* some file systems have no modes */
    return failure;
}

int fv_output_close(OutputFile *file, bool keep)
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

int fv_output_write(OutputFile *file, const char *data, size_t size)
{
    while (size) {
        const ssize_t written = write(file->fd, data, size);
        if (written >= 0) {
            data += written;
            size -= (size_t)written;
        } else if (errno == EAGAIN) {
            fv_wait_for_descriptors(&file->fd, 1, FOR_WRITING, 1000);
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}
