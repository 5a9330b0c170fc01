/* The kernel dialect in CUDA; see kernel/dialect.h. */
#ifndef FV_DEVICE_CUDA_DIALECT_H
#define FV_DEVICE_CUDA_DIALECT_H

#include <stdint.h>

#define INLINE static __device__ __forceinline__
#define DEVICE INLINE
#define PRIVATE
#define GLOBAL
#define LOCAL
#define UNROLL _Pragma("unroll")
#define STATIC_ASSERT(condition, message) static_assert(condition, message)

#define WHOLE_WARP 0xffffffffu

struct Work {
    int item, group_x, group_y;
};

DEVICE Work this_work()
{
    return {(int)threadIdx.x, (int)blockIdx.x, (int)blockIdx.y};
}

typedef uint2 u32x2;
typedef uint4 u32x4;
typedef float4 f32x4;

INLINE int clz32(uint32_t x)
{
    return __clz((int)x);
}

INLINE int clz64(uint64_t x)
{
    return __clzll((long long)x);
}

INLINE int popcount32(uint32_t x)
{
    return __popc(x);
}

INLINE uint32_t mulhi32(uint32_t a, uint32_t b)
{
    return __umulhi(a, b);
}

INLINE uint32_t float_bits(float f)
{
    return __float_as_uint(f);
}

INLINE float bits_float(uint32_t u)
{
    return __uint_as_float(u);
}

INLINE float f32_sqrt(float x)
{
    return __fsqrt_rn(x);
}

INLINE float f32_floor(float x)
{
    return floorf(x);
}

INLINE float f32_abs(float x)
{
    return fabsf(x);
}

INLINE float f32_rcp_estimate(float x)
{
    float estimate;
    asm("rcp.approx.f32 %0, %1;" : "=f"(estimate) : "f"(x));
    return estimate;
}

DEVICE uint32_t dot2_u16_u8_lo(uint32_t a, uint32_t b, uint32_t sum)
{
    return __dp2a_lo(a, b, sum);
}

DEVICE uint32_t dot2_u16_u8_hi(uint32_t a, uint32_t b, uint32_t sum)
{
    return __dp2a_hi(a, b, sum);
}

DEVICE int32_t dot2_s16_s8_lo(uint32_t a, uint32_t b, int32_t sum)
{
    return __dp2a_lo((int)a, (int)b, sum);
}

DEVICE int32_t dot2_s16_s8_hi(uint32_t a, uint32_t b, int32_t sum)
{
    return __dp2a_hi((int)a, (int)b, sum);
}

DEVICE uint32_t dot4_u8(uint32_t a, uint32_t b, uint32_t sum)
{
    return __dp4a(a, b, sum);
}

DEVICE uint32_t byte_perm(uint32_t a, uint32_t b, uint32_t selector)
{
    return __byte_perm(a, b, selector);
}

DEVICE uint32_t atomic_add_global(uint32_t *word, uint32_t value)
{
    return atomicAdd(word, value);
}

DEVICE uint32_t atomic_max_global(uint32_t *word, uint32_t value)
{
    return atomicMax(word, value);
}

DEVICE uint32_t atomic_or_global(uint32_t *word, uint32_t value)
{
    return atomicOr(word, value);
}

DEVICE void atomic_add_global64(uint64_t *sum, uint64_t value)
{
    atomicAdd((unsigned long long *)sum, (unsigned long long)value);
}

#define atomic_add_local atomic_add_global
#define atomic_max_local atomic_max_global

/* No instruction multiplies pairs of 16-bit values, and in shared memory a 64-bit atomic addition
 * is a compare-and-swap loop, which is slower than two words and a carry. */
#define NATIVE_BYTE_OPERATIONS
#define NATIVE_ADD_GLOBAL64
#include "kernel/portable_add64.h"
#include "kernel/portable_dot.h"

DEVICE void barrier(Work)
{
    __syncthreads();
}

DEVICE bool subgroup_any(Work, bool condition)
{
    return __any_sync(WHOLE_WARP, condition);
}

/* The sum is in the warp's first lane, at least. */
template <typename T> DEVICE T warp_sum(T value)
{
    UNROLL
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_down_sync(WHOLE_WARP, value, distance);
    return value;
}

#if __CUDA_ARCH__ >= 800
DEVICE uint32_t warp_sum(uint32_t value)
{
    return __reduce_add_sync(WHOLE_WARP, value);
}

DEVICE uint64_t warp_sum(uint64_t value)
{
    /* The low word goes in halves, whose sums over 32 lanes cannot wrap. */
    const uint32_t low = (uint32_t)value;
    return warp_sum(low & 0xffffu) + ((uint64_t)warp_sum(low >> 16) << 16) +
           ((uint64_t)warp_sum((uint32_t)(value >> 32)) << 32);
}
#endif

DEVICE void group_add32(Work w, uint32_t *sum, uint32_t value)
{
    value = warp_sum(value);
    if ((w.item & 31) == 0)
        atomic_add_local(sum, value);
}

DEVICE void group_add64(Work w, uint64_t *sum, uint64_t value)
{
    value = warp_sum(value);
    if ((w.item & 31) == 0)
        atomic_add_local64(sum, value);
}

/* CUDA has functions of these names. */
#define umin fv_umin
#define umax fv_umax
#include "kernel/dialect.h"

#endif
