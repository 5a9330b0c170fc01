/* Files and paths on Windows. pipe.c has what only pipes need. */
#include "os/file.h"

#include <errno.h>
#include <string.h>
#include <wchar.h>

#include "os/folder.h"
#include "os/windows/pipe.h"

/* A pipe or device has no volume and no number, so `identity` serves as its number. */
static int describe(HANDLE handle, uint64_t identity, FileInfo *info)
{
    const DWORD type = GetFileType(handle);
    if (type == FILE_TYPE_UNKNOWN && GetLastError() != NO_ERROR)
        return fv_last_errno();
    if (type != FILE_TYPE_DISK) {
        *info = (FileInfo){type == FILE_TYPE_PIPE ? FILE_PIPE : FILE_OTHER, .number = identity};
        return 0;
    }
    BY_HANDLE_FILE_INFORMATION file;
    if (!GetFileInformationByHandle(handle, &file)) {
        /* Wine knows only the size of a file that a Unix shell has redirected. */
        LARGE_INTEGER size;
        if (!GetFileSizeEx(handle, &size))
            return fv_last_errno();
        *info = (FileInfo){FILE_REGULAR, size.QuadPart, .number = identity};
        return 0;
    }
    *info = (FileInfo){
        .kind = file.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FILE_FOLDER : FILE_REGULAR,
        .size = (int64_t)file.nFileSizeHigh << 32 | file.nFileSizeLow,
        .volume = file.dwVolumeSerialNumber,
        .number = (uint64_t)file.nFileIndexHigh << 32 | file.nFileIndexLow,
    };
    return 0;
}

/* The FNV-1a hash of a path, whatever its case. */
static uint64_t identity_of(const char *path)
{
    wchar_t native[PATH_SIZE];
    uint64_t hash = 0xCBF29CE484222325;
    if (fv_to_native_path(path, native) == 0)
        for (const wchar_t *c = native; *c; c++)
            hash = (hash ^ towlower(*c)) * 0x100000001B3;
    return hash;
}

/* Whether the path has the form \\HOST\pipe\NAME, where the host is usually a dot. */
static bool is_named_pipe(const char *path)
{
    wchar_t native[PATH_SIZE];
    if (fv_to_native_path(path, native) != 0 || wcsncmp(native, L"\\\\", 2) != 0)
        return false;
    const wchar_t *after_host = wcschr(native + 2, L'\\');
    return after_host && _wcsnicmp(after_host, L"\\pipe\\", 6) == 0;
}

int fv_path_info(const char *path, FileInfo *info)
{
    /* Opening a named pipe, even to ask about it, would use up its connection. */
    if (is_named_pipe(path)) {
        *info = (FileInfo){FILE_PIPE, .number = identity_of(path)};
        return 0;
    }
    HANDLE handle;
    int failure = fv_open_handle(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, &handle);
    if (failure)
        return failure;
    failure = describe(handle, identity_of(path), info);
    CloseHandle(handle);
    return failure;
}

int fv_file_info(const File *file, FileInfo *info)
{
    if (!file->reader)
        return describe(file->handle, 0, info);
    *info = fv_pipe_reader_info(file->reader);
    return 0;
}

int fv_stdio_info(FILE *stream, FileInfo *info)
{
    HANDLE handle = fv_stdio_handle(stream);
    return describe(handle, (uintptr_t)handle, info);
}

bool fv_path_exists(const char *path)
{
    FileInfo info;
    return fv_path_info(path, &info) == 0;
}

bool fv_path_is_null_device(const char *path)
{
    wchar_t native[PATH_SIZE];
    return fv_to_native_path(path, native) == 0 && _wcsicmp(native, L"\\\\.\\NUL") == 0;
}

/* `native` is changed on the way, and restored. */
static int make_with_parents(wchar_t *native)
{
    if (GetFileAttributesW(native) != INVALID_FILE_ATTRIBUTES)
        return 0;
    wchar_t *separator = wcsrchr(native, L'\\');
    if (separator) {
        *separator = L'\0';
        make_with_parents(native); /* if that fails, so does what follows */
        *separator = L'\\';
    }
    if (!CreateDirectoryW(native, NULL) && GetLastError() != ERROR_ALREADY_EXISTS)
        return fv_last_errno();
    return 0;
}

int fv_make_folders(const char *path)
{
    wchar_t native[PATH_SIZE];
    FileInfo info = {0};
    int failure = fv_to_native_path(path, native);
    if (failure || (failure = make_with_parents(native)) || (failure = fv_path_info(path, &info)))
        return failure;
    if (info.kind != FILE_FOLDER)
        return ENOTDIR;
    HANDLE handle;
    failure =
        fv_open_handle(path, FILE_ADD_FILE, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, &handle);
    if (!failure)
        CloseHandle(handle);
    return failure;
}

FILE *fv_fopen(const char *path, const char *mode)
{
    wchar_t native[PATH_SIZE], wide_mode[8];
    FileInfo info = {0};
    int failure = fv_to_native_path(path, native);
    if (!failure)
        failure = fv_to_utf16(mode, wide_mode, ARRAYSIZE(wide_mode));
    if (!failure && fv_path_info(path, &info) == 0 && info.kind == FILE_FOLDER)
        failure = EISDIR;
    errno = failure;
    return failure ? NULL : _wfopen(native, wide_mode);
}

bool fv_fseek(FILE *file, int64_t offset)
{
    return _fseeki64(file, offset, SEEK_SET) == 0;
}

static int open_for_reading(const char *path, HANDLE *handle, uint64_t *identity)
{
    if (strcmp(path, "-") != 0) {
        *identity = identity_of(path);
        /* Unless a handle is overlapped, Windows lets only one thread read at a time. */
        return fv_open_handle(path, GENERIC_READ, OPEN_EXISTING,
                              FILE_FLAG_OVERLAPPED | FILE_FLAG_BACKUP_SEMANTICS, handle);
    }
    HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
    *identity = (uintptr_t)input;
    return fv_copy_handle(input, handle);
}

int fv_file_open(File *file, const char *path)
{
    *file = (File){0};
    uint64_t identity;
    int failure = open_for_reading(path, &file->handle, &identity);
    if (failure)
        return failure;
    file->is_open = true;
    FileInfo info = {0};
    if ((failure = describe(file->handle, identity, &info)) || info.kind == FILE_REGULAR)
        return failure;
    if (info.kind == FILE_FOLDER)
        return EISDIR;
    file->reader = fv_pipe_reader_start(file->handle, &info);
    return file->reader ? 0 : ENOMEM;
}

void fv_file_close(File *file)
{
    if (file->reader)
        fv_pipe_reader_stop(file->reader);
    else if (file->is_open)
        CloseHandle(file->handle);
    *file = (File){0};
}

int64_t fv_file_position(const File *file)
{
    LARGE_INTEGER position;
    if (file->reader ||
        !SetFilePointerEx(file->handle, (LARGE_INTEGER){0}, &position, FILE_CURRENT))
        return -1;
    return position.QuadPart;
}

int fv_file_read_at(const File *file, int64_t offset, void *data, size_t size, size_t *count)
{
    return fv_read_handle(file->handle, offset, data, size, count);
}
