/* The parity sweep compares a tier or a device with scalar code, for a metric's test options at
 * many sizes, depths and patterns. `fovea --self-test` runs it on users' devices, and the test
 * suite on the emulator. */
#ifndef FV_SELFTEST_SWEEP_H
#define FV_SELFTEST_SWEEP_H

#include "selftest/parity.h"

enum { MAX_TEST_OPTIONS = 32 };

/* A metric's `test_options`, parsed. */
typedef struct TestOptions {
    const Metric *metric;
    void *options[MAX_TEST_OPTIONS];
    int count;
} TestOptions;

/* Free them even if this fails. */
FoveaStatus fv_test_options_parse(TestOptions *sets, const Metric *metric, FoveaError *error);
void fv_test_options_free(TestOptions *sets);

/* Opens case n with scalar code. The first cases take one option set each. The next round takes
 * each again, together with all sets that can share its pass, and so on in turn. Every set occurs
 * with and without maps, and colour and frame rate vary too. Returns FOVEA_END if the metric
 * refuses the case at this format. */
FoveaStatus fv_open_test_case(const TestOptions *sets, int n, FoveaFormat format, Pattern pattern,
                              Trial *trial, FoveaError *error);

typedef struct Sweep {
    Device *device; /* or NULL, to try the CPU with `cpu_flags` */
    unsigned cpu_flags;
    int rounds; /* over the small sizes, each with other cases; 0 tries only a few sizes */
    int cases;  /* counts those that were compared */
} Sweep;

/* Stops at the first difference, with FOVEA_ERR_DEVICE. */
FoveaStatus fv_sweep(Sweep *sweep, const Metric *metric, FoveaError *error);

#endif
