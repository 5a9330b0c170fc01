/* The half of a mock of libcuda that only the CUDA back end calls, declared by the real cuda.h. It
 * checks that a fat binary has code for the device, and then runs the emulator's kernels. */
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop
#include <string.h>

#include "cuda_contexts.h"
#include "util/text.h"

enum { MAX_NODES = 128 };
enum { FATBIN_PTX = 1, FATBIN_MACHINE_CODE = 2 };

typedef struct FatbinHeader {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
} FatbinHeader;

typedef struct FatbinEntry {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
    uint32_t unused[3], capability; /* 86 for sm_86 */
} FatbinEntry;

struct CUmod_st {
    uint64_t ruled_out; /* a bit for each of mock_modules that this one cannot be */
};

/* A launch if it has a kernel, and else a copy. */
struct CUgraphNode_st {
    Dispatch dispatch;
    uint32_t args[MAX_ARGS_SIZE / 4];
    Rows to, from;
    size_t size;
};

struct CUgraph_st {
    int count;
    struct CUgraphNode_st nodes[MAX_NODES];
};

struct CUgraphExec_st {
    struct CUgraph_st graph;
};

static void *pointer_to(CUdeviceptr address)
{
    void *pointer;
    memcpy((void *)&pointer, &address, sizeof(pointer));
    return pointer;
}

/* Devices and modules */

static unsigned capability_of(int device)
{
    return device == 0 ? setting("MOCK_FIRST_CAPABILITY", 121) : 121;
}

CUresult cuDriverGetVersion(int *version)
{
    *version = setting("MOCK_DRIVER_VERSION", CUDA_VERSION);
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult result, const char **text)
{
    *text = result == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : "mock failure";
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    FALLIBLE(CUDA_ERROR_UNKNOWN);
    *count = DEVICES;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device)
{
    FALLIBLE(CUDA_ERROR_UNKNOWN);
    fv_format(name, size, "Mock %d of sm_%u", device, capability_of(device));
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    FALLIBLE(CUDA_ERROR_UNKNOWN);
    *device = current_device();
    return CUDA_SUCCESS;
}

static bool runs_on(const FatbinEntry *entry, unsigned capability)
{
    REQUIRE(entry->kind == FATBIN_PTX || entry->kind == FATBIN_MACHINE_CODE);
    if (entry->kind == FATBIN_MACHINE_CODE && entry->capability / 10 != capability / 10)
        return false;
    return entry->capability <= capability;
}

static bool has_code_for(const char *image, unsigned capability)
{
    const FatbinHeader *header = (const FatbinHeader *)image;
    REQUIRE((uintptr_t)image % 8 == 0 && header->magic == 0xba55ed50);
    for (uint64_t offset = 0; offset < header->size;) {
        const FatbinEntry *entry = (const FatbinEntry *)(image + header->header_size + offset);
        if (runs_on(entry, capability))
            return true;
        offset += entry->header_size + entry->size;
    }
    return false;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    FALLIBLE(CUDA_ERROR_UNKNOWN);
    if (setting("MOCK_DRIVER_VERSION", CUDA_VERSION) < CUDA_VERSION)
        return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    if (!has_code_for(image, capability_of(current_device())))
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
    *module = mock_new(sizeof(**module), tag_of(MODULE));
    return CUDA_SUCCESS;
}

static CUresult release(void *block, Kind kind)
{
    LOCKED;
    mock_delete_when_idle(block, tag_of(kind));
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module)
{
    return release(module, MODULE);
}

/* The image is compressed, so only the names that are asked for tell which module it is. Modules
 * that share a name share that kernel. */
CUresult cuModuleGetFunction(CUfunction *function, CUmodule loaded, const char *name)
{
    FALLIBLE(CUDA_ERROR_UNKNOWN);
    REQUIRE(IS(loaded, MODULE));
    uint64_t ruled_out = loaded->ruled_out;
    *function = NULL;
    for (int i = 0; mock_modules[i].name; i++) {
        const EmuKernel *kernel = mock_kernel(&mock_modules[i], name);
        if (!kernel)
            ruled_out |= UINT64_C(1) << i;
        else if (!(ruled_out >> i & 1))
            *function = (CUfunction)kernel;
    }
    if (!*function)
        return CUDA_ERROR_NOT_FOUND;
    loaded->ruled_out = ruled_out;
    return CUDA_SUCCESS;
}

/* Memory */

CUresult cuMemGetInfo(size_t *free_bytes, size_t *total)
{
    FALLIBLE(CUDA_ERROR_UNKNOWN);
    *free_bytes = *total = 1 << 30;
    return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void **block, size_t size, unsigned flags)
{
    FALLIBLE(CUDA_ERROR_OUT_OF_MEMORY);
    REQUIRE(flags == 0);
    *block = mock_alloc(size, tag_of(PINNED_MEMORY));
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *block)
{
    return release(block, PINNED_MEMORY);
}

static Rows rows_of(const void *data, size_t pitch, size_t width, size_t height, bool on_device)
{
    REQUIRE(data && width > 0 && width <= pitch && height > 0);
    const int tag = mock_tag(data, (height - 1) * pitch + width);
    REQUIRE(on_device ? tag == tag_of(DEVICE_MEMORY) : !tag || tag % KINDS == PINNED_MEMORY);
    return (Rows){.data = (void *)data, .stride = (ptrdiff_t)pitch};
}

static Rows device_bytes(CUdeviceptr address, size_t size)
{
    return rows_of(pointer_to(address), size, size, 1, true);
}

/* Addresses are unified, so the driver knows which memory this is. */
static Rows any_bytes(CUdeviceptr address, size_t size)
{
    return rows_of(pointer_to(address), size, size, 1, IS(pointer_to(address), DEVICE_MEMORY));
}

/* Streams and events */

static Stream *work_of(CUstream stream)
{
    REQUIRE(IS(stream, STREAM));
    return (Stream *)stream;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    FALLIBLE(CUDA_ERROR_OUT_OF_MEMORY);
    REQUIRE(flags == CU_STREAM_NON_BLOCKING);
    *stream = (CUstream)mock_new_stream(tag_of(STREAM));
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream)
{
    LOCKED;
    mock_delete_stream(work_of(stream), tag_of(STREAM));
    return CUDA_SUCCESS;
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
    FALLIBLE(CUDA_ERROR_UNKNOWN);
    mock_copy(work_of(stream), any_bytes(to, size), any_bytes(from, size), size, 1);
    return CUDA_SUCCESS;
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *copy, CUstream stream)
{
    FALLIBLE(CUDA_ERROR_UNKNOWN);
    const bool to_device = copy->dstMemoryType == CU_MEMORYTYPE_DEVICE;
    const bool from_device = copy->srcMemoryType == CU_MEMORYTYPE_DEVICE;
    const void *to = to_device ? pointer_to(copy->dstDevice) : copy->dstHost;
    const void *from = from_device ? pointer_to(copy->srcDevice) : copy->srcHost;
    const size_t width = copy->WidthInBytes, height = copy->Height;
    mock_copy(work_of(stream), rows_of(to, copy->dstPitch, width, height, to_device),
              rows_of(from, copy->srcPitch, width, height, from_device), width, height);
    return CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t size, CUstream stream)
{
    FALLIBLE(CUDA_ERROR_UNKNOWN);
    REQUIRE(value == 0);
    mock_copy(work_of(stream), device_bytes(to, size), (Rows){0}, size, 1);
    return CUDA_SUCCESS;
}

static Dispatch dispatch_of(const CUDA_KERNEL_NODE_PARAMS *launch)
{
    REQUIRE(launch->gridDimZ == 1 && launch->blockDimY == 1 && launch->blockDimZ == 1);
    REQUIRE(launch->sharedMemBytes == 0 && !launch->extra);
    return mock_dispatch((const EmuKernel *)launch->func, launch->gridDimX, launch->gridDimY,
                         launch->blockDimX, launch->kernelParams, tag_of(DEVICE_MEMORY));
}

CUresult cuLaunchKernel(CUfunction function, unsigned groups_x, unsigned groups_y,
                        unsigned groups_z, unsigned items_x, unsigned items_y, unsigned items_z,
                        unsigned dynamic_local, CUstream stream, void **parameters, void **extra)
{
    FALLIBLE(CUDA_ERROR_UNKNOWN);
    const CUDA_KERNEL_NODE_PARAMS launch = {function, groups_x, groups_y,      groups_z,   items_x,
                                            items_y,  items_z,  dynamic_local, parameters, extra};
    const Dispatch dispatch = dispatch_of(&launch);
    mock_launch(work_of(stream), &dispatch, (Hardware){32});
    return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    FALLIBLE(CUDA_ERROR_OUT_OF_MEMORY);
    REQUIRE(flags == CU_EVENT_DISABLE_TIMING);
    *event = mock_new(sizeof(Event), tag_of(EVENT));
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event)
{
    LOCKED;
    mock_delete(event, tag_of(EVENT));
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    FALLIBLE(CUDA_ERROR_UNKNOWN);
    REQUIRE(IS(event, EVENT));
    *(Event *)event = (Event){work_of(stream), work_of(stream)->added};
    return CUDA_SUCCESS;
}

static Event recorded(CUevent event)
{
    REQUIRE(IS(event, EVENT) && IS(((const Event *)event)->stream, STREAM));
    return *(const Event *)event;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    FALLIBLE(CUDA_ERROR_UNKNOWN);
    REQUIRE(flags == 0);
    mock_await(work_of(stream), recorded(event).stream, recorded(event).steps);
    return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event)
{
    LOCKED;
    return mock_wait(recorded(event)) ? CUDA_SUCCESS : CUDA_ERROR_UNKNOWN;
}

/* Graphs */

CUresult cuGraphCreate(CUgraph *graph, unsigned flags)
{
    FALLIBLE(CUDA_ERROR_OUT_OF_MEMORY);
    REQUIRE(flags == 0);
    *graph = mock_new(sizeof(**graph), tag_of(GRAPH));
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph)
{
    LOCKED;
    mock_delete(graph, tag_of(GRAPH));
    return CUDA_SUCCESS;
}

/* Each node must follow the one before it, or the real driver might run them side by side. */
static CUgraphNode add_node(CUgraph graph, const CUgraphNode *after, size_t after_count)
{
    REQUIRE(IS(graph, GRAPH) && graph->count < MAX_NODES);
    CUgraphNode node = &graph->nodes[graph->count++];
    REQUIRE(node == graph->nodes ? after_count == 0 : after_count == 1 && *after == node - 1);
    return node;
}

CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                              size_t after_count, const CUDA_KERNEL_NODE_PARAMS *launch)
{
    FALLIBLE(CUDA_ERROR_UNKNOWN);
    CUgraphNode added = *node = add_node(graph, after, after_count);
    added->dispatch = dispatch_of(launch);
    memcpy(added->args, added->dispatch.args, added->dispatch.args_size);
    return CUDA_SUCCESS;
}

CUresult cuGraphAddMemsetNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                              size_t after_count, const CUDA_MEMSET_NODE_PARAMS *zero,
                              CUcontext context)
{
    FALLIBLE(CUDA_ERROR_UNKNOWN);
    REQUIRE(context == current_context() && zero->value == 0 && zero->height == 1);
    CUgraphNode added = *node = add_node(graph, after, after_count);
    added->size = zero->width * zero->elementSize;
    added->to = device_bytes(zero->dst, added->size);
    return CUDA_SUCCESS;
}

CUresult cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                              size_t after_count, const CUDA_MEMCPY3D *copy, CUcontext context)
{
    FALLIBLE(CUDA_ERROR_UNKNOWN);
    REQUIRE(context == current_context() && copy->Height == 1 && copy->Depth == 1);
    REQUIRE(copy->srcMemoryType == CU_MEMORYTYPE_DEVICE);
    REQUIRE(copy->dstMemoryType == CU_MEMORYTYPE_HOST && IS(copy->dstHost, PINNED_MEMORY));
    CUgraphNode added = *node = add_node(graph, after, after_count);
    added->size = copy->WidthInBytes;
    added->from = device_bytes(copy->srcDevice, added->size);
    added->to = rows_of(copy->dstHost, copy->dstPitch, added->size, 1, false);
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *executable, CUgraph graph,
                                     unsigned long long flags)
{
    FALLIBLE(CUDA_ERROR_OUT_OF_MEMORY);
    REQUIRE(IS(graph, GRAPH) && flags == 0);
    *executable = mock_new(sizeof(**executable), tag_of(EXECUTABLE_GRAPH));
    (*executable)->graph = *graph;
    return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream)
{
    FALLIBLE(CUDA_ERROR_UNKNOWN);
    REQUIRE(IS(executable, EXECUTABLE_GRAPH));
    for (int i = 0; i < executable->graph.count; i++) {
        CUgraphNode node = &executable->graph.nodes[i];
        node->dispatch.args = node->args;
        if (node->dispatch.kernel)
            mock_launch(work_of(stream), &node->dispatch, (Hardware){32});
        else
            mock_copy(work_of(stream), node->to, node->from, node->size, 1);
    }
    return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec executable)
{
    return release(executable, EXECUTABLE_GRAPH);
}
