/* Sets up the conversion from samples to light, and wraps it as an operation. */
#include "ops/colour/colour.h"

#include <assert.h>
#include <string.h>

static ChromaTaps chroma_taps(bool centred)
{
    return centred ? (ChromaTaps){0.25f, 0.25f} : (ChromaTaps){0, 0.5f};
}

static void set_levels(ColourArgs *args, const ColourRecipe *recipe, int depth)
{
    static const double weights[][2] = {
        [CODING_BT601] = {0.299, 0.114},
        [CODING_BT709] = {0.2126, 0.0722},
        [CODING_BT2020] = {0.2627, 0.0593},
        [CODING_RGB] = {0, 0},
    };
    const double kr = weights[recipe->space.matrix][0], kb = weights[recipe->space.matrix][1];
    const double kg = 1 - kr - kb;
    const bool full = recipe->space.range == FOVEA_RANGE_FULL;
    const int step = 1 << (depth - 8), top = (1 << depth) - 1;
    const int black = full ? 0 : 16 * step;
    const int luma_span = full ? top : 219 * step, chroma_span = full ? top : 224 * step;

    args->black = (float)black;
    args->luma_unit = 1.0f / (float)luma_span;
    args->chroma_zero = (float)(128 * step);
    if (recipe->bicubic) {
        args->luma_high = args->chroma_limit = (float)top;
    } else {
        args->luma_low = (float)black;
        args->luma_high = (float)(black + luma_span);
        args->chroma_limit = (float)chroma_span / 2;
    }
    args->red_cr = (float)(2 * (1 - kr) / chroma_span);
    args->blue_cb = (float)(2 * (1 - kb) / chroma_span);
    args->green_cr = (float)(2 * kr * (1 - kr) / kg / chroma_span);
    args->green_cb = (float)(2 * kb * (1 - kb) / kg / chroma_span);
}

FoveaStatus fv_colour_args(ColourArgs *args, const ColourRecipe *recipe, const FoveaFormat *format,
                           FoveaError *error)
{
    const int shift_x = chroma_shift_x(format), shift_y = chroma_shift_y(format);
    *args = (ColourArgs){
        .width = format->width,
        .height = format->height,
        .wide = format->depth > 8,
        .chroma_width = (format->width + shift_x) >> shift_x,
        .chroma_height = (format->height + shift_y) >> shift_y,
        .shift_x = shift_x,
        .shift_y = shift_y,
        .grey = format->layout == FOVEA_LAYOUT_400,
        .rgb = recipe->space.matrix == CODING_RGB,
        .bicubic = recipe->bicubic,
        .across = chroma_taps(recipe->space.siting == FOVEA_SITING_CENTRE),
        .down = chroma_taps(recipe->space.siting != FOVEA_SITING_TOP_LEFT),
        .light = recipe->light,
    };
    set_levels(args, recipe, format->depth);
    if (args->rgb && shift_x)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED,
                       "matrix=rgb needs three planes of one size, and these are subsampled");
    return FOVEA_OK;
}

void fv_colour_row(const ColourDsp *dsp, const ColourArgs *args, const Image *image, int y,
                   float *const rows[3])
{
    assert(y >= 0 && y < args->height);
    dsp->signal(args, image, y, rows);
    dsp->light(&args->light, rows, args->width);
    const int padding = colour_row_length(args->width) - args->width;
    for (int i = 0; i < 3 && padding; i++)
        memset(rows[i] + args->width, 0, (size_t)padding * sizeof(float));
}

void fv_colour_plan_planes(Plan *plan, Side side, ColourArgs *args, Buffer buffers[3])
{
    args->luma_stride = fv_plan_pitch(plan, 0);
    args->chroma_stride = args->grey ? 0 : fv_plan_pitch(plan, 1);
    for (int plane = 0; plane < 3; plane++)
        buffers[plane] = plane && args->grey ? NO_BUFFER : fv_plan_plane(plan, side, plane, 0);
}

typedef struct ColourState {
    ColourArgs args;
    ColourDsp dsp;
} ColourState;

static FoveaStatus init(Step *step, unsigned cpu_flags, FoveaError *error)
{
    ColourState *state = step->state;
    ColourRecipe recipe;
    memcpy(&recipe, step->request.params, sizeof(recipe));
    TRY(fv_colour_args(&state->args, &recipe, &step->request.format, error));
    INIT_REAL(cpu_flags, fv_colour_init, &state->dsp);
    step->planes = state->args.grey ? 1 : 3;
    step->pitch = (size_t)colour_row_length(state->args.width) * sizeof(float);
    step->rows = 3 * state->args.height;
    return FOVEA_OK;
}

static void run(const Step *step, const Image *input, void *output, void *scratch)
{
    (void)scratch;
    const ColourState *state = step->state;
    const size_t length = step->pitch / sizeof(float), plane = length * (size_t)state->args.height;
    float *row = output;
    for (int y = 0; y < state->args.height; y++, row += length)
        fv_colour_row(&state->dsp, &state->args, input, y,
                      (float *const[]){row, row + plane, row + 2 * plane});
}

static void launch(const Step *step, const int strides[3], StepLaunch *launch)
{
    ColourArgs args = ((const ColourState *)step->state)->args;
    args.luma_stride = strides[0];
    args.chroma_stride = strides[1];
    *launch = (StepLaunch){
        .kernel = args.grey ? "colour_convert_grey" : "colour_convert",
        .group_size = COLOUR_GROUP,
        .groups_x = ceil_div(args.width, COLOUR_TILE_WIDTH),
        .groups_y = ceil_div(args.height, COLOUR_TILE_HEIGHT),
    };
    SET_STEP_ARGS(launch, args);
}

StepRequest fv_colour_step(const ColourRecipe *recipe)
{
    static const Operation operation = {"colour", sizeof(ColourState), init, run, "colour", launch};
    StepRequest request = {&operation};
    STATIC_ASSERT(sizeof(*recipe) <= sizeof(request.params), "a recipe fits a request");
    memcpy(request.params, recipe, sizeof(*recipe));
    return request;
}
