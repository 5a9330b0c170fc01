/* NVIDIA's driver API, loaded at run time so that the program also starts without a driver. */
#ifndef FV_DEVICE_CUDA_API_H
#define FV_DEVICE_CUDA_API_H

#include <cuda.h>

#include "device/backend.h"

/* cuda.h turns some of these into versioned names, here and wherever they are used. */
/* clang-format off */
#define CUDA_FUNCTIONS(F)                                                                          \
    F(cuInit) F(cuDriverGetVersion) F(cuGetErrorString) F(cuDeviceGet) F(cuDeviceGetCount)         \
    F(cuDeviceGetName) F(cuDevicePrimaryCtxRetain) F(cuDevicePrimaryCtxRelease)                    \
    F(cuCtxPushCurrent) F(cuCtxPopCurrent) F(cuCtxGetDevice) F(cuMemAlloc) F(cuMemFree)            \
    F(cuMemHostAlloc) F(cuMemFreeHost) F(cuMemcpyAsync) F(cuMemcpy2DAsync) F(cuMemsetD8Async)      \
    F(cuModuleLoadData) F(cuModuleUnload) F(cuModuleGetFunction) F(cuLaunchKernel)                 \
    F(cuStreamCreate) F(cuStreamDestroy) F(cuStreamSynchronize) F(cuStreamWaitEvent)               \
    F(cuEventCreate) F(cuEventDestroy) F(cuEventRecord) F(cuEventSynchronize) F(cuGraphCreate)     \
    F(cuGraphDestroy) F(cuGraphAddKernelNode) F(cuGraphAddMemsetNode) F(cuGraphAddMemcpyNode)      \
    F(cuGraphInstantiateWithFlags) F(cuGraphLaunch) F(cuGraphExecDestroy) F(cuMemGetInfo)
/* clang-format on */

typedef struct CudaApi {
    void *library;
    bool may_have_gpu; /* there is a driver, and it has not said that it finds no GPU */
#define CUDA_MEMBER(name) __typeof__(name) *(name);
    CUDA_FUNCTIONS(CUDA_MEMBER)
} CudaApi;

/* Loads and initialises the driver. The caller unloads even after a failure. */
FoveaStatus fv_cuda_load(CudaApi *api, FoveaError *error);
void fv_cuda_unload(CudaApi *api);
/* `action` completes "cannot ...". */
FoveaStatus fv_cuda_check(const CudaApi *api, CUresult result, const char *action,
                          FoveaError *error);
/* Completes the error of a failure to load kernels, if the driver is older than they are. */
FoveaStatus fv_cuda_advise(const CudaApi *api, FoveaError *error);

/* These need a current context. */
CUresult fv_cuda_copy(const CudaApi *api, CUstream stream, Rows to, Rows from, size_t size,
                      int height);
CUresult fv_cuda_submit(const CudaApi *api, CUstream stream, const Command *commands, int count);
CUresult fv_cuda_record(const CudaApi *api, CUcontext context, const Command *commands, int count,
                        CUgraphExec *executable);

#endif
