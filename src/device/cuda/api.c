#include "device/cuda/api.h"

#include <dlfcn.h>
#include <string.h>

#include "util/common.h"

#define QUOTE(name) #name
#define ROW(name) {QUOTE(name), offsetof(CudaApi, name)},

static const struct {
    const char *name;
    size_t offset;
} functions[] = {CUDA_FUNCTIONS(ROW)};

FoveaStatus fv_cuda_load(CudaApi *api, FoveaError *error)
{
    /* The driver starts threads of its own, so its code must stay mapped. */
    api->library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!api->library)
        return fv_fail(error, FOVEA_ERR_DEVICE, "cuda: no NVIDIA driver (%s)", dlerror());
    for (int i = 0; i < COUNT(functions); i++) {
        void *address = dlsym(api->library, functions[i].name);
        if (!address)
            return fv_fail(error, FOVEA_ERR_DEVICE, "cuda: the driver is too old: it lacks %s",
                           functions[i].name);
        memcpy((char *)api + functions[i].offset, (void *)&address, sizeof(address));
    }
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
