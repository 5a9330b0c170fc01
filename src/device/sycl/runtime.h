/* What the plug-in's host files share: its devices and its kernels. These throw on failure. */
#ifndef FV_DEVICE_SYCL_RUNTIME_H
#define FV_DEVICE_SYCL_RUNTIME_H

#include <cstdio>
#include <mutex>
#include <optional>

#include "device/sycl/module.h"

extern "C" {
#include "device/sycl/plugin.h"
}

namespace fv_sycl
{

/* Lives as long as the process, so a device's kernels are compiled and its probes run once. */
struct Hardware {
    sycl::device device;
    std::once_flag opened; /* sets the next two */
    bool has_large_registers;
    std::optional<sycl::context> context;
    std::mutex probing;
    std::optional<unsigned> defects;
};

/* GPUs come first. NULL past the last. */
Hardware *find_hardware(int index);
Hardware &open_hardware(int index);

/* `subgroup_size` is 0 for the one that the kernel states. */
const Variant &find_variant(const Hardware &hardware, int module, const char *name,
                            int subgroup_size);
sycl::kernel compile(const Hardware &hardware, const Variant &variant);

/* The only way out of the plug-in: runs `body`, and turns an exception into an error. */
template <typename Body>
FoveaStatus guarded(const char *action, FoveaError *error, const Body &body) noexcept
{
    const auto fail = [&](const char *reason) {
        if (error)
            std::snprintf(error->message, sizeof(error->message), "sycl: cannot %s: %s", action,
                          reason);
        return FOVEA_ERR_DEVICE;
    };
    try {
        body();
        return FOVEA_OK;
    } catch (const std::exception &exception) {
        return fail(exception.what());
    } catch (...) {
        return fail("unknown reason");
    }
}

} // namespace fv_sycl

#endif
