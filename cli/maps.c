/* Writes the PNG files that --map asks for, once the encodes are scored. */
#include "maps.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "os/file.h"
#include "os/folder.h"

enum { DEFAULT_WORST_FRAMES = 3 };

static const char *folder_of(const MapFlags *maps)
{
    return maps->folder ? maps->folder : "maps";
}

static bool is_a_pipe(const char *path)
{
    FileInfo file;
    return strcmp(path, "-") == 0 || (fv_path_info(path, &file) == 0 && file.kind == FILE_PIPE);
}

bool maps_can_read(const MapFlags *maps, const char *input, FoveaError *error)
{
    if (maps->count && is_a_pipe(input))
        return fail(error, "%s: --map reads its frames twice, so it needs a file and not a pipe",
                    strcmp(input, "-") == 0 ? "standard input" : input);
    return true;
}

bool prepare_maps(const MapFlags *maps, FoveaError *error)
{
    const int failure = maps->count ? fv_make_folders(folder_of(maps)) : 0;
    return !failure || fail(error, "%s: cannot make the folder for maps: %s", folder_of(maps),
                            strerror(failure));
}

/* An encode's file name. If others have it too, its number among the encodes comes first. */
static void name_encode(const FoveaReportParams *report, int encode, char *name, size_t size)
{
    const char *own = fv_path_name(report->runs[encode]->distorted->path);
    snprintf(name, size, "%s", own);
    for (int e = 0; e < report->run_count; e++)
        if (e != encode && strcmp(own, fv_path_name(report->runs[e]->distorted->path)) == 0)
            snprintf(name, size, "%d-%s", encode + 1, own);
}

typedef struct MapWriter {
    const MapFlags *maps;
    const FoveaRun *run;
    char encode[256];
    float *values;
    bool quiet;
} MapWriter;

static bool write_map(const MapWriter *writer, const char *name, int64_t frame, FoveaError *error)
{
    const FoveaRun *run = writer->run;
    const FoveaFormat *format = fovea_job_format(run->job, run->encode);
    if (stop_signal())
        return fail(error, "%s: its maps were interrupted", run->distorted->path);
    char path[PATH_SIZE], caption[512];
    snprintf(caption, sizeof(caption), "%s, frame %" PRId64, writer->encode, frame);
    if (snprintf(path, sizeof(path), "%s/%s.%06" PRId64 ".%s.png", folder_of(writer->maps),
                 writer->encode, frame, name) >= COUNT(path))
        return fail(error, "the name of the folder for maps is too long");
    float *values = writer->values;
    if (fovea_job_map(run->job, run->encode, frame, name, values, error) < 0 ||
        fovea_map_save(name, values, format->width, format->height, caption, path, error) < 0)
        return false;
    if (!writer->quiet) {
        fputs("fovea: wrote ", stderr);
        print_text(stderr, path);
        fputc('\n', stderr);
    }
    return true;
}

static bool write_frames(const MapWriter *writer, const char *name, FoveaError *error)
{
    const MapFlags *maps = writer->maps;
    for (int i = 0; i < maps->frame_count; i++)
        if (!write_map(writer, name, maps->frames[i], error))
            return false;
    if (maps->frame_count && !maps->worst)
        return true;

    int64_t worst[MAX_MAP_FRAMES];
    const int count = fovea_map_worst_frames(writer->run->scores, name, worst,
                                             maps->worst ? maps->worst : DEFAULT_WORST_FRAMES);
    if (count <= 0)
        return fail(error, "%s: no score ranks its frames; choose some with --map-frames",
                    writer->run->distorted->path);
    for (int i = 0; i < count; i++)
        if (!write_map(writer, name, worst[i], error))
            return false;
    return true;
}

static bool write_encode(MapWriter *writer, FoveaError *error)
{
    const FoveaFormat *format = fovea_job_format(writer->run->job, writer->run->encode);
    writer->values = calloc((size_t)format->width * format->height, sizeof(float));
    bool written = writer->values || fail(error, "out of memory");
    for (int i = 0; written && i < writer->maps->count; i++)
        written = write_frames(writer, writer->maps->names[i], error);
    free(writer->values);
    return written;
}

bool write_maps(const MapFlags *maps, const FoveaReportParams *report, bool quiet)
{
    bool written = true;
    for (int e = 0; maps->count && e < report->run_count; e++) {
        FoveaError error;
        MapWriter writer = {maps, report->runs[e], .quiet = quiet};
        name_encode(report, e, writer.encode, sizeof(writer.encode));
        if (!writer.run->incomplete && !write_encode(&writer, &error)) {
            print_error(error.message);
            written = false;
        }
    }
    return written;
}
