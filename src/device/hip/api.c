/* Loads AMD's HIP runtime, and asks it about its devices. */
#include "device/hip/api.h"

#include <string.h>

#include "device/vendor.h"
#include "util/text.h"

#define ROW(Result, name, ...) {#name, offsetof(HipApi, name)},
static const Import functions[] = {HIP_FUNCTIONS(ROW)};

static const Import rocm6_properties = {"hipGetDevicePropertiesR0600",
                                        offsetof(HipApi, get_properties)};
static const Import rocm5_properties = {"hipGetDeviceProperties", offsetof(HipApi, get_properties)};

#ifdef _WIN32
#define RUNTIME_NAMES "amdhip64_7.dll, amdhip64_6.dll or amdhip64.dll"
static const char *const runtimes[] = {"amdhip64_7.dll", "amdhip64_6.dll", "amdhip64.dll"};
static const char *const folders[] = {""};
#else
#define RUNTIME_NAMES "libamdhip64.so.7, .6 or .5"
static const char *const runtimes[] = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"};
static const char *const folders[] = {"", "/opt/rocm/lib/"};
#endif

/* A second runtime in one process would not know the first's memory and events. */
static void *find_loaded_runtime(void)
{
    for (int i = 0; i < COUNT(runtimes); i++) {
        void *library = fv_library_open_loaded(runtimes[i]);
        if (library)
            return library;
    }
    /* A Python package may bring its own copy under this name. It is never loaded from here, since
     * the system's may be a version with other declarations. */
    return fv_library_open_loaded("libamdhip64.so");
}

static void *load_newest_runtime(void)
{
    for (int folder = 0; folder < COUNT(folders); folder++) {
        for (int i = 0; i < COUNT(runtimes); i++) {
            char path[64];
            fv_format(path, sizeof(path), "%s%s", folders[folder], runtimes[i]);
            void *library = fv_library_open(path);
            if (library)
                return library;
        }
    }
    return NULL;
}

FoveaStatus fv_hip_load(HipApi *api, FoveaError *error)
{
    api->library = find_loaded_runtime();
    if (!api->library)
        api->library = load_newest_runtime();
    if (!api->library)
        return fv_fail(error, FOVEA_ERR_DEVICE,
                       "hip: no AMD runtime (cannot load " RUNTIME_NAMES
                       "); install it, or use the opencl back end");
    const char *missing = fv_import(api->library, functions, COUNT(functions), api);
    api->rocm5 = fv_import(api->library, &rocm6_properties, 1, api) != NULL;
    if (!missing && api->rocm5)
        missing = fv_import(api->library, &rocm5_properties, 1, api);
    if (missing)
        return fv_fail(error, FOVEA_ERR_DEVICE, "hip: the runtime lacks %s", missing);
    return FOVEA_OK;
}

void fv_hip_unload(HipApi *api)
{
    if (api->library)
        fv_library_close(api->library);
    api->library = NULL;
}

FoveaStatus fv_hip_check(const HipApi *api, HipResult result, const char *action, FoveaError *error)
{
    if (result == HIP_OK)
        return FOVEA_OK;
    return fv_fail(error, FOVEA_ERR_DEVICE, "hip: cannot %s: %s (error %u)", action,
                   api->hipGetErrorString(result), result);
}

FoveaStatus fv_hip_count(const HipApi *api, int *count, FoveaError *error)
{
    *count = 0;
    const HipResult result = api->hipGetDeviceCount(count);
    return result == HIP_NO_DEVICE ? FOVEA_OK
                                   : fv_hip_check(api, result, "count the devices", error);
}

FoveaStatus fv_hip_identify(const HipApi *api, int device, FoveaDeviceInfo *info,
                            char arch[HIP_ARCH_SIZE], FoveaError *error)
{
    HipProperties properties = {.room = {0}};
    TRY(fv_hip_check(api, api->get_properties(&properties, device), "name the device", error));
    const char *target = api->rocm5 ? properties.rocm5.arch : properties.rocm6.arch;
    fv_format(arch, HIP_ARCH_SIZE, "%.*s", (int)strcspn(target, ":"), target);
    fv_format(info->name, sizeof(info->name), "%s (%s)", properties.name, arch);
    info->gpu = true;
    return FOVEA_OK;
}
