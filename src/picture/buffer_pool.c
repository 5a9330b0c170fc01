/* A pool's list of idle buffers, and the layout of a picture in one buffer. */
#include "picture/buffer_pool.h"

#include <assert.h>

#include "picture/picture.h"

enum { DEVICE_ROW_ALIGNMENT = 256 };

void fv_pool_init(BufferPool *pool, Device *device, FoveaMemory memory)
{
    assert(device || memory == FOVEA_MEMORY_HOST);
    *pool = (BufferPool){device, memory, MUTEX_INIT};
}

void fv_pool_trim(BufferPool *pool)
{
    mutex_lock(&pool->mutex);
    PoolBuffer *idle = pool->idle;
    pool->idle = NULL;
    mutex_unlock(&pool->mutex);

    while (idle) {
        PoolBuffer *buffer = idle;
        idle = buffer->next_idle;
        if (pool->device)
            fv_device_free(pool->device, pool->memory, buffer->data);
        else
            fv_aligned_free(buffer->data);
        free(buffer);
    }
}

void fv_pool_free(BufferPool *pool)
{
    fv_pool_trim(pool);
    mutex_destroy(&pool->mutex);
}

static PoolBuffer *take_idle(BufferPool *pool, size_t size)
{
    mutex_lock(&pool->mutex);
    PoolBuffer **link = &pool->idle;
    while (*link && (*link)->size != size)
        link = &(*link)->next_idle;
    PoolBuffer *buffer = *link;
    if (buffer)
        *link = buffer->next_idle;
    mutex_unlock(&pool->mutex);
    return buffer;
}

static FoveaStatus allocate(BufferPool *pool, size_t size, void **data, FoveaError *error)
{
    if (pool->device)
        return fv_device_alloc(pool->device, pool->memory, size, data, error);
    *data = alloc_aligned(size);
    return *data ? FOVEA_OK : fv_no_memory(error);
}

FoveaStatus fv_pool_take(BufferPool *pool, size_t size, PoolBuffer **taken, FoveaError *error)
{
    *taken = NULL;
    PoolBuffer *buffer = take_idle(pool, size);
    if (!buffer) {
        if (!(buffer = malloc(sizeof(*buffer))))
            return fv_no_memory(error);
        *buffer = (PoolBuffer){.size = size, .pool = pool};
        const FoveaStatus status = allocate(pool, size + BUFFER_MARGIN, &buffer->data, error);
        if (status < 0) {
            free(buffer);
            return status;
        }
    }
    buffer->holders = 1;
    *taken = buffer;
    return FOVEA_OK;
}

PoolBuffer *fv_buffer_retain(PoolBuffer *buffer)
{
    assert(buffer->holders > 0);
    buffer->holders++;
    return buffer;
}

/* Last in, first out: the buffer most likely to be in the cache is used next. */
void fv_buffer_release(PoolBuffer **held)
{
    PoolBuffer *buffer = *held;
    *held = NULL;
    if (!buffer || --buffer->holders > 0)
        return;
    BufferPool *pool = buffer->pool;
    mutex_lock(&pool->mutex);
    buffer->next_idle = pool->idle;
    pool->idle = buffer;
    mutex_unlock(&pool->mutex);
}

/* Sets the picture's strides and each plane's offset, and returns the size of all. */
static size_t lay_out(FoveaPicture *picture, int planes, size_t offsets[3])
{
    const size_t alignment = picture->memory == FOVEA_MEMORY_DEVICE ? DEVICE_ROW_ALIGNMENT : 1;
    size_t size = 0;
    for (int plane = 0; plane < planes; plane++) {
        const size_t stride = align_up(fv_picture_row_size(picture, plane), alignment);
        picture->stride[plane] = (ptrdiff_t)stride;
        offsets[plane] = align_up(size, CACHE_LINE);
        size = offsets[plane] + stride * fovea_plane_height(&picture->format, plane);
    }
    return size;
}

size_t fv_pool_picture_size(const BufferPool *pool, const FoveaFormat *format, FoveaPacking packing,
                            int planes)
{
    FoveaPicture picture = {sizeof(picture), *format, pool->memory, packing};
    size_t offsets[3];
    return lay_out(&picture, planes, offsets);
}

static void release_picture(void *opaque)
{
    PoolBuffer *buffer = opaque;
    fv_buffer_release(&buffer);
}

FoveaPicture fv_buffer_picture(PoolBuffer *buffer, const FoveaFormat *format, FoveaPacking packing,
                               int planes)
{
    FoveaPicture picture = {
        sizeof(picture), *format, buffer->pool->memory, packing, .release = release_picture,
        .opaque = buffer};
    size_t offsets[3];
    lay_out(&picture, planes, offsets);
    for (int plane = 0; plane < planes; plane++)
        picture.data[plane] = (uint8_t *)buffer->data + offsets[plane];
    return picture;
}

FoveaStatus fv_pool_picture(BufferPool *pool, const FoveaFormat *format, FoveaPacking packing,
                            int planes, FoveaPicture *picture, FoveaError *error)
{
    PoolBuffer *buffer;
    TRY(fv_pool_take(pool, fv_pool_picture_size(pool, format, packing, planes), &buffer, error));
    *picture = fv_buffer_picture(buffer, format, packing, planes);
    return FOVEA_OK;
}
