/* The constants of a conversion from samples to light, for host code and kernels. */
#ifndef FV_OPS_COLOUR_ARGS_H
#define FV_OPS_COLOUR_ARGS_H

/* In the order of the `transfer` option's values. */
typedef enum Curve { CURVE_AUTO, CURVE_BT1886, CURVE_PQ, CURVE_HLG, CURVE_SRGB } Curve;

enum { RATIONAL_DEGREE = 6 };

/* The quotient of two polynomials, each from its constant term on. */
typedef struct Rational {
    float numerator[RATIONAL_DEGREE + 1], denominator[RATIONAL_DEGREE + 1];
} Rational;

/* How the signal (R'G'B' from 0 to 1) becomes light. The transfer curve gives light from 0 to 1,
 * and an optional matrix and offset then turn that into what the metric needs. */
typedef struct LightArgs {
    int curve;
    float gamma;              /* HLG only: the system gamma */
    float darkest, brightest; /* PQ only: limits on the light, where 1 is 10,000 cd/m2 */
    int mixed;                /* whether to apply `mix` and `offset` */
    float mix[3][3], offset[3];
} LightArgs;

/* Bilinear weights along one axis: an even pixel takes `before` of the previous chroma sample, and
 * an odd one `after` of the next. */
typedef struct ChromaTaps {
    float before, after;
} ChromaTaps;

/* All that host code and kernels need to convert a picture. */
typedef struct ColourArgs {
    int width, height, wide;
    int luma_stride, chroma_stride; /* kernels only, in bytes */
    int chroma_width, chroma_height, shift_x, shift_y;
    int grey, rgb, bicubic;
    ChromaTaps across, down;
    float black, luma_low, luma_high, luma_unit; /* the limits are codes */
    float chroma_zero, chroma_limit;
    float red_cr, green_cb, green_cr, blue_cb;
    LightArgs light;
} ColourArgs;

#endif
