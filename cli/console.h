/* What the fovea command shows to people. */
#ifndef CLI_CONSOLE_H
#define CLI_CONSOLE_H

#include <stdio.h>

#include "outcome.h"

/* What has been shown on stderr. That stream's lock guards it. Starts zeroed, apart from
 * `show_progress`. */
typedef struct Console {
    bool show_progress, bar_visible;
    double drawn_at;
    uint64_t shown[256]; /* hashes of the first warnings, so that none is printed for each encode */
    int shown_count;
} Console;

/* Callbacks whose opaque pointer is a Console. */
void console_warning(void *opaque, const FoveaWarning *warning);
bool console_progress(void *opaque, const FoveaProgress *progress);
void console_clear_progress(Console *console);

/* The opaque pointer of console_trace(), which serves --verbose. */
typedef struct Tracer {
    Console *console;
    const char *encode;
} Tracer;

void console_trace(void *opaque, const FoveaWarning *trace);

/* Prints a user's text with its control characters, which could steer a terminal, as "?". */
void print_text(FILE *out, const char *text);
/* Prints a line on standard error, after "fovea: ". */
void print_error(const char *message);

void print_help(void);
void print_report_help(void);
void print_search_help(void);
/* `topic` is models, metrics, options, maps, devices, a metric's name, or NULL for everything. */
bool print_list(const char *topic, FoveaError *error);
/* Tests the named back end, or for "auto" the CPU and every GPU. */
bool run_self_test(const FoveaParams *params);

#endif
