/* A SYCL plug-in that wraps the one in REAL_PLUGIN and spoils what FAULTS lists:
 *   probe_private_array, probe_spill   that kernel writes nothing
 *   no-probes                          the probes cannot be loaded
 *   totals                             the metrics' kernels write nothing
 *   gpu                                the device poses as a GPU
 *   cramped                            it poses as lacking the large register file
 *   other-build                        it claims another version
 * It names each probe that it launches on stderr. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/sycl/plugin.h"

FOVEA_API SyclPlugin fv_sycl_plugin;
static const Backend *real;

static struct {
    const Kernel *kernel;
    const char *name;
    int module;
} found[256];
static int found_count;

static bool has_fault(const char *name)
{
    const char *faults = getenv("FAULTS");
    return faults && strstr(faults, name);
}

static FoveaStatus describe(int index, FoveaDeviceInfo *info)
{
    const FoveaStatus status = real->describe(index, info);
    info->gpu = has_fault("gpu");
    return status;
}

static bool has_few_registers(const Driver *driver)
{
    (void)driver;
    return has_fault("cramped");
}

static FoveaStatus find_kernel(Driver *driver, int module, const char *name, const Kernel **kernel,
                               FoveaError *error)
{
    if (module == SYCL_MODULE_OWN && has_fault("no-probes"))
        name = "absent";
    const FoveaStatus status = real->find_kernel(driver, module, name, kernel, error);
    if (status == FOVEA_OK && found_count < (int)(sizeof(found) / sizeof(*found))) {
        found[found_count].kernel = *kernel;
        found[found_count].name = name;
        found[found_count++].module = module;
    }
    return status;
}

static bool is_dropped(const Command *command)
{
    for (int i = 0; command->kind == COMMAND_LAUNCH && i < found_count; i++) {
        if (found[i].kernel != command->dispatch.kernel)
            continue;
        if (found[i].module != SYCL_MODULE_OWN)
            return found[i].module != SYCL_MODULE_device && has_fault("totals");
        fprintf(stderr, "launch %s\n", found[i].name);
        return has_fault(found[i].name);
    }
    return false;
}

static FoveaStatus submit(Driver *driver, Queue *queue, const Command *commands, int count,
                          FoveaError *error)
{
    FoveaStatus status = FOVEA_OK;
    for (int i = 0; i < count && status == FOVEA_OK; i++)
        if (!is_dropped(&commands[i]))
            status = real->submit(driver, queue, &commands[i], 1, error);
    return status;
}

__attribute__((constructor)) static void wrap(void)
{
    void *library = dlopen(getenv("REAL_PLUGIN"), RTLD_NOW | RTLD_LOCAL);
    const SyclPlugin *plugin = library ? dlsym(library, SYCL_PLUGIN_SYMBOL) : NULL;
    if (!plugin)
        abort();
    real = &plugin->backend;
    fv_sycl_plugin = *plugin;
    fv_sycl_plugin.backend.describe = describe;
    fv_sycl_plugin.backend.find_kernel = find_kernel;
    fv_sycl_plugin.backend.submit = submit;
    fv_sycl_plugin.has_few_registers = has_few_registers;
    if (has_fault("other-build"))
        fv_sycl_plugin.build = "0.0.0";
}
