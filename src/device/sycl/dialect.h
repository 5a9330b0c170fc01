/* The kernel dialect in SYCL; see kernel/dialect.h. Pointers are generic: everything is inlined, so
 * the compiler knows the address space of each access. */
#ifndef FV_DEVICE_SYCL_DIALECT_H
#define FV_DEVICE_SYCL_DIALECT_H

#include <stdint.h>

#include <sycl/atomic_ref.hpp>
#include <sycl/builtins.hpp>
#include <sycl/group_algorithm.hpp>
#include <sycl/group_barrier.hpp>
#include <sycl/nd_item.hpp>
#include <sycl/sub_group.hpp>

#define INLINE static inline __attribute__((always_inline))
#define DEVICE INLINE
#define PRIVATE
#define GLOBAL
#define LOCAL
#define UNROLL _Pragma("unroll")
#define STATIC_ASSERT(condition, message) static_assert(condition, message)

/* Arc emulates 64-bit arithmetic, so scaling an index after widening it costs registers. */
#define PREFER_32BIT_OFFSETS

struct Work {
    int item, group_x, group_y;
    sycl::nd_item<2> place;
};

struct alignas(8) u32x2 {
    uint32_t x, y;
};

struct alignas(16) u32x4 {
    uint32_t x, y, z, w;
};

struct alignas(16) f32x4 {
    float x, y, z, w;
};

INLINE int clz32(uint32_t x)
{
    return (int)sycl::clz(x);
}

INLINE int clz64(uint64_t x)
{
    return (int)sycl::clz(x);
}

INLINE int popcount32(uint32_t x)
{
    return (int)sycl::popcount(x);
}

INLINE uint32_t mulhi32(uint32_t a, uint32_t b)
{
    return sycl::mul_hi(a, b);
}

INLINE uint32_t float_bits(float f)
{
    return sycl::bit_cast<uint32_t>(f);
}

INLINE float bits_float(uint32_t u)
{
    return sycl::bit_cast<float>(u);
}

INLINE float f32_sqrt(float x)
{
    return sycl::sqrt(x);
}

INLINE float f32_floor(float x)
{
    return sycl::floor(x);
}

INLINE float f32_abs(float x)
{
    return sycl::fabs(x);
}

/* SYCL promises no accuracy for native::recip. */
INLINE float f32_rcp_estimate(float x)
{
    return 1.0f / x;
}

using LocalWord =
    sycl::atomic_ref<uint32_t, sycl::memory_order::relaxed, sycl::memory_scope::work_group,
                     sycl::access::address_space::local_space>;
using GlobalWord =
    sycl::atomic_ref<uint32_t, sycl::memory_order::relaxed, sycl::memory_scope::device,
                     sycl::access::address_space::global_space>;

DEVICE uint32_t atomic_add_local(uint32_t *word, uint32_t value)
{
    return LocalWord(*word).fetch_add(value);
}

DEVICE uint32_t atomic_max_local(uint32_t *word, uint32_t value)
{
    return LocalWord(*word).fetch_max(value);
}

DEVICE uint32_t atomic_add_global(uint32_t *word, uint32_t value)
{
    return GlobalWord(*word).fetch_add(value);
}

DEVICE uint32_t atomic_max_global(uint32_t *word, uint32_t value)
{
    return GlobalWord(*word).fetch_max(value);
}

DEVICE uint32_t atomic_or_global(uint32_t *word, uint32_t value)
{
    return GlobalWord(*word).fetch_or(value);
}

#include "kernel/portable_add64.h"
#include "kernel/portable_dot.h"

DEVICE void barrier(Work w)
{
    sycl::group_barrier(w.place.get_group());
}

DEVICE bool subgroup_any(Work w, bool condition)
{
    return sycl::any_of_group(w.place.get_sub_group(), condition);
}

DEVICE void group_add32(Work w, uint32_t *sum, uint32_t value)
{
    const sycl::sub_group lanes = w.place.get_sub_group();
    value = sycl::reduce_over_group(lanes, value, sycl::plus<uint32_t>());
    if (lanes.leader())
        atomic_add_local(sum, value);
}

DEVICE void group_add64(Work w, uint64_t *sum, uint64_t value)
{
    const sycl::sub_group lanes = w.place.get_sub_group();
    value = sycl::reduce_over_group(lanes, value, sycl::plus<uint64_t>());
    if (lanes.leader())
        atomic_add_local64(sum, value);
}

#include "kernel/dialect.h"

#endif
