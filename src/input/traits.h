/* What an input's tags say about its samples. */
#ifndef FV_INPUT_TRAITS_H
#define FV_INPUT_TRAITS_H

#include "fovea/media.h"

/* The code points of ITU-T H.273 that have a meaning of their own here. */
enum {
    MATRIX_UNTAGGED = 0,
    MATRIX_BT709 = 1,
    MATRIX_BT470BG = 5,
    MATRIX_BT601 = 6,
    MATRIX_BT2020 = 9
};
enum { TRANSFER_UNTAGGED = 0, TRANSFER_PQ = 16, TRANSFER_HLG = 18 };

typedef enum DynamicRange {
    DYNAMIC_RANGE_UNTAGGED,
    DYNAMIC_RANGE_SDR,
    DYNAMIC_RANGE_PQ,
    DYNAMIC_RANGE_HLG,
} DynamicRange;

typedef enum FieldOrder {
    FIELDS_UNTAGGED,
    FIELDS_PROGRESSIVE,
    FIELDS_TOP_FIRST,
    FIELDS_BOTTOM_FIRST,
} FieldOrder;

/* Whether the stream asks its decoder to synthesise grain, and whether the decoder did. */
typedef enum FilmGrain { FILM_GRAIN_NONE, FILM_GRAIN_APPLIED, FILM_GRAIN_LEFT_OUT } FilmGrain;

/* What makes a stored picture upright: the transposition comes first. */
typedef struct Orientation {
    bool transpose, flip_x, flip_y;
} Orientation;

/* Zero is untagged: limited range, upright, with pixels of no stated shape. */
typedef struct Traits {
    FoveaFormat format;
    FoveaRatio pixel_shape; /* width to height, as stored */
    Orientation orientation;
    bool rgb;            /* the planes are R, G and B, in 4:4:4 */
    FoveaColour colour;  /* an untagged code point is always 0, never 2 */
    bool picture_format; /* it is in a format for still pictures, such as PNG or JPEG */
    FieldOrder field_order;
    FoveaCrop container_crop; /* of the stored picture, and not applied; a width of 0 means none */
    int track;                /* among all of the container's streams, from 0 */
    FilmGrain film_grain;
    int dolby_vision_profile; /* 0 for none */
    bool transparent;         /* it has an alpha channel, which is not opaque everywhere */
} Traits;

static inline bool is_full_range_yuv(const Traits *traits)
{
    return !traits->rgb && traits->colour.range == FOVEA_RANGE_FULL;
}

static inline bool is_interlaced(const Traits *traits)
{
    return traits->field_order == FIELDS_TOP_FIRST || traits->field_order == FIELDS_BOTTOM_FIRST;
}

/* The matrix's code point, with BT.601's two taken as one. */
static inline int matrix_of(const Traits *traits)
{
    return traits->colour.matrix == MATRIX_BT470BG ? MATRIX_BT601 : traits->colour.matrix;
}

static inline DynamicRange dynamic_range(const Traits *traits)
{
    switch (traits->colour.transfer) {
    case TRANSFER_UNTAGGED:
        return DYNAMIC_RANGE_UNTAGGED;
    case TRANSFER_PQ:
        return DYNAMIC_RANGE_PQ;
    case TRANSFER_HLG:
        return DYNAMIC_RANGE_HLG;
    default:
        return DYNAMIC_RANGE_SDR;
    }
}

/* False if either is untagged, since it may then be anything. */
static inline bool dynamic_ranges_differ(const Traits *a, const Traits *b)
{
    return dynamic_range(a) && dynamic_range(b) && dynamic_range(a) != dynamic_range(b);
}

/* Only what is needed to read the samples. */
static inline Traits without_tags(const Traits *traits)
{
    return (Traits){.format = traits->format, .rgb = traits->rgb};
}

static inline int upright_width(const Traits *traits)
{
    return traits->orientation.transpose ? traits->format.height : traits->format.width;
}

static inline int upright_height(const Traits *traits)
{
    return traits->orientation.transpose ? traits->format.width : traits->format.height;
}

/* The width of an upright pixel, in pixel heights. */
static inline double pixel_aspect(const Traits *traits)
{
    const FoveaRatio shape = traits->pixel_shape;
    const double aspect = shape.num ? (double)shape.num / shape.den : 1;
    return traits->orientation.transpose ? 1 / aspect : aspect;
}

static inline double display_aspect(const Traits *traits)
{
    return upright_width(traits) * pixel_aspect(traits) / upright_height(traits);
}

/* To within 1%, which allows for rounding a scaled side to an even number. */
static inline bool same_aspect(double a, double b)
{
    return a <= 1.01 * b && b <= 1.01 * a;
}

static inline bool same_format(const FoveaFormat *a, const FoveaFormat *b)
{
    return a->width == b->width && a->height == b->height && a->depth == b->depth &&
           a->layout == b->layout;
}

#endif
