/* Brings the caller's pictures into a slot's input planes, in as few device calls as they allow. */
#include "device/ingest.h"
#include "device/internal.h"

STATIC_ASSERT((int)INGEST_CHUNK == (int)PLANE_ALIGNMENT, "a row is a whole number of chunks");

/* Where one plane of one picture comes from, and where it goes. */
typedef struct PlaneLoad {
    Rows rows; /* from the lowest address up */
    IngestSource source;
    void *plane;
} PlaneLoad;

static int source_plane(const FoveaPicture *picture, int plane)
{
    return picture->packing == FOVEA_PACKING_SEMI_PLANAR && plane ? 1 : plane;
}

static FoveaStatus describe_source(PlaneLoad *load, const FoveaPicture *picture, int plane,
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

    load->rows = (Rows){picture->memory, data, stride};
    if (stride < 0)
        load->rows = (Rows){picture->memory, data + (args->height - 1) * stride, -stride};
    load->source = (IngestSource){
        .flipped = stride < 0,
        .step = step,
        .component = step == 2 ? plane - 1 : 0,
        .shift = semi_planar && args->depth > 8 ? 16 - args->depth : 0,
    };
    return FOVEA_OK;
}

/* Copies host rows to their plane if the kernel can work in place there, else to a staging plane,
 * and points the load at the copy. */
static FoveaStatus upload(Loader *loader, PlaneLoad *load, Side side, int plane,
                          const IngestArgs *args, FoveaError *error)
{
    Device *device = loader->device;
    const bool pairs = load->source.step == 2;
    const size_t pitch = args->chunks * INGEST_CHUNK;
    Rows copy = {FOVEA_MEMORY_DEVICE, load->plane, load->source.step * (ptrdiff_t)pitch};
    if (pairs || load->source.flipped) {
        const int index = pairs ? 1 : plane;
        void **staging = &loader->staging[side][index];
        const size_t size = (index == 1 ? 2 : 1) * pitch * args->height;
        if (!*staging)
            TRY(fv_device_alloc(device, FOVEA_MEMORY_DEVICE, size, staging, error));
        copy.data = *staging;
    }
    const bool came_with_cb = pairs && plane == 2 && loader->planes[side][1];
    if (!came_with_cb)
        TRY(device->backend->copy(device->driver, loader->queue, copy, load->rows,
                                  load->source.step * args->row_size, args->height, error));
    load->rows = copy;
    return FOVEA_OK;
}

/* Converts one plane of one or two pictures, in one launch. */
static FoveaStatus ingest(const Loader *loader, IngestArgs args, const PlaneLoad *loads, int count,
                          FoveaError *error)
{
    Dispatch dispatch = {
        .kernel = loader->ingest,
        .group_size = INGEST_GROUP,
        .groups_x = ingest_groups(args),
        .groups_y = count,
        .args = &args,
        .args_size = sizeof(args),
        .buffer_count = 5,
        .buffers[4] = loader->excess,
    };
    IngestSource *const sources[2] = {&args.first, &args.second};
    for (int i = 0; i < count; i++) {
        *sources[i] = loads[i].source;
        if (loads[i].rows.data == loads[i].plane)
            sources[i]->where = INGEST_IN_PLACE;
        else if (loads[i].rows.data == dispatch.buffers[0])
            sources[i]->where = INGEST_FIRST_BUFFER; /* a picture is compared with itself */
        else
            dispatch.buffers[i] = loads[i].rows.data;
        dispatch.buffers[2 + i] = loads[i].plane;
    }
    const Device *device = loader->device;
    return device->backend->submit(device->driver, loader->queue,
                                   &(Command){COMMAND_LAUNCH, dispatch}, 1, error);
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
    PlaneLoad loads[2];
    int count = 0;
    for (Side side = SIDE_REF; side <= SIDE_DIS; side++) {
        PlaneLoad load = {.plane = loader->planes[side][plane]};
        if (!load.plane)
            continue;
        assert(pictures[side]);
        TRY(describe_source(&load, pictures[side], plane, &args, error));
        if (load.rows.memory == FOVEA_MEMORY_HOST)
            TRY(upload(loader, &load, side, plane, &args, error));
        if (load.rows.data == load.plane && format->depth % 8 == 0)
            continue; /* it is in place, and no value can exceed the depth */
        load.source.stride = (uint32_t)load.rows.stride;
        load.source.aligned = ((uintptr_t)load.rows.data | load.source.stride) % INGEST_CHUNK == 0;
        loads[count++] = load;
    }
    return count ? ingest(loader, args, loads, count, error) : FOVEA_OK;
}

FoveaStatus fv_load_pictures(Loader *loader, const FoveaPicture *ref, const FoveaPicture *dis,
                             FoveaError *error)
{
    const FoveaPicture *const pictures[2] = {[SIDE_REF] = ref, [SIDE_DIS] = dis};
    const Device *device = loader->device;
    for (Side side = SIDE_REF; side <= SIDE_DIS; side++) {
        const FoveaPicture *picture = pictures[side];
        if (picture && picture->memory == FOVEA_MEMORY_DEVICE && picture->fence)
            TRY(device->backend->wait(device->driver, loader->queue, picture->fence, error));
    }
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
