/* Applies a recipe to a frame: each plane goes through the operations that it needs, in turn. */
#include "job/conform.h"

#include "ops/plane/plane.h"
#include "ops/scale/scale.h"

/* One plane between two operations, and the buffer that it lies in, if any. */
typedef struct Stage {
    Rows rows;
    FoveaFormat format; /* of this plane alone */
    PoolBuffer **buffer;
} Stage;

static FoveaFormat plane_format(const FoveaFormat *format, int plane)
{
    return (FoveaFormat){fovea_plane_width(format, plane), fovea_plane_height(format, plane),
                         format->depth, FOVEA_LAYOUT_400};
}

static void move_to(Stage *stage, Rows rows, FoveaFormat format, PoolBuffer *buffer)
{
    fv_buffer_release(stage->buffer);
    *stage->buffer = buffer;
    stage->rows = rows;
    stage->format = format;
}

/* Replaces the plane with the output of an operation, which has the format `result`. */
static FoveaStatus apply(Conformer *conformer, Stage *stage, StepRequest request,
                         FoveaFormat result, FoveaError *error)
{
    Rows output = {0};
    PoolBuffer *buffer;
    const FoveaStatus status =
        fv_run_step(&conformer->steps, &request, stage->rows, &output, &buffer, error);
    move_to(stage, output, result, buffer);
    return status;
}

/* Gives the stage a new plane on the host, and `previous` the hold on its old buffer. */
static FoveaStatus start_host_plane(Conformer *conformer, Stage *stage, FoveaFormat format,
                                    PoolBuffer **previous, FoveaError *error)
{
    const size_t stride = align_up((size_t)format.width * sample_size(&format), CACHE_LINE);
    *previous = *stage->buffer;
    TRY(fv_pool_take(conformer->steps.pools[FOVEA_MEMORY_HOST], stride * format.height,
                     stage->buffer, error));
    stage->rows = (Rows){FOVEA_MEMORY_HOST, (*stage->buffer)->data, (ptrdiff_t)stride};
    stage->format = format;
    return FOVEA_OK;
}

static Samples samples_of(const Stage *stage)
{
    assert(stage->rows.memory == FOVEA_MEMORY_HOST);
    return (Samples){stage->rows.data, stage->rows.stride, stage->format.width,
                     stage->format.height, stage->format.depth};
}

static void narrow_to(Stage *stage, FoveaCrop part)
{
    stage->rows.data = (uint8_t *)stage->rows.data + part.y * stage->rows.stride +
                       part.x * sample_size(&stage->format);
    stage->format.width = part.width;
    stage->format.height = part.height;
}

/* The samples of a stored plane that lie under `crop`, which is in upright luma samples. */
static FoveaCrop stored_part(const FoveaFormat *plane, const Traits *traits, FoveaCrop crop)
{
    const Orientation turn = traits->orientation;
    const int width = turn.transpose ? plane->height : plane->width;
    const int height = turn.transpose ? plane->width : plane->height;
    const int shift_x = width < upright_width(traits), shift_y = height < upright_height(traits);
    FoveaCrop part = {(crop.width + shift_x) >> shift_x, (crop.height + shift_y) >> shift_y,
                      crop.x >> shift_x, crop.y >> shift_y};
    if (turn.flip_x)
        part.x = width - part.x - part.width;
    if (turn.flip_y)
        part.y = height - part.y - part.height;
    if (turn.transpose)
        return (FoveaCrop){part.height, part.width, part.y, part.x};
    return part;
}

static FoveaStatus orient(Conformer *conformer, Stage *stage, Orientation turn, FoveaError *error)
{
    if (!turn.transpose && !turn.flip_x && !turn.flip_y)
        return FOVEA_OK;
    FoveaFormat upright = stage->format;
    if (turn.transpose) {
        upright.width = stage->format.height;
        upright.height = stage->format.width;
    }
    return apply(conformer, stage,
                 fv_orient_request(stage->format, turn.transpose, turn.flip_x, turn.flip_y),
                 upright, error);
}

static FoveaStatus scale(Conformer *conformer, const Recipe *recipe, Scaler **scaler, Stage *stage,
                         FoveaFormat to, FoveaError *error)
{
    ScaleMethod method;
    if (stage->format.width == to.width && stage->format.height == to.height)
        return FOVEA_OK;
    if (fv_find_scale_method(recipe->scaler, &method))
        return apply(conformer, stage, fv_scale_request(stage->format, to, method), to, error);

    const Samples from = samples_of(stage);
    PoolBuffer *previous;
    FoveaStatus status = start_host_plane(conformer, stage, to, &previous, error);
    if (status >= 0) {
        const Samples scaled = samples_of(stage);
        status = recipe->plugin->scale(scaler, recipe->scaler, &from, &scaled, error);
    }
    fv_buffer_release(&previous);
    return status;
}

static FoveaStatus map_levels(Conformer *conformer, Stage *stage, const Traits *traits,
                              const Recipe *recipe, bool chroma, FoveaError *error)
{
    const Coding from = {traits->format.depth, is_full_range_yuv(traits)};
    const Coding to = {recipe->format.depth, recipe->full_range};
    const StepRequest request = fv_levels_request(stage->format, from, to, chroma);
    if (!fv_levels_differ(&request))
        return FOVEA_OK;
    FoveaFormat result = stage->format;
    result.depth = to.depth;
    return apply(conformer, stage, request, result, error);
}

/* The chroma of a grey input. */
static FoveaStatus fill_neutral(Conformer *conformer, Stage *stage, FoveaFormat format,
                                FoveaError *error)
{
    PoolBuffer *none;
    TRY(start_host_plane(conformer, stage, format, &none, error));
    const uint16_t neutral = format.depth > 8 ? 1 << (format.depth - 1) : 0x8080;
    for (ptrdiff_t i = 0; i < stage->rows.stride * format.height / 2; i++)
        ((uint16_t *)stage->rows.data)[i] = neutral;
    return FOVEA_OK;
}

/* Turns the three stages into YUV at the recipe's depth and range, and `traits` with them. */
static FoveaStatus convert_rgb(Conformer *conformer, const Recipe *recipe, Scaler **scaler,
                               Stage stages[3], Traits *traits, FoveaError *error)
{
    Samples rgb[3], yuv[3];
    /* libswscale has no YUV of 11, 13 or 15 bits, so those are reached by a shift afterwards. */
    if (recipe->format.depth % 2 == 0)
        traits->format.depth = recipe->format.depth;
    for (int p = 0; p < 3; p++) {
        PoolBuffer *none;
        rgb[p] = samples_of(&stages[p]);
        TRY(start_host_plane(conformer, &stages[p], plane_format(&traits->format, p), &none,
                             error));
        yuv[p] = samples_of(&stages[p]);
    }
    traits->rgb = false;
    traits->colour.range = recipe->full_range ? FOVEA_RANGE_FULL : FOVEA_RANGE_LIMITED;
    return recipe->plugin->rgb_to_yuv(scaler, rgb, yuv, recipe->matrix, recipe->full_range, error);
}

/* The recipe's crop, in a frame whose size may have changed since the first. */
static FoveaCrop crop_in(const Conformer *conformer, FoveaCrop crop, const Traits *traits)
{
    const int width = upright_width(traits), height = upright_height(traits);
    if (!crop.width)
        return (FoveaCrop){width, height};
    const int first_width = upright_width(&conformer->reader->traits);
    const int first_height = upright_height(&conformer->reader->traits);
    return (FoveaCrop){ceil_div(crop.width * width, first_width),
                       ceil_div(crop.height * height, first_height), crop.x * width / first_width,
                       crop.y * height / first_height};
}

static FoveaStatus conform_plane(Conformer *conformer, const Recipe *recipe, Scaler **scaler,
                                 Stage *stage, const Traits *traits, int plane, FoveaError *error)
{
    const FoveaFormat whole = scaled_format(recipe), scaled = plane_format(&whole, plane);
    if (!stage->format.width) {
        TRY(fill_neutral(conformer, stage, scaled, error));
    } else {
        const FoveaCrop crop = crop_in(conformer, recipe->crop, traits);
        narrow_to(stage, stored_part(&stage->format, traits, crop));
        TRY(orient(conformer, stage, traits->orientation, error));
        TRY(scale(conformer, recipe, scaler, stage, scaled, error));
        TRY(map_levels(conformer, stage, traits, recipe, plane > 0, error));
    }
    narrow_to(stage, (FoveaCrop){.x = recipe->canvas.x >> (scaled.width < whole.width),
                                 .y = recipe->canvas.y >> (scaled.height < whole.height)});
    return FOVEA_OK;
}

/* A stream may change its size and range on the way, but nothing that would make scores wrong. */
static FoveaStatus check_change(const Traits *first, const Traits *now, int depth,
                                FoveaError *error)
{
    const bool resized =
        now->format.width != first->format.width || now->format.height != first->format.height;
    if ((resized && !same_aspect(display_aspect(now), display_aspect(first))) ||
        now->format.depth > depth)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED,
                       "the format changes from %s to %s, which would have to be stretched or lose "
                       "depth",
                       fv_describe_format(&first->format).text,
                       fv_describe_format(&now->format).text);
    if (dynamic_ranges_differ(first, now))
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED, "the stream changes between HDR and SDR");
    return FOVEA_OK;
}

static Stage first_stage(const FoveaPicture *source, int plane, PoolBuffer **buffer)
{
    return (Stage){{source->memory, source->data[plane], source->stride[plane]},
                   plane_format(&source->format, plane),
                   buffer};
}

/* R, G and B are each conformed as luma in full range is. */
static FoveaStatus conform_rgb(Conformer *conformer, Frame *frame, int index, FoveaError *error)
{
    if (!frame->traits.rgb)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED,
                       "the stream changes from RGB to YUV; convert it to one of them");
    Form *form = &frame->forms[index];
    Recipe recipe = conformer->recipes[index];
    Traits traits = frame->traits;
    recipe.full_range = true;
    traits.rgb = false;
    traits.colour.range = FOVEA_RANGE_FULL;
    form->rgb = (FoveaPicture){sizeof(FoveaPicture), recipe.format, frame->source.memory};
    for (int p = 0; p < 3; p++) {
        Stage stage = first_stage(&frame->source, p, &form->rgb_buffers[p]);
        TRY(conform_plane(conformer, &recipe, &conformer->scalers[index][SCALER_RGB], &stage,
                          &traits, 0, error));
        form->rgb.data[p] = stage.rows.data;
        form->rgb.stride[p] = stage.rows.stride;
    }
    return FOVEA_OK;
}

/* Makes a plane of a source in NV12 or P010 planar. Their 8-bit luma already is. */
static FoveaStatus unpack(Conformer *conformer, Stage *stage, const FoveaPicture *source, int plane,
                          FoveaError *error)
{
    const int depth = source->format.depth, shift = depth > 8 ? 16 - depth : 0;
    if (source->packing == FOVEA_PACKING_PLANAR || (plane == 0 && !shift))
        return FOVEA_OK;
    if (plane > 0) {
        stage->rows.data = (uint8_t *)source->data[1] + (plane - 1) * sample_size(&source->format);
        stage->rows.stride = source->stride[1];
    }
    return apply(conformer, stage, fv_unpack_request(stage->format, plane > 0 ? 2 : 1, shift),
                 stage->format, error);
}

static FoveaStatus conform_form(Conformer *conformer, Frame *frame, int index, FoveaError *error)
{
    const Recipe *recipe = &conformer->recipes[index];
    const FoveaPicture *source = &frame->source;
    Form *form = &frame->forms[index];
    Scaler **scalers = conformer->scalers[index];
    Traits traits = frame->traits;
    TRY(check_change(&conformer->reader->traits, &traits, recipe->format.depth, error));

    Stage stages[3];
    for (int p = 0; p < 3; p++)
        stages[p] = first_stage(source, p, &form->buffers[p]);
    if (recipe->keeps_rgb && conformer->chroma)
        TRY(conform_rgb(conformer, frame, index, error));
    if (traits.rgb)
        TRY(convert_rgb(conformer, recipe, &scalers[SCALER_TO_YUV], stages, &traits, error));

    form->picture = (FoveaPicture){sizeof(FoveaPicture), recipe->format, source->memory};
    for (int p = 0; p < planes_wanted(conformer, &recipe->format); p++) {
        TRY(unpack(conformer, &stages[p], source, p, error));
        Scaler **scaler = &scalers[p == 0 ? SCALER_LUMA : SCALER_CHROMA];
        TRY(conform_plane(conformer, recipe, scaler, &stages[p], &traits, p, error));
        assert(stages[p].rows.memory == source->memory);
        form->picture.data[p] = stages[p].rows.data;
        form->picture.stride[p] = stages[p].rows.stride;
    }
    return FOVEA_OK;
}

FoveaStatus fv_conform(Conformer *conformer, Frame *frame, FoveaError *error)
{
    bool source_in_use = false;
    for (int f = 0; f < frame->form_count; f++) {
        TRY(conform_form(conformer, frame, f, error));
        const Form *form = &frame->forms[f];
        for (int p = 0; p < 3; p++)
            source_in_use |= (form->picture.data[p] && !form->buffers[p]) ||
                             (form->rgb.data[p] && !form->rgb_buffers[p]);
    }
    if (!source_in_use)
        fovea_picture_release(&frame->source);
    return FOVEA_OK;
}

bool fv_needs_libswscale(const Recipe *recipe)
{
    ScaleMethod method;
    return !fv_find_scale_method(recipe->scaler, &method);
}

void fv_conformer_close(Conformer *conformer)
{
    for (int f = 0; f < conformer->form_count; f++)
        for (int i = 0; i < COUNT(conformer->scalers[f]); i++)
            if (conformer->scalers[f][i])
                conformer->recipes[f].plugin->close_scaler(&conformer->scalers[f][i]);
    fv_step_runner_close(&conformer->steps);
}
