/* The cache of compiled programs. Each is a file that is named after its key and holds a checksum,
 * then the driver's bytes. The checksum matters because drivers may crash on a damaged program. */
#include "device/opencl/cache.h"

#include <inttypes.h>
#include <string.h>

#include "os/folder.h"
#include "os/output.h"
#include "util/text.h"

enum { MAX_FILE_SIZE = 1 << 28 };

/* FNV-1a in 64 bits, continued from an earlier hash. */
static uint64_t hash_bytes(uint64_t hash, const void *data, size_t size)
{
    hash ^= 0xcbf29ce484222325u;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)data)[i]) * 0x100000001b3u;
    return hash;
}

uint64_t fv_cache_key(uint64_t key, const char *text)
{
    return hash_bytes(key, text, strlen(text) + 1);
}

static bool find_path(uint64_t key, char path[PATH_SIZE])
{
    char folder[PATH_SIZE];
    return fv_cache_folder(folder) == 0 &&
           fv_format(path, PATH_SIZE, "%s/opencl/%016" PRIx64, folder, key) < PATH_SIZE;
}

unsigned char *fv_cache_read(uint64_t key, size_t *size)
{
    char path[PATH_SIZE];
    FileInfo info;
    uint64_t checksum;
    if (!find_path(key, path) || fv_path_info(path, &info) != 0 || info.kind != FILE_REGULAR ||
        info.size <= (int64_t)sizeof(checksum) || info.size > MAX_FILE_SIZE)
        return NULL;
    FILE *file = fv_fopen(path, "rb");
    if (!file)
        return NULL;
    *size = (size_t)info.size - sizeof(checksum);
    unsigned char *data = malloc(*size);
    const bool intact = data && fread(&checksum, sizeof(checksum), 1, file) == 1 &&
                        fread(data, *size, 1, file) == 1 &&
                        checksum == hash_bytes(key, data, *size);
    fclose(file);
    if (intact)
        return data;
    free(data);
    return NULL;
}

void fv_cache_write(uint64_t key, const unsigned char *data, size_t size)
{
    char path[PATH_SIZE], folder[PATH_SIZE];
    if (!find_path(key, path))
        return;
    fv_path_folder(path, folder);
    if (fv_make_folders(folder) != 0)
        return;
    const uint64_t checksum = hash_bytes(key, data, size);
    OutputFile file;
    const bool written = fv_output_open(&file, path, false) == 0 &&
                         fv_output_write(&file, (const char *)&checksum, sizeof(checksum)) == 0 &&
                         fv_output_write(&file, (const char *)data, size) == 0;
    fv_output_close(&file, written);
}
