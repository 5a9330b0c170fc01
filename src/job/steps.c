/* The steps of conforming in words, for the log and the summary. */
#include "job/job.h"
#include "util/text.h"

PRINTF(3, 4) static void add_step(Steps *steps, const char *name, const char *format, ...)
{
    char *detail = steps->details[steps->count];
    va_list args;
    va_start(args, format);
    fv_vformat(detail, sizeof(steps->details[0]), format, args);
    va_end(args);
    steps->list[steps->count++] = (FoveaStep){name, detail};
}

static const char *matrix_name(int matrix)
{
    if (matrix == MATRIX_BT601)
        return "BT.601";
    return matrix == MATRIX_BT2020 ? "BT.2020" : "BT.709";
}

void fv_list_steps(const Reader *reader, const Recipe *recipe, Steps *steps)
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
    const Traits *traits = &reader->traits;
    const FoveaFormat *from = &traits->format, scaled = scaled_format(recipe), *to = &scaled;
    const Orientation turn = traits->orientation;
    const FoveaCrop crop = recipe->crop;
    const FoveaCrop part = crop.width ? crop : whole_picture(traits);

    if (reader->input.filter)
        steps->list[steps->count++] = (FoveaStep){"filter", reader->input.filter};
    if (traits->rgb)
        add_step(steps, "rgb", "to YUV, %s, %s range", matrix_name(recipe->matrix),
                 ranges[recipe->full_range]);
    if (turn.transpose || turn.flip_x || turn.flip_y)
        add_step(steps, "rotate", "%s", turns[4 * turn.transpose + 2 * turn.flip_y + turn.flip_x]);
    if (crop.width)
        add_step(steps, "crop", "%d:%d:%d:%d", crop.width, crop.height, crop.x, crop.y);
    if (part.width != to->width || part.height != to->height)
        add_step(steps, "size", "%dx%d to %dx%d, %s", part.width, part.height, to->width,
                 to->height, recipe->scaler);
    if (recipe->canvas.width)
        add_step(steps, "bars", "cut off, leaving %d:%d:%d:%d", recipe->format.width,
                 recipe->format.height, recipe->canvas.x, recipe->canvas.y);
    if (from->layout != to->layout)
        add_step(steps, "chroma", "%s to %s", fovea_layout_name(from->layout),
                 fovea_layout_name(to->layout));
    if (from->depth != to->depth)
        add_step(steps, "depth", "%d to %d bits", from->depth, to->depth);
    if (!traits->rgb && is_full_range_yuv(traits) != recipe->full_range)
        add_step(steps, "range", "%s to %s", ranges[is_full_range_yuv(traits)],
                 ranges[recipe->full_range]);
}
