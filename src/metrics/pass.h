/* Creating and closing option sets and passes, for the code that runs metrics. */
#ifndef FV_METRICS_PASS_H
#define FV_METRICS_PASS_H

#include "metrics/metric.h"

/* A metric's options struct at its defaults; NULL if memory runs out. */
void *fv_options_create(const Metric *metric);
void fv_options_destroy(const Metric *metric, void *options);
/* Makes an options struct from "key=value:key=value", as in a metric's `test_options`. */
FoveaStatus fv_options_from_text(const Metric *metric, const char *pairs, void **options,
                                 FoveaError *error);

/* Copies the fields that the engine sets from `pass`, which may be open, into a new unopened
 * pass. */
Pass fv_pass_request(const Pass *pass);
/* Opens a pass in which only the engine's fields are set. Close it even if this fails. */
FoveaStatus fv_pass_open(const Metric *metric, Pass *pass, unsigned cpu_flags, FoveaError *error);
void fv_pass_close(const Metric *metric, Pass *pass);

typedef struct PassText {
    char text[4096];
} PassText;

/* A key for sharing results: two passes get the same text only if they give the same totals. */
PassText fv_describe_pass(const Metric *metric, const Pass *pass);

/* Whether `options` can join a pass as one more variant. */
bool fv_pass_accepts(const Metric *metric, const Pass *pass, const void *options);

/* The smallest width and height for the metric's kernels; 0 if it has none. */
int fv_device_min_side(const Metric *metric);

#endif
