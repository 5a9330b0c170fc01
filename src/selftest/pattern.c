/* Draws the test patterns. */
#include "selftest/pattern.h"

#include "kernel/dialect.h"
#include "picture/picture.h"

/* Patterns are drawn at 16 bits and cut to the depth. */
enum { PEAK = 65535, CELL = 24 };

/* A sample's position in a clip. `seed` differs from plane to plane. */
typedef struct Position {
    int x, y, frame;
    uint32_t seed;
} Position;

static int noise(int x, int y, uint32_t seed)
{
    uint32_t h = (uint32_t)x * 0x9e3779b1u + (uint32_t)y * 0x85ebca77u + seed * 0xc2b2ae3du + 1;
    h = (h ^ h >> 15) * 0x2c1b3c6du;
    h = (h ^ h >> 13) * 0x297a2d39u;
    return (int)(h >> 16);
}

static int triangle(int phase, int period)
{
    return iabs(phase % (2 * period) - period) * PEAK / period;
}

/* Cells of a shallow ramp, a ripple, hard edges and grain, which drift by one sample a frame. */
static int scene(Position at, int offset)
{
    const int x = at.x + at.frame + offset + 1, y = at.y + at.frame / 2;
    const int ramp = 9000 + triangle(3 * x + 2 * y + 700 * (int)at.seed, 4000) / 2;
    const int grain = noise(x, y, at.seed) - PEAK / 2;
    switch (noise(x / CELL, y / CELL, at.seed + 7) % 5) {
    case 0:
        return ramp + triangle(x * (3 + y / CELL % 3) + 2 * y, 19) / 4 + grain / 64;
    case 1:
        return ramp + ((x / 5 + y / 7) & 1) * 21000 + grain / 32;
    case 2:
        return ramp + 8500 + grain / 4;
    default:
        return ramp + grain / 256;
    }
}

static int distorted_scene(Position at)
{
    const int centre = scene(at, 0), sides = (scene(at, -1) + scene(at, 1)) / 2;
    const int grain = noise(at.x, at.y, at.seed + 11 + 3 * (uint32_t)at.frame) - PEAK / 2;
    switch ((at.x / 31 + at.y / 17 + at.frame) % 4) {
    case 0:
        return (centre + sides) / 2 + grain / 128;
    case 1:
        return centre + (centre - sides) / 2;
    case 2:
        return centre & ~511;
    default:
        return centre + grain / 24;
    }
}

static int extreme(Position at, Side side)
{
    const uint32_t seed = at.seed + 5 * (uint32_t)at.frame + 101 * side;
    const int shift = at.frame + (int)side * (at.y / 9);
    switch ((at.x / 20 + at.y / 20) % 5) {
    case 0:
        return (at.x / 2 + shift) & 1;
    case 1:
        return (at.y / 2 + shift) & 1;
    case 2:
        return (at.x + at.y + shift) & 1;
    case 3:
        return shift & 1;
    default:
        return noise(at.x, at.y, seed) & 1;
    }
}

static int draw(Pattern pattern, Side side, Position at)
{
    const bool reference = side == SIDE_REF;
    const uint32_t seed = at.seed + 3 * (uint32_t)at.frame;
    switch (pattern) {
    case PATTERN_SCENE:
        return reference ? scene(at, 0) : distorted_scene(at);
    case PATTERN_NOISE:
        if (reference || at.x % 16 < 3)
            return noise(at.x, at.y, seed);
        return noise(at.x, at.y, seed) + (noise(at.x, at.y, ~seed) - PEAK / 2) / (1 + at.y % 23);
    case PATTERN_EXTREME:
        return extreme(at, side) * PEAK;
    case PATTERN_WHITE:
        return PEAK;
    case PATTERN_FLAT:
        return reference ? 0x6000 : 0x7000;
    case PATTERN_INVERTED:
        return reference ? scene(at, 0) : PEAK - scene(at, 0);
    case PATTERN_IDENTICAL:
        return scene(at, 0);
    default:
        return 0;
    }
}

static void free_planes(void *opaque)
{
    void **planes = opaque;
    for (int plane = 0; plane < 3; plane++)
        free(planes[plane]);
    free(planes);
}

FoveaStatus fv_pattern_picture(FoveaPicture *picture, const FoveaFormat *format, Pattern pattern,
                               Side side, int frame, int padding)
{
    void **planes = calloc(3, sizeof(void *));
    if (!planes)
        return FOVEA_ERR_MEMORY;
    *picture = (FoveaPicture){sizeof(*picture), *format, .release = free_planes, .opaque = planes};

    for (int plane = 0; plane < 3 && fovea_plane_width(format, plane); plane++) {
        const int width = fovea_plane_width(format, plane);
        const int height = fovea_plane_height(format, plane), pitch = width + padding;
        const size_t samples = (size_t)pitch * height - padding;
        if (!(planes[plane] = picture->data[plane] = calloc(samples, sample_size(format)))) {
            fovea_picture_release(picture);
            return FOVEA_ERR_MEMORY;
        }
        picture->stride[plane] = pitch * sample_size(format);
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) {
                const int value =
                    iclip(draw(pattern, side, (Position){x, y, frame, plane}), 0, PEAK);
                const size_t at = (size_t)y * pitch + x;
                if (format->depth > 8)
                    ((uint16_t *)planes[plane])[at] = (uint16_t)(value >> (16 - format->depth));
                else
                    ((uint8_t *)planes[plane])[at] = (uint8_t)(value >> 8);
            }
        }
    }
    return FOVEA_OK;
}
