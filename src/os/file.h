/* Reading files and pipes, and asking about paths. Paths are UTF-8 where the system cares. A
 * function that returns an int gives 0 or an errno value. */
#ifndef FV_OS_FILE_H
#define FV_OS_FILE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { PATH_SIZE = 4096, MAX_WAITING_FILES = 512 };

/* What separates the folders of a search path. */
#ifdef _WIN32
#define PATH_LIST_SEPARATOR ";"
#else
#define PATH_LIST_SEPARATOR ":"
#endif

typedef enum FileKind { FILE_REGULAR, FILE_PIPE, FILE_FOLDER, FILE_OTHER } FileKind;

typedef struct FileInfo {
    FileKind kind;
    int64_t size;
    uint64_t volume, number; /* together they identify the file */
} FileInfo;

static inline bool same_file(const FileInfo *a, const FileInfo *b)
{
    return a->volume == b->volume && a->number == b->number;
}

/* These follow links. */
int fv_path_info(const char *path, FileInfo *info);
bool fv_path_exists(const char *path);
/* The same for an open stream, such as stdout. */
int fv_stdio_info(FILE *stream, FileInfo *info);
/* Whether the path names the device that discards what it gets. */
bool fv_path_is_null_device(const char *path);

/* Creates the folder and any parents that it lacks, and checks that files can be made in it. */
int fv_make_folders(const char *path);

/* fopen(), and fseek() from the start of a file of any size. */
FILE *fv_fopen(const char *path, const char *mode);
bool fv_fseek(FILE *file, int64_t offset);

typedef struct PipeReader PipeReader;

/* An unbuffered file or pipe that is open for reading. A zeroed one is closed. */
typedef struct File {
    bool is_open;
    int descriptor;     /* POSIX */
    void *handle;       /* Windows */
    PipeReader *reader; /* Windows, unless the file is regular */
} File;

/* "-" is standard input. A named pipe opens at once, without waiting for its writer. */
int fv_file_open(File *file, const char *path);
void fv_file_close(File *file);
int fv_file_info(const File *file, FileInfo *info);
/* Where a regular file stands, which for standard input need not be 0; -1 if it cannot seek. */
int64_t fv_file_position(const File *file);

/* Reads up to `size` bytes of a regular file, on any thread. `count` is 0 only at the end. */
int fv_file_read_at(const File *file, int64_t offset, void *data, size_t size, size_t *count);
/* Whether a pipe has bytes, or has ended. */
bool fv_file_is_ready(const File *file);
/* Reads a pipe without waiting: EAGAIN if it is empty but has not ended. */
int fv_file_read_now(const File *file, void *data, size_t size, size_t *count);
/* Waits until one of the pipes has bytes or has ended, but no longer than `milliseconds`. It may
 * return early. */
void fv_file_wait(const File *const *files, int count, int milliseconds);

#endif
