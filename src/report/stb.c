/* Image files and text by the stb libraries. They are compiled in, so that no library has to be
 * loaded at start-up. */
#include "report/stb.h"

#include <limits.h>

#include "util/common.h"

#ifdef HAVE_STB
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb/stb_easy_font.h>
#include <stb/stb_image_write.h>

FoveaStatus fv_encode_image(ImageFormat format, const uint8_t *rgb, int width, int height,
                            void (*write)(void *opaque, void *bytes, int size), void *opaque,
                            FoveaError *error)
{
    /* stb counts bytes in an int, and doubles its buffers. */
    if ((int64_t)width * height > INT_MAX / 16)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED, "%dx%d is too large for an image file", width,
                       height);
    /* Above 90, stb keeps all chroma, and its own artefacts stay far below an encode's. */
    const int encoded = format == IMAGE_JPEG
                            ? stbi_write_jpg_to_func(write, opaque, width, height, 3, rgb, 92)
                            : stbi_write_png_to_func(write, opaque, width, height, 3, rgb, 0);
    return encoded ? FOVEA_OK : fv_no_memory(error);
}

void fv_draw_text(const char *text, int x, int y, void (*fill)(void *opaque, FoveaCrop dots),
                  void *opaque)
{
    /* Each stroke has four corners, clockwise from the top left: x, y, z and a colour. */
    float strokes[32][4][4];
    for (; *text; text++) {
        char letter[2] = "?";
        if (*text >= ' ' && *text <= '~')
            letter[0] = *text;
        const int count = stb_easy_font_print(0, 0, letter, NULL, strokes, sizeof(strokes));
        for (int i = 0; i < count; i++) {
            const int left = (int)strokes[i][0][0], top = (int)strokes[i][0][1];
            const int right = (int)strokes[i][2][0], bottom = (int)strokes[i][2][1];
            fill(opaque, (FoveaCrop){right - left, bottom - top, x + left, y + top});
        }
        x += stb_easy_font_width(letter);
    }
}

#else

FoveaStatus fv_encode_image(ImageFormat format, const uint8_t *rgb, int width, int height,
                            void (*write)(void *opaque, void *bytes, int size), void *opaque,
                            FoveaError *error)
{
    (void)format, (void)rgb, (void)width, (void)height, (void)write, (void)opaque;
    return fv_fail(error, FOVEA_ERR_UNSUPPORTED,
                   "Fovea was built without stb_image_write, which Debian has in libstb-dev");
}

void fv_draw_text(const char *text, int x, int y, void (*fill)(void *opaque, FoveaCrop dots),
                  void *opaque)
{
    (void)text, (void)x, (void)y, (void)fill, (void)opaque;
}

#endif
