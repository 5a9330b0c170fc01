/* Loads NVIDIA's driver, and turns its result codes into messages. */
#include "device/cuda/api.h"

#include "device/vendor.h"
#include "util/advice.h"
#include "util/common.h"

#if FV_PREBUILT
#define ADVICE_ON_GPU "; this build is not made for this GPU, so use the opencl back end"
#define ADVICE_ON_DRIVER "update the driver"
#else
#define ADVICE_ON_GPU "; add this GPU to the build option nvidia_archs"
#define ADVICE_ON_DRIVER "update the driver or build with an older toolkit"
#endif

#define QUOTE(name) #name
#define ROW(name) {QUOTE(name), offsetof(CudaApi, name)},

static const Import functions[] = {CUDA_FUNCTIONS(ROW)};

FoveaStatus fv_cuda_load(CudaApi *api, FoveaError *error)
{
    api->library = fv_library_open(CUDA_DRIVER_LIBRARY);
    api->may_have_gpu = api->library != NULL;
    if (!api->library)
        return fv_fail(error, FOVEA_ERR_DEVICE, "cuda: no NVIDIA driver (%s)", fv_library_error());
    const char *missing = fv_import(api->library, functions, COUNT(functions), api);
    if (missing)
        return fv_fail(error, FOVEA_ERR_DEVICE,
                       "cuda: the driver is too old: it lacks %s; update it", missing);
    const CUresult result = api->cuInit(0);
    api->may_have_gpu = result != CUDA_ERROR_NO_DEVICE && result != CUDA_ERROR_STUB_LIBRARY;
    /* The driver cannot be used by the child of a process that has started it. */
    const char *action = "start the driver";
    if (result == CUDA_ERROR_NOT_INITIALIZED)
        action = "start the driver, perhaps because this process is a fork of one that uses it";
    return fv_cuda_check(api, result, action, error);
}

void fv_cuda_unload(CudaApi *api)
{
    if (api->library)
        fv_library_close(api->library);
    api->library = NULL;
}

FoveaStatus fv_cuda_check(const CudaApi *api, CUresult result, const char *action,
                          FoveaError *error)
{
    if (result == CUDA_SUCCESS)
        return FOVEA_OK;
    const char *reason = NULL;
    api->cuGetErrorString(result, &reason);
    return fv_fail(error, FOVEA_ERR_DEVICE, "cuda: cannot %s: %s (error %d)%s", action,
                   reason ? reason : "unknown reason", (int)result,
                   result == CUDA_ERROR_NO_BINARY_FOR_GPU ? ADVICE_ON_GPU : "");
}

FoveaStatus fv_cuda_advise(const CudaApi *api, FoveaError *error)
{
    int version = CUDA_VERSION;
    if (!error || api->cuDriverGetVersion(&version) != CUDA_SUCCESS || version >= CUDA_VERSION)
        return FOVEA_ERR_DEVICE;
    return fv_fail(error, FOVEA_ERR_DEVICE,
                   "%s; the driver is for CUDA %d.%d and the kernels are built with %d.%d, "
                   "so " ADVICE_ON_DRIVER,
                   error->message, version / 1000, version % 1000 / 10, CUDA_VERSION / 1000,
                   CUDA_VERSION % 1000 / 10);
}
