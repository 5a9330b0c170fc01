/* What the two halves of the mock of libcuda share. */
#ifndef FV_TESTS_DEVICE_MOCK_CUDA_CONTEXTS_H
#define FV_TESTS_DEVICE_MOCK_CUDA_CONTEXTS_H

#include "gpu.h"

enum { OUT_OF_MEMORY = 2, UNKNOWN = 999, DEVICES = 2 };

typedef enum Kind {
    DEVICE_MEMORY = 1,
    PINNED_MEMORY,
    STREAM,
    EVENT,
    MODULE,
    GRAPH,
    EXECUTABLE_GRAPH,
    KINDS,
} Kind;

/* These need a current context. A block's tag also says which context it belongs to. */
int tag_of(Kind kind);
void *current_context(void);
int current_device(void);

#define IS(block, kind) (mock_tag(block, 1) == tag_of(kind))

/* The number in an environment variable, if it is set. */
int setting(const char *name, int otherwise);

#endif
