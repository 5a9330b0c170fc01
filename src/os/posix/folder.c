#include "os/folder.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(PATH_SIZE >= PATH_MAX, "realpath() writes up to PATH_MAX bytes");

const char *fv_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool fv_path_is_absolute(const char *path)
{
    return *path == '/';
}

int fv_list_folder(const char *path, void (*visit)(void *opaque, const char *name), void *opaque)
{
    DIR *folder = opendir(path);
    if (!folder)
        return errno;
    for (const struct dirent *entry; (entry = readdir(folder));)
        visit(opaque, entry->d_name);
    closedir(folder);
    return 0;
}

int fv_resolve_within(const char *folder, const char *name, char path[PATH_SIZE])
{
    char root[PATH_SIZE], joined[PATH_SIZE];
    if (!realpath(folder, root))
        return errno;
    if (snprintf(joined, sizeof(joined), "%s/%s", *name == '/' ? "" : root, name) >= PATH_SIZE)
        return ENAMETOOLONG;
    if (!realpath(joined, path))
        return errno;
    const size_t length = strcmp(root, "/") == 0 ? 0 : strlen(root);
    return strncmp(path, root, length) == 0 && path[length] == '/' ? 0 : EXDEV;
}

int fv_cache_folder(char path[PATH_SIZE])
{
#ifdef __APPLE__
    const char *below_root = "/Library/Caches";
#else
    const char *below_root = "/.cache";
#endif
    const char *root = getenv("XDG_CACHE_HOME");
    if (root && *root == '/')
        below_root = "";
    else
        root = getenv("HOME");
    if (!root || *root != '/')
        return ENOENT;
    return snprintf(path, PATH_SIZE, "%s%s/fovea", root, below_root) < PATH_SIZE ? 0 : ENAMETOOLONG;
}
