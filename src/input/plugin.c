#include "input/plugin.h"

#include "os/library.h"
#include "util/advice.h"
#include "util/plugin.h"

FoveaStatus fv_plugin_load(const Plugin **plugin, FoveaError *error)
{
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
    /* A host program that uses FFmpeg itself keeps its log. */
    if (!fv_process_has_symbol("av_log"))
        found->take_log();
    *plugin = found;
    return FOVEA_OK;
}
