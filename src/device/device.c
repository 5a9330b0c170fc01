/* The list of back ends, and the calls on an open device that are the same for all of them. */
#include <string.h>

#include "config.h"
#include "device/internal.h"
#include "os/signal_guard.h"

#define DECLARE(name) extern const Backend fv_backend_##name;
FV_BACKENDS(DECLARE)

#define ADDRESS(name) &fv_backend_##name,
static const Backend *const backends[] = {FV_BACKENDS(ADDRESS)};

#define QUOTE(name) #name,
static const char *const modules[] = {FV_MODULES(QUOTE)};

#define VENDOR(name, built) {sizeof(FoveaBackendInfo), #name, true, built},
#define ALWAYS(name) {sizeof(FoveaBackendInfo), #name, false, true},
static const FoveaBackendInfo known_backends[] = {ALWAYS(auto) ALWAYS(cpu) ALWAYS(scalar)
                                                      FV_VENDORS(VENDOR) ALWAYS(emu)};

static const Backend *find_backend(const char *name)
{
    for (int i = 0; i < COUNT(backends); i++)
        if (strcmp(backends[i]->name, name) == 0)
            return backends[i];
    return NULL;
}

const FoveaBackendInfo *fv_known_backend(int index)
{
    return index >= 0 && index < COUNT(known_backends) ? &known_backends[index] : NULL;
}

bool fv_is_device_backend(const char *name)
{
    for (int i = 0; i < COUNT(known_backends); i++)
        if (known_backends[i].gpu && strcmp(known_backends[i].name, name) == 0)
            return true;
    return find_backend(name) != NULL;
}

const char *fv_backend_name(int index)
{
    return index >= 0 && index < COUNT(backends) ? backends[index]->name : NULL;
}

FoveaStatus fv_backend_device(const char *name, int index, FoveaDeviceInfo *info)
{
    const Backend *backend = find_backend(name);
    if (!backend || index < 0)
        return FOVEA_END;
    info->backend = backend->name;
    info->index = index;
    SignalGuard guard;
    fv_signal_guard_begin(&guard);
    const FoveaStatus status = backend->describe(index, info);
    fv_signal_guard_end(&guard);
    return status;
}

static FoveaStatus start(Device *device, const DeviceParams *params, FoveaError *error)
{
    const Backend *listed = device->backend;
    if (listed->delegate)
        TRY(listed->delegate(&device->backend, error));
    TRY(listed->open(&device->driver, params, &device->info, error));
    TRY(device->backend->create_queue(device->driver, &device->queue, error));
    return fv_device_probe(device, error);
}

FoveaStatus fv_device_open(Device **handle, const DeviceParams *params, FoveaError *error)
{
    *handle = NULL;
    const Backend *backend = find_backend(params->backend);
    if (!backend)
        return fv_fail(error, FOVEA_ERR_DEVICE, "this build has no %s back end", params->backend);

    Device *device = calloc(1, sizeof(*device));
    if (!device)
        return fv_no_memory(error);
    device->lock = (Mutex)MUTEX_INIT;
    device->backend = backend;
    SignalGuard guard;
    fv_signal_guard_begin(&guard);
    const FoveaStatus status = start(device, params, error);
    fv_signal_guard_end(&guard);
    if (status < 0)
        fv_device_close(&device);
    *handle = device;
    return status;
}

void fv_device_close(Device **handle)
{
    Device *device = *handle;
    if (!device)
        return;
    if (device->queue)
        device->backend->destroy_queue(device->driver, device->queue);
    if (device->driver)
        device->backend->close(device->driver);
    mutex_destroy(&device->lock);
    free(device);
    *handle = NULL;
}

const char *fv_device_name(const Device *device)
{
    return device->info.name;
}

bool fv_device_flushes_denormals(const Device *device)
{
    return device->flushes_denormals;
}

FoveaStatus fv_device_alloc(Device *device, FoveaMemory memory, size_t size, void **block,
                            FoveaError *error)
{
    *block = NULL;
    return device->backend->alloc(device->driver, memory, size ? size : 1, block, error);
}

void fv_device_free(Device *device, FoveaMemory memory, void *block)
{
    if (block)
        device->backend->free(device->driver, memory, block);
}

FoveaStatus fv_device_kernel(Device *device, const char *module, const char *name,
                             const Kernel **kernel, FoveaError *error)
{
    for (int i = 0; i < COUNT(modules); i++) {
        if (strcmp(modules[i], module) != 0)
            continue;
        mutex_lock(&device->lock);
        const FoveaStatus status =
            device->backend->find_kernel(device->driver, i, name, kernel, error);
        mutex_unlock(&device->lock);
        return status;
    }
    return fv_fail(error, FOVEA_ERR_DEVICE, "there is no kernel module \"%s\"", module);
}

static FoveaStatus finish_and_unlock(Device *device, FoveaStatus status, FoveaError *error)
{
    status = fv_queue_finish(device, device->queue, status, error);
    mutex_unlock(&device->lock);
    return status;
}

FoveaStatus fv_device_run(Device *device, const Command *command, FoveaError *error)
{
    mutex_lock(&device->lock);
    return finish_and_unlock(
        device, device->backend->submit(device->driver, device->queue, command, 1, error), error);
}

static FoveaStatus copy_rows(Device *device, Rows to, Rows from, size_t size, int height,
                             FoveaError *error)
{
    const Backend *backend = device->backend;
    const ptrdiff_t dense = (ptrdiff_t)size;
    if (to.stride >= dense && from.stride >= dense)
        return backend->copy(device->driver, device->queue, to, from, size, height, error);

    for (int y = 0; y < height; y++) {
        const Rows to_row = {to.memory, (uint8_t *)to.data + y * to.stride, dense};
        const Rows from_row = {from.memory, (uint8_t *)from.data + y * from.stride, dense};
        TRY(backend->copy(device->driver, device->queue, to_row, from_row, size, 1, error));
    }
    return FOVEA_OK;
}

FoveaStatus fv_device_copy(Device *device, Rows to, Rows from, size_t size, int height,
                           FoveaError *error)
{
    if (size == 0 || height <= 0)
        return FOVEA_OK;
    mutex_lock(&device->lock);
    return finish_and_unlock(device, copy_rows(device, to, from, size, height, error), error);
}

FoveaStatus fv_device_wait(Device *device, void *fence, FoveaError *error)
{
    return device->backend->wait(device->driver, NULL, fence, error);
}

DeviceSharing fv_device_sharing(const Device *device)
{
    return device->backend->sharing ? device->backend->sharing(device->driver) : (DeviceSharing){0};
}
