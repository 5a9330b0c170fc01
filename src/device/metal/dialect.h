/* The kernel dialect in the Metal Shading Language; see kernel/dialect.h. */
#ifndef FV_DEVICE_METAL_DIALECT_H
#define FV_DEVICE_METAL_DIALECT_H

#include <metal_stdlib>

/* Turning fast-math off leaves contraction on. Compilers know one of these or both. */
#pragma clang diagnostic ignored "-Wunknown-pragmas"
#pragma STDC FP_CONTRACT OFF
#pragma METAL fp contract(off)

#pragma clang diagnostic ignored "-Wc++11-narrowing" /* kernels are C */
#pragma clang diagnostic ignored "-Wunused-function"

#define INLINE static inline __attribute__((always_inline))
#define DEVICE INLINE
#define PRIVATE thread
#define GLOBAL device
#define LOCAL threadgroup
#define UNROLL _Pragma("clang loop unroll(full)")
#define STATIC_ASSERT(condition, message) static_assert(condition, message)

struct Work {
    int item, group_x, group_y;
};

typedef uint2 u32x2;
typedef uint4 u32x4;
typedef float4 f32x4;

#define clz32(x) ((int)metal::clz((uint32_t)(x)))
#define popcount32(x) ((int)metal::popcount((uint32_t)(x)))
#define mulhi32(a, b) metal::mulhi((uint32_t)(a), (uint32_t)(b))
#define float_bits(f) as_type<uint32_t>((float)(f))
#define bits_float(u) as_type<float>((uint32_t)(u))
#define f32_sqrt(x) metal::precise::sqrt((float)(x))
#define f32_floor(x) metal::floor((float)(x))
#define f32_abs(x) metal::fabs((float)(x))
#define f32_rcp_estimate(x) (1.0f / (x))

INLINE int clz64(uint64_t x)
{
    return x >> 32 ? clz32(x >> 32) : 32 + clz32(x);
}

#define ATOMIC(operation, space, word, value)                                                      \
    metal::atomic_fetch_##operation##_explicit((space metal::atomic_uint *)(word), value,          \
                                               metal::memory_order_relaxed)

DEVICE uint32_t atomic_add_local(LOCAL uint32_t *word, uint32_t value)
{
    return ATOMIC(add, LOCAL, word, value);
}

DEVICE uint32_t atomic_max_local(LOCAL uint32_t *word, uint32_t value)
{
    return ATOMIC(max, LOCAL, word, value);
}

DEVICE uint32_t atomic_add_global(GLOBAL uint32_t *word, uint32_t value)
{
    return ATOMIC(add, GLOBAL, word, value);
}

DEVICE uint32_t atomic_max_global(GLOBAL uint32_t *word, uint32_t value)
{
    return ATOMIC(max, GLOBAL, word, value);
}

DEVICE uint32_t atomic_or_global(GLOBAL uint32_t *word, uint32_t value)
{
    return ATOMIC(or, GLOBAL, word, value);
}

#include "kernel/portable_add64.h"
#include "kernel/portable_dot.h"

DEVICE void barrier(Work)
{
    metal::threadgroup_barrier(metal::mem_flags::mem_threadgroup | metal::mem_flags::mem_device);
}

DEVICE bool subgroup_any(Work, bool condition)
{
    return metal::simd_any(condition);
}

DEVICE void group_add32(Work, LOCAL uint32_t *sum, uint32_t value)
{
    const uint32_t part = metal::simd_sum(value);
    if (metal::simd_is_first())
        atomic_add_local(sum, part);
}

/* simd_sum() takes no 64-bit type. The low word goes in halves, whose sums cannot wrap. */
DEVICE void group_add64(Work, LOCAL uint64_t *sum, uint64_t value)
{
    const uint64_t low = metal::simd_sum((uint32_t)value & 0xffffu);
    const uint64_t middle = metal::simd_sum((uint32_t)value >> 16);
    const uint64_t high = metal::simd_sum((uint32_t)(value >> 32));
    if (metal::simd_is_first())
        atomic_add_local64(sum, low + (middle << 16) + (high << 32));
}

#include "kernel/dialect.h"

#endif
