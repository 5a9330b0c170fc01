/* The entry points of the module MODULE, whose kernels.h is MODULE_HEADER. */
#include <cstring>
#include <utility>

#include <sycl/ext/intel/experimental/grf_size_properties.hpp>
#include <sycl/ext/oneapi/group_local_memory.hpp>

#include "device/entry.h"
#include "device/sycl/dialect.h"
#include "device/sycl/module.h"

namespace fv_sycl::MODULE
{

#include MODULE_HEADER

/* Becomes whichever pointer a kernel takes. */
struct AnyPointer {
    void *address;
    template <typename T> operator T *() const
    {
        return static_cast<T *>(address);
    }
};

#define ARGUMENT(index) (AnyPointer{buffers[index]})
#define DESCRIBE(name, ArgsType, LocalType, group_size, buffer_count)                              \
    struct fv_##name {                                                                             \
        using Args = ArgsType;                                                                     \
        using Local = LocalType;                                                                   \
        enum { GROUP_SIZE = group_size, BUFFER_COUNT = buffer_count };                             \
        DEVICE void run(Work w, const Args &args, Local *local, void *const *buffers)              \
        {                                                                                          \
            name(w, args, local, EACH_BUFFER(buffer_count, ARGUMENT));                             \
        }                                                                                          \
    };
KERNELS(CHECK_KERNEL)
KERNELS(DESCRIBE)

struct SyclShape {
    int subgroup_size, registers;
};

template <typename K> constexpr SyclShape stated_shape = {16, 128};

#ifdef KERNEL_SHAPES
#define STATE(name, subgroup_size, registers)                                                      \
    static_assert((subgroup_size) == 16 || (subgroup_size) == 32, #name ": bad sub-group size");   \
    static_assert((registers) == 128 || (registers) == 256, #name ": bad register count");         \
    template <> constexpr SyclShape stated_shape<fv_##name> = {subgroup_size, registers};
KERNEL_SHAPES(STATE)
#endif

/* The audit reads a kernel's module, name and shape from this type's mangled name. */
template <typename K, int SubgroupSize, int Registers, bool Unstated> struct SyclKernel {
    typename K::Args args;
    void *buffers[K::BUFFER_COUNT];

    struct alignas(16) Shared {
        typename K::Local local;
    };

    void operator()(sycl::nd_item<2> place) const
    {
        const auto shared =
            sycl::ext::oneapi::group_local_memory_for_overwrite<Shared>(place.get_group());
        const Work w = {(int)place.get_local_id(1), (int)place.get_group(1),
                        (int)place.get_group(0), place};
        K::run(w, args, &shared->local, buffers);
    }

    auto get(sycl::ext::oneapi::experimental::properties_tag) const
    {
        namespace oneapi = sycl::ext::oneapi::experimental;
        constexpr auto group = oneapi::work_group_size<1, K::GROUP_SIZE>;
        constexpr auto lanes = oneapi::sub_group_size<SubgroupSize>;
        if constexpr (Registers == 256)
            return oneapi::properties{group, lanes, sycl::ext::intel::experimental::grf_size<256>};
        else
            return oneapi::properties{group, lanes};
    }

    static void launch(sycl::handler &handler, const Dispatch &dispatch)
    {
        if (dispatch.group_size != K::GROUP_SIZE || dispatch.args_size != sizeof(args))
            throw std::invalid_argument("the launch does not fit its kernel");
        SyclKernel kernel;
        std::memcpy(&kernel.args, dispatch.args, sizeof(args));
        std::memcpy(kernel.buffers, dispatch.buffers, sizeof(buffers));
        const sycl::range<2> groups(dispatch.groups_y, dispatch.groups_x), group(1, K::GROUP_SIZE);
        handler.parallel_for(sycl::nd_range<2>(groups * group, group), kernel);
    }

    static constexpr Variant variant()
    {
        return {SubgroupSize, sycl::get_kernel_id<SyclKernel>, launch};
    }
};

template <typename K, int SubgroupSize, int Registers> constexpr Variant variant_of()
{
    constexpr bool stated =
        SubgroupSize == stated_shape<K>.subgroup_size && Registers == stated_shape<K>.registers;
    return SyclKernel<K, SubgroupSize, Registers, !stated>::variant();
}

template <typename K> constexpr Entry entry_for(const char *name)
{
    constexpr int size = stated_shape<K>.subgroup_size;
#ifdef KERNEL_SHAPES_ARE_FIXED
    constexpr int other_size = size, other_registers = stated_shape<K>.registers;
#else
    /* Twice the lanes need twice the registers. */
    constexpr int other_size = size == 16 ? 32 : 16, other_registers = 8 * other_size;
#endif
    return {name,
            {variant_of<K, size, stated_shape<K>.registers>(),
             variant_of<K, other_size, other_registers>()},
            {variant_of<K, size, 128>(), variant_of<K, other_size, 128>()}};
}

#define ROW(name, Args, Local, group_size, buffer_count) entry_for<fv_##name>(#name),
extern const Entry entries[] = {KERNELS(ROW){}};

} // namespace fv_sycl::MODULE
