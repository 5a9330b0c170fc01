/* Temporary folders on Windows, and moving and removing files. */
#include "os/temporary.h"

#include <errno.h>
#include <string.h>

#include "os/folder.h"
#include "os/windows/win32.h"

enum { MAX_NAMES = 1000, MAX_MOVES = 20, PAUSE_MILLISECONDS = 50 };

const char *fv_temporary_root(void)
{
    static _Thread_local char root[PATH_SIZE];
    wchar_t native[PATH_SIZE];
    return GetTempPathW(PATH_SIZE, native) && fv_from_native_path(native, root) == 0 ? root : ".";
}

static int make_folder(const char *root, int attempt, char path[PATH_SIZE])
{
    wchar_t native[PATH_SIZE];
    if (snprintf(path, PATH_SIZE, "%s%sfovea-%lu-%d", root, *fv_path_name(root) ? "\\" : "",
                 GetCurrentProcessId(), attempt) >= PATH_SIZE)
        return ENAMETOOLONG;
    const int failure = fv_to_native_path(path, native);
    if (failure)
        return failure;
    return CreateDirectoryW(native, NULL) ? 0 : fv_last_errno();
}

/* The folder is as private as its parent, and the temporary root is the user's own. */
int fv_make_temporary_folder(const char *parent, char path[PATH_SIZE])
{
    char root[PATH_SIZE];
    int failure = fv_real_path(parent, root);
    if (!failure)
        failure = EEXIST;
    for (int attempt = 0; failure == EEXIST && attempt < MAX_NAMES; attempt++)
        failure = make_folder(root, attempt, path);
    if (failure)
        *path = '\0';
    return failure;
}

void fv_remove_file(const char *path)
{
    wchar_t native[PATH_SIZE];
    if (fv_to_native_path(path, native) == 0)
        DeleteFileW(native);
}

static void remove_entry(void *folder, const char *name)
{
    char path[PATH_SIZE];
    if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 &&
        snprintf(path, sizeof(path), "%s\\%s", (const char *)folder, name) < PATH_SIZE) {
        fv_remove_file(path);
        fv_remove_folder(path);
    }
}

void fv_remove_folder(const char *path)
{
    /* A link to a folder goes at the first try, so it is never entered. */
    wchar_t native[PATH_SIZE];
    if (fv_to_native_path(path, native) != 0 || RemoveDirectoryW(native) ||
        GetLastError() != ERROR_DIR_NOT_EMPTY)
        return;
    fv_list_folder(path, remove_entry, (void *)path);
    RemoveDirectoryW(native);
}

/* A virus scanner or an indexer often holds a new file for a moment, so this tries for a second. */
int fv_move_file(const char *from, const char *to)
{
    wchar_t native_from[PATH_SIZE], native_to[PATH_SIZE];
    int failure = fv_to_native_path(from, native_from);
    if (failure || (failure = fv_to_native_path(to, native_to)))
        return failure;
    for (int moves = 1; !MoveFileExW(native_from, native_to, MOVEFILE_REPLACE_EXISTING); moves++) {
        failure = fv_last_errno();
        if ((failure != EACCES && failure != EBUSY) || moves == MAX_MOVES)
            return failure;
        Sleep(PAUSE_MILLISECONDS);
    }
    return 0;
}
