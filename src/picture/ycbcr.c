/* Converts an RGB picture that a caller sends from memory to Y'CbCr. */
#include "picture/ycbcr.h"

#include "util/common.h"

/* It rounds as libswscale does, to 14 bits first, so that a pair in memory scores as it does in
 * files. `weights` are in units of 2^-15, and `wide` is a constant. */
ALWAYS_INLINE void convert_row(void *restrict to, const void *const rgb[3], const int weights[3],
                               int zero, const FoveaFormat *format, bool wide)
{
    const int depth = wide ? format->depth : 8, width = format->width;
    const int spare = depth < 14 ? 14 - depth : 0;
    const uint32_t offset =
        ((uint32_t)zero << (depth + 7)) + (1 << (14 - spare)) + (spare ? 1 << 14 : 0);
    const void *r = rgb[0], *g = rgb[1], *b = rgb[2];
    const int of_r = weights[0], of_g = weights[1], of_b = weights[2];
    for (int x = 0; x < width; x++) {
        const int sum = of_r * sample_at(r, x, wide) + of_g * sample_at(g, x, wide) +
                        of_b * sample_at(b, x, wide);
        const uint32_t code = ((uint32_t)sum + offset) >> 15;
        if (wide)
            ((uint16_t *)to)[x] = (uint16_t)code;
        else
            ((uint8_t *)to)[x] = (uint8_t)code;
    }
}

void fv_picture_to_ycbcr(const FoveaPicture *to, const Image *rgb)
{
    static const int weights[3][3] = {
        {5983, 20127, 2032}, {-3298, -11094, 14392}, {14392, -13073, -1320}};
    const FoveaFormat *format = &to->format;
    for (int y = 0; y < format->height; y++) {
        const void *const rows[3] = {plane_row(&rgb->plane[0], y), plane_row(&rgb->plane[1], y),
                                     plane_row(&rgb->plane[2], y)};
        for (int plane = 0; plane < 3; plane++) {
            void *row = (uint8_t *)to->data[plane] + y * to->stride[plane];
            const int zero = plane ? 128 : 16;
            if (format->depth > 8)
                convert_row(row, rows, weights[plane], zero, format, true);
            else
                convert_row(row, rows, weights[plane], zero, format, false);
        }
    }
}
