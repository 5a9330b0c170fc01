/* The CUDA back end. Queues are streams, fences events and recordings graphs. */
#include "config.h"
#include "device/cuda/api.h"
#include "util/common.h"
#include "util/text.h"

#define DECLARE(name) extern const unsigned char fv_cuda_module_##name[];
FV_MODULES(DECLARE)

#define IMAGE(name) fv_cuda_module_##name,
static const unsigned char *const images[] = {FV_MODULES(IMAGE)};

typedef struct Cuda {
    CudaApi api;
    CUdevice device;
    CUcontext context;
    bool retained; /* the context is the device's primary one */
    CUmodule modules[COUNT(images)];
} Cuda;

static const CudaApi *api_of(const Driver *driver)
{
    return &((const Cuda *)driver)->api;
}

static bool enter(const Driver *driver, FoveaError *error)
{
    const Cuda *cuda = (const Cuda *)driver;
    const CUresult result = cuda->api.cuCtxPushCurrent(cuda->context);
    return fv_cuda_check(&cuda->api, result, "use the context", error) == FOVEA_OK;
}

static FoveaStatus leave(const Driver *driver, CUresult result, const char *action,
                         FoveaError *error)
{
    CUcontext ours;
    api_of(driver)->cuCtxPopCurrent(&ours);
    return fv_cuda_check(api_of(driver), result, action, error);
}

/* Evaluates `call` with our context current, and then gives the thread its own back. */
#define IN_CONTEXT(driver, call, action, error)                                                    \
    (enter(driver, error) ? leave(driver, call, action, error) : FOVEA_ERR_DEVICE)
#define CALL(driver, call, action, error) IN_CONTEXT(driver, api_of(driver)->call, action, error)
#define RELEASE(driver, call) (void)CALL(driver, call, "release", NULL)

static FoveaStatus find_device(const CudaApi *api, int index, CUdevice *device, FoveaError *error)
{
    int count = 0;
    TRY(fv_cuda_check(api, api->cuDeviceGetCount(&count), "count the devices", error));
    if (index < 0 || index >= count)
        return fv_fail(error, FOVEA_ERR_DEVICE, "cuda: there is no device %d (%d found)", index,
                       count);
    return fv_cuda_check(api, api->cuDeviceGet(device, index), "find the device", error);
}

static FoveaStatus name_device(const CudaApi *api, CUdevice device, FoveaDeviceInfo *info,
                               FoveaError *error)
{
    info->gpu = true;
    const CUresult result = api->cuDeviceGetName(info->name, sizeof(info->name), device);
    return fv_cuda_check(api, result, "name the device", error);
}

static FoveaStatus cuda_describe(int index, FoveaDeviceInfo *info)
{
    CudaApi api;
    CUdevice device;
    const bool started = fv_cuda_load(&api, NULL) == FOVEA_OK;
    const bool found = started && find_device(&api, index, &device, NULL) == FOVEA_OK &&
                       name_device(&api, device, info, NULL) == FOVEA_OK;
    fv_cuda_unload(&api);
    if (!started && api.may_have_gpu)
        return FOVEA_ERR_DEVICE;
    return found ? FOVEA_OK : FOVEA_END;
}

static FoveaStatus cuda_open(Driver **driver, const DeviceParams *params, FoveaDeviceInfo *info,
                             FoveaError *error)
{
    Cuda *cuda = calloc(1, sizeof(*cuda));
    if (!cuda)
        return fv_no_memory(error);
    *driver = (Driver *)cuda;
    const CudaApi *api = &cuda->api;
    TRY(fv_cuda_load(&cuda->api, error));
    if (params->context) {
        cuda->context = params->context;
        TRY(CALL(*driver, cuCtxGetDevice(&cuda->device), "find the context's device", error));
    } else {
        TRY(find_device(api, params->index, &cuda->device, error));
        TRY(fv_cuda_check(api, api->cuDevicePrimaryCtxRetain(&cuda->context, cuda->device),
                          "open the device", error));
        cuda->retained = true;
    }
    return name_device(api, cuda->device, info, error);
}

static void cuda_close(Driver *driver)
{
    Cuda *cuda = (Cuda *)driver;
    for (int i = 0; i < COUNT(images); i++)
        if (cuda->modules[i])
            RELEASE(driver, cuModuleUnload(cuda->modules[i]));
    if (cuda->retained)
        cuda->api.cuDevicePrimaryCtxRelease(cuda->device);
    fv_cuda_unload(&cuda->api);
    free(cuda);
}

static FoveaStatus cuda_alloc(Driver *driver, FoveaMemory memory, size_t size, void **block,
                              FoveaError *error)
{
    if (memory == FOVEA_MEMORY_HOST)
        return CALL(driver, cuMemHostAlloc(block, size, 0), "pin host memory", error);
    _Static_assert(sizeof(CUdeviceptr) == sizeof(void *), "device addresses are pointers");
    return CALL(driver, cuMemAlloc((CUdeviceptr *)block, size), "allocate device memory", error);
}

static void cuda_free(Driver *driver, FoveaMemory memory, void *block)
{
    if (memory == FOVEA_MEMORY_HOST)
        RELEASE(driver, cuMemFreeHost(block));
    else
        RELEASE(driver, cuMemFree((CUdeviceptr)block));
}

static FoveaStatus cuda_find_kernel(Driver *driver, int module, const char *name,
                                    const Kernel **kernel, FoveaError *error)
{
    Cuda *cuda = (Cuda *)driver;
    if (!cuda->modules[module]) {
        CUmodule loaded = NULL;
        if (CALL(driver, cuModuleLoadData(&loaded, images[module]), "load the kernels", error) < 0)
            return fv_cuda_advise(&cuda->api, error);
        cuda->modules[module] = loaded;
    }
    char symbol[128], action[160];
    fv_format(symbol, sizeof(symbol), "fv_%s", name);
    fv_format(action, sizeof(action), "find kernel \"%s\"", name);
    return CALL(driver, cuModuleGetFunction((CUfunction *)kernel, cuda->modules[module], symbol),
                action, error);
}

static FoveaStatus cuda_create_queue(Driver *driver, Queue **queue, FoveaError *error)
{
    return CALL(driver, cuStreamCreate((CUstream *)queue, CU_STREAM_NON_BLOCKING),
                "create a stream", error);
}

static void cuda_destroy_queue(Driver *driver, Queue *queue)
{
    RELEASE(driver, cuStreamDestroy((CUstream)queue));
}

static FoveaStatus cuda_copy(Driver *driver, Queue *queue, Rows to, Rows from, size_t size,
                             int height, FoveaError *error)
{
    return IN_CONTEXT(driver, fv_cuda_copy(api_of(driver), (CUstream)queue, to, from, size, height),
                      "copy", error);
}

static FoveaStatus cuda_submit(Driver *driver, Queue *queue, const Command *commands, int count,
                               FoveaError *error)
{
    return IN_CONTEXT(driver, fv_cuda_submit(api_of(driver), (CUstream)queue, commands, count),
                      "submit work", error);
}

static FoveaStatus cuda_finish(Driver *driver, Queue *queue, FoveaError *error)
{
    return CALL(driver, cuStreamSynchronize((CUstream)queue), "finish work", error);
}

/* Without CU_EVENT_BLOCKING_SYNC, a waiting thread polls, and so wakes within microseconds. */
static FoveaStatus cuda_create_fence(Driver *driver, Fence **fence, FoveaError *error)
{
    return CALL(driver, cuEventCreate((CUevent *)fence, CU_EVENT_DISABLE_TIMING), "create an event",
                error);
}

static void cuda_destroy_fence(Driver *driver, Fence *fence)
{
    RELEASE(driver, cuEventDestroy((CUevent)fence));
}

static FoveaStatus cuda_signal(Driver *driver, Queue *queue, Fence *fence, FoveaError *error)
{
    return CALL(driver, cuEventRecord((CUevent)fence, (CUstream)queue), "record an event", error);
}

static FoveaStatus cuda_wait(Driver *driver, Queue *queue, Fence *fence, FoveaError *error)
{
    if (queue)
        return CALL(driver, cuStreamWaitEvent((CUstream)queue, (CUevent)fence, 0),
                    "order two streams", error);
    return CALL(driver, cuEventSynchronize((CUevent)fence), "finish a frame", error);
}

static FoveaStatus cuda_record(Driver *driver, const Command *commands, int count,
                               Recording **recording, FoveaError *error)
{
    const Cuda *cuda = (const Cuda *)driver;
    return IN_CONTEXT(
        driver,
        fv_cuda_record(&cuda->api, cuda->context, commands, count, (CUgraphExec *)recording),
        "build a graph", error);
}

static FoveaStatus cuda_replay(Driver *driver, Queue *queue, Recording *recording,
                               FoveaError *error)
{
    return CALL(driver, cuGraphLaunch((CUgraphExec)recording, (CUstream)queue), "launch a graph",
                error);
}

static void cuda_destroy_recording(Driver *driver, Recording *recording)
{
    RELEASE(driver, cuGraphExecDestroy((CUgraphExec)recording));
}

static DeviceSharing cuda_sharing(Driver *driver)
{
    size_t free_bytes, total;
    if (CALL(driver, cuMemGetInfo(&free_bytes, &total), "measure the memory", NULL) < 0)
        return (DeviceSharing){0};
    return (DeviceSharing){((const Cuda *)driver)->context, (int64_t)free_bytes};
}

const Backend fv_backend_cuda = {
    .name = "cuda",
    .describe = cuda_describe,
    .open = cuda_open,
    .close = cuda_close,
    .alloc = cuda_alloc,
    .free = cuda_free,
    .find_kernel = cuda_find_kernel,
    .create_queue = cuda_create_queue,
    .destroy_queue = cuda_destroy_queue,
    .copy = cuda_copy,
    .submit = cuda_submit,
    .finish = cuda_finish,
    .create_fence = cuda_create_fence,
    .destroy_fence = cuda_destroy_fence,
    .signal = cuda_signal,
    .wait = cuda_wait,
    .record = cuda_record,
    .replay = cuda_replay,
    .destroy_recording = cuda_destroy_recording,
    .sharing = cuda_sharing,
};
