/* The emulator as a back end. Work runs when it is submitted, on the caller's thread, so queues
 * hold nothing and a fence is reached as soon as it is signalled. */
#include <fenv.h>
#include <stdatomic.h>
#include <string.h>

#include "config.h"
#include "device/emu/denormals.h"
#include "device/emu/machine.h"
#include "device/emu/settings.h"
#include "os/thread.h"
#include "util/common.h"
#include "util/text.h"

#define DECLARE(name) extern const EmuKernel fv_emu_module_##name[];
FV_MODULES(DECLARE)

#define TABLE(name) fv_emu_module_##name,
static const EmuKernel *const modules[] = {FV_MODULES(TABLE)};

enum { MAX_IDLE_MACHINES = 16 };

typedef struct Emu {
    EmuSettings settings;
    atomic_long calls;
    Mutex lock;
    Machine *idle[MAX_IDLE_MACHINES]; /* kept, since fibers are costly to make */
    int idle_count;
} Emu;

typedef struct EmuFence {
    bool signalled;
} EmuFence;

typedef struct EmuRecording {
    int count;
    Command commands[];
} EmuRecording;

/* Every call that can fail on a real device passes through here. */
static FoveaStatus count_call(Driver *driver, FoveaError *error)
{
    Emu *emu = (Emu *)driver;
    if (atomic_fetch_add(&emu->calls, 1) + 1 != emu->settings.fail_at)
        return FOVEA_OK;
    return fv_fail(error, FOVEA_ERR_DEVICE, "emu: call %ld fails, as FOVEA_EMU asks",
                   emu->settings.fail_at);
}

static FoveaStatus emu_describe(int index, FoveaDeviceInfo *info)
{
    EmuSettings settings;
    const bool understood = fv_emu_read_settings(&settings, index, NULL) == FOVEA_OK;
    if (index >= settings.devices)
        return FOVEA_END;
    info->gpu = understood && settings.gpu;
    fv_format(info->name, sizeof(info->name), "emulator");
    if (index > 0)
        fv_append(info->name, sizeof(info->name), " %d", index);
    return FOVEA_OK;
}

static FoveaStatus emu_open(Driver **driver, const DeviceParams *params, FoveaDeviceInfo *info,
                            FoveaError *error)
{
    EmuSettings settings;
    TRY(fv_emu_read_settings(&settings, params->index, error));
    if (emu_describe(params->index, info) != FOVEA_OK)
        return fv_fail(error, FOVEA_ERR_DEVICE, "emu: there is no device %d", params->index);
    Emu *emu = calloc(1, sizeof(*emu));
    if (!emu)
        return fv_no_memory(error);
    emu->lock = (Mutex)MUTEX_INIT;
    emu->settings = settings;
    *driver = (Driver *)emu;
    return count_call(*driver, error);
}

static void emu_close(Driver *driver)
{
    Emu *emu = (Emu *)driver;
    for (int i = 0; i < emu->idle_count; i++)
        fv_machine_destroy(emu->idle[i]);
    mutex_destroy(&emu->lock);
    free(emu);
}

static bool emu_keeps_buffers_apart(const Driver *driver)
{
    return !((const Emu *)driver)->settings.packed;
}

static FoveaStatus emu_alloc(Driver *driver, FoveaMemory memory, size_t size, void **block,
                             FoveaError *error)
{
    (void)memory;
    TRY(count_call(driver, error));
    const size_t largest = ((const Emu *)driver)->settings.largest;
    if (largest && size > largest)
        return fv_fail(error, FOVEA_ERR_DEVICE, "emu: out of memory");
    *block = fv_alloc_junk(size);
    return *block ? FOVEA_OK : fv_no_memory(error);
}

static void emu_free(Driver *driver, FoveaMemory memory, void *block)
{
    (void)driver, (void)memory;
    fv_aligned_free(block);
}

static FoveaStatus emu_find_kernel(Driver *driver, int module, const char *name,
                                   const Kernel **kernel, FoveaError *error)
{
    TRY(count_call(driver, error));
    for (const EmuKernel *row = modules[module]; row->name; row++) {
        if (strcmp(row->name, name) == 0) {
            *kernel = (const Kernel *)row;
            return FOVEA_OK;
        }
    }
    return fv_fail(error, FOVEA_ERR_DEVICE, "emu: there is no kernel \"%s\"", name);
}

/* An allocation, so that a leak checker misses no queue. */
static FoveaStatus emu_create_queue(Driver *driver, Queue **queue, FoveaError *error)
{
    return emu_alloc(driver, FOVEA_MEMORY_HOST, 1, (void **)queue, error);
}

static void emu_destroy_queue(Driver *driver, Queue *queue)
{
    emu_free(driver, FOVEA_MEMORY_HOST, queue);
}

static FoveaStatus emu_copy(Driver *driver, Queue *queue, Rows to, Rows from, size_t size,
                            int height, FoveaError *error)
{
    (void)queue;
    TRY(count_call(driver, error));
    for (int y = 0; y < height; y++)
        memcpy((uint8_t *)to.data + y * to.stride, (uint8_t *)from.data + y * from.stride, size);
    if (((Emu *)driver)->settings.wrong_probe && to.memory == FOVEA_MEMORY_HOST)
        ((uint8_t *)to.data)[size - 1] ^= 1;
    return FOVEA_OK;
}

static FoveaStatus launch(Emu *emu, const Dispatch *dispatch, FoveaError *error)
{
    mutex_lock(&emu->lock);
    Machine *machine = emu->idle_count ? emu->idle[--emu->idle_count] : NULL;
    mutex_unlock(&emu->lock);
    if (!machine)
        machine = fv_machine_create((int)emu->settings.width, emu->settings.shuffle);
    if (!machine)
        return fv_no_memory(error);

    fenv_t callers;
    fegetenv(&callers);
    flush_denormals(emu->settings.flush_denormals);
    if (emu->settings.wrong_rounding)
        fesetround(FE_TOWARDZERO);
    const FoveaStatus status = fv_machine_run(machine, dispatch, error);
    fesetenv(&callers);

    mutex_lock(&emu->lock);
    if (emu->idle_count < MAX_IDLE_MACHINES)
        emu->idle[emu->idle_count++] = machine;
    else
        fv_machine_destroy(machine);
    mutex_unlock(&emu->lock);
    return status;
}

static FoveaStatus emu_submit(Driver *driver, Queue *queue, const Command *commands, int count,
                              FoveaError *error)
{
    (void)queue;
    Emu *emu = (Emu *)driver;
    TRY(count_call(driver, error));
    for (const Command *command = commands; command < commands + count; command++) {
        switch (command->kind) {
        case COMMAND_LAUNCH:
            TRY(launch(emu, &command->dispatch, error));
            break;
        case COMMAND_ZERO:
            memset(command->device, 0, command->size);
            break;
        case COMMAND_READ_BACK:
            memcpy(command->host, command->device, command->size);
            /* The first word may be the runner's flag rather than a total. */
            for (size_t i = 4; emu->settings.wrong_totals && i < command->size; i += 8)
                ((uint8_t *)command->host)[i] ^= 1;
            break;
        }
    }
    return FOVEA_OK;
}

static FoveaStatus emu_finish(Driver *driver, Queue *queue, FoveaError *error)
{
    (void)queue;
    return count_call(driver, error);
}

static FoveaStatus emu_create_fence(Driver *driver, Fence **fence, FoveaError *error)
{
    TRY(count_call(driver, error));
    EmuFence *created = calloc(1, sizeof(*created));
    *fence = (Fence *)created;
    return created ? FOVEA_OK : fv_no_memory(error);
}

static void emu_destroy_fence(Driver *driver, Fence *fence)
{
    (void)driver;
    free(fence);
}

static FoveaStatus emu_signal(Driver *driver, Queue *queue, Fence *fence, FoveaError *error)
{
    (void)queue;
    ((EmuFence *)fence)->signalled = true;
    return count_call(driver, error);
}

static FoveaStatus emu_wait(Driver *driver, Queue *queue, Fence *fence, FoveaError *error)
{
    (void)queue;
    if (!((EmuFence *)fence)->signalled)
        return fv_fail(error, FOVEA_ERR_STATE, "emu: a wait for a fence that was never signalled");
    return count_call(driver, error);
}

/* No faster than submitting, but the runner then takes the path that it takes on a GPU. */
static FoveaStatus emu_record(Driver *driver, const Command *commands, int count,
                              Recording **handle, FoveaError *error)
{
    TRY(count_call(driver, error));
    EmuRecording *recording = malloc(sizeof(*recording) + count * sizeof(*commands));
    if (!recording)
        return fv_no_memory(error);
    recording->count = count;
    memcpy(recording->commands, commands, count * sizeof(*commands));
    *handle = (Recording *)recording;
    return FOVEA_OK;
}

static FoveaStatus emu_replay(Driver *driver, Queue *queue, Recording *handle, FoveaError *error)
{
    const EmuRecording *recording = (const EmuRecording *)handle;
    return emu_submit(driver, queue, recording->commands, recording->count, error);
}

static void emu_destroy_recording(Driver *driver, Recording *recording)
{
    (void)driver;
    free(recording);
}

const Backend fv_backend_emu = {
    .name = "emu",
    .describe = emu_describe,
    .open = emu_open,
    .close = emu_close,
    .keeps_buffers_apart = emu_keeps_buffers_apart,
    .alloc = emu_alloc,
    .free = emu_free,
    .find_kernel = emu_find_kernel,
    .create_queue = emu_create_queue,
    .destroy_queue = emu_destroy_queue,
    .copy = emu_copy,
    .submit = emu_submit,
    .finish = emu_finish,
    .create_fence = emu_create_fence,
    .destroy_fence = emu_destroy_fence,
    .signal = emu_signal,
    .wait = emu_wait,
    .record = emu_record,
    .replay = emu_replay,
    .destroy_recording = emu_destroy_recording,
};
