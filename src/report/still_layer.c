/* Shrinks a still's layers and writes them into the page's data, as JPEG files in base64. */
#include "report/still_layer.h"

#include "report/stb.h"

static void discard(void *opaque, void *bytes, int size)
{
    (void)opaque, (void)bytes, (void)size;
}

FoveaStatus fv_layers_open(LayerWriter *layers, Json *json, const FoveaFormat *format,
                           int longest_side, FoveaError *error)
{
    const int longest = format->width > format->height ? format->width : format->height;
    *layers = (LayerWriter){
        .json = json,
        .width = format->width,
        .height = format->height,
        .factor = (longest + longest_side - 1) / longest_side,
        .detail = {least(640, format->width), least(360, format->height)},
        .scratch = calloc((size_t)longest_side * longest_side, 3),
    };
    assert(longest_side >= layers->detail.width);
    if (!layers->scratch)
        return fv_no_memory(error);
    /* One pixel shows whether this build can write JPEG at all. */
    return fv_encode_image(IMAGE_JPEG, layers->scratch, 1, 1, discard, NULL, error);
}

void fv_layers_close(LayerWriter *layers)
{
    free(layers->scratch);
}

static size_t offset_of(const LayerWriter *layers, int x, int y)
{
    return 3 * ((size_t)y * (size_t)layers->width + (size_t)x);
}

static void put_jpeg_bytes(void *string, void *bytes, int size)
{
    fv_put_base64(string, bytes, (size_t)size);
}

/* Averages each square of `factor` pixels a side; those at the edges may be cut. */
static void shrink(const LayerWriter *layers, const uint8_t *rgb, FoveaCrop area, int factor)
{
    uint8_t *to = layers->scratch;
    const int right = area.x + area.width, bottom = area.y + area.height;
    for (int top = area.y; top < bottom; top += factor) {
        for (int left = area.x; left < right; left += factor) {
            const int columns = least(factor, right - left), rows = least(factor, bottom - top);
            int sums[3] = {0};
            for (int y = top; y < top + rows; y++)
                for (int x = left; x < left + columns; x++)
                    for (int c = 0; c < 3; c++)
                        sums[c] += rgb[offset_of(layers, x, y) + c];
            for (int c = 0; c < 3; c++)
                *to++ = (uint8_t)((sums[c] + columns * rows / 2) / (columns * rows));
        }
    }
}

static void put_jpeg(LayerWriter *layers, const char *key, const uint8_t *rgb, FoveaCrop area,
                     int factor)
{
    shrink(layers, rgb, area, factor);
    Base64 string = begin_base64_member(layers->json, key);
    fv_encode_image(IMAGE_JPEG, layers->scratch, (area.width + factor - 1) / factor,
                    (area.height + factor - 1) / factor, put_jpeg_bytes, &string, NULL);
    fv_end_base64(&string);
}

void fv_put_layer(LayerWriter *layers, const uint8_t *rgb)
{
    put_jpeg(layers, "whole", rgb, (FoveaCrop){layers->width, layers->height}, layers->factor);
    if (layers->factor > 1)
        put_jpeg(layers, "detail", rgb, layers->detail, 1);
}

/* To save time, this reads only every other row and column. */
static int64_t squared_error(const LayerWriter *layers, const uint8_t *a, const uint8_t *b,
                             FoveaCrop area)
{
    int64_t sum = 0;
    for (int y = area.y; y < area.y + area.height; y += 2) {
        for (int x = area.x; x < area.x + area.width; x += 2) {
            const size_t at = offset_of(layers, x, y);
            for (int c = 0; c < 3; c++)
                sum += (int64_t)(a[at + c] - b[at + c]) * (a[at + c] - b[at + c]);
        }
    }
    return sum;
}

void fv_find_detail(LayerWriter *layers, const uint8_t *reference, const uint8_t *distorted)
{
    FoveaCrop area = layers->detail;
    int64_t most = -1;
    for (int y = 0; y < layers->height; y += (area.height + 1) / 2) {
        for (int x = 0; x < layers->width; x += (area.width + 1) / 2) {
            area.x = least(x, layers->width - area.width);
            area.y = least(y, layers->height - area.height);
            const int64_t error = squared_error(layers, reference, distorted, area);
            if (error > most) {
                most = error;
                layers->detail = area;
            }
        }
    }
}
