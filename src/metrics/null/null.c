/* The metric that computes nothing, with which to time reading and pairing. */
#include "metrics/metric.h"

const Metric fv_metric_null = {
    .name = "null",
    .help = "Nothing at all, for timing the input",
    .outputs = (const Output[]){{0}},
    .min_side = 1,
    .samples = (const char *const[]){"", NULL},
    .sample_width = 16,
    .sample_height = 16,
};
