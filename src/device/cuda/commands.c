/* Copies and commands, as work in a stream or as a graph. */
#include "device/cuda/api.h"
#include "device/vendor.h"

static CUmemorytype memory_type(Rows rows)
{
    return rows.memory == FOVEA_MEMORY_HOST ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
}

CUresult fv_cuda_copy(const CudaApi *api, CUstream stream, Rows to, Rows from, size_t size,
                      int height)
{
    if ((size_t)to.stride == size && (size_t)from.stride == size)
        return api->cuMemcpyAsync((CUdeviceptr)to.data, (CUdeviceptr)from.data, size * height,
                                  stream);
    const CUDA_MEMCPY2D copy = {
        .srcMemoryType = memory_type(from),
        .srcHost = from.data,
        .srcDevice = (CUdeviceptr)from.data,
        .srcPitch = from.stride,
        .dstMemoryType = memory_type(to),
        .dstHost = to.data,
        .dstDevice = (CUdeviceptr)to.data,
        .dstPitch = to.stride,
        .WidthInBytes = size,
        .Height = height,
    };
    return api->cuMemcpy2DAsync(&copy, stream);
}

static CUresult submit_one(const CudaApi *api, CUstream stream, const Command *command)
{
    const CUdeviceptr device = (CUdeviceptr)command->device;
    if (command->kind == COMMAND_ZERO)
        return api->cuMemsetD8Async(device, 0, command->size, stream);
    if (command->kind == COMMAND_READ_BACK)
        return api->cuMemcpyAsync((CUdeviceptr)command->host, device, command->size, stream);

    const Dispatch *dispatch = &command->dispatch;
    Parameters parameters = list_parameters(dispatch);
    return api->cuLaunchKernel((CUfunction)dispatch->kernel, dispatch->groups_x, dispatch->groups_y,
                               1, dispatch->group_size, 1, 1, 0, stream, parameters.list, NULL);
}

CUresult fv_cuda_submit(const CudaApi *api, CUstream stream, const Command *commands, int count)
{
    CUresult result = CUDA_SUCCESS;
    for (int i = 0; i < count && result == CUDA_SUCCESS; i++)
        result = submit_one(api, stream, &commands[i]);
    return result;
}

/* Adds a node that follows `*last`, if there is one, and makes it the last. */
static CUresult append_node(const CudaApi *api, CUcontext context, CUgraph graph, CUgraphNode *last,
                            const Command *command)
{
    CUgraphNode previous = *last;
    const CUgraphNode *after = previous ? &previous : NULL;
    const size_t after_count = previous ? 1 : 0;

    if (command->kind == COMMAND_ZERO) {
        const CUDA_MEMSET_NODE_PARAMS zero = {
            .dst = (CUdeviceptr)command->device,
            .pitch = command->size,
            .elementSize = 1,
            .width = command->size,
            .height = 1,
        };
        return api->cuGraphAddMemsetNode(last, graph, after, after_count, &zero, context);
    }
    if (command->kind == COMMAND_READ_BACK) {
        const CUDA_MEMCPY3D copy = {
            .srcMemoryType = CU_MEMORYTYPE_DEVICE,
            .srcDevice = (CUdeviceptr)command->device,
            .srcPitch = command->size,
            .srcHeight = 1,
            .dstMemoryType = CU_MEMORYTYPE_HOST,
            .dstHost = command->host,
            .dstPitch = command->size,
            .dstHeight = 1,
            .WidthInBytes = command->size,
            .Height = 1,
            .Depth = 1,
        };
        return api->cuGraphAddMemcpyNode(last, graph, after, after_count, &copy, context);
    }
    const Dispatch *dispatch = &command->dispatch;
    Parameters parameters = list_parameters(dispatch);
    const CUDA_KERNEL_NODE_PARAMS launch = {
        .func = (CUfunction)dispatch->kernel,
        .gridDimX = dispatch->groups_x,
        .gridDimY = dispatch->groups_y,
        .gridDimZ = 1,
        .blockDimX = dispatch->group_size,
        .blockDimY = 1,
        .blockDimZ = 1,
        .kernelParams = parameters.list,
    };
    return api->cuGraphAddKernelNode(last, graph, after, after_count, &launch);
}

/* Node by node rather than by stream capture, which a caller's thread would break by
 * synchronising the context meanwhile. */
CUresult fv_cuda_record(const CudaApi *api, CUcontext context, const Command *commands, int count,
                        CUgraphExec *executable)
{
    CUgraph graph;
    CUresult result = api->cuGraphCreate(&graph, 0);
    if (result != CUDA_SUCCESS)
        return result;
    CUgraphNode last = NULL;
    for (int i = 0; i < count && result == CUDA_SUCCESS; i++)
        result = append_node(api, context, graph, &last, &commands[i]);
    if (result == CUDA_SUCCESS)
        result = api->cuGraphInstantiateWithFlags(executable, graph, 0);
    api->cuGraphDestroy(graph);
    return result;
}
