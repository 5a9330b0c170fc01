/* The flags of `fovea search`. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "search.h"

enum {
    FLAG_ENCODER = FIRST_CODE,
    FLAG_EXTENSION,
    FLAG_FFMPEG,
    FLAG_KEEP,
    FLAG_MIN_COVERAGE,
    FLAG_RANGE,
    FLAG_SAMPLE_LENGTH,
    FLAG_SAMPLES,
    FLAG_STEP,
    FLAG_TARGET,
};

static const Flag table[] = {
    {"target", required_argument, FLAG_TARGET},
    {"encoder", required_argument, FLAG_ENCODER},
    {"range", required_argument, FLAG_RANGE},
    {"step", required_argument, FLAG_STEP},
    {"keep", required_argument, FLAG_KEEP},
    {"samples", required_argument, FLAG_SAMPLES},
    {"sample-length", required_argument, FLAG_SAMPLE_LENGTH},
    {"extension", required_argument, FLAG_EXTENSION},
    {"ffmpeg", required_argument, FLAG_FFMPEG},
    {"min-coverage", required_argument, FLAG_MIN_COVERAGE},
    {0},
};

/* Reads a finite number that `end` follows, and moves past both. */
static bool take_number(const char **text, char end, double *number)
{
    char *after;
    *number = strtod(*text, &after);
    const bool found = after > *text && *after == end && isfinite(*number);
    *text = after + 1;
    return found;
}

static bool apply(Parser *parser, int code)
{
    FoveaSearchParams *params = parser->syntax->opaque;
    FoveaCriteria *criteria = parser->flags->criteria;
    const Value *value = &parser->value;
    const char *text = value->text;
    switch (code) {
    case FLAG_TARGET:
        return accepted(value, fovea_criteria_add_target(criteria, text, parser->error));
    case FLAG_MIN_COVERAGE:
        return set_min_coverage(parser);
    case FLAG_RANGE:
        return (take_number(&text, ':', &params->low) && take_number(&text, '\0', &params->high)) ||
               bad_value(value, "LOW:HIGH, such as 18:45");
    case FLAG_STEP:
        return (take_number(&text, '\0', &params->step) && params->step > 0) ||
               bad_value(value, "a number above 0");
    case FLAG_SAMPLES:
        if (!get_int(value, 0, FOVEA_MAX_SAMPLES, &params->samples))
            return false;
        if (!params->samples)
            params->samples = FOVEA_NO_SAMPLES;
        return true;
    case FLAG_SAMPLE_LENGTH:
        return get_duration(value, &params->sample_seconds);
    case FLAG_ENCODER:
        params->encoder = text;
        return true;
    case FLAG_KEEP:
        params->keep = text;
        return true;
    case FLAG_EXTENSION:
        params->extension = text;
        return true;
    default:
        params->ffmpeg = text;
        return true;
    }
}

static bool check_outputs(const Flags *flags, const char *keep, FoveaError *error)
{
    for (int i = 0; i < flags->output_count; i++) {
        FoveaReportFormat format = FOVEA_REPORT_JSON;
        fovea_report_format(flags->outputs[i], &format);
        if (format != FOVEA_REPORT_JSON)
            return fail(error, "%s: a search writes only JSON", flags->outputs[i]);
        if (keep && strcmp(keep, flags->outputs[i]) == 0)
            return fail(error, "%s: is given for both --keep and the log", keep);
    }
    return !flags->format_given || flags->format == FOVEA_REPORT_JSON ||
           fail(error, "a search writes only JSON");
}

/* This runs before the check of the input flags, which needs an encode. It therefore adds one
 * without a path. */
static bool settle(Parser *parser)
{
    Flags *flags = parser->flags;
    const FoveaSearchParams *params = parser->syntax->opaque;
    if (flags->encode_count)
        return fail(parser->error, "a search makes its own encodes, so it takes no -d");
    if (!flags->reference.path)
        return fail(parser->error, "a search needs its source: -r SOURCE");
    if (flags->stray_word)
        return fail(parser->error, "'%s' belongs to no flag; a command goes after --",
                    flags->stray_word);
    return check_outputs(flags, params->keep, parser->error) && add_encode(parser, "");
}

const FlagGroup search_flags = {table, apply, settle};
