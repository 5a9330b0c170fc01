/* What the flag parser shares with the groups of flags.
 *
 * To add a flag, give it a code, a row and a case in the group where it belongs, and describe it in
 * help.c and docs/usage.md. */
#ifndef CLI_PARSER_H
#define CLI_PARSER_H

#include "flags.h"
#include "os/command.h"
#include "value.h"

/* A flag's code is its letter if it has one. Each group numbers its other flags from here. */
enum { FIRST_CODE = 256 };

/* An abbreviation that fits both a new flag and an older one means the older one, so that scripts
 * keep working. */
typedef enum Origin {
    NEW_FLAG,     /* fovea's alone, and added after the first release */
    FOVEA_FLAG,   /* fovea's alone, since the first release */
    LIBVMAF_FLAG, /* taken by the vmaf command too */
} Origin;

typedef struct Flag {
    const char *name;
    int argument; /* as in getopt_long() */
    int code;
    Origin origin;
    bool takes_list; /* the words that follow its value are more values, as a wildcard gives */
} Flag;

/* The parser's state, with the values that can be checked only once all flags are known. */
typedef struct Parser {
    Flags *flags;
    FoveaError *error;
    const Syntax *syntax;
    int list_flag;      /* the flag just read, if more of its values may follow; otherwise 0 */
    Value value;        /* of the current flag */
    const char *ladder; /* the last one named */
    bool ladder_empty;
    bool needs_baseline;
    FoveaFormat raw;
    PixelFormat pixel_format; /* without a name until it is given */
    bool gpus_masked;
    unsigned forbidden_gpus;    /* one bit for each index of fovea_backend_info() */
    const char *device_backend; /* that of the last --BACKEND_device */
} Parser;

typedef struct FlagGroup {
    const Flag *flags; /* up to one without a name */
    bool (*apply)(Parser *parser, int code);
    /* Checks the group's flags as a whole, before scoring; may be NULL. */
    bool (*settle)(Parser *parser);
} FlagGroup;

struct Syntax {
    const FlagGroup *groups[8]; /* up to a NULL */
    /* Takes a word that belongs to no flag. If it is NULL, the first goes to `stray_word`. */
    bool (*take_word)(Parser *parser, const char *word);
    void *opaque;    /* for a subcommand's own group */
    bool as_libvmaf; /* no flag takes a list, and nothing is added to what was asked for */
};

extern const FlagGroup input_flags, score_flags, judge_flags, output_flags, map_flags,
    hardware_flags;

/* flags_input.c. `fovea report` uses these too, with a log in place of each encode. */
bool add_encode(Parser *parser, const char *path);
bool start_ladder(Parser *parser);
bool end_ladder(const Parser *parser);
bool set_bitrate(Parser *parser);
/* flags_judge.c. `fovea search` uses it too. */
bool set_min_coverage(Parser *parser);

#endif
