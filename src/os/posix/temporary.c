#include "os/temporary.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "os/folder.h"

const char *fv_temporary_root(void)
{
    const char *root = getenv("TMPDIR");
    return root && *root ? root : "/tmp";
}

int fv_make_temporary_folder(const char *parent, char path[PATH_SIZE])
{
    char root[PATH_SIZE];
    int failure = realpath(parent, root) ? 0 : errno;
    if (!failure && snprintf(path, PATH_SIZE, "%s/fovea-XXXXXX", root) >= PATH_SIZE)
        failure = ENAMETOOLONG;
    if (!failure && !mkdtemp(path))
        failure = errno;
    if (failure)
        *path = '\0';
    return failure;
}

void fv_remove_file(const char *path)
{
    unlink(path);
}

static void remove_entry(void *folder, const char *name)
{
    char path[PATH_SIZE];
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 ||
        snprintf(path, sizeof(path), "%s/%s", (const char *)folder, name) >= PATH_SIZE)
        return;
    if (remove(path) != 0 && (errno == ENOTEMPTY || errno == EEXIST))
        fv_remove_folder(path);
}

void fv_remove_folder(const char *path)
{
    fv_list_folder(path, remove_entry, (void *)path);
    rmdir(path);
}

int fv_move_file(const char *from, const char *to)
{
    return rename(from, to) == 0 ? 0 : errno;
}
