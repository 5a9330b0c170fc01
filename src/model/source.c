/* Finds a model's text: in memory, in a file, built in, or along FOVEA_MODEL_PATH. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "fovea/request.h"
#include "model/builtin.h"
#include "model/internal.h"
#include "os/environment.h"
#include "os/folder.h"
#include "util/advice.h"
#include "util/text.h"

static const char *builtin_source(const BuiltinModel *builtin)
{
    if (!builtin->text)
        return NULL;
    return builtin->stand_in ? "stand-in" : "built-in";
}

const char *fovea_model_version(int index, const char **source)
{
    const bool valid = index >= 0 && index < fv_builtin_model_count;
    if (source)
        *source = valid ? builtin_source(&fv_builtin_models[index]) : NULL;
    return valid ? fv_builtin_models[index].version : NULL;
}

/* Never seeks, as it may be a pipe, and stops one byte past the limit, as it may never end. */
static FoveaStatus read_stream(ModelText *text, FILE *file, FoveaError *error)
{
    size_t capacity = 0;
    while (text->size == capacity && capacity <= MAX_MODEL_BYTES) {
        capacity = capacity ? 4 * capacity : 1 << 16;
        if (capacity > MAX_MODEL_BYTES)
            capacity = MAX_MODEL_BYTES + 1;
        char *buffer = realloc(text->buffer, capacity);
        if (!buffer)
            return fv_no_memory(error);
        text->data = text->buffer = buffer;
        text->size += fread(buffer + text->size, 1, capacity - text->size, file);
        if (ferror(file))
            return fv_fail(error, FOVEA_ERR_IO, "cannot read it: %s", strerror(errno));
        if (feof(file))
            break;
    }
    return FOVEA_OK;
}

static FoveaStatus read_file(ModelText *text, FoveaError *error)
{
    const char *extension = strrchr(text->path, '.');
    if (extension && strcmp(extension, ".pkl") == 0)
        return fv_fail(error, FOVEA_ERR_UNSUPPORTED,
                       "pickle files are not supported; use the model's JSON form");
    FILE *file = fv_fopen(text->path, "rb");
    if (!file)
        return errno == ENOMEM
                   ? fv_no_memory(error)
                   : fv_fail(error, FOVEA_ERR_IO, "cannot open it: %s", strerror(errno));
    text->source = "file";
    const FoveaStatus status = read_stream(text, file, error);
    fclose(file);
    return status;
}

/* Sets the path to NAME + SUFFIX in the first folder of FOVEA_MODEL_PATH that has it, if any. */
static FoveaStatus search(ModelText *text, const char *name, const char *suffix, FoveaError *error)
{
    const char *folders = fv_getenv("FOVEA_MODEL_PATH");
    while (folders && *folders && !text->path) {
        const size_t length = strcspn(folders, PATH_LIST_SEPARATOR);
        const size_t size = length + strlen(name) + strlen(suffix) + 2;
        /* NOLINTNEXTLINE(clang-analyzer-optin.taint.TaintedAlloc): bounded by its strings */
        char *path = malloc(size);
        if (!path)
            return fv_no_memory(error);
        fv_format(path, size, "%.*s/%s%s", (int)length, folders, name, suffix);
        if (length && fv_path_exists(path))
            text->path = path;
        else
            free(path);
        folders += length + (folders[length] != '\0');
    }
    return FOVEA_OK;
}

static FoveaStatus unknown_version(const char *version, FoveaError *error)
{
    char versions[512] = "", hint[96] = "";
    FoveaNearest nearest = {version};
    for (int i = 0; i < fv_builtin_model_count; i++) {
        fv_append(versions, sizeof(versions), " %s", fv_builtin_models[i].version);
        fovea_consider_name(&nearest, fv_builtin_models[i].version);
    }
    if (nearest.name)
        fv_format(hint, sizeof(hint), " (did you mean %s?)", nearest.name);
    return fv_fail(error, FOVEA_ERR_NOT_FOUND,
                   "no such version, built in or in FOVEA_MODEL_PATH%s; the official ones are:%s",
                   hint, versions);
}

/* An embedded official model comes first, then a file, and a stand-in last. */
static FoveaStatus find_version(ModelText *text, const char *version, FoveaError *error)
{
    if (fv_path_name(version) != version)
        return fv_fail(error, FOVEA_ERR_NOT_FOUND, "a version has no '/'; give a file as a path");
    const BuiltinModel *builtin = NULL;
    for (int i = 0; i < fv_builtin_model_count; i++) {
        if (strcmp(version, fv_builtin_models[i].version) == 0)
            builtin = &fv_builtin_models[i];
    }

    if (!builtin || !builtin->text || builtin->stand_in) {
        TRY(search(text, version, ".json", error));
        if (builtin)
            TRY(search(text, builtin->file, "", error));
        if (text->path)
            return read_file(text, error);
    }
    if (!builtin)
        return unknown_version(version, error);
    if (!builtin->text)
        return fv_fail(error, FOVEA_ERR_NOT_FOUND,
                       "it is neither in this build nor in FOVEA_MODEL_PATH; " ADVICE_ON_MODELS);
    *text = (ModelText){builtin->text, builtin->size, builtin_source(builtin)};
    return FOVEA_OK;
}

FoveaStatus fv_model_find(ModelText *text, const FoveaModelParams *params, FoveaError *error)
{
    if (params->version)
        return find_version(text, params->version, error);
    if (params->path) {
        text->path = strdup(params->path);
        return text->path ? read_file(text, error) : fv_no_memory(error);
    }
    *text = (ModelText){params->text, params->text_size, "memory"};
    return FOVEA_OK;
}
