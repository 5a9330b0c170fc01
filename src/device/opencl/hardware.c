/* Lists the OpenCL devices, puts them in order, and leaves out those that stand twice. */
#include "device/opencl/hardware.h"

#include <string.h>

#include "util/text.h"

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64 };

/* Windows offers its software renderer as a GPU of this vendor. */
enum { PCI_VENDOR_MICROSOFT = 0x1414 };

typedef struct Candidate {
    OpenclDevice device;
    bool integrated;
    bool has_address;
    uint32_t address[4]; /* on the PCI bus */
} Candidate;

typedef struct Candidates {
    int count;
    Candidate list[MAX_DEVICES];
} Candidates;

char *fv_opencl_device_text(const OpenclApi *api, ClDevice device, uint32_t query)
{
    size_t size;
    if (api->clGetDeviceInfo(device, query, 0, NULL, &size) != OCL_SUCCESS)
        return NULL;
    char *text = calloc(1, size + 1);
    if (text && api->clGetDeviceInfo(device, query, size, text, NULL) != OCL_SUCCESS) {
        free(text);
        return NULL;
    }
    return text;
}

uint32_t fv_opencl_device_number(const OpenclApi *api, ClDevice device, uint32_t query)
{
    uint32_t number;
    const ClResult result = api->clGetDeviceInfo(device, query, sizeof(number), &number, NULL);
    return result == OCL_SUCCESS ? number : 0;
}

/* These platforms serve the GPUs of many vendors, often beside the vendor's own driver. */
static bool is_third_party(const OpenclApi *api, ClPlatform platform)
{
    static const char *const names[] = {"rusticl", "Clover", "OpenCLOn12", "clvk",
                                        "Portable Computing Language"};
    char name[OPENCL_TEXT_SIZE] = "";
    api->clGetPlatformInfo(platform, OCL_PLATFORM_NAME, sizeof(name) - 1, name, NULL);
    for (int i = 0; i < COUNT(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static Candidate examine(const OpenclApi *api, ClPlatform platform, ClDevice id)
{
    Candidate found = {{platform, id, fv_opencl_device_number(api, id, OCL_DEVICE_VENDOR_ID)}};
    uint64_t type = 0;
    api->clGetDeviceInfo(id, OCL_DEVICE_TYPE, sizeof(type), &type, NULL);
    found.device.gpu = (type & OCL_DEVICE_TYPE_GPU) && found.device.vendor != PCI_VENDOR_MICROSOFT;

    char *name = fv_opencl_device_text(api, id, OCL_DEVICE_NAME);
    fv_format(found.device.name, sizeof(found.device.name), "%s", name ? name : "unnamed");
    free(name);
    for (char *end = strchr(found.device.name, '\0'); end > found.device.name && end[-1] == ' ';)
        *--end = '\0';

    found.integrated = fv_opencl_device_number(api, id, OCL_DEVICE_HOST_UNIFIED_MEMORY);
    found.device.third_party = is_third_party(api, platform);
    found.has_address = api->clGetDeviceInfo(id, OCL_DEVICE_PCI_BUS_INFO_KHR, sizeof(found.address),
                                             found.address, NULL) == OCL_SUCCESS;
    return found;
}

/* Lower comes first. */
static int rank(const Candidate *candidate)
{
    return 4 * !candidate->device.gpu + 2 * candidate->device.third_party + candidate->integrated;
}

/* Keeps the list in order of rank, and otherwise in the loader's order. */
static void insert(Candidates *all, const Candidate *candidate)
{
    int at = all->count++;
    for (; at > 0 && rank(&all->list[at - 1]) > rank(candidate); at--)
        all->list[at] = all->list[at - 1];
    all->list[at] = *candidate;
}

/* A platform whose driver does not start counts as one without devices: the loader lists every
 * driver that is installed, whatever hardware there is. */
static void collect(const OpenclApi *api, Candidates *all)
{
    ClPlatform platforms[MAX_PLATFORMS];
    uint32_t platform_count;
    if (api->clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != OCL_SUCCESS)
        return;
    for (uint32_t p = 0; p < platform_count && p < MAX_PLATFORMS; p++) {
        ClDevice ids[MAX_DEVICES];
        uint32_t count;
        if (api->clGetDeviceIDs(platforms[p], OCL_DEVICE_TYPE_GPU | OCL_DEVICE_TYPE_CPU,
                                MAX_DEVICES, ids, &count) != OCL_SUCCESS)
            continue;
        for (uint32_t d = 0; d < count && all->count < MAX_DEVICES; d++) {
            const Candidate candidate = examine(api, platforms[p], ids[d]);
            insert(all, &candidate);
        }
    }
}

/* Where a platform gives no address, two GPUs of one vendor are taken for the same. */
static bool is_same_gpu(const Candidate *a, const Candidate *b)
{
    if (!a->device.gpu || !b->device.gpu || a->device.platform == b->device.platform ||
        a->device.vendor != b->device.vendor)
        return false;
    return !a->has_address || !b->has_address ||
           memcmp(a->address, b->address, sizeof(a->address)) == 0;
}

static void remove_repeats(Candidates *all)
{
    int kept = 0;
    for (int i = 0; i < all->count; i++) {
        bool repeated = false;
        for (int earlier = 0; earlier < kept; earlier++)
            repeated |= is_same_gpu(&all->list[earlier], &all->list[i]);
        if (!repeated)
            all->list[kept++] = all->list[i];
    }
    all->count = kept;
}

FoveaStatus fv_opencl_find_device(const OpenclApi *api, int index, OpenclDevice *device,
                                  FoveaError *error)
{
    Candidates all = {0};
    collect(api, &all);
    remove_repeats(&all);
    if (all.count == 0)
        return fv_fail(error, FOVEA_ERR_DEVICE,
                       "opencl: no driver offers a device; install the GPU's OpenCL driver");
    if (index < 0 || index >= all.count)
        return fv_fail(error, FOVEA_ERR_DEVICE, "opencl: there is no device %d (%d found)", index,
                       all.count);
    *device = all.list[index].device;
    return FOVEA_OK;
}
