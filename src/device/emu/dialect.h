/* The kernel dialect on the emulator; see kernel/dialect.h. */
#ifndef FV_DEVICE_EMU_DIALECT_H
#define FV_DEVICE_EMU_DIALECT_H

#include "device/emu/work.h"
#include "device/entry.h"
#include "kernel/dialect.h"

#define DEVICE static inline
#define LOCAL

typedef struct u32x2 {
    _Alignas(8) uint32_t x;
    uint32_t y;
} u32x2;

typedef struct u32x4 {
    _Alignas(16) uint32_t x;
    uint32_t y, z, w;
} u32x4;

typedef struct f32x4 {
    _Alignas(16) float x;
    float y, z, w;
} f32x4;

/* One item of a launch runs at a time, so plain accesses are atomic. */

DEVICE uint32_t atomic_add_global(uint32_t *word, uint32_t value)
{
    const uint32_t old = *word;
    *word = old + value;
    return old;
}

DEVICE uint32_t atomic_max_global(uint32_t *word, uint32_t value)
{
    const uint32_t old = *word;
    *word = umax(old, value);
    return old;
}

DEVICE uint32_t atomic_or_global(uint32_t *word, uint32_t value)
{
    const uint32_t old = *word;
    *word = old | value;
    return old;
}

#define atomic_add_local atomic_add_global
#define atomic_max_local atomic_max_global

#include "kernel/portable_add64.h"
#include "kernel/portable_dot.h"

DEVICE void group_add32_at(Work w, int line, uint32_t *sum, uint32_t value)
{
    const uint64_t part = fv_emu_subgroup_sum(w.machine, line, value);
    if (w.lane == 0)
        atomic_add_local(sum, (uint32_t)part);
}

DEVICE void group_add64_at(Work w, int line, uint64_t *sum, uint64_t value)
{
    const uint64_t part = fv_emu_subgroup_sum(w.machine, line, value);
    if (w.lane == 0)
        atomic_add_local64(sum, part);
}

/* The line tells whether items wait at the same place. */
#define barrier(w) fv_emu_barrier((w).machine, __LINE__)
#define subgroup_any(w, condition) (fv_emu_subgroup_sum((w).machine, __LINE__, !!(condition)) != 0)
#define group_add32(w, sum, value) group_add32_at(w, __LINE__, sum, value)
#define group_add64(w, sum, value) group_add64_at(w, __LINE__, sum, value)

#define EMU_BUFFER(index) buffers[index]
#define EMU_ENTRY(name, Args, Local, group_size, buffer_count)                                     \
    static void enter_##name(const Work *w, const void *args, void *local, void *const *buffers)   \
    {                                                                                              \
        name(*w, *(const Args *)args, (Local *)local, EACH_BUFFER(buffer_count, EMU_BUFFER));      \
    }
#define EMU_ROW(name, Args, Local, group_size, buffer_count)                                       \
    {#name, enter_##name, sizeof(Args), sizeof(Local), group_size, buffer_count},

/* Defines `table`, which lists KERNELS and ends with an empty row. */
#define EMU_MODULE(table)                                                                          \
    KERNELS(CHECK_KERNEL)                                                                          \
    KERNELS(EMU_ENTRY)                                                                             \
    const EmuKernel table[] = {KERNELS(EMU_ROW){0}};

#endif
