#include "device/cuda/api.h"

#include <dlfcn.h>

#include "device/vendor.h"
#include "util/common.h"

#define QUOTE(name) #name
#define ROW(name) {QUOTE(name), offsetof(CudaApi, name)},

static const Import functions[] = {CUDA_FUNCTIONS(ROW)};

FoveaStatus fv_cuda_load(CudaApi *api, FoveaError *error)
{
    api->library = fv_open_vendor_library("libcuda.so.1");
    if (!api->library)
        return fv_fail(error, FOVEA_ERR_DEVICE, "cuda: no NVIDIA driver (%s)", dlerror());
    const char *missing = fv_import(api->library, functions, COUNT(functions), api);
    if (missing)
        return fv_fail(error, FOVEA_ERR_DEVICE, "cuda: the driver is too old: it lacks %s",
                       missing);
    return fv_cuda_check(api, api->cuInit(0), "start the driver", error);
}

void fv_cuda_unload(CudaApi *api)
{
    if (api->library)
        dlclose(api->library);
    api->library = NULL;
}

FoveaStatus fv_cuda_check(const CudaApi *api, CUresult result, const char *action,
                          FoveaError *error)
{
    if (result == CUDA_SUCCESS)
        return FOVEA_OK;
    const char *reason = NULL;
    api->cuGetErrorString(result, &reason);
    return fv_fail(error, FOVEA_ERR_DEVICE, "cuda: cannot %s: %s (error %d)", action,
                   reason ? reason : "unknown reason", (int)result);
}
