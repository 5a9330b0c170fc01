/* fovea report: makes the outputs and verdicts of a live run again, from saved logs. */
#include "command.h"
#include "parser.h"

static const char command[] = "fovea report";

enum { FLAG_LADDER = FIRST_CODE, FLAG_BITRATE };

static const Flag table[] = {
    {"ladder", required_argument, FLAG_LADDER, FOVEA_FLAG},
    {"bitrate", required_argument, FLAG_BITRATE, FOVEA_FLAG},
    {0},
};

static bool apply(Parser *parser, int code)
{
    return code == FLAG_LADDER ? start_ladder(parser) : set_bitrate(parser);
}

static bool settle(Parser *parser)
{
    const Flags *flags = parser->flags;
    for (char **word = flags->rest; *word; word++)
        if (!add_encode(parser, *word))
            return false;
    if (!flags->encode_count && flags->baseline_count)
        return fail(parser->error, "--baseline takes all the logs that follow it, so name the new "
                                   "logs first: fovea report NEW... --baseline OLD...");
    if (!flags->encode_count)
        return fail(parser->error, "a report needs JSON logs: fovea report LOG...");
    return end_ladder(parser);
}

static const FlagGroup log_flags = {table, apply, settle};
static const Syntax syntax = {{&log_flags, &judge_flags, &output_flags}, add_encode};

static bool read_logs(const Flags *flags, FoveaLogs *logs, FoveaError *error)
{
    if (!logs)
        return fail(error, "out of memory");
    if (!outputs_are_writable(flags, error))
        return false;
    for (int i = 0; i < flags->encode_count; i++) {
        const Encode *log = &flags->encodes[i];
        const FoveaLogParams params = {sizeof(params),        log->path,
                                       .ladder = log->ladder, .bitrate = log->bitrate,
                                       .mix = flags->mix,     .stills = true};
        if (fovea_logs_add(logs, &params, error) < 0)
            return false;
    }
    return true;
}

static Exit report_on(const Flags *flags, FoveaLogs *logs, const FoveaLogs *baseline)
{
    FoveaError error;
    if (!read_logs(flags, logs, &error)) {
        print_error(error.message);
        return EXIT_FAILED;
    }
    FoveaReportParams report = FOVEA_REPORT_PARAMS_INIT;
    fovea_logs_report(logs, &report);
    if (!has_enough_encodes(flags, report.run_count, &error))
        return usage_error(command, &error);

    /* A gate's score that no log has is a usage error. If only some lack it, their encodes fail. */
    bool named = false;
    for (int e = report.run_count - 1; e >= 0 && !named; e--)
        named = fovea_criteria_check_names(flags->criteria, report.runs[e]->scores, &error) >= 0;
    if (!named && !report.incomplete)
        return usage_error(command, &error);

    Console console = {0};
    for (int e = 0; e < report.run_count; e++)
        for (int i = 0; i < report.runs[e]->warning_count; i++)
            console_warning(&console, &report.runs[e]->warnings[i]);
    if (report.incomplete)
        print_failures(&report, NULL);
    return deliver(flags, baseline, report);
}

static Exit parse_and_run(Flags *flags, int argc, char **argv)
{
    FoveaError error;
    if (!flags_parse(flags, &syntax, argc, argv, &error))
        return usage_error(command, &error);
    if (flags->action != ACTION_SCORE)
        return answer_subcommand(command, flags, print_report_help);
    FoveaLogs *logs = fovea_logs_create(), *baseline = NULL;
    Exit status = prepare_delivery(command, flags, &baseline);
    if (status == EXIT_OK)
        status = report_on(flags, logs, baseline);
    fovea_logs_destroy(&logs);
    fovea_logs_destroy(&baseline);
    return status;
}

Exit report_command(int argc, char **argv)
{
    static Flags flags;
    const Exit status = parse_and_run(&flags, argc, argv);
    flags_free(&flags);
    return status;
}
