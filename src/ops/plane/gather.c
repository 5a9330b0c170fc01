/* The operation that unpacks and orients a plane. Both only copy samples from other positions. */
#include "ops/plane/plane.h"

enum { PARAM_STEP, PARAM_SHIFT, PARAM_TRANSPOSE, PARAM_FLIP_X, PARAM_FLIP_Y };

/* The output's size, and where each of its samples lies in the input. It is GatherArgs for a host
 * plane, whose offsets may exceed 32 bits. */
typedef struct Walk {
    int width, height;
    ptrdiff_t start, step_x, step_y;
} Walk;

static Walk walk_of(const StepRequest *request, ptrdiff_t stride)
{
    const FoveaFormat *format = &request->format;
    const ptrdiff_t along_row = (ptrdiff_t)request->params[PARAM_STEP] * sample_size(format);
    Walk walk = {format->width, format->height, 0, along_row, stride};
    if (request->params[PARAM_TRANSPOSE])
        walk = (Walk){format->height, format->width, 0, stride, along_row};
    if (request->params[PARAM_FLIP_X]) {
        walk.start += (walk.width - 1) * walk.step_x;
        walk.step_x = -walk.step_x;
    }
    if (request->params[PARAM_FLIP_Y]) {
        walk.start += (walk.height - 1) * walk.step_y;
        walk.step_y = -walk.step_y;
    }
    return walk;
}

static FoveaStatus init(Step *step, unsigned cpu_flags, FoveaError *error)
{
    (void)cpu_flags;
    (void)error;
    const Walk walk = walk_of(&step->request, 0);
    fv_step_output_plane(step, walk.width, walk.height, step->request.format.depth);
    return FOVEA_OK;
}

/* Works in squares, so that a transposition reads each cache line only once. */
ALWAYS_INLINE void gather(const Step *step, Walk walk, const uint8_t *input, uint8_t *output,
                          bool wide)
{
    enum { SIDE = 64 };
    const int shift = step->request.params[PARAM_SHIFT];
    for (int top = 0; top < walk.height; top += SIDE) {
        for (int left = 0; left < walk.width; left += SIDE) {
            const int right = imin(left + SIDE, walk.width);
            for (int y = top; y < imin(top + SIDE, walk.height); y++) {
                uint8_t *row = output + y * step->pitch;
                const uint8_t *line = input + walk.start + y * walk.step_y;
                for (int x = left; x < right; x++)
                    set_sample(row, x, read_sample(line + x * walk.step_x, wide) >> shift, wide);
            }
        }
    }
}

static void run(const Step *step, const Image *input, void *output, void *scratch)
{
    (void)scratch;
    const Walk walk = walk_of(&step->request, input->plane[0].stride);
    if (step->request.format.depth > 8)
        gather(step, walk, input->plane[0].data, output, true);
    else
        gather(step, walk, input->plane[0].data, output, false);
}

static void launch(const Step *step, const int strides[3], StepLaunch *described)
{
    const Walk walk = walk_of(&step->request, strides[0]);
    const GatherArgs args = {fv_word_grid(step, walk.width, step->request.format.depth),
                             (int)walk.start, (int)walk.step_x, (int)walk.step_y,
                             step->request.params[PARAM_SHIFT]};
    *described = (StepLaunch){"plane_gather", WORD_GROUP, word_groups(args.grid), walk.height};
    SET_STEP_ARGS(described, args);
}

static const Operation operation = {
    .name = "gather",
    .init = init,
    .run = run,
    .module = "plane",
    .launch = launch,
};

StepRequest fv_unpack_request(FoveaFormat format, int step, int shift)
{
    return (StepRequest){&operation, format,
                         .params = {[PARAM_STEP] = step, [PARAM_SHIFT] = shift}};
}

StepRequest fv_orient_request(FoveaFormat format, bool transpose, bool flip_x, bool flip_y)
{
    StepRequest request = fv_unpack_request(format, 1, 0);
    request.params[PARAM_TRANSPOSE] = transpose;
    request.params[PARAM_FLIP_X] = flip_x;
    request.params[PARAM_FLIP_Y] = flip_y;
    return request;
}
