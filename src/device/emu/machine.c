/* Schedules a launch's items as fibers, and checks that they meet at the same barriers. */
#include "device/emu/machine.h"

#include <string.h>

#include "device/emu/fiber.h"
#include "util/common.h"
#include "util/text.h"

enum { MAX_WIDTH = 64, MIN_WIDTH = 16 };

typedef enum Stop { STOP_END, STOP_BARRIER, STOP_SUBGROUP } Stop;

typedef struct Item {
    Fiber *fiber;
    Work work;
    Stop stop; /* where it waits */
    int line;
} Item;

struct Machine {
    int width;
    bool shuffles;
    uint64_t random;
    Fiber *home; /* the calling thread's own stack */

    const Dispatch *dispatch; /* NULL tells the fibers to end */
    void *local;

    /* In a round, each item of one sub-group runs to its next stop, and hands over to the next. */
    Item *subgroup;
    int order[MAX_WIDTH];
    int turn;
    uint64_t partial_sum, sum; /* of fv_emu_subgroup_sum(), in this round and in the one before */

    Item items[MAX_GROUP_SIZE];
};

static uint64_t scramble(uint64_t x)
{
    x *= 0x9e3779b97f4a7c15u;
    return x ^ x >> 29;
}

static void fill_junk(uint8_t *block, size_t size, uint64_t seed)
{
    size_t i = 0;
    for (; i + 8 <= size; i += 8) {
        const uint64_t junk = scramble(seed + i);
        memcpy(block + i, &junk, 8);
    }
    memset(block + i, 0xa5, size - i);
}

void *fv_alloc_junk(size_t size)
{
    void *block = fv_aligned_alloc(BUFFER_ALIGNMENT, size);
    if (!block)
        return NULL;
    fill_junk(block, size, (uintptr_t)block);
    return block;
}

static uint32_t next_random(Machine *machine)
{
    machine->random = machine->random * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(machine->random >> 32);
}

static void choose_order(Machine *machine, int *order, int count)
{
    for (int i = 0; i < count; i++) {
        const int other = machine->shuffles ? (int)(next_random(machine) % (i + 1u)) : i;
        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
}

static Item *running_item(Machine *machine)
{
    return &machine->subgroup[machine->order[machine->turn]];
}

static void stop_at(Machine *machine, Stop stop, int line)
{
    Item *item = running_item(machine);
    item->stop = stop;
    item->line = line;
    machine->turn++;
    const bool last = machine->turn == machine->width;
    fv_fiber_switch(item->fiber, last ? machine->home : running_item(machine)->fiber);
}

void fv_emu_barrier(Machine *machine, int line)
{
    stop_at(machine, STOP_BARRIER, line);
}

uint64_t fv_emu_subgroup_sum(Machine *machine, int line, uint64_t value)
{
    machine->partial_sum += value;
    stop_at(machine, STOP_SUBGROUP, line);
    return machine->sum;
}

/* The body of a fiber, which runs the same item of every group until the machine is destroyed. */
static Fiber *serve(void *opaque)
{
    const Item *item = opaque;
    Machine *machine = item->work.machine;
    while (machine->dispatch) {
        const Dispatch *dispatch = machine->dispatch;
        const EmuKernel *kernel = (const EmuKernel *)dispatch->kernel;
        kernel->enter(&item->work, dispatch->args, machine->local, dispatch->buffers);
        stop_at(machine, STOP_END, 0);
    }
    return machine->home;
}

static void destroy_fibers(Machine *machine)
{
    machine->dispatch = NULL;
    for (int i = 0; i < MAX_GROUP_SIZE && machine->items[i].fiber; i++) {
        Item *item = &machine->items[i];
        if (item->stop == STOP_END) /* any other is stuck in a faulty kernel */
            fv_fiber_switch(machine->home, item->fiber);
        fv_fiber_destroy(item->fiber);
        item->fiber = NULL;
    }
}

static FoveaStatus check_together(const Machine *machine, const Item *a, const Item *b,
                                  FoveaError *error)
{
    if (LIKELY(a->stop == b->stop && a->line == b->line))
        return FOVEA_OK;
    char places[2][48];
    for (int i = 0; i < 2; i++) {
        const Item *item = i ? b : a;
        if (item->stop == STOP_END)
            fv_format(places[i], sizeof(places[i]), "has returned");
        else
            fv_format(places[i], sizeof(places[i]), "waits for its %s at line %d",
                      item->stop == STOP_BARRIER ? "group" : "sub-group", item->line);
    }
    return fv_fail(error, FOVEA_ERR_DEVICE,
                   "emu: kernel %s diverges in group (%d, %d): item %d %s, but item %d %s",
                   ((const EmuKernel *)machine->dispatch->kernel)->name, a->work.group_x,
                   a->work.group_y, a->work.item, places[0], b->work.item, places[1]);
}

/* Runs a sub-group up to a barrier or the end. The rest of the group stands still meanwhile, as it
 * may on a GPU. */
static FoveaStatus run_subgroup(Machine *machine, Item *items, FoveaError *error)
{
    machine->subgroup = items;
    do {
        choose_order(machine, machine->order, machine->width);
        machine->turn = 0;
        machine->sum = machine->partial_sum;
        machine->partial_sum = 0;
        fv_fiber_switch(machine->home, running_item(machine)->fiber);
        for (int i = 1; i < machine->width; i++)
            TRY(check_together(machine, &items[0], &items[i], error));
    } while (items->stop == STOP_SUBGROUP);
    return FOVEA_OK;
}

static FoveaStatus run_group(Machine *machine, int x, int y, FoveaError *error)
{
    const EmuKernel *kernel = (const EmuKernel *)machine->dispatch->kernel;
    const int subgroups = kernel->group_size / machine->width;
    Item *items = machine->items;
    fill_junk(machine->local, kernel->local_size, next_random(machine));
    for (int i = 0; i < kernel->group_size; i++) {
        items[i].work.group_x = x;
        items[i].work.group_y = y;
    }
    do {
        int order[MAX_GROUP_SIZE / MIN_WIDTH];
        choose_order(machine, order, subgroups);
        for (int i = 0; i < subgroups; i++)
            TRY(run_subgroup(machine, &items[order[i] * machine->width], error));
        for (int i = 1; i < subgroups; i++)
            TRY(check_together(machine, &items[0], &items[i * machine->width], error));
    } while (items->stop == STOP_BARRIER);
    return FOVEA_OK;
}

static FoveaStatus run_grid(Machine *machine, int *order, FoveaError *error)
{
    const Dispatch *dispatch = machine->dispatch;
    for (int i = 0; i < dispatch->group_size; i++) {
        Item *item = &machine->items[i];
        if (item->fiber)
            continue;
        *item = (Item){.work = {.item = i, .lane = i % machine->width, .machine = machine}};
        item->fiber = fv_fiber_create(serve, item);
        if (!item->fiber)
            return fv_no_memory(error);
    }
    const int groups = dispatch->groups_x * dispatch->groups_y;
    choose_order(machine, order, groups);
    for (int i = 0; i < groups; i++)
        TRY(run_group(machine, order[i] % dispatch->groups_x, order[i] / dispatch->groups_x,
                      error));
    return FOVEA_OK;
}

static FoveaStatus check_equal(const EmuKernel *kernel, const char *what, size_t expected,
                               size_t given, FoveaError *error)
{
    if (given == expected)
        return FOVEA_OK;
    return fv_fail(error, FOVEA_ERR_DEVICE, "emu: kernel %s has %s %zu, but its launch has %zu",
                   kernel->name, what, expected, given);
}

/* A kernel is given whole buffers, so two that overlap have the same address. */
static FoveaStatus check_no_overlap(const EmuKernel *kernel, void *const *buffers,
                                    FoveaError *error)
{
    for (int i = 0; i < kernel->buffer_count; i++)
        for (int earlier = 0; earlier < i; earlier++)
            if (buffers[i] && buffers[i] == buffers[earlier])
                return fv_fail(error, FOVEA_ERR_DEVICE,
                               "emu: buffers %d and %d of kernel %s overlap, which Metal forbids",
                               earlier, i, kernel->name);
    return FOVEA_OK;
}

FoveaStatus fv_machine_run(Machine *machine, const Dispatch *dispatch, FoveaError *error)
{
    const EmuKernel *kernel = (const EmuKernel *)dispatch->kernel;
    TRY(check_equal(kernel, "group size", kernel->group_size, dispatch->group_size, error));
    TRY(check_equal(kernel, "argument size", kernel->args_size, dispatch->args_size, error));
    TRY(check_equal(kernel, "buffer count", kernel->buffer_count, dispatch->buffer_count, error));
    TRY(check_no_overlap(kernel, dispatch->buffers, error));

    int *order = malloc(sizeof(int) * dispatch->groups_x * dispatch->groups_y);
    machine->local = fv_alloc_junk(kernel->local_size);
    machine->dispatch = dispatch;
    const FoveaStatus status =
        order && machine->local ? run_grid(machine, order, error) : fv_no_memory(error);
    if (status < 0)
        destroy_fibers(machine);
    fv_aligned_free(machine->local);
    free(order);
    return status;
}

Machine *fv_machine_create(int width, uint64_t seed)
{
    Machine *machine = calloc(1, sizeof(*machine));
    if (!machine || !(machine->home = fv_fiber_create(NULL, NULL))) {
        free(machine);
        return NULL;
    }
    machine->width = width;
    machine->shuffles = seed != 0;
    machine->random = scramble(seed);
    return machine;
}

void fv_machine_destroy(Machine *machine)
{
    if (!machine)
        return;
    destroy_fibers(machine);
    fv_fiber_destroy(machine->home);
    free(machine);
}
