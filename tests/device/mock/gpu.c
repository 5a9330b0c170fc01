/* The memory, streams and kernels of the mock GPU. */
#include "gpu.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "config.h"
#include "device/emu/denormals.h"
#include "device/emu/machine.h"

#define DECLARE(name) extern const EmuKernel fv_emu_module_##name[];
FV_MODULES(DECLARE)

#define ROW(name) {#name, fv_emu_module_##name},
const MockModule mock_modules[] = {FV_MODULES(ROW){0}};

typedef struct Block {
    struct Block *next;
    char *start;
    size_t size;
    int tag;
} Block;

/* A launch if it has a kernel, a wait if it has another stream, and else a copy. */
struct Step {
    Step *next;
    Dispatch dispatch;
    Hardware hardware;
    Stream *other;
    uint64_t steps;
    Rows to, from;
    size_t size, height;
    uint32_t args[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Block *blocks;
static Stream *streams;
static Machine *machines[2]; /* for widths 32 and 64 */
static long calls;

void mock_abort(const char *where, const char *what)
{
    fprintf(stderr, "mock: %s requires %s\n", where, what);
    abort();
}

int mock_lock(void)
{
    return pthread_mutex_lock(&lock);
}

void mock_unlock(const int *unused)
{
    (void)unused;
    pthread_mutex_unlock(&lock);
}

bool mock_fails(void)
{
    const char *text = getenv("MOCK_FAIL_AT");
    if (!text || ++calls != strtol(text, NULL, 10))
        return false;
    fputs("mock: this call fails\n", stderr);
    return true;
}

__attribute__((destructor)) static void check_for_leaks(void)
{
    REQUIRE(!blocks);
    for (int i = 0; i < COUNT(machines); i++)
        fv_machine_destroy(machines[i]);
}

void *mock_alloc(size_t size, int tag)
{
    Block *block = malloc(sizeof(*block));
    REQUIRE(block && size > 0);
    *block = (Block){blocks, fv_alloc_junk(size), size, tag};
    blocks = block;
    REQUIRE(block->start);
    return block->start;
}

void *mock_new(size_t size, int tag)
{
    return memset(mock_alloc(size, tag), 0, size);
}

void mock_delete(void *start, int tag)
{
    Block **link = &blocks;
    while (*link && (*link)->start != start)
        link = &(*link)->next;
    Block *block = *link;
    REQUIRE(block && block->tag == tag);
    *link = block->next;
    fv_aligned_free(block->start);
    free(block);
}

int mock_tag(const void *start, size_t size)
{
    for (const Block *block = blocks; block; block = block->next) {
        const size_t offset = (uintptr_t)start - (uintptr_t)block->start;
        if (offset < block->size) {
            REQUIRE(size <= block->size - offset);
            return block->tag;
        }
    }
    return 0;
}

const EmuKernel *mock_kernel(const MockModule *module, const char *symbol)
{
    for (const EmuKernel *kernel = module->kernels; kernel->name; kernel++)
        if (strncmp(symbol, "fv_", 3) == 0 && strcmp(symbol + 3, kernel->name) == 0)
            return kernel;
    return NULL;
}

Stream *mock_new_stream(int tag)
{
    Stream *stream = mock_new(sizeof(*stream), tag);
    stream->next = streams;
    streams = stream;
    return stream;
}

static void run_all_streams(void)
{
    for (Stream *stream = streams; stream; stream = stream->next)
        mock_run(stream, stream->added);
}

void mock_delete_stream(Stream *stream, int tag)
{
    run_all_streams();
    Stream **link = &streams;
    while (*link && *link != stream)
        link = &(*link)->next;
    REQUIRE(*link);
    *link = stream->next;
    mock_delete(stream, tag);
}

void mock_delete_when_idle(void *block, int tag)
{
    run_all_streams();
    mock_delete(block, tag);
}

void mock_append(Stream *to, Stream *from)
{
    if (!from->first)
        return;
    if (to->first)
        to->last->next = from->first;
    else
        to->first = from->first;
    to->last = from->last;
    to->added += from->added - from->done;
    *from = (Stream){0};
}

static Step *add_step(Stream *stream, size_t args_size)
{
    Step *step = calloc(1, sizeof(*step) + args_size);
    REQUIRE(step);
    mock_append(stream, &(Stream){step, step, 1});
    return step;
}

Dispatch mock_dispatch(const EmuKernel *kernel, unsigned groups_x, unsigned groups_y,
                       unsigned group_size, void **parameters, int memory)
{
    REQUIRE(parameters && groups_y <= MAX_GROUPS_Y);
    Dispatch dispatch = {(const Kernel *)kernel, (int)group_size, (int)groups_x,
                         (int)groups_y,          parameters[0],   kernel->args_size,
                         kernel->buffer_count};
    for (int i = 0; i < kernel->buffer_count; i++) {
        dispatch.buffers[i] = *(void **)parameters[1 + i];
        REQUIRE(!dispatch.buffers[i] || mock_tag(dispatch.buffers[i], 1) == memory);
    }
    return dispatch;
}

void mock_launch(Stream *stream, const Dispatch *dispatch, Hardware hardware)
{
    REQUIRE(dispatch->groups_x > 0 && dispatch->groups_y > 0);
    Step *step = add_step(stream, dispatch->args_size);
    step->dispatch = *dispatch;
    step->dispatch.args = memcpy(step->args, dispatch->args, dispatch->args_size);
    step->hardware = hardware;
}

void mock_copy(Stream *stream, Rows to, Rows from, size_t size, size_t height)
{
    *add_step(stream, 0) = (Step){.to = to, .from = from, .size = size, .height = height};
}

void mock_await(Stream *stream, Stream *other, uint64_t steps)
{
    *add_step(stream, 0) = (Step){.other = other, .steps = steps};
}

static void run_kernel(const Step *step)
{
    Machine **machine = &machines[step->hardware.width == 64];
    if (!*machine)
        *machine = fv_machine_create(step->hardware.width, 1);
    REQUIRE(*machine);
    for (int i = 0; i < step->dispatch.buffer_count; i++)
        REQUIRE(!step->dispatch.buffers[i] || mock_tag(step->dispatch.buffers[i], 1));

    FoveaError error;
    flush_denormals(step->hardware.flushes_denormals);
    const FoveaStatus status = fv_machine_run(*machine, &step->dispatch, &error);
    flush_denormals(false);
    if (status < 0)
        mock_abort(error.message, "a launch that fits its kernel");
}

static Step *take_step(Stream *stream)
{
    Step *step = stream->first;
    stream->first = step->next;
    stream->done++;
    return step;
}

void mock_run(Stream *stream, uint64_t steps)
{
    while (stream->done < steps) {
        Step *step = take_step(stream);
        if (step->dispatch.kernel)
            run_kernel(step);
        if (step->other)
            mock_run(step->other, step->steps);
        for (size_t y = 0; y < step->height; y++) {
            char *to = (char *)step->to.data + y * step->to.stride;
            if (step->from.data)
                memcpy(to, (char *)step->from.data + y * step->from.stride, step->size);
            else
                memset(to, 0, step->size);
        }
        free(step);
    }
}

bool mock_wait(Event event)
{
    mock_run(event.stream, event.steps);
    return !mock_fails();
}

void mock_discard(Stream *stream)
{
    while (stream->first)
        free(take_step(stream));
}
