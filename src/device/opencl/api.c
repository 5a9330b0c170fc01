/* Opens the OpenCL loader, and turns its error codes into messages. */
#include "device/opencl/api.h"

#include "device/vendor.h"
#include "util/common.h"

#ifdef _WIN32
#define LOADER "OpenCL.dll"
#else
#define LOADER "libOpenCL.so.1"
#endif

#define ROW(Result, name, ...) {#name, offsetof(OpenclApi, name)},
static const Import functions[] = {OPENCL_FUNCTIONS(ROW)};

FoveaStatus fv_opencl_load(OpenclApi *api, FoveaError *error)
{
    api->library = fv_library_open(LOADER);
    if (!api->library)
        return fv_fail(error, FOVEA_ERR_DEVICE,
                       "opencl: there is no OpenCL loader; install the GPU's OpenCL driver (%s)",
                       fv_library_error());
    const char *missing = fv_import(api->library, functions, COUNT(functions), api);
    if (missing)
        return fv_fail(error, FOVEA_ERR_DEVICE,
                       "opencl: " LOADER " lacks %s; install a loader for OpenCL 1.2 or later",
                       missing);
    return FOVEA_OK;
}

void fv_opencl_unload(OpenclApi *api)
{
    if (api->library)
        fv_library_close(api->library);
    api->library = NULL;
}

static const char *describe_failure(ClResult result)
{
    switch (result) {
    case OCL_COMPILER_NOT_AVAILABLE:
        return "the driver has no compiler";
    case OCL_MEM_OBJECT_ALLOCATION_FAILURE:
        return "the device is out of memory";
    case OCL_OUT_OF_RESOURCES:
        return "the device is out of resources";
    case OCL_OUT_OF_HOST_MEMORY:
        return "the driver is out of memory";
    case OCL_INVALID_WORK_GROUP_SIZE:
        return "the device's work-groups are too small";
    case OCL_INVALID_BUFFER_SIZE:
        return "the device allows no buffer of that size";
    default:
        return "the driver reports a failure";
    }
}

FoveaStatus fv_opencl_check(ClResult result, const char *action, FoveaError *error)
{
    if (result == OCL_SUCCESS)
        return FOVEA_OK;
    return fv_fail(error, FOVEA_ERR_DEVICE, "opencl: cannot %s: %s (error %d)", action,
                   describe_failure(result), (int)result);
}
