/* What the two files of the mock OpenCL loader share. */
#ifndef FV_TESTS_DEVICE_MOCK_OPENCL_H
#define FV_TESTS_DEVICE_MOCK_OPENCL_H

#include "device/opencl/api.h"
#include "gpu.h"

#define DECLARE(Result, name, ...) EXPORT Result name(__VA_ARGS__);
OPENCL_FUNCTIONS(DECLARE)

enum { INVALID_VALUE = -30, INVALID_BINARY = -42 };

typedef enum Kind { CONTEXT = 1, QUEUE, EVENT, BUFFER, MEMORY, PROGRAM, KERNEL } Kind;

#define IS(block, kind) (mock_tag(block, 1) == (kind))

/* Like FALLIBLE, for a call that makes an object. */
#define CREATES(result)                                                                            \
    LOCKED;                                                                                        \
    *(result) = mock_fails() ? OCL_OUT_OF_HOST_MEMORY : OCL_SUCCESS;                               \
    if (*(result))                                                                                 \
    return NULL

/* Whether MOCK_OPENCL has this word; opencl_driver.c lists them. */
bool mock_is(const char *setting);

typedef struct MockKernel {
    char name[64];
    const EmuKernel *code; /* NULL for the back end's own probes, which the emulator lacks */
    uint32_t args[MAX_ARGS_SIZE / 4];
    size_t args_size;
    uint64_t offsets[MAX_LAUNCH_BUFFERS];
    ClBuffer buffers[MAX_LAUNCH_BUFFERS];
} MockKernel;

#endif
