/* The part of the OpenCL dialect that is written in PTX. NVIDIA's OpenCL has neither sub-groups nor
 * packed dot products, but its compiler takes inline assembly. NVIDIA_ARCH is 61 or more. */
#ifndef FV_DEVICE_OPENCL_NVIDIA_H
#define FV_DEVICE_OPENCL_NVIDIA_H

#define NATIVE_BYTE_OPERATIONS
#define NATIVE_ADD_GLOBAL64

#define PACKED_OPERATION(Result, name, instruction)                                                \
    DEVICE Result name(uint32_t a, uint32_t b, Result c)                                           \
    {                                                                                              \
        Result result;                                                                             \
        __asm__(instruction " %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(c));           \
        return result;                                                                             \
    }

PACKED_OPERATION(uint32_t, dot2_u16_u8_lo, "dp2a.lo.u32.u32")
PACKED_OPERATION(uint32_t, dot2_u16_u8_hi, "dp2a.hi.u32.u32")
PACKED_OPERATION(int32_t, dot2_s16_s8_lo, "dp2a.lo.s32.s32")
PACKED_OPERATION(int32_t, dot2_s16_s8_hi, "dp2a.hi.s32.s32")
PACKED_OPERATION(uint32_t, dot4_u8, "dp4a.u32.u32")
PACKED_OPERATION(uint32_t, byte_perm, "prmt.b32")

DEVICE float f32_rcp_estimate(float x)
{
    float estimate;
    __asm__("rcp.approx.f32 %0, %1;" : "=f"(estimate) : "f"(x));
    return estimate;
}

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define atomic_add_global64(sum, value) ((void)atom_add((GLOBAL ulong *)(sum), (ulong)(value)))

#define leads_subgroup(w) ((w).item % 32 == 0)

DEVICE bool subgroup_any(Work w, bool condition)
{
    uint32_t any;
    __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.any.pred p, p, 0xffffffff; "
                     "selp.u32 %0, 1, 0, p; }"
                     : "=r"(any)
                     : "r"((uint32_t)condition));
    return any != 0;
}

DEVICE uint32_t subgroup_sum32(uint32_t value)
{
#if NVIDIA_ARCH >= 80
    __asm__ volatile("redux.sync.add.u32 %0, %0, 0xffffffff;" : "+r"(value));
#else
    UNROLL
    for (int distance = 16; distance > 0; distance /= 2) {
        uint32_t other;
        __asm__ volatile("shfl.sync.down.b32 %0, %1, %2, 31, 0xffffffff;"
                         : "=r"(other)
                         : "r"(value), "r"(distance));
        value += other;
    }
#endif
    return value;
}

/* The low word goes in halves, whose sums over 32 lanes cannot wrap. */
DEVICE uint64_t subgroup_sum64(uint64_t value)
{
    const uint64_t low = subgroup_sum32((uint32_t)value & 0xffffu);
    const uint64_t middle = subgroup_sum32((uint32_t)value >> 16);
    const uint64_t high = subgroup_sum32((uint32_t)(value >> 32));
    return low + (middle << 16) + (high << 32);
}

#endif
