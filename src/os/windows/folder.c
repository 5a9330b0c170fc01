/* Folders on Windows, where a path may start with a drive and either slash separates its parts. */
#include "os/folder.h"

#include <errno.h>
#include <string.h>

#include "os/environment.h"
#include "os/windows/win32.h"

static bool is_separator(char c)
{
    return c == '/' || c == '\\';
}

static bool has_drive(const char *path)
{
    return ((*path >= 'a' && *path <= 'z') || (*path >= 'A' && *path <= 'Z')) && path[1] == ':';
}

bool fv_path_is_absolute(const char *path)
{
    return is_separator(*path) || has_drive(path);
}

const char *fv_path_name(const char *path)
{
    const char *name = has_drive(path) ? path + 2 : path;
    for (const char *c = name; *c; c++)
        if (is_separator(*c))
            name = c + 1;
    return name;
}

int fv_list_folder(const char *path, void (*visit)(void *opaque, const char *name), void *opaque)
{
    char pattern[PATH_SIZE], name[PATH_SIZE];
    wchar_t native[PATH_SIZE];
    if (snprintf(pattern, sizeof(pattern), "%s%s*", path, *fv_path_name(path) ? "\\" : "") >=
        PATH_SIZE)
        return ENAMETOOLONG;
    const int failure = fv_to_native_path(pattern, native);
    if (failure)
        return failure;
    WIN32_FIND_DATAW entry;
    HANDLE listing = FindFirstFileW(native, &entry);
    if (listing == INVALID_HANDLE_VALUE)
        return fv_last_errno();
    do {
        if (fv_to_utf8(entry.cFileName, name, sizeof(name)) == 0)
            visit(opaque, name);
    } while (FindNextFileW(listing, &entry));
    FindClose(listing);
    return 0;
}

static bool is_under(const char *root, const char *path)
{
    size_t length = strlen(root);
    if (is_separator(root[length - 1]))
        length--;
    return strncmp(path, root, length) == 0 && is_separator(path[length]);
}

int fv_resolve_within(const char *folder, const char *name, char path[PATH_SIZE])
{
    char root[PATH_SIZE], joined[PATH_SIZE];
    int failure = fv_real_path(folder, root);
    if (failure)
        return failure;
    if (fv_path_is_absolute(name))
        snprintf(joined, sizeof(joined), "%s", name);
    else if (snprintf(joined, sizeof(joined), "%s\\%s", root, name) >= PATH_SIZE)
        return ENAMETOOLONG;
    /* Merely looking at \\HOST\SHARE would log in to a host that a playlist chose. */
    if (is_separator(name[0]) && (is_separator(name[1]) || name[1] == '?'))
        return EXDEV;
    if ((failure = fv_real_path(joined, path)))
        return failure;
    return is_under(root, path) ? 0 : EXDEV;
}

int fv_cache_folder(char path[PATH_SIZE])
{
    const char *root = fv_getenv("LOCALAPPDATA");
    if (!root)
        return ENOENT;
    return snprintf(path, PATH_SIZE, "%s\\fovea", root) < PATH_SIZE ? 0 : ENAMETOOLONG;
}
