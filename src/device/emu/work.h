/* What a kernel and the emulator's machine know of each other. */
#ifndef FV_DEVICE_EMU_WORK_H
#define FV_DEVICE_EMU_WORK_H

#include <stddef.h>
#include <stdint.h>

typedef struct Machine Machine;

typedef struct Work {
    int item, group_x, group_y;
    int lane; /* in the sub-group */
    Machine *machine;
} Work;

typedef struct EmuKernel {
    const char *name;
    void (*enter)(const Work *w, const void *args, void *local, void *const *buffers);
    size_t args_size, local_size;
    int group_size, buffer_count;
} EmuKernel;

void fv_emu_barrier(Machine *machine, int line);
/* Waits for the other items of the sub-group, and returns the sum of everyone's value. */
uint64_t fv_emu_subgroup_sum(Machine *machine, int line, uint64_t value);

#endif
