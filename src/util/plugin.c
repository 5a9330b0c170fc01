#include "util/plugin.h"

#include "config.h"
#include "os/environment.h"
#include "os/library.h"
#include "util/installation.h"
#include "util/text.h"

static bool is_in(const char *folder, const char *file, char path[PATH_SIZE])
{
    return fv_format(path, PATH_SIZE, "%s/%s", folder, file) < PATH_SIZE && fv_path_exists(path);
}

/* Beside this code, or where an install that was moved as a whole has it. */
static bool is_near(const char *file, char path[PATH_SIZE])
{
    char folder[PATH_SIZE];
    if (!fv_find_own_folder(folder))
        return false;
    if (is_in(folder, file, path))
        return true;
    fv_append(folder, sizeof(folder), "/%s", FV_LIBDIR_FROM_BINDIR);
    return is_in(folder, file, path);
}

static bool find(const char *file, const char *variable, char path[PATH_SIZE], FoveaError *error)
{
    if (is_near(file, path))
        return true;
#if FV_INSTALLED_BY_DOWNLOAD /* which is never installed where it was built to be */
    fv_set_error(error, "%s is not beside Fovea, nor named in %s", file, variable);
#else
    if (is_in(FV_LIBDIR, file, path))
        return true;
    fv_set_error(error, "%s is neither beside Fovea nor in %s; set %s to its path", file, FV_LIBDIR,
                 variable);
#endif
    return false;
}

void *fv_plugin_symbol(const char *file, const char *variable, const char *symbol,
                       FoveaError *error)
{
    char found[PATH_SIZE];
    const char *path = fv_getenv(variable);
    if (!path || !*path) {
        if (!find(file, variable, found, error))
            return NULL;
        path = found;
    }

    void *library = fv_library_open(path);
    void *address = library ? fv_library_symbol(library, symbol) : NULL;
    if (!address)
        fv_set_error(error, "cannot load %s: %s", path, fv_library_error());
    if (library)
        fv_library_close(library);
    return address;
}
