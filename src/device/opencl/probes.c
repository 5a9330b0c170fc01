/* Tests a driver for two known defects. The self-test may miss them, since whether they spoil a
 * total depends on the picture. */
#include "device/opencl/probes.h"

#include "device/intel/scratch.h"
#include "device/opencl/opencl.h"

static const BarrierArgs barrier_args = {.mark = 1};

static FoveaStatus submit_barrier_probe(Driver *driver, Queue *queue, BarrierProbe *host,
                                        BarrierProbe *remote, FoveaError *error)
{
    Dispatch dispatch = {
        .group_size = BARRIER_GROUP,
        .groups_x = 1,
        .groups_y = 1,
        .args = &barrier_args,
        .args_size = sizeof(barrier_args),
        .buffer_count = 2,
        .buffers = {&remote->rounds, remote->marks},
    };
    const Rows here = {FOVEA_MEMORY_HOST, host}, there = {FOVEA_MEMORY_DEVICE, remote};
    TRY(fv_opencl_find_kernel(driver, OPENCL_MODULE_OWN, "probe_barriers", &dispatch.kernel,
                              error));
    TRY(fv_opencl_copy(driver, queue, there, here, sizeof(*host), 1, error));
    TRY(fv_opencl_submit(driver, queue, &(Command){COMMAND_LAUNCH, dispatch}, 1, error));
    return fv_opencl_copy(driver, queue, here, there, sizeof(*host), 1, error);
}

static FoveaStatus check_barriers(Opencl *cl, FoveaError *error)
{
    Driver *driver = (Driver *)cl;
    Queue *queue = (Queue *)cl->own_queue;
    BarrierProbe probe = {.rounds = 1};
    void *remote;
    TRY(fv_opencl_alloc(driver, FOVEA_MEMORY_DEVICE, sizeof(probe), &remote, error));
    const FoveaStatus submitted = submit_barrier_probe(driver, queue, &probe, remote, error);
    const FoveaStatus finished = fv_opencl_finish(driver, queue, error);
    fv_opencl_free(driver, FOVEA_MEMORY_DEVICE, remote);
    TRY(submitted);
    TRY(finished);
    for (int item = 0; item < BARRIER_GROUP; item++)
        if (probe.marks[item] != (item < BARRIER_WRITERS ? barrier_args.mark : 0))
            return fv_fail(error, FOVEA_ERR_DEVICE,
                           "opencl: the driver of %s compiles a barrier in a loop wrongly; use "
                           "another driver, or --backend cpu",
                           cl->device.name);
    return FOVEA_OK;
}

/* The user's driver compiles the kernels, so the audit cannot vouch for what it makes of them.
 * Unless the probes pass, the driver is asked about each kernel instead. */
static void check_scratch(Opencl *cl, const DeviceParams *params)
{
    unsigned defects = 0;
    FoveaError error;
    const FoveaStatus status = fv_find_scratch_defects(&fv_backend_opencl, (Driver *)cl,
                                                       OPENCL_MODULE_OWN, &defects, &error);
    if (status < 0)
        fv_warn_of_untested_scratch(params, cl->device.name, error.message);
    else if (defects)
        fv_warn_of_scratch_defects(params, cl->device.name, defects,
                                   "a kernel that uses it will not be run");
    cl->scratch_is_faulty = status < 0 || defects;
}

FoveaStatus fv_opencl_probe_driver(Opencl *cl, const DeviceParams *params, FoveaError *error)
{
    TRY(check_barriers(cl, error));
    if (cl->device.gpu && cl->device.vendor == PCI_VENDOR_INTEL)
        check_scratch(cl, params);
    return FOVEA_OK;
}
