/* What the mock runtimes share: a GPU, played by the emulator, that is as unhelpful as the APIs
 * allow. Work runs only when someone waits for it, and a breach of contract or a leak aborts. */
#ifndef FV_TESTS_DEVICE_MOCK_GPU_H
#define FV_TESTS_DEVICE_MOCK_GPU_H

#include "device/backend.h"
#include "device/emu/work.h"
#include "util/common.h"

#define EXPORT __attribute__((visibility("default")))
#define REQUIRE(condition) ((condition) ? (void)0 : mock_abort(__func__, #condition))
_Noreturn void mock_abort(const char *where, const char *what);

/* Holds the one lock until the function returns. All else here needs it. */
#define LOCKED __attribute__((cleanup(mock_unlock), unused)) const int lock_ = mock_lock()
int mock_lock(void);
void mock_unlock(const int *unused);

/* Counts a call that can fail. True for the one that MOCK_FAIL_AT names. */
bool mock_fails(void);
/* Starts such a call. */
#define FALLIBLE(result)                                                                           \
    LOCKED;                                                                                        \
    if (mock_fails())                                                                              \
    return result

/* Objects and memory alike are blocks with a tag. Memory starts as junk, objects as zeros. */
void *mock_new(size_t size, int tag);
void *mock_alloc(size_t size, int tag);
void mock_delete(void *block, int tag);
/* The tag of the block that holds all of a range, or 0. */
int mock_tag(const void *start, size_t size);

typedef struct MockModule {
    const char *name;
    const EmuKernel *kernels;
} MockModule;

/* Ends with an empty row. */
extern const MockModule mock_modules[];
/* By the name of its entry point; NULL if there is none. */
const EmuKernel *mock_kernel(const MockModule *module, const char *symbol);

typedef struct Step Step;

/* Starts as zeros. */
typedef struct Stream {
    Step *first, *last;
    uint64_t added, done;
    struct Stream *next; /* among those of mock_new_stream() */
} Stream;

/* A place in a stream. */
typedef struct Event {
    Stream *stream;
    uint64_t steps;
} Event;

Stream *mock_new_stream(int tag);
void mock_delete_stream(Stream *stream, int tag);
/* Deletes a block once all such streams have run, as CUDA and HIP do. */
void mock_delete_when_idle(void *block, int tag);

/* How a kernel runs. */
typedef struct Hardware {
    int width;
    bool flushes_denormals;
} Hardware;

/* From a list with the address of each parameter. Its buffers must have the tag `memory`. */
Dispatch mock_dispatch(const EmuKernel *kernel, unsigned groups_x, unsigned groups_y,
                       unsigned group_size, void **parameters, int memory);
void mock_launch(Stream *stream, const Dispatch *dispatch, Hardware hardware);
/* With no `from.data`, zeroes. */
void mock_copy(Stream *stream, Rows to, Rows from, size_t size, size_t height);
/* Holds a stream back until another has done `steps`. */
void mock_await(Stream *stream, Stream *other, uint64_t steps);
/* Moves all that `from` holds. */
void mock_append(Stream *to, Stream *from);
void mock_run(Stream *stream, uint64_t steps);
/* A wait that can fail, which gives false. The work is over in either case. */
bool mock_wait(Event event);
void mock_discard(Stream *stream);

#endif
