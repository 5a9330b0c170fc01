/* The HIP back end. Queues are streams, and fences events. */
#include <string.h>

#include "device/hip/api.h"
#include "device/vendor.h"
#include "src/device/hip/images.h"
#include "util/advice.h"
#include "util/text.h"

#if FV_PREBUILT
#define ADVICE_ON_GPU "use the opencl back end"
#else
#define ADVICE_ON_GPU "add it to the build option amd_archs"
#endif

#define DECLARE(arch, module, code) extern const unsigned char(code)[];
HIP_IMAGES(DECLARE)

#define IMAGE(arch, module, code) {arch, module, code},
static const struct {
    const char *arch;
    int module;
    const unsigned char *code;
} images[] = {HIP_IMAGES(IMAGE)};

typedef struct Hip {
    HipApi api;
    int device;
    char arch[HIP_ARCH_SIZE];
    HipModule modules[COUNT(images)];
} Hip;

static const HipApi *api_of(const Driver *driver)
{
    return &((const Hip *)driver)->api;
}

/* Each thread has a current device. This makes it ours, and notes which it was. */
static HipResult enter(const Driver *driver, int *previous)
{
    const Hip *hip = (const Hip *)driver;
    *previous = hip->device;
    const HipResult result = hip->api.hipGetDevice(previous);
    if (result != HIP_OK || *previous == hip->device)
        return result;
    return hip->api.hipSetDevice(hip->device);
}

static FoveaStatus leave(const Driver *driver, int previous, HipResult result, const char *action,
                         FoveaError *error)
{
    const Hip *hip = (const Hip *)driver;
    if (previous != hip->device)
        hip->api.hipSetDevice(previous);
    return fv_hip_check(&hip->api, result, action, error);
}

/* Evaluates `call` with our device current, and then gives the thread its own back. */
#define ON_DEVICE(driver, call, action, error)                                                     \
    __extension__({                                                                                \
        int previous_;                                                                             \
        const HipResult entered_ = enter(driver, &previous_);                                      \
        leave(driver, previous_, entered_ == HIP_OK ? (call) : entered_, action, error);           \
    })
#define CALL(driver, call, action, error) ON_DEVICE(driver, api_of(driver)->call, action, error)
#define RELEASE(driver, call) (void)CALL(driver, call, "release", NULL)

static FoveaStatus describe_device(const HipApi *api, int index, FoveaDeviceInfo *info)
{
    int count;
    char arch[HIP_ARCH_SIZE];
    TRY(fv_hip_count(api, &count, NULL));
    return index < count ? fv_hip_identify(api, index, info, arch, NULL) : FOVEA_END;
}

static FoveaStatus hip_describe(int index, FoveaDeviceInfo *info)
{
    HipApi api;
    FoveaStatus status = fv_hip_load(&api, NULL);
    if (!api.library)
        return FOVEA_END;
    if (status == FOVEA_OK)
        status = describe_device(&api, index, info);
    fv_hip_unload(&api);
    return status;
}

/* Returns an index into `images`, or -1. */
static int find_image(const char *arch, int module)
{
    for (int i = 0; i < COUNT(images); i++)
        if (images[i].module == module && strcmp(images[i].arch, arch) == 0)
            return i;
    return -1;
}

static FoveaStatus hip_open(Driver **driver, const DeviceParams *params, FoveaDeviceInfo *info,
                            FoveaError *error)
{
    if (params->context)
        return fv_fail(error, FOVEA_ERR_DEVICE, "hip: takes a device's index, not a context");
    Hip *hip = calloc(1, sizeof(*hip));
    if (!hip)
        return fv_no_memory(error);
    *driver = (Driver *)hip;
    hip->device = params->index;
    TRY(fv_hip_load(&hip->api, error));
    int count;
    TRY(fv_hip_count(&hip->api, &count, error));
    if (hip->device < 0 || hip->device >= count)
        return fv_fail(error, FOVEA_ERR_DEVICE, "hip: there is no device %d (%d found)",
                       hip->device, count);
    TRY(fv_hip_identify(&hip->api, hip->device, info, hip->arch, error));
    if (find_image(hip->arch, 0) < 0)
        return fv_fail(error, FOVEA_ERR_DEVICE,
                       "hip: this build has no kernels for %s, only for " HIP_ARCHS
                       "; " ADVICE_ON_GPU,
                       hip->arch);
    return FOVEA_OK;
}

static void hip_close(Driver *driver)
{
    Hip *hip = (Hip *)driver;
    for (int i = 0; i < COUNT(images); i++)
        if (hip->modules[i])
            RELEASE(driver, hipModuleUnload(hip->modules[i]));
    fv_hip_unload(&hip->api);
    free(hip);
}

static FoveaStatus hip_alloc(Driver *driver, FoveaMemory memory, size_t size, void **block,
                             FoveaError *error)
{
    if (memory == FOVEA_MEMORY_HOST)
        return CALL(driver, hipHostMalloc(block, size, 0), "pin host memory", error);
    return CALL(driver, hipMalloc(block, size), "allocate device memory", error);
}

static void hip_free(Driver *driver, FoveaMemory memory, void *block)
{
    if (memory == FOVEA_MEMORY_HOST)
        RELEASE(driver, hipHostFree(block));
    else
        RELEASE(driver, hipFree(block));
}

static FoveaStatus hip_find_kernel(Driver *driver, int module, const char *name,
                                   const Kernel **kernel, FoveaError *error)
{
    Hip *hip = (Hip *)driver;
    const int i = find_image(hip->arch, module);
    assert(i >= 0); /* or the device would not have opened */
    if (!hip->modules[i]) {
        HipModule loaded = NULL;
        TRY(CALL(driver, hipModuleLoadData(&loaded, images[i].code), "load the kernels", error));
        hip->modules[i] = loaded;
    }
    char symbol[128], action[160];
    fv_format(symbol, sizeof(symbol), "fv_%s", name);
    fv_format(action, sizeof(action), "find kernel \"%s\"", name);
    return CALL(driver, hipModuleGetFunction((HipFunction *)kernel, hip->modules[i], symbol),
                action, error);
}

static FoveaStatus hip_create_queue(Driver *driver, Queue **queue, FoveaError *error)
{
    return CALL(driver, hipStreamCreateWithFlags((HipStream *)queue, HIP_STREAM_NON_BLOCKING),
                "create a stream", error);
}

static void hip_destroy_queue(Driver *driver, Queue *queue)
{
    RELEASE(driver, hipStreamDestroy((HipStream)queue));
}

static FoveaStatus hip_copy(Driver *driver, Queue *queue, Rows to, Rows from, size_t size,
                            int height, FoveaError *error)
{
    HipStream stream = (HipStream)queue;
    const HipCopyKind kind = (to.memory == FOVEA_MEMORY_HOST ? 0 : HIP_COPY_TO_DEVICE) +
                             (from.memory == FOVEA_MEMORY_HOST ? 0 : HIP_COPY_FROM_DEVICE);
    if ((size_t)to.stride == size && (size_t)from.stride == size)
        return CALL(driver, hipMemcpyAsync(to.data, from.data, size * height, kind, stream), "copy",
                    error);
    return CALL(
        driver,
        hipMemcpy2DAsync(to.data, to.stride, from.data, from.stride, size, height, kind, stream),
        "copy", error);
}

static HipResult submit_one(const HipApi *api, HipStream stream, const Command *command)
{
    if (command->kind == COMMAND_ZERO)
        return api->hipMemsetAsync(command->device, 0, command->size, stream);
    if (command->kind == COMMAND_READ_BACK)
        return api->hipMemcpyAsync(command->host, command->device, command->size,
                                   HIP_COPY_FROM_DEVICE, stream);
    const Dispatch *dispatch = &command->dispatch;
    /* ROCm 5's header calls a list of parameters unimplemented, but its runtime takes one. */
    Parameters parameters = list_parameters(dispatch);
    return api->hipModuleLaunchKernel((HipFunction)dispatch->kernel, dispatch->groups_x,
                                      dispatch->groups_y, 1, dispatch->group_size, 1, 1, 0, stream,
                                      parameters.list, NULL);
}

static FoveaStatus hip_submit(Driver *driver, Queue *queue, const Command *commands, int count,
                              FoveaError *error)
{
    for (int i = 0; i < count; i++)
        TRY(ON_DEVICE(driver, submit_one(api_of(driver), (HipStream)queue, &commands[i]),
                      "submit work", error));
    return FOVEA_OK;
}

static FoveaStatus hip_finish(Driver *driver, Queue *queue, FoveaError *error)
{
    return CALL(driver, hipStreamSynchronize((HipStream)queue), "finish work", error);
}

static FoveaStatus hip_create_fence(Driver *driver, Fence **fence, FoveaError *error)
{
    return CALL(driver, hipEventCreateWithFlags((HipEvent *)fence, HIP_EVENT_NO_TIMING),
                "create an event", error);
}

static void hip_destroy_fence(Driver *driver, Fence *fence)
{
    RELEASE(driver, hipEventDestroy((HipEvent)fence));
}

static FoveaStatus hip_signal(Driver *driver, Queue *queue, Fence *fence, FoveaError *error)
{
    return CALL(driver, hipEventRecord((HipEvent)fence, (HipStream)queue), "record an event",
                error);
}

static FoveaStatus hip_wait(Driver *driver, Queue *queue, Fence *fence, FoveaError *error)
{
    if (queue)
        return CALL(driver, hipStreamWaitEvent((HipStream)queue, (HipEvent)fence, 0),
                    "order two streams", error);
    return CALL(driver, hipEventSynchronize((HipEvent)fence), "finish a frame", error);
}

const Backend fv_backend_hip = {
    .name = "hip",
    .describe = hip_describe,
    .open = hip_open,
    .close = hip_close,
    .alloc = hip_alloc,
    .free = hip_free,
    .find_kernel = hip_find_kernel,
    .create_queue = hip_create_queue,
    .destroy_queue = hip_destroy_queue,
    .copy = hip_copy,
    .submit = hip_submit,
    .finish = hip_finish,
    .create_fence = hip_create_fence,
    .destroy_fence = hip_destroy_fence,
    .signal = hip_signal,
    .wait = hip_wait,
};
