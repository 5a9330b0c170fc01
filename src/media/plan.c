/* Deciding how the inputs are conformed. */
#include <string.h>

#include "media/job.h"
#include "util/text.h"

static FoveaStatus plan_as_is(FoveaJob *job, bool match_depth, FoveaError *error)
{
    const FoveaFormat *wanted = &job->tracks[0].reader.info.format;
    job->format = *wanted;
    for (int t = 0; t < job->track_count; t++) {
        Reader *reader = &job->tracks[t].reader;
        const FoveaFormat *found = &reader->info.format;
        if (found->width != wanted->width || found->height != wanted->height ||
            found->layout != wanted->layout || (found->depth != wanted->depth && !match_depth))
            return fv_fail(error, FOVEA_ERR_DATA, "the formats differ: %s is %s, but %s is %s",
                           name_of(job->tracks), fv_describe_format(wanted).text,
                           reader->stream.name, fv_describe_format(found).text);
        if (found->depth > job->format.depth)
            job->format.depth = found->depth;
        reader->traits = (Traits){*found};
        reader->untagged = true;
    }
    return FOVEA_OK;
}

/* Pixels that pair one to one are not stretched, whatever their tags say; nor does a missing tag
 * contradict another. */
static bool shapes_agree(const Traits *reference, const FoveaCrop *crop, const Traits *encode)
{
    const double stored = (double)crop->width / crop->height;
    const int width = upright_width(encode), height = upright_height(encode);
    return (crop->width == width && crop->height == height) ||
           same_aspect(stored * pixel_aspect(reference), display_aspect(encode)) ||
           (!(reference->pixel_shape.num && encode->pixel_shape.num) &&
            same_aspect(stored, (double)width / height));
}

static FoveaStatus check_encode(const Track *reference, const FoveaCrop *crop, const Track *encode,
                                FoveaError *error)
{
    static const char *const transfers[] = {"untagged", "SDR", "HDR (PQ)", "HDR (HLG)"};
    const Traits *ours = &reference->reader.traits, *theirs = &encode->reader.traits;
    if (ours->transfer && theirs->transfer && ours->transfer != theirs->transfer)
        return fv_fail(error, FOVEA_ERR_DATA,
                       "%s is %s, but %s is %s; convert one of them first, since their samples "
                       "cannot be compared",
                       name_of(reference), transfers[ours->transfer], name_of(encode),
                       transfers[theirs->transfer]);
    if (!shapes_agree(ours, crop, theirs))
        return fv_fail(
            error, FOVEA_ERR_DATA,
            "the shapes differ: %s is %dx%d (%.3f:1), but %s is %dx%d (%.3f:1), and "
            "nothing is stretched; crop the reference with --crop auto or --crop W:H:X:Y",
            name_of(reference), crop->width, crop->height,
            crop->width * pixel_aspect(ours) / crop->height, name_of(encode), upright_width(theirs),
            upright_height(theirs), display_aspect(theirs));
    return FOVEA_OK;
}

static int fullness(FoveaLayout layout)
{
    return layout == FOVEA_LAYOUT_400 ? -1 : (int)layout;
}

/* FFmpeg encodes RGB as BT.601 when it writes no tag. */
static Matrix matrix_for_rgb(const FoveaJob *job)
{
    for (int t = 0; t < job->track_count; t++) {
        const Traits *traits = &job->tracks[t].reader.traits;
        if (!traits->rgb)
            return traits->matrix == MATRIX_BT709 || traits->matrix == MATRIX_BT2020
                       ? traits->matrix
                       : MATRIX_BT601;
    }
    return MATRIX_BT709;
}

static FoveaStatus choose_format(FoveaJob *job, const FoveaJobParams *params, FoveaError *error)
{
    Track *reference = &job->tracks[0];
    const Traits *traits = &reference->reader.traits;
    const int width = upright_width(traits), height = upright_height(traits);
    FoveaCrop crop = params->crop;
    if (params->auto_crop && !crop.width)
        TRY(fv_find_crop(job, &crop, error));
    if (!crop.width)
        crop = (FoveaCrop){width, height};
    if (crop.width < 1 || crop.height < 1 || crop.x < 0 || crop.y < 0 ||
        crop.width > width - crop.x || crop.height > height - crop.y)
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "%s: the crop %d:%d:%d:%d is not within %dx%d",
                       name_of(reference), crop.width, crop.height, crop.x, crop.y, width, height);
    if (crop.width < width || crop.height < height)
        reference->recipe.crop = crop;

    FoveaFormat *format = &job->format;
    *format = (FoveaFormat){crop.width, crop.height, traits->format.depth, traits->format.layout};
    for (int t = 1; t < job->track_count; t++) {
        const FoveaFormat *own = &job->tracks[t].reader.info.format;
        TRY(check_encode(reference, &crop, &job->tracks[t], error));
        if (own->depth > format->depth)
            format->depth = own->depth;
        if (fullness(own->layout) > fullness(format->layout))
            format->layout = own->layout;
    }
    if (!params->width)
        return FOVEA_OK;
    const double stored = (double)crop.width / crop.height;
    const double wanted = (double)params->width / params->height;
    if (!same_aspect(wanted, stored) && !same_aspect(wanted, stored * pixel_aspect(traits)))
        return fv_fail(error, FOVEA_ERR_DATA,
                       "%s: %dx%d would be stretched at %dx%d; choose a size of its shape, or use "
                       "--crop",
                       name_of(reference), crop.width, crop.height, params->width, params->height);
    format->width = params->width;
    format->height = params->height;
    return FOVEA_OK;
}

PRINTF(3, 4) static void add_step(Track *track, const char *name, const char *format, ...)
{
    FoveaInputInfo *info = &track->reader.info;
    char *detail = track->details[info->step_count];
    va_list args;
    va_start(args, format);
    fv_vformat(detail, sizeof(track->details[0]), format, args);
    va_end(args);
    track->steps[info->step_count++] = (FoveaStep){name, detail};
    info->steps = track->steps;
}

/* Returns whether they include scaling. */
static bool list_steps(const FoveaJob *job, Track *track)
{
    static const char *const turns[] = {
        NULL,
        "mirrored",
        "flipped",
        "180 degrees",
        "transposed",
        "90 degrees clockwise",
        "90 degrees anticlockwise",
        "transposed and turned",
    };
    static const char *const ranges[] = {"limited", "full"};
    const Traits *traits = &track->reader.traits;
    const Recipe *recipe = &track->recipe;
    const FoveaFormat *from = &traits->format, *to = &recipe->format;
    const Orientation turn = traits->orientation;
    const FoveaCrop crop = recipe->crop;
    const int width = crop.width ? crop.width : upright_width(traits);
    const int height = crop.width ? crop.height : upright_height(traits);

    if (traits->rgb)
        add_step(track, "rgb", "to YUV, %s, %s range", fv_matrix_name(job->matrix),
                 ranges[recipe->full_range]);
    if (turn.transpose || turn.flip_x || turn.flip_y)
        add_step(track, "rotate", "%s", turns[4 * turn.transpose + 2 * turn.flip_y + turn.flip_x]);
    if (crop.width)
        add_step(track, "crop", "%d:%d:%d:%d", crop.width, crop.height, crop.x, crop.y);
    if (width != to->width || height != to->height)
        add_step(track, "size", "%dx%d to %dx%d, %s", width, height, to->width, to->height,
                 recipe->scaler);
    if (from->layout != to->layout)
        add_step(track, "chroma", "%s to %s", fovea_layout_name(from->layout),
                 fovea_layout_name(to->layout));
    if (from->depth != to->depth)
        add_step(track, "depth", "%d to %d bits", from->depth, to->depth);
    if (!traits->rgb && traits->full_range != recipe->full_range)
        add_step(track, "range", "%s to %s", ranges[traits->full_range],
                 ranges[recipe->full_range]);
    return width != to->width || height != to->height ||
           (from->layout != to->layout && from->layout != FOVEA_LAYOUT_400);
}

void fv_plan_decoder(const FoveaJob *job, const Reader *reader)
{
    if (reader->plugin)
        reader->plugin->convert_rgb(fv_reader_decoder(reader), job->matrix,
                                    job->tracks[0].reader.traits.full_range, job->format.depth);
}

static const char *find_scaler(const char *name)
{
    const char *known;
    for (int i = 0; (known = fovea_scaler_name(i)) && name && strcmp(known, name) != 0;)
        i++;
    return known;
}

FoveaStatus fv_plan_conforming(FoveaJob *job, const FoveaJobParams *params, FoveaError *error)
{
    const char *scaler = find_scaler(params->scaler);
    if (!scaler)
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "there is no scaler \"%.80s\"", params->scaler);
    job->matrix = matrix_for_rgb(job);
    TRY(job->as_is ? plan_as_is(job, params->match_depth, error)
                   : choose_format(job, params, error));
    for (int t = 0; t < job->track_count; t++) {
        Track *track = &job->tracks[t];
        Recipe *recipe = &track->recipe;
        *recipe = (Recipe){job->format, job->tracks[0].reader.traits.full_range, recipe->crop,
                           scaler, track->reader.plugin};
        fv_plan_decoder(job, &track->reader);
        FoveaError reason;
        if (list_steps(job, track) && !recipe->plugin &&
            fv_plugin_load(&recipe->plugin, &reason) < 0)
            return fv_fail(error, FOVEA_ERR_UNSUPPORTED, "%s: must be scaled to %s, but %s",
                           name_of(track), fv_describe_format(&job->format).text, reason.message);
    }
    return FOVEA_OK;
}
