/* The parsed command line of fovea, its subcommands and the vmaf command. The parser prints
 * nothing, and leaves the defaults that differ from one command to another to the caller. */
#ifndef CLI_FLAGS_H
#define CLI_FLAGS_H

#include <fovea/compare.h>

#include "maps.h"
#include "value.h"

enum { MAX_ENCODES = 256, MAX_OUTPUTS = 16, MAX_THREADS = 1024 };

typedef enum Action {
    ACTION_SCORE,
    ACTION_HELP,
    ACTION_VERSION,
    ACTION_LIST,
    ACTION_SELF_TEST
} Action;

typedef struct Encode {
    const char *path, *ladder;
    double bitrate; /* 0 unless it was set by hand */
} Encode;

typedef struct Flags {
    Action action;
    const char *list_topic; /* NULL for all */
    const char *stray_word; /* the first word that belongs to no flag */
    char **rest;            /* the words after "--", up to a NULL */
    const char *fovea_flag; /* the last flag that the vmaf command does not take */

    FoveaInput reference, distorted; /* the last of each */
    /* Each -d, or each log of a report. Apart from their paths, all are read as `distorted` is. */
    Encode encodes[MAX_ENCODES];
    int encode_count;

    FoveaRequest *request;
    bool no_prediction;
    FoveaJobParams job;  /* without its inputs, context and callback */
    FoveaParams context; /* `threads` is 0 only without --threads */
    char forbidden_backends[64];
    int devices[64]; /* `job` points to them */

    FoveaCriteria *criteria;
    const char *baselines[MAX_ENCODES];
    int baseline_count;
    FoveaCurve curve;
    bool mix;
    const char *ladder_flag; /* the last flag that needs several encodes */

    const char *outputs[MAX_OUTPUTS];
    int output_count;
    bool format_given;
    FoveaReportFormat format;
    int precision;
    MapFlags maps;
    bool quiet, strict, verbose;
} Flags;

/* The flags that a command takes; parser.h defines it. */
typedef struct Syntax Syntax;
extern const Syntax fovea_syntax, vmaf_syntax;

/* False for a usage error. Either way `flags` points into `argv` and into itself, and needs
 * flags_free(). */
bool flags_parse(Flags *flags, const Syntax *syntax, int argc, char **argv, FoveaError *error);
void flags_free(Flags *flags);

#endif
