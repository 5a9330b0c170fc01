/* Changing a plane's depth and range. */
#include "ops/plane/plane.h"

enum { PARAM_FROM_DEPTH, PARAM_FROM_FULL, PARAM_TO_DEPTH, PARAM_TO_FULL, PARAM_CHROMA };

/* A sample is zero + value * span, where luma's value is 0 to 1 and chroma's -0.5 to 0.5. */
typedef struct Levels {
    float zero, span;
} Levels;

/* The levels of samples that were coded at `depth`, and have since been shifted up to
 * `stored_depth`. */
static Levels levels_of(int depth, int stored_depth, bool full_range, bool chroma)
{
    const float unit = (float)(1 << (stored_depth - 8));
    if (full_range) {
        const int span = ((1 << depth) - 1) << (stored_depth - depth);
        return (Levels){chroma ? 128 * unit : 0, (float)span};
    }
    if (chroma)
        return (Levels){128 * unit, 224 * unit};
    return (Levels){16 * unit, 219 * unit};
}

static LevelsArgs mapping_of(const StepRequest *request)
{
    const int *params = request->params;
    const int depth = params[PARAM_TO_DEPTH];
    const Levels from = levels_of(params[PARAM_FROM_DEPTH], request->format.depth,
                                  params[PARAM_FROM_FULL], params[PARAM_CHROMA]);
    const Levels to = levels_of(depth, depth, params[PARAM_TO_FULL], params[PARAM_CHROMA]);
    LevelsArgs args = {.wide_input = request->format.depth > 8, .peak = UINT16_MAX};
    args.gain = to.span / from.span;
    args.offset = to.zero - from.zero * args.gain + 0.5f;
    if (params[PARAM_FROM_FULL] || params[PARAM_TO_FULL])
        args.peak = (1 << depth) - 1;
    return args;
}

static FoveaStatus init(Step *step, unsigned cpu_flags, FoveaError *error)
{
    (void)cpu_flags;
    (void)error;
    const StepRequest *request = &step->request;
    assert(request->params[PARAM_TO_DEPTH] >= request->format.depth);
    fv_step_output_plane(step, request->format.width, request->format.height,
                         request->params[PARAM_TO_DEPTH]);
    return FOVEA_OK;
}

ALWAYS_INLINE void map_rows(const Step *step, const Plane *input, uint8_t *output, bool wide_input,
                            bool wide_output)
{
    const LevelsArgs args = mapping_of(&step->request);
    const int width = step->request.format.width;
    for (int y = 0; y < step->rows; y++) {
        const void *restrict in = plane_row(input, y);
        void *restrict out = output + y * step->pitch;
        for (int x = 0; x < width; x++) {
            const int sample = sample_at(in, x, wide_input);
            set_sample(out, x, map_level(sample, args.gain, args.offset, args.peak), wide_output);
        }
    }
}

static void run(const Step *step, const Image *input, void *output, void *scratch)
{
    (void)scratch;
    if (step->request.format.depth > 8)
        map_rows(step, input->plane, output, true, true);
    else if (step->request.params[PARAM_TO_DEPTH] > 8)
        map_rows(step, input->plane, output, false, true);
    else
        map_rows(step, input->plane, output, false, false);
}

static void launch(const Step *step, const int strides[3], StepLaunch *described)
{
    const StepRequest *request = &step->request;
    LevelsArgs args = mapping_of(request);
    args.grid = fv_word_grid(step, request->format.width, request->params[PARAM_TO_DEPTH]);
    args.stride = strides[0];
    *described = (StepLaunch){"plane_levels", WORD_GROUP, word_groups(args.grid), step->rows};
    SET_STEP_ARGS(described, args);
}

static const Operation operation = {
    .name = "levels",
    .init = init,
    .run = run,
    .module = "plane",
    .launch = launch,
};

StepRequest fv_levels_request(FoveaFormat format, Coding from, Coding to, bool chroma)
{
    return (StepRequest){&operation, format,
                         .params = {from.depth, from.full_range, to.depth, to.full_range, chroma}};
}

bool fv_levels_differ(const StepRequest *request)
{
    return mapping_of(request).gain != 1;
}
