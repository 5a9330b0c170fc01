/* Hands finished results to the user: the logs, the summary and the verdict. */
#include <string.h>

#include "command.h"
#include "os/c_locale.h"
#include "os/file.h"

bool logs_to_stdout(const Flags *flags)
{
    FileInfo out, log;
    for (int i = 0; i < flags->output_count; i++)
        if (strcmp(flags->outputs[i], "-") == 0 ||
            (!fv_path_is_null_device(flags->outputs[i]) && fv_stdio_info(stdout, &out) == 0 &&
             fv_path_info(flags->outputs[i], &log) == 0 && same_file(&out, &log)))
            return true;
    return false;
}

/* A format flag overrides the extension of a single log. With several logs that would make them all
 * alike, so there it applies only to extensions that name no format. The exceptions are --junit,
 * which takes the .xml logs, and --encodes-csv, which takes the .csv ones. */
static FoveaReportFormat log_format(const Flags *flags, const char *path)
{
    FoveaReportFormat named;
    if ((flags->format_given && flags->output_count == 1) || !fovea_report_format(path, &named) ||
        (named == FOVEA_REPORT_XML && flags->format == FOVEA_REPORT_JUNIT) ||
        (named == FOVEA_REPORT_CSV && flags->format == FOVEA_REPORT_ENCODES_CSV))
        return flags->format;
    return named;
}

static void warn_of_extension(const Flags *flags, const char *path)
{
    static const char *const others[] = {
        "png",  "jpg", "jpeg", "gif",  "webp", "svg",  "pdf",     "doc",   "docx", "xls",
        "xlsx", "ods", "tsv",  "yaml", "yml",  "toml", "parquet", "jsonl", "srt",  "vtt",
        "htm",  "gz",  "zip",  "mp4",  "mkv",  "mov",  "y4m",     "yuv",
    };
    const char *dot = strrchr(path, '.');
    for (int i = 0; dot && i < COUNT(others); i++) {
        if (!fv_equal_ignoring_case(dot + 1, others[i], strlen(dot)))
            continue;
        FoveaError text;
        fail(&text,
             "%s: Fovea writes no %s files, so this one gets %s; the extensions that it knows "
             "are .json, .xml, .csv, .sub, .html, .md, .junit.xml and .encodes.csv",
             path, dot, flags->format_given ? "the format that the flag names" : "XML");
        console_warning(&(Console){0}, &(FoveaWarning){"extension", text.message});
    }
}

static bool read_baseline(const Flags *flags, FoveaLogs **baseline, FoveaError *error)
{
    if (!(*baseline = fovea_logs_create()))
        return fail(error, "out of memory");
    for (int i = 0; i < flags->baseline_count; i++) {
        /* Each encode is checked against its own baseline, so these need not agree. */
        const FoveaLogParams params = {sizeof(params), flags->baselines[i], .mix = true};
        if (fovea_logs_add(*baseline, &params, error) < 0)
            return false;
    }
    return true;
}

bool has_enough_encodes(const Flags *flags, int encode_count, FoveaError *error)
{
    if (flags->ladder_flag && encode_count < 2)
        return fail(error, "--%s needs several encodes", flags->ladder_flag);
    return true;
}

Exit prepare_delivery(const char *command, const Flags *flags, FoveaLogs **baseline)
{
    FoveaError error;
    if (!outputs_are_distinct(flags, &error))
        return usage_error(command, &error);
    for (int i = 0; i < flags->output_count; i++)
        warn_of_extension(flags, flags->outputs[i]);
    if (read_baseline(flags, baseline, &error))
        return EXIT_OK;
    print_error(error.message);
    return EXIT_FAILED;
}

/* If one log cannot be saved, the others still are. */
static bool save_logs(const Flags *flags, FoveaReportParams params)
{
    bool saved = true;
    for (int i = 0; i < flags->output_count; i++) {
        FoveaError error;
        params.format = log_format(flags, flags->outputs[i]);
        if (fovea_report_save(NULL, &params, flags->outputs[i], &error) < 0) {
            print_error(error.message);
            saved = false;
        }
    }
    return saved;
}

/* Names every check that a whole encode or a ladder fails. */
static void print_failed_checks(const FoveaReportParams *report)
{
    FoveaVerdict verdict = FOVEA_VERDICT_INIT;
    for (int e = 0; e < report->run_count; e++) {
        const FoveaRun *run = report->runs[e];
        for (int i = 0; !run->incomplete && fovea_judge_encode(report, e, i, &verdict) == FOVEA_OK;
             i++) {
            FoveaError error;
            fail(&error, "%s: %s", run->distorted->path, verdict.reason);
            if (!verdict.passed)
                print_error(error.message);
        }
    }
    for (int i = 0; fovea_judge_ladders(report, i, &verdict) == FOVEA_OK; i++)
        if (!verdict.passed)
            print_error(verdict.reason);
}

/* Without this warning, an unlike baseline that no gate uses would show only in the summary. */
static void warn_of_baselines(const FoveaReportParams *report)
{
    Console console = {0};
    for (int e = 0; e < report->run_count; e++) {
        const FoveaRun *old = fovea_find_baseline(report, e);
        FoveaError why, text;
        if (!old || fovea_check_alike(old, report->runs[e], &why) == FOVEA_OK)
            continue;
        fail(&text, "the baseline was scored in another way: %s", why.message);
        console_warning(&console, &(FoveaWarning){"mixed-logs", text.message});
    }
}

/* Encodes fail one by one, but a failure of the reference stops them all with one message. */
void print_failures(const FoveaReportParams *report, const bool *printed)
{
    bool reason_printed = false;
    for (int e = 0; printed && e < report->run_count; e++)
        if (printed[e] && strcmp(report->runs[e]->incomplete, report->incomplete) == 0)
            reason_printed = true;
    if (!reason_printed)
        print_error(report->incomplete);
    for (int e = 0; e < report->run_count; e++) {
        const char *failure = report->runs[e]->incomplete;
        if (failure && !(printed && printed[e]) && strcmp(failure, report->incomplete) != 0)
            print_error(failure);
    }
}

static FoveaStatus write_to_stream(void *stream, const char *text, size_t size)
{
    fwrite(text, 1, size, stream); /* main() reports a failure of standard output */
    return FOVEA_OK;
}

static void print_summary(FILE *out, FoveaReportParams report)
{
    FoveaError error;
    report.format = FOVEA_REPORT_SUMMARY;
    if (fovea_report_write(NULL, &report, write_to_stream, out, &error) < 0)
        print_error(error.message);
    fflush(out);
}

Exit deliver(const Flags *flags, const FoveaLogs *baseline, FoveaReportParams report)
{
    FoveaReportParams earlier = FOVEA_REPORT_PARAMS_INIT;
    fovea_logs_report(baseline, &earlier);
    report.baseline = earlier.runs;
    report.baseline_count = earlier.run_count;
    report.criteria = flags->criteria;
    report.precision = flags->precision;
    report.curve = flags->curve;
    report.mix = flags->mix;
    warn_of_baselines(&report);

    FILE *summary = logs_to_stdout(flags) ? stderr : stdout;
    const bool saved = save_logs(flags, report);
    if (!flags->quiet)
        print_summary(summary, report);
    print_failed_checks(&report);
    if (report.incomplete || !saved)
        return EXIT_FAILED;
    return fovea_passes(&report) ? EXIT_OK : EXIT_GATE;
}
