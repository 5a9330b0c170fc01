#include "input/plugin.h"

#include "os/library.h"
#include "util/advice.h"
#include "util/plugin.h"

FoveaStatus fv_plugin_load(const Plugin **plugin, FoveaError *error)
{
    /* This comes first, because on macOS the plug-in's own FFmpeg would be found later. */
    const char *(*hosts_configuration)(void);
    *(void **)&hosts_configuration = fv_process_symbol("avutil_configuration");

    FoveaError reason;
    const Plugin *found = fv_plugin_symbol("fovea-ffmpeg" PLUGIN_SUFFIX, "FOVEA_FFMPEG_PLUGIN",
                                           "fovea_ffmpeg_plugin", &reason);
    if (!found)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED,
                       "the FFmpeg plug-in is not available (" ADVICE_ON_FFMPEG "): %s",
                       reason.message);
    if (found->abi != PLUGIN_ABI)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED,
                       "the FFmpeg plug-in belongs to another version of Fovea");
    /* A host program that uses the same copy of FFmpeg keeps its log. */
    if (!hosts_configuration || hosts_configuration() != found->configuration())
        found->take_log();
    *plugin = found;
    return FOVEA_OK;
}
