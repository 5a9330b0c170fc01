/* Opening and closing a search: its parameters and its temporary folders. */
#include <math.h>
#include <string.h>

#include "os/folder.h"
#include "os/temporary.h"
#include "search/search.h"

enum { MAX_EXTENSION = 16, DEFAULT_SAMPLE_SECONDS = 5 };

static bool copy_params(FoveaSearch *search, const FoveaSearchParams *given)
{
    FoveaJobParams *job = &search->job;
    search->params = (FoveaSearchParams)FOVEA_SEARCH_PARAMS_INIT;
    *job = (FoveaJobParams)FOVEA_JOB_PARAMS_INIT;
    search->source = search->encode = (FoveaInput)FOVEA_INPUT_INIT;
    return given && fv_copy_struct(&search->params, given, sizeof(size_t)) && search->params.job &&
           fv_copy_struct(job, search->params.job, sizeof(size_t)) && job->reference &&
           job->encodes && job->encode_count == 1 && job->encodes[0] &&
           fv_copy_struct(&search->source, job->reference, sizeof(size_t)) &&
           fv_copy_struct(&search->encode, job->encodes[0], sizeof(size_t)) && search->source.path;
}

static void fill_defaults(FoveaSearchParams *params)
{
    static const char *const no_words[] = {NULL};
    const char *dot = params->keep ? strrchr(fv_path_name(params->keep), '.') : NULL;
    if (!params->extension)
        params->extension = dot ? dot : "mkv";
    if (*params->extension == '.')
        params->extension++;
    if (!params->command)
        params->command = no_words;
    if (!params->ffmpeg)
        params->ffmpeg = "ffmpeg";
    if (params->step == 0)
        params->step = 1;
    if (params->sample_seconds == 0)
        params->sample_seconds = DEFAULT_SAMPLE_SECONDS;
    if (params->low > params->high) {
        const double low = params->high;
        params->high = params->low;
        params->low = low;
    }
}

static FoveaStatus check_params(const FoveaSearchParams *params, FoveaError *error)
{
    const FoveaCriteria *criteria = params->criteria;
    if (!fv_gate(criteria, TARGETS, 0))
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "a search needs a target, as in --target vmaf=93");
    if (fv_gate(criteria, ENCODE_GATES, 0) || fv_gate(criteria, LADDER_GATES, 0) ||
        criteria->strict)
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "a search takes no gates; use --target");
    if (params->samples < FOVEA_NO_SAMPLES || params->samples > FOVEA_MAX_SAMPLES ||
        !(params->sample_seconds > 0))
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "a search takes up to %d samples, whose length is above 0",
                       FOVEA_MAX_SAMPLES);
    const char *extension = params->extension;
    if (!*extension || strlen(extension) > MAX_EXTENSION || fv_path_name(extension) != extension)
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "'%s' is no file extension, such as mp4",
                       extension);
    return FOVEA_OK;
}

static FoveaStatus check_files(const FoveaSearch *search, FoveaError *error)
{
    const char *path = search->source.path, *keep = search->params.keep;
    FileInfo source = {FILE_OTHER}, kept;
    if (strcmp(path, "-") == 0 || (fv_path_info(path, &source) == 0 && source.kind == FILE_PIPE))
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "%s: a search reads its source many times, so save the pipe to a file",
                       path);
    if (keep && (!*fv_path_name(keep) || strcmp(keep, "-") == 0 ||
                 (fv_path_info(keep, &kept) == 0 && kept.kind != FILE_REGULAR)))
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "%s: the kept encode needs a file's name", keep);
    if (keep && fv_path_info(keep, &kept) == 0 && same_file(&source, &kept))
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "%s: is also the source, which the encode would overwrite", keep);
    return FOVEA_OK;
}

static FoveaStatus make_folder(const char *parent, char path[PATH_SIZE], FoveaError *error)
{
    const int failure = fv_make_temporary_folder(parent, path);
    if (failure)
        return fv_fail(error, FOVEA_ERR_IO, "%s: cannot write there: %s", parent,
                       strerror(failure));
    return FOVEA_OK;
}

static FoveaStatus set_up(FoveaSearch *search, const FoveaSearchParams *given, FoveaError *error)
{
    if (!copy_params(search, given))
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "a search needs its struct_size, and a job with a reference and one encode");
    search->result.warnings = search->warnings;
    fill_defaults(&search->params);
    TRY(check_params(&search->params, error));
    TRY(fv_choose_encoder(search, error));
    TRY(check_files(search, error));
    TRY(make_folder(fv_temporary_root(), search->folder, error));
    if (!search->params.keep)
        return FOVEA_OK;
    char beside[PATH_SIZE];
    fv_path_folder(search->params.keep, beside);
    return make_folder(beside, search->keep_folder, error);
}

FoveaStatus fovea_search_open(FoveaSearch **search, const FoveaSearchParams *params,
                              FoveaError *error)
{
    if (!(*search = calloc(1, sizeof(FoveaSearch))))
        return fv_no_memory(error);
    const FoveaStatus status = set_up(*search, params, error);
    if (status < 0)
        fovea_search_close(search);
    return status;
}

void fovea_search_close(FoveaSearch **handle)
{
    if (!handle || !*handle)
        return;
    FoveaSearch *search = *handle;
    if (*search->folder)
        fv_remove_folder(search->folder);
    if (*search->keep_folder)
        fv_remove_folder(search->keep_folder);
    for (int i = 0; i < search->result.trial_count; i++) {
        free((void *)search->trials[i].scores);
        free((void *)search->trials[i].summary);
    }
    for (int i = 0; i < search->result.warning_count; i++) {
        free((void *)search->warnings[i].code);
        free((void *)search->warnings[i].message);
    }
    fv_free_parts(search);
    fv_command_free(&search->command);
    free(search->trials);
    free(search);
    *handle = NULL;
}

const FoveaSearchResult *fovea_search_result(const FoveaSearch *search)
{
    return &search->result;
}
