/* Queues and fences in Metal.
 *
 * All work goes to the device's one command queue, where Metal orders command buffers that touch
 * the same buffer and lets others overlap. So our queues and fences alike need only remember which
 * command buffers the host would have to wait for. */
#include <string.h>

#include "device/metal/metal.h"
#include "util/common.h"

enum { MAX_PENDING = 16, ARGS_INDEX = 8 };
_Static_assert((int)ARGS_INDEX == (int)MAX_LAUNCH_BUFFERS, "as in module.metal.in");

typedef struct Pending {
    int count;
    Id buffers[MAX_PENDING]; /* retained */
} Pending;

static const MetalApi *api_of(const Driver *driver)
{
    return &((const Metal *)driver)->api;
}

/* Waits for all, even after one has failed. */
static FoveaStatus wait_for(const MetalApi *api, const Pending *pending, FoveaError *error)
{
    FoveaStatus status = FOVEA_OK;
    Id pool = fv_metal_new(api, api->pool_class);
    for (int i = 0; i < pending->count; i++) {
        Id buffer = pending->buffers[i];
        SEND(api, buffer, wait);
        if (status == FOVEA_OK && SEND(api, buffer, status) == COMMAND_BUFFER_STATUS_ERROR)
            status = fv_metal_fail(api, "finish work", SEND(api, buffer, error), error);
    }
    SEND(api, pool, drain);
    return status;
}

static void forget(const MetalApi *api, Pending *pending)
{
    while (pending->count)
        SEND(api, pending->buffers[--pending->count], release);
}

static FoveaStatus finish(const MetalApi *api, Pending *pending, FoveaError *error)
{
    const FoveaStatus status = wait_for(api, pending, error);
    forget(api, pending);
    return status;
}

/* Adds a command buffer, and drops those that have succeeded. One that has failed stays until a
 * wait reports it. */
static FoveaStatus add(const MetalApi *api, Pending *pending, Id buffer, FoveaError *error)
{
    int kept = 0;
    for (int i = 0; i < pending->count; i++) {
        if (SEND(api, pending->buffers[i], status) == COMMAND_BUFFER_STATUS_COMPLETED)
            SEND(api, pending->buffers[i], release);
        else
            pending->buffers[kept++] = pending->buffers[i];
    }
    pending->count = kept;
    const FoveaStatus status = kept == MAX_PENDING ? finish(api, pending, error) : FOVEA_OK;
    pending->buffers[pending->count++] = SEND(api, buffer, retain);
    return status;
}

static FoveaStatus add_all(const MetalApi *api, Pending *to, const Pending *from, FoveaError *error)
{
    for (int i = 0; i < from->count; i++)
        TRY(add(api, to, from->buffers[i], error));
    return FOVEA_OK;
}

FoveaStatus fv_metal_create_queue(Driver *driver, Queue **queue, FoveaError *error)
{
    (void)driver;
    Pending *pending = calloc(1, sizeof(*pending));
    *queue = (Queue *)pending;
    return pending ? FOVEA_OK : fv_no_memory(error);
}

void fv_metal_destroy_queue(Driver *driver, Queue *queue)
{
    forget(api_of(driver), (Pending *)queue);
    free(queue);
}

FoveaStatus fv_metal_finish(Driver *driver, Queue *queue, FoveaError *error)
{
    return finish(api_of(driver), (Pending *)queue, error);
}

FoveaStatus fv_metal_create_fence(Driver *driver, Fence **fence, FoveaError *error)
{
    return fv_metal_create_queue(driver, (Queue **)fence, error);
}

void fv_metal_destroy_fence(Driver *driver, Fence *fence)
{
    fv_metal_destroy_queue(driver, (Queue *)fence);
}

FoveaStatus fv_metal_signal(Driver *driver, Queue *queue, Fence *fence, FoveaError *error)
{
    forget(api_of(driver), (Pending *)fence);
    return add_all(api_of(driver), (Pending *)fence, (const Pending *)queue, error);
}

FoveaStatus fv_metal_wait(Driver *driver, Queue *queue, Fence *fence, FoveaError *error)
{
    if (queue)
        return add_all(api_of(driver), (Pending *)queue, (const Pending *)fence, error);
    return wait_for(api_of(driver), (const Pending *)fence, error);
}

/* Memory is shared, so the CPU copies, after the queue's earlier work has finished. */
FoveaStatus fv_metal_copy(Driver *driver, Queue *queue, Rows to, Rows from, size_t size, int height,
                          FoveaError *error)
{
    TRY(fv_metal_finish(driver, queue, error));
    for (int y = 0; y < height; y++)
        memcpy((uint8_t *)to.data + y * to.stride, (uint8_t *)from.data + y * from.stride, size);
    return FOVEA_OK;
}

static FoveaStatus encode_launch(Metal *metal, Id encoder, const Dispatch *dispatch,
                                 FoveaError *error)
{
    const MetalApi *api = &metal->api;
    const Pipeline *pipeline = (const Pipeline *)dispatch->kernel;
    if ((size_t)dispatch->group_size > pipeline->max_group_size)
        return fv_fail(error, FOVEA_ERR_DEVICE, "metal: kernel %s needs groups of %d, not %zu",
                       pipeline->name, dispatch->group_size, pipeline->max_group_size);
    SEND(api, encoder, set_pipeline, pipeline->state);
    SEND(api, encoder, set_bytes, dispatch->args, dispatch->args_size, ARGS_INDEX);
    for (int i = 0; i < dispatch->buffer_count; i++) {
        Id buffer;
        size_t offset;
        TRY(fv_metal_locate(metal, dispatch->buffers[i], &buffer, &offset, error));
        SEND(api, encoder, set_buffer, buffer, offset, i);
    }
    const MetalSize grid = {dispatch->groups_x, dispatch->groups_y, 1};
    const MetalSize group = {dispatch->group_size, 1, 1};
    SEND(api, encoder, dispatch, grid, group);
    return FOVEA_OK;
}

static FoveaStatus encode_transfer(Metal *metal, Id encoder, const Command *command,
                                   FoveaError *error)
{
    Id device, host;
    size_t device_offset, host_offset;
    TRY(fv_metal_locate(metal, command->device, &device, &device_offset, error));
    if (command->kind == COMMAND_ZERO) {
        const MetalRange range = {device_offset, command->size};
        SEND(&metal->api, encoder, fill, device, range, 0);
        return FOVEA_OK;
    }
    TRY(fv_metal_locate(metal, command->host, &host, &host_offset, error));
    SEND(&metal->api, encoder, copy, device, device_offset, host, host_offset, command->size);
    return FOVEA_OK;
}

/* One encoder for each run of commands of a kind. Its dispatches run one after another. */
static FoveaStatus encode(Metal *metal, Id buffer, const Command *commands, int count,
                          FoveaError *error)
{
    const MetalApi *api = &metal->api;
    FoveaStatus status = FOVEA_OK;
    for (int i = 0; i < count && status == FOVEA_OK;) {
        const bool launches = commands[i].kind == COMMAND_LAUNCH;
        Id encoder =
            launches ? SEND(api, buffer, compute_encoder) : SEND(api, buffer, blit_encoder);
        if (!encoder)
            return fv_metal_fail(api, "submit work", NULL, error);
        for (const CommandKind kind = commands[i].kind;
             i < count && commands[i].kind == kind && status == FOVEA_OK; i++)
            status = launches ? encode_launch(metal, encoder, &commands[i].dispatch, error)
                              : encode_transfer(metal, encoder, &commands[i], error);
        SEND(api, encoder, end_encoding);
    }
    return status;
}

FoveaStatus fv_metal_submit(Driver *driver, Queue *queue, const Command *commands, int count,
                            FoveaError *error)
{
    Metal *metal = (Metal *)driver;
    const MetalApi *api = &metal->api;
    Id pool = fv_metal_new(api, api->pool_class);
    Id buffer = SEND(api, metal->queue, command_buffer);
    FoveaStatus status = encode(metal, buffer, commands, count, error);
    if (status == FOVEA_OK && buffer) {
        SEND(api, buffer, commit);
        status = add(api, (Pending *)queue, buffer, error);
    }
    SEND(api, pool, drain);
    return status;
}
