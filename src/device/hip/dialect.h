/* The kernel dialect in HIP; see kernel/dialect.h. It needs only clang, not ROCm's headers. */
#ifndef FV_DEVICE_HIP_DIALECT_H
#define FV_DEVICE_HIP_DIALECT_H

#include <stddef.h>
#include <stdint.h>

#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(items) __attribute__((amdgpu_flat_work_group_size(items, items)))

#define INLINE static __device__ inline __attribute__((always_inline))
#define DEVICE INLINE
#define PRIVATE
#define GLOBAL
#define LOCAL
#define UNROLL _Pragma("unroll")
#define STATIC_ASSERT(condition, message) static_assert(condition, message)

struct Work {
    int item, group_x, group_y;
};

DEVICE Work this_work()
{
    return {(int)__builtin_amdgcn_workitem_id_x(), (int)__builtin_amdgcn_workgroup_id_x(),
            (int)__builtin_amdgcn_workgroup_id_y()};
}

typedef uint32_t u32x2 __attribute__((ext_vector_type(2)));
typedef uint32_t u32x4 __attribute__((ext_vector_type(4)));
typedef float f32x4 __attribute__((ext_vector_type(4)));

#define clz32(x) __builtin_clz(x)
#define clz64(x) __builtin_clzll(x)
#define popcount32(x) __builtin_popcount(x)
#define float_bits(f) __builtin_bit_cast(uint32_t, (float)(f))
#define bits_float(u) __builtin_bit_cast(float, (uint32_t)(u))
#define f32_sqrt(x) __builtin_sqrtf(x)
#define f32_floor(x) __builtin_floorf(x)
#define f32_abs(x) __builtin_fabsf(x)
#define f32_rcp_estimate(x) __builtin_amdgcn_rcpf(x)

INLINE uint32_t mulhi32(uint32_t a, uint32_t b)
{
    return (uint32_t)((uint64_t)a * b >> 32);
}

#define ATOMIC(operation, Type, word, value, scope)                                                \
    __hip_atomic_fetch_##operation(word, (Type)(value), __ATOMIC_RELAXED,                          \
                                   __HIP_MEMORY_SCOPE_##scope)
#define atomic_add_local(word, value) ATOMIC(add, uint32_t, word, value, WORKGROUP)
#define atomic_max_local(word, value) ATOMIC(max, uint32_t, word, value, WORKGROUP)
#define atomic_add_global(word, value) ATOMIC(add, uint32_t, word, value, AGENT)
#define atomic_max_global(word, value) ATOMIC(max, uint32_t, word, value, AGENT)
#define atomic_or_global(word, value) ATOMIC(or, uint32_t, word, value, AGENT)
#define atomic_add_local64(sum, value) ATOMIC(add, uint64_t, sum, value, WORKGROUP)
#define atomic_add_global64(sum, value) ATOMIC(add, uint64_t, sum, value, AGENT)

/* The compiler finds the dot products and permutations that each architecture has. */
#include "kernel/portable_dot.h"

DEVICE void barrier(Work)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

/* In a wave of 32, the upper half of the ballot is zero. */
DEVICE bool subgroup_any(Work, bool condition)
{
    return __builtin_amdgcn_ballot_w64(condition) != 0;
}

/* Since the address is uniform, the compiler sums across the wave and lets one lane add. */
DEVICE void group_add32(Work, uint32_t *sum, uint32_t value)
{
    atomic_add_local(sum, value);
}

DEVICE void group_add64(Work, uint64_t *sum, uint64_t value)
{
    atomic_add_local64(sum, value);
}

#include "kernel/dialect.h"

#endif
