/* The metric that computes nothing, with which to time reading and pairing. */
#include "metrics/metric.h"

const Metric fv_metric_null = {
    .name = "null",
    .help = "Nothing at all, for timing the input",
    .outputs = (const Output[]){{0}},
    .min_side = 1,
    .test_options = (const char *const[]){"", NULL},
    .test_width = 16,
    .test_height = 16,
};
