/* Compares the shapes of two inputs, and decides whether a container's crop is applied. */
#include "job/framing.h"

#include <math.h>

/* Parts of one size always agree, whatever their tags say. If either input does not state the shape
 * of its pixels, it is also enough that the sizes in pixels have the same ratio. */
bool fv_shapes_agree(const Traits *a, FoveaCrop part_of_a, const Traits *b, FoveaCrop part_of_b)
{
    if (same_size(part_of_a, part_of_b) ||
        same_aspect(shape_of(a, part_of_a), shape_of(b, part_of_b)))
        return true;
    return !(a->pixel_shape.num && b->pixel_shape.num) &&
           same_aspect((double)part_of_a.width / part_of_a.height,
                       (double)part_of_b.width / part_of_b.height);
}

FoveaCrop fv_container_crop(const Traits *traits)
{
    FoveaCrop crop = traits->container_crop;
    if (!crop.width)
        return whole_picture(traits);
    if (traits->orientation.transpose)
        crop = (FoveaCrop){crop.height, crop.width, crop.y, crop.x};
    if (traits->orientation.flip_x)
        crop.x = upright_width(traits) - crop.width - crop.x;
    if (traits->orientation.flip_y)
        crop.y = upright_height(traits) - crop.height - crop.y;
    return crop;
}

/* Lower is better: equal sizes, then the nearest shapes; infinite if the shapes differ. */
static double misfit(const FramedInput sides[2], FoveaCrop reference, FoveaCrop encode)
{
    if (!fv_shapes_agree(sides[0].traits, reference, sides[1].traits, encode))
        return INFINITY;
    if (same_size(reference, encode))
        return 0;
    const double ratio = shape_of(sides[0].traits, reference) / shape_of(sides[1].traits, encode);
    return 1 + fabs(log(ratio));
}

/* An encoder may have obeyed its source's crop or ignored it. Ties go to what a player shows. */
void fv_apply_container_crops(FramedInput sides[2])
{
    FoveaCrop choices[2][2];
    for (int s = 0; s < 2; s++) {
        choices[s][0] = sides[s].is_fixed ? sides[s].bounds : fv_container_crop(sides[s].traits);
        choices[s][1] = sides[s].bounds;
    }
    double least = INFINITY;
    for (int r = 0; r < 2; r++) {
        for (int e = 0; e < 2; e++) {
            const double value = misfit(sides, choices[0][r], choices[1][e]);
            if (value < least) {
                least = value;
                sides[0].bounds = choices[0][r];
                sides[1].bounds = choices[1][e];
            }
        }
    }
}
