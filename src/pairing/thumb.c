/* Makes thumbnails from sums of samples, and measures how alike two are. */
#include "pairing/thumb.h"

#include <math.h>
#include <string.h>

enum {
    CELLS = THUMB_WIDTH * THUMB_HEIGHT,
    UNIT = 16,
    MOST = 256 * UNIT, /* keeps a tile's squared differences within 31 bits */
};

void fv_thumb_from_sums(Thumb *thumb, const int32_t *sums, int level)
{
    const float gain = UNIT / (float)level;
    int64_t total = 0, squares = 0;
    for (int y = 0; y < THUMB_HEIGHT; y++) {
        for (int x = 0; x < THUMB_WIDTH; x++) {
            int cell = (int)((float)sums[y * THUMB_WIDTH + x] * gain + 0.5f);
            if (cell > MOST)
                cell = MOST;
            thumb->cells[y / 4 * (THUMB_WIDTH / 8) + x / 8][y % 4 * 8 + x % 8] = (int16_t)cell;
            total += cell;
            squares += (int64_t)cell * cell;
        }
    }
    const double mean = (double)total / CELLS;
    thumb->mean = (float)(mean / UNIT);
    thumb->contrast = (float)(sqrt(fmax((double)squares / CELLS - mean * mean, 0)) / UNIT);
}

double fv_tile_distances(const Thumb *a, const Thumb *b, float tiles[THUMB_TILES])
{
    int64_t total = 0;
    for (int t = 0; t < THUMB_TILES; t++) {
        int32_t sum = 0;
        for (int i = 0; i < TILE_CELLS; i++) {
            const int16_t difference = (int16_t)(a->cells[t][i] - b->cells[t][i]);
            sum += difference * difference;
        }
        tiles[t] = (float)sum / (TILE_CELLS * UNIT * UNIT);
        total += sum;
    }
    return (double)total / (CELLS * UNIT * UNIT);
}

double fv_thumb_distance(const Thumb *a, const Thumb *b)
{
    float tiles[THUMB_TILES];
    return fv_tile_distances(a, b, tiles);
}

float fv_thumb_misfit(const Thumb *a, const Thumb *b)
{
    float tiles[THUMB_TILES], sum = 0;
    fv_tile_distances(a, b, tiles);
    for (int t = 0; t < THUMB_TILES; t++)
        sum += fv_rough_log2(tiles[t] + LEAST_DISTANCE);
    return sum / THUMB_TILES;
}

/* 0 if either has no contrast. */
static double correlation(const Thumb *a, const Thumb *b)
{
    const double offset = a->mean - b->mean, first = a->contrast, second = b->contrast;
    if (first * second == 0)
        return 0;
    return (first * first + second * second + offset * offset - fv_thumb_distance(a, b)) /
           (2 * first * second);
}

bool fv_thumbs_are_unrelated(const Thumb *a, const Thumb *b)
{
    if (correlation(a, b) > 0.5)
        return false;
    /* A caption can ruin the correlation, but it leaves most tiles alike. */
    const float contrast = fminf(a->contrast, b->contrast);
    const float alike = fmaxf(25, 0.1f * contrast * contrast);
    float tiles[THUMB_TILES];
    fv_tile_distances(a, b, tiles);
    int count = 0;
    for (int t = 0; t < THUMB_TILES; t++)
        count += tiles[t] < alike;
    return count < THUMB_TILES / 3;
}

/* Coarse coding takes contrast away too, but it also changes the picture. */
bool fv_thumb_is_stretched(const Thumb *full, const Thumb *limited)
{
    const float gain = 255.f / 219;
    return fabsf(full->contrast - gain * limited->contrast) <= 0.04f * full->contrast &&
           fabsf(full->mean - gain * (limited->mean - 16)) <= 2 &&
           correlation(full, limited) > 0.99;
}

float fv_rough_log2(float x)
{
    uint32_t bits;
    memcpy(&bits, &x, sizeof(bits));
    const float fraction = (float)(bits & 0x7FFFFF) / 0x800000;
    return (float)((int)(bits >> 23) - 127) + fraction + 0.3466f * fraction * (1 - fraction);
}
