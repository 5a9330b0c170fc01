/* The list of this build's metrics, and look-ups by name. */
#include <string.h>

#include "metrics/metric.h"

/* FV_METRICS comes from the list in meson.build. */
#define DECLARE(name) extern const Metric fv_metric_##name;
#define LIST(name) &fv_metric_##name,

FV_METRICS(DECLARE)

const Metric *const fv_metrics[] = {FV_METRICS(LIST) NULL};

static bool name_equals(const char *name, const char *candidate)
{
    return candidate && strcmp(name, candidate) == 0;
}

const Metric *fv_metric_find(const char *name)
{
    for (const Metric *const *metric = fv_metrics; *metric; metric++)
        if (name_equals(name, (*metric)->name) || name_equals(name, (*metric)->short_name))
            return *metric;
    return NULL;
}

const Metric *fv_metric_providing(const char *feature, int *output)
{
    for (const Metric *const *metric = fv_metrics; *metric; metric++) {
        for (const Output *o = (*metric)->outputs; o->name; o++) {
            if (!o->aggregate && name_equals(feature, o->long_name ? o->long_name : o->name)) {
                *output = (int)(o - (*metric)->outputs);
                return *metric;
            }
        }
    }
    return NULL;
}
