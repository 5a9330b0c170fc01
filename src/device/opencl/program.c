/* Has the driver compile each kernel when it is first needed, or takes it from the cache.
 *
 * A program is one kernel of a module: a run uses few of a module's kernels, and compiling is what
 * makes a first run slow. */
#include <string.h>

#include "device/opencl/cache.h"
#include "device/opencl/opencl.h"
#include "os/environment.h"
#include "util/text.h"

#define DECLARE(name) extern const unsigned char fv_opencl_module_##name[];
FV_MODULES(DECLARE)
DECLARE(own)

#define SOURCE(name) fv_opencl_module_##name,
static const unsigned char *const sources[] = {FV_MODULES(SOURCE) SOURCE(own)};

/* Pascal's 6.1 brought the packed dot products. */
enum { LEAST_NVIDIA_ARCH = 61 };

/* The language version, and the macros that choose the forms in dialect.h. */
static void choose_forms(Opencl *cl, const char *extensions, const char *version)
{
    const OpenclApi *api = &cl->api;
    ClDevice id = cl->device.id;
    unsigned nvidia_arch = 0;
    if (fv_has_word(extensions, "cl_nv_device_attribute_query"))
        nvidia_arch =
            10 * fv_opencl_device_number(api, id, OCL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
            fv_opencl_device_number(api, id, OCL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
    const bool has_subgroups = fv_has_word(extensions, "cl_khr_subgroups");

    char *text = cl->options;
    const size_t size = sizeof(cl->options);
    if (nvidia_arch >= LEAST_NVIDIA_ARCH)
        fv_format(text, size, "-cl-std=CL1.2 -DNVIDIA_ARCH=%u", nvidia_arch);
    else if (cl->device.gpu && fv_has_word(extensions, "cl_intel_required_subgroup_size") &&
             fv_has_word(extensions, "cl_intel_subgroups"))
        fv_format(text, size, "-cl-std=CL1.2 -DHAS_SUBGROUPS -DHAS_INTEL_SHAPES");
    else if (has_subgroups && strncmp(version, "OpenCL 2.", 9) == 0)
        fv_format(text, size, "-cl-std=CL2.0 -DHAS_SUBGROUPS");
    else if (has_subgroups && strncmp(version, "OpenCL 3.", 9) == 0)
        fv_format(text, size, "-cl-std=CL3.0 -DHAS_SUBGROUPS");
    else if (fv_has_word(extensions, "cl_intel_subgroups"))
        fv_format(text, size, "-cl-std=CL1.2 -DHAS_SUBGROUPS");
    else
        fv_format(text, size, "-cl-std=CL1.2");
}

FoveaStatus fv_opencl_prepare_compiler(Opencl *cl, FoveaError *error)
{
    char *extensions = fv_opencl_device_text(&cl->api, cl->device.id, OCL_DEVICE_EXTENSIONS);
    char *version = fv_opencl_device_text(&cl->api, cl->device.id, OCL_DEVICE_VERSION);
    char *driver = fv_opencl_device_text(&cl->api, cl->device.id, OCL_DRIVER_VERSION);
    const bool known = extensions && version && driver;
    if (known) {
        const char *portable = fv_getenv("FOVEA_OPENCL_PORTABLE");
        choose_forms(cl, portable && strcmp(portable, "1") == 0 ? "" : extensions, version);
        /* Some devices round correctly without claiming to, so the probe is the judge. */
        fv_append(cl->options, sizeof(cl->options), " -cl-fp32-correctly-rounded-divide-sqrt -w");

        char platform[256] = "";
        cl->api.clGetPlatformInfo(cl->device.platform, OCL_PLATFORM_VERSION, sizeof(platform) - 1,
                                  platform, NULL);
        const char *const texts[] = {cl->device.name, version, driver, platform};
        for (int i = 0; i < COUNT(texts); i++)
            cl->compiler_hash = fv_cache_key(cl->compiler_hash, texts[i]);
    }
    free(extensions);
    free(version);
    free(driver);
    return known ? FOVEA_OK
                 : fv_fail(error, FOVEA_ERR_DEVICE, "opencl: cannot ask what the device offers");
}

/* What a program is made from. */
typedef struct ProgramText {
    const char *name; /* of its kernel */
    const char *source;
    char options[512];
    uint64_t key;
} ProgramText;

static ClKernel create_kernel(const Opencl *cl, ClProgram program, const ProgramText *text,
                              ClResult *result)
{
    *result = cl->api.clBuildProgram(program, 1, &cl->device.id, text->options, NULL, NULL);
    if (*result != OCL_SUCCESS)
        return NULL;
    char symbol[128];
    fv_format(symbol, sizeof(symbol), "fv_%s", text->name);
    return cl->api.clCreateKernel(program, symbol, result);
}

/* NULL if the cache has nothing that the driver accepts. */
static ClKernel load_cached(const Opencl *cl, const ProgramText *text)
{
    size_t size;
    unsigned char *binary = fv_cache_read(text->key, &size);
    if (!binary)
        return NULL;
    ClResult result;
    ClProgram program = cl->api.clCreateProgramWithBinary(
        cl->context, 1, &cl->device.id, &size, (const unsigned char **)&binary, NULL, &result);
    ClKernel kernel = NULL;
    if (program) {
        kernel = create_kernel(cl, program, text, &result);
        cl->api.clReleaseProgram(program);
    }
    free(binary);
    return kernel;
}

static void store(const OpenclApi *api, ClProgram program, uint64_t key)
{
    size_t size = 0;
    api->clGetProgramInfo(program, OCL_PROGRAM_BINARY_SIZES, sizeof(size), &size, NULL);
    unsigned char *binary = size ? malloc(size) : NULL;
    if (binary && api->clGetProgramInfo(program, OCL_PROGRAM_BINARIES, sizeof(binary),
                                        (void *)&binary, NULL) == OCL_SUCCESS)
        fv_cache_write(key, binary, size);
    free(binary);
}

/* Quotes the compiler's first error. */
static FoveaStatus report_build_log(const Opencl *cl, ClProgram program, const char *name,
                                    FoveaError *error)
{
    size_t size = 0;
    cl->api.clGetProgramBuildInfo(program, cl->device.id, OCL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(1, size + 1);
    if (!log)
        return fv_no_memory(error);
    cl->api.clGetProgramBuildInfo(program, cl->device.id, OCL_PROGRAM_BUILD_LOG, size, log, NULL);
    const char *line = strstr(log, "error");
    if (!line)
        line = log + strspn(log, "\r\n");
    while (line > log && line[-1] != '\n')
        line--;
    fv_set_error(error, "opencl: cannot compile kernel \"%s\"; the driver says: %.*s", name,
                 (int)strcspn(line, "\r\n"), line);
    free(log);
    return FOVEA_ERR_DEVICE;
}

static FoveaStatus compile(const Opencl *cl, ProgramText *text, ClKernel *kernel, FoveaError *error)
{
    char action[160];
    fv_format(action, sizeof(action), "compile kernel \"%s\"", text->name);
    ClResult result;
    ClProgram program =
        cl->api.clCreateProgramWithSource(cl->context, 1, &text->source, NULL, &result);
    TRY(fv_opencl_check(result, action, error));
    *kernel = create_kernel(cl, program, text, &result);
    if (*kernel)
        store(&cl->api, program, text->key);
    const FoveaStatus status = result == OCL_BUILD_PROGRAM_FAILURE
                                   ? report_build_log(cl, program, text->name, error)
                                   : fv_opencl_check(result, action, error);
    cl->api.clReleaseProgram(program); /* a kernel keeps its program alive */
    return status;
}

/* A driver that does not answer is assumed to use some. */
static bool uses_scratch(const Opencl *cl, ClKernel kernel)
{
    static const uint32_t queries[] = {OCL_KERNEL_PRIVATE_MEM_SIZE,
                                       OCL_KERNEL_SPILL_MEM_SIZE_INTEL};
    for (int i = 0; i < COUNT(queries); i++) {
        uint64_t bytes = 0;
        const ClResult result = cl->api.clGetKernelWorkGroupInfo(kernel, cl->device.id, queries[i],
                                                                 sizeof(bytes), &bytes, NULL);
        if (result != OCL_SUCCESS || bytes)
            return true;
    }
    return false;
}

static FoveaStatus build(const Opencl *cl, EntryPoint *entry, FoveaError *error)
{
    ProgramText text = {entry->name, (const char *)sources[entry->module]};
    fv_format(text.options, sizeof(text.options), "%s -DKERNEL=%s -DWANT_%s=1", cl->options,
              entry->name, entry->name);
    text.key = fv_cache_key(fv_cache_key(cl->compiler_hash, text.options), text.source);
    entry->kernel = load_cached(cl, &text);
    if (!entry->kernel)
        TRY(compile(cl, &text, &entry->kernel, error));
    if (cl->scratch_is_faulty && uses_scratch(cl, entry->kernel))
        return fv_fail(error, FOVEA_ERR_DEVICE,
                       "opencl: cannot run kernel \"%s\": it uses scratch memory, which is not "
                       "reliable under this driver; update the driver, or use --backend cpu",
                       entry->name);
    return FOVEA_OK;
}

static void release(const Opencl *cl, EntryPoint *entry)
{
    if (entry->kernel)
        cl->api.clReleaseKernel(entry->kernel);
    free(entry);
}

FoveaStatus fv_opencl_find_kernel(Driver *driver, int module, const char *name,
                                  const Kernel **kernel, FoveaError *error)
{
    Opencl *cl = (Opencl *)driver;
    EntryPoint *entry = cl->entry_points;
    while (entry && (entry->module != module || strcmp(entry->name, name) != 0))
        entry = entry->next;
    if (!entry) {
        const size_t name_size = strlen(name) + 1;
        if (!(entry = malloc(sizeof(*entry) + name_size)))
            return fv_no_memory(error);
        *entry = (EntryPoint){cl->entry_points, NULL, module};
        memcpy(entry->name, name, name_size);
        const FoveaStatus status = build(cl, entry, error);
        if (status < 0) {
            release(cl, entry);
            return status;
        }
        cl->entry_points = entry;
    }
    *kernel = (const Kernel *)entry;
    return FOVEA_OK;
}

void fv_opencl_release_kernels(Opencl *cl)
{
    while (cl->entry_points) {
        EntryPoint *entry = cl->entry_points;
        cl->entry_points = entry->next;
        release(cl, entry);
    }
}
