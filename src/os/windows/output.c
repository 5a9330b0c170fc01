/* Writes a file beside its target, and then moves it there in one step. */
#include "os/output.h"

#include <errno.h>
#include <string.h>

#include "os/folder.h"
#include "os/temporary.h"
#include "os/windows/win32.h"

enum { MAX_ATTEMPTS = 1000 };

static int open_output(OutputFile *file, const char *path, DWORD disposition)
{
    HANDLE handle;
    const int failure = fv_open_handle(path, GENERIC_WRITE, disposition, 0, &handle);
    if (!failure)
        file->handle = handle;
    return failure;
}

static int create_temporary(OutputFile *file)
{
    const int folder = (int)(fv_path_name(file->target) - file->target);
    int failure = EEXIST;
    for (int attempt = 0; failure == EEXIST && attempt < MAX_ATTEMPTS; attempt++) {
        if (snprintf(file->temporary, PATH_SIZE, "%.*s.fovea-%lu-%d.tmp", folder, file->target,
                     GetCurrentProcessId(), attempt) >= PATH_SIZE)
            failure = ENAMETOOLONG;
        else
            failure = open_output(file, file->temporary, CREATE_NEW);
    }
    if (failure)
        file->temporary[0] = '\0';
    return failure;
}

/* A file that is read-only, or open in a program such as Excel, cannot be replaced. */
static int check_replaceable(const char *path)
{
    HANDLE handle;
    const int failure = fv_open_handle(path, GENERIC_WRITE | DELETE, OPEN_EXISTING, 0, &handle);
    if (!failure)
        CloseHandle(handle);
    return failure;
}

int fv_output_open(OutputFile *file, const char *path, bool trial)
{
    *file = (OutputFile){0};
    if (strcmp(path, "-") == 0)
        return fv_copy_handle(GetStdHandle(STD_OUTPUT_HANDLE), &file->handle);
    FileInfo old;
    int failure = fv_path_info(path, &old);
    if (failure == ENOENT && *fv_path_name(path)) {
        snprintf(file->target, PATH_SIZE, "%s", path);
        return create_temporary(file);
    }
    if (failure)
        return failure;
    if (old.kind == FILE_FOLDER)
        return EISDIR;
    if (old.kind != FILE_REGULAR)
        return trial ? 0 : open_output(file, path, OPEN_EXISTING);
    if ((failure = check_replaceable(path)) || (failure = fv_real_path(path, file->target)))
        return failure;
    return create_temporary(file);
}

int fv_output_write(OutputFile *file, const char *data, size_t size)
{
    while (size) {
        DWORD written;
        if (!WriteFile(file->handle, data, (DWORD)min(size, LARGEST_TRANSFER), &written, NULL))
            return fv_last_errno();
        data += written;
        size -= written;
    }
    return 0;
}

int fv_output_close(OutputFile *file, bool keep)
{
    int failure = file->handle && !CloseHandle(file->handle) ? fv_last_errno() : 0;
    if (!*file->temporary)
        return failure;
    if (keep && !failure)
        failure = fv_move_file(file->temporary, file->target);
    if (!keep || failure)
        fv_remove_file(file->temporary);
    return failure;
}
