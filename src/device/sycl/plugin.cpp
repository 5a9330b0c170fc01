/* The SYCL back end's table. Queues are in-order queues, fences events, and memory is USM. */
#include <cstdlib>
#include <string_view>

#include <sycl/properties/queue_properties.hpp>
#include <sycl/queue.hpp>
#include <sycl/usm.hpp>

#include "device/sycl/copy.h"
#include "device/sycl/runtime.h"

using namespace fv_sycl;

struct Driver {
    Hardware &hardware;
    int subgroup_size; /* the forced one, or 0 */

    /* The first asynchronous error. A handler must not throw, since destructors call it too. */
    std::mutex lock;
    std::exception_ptr failure;

    void keep(const sycl::exception_list &errors)
    {
        const std::lock_guard guard(lock);
        if (!failure && errors.size())
            failure = *errors.begin();
    }

    void rethrow()
    {
        const std::lock_guard guard(lock);
        if (failure)
            std::rethrow_exception(failure);
    }
};

struct Queue {
    sycl::queue queue;
    void *staging; /* on the device, for rows on their way to another stride */
    size_t staging_size;
};

struct Fence {
    std::mutex lock;
    sycl::event event;
};

namespace
{

void name_device(const sycl::device &device, FoveaDeviceInfo *info)
{
    std::string name = device.get_info<sycl::info::device::name>();
    name.erase(name.find_last_not_of(' ') + 1);
    std::snprintf(info->name, sizeof(info->name), "%s", name.c_str());
    info->gpu = device.is_gpu();
}

FoveaStatus describe(int index, FoveaDeviceInfo *info) noexcept
{
    const Hardware *hardware = nullptr;
    const FoveaStatus status = guarded("list the devices", nullptr, [&] {
        if ((hardware = find_hardware(index)))
            name_device(hardware->device, info);
    });
    if (status == FOVEA_OK && !hardware)
        return FOVEA_END;
    return status;
}

int forced_subgroup_size()
{
    const char *variable = std::getenv("FOVEA_SYCL_SUBGROUP_SIZE");
    const std::string text = variable ? variable : "";
    if (text.empty())
        return 0;
    if (text == "16" || text == "32")
        return std::stoi(text);
    throw std::invalid_argument("FOVEA_SYCL_SUBGROUP_SIZE is \"" + text + "\", not 16 or 32");
}

FoveaStatus open_driver(Driver **driver, const DeviceParams *params, FoveaDeviceInfo *info,
                        FoveaError *error) noexcept
{
    return guarded("open the device", error, [&] {
        if (params->context)
            throw std::invalid_argument("this back end cannot use the caller's context");
        *driver = new Driver{open_hardware(params->index), forced_subgroup_size(), {}, {}};
        name_device((*driver)->hardware.device, info);
    });
}

void close_driver(Driver *driver) noexcept
{
    delete driver;
}

void *allocate(const Hardware &hardware, FoveaMemory memory, size_t size)
{
    const auto kind =
        memory == FOVEA_MEMORY_HOST ? sycl::usm::alloc::host : sycl::usm::alloc::device;
    void *block =
        sycl::aligned_alloc(BUFFER_ALIGNMENT, size, hardware.device, *hardware.context, kind);
    if (!block)
        throw std::runtime_error(std::to_string(size) + " bytes are not available");
    return block;
}

FoveaStatus alloc(Driver *driver, FoveaMemory memory, size_t size, void **block,
                  FoveaError *error) noexcept
{
    return guarded("allocate memory", error,
                   [&] { *block = allocate(driver->hardware, memory, size); });
}

void release(Driver *driver, FoveaMemory, void *block) noexcept
{
    guarded("free memory", nullptr, [&] { sycl::free(block, *driver->hardware.context); });
}

FoveaStatus find_kernel(Driver *driver, int module, const char *name, const Kernel **kernel,
                        FoveaError *error) noexcept
{
    return guarded("load a kernel", error, [&] {
        const Variant &variant =
            find_variant(driver->hardware, module, name, driver->subgroup_size);
        compile(driver->hardware, variant); /* the run-time keeps it for the launches */
        *kernel = reinterpret_cast<const Kernel *>(&variant);
    });
}

FoveaStatus create_queue(Driver *driver, Queue **queue, FoveaError *error) noexcept
{
    return guarded("create a queue", error, [&] {
        const auto handler = [driver](const sycl::exception_list &errors) { driver->keep(errors); };
        *queue = new Queue{sycl::queue(*driver->hardware.context, driver->hardware.device, handler,
                                       sycl::property::queue::in_order()),
                           nullptr, 0};
    });
}

FoveaStatus finish(Driver *driver, Queue *queue, FoveaError *error) noexcept
{
    return guarded("finish work", error, [&] {
        queue->queue.wait_and_throw();
        driver->rethrow();
    });
}

void destroy_queue(Driver *driver, Queue *queue) noexcept
{
    finish(driver, queue, nullptr);
    release(driver, FOVEA_MEMORY_DEVICE, queue->staging);
    delete queue;
}

void launch(Queue *queue, const Variant &variant, const Dispatch &dispatch)
{
    queue->queue.submit([&](sycl::handler &handler) { variant.launch(handler, dispatch); });
}

void *staging_for(Driver *driver, Queue *queue, size_t size)
{
    if (size > queue->staging_size) {
        void *larger = allocate(driver->hardware, FOVEA_MEMORY_DEVICE, size);
        std::swap(queue->staging, larger);
        queue->staging_size = size;
        if (larger) {
            queue->queue.wait();
            release(driver, FOVEA_MEMORY_DEVICE, larger);
        }
    }
    return queue->staging;
}

/* SYCL has no two-dimensional copy that every run-time does well, and a copy for each row is slow.
 * So host rows go up in one piece, with their gaps, and a kernel gives them their new stride. */
void copy_rows(Driver *driver, Queue *queue, Rows to, Rows from, size_t size, int height)
{
    const size_t span = (size_t)from.stride * (height - 1) + size;
    if (height == 1 || ((size_t)to.stride == size && (size_t)from.stride == size)) {
        queue->queue.memcpy(to.data, from.data, span);
        return;
    }
    const bool sparse = from.memory == FOVEA_MEMORY_HOST && (size_t)from.stride > 4 * size + 256;
    if (to.memory == FOVEA_MEMORY_HOST || sparse || std::max(to.stride, from.stride) > INT32_MAX) {
        for (int y = 0; y < height; y++)
            queue->queue.memcpy((char *)to.data + y * to.stride,
                                (const char *)from.data + y * from.stride, size);
        return;
    }

    void *source = from.data;
    if (from.memory == FOVEA_MEMORY_HOST) {
        source = staging_for(driver, queue, span);
        queue->queue.memcpy(source, from.data, span);
    }
    const CopyArgs args = {(uint32_t)size, (uint32_t)to.stride, (uint32_t)from.stride};
    const int groups = (int)((size + COPY_SPAN - 1) / COPY_SPAN);
    launch(queue, find_variant(driver->hardware, SYCL_MODULE_OWN, "copy_rows", 0),
           {nullptr, COPY_GROUP, groups, height, &args, sizeof(args), 2, {to.data, source}});
}

FoveaStatus copy(Driver *driver, Queue *queue, Rows to, Rows from, size_t size, int height,
                 FoveaError *error) noexcept
{
    return guarded("copy", error, [&] { copy_rows(driver, queue, to, from, size, height); });
}

FoveaStatus submit(Driver *, Queue *queue, const Command *commands, int count,
                   FoveaError *error) noexcept
{
    return guarded("submit work", error, [&] {
        for (const Command *command = commands; command < commands + count; command++) {
            if (command->kind == COMMAND_ZERO)
                queue->queue.memset(command->device, 0, command->size);
            else if (command->kind == COMMAND_READ_BACK)
                queue->queue.memcpy(command->host, command->device, command->size);
            else
                launch(queue, *reinterpret_cast<const Variant *>(command->dispatch.kernel),
                       command->dispatch);
        }
    });
}

FoveaStatus create_fence(Driver *, Fence **fence, FoveaError *error) noexcept
{
    return guarded("create a fence", error, [&] { *fence = new Fence; });
}

void destroy_fence(Driver *, Fence *fence) noexcept
{
    delete fence;
}

FoveaStatus signal_fence(Driver *, Queue *queue, Fence *fence, FoveaError *error) noexcept
{
    return guarded("set a fence", error, [&] {
        const sycl::event event = queue->queue.ext_oneapi_submit_barrier();
        const std::lock_guard guard(fence->lock);
        fence->event = event;
    });
}

FoveaStatus wait_fence(Driver *driver, Queue *queue, Fence *fence, FoveaError *error) noexcept
{
    return guarded(queue ? "order two queues" : "finish a frame", error, [&] {
        std::unique_lock guard(fence->lock);
        sycl::event event = fence->event;
        guard.unlock();
        if (queue) {
            queue->queue.ext_oneapi_submit_barrier({event});
        } else {
            event.wait_and_throw();
            driver->rethrow();
        }
    });
}

FoveaStatus probe_once(const Backend *backend, Driver *driver, SyclProbe probe, unsigned *defects,
                       FoveaError *error) noexcept
{
    Hardware &hardware = driver->hardware;
    const std::lock_guard guard(hardware.probing);
    if (!hardware.defects) {
        unsigned found = 0;
        if (const FoveaStatus status = probe(backend, driver, &found, error); status < 0)
            return status;
        hardware.defects = found;
    }
    *defects = *hardware.defects;
    return FOVEA_OK;
}

bool has_few_registers(const Driver *driver) noexcept
{
    return driver->hardware.device.is_gpu() && !driver->hardware.has_large_registers;
}

} // namespace

extern "C" FOVEA_API const SyclPlugin fv_sycl_plugin = {
    .build = SYCL_BUILD,
    .backend =
        {
            .name = "sycl",
            .describe = describe,
            .open = open_driver,
            .close = close_driver,
            .alloc = alloc,
            .free = release,
            .find_kernel = find_kernel,
            .create_queue = create_queue,
            .destroy_queue = destroy_queue,
            .copy = copy,
            .submit = submit,
            .finish = finish,
            .create_fence = create_fence,
            .destroy_fence = destroy_fence,
            .signal = signal_fence,
            .wait = wait_fence,
        },
    .probe_once = probe_once,
    .has_few_registers = has_few_registers,
};
