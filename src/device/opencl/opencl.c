/* The OpenCL back end's table, and the opening and closing of a device. */
#include "device/opencl/opencl.h"

#include "util/text.h"

static FoveaStatus find_device(OpenclApi *api, int index, OpenclDevice *device,
                               FoveaDeviceInfo *info, FoveaError *error)
{
    TRY(fv_opencl_load(api, error));
    TRY(fv_opencl_find_device(api, index, device, error));
    fv_format(info->name, sizeof(info->name), "%s", device->name);
    info->gpu = device->gpu;
    return FOVEA_OK;
}

static FoveaStatus opencl_describe(int index, FoveaDeviceInfo *info)
{
    OpenclApi api;
    OpenclDevice device;
    const FoveaStatus status = find_device(&api, index, &device, info, NULL);
    fv_opencl_unload(&api);
    return status == FOVEA_OK ? FOVEA_OK : FOVEA_END;
}

static FoveaStatus opencl_open(Driver **driver, const DeviceParams *params, FoveaDeviceInfo *info,
                               FoveaError *error)
{
    if (params->context)
        return fv_fail(error, FOVEA_ERR_DEVICE, "opencl: takes a device's index, not a context");
    Opencl *cl = calloc(1, sizeof(*cl));
    if (!cl)
        return fv_no_memory(error);
    cl->lock = (Mutex)MUTEX_INIT;
    *driver = (Driver *)cl;
    TRY(find_device(&cl->api, params->index, &cl->device, info, error));

    const intptr_t properties[] = {OCL_CONTEXT_PLATFORM, (intptr_t)cl->device.platform, 0};
    ClResult result;
    cl->context = cl->api.clCreateContext(properties, 1, &cl->device.id, NULL, NULL, &result);
    TRY(fv_opencl_check(result, "open the device", error));
    TRY(fv_submitter_start(&cl->submitter, &cl->api, error));
    TRY(fv_opencl_create_queue(*driver, (Queue **)&cl->own_queue, error));
    TRY(fv_opencl_prepare_compiler(cl, error));
    return fv_opencl_probe_driver(cl, params, error);
}

static void opencl_close(Driver *driver)
{
    Opencl *cl = (Opencl *)driver;
    if (cl->own_queue) {
        fv_opencl_finish(driver, (Queue *)cl->own_queue, NULL);
        cl->api.clReleaseCommandQueue(cl->own_queue);
    }
    fv_submitter_stop(cl->submitter);
    fv_opencl_release_kernels(cl);
    if (cl->context)
        cl->api.clReleaseContext(cl->context);
    fv_opencl_unload(&cl->api);
    mutex_destroy(&cl->lock);
    free(cl->allocations);
    free(cl);
}

const Backend fv_backend_opencl = {
    .name = "opencl",
    .describe = opencl_describe,
    .open = opencl_open,
    .close = opencl_close,
    .alloc = fv_opencl_alloc,
    .free = fv_opencl_free,
    .find_kernel = fv_opencl_find_kernel,
    .create_queue = fv_opencl_create_queue,
    .destroy_queue = fv_opencl_destroy_queue,
    .copy = fv_opencl_copy,
    .submit = fv_opencl_submit,
    .finish = fv_opencl_finish,
    .create_fence = fv_opencl_create_fence,
    .destroy_fence = fv_opencl_destroy_fence,
    .signal = fv_opencl_signal,
    .wait = fv_opencl_wait,
};
