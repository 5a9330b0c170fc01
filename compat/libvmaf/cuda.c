/* libvmaf_cuda.h. The engine does the work; the few calls to the driver here concern the caller's
 * side, which is its context and its default stream. */
#include <stdlib.h>
#include <string.h>

#include "layer.h"
#include "os/library.h"

/* Tests also build this file for the emulator. */
#ifndef GPU_BACKEND
#define GPU_BACKEND "cuda"
#endif

struct VmafCudaState {
    void *context;
};

/* Each returns a CUresult, which is 0 for success. */
typedef struct Driver {
    int (*init)(unsigned flags);
    int (*get_device)(int *device, int index);
    int (*retain_primary)(void **context, int device);
    int (*release_primary)(int device);
    int (*push_context)(void *context);
    int (*pop_context)(void **context);
    int (*wait_for_stream)(void *stream);
} Driver;

struct Gpu {
    Driver driver;
    void *context;
    int device;
    bool retained; /* `context` is the primary one of `device` */
    bool in_use;   /* by the engine */

    enum VmafCudaPicturePreallocationMethod method;
    FoveaFormat format;
    FoveaPicture unread; /* takes the chroma that callers write and no metric reads */
};

static bool find(void *library, const char *name, void *function)
{
    void *address = fv_library_symbol(library, name);
    memcpy(function, &address, sizeof(address));
    return address != NULL;
}

static bool load_driver(Driver *driver)
{
    void *library = fv_library_open(CUDA_DRIVER_LIBRARY);
    if (!library)
        return false;
    const bool found = find(library, "cuInit", &driver->init) &&
                       find(library, "cuDeviceGet", &driver->get_device) &&
                       find(library, "cuDevicePrimaryCtxRetain", &driver->retain_primary) &&
                       find(library, "cuDevicePrimaryCtxRelease_v2", &driver->release_primary) &&
                       find(library, "cuCtxPushCurrent_v2", &driver->push_context) &&
                       find(library, "cuCtxPopCurrent_v2", &driver->pop_context) &&
                       find(library, "cuStreamSynchronize", &driver->wait_for_stream);
    fv_library_close(library);
    return found && driver->init(0) == 0;
}

static bool engine_has_device(void)
{
    FoveaDeviceInfo device = {sizeof(device)};
    for (int i = 0; fovea_device_info(i, &device) == FOVEA_OK; i++)
        if (strcmp(device.backend, GPU_BACKEND) == 0)
            return true;
    return false;
}

int vmaf_cuda_state_init(VmafCudaState **state, VmafCudaConfiguration cfg)
{
    if (!state)
        return -EINVAL;
    *state = NULL;
    Driver driver;
    if (!load_driver(&driver))
        return fv_vmaf_fail(NULL, FOVEA_ERR_DEVICE, "there is no NVIDIA driver with a device");
    if (!engine_has_device())
        return fv_vmaf_fail(NULL, FOVEA_ERR_DEVICE,
                            "this build has no CUDA back end, or the driver is too old for it");
    if (!(*state = malloc(sizeof(**state))))
        return -ENOMEM;
    (*state)->context = cfg.cu_ctx;
    return 0;
}

static bool is_unused(const VmafContext *vmaf)
{
    return !vmaf->has_features && !vmaf->frames &&
           !fovea_scores_columns(fovea_scores(vmaf->engine));
}

static int move_to_gpu(VmafContext *vmaf)
{
    const int error = fv_vmaf_open_engine(vmaf, GPU_BACKEND, vmaf->gpu->context);
    vmaf->gpu->in_use = !error;
    return error;
}

static bool attach(Gpu *gpu, void *context)
{
    const Driver *driver = &gpu->driver;
    if (!load_driver(&gpu->driver))
        return false;
    if ((gpu->context = context))
        return true;
    gpu->retained = driver->get_device(&gpu->device, 0) == 0 &&
                    driver->retain_primary(&gpu->context, gpu->device) == 0;
    return gpu->retained;
}

int vmaf_cuda_import_state(VmafContext *vmaf, VmafCudaState *state)
{
    if (!vmaf || !state || vmaf->gpu)
        return -EINVAL;
    Gpu *gpu = calloc(1, sizeof(*gpu));
    if (!gpu)
        return -ENOMEM;
    if (!attach(gpu, state->context)) {
        free(gpu);
        return fv_vmaf_fail(vmaf, FOVEA_ERR_DEVICE, "CUDA device 0 cannot be opened");
    }
    vmaf->gpu = gpu;
    if (vmaf->config.gpumask)
        return 0;
    if (is_unused(vmaf))
        return move_to_gpu(vmaf);
    fovea_warn(vmaf->engine, "cpu-fallback",
               "the CUDA state is imported after the features, so they run on the CPU");
    return 0;
}

int vmaf_cuda_preallocate_pictures(VmafContext *vmaf, VmafCudaPictureConfiguration cfg)
{
    const enum VmafCudaPicturePreallocationMethod method = cfg.pic_prealloc_method;
    FoveaFormat format;
    if (!vmaf || !vmaf->gpu || vmaf->gpu->unread.release ||
        (unsigned)method > VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_HOST_PINNED ||
        !fv_vmaf_format(&format, cfg.pic_params.pix_fmt, cfg.pic_params.bpc, cfg.pic_params.w,
                        cfg.pic_params.h))
        return -EINVAL;
    if (method == VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_DEVICE && !vmaf->gpu->in_use) {
        if (!is_unused(vmaf))
            return fv_vmaf_fail(vmaf, FOVEA_ERR_STATE,
                                "device pictures must be set up before features on the CPU");
        const int error = move_to_gpu(vmaf);
        if (error)
            return error;
    }
    vmaf->gpu->method = method;
    vmaf->gpu->format = format;
    return 0;
}

static int get_picture(VmafContext *vmaf, FoveaMemory memory, FoveaPicture *picture)
{
    *picture = (FoveaPicture)FOVEA_PICTURE_INIT;
    const FoveaStatus status = fovea_picture_get(vmaf->engine, memory, picture);
    return status < 0 ? fv_vmaf_fail(vmaf, status, "cannot allocate a picture for the GPU") : 0;
}

/* FFmpeg names the format before the models, so the engine starts only with the first fetch. */
static int start(VmafContext *vmaf, FoveaMemory memory)
{
    Gpu *gpu = vmaf->gpu;
    if (memory == FOVEA_MEMORY_DEVICE && gpu->format.layout != FOVEA_LAYOUT_400 &&
        fovea_needs_chroma(vmaf->engine))
        return fv_vmaf_fail(vmaf, FOVEA_ERR_UNSUPPORTED,
                            "a model or feature needs chroma, but device pictures carry only luma; "
                            "use host pictures (FFmpeg's libvmaf filter), or for psnr set "
                            "enable_chroma=false");
    const int error =
        vmaf->frames ? 0 : fv_vmaf_check(vmaf, fovea_configure(vmaf->engine, &gpu->format));
    return error ? error : get_picture(vmaf, memory, &gpu->unread);
}

static int lend(VmafContext *vmaf, FoveaMemory memory, VmafPicture *pic)
{
    const FoveaPicture *unread = &vmaf->gpu->unread;
    FoveaPicture lent;
    int error = unread->release ? 0 : start(vmaf, memory);
    if (error || (error = get_picture(vmaf, memory, &lent)))
        return error;
    VmafRef *ref = malloc(sizeof(*ref));
    if (!ref) {
        fovea_picture_release(&lent);
        return -ENOMEM;
    }
    *ref = (VmafRef){.lender = vmaf, .lent = lent};
    vmaf->holders++;

    *pic = fv_vmaf_outline(&lent.format);
    pic->ref = ref;
    for (int p = 0; p < (lent.format.layout == FOVEA_LAYOUT_400 ? 1 : 3); p++) {
        pic->data[p] = lent.data[p] ? lent.data[p] : unread->data[0];
        pic->stride[p] = lent.data[p] ? lent.stride[p] : unread->stride[0];
    }
    return 0;
}

int vmaf_cuda_fetch_preallocated_picture(VmafContext *vmaf, VmafPicture *pic)
{
    if (!vmaf || !vmaf->gpu || !pic ||
        vmaf->gpu->method == VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_NONE)
        return -EINVAL;
    const Gpu *gpu = vmaf->gpu;
    if (gpu->method == VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_DEVICE)
        return lend(vmaf, FOVEA_MEMORY_DEVICE, pic);
    if (gpu->method == VMAF_CUDA_PICTURE_PREALLOCATION_METHOD_HOST_PINNED && gpu->in_use)
        return lend(vmaf, FOVEA_MEMORY_HOST, pic);
    const VmafPicture outline = fv_vmaf_outline(&gpu->format);
    return vmaf_picture_alloc(pic, outline.pix_fmt, outline.bpc, outline.w[0], outline.h[0]);
}

int fv_vmaf_gpu_wait(const VmafContext *vmaf)
{
    const Driver *driver = &vmaf->gpu->driver;
    int result = driver->push_context(vmaf->gpu->context);
    if (result == 0) {
        void *ours;
        result = driver->wait_for_stream(NULL);
        driver->pop_context(&ours);
    }
    if (result != 0)
        return fv_vmaf_fail(vmaf, FOVEA_ERR_DEVICE,
                            "cannot wait for the default stream (CUDA error %d)", result);
    return 0;
}

void fv_vmaf_gpu_return_pictures(Gpu *gpu)
{
    if (gpu)
        fovea_picture_release(&gpu->unread);
}

void fv_vmaf_gpu_close(Gpu *gpu)
{
    if (gpu && gpu->retained)
        gpu->driver.release_primary(gpu->device);
    free(gpu);
}
