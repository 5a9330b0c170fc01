/* Parses, prints, compares and merges a metric's options, from its table. */
#include "metrics/option.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "util/text.h"

#define FOR_EACH(option, table)                                                                    \
    for (const Option *(option) = (table); (option) && (option)->name; (option)++)
#define FIELD(type, option, values) (*(type *)((const char *)(values) + (option)->offset))

/* Any value but text, as a number. */
static double number(const Option *option, const void *values)
{
    if (option->type == OPTION_BOOL)
        return FIELD(bool, option, values);
    if (option->type == OPTION_DOUBLE)
        return FIELD(double, option, values);
    return FIELD(int, option, values);
}

static void set_number(const Option *option, void *values, double value)
{
    if (option->type == OPTION_BOOL)
        FIELD(bool, option, values) = value != 0;
    else if (option->type == OPTION_DOUBLE)
        FIELD(double, option, values) = value;
    else
        FIELD(int, option, values) = (int)value;
}

static bool is_default(const Option *option, const void *values)
{
    if (option->type == OPTION_TEXT)
        return !FIELD(char *, option, values);
    return number(option, values) == option->initial;
}

const Option *fv_option_find(const Option *table, const char *name)
{
    FOR_EACH (option, table)
        if (strcmp(option->name, name) == 0)
            return option;
    return NULL;
}

void fv_options_init(const Option *table, void *values)
{
    FOR_EACH (option, table) {
        if (option->type == OPTION_TEXT)
            FIELD(char *, option, values) = NULL;
        else
            set_number(option, values, option->initial);
    }
}

void fv_options_free(const Option *table, void *values)
{
    FOR_EACH (option, table)
        if (option->type == OPTION_TEXT)
            free(FIELD(char *, option, values));
}

/* Rounds a number to the nearest float and then to six digits, as libvmaf does; that affects scores
 * and output names. Returns NaN for text that is not a number. */
static double parse_number(const char *text)
{
    char *end, digits[32];
    Locale previous = fv_enter_c_locale();
    const float value = strtof(text, &end);
    fv_leave_c_locale(previous);
    if (end == text || *end)
        return NAN;
    fv_format(digits, sizeof(digits), "%g", value);
    return fv_strtod(digits, NULL);
}

static double parse_choice(const char *const *choices, const char *text)
{
    for (int i = 0; choices[i]; i++)
        if (fv_equal_ignoring_case(choices[i], text, strlen(text) + 1))
            return i;
    return NAN;
}

FoveaStatus fv_option_parse(const Option *option, void *values, const char *text, FoveaError *error)
{
    static const char *const booleans[] = {"false", "true", NULL};
    double value = NAN;

    switch (option->type) {
    case OPTION_TEXT: {
        char *copy = strdup(text);
        if (!copy)
            return fv_no_memory(error);
        free(FIELD(char *, option, values));
        FIELD(char *, option, values) = copy;
        return FOVEA_OK;
    }
    case OPTION_BOOL:
        value = parse_choice(booleans, text);
        break;
    case OPTION_CHOICE:
        value = parse_choice(option->choices, text);
        break;
    case OPTION_INT:
    case OPTION_DOUBLE:
        value = option->type == OPTION_INT ? trunc(parse_number(text)) : parse_number(text);
        /* A default may lie outside the range, to mean "not set". */
        if ((value < option->min || value > option->max) && value != option->initial)
            value = NAN;
        break;
    }
    if (isnan(value)) {
        char range[512];
        fv_option_print_range(option, range, sizeof(range));
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "%s takes %s, not \"%.80s\"", option->name, range,
                       text);
    }
    set_number(option, values, value);
    return FOVEA_OK;
}

void fv_option_print(const Option *option, const void *values, char *text, size_t size)
{
    switch (option->type) {
    case OPTION_BOOL:
        fv_format(text, size, "%s", FIELD(bool, option, values) ? "true" : "false");
        break;
    case OPTION_INT:
        fv_format(text, size, "%d", FIELD(int, option, values));
        break;
    case OPTION_DOUBLE:
        fv_format(text, size, "%g", FIELD(double, option, values));
        break;
    case OPTION_CHOICE:
        fv_format(text, size, "%s", option->choices[FIELD(int, option, values)]);
        break;
    case OPTION_TEXT:
        fv_format(text, size, "%s",
                  is_default(option, values) ? "" : FIELD(char *, option, values));
        break;
    }
}

static void print_choices(const char *const *choices, char *text, size_t size)
{
    fv_format(text, size, "%s", choices[0]);
    for (int i = 1; choices[i]; i++)
        fv_append(text, size, "%s%s", choices[i + 1] ? ", " : " or ", choices[i]);
}

void fv_option_print_range(const Option *option, char *text, size_t size)
{
    if (option->type == OPTION_BOOL)
        fv_format(text, size, "true or false");
    else if (option->type == OPTION_TEXT)
        fv_format(text, size, "any text");
    else if (option->type == OPTION_CHOICE)
        print_choices(option->choices, text, size);
    else if (option->max == DBL_MAX)
        fv_format(text, size, "%g or more", option->min);
    else
        fv_format(text, size, "%g to %g", option->min, option->max);
}

void fv_options_suffix(const Option *table, const void *values, char *suffix, size_t size)
{
    suffix[0] = '\0';
    FOR_EACH (option, table) {
        if (!option->suffix || is_default(option, values))
            continue;
        fv_append(suffix, size, "_%s", option->suffix);
        if (option->type != OPTION_BOOL) {
            char value[256];
            fv_option_print(option, values, value, sizeof(value));
            fv_append(suffix, size, "_%s", value);
        }
    }
}

void fv_options_describe(const Option *table, const void *values, char *text, size_t size)
{
    text[0] = '\0';
    FOR_EACH (option, table) {
        if (option->adds_outputs || is_default(option, values))
            continue;
        char value[256];
        fv_option_print(option, values, value, sizeof(value));
        fv_append(text, size, "%s%s=%s", text[0] ? ":" : "", option->name, value);
    }
}

bool fv_options_all_set(const Option *table, const void *values, const char *names)
{
    FOR_EACH (option, table)
        if (fv_has_word(names, option->name) && !FIELD(bool, option, values))
            return false;
    return true;
}

static bool conflicts(const Option *option, const void *a, const void *b)
{
    if (option->type != OPTION_TEXT)
        return !option->adds_outputs && number(option, a) != number(option, b);
    const char *first = FIELD(char *, option, a), *second = FIELD(char *, option, b);
    if (first && second)
        return strcmp(first, second) != 0;
    return !option->adds_outputs && first != second;
}

const Option *fv_options_conflict(const Option *table, const void *a, const void *b)
{
    FOR_EACH (option, table)
        if (conflicts(option, a, b))
            return option;
    return NULL;
}

void fv_options_merge(const Option *table, void *into, void *from)
{
    FOR_EACH (option, table) {
        if (option->adds_outputs && option->type == OPTION_BOOL) {
            FIELD(bool, option, into) |= FIELD(bool, option, from);
        } else if (option->adds_outputs && is_default(option, into)) {
            FIELD(char *, option, into) = FIELD(char *, option, from);
            FIELD(char *, option, from) = NULL;
        }
    }
}
