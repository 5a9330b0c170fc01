/* What the tests of the libvmaf layer do as its callers. They need nothing but libvmaf's headers.
 */
#ifndef FV_TESTS_COMPAT_CLIENT_H
#define FV_TESTS_COMPAT_CLIENT_H

#include <libvmaf/libvmaf.h>

/* A drifting texture with edges; the distorted side (1) is quantised and has more noise. */
static inline unsigned clip_sample(int side, unsigned frame, unsigned x, unsigned y, unsigned bpc)
{
    const unsigned u = x + 2 * frame, noise = (u * 2654435761u ^ y * 40503u) * 2246822519u >> 27;
    const unsigned value = 30 + (u / 12 + y / 9) % 2 * 70 + (u + 2 * y) % 90 + noise / 2;
    return (side ? (value & ~7u) + noise % 8 : value) << (bpc - 8);
}

/* Fills row by row, by the picture's own sizes and strides, as FFmpeg does. */
static inline void clip_fill(const VmafPicture *pic, int planes, int side, unsigned frame)
{
    for (int p = 0; p < planes; p++) {
        for (unsigned y = 0; y < pic->h[p]; y++) {
            void *row = (uint8_t *)pic->data[p] + y * pic->stride[p];
            for (unsigned x = 0; x < pic->w[p]; x++) {
                const unsigned value = clip_sample(side, frame, x, y, pic->bpc);
                if (pic->bpc > 8)
                    ((uint16_t *)row)[x] = (uint16_t)value;
                else
                    ((uint8_t *)row)[x] = (uint8_t)value;
            }
        }
    }
}

#endif
