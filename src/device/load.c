/* From the caller's pictures to a slot's input planes, in as few device calls as they allow. */
#include "device/ingest.h"
#include "device/internal.h"

STATIC_ASSERT((int)INGEST_CHUNK == (int)PLANE_ALIGNMENT, "a row is a whole number of chunks");

/* One plane on its way. */
typedef struct Job {
    Rows rows; /* from the lowest address up */
    IngestSource source;
    void *plane;
} Job;

static int source_plane(const FoveaPicture *picture, int plane)
{
    return picture->packing == FOVEA_PACKING_SEMI_PLANAR && plane ? 1 : plane;
}

static FoveaStatus describe(Job *job, const FoveaPicture *picture, int plane,
                            const IngestArgs *args, FoveaError *error)
{
    const bool semi_planar = picture->packing == FOVEA_PACKING_SEMI_PLANAR;
    const int step = semi_planar && plane ? 2 : 1;
    const ptrdiff_t size = step * args->row_size;
    uint8_t *data = picture->data[source_plane(picture, plane)];
    const ptrdiff_t stride =
        args->height > 1 ? picture->stride[source_plane(picture, plane)] : size;
    if (!data || (stride < size && stride > -size) || stride > INT32_MAX || stride < -INT32_MAX)
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "plane %d is missing or has a bad stride", plane);

    job->rows = stride < 0 ? (Rows){picture->memory, data + (args->height - 1) * stride, -stride}
                           : (Rows){picture->memory, data, stride};
    job->source = (IngestSource){
        .flipped = stride < 0,
        .step = step,
        .component = step == 2 ? plane - 1 : 0,
        .shift = semi_planar && args->depth > 8 ? 16 - args->depth : 0,
    };
    return FOVEA_OK;
}

/* Copies host rows to their plane if the kernel can work in place there, else to a staging plane,
 * and points the job at the copy. */
static FoveaStatus upload(Loader *loader, Job *job, Side side, int plane, const IngestArgs *args,
                          FoveaError *error)
{
    Device *device = loader->device;
    const bool pairs = job->source.step == 2;
    const size_t pitch = args->chunks * INGEST_CHUNK;
    Rows copy = {FOVEA_MEMORY_DEVICE, job->plane, job->source.step * (ptrdiff_t)pitch};
    if (pairs || job->source.flipped) {
        const int index = pairs ? 1 : plane;
        void **staging = &loader->staging[side][index];
        const size_t size = (index == 1 ? 2 : 1) * pitch * args->height;
        if (!*staging)
            TRY(fv_device_alloc(device, FOVEA_MEMORY_DEVICE, size, staging, error));
        copy.data = *staging;
    }
    const bool came_with_cb = pairs && plane == 2 && loader->planes[side][1];
    if (!came_with_cb)
        TRY(device->backend->copy(device->driver, loader->queue, copy, job->rows,
                                  job->source.step * args->row_size, args->height, error));
    job->rows = copy;
    return FOVEA_OK;
}

static FoveaStatus load_plane(Loader *loader, const FoveaPicture *const pictures[2], int plane,
                              FoveaError *error)
{
    const FoveaFormat *format = &loader->plan->format;
    IngestArgs args = {
        .row_size = stored_width(format, plane) * sample_size(format),
        .height = stored_height(format, plane),
        .chunks = fv_plan_pitch(loader->plan, plane) / INGEST_CHUNK,
        .depth = format->depth,
    };
    Job jobs[2];
    int count = 0;
    for (Side side = SIDE_REF; side <= SIDE_DIS; side++) {
        Job job = {.plane = loader->planes[side][plane]};
        if (!job.plane)
            continue;
        TRY(describe(&job, pictures[side], plane, &args, error));
        if (job.rows.memory == FOVEA_MEMORY_HOST)
            TRY(upload(loader, &job, side, plane, &args, error));
        if (job.rows.data == job.plane && format->depth % 8 == 0)
            continue; /* it is in place, and no value can exceed the depth */
        job.source.stride = (uint32_t)job.rows.stride;
        job.source.aligned = ((uintptr_t)job.rows.data | job.source.stride) % INGEST_CHUNK == 0;
        jobs[count++] = job;
    }
    if (count == 0)
        return FOVEA_OK;

    const Job *first = &jobs[0], *second = &jobs[count - 1];
    args.first = first->source;
    args.second = second->source;
    const Dispatch dispatch = {
        .kernel = loader->ingest,
        .group_size = INGEST_GROUP,
        .groups_x = ingest_groups(args),
        .groups_y = count,
        .args = &args,
        .args_size = sizeof(args),
        .buffer_count = 5,
        .buffers = {first->rows.data, second->rows.data, first->plane, second->plane,
                    loader->excess},
    };
    const Device *device = loader->device;
    return device->backend->submit(device->driver, loader->queue,
                                   &(Command){COMMAND_LAUNCH, dispatch}, 1, error);
}

FoveaStatus fv_load_pictures(Loader *loader, const FoveaPicture *ref, const FoveaPicture *dis,
                             FoveaError *error)
{
    const FoveaPicture *const pictures[2] = {[SIDE_REF] = ref, [SIDE_DIS] = dis};
    for (int plane = 0; plane < 3; plane++)
        TRY(load_plane(loader, pictures, plane, error));
    return FOVEA_OK;
}

void fv_loader_release(Loader *loader)
{
    for (int side = 0; side < 2; side++)
        for (int plane = 0; plane < 3; plane++)
            fv_device_free(loader->device, FOVEA_MEMORY_DEVICE, loader->staging[side][plane]);
}
