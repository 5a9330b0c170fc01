/* The kernel dialect in OpenCL C; see kernel/dialect.h. Plain OpenCL 1.2 is enough. For a device
 * that offers more, program.c defines NVIDIA_ARCH or HAS_SUBGROUPS. */
#ifndef FV_DEVICE_OPENCL_DIALECT_H
#define FV_DEVICE_OPENCL_DIALECT_H

#pragma OPENCL FP_CONTRACT OFF

#define INLINE static inline __attribute__((always_inline))
#define DEVICE INLINE
#define PRIVATE __private
#define GLOBAL __global
#define LOCAL __local
#define UNROLL _Pragma("unroll")
#define STATIC_ASSERT(condition, message) _Static_assert(condition, message)

/* Macros, because some drivers have typedefs of these names already. */
#define int8_t char
#define int16_t short
#define int32_t int
#define int64_t long
#define uint8_t uchar
#define uint16_t ushort
#define uint32_t uint
#define uint64_t ulong

typedef uint2 u32x2;
typedef uint4 u32x4;
typedef float4 f32x4;

typedef struct Work {
    int item, group_x, group_y;
} Work;

/* OpenCL's functions are overloaded, so each argument is first given the dialect's type. */
#define clz32(x) ((int)clz((uint)(x)))
#define clz64(x) ((int)clz((ulong)(x)))
#define popcount32(x) ((int)popcount((uint)(x)))
#define mulhi32(a, b) mul_hi((uint)(a), (uint)(b))
#define float_bits(f) as_uint((float)(f))
#define bits_float(u) as_float((uint)(u))
#define f32_sqrt(x) sqrt((float)(x))
#define f32_floor(x) floor((float)(x))
#define f32_abs(x) fabs((float)(x))

#define atomic_add_local(word, value) atomic_add((LOCAL uint *)(word), (uint)(value))
#define atomic_max_local(word, value) atomic_max((LOCAL uint *)(word), (uint)(value))
#define atomic_add_global(word, value) atomic_add((GLOBAL uint *)(word), (uint)(value))
#define atomic_max_global(word, value) atomic_max((GLOBAL uint *)(word), (uint)(value))
#define atomic_or_global(word, value) atomic_or((GLOBAL uint *)(word), (uint)(value))

/* The dialect's barrier(w) takes the name of OpenCL's own, which a driver may define as a macro. */
DEVICE void wait_for_group(void)
{
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}
#undef barrier
#define barrier(w) wait_for_group()

/* Each form defines subgroup_any(), subgroup_sum32(), subgroup_sum64() and leads_subgroup(). A sum
 * is valid in the item that leads its sub-group. */
#if defined(NVIDIA_ARCH)

#include "device/opencl/nvidia.h"

#elif defined(HAS_SUBGROUPS)

#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif
#define subgroup_any(w, condition) (sub_group_any((int)(bool)(condition)) != 0)
#define subgroup_sum32(value) sub_group_reduce_add((uint)(value))
#define subgroup_sum64(value) sub_group_reduce_add((ulong)(value))
#define leads_subgroup(w) (get_sub_group_local_id() == 0)

#else /* every item is a sub-group of its own */

#define subgroup_any(w, condition) (condition)
#define subgroup_sum32(value) (value)
#define subgroup_sum64(value) (value)
#define leads_subgroup(w) true

#endif

#ifndef NVIDIA_ARCH
/* OpenCL promises no accuracy for native_recip(). */
#define f32_rcp_estimate(x) (1.0f / (x))
#endif

#ifdef HAS_INTEL_SHAPES
/* Arc emulates 64-bit arithmetic, so scaling an index after widening it costs registers. */
#define PREFER_32BIT_OFFSETS
#endif

#include "kernel/portable_add64.h"
#include "kernel/portable_dot.h"

DEVICE void group_add32(Work w, LOCAL uint32_t *sum, uint32_t value)
{
    const uint32_t part = subgroup_sum32(value);
    if (leads_subgroup(w))
        atomic_add_local(sum, part);
}

DEVICE void group_add64(Work w, LOCAL uint64_t *sum, uint64_t value)
{
    const uint64_t part = subgroup_sum64(value);
    if (leads_subgroup(w))
        atomic_add_local64(sum, part);
}

#include "kernel/dialect.h"

#endif
