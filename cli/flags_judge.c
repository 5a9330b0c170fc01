/* The flags that say how to judge and compare encodes, live or from their logs. */
#include <string.h>

#include "parser.h"

enum {
    FLAG_ALLOW = FIRST_CODE,
    FLAG_BASELINE,
    FLAG_BD_CURVE,
    FLAG_BITRATE_AT,
    FLAG_MIN_COVERAGE,
    FLAG_MIX,
    FLAG_STRICT,
    FLAG_GATE, /* the last, since a FoveaCheck is added to it */
};

static const Flag table[] = {
    {"strict", no_argument, FLAG_STRICT, LIBVMAF_FLAG},
    {"allow", required_argument, FLAG_ALLOW},
    {"fail-under", required_argument, FLAG_GATE + FOVEA_CHECK_UNDER, FOVEA_FLAG},
    {"fail-over", required_argument, FLAG_GATE + FOVEA_CHECK_OVER},
    {"fail-drop", required_argument, FLAG_GATE + FOVEA_CHECK_DROP},
    {"fail-bd-rate", required_argument, FLAG_GATE + FOVEA_CHECK_BD_RATE},
    {"min-coverage", required_argument, FLAG_MIN_COVERAGE},
    {"baseline", required_argument, FLAG_BASELINE, .takes_list = true},
    {"mix", no_argument, FLAG_MIX},
    {"bd-curve", required_argument, FLAG_BD_CURVE},
    {"bitrate-at", required_argument, FLAG_BITRATE_AT},
    {0},
};

static bool get_curve(const Value *value, FoveaCurve *curve)
{
    for (*curve = 0; fovea_curve_name(*curve); ++*curve)
        if (strcmp(fovea_curve_name(*curve), value->text) == 0)
            return true;
    return bad_value(value, "pareto or hull");
}

bool set_min_coverage(Parser *parser)
{
    const Value *value = &parser->value;
    FoveaCriteria *criteria = parser->flags->criteria;
    double percent;
    return get_percent(value, &percent) &&
           accepted(value, fovea_criteria_set_min_coverage(criteria, percent, value->error));
}

static bool add_gate(Parser *parser, FoveaCheck check)
{
    Flags *flags = parser->flags;
    const Value *value = &parser->value;
    if (check == FOVEA_CHECK_BD_RATE)
        flags->ladder_flag = value->flag;
    if (check == FOVEA_CHECK_DROP)
        parser->needs_baseline = true;
    return accepted(value,
                    fovea_criteria_add_gate(flags->criteria, check, value->text, value->error));
}

static bool apply(Parser *parser, int code)
{
    Flags *flags = parser->flags;
    const Value *value = &parser->value;
    FoveaCriteria *criteria = flags->criteria;
    FoveaError *error = parser->error;
    switch (code) {
    case FLAG_STRICT:
        flags->strict = true;
        fovea_criteria_set_strict(criteria, true);
        return true;
    case FLAG_ALLOW:
        return accepted(value, fovea_criteria_allow(criteria, value->text, error));
    case FLAG_MIN_COVERAGE:
        return set_min_coverage(parser);
    case FLAG_BASELINE:
        if (flags->baseline_count == MAX_ENCODES)
            return fail(error, "more than %d logs in the baseline", MAX_ENCODES);
        flags->baselines[flags->baseline_count++] = value->text;
        return true;
    case FLAG_MIX:
        flags->mix = true;
        return true;
    case FLAG_BD_CURVE:
        return get_curve(value, &flags->curve);
    case FLAG_BITRATE_AT:
        flags->ladder_flag = value->flag;
        return accepted(value, fovea_criteria_add_target(criteria, value->text, error));
    default:
        return add_gate(parser, (FoveaCheck)(code - FLAG_GATE));
    }
}

static bool settle(Parser *parser)
{
    return !parser->needs_baseline || parser->flags->baseline_count ||
           fail(parser->error, "--fail-drop needs --baseline LOG");
}

const FlagGroup judge_flags = {table, apply, settle};
