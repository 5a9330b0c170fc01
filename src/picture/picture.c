/* The sizes of planes, the checks of a caller's picture, and copying and unpacking one. */
#include "picture/picture.h"

#include <assert.h>
#include <string.h>

#include "util/format.h"

static bool has_plane(const FoveaFormat *format, int plane)
{
    return plane == 0 || (plane > 0 && plane < 3 && format->layout != FOVEA_LAYOUT_400);
}

int fovea_plane_width(const FoveaFormat *format, int plane)
{
    const int shift = plane ? chroma_shift_x(format) : 0;
    return has_plane(format, plane) ? (format->width + shift) >> shift : 0;
}

int fovea_plane_height(const FoveaFormat *format, int plane)
{
    const int shift = plane ? chroma_shift_y(format) : 0;
    return has_plane(format, plane) ? (format->height + shift) >> shift : 0;
}

void fovea_picture_release(FoveaPicture *picture)
{
    if (picture->release)
        picture->release(picture->opaque);
    fv_copy_struct(picture, &(FoveaPicture)FOVEA_PICTURE_INIT, 0);
    /* The library's own pictures may have no size. */
    picture->release = NULL;
}

FoveaStatus fv_format_check(const FoveaFormat *format, FoveaError *error)
{
    if (format->width < 1 || format->height < 1 || format->width > FOVEA_MAX_SIDE ||
        format->height > FOVEA_MAX_SIDE)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED, "the size %dx%d is outside 1 to %d a side",
                       format->width, format->height, FOVEA_MAX_SIDE);
    if (format->depth < 8 || format->depth > 16)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED, "the depth %d is outside 8 to 16 bits",
                       format->depth);
    if ((unsigned)format->layout > FOVEA_LAYOUT_400)
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "unknown chroma layout %d", (int)format->layout);
    return FOVEA_OK;
}

size_t fv_picture_row_size(const FoveaPicture *picture, int plane)
{
    const size_t size =
        (size_t)fovea_plane_width(&picture->format, plane) * sample_size(&picture->format);
    if (plane == 0 || picture->packing == FOVEA_PACKING_PLANAR)
        return size;
    return plane == 1 ? 2 * size : 0;
}

static bool is_readable(const FoveaPicture *picture, int plane)
{
    const ptrdiff_t stride = picture->stride[plane];
    const ptrdiff_t row_size = (ptrdiff_t)fv_picture_row_size(picture, plane);
    const uintptr_t address = (uintptr_t)picture->data[plane];
    if (!row_size)
        return true;
    if (!address || (address | (uintptr_t)stride) % sample_size(&picture->format))
        return false;
    return stride >= row_size || (stride <= -row_size && picture->memory == FOVEA_MEMORY_HOST);
}

FoveaStatus fv_picture_import(FoveaPicture *picture, const FoveaPicture *from,
                              const FoveaFormat *format, int planes, const char *role,
                              FoveaError *error)
{
    *picture = (FoveaPicture)FOVEA_PICTURE_INIT;
    if (!from || !fv_copy_struct(picture, from, LEAST_PICTURE_SIZE))
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "the %s picture is NULL, or did not start from FOVEA_PICTURE_INIT", role);
    TRY(fv_format_check(&picture->format, error));
    if ((unsigned)picture->memory > FOVEA_MEMORY_DEVICE ||
        (unsigned)picture->packing > FOVEA_PACKING_SEMI_PLANAR)
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "the %s picture has an unknown memory or packing",
                       role);

    if (format && memcmp(&picture->format, format, sizeof(*format)) != 0)
        return fv_fail(error, FOVEA_ERR_DATA, "the %s picture is %s, not %s", role,
                       fv_describe_format(&picture->format).text, fv_describe_format(format).text);
    for (int plane = 0; plane < planes; plane++)
        if (!is_readable(picture, plane))
            return fv_fail(error, FOVEA_ERR_ARGUMENT,
                           "plane %d of the %s picture is missing or misaligned, or its stride is "
                           "shorter than a row",
                           plane, role);
    return FOVEA_OK;
}

FoveaStatus fv_picture_transfer(Device *device, const FoveaPicture *to, const FoveaPicture *from,
                                int planes, FoveaError *error)
{
    assert(to->packing == from->packing && to->memory != from->memory);
    if (from->memory == FOVEA_MEMORY_DEVICE && from->fence)
        TRY(fv_device_wait(device, from->fence, error));
    for (int plane = 0; plane < planes; plane++)
        TRY(fv_device_copy(device, (Rows){to->memory, to->data[plane], to->stride[plane]},
                           (Rows){from->memory, from->data[plane], from->stride[plane]},
                           fv_picture_row_size(to, plane), fovea_plane_height(&to->format, plane),
                           error));
    return FOVEA_OK;
}

static void *row_of(const FoveaPicture *picture, int plane, int y)
{
    return (uint8_t *)picture->data[plane] + y * picture->stride[plane];
}

bool fv_picture_exceeds_depth(const FoveaPicture *picture, int planes)
{
    const FoveaFormat *format = &picture->format;
    if (format->depth == 8 || format->depth == 16)
        return false;

    /* Independent vectors, so that the loop is bound by loads and not by the chain of ORs. */
    enum { RUN = 64 };
    uint16_t bits[RUN] = {0};
    for (int plane = 0; plane < planes; plane++) {
        const int width = fovea_plane_width(format, plane);
        const int height = fovea_plane_height(format, plane);
        for (int y = 0; y < height; y++) {
            const uint16_t *restrict row = row_of(picture, plane, y);
            int x = 0;
            for (; x + RUN <= width; x += RUN)
                for (int i = 0; i < RUN; i++)
                    bits[i] |= row[x + i];
            for (; x < width; x++)
                bits[0] |= row[x];
        }
    }
    for (int i = 1; i < RUN; i++)
        bits[0] |= bits[i];
    return bits[0] >> format->depth;
}

/* `step` is a constant: 2 picks every other sample. */
ALWAYS_INLINE void normalise_row(void *to, const void *from, int width, int step, int depth,
                                 int shift)
{
    const int peak = (1 << depth) - 1;
    if (depth == 8) {
        for (int x = 0; x < width; x++)
            ((uint8_t *)to)[x] = ((const uint8_t *)from)[x * step];
        return;
    }
    for (int x = 0; x < width; x++) {
        const int value = ((const uint16_t *)from)[x * step] >> shift;
        ((uint16_t *)to)[x] = (uint16_t)(value < peak ? value : peak);
    }
}

void fv_picture_normalise(const FoveaPicture *to, const FoveaPicture *from, int planes)
{
    const FoveaFormat *format = &from->format;
    const bool semi_planar = from->packing == FOVEA_PACKING_SEMI_PLANAR;
    const int shift = semi_planar ? 16 - format->depth : 0;

    for (int plane = 0; plane < planes; plane++) {
        const int width = fovea_plane_width(format, plane);
        for (int y = 0; y < fovea_plane_height(format, plane); y++) {
            void *row = row_of(to, plane, y);
            if (semi_planar && plane) {
                const uint8_t *pairs = row_of(from, 1, y);
                normalise_row(row, pairs + (plane - 1) * sample_size(format), width, 2,
                              format->depth, shift);
            } else {
                normalise_row(row, row_of(from, plane, y), width, 1, format->depth, shift);
            }
        }
    }
}

Image fv_picture_image(const FoveaPicture *picture)
{
    Image image;
    for (int plane = 0; plane < 3; plane++)
        image.plane[plane] = (Plane){picture->data[plane], picture->stride[plane]};
    return image;
}
