/* Loads the Metal framework, and binds the Objective-C messages that the back end sends. */
#include "device/metal/api.h"

#include "device/vendor.h"
#include "util/common.h"

/* The framework brings Foundation and the Objective-C runtime with it. Elsewhere there is only the
 * tests' imitation. */
#ifdef __APPLE__
#define METAL_LIBRARY "/System/Library/Frameworks/Metal.framework/Metal"
#else
#define METAL_LIBRARY "libMetal.so"
#endif

#define ROW(name) {#name, offsetof(MetalApi, name)}
static const Import functions[] = {ROW(objc_getClass), ROW(sel_registerName), ROW(objc_msgSend),
                                   ROW(MTLCopyAllDevices)};

FoveaStatus fv_metal_load(MetalApi *api, FoveaError *error)
{
    api->library = fv_library_open(METAL_LIBRARY);
    if (!api->library)
        return fv_fail(error, FOVEA_ERR_DEVICE, "metal: it needs macOS (%s)", fv_library_error());
    const char *missing = fv_import(api->library, functions, COUNT(functions), api);
    if (missing)
        return fv_fail(error, FOVEA_ERR_DEVICE, "metal: the system lacks %s", missing);

    api->pool_class = api->objc_getClass("NSAutoreleasePool");
    api->string_class = api->objc_getClass("NSString");
    api->options_class = api->objc_getClass("MTLCompileOptions");
    if (!api->pool_class || !api->string_class || !api->options_class)
        return fv_fail(error, FOVEA_ERR_DEVICE, "metal: the system lacks its classes");

#define BIND(message, Class, text, ...)                                                            \
    api->message.send = (__typeof__(api->message.send))api->objc_msgSend;                          \
    api->message.selector = api->sel_registerName(text);
    METAL_MESSAGES(BIND)
    return FOVEA_OK;
}

void fv_metal_unload(MetalApi *api)
{
    if (api->library)
        fv_library_close(api->library);
    api->library = NULL;
}

Id fv_metal_new(const MetalApi *api, Id class)
{
    return SEND(api, SEND(api, class, alloc), init);
}

FoveaStatus fv_metal_fail(const MetalApi *api, const char *action, Id cause, FoveaError *error)
{
    const char *reason = SEND(api, SEND(api, cause, description), text);
    return fv_fail(error, FOVEA_ERR_DEVICE, "metal: cannot %s%s%s", action, reason ? ": " : "",
                   reason ? reason : "");
}
