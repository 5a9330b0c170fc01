#include "engine/map_files.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "kernel/dialect.h"
#include "os/file.h"
#include "util/text.h"

enum { MAX_FILE_NAME = 64, CHUNK = 4096 };

static FoveaStatus failure(FoveaError *error, const char *action, const char *path)
{
    return fv_fail(error, FOVEA_ERR_IO, "cannot %s \"%.300s\": %s", action, path, strerror(errno));
}

FoveaStatus fv_create_map_folder(const char *path, FoveaError *error)
{
    const size_t length = strlen(path);
    if (!length || length >= PATH_SIZE - MAX_FILE_NAME)
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "the folder for heat maps has an empty or too long name");

    errno = fv_make_folders(path);
    return errno ? failure(error, "write heat maps in", path) : FOVEA_OK;
}

static bool write_plane(FILE *file, const float *values, size_t pixels, double gain)
{
    uint16_t words[CHUNK];
    for (size_t start = 0; start < pixels; start += CHUNK) {
        const size_t count = pixels - start < CHUNK ? pixels - start : CHUNK;
        for (size_t i = 0; i < count; i++)
            words[i] = (uint16_t)imin((int)(values[start + i] * gain), UINT16_MAX);
        if (fwrite(words, sizeof(*words), count, file) != count)
            return false;
    }
    return true;
}

FoveaStatus fv_write_map_file(const char *folder, const Map *map, int64_t frame, bool is_first,
                              FoveaError *error)
{
    char path[PATH_SIZE];
    fv_format(path, sizeof(path), "%s/%s_16b.gray", folder, map->name);
    FILE *file = fv_fopen(path, is_first ? "wb" : "r+b");
    if (!file)
        return failure(error, "open the heat map", path);

    const size_t pixels = (size_t)map->width * map->height;
    const double gain = map->peak > 0 ? UINT16_MAX / map->peak : 0;
    const bool written = fv_fseek(file, frame * (int64_t)(pixels * sizeof(uint16_t))) &&
                         write_plane(file, map->values, pixels, gain);
    if (fclose(file) != 0 || !written)
        return failure(error, "write the heat map", path);
    return FOVEA_OK;
}
