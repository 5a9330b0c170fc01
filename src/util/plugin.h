/* Plug-ins: parts of Fovea with heavy dependencies, which are loaded only when needed. */
#ifndef FV_UTIL_PLUGIN_H
#define FV_UTIL_PLUGIN_H

#include "util/common.h"

/* Finds `symbol` in the plug-in that the environment variable `variable` names. If that is not
 * set, the plug-in is `file`, beside the program or library that holds this code, or else in the
 * installation's library folder. It is never unloaded. NULL on failure. */
void *fv_plugin_symbol(const char *file, const char *variable, const char *symbol,
                       FoveaError *error);

#endif
