/* Runs a kernel's grid on the calling thread: group by group, with a fiber for each item. */
#ifndef FV_DEVICE_EMU_MACHINE_H
#define FV_DEVICE_EMU_MACHINE_H

#include "device/backend.h"
#include "device/emu/work.h"

/* `width` is that of a sub-group. Unless `seed` is 0, groups and items run in a random order. */
Machine *fv_machine_create(int width, uint64_t seed);
void fv_machine_destroy(Machine *machine);
/* The dispatch's kernel is an EmuKernel. One thread at a time. */
FoveaStatus fv_machine_run(Machine *machine, const Dispatch *dispatch, FoveaError *error);

/* Exactly `size` bytes of junk, aligned to BUFFER_ALIGNMENT, for fv_aligned_free(). */
void *fv_alloc_junk(size_t size);

#endif
