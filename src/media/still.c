/* Reading a scored frame again, for people to look at. */
#include <string.h>

#include "media/job.h"

static float sample_at(const FoveaPicture *picture, int plane, int x, int y)
{
    const uint8_t *row = (const uint8_t *)picture->data[plane] + y * picture->stride[plane];
    const int depth = picture->format.depth;
    return depth > 8 ? (float)((const uint16_t *)row)[x] / (float)(1 << (depth - 8)) : row[x];
}

static uint8_t to_byte(float value)
{
    return (uint8_t)(value < 0 ? 0 : value > 255 ? 255 : value + 0.5f);
}

/* `red` and `blue` are those primaries' shares of luma. */
static void to_rgb(const FoveaPicture *picture, float red, float blue, bool full_range,
                   uint8_t *rgb, ptrdiff_t stride)
{
    const FoveaFormat *format = &picture->format;
    const bool grey = format->layout == FOVEA_LAYOUT_400;
    const int shift_x = format->layout != FOVEA_LAYOUT_444;
    const int shift_y = format->layout == FOVEA_LAYOUT_420;
    const float black = full_range ? 0 : 16, luma_gain = full_range ? 1 : 255.f / 219;
    const float chroma_gain = full_range ? 2 : 2 * 255.f / 224;
    for (int y = 0; y < format->height; y++, rgb += stride) {
        for (int x = 0; x < format->width; x++) {
            const float luma = (sample_at(picture, 0, x, y) - black) * luma_gain;
            const float cb = grey ? 0 : sample_at(picture, 1, x >> shift_x, y >> shift_y) - 128;
            const float cr = grey ? 0 : sample_at(picture, 2, x >> shift_x, y >> shift_y) - 128;
            const float r = luma + cr * chroma_gain * (1 - red);
            const float b = luma + cb * chroma_gain * (1 - blue);
            rgb[3 * x] = to_byte(r);
            rgb[3 * x + 1] = to_byte((luma - red * r - blue * b) / (1 - red - blue));
            rgb[3 * x + 2] = to_byte(b);
        }
    }
}

static FoveaStatus read_again(Reader *reader, const Reader *first, Stamp stamp,
                              const FoveaPicture *picture, FoveaError *error)
{
    const FoveaInput input = {sizeof(input), first->info.path, first->info.format, stamp.index};
    TRY(fv_stream_open(&reader->stream, input.path, first->stream.stop, error));
    TRY(fv_reader_open(reader, &input, error));
    FrameLocation frame;
    const FoveaStatus status = fv_reader_locate(reader, &frame, error);
    TRY(status);
    if (status == FOVEA_END || memcmp(&reader->info.format, &input.raw_format, sizeof(FoveaFormat)))
        return fv_fail(error, FOVEA_ERR_DATA, "%s: has changed since it was scored", input.path);
    return fv_reader_read(reader, &frame, picture, error);
}

FoveaStatus fovea_job_still(FoveaJob *job, int encode, int64_t frame, FoveaSide side, uint8_t *rgb,
                            ptrdiff_t stride, FoveaError *error)
{
    Stamp sides[2];
    if (!fovea_job_encode(job, encode) || (unsigned)side > FOVEA_SIDE_DISTORTED || !rgb ||
        !fv_history_find(&job->tracks[1 + encode].history, frame, sides))
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "a still needs a frame that was scored");
    const Reader *first = &job->tracks[side == FOVEA_SIDE_REFERENCE ? 0 : 1 + encode].reader;
    if (!first->stream.seekable || strcmp(first->info.path, "-") == 0)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED, "%s: cannot be read twice",
                       first->stream.name);

    FoveaPicture picture = {.format = job->format};
    const size_t plane_bytes = 2 * (size_t)job->format.width * (size_t)job->format.height;
    uint8_t *samples = malloc(3 * plane_bytes);
    if (!samples)
        return fv_no_memory(error);
    for (int p = 0; p < 3; p++) {
        picture.data[p] = samples + p * plane_bytes;
        picture.stride[p] = fovea_plane_width(&job->format, p) * (job->format.depth > 8 ? 2 : 1);
    }
    Reader reader = {0};
    const FoveaStatus status = read_again(&reader, first, sides[side], &picture, error);
    if (status == FOVEA_OK)
        to_rgb(&picture, 0.2126f, 0.0722f, false, rgb, stride);
    fv_reader_close(&reader);
    free(samples);
    return status;
}
