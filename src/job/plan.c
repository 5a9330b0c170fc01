/* Deciding how the inputs are conformed. Each encode is planned with the reference alone, so that
 * it is scored as it would be in a run of its own. */
#include <math.h>
#include <string.h>

#include "input/tag_names.h"
#include "job/job.h"
#include "util/text.h"

static FoveaStatus check_same_format(const Input *reference, const Encode *encode, bool match_depth,
                                     FoveaError *error)
{
    const FoveaFormat *wanted = &reference->reader.info.format;
    const FoveaFormat *found = &encode->input.reader.info.format;
    if (found->width == wanted->width && found->height == wanted->height &&
        found->layout == wanted->layout && (found->depth == wanted->depth || match_depth))
        return FOVEA_OK;
    return fv_fail(error, FOVEA_ERR_DATA, "the formats differ: %s is %s, but %s is %s",
                   name_of(reference), fv_describe_format(wanted).text, encode_name(encode),
                   fv_describe_format(found).text);
}

static FoveaStatus check_dynamic_range(const Input *reference, const Encode *encode,
                                       FoveaError *error)
{
    static const char *const transfers[] = {"untagged", "SDR", "HDR (PQ)", "HDR (HLG)"};
    const Traits *ours = &reference->reader.traits, *theirs = &encode->input.reader.traits;
    if (!dynamic_ranges_differ(ours, theirs))
        return FOVEA_OK;
    return fv_fail(error, FOVEA_ERR_DATA,
                   "%s is %s, but %s is %s; convert one of them first, since their samples "
                   "cannot be compared",
                   name_of(reference), transfers[dynamic_range(ours)], encode_name(encode),
                   transfers[dynamic_range(theirs)]);
}

/* `fallback` is the crop to take if the input was given none. */
static FoveaStatus frame_input(FoveaCrop fallback, Survey *survey, FramedInput *side,
                               FoveaError *error)
{
    const FoveaCrop given = survey->input->reader.input.crop;
    const FoveaCrop crop = given.width ? given : fallback;
    const Traits *traits = &survey->input->reader.traits;
    const FoveaCrop all = whole_picture(traits);
    *side = (FramedInput){traits, crop.width ? crop : all, crop.width != 0, survey};
    if (crop.width && (crop.width < 1 || crop.height < 1 || crop.x < 0 || crop.y < 0 ||
                       crop.width > all.width - crop.x || crop.height > all.height - crop.y))
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "%s: the crop %d:%d:%d:%d is not within %dx%d",
                       name_of(survey->input), crop.width, crop.height, crop.x, crop.y, all.width,
                       all.height);
    return FOVEA_OK;
}

static FoveaStatus choose_framing(const FoveaJobParams *params, Survey *reference, Encode *encode,
                                  FoveaError *error)
{
    Survey own = {&encode->input};
    FramedInput sides[2];
    TRY(frame_input(params->crop, reference, &sides[0], error));
    TRY(frame_input((FoveaCrop){0}, &own, &sides[1], error));
    fv_apply_container_crops(sides);
    encode->framing = (Framing){{sides[0].bounds, sides[1].bounds}, .may_stretch = params->stretch};
    if (params->auto_crop) {
        const FoveaStatus status = fv_auto_crop(sides, &encode->framing, error);
        fv_survey_close(&own);
        TRY(status);
    }
    const FoveaCrop *crops = encode->framing.crops;
    if (params->stretch || fv_shapes_agree(sides[0].traits, crops[0], sides[1].traits, crops[1]))
        return FOVEA_OK;
    return fv_fail(error, FOVEA_ERR_DATA,
                   "the shapes differ: %s is %dx%d (%.3f:1), but %s is %dx%d (%.3f:1). If one has "
                   "bars or was cropped, use --crop auto, --crop-ref or --crop-dis; if the whole "
                   "picture was resized, use --stretch",
                   name_of(reference->input), crops[0].width, crops[0].height,
                   shape_of(sides[0].traits, crops[0]), encode_name(encode), crops[1].width,
                   crops[1].height, shape_of(sides[1].traits, crops[1]));
}

/* Scales an extent of one axis from a length of `from` to one of `to`, and rounds it inwards to
 * even places. */
static void scale_extent(int from, int to, int *start, int *size)
{
    const int end = *start + *size == from ? to : (int)((int64_t)(*start + *size) * to / from) & ~1;
    *start = (int)fmin(2 * ceil((double)*start * to / from / 2), (to - 1) & ~1);
    *size = end > *start ? end - *start : 1;
}

/* Sets the size of the recipe's format, and its canvas. Bars that both inputs have go only after
 * scaling, because their edges may lie between two rows of the encode. */
static FoveaStatus choose_size(const Input *reference, const FoveaJobParams *params,
                               const Framing *framing, Recipe *recipe, FoveaError *error)
{
    const FoveaCrop crop = framing->crops[FOVEA_SIDE_REFERENCE];
    FoveaCrop size = {crop.width, crop.height};
    if (params->width)
        size = (FoveaCrop){params->width, params->height};
    const Traits untagged = {0};
    if (!params->stretch && !fv_shapes_agree(&reference->reader.traits, crop, &untagged, size))
        return fv_fail(error, FOVEA_ERR_DATA,
                       "%s: %dx%d would be stretched at %dx%d; choose a size of its shape, or use "
                       "--crop or --stretch",
                       name_of(reference), crop.width, crop.height, size.width, size.height);
    FoveaCrop kept = framing->between_bars;
    if (kept.width) {
        scale_extent(crop.width, size.width, &kept.x, &kept.width);
        scale_extent(crop.height, size.height, &kept.y, &kept.height);
        recipe->canvas = (FoveaCrop){size.width, size.height, kept.x, kept.y};
        size = kept;
    }
    recipe->format.width = size.width;
    recipe->format.height = size.height;
    return FOVEA_OK;
}

static int fullness(FoveaLayout layout)
{
    return layout == FOVEA_LAYOUT_400 ? -1 : (int)layout;
}

/* RGB takes the matrix of the other side. FFmpeg encodes RGB as BT.601 when it writes no tag. */
static int matrix_for_rgb(const Traits *reference, const Traits *encode)
{
    if (reference->rgb && encode->rgb)
        return MATRIX_BT709;
    const int matrix = matrix_of(reference->rgb ? encode : reference);
    return matrix == MATRIX_BT709 || matrix == MATRIX_BT2020 ? matrix : MATRIX_BT601;
}

void fv_describe_reference(const FoveaJob *job, Encode *encode)
{
    encode->reference_info = job->reference.input.reader.info;
    encode->reference_info.steps = encode->steps[FOVEA_SIDE_REFERENCE].list;
    encode->reference_info.step_count = encode->steps[FOVEA_SIDE_REFERENCE].count;
}

/* Completes one side's copy of the recipe that both share. */
static FoveaStatus plan_side(FoveaJob *job, Encode *encode, FoveaSide side, Recipe *recipe,
                             FoveaError *error)
{
    const Input *input = input_of(job, encode, side);
    const Traits *traits = &input->reader.traits;
    const FoveaCrop part = encode->framing.crops[side];
    if (!same_size(part, whole_picture(traits)))
        recipe->crop = part;
    fv_list_steps(&input->reader, recipe, &encode->steps[side]);

    const FoveaFormat to = scaled_format(recipe);
    const FoveaLayout layout = traits->format.layout;
    const bool scaled = part.width != to.width || part.height != to.height ||
                        (layout != to.layout && layout != FOVEA_LAYOUT_400);
    FoveaError reason;
    recipe->plugin = input->reader.plugin;
    if (scaled && fv_needs_libswscale(recipe) && !recipe->plugin &&
        fv_plugin_load(&recipe->plugin, &reason) < 0)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED, "%s: must be scaled to %s, but %s",
                       name_of(input), fv_describe_format(&to).text, reason.message);
    return FOVEA_OK;
}

/* Encodes that need the same of the reference share one form of it. */
static FoveaStatus find_form(Reference *reference, const Recipe *recipe, int *form,
                             FoveaError *error)
{
    for (*form = 0; *form < reference->form_count; ++*form) {
        const Recipe *known = &reference->forms[*form];
        if (same_format(&known->format, &recipe->format) && known->matrix == recipe->matrix &&
            same_crop(known->crop, recipe->crop) && same_crop(known->canvas, recipe->canvas))
            return FOVEA_OK;
    }
    if (reference->form_count == MAX_FORMS)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED,
                       "%s: the encodes need it in more than %d crops and formats; score them in "
                       "several runs",
                       name_of(&reference->input), MAX_FORMS);
    reference->forms[reference->form_count++] = *recipe;
    return FOVEA_OK;
}

static FoveaStatus plan_encode(FoveaJob *job, const FoveaJobParams *params, Survey *survey,
                               Encode *encode, FoveaError *error)
{
    const Input *reference = &job->reference.input;
    const Traits *ours = &reference->reader.traits, *theirs = &encode->input.reader.traits;
    Recipe *recipe = &encode->recipe;
    recipe->format = ours->format;
    recipe->full_range = is_full_range_yuv(ours);
    if (theirs->format.depth > recipe->format.depth)
        recipe->format.depth = theirs->format.depth;
    if (fullness(theirs->format.layout) > fullness(recipe->format.layout))
        recipe->format.layout = theirs->format.layout;
    if (job->as_is) {
        TRY(check_same_format(reference, encode, params->match_depth, error));
        encode->framing = (Framing){{whole_picture(ours), whole_picture(theirs)}};
    } else {
        TRY(check_dynamic_range(reference, encode, error));
        TRY(choose_framing(params, survey, encode, error));
        TRY(choose_size(reference, params, &encode->framing, recipe, error));
    }

    Recipe form = *recipe;
    TRY(plan_side(job, encode, FOVEA_SIDE_REFERENCE, &form, error));
    TRY(plan_side(job, encode, FOVEA_SIDE_DISTORTED, recipe, error));
    TRY(find_form(&job->reference, &form, &encode->form, error));
    encode->input.reader.info.steps = encode->steps[FOVEA_SIDE_DISTORTED].list;
    encode->input.reader.info.step_count = encode->steps[FOVEA_SIDE_DISTORTED].count;
    return FOVEA_OK;
}

/* The library's own copy of the name, or NULL if there is no such scaler. */
static const char *find_scaler(const char *name)
{
    const char *known;
    for (int i = 0; (known = fovea_scaler_name(i)); i++)
        if (!name || strcmp(known, name) == 0)
            return known;
    return NULL;
}

FoveaStatus fv_plan_conforming(FoveaJob *job, const FoveaJobParams *params, FoveaError *error)
{
    const char *scaler = find_scaler(params->scaler);
    if (!scaler)
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "there is no scaler \"%.80s\"", params->scaler);
    const Traits *reference = &job->reference.input.reader.traits;
    for (int e = 0; e < job->encode_count; e++) { /* before `as_is` drops the tags */
        Encode *encode = &job->encodes[e];
        encode->recipe.matrix = matrix_for_rgb(reference, &encode->input.reader.traits);
        encode->recipe.scaler = scaler;
    }
    for (int i = 0; i < job->input_count; i++) {
        Reader *reader = &job->inputs[i]->reader;
        fv_name_tags(&reader->traits, &reader->info);
        if (job->as_is) {
            reader->traits = without_tags(&reader->traits);
            reader->untagged = true;
        }
    }
    Survey survey = {&job->reference.input};
    FoveaStatus status = FOVEA_OK;
    for (int e = 0; e < job->encode_count && status == FOVEA_OK; e++) {
        Encode *encode = &job->encodes[e];
        if (!encode->rejected) {
            status = plan_encode(job, params, &survey, encode, &encode->error);
            status = fv_reject_on_failure(job, encode, status, error);
        }
        fv_describe_reference(job, encode);
    }
    fv_survey_close(&survey);
    /* Logs state a format for every encode. A rejected one must not seem to differ in that. */
    for (int e = 0; e < job->encode_count; e++)
        if (job->encodes[e].rejected)
            job->encodes[e].recipe.format = job->reference.forms[0].format;
    return status;
}
