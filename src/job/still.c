/* Reading a scored frame again, for people to look at. */
#include "fovea/log.h"
#include "job/job.h"
#include "util/plane.h"

/* On the scale of 8 bits. */
static float plane_sample(const FoveaPicture *picture, int plane, int x, int y)
{
    const uint8_t *row = (const uint8_t *)picture->data[plane] + y * picture->stride[plane];
    const int depth = picture->format.depth;
    return (float)sample_at(row, x, depth > 8) / (float)(1 << (depth - 8));
}

static uint8_t to_byte(float value)
{
    return (uint8_t)iclip((int)(value + 0.5f), 0, 255);
}

/* `red` and `blue` are those primaries' shares of luma. */
static void to_rgb(const FoveaPicture *picture, float red, float blue, bool full_range,
                   uint8_t *rgb, ptrdiff_t stride)
{
    const FoveaFormat *format = &picture->format;
    const bool grey = format->layout == FOVEA_LAYOUT_400;
    const int shift_x = chroma_shift_x(format), shift_y = chroma_shift_y(format);
    const float black = full_range ? 0 : 16, luma_gain = full_range ? 1 : 255.f / 219;
    const float chroma_gain = full_range ? 2 : 2 * 255.f / 224;
    for (int y = 0; y < format->height; y++, rgb += stride) {
        for (int x = 0; x < format->width; x++) {
            const float luma = (plane_sample(picture, 0, x, y) - black) * luma_gain;
            const float cb = grey ? 0 : plane_sample(picture, 1, x >> shift_x, y >> shift_y) - 128;
            const float cr = grey ? 0 : plane_sample(picture, 2, x >> shift_x, y >> shift_y) - 128;
            const float r = luma + cr * chroma_gain * (1 - red);
            const float b = luma + cb * chroma_gain * (1 - blue);
            rgb[3 * x] = to_byte(r);
            rgb[3 * x + 1] = to_byte((luma - red * r - blue * b) / (1 - red - blue));
            rgb[3 * x + 2] = to_byte(b);
        }
    }
}

/* As players do, an untagged matrix is taken from the size. */
static void paint(const FoveaJob *job, const Encode *encode, const Frame *frame, uint8_t *rgb,
                  ptrdiff_t stride)
{
    const Traits *sides[] = {&frame->traits, &job->reference.input.reader.traits,
                             &encode->input.reader.traits};
    int matrix = MATRIX_UNTAGGED;
    for (int i = 0; i < COUNT(sides) && !matrix; i++)
        matrix = sides[i]->rgb ? encode->recipe.matrix : matrix_of(sides[i]);
    if (!matrix)
        matrix = job->reference.input.reader.info.format.height > 576 ? MATRIX_BT709 : MATRIX_BT601;
    const FoveaPicture *picture = &frame->forms->picture;
    const bool full_range = encode->recipe.full_range;
    if (matrix == MATRIX_BT601)
        to_rgb(picture, 0.299f, 0.114f, full_range, rgb, stride);
    else if (matrix == MATRIX_BT2020)
        to_rgb(picture, 0.2627f, 0.0593f, full_range, rgb, stride);
    else
        to_rgb(picture, 0.2126f, 0.0722f, full_range, rgb, stride);
}

FoveaStatus fovea_job_input_still(FoveaJob *job, int encode, FoveaSide side, int64_t frame,
                                  double time, uint8_t *rgb, ptrdiff_t stride, FoveaError *error)
{
    if (!fovea_job_encode(job, encode) || (unsigned)side > FOVEA_SIDE_DISTORTED || !rgb ||
        frame < 0)
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "a still needs a frame of one of the inputs");
    if (job->encodes[encode].rejected)
        return fovea_job_status(job, encode, error);
    Input *input = input_of(job, &job->encodes[encode], side);
    const Recipe *recipe = recipe_of(job, &job->encodes[encode], side);
    Frame *found;
    TRY(fv_reread(input, recipe, (Stamp){frame, time}, true, &found, error));
    paint(job, &job->encodes[encode], found, rgb, stride);
    fv_frame_release(found);
    return FOVEA_OK;
}

FoveaStatus fovea_job_still(FoveaJob *job, int encode, int64_t frame, FoveaSide side, uint8_t *rgb,
                            ptrdiff_t stride, FoveaError *error)
{
    Stamp sides[2];
    if (!fovea_job_encode(job, encode) || (unsigned)side > FOVEA_SIDE_DISTORTED || !rgb ||
        !fv_history_find(&job->encodes[encode].history, frame, sides))
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "a still needs a frame that was scored");
    return fovea_job_input_still(job, encode, side, sides[side].index, sides[side].time, rgb,
                                 stride, error);
}
