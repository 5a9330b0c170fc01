#include "media/plugin.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#include "config.h"
#include "util/text.h"

enum { MAX_PATH = 4096 };

static const char file_name[] = "fovea-ffmpeg.so";

/* Replaces the last part of the absolute `path` with the plug-in in `folder`, if that exists. */
static bool is_beside(char *path, const char *folder)
{
    if (path[0] != '/')
        return false;
    strrchr(path, '/')[1] = '\0';
    fv_append(path, MAX_PATH, "%s/%s", folder, file_name);
    return access(path, F_OK) == 0;
}

static bool is_beside_library(char *path)
{
    Dl_info self;
    return dladdr(file_name, &self) && strchr(self.dli_fname, '/') &&
           realpath(self.dli_fname, path) && is_beside(path, ".");
}

static bool is_beside_program(char *path, const char *folder)
{
#ifdef __linux__
    return realpath("/proc/self/exe", path) && is_beside(path, folder);
#else
    (void)path, (void)folder;
    return false;
#endif
}

static bool find(char *path)
{
    const char *named = getenv("FOVEA_FFMPEG_PLUGIN");
    if (named && *named) {
        fv_format(path, MAX_PATH, "%s%s", strchr(named, '/') ? "" : "./", named);
        return true;
    }
    if (is_beside_program(path, ".") || is_beside_library(path) ||
        is_beside_program(path, FV_LIBDIR_FROM_BINDIR))
        return true;
    fv_format(path, MAX_PATH, "%s/%s", FV_LIBDIR, file_name);
    return access(path, F_OK) == 0;
}

FoveaStatus fv_plugin_load(const Plugin **plugin, FoveaError *error)
{
    char path[MAX_PATH];
    if (!find(path))
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED,
                       "the FFmpeg plug-in %s is missing: build with FFmpeg's development "
                       "packages, or give its path in FOVEA_FFMPEG_PLUGIN",
                       file_name);
    /* It is never unloaded, since FFmpeg keeps a pointer into it. */
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const Plugin *found = library ? dlsym(library, "fovea_ffmpeg_plugin") : NULL;
    if (!found)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED, "the FFmpeg plug-in cannot be loaded: %s",
                       dlerror());
    if (found->abi != PLUGIN_ABI)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED,
                       "the FFmpeg plug-in %s belongs to another version of Fovea", path);
    /* A host program that uses FFmpeg itself keeps its log. */
    if (!dlsym(RTLD_DEFAULT, "av_log"))
        found->take_log();
    *plugin = found;
    return FOVEA_OK;
}
