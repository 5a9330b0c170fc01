/* Blocks for pictures. FFmpeg allocates two pictures per frame, and a block that comes fresh from
 * the system costs a page fault for every 4 kB, so blocks are kept and used again.
 *
 * A pool's limit counts only the blocks that the caller holds, which are called loans. The engine
 * bounds the blocks that it holds by itself, so even a pool of two keeps the threads or a GPU busy.
 */
#include <stdlib.h>
#include <string.h>

#include "layer.h"
#include "os/thread.h"

enum { ALIGNMENT = 64 };

struct BlockPool {
    Mutex mutex;
    Condition has_room;
    FoveaFormat format;
    unsigned limit; /* of loans; 0 for the common pool, which has none */
    unsigned users, loans, blocks_out;
    VmafRef *idle;
};

/* vmaf_picture_alloc() has no context to keep this in. */
static BlockPool common = {MUTEX_INIT, CONDITION_INIT};

BlockPool *fv_vmaf_common_pool(void)
{
    return &common;
}

BlockPool *fv_vmaf_pool_create(const FoveaFormat *format, unsigned limit)
{
    BlockPool *pool = malloc(sizeof(*pool));
    if (pool)
        *pool = (BlockPool){MUTEX_INIT, CONDITION_INIT, *format, limit, 1};
    return pool;
}

const FoveaFormat *fv_vmaf_pool_format(const BlockPool *pool)
{
    return &pool->format;
}

/* Unlocks, and frees whatever nobody can ask for any more. */
static void unlock_and_tidy(BlockPool *pool)
{
    while (!pool->users && pool->idle) {
        VmafRef *block = pool->idle;
        pool->idle = block->next;
        free(block);
    }
    const bool unused = !pool->users && !pool->loans && !pool->blocks_out;
    mutex_unlock(&pool->mutex);
    if (unused && pool != &common) {
        condition_destroy(&pool->has_room);
        mutex_destroy(&pool->mutex);
        free(pool);
    }
}

void fv_vmaf_pool_join(BlockPool *pool)
{
    mutex_lock(&pool->mutex);
    pool->users++;
    mutex_unlock(&pool->mutex);
}

void fv_vmaf_pool_leave(BlockPool *pool)
{
    mutex_lock(&pool->mutex);
    pool->users--;
    unlock_and_tidy(pool);
}

/* The latest idle block of this size, as it is the likeliest to be in the cache. Failing that, one
 * of another size is freed, so the pool never has more blocks than were once in use together. */
static VmafRef *find_idle(BlockPool *pool, size_t size)
{
    for (VmafRef **link = &pool->idle, *block; (block = *link); link = &block->next) {
        if (block->size == size) {
            *link = block->next;
            return block;
        }
        if (!block->next) {
            *link = NULL;
            free(block);
            break;
        }
    }
    return NULL;
}

VmafRef *fv_vmaf_pool_take(BlockPool *pool, size_t size, uint8_t **samples)
{
    mutex_lock(&pool->mutex);
    while (pool->limit && pool->loans == pool->limit)
        condition_wait(&pool->has_room, &pool->mutex);
    VmafRef *block = find_idle(pool, size);
    const bool reused = block != NULL;
    if (!reused)
        block = calloc(1, sizeof(*block) + ALIGNMENT + size);
    if (block) {
        pool->loans++;
        pool->blocks_out++;
    }
    mutex_unlock(&pool->mutex);
    if (!block)
        return NULL;

    *block = (VmafRef){.pool = pool, .size = size};
    uint8_t *after_header = (uint8_t *)(block + 1);
    *samples = after_header + (ALIGNMENT - (uintptr_t)after_header % ALIGNMENT) % ALIGNMENT;
    if (reused && pool == &common)
        memset(*samples, 0, size);
    return block;
}

void fv_vmaf_pool_end_loan(BlockPool *pool)
{
    mutex_lock(&pool->mutex);
    pool->loans--;
    condition_signal(&pool->has_room);
    unlock_and_tidy(pool);
}

void fv_vmaf_pool_put_back(void *opaque)
{
    VmafRef *block = opaque;
    BlockPool *pool = block->pool;
    mutex_lock(&pool->mutex);
    block->next = pool->idle;
    pool->idle = block;
    pool->blocks_out--;
    unlock_and_tidy(pool);
}
