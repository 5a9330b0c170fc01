#include "os/file.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/posix/wait.h"

enum {
    PIPE_BYTES = 1 << 20,
    LARGEST_READ = 1 << 30, /* some systems refuse 2 GiB */
};

static FileInfo describe(const struct stat *status)
{
    FileInfo info = {FILE_OTHER, status->st_size, status->st_dev, status->st_ino};
    if (S_ISREG(status->st_mode))
        info.kind = FILE_REGULAR;
    else if (S_ISFIFO(status->st_mode))
        info.kind = FILE_PIPE;
    else if (S_ISDIR(status->st_mode))
        info.kind = FILE_FOLDER;
    return info;
}

int fv_path_info(const char *path, FileInfo *info)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return errno;
    *info = describe(&status);
    return 0;
}

int fv_file_info(const File *file, FileInfo *info)
{
    struct stat status;
    if (fstat(file->descriptor, &status) != 0)
        return errno;
    *info = describe(&status);
    return 0;
}

int fv_stdio_info(FILE *stream, FileInfo *info)
{
    return fv_file_info(&(File){true, fileno(stream)}, info);
}

bool fv_path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool fv_path_is_null_device(const char *path)
{
    return strcmp(path, "/dev/null") == 0;
}

int fv_make_folders(const char *path)
{
    /* The final dot fails on what is not a folder. */
    char folder[PATH_SIZE];
    if (snprintf(folder, sizeof(folder), "%s/.", path) >= PATH_SIZE)
        return ENAMETOOLONG;
    for (char *slash = folder; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(folder, 0770) != 0 && errno != EEXIST)
            return errno;
    }
    return access(folder, W_OK) == 0 ? 0 : errno;
}

FILE *fv_fopen(const char *path, const char *mode)
{
    return fopen(path, mode);
}

bool fv_fseek(FILE *file, int64_t offset)
{
    return fseeko(file, offset, SEEK_SET) == 0;
}

int fv_file_open(File *file, const char *path)
{
    if (strcmp(path, "-") == 0)
        file->descriptor = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
    else
        file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    file->is_open = file->descriptor >= 0;
    if (!file->is_open)
        return errno;
#ifdef F_SETPIPE_SZ
    /* The usual 64 KiB wakes the producer fifty times a frame. A refusal only costs speed. */
    fcntl(file->descriptor, F_SETPIPE_SZ, PIPE_BYTES);
#endif
    return 0;
}

void fv_file_close(File *file)
{
    if (file->is_open)
        close(file->descriptor);
    file->is_open = false;
}

int64_t fv_file_position(const File *file)
{
    return lseek(file->descriptor, 0, SEEK_CUR);
}

static size_t limit_read(size_t size)
{
    return size < LARGEST_READ ? size : LARGEST_READ;
}

int fv_file_read_at(const File *file, int64_t offset, void *data, size_t size, size_t *count)
{
    ssize_t got;
    while ((got = pread(file->descriptor, data, limit_read(size), offset)) < 0)
        if (errno != EINTR && errno != EAGAIN)
            return errno;
    *count = (size_t)got;
    return 0;
}

bool fv_file_is_ready(const File *file)
{
    return fv_wait_for_descriptors(&file->descriptor, 1, FOR_READING, 0);
}

int fv_file_read_now(const File *file, void *data, size_t size, size_t *count)
{
    /* read() alone would wait on standard input, and would take a named pipe whose writer has not
     * come yet for one that has ended. */
    if (!fv_file_is_ready(file))
        return EAGAIN;
    const ssize_t got = read(file->descriptor, data, limit_read(size));
    if (got < 0)
        return errno == EINTR ? EAGAIN : errno;
    *count = (size_t)got;
    return 0;
}

void fv_file_wait(const File *const *files, int count, int milliseconds)
{
    assert(count <= MAX_WAITING_FILES);
    int descriptors[MAX_WAITING_FILES];
    for (int i = 0; i < count; i++)
        descriptors[i] = files[i]->descriptor;
    fv_wait_for_descriptors(descriptors, count, FOR_READING, milliseconds);
}
