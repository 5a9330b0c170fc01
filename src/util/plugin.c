#include "util/plugin.h"

#include <dlfcn.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <link.h>
#endif

#include "config.h"
#include "util/text.h"

/* The folder of the program or library that holds this code. */
static bool find_own_folder(char folder[PATH_MAX])
{
    static const char anchor = 0;
    Dl_info info;
#ifdef __GLIBC__
    /* For the program itself, dladdr() gives only argv[0]. */
    const struct link_map *map;
    if (!dladdr1(&anchor, &info, (void **)&map, RTLD_DL_LINKMAP))
        return false;
    const char *path = map->l_name[0] ? map->l_name : "/proc/self/exe";
#else
    if (!dladdr(&anchor, &info))
        return false;
    const char *path = info.dli_fname;
#endif
    char *slash = realpath(path, folder) ? strrchr(folder, '/') : NULL;
    if (slash)
        *slash = '\0';
    return slash != NULL;
}

static bool is_in(const char *folder, const char *file, char path[PATH_MAX])
{
    return fv_format(path, PATH_MAX, "%s/%s", folder, file) < PATH_MAX && access(path, F_OK) == 0;
}

/* Beside this code, or where an install that was moved as a whole has it. */
static bool is_near(const char *file, char path[PATH_MAX])
{
    char folder[PATH_MAX];
    if (!find_own_folder(folder))
        return false;
    if (is_in(folder, file, path))
        return true;
    fv_append(folder, sizeof(folder), "/%s", FV_LIBDIR_FROM_BINDIR);
    return is_in(folder, file, path);
}

void *fv_plugin_symbol(const char *file, const char *variable, const char *symbol,
                       FoveaError *error)
{
    char found[PATH_MAX];
    const char *path = getenv(variable);
    if (!path || !*path) {
        if (!is_near(file, found) && !is_in(FV_LIBDIR, file, found)) {
            fv_set_error(error, "%s is neither beside Fovea nor in %s; set %s to its path", file,
                         FV_LIBDIR, variable);
            return NULL;
        }
        path = found;
    }

    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    void *address = library ? dlsym(library, symbol) : NULL;
    if (!address)
        fv_set_error(error, "cannot load %s: %s", path, dlerror());
    if (library)
        dlclose(library);
    return address;
}
