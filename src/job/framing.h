/* Framing: which parts of the reference and of one encode show the same picture. It depends on
 * those two inputs alone. */
#ifndef FV_JOB_FRAMING_H
#define FV_JOB_FRAMING_H

#include "job/survey.h"

typedef struct Framing {
    FoveaCrop crops[2]; /* by FoveaSide, in the upright pictures; never empty */
    /* What is left of the reference's crop without the bars that both crops still have, counted
     * from that crop's corner. A width of 0 means that they have none. */
    FoveaCrop between_bars;
    bool may_stretch; /* the user said that the shapes need not agree */
    bool is_a_guess;  /* an automatic crop leaves out more than bars or padding */
} Framing;

/* One input, as framing sees it. */
typedef struct FramedInput {
    const Traits *traits;
    FoveaCrop bounds; /* the part that may be used */
    bool is_fixed;    /* the user chose that part */
    Survey *survey;
} FramedInput;

static inline FoveaCrop whole_picture(const Traits *traits)
{
    return (FoveaCrop){upright_width(traits), upright_height(traits)};
}

static inline bool same_size(FoveaCrop a, FoveaCrop b)
{
    return a.width == b.width && a.height == b.height;
}

static inline bool same_crop(FoveaCrop a, FoveaCrop b)
{
    return same_size(a, b) && a.x == b.x && a.y == b.y;
}

/* Whether the sizes differ by about 3% or less, which suggests padding rather than scaling. */
static inline bool is_near_size(FoveaCrop a, FoveaCrop b)
{
    return !same_size(a, b) && abs(a.width - b.width) <= a.width / 32 &&
           abs(a.height - b.height) <= a.height / 32;
}

/* The shape in which a part of a picture is displayed. */
static inline double shape_of(const Traits *traits, FoveaCrop part)
{
    return part.width * pixel_aspect(traits) / part.height;
}

/* Whether one part can be scaled to the other without stretching. */
bool fv_shapes_agree(const Traits *a, FoveaCrop part_of_a, const Traits *b, FoveaCrop part_of_b);

/* The container's crop, in the upright picture; all of that if it has none. */
FoveaCrop fv_container_crop(const Traits *traits);
/* Narrows the inputs' bounds to their containers' crops, where the other input fits that. */
void fv_apply_container_crops(FramedInput sides[2]);

/* auto_crop.c: finds bars and padding within the bounds, if any explain the two inputs. */
FoveaStatus fv_auto_crop(const FramedInput sides[2], Framing *framing, FoveaError *error);

#endif
