#include "os/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#ifdef __GLIBC__
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>
#endif

_Static_assert(PATH_SIZE >= PATH_MAX, "realpath() writes up to PATH_MAX bytes");

void *fv_library_open(const char *name)
{
    return dlopen(name, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
}

void *fv_library_open_loaded(const char *name)
{
    return dlopen(name, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE | RTLD_NOLOAD);
}

void fv_library_close(void *library)
{
    dlclose(library);
}

void *fv_library_symbol(void *library, const char *name)
{
    return dlsym(library, name);
}

const char *fv_library_error(void)
{
    return dlerror();
}

void *fv_process_symbol(const char *name)
{
    return dlsym(RTLD_DEFAULT, name);
}

#ifdef __GLIBC__
/* A chroot may have no /proc. The path that started the program is second best, since it may be
 * relative to a folder that the program has left. */
static const char *program_path(void)
{
    if (access("/proc/self/exe", F_OK) == 0)
        return "/proc/self/exe";
    return (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
}
#endif

bool fv_find_own_folder(char folder[PATH_SIZE])
{
    static const char anchor = 0;
    Dl_info info;
#ifdef __GLIBC__
    /* For the program itself, dladdr() gives only argv[0]. */
    const struct link_map *map;
    if (!dladdr1(&anchor, &info, (void **)&map, RTLD_DL_LINKMAP))
        return false;
    const char *path = map->l_name[0] ? map->l_name : program_path();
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
