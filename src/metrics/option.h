/* A metric's options: one table, from which parsing, output names and the reference docs come. */
#ifndef FV_METRICS_OPTION_H
#define FV_METRICS_OPTION_H

#include "util/common.h"

typedef enum OptionType {
    OPTION_BOOL,   /* bool */
    OPTION_INT,    /* int */
    OPTION_DOUBLE, /* double */
    OPTION_CHOICE, /* int: an index into `choices` */
    OPTION_TEXT,   /* const char *, NULL by default */
} OptionType;

typedef struct Option {
    const char *name; /* NULL ends a table, which is sorted by name */
    OptionType type;
    size_t offset;      /* in the metric's options struct */
    const char *suffix; /* stands for it in output names; NULL if it never changes a name */
    double initial, min, max;
    const char *const *choices; /* ends with NULL */
    bool adds_outputs; /* a boolean or a path that switches outputs on and changes no value */
    const char *help;
} Option;

/* Starts a table entry for `field` of the struct `Options`; the member's type gives the option's.
 *   {OPTION(MotionOptions, "motion_max_val", max_val), .suffix = "mmxv", .initial = 10000, ...} */
#define OPTION(Options, key, field)                                                                \
    .name = (key), .offset = offsetof(Options, field),                                             \
    .type = _Generic(((Options *)0)->field,                                                        \
        bool: OPTION_BOOL,                                                                         \
        int: OPTION_INT,                                                                           \
        double: OPTION_DOUBLE,                                                                     \
        const char *: OPTION_TEXT)
#define CHOICE(Options, key, field, names)                                                         \
    .name = (key), .offset = offsetof(Options, field), .type = OPTION_CHOICE, .choices = (names)

/* In all of these, `values` is an options struct, and `table` may be NULL. */

const Option *fv_option_find(const Option *table, const char *name);
void fv_options_init(const Option *table, void *values);
void fv_options_free(const Option *table, void *values);
FoveaStatus fv_option_parse(const Option *option, void *values, const char *text,
                            FoveaError *error);
void fv_option_print(const Option *option, const void *values, char *text, size_t size);
void fv_option_print_range(const Option *option, char *text, size_t size);

/* What the options that are not at their default add to each output's name. */
void fv_options_suffix(const Option *table, const void *values, char *suffix, size_t size);
/* The options that are not at their default and that change a value, as KEY=VALUE:KEY=VALUE. */
void fv_options_describe(const Option *table, const void *values, char *text, size_t size);
/* Whether all boolean options in the space-separated list `names`, which may be NULL, are set. */
bool fv_options_all_set(const Option *table, const void *values, const char *names);
/* The first option by which two sets give different values, or NULL. */
const Option *fv_options_conflict(const Option *table, const void *a, const void *b);
/* Switches on in `into` the outputs that `from` asks for, taking its text if need be. */
void fv_options_merge(const Option *table, void *into, void *from);

#endif
