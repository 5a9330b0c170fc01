/* The Metal back end, for Apple silicon: devices, memory and kernels. */
#include "device/metal/metal.h"

#include <string.h>

#include "util/text.h"

#define DECLARE(name) extern const unsigned char fv_metal_module_##name[];
FV_MODULES(DECLARE)

#define SHADER(name) fv_metal_module_##name,
static const unsigned char *const shaders[] = {FV_MODULES(SHADER)};

/* Returns the device, which the caller releases, or NULL. Only Apple's own GPUs get `gpu` set, so
 * "auto" leaves the others alone: they lack the unified memory that makes this back end fast. */
static Id find_device(const MetalApi *api, int index, FoveaDeviceInfo *info)
{
    Id pool = fv_metal_new(api, api->pool_class);
    Id devices = api->MTLCopyAllDevices(), device = NULL;
    if (index >= 0 && (size_t)index < SEND(api, devices, count)) {
        device = SEND(api, SEND(api, devices, element, index), retain);
        const char *name = SEND(api, SEND(api, device, name), text);
        fv_format(info->name, sizeof(info->name), "%s", name ? name : "unnamed");
        info->gpu = SEND(api, device, supports, GPU_FAMILY_APPLE7);
    }
    SEND(api, devices, release);
    SEND(api, pool, drain);
    return device;
}

static FoveaStatus metal_describe(int index, FoveaDeviceInfo *info)
{
    MetalApi api;
    Id device = fv_metal_load(&api, NULL) == FOVEA_OK ? find_device(&api, index, info) : NULL;
    if (device)
        SEND(&api, device, release);
    fv_metal_unload(&api);
    return device ? FOVEA_OK : FOVEA_END;
}

static FoveaStatus metal_open(Driver **driver, const DeviceParams *params, FoveaDeviceInfo *info,
                              FoveaError *error)
{
    if (params->context)
        return fv_fail(error, FOVEA_ERR_DEVICE, "metal: takes a device's index, not a context");
    Metal *metal = calloc(1, sizeof(*metal));
    if (!metal)
        return fv_no_memory(error);
    metal->lock = (Mutex)MUTEX_INIT;
    *driver = (Driver *)metal;
    const MetalApi *api = &metal->api;
    TRY(fv_metal_load(&metal->api, error));
    metal->device = find_device(api, params->index, info);
    if (!metal->device)
        return fv_fail(error, FOVEA_ERR_DEVICE, "metal: there is no device %d", params->index);
    Id pool = fv_metal_new(api, api->pool_class);
    metal->queue = SEND(api, metal->device, new_queue);
    SEND(api, pool, drain);
    return metal->queue ? FOVEA_OK : fv_metal_fail(api, "create a command queue", NULL, error);
}

static void metal_close(Driver *driver)
{
    Metal *metal = (Metal *)driver;
    const MetalApi *api = &metal->api;
    for (Pipeline *pipeline = metal->pipelines, *next; pipeline; pipeline = next) {
        next = pipeline->next;
        SEND(api, pipeline->state, release);
        free(pipeline);
    }
    if (metal->device) {
        for (int i = 0; i < METAL_MODULES; i++)
            SEND(api, metal->libraries[i], release);
        SEND(api, metal->queue, release);
        SEND(api, metal->device, release);
    }
    fv_metal_unload(&metal->api);
    mutex_destroy(&metal->lock);
    free(metal->allocations);
    free(metal);
}

/* Takes the place of a freed allocation, if there is one. */
static bool remember(Metal *metal, Allocation allocation)
{
    mutex_lock(&metal->lock);
    int i = 0;
    while (i < metal->allocation_count && metal->allocations[i].buffer)
        i++;
    if (i == metal->allocation_count && fv_grow((void *)&metal->allocations, i, sizeof(allocation)))
        metal->allocation_count++;
    const bool has_room = i < metal->allocation_count;
    if (has_room)
        metal->allocations[i] = allocation;
    mutex_unlock(&metal->lock);
    return has_room;
}

/* Gives an empty allocation if none holds the address. */
static Allocation look_up(Metal *metal, const void *address, bool forget)
{
    Allocation found = {0};
    mutex_lock(&metal->lock);
    for (int i = 0; i < metal->allocation_count && !found.buffer; i++) {
        Allocation *allocation = &metal->allocations[i];
        if ((uintptr_t)address - allocation->start >= allocation->size)
            continue;
        found = *allocation;
        if (forget)
            *allocation = (Allocation){0};
    }
    mutex_unlock(&metal->lock);
    return found;
}

FoveaStatus fv_metal_locate(Metal *metal, const void *address, Id *buffer, size_t *offset,
                            FoveaError *error)
{
    const Allocation allocation = look_up(metal, address, false);
    if (address && !allocation.buffer)
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "metal: a picture in device memory must come from this context");
    *buffer = allocation.buffer;
    *offset = (uintptr_t)address - allocation.start;
    return FOVEA_OK;
}

static FoveaStatus metal_alloc(Driver *driver, FoveaMemory memory, size_t size, void **block,
                               FoveaError *error)
{
    (void)memory;
    Metal *metal = (Metal *)driver;
    const MetalApi *api = &metal->api;
    /* Metal promises no alignment for a small buffer. */
    const size_t length = size + BUFFER_ALIGNMENT;
    Id pool = fv_metal_new(api, api->pool_class);
    Id buffer = SEND(api, metal->device, new_buffer, length, RESOURCE_STORAGE_MODE_SHARED);
    uint8_t *start = SEND(api, buffer, contents);
    SEND(api, pool, drain);
    if (!start || !remember(metal, (Allocation){buffer, (uintptr_t)start, length})) {
        SEND(api, buffer, release);
        return fv_fail(error, FOVEA_ERR_DEVICE, "metal: cannot allocate %zu bytes", size);
    }
    *block = start + -(uintptr_t)start % BUFFER_ALIGNMENT;
    return FOVEA_OK;
}

static void metal_free(Driver *driver, FoveaMemory memory, void *block)
{
    (void)memory;
    Metal *metal = (Metal *)driver;
    SEND(&metal->api, look_up(metal, block, true).buffer, release);
}

static Id string_of(const MetalApi *api, const char *text)
{
    return SEND(api, api->string_class, string, text, UTF8_STRING_ENCODING);
}

/* The system keeps what it compiles, so only the first run is slow. */
static FoveaStatus compile(Metal *metal, int module, FoveaError *error)
{
    const MetalApi *api = &metal->api;
    Id source = string_of(api, (const char *)shaders[module]), cause = NULL;
    Id options = fv_metal_new(api, api->options_class);
    SEND(api, options, set_fast_math, false);
    SEND(api, options, set_language, LANGUAGE_VERSION2_3);
    if (source && options)
        metal->libraries[module] = SEND(api, metal->device, new_library, source, options, &cause);
    SEND(api, options, release);
    return metal->libraries[module] ? FOVEA_OK
                                    : fv_metal_fail(api, "compile the kernels", cause, error);
}

static FoveaStatus build_pipeline(Metal *metal, Pipeline *pipeline, FoveaError *error)
{
    const MetalApi *api = &metal->api;
    if (!metal->libraries[pipeline->module])
        TRY(compile(metal, pipeline->module, error));

    char text[160];
    fv_format(text, sizeof(text), "fv_%s", pipeline->name);
    Id function = SEND(api, metal->libraries[pipeline->module], new_function, string_of(api, text));
    Id cause = NULL;
    if (function)
        pipeline->state = SEND(api, metal->device, new_pipeline, function, &cause);
    pipeline->max_group_size = SEND(api, pipeline->state, max_group_size);
    SEND(api, function, release);
    fv_format(text, sizeof(text), "%s kernel \"%s\"", function ? "build" : "find", pipeline->name);
    return pipeline->state ? FOVEA_OK : fv_metal_fail(api, text, cause, error);
}

static FoveaStatus metal_find_kernel(Driver *driver, int module, const char *name,
                                     const Kernel **kernel, FoveaError *error)
{
    Metal *metal = (Metal *)driver;
    Pipeline *pipeline = metal->pipelines;
    while (pipeline && (pipeline->module != module || strcmp(pipeline->name, name) != 0))
        pipeline = pipeline->next;
    if (!pipeline) {
        const size_t name_size = strlen(name) + 1;
        if (!(pipeline = calloc(1, sizeof(*pipeline) + name_size)))
            return fv_no_memory(error);
        pipeline->module = module;
        memcpy(pipeline->name, name, name_size);

        Id pool = fv_metal_new(&metal->api, metal->api.pool_class);
        const FoveaStatus status = build_pipeline(metal, pipeline, error);
        SEND(&metal->api, pool, drain);
        if (status < 0) {
            free(pipeline);
            return status;
        }
        pipeline->next = metal->pipelines;
        metal->pipelines = pipeline;
    }
    *kernel = (const Kernel *)pipeline;
    return FOVEA_OK;
}

const Backend fv_backend_metal = {
    .name = "metal",
    .describe = metal_describe,
    .open = metal_open,
    .close = metal_close,
    .alloc = metal_alloc,
    .free = metal_free,
    .find_kernel = metal_find_kernel,
    .create_queue = fv_metal_create_queue,
    .destroy_queue = fv_metal_destroy_queue,
    .copy = fv_metal_copy,
    .submit = fv_metal_submit,
    .finish = fv_metal_finish,
    .create_fence = fv_metal_create_fence,
    .destroy_fence = fv_metal_destroy_fence,
    .signal = fv_metal_signal,
    .wait = fv_metal_wait,
};
