/* Logs in libvmaf's four formats, written from a table of scores. Thread-safe. */
#ifndef FOVEA_REPORT_H
#define FOVEA_REPORT_H

#include "media.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum FoveaReportFormat {
    FOVEA_REPORT_XML,
    FOVEA_REPORT_JSON,
    FOVEA_REPORT_CSV,
    FOVEA_REPORT_SUB,
} FoveaReportFormat;

/* How the scores came about. Start from FOVEA_RUN_INIT; every part is optional. */
typedef struct FoveaRun {
    size_t struct_size;
    const FoveaContext *context; /* gives its warnings, and where each metric ran */
    const FoveaInputInfo *reference, *distorted;
    FoveaModel *const *models;
    int model_count;
    const FoveaWarning *warnings; /* follow those of the context */
    int warning_count;
} FoveaRun;

#define FOVEA_RUN_INIT {.struct_size = sizeof(FoveaRun)}

/* Start from FOVEA_REPORT_PARAMS_INIT. */
typedef struct FoveaReportParams {
    size_t struct_size;
    FoveaReportFormat format;
    int precision;       /* 1 to 17 significant digits; 0 means libvmaf's six decimals */
    const char *version; /* NULL means fovea_version() */
    int width, height;
    double fps;
    const char *incomplete; /* why scoring stopped early, or NULL */
    const FoveaRun *run;    /* adds `warnings` and `run` to JSON; may be NULL */
} FoveaReportParams;

#define FOVEA_REPORT_PARAMS_INIT {.struct_size = sizeof(FoveaReportParams)}

/* Finds the format that a path's extension names, in any case; false if it names none. */
FOVEA_API bool fovea_report_format(const char *path, FoveaReportFormat *format);

/* Receives the next piece of a log. A negative result ends the writing and is passed on. */
typedef FoveaStatus (*FoveaWriteCallback)(void *opaque, const char *text, size_t size);

FOVEA_API FoveaStatus fovea_report_write(const FoveaScores *scores, const FoveaReportParams *params,
                                         FoveaWriteCallback write, void *opaque, FoveaError *error);

/* Writes a log to `path`; "-" is standard output. A regular file is replaced in one step, so that a
 * failure leaves the old one whole. A closed pipe raises SIGPIPE unless the program ignores it. */
FOVEA_API FoveaStatus fovea_report_save(const FoveaScores *scores, const FoveaReportParams *params,
                                        const char *path, FoveaError *error);
/* Tells, before the work, whether `path` can be written. It leaves nothing behind. */
FOVEA_API FoveaStatus fovea_report_check(const char *path, FoveaError *error);

#ifdef __cplusplus
}
#endif

#endif
