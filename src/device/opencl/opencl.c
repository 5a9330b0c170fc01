/* The OpenCL back end's table, and the opening and closing of a device. */
#include "device/opencl/opencl.h"

#include "device/intel/scratch.h"
#include "util/text.h"

extern const Backend fv_backend_opencl;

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

/* The user's driver compiles the kernels, so the audit cannot vouch for what it makes of them.
 * Unless the probes pass, the driver is asked about each kernel instead. */
static void check_scratch(Opencl *cl, const DeviceParams *params)
{
    unsigned defects = 0;
    FoveaError error;
    const FoveaStatus status = fv_find_scratch_defects(&fv_backend_opencl, (Driver *)cl,
                                                       OPENCL_MODULE_SCRATCH, &defects, &error);
    if (status < 0)
        fv_warn_of_untested_scratch(params, cl->device.name, error.message);
    else if (defects)
        fv_warn_of_scratch_defects(params, cl->device.name, defects,
                                   "a kernel that uses it will not be run");
    cl->scratch_is_faulty = status < 0 || defects;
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
    TRY(fv_opencl_create_queue(*driver, (Queue **)&cl->memory_queue, error));
    TRY(fv_opencl_prepare_compiler(cl, error));
    if (cl->device.gpu && cl->device.vendor == PCI_VENDOR_INTEL)
        check_scratch(cl, params);
    return FOVEA_OK;
}

static void opencl_close(Driver *driver)
{
    Opencl *cl = (Opencl *)driver;
    if (cl->memory_queue)
        fv_opencl_destroy_queue(driver, (Queue *)cl->memory_queue);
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
