/* A mock of libamdhip64 in the version ROCM. It checks that a code object suits the device and
 * lays each kernel's memory out as the host does, and then runs the emulator's form of it. */
#include <elf.h>
#include <string.h>

#include "device/hip/api.h"
#include "gpu.h"
#include "util/text.h"

#define DECLARE(Result, name, ...) EXPORT Result name(__VA_ARGS__);
HIP_FUNCTIONS(DECLARE)

enum { OUT_OF_MEMORY = 2, INVALID_DEVICE = 101, NOT_FOUND = 500, UNKNOWN = 999 };
enum { ELF_ABI_CODE_OBJECT_V4 = 2, MAX_KERNELS = 64 };

/* `machine` is the number by which an ELF header names the architecture. */
static const struct {
    const char *target;
    unsigned machine;
    int wave;
} devices[] = {
    {"gfx90a:sramecc+:xnack-", 0x3f, 64},
    {"gfx1030", 0x36, 32},
    {"gfx1100", 0x41, 32},
    {"gfx1201", 0x4e, 32},
    {"gfx803", 0x2a, 64},
};

static _Thread_local int current;

/* A block's tag also says which device it belongs to. */
typedef enum Kind { DEVICE_MEMORY = 1, PINNED_MEMORY, STREAM, EVENT, MODULE, KINDS } Kind;

static int tag_of(Kind kind)
{
    return current * KINDS + (int)kind;
}

#define IS(block, kind) (mock_tag(block, 1) == tag_of(kind))

struct ihipStream_t {
    Stream work;
};

struct ihipEvent_t {
    Event place;
};

struct ihipModuleSymbol_t {
    const EmuKernel *kernel;
};

struct ihipModule_t {
    const MockModule *module;
    struct ihipModuleSymbol_t functions[MAX_KERNELS];
};

/* The start of what a code object says of a kernel. */
typedef struct KernelDescriptor {
    uint32_t local_size, private_size, parameters_size, unused[9];
    uint32_t settings; /* bits 12 to 15: rounding, 0 for nearest; 16 to 19: denormals to keep */
} KernelDescriptor;

__attribute__((destructor)) static void check_that_the_device_was_restored(void)
{
    REQUIRE(current == 0);
}

const char *hipGetErrorString(HipResult result)
{
    return result == OUT_OF_MEMORY ? "out of memory" : "mock failure";
}

HipResult hipGetDeviceCount(int *count)
{
    FALLIBLE(UNKNOWN);
    const char *result = getenv("MOCK_COUNT_RESULT");
    *count = result ? 0 : COUNT(devices);
    return result ? (HipResult)strtol(result, NULL, 10) : HIP_OK;
}

#if ROCM >= 6
#define hipGetDeviceProperties hipGetDevicePropertiesR0600
enum { PROPERTIES_SIZE = 1472, ARCH_OFFSET = 1160 };
#else
enum { PROPERTIES_SIZE = 792, ARCH_OFFSET = 396 };
#endif

EXPORT HipResult hipGetDeviceProperties(char *properties, int device);
HipResult hipGetDeviceProperties(char *properties, int device)
{
    FALLIBLE(UNKNOWN);
    REQUIRE(device >= 0 && device < COUNT(devices));
    memset(properties, '?', PROPERTIES_SIZE);
    fv_format(properties, 256, "Mock of ROCm %d", ROCM);
    fv_format(properties + ARCH_OFFSET, 256, "%s", devices[device].target);
    return HIP_OK;
}

HipResult hipGetDevice(int *device)
{
    *device = current;
    return HIP_OK;
}

HipResult hipSetDevice(int device)
{
    if (device < 0 || device >= COUNT(devices))
        return INVALID_DEVICE;
    current = device;
    return HIP_OK;
}

static HipResult allocate(void **block, size_t size, Kind kind)
{
    FALLIBLE(OUT_OF_MEMORY);
    *block = mock_alloc(size, tag_of(kind));
    return HIP_OK;
}

static HipResult release(void *block, Kind kind)
{
    LOCKED;
    mock_delete_when_idle(block, tag_of(kind));
    return HIP_OK;
}

HipResult hipMalloc(void **block, size_t size)
{
    return allocate(block, size, DEVICE_MEMORY);
}

HipResult hipFree(void *block)
{
    return release(block, DEVICE_MEMORY);
}

HipResult hipHostMalloc(void **block, size_t size, unsigned flags)
{
    REQUIRE(flags == 0);
    return allocate(block, size, PINNED_MEMORY);
}

HipResult hipHostFree(void *block)
{
    return release(block, PINNED_MEMORY);
}

static Rows rows_of(const void *data, size_t pitch, size_t width, size_t height, bool on_device)
{
    REQUIRE(data && width > 0 && width <= pitch && height > 0);
    const int tag = mock_tag(data, (height - 1) * pitch + width);
    REQUIRE(on_device ? tag == tag_of(DEVICE_MEMORY) : !tag || tag == tag_of(PINNED_MEMORY));
    return (Rows){.data = (void *)data, .stride = (ptrdiff_t)pitch};
}

HipResult hipMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                           size_t width, size_t height, HipCopyKind kind, HipStream stream)
{
    enum { HOST_TO_DEVICE = 1, DEVICE_TO_HOST = 2, DEVICE_TO_DEVICE = 3 };
    FALLIBLE(UNKNOWN);
    REQUIRE(IS(stream, STREAM) && kind >= HOST_TO_DEVICE && kind <= DEVICE_TO_DEVICE);
    mock_copy(&stream->work, rows_of(to, to_pitch, width, height, kind != DEVICE_TO_HOST),
              rows_of(from, from_pitch, width, height, kind != HOST_TO_DEVICE), width, height);
    return HIP_OK;
}

HipResult hipMemcpyAsync(void *to, const void *from, size_t size, HipCopyKind kind,
                         HipStream stream)
{
    return hipMemcpy2DAsync(to, size, from, size, size, 1, kind, stream);
}

HipResult hipMemsetAsync(void *to, int value, size_t size, HipStream stream)
{
    FALLIBLE(UNKNOWN);
    REQUIRE(IS(stream, STREAM) && value == 0);
    mock_copy(&stream->work, rows_of(to, size, size, 1, true), (Rows){0}, size, 1);
    return HIP_OK;
}

static const KernelDescriptor *find_descriptor(const char *image, const EmuKernel *kernel)
{
    char name[160];
    fv_format(name, sizeof(name), "fv_%s.kd", kernel->name);
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + header->e_shoff);
    for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
        for (size_t at = 0; table->sh_type == SHT_DYNSYM && at < table->sh_size;
             at += sizeof(Elf64_Sym)) {
            const Elf64_Sym *symbol = (const Elf64_Sym *)(image + table->sh_offset + at);
            if (strcmp(image + sections[table->sh_link].sh_offset + symbol->st_name, name) != 0)
                continue;
            const Elf64_Shdr *home = &sections[symbol->st_shndx];
            return (const void *)(image + home->sh_offset + symbol->st_value - home->sh_addr);
        }
    }
    return NULL;
}

static bool holds_module(const char *image, const MockModule *module)
{
    for (const EmuKernel *kernel = module->kernels; kernel->name; kernel++)
        if (!find_descriptor(image, kernel))
            return false;
    return true;
}

HipResult hipModuleLoadData(HipModule *handle, const void *image)
{
    FALLIBLE(UNKNOWN);
    const Elf64_Ehdr *header = image;
    REQUIRE(memcmp(image, ELFMAG, SELFMAG) == 0 && header->e_machine == EM_AMDGPU);
    REQUIRE(header->e_type == ET_DYN && header->e_ident[EI_ABIVERSION] == ELF_ABI_CODE_OBJECT_V4);
    REQUIRE((header->e_flags & 0xff) == devices[current].machine);

    const MockModule *module = mock_modules;
    while (module->name && !holds_module(image, module))
        module++;
    REQUIRE(module->name);
    *handle = mock_new(sizeof(**handle), tag_of(MODULE));
    (*handle)->module = module;
    for (int i = 0; module->kernels[i].name; i++) {
        const EmuKernel *kernel = &module->kernels[i];
        const KernelDescriptor *descriptor = find_descriptor(image, kernel);
        REQUIRE(i < MAX_KERNELS && descriptor);
        REQUIRE(descriptor->parameters_size ==
                align_up(kernel->args_size, 8) + 8 * kernel->buffer_count);
        REQUIRE(descriptor->local_size == 0 || descriptor->local_size == kernel->local_size);
        REQUIRE((descriptor->settings >> 12 & 0xff) == 0xf0);
        (*handle)->functions[i].kernel = kernel;
    }
    return HIP_OK;
}

HipResult hipModuleUnload(HipModule module)
{
    return release(module, MODULE);
}

HipResult hipModuleGetFunction(HipFunction *function, HipModule module, const char *name)
{
    FALLIBLE(UNKNOWN);
    REQUIRE(IS(module, MODULE));
    const EmuKernel *kernel = mock_kernel(module->module, name);
    if (!kernel)
        return NOT_FOUND;
    *function = &module->functions[kernel - module->module->kernels];
    return HIP_OK;
}

HipResult hipModuleLaunchKernel(HipFunction function, unsigned groups_x, unsigned groups_y,
                                unsigned groups_z, unsigned items_x, unsigned items_y,
                                unsigned items_z, unsigned dynamic_local, HipStream stream,
                                void **parameters, void **extra)
{
    FALLIBLE(UNKNOWN);
    REQUIRE(IS(function, MODULE) && IS(stream, STREAM) && !extra);
    REQUIRE(groups_z == 1 && items_y == 1 && items_z == 1 && dynamic_local == 0);
    REQUIRE((uint64_t)groups_x * items_x <= UINT32_MAX);
    const Dispatch dispatch = mock_dispatch(function->kernel, groups_x, groups_y, items_x,
                                            parameters, tag_of(DEVICE_MEMORY));
    mock_launch(&stream->work, &dispatch, (Hardware){devices[current].wave});
    return HIP_OK;
}

HipResult hipStreamCreateWithFlags(HipStream *stream, unsigned flags)
{
    FALLIBLE(OUT_OF_MEMORY);
    REQUIRE(flags == HIP_STREAM_NON_BLOCKING);
    *stream = (HipStream)mock_new_stream(tag_of(STREAM));
    return HIP_OK;
}

HipResult hipStreamDestroy(HipStream stream)
{
    LOCKED;
    mock_delete_stream(&stream->work, tag_of(STREAM));
    return HIP_OK;
}

HipResult hipStreamSynchronize(HipStream stream)
{
    LOCKED;
    REQUIRE(IS(stream, STREAM));
    return mock_wait((Event){&stream->work, stream->work.added}) ? HIP_OK : UNKNOWN;
}

HipResult hipStreamWaitEvent(HipStream stream, HipEvent event, unsigned flags)
{
    FALLIBLE(UNKNOWN);
    REQUIRE(IS(stream, STREAM) && IS(event, EVENT) && IS(event->place.stream, STREAM) &&
            flags == 0);
    mock_await(&stream->work, event->place.stream, event->place.steps);
    return HIP_OK;
}

HipResult hipEventCreateWithFlags(HipEvent *event, unsigned flags)
{
    FALLIBLE(OUT_OF_MEMORY);
    REQUIRE(flags == HIP_EVENT_NO_TIMING);
    *event = mock_new(sizeof(**event), tag_of(EVENT));
    return HIP_OK;
}

HipResult hipEventDestroy(HipEvent event)
{
    LOCKED;
    mock_delete(event, tag_of(EVENT));
    return HIP_OK;
}

HipResult hipEventRecord(HipEvent event, HipStream stream)
{
    FALLIBLE(UNKNOWN);
    REQUIRE(IS(event, EVENT) && IS(stream, STREAM));
    event->place = (Event){&stream->work, stream->work.added};
    return HIP_OK;
}

HipResult hipEventSynchronize(HipEvent event)
{
    LOCKED;
    REQUIRE(IS(event, EVENT) && IS(event->place.stream, STREAM));
    return mock_wait(event->place) ? HIP_OK : UNKNOWN;
}
