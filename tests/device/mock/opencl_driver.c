/* The mock OpenCL loader's platforms, devices and compiler. MOCK_OPENCL is a list of words:
 *
 *   no-platform, no-gpu   what the machine has
 *   verbose               prints the options of each compilation from source
 *   build-error           no source compiles
 *   new-driver            the driver has another version
 *   rejects-binaries      the driver takes no program that it compiled earlier
 *   faulty-barriers       the barrier probe gives wrong values
 *   faulty-scratch        the scratch probes give wrong values
 *   spills                every kernel has spilled registers
 *   miscompiles           the metrics' kernels do nothing
 *   listing-takes-signals, opening-takes-signals
 *                         at that step, the driver installs signal handlers as LLVM does */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "opencl.h"
#include "util/text.h"

/* NOLINTBEGIN(misc-unused-parameters): the standard dictates them */

enum { NO_PLATFORM = -1001, DEVICE_NOT_FOUND = -1, NVIDIA = 0x10de, AMD = 0x1002, INTEL = 0x8086 };

static const char *const platforms[] = {"rusticl", "Broken", "Intel", "NVIDIA", "AMD", "Intel"};

#define INTEL_EXTENSIONS "cl_khr_subgroups cl_intel_subgroups cl_intel_required_subgroup_size"

typedef struct MockDevice {
    int platform;
    const char *name;
    uint64_t type;
    uint32_t vendor, bus, integrated; /* the driver does not tell a bus of 0 */
    const char *version, *extensions;
} MockDevice;

static const MockDevice devices[] = {
    {0, "Processor", OCL_DEVICE_TYPE_CPU, 0, 0, 1, "OpenCL 3.0", "cl_khr_subgroups"},
    {0, "Radeon again", OCL_DEVICE_TYPE_GPU, AMD, 3, 0, "OpenCL 3.0", ""},
    {0, "Arc again", OCL_DEVICE_TYPE_GPU, INTEL, 4, 0, "OpenCL 3.0", ""},
    {2, "Iris  ", OCL_DEVICE_TYPE_GPU, INTEL, 5, 1, "OpenCL 3.0", INTEL_EXTENSIONS},
    {3, "GeForce", OCL_DEVICE_TYPE_GPU, NVIDIA, 0, 0, "OpenCL 3.0", "cl_nv_device_attribute_query"},
    {3, "GeForce", OCL_DEVICE_TYPE_GPU, NVIDIA, 0, 0, "OpenCL 1.2", ""},
    {4, "Radeon", OCL_DEVICE_TYPE_GPU, AMD, 0, 0, "OpenCL 2.0", "cl_khr_subgroups"},
    {5, "Arc", OCL_DEVICE_TYPE_GPU, INTEL, 4, 0, "OpenCL 3.0", INTEL_EXTENSIONS},
};

/* It is also its own binary. */
typedef struct MockProgram {
    char module[64], options[512];
} MockProgram;

bool mock_is(const char *setting)
{
    return fv_has_word(getenv("MOCK_OPENCL"), setting);
}

static void swallow_signal(int number)
{
}

static void take_signals(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGTERM, SIGQUIT, SIGUSR1, SIGXFSZ};
    struct sigaction action = {.sa_handler = swallow_signal, .sa_flags = SA_RESETHAND};
    sigemptyset(&action.sa_mask);
    for (int i = 0; i < COUNT(numbers); i++)
        sigaction(numbers[i], &action, NULL);
}

static ClResult answer(const void *value, size_t size, size_t room, void *to, size_t *written)
{
    if (to && room < size)
        return INVALID_VALUE;
    if (to)
        memcpy(to, value, size);
    if (written)
        *written = size;
    return OCL_SUCCESS;
}

#define ANSWER(value) answer(&(value), sizeof(value), room, to, written)
#define ANSWER_TEXT(text) answer(text, strlen(text) + 1, room, to, written)

ClResult clGetPlatformIDs(uint32_t room, ClPlatform *list, uint32_t *count)
{
    if (mock_is("no-platform"))
        return NO_PLATFORM;
    if (mock_is("listing-takes-signals"))
        take_signals();
    *count = COUNT(platforms);
    for (uint32_t i = 0; i < room && i < *count; i++)
        list[i] = (ClPlatform)&platforms[i];
    return OCL_SUCCESS;
}

ClResult clGetPlatformInfo(ClPlatform platform, uint32_t query, size_t room, void *to,
                           size_t *written)
{
    REQUIRE(query == OCL_PLATFORM_NAME || query == OCL_PLATFORM_VERSION);
    return ANSWER_TEXT(*(const char *const *)platform);
}

ClResult clGetDeviceIDs(ClPlatform platform, uint64_t types, uint32_t room, ClDevice *list,
                        uint32_t *count)
{
    if (mock_is("no-gpu"))
        types &= OCL_DEVICE_TYPE_CPU;
    *count = 0;
    for (int i = 0; i < COUNT(devices) && *count < room; i++)
        if ((ClPlatform)&platforms[devices[i].platform] == platform && (devices[i].type & types))
            list[(*count)++] = (ClDevice)&devices[i];
    return *count ? OCL_SUCCESS : DEVICE_NOT_FOUND;
}

ClResult clGetDeviceInfo(ClDevice id, uint32_t query, size_t room, void *to, size_t *written)
{
    const MockDevice *device = (const MockDevice *)id;
    const uint32_t address[4] = {0, device->bus}, major = 8, minor = 6;
    switch (query) {
    case OCL_DEVICE_TYPE:
        return ANSWER(device->type);
    case OCL_DEVICE_VENDOR_ID:
        return ANSWER(device->vendor);
    case OCL_DEVICE_HOST_UNIFIED_MEMORY:
        return ANSWER(device->integrated);
    case OCL_DEVICE_PCI_BUS_INFO_KHR:
        return device->bus ? ANSWER(address) : INVALID_VALUE;
    case OCL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV:
        return ANSWER(major);
    case OCL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV:
        return ANSWER(minor);
    case OCL_DEVICE_NAME:
        return ANSWER_TEXT(device->name);
    case OCL_DEVICE_VERSION:
        return ANSWER_TEXT(device->version);
    case OCL_DRIVER_VERSION:
        return ANSWER_TEXT(mock_is("new-driver") ? "2" : "1");
    default:
        REQUIRE(query == OCL_DEVICE_EXTENSIONS);
        FALLIBLE(OCL_OUT_OF_RESOURCES);
        return ANSWER_TEXT(device->extensions);
    }
}

ClContext clCreateContext(const intptr_t *properties, uint32_t count, const ClDevice *ids,
                          void (*notify)(const char *, const void *, size_t, void *), void *opaque,
                          ClResult *result)
{
    CREATES(result);
    REQUIRE(count == 1 && properties[0] == OCL_CONTEXT_PLATFORM && !properties[2]);
    REQUIRE(properties[1] == (intptr_t)&platforms[((const MockDevice *)*ids)->platform]);
    if (mock_is("opening-takes-signals"))
        take_signals();
    return mock_new(1, CONTEXT);
}

ClResult clReleaseContext(ClContext context)
{
    LOCKED;
    mock_delete(context, CONTEXT);
    return OCL_SUCCESS;
}

ClProgram clCreateProgramWithSource(ClContext context, uint32_t count, const char **sources,
                                    const size_t *sizes, ClResult *result)
{
    CREATES(result);
    REQUIRE(IS(context, CONTEXT) && count == 1 && !sizes);
    MockProgram *program = mock_new(sizeof(*program), PROGRAM);
    REQUIRE(sscanf(*sources, "/* Module %63[^,]", program->module) == 1);
    return (ClProgram)program;
}

/* It aborts at a damaged binary, as real drivers may. */
ClProgram clCreateProgramWithBinary(ClContext context, uint32_t count, const ClDevice *ids,
                                    const size_t *sizes, const unsigned char **binaries,
                                    ClResult *each, ClResult *result)
{
    CREATES(result);
    REQUIRE(IS(context, CONTEXT) && count == 1 && *sizes == sizeof(MockProgram));
    REQUIRE((*binaries)[*sizes - 1] == 0);
    if (mock_is("rejects-binaries")) {
        *result = INVALID_BINARY;
        return NULL;
    }
    return memcpy(mock_new(*sizes, PROGRAM), *binaries, *sizes);
}

ClResult clBuildProgram(ClProgram handle, uint32_t count, const ClDevice *ids, const char *options,
                        void (*notify)(ClProgram, void *), void *opaque)
{
    FALLIBLE(OCL_OUT_OF_RESOURCES);
    REQUIRE(IS(handle, PROGRAM) && strstr(options, "-cl-fp32-correctly-rounded-divide-sqrt"));
    MockProgram *program = (MockProgram *)handle;
    if (*program->options) {
        REQUIRE(strcmp(program->options, options) == 0);
        return OCL_SUCCESS;
    }
    if (mock_is("verbose"))
        fprintf(stderr, "mock: compiles %s\n", options);
    fv_format(program->options, sizeof(program->options), "%s", options);
    return mock_is("build-error") ? OCL_BUILD_PROGRAM_FAILURE : OCL_SUCCESS;
}

ClResult clGetProgramBuildInfo(ClProgram program, ClDevice id, uint32_t query, size_t room,
                               void *to, size_t *written)
{
    REQUIRE(query == OCL_PROGRAM_BUILD_LOG);
    return ANSWER_TEXT("In file included from 1:\nkernels.h:7: error: a mock's whim\n  int x;\n");
}

ClResult clGetProgramInfo(ClProgram program, uint32_t query, size_t room, void *to, size_t *written)
{
    FALLIBLE(OCL_OUT_OF_RESOURCES);
    REQUIRE(IS(program, PROGRAM));
    const size_t size = sizeof(MockProgram);
    if (query == OCL_PROGRAM_BINARY_SIZES)
        return ANSWER(size);
    REQUIRE(query == OCL_PROGRAM_BINARIES && room == sizeof(void *));
    memcpy(*(void **)to, program, size);
    return OCL_SUCCESS;
}

ClResult clReleaseProgram(ClProgram program)
{
    LOCKED;
    mock_delete(program, PROGRAM);
    return OCL_SUCCESS;
}

ClKernel clCreateKernel(ClProgram handle, const char *symbol, ClResult *result)
{
    CREATES(result);
    REQUIRE(IS(handle, PROGRAM));
    const MockProgram *program = (const MockProgram *)handle;
    MockKernel *kernel = mock_new(sizeof(*kernel), KERNEL);
    REQUIRE(sscanf(strstr(program->options, "-DKERNEL="), "-DKERNEL=%63s", kernel->name) == 1);
    REQUIRE(strcmp(symbol + strlen("fv_"), kernel->name) == 0);
    for (const MockModule *module = mock_modules; module->name; module++)
        if (strcmp(module->name, program->module) == 0)
            kernel->code = mock_kernel(module, symbol);
    if (kernel->code || strcmp(program->module, "own") == 0)
        return (ClKernel)kernel;
    mock_delete(kernel, KERNEL);
    *result = OCL_BUILD_PROGRAM_FAILURE;
    return NULL;
}

ClResult clGetKernelWorkGroupInfo(ClKernel kernel, ClDevice id, uint32_t query, size_t room,
                                  void *to, size_t *written)
{
    const uint64_t bytes = query == OCL_KERNEL_SPILL_MEM_SIZE_INTEL && mock_is("spills") ? 64 : 0;
    return ANSWER(bytes);
}

ClResult clReleaseKernel(ClKernel kernel)
{
    LOCKED;
    mock_delete(kernel, KERNEL);
    return OCL_SUCCESS;
}

/* NOLINTEND(misc-unused-parameters) */
