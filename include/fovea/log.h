/* Reads JSON logs back: Fovea's, of any release, and libvmaf's.
 *
 *   fovea_logs_create, fovea_logs_add for each log,
 *   fovea_logs_report, then anything of report.h and compare.h, fovea_logs_destroy.
 *
 * One thread at a time may add to a set of logs. */
#ifndef FOVEA_LOG_H
#define FOVEA_LOG_H

#include "report.h"

#ifdef __cplusplus
extern "C" {
#endif

#define FOVEA_MAX_LOGGED_ENCODES 256 /* in all logs of a set */

typedef struct FoveaLogs FoveaLogs;

/* Start from FOVEA_LOG_PARAMS_INIT. Nothing here has to outlive fovea_logs_add(). */
typedef struct FoveaLogParams {
    size_t struct_size;
    const char *path; /* "-" is standard input; an encode without a path is named after it */
    const char *text; /* the log itself, in place of the file; may be NULL */
    size_t text_size;
    const char *ladder; /* for all of its encodes; NULL keeps the ones that it names */
    double bitrate;     /* of its only encode; 0 keeps the logged one */
    bool mix;           /* only warn where fovea_check_alike() fails against an earlier log */
    bool stills;        /* let the page read stills from the files that the log names */
} FoveaLogParams;

#define FOVEA_LOG_PARAMS_INIT {.struct_size = sizeof(FoveaLogParams)}

/* NULL if memory has run out. */
FOVEA_API FoveaLogs *fovea_logs_create(void);
FOVEA_API void fovea_logs_destroy(FoveaLogs **logs);

/* Adds a log's encodes to those of the earlier logs. A failure adds nothing. The status is
 * FOVEA_ERR_STATE if the log is sound but unlike an earlier one, so that `mix` would admit it. */
FOVEA_API FoveaStatus fovea_logs_add(FoveaLogs *logs, const FoveaLogParams *params,
                                     FoveaError *error);

/* Sets `runs`, `run_count`, `width`, `height`, `fps` and `incomplete`. The runs have no context,
 * job or models, hold everything else in their own members, and last as long as `logs`. */
FOVEA_API void fovea_logs_report(const FoveaLogs *logs, FoveaReportParams *report);

/* As fovea_job_still(), but for a job that has not run. `frame` is the input's own frame number, as
 * a log gives it. That frame's `time` lets the input seek, and may be NAN. */
FOVEA_API FoveaStatus fovea_job_input_still(FoveaJob *job, int encode, FoveaSide side,
                                            int64_t frame, double time, uint8_t *rgb,
                                            ptrdiff_t stride, FoveaError *error);
/* The same for fovea_job_map(), with `frames` and `times` by FoveaSide. FOVEA_ERR_UNSUPPORTED for a
 * map that needs other frames too. */
FOVEA_API FoveaStatus fovea_job_input_map(FoveaJob *job, int encode, const int64_t frames[2],
                                          const double times[2], const char *name, float *values,
                                          FoveaError *error);

#ifdef __cplusplus
}
#endif

#endif
