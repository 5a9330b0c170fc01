/* Converts text, paths and error codes between Fovea's forms and those of Windows. */
#include "os/windows/win32.h"

#include <errno.h>
#include <io.h>
#include <string.h>
#include <wchar.h>

/* A folder's name must leave room for a file's, of 8.3 characters. */
enum { LONGEST_PLAIN_PATH = MAX_PATH - 13 };

int fv_last_errno(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
    case ERROR_NOT_READY:
        return ENOENT;
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME:
    case ERROR_NO_UNICODE_TRANSLATION:
        return EILSEQ;
    case ERROR_ACCESS_DENIED:
    case ERROR_NETWORK_ACCESS_DENIED:
        return EACCES;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_PIPE_BUSY:
        return EBUSY;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return EEXIST;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return ENOSPC;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
    case ERROR_PIPE_NOT_CONNECTED:
        return EPIPE;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
        return ENOMEM;
    case ERROR_FILENAME_EXCED_RANGE:
    case ERROR_INSUFFICIENT_BUFFER:
        return ENAMETOOLONG;
    case ERROR_BAD_EXE_FORMAT:
    case ERROR_EXE_MACHINE_TYPE_MISMATCH:
        return ENOEXEC;
    case ERROR_DIRECTORY:
        return ENOTDIR;
    case ERROR_INVALID_HANDLE:
        return EBADF;
    case ERROR_NOT_SAME_DEVICE:
        return EXDEV;
    case ERROR_TOO_MANY_OPEN_FILES:
        return EMFILE;
    case ERROR_WRITE_PROTECT:
        return EROFS;
    default:
        return EIO;
    }
}

int fv_to_utf16(const char *text, wchar_t *wide, int size)
{
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, size))
        return fv_last_errno();
    return 0;
}

int fv_to_utf8(const wchar_t *wide, char *text, int size)
{
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL) ? 0 : fv_last_errno();
}

static bool starts_with(const wchar_t *text, const wchar_t *start)
{
    return wcsncmp(text, start, wcslen(start)) == 0;
}

/* The prefix \\?\ lifts the limit on the length. In a network path it takes the form \\?\UNC\. */
int fv_to_native_path(const char *path, wchar_t native[PATH_SIZE])
{
    enum { ROOM_FOR_PREFIX = 8 };
    wchar_t given[PATH_SIZE];
    const int failure = *path ? fv_to_utf16(path, given, PATH_SIZE) : ENOENT;
    if (failure)
        return failure;
    const DWORD length = GetFullPathNameW(given, PATH_SIZE, native, NULL);
    if (!length)
        return fv_last_errno();
    if (length >= PATH_SIZE - ROOM_FOR_PREFIX)
        return ENAMETOOLONG;
    if (length <= LONGEST_PLAIN_PATH || starts_with(native, L"\\\\?\\") ||
        starts_with(native, L"\\\\.\\"))
        return 0;

    const wchar_t *prefix = L"\\\\?\\", *rest = native;
    if (starts_with(native, L"\\\\")) {
        prefix = L"\\\\?\\UNC\\";
        rest += 2;
    }
    wmemmove(native + wcslen(prefix), rest, wcslen(rest) + 1);
    wmemcpy(native, prefix, wcslen(prefix));
    return 0;
}

int fv_from_native_path(const wchar_t *native, char path[PATH_SIZE])
{
    if (starts_with(native, L"\\\\?\\UNC\\")) {
        path[0] = '\\';
        return fv_to_utf8(native + 7, path + 1, PATH_SIZE - 1);
    }
    return fv_to_utf8(starts_with(native, L"\\\\?\\") ? native + 4 : native, path, PATH_SIZE);
}

int fv_real_path(const char *path, char real[PATH_SIZE])
{
    HANDLE handle;
    int failure = fv_open_handle(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, &handle);
    if (failure)
        return failure;
    wchar_t native[PATH_SIZE];
    const DWORD length = GetFinalPathNameByHandleW(handle, native, PATH_SIZE, 0);
    CloseHandle(handle);
    if (length >= PATH_SIZE)
        return ENAMETOOLONG;
    /* The drivers of some RAM disks cannot answer. */
    if (!length)
        failure = fv_to_native_path(path, native);
    return failure ? failure : fv_from_native_path(native, real);
}

int fv_open_handle(const char *path, DWORD access, DWORD disposition, DWORD flags, HANDLE *handle)
{
    wchar_t native[PATH_SIZE];
    const int failure = fv_to_native_path(path, native);
    if (failure)
        return failure;
    *handle = CreateFileW(native, access, SHARE_ALL, NULL, disposition, flags, NULL);
    return *handle == INVALID_HANDLE_VALUE ? fv_last_errno() : 0;
}

int fv_copy_handle(HANDLE handle, HANDLE *copy)
{
    HANDLE process = GetCurrentProcess();
    if (!DuplicateHandle(process, handle, process, copy, 0, FALSE, DUPLICATE_SAME_ACCESS))
        return fv_last_errno();
    return 0;
}

HANDLE fv_stdio_handle(FILE *stream)
{
    return (HANDLE)_get_osfhandle(_fileno(stream)); // NOLINT(performance-no-int-to-ptr)
}

int fv_read_handle(HANDLE handle, int64_t offset, void *data, size_t size, size_t *count)
{
    OVERLAPPED request = {.Offset = (DWORD)offset,
                          .OffsetHigh = (DWORD)(offset >> 32),
                          .hEvent = CreateEventW(NULL, TRUE, FALSE, NULL)};
    if (!request.hEvent)
        return ENOMEM;
    DWORD got = 0;
    bool done;
    /* A pipe ends with an error. Success without bytes means that its writer wrote none. */
    do {
        done = ReadFile(handle, data, (DWORD)min(size, LARGEST_TRANSFER), &got, &request);
        if (!done && GetLastError() == ERROR_IO_PENDING)
            done = GetOverlappedResult(handle, &request, &got, TRUE);
    } while (done && size && !got && GetFileType(handle) == FILE_TYPE_PIPE);
    const bool ended = !done && (GetLastError() == ERROR_HANDLE_EOF || fv_last_errno() == EPIPE);
    const int failure = done || ended ? 0 : fv_last_errno();
    CloseHandle(request.hEvent);
    *count = got;
    return failure;
}
