/* Saves a log to a path, and checks beforehand that it can be saved. */
#include "report/file.h"

#include <string.h>

#include "os/output.h"
#include "util/text.h"

typedef struct LogFile {
    OutputFile output;
    int failure; /* of a write, as an errno value */
} LogFile;

static FoveaStatus write_log(void *opaque, const char *text, size_t size)
{
    LogFile *file = opaque;
    const int failure = fv_output_write(&file->output, text, size);
    if (!failure)
        return FOVEA_OK;
    file->failure = failure;
    return FOVEA_ERR_IO;
}

static FoveaStatus log_failed(const char *path, int failure, FoveaError *error)
{
    return fv_fail(error, FOVEA_ERR_IO, "%s: cannot write the log: %s",
                   strcmp(path, "-") == 0 ? "standard output" : path, strerror(failure));
}

FoveaStatus fovea_report_check(const char *path, FoveaError *error)
{
    LogFile file = {0};
    const int failure = fv_output_open(&file.output, path, true);
    fv_output_close(&file.output, false);
    return failure ? log_failed(path, failure, error) : FOVEA_OK;
}

FoveaStatus fv_save_log(WriteLog write, const void *subject, const FoveaReportParams *params,
                        const char *path, FoveaError *error)
{
    LogFile file = {0};
    int failure = fv_output_open(&file.output, path, false);
    const FoveaStatus status =
        failure ? FOVEA_ERR_IO : write(subject, params, write_log, &file, error);
    const int closing = fv_output_close(&file.output, status == FOVEA_OK);
    if (!failure)
        failure = file.failure ? file.failure : closing;
    return failure ? log_failed(path, failure, error) : status;
}

static FoveaStatus write_scores(const void *scores, const FoveaReportParams *params,
                                FoveaWriteCallback write, void *opaque, FoveaError *error)
{
    return fovea_report_write(scores, params, write, opaque, error);
}

FoveaStatus fovea_report_save(const FoveaScores *scores, const FoveaReportParams *params,
                              const char *path, FoveaError *error)
{
    return fv_save_log(write_scores, scores, params, path, error);
}
