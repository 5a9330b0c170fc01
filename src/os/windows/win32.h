/* What the Windows sources share. Fovea's text is UTF-8, and Windows takes UTF-16. Fovea reports
 * errno values, and Windows has codes of its own. */
#ifndef FV_OS_WINDOWS_WIN32_H
#define FV_OS_WINDOWS_WIN32_H

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "os/file.h"

enum {
    SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
    LARGEST_TRANSFER = 1 << 24, /* network drives refuse much more in one call */
    MOST_BYTES_PER_UNIT = 3,    /* of UTF-8, for one unit of UTF-16 */
};

/* The errno value that is nearest to this thread's GetLastError(). */
int fv_last_errno(void);

/* `size` counts the elements of the result. These give 0 or an errno value, as do those below. */
int fv_to_utf16(const char *text, wchar_t *wide, int size);
int fv_to_utf8(const wchar_t *wide, char *text, int size);

/* Makes the path absolute, in a form that may be longer than MAX_PATH. */
int fv_to_native_path(const char *path, wchar_t native[PATH_SIZE]);
int fv_from_native_path(const wchar_t *native, char path[PATH_SIZE]);
/* The absolute path of something that exists, with links followed. */
int fv_real_path(const char *path, char real[PATH_SIZE]);

/* CreateFileW(), which leaves others free to read, write and delete. */
int fv_open_handle(const char *path, DWORD access, DWORD disposition, DWORD flags, HANDLE *handle);
int fv_copy_handle(HANDLE handle, HANDLE *copy);
HANDLE fv_stdio_handle(FILE *stream);
/* Reads from either kind of handle, overlapped or not. `count` is 0 at the end. A pipe ignores
 * `offset`. */
int fv_read_handle(HANDLE handle, int64_t offset, void *data, size_t size, size_t *count);

/* command.c. Puts back what fv_start_command() changed in the console. */
void fv_restore_console(void);

#endif
