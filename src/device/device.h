/* A device: one GPU behind one vendor's runtime, or the emulator. All calls are thread-safe. */
#ifndef FV_DEVICE_DEVICE_H
#define FV_DEVICE_DEVICE_H

#include "fovea/catalog.h"
#include "fovea/picture.h"

typedef struct Device Device;

/* Every name that a user may give for a back end, in this build or not; NULL past the last. */
const FoveaBackendInfo *fv_known_backend(int index);
/* Whether the name is that of a vendor's back end or the emulator, in this build or not. */
bool fv_is_device_backend(const char *name);
/* The name of back end `index` of this build, in the order that "auto" tries them; NULL past the
 * last. Loads no driver. */
const char *fv_backend_name(int index);
/* Describes a back end's device; FOVEA_END past the last one, or when there is no driver. For
 * a GPU's driver that does not start, it fails, and opening the device gives the reason. */
FoveaStatus fv_backend_device(const char *backend, int index, FoveaDeviceInfo *info);

typedef struct DeviceParams {
    const char *backend;
    int index;
    void *context; /* the caller's vendor context, or NULL */
    FoveaWarningCallback on_warning;
    void *opaque;
} DeviceParams;

/* Opens a device, and fails unless its arithmetic gives the host's bits, denormal floats aside. */
FoveaStatus fv_device_open(Device **device, const DeviceParams *params, FoveaError *error);
void fv_device_close(Device **device);
const char *fv_device_name(const Device *device);
/* Whether some operation on the device takes a denormal float for zero. */
bool fv_device_flushes_denormals(const Device *device);

/* What a vendor's hardware decoder needs to know, to work beside the engine. */
typedef struct DeviceSharing {
    void *context; /* the vendor's own handle; NULL if the back end offers none */
    int64_t free_bytes;
} DeviceSharing;

DeviceSharing fv_device_sharing(const Device *device);

/* Memory for pictures: on the device, or pinned on the host. */
FoveaStatus fv_device_alloc(Device *device, FoveaMemory memory, size_t size, void **block,
                            FoveaError *error);
void fv_device_free(Device *device, FoveaMemory memory, void *block);

typedef struct Rows {
    FoveaMemory memory;
    void *data;
    ptrdiff_t stride;
} Rows;

/* Copies `height` rows of `size` bytes to or from the device, and waits. */
FoveaStatus fv_device_copy(Device *device, Rows to, Rows from, size_t size, int height,
                           FoveaError *error);

/* Waits for a fence of the device's vendor, as in FoveaPicture. */
FoveaStatus fv_device_wait(Device *device, void *fence, FoveaError *error);

#endif
