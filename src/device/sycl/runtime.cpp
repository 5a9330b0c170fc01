/* Finds devices and kernels. */
#include "device/sycl/runtime.h"

#include <algorithm>
#include <cstring>
#include <deque>

#include <sycl/info/info_desc.hpp>
#include <sycl/platform.hpp>

namespace fv_sycl
{

#define DECLARE(name)                                                                              \
    namespace name                                                                                 \
    {                                                                                              \
    extern const Entry entries[];                                                                  \
    }
FV_MODULES(DECLARE)
DECLARE(own)

#define MODULE(name) {#name, name::entries},
static const struct {
    const char *name;
    const Entry *entries;
} modules[] = {FV_MODULES(MODULE) MODULE(own)};

static bool is_usable(const sycl::device &device)
{
    const sycl::backend backend = device.get_backend(); /* these two take SPIR-V */
    return (backend == sycl::backend::ext_oneapi_level_zero || backend == sycl::backend::opencl) &&
           (device.is_gpu() || device.is_cpu()) &&
           device.has(sycl::aspect::usm_device_allocations) &&
           device.has(sycl::aspect::usm_host_allocations);
}

/* Only Arc and later GPUs have the large register file, and asking others for it is undefined. */
static bool has_large_registers(const sycl::device &device)
{
    namespace oneapi = sycl::ext::oneapi::experimental;
    if (!device.is_gpu())
        return false;
    const oneapi::architecture model = device.get_info<oneapi::info::device::architecture>();
    return model < oneapi::architecture::intel_gpu_bdw ||
           model > oneapi::architecture::intel_gpu_dg1;
}

static std::deque<Hardware> *list_hardware()
{
    std::vector<sycl::device> devices = sycl::device::get_devices();
    const bool has_level_zero =
        std::any_of(devices.begin(), devices.end(), [](const sycl::device &device) {
            return device.get_backend() == sycl::backend::ext_oneapi_level_zero;
        });
    std::stable_partition(devices.begin(), devices.end(),
                          [](const sycl::device &device) { return device.is_gpu(); });

    auto list = std::make_unique<std::deque<Hardware>>();
    for (const sycl::device &device : devices) {
        /* OpenCL shows the GPUs of Level Zero a second time. */
        const bool repeated =
            has_level_zero && device.is_gpu() && device.get_backend() == sycl::backend::opencl;
        if (is_usable(device) && !repeated)
            list->emplace_back().device = device;
    }
    return list.release();
}

static std::deque<Hardware> &all_hardware()
{
    /* Never destroyed: at exit, the run-time may have shut down first. */
    static std::deque<Hardware> *const list = list_hardware();
    return *list;
}

Hardware *find_hardware(int index)
{
    return index >= 0 && (size_t)index < all_hardware().size() ? &all_hardware()[index] : nullptr;
}

Hardware &open_hardware(int index)
{
    Hardware *hardware = find_hardware(index);
    if (!hardware)
        throw std::runtime_error("there is no device " + std::to_string(index) + " (" +
                                 std::to_string(all_hardware().size()) + " found)");
    std::call_once(hardware->opened, [&] {
        hardware->has_large_registers = has_large_registers(hardware->device);
        hardware->context.emplace(hardware->device);
    });
    return *hardware;
}

static const Forms &forms_of(const Hardware &hardware, const Entry *entry)
{
    return hardware.has_large_registers ? entry->large_registers : entry->small_registers;
}

const Variant &find_variant(const Hardware &hardware, int module, const char *name,
                            int subgroup_size)
{
    for (const Entry *entry = modules[module].entries; entry->name; entry++) {
        if (std::strcmp(entry->name, name) != 0)
            continue;
        const Forms &forms = forms_of(hardware, entry);
        return forms.other.subgroup_size == subgroup_size ? forms.other : forms.stated;
    }
    throw std::runtime_error(std::string("module ") + modules[module].name + " has no kernel \"" +
                             name + "\"");
}

sycl::kernel compile(const Hardware &hardware, const Variant &variant)
{
    const sycl::kernel_id id = variant.id();
    return sycl::get_kernel_bundle<sycl::bundle_state::executable>(*hardware.context,
                                                                   {hardware.device}, {id})
        .get_kernel(id);
}

static void list_scratch(const Hardware &hardware, SyclScratchCallback callback)
{
    using Private = sycl::info::kernel_device_specific::private_mem_size;
    using Spill = sycl::ext::intel::info::kernel_device_specific::spill_memory_size;
    const sycl::device &device = hardware.device;
    if (!device.is_gpu() || !device.has(sycl::aspect::ext_intel_spill_memory_size))
        throw std::runtime_error(device.get_info<sycl::info::device::name>() +
                                 " is not an Intel GPU under Level Zero");

    for (const auto &module : modules) {
        for (const Entry *entry = module.entries; entry->name; entry++) {
            const Variant &variant = forms_of(hardware, entry).stated;
            const sycl::kernel kernel = compile(hardware, variant);
            callback(module.name, entry->name, variant.subgroup_size,
                     kernel.get_info<Private>(device), kernel.get_info<Spill>(device));
        }
    }
}

} // namespace fv_sycl

FoveaStatus fv_sycl_list_scratch(int device, SyclScratchCallback callback, FoveaError *error)
{
    using namespace fv_sycl;
    return guarded("list scratch memory", error,
                   [&] { list_scratch(open_hardware(device), callback); });
}
