/* The language of kernels: the subset of C that is also CUDA, HIP, SYCL and Metal.
 *
 * An item is one GPU thread, and a group is a block of items that share LOCAL memory.
 *
 * A metric's kernels.h holds plain functions and ends with the list of those that can be launched:
 *
 *   DEVICE void sum_rows(Work w, SumArgs args, LOCAL SumTile *tile,
 *                        GLOBAL const uint8_t *plane, GLOBAL uint64_t *total) { ... }
 *
 *   #define KERNELS(K) K(sum_rows, SumArgs, SumTile, SUM_GROUP, 2)
 *
 * An entry gives the function, its argument struct (32-bit members only), the struct that a group
 * shares (32 KiB at most, aligned to 16 bytes, uninitialised; NoLocal if none), the group size (a
 * multiple of 64, at most 512) and the number of buffers, as a literal. Groups are one-dimensional,
 * in a two-dimensional grid.
 *
 * Where a device offers a choice, a kernel gets sub-groups of 16 and 128 registers. One that needs
 * 32 lanes or 256 registers says so in an optional list; `make audit` shows which would spill:
 *
 *   #define KERNEL_SHAPES(S) S(sum_rows, 16, 256)
 *
 * Rules. No double. No assumption about the width of a sub-group. No array in private memory or in
 * the arguments is indexed at run time: loops over one have constant bounds and UNROLL. Every
 * pointer names its address space. No `restrict`, compound literal, designated initialiser, global
 * variable, recursion or implicit cast from void *. No variable is named after a Metal keyword
 * (half, kernel, device, constant, thread, threadgroup). Loads are aligned to their type.
 *
 * Everywhere, in host code too, so that a metric's math.h serves both:
 *   INLINE                     starts a function
 *   PRIVATE                    qualifies a pointer to a local variable
 *   GLOBAL                     qualifies a pointer to a buffer or a host table
 *   UNROLL                     precedes a loop with constant bounds
 *   STATIC_ASSERT(c, message)
 *   bool, [u]int{8,16,32,64}_t, float
 *   clz32(x), clz64(x)         leading zeros of x != 0
 *   popcount32(x)
 *   mulhi32(a, b)              the high half of an unsigned product
 *   float_bits(f), bits_float(u)
 *   f32_sqrt(x), f32_floor(x), f32_abs(x)     correctly rounded, as are + - * / and conversions
 *   f32_rcp_estimate(x)        1 / x within 2 ulp; no result may depend on which
 *   and the helpers at the end of this file.
 *
 * In kernels only:
 *   DEVICE                     starts a function
 *   LOCAL                      qualifies a pointer to the group's memory
 *   Work                       has the ints item, group_x and group_y
 *   u32x2, u32x4, f32x4        aligned vectors with members x, y, z, w, for wide loads and stores
 *   barrier(w)                 all items of the group; orders LOCAL and GLOBAL accesses within it
 *   dot2_s16(a, b, sum)        sum + the two int16 of a times the two int16 of b
 *   dot2_u16_u8_lo(a, b, sum)  sum + the two uint16 of a times bytes 0 and 1 of b; _hi: 2 and 3
 *   dot2_s16_s8_lo(a, b, sum)  the same, signed; _hi likewise
 *   dot4_u8(a, b, sum)         sum + the four bytes of a times the four bytes of b
 *   byte_perm(a, b, selector)  nibble i of the selector picks byte i from the eight of b:a
 *   subgroup_any(w, condition) true if the condition holds here; may also be true if it holds for
 *                              a neighbour. For skipping work; all items of the group call it
 *   atomic_add_local(p, v), atomic_max_local(p, v), atomic_add_global(p, v),
 *   atomic_max_global(p, v), atomic_or_global(p, v)     on uint32_t; they return the old value
 *   atomic_add_global64(p, v)  adds to a uint64_t that only later launches read. Where there are
 *                              no 64-bit atomics, it is two 32-bit ones with a carry
 *   group_add32(w, p, v), group_add64(w, p, v)
 *                              add every item's v to one LOCAL uint32_t or uint64_t, modulo its
 *                              size. All items call it; a barrier must separate it from the
 *                              zeroing before and the reading after */
#ifndef FV_KERNEL_DIALECT_H
#define FV_KERNEL_DIALECT_H

/* A back end includes its own dialect before the kernels. */
#ifndef INLINE
#include "kernel/host_dialect.h"
#endif

typedef struct NoLocal {
    uint32_t unused;
} NoLocal;

INLINE int imin(int a, int b)
{
    return a < b ? a : b;
}

INLINE int imax(int a, int b)
{
    return a > b ? a : b;
}

INLINE int iclip(int v, int lo, int hi)
{
    return imin(imax(v, lo), hi);
}

INLINE int iabs(int v)
{
    return v < 0 ? -v : v;
}

INLINE uint32_t umin(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

INLINE uint32_t umax(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

INLINE int ceil_div(int a, int b)
{
    return (a + b - 1) / b;
}

/* Mirrors an index at the ends of an axis of length n, without repeating the edge sample, so -1
 * becomes 1. An index that one reflection does not bring back gives 0; only the unused border of a
 * tile has those. */
INLINE int mirror(int i, int n)
{
    i = iabs(i);
    return i < n ? i : imax(2 * n - 2 - i, 0);
}

/* The same, but the edge sample is repeated, so -1 becomes 0. */
INLINE int mirror_with_edge(int i, int n)
{
    if (i < 0)
        return -1 - i;
    return i < n ? i : imax(2 * n - 1 - i, 0);
}

/* Sample x of a row. Here and in all metrics, `wide` samples take two bytes, and others one. */
INLINE int row_sample(GLOBAL const uint8_t *row, int x, bool wide)
{
    return wide ? ((GLOBAL const uint16_t *)row)[x] : row[x];
}

#endif
