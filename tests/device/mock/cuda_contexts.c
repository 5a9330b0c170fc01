/* The half of a mock of libcuda that needs no CUDA header: contexts, device memory and the default
 * stream. Alone, it serves the libvmaf layer while the emulator is the back end. */
#include "cuda_contexts.h"

#pragma GCC visibility push(default)
#include "../../compat/driver.h"
#pragma GCC visibility pop

enum { CONTEXT_TAG = -1, MAX_DEPTH = 8 };

typedef struct Context {
    int number, device;
    int holders;
    Stream default_stream;
} Context;

static Context *primaries[DEVICES];
static int context_count;
static _Thread_local Context *stack[MAX_DEPTH];
static _Thread_local int depth;

__attribute__((destructor)) static void check_that_the_context_was_restored(void)
{
    REQUIRE(depth == 0);
}

int setting(const char *name, int otherwise)
{
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

void *current_context(void)
{
    REQUIRE(depth > 0);
    return stack[depth - 1];
}

int current_device(void)
{
    return ((const Context *)current_context())->device;
}

int tag_of(Kind kind)
{
    return ((const Context *)current_context())->number * KINDS + (int)kind;
}

int cuInit(unsigned flags)
{
    FALLIBLE(UNKNOWN);
    REQUIRE(flags == 0);
    return setting("MOCK_INIT_RESULT", 0);
}

int cuDeviceGet(int *device, int index)
{
    FALLIBLE(UNKNOWN);
    REQUIRE(index >= 0 && index < DEVICES);
    *device = index;
    return 0;
}

static Context *new_context(int device)
{
    Context *context = mock_new(sizeof(*context), CONTEXT_TAG);
    *context = (Context){context_count++, device};
    return context;
}

int cuDevicePrimaryCtxRetain(void **context, int device)
{
    FALLIBLE(OUT_OF_MEMORY);
    if (!primaries[device])
        primaries[device] = new_context(device);
    primaries[device]->holders++;
    *context = primaries[device];
    return 0;
}

int cuDevicePrimaryCtxRelease_v2(int device)
{
    LOCKED;
    REQUIRE(primaries[device]);
    if (--primaries[device]->holders == 0) {
        mock_delete(primaries[device], CONTEXT_TAG);
        primaries[device] = NULL;
    }
    return 0;
}

static int push(Context *context)
{
    REQUIRE(mock_tag(context, 1) == CONTEXT_TAG && depth < MAX_DEPTH);
    stack[depth++] = context;
    return 0;
}

int cuCtxCreate_v2(void **context, unsigned flags, int device)
{
    LOCKED;
    REQUIRE(flags == 0);
    *context = new_context(device);
    return push(*context);
}

int cuCtxDestroy_v2(void *context)
{
    LOCKED;
    mock_delete(context, CONTEXT_TAG);
    return 0;
}

int cuCtxGetCurrent(void **context)
{
    *context = depth ? current_context() : NULL;
    return 0;
}

int cuCtxPushCurrent_v2(void *context)
{
    LOCKED;
    return push(context);
}

int cuCtxPopCurrent_v2(void **context)
{
    *context = current_context();
    depth--;
    return 0;
}

int cuMemAlloc_v2(void **block, size_t size)
{
    FALLIBLE(OUT_OF_MEMORY);
    *block = mock_alloc(size, tag_of(DEVICE_MEMORY));
    return 0;
}

int cuMemFree_v2(void *block)
{
    LOCKED;
    mock_delete_when_idle(block, tag_of(DEVICE_MEMORY));
    return 0;
}

static Stream *default_stream(void)
{
    return &((Context *)current_context())->default_stream;
}

int cuStreamSynchronize(void *handle)
{
    LOCKED;
    REQUIRE(!handle || IS(handle, STREAM));
    Stream *stream = handle ? handle : default_stream();
    return mock_wait((Event){stream, stream->added}) ? 0 : UNKNOWN;
}

static Rows rows_at(const Place *place)
{
    return (Rows){.data = place->memory == MEMORY_HOST ? place->host : place->device,
                  .stride = (ptrdiff_t)place->pitch};
}

/* A copy within the device happens only once somebody waits for the default stream. */
int cuMemcpy2D_v2(const Copy *copy)
{
    LOCKED;
    Stream *stream = default_stream();
    mock_copy(stream, rows_at(&copy->to), rows_at(&copy->from), copy->row_size, copy->rows);
    if (copy->from.memory == MEMORY_HOST)
        mock_run(stream, stream->added);
    return 0;
}
